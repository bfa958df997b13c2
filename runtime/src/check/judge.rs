//! Runs the flows of a check once, and holds the result against the expectation.

use arrow_buffer::BooleanBuffer;

use super::{Check, Expectation};
use crate::chosen;
use crate::columns::{Batch, Name};
use crate::compare::{Compared, Comparison, FEW_ROWS, Keys, Matching, Table};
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

#[derive(Clone)]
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
    let mut batches = chosen::run(plan, bindings, settings)?;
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
        self.judge_after(&mut None, flows, bindings, settings)
    }

    /// `passed` keeps the latest large result that was right, so that a rerun which gives it again is not matched again.
    pub(super) fn judge_after(
        &self,
        passed: &mut Option<Tables>,
        flows: &Flows,
        bindings: &[Binding],
        settings: Settings,
    ) -> Judgement {
        if let Err(misuse) = &self.compared {
            return Err(Fault::Misuse(misuse.clone()).into());
        }
        let run = |plan| rows_of(plan, bindings, settings);
        match &self.expectation {
            Expectation::Equals(..)
            | Expectation::EqualsFlow(..)
            | Expectation::Contains(..)
            | Expectation::Unique(_) => {
                let actual = run(&flows.plan)?;
                let other = if let Some(other) = &flows.other { Some(run(other)?) } else { None };
                let tables = Tables { actual, other };
                if passed.as_ref().is_some_and(|passed| self.is_repeat(passed, &tables)) {
                    return Ok(Seen::Enough);
                }
                let large = (tables.actual.rows > FEW_ROWS).then(|| tables.clone());
                let seen = match &self.expectation {
                    Expectation::Contains(_, rules) => self.judge_contains(tables, rules.in_order),
                    Expectation::Unique(names) => self.judge_unique(names, tables.actual),
                    _ => self.judge_equal(tables),
                }?;
                *passed = large.filter(|_| seen == Seen::Enough);
                Ok(seen)
            }
            Expectation::All(function) => self.judge_all(function, &chosen::run(&flows.plan, bindings, settings)?),
            Expectation::Satisfies(function) => {
                let batch = run(&flows.plan)?;
                match self.call(function, &batch) {
                    Ok(answers) if answers.len() == 1 && answers.value(0) => {
                        Ok(if self.is_varied { seen(batch.rows) } else { Seen::Enough })
                    }
                    outcome => Err(Fault::Unsatisfied(batch, outcome.err().map(|error| error.message().into())).into()),
                }
            }
            Expectation::Fails(_) => match run(&flows.plan) {
                Ok(batch) => Err(Fault::Succeeded(batch).into()),
                Err(error) => self.judge_failure(error),
            },
            Expectation::Succeeds => Ok(chosen::run(&flows.plan, bindings, settings).map(|_| Seen::Enough)?),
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

    /// Whether `again` has the rows of `passed`: in their order, or reversed where no order is checked.
    fn is_repeat(&self, passed: &Tables, again: &Tables) -> bool {
        let is_same = |plan: &Plan, passed, again| {
            let compared: Vec<_> = match &self.expectation {
                Expectation::Unique(names) => positions(plan, names).into_iter().map(Compared::exactly).collect(),
                _ => (0..plan.fields.len()).map(Compared::exactly).collect(),
            };
            let table = |batch| Table { fields: &plan.fields, batch };
            let comparison = Comparison::new(table(passed), table(again), &compared, &[]);
            comparison.is_aligned(false)
                || (plan.order.is_empty() && !self.demands_order() && comparison.is_aligned(true))
        };
        is_same(&self.plan, &passed.actual, &again.actual)
            && match (self.expectation.other_flow(), &passed.other, &again.other) {
                (Some(plan), Some(passed), Some(again)) => is_same(plan, passed, again),
                _ => true,
            }
    }

    fn demands_order(&self) -> bool {
        matches!(&self.expectation,
            Expectation::Equals(_, rules) | Expectation::EqualsFlow(_, rules) | Expectation::Contains(_, rules) if rules.in_order)
    }

    fn judge_equal(&self, tables: Tables) -> Judgement {
        if self.expected(&tables).batch.rows != tables.actual.rows {
            return Err(Fault::Rows(tables, None).into());
        }
        let comparison = self.comparison(&tables);
        let seen = if tables.other.is_some() { seen(tables.actual.rows) } else { Seen::Enough };
        if tables.actual.rows > FEW_ROWS && comparison.is_aligned(false) {
            return Ok(seen);
        }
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
        if !self.demands_order() && (self.plan.order.is_empty() || other.is_some_and(|other| other.order.is_empty())) {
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

    fn judge_all(&self, function: &Function, batches: &[Batch]) -> Judgement {
        let (mut rows, mut broken) = (0, Vec::new());
        for batch in batches {
            let answers = self.call(function, batch)?;
            if answers.count_set_bits() != batch.rows {
                broken.extend((rows..rows + batch.rows).filter(|row| !answers.value(row - rows)));
            }
            rows += batch.rows;
        }
        if broken.is_empty() {
            return Ok(seen(rows));
        }
        Err(Fault::Broken(Batch::concat(&self.plan.fields, batches), broken).into())
    }

    fn judge_unique(&self, names: &[Name], batch: Batch) -> Judgement {
        let repeats = Keys::new(self.table(&batch), &positions(&self.plan, names)).repeats();
        if repeats.is_empty() { Ok(seen(batch.rows)) } else { Err(Fault::Repeats(batch, repeats).into()) }
    }

    /// Whether each cell of the function's one output is true.
    fn call(&self, function: &Function, batch: &Batch) -> Result<BooleanBuffer, Error> {
        let columns = batch.project(&positions(&self.plan, &function.inputs)).columns;
        let computed = function.call(&columns, batch.rows, &[]);
        let computed = computed.map_err(|fault| {
            let error = Error::fault(function.site, &fault);
            match fault.row.filter(|&row| row < batch.rows) {
                Some(row) => error.with_row(&self.plan.fields, batch, row),
                None => error,
            }
        })?;
        Ok(engine::truths(&computed.columns[0]))
    }
}
