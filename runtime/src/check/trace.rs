//! Which input rows made each row of a flow. It runs the plan again one node at a time, with every row numbered.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::UInt32Array;

use super::blame::align;
use super::judge::rows_of;
use super::rerun::batches_of;
use crate::columns::{Batch, Field, Kind, Name, Reader, Type, position};
use crate::compare::Table;
use crate::engine::{Binding, Settings};
use crate::external::is_extern;
use crate::plan::{Aggregate, Pivot, Plan, Reducer, Step};

/// A flow is traced only if no step of it, and no input, has more rows than this.
const MOST_ROWS: usize = 10_000;
/// The most lines of one table that a row names, and the most tables.
const MOST_LINES: usize = 8;
const MOST_TABLES: usize = 4;

/// The hidden column that numbers the rows of each input of a node.
const NUMBERS: [&str; 2] = ["#traced left", "#traced right"];

/// The rows of every node of a plan. Each row has an id, by which the rows made from it know it.
pub struct Trace {
    /// Each comes after its inputs.
    pub stages: Vec<Stage>,
    /// By id.
    pub parents: Vec<Vec<usize>>,
}

pub struct Stage {
    pub node: Plan,
    pub batch: Batch,
    /// The stage of each of the node's inputs.
    pub inputs: Vec<usize>,
    pub ids: Range<usize>,
    /// For an input table, the line of each row. Empty if the rows were not written out.
    lines: &'static [u32],
}

/// A node's rows, and the ids of the parents of each.
type Traced = (Batch, Vec<Vec<usize>>);

impl Trace {
    /// `actual` is what the plan gave, and sets the order of the last stage. `None` if the flow is too large, or gives
    /// other rows this time.
    pub fn of(plan: &Plan, bindings: &[Binding], actual: &Batch) -> Option<Self> {
        if is_extern(plan) || std::ptr::eq(plan.site, &crate::stream::OUTPUT) {
            return None;
        }
        let mut trace = Self { stages: Vec::new(), parents: Vec::new() };
        for node in plan.nodes() {
            let stage_of = |input: &Plan| trace.stages.iter().rposition(|stage| stage.node.id() == input.id());
            // Nothing says which rows an extern made each of its own from, so it counts as a table.
            let feeding = if is_extern(node) { &[] } else { &node.inputs[..] };
            let inputs: Vec<_> = feeding.iter().map(stage_of).collect::<Option<_>>()?;
            let is_bound = bindings.iter().any(|(id, _)| *id == node.id());
            let (batch, mut parents) = if is_bound || matches!(node.step, Step::Input { .. }) {
                let batches = batches_of(node, bindings);
                let rows = Some(batches.iter().map(|batch| batch.rows).sum()).filter(|&rows| rows <= MOST_ROWS)?;
                (Batch::concat(&node.fields, batches), vec![Vec::new(); rows])
            } else if is_extern(node) {
                let batch =
                    rows_of(node, bindings, Settings::default()).ok().filter(|batch| batch.rows <= MOST_ROWS)?;
                (batch.clone(), vec![Vec::new(); batch.rows])
            } else {
                let traced = trace.run(node, &inputs)?;
                if node.id() == plan.id() { in_order_of(actual, node, traced)? } else { traced }
            };
            let lines = if is_bound || node.site.rows.len() != batch.rows { &[] } else { node.site.rows };
            let ids = trace.parents.len()..trace.parents.len() + batch.rows;
            trace.parents.append(&mut parents);
            trace.stages.push(Stage { node: node.clone(), batch, inputs, ids, lines });
        }
        Some(trace)
    }

    fn run(&self, node: &Plan, inputs: &[usize]) -> Option<Traced> {
        let name_for = |side: usize| NUMBERS[if matches!(node.step, Step::Union) { 0 } else { side }];
        let numbered = |(side, &stage): (usize, &usize)| self.stages[stage].numbered(name_for(side));
        let inputs: Vec<_> = inputs.iter().enumerate().map(numbered).collect();
        let rows = |plan: &Plan| rows_of(plan, &[], Settings::default()).ok().filter(|batch| batch.rows <= MOST_ROWS);
        let plan = match &node.step {
            Step::Project(columns) => {
                let number = (NUMBERS[0].into(), inputs[0].field(NUMBERS[0]).clone());
                inputs[0].then(Step::Project([columns, &[number][..]].concat()), node.site)
            }
            _ => node.with_inputs(inputs.clone()),
        };
        let summary = |input: &Plan, keys: &[Name], reducer| {
            let aggregate = Aggregate { name: NUMBERS[0].into(), reducer, condition: None, site: node.site };
            input.then(Step::Aggregate { keys: keys.into(), aggregates: vec![aggregate] }, node.site)
        };
        // A join may give far more rows than fit in memory, if the flow filters or counts them as they come.
        if let Step::Join(_) = node.step {
            let count = summary(&plan, &[], Reducer::CountRows);
            if Reader::new(&rows(&count)?.columns[0], &count.fields[0].ty).integer(0) > MOST_ROWS as i128 {
                return None;
            }
        }
        let batch = rows(&plan)?;
        let parents = match &node.step {
            Step::Aggregate { keys, .. } | Step::Pivot(Pivot { keys, .. }) => {
                let groups = summary(&inputs[0], keys, Reducer::Collect(NUMBERS[0].into()));
                let members = rows(&groups)?;
                let table = |fields, batch| Table { fields, batch };
                let order = align(table(&plan.fields, &batch), table(&groups.fields, &members), 0..keys.len())?;
                parents_in(&groups.fields, &members.take(&order.into()))
            }
            _ => parents_in(&plan.fields, &batch),
        };
        let own: Vec<_> = node.fields.iter().map(|field| plan.position(&field.name)).collect();
        Some((batch.project(&own), parents))
    }

