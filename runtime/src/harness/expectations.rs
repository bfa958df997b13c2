//! What an expansion calls to say what it expects.

use crate::check::{Expectation, Rules, Tolerance, Written};
use crate::columns::{Batch, Field, Name, position};
use crate::flow::Flow;
use crate::plan::{Site, Step};

/// What follows an expected table. Each tolerance is for one column, or for all if its name is empty.
#[track_caller]
pub fn rules(site: &'static Site, in_order: bool, within: &[(&str, f64)]) -> Rules {
    let mut tolerances = Vec::new();
    for &(column, amount) in within {
        assert!(amount.is_finite() && amount >= 0.0, "{site}: a tolerance is finite and not negative, unlike {amount}");
        tolerances.push(Tolerance { column: (!column.is_empty()).then(|| column.into()), amount });
    }
    Rules { in_order, tolerances }
}

/// An input table as what `flow` should be, so that its rows keep their order and their lines.
#[track_caller]
pub fn written(flow: &Flow, table: &Flow) -> Written {
    let Step::Input { fields, batches } = &table.plan.step else { unreachable!("a table is an input") };
    // Only `rows(…)` can fail this, since the macros cannot see its type.
    let columns = || flow.plan.fields.iter().filter(|field| !field.is_hidden());
    let agrees =
        |field: &Field| position(fields, &field.name).is_some_and(|at| fields[at].ty.common(&field.ty).is_some());
    if columns().count() != fields.len() || !columns().all(agrees) {
        let list = |fields: Vec<&Field>| {
            fields.iter().map(|field| format!("{}: {}", field.name, field.ty)).collect::<Vec<_>>().join(", ")
        };
        panic!(
            "{}: the flow has the columns ({}), but the expected rows have ({})",
            table.plan.site,
            list(columns().collect()),
            list(fields.iter().collect())
        );
    }
    Written {
        site: table.plan.site,
        fields: fields.to_vec(),
        batch: Batch::concat(fields, batches),
        wildcards: Vec::new(),
        origin: None,
    }
}

pub fn unique(columns: &[&str]) -> Expectation {
    Expectation::Unique(columns.iter().map(|&column| Name::from(column)).collect())
}

#[track_caller]
pub fn fails(site: &'static Site, text: &str) -> Expectation {
    assert!(!text.is_empty(), "{site}: `fails` needs some of the message, or any failure would do");
    Expectation::Fails(text.into())
}
