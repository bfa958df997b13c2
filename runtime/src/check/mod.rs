//! One `expect` statement, and whether it holds.

mod blame;
mod columns;
mod dropped;
mod judge;
mod report;
mod rerun;
mod rows;
#[cfg(test)]
mod tests;
mod trace;

use std::io::IsTerminal;

use self::judge::{Fault, Seen, Tables};
use self::rerun::{Rerun, Reruns};
use crate::columns::{Batch, Field, Name};
use crate::compare::{Compared, Comparison, Diff, Matching};
use crate::engine::{Binding, Settings};
use crate::plan::{Error, Function, Plan, Site};
use crate::update::Origin;

/// Made by [`Check::new`], which prepares what every evaluation shares; its fields are for reading.
pub struct Check {
    /// The `expect` statement.
    pub site: &'static Site,
    pub plan: Plan,
    pub expectation: Expectation,
    /// Whether the order of the input tables is part of the test's meaning.
    pub keep_order: bool,
    /// Whether it runs on generated cases that can change its verdict.
    pub is_varied: bool,
    /// The columns that an expectation of rows compares, or why it makes no sense.
    compared: Result<Vec<Compared>, String>,
    /// For `[]`, which stands for this table of the flow's own columns.
    no_rows: Option<Batch>,
    reruns: Reruns,
    /// Set if a flow reads a stream. An input table then stands in its place.
    pub live: Option<Box<dyn Live>>,
}

/// Gives a check the output of streams, as it stands at the `expect`.
pub trait Live {
    /// The flows that read streams, and the tables that are sent.
    fn plans(&self) -> &[Plan];
    /// Prints what has passed each `.inspect()`.
    fn inspect(&self, bindings: &[Binding]);
    fn evaluate(&self, check: &Check, bindings: &[Binding]) -> Verdict;
    /// Whether the last evaluation that did not pass was no rerun.
    fn failed_as_written(&self) -> bool;
    /// The rows that it saw.
    fn outputs(&self) -> Vec<Binding>;
    /// Of the last evaluation that did not pass.
    fn report(&self, check: &Check, verdict: &Verdict) -> String;
}

/// Hidden columns take no part in any of these.
pub enum Expectation {
    Equals(Written, Rules),
    Contains(Written, Rules),
    /// The other flow has the same column names, in any order, and each pair of types has a common type.
    EqualsFlow(Plan, Rules),
    /// The function's one output is true in every row.
    All(Function),
    Unique(Vec<Name>),
    /// The function takes the whole table at once, and its one output is a single `bool`.
    Satisfies(Function),
    Fails(String),
    Succeeds,
}

/// An expected table.
pub struct Written {
    /// Has the line of each row, unless the rows came from Rust values.
    pub site: &'static Site,
    /// The columns to compare, in the order of the header; none for `[]`. Each is a column of the flow, and may have
    /// more decimal places or a finer time unit than it.
    pub fields: Vec<Field>,
    pub batch: Batch,
    /// The row and column of each `_` cell, where `batch` has a null.
    pub wildcards: Vec<(usize, usize)>,
    /// Only for a table that stands in the `expect` itself.
    pub origin: Option<&'static Origin>,
}

#[derive(Clone, Default)]
pub struct Rules {
    pub in_order: bool,
    pub tolerances: Vec<Tolerance>,
}

/// `within`: how far floats and decimals may be off, at any depth.
#[derive(Clone)]
pub struct Tolerance {
    /// Every column, if `None`.
    pub column: Option<Name>,
    /// Finite, and not negative. Its shortest decimal spelling is what applies to decimals.
    pub amount: f64,
}

pub enum Verdict {
    Passed,
    /// `all`, `unique`, `contains`, `f == g` or a generated `satisfies` had no row to look at.
    SawNothing,
    Failed(Failure),
}

/// Cheap to make and to drop. The work of explaining is left to [`Check::report`].
pub struct Failure {
    fault: Box<Fault>,
    /// Which rerun failed, if the check passed as it was written.
    rerun: Option<Box<Rerun>>,
}

/// How the rows of a flow line up with those of the expected table that they failed to equal.
pub struct Alignment<'a> {
    /// Has the columns of the check's plan, hidden ones included.
    pub actual: &'a Batch,
    /// The rows that match. It has all of them when only the order is wrong.
    pub matching: Matching,
    /// The rows that do not: `near` pairs an expected row with the actual row that is most like it.
    pub diff: Diff,
    pub comparison: Comparison<'a>,
    /// If the flow is sorted, the actual row at which each run of ties ends.
    pub run_ends: Option<Vec<usize>>,
}