    /// Such as "from `visits` lines 9, 12", for these rows of the result. Empty if no input row had a part in them.
    pub fn origin_of_result(&self, rows: &[usize]) -> String {
        let first = self.stages.last().map_or(0, |stage| stage.ids.start);
        let (sources, count) = self.sources(rows.iter().map(|row| first + row).collect());
        if count == 0 { String::new() } else { format!("from {sources}") }
    }

    /// The input rows that made the rows with these ids, in words, and how many they are.
    pub fn sources(&self, mut pending: Vec<usize>) -> (String, usize) {
        let mut is_ancestor = vec![false; self.parents.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_ancestor[id], true) {
                pending.extend(&self.parents[id]);
            }
        }
        let (mut tables, mut count) = (Vec::new(), 0);
        for stage in self.stages.iter().filter(|stage| stage.inputs.is_empty()) {
            let rows: Vec<_> = (0..stage.batch.rows).filter(|row| is_ancestor[stage.ids.start + row]).collect();
            if !rows.is_empty() {
                count += rows.len();
                tables.push(stage.places(&rows));
            }
        }
        (listed(&tables, MOST_TABLES, "; "), count)
    }
}

impl Stage {
    /// An input table of these rows, with their ids in the column `name`.
    fn numbered(&self, name: &str) -> Plan {
        let fields = self.node.fields.iter().cloned().chain([Field::new(name, Type::required(Kind::U32))]).collect();
        let mut batch = self.batch.clone();
        batch.columns.push(Arc::new(UInt32Array::from_iter_values(self.ids.clone().map(|id| id as u32))));
        Plan::new(Step::Input { fields, batches: [batch].into() }, Vec::new(), self.node.site)
    }

    /// By line, unless that would not tell the rows apart.
    fn places(&self, rows: &[usize]) -> String {
        let by_line = !self.lines.is_empty() && self.lines.windows(2).all(|pair| pair[0] != pair[1]);
        let number = |&row: &usize| if by_line { self.lines[row].to_string() } else { (row + 1).to_string() };
        let numbers = listed(&rows.iter().map(number).collect::<Vec<_>>(), MOST_LINES, ", ");
        let (noun, plural) = (if by_line { "line" } else { "row" }, if rows.len() == 1 { "" } else { "s" });
        format!("`{}` {noun}{plural} {numbers}", self.node.site.text)
    }
}

fn listed(items: &[String], most: usize, separator: &str) -> String {
    let shown = items[..items.len().min(most)].join(separator);
    if items.len() > most { format!("{shown} and {} more", items.len() - most) } else { shown }
}

/// The ids in each row's [`NUMBERS`] columns, which hold one id, a null, or a list of ids.
fn parents_in(fields: &[Field], batch: &Batch) -> Vec<Vec<usize>> {
    let mut parents = vec![Vec::new(); batch.rows];
    for at in NUMBERS.iter().filter_map(|name| position(fields, name)) {
        let column = Reader::new(&batch.columns[at], &fields[at].ty);
        for (row, parents) in parents.iter_mut().enumerate().filter(|(row, _)| !column.is_null(*row)) {
            let (ids, range) = if column.ty.kind == Kind::U32 { (&column, row..row + 1) } else { column.items(row) };
            parents.extend(range.map(|item| ids.integer(item) as usize));
        }
    }
    parents
}

fn in_order_of(actual: &Batch, node: &Plan, (batch, parents): Traced) -> Option<Traced> {
    let table = |batch| Table { fields: &node.fields, batch };
    let order = align(table(actual), table(&batch), 0..node.fields.len())?;
    Some((actual.clone(), order.iter().map(|&row| parents[row as usize].clone()).collect()))
}
