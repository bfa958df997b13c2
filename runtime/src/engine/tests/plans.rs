//! Builds plans by hand, and runs them in every way.

use std::sync::Arc;

use super::model::{self, Cell, Row};
use crate::columns::{Batch, Field, Kind, Name, Type};
use crate::engine::{Settings, execute, graph, live, run};
use crate::plan::{Aggregate, Arguments, Computed, Error, Function, Plan, Reducer, RowFault, Site, Step};

pub static STEP: Site = Site { file: "test.rs", line: 1, text: "step", rows: &[] };
pub static PART: Site = Site { file: "test.rs", line: 2, text: "part", rows: &[] };

pub fn required(kind: Kind) -> Type {
    Type::required(kind)
}

pub fn optional(kind: Kind) -> Type {
    required(kind).optional()
}

/// The name of a generated table's column.
pub fn column(position: usize) -> Name {
    format!("c{position}").into()
}

pub fn columns(count: usize) -> Vec<Name> {
    (0..count).map(column).collect()
}

/// The rows, with other rows' values lying under their nulls.
fn with_hidden_values(fields: &[Field], rows: &[Row]) -> Batch {
    let column = |(at, field): (usize, &Field)| {
        let cells = (0..rows.len()).map(|row| rows[row..].iter().map(|row| &row[at]).find(|cell| !cell.is_null()));
        let filled = model::array(&field.ty, cells.map(|cell| cell.unwrap_or(&Cell::Null)));
        let nulls: Vec<_> = rows.iter().map(|row| row[at].is_null()).collect();
        arrow_select::nullif::nullif(&filled, &nulls.into()).unwrap()
    };
    Batch { columns: fields.iter().enumerate().map(column).collect(), rows: rows.len() }
}

/// The rows as slices of a longer batch, one of them empty.
pub fn input(fields: &[Field], rows: &[Row]) -> Plan {
    let before = &rows[rows.len() / 2..];
    let (whole, cut) = (with_hidden_values(fields, &[before, rows, before].concat()), rows.len() / 3);
    let slices = [(0, cut), (cut, 0), (cut, rows.len() - cut)];
    let batches = slices.iter().map(|&(start, rows)| whole.slice(before.len() + start, rows)).collect();
    Plan::new(Step::Input { fields: fields.into(), batches }, Vec::new(), &STEP)
}

/// A table of one `i64` column, `c0`.
pub fn numbers(values: impl IntoIterator<Item = i128>) -> Plan {
    input(&[Field::new("c0", required(Kind::I64))], &number_rows(values))
}

pub fn number_rows(values: impl IntoIterator<Item = i128>) -> Vec<Row> {
    values.into_iter().map(|value| vec![Cell::Int(value)]).collect()
}

pub fn aggregate(reducer: Reducer) -> Aggregate {
    Aggregate { name: "out".into(), reducer, condition: None, site: &PART }
}

/// What a function makes of a row or a group.
pub enum Outcome {
    Cells(Vec<Cell>),
    Rejected(String),
    /// At this row among those it was given.
    Fault(usize),
}

/// A function of one output, which gives `body` one group at a time, or one row if there are no groups.
pub fn function(
    inputs: &[&Field],
    output: Field,
    body: impl Fn(&[Row]) -> Outcome + Send + Sync + 'static,
) -> Function {
    let (fields, ty): (Vec<_>, _) = (inputs.iter().map(|&field| field.clone()).collect(), output.ty.clone());
    let body = move |arguments: Arguments<'_>| {
        let rows = model::rows(&fields, &Batch { columns: arguments.columns.to_vec(), rows: arguments.rows });
        let each_row: Vec<_> = (1..=rows.len()).collect();
        let (mut computed, mut cells, mut start) = (Computed::default(), Vec::new(), 0);
        for &end in if arguments.group_ends.is_empty() { &each_row } else { arguments.group_ends } {
            match body(&rows[start..end]) {
                Outcome::Cells(more) => cells.extend(more),
                Outcome::Rejected(reason) => computed.rejected.push((start, reason)),
                Outcome::Fault(row) => return Err(RowFault::new(Some(start + row), "it broke")),
            }
            computed.origins.resize(cells.len(), start as u32);
            start = end;
        }
        Ok(Computed { columns: vec![model::array(&ty, cells.iter())], ..computed })
    };
    let inputs = inputs.iter().map(|field| field.name.clone()).collect();
    Function::new(&PART, inputs, vec![output], Arc::new(body))
}

/// A function from the integer column `from` to the `i64` column `to`.
pub fn of_number(from: &Field, to: &str, body: impl Fn(i128) -> Outcome + Send + Sync + 'static) -> Function {
    function(&[from], Field::new(to, required(Kind::I64)), move |rows| body(rows[0][0].int()))
}

pub fn number(value: i128) -> Outcome {
    Outcome::Cells(vec![Cell::Int(value)])
}

pub fn predicate(inputs: &[&Field], test: impl Fn(&Row) -> bool + Send + Sync + 'static) -> Function {
    function(inputs, Field::new("#", required(Kind::Bool)), move |rows| number(test(&rows[0]).into()))
}

pub fn rows_of(plan: &Plan, batches: &[Batch]) -> Vec<Row> {
    batches.iter().flat_map(|batch| model::rows(&plan.fields, batch)).collect()
}

fn runs(plan: &Plan) -> impl Iterator<Item = (Settings, Result<Vec<Batch>, Error>)> {
    let cuts = [(8192, None), (1, Some(1)), (3, Some(2)), (2, Some(5))];
    let settings = cuts.into_iter().map(|(batch_rows, partitions)| Settings { batch_rows, partitions });
    settings.map(|settings| (settings, run(plan, &[], settings)))
}

/// However it is cut up, `plan` gives these rows in this order. So does each column when the others are shed.
#[track_caller]
pub fn assert_gives(plan: &Plan, expected: &[Row]) {
    for (settings, result) in runs(plan) {
        assert_eq!(rows_of(plan, &result.unwrap()), expected, "{settings:?}");
    }
    for (index, field) in plan.fields.iter().enumerate() {
        let narrow = plan.then(Step::Project(vec![(field.name.clone(), field.clone())]), &STEP);
        let (tasks, _) = graph::tasks(&narrow, &[]);
        let live = live::columns(&tasks);
        let result =
            execute(&tasks, &live, Settings { batch_rows: 4, partitions: Some(2) }).and_then(|flow| flow.collect());
        let cells: Vec<_> = expected.iter().map(|row| vec![row[index].clone()]).collect();
        assert_eq!(rows_of(&narrow, &result.unwrap()), cells, "`{}` alone", field.name);
    }
}

/// However it is cut up, `plan` fails, and the error prints each of `parts`.
#[track_caller]
pub fn assert_fails(plan: &Plan, parts: &[&str]) {
    for (settings, result) in runs(plan) {
        let text = result.unwrap_err().to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(parts.iter().all(|part| text.contains(part)), "{text} lacks one of {parts:?} with {settings:?}");
    }
}
