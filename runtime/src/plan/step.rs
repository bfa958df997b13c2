//! The steps of a plan. They name columns, and pass on whatever other columns their input has unless they say not.

use std::sync::Arc;

use arrow_array::ArrayRef;

use super::{Hints, Plan, Site, Source};
use crate::columns::{Batch, Field, Name, Type, decimal, position};

#[derive(Clone)]
pub enum Step {
    /// Rows in memory.
    Input {
        fields: Arc<[Field]>,
        batches: Arc<[Batch]>,
    },
    /// Rows that are read as the plan runs. Columns that no later step needs are not asked for.
    #[cfg_attr(not(feature = "files"), allow(dead_code))]
    Read {
        fields: Arc<[Field]>,
        source: Arc<dyn Source>,
    },
    /// Exactly these columns. Each is the named input column, recoded (half to even) to the field's type.
    Project(Vec<(Name, Field)>),
    /// Applies the functions in turn. An output replaces the column of its name, or else is added last.
    Map {
        functions: Vec<Function>,
        on_error: OnError,
    },
    /// One row per item of the function, whose outputs are placed as in `Map`.
    FlatMap(Function),
    /// Keeps the rows for which the function's one output is true.
    Filter(Function),
    /// A stable sort. Nulls come last in both directions, and NaN is the largest number.
    Sort(Vec<SortKey>),
    /// The first `rows` rows of each key, in the order of the input. With no key, of the whole table.
    Limit {
        keys: Vec<Name>,
        rows: usize,
    },
    /// Only the keys, then the aggregates. With no key there is one row, even from an empty table.
    Aggregate {
        keys: Vec<Name>,
        aggregates: Vec<Aggregate>,
    },
    Pivot(Pivot),
    /// Every row, in the order of the input, with values from its group placed as in `Map`.
    Over {
        keys: Vec<Name>,
        columns: Vec<Window>,
    },
    /// One row per input row and listed column, which is removed. Adds that column's name and its value. The listed
    /// columns have one kind.
    Unpivot {
        columns: Vec<Name>,
        label: Name,
        value: Name,
    },
    Join(Join),
    /// The rows of both inputs, which have the same columns and kinds in the same order.
    Union,
    /// Hands its inputs, of which it may have any number, to the user's own code.
    Extern(crate::external::Extern),
    /// Depends on event time: a stream, a watermark, a window, or a `distinct` or join within a time.
    Timed(Arc<dyn crate::stream::Timed>),
    /// The rows from last to first. Only reruns use it.
    Reverse,
    /// The rows from this one on, then those before it. Only reruns use it.
    Rotate(usize),
    /// Fails with this message, even on an empty table.
    Refuse(&'static str),
}

impl Step {
    /// The aggregates of an `Aggregate` or a `Pivot`, and how many columns each gives.
    pub fn aggregates(&self) -> (&[Aggregate], usize) {
        match self {
            Self::Aggregate { aggregates, .. } => (aggregates, 1),
            Self::Pivot(pivot) => (std::slice::from_ref(&pivot.aggregate), pivot.names.len()),
            _ => (&[], 0),
        }
    }
}

/// What a `Map` does with the rows that a function rejects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    Fail,
    /// Leaves them out.
    Skip,
    /// Gives only them, in their order: the input's columns, then `reason: String`.
    Collect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub column: Name,
    pub descending: bool,
}

/// A user's closure, compiled to a loop over one batch.
#[derive(Clone)]
pub struct Function {
    pub inputs: Vec<Name>,
    /// Those of `inputs`, which say what their stored numbers mean. The plan fills them in.
    types: Vec<Type>,
    /// See [`Arguments`]. The first plan settles it, since a copy for a rerun may have a step's result as its input.
    given_decimals: Option<Vec<(usize, Name)>>,
    pub outputs: Vec<Field>,
    body: Arc<Body>,
    pub hints: Arc<Hints>,
    pub site: &'static Site,
}

impl Function {
    pub fn new(site: &'static Site, inputs: Vec<Name>, outputs: Vec<Field>, body: Arc<Body>) -> Self {
        Self { inputs, types: Vec::new(), given_decimals: None, outputs, body, hints: Arc::default(), site }
    }

