//! The generators behind `any(…)`, as strategies for a plain `proptest!`.
//!
//! ```
//! use pipeline_test::prelude::*;
//! use pipeline_test::proptest::proptest;
//! use pipeline_test::strategy::{rows, value};
//!
//! #[derive(Schema, Clone, Debug)]
//! struct Order { id: i64, coupon: Option<String> }
//!
//! proptest!(|(orders in rows::<Order>(), day in value::<Date>())| {
//!     assert!(orders.iter().filter(|order| order.coupon.is_some()).count() <= orders.len());
//!     assert_eq!(day.to_string().parse(), Ok(day));
//! });
//! ```

use std::fmt::{self, Debug};
use std::marker::PhantomData;

use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::{Clues, Datum, Drawer, Random, Shrinker, Spec};
use crate::columns::{Field, Value};
use crate::plan::{Plan, Site, Step};
use crate::table::{Schema, struct_fields};

/// Values of a column type or a derived schema: ordinary ones, and the type's edges.
pub fn value<T: Value + Debug>() -> impl Strategy<Value = T> + Clone {
    let fields = || vec![Field::new("value", T::column_type())];
    Tables { fields, is_one_row: true, read: |rows| rows[0][0].value(&T::column_type()), output: PhantomData }
}

/// Small tables, often empty or with repeated rows, whose columns draw on small pools so that groups have several rows.
pub fn rows<R: Schema + Debug>() -> impl Strategy<Value = Vec<R>> + Clone {
    let fields = || struct_fields(&R::column_type()).to_vec();
    let read = |rows: &[Vec<Datum>]| {
        let ty = R::column_type();
        rows.iter().map(|row| Datum::Parts(row[..].into()).value(&ty)).collect()
    };
    Tables { fields, is_one_row: false, read, output: PhantomData }
}

struct Tables<T> {
    fields: fn() -> Vec<Field>,
    is_one_row: bool,
    read: fn(&[Vec<Datum>]) -> T,
    output: PhantomData<fn() -> T>,
}

impl<T> Clone for Tables<T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<T> Debug for Tables<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "any {}", std::any::type_name::<T>())
    }
}

impl<T: Debug> Strategy for Tables<T> {
    type Tree = Tree<T>;
    type Value = T;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        static SITE: Site = Site { file: file!(), line: line!(), text: "any", rows: &[] };
        let input = Step::Input { fields: (self.fields)().into(), batches: [].into() };
        let mut spec = Spec::new(Plan::new(input, Vec::new(), &SITE));
        if self.is_one_row {
            (spec.least_rows, spec.most_rows) = (1, Some(1));
        }
        let specs = std::slice::from_ref(&spec);
        let (mut random, drawer) =
            (Random::new(runner.rng().next_u64()), Drawer::new(specs, &Clues::default(), usize::MAX));
        // proptest does not say which case this is, so a third of all are edge cases.
        let number = random.below(3 * drawer.edge_cases());
        let (current, _) = drawer.draw(specs, number, &mut random).map_err(|(_, problem)| problem)?;
        let shrinker = Shrinker::new(current.clone(), &[&drawer], &mut random);
        Ok(Tree { spec, shrinker, current, is_proposal: false, read: self.read })
    }
}

struct Tree<T> {
    spec: Spec,
    shrinker: Shrinker,
    current: Vec<super::Rows>,
    is_proposal: bool,
    read: fn(&[Vec<Datum>]) -> T,
}

impl<T> Tree<T> {
    fn advance(&mut self) -> bool {
        let next = std::iter::from_fn(|| self.shrinker.propose()).find(|tables| self.spec.allows(&tables[0]));
        self.is_proposal = next.is_some();
        self.current = next.unwrap_or_else(|| self.shrinker.best.clone());
        self.is_proposal
    }
}

impl<T: Debug> ValueTree for Tree<T> {
    type Value = T;

    fn current(&self) -> T {
        (self.read)(&self.current[0])
    }

    fn simplify(&mut self) -> bool {
        if self.is_proposal {
            self.shrinker.accept(self.current.clone());
        }
        self.advance()
    }

    /// With nothing left to propose it goes back to the best, which is a change too.
    fn complicate(&mut self) -> bool {
        let was_proposal = self.is_proposal;
        if was_proposal {
            self.advance();
        }
        was_proposal
    }
}
