//! One run of an extern, as its glue sees it.

use arrow_array::RecordBatch;

use super::{Callee, Fault};
use crate::columns::exchange::{self, Extra};
use crate::columns::{Batch, Field, Rounding, Unfit};
use crate::flow::Flow;
use crate::plan::{Error, Plan};
use crate::table::{Schema, Table, batches_from_rows};

type Export = fn(&[Field], &Batch) -> Result<RecordBatch, Unfit>;

/// Tables are numbered from 0 in the order of the signature, and results are given in that order.
pub struct Run<'a> {
    pub(super) callee: &'a Callee,
    plans: &'a [Plan],
    pub(super) tables: &'a [Batch],
    partitions: usize,
    pub(super) results: Vec<Result<Vec<Batch>, String>>,
}

impl<'a> Run<'a> {
    pub(super) fn new(callee: &'a Callee, plans: &'a [Plan], tables: &'a [Batch], partitions: usize) -> Self {
        Self { callee, plans, tables, partitions, results: Vec::new() }
    }

    /// The rows of each result.
    pub(super) fn call(mut self) -> Result<Vec<Vec<Batch>>, Error> {
        let Callee { site, outputs, glue, .. } = self.callee;
        match crate::typed::catch(|| glue(&mut self)) {
            Ok(Ok(())) => assert_eq!(self.results.len(), outputs.len(), "the glue gives every result"),
            Ok(Err(Fault::Step(message))) => return Err(Error::step(site, message)),
            Ok(Err(Fault::Table(message))) => return Err(Error::table(Some(site), message)),
            Err(panic) => {
                let fault = crate::plan::RowFault { row: None, message: panic.message, panicked_at: panic.location };
                return Err(Error::fault(site, &fault));
            }
        }
        let results = self.results.into_iter().zip(outputs);
        results.map(|(result, (site, _))| result.map_err(|problem| Error::table(Some(site), problem))).collect()
    }

    /// How many partitions the engine should use: 1 as a test is written, and 2 or 3 in its reruns.
    pub fn partitions(&self) -> usize {
        self.partitions
    }

    /// A whole table.
    pub fn batch(&self, table: usize) -> Result<RecordBatch, Fault> {
        exchange::export(&self.callee.inputs[table], &self.tables[table]).map_err(Fault::table)
    }

    /// A table in at least one part, and at most [`Self::partitions`]. A sorted one stays whole, to keep its order.
    pub fn parts(&self, table: usize) -> Result<Vec<RecordBatch>, Fault> {
        self.parts_by(exchange::export, table).map_err(Fault::table)
    }

    /// Like [`Self::parts`], with each column of text in views.
    pub fn parts_with_views(&self, table: usize) -> Result<Vec<RecordBatch>, Fault> {
        self.parts_by(exchange::export_with_views, table).map_err(Fault::table)
    }

    fn parts_by(&self, export: Export, table: usize) -> Result<Vec<RecordBatch>, Unfit> {
        let (fields, whole) = (&self.callee.inputs[table], &self.tables[table]);
        let parts = self.partitions.min(whole.rows);
        if parts <= 1 || !self.plans[table].order.is_empty() {
            return Ok(vec![export(fields, whole)?]);
        }
        let start = |part: usize| whole.rows * part / parts;
        (0..parts).map(|part| export(fields, &whole.slice(start(part), start(part + 1) - start(part)))).collect()
    }

    pub fn rows<R: Schema>(&self, table: usize) -> Result<Vec<R>, Fault> {
        let flow = Flow::input(self.callee.site, self.callee.inputs[table].clone(), vec![self.tables[table].clone()]);
        Table::<R>::new(Ok(flow)).rows().map_err(Fault::table)
    }

    /// The next result. Even an empty one needs a batch, so that its columns are checked.
    pub fn give(&mut self, batches: &[RecordBatch]) {
        let fields = &self.callee.outputs[self.results.len()].1;
        self.results.push(match batches.first() {
            Some(first) => {
                exchange::import(fields, first.schema_ref(), batches, Extra::Refuse).map_err(|unfit| unfit.0)
            }
            None => Err("it has no batch, and so no columns".into()),
        });
    }

    /// The next result. Its values are rounded to their columns, as a step's are.
    pub fn give_rows<R: Schema>(&mut self, rows: impl Rows<R>) {
        self.results.push(batches_from_rows(&rows.gathered(), Rounding::HalfEven));
    }
}

#[diagnostic::on_unimplemented(
    message = "this gives `{Self}`, but the signature declares rows of `{R}`",
    note = "a `Vec` or an iterator of them will do, in a `Result` or not; for a future, write `async fn`"
)]
pub trait Rows<R> {
    fn gathered(self) -> Vec<R>;
}

#[diagnostic::do_not_recommend]
impl<I: IntoIterator> Rows<I::Item> for I {
    fn gathered(self) -> Vec<I::Item> {
        self.into_iter().collect()
    }
}