    /// Looks up each input: in the outputs of the last of the `earlier` functions that has it, or else in the first of
    /// `tables`.
    pub fn read_from(&mut self, earlier: &[Self], tables: &[Plan]) {
        self.types.clear();
        let mut given_decimals = Vec::new();
        for name in &self.inputs {
            let maker = earlier.iter().rfind(|function| position(&function.outputs, name).is_some());
            let table = tables.iter().find(|table| position(&table.fields, name).is_some());
            let fields: &[Field] = match (maker, table) {
                (Some(function), _) => &function.outputs,
                (None, Some(table)) => &table.fields,
                (None, None) => panic!("no column `{name}` at {}", self.site),
            };
            let ty = &fields[position(fields, name).expect("it was found there")].ty;
            let is_given = || match maker {
                Some(function) => function.inputs.is_empty(),
                None => table.is_some_and(|table| table.has_given_values(name)),
            };
            if self.given_decimals.is_none() && decimal::may_be_long(ty) && is_given() {
                given_decimals.push((self.types.len(), name.clone()));
            }
            self.types.push(ty.clone());
        }
        self.given_decimals.get_or_insert(given_decimals);
    }

    pub fn call(&self, columns: &[ArrayRef], rows: usize, group_ends: &[usize]) -> Result<Computed, RowFault> {
        let given_decimals = self.given_decimals.as_deref().unwrap_or_default();
        (self.body)(Arguments { columns, types: &self.types, given_decimals, rows, group_ends })
    }
}

/// It never panics: a panic in the user's code is a [`RowFault`].
pub type Body = dyn Fn(Arguments<'_>) -> Result<Computed, RowFault> + Send + Sync;

#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    /// One for each of the function's `inputs`.
    pub columns: &'a [ArrayRef],
    pub types: &'a [Type],
    /// The position and name of each input with written or read decimals, which must reach a closure unrounded.
    pub given_decimals: &'a [(usize, Name)],
    pub rows: usize,
    /// For a fold or a scan, whose rows arrive group by group: the row at which each group ends. A group may be empty.
    pub group_ends: &'a [usize],
}

#[derive(Default)]
pub struct Computed {
    /// One for each of the function's `outputs`. They have a cell per row that was not rejected; for a `FlatMap`,
    /// per item; for a fold, per group.
    pub columns: Vec<ArrayRef>,
    /// For a `FlatMap`, the row that each item came from.
    pub origins: Vec<u32>,
    /// For a `Map`, each row that gave an `Err` or broke an assertion, in order, with the reason.
    pub rejected: Vec<(usize, String)>,
}

/// A failure that no trap catches: a panic, or a result that does not fit its column.
#[derive(Debug)]
pub struct RowFault {
    /// None for a fold over a group with no rows.
    pub row: Option<usize>,
    pub message: String,
    pub panicked_at: Option<String>,
}

impl RowFault {
    pub fn new(row: Option<usize>, message: impl Into<String>) -> Self {
        Self { row, message: message.into(), panicked_at: None }
    }
}

#[derive(Clone)]
pub struct Aggregate {
    pub name: Name,
    pub reducer: Reducer,
    /// A `bool` column. Rows where it is false are not seen, though they still make their group.
    pub condition: Option<Name>,
    pub site: &'static Site,
}

/// All but `CountRows` and `Fold` skip nulls.
#[derive(Clone)]
pub enum Reducer {
    CountRows,
    Count(Name),
    CountDistinct(Name),
    Sum(Name),
    Mean(Name),
    Min(Name),
    Max(Name),
    Median(Name),
    Stddev(Name),
    Collect(Name),
    First(Name),
    Last(Name),
    Fold(Function),
}

impl Reducer {
    pub fn depends_on_order(&self) -> bool {
        matches!(self, Self::Collect(_) | Self::First(_) | Self::Last(_) | Self::Fold(_))
    }
}

/// Only the keys, then the aggregate once for each value of `column`. With no key there is one row.
#[derive(Clone)]
pub struct Pivot {
    pub keys: Vec<Name>,
    pub column: Name,
    /// Distinct keys of `column`'s kind. A null among them matches the nulls.
    pub values: ArrayRef,
    /// The result's column for each value.
    pub names: Vec<Name>,
    /// Whether a row with an unlisted value only makes its group. Otherwise it fails the run.
    pub open: bool,
    pub aggregate: Aggregate,
}

#[derive(Clone)]
pub enum Window {
    /// The row's position in its group, from 1.
    Number(Name),
    /// The cell of `column` this many rows later in the group (earlier, if negative), or null.
    Shift {
        name: Name,
        column: Name,
        by: isize,
    },
    Scan(Function),
    /// Of the whole group.
    Aggregate(Aggregate),
}

/// The left's columns, then the right's without its keys; for `Semi` and `Anti` only the left's, in their order. A key
/// has the left's name, and its value from whichever side has the row. Null keys never match.
#[derive(Clone)]
pub struct Join {
    pub kind: JoinKind,
    /// Left and right columns of one kind. With none, every pair of rows is a candidate.
    pub keys: Vec<(Name, Name)>,
    /// A further test of each pair, with one `bool` output. Each input is the left's column if it has one so named,
    /// and otherwise the right's.
    pub condition: Option<Function>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Anti,
}
