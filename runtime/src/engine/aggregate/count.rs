//! `count` and `count_distinct`.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{ArrayRef, Int64Array, UInt32Array};

use super::reduction::{Accumulator, Fault, all_in_one};
use crate::columns::{Batch, Field, Kind, Type, take};
use crate::engine::keys::{KeyTable, NONE};
use crate::stream::codec::{Durable, Loader, Saver};

#[derive(Default)]
pub struct Counts(Vec<u32>);

impl Counts {
    #[cfg(feature = "files")]
    pub fn slot(&mut self, slot: usize) -> &mut dyn Durable {
        &mut self.0[slot]
    }

    fn add(&mut self, slots: &[u32]) {
        let (counts, mut row) = (self.0.as_mut_slice(), 0);
        if all_in_one(counts.len(), slots) {
            counts[0] += slots.len() as u32;
            return;
        }
        while row < slots.len() {
            if (slots[row] as usize) < counts.len() {
                counts[slots[row] as usize] += 1;
            }
            row += 1;
        }
    }
}

impl Accumulator for Counts {
    fn grow(&mut self, count: usize) {
        self.0.resize(count, 0);
    }

    fn update(&mut self, _: &Batch, _: usize, slots: &[u32]) {
        self.add(slots);
    }

    fn merge(&mut self, later: Self, slots: &[u32]) {
        later.0.iter().zip(slots).for_each(|(count, &slot)| self.0[slot as usize] += count);
    }

    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
        let mut values = vec![0; slots.len()];
        let (cells, counts, mut index) = (values.as_mut_slice(), self.0.as_slice(), 0);
        while index < slots.len() {
            cells[index] = counts[slots[index] as usize] as i64;
            index += 1;
        }
        Ok(Arc::new(Int64Array::new(values.into(), None)))
    }
}

pub struct Distinct<'a> {
    ty: &'a Type,
    /// Numbers the pairs of a slot and a value.
    table: KeyTable<'a>,
    /// Each of those pairs once, for merging.
    pairs: Vec<Batch>,
    counts: Counts,
}

static SLOT: Type = Type { kind: Kind::U32, nullable: false };

impl<'a> Distinct<'a> {
    pub fn new(ty: &'a Type) -> Self {
        Self { ty, table: KeyTable::new(vec![&SLOT, ty], false), pairs: Vec::new(), counts: Counts::default() }
    }

    fn pair_fields(&self) -> [Field; 2] {
        [Field::new("slot", SLOT.clone()), Field::new("value", self.ty.clone())]
    }

    fn add(&mut self, slots: Vec<u32>, values: ArrayRef) {
        let pairs = Batch { rows: slots.len(), columns: vec![Arc::new(UInt32Array::from(slots)), values] };
        if let (_, Some(pairs)) = self.table.insert_and_pick(&pairs, &[0, 1]) {
            self.counts.add(pairs.columns[0].as_primitive::<UInt32Type>().values());
            self.pairs.push(pairs);
        }
    }
}

impl Accumulator for Distinct<'_> {
    fn grow(&mut self, count: usize) {
        self.counts.grow(count);
    }

    fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]) {
        if !slots.contains(&NONE) {
            return self.add(slots.to_vec(), batch.columns[column].clone());
        }
        let (rows, slots): (Vec<u32>, _) = (0..).zip(slots).filter(|(_, slot)| **slot != NONE).unzip();
        self.add(slots, take(&batch.columns[column], &rows.into()));
    }

    fn merge(&mut self, later: Self, slots: &[u32]) {
        for pairs in later.pairs {
            let theirs = pairs.columns[0].as_primitive::<UInt32Type>().values();
            self.add(theirs.iter().map(|&slot| slots[slot as usize]).collect(), pairs.columns[1].clone());
        }
    }

    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
        self.counts.emit(slots)
    }
}

impl Durable for Counts {
    fn save(&self, saver: &mut Saver) {
        saver.list(self.0.iter().copied(), Saver::number);
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        loader.list(Loader::number).map(|counts| self.0 = counts)
    }
}

impl Durable for Distinct<'_> {
    fn save(&self, saver: &mut Saver) {
        saver.batch(&self.pair_fields(), &Batch::concat(&self.pair_fields(), &self.pairs));
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        let pairs = loader.batch(&self.pair_fields())?;
        self.add(pairs.columns[0].as_primitive::<UInt32Type>().values().to_vec(), pairs.columns[1].clone());
        Some(())
    }
}
