//! `min`, `max`, `first` and `last`: each picks one cell of its group.

use std::cmp::Ordering;

use arrow_array::{ArrayRef, new_null_array};

use super::reduction::{Accumulator, Fault, all_in_one};
use crate::columns::{Batch, Field, Kind, Reader, Type, Values, compacted, take};
use crate::engine::keys::{ByteCells, NONE, canonical_key, ranks, skip_nulls};
use crate::engine::vectors::widely;
use crate::plan::Reducer;
use crate::stream::codec::{Durable, Loader, Saver};

/// One of the kept arrays, and a row of it.
type Place = (u32, u32);

const NOWHERE: Place = (NONE, 0);

/// So many cells that are no longer picks may stay, beyond one for each slot.
const MOST_OUTDONE: usize = 1024;

/// How each slot's cell sorts.
enum Ranks {
    /// For `first` and `last`, where a later cell counts as greater.
    Arrival,
    Words(Vec<u64>),
    Decimals(Vec<i128>),
    Bytes(Vec<Vec<u8>>),
}

pub struct Picks<'a> {
    ty: &'a Type,
    /// How a cell compares with the one that it replaces.
    better: Ordering,
    ranks: Ranks,
    places: Vec<Place>,
    /// The cells that were their slot's pick at the end of some batch.
    arrays: Vec<ArrayRef>,
    /// How many cells they have.
    kept: usize,
}

impl<'a> Picks<'a> {
    pub fn new(ty: &'a Type, reducer: &Reducer) -> Self {
        let ranks = match (reducer, &ty.kind) {
            (Reducer::First(_) | Reducer::Last(_), _) => Ranks::Arrival,
            (_, Kind::Decimal { .. }) => Ranks::Decimals(Vec::new()),
            (_, Kind::String | Kind::Bytes | Kind::List(_) | Kind::Map(_) | Kind::Struct(_)) => {
                Ranks::Bytes(Vec::new())
            }
            _ => Ranks::Words(Vec::new()),
        };
        let is_least = matches!(reducer, Reducer::Min(_) | Reducer::First(_));
        let better = if is_least { Ordering::Less } else { Ordering::Greater };
        Self { ty, better, ranks, places: Vec::new(), arrays: Vec::new(), kept: 0 }
    }

    fn offer(&mut self, array: &ArrayRef, slots: &[u32]) {
        let (column, better) = (Reader::new(array, self.ty), self.better);
        let mut round = Round { places: &mut self.places, array: self.arrays.len() as u32, won: Vec::new() };
        match (&mut self.ranks, &column.values) {
            (Ranks::Arrival, _) => round.run(slots, |_, _, is_first| is_first || better == Ordering::Greater),
            (Ranks::Words(best), _) => round.run_numbers(slots, &ranks(&column, slots.len()), best, better),
            (Ranks::Decimals(best), Values::I128(values)) => round.run_numbers(slots, values, best, better),
            (Ranks::Bytes(best), _) if let Some(cells) = ByteCells::new(&column, array) => {
                round.run(slots, |row, slot, is_first| {
                    let wins = is_first || cells.get(row).cmp(&best[slot]) == better;
                    if wins {
                        cells.get(row).clone_into(&mut best[slot]);
                    }
                    wins
                });
            }
            _ => column.mismatch(),
        }
        if !round.won.is_empty() {
            let renumber = |(&slot, kept): (&u32, u32)| std::mem::replace(&mut round.places[slot as usize].1, kept);
            let rows: Vec<_> = round.won.iter().zip(0..).map(renumber).collect();
            self.kept += rows.len();
            self.arrays.push(compacted(take(array, &rows.into())));
        }
        if self.kept > 2 * self.places.len() + MOST_OUTDONE {
            self.forget_outdone();
        }
    }

    /// Keeps only the cells that are still picks.
    fn forget_outdone(&mut self) {
        self.arrays = vec![compacted(self.cells(self.places.iter().copied()))];
        self.kept = self.places.len();
        for (place, row) in self.places.iter_mut().zip(0..).filter(|(place, _)| **place != NOWHERE) {
            *place = (0, row);
        }
    }

