//! `table!` and `assert_table!`: tables that an ordinary test holds. A mistake here is the test's, so it panics.

use arrow_array::RecordBatch;

use super::{Declaration, Fault};
use crate::columns::exchange::{self, Extra};
use crate::columns::{Batch, Field, Rounding, Unfit, Value};
use crate::flow::Flow;
use crate::plan::{Hints, Site, Step};
use crate::table::{Schema, Table, batches_from_rows, struct_fields};
use crate::typed::{
    BoolCell, BytesCell, Col, DurationCell, FractionCell, IntegerCell, NegativeCell, TakesNull, TextCell,
};

/// The type of a column that only the actual table knows. Its literals are held against it when the test runs.
#[derive(Default)]
pub struct Found;

#[diagnostic::do_not_recommend]
impl BoolCell for Found {}
#[diagnostic::do_not_recommend]
impl BytesCell for Found {}
#[diagnostic::do_not_recommend]
impl DurationCell for Found {}
#[diagnostic::do_not_recommend]
impl FractionCell for Found {}
#[diagnostic::do_not_recommend]
impl TakesNull for Found {}
#[diagnostic::do_not_recommend]
impl TextCell for Found {}

#[diagnostic::do_not_recommend]
impl IntegerCell for Found {
    type Token = i128;

    fn widen(token: i128) -> i128 {
        token
    }
}

#[diagnostic::do_not_recommend]
impl NegativeCell for Found {
    type Token = i128;
}

/// One of the user's tables, or several that make one.
#[diagnostic::on_unimplemented(message = "expected `{T}` or a `Vec` of them, but this is `{Self}`")]
pub trait Pieces<T> {
    fn pieces(&self) -> &[T];
}

#[diagnostic::do_not_recommend]
impl<T> Pieces<T> for T {
    fn pieces(&self) -> &[T] {
        std::slice::from_ref(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Pieces<T> for &T {
    fn pieces(&self) -> &[T] {
        std::slice::from_ref(self)
    }
}

macro_rules! lists {
    ($($list:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Pieces<T> for $list {
            fn pieces(&self) -> &[T] {
                self
            }
        }
    )*};
}

lists!(Vec<T>, &Vec<T>, &[T]);

/// `ours` converts one piece.
pub fn batches<T>(
    ours: fn(&T) -> Result<RecordBatch, Fault>,
    table: &impl Pieces<T>,
) -> Result<Vec<RecordBatch>, Fault> {
    table.pieces().iter().map(ours).collect()
}

#[track_caller]
pub fn crossed<T>(site: &Site, result: Result<T, Fault>) -> T {
    match result {
        Ok(value) => value,
        Err(Fault::Step(problem) | Fault::Table(problem)) => panic!("{site}: {problem}"),
    }
}

/// A written table.
pub fn batch(flow: Flow) -> Result<RecordBatch, Fault> {
    let Step::Input { fields, batches } = &flow.plan.step else { unreachable!("a table is an input") };
    exchange::export(fields, &Batch::concat(fields, batches)).map_err(|unfit| Fault::Table(unfit.0))
}

pub fn rows<R: Schema>(flow: Flow) -> Result<Vec<R>, Fault> {
    Table::<R>::new(Ok(flow)).rows().map_err(Fault::table)
}

/// The type of the field that `read` picks.
pub fn field_of<R, T: Value>(_: &[R], _read: fn(&R) -> &T) -> Col<T> {
    Col::new()
}

/// How an expected header describes a column.
pub enum Wanted {
    Stated(Field),
    /// Its cells have this type, apart from nulls.
    Guessed(Field),
    Named(&'static str),
}

/// `batches` as a flow of the `wanted` columns. It has no others unless the header `is_open`.
pub fn actual(site: &'static Site, batches: &[RecordBatch], wanted: &[Wanted], is_open: bool) -> Result<Flow, Fault> {
    let refuse = |unfit: Unfit| Fault::table(format!("the table does not have the expected columns: {unfit}"));
    let Some(schema) = batches.first().map(RecordBatch::schema) else {
        let problem = "there is no batch, and so no column; if that is right, expect `[]`";
        return if wanted.is_empty() { returned(site, &[], Vec::new()) } else { Err(Fault::table(problem)) };
    };
    let optional = |field: &Field| Field { ty: field.ty.clone().optional(), ..field.clone() };
    let field = |wanted: &Wanted| match wanted {
        Wanted::Stated(field) => Ok(field.clone()),
        Wanted::Guessed(field) => Ok(optional(field)),
        Wanted::Named(name) => {
            let names = || schema.fields().iter().map(|field| format!("{:?}", field.name())).collect::<Vec<_>>();
            let missing = |_| Unfit(format!("no column `{name}`; the columns are {}", names().join(", ")));
            let column = schema.project(&[schema.index_of(name).map_err(missing)?]).expect("the column is there");
            Ok(optional(&exchange::with_undeclared(&[], &column)?[0]))
        }
    };
    let fields = match wanted {
        [] if !is_open => exchange::with_undeclared(&[], &schema),
        _ => wanted.iter().map(field).collect(),
    };
    let (fields, extra) = (fields.map_err(refuse)?, if is_open { Extra::Ignore } else { Extra::Refuse });
    returned(site, &fields, exchange::import(&fields, &schema, batches, extra).map_err(refuse)?)
}

/// As [`actual`]. rustc has checked that each of `named` is a field.
pub fn actual_rows<R: Schema>(site: &'static Site, rows: &[R], named: &[&str], is_open: bool) -> Result<Flow, Fault> {
    let row_type = R::column_type();
    let fields = struct_fields(&row_type);
    if let Some(Field { name, .. }) = fields.iter().find(|field| !is_open && !named.contains(&&*field.name)) {
        let fix = "add it, or end the header in `..` to leave it unchecked";
        return Err(Fault::table(format!("the header leaves out column `{name}`; {fix}")));
    }
    returned(site, fields, batches_from_rows(rows, Rounding::HalfEven).map_err(Fault::Table)?)
}

/// As an extern's result, so that `in order` holds the rows to the order that they have.
fn returned(site: &'static Site, fields: &[Field], batches: Vec<Batch>) -> Result<Flow, Fault> {
    let mut declaration = Declaration::new(site, Hints::default());
    declaration.output(site, fields);
    let mut flows = declaration.finish(move |run| {
        run.results.push(Ok(batches.clone()));
        Ok(())
    });
    flows.remove(0).map_err(Fault::table)
}
