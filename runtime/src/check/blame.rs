//! After a rerun has failed: what it is that depends on row order or on batching, and how to mend it.

use super::judge::{Seen, rows_of};
use super::rerun::{Inputs, Reader, Rerun, order_dependent_columns, reads_order, with_reordered};
use super::{Check, Expectation};
use crate::columns::{Batch, Name};
use crate::compare::{Compared, Comparison, Table};
use crate::engine::{Binding, Settings};
use crate::plan::{Plan, Site, Step};

pub struct Blame {
    pub headline: String,
    /// What the rerun did, to follow "but not".
    pub change: String,
    pub fix: String,
}

/// A step, and its rows as written and in the rerun.
struct Suspect<'a> {
    node: &'a Plan,
    before: Batch,
    after: Batch,
}

fn named(site: &Site) -> String {
    format!("`{}` at {site}", site.text)
}

/// The row of `other` that each row of `one` is the same as in `columns`, if the two have the same rows there.
pub fn align(one: Table<'_>, other: Table<'_>, columns: impl Iterator<Item = usize>) -> Option<Vec<u32>> {
    let compared: Vec<_> = columns.map(Compared::exactly).collect();
    let matching =
        (one.batch.rows == other.batch.rows).then(|| Comparison::new(one, other, &compared, &[]).matching())?;
    (0..one.batch.rows).map(|row| Some(matching.actual_of(row)? as u32)).collect()
}

impl Suspect<'_> {
    fn aligned(&self, columns: impl Iterator<Item = usize>) -> Option<Vec<u32>> {
        let table = |batch| Table { fields: &self.node.fields, batch };
        align(table(&self.before), table(&self.after), columns)
    }
}

impl Check {
    pub(super) fn blame(&self, rerun: &Rerun, given: &[Binding]) -> Blame {
        let (bindings, settings) = self.reruns.inputs_for(rerun, given).unwrap_or((given.into(), Settings::default()));
        let is_order = rerun.inputs == Inputs::AsGiven
            || (!self.keep_order && !Self::passes(self.judge(&rerun.flows, &bindings, Settings::default())));
        let suspect = self.suspect(rerun, given, &bindings, settings);
        let step = suspect.as_ref().map(|suspect| suspect.node).or(match &rerun.reordered[..] {
            [Reader::Step(step)] => Some(step),
            _ => None,
        });
        let culprit = match (&suspect, step, &self.expectation) {
            (Some(suspect), ..) => Some(self.name_in(suspect, given)),
            (_, Some(step), _) => Some(named(step.site)),
            (.., Expectation::Satisfies(function)) => Some(format!("`satisfies` at {}", function.site)),
            _ => None,
        };
        let subject = culprit.as_deref().unwrap_or("the result");
        if !is_order {
            let Settings { batch_rows, partitions } = settings;
            return Blame {
                headline: format!("{subject} depends on how the rows are cut into batches"),
                change: format!("in batches of {batch_rows}, in {} partitions", partitions.unwrap_or(1)),
                fix: "A step must not keep state from one batch to the next; compare sums of floats `within` a tolerance."
                    .into(),
            };
        }
        let change = match (rerun.inputs, rerun.reordered.len()) {
            _ if rerun.first_row.is_some() => "when another of the unsorted or tied rows arrives there first",
            (Inputs::AsGiven, 1) => "when the unsorted or tied rows arrive there in reverse",
            (Inputs::AsGiven, _) => "when several steps get their unsorted or tied rows in reverse",
            (Inputs::Reversed, _) => "with its input rows reversed",
            (Inputs::Shuffled, _) => "with its input rows shuffled",
        };
        let headline = match &culprit {
            Some(culprit) => format!("the result depends on row order, through {culprit}"),
            None => "the result depends on row order".into(),
        };
        Blame { headline, change: change.into(), fix: self.fix_for_order(step) }
    }

