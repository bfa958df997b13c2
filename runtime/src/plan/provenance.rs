//! Tells the values that were written or read from those that a step computed. Only the latter may be rounded.

use super::{Aggregate, Function, JoinKind, OnError, Plan, Reducer, Step, Window};
use crate::columns::{Name, position};

impl Plan {
    /// Whether a value that was written, read or handed back by another engine can reach this column as it was.
    pub fn has_given_values(&self, column: &Name) -> bool {
        let (mut pending, mut next) = (vec![(self, column)], 0);
        while let Some(&(plan, name)) = pending.get(next) {
            let Some(sources) = sources(plan, name) else { return true };
            for (input, name) in sources {
                if !pending.iter().any(|(seen, known)| seen.id() == input.id() && *known == name) {
                    pending.push((input, name));
                }
            }
            next += 1;
        }
        false
    }
}

/// The columns whose values a step moves into its column `name`. `None` if values enter the plan here.
fn sources<'a>(plan: &'a Plan, name: &'a Name) -> Option<Vec<(&'a Plan, &'a Name)>> {
    let first = plan.inputs.first()?;
    let makes = |function: &&Function| position(&function.outputs, name).is_some();
    let mut moved = vec![name];
    match &plan.step {
        Step::Extern(_) => return None,
        Step::Project(columns) => moved = vec![&columns[plan.position(name)].0],
        Step::Map { functions, on_error } if *on_error != OnError::Collect => {
            for function in functions.iter().rev().filter(makes) {
                // With no input it is a constant. `fill_null` and `round_trip` read the column that they replace.
                function.inputs.first()?;
                if !function.inputs.contains(name) {
                    return Some(Vec::new());
                }
            }
        }
        Step::FlatMap(function) if makes(&function) => moved.clear(),
        Step::Aggregate { aggregates, .. } if let Some(own) = aggregates.iter().find(|it| it.name == *name) => {
            moved = picked(own);
        }
        Step::Pivot(pivot) if pivot.names.contains(name) => moved = picked(&pivot.aggregate),
        Step::Over { columns, .. } => {
            for window in columns {
                match window {
                    Window::Shift { name: own, column, .. } if own == name => moved = vec![column],
                    Window::Aggregate(own) if own.name == *name => moved = picked(own),
                    Window::Scan(function) if makes(&function) => moved.clear(),
                    _ => {}
                }
            }
        }
        Step::Unpivot { columns, value, .. } if value == name => moved = columns.iter().collect(),
        Step::Join(join) if position(&first.fields, name).is_some() => {
            let fills =
                |(left, _): &&(Name, Name)| left == name && matches!(join.kind, JoinKind::Right | JoinKind::Full);
            let mut sources = vec![(first, name)];
            sources.extend(join.keys.iter().find(fills).map(|(_, right)| (&plan.inputs[1], right)));
            return Some(sources);
        }
        _ => {}
    }
    let mut sources = Vec::new();
    for input in &plan.inputs {
        for name in &moved {
            sources.extend(position(&input.fields, name).map(|_| (input, *name)));
        }
    }
    Some(sources)
}

/// The column of an aggregate that picks values and does no arithmetic.
fn picked(aggregate: &Aggregate) -> Vec<&Name> {
    use Reducer::{Collect, First, Last, Max, Min};
    match &aggregate.reducer {
        Min(column) | Max(column) | First(column) | Last(column) | Collect(column) => vec![column],
        _ => Vec::new(),
    }
}
