//! What an expansion calls to describe a generated table or parameter.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::rc::Rc;

use proptest::strategy::{Strategy, ValueTree};

use crate::columns::{Field, Rounding, Store, Type, Value, print};
use crate::flow::Flow;
use crate::generate::{Datum, Domain, MOST_ROWS, Reference, Sampler, Spec, rows_of};
use crate::plan::{Site, Step};
use crate::typed::{Accepts, Col, Writer};

/// A constraint that cannot be met is a mistake in the test, so it panics at once.
pub struct Generator {
    pub(super) spec: Spec,
    /// The schema's path, if the table has one.
    pub(super) schema: &'static str,
}

/// A strategy's values, for a column of the type that it is given.
pub struct Values(Box<dyn FnOnce(Type) -> Sampler>);

impl Generator {
    pub fn new(site: &'static Site, schema: &'static str, fields: &[Field]) -> Self {
        Self { spec: Spec::new(Flow::input(site, fields.to_vec(), Vec::new()).plan), schema }
    }

    fn positions(&self, columns: &[&str]) -> Vec<usize> {
        columns.iter().map(|column| self.spec.input.position(column)).collect()
    }

    /// For the cells that follow `column in`.
    pub fn writer(&self, column: &str) -> Writer {
        Writer::new(self.spec.input.site, std::slice::from_ref(self.spec.input.field(column)))
    }

    #[track_caller]
    fn cells(writer: Writer) -> Vec<Datum> {
        let Step::Input { fields, batches } = &writer.input().plan.step else { unreachable!("it is an input") };
        rows_of(fields, &batches[0]).concat()
    }

    pub(super) fn set(&mut self, column: &str, domain: Domain) {
        self.spec.domains[self.spec.input.position(column)] = domain;
    }

    #[track_caller]
    pub fn list(&mut self, column: &str, values: Writer) {
        self.set(column, Domain::List(Self::cells(values)));
    }

    /// `ends` holds those of the two ends that are `written`.
    #[track_caller]
    pub fn range(&mut self, column: &str, ends: Writer, written: (bool, bool), is_inclusive: bool) {
        let mut ends = Self::cells(ends).into_iter();
        let (start, end) = (written.0.then(|| ends.next()).flatten(), ends.next());
        self.set_range(column, start, end, is_inclusive);
    }

    #[track_caller]
    fn set_range(&mut self, column: &str, start: Option<Datum>, end: Option<Datum>, is_inclusive: bool) {
        match Domain::range(&self.spec.input.field(column).ty.kind, start, end, is_inclusive) {
            Some(range) => self.set(column, range),
            None => self.spec.refuse(&format!("the range of `{column}` has no value in it")),
        }
    }

    pub fn strategy(&mut self, column: &str, values: Values) {
        self.set(column, Domain::Strategy(values.0(self.spec.input.field(column).ty.clone())));
    }

    pub fn reference(&mut self, columns: &[&str], parent: &Flow, keys: &[&str]) {
        columns.iter().for_each(|column| self.set(column, Domain::Referenced));
        let keys = keys.iter().map(|key| parent.plan.position(key)).collect();
        self.spec.references.push(Reference { columns: self.positions(columns), parent: parent.plan.clone(), keys });
    }

    pub fn unique(&mut self, columns: &[&str]) {
        self.spec.unique.push(self.positions(columns));
    }

    /// An end is `None` if it is left out, and `Some(None)` if it is negative.
    #[track_caller]
    pub fn rows(&mut self, start: Option<Option<usize>>, end: Option<Option<usize>>, is_inclusive: bool) {
        let most = end.map(|end| end.and_then(|end| end.checked_sub(usize::from(!is_inclusive))));
        match (start.unwrap_or(Some(0)), most) {
            (Some(least), _) if least.max(most.flatten().unwrap_or(0)) > MOST_ROWS => {
                self.spec.refuse(&format!("`.rows(…)` allows at most {MOST_ROWS} rows"))
            }
            (Some(least), None) => (self.spec.least_rows, self.spec.most_rows) = (least, None),
            (Some(least), Some(Some(most))) if least <= most => {
                (self.spec.least_rows, self.spec.most_rows) = (least, Some(most))
            }
            _ => self.spec.refuse("`.rows(…)` allows no number of rows"),
        }
    }

