//! One aggregate: which rows it sees, and which family keeps its state.

use arrow_array::ArrayRef;

use super::count::{Counts, Distinct};
use super::deviation::Deviations;
use super::float_total::FloatTotals;
use super::gather::Gathered;
use super::pick::Picks;
use super::total::Totals;
use crate::columns::{Batch, Kind, Name};
use crate::engine::arrays::truths;
use crate::engine::keys::{Groups, skip_nulls, skip_unless};
use crate::engine::live::at_row;
use crate::plan::{Aggregate, Error, Plan, Reducer};
use crate::stream::codec::{Durable, Loader, Saver};

/// The state of an aggregate, for each of some slots.
pub trait Accumulator: Sized {
    /// Makes sure that there are `count` slots.
    fn grow(&mut self, count: usize);

    /// Adds each row to its slot. `column` is the position of the aggregate's column, if it has one. A row whose slot
    /// is `NONE`, and so past the last, is not seen.
    fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]);

    /// Adds each slot of `later`, whose rows came after these, to the slot that `slots` gives for it.
    fn merge(&mut self, later: Self, slots: &[u32]);

    /// The values of `slots`.
    fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault>;
}

/// Whether there is one of `count` slots, and it takes every row. Its state can then stay in registers.
pub fn all_in_one(count: usize, slots: &[u32]) -> bool {
    count == 1 && slots.iter().fold(0, |any, slot| any | slot) == 0
}

pub enum Fault {
    /// The slot at this index has no value, for this reason.
    Slot(usize, String),
    Row(Error),
}

macro_rules! families {
    ($($family:ident($state:ty)),*) => {
        enum Family<'a> {
            $($family($state)),*
        }

        impl Durable for Family<'_> {
            fn save(&self, saver: &mut Saver) {
                match self {
                    $(Self::$family(state) => state.save(saver)),*
                }
            }

            fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
                match self {
                    $(Self::$family(state) => state.load(loader)),*
                }
            }
        }

        impl Accumulator for Family<'_> {
            fn grow(&mut self, count: usize) {
                match self {
                    $(Self::$family(state) => state.grow(count)),*
                }
            }

            fn update(&mut self, batch: &Batch, column: usize, slots: &[u32]) {
                match self {
                    $(Self::$family(state) => state.update(batch, column, slots)),*
                }
            }

            fn merge(&mut self, later: Self, slots: &[u32]) {
                match (self, later) {
                    $((Self::$family(state), Self::$family(later)) => state.merge(later, slots),)*
                    _ => unreachable!("every partition has the same aggregates"),
                }
            }

            fn emit(&mut self, slots: &[u32]) -> Result<ArrayRef, Fault> {
                match self {
                    $(Self::$family(state) => state.emit(slots)),*
                }
            }
        }
    };
}

