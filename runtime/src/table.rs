//! Pipelines from plain Rust: what goes into one, and what comes out.

use std::fmt;
use std::marker::PhantomData;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_schema::SchemaRef;

use crate::chosen;
use crate::columns::{Batch, Builder, Field, Kind, Reader, Rounding, Type, Unfit, Value, decimal, exchange};
use crate::engine::{self, Settings};
use crate::flow::{Flow, Given};
use crate::plan::{Error, Site};
use crate::typed::{Col, Shape};

/// A struct whose fields are the columns of a table. Implement it with `#[derive(Schema)]`.
///
/// ```
/// use pipeline_test::prelude::*;
///
/// #[derive(Schema, Clone, Debug)]
/// struct Order {
///     #[schema(rename = "Order ID")]
///     id: i64,
///     #[schema(decimal(12, 2))]
///     total: Decimal,
///     coupon: Option<String>,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a row of a table",
    note = "a row is a struct with `#[derive(Schema)]`"
)]
pub trait Schema: Value + Shape {}

/// What a pipeline returns: a plan, which runs when its rows are asked for. `S` stands for its declared columns.
///
/// ```
/// use pipeline_test::prelude::*;
///
/// #[derive(Schema, Debug, PartialEq)]
/// struct Sale { shop: String, units: i64 }
///
/// pipeline! {
///     fn by_shop(sales: Table<Sale>) -> Table<Sale> {
///         sales.group_by(shop).agg(units = sum(units))
///     }
/// }
///
/// let sale = |units| Sale { shop: "north".into(), units };
/// let totals = by_shop([sale(2), sale(3)]);
/// assert_eq!(totals.rows::<Sale>()?, [sale(5)]);
/// assert_eq!(totals.batches()?[0].num_columns(), 2);
/// assert!(totals.plan()?.contains(".agg(…)"));
/// # Ok::<(), pipeline_test::Error>(())
/// ```
#[must_use = "a pipeline runs only when its rows are asked for"]
pub struct Table<S> {
    flow: Result<Flow, Error>,
    shape: PhantomData<fn() -> S>,
}

impl<S> Table<S> {
    /// Runs the plan, and reads the columns that `R` has fields for.
    ///
    /// # Errors
    /// If an input does not fit its parameter, a step fails, or the result lacks a field of `R`.
    pub fn rows<R: Schema>(&self) -> Result<Vec<R>, Error> {
        self.rows_from(&|flow| run(flow, None))
    }

    /// The same, where `run` computes the rows.
    #[doc(hidden)]
    pub fn rows_from<R: Schema>(&self, run: &dyn Fn(&Flow) -> Result<Vec<Batch>, Error>) -> Result<Vec<R>, Error> {
        let row_type = R::column_type();
        let fields = struct_fields(&row_type);
        let flow = self.planned()?;
        flow.check_serves(fields).map_err(|problem| Error::table(None, format!("reading `{row_type}`: {problem}")))?;
        let batches = run(flow)?;
        let mut rows = Vec::with_capacity(batches.iter().map(|batch| batch.rows).sum());
        for batch in &batches {
            let reader = row_reader(flow, &row_type, batch, rows.len())?;
            let read = crate::typed::catch(|| rows.extend((0..batch.rows).map(|row| R::read(&reader, row))));
            read.map_err(|problem| Error::table(None, format!("reading `{row_type}`: {problem}")))?;
        }
        Ok(rows)
    }

    /// Runs the plan. There is always a batch, so that an empty result has a schema.
    ///
    /// # Errors
    /// If an input does not fit its parameter, or a step fails.
    pub fn batches(&self) -> Result<Vec<RecordBatch>, Error> {
        self.exported(exchange::schema)
    }

    /// Like [`batches`](Self::batches), but a `String` column is `Utf8View`, as the engine holds it. No text is copied,
    /// so a batch may keep the text of rows that were dropped in memory.
    ///
    /// ```
    /// use pipeline_test::prelude::*;
    ///
    /// #[derive(Schema)]
    /// struct Shop { name: String }
    ///
    /// pipeline! {
    ///     fn sorted(shops: Table<Shop>) -> Table<Shop> { shops.sort_by(name) }
    /// }
    ///
    /// let batches = sorted([Shop { name: "north".into() }]).batches_with_views()?;
    /// assert_eq!(batches[0].column(0).data_type().to_string(), "Utf8View");
    /// # Ok::<(), pipeline_test::Error>(())
    /// ```
    ///
    /// # Errors
    /// If an input does not fit its parameter, or a step fails.
    pub fn batches_with_views(&self) -> Result<Vec<RecordBatch>, Error> {
        self.exported(exchange::schema_with_views)
    }

