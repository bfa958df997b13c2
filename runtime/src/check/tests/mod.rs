//! Checks on plans that are built by hand.

/// Columns, as in `rows![n: [1, 2], name: ["a", "b"]]`.
macro_rules! rows {
    ($($name:ident: $values:expr),*) => { Rows(vec![$(column(stringify!($name), $values)),*]) };
}

mod expectations;
mod reports;
mod reruns;
mod values;

use std::sync::Arc;

use arrow_array::ArrayRef;

use super::*;
use crate::columns::{Reader, Rounding, Store, Value, array_of, recode::recode};
use crate::plan::{Aggregate, Arguments, Computed, OnError, Reducer, RowFault, SortKey, Step};

#[derive(Clone)]
struct Rows(Vec<(Field, ArrayRef)>);

fn column<V: Store>(name: &str, values: impl IntoIterator<Item = V>) -> (Field, ArrayRef) {
    (Field::new(name, V::Column::column_type()), array_of(values).unwrap())
}

/// A place in `t.rs`, with a row on each of the lines below it.
fn table_site(text: &'static str, line: u32, rows: usize) -> &'static Site {
    let rows = (line + 1..).take(rows).collect::<Vec<_>>().leak();
    Box::leak(Box::new(Site { file: "t.rs", line, text, rows }))
}

fn site(text: &'static str, line: u32) -> &'static Site {
    table_site(text, line, 0)
}

impl Rows {
    fn split(self) -> (Vec<Field>, Batch) {
        let (fields, columns): (Vec<_>, Vec<_>) = self.0.into_iter().unzip();
        (fields, Batch { rows: columns.first().map_or(0, |column| column.len()), columns })
    }

    fn encoded(self, change: impl Fn(Field) -> Field) -> Self {
        let encode = |(from, array): (Field, ArrayRef)| {
            let to = change(from.clone());
            let array = recode(&array, &from.ty, &to.ty, Rounding::Exact).unwrap();
            (to, array)
        };
        Self(self.0.into_iter().map(encode).collect())
    }

    fn named(self, name: &'static str, line: u32) -> Plan {
        let (fields, batch) = self.split();
        let site = table_site(name, line, batch.rows);
        Plan::new(Step::Input { fields: fields.into(), batches: [batch].into() }, Vec::new(), site)
    }

    /// The table `t`, whose first row is on line 11.
    fn given(self) -> Plan {
        self.named("t", 10)
    }

    /// An expected table, whose first row is on line 51.
    fn written(self) -> Written {
        let (fields, batch) = self.split();
        Written { site: table_site("expected", 50, batch.rows), fields, batch, wildcards: Vec::new(), origin: None }
    }

    fn exactly(self) -> Expectation {
        Expectation::Equals(self.written(), Rules::default())
    }
}

fn within(amount: f64) -> Rules {
    Rules { in_order: false, tolerances: vec![Tolerance { column: None, amount }] }
}

fn in_order() -> Rules {
    Rules { in_order: true, tolerances: Vec::new() }
}

/// A closure over all the cells of one column.
fn over_column<T: Value, U: Store>(
    input: &str,
    output: &str,
    body: impl Fn(Vec<T>) -> Result<Vec<U>, RowFault> + Send + Sync + 'static,
) -> Function {
    let body = move |arguments: Arguments<'_>| {
        let ty = T::column_type();
        let column = Reader::new(&arguments.columns[0], &ty);
        let cells = body((0..arguments.rows).map(|row| T::read(&column, row)).collect())?;
        Ok(Computed { columns: vec![array_of(cells).unwrap()], ..Computed::default() })
    };
    let outputs = vec![Field::new(output, U::Column::column_type())];
    Function::new(site("|…|", 39), vec![input.into()], outputs, Arc::new(body))
}

fn per_cell<T: Value, U: Store + 'static>(input: &str, output: &str, body: fn(T) -> U) -> Function {
    over_column(input, output, move |cells| Ok(cells.into_iter().map(body).collect()))
}

impl Plan {
    fn mapped(&self, function: Function) -> Self {
        self.then(Step::Map { functions: vec![function], on_error: OnError::Fail }, site(".map(…)", 30))
    }

    fn filtered<T: Value>(&self, column: &str, keep: fn(T) -> bool) -> Self {
        self.then(Step::Filter(per_cell(column, "#keep", keep)), site(".filter(…)", 31))
    }

    fn sorted(&self, column: &str) -> Self {
        self.then(Step::Sort(vec![SortKey { column: column.into(), descending: false }]), site(".sort_by(…)", 32))
    }

    fn limited(&self, rows: usize) -> Self {
        self.then(Step::Limit { keys: Vec::new(), rows }, site(".limit(…)", 33))
    }

    fn grouped(&self, keys: &[&str], aggregates: Vec<(&'static str, Reducer)>) -> Self {
        let aggregate = |(name, reducer): (&'static str, _)| Aggregate {
            name: name.into(),
            reducer,
            condition: None,
            site: site(name, 35),
        };
        let (keys, aggregates) = (keys.iter().map(|&key| key.into()).collect(), aggregates.into_iter().map(aggregate));
        self.then(Step::Aggregate { keys, aggregates: aggregates.collect() }, site(".agg(…)", 34))
    }
}

/// The report, unless the check passes.
fn outcome(plan: &Plan, expectation: Expectation, keep_order: bool) -> Option<String> {
    let check = Check::new(site("expect", 40), plan.clone(), expectation, keep_order);
    let verdict = check.evaluate(&[]);
    (!matches!(verdict, Verdict::Passed)).then(|| report::write(&check, &verdict, &[], false))
}

#[track_caller]
fn passes(plan: &Plan, expectation: Expectation) {
    if let Some(report) = outcome(plan, expectation, false) {
        panic!("{report}");
    }
}

/// Fails with a report that has all of `phrases`.
#[track_caller]
fn fails(plan: &Plan, expectation: Expectation, phrases: &[&str]) -> String {
    let report = outcome(plan, expectation, false).expect("the check passed");
    for phrase in phrases {
        assert!(report.contains(phrase), "no {phrase:?} in:\n{report}");
    }
    report
}