families!(
    Counts(Counts),
    Distinct(Distinct<'a>),
    Totals(Totals<'a, i64>),
    WideTotals(Totals<'a, i128>),
    FloatTotals(FloatTotals<'a>),
    Deviations(Deviations<'a>),
    Picks(Picks<'a>),
    Gathered(Gathered<'a>)
);

/// The columns that `reducer` reads.
pub fn inputs(reducer: &Reducer) -> &[Name] {
    match reducer {
        Reducer::CountRows => &[],
        Reducer::Fold(function) => &function.inputs,
        Reducer::Count(column)
        | Reducer::CountDistinct(column)
        | Reducer::Sum(column)
        | Reducer::Mean(column)
        | Reducer::Min(column)
        | Reducer::Max(column)
        | Reducer::Median(column)
        | Reducer::Stddev(column)
        | Reducer::Collect(column)
        | Reducer::First(column)
        | Reducer::Last(column) => std::slice::from_ref(column),
    }
}

pub struct Reduction<'a> {
    pub aggregate: &'a Aggregate,
    /// The column whose nulls are skipped.
    column: Option<usize>,
    condition: Option<usize>,
    state: Family<'a>,
}

impl<'a> Reduction<'a> {
    pub fn new(aggregate: &'a Aggregate, input: &'a Plan) -> Self {
        let reducer = &aggregate.reducer;
        let column = match reducer {
            Reducer::CountRows | Reducer::Fold(_) => None,
            _ => Some(input.position(&inputs(reducer)[0])),
        };
        let ty = || &input.fields[column.expect("this aggregate has a column")].ty;
        let state = match reducer {
            Reducer::CountRows | Reducer::Count(_) => Family::Counts(Counts::default()),
            Reducer::CountDistinct(_) => Family::Distinct(Distinct::new(ty())),
            Reducer::Sum(_) | Reducer::Mean(_) => {
                let (ty, is_mean) = (ty(), matches!(reducer, Reducer::Mean(_)));
                match ty.kind {
                    Kind::F32 | Kind::F64 => Family::FloatTotals(FloatTotals::new(ty, is_mean)),
                    Kind::U64 | Kind::Decimal { .. } => Family::WideTotals(Totals::new(ty, is_mean)),
                    _ => Family::Totals(Totals::new(ty, is_mean)),
                }
            }
            Reducer::Min(_) | Reducer::Max(_) | Reducer::First(_) | Reducer::Last(_) => {
                Family::Picks(Picks::new(ty(), reducer))
            }
            Reducer::Stddev(_) => Family::Deviations(Deviations::new(ty())),
            Reducer::Median(_) | Reducer::Collect(_) | Reducer::Fold(_) => {
                Family::Gathered(Gathered::new(input, aggregate, column))
            }
        };
        Self { aggregate, column, condition: aggregate.condition.as_ref().map(|name| input.position(name)), state }
    }

    /// Frees what a long run has left behind.
    pub fn compact(&mut self) {
        if let Family::Picks(picks) = &mut self.state {
            picks.compact();
        }
    }

    /// Makes sure that there are `count` slots, as there must be before they are saved or loaded.
    pub fn grow(&mut self, count: usize) {
        self.state.grow(count);
    }

    pub fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        self.state.load(loader)
    }

    pub fn save(&self, saver: &mut Saver) {
        self.state.save(saver);
    }

    /// The state of one slot of a count, a sum, a mean or a deviation.
    #[cfg(feature = "files")]
    pub fn slot(&mut self, slot: usize) -> &mut dyn Durable {
        match &mut self.state {
            Family::Counts(state) => state.slot(slot),
            Family::Totals(state) => state.slot(slot),
            Family::WideTotals(state) => state.slot(slot),
            Family::FloatTotals(state) => state.slot(slot),
            Family::Deviations(state) => state.slot(slot),
            Family::Distinct(_) | Family::Picks(_) | Family::Gathered(_) => unreachable!("these hold cells"),
        }
    }

    /// Takes in `cells`, which the same `min` or `max` has picked from other rows.
    #[cfg(feature = "files")]
    pub fn offer(&mut self, cells: &ArrayRef, mut slots: Vec<u32>, count: usize) {
        self.state.grow(count);
        skip_nulls(&mut slots, cells);
        self.state.update(&Batch { columns: vec![cells.clone()], rows: cells.len() }, 0, &slots);
    }

    /// Adds each row to its slot, of which there are now `count`.
    pub fn update(&mut self, batch: &Batch, slots: &[u32], count: usize) {
        self.state.grow(count);
        let mut seen = None;
        if let Some(column) = self.column
            && batch.columns[column].null_count() > 0
        {
            skip_nulls(seen.insert(slots.to_vec()), &batch.columns[column]);
        }
        if let Some(condition) = self.condition {
            skip_unless(seen.get_or_insert_with(|| slots.to_vec()), &truths(&batch.columns[condition]));
        }
        self.state.update(batch, self.column.unwrap_or(0), seen.as_deref().unwrap_or(slots));
    }

    pub fn merge(&mut self, later: Self, slots: &[u32], count: usize) {
        self.state.grow(count);
        self.state.merge(later.state, slots);
    }

    /// The values of `slots`, one for each of `groups`, out of `count` in all.
    pub fn emit(&mut self, slots: &[u32], count: usize, groups: &Groups<'_>) -> Result<ArrayRef, Error> {
        self.state.grow(count);
        self.state.emit(slots).map_err(|fault| match fault {
            Fault::Row(error) => error,
            Fault::Slot(group, message) => {
                at_row(Error::step(self.aggregate.site, message), &groups.key_fields(), &groups.keys(), Some(group))
            }
        })
    }
}
