//! The aggregates that need all of a group's rows at once: `collect`, `fold` and `median`.

use std::sync::Arc;

use arrow_array::{ArrayRef, ListArray, UInt32Array};
use arrow_buffer::OffsetBuffer;

use super::by_group::{ByGroup, Labelled};
use super::median::{median_column, middles};
use super::reduction::{Accumulator, Fault};
use crate::columns::{Batch, Field, Reader, Type};
use crate::engine::arrays::too_many_items;
use crate::plan::{Aggregate, Error, Plan, Reducer, Site};
use crate::stream::codec::{Durable, Loader, Saver};

pub struct Gathered<'a> {
    input: &'a Plan,
    aggregate: &'a Aggregate,
    /// The columns of `batches`. A fold keeps them all, to show the row that it fails on.
    fields: &'a [Field],
    /// With the slot of each row.
    batches: Vec<Labelled>,
    count: usize,
    /// A row for each slot, once that was asked for.
    results: Option<Batch>,
}

impl<'a> Gathered<'a> {
    pub fn new(input: &'a Plan, aggregate: &'a Aggregate, column: Option<usize>) -> Self {
        let fields = column.map_or(&*input.fields, |column| &input.fields[column..=column]);
        Self { input, aggregate, fields, batches: Vec::new(), count: 0, results: None }
    }

    fn results(&self) -> Result<Batch, Error> {
        let site = self.aggregate.site;
        let groups = ByGroup { site, fields: self.fields, batches: &self.batches, count: self.count };
        match &self.aggregate.reducer {
            Reducer::Fold(function) => groups.call(function, self.input),
            Reducer::Median(_) => groups
                .map(&[0], &|rows, _, bounds| Ok(middles(&Reader::new(&rows.columns[0], &self.fields[0].ty), bounds))),
            _ => groups.map(&[0], &|rows, _, bounds| lists(site, &rows.columns[0], &self.fields[0].ty, bounds)),
        }
    }
}

impl Accumulator for Gathered<'_> {
    fn grow(&mut self, count: usize) {
        if self.count < count {
            (self.count, self.results) = (count, None);
        }
    }

    fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]) {
        let is_fold = matches!(self.aggregate.reducer, Reducer::Fold(_));
        self.batches.push((if is_fold { batch.clone() } else { batch.project(&[column]) }, slots.to_vec().into()));
        self.results = None;
    }

    fn merge(&mut self, later: Self, slots: &[u32]) {
        self.batches.extend(later.batches.into_iter().map(|labelled| super::relabelled(labelled, slots)));
        self.results = None;
    }

    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
        let mut results = match &self.results {
            Some(results) => results.clone(),
            None => self.results().map_err(Fault::Row)?,
        };
        if slots.len() < self.count {
            self.results = Some(results.clone());
            results = results.take(&UInt32Array::from(slots.to_vec()));
        }
        match self.aggregate.reducer {
            Reducer::Median(_) => median_column(&self.fields[0].ty.kind, &results),
            _ => Ok(results.columns.swap_remove(0)),
        }
    }
}

fn lists(site: &'static Site, items: &ArrayRef, ty: &Type, bounds: &[usize]) -> Result<Batch, Error> {
    if i32::try_from(items.len()).is_err() {
        return Err(too_many_items(site));
    }
    let offsets = OffsetBuffer::new(bounds.iter().map(|&bound| bound as i32).collect());
    let lists = ListArray::new(ty.item_storage(), offsets, items.clone(), None);
    Ok(Batch { columns: vec![Arc::new(lists)], rows: bounds.len() - 1 })
}

impl Durable for Gathered<'_> {
    fn save(&self, saver: &mut Saver) {
        let (batches, slots): (Vec<_>, Vec<_>) =
            self.batches.iter().map(|(batch, slots)| (batch.clone(), &slots[..])).unzip();
        saver.batch(self.fields, &Batch::concat(self.fields, &batches));
        saver.list(slots.concat().into_iter(), Saver::number);
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        let (batch, slots): (_, Vec<u32>) = (loader.batch(self.fields)?, loader.list(Loader::number)?);
        (batch.rows == slots.len()).then(|| self.batches = vec![(batch, slots.into())])
    }
}