    fn exported(&self, schema_of: fn(&[Field]) -> SchemaRef) -> Result<Vec<RecordBatch>, Error> {
        let flow = self.planned()?;
        let all = &flow.plan.fields;
        let shown: Vec<_> = (0..all.len()).filter(|&index| !all[index].is_hidden()).collect();
        let fields: Vec<_> = shown.iter().map(|&index| all[index].clone()).collect();
        let schema = schema_of(&fields);
        let unfit = |unfit: Unfit| Error::table(None, unfit.0);
        let export = |batch: Batch| exchange::exported_batch(&schema, &fields, &batch.project(&shown)).map_err(unfit);
        let mut batches = run(flow, Some(&export))?;
        if batches.is_empty() {
            batches.push(export(Batch::empty(all))?);
        }
        batches.into_iter().map(|batch| exchange::record_batch(schema.clone(), batch).map_err(unfit)).collect()
    }

    /// The plan as text: each step, where it was written, and the columns after it. Nothing runs.
    ///
    /// # Errors
    /// If an input does not fit its parameter.
    pub fn plan(&self) -> Result<String, Error> {
        Ok(self.planned()?.plan.to_string())
    }

    pub(crate) fn planned(&self) -> Result<&Flow, Error> {
        self.flow.as_ref().map_err(Error::clone)
    }

    #[doc(hidden)]
    pub fn new(flow: Result<Flow, Error>) -> Self {
        Self { flow, shape: PhantomData }
    }

    /// For a call that a macro made, and so has checked.
    #[doc(hidden)]
    pub fn open(self) -> (Flow, Col<S>) {
        (self.flow.unwrap_or_else(|error| panic!("{error}")), Col::new())
    }
}

fn run(flow: &Flow, finish: Option<engine::Finish<'_>>) -> Result<Vec<Batch>, Error> {
    crate::inspect::print([&flow.plan].into_iter(), &[]);
    chosen::run_through(&flow.plan, &[], Settings::default(), finish)
}

/// A batch of `flow`, which comes after `rows_before` rows, as a column of the struct `row_type`.
fn row_reader<'a>(
    flow: &'a Flow,
    row_type: &'a Type,
    batch: &'a Batch,
    rows_before: usize,
) -> Result<Reader<'a>, Error> {
    let mut columns = Vec::new();
    for Field { name, .. } in struct_fields(row_type) {
        let index = flow.plan.position(name);
        let column = Reader::new(&batch.columns[index], &flow.plan.fields[index].ty);
        if decimal::may_be_long(column.ty)
            && let Err((row, unfit)) = decimal::check_exact(name, &column, batch.rows)
            && flow.plan.has_given_values(name)
        {
            return Err(Error::table(None, format!("reading `{row_type}`: row {}, {unfit}", rows_before + row + 1)));
        }
        columns.push(column);
    }
    Ok(Reader::of_rows(row_type, columns))
}

impl<S> Clone for Table<S> {
    fn clone(&self) -> Self {
        Self::new(self.flow.clone())
    }
}

impl<S> fmt::Debug for Table<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plan().unwrap_or_else(|error| error.to_string()))
    }
}

