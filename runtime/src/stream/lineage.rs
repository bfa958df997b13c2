//! Which columns later steps take their event time from. A step holds its watermark back only for those.

use super::plan::Task;
use crate::columns::{Name, position};
use crate::plan::{Function, Pivot, Plan, Step};

/// Stands for a column that is computed, and so may be made of any.
const UNKNOWN: &str = "#unknown";

/// Fills in each task's `clocks`.
pub fn trace(tasks: &mut [Task]) {
    for index in (0..tasks.len()).rev() {
        let (earlier, task) = tasks.split_at_mut(index);
        let Task { node, inputs, clocks, .. } = &task[0];
        for (side, &input) in inputs.iter().enumerate() {
            let own = if let Step::Timed(step) = &node.step { step.time_column(side).cloned() } else { None };
            let theirs = &mut earlier[input].clocks;
            theirs.extend(clocks.iter().map(|name| source(node, name)).chain(own));
            theirs.sort();
            theirs.dedup();
        }
    }
}

/// What the column `name` of `node` is called in its input.
fn source(node: &Plan, name: &Name) -> Name {
    let makes = |function: &Function| position(&function.outputs, name).is_some();
    let passed = match &node.step {
        Step::Project(columns) => columns.iter().find(|(_, to)| to.name == *name).map(|(from, _)| from),
        Step::Map { functions, .. } => (!functions.iter().any(makes)).then_some(name),
        Step::FlatMap(function) => (!makes(function)).then_some(name),
        Step::Aggregate { keys, .. } | Step::Pivot(Pivot { keys, .. }) => keys.contains(name).then_some(name),
        Step::Filter(_) | Step::Sort(_) | Step::Limit { .. } | Step::Join(_) | Step::Union | Step::Timed(_) => {
            Some(name)
        }
        _ => None,
    };
    passed.map_or_else(|| UNKNOWN.into(), Name::clone)
}
