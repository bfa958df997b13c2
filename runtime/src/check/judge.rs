//! Runs the flows of a check once, and holds the result against the expectation.

use arrow_array::cast::AsArray;

use super::{Check, Expectation};
use crate::columns::{Batch, Name};
use crate::compare::{Comparison, Keys, Matching, Table};
use crate::engine::{self, Binding, Settings};
use crate::plan::{Cause, Error, Function, Plan};

/// The flow of a check, and the one on the right of `f == g`.
#[derive(Clone)]
pub struct Flows {
    pub plan: Plan,
    pub other: Option<Plan>,
}

/// What a check that found no fault had to look at.
#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    Enough,
    Nothing,
}

pub enum Fault {
    /// The expectation makes no sense for this flow.
    Misuse(String),
    Error(Error),
    /// The flow should have failed, and gave these rows.
    Succeeded(Batch),
    /// Without a matching, only the numbers of rows have been compared.
    Rows(Tables, Option<Matching>),
    /// The rows are right, but this expected row is not where it should be.
    Order(Tables, Misplaced),
    /// The rows that break `all`.
    Broken(Batch, Vec<usize>),
    /// Each row that breaks `unique`, after the first row with its key.
    Repeats(Batch, Vec<(usize, usize)>),
    /// With the message of the closure, if it panicked.
    Unsatisfied(Batch, Option<String>),
}

pub struct Tables {
    pub actual: Batch,
    /// The rows of the other flow. A written table stays in the expectation.
    pub other: Option<Batch>,
}

pub struct Misplaced {
    pub expected: usize,
    /// The actual row that stands in its place. `contains` gives a row no place of its own.
    pub actual: Option<usize>,
}

type Judgement = Result<Seen, Box<Fault>>;

impl From<Error> for Box<Fault> {
    fn from(error: Error) -> Self {
        Self::new(Fault::Error(error))
    }
}

/// All the rows of `plan`.
pub fn rows_of(plan: &Plan, bindings: &[Binding], settings: Settings) -> Result<Batch, Error> {
    let mut batches = engine::run(plan, bindings, settings)?;
    Ok(if batches.len() == 1 { batches.swap_remove(0) } else { Batch::concat(&plan.fields, &batches) })
}

pub fn positions(plan: &Plan, names: &[Name]) -> Vec<usize> {
    names.iter().map(|name| plan.position(name)).collect()
}

fn seen(rows: usize) -> Seen {
    if rows == 0 { Seen::Nothing } else { Seen::Enough }
}

/// The row at which each run of ties ends. The order that an extern returns has no ties.
fn run_ends(plan: &Plan, batch: &Batch) -> Vec<usize> {
    if plan.order.is_empty() {
        return (1..=batch.rows).collect();
    }
    let keys: Vec<_> = plan.order.iter().map(|key| plan.position(&key.column)).collect();
    Keys::new(Table { fields: &plan.fields, batch }, &keys).run_ends()
}

impl Check {
    pub(super) fn judge(&self, flows: &Flows, bindings: &[Binding], settings: Settings) -> Judgement {
        if let Err(misuse) = &self.compared {
            return Err(Fault::Misuse(misuse.clone()).into());
        }
        let run = |plan| rows_of(plan, bindings, settings);
        match &self.expectation {
            Expectation::Equals(..) | Expectation::EqualsFlow(..) => {
                let actual = run(&flows.plan)?;
                let other = if let Some(other) = &flows.other { Some(run(other)?) } else { None };
                self.judge_equal(Tables { actual, other })
            }
            Expectation::Contains(_, rules) => {
                self.judge_contains(Tables { actual: run(&flows.plan)?, other: None }, rules.in_order)
            }
            Expectation::All(function) => self.judge_all(function, run(&flows.plan)?),
            Expectation::Unique(names) => {
                let batch = run(&flows.plan)?;
                let repeats = Keys::new(self.table(&batch), &positions(&self.plan, names)).repeats();
                if repeats.is_empty() { Ok(seen(batch.rows)) } else { Err(Fault::Repeats(batch, repeats).into()) }
            }
            Expectation::Satisfies(function) => {
                let batch = run(&flows.plan)?;
                match self.call(function, &batch) {
                    Ok(answers) if answers == [true] => Ok(Seen::Enough),
                    outcome => Err(Fault::Unsatisfied(batch, outcome.err().map(|error| error.message().into())).into()),
                }
            }
            Expectation::Fails(_) => match run(&flows.plan) {
                Ok(batch) => Err(Fault::Succeeded(batch).into()),
                Err(error) => self.judge_failure(error),
            },
            Expectation::Succeeds => Ok(engine::run(&flows.plan, bindings, settings).map(|_| Seen::Enough)?),
        }
    }

