//! A plan as text: one line for each step that the user wrote.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::{Pivot, Plan, SortKey, Step};
use crate::columns::{Name, print};

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes = self.nodes();
        let unwritten = unwritten(&nodes);
        let digits = (nodes.len() - unwritten.len()).to_string().len();
        let mut numbers: HashMap<usize, usize> = HashMap::new();
        let mut lines = Vec::new();
        for node in nodes {
            let inputs: Vec<_> = node.inputs.iter().map(|input| numbers[&input.id()]).collect();
            if unwritten.contains(&node.id()) {
                numbers.insert(node.id(), inputs[0]);
                continue;
            }
            let number = lines.len() + 1;
            numbers.insert(node.id(), number);
            let inputs = listed(inputs.iter().map(|input| format!("#{input}")));
            let words = [format!("#{number:<digits$} ="), inputs, node.site.text.into(), keys(node)];
            let step = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
            let columns = node.fields.iter().filter(|field| !field.is_hidden());
            lines.push([
                step,
                node.site.to_string(),
                listed(columns.map(|field| format!("{}: {}", field.name, field.ty))),
            ]);
        }
        let widest = |part: usize| lines.iter().map(|line| print::width(&line[part])).max().unwrap_or(0);
        let (steps, sites) = (widest(0), widest(1));
        lines.iter().try_for_each(|[step, site, columns]| writeln!(f, "{step:steps$}  {site:sites$}  {columns}"))
    }
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// Whether the node may be there only to prepare for a step, or to tidy up after it.
fn is_chore(node: &Plan) -> bool {
    match &node.step {
        Step::Map { functions, .. } => {
            functions.iter().all(|function| matches!(&function.outputs[..], [only] if only.is_hidden()))
        }
        step => matches!(step, Step::Project(_)),
    }
}

/// The chores of other nodes, which have their site. That alone is not enough: so has each call of one pipeline.
fn unwritten(nodes: &[&Plan]) -> HashSet<usize> {
    let same_site = |one: &Plan, other: &Plan| std::ptr::eq(one.site, other.site);
    let mut unwritten = HashSet::new();
    for &node in nodes.iter().rev() {
        if !is_chore(node) || unwritten.contains(&node.id()) {
            unwritten
                .extend(node.inputs.iter().filter(|input| is_chore(input) && same_site(input, node)).map(Plan::id));
        } else if !is_chore(&node.inputs[0]) && same_site(&node.inputs[0], node) {
            unwritten.insert(node.id());
        }
    }
    unwritten
}

/// What the step sorts, groups or joins by.
pub fn keys(node: &Plan) -> String {
    let after = |word: &str, list: String| if list.is_empty() { list } else { format!("{word} {list}") };
    let per = |keys: &[Name]| after("per", listed(keys.iter().map(Name::to_string)));
    match &node.step {
        Step::Aggregate { keys, .. } | Step::Over { keys, .. } | Step::Pivot(Pivot { keys, .. }) => per(keys),
        Step::Limit { keys, rows } => format!("first {rows} {}", per(keys)).trim_end().into(),
        Step::Join(join) => after("on", listed(join.keys.iter().map(|(left, right)| format!("{left} == {right}")))),
        Step::Timed(step) => step.describe(),
        Step::Sort(keys) => after("by", listed(keys.iter().map(|key| sort_key(&node.inputs[0], key)))),
        _ => String::new(),
    }
}

/// A flow sorts by a hidden copy of the column, which `input` makes.
fn sort_key(input: &Plan, key: &SortKey) -> String {
    let name = match &input.step {
        Step::Project(columns) => &columns[input.position(&key.column)].0,
        _ => &key.column,
    };
    if key.descending { format!("desc({name})") } else { name.to_string() }
}
