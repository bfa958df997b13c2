//! One `expect` statement, and whether it holds.

use crate::columns::{Batch, Field, Name};
use crate::engine::Binding;
use crate::plan::{Function, Plan, Site};

pub struct Check {
    /// The `expect` statement.
    pub site: &'static Site,
    pub plan: Plan,
    pub expectation: Expectation,
    /// Whether the order of the input tables is part of the test's meaning.
    pub keep_order: bool,
}

/// Hidden columns take no part in any of these.
pub enum Expectation {
    Equals(Written, Rules),
    Contains(Written, Rules),
    /// The other flow has the same column names, in any order, and each pair of types has a common type.
    EqualsFlow(Plan, Rules),
    /// The function's one output is true in every row.
    All(Function),
    Unique(Vec<Name>),
    /// The function takes the whole table at once, and its one output is a single `bool`.
    Satisfies(Function),
    Fails(String),
    Succeeds,
}

/// An expected table.
pub struct Written {
    /// Has the line of each row, unless the rows came from Rust values.
    pub site: &'static Site,
    /// The columns to compare, in the order of the header; none for `[]`. Each is a column of the flow, and may have
    /// more decimal places or a finer time unit than it.
    pub fields: Vec<Field>,
    pub batch: Batch,
    /// The row and column of each `_` cell, where `batch` has a null.
    pub wildcards: Vec<(usize, usize)>,
}

#[derive(Default)]
pub struct Rules {
    pub in_order: bool,
    pub tolerances: Vec<Tolerance>,
}

/// `within`: how far floats and decimals may be off, at any depth.
pub struct Tolerance {
    /// Every column, if `None`.
    pub column: Option<Name>,
    /// Finite, and not negative. Its shortest decimal spelling is what applies to decimals.
    pub amount: f64,
}

pub enum Verdict {
    Passed,
    /// `all`, `unique`, `contains` or `f == g` had no row to look at.
    SawNothing,
    Failed(Failure),
}

/// Cheap to make and to drop. The work of explaining is left to [`Check::report`].
pub struct Failure;

impl Check {
    /// Runs the check, and if it passes, its reruns. `bindings` replace the rows of input tables.
    pub fn evaluate(&self, bindings: &[Binding]) -> Verdict {
        let _ = bindings;
        Verdict::Failed(Failure)
    }

    /// What a user reads about a verdict that is no pass. It begins with the file and line of the check.
    pub fn report(&self, verdict: &Verdict, bindings: &[Binding]) -> String {
        let _ = (verdict, bindings);
        String::new()
    }
}