    #[track_caller]
    pub(super) fn check_room(&self) {
        if let Some((key, size)) = self.spec.scarcest_key().filter(|&(_, size)| size < self.spec.least_rows as u128) {
            let names: Vec<_> = key.iter().map(|&column| &*self.spec.fields()[column].name).collect();
            let (wanted, values) = (self.spec.least_rows, print::count(size as usize, "value"));
            self.spec.refuse(&format!(
                "`.rows(…)` asks for at least {wanted}, but `.unique({})` has only {values} to give",
                names.join(", ")
            ));
        }
    }
}

/// `column in strategy`
pub fn strategy<T: Value + Accepts<S::Value>, S: Strategy + 'static>(_: Col<T>, strategy: S) -> Values {
    sampled(strategy, |value, ty| Datum::of(&T::accept(value), ty, Rounding::Exact))
}

fn sampled<S: Strategy + 'static>(strategy: S, convert: fn(S::Value, &Type) -> Result<Datum, String>) -> Values {
    Values(Box::new(move |ty| {
        Rc::new(move |runner, steps| {
            let mut tree = strategy.new_tree(runner).map_err(|reason| format!("its strategy gave up: {reason}"))?;
            let mut values = vec![tree.current()];
            while values.len() <= steps && tree.simplify() {
                values.push(tree.current());
            }
            let unfit = |problem| format!("a value of its strategy does not fit the column: {problem}");
            values.into_iter().map(|value| convert(value, &ty).map_err(unfit)).collect()
        })
    }))
}

/// A type that a generated parameter can have.
#[diagnostic::on_unimplemented(
    message = "a generated parameter cannot be a `{Self}`",
    note = "it has a column's type, or `usize`; to use another type, make that of it in a `let`"
)]
pub trait Drawn: Store + Sized + 'static {
    fn of(column: Self::Column) -> Self;

    fn type_name() -> String {
        Self::Column::column_type().to_string()
    }

    /// The domain that `any()` stands for.
    fn all() -> Domain {
        Domain::Any
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value> Drawn for T {
    fn of(column: T) -> T {
        column
    }
}

impl Drawn for usize {
    fn of(column: i64) -> Self {
        column as Self
    }

    fn type_name() -> String {
        "usize".into()
    }

    fn all() -> Domain {
        Domain::Range(Datum::Whole(0), Datum::Whole(i64::MAX.into()))
    }
}

/// Sets the domain of the named column.
type Constrain = dyn FnOnce(&mut Generator, &str);

/// What is in the parentheses of `name in any(…)`.
pub struct Choices<T> {
    pub(super) apply: Box<Constrain>,
    ty: PhantomData<T>,
}

impl<T: Drawn> Choices<T> {
    fn new(apply: impl FnOnce(&mut Generator, &str) + 'static) -> Self {
        Self { apply: Box::new(apply), ty: PhantomData }
    }

    fn datum(generator: &Generator, value: &T) -> Datum {
        Datum::of(value, &T::Column::column_type(), Rounding::Exact)
            .unwrap_or_else(|problem| generator.spec.refuse(&problem))
    }

    pub fn all() -> Self {
        Self::new(|generator, name| generator.set(name, T::all()))
    }

    pub fn list<const N: usize>(values: [T; N]) -> Self {
        Self::new(move |generator, name| {
            if N == 0 {
                generator.spec.refuse("its list has no value in it");
            }
            generator.set(name, Domain::List(values.iter().map(|value| Self::datum(generator, value)).collect()));
        })
    }

    pub fn range(start: Option<T>, end: Option<T>, is_inclusive: bool) -> Self
    where
        T: crate::typed::HasRanges,
    {
        Self::new(move |generator, name| {
            let [start, end] = [start, end].map(|value| value.map(|value| Self::datum(generator, &value)));
            let least = if let Domain::Range(least, _) = T::all() { Some(least) } else { None };
            generator.set_range(name, start.or(least), end, is_inclusive);
        })
    }

    pub fn strategy(strategy: impl Strategy<Value = T> + 'static) -> Self
    where
        T: Debug,
    {
        Self::new(|generator, name| {
            generator.strategy(name, sampled(strategy, |value, ty| Datum::of(&value, ty, Rounding::Exact)))
        })
    }
}
