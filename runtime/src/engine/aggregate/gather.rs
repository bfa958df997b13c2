//! The aggregates that need all of a group's rows at once: `collect`, `fold` and `median`.

use std::sync::Arc;

use arrow_array::{ArrayRef, ListArray};
use arrow_buffer::OffsetBuffer;

use super::median::medians;
use super::reduction::{Accumulator, Fault};
use crate::columns::{Batch, Field, Reader, Type, take};
use crate::engine::arrays::positions;
use crate::engine::keys::{Members, NONE};
use crate::engine::live::at_row;
use crate::plan::{Error, Function, Plan, Reducer};
use crate::stream::codec::{Durable, Loader, Saver};

pub struct Gathered<'a> {
    input: &'a Plan,
    reducer: &'a Reducer,
    /// The columns of `batches`. A fold keeps them all, to show the row that it fails on.
    fields: &'a [Field],
    batches: Vec<Batch>,
    /// The slot of each of their rows.
    slots: Vec<u32>,
    count: usize,
    /// The rows of each slot, once that was asked for.
    members: Option<Members>,
}

impl<'a> Gathered<'a> {
    pub fn new(input: &'a Plan, reducer: &'a Reducer, column: Option<usize>) -> Self {
        let fields = column.map_or(&*input.fields, |column| &input.fields[column..=column]);
        Self { input, reducer, fields, batches: Vec::new(), slots: Vec::new(), count: 0, members: None }
    }

    /// The rows of each of `slots`.
    fn members_of(&mut self, slots: &[u32]) -> Members {
        if slots.iter().copied().eq(0..self.count as u32) {
            return Members::new(&self.slots, self.count);
        }
        let all = self.members.get_or_insert_with(|| Members::new(&self.slots, self.count));
        let mut members = Members { rows: Vec::new(), bounds: vec![0] };
        for &slot in slots {
            members.rows.extend(all.of(slot as usize));
            members.bounds.push(members.rows.len());
        }
        members
    }
}

impl Accumulator for Gathered<'_> {
    fn grow(&mut self, count: usize) {
        if self.count < count {
            (self.count, self.members) = (count, None);
        }
    }

    fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]) {
        let is_fold = matches!(self.reducer, Reducer::Fold(_));
        self.batches.push(if is_fold { batch.clone() } else { batch.project(&[column]) });
        self.slots.extend_from_slice(slots);
        self.members = None;
    }

    fn merge(&mut self, later: Self, slots: &[u32]) {
        self.batches.extend(later.batches);
        self.slots.extend(later.slots.iter().map(|&slot| slots.get(slot as usize).copied().unwrap_or(NONE)));
        self.members = None;
    }

    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
        self.batches = vec![Batch::concat(self.fields, &self.batches)];
        let members = self.members_of(slots);
        let table = &self.batches[0];
        match self.reducer {
            Reducer::Fold(function) => call_by_group(function, self.input, table, &members).map_err(Fault::Row),
            Reducer::Median(_) => medians(&Reader::new(&table.columns[0], &self.fields[0].ty), &members),
            _ => lists(&table.columns[0], &self.fields[0].ty, members),
        }
    }
}

fn lists(column: &ArrayRef, ty: &Type, members: Members) -> Result<ArrayRef, Fault> {
    if let Some(end) = members.bounds.iter().position(|&bound| i32::try_from(bound).is_err()) {
        return Err(Fault::Slot(end - 1, "overflow: the lists have over 2^31 items in all".into()));
    }
    let offsets = OffsetBuffer::new(members.bounds.iter().map(|&bound| bound as i32).collect());
    Ok(Arc::new(ListArray::new(ty.item_storage(), offsets, take(column, &members.rows.into()), None)))
}

/// The output of a fold or a scan over `table`, which holds rows of `input`.
pub fn call_by_group(function: &Function, input: &Plan, table: &Batch, members: &Members) -> Result<ArrayRef, Error> {
    let grouped = table.project(&positions(input, &function.inputs)).take(&members.rows.clone().into());
    match function.call(&grouped.columns, grouped.rows, &members.bounds[1..]) {
        Ok(mut computed) => Ok(computed.columns.swap_remove(0)),
        Err(fault) => {
            let row = fault.row.map(|row| members.rows[row] as usize);
            Err(at_row(Error::fault(function.site, &fault), &input.fields, table, row))
        }
    }
}

impl Durable for Gathered<'_> {
    fn save(&self, saver: &mut Saver) {
        saver.batch(self.fields, &Batch::concat(self.fields, &self.batches));
        saver.list(self.slots.iter().copied(), Saver::number);
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        (self.batches, self.slots) = (vec![loader.batch(self.fields)?], loader.list(Loader::number)?);
        Some(())
    }
}