    fn passes<F>(judgement: Result<Seen, F>) -> bool {
        judgement.is_ok_and(|seen| seen == Seen::Enough)
    }

    fn fails_with(&self, node: &Plan, rows: Batch, given: &[Binding]) -> bool {
        let bindings = [&[(node.id(), vec![rows])], given].concat();
        !Self::passes(self.judge(&self.reruns.written, &bindings, Settings::default()))
    }

    /// The first step that gives other rows in the rerun, and whose other rows alone make the check fail.
    fn suspect(
        &self,
        rerun: &Rerun,
        given: &[Binding],
        bindings: &[Binding],
        settings: Settings,
    ) -> Option<Suspect<'_>> {
        let is_candidate = |node: &&Plan| match (&rerun.reordered[..], rerun.inputs) {
            ([Reader::Step(step)], Inputs::AsGiven) => step.id() == node.id(),
            _ => !matches!(node.step, Step::Input { .. } | Step::Project(_) | Step::Sort(_)),
        };
        self.reruns.written.nodes().into_iter().filter(is_candidate).find_map(|node| {
            let before = rows_of(node, given, Settings::default()).ok()?;
            let after = rows_of(&with_reordered(node, &rerun.reordered, rerun.first_row), bindings, settings).ok()?;
            let suspect = Suspect { node, before, after };
            let differs = suspect.aligned(0..node.fields.len()).is_none();
            (differs && self.fails_with(node, suspect.after.clone(), given)).then_some(suspect)
        })
    }

    /// The aggregate or column of the step whose other values alone make the check fail, or else the step.
    fn name_in(&self, suspect: &Suspect<'_>, given: &[Binding]) -> String {
        let Suspect { node, before, after } = suspect;
        let columns = order_dependent_columns(&node.step);
        let is_steady = |&at: &usize| columns.iter().all(|(name, _)| **name != node.fields[at].name);
        let after = suspect.aligned((0..node.fields.len()).filter(is_steady)).map(|rows| after.take(&rows.into()));
        let is_enough = |name: &Name| {
            after.as_ref().is_some_and(|after| {
                let (mut mixed, at) = (before.clone(), node.position(name));
                mixed.columns[at] = after.columns[at].clone();
                self.fails_with(node, mixed, given)
            })
        };
        match columns.iter().find(|(name, _)| columns.len() == 1 || is_enough(name)) {
            Some((_, Some(site))) => named(site),
            Some((name, None)) => {
                format!("`{}` in {}", node.field(name).shown_name().unwrap_or(name), named(node.site))
            }
            None => named(node.site),
        }
    }

    fn fix_for_order(&self, step: Option<&Plan>) -> String {
        let (input, place) = match (step, &self.expectation) {
            (Some(step), _) if crate::external::is_extern(step) => return crate::external::ORDER_FIX.into(),
            (Some(step), _) if reads_order(&step.step) => (Some(&step.inputs[0]), "before it"),
            (None, Expectation::Satisfies(_)) => (Some(&self.plan), "before `satisfies`"),
            _ => (None, ""),
        };
        let fix = match (input, &self.expectation) {
            (Some(input), _) if input.order.is_empty() => format!("Put a `.sort_by(…)` {place}"),
            (Some(_), _) => format!("Some rows tie in the `.sort_by(…)` {place}: add a key that breaks the ties"),
            (None, Expectation::Fails(_)) => "Give the test only one row that fails, or a `.sort_by(…)` first".into(),
            (None, _) => {
                "Add a `.sort_by(…)`, keep no state in closures, and compare sums of floats `within` a tolerance".into()
            }
        };
        if self.keep_order || input.is_some_and(|input| !input.follows_input) {
            return format!("{fix}.\n  `#[keep_order]` does not reach past a join, a union or an aggregate.");
        }
        format!("{fix}.\n  If the order of the input is part of the test's meaning, mark the test `#[keep_order]`.")
    }
}
