//! Runs the checks of one test, and fails it with all that do not hold.

use crate::check::{Check, Expectation, Rules, Tolerance, Verdict, Written};
use crate::columns::{Batch, Field, Name, position};
use crate::flow::Flow;
use crate::plan::{Site, Step};

pub struct Test {
    keep_order: bool,
    checks: Vec<Check>,
}

impl Test {
    pub fn new(keep_order: bool) -> Self {
        Self { keep_order, checks: Vec::new() }
    }

    pub fn expect(&mut self, site: &'static Site, flow: &Flow, expectation: Expectation) {
        self.checks.push(Check::new(site, flow.plan.clone(), expectation, self.keep_order));
    }

    /// # Panics
    /// With the report of each check that fails.
    #[track_caller]
    pub fn finish(&mut self) {
        let mut reports = Vec::new();
        for check in &self.checks {
            let verdict = check.evaluate(&[]);
            if !matches!(verdict, Verdict::Passed) {
                reports.extend(crate::update::mend_or_report(check, &verdict));
            }
        }
        assert!(reports.is_empty(), "\n{}\n", reports.join("\n\n"));
    }
}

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

/// `f == g`. A written table that `f` does not read is what `f` should be, and not a second result.
pub fn equals_flow(flow: &Flow, other: &Flow, rules: Rules) -> Expectation {
    let is_written = matches!(other.plan.step, Step::Input { .. })
        && flow.plan.nodes().iter().all(|node| node.id() != other.plan.id());
    if is_written {
        Expectation::Equals(written(flow, other), rules)
    } else {
        Expectation::EqualsFlow(other.plan.clone(), rules)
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