/// What a pipeline takes for a table: a `Vec`, array or slice of [`Schema`] rows, one or several Arrow
/// `RecordBatch`es, `Files` (feature `files`), or the [`Table`] that another pipeline returned. Columns match by name, and a table that does not
/// fit is an error when the result is asked for.
///
/// ```
/// use pipeline_test::prelude::*;
///
/// #[derive(Schema, Debug, PartialEq)]
/// struct Reading { celsius: f64 }
///
/// pipeline! {
///     fn frost(readings: { celsius: f64 }) -> { .. } { readings.filter(|celsius| celsius < 0.0) }
/// }
///
/// let batches = frost(vec![Reading { celsius: -2.0 }, Reading { celsius: 9.0 }]).batches()?;
/// assert_eq!(frost(frost(batches)).rows::<Reading>()?, [Reading { celsius: -2.0 }]);
/// # Ok::<(), pipeline_test::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a table",
    note = "a pipeline takes rows with `#[derive(Schema)]`, Arrow `RecordBatch`es, or the result of a pipeline"
)]
pub trait IntoTable<S> {
    #[doc(hidden)]
    fn given(self, site: &'static Site) -> Given;
}

/// A flow that a macro passes to a pipeline. Its one implementation tells rustc the parameter's columns.
pub struct Argument<S>(Flow, PhantomData<fn() -> S>);

impl<S> Argument<S> {
    pub fn new(flow: &Flow) -> Self {
        Self(flow.clone(), PhantomData)
    }

    /// Stands in a call that is only there to be type-checked.
    pub fn probe(_: Col<S>) -> Self {
        crate::typed::never()
    }
}

#[diagnostic::do_not_recommend]
impl<S> IntoTable<S> for Argument<S> {
    fn given(self, _: &'static Site) -> Given {
        Given::Flow(self.0)
    }
}

impl<S, Other> IntoTable<S> for Table<Other> {
    fn given(self, _: &'static Site) -> Given {
        self.flow.map_or_else(Given::Failed, Given::Flow)
    }
}

impl<S, Other> IntoTable<S> for &Table<Other> {
    fn given(self, site: &'static Site) -> Given {
        IntoTable::<S>::given(self.clone(), site)
    }
}

impl<S> IntoTable<S> for RecordBatch {
    fn given(self, _: &'static Site) -> Given {
        Given::Arrow(vec![self])
    }
}

/// A piece of a table: one row, or one batch.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a row with `#[derive(Schema)]` nor a `RecordBatch`")]
pub trait Piece: Sized {
    fn table(pieces: &[Self], site: &'static Site) -> Given;
}

impl Piece for RecordBatch {
    fn table(pieces: &[Self], _: &'static Site) -> Given {
        Given::Arrow(pieces.to_vec())
    }
}

#[diagnostic::do_not_recommend]
impl<R: Schema> Piece for R {
    fn table(pieces: &[Self], site: &'static Site) -> Given {
        from_rows(site, pieces).map_or_else(Given::Failed, Given::Flow)
    }
}

macro_rules! from_pieces {
    ($([$($generics:tt)*] $collection:ty),*) => {$(
        impl<S, P: Piece, $($generics)*> IntoTable<S> for $collection {
            fn given(self, site: &'static Site) -> Given {
                P::table(&self[..], site)
            }
        }
    )*};
}

from_pieces!([] Vec<P>, [] &Vec<P>, [] &[P], [const N: usize] [P; N], [const N: usize] &[P; N]);

pub(crate) fn struct_fields(ty: &Type) -> &[Field] {
    let Kind::Struct(inner) = &ty.kind else { unreachable!("only a struct derives the trait `Schema`") };
    &inner.fields
}

pub(crate) fn from_rows<R: Schema>(site: &'static Site, rows: &[R]) -> Result<Flow, Error> {
    let batches = batches_from_rows(rows, Rounding::Exact).map_err(|problem| Error::table(Some(site), problem))?;
    Ok(Flow::input(site, struct_fields(&R::column_type()).to_vec(), batches))
}

pub(crate) fn batches_from_rows<R: Schema>(rows: &[R], rounding: Rounding) -> Result<Vec<Batch>, String> {
    let row_type = R::column_type();
    let fields = struct_fields(&row_type);
    let batch_rows = Settings::default().batch_rows;
    let mut batches = Vec::new();
    for chunk in rows.chunks(batch_rows) {
        let mut builder = Builder::new(&row_type, chunk.len(), rounding);
        for (index, row) in chunk.iter().enumerate() {
            row.store(&mut builder).map_err(|unfit| {
                let stored = builder.fields().iter().take_while(|column| column.rows() > index).count();
                let (number, column) =
                    (batches.len() * batch_rows + index + 1, &fields[stored.min(fields.len() - 1)].name);
                format!("row {number}, column `{column}`: {unfit}")
            })?;
        }
        batches.push(Batch { columns: builder.finish().as_struct().columns().to_vec(), rows: chunk.len() });
    }
    Ok(batches)
}
