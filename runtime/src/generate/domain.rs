//! The values that one column may take.

use std::rc::Rc;

use proptest::test_runner::TestRunner;

use super::Datum;
use super::edges::limits;
use crate::columns::{Kind, Type};

/// Draws a value of a proptest strategy, and then at most this many of the values that it shrinks to.
pub type Sampler = Rc<dyn Fn(&mut TestRunner, usize) -> Result<Vec<Datum>, String>>;

/// An `Option` column may also be null in all but a list and a strategy, which can say so themselves.
#[derive(Clone)]
pub enum Domain {
    Any,
    /// Plainest first.
    List(Vec<Datum>),
    /// Both ends are in it.
    Range(Datum, Datum),
    Strategy(Sampler),
    /// Its values come from another table.
    Referenced,
}

impl Domain {
    /// `start..end` or `start..=end` of `kind`, unless that has no value.
    pub fn range(kind: &Kind, start: Option<Datum>, end: Option<Datum>, is_inclusive: bool) -> Option<Self> {
        let (least, most) = limits(kind);
        let end = match end {
            Some(Datum::Whole(end)) if !is_inclusive => Datum::Whole(end - 1),
            Some(Datum::Float(end)) if !is_inclusive => Datum::Float(next_float(end, kind, false)),
            end => end.unwrap_or(most),
        };
        let start = start.unwrap_or(least);
        let is_nan = |end: &Datum| matches!(end, Datum::Float(float) if float.is_nan());
        (start <= end && !is_nan(&start) && !is_nan(&end)).then_some(Self::Range(start, end))
    }

    pub fn allows_null(&self, ty: &Type) -> bool {
        match self {
            Self::List(values) => values.contains(&Datum::Null),
            Self::Strategy(_) => false,
            _ => ty.nullable,
        }
    }

    /// Whether `value`, which has the column's kind, is known to be in it. Nothing is known of a strategy.
    pub fn admits(&self, value: &Datum, ty: &Type) -> bool {
        match (self, value) {
            (_, Datum::Null) => self.allows_null(ty),
            (Self::Any | Self::Referenced, _) => true,
            (Self::List(values), _) => values.iter().any(|listed| listed.is_same(value)),
            (Self::Range(start, end), _) => start <= value && value <= end,
            (Self::Strategy(_), _) => false,
        }
    }

    /// How many different values it has, if they are few enough to matter.
    pub fn size(&self, ty: &Type) -> Option<u128> {
        let null = u128::from(self.allows_null(ty));
        let between = |ends: (&Datum, &Datum)| match ends {
            (Datum::Whole(start), Datum::Whole(end)) => Some(end.abs_diff(*start) + 1 + null),
            (Datum::Float(start), Datum::Float(end)) if start == end => Some(1 + null),
            _ => None,
        };
        match self {
            Self::List(values) => {
                let mut seen = std::collections::BTreeSet::new();
                for value in values {
                    seen.insert(vec![value.clone()]);
                }
                Some(seen.len() as u128)
            }
            Self::Range(start, end) => between((start, end)),
            Self::Any if matches!(Datum::plainest(&ty.kind), Datum::Whole(_)) => {
                let (least, most) = limits(&ty.kind);
                between((&least, &most))
            }
            _ => None,
        }
    }
}

/// The float of `kind` that is next to `value`.
pub fn next_float(value: f64, kind: &Kind, is_up: bool) -> f64 {
    match (kind, is_up) {
        (Kind::F32, true) => (value as f32).next_up().into(),
        (Kind::F32, false) => (value as f32).next_down().into(),
        (_, true) => value.next_up(),
        (_, false) => value.next_down(),
    }
}
