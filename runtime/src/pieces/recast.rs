//! Writes the steps that would hold, or pair, too much as others that give the same rows.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray};
use arrow_buffer::BooleanBuffer;

use crate::columns::{Field, Kind, Name, Type, position};
use crate::plan::{Aggregate, Arguments, Computed, Function, Join, JoinKind, OnError, Plan, Reducer, Step, Window};

pub fn for_pieces(plan: &Plan) -> Plan {
    plan.rewrite(&mut |node, inputs| match &node.step {
        // One partner is enough.
        Step::Join(Join { kind: JoinKind::Semi | JoinKind::Anti, keys, condition: None }) => {
            let keys = keys.iter().map(|(_, right)| right.clone()).collect();
            Some(node.with_inputs(vec![inputs[0].clone(), inputs[1].then(Step::Limit { keys, rows: 1 }, node.site)]))
        }
        Step::Aggregate { .. } | Step::Pivot(_) => with_plain_counts(node, &inputs[0]),
        Step::Over { keys, columns } => with_aggregates_apart(node, &inputs[0], keys, columns),
        _ => None,
    })
}

/// The columns whose distinct values `aggregate` counts, with its condition.
fn counted(aggregate: &Aggregate) -> Option<Vec<Name>> {
    let Reducer::CountDistinct(column) = &aggregate.reducer else { return None };
    Some([column].into_iter().chain(&aggregate.condition).cloned().collect())
}

/// A `count_distinct` becomes a `count` of the distinct rows, which need not fit in memory. The step then reads a union
/// of those and of all rows, and a condition shows each aggregate only its own.
fn with_plain_counts(node: &Plan, input: &Plan) -> Option<Plan> {
    node.step.aggregates().0.iter().find_map(counted)?;
    let mut step = node.step.clone();
    let (keys, aggregates) = match &mut step {
        Step::Aggregate { keys, aggregates } => (keys.clone(), &mut aggregates[..]),
        Step::Pivot(pivot) => (
            [&pivot.keys[..], std::slice::from_ref(&pivot.column)].concat(),
            std::slice::from_mut(&mut pivot.aggregate),
        ),
        _ => unreachable!("no other step has aggregates"),
    };
    let seen = |index: usize| Name::from(format!("#seen{index}"));
    let mut sides: Vec<_> = aggregates.iter().map(counted).collect();
    sides.sort();
    sides.dedup();
    let side = |columns: Option<Vec<Name>>| {
        let flags = aggregates.iter().enumerate().map(|(index, it)| flag(it, seen(index), counted(it) == columns));
        let flags = Step::Map { functions: flags.collect(), on_error: OnError::Fail };
        let distinct = |columns| input.then(Step::Limit { keys: [keys.clone(), columns].concat(), rows: 1 }, node.site);
        columns.map_or_else(|| input.clone(), distinct).then(flags, node.site)
    };
    let union = sides.into_iter().map(side).reduce(|left, right| Plan::new(Step::Union, vec![left, right], node.site));
    for (index, aggregate) in aggregates.iter_mut().enumerate() {
        aggregate.condition = Some(seen(index));
        if let Reducer::CountDistinct(column) = &aggregate.reducer {
            aggregate.reducer = Reducer::Count(column.clone());
        }
    }
    // A condition makes a column an `Option`.
    let as_before = Step::Project(node.fields.iter().map(|field| (field.name.clone(), field.clone())).collect());
    Some(union?.then(step, node.site).then(as_before, node.site))
}

/// The column `name`, which says whether `aggregate` sees a row.
fn flag(aggregate: &Aggregate, name: Name, is_its_side: bool) -> Function {
    let body = move |Arguments { columns, rows, .. }: Arguments<'_>| {
        let constant =
            || -> ArrayRef { Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(rows, |_| is_its_side), None)) };
        Ok(Computed { columns: vec![columns.first().cloned().unwrap_or_else(constant)], ..Computed::default() })
    };
    let condition = aggregate.condition.iter().filter(|_| is_its_side).cloned().collect();
    Function::new(aggregate.site, condition, vec![Field::new(name, Type::required(Kind::Bool))], Arc::new(body))
}

/// An `over` with both aggregates and `number`, `lag` or `lead` becomes one of each, which hold no whole group. A `scan`
/// holds it anyway.
fn with_aggregates_apart(node: &Plan, input: &Plan, keys: &[Name], windows: &[Window]) -> Option<Plan> {
    // The other windows read the columns as they were.
    let apart = |name: &Name| Name::from(format!("#of group {name}"));
    let (mut aggregates, mut others) = (Vec::new(), Vec::new());
    for window in windows {
        match window {
            Window::Aggregate(it) => {
                aggregates.push(Window::Aggregate(Aggregate { name: apart(&it.name), ..it.clone() }))
            }
            Window::Scan(_) => return None,
            Window::Number(_) | Window::Shift { .. } => others.push(window.clone()),
        }
    }
    aggregates.first().and(others.first())?;
    let over = |input: &Plan, columns| input.then(Step::Over { keys: keys.to_vec(), columns }, node.site);
    let both = over(&over(input, aggregates), others);
    let source =
        |name: &Name| Some(apart(name)).filter(|it| position(&both.fields, it).is_some()).unwrap_or(name.clone());
    let as_before = node.fields.iter().map(|field| (source(&field.name), field.clone())).collect();
    Some(both.then(Step::Project(as_before), node.site))
}