impl Check {
    pub fn new(site: &'static Site, plan: Plan, mut expectation: Expectation, keep_order: bool) -> Self {
        if let Expectation::All(function) | Expectation::Satisfies(function) = &mut expectation {
            function.read_from(&[], std::slice::from_ref(&plan));
        }
        let (compared, reruns) = (columns::compared(&plan, &expectation), Reruns::new(&plan, &expectation, keep_order));
        let no_rows = expectation.written().filter(|written| written.is_blank()).map(|_| Batch::empty(&plan.fields));
        Self { site, plan, expectation, keep_order, is_varied: false, compared, no_rows, reruns, live: None }
    }

    /// Runs the check, and if it passes, its reruns. `bindings` replace the rows of input tables.
    pub fn evaluate(&self, bindings: &[Binding]) -> Verdict {
        self.live.as_ref().map_or_else(|| self.evaluate_tables(bindings), |live| live.evaluate(self, bindings))
    }

    /// The verdict when a flow has failed with `error`.
    pub fn evaluate_failure(&self, error: Error) -> Verdict {
        let judgement = self.judge_failure(error);
        judgement.map_or_else(|fault| Verdict::Failed(Failure { fault, rerun: None }), |_| Verdict::Passed)
    }

    pub fn evaluate_tables(&self, bindings: &[Binding]) -> Verdict {
        let failed = |fault, rerun| Verdict::Failed(Failure { fault, rerun });
        let mut passed = None;
        let mut saw_nothing = match self.judge_after(&mut passed, &self.reruns.written, bindings, Settings::default()) {
            Ok(seen) => seen == Seen::Nothing,
            Err(fault) => return failed(fault, None),
        };
        for rerun in self.reruns.all(bindings) {
            match self.judge_again(&mut passed, &rerun, bindings) {
                Some(Ok(seen)) => saw_nothing |= seen == Seen::Nothing,
                Some(Err(fault)) => return failed(fault, Some(Box::new(rerun.into_owned()))),
                None => {}
            }
        }
        if saw_nothing { Verdict::SawNothing } else { Verdict::Passed }
    }

    /// `None` if the inputs are so small that the rerun would only repeat another.
    fn judge_again(
        &self,
        passed: &mut Option<Tables>,
        rerun: &Rerun,
        bindings: &[Binding],
    ) -> Option<Result<Seen, Box<Fault>>> {
        let (bindings, settings) = self.reruns.inputs_for(rerun, bindings)?;
        Some(self.judge_after(passed, &rerun.flows, &bindings, settings))
    }

    /// What a user reads about a verdict that is no pass. It begins with the file and line of the check.
    pub fn report(&self, verdict: &Verdict, bindings: &[Binding]) -> String {
        match &self.live {
            Some(live) => live.report(self, verdict),
            None => self.report_on_tables(verdict, bindings),
        }
    }

    pub fn report_on_tables(&self, verdict: &Verdict, bindings: &[Binding]) -> String {
        let in_colour =
            std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
        report::write(self, verdict, bindings, in_colour)
    }

    /// The same with no colour, wherever it is shown.
    #[cfg(feature = "files")]
    pub fn plain_report(&self, verdict: &Verdict) -> String {
        report::write(self, verdict, &[], false)
    }

    /// For an `Equals` that failed on its rows or their order. `None` for any other failure, and when only a rerun
    /// failed, since no expected table would mend those.
    pub fn alignment<'a>(&'a self, failure: &'a Failure) -> Option<Alignment<'a>> {
        let (Expectation::Equals(..), None) = (&self.expectation, &failure.rerun) else { return None };
        if self.live.as_ref().is_some_and(|live| !live.failed_as_written()) {
            return None;
        }
        let (Fault::Rows(tables, _) | Fault::Order(tables, _)) = &*failure.fault else { return None };
        let comparison = self.comparison(tables);
        let matching =
            if let Fault::Rows(_, Some(known)) = &*failure.fault { known.clone() } else { comparison.matching() };
        let (diff, run_ends) = (comparison.diff(&matching, false), self.promised_runs(tables));
        Some(Alignment { actual: &tables.actual, matching, diff, comparison, run_ends })
    }
}

impl Written {
    /// Whether it is `[]`.
    pub fn is_blank(&self) -> bool {
        self.fields.is_empty() && self.batch.rows == 0
    }
}

impl Expectation {
    fn other_flow(&self) -> Option<&Plan> {
        if let Self::EqualsFlow(other, _) = self { Some(other) } else { None }
    }

    fn written(&self) -> Option<&Written> {
        if let Self::Equals(written, _) | Self::Contains(written, _) = self { Some(written) } else { None }
    }
}