    /// Lets go of the cells that are no slot's pick any more, once there are many.
    pub fn compact(&mut self) {
        if self.arrays.len() > 64.max(self.places.len() / 64) {
            self.forget_outdone();
        }
    }

    fn cells(&self, places: impl Iterator<Item = Place>) -> ArrayRef {
        let null = new_null_array(&self.ty.kind.storage(), 1);
        let arrays: Vec<_> = self.arrays.iter().chain([&null]).collect();
        let places: Vec<_> = places.map(|(array, row)| (self.arrays.len().min(array as usize), row as usize)).collect();
        crate::columns::gather::interleave(&arrays, &places)
    }
}

/// The cells of one array, set against the picks so far.
struct Round<'r> {
    places: &'r mut [Place],
    array: u32,
    /// The slots whose pick is now in this array.
    won: Vec<u32>,
}

impl Round<'_> {
    /// `wins` is given a row, its slot, and whether the slot has no pick yet.
    fn run(&mut self, slots: &[u32], mut wins: impl FnMut(usize, usize, bool) -> bool) {
        for (row, &slot) in slots.iter().enumerate() {
            if let Some(place) = self.places.get_mut(slot as usize)
                && wins(row, slot as usize, place.0 == NONE)
            {
                if place.0 != self.array {
                    self.won.push(slot);
                }
                *place = (self.array, row as u32);
            }
        }
    }

    fn run_numbers<N: Ord + Copy>(&mut self, slots: &[u32], values: &[N], best: &mut [N], better: Ordering) {
        if all_in_one(best.len(), slots)
            && self.places[0] != NOWHERE
            && !widely(
                #[inline(always)]
                || beats(values, best[0], better),
            )
        {
            return;
        }
        self.run(slots, |row, slot, is_first| {
            let wins = is_first || values[row].cmp(&best[slot]) == better;
            if wins {
                best[slot] = values[row];
            }
            wins
        });
    }
}

/// Whether any of `values` compares with `best` as `better`.
#[inline(always)]
fn beats<N: Ord + Copy>(values: &[N], best: N, better: Ordering) -> bool {
    let (mut any_less, mut any_greater) = (0_u64, 0_u64);
    for &value in values {
        any_less |= u64::from(value < best);
        any_greater |= u64::from(value > best);
    }
    (if better == Ordering::Less { any_less } else { any_greater }) != 0
}

impl Accumulator for Picks<'_> {
    fn grow(&mut self, count: usize) {
        self.places.resize(count, NOWHERE);
        match &mut self.ranks {
            Ranks::Arrival => {}
            Ranks::Words(best) => best.resize(count, 0),
            Ranks::Decimals(best) => best.resize(count, 0),
            Ranks::Bytes(best) => best.resize(count, Vec::new()),
        }
    }

    fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]) {
        self.offer(&batch.columns[column], slots);
    }

    fn merge(&mut self, later: Self, slots: &[u32]) {
        let picked = later.places.iter().zip(slots).filter(|(place, _)| **place != NOWHERE);
        let (places, slots): (Vec<Place>, Vec<u32>) = picked.unzip();
        self.offer(&later.cells(places.into_iter()), &slots);
    }

    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
        let mut cells = self.cells(slots.iter().map(|&slot| self.places[slot as usize]));
        if !matches!(self.ranks, Ranks::Arrival) {
            canonical_key(&mut cells, self.ty);
        }
        Ok(cells)
    }
}

impl Durable for Picks<'_> {
    fn save(&self, saver: &mut Saver) {
        let cells = Batch { columns: vec![self.cells(self.places.iter().copied())], rows: self.places.len() };
        saver.batch(&[Field::new("pick", self.ty.clone().optional())], &cells);
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        let cells = loader.batch(&[Field::new("pick", self.ty.clone().optional())])?;
        let mut slots: Vec<_> = (0..cells.rows as u32).collect();
        skip_nulls(&mut slots, &cells.columns[0]);
        self.offer(&cells.columns[0], &slots);
        Some(())
    }
}
