//! The right side of a join, laid out so that the rows of each key are found at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{BooleanArray, UInt32Array};
use arrow_buffer::BooleanBuffer;

use super::aggregate::{ByGroup, Labelled};
use super::flow::{Flow, State, check_size};
use super::keys::{KeyTable, NONE, skip_nulls};
use super::live::{is_shed, placeholder};
use super::{threads, tuned};
use crate::columns::{Batch, Field, Kind, Type};
use crate::plan::{Error, Join, JoinKind, Plan};

/// The left's keys are numbered in place of the right's if the right has this many times its rows.
const LOPSIDED: usize = tuned(16, 1);
/// How many rows a right side is taken to have before it is read.
const UNREAD_ROWS: usize = 1 << 21;

pub struct Partners<'a> {
    pub rows: Batch,
    pub left_keys: Vec<usize>,
    pub right_keys: Vec<usize>,
    keys: KeyTable<'a>,
    /// Where the rows of each key start, and then where the last end. There are none if each key is in one row only,
    /// whose number is then the key's own.
    pub bounds: Option<Vec<u32>>,
    /// Where each row of the right is among `rows`, if they have moved and the join gives those with no partner.
    pub places: Option<Vec<u32>>,
}

pub fn keeps_lone_right_rows(kind: JoinKind) -> bool {
    matches!(kind, JoinKind::Right | JoinKind::Full)
}

impl<'a> Partners<'a> {
    /// Drains `right`. A `left` that is much smaller is computed first, so that only its partners are held.
    pub fn new(plan: &'a Plan, join: &Join, left: &mut Flow<'a>, right: Flow<'a>) -> Result<Self, Error> {
        let (mut left_keys, mut right_keys, mut types) = (Vec::new(), Vec::new(), Vec::new());
        for (left, right) in &join.keys {
            left_keys.push(plan.inputs[0].position(left));
            right_keys.push(plan.inputs[1].position(right));
            types.push(&plan.inputs[1].field(right).ty);
        }
        let (rows, keys) = (Batch { columns: Vec::new(), rows: 0 }, KeyTable::new(types, false));
        let mut partners = Self { rows, left_keys, right_keys, keys, bounds: None, places: None };
        let right_rows = right.source_rows().unwrap_or(UNREAD_ROWS);
        let is_lopsided = right_rows >= tuned(threads::LARGE, 4) && left.most_rows() <= right_rows / LOPSIDED;
        let labelled = if is_lopsided && !join.keys.is_empty() {
            // A failure on the right comes first, whichever side is smaller.
            match left.hold() {
                Ok(batches) => batches.iter().for_each(|batch| drop(partners.keys.insert(batch, &partners.left_keys))),
                Err(error) => return right.exhaust().and(Err(error)),
            }
            let keeps_all = keeps_lone_right_rows(join.kind);
            right.drain(&|| Sieve { plan, partners: &partners, keeps_all, kept: Vec::new(), rows: 0 })?.kept
        } else {
            let rows = right.whole(&plan.inputs[1], plan)?;
            let mut keys = partners.keys.insert(&rows, &partners.right_keys);
            partners.right_keys.iter().for_each(|&key| skip_nulls(&mut keys, &rows.columns[key]));
            if partners.keys.len() == rows.rows && !keys.contains(&NONE) {
                return Ok(Self { rows, ..partners });
            }
            vec![(rows, keys.into())]
        };
        partners.arrange(plan, join, labelled)?;
        Ok(partners)
    }

    /// The number of each row's key, which is in the columns at `keys`. A key that is unknown or has a null has [`NONE`].
    pub fn find(&self, batch: &Batch, keys: &[usize]) -> Vec<u32> {
        let mut numbers = self.keys.find(batch, keys);
        keys.iter().for_each(|&key| skip_nulls(&mut numbers, &batch.columns[key]));
        numbers
    }

    /// Brings the rows of each key together, in their order, so that a row's partners are read in one run.
    fn arrange(&mut self, plan: &Plan, join: &Join, mut batches: Vec<Labelled>) -> Result<(), Error> {
        let (mut fields, mut count) = (plan.inputs[1].fields.to_vec(), self.keys.len());
        let (width, keeps_all) = (fields.len(), keeps_lone_right_rows(join.kind));
        if keeps_all {
            // The rows that no key finds come last, and each row carries its number.
            fields.push(Field::new("row", Type::required(Kind::U32)));
            let mut first = 0;
            for (batch, keys) in &mut batches {
                *keys = keys.iter().map(|&key| key.min(count as u32)).collect();
                batch.columns.push(Arc::new(UInt32Array::from_iter_values(first..first + batch.rows as u32)));
                first += batch.rows as u32;
            }
            count += 1;
        }
        let mut moved = Vec::new();
        for column in 0..fields.len() {
            let is_spent = !keeps_all && join.condition.is_none() && self.right_keys.contains(&column);
            if !is_spent && batches.first().is_none_or(|(batch, _)| !is_shed(&batch.columns[column])) {
                moved.push(column);
            }
        }
        let mut sizes = Vec::new();
        sizes.resize_with(count, AtomicU32::default);
        let by_key = ByGroup { site: plan.site, fields: &fields, batches: &batches, count };
        let Batch { columns, rows } = by_key.map(&moved, &|rows, first, bounds| {
            for key in 1..bounds.len() {
                sizes[first + key - 1].store((bounds[key] - bounds[key - 1]) as u32, Relaxed);
            }
            Ok(rows)
        })?;
        let bounds = self.bounds.insert(vec![0; count + 1]);
        for key in 0..count {
            bounds[key + 1] = bounds[key] + sizes[key].load(Relaxed);
        }
        self.rows = Batch { columns: vec![placeholder(rows); width], rows };
        for (index, column) in columns.iter().enumerate() {
            if moved[index] < width {
                self.rows.columns[moved[index]] = column.clone();
                continue;
            }
            let places = self.places.insert(vec![0; rows]);
            for (place, &row) in column.as_primitive::<UInt32Type>().values().iter().enumerate() {
                places[row as usize] = place as u32;
            }
        }
        Ok(())
    }
}

/// The rows of the right whose keys are known, or with `keeps_all` every row.
struct Sieve<'s, 'a> {
    plan: &'a Plan,
    partners: &'s Partners<'a>,
    keeps_all: bool,
    kept: Vec<Labelled>,
    rows: usize,
}

impl State for Sieve<'_, '_> {
    fn push(&mut self, mut batch: Batch) -> Result<(), Error> {
        let mut keys = self.partners.find(&batch, &self.partners.right_keys);
        if !self.keeps_all && keys.contains(&NONE) {
            let is_known = BooleanBuffer::collect_bool(batch.rows, |row| keys[row] != NONE);
            batch = batch.filter(&BooleanArray::new(is_known, None)).compacted();
            keys.retain(|&key| key != NONE);
            keys.shrink_to_fit();
        }
        self.rows += batch.rows;
        if batch.rows > 0 {
            self.kept.push((batch, keys.into()));
        }
        check_size(self.plan, self.rows)
    }

    fn merge(&mut self, mut later: Self) -> Result<(), Error> {
        self.rows += later.rows;
        self.kept.append(&mut later.kept);
        check_size(self.plan, self.rows)
    }
}
