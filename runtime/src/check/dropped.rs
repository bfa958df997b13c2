//! The step that dropped the likely source of a missing row.
//!
//! It never calls a closure on a row that the flow kept from it, so it goes by the cells that the two rows share.

use super::trace::{Stage, Trace};
use crate::columns::{Kind, Name, Reader, Value, position};
use crate::compare::{Compared, Comparison, Table};
use crate::plan::{JoinKind, Pivot, Plan, Step};

/// How like a missing row is the only row that a step dropped, and one whose text contains the missing row's. Each
/// column in which the two agree adds one to the latter.
const LONE: usize = 1;
const QUOTED: usize = 2;

/// A row of an expected table.
pub struct Wanted<'a> {
    pub table: Table<'a>,
    pub row: usize,
    /// The compared columns in which it has no `_`.
    pub columns: Vec<Compared>,
}

/// For each of the wanted columns, the column of a stage that becomes it unchanged.
type Names = Vec<Option<Name>>;

/// The column of the node's `side`th input that is passed on as `name`.
fn name_before(node: &Plan, side: usize, name: &Name) -> Option<Name> {
    let is_made_here = match &node.step {
        Step::Project(columns) => return columns.iter().find(|(_, to)| to.name == *name).map(|(from, _)| from.clone()),
        Step::Join(join) if side == 1 => match join.keys.iter().find(|(left, _)| left == name) {
            Some((_, right)) => return Some(right.clone()),
            None => position(&node.inputs[0].fields, name).is_some(),
        },
        Step::Map { functions, .. } => functions.iter().any(|function| position(&function.outputs, name).is_some()),
        Step::FlatMap(function) => position(&function.outputs, name).is_some(),
        Step::Aggregate { keys, .. } | Step::Pivot(Pivot { keys, .. }) => !keys.contains(name),
        _ => false,
    };
    (!is_made_here && position(&node.inputs[side].fields, name).is_some()).then(|| name.clone())
}

impl Trace {
    /// Such as "`visits` line 11 was dropped by .filter(…) at src/weblog.rs:40".
    pub fn dropped_source(&self, wanted: &Wanted<'_>) -> Option<String> {
        let result = &self.stages.last()?.node.fields;
        let mut names: Vec<Option<Names>> = vec![None; self.stages.len()];
        *names.last_mut()? =
            Some(wanted.columns.iter().map(|column| Some(result[column.actual].name.clone())).collect());
        let mut best: Option<(usize, &Stage, Vec<usize>)> = None;
        for (at, stage) in self.stages.iter().enumerate().rev() {
            let Some(after) = names[at].take() else { continue };
            let mut is_used = vec![false; stage.ids.start];
            self.parents[stage.ids.clone()].iter().flatten().for_each(|&id| is_used[id] = true);
            // The right side of these joins only decides which rows of the left stay.
            let only_left =
                matches!(&stage.node.step, Step::Join(join) if matches!(join.kind, JoinKind::Semi | JoinKind::Anti));
            for (side, &input) in stage.inputs.iter().enumerate().take(if only_left { 1 } else { 2 }).rev() {
                let before: Names = after.iter().map(|name| name_before(&stage.node, side, name.as_ref()?)).collect();
                let source = &self.stages[input];
                let dropped: Vec<_> = source.ids.clone().filter(|&id| !is_used[id]).collect();
                let (score, ids) = likest(wanted, source, &before, &dropped);
                // Most joins leave some row out, so there that alone says nothing.
                let least = if stage.inputs.len() == 1 { LONE } else { QUOTED };
                if score >= least && best.as_ref().is_none_or(|best| score >= best.0) {
                    best = Some((score, stage, ids));
                }
                names[input].get_or_insert(before);
            }
        }
        let (_, Stage { node, .. }, ids) = best?;
        let (sources, count) = self.sources(ids);
        let verb = if count == 1 { "was" } else { "were" };
        (count > 0).then(|| format!("{sources} {verb} dropped by {} at {}", node.site.text, node.site))
    }
}

/// Those of the `dropped` rows that are most like the wanted one, and how like: 0 if none is like it at all.
fn likest(wanted: &Wanted<'_>, source: &Stage, names: &Names, dropped: &[usize]) -> (usize, Vec<usize>) {
    let table = Table { fields: &source.node.fields, batch: &source.batch };
    let comparable = |(column, name): (&Compared, &Option<Name>)| {
        let actual = position(table.fields, name.as_ref()?)?;
        table.fields[actual].ty.common(&wanted.table.fields[column.expected].ty)?;
        Some(Compared { actual, ..*column })
    };
    let compared: Vec<_> = wanted.columns.iter().zip(names).filter_map(comparable).collect();
    let comparison = Comparison::new(wanted.table, table, &compared, &[]);
    let wanted_texts = texts(wanted.table, wanted.row, wanted.columns.iter().map(|column| column.expected));
    let score = |id: usize| {
        let row = id - source.ids.start;
        let agrees = |column: &usize| comparison.cells_match(*column, wanted.row, row);
        let agreeing = (0..compared.len()).filter(agrees).count();
        if !compared.is_empty() {
            let is_likely = agreeing * 2 > compared.len() || (agreeing * 2 == compared.len() && agrees(&0));
            return if is_likely { QUOTED + agreeing } else { 0 };
        }
        // Every column is computed later. Text is often cut out of other text, and a lone dropped row has no rival.
        let own = texts(table, row, 0..table.fields.len());
        let is_quoted = wanted_texts.iter().any(|text| own.iter().any(|own| own.contains(text)));
        if is_quoted { QUOTED } else { LONE * usize::from(dropped.len() == 1) }
    };
    let scores: Vec<_> = dropped.iter().map(|&id| score(id)).collect();
    let best = scores.iter().copied().max().unwrap_or(0);
    (best, dropped.iter().zip(scores).filter(|(_, score)| *score == best).map(|(&id, _)| id).collect())
}

/// The text cells of a row that are not empty, in lower case.
fn texts(table: Table<'_>, row: usize, columns: impl Iterator<Item = usize>) -> Vec<String> {
    let text = |column: Reader<'_>| (!column.is_null(row)).then(|| String::lend(&column, row).to_lowercase());
    let columns = columns.filter(|&at| table.fields[at].ty.kind == Kind::String);
    columns.filter_map(|at| text(table.reader(at))).filter(|text| !text.is_empty()).collect()
}