    pub(super) fn judge_failure(&self, error: Error) -> Judgement {
        match &self.expectation {
            Expectation::Fails(text) if error.cause() == Cause::Step && error.message().contains(text) => {
                Ok(Seen::Enough)
            }
            _ => Err(error.into()),
        }
    }

    /// Rows of the flow.
    pub(super) fn table<'a>(&'a self, batch: &'a Batch) -> Table<'a> {
        Table { fields: &self.plan.fields, batch }
    }

    pub(super) fn expected<'a>(&'a self, tables: &'a Tables) -> Table<'a> {
        if let Some(no_rows) = &self.no_rows {
            return self.table(no_rows);
        }
        match (self.expectation.written(), self.expectation.other_flow(), &tables.other) {
            (Some(written), ..) => Table { fields: &written.fields, batch: &written.batch },
            (_, Some(other), Some(batch)) => Table { fields: &other.fields, batch },
            _ => unreachable!("only an expectation of rows compares tables"),
        }
    }

    pub(super) fn comparison<'a>(&'a self, tables: &'a Tables) -> Comparison<'a> {
        let wildcards = self.expectation.written().map_or(&[][..], |written| &written.wildcards);
        let compared = self.compared.as_deref().unwrap_or_default();
        Comparison::new(self.expected(tables), self.table(&tables.actual), compared, wildcards)
    }

    fn judge_equal(&self, tables: Tables) -> Judgement {
        if self.expected(&tables).batch.rows != tables.actual.rows {
            return Err(Fault::Rows(tables, None).into());
        }
        let comparison = self.comparison(&tables);
        let seen = if tables.other.is_some() { seen(tables.actual.rows) } else { Seen::Enough };
        let misplaced = match self.promised_runs(&tables) {
            Some(run_ends) => match comparison.first_out_of_place(&run_ends) {
                Some((expected, actual)) => Some(Misplaced { expected, actual: Some(actual) }),
                None => return Ok(seen),
            },
            None => None,
        };
        match (comparison.find_all(), misplaced) {
            (Ok(()), None) => Ok(seen),
            (Ok(()), Some(misplaced)) => Err(Fault::Order(tables, misplaced).into()),
            (Err(matching), _) => Err(Fault::Rows(tables, Some(matching)).into()),
        }
    }

    /// Where a run of ties ends on both sides, if both have an order.
    pub(super) fn promised_runs(&self, tables: &Tables) -> Option<Vec<usize>> {
        let other = self.expectation.other_flow();
        let is_demanded = matches!(&self.expectation,
            Expectation::Equals(_, rules) | Expectation::EqualsFlow(_, rules) if rules.in_order);
        if !is_demanded && (self.plan.order.is_empty() || other.is_some_and(|other| other.order.is_empty())) {
            return None;
        }
        let mut ends = run_ends(&self.plan, &tables.actual);
        if let Some((other, batch)) = other.zip(tables.other.as_ref()) {
            let theirs = run_ends(other, batch);
            ends.retain(|end| theirs.binary_search(end).is_ok());
        }
        Some(ends)
    }

    fn judge_contains(&self, tables: Tables, in_order: bool) -> Judgement {
        let (comparison, wanted) = (self.comparison(&tables), self.expected(&tables).batch.rows);
        if let Err(matching) = comparison.find_all() {
            return Err(Fault::Rows(tables, Some(matching)).into());
        }
        let found = if in_order { comparison.found_in_order(&run_ends(&self.plan, &tables.actual)) } else { wanted };
        if found < wanted {
            return Err(Fault::Order(tables, Misplaced { expected: found, actual: None }).into());
        }
        Ok(seen(wanted))
    }

    fn judge_all(&self, function: &Function, batch: Batch) -> Judgement {
        let answers = self.call(function, &batch)?;
        let broken: Vec<_> = (0..batch.rows).filter(|&row| answers.get(row) != Some(&true)).collect();
        if broken.is_empty() { Ok(seen(batch.rows)) } else { Err(Fault::Broken(batch, broken).into()) }
    }

    /// Whether each cell of the function's one output is true.
    fn call(&self, function: &Function, batch: &Batch) -> Result<Vec<bool>, Error> {
        let columns = batch.project(&positions(&self.plan, &function.inputs)).columns;
        let computed = function.call(&columns, batch.rows, &[]);
        let computed = computed.map_err(|fault| {
            let error = Error::fault(function.site, &fault);
            match fault.row.filter(|&row| row < batch.rows) {
                Some(row) => error.with_row(&self.plan.fields, batch, row),
                None => error,
            }
        })?;
        Ok(computed.columns[0].as_boolean().iter().map(|answer| answer == Some(true)).collect())
    }
}
