//! `.inspect()`: prints the table at a point of a flow.

use crate::columns::{Batch, print};
use crate::engine::{self, Binding, Settings};
use crate::plan::{Error, Plan};

const MOST_ROWS: usize = 50;

/// Prints each inspected table of `plans` once. It runs them apart, so that reruns and threads do not repeat it.
pub fn print<'a>(plans: impl Iterator<Item = &'a Plan>, bindings: &[Binding]) {
    let mut printed = Vec::new();
    for node in plans.filter(|plan| plan.is_inspected).flat_map(Plan::nodes) {
        if node.site.text != Plan::INSPECT || printed.contains(&node.id()) {
            continue;
        }
        printed.push(node.id());
        // The run that follows reads the same sources.
        let kept = engine::read::keep_shared([node, node]);
        print_rows(node, kept.and_then(|()| engine::run(node, bindings, Settings::default())));
    }
}

pub fn print_rows(node: &Plan, rows: Result<Vec<Batch>, Error>) {
    match rows {
        Ok(batches) => {
            let table = Batch::concat(&node.fields, &batches);
            let (rows, text) = (print::count(table.rows, "row"), print::table(&node.fields, &table, MOST_ROWS, "    "));
            eprintln!("{}: .inspect() sees {rows}\n\n{text}\n", node.site);
        }
        Err(_) => eprintln!("{}: .inspect() sees nothing, since a step before it failed\n", node.site),
    }
}
