//! `.inspect()`: prints the table at a point of a flow.

use crate::columns::{Batch, print};
use crate::engine::{self, Binding, Settings, Sink};
use crate::plan::{Error, Plan};

const MOST_ROWS: usize = 50;

/// Hands the rows of a plan to a sink.
type Run<'a> = &'a dyn Fn(&Plan, Sink<'_>) -> Result<(), Error>;

pub fn print<'a>(plans: impl Iterator<Item = &'a Plan>, bindings: &[Binding]) {
    print_with(plans, &|node, sink| engine::run(node, bindings, Settings::default())?.into_iter().try_for_each(sink));
}

/// Prints each inspected table of `plans` once. It runs them apart, so that reruns and threads do not repeat it.
pub fn print_with<'a>(plans: impl Iterator<Item = &'a Plan>, run: Run<'_>) {
    let mut printed = Vec::new();
    for node in plans.filter(|plan| plan.is_inspected).flat_map(Plan::nodes) {
        if node.site.text != Plan::INSPECT || printed.contains(&node.id()) {
            continue;
        }
        printed.push(node.id());
        // The run that follows reads the same sources.
        let kept = engine::read::keep_shared([node, node]);
        show(node, kept.and_then(|()| first_rows(node, MOST_ROWS, run)));
    }
}

/// At most `most` rows of `plan`, and how many it has.
pub fn first_rows(plan: &Plan, most: usize, run: Run<'_>) -> Result<(Batch, usize), Error> {
    let (mut first, mut rows) = (Vec::new(), 0);
    run(plan, &mut |batch| {
        if rows < most {
            first.push(batch.slice(0, batch.rows.min(most - rows)));
        }
        rows += batch.rows;
        Ok(())
    })?;
    Ok((Batch::concat(&plan.fields, &first), rows))
}

pub fn print_rows(node: &Plan, rows: Result<Vec<Batch>, Error>) {
    show(node, first_rows(node, MOST_ROWS, &|_, sink| rows.clone()?.into_iter().try_for_each(sink)));
}

fn show(node: &Plan, first: Result<(Batch, usize), Error>) {
    match first {
        Ok((first, rows)) => {
            let mut text = print::table(&node.fields, &first, MOST_ROWS, "    ");
            if rows > first.rows {
                text += &format!("\n    // and {} more", print::count(rows - first.rows, "row"));
            }
            eprintln!("{}: .inspect() sees {}\n\n{text}\n", node.site, print::count(rows, "row"));
        }
        Err(_) => eprintln!("{}: .inspect() sees nothing, since a step before it failed\n", node.site),
    }
}
