//! One cell of any type.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::columns::{Batch, Builder, Field, Kind, Reader, Rounding, Store, Type, Value, Values};

/// Two are equal when they are the same key.
#[derive(Clone, Debug)]
pub enum Datum {
    Null,
    /// The stored number of anything that is held as an integer, and 0 or 1 for a `bool`.
    Whole(i128),
    Float(f64),
    Text(Rc<str>),
    Bytes(Rc<[u8]>),
    /// A list's items, a map's entries in the order of their keys, or a struct's fields.
    Parts(Rc<[Datum]>),
}

impl Datum {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    /// A list, a struct, or a map with the first entry of each key.
    pub fn parts(kind: &Kind, mut parts: Vec<Self>) -> Self {
        if let Kind::Map(_) = kind {
            parts.sort_by(|left, right| left.children()[0].cmp(&right.children()[0]));
            parts.dedup_by(|later, earlier| later.children()[0] == earlier.children()[0]);
        }
        Self::Parts(parts.into())
    }

    pub fn children(&self) -> &[Self] {
        if let Self::Parts(parts) = self { parts } else { &[] }
    }

    /// Zero, or nothing: the plainest value that is not null.
    pub fn plainest(kind: &Kind) -> Self {
        match kind {
            Kind::F32 | Kind::F64 => Self::Float(0.0),
            Kind::String => Self::text(""),
            Kind::Bytes => Self::Bytes(Rc::new([])),
            Kind::List(_) | Kind::Map(_) => Self::Parts(Rc::new([])),
            Kind::Struct(inner) => {
                let field = |field: &Field| if field.ty.nullable { Self::Null } else { Self::plainest(&field.ty.kind) };
                Self::Parts(inner.fields.iter().map(field).collect())
            }
            _ => Self::Whole(0),
        }
    }

    pub fn read(column: &Reader<'_>, row: usize) -> Self {
        match &column.values {
            _ if column.is_null(row) => Self::Null,
            Values::Bool(_) => Self::Whole(bool::read(column, row).into()),
            Values::F32(values) => Self::Float(values[row].into()),
            Values::F64(values) => Self::Float(values[row]),
            Values::Text(values) => Self::text(values.value(row)),
            Values::Bytes(values) => Self::Bytes(values.value(row).into()),
            Values::List { .. } => {
                let (items, range) = column.items(row);
                Self::Parts(range.map(|item| Self::read(items, item)).collect())
            }
            Values::Struct(fields) => Self::Parts(fields.iter().map(|field| Self::read(field, row)).collect()),
            _ => Self::Whole(column.integer(row)),
        }
    }

    fn write(&self, kind: &Kind, column: &mut Builder) {
        let written = match (self, kind) {
            (Self::Null, _) => return column.push_null(),
            (Self::Text(text), _) => text.store(column),
            (Self::Bytes(bytes), _) => bytes.store(column),
            (&Self::Float(float), Kind::F32) => (float as f32).store(column),
            (Self::Float(float), _) => float.store(column),
            (&Self::Whole(n), Kind::Bool) => (n != 0).store(column),
            (&Self::Whole(n), Kind::I8) => (n as i8).store(column),
            (&Self::Whole(n), Kind::I16) => (n as i16).store(column),
            (&Self::Whole(n), Kind::I32 | Kind::Date) => (n as i32).store(column),
            (&Self::Whole(n), Kind::U8) => (n as u8).store(column),
            (&Self::Whole(n), Kind::U16) => (n as u16).store(column),
            (&Self::Whole(n), Kind::U32 | Kind::Enum(_)) => (n as u32).store(column),
            (&Self::Whole(n), Kind::U64) => (n as u64).store(column),
            (&Self::Whole(n), Kind::Decimal { scale, .. }) => column.push_scaled(n, *scale),
            (&Self::Whole(n), _) => (n as i64).store(column),
            (Self::Parts(parts), Kind::Struct(inner)) => {
                let fields = parts.iter().zip(&inner.fields).zip(column.fields());
                return fields.for_each(|((part, field), column)| part.write(&field.ty.kind, column));
            }
            (Self::Parts(parts), Kind::List(item) | Kind::Map(item)) => {
                parts.iter().for_each(|part| part.write(&item.kind, column.items()));
                column.end_list()
            }
            (Self::Parts(_), _) => unreachable!("`{kind}` has no parts"),
        };
        written.expect("a generated value is within its type's limits");
    }

    /// As the Rust value of a column of `ty`.
    pub fn value<T: Value>(&self, ty: &Type) -> T {
        let mut column = Builder::new(ty, 1, Rounding::Exact);
        self.write(&ty.kind, &mut column);
        T::read(&Reader::new(&column.finish(), ty), 0)
    }

    /// `value` as a cell of `ty`, unless it does not fit.
    pub fn of(value: &impl Store, ty: &Type, rounding: Rounding) -> Result<Self, String> {
        let mut column = Builder::new(ty, 1, rounding);
        value.store(&mut column).map_err(|unfit| unfit.0)?;
        Ok(Self::read(&Reader::new(&column.finish(), ty), 0))
    }

    /// Whether they are the same to the bit. As keys, `-0.0` equals `0.0`.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(left), Self::Float(right)) => left.to_bits() == right.to_bits(),
            (Self::Parts(left), Self::Parts(right)) => {
                left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| left.is_same(right))
            }
            _ => self == other,
        }
    }
}

/// As Rust orders the values, so that a map's entries stand as its `BTreeMap` has them.
impl Ord for Datum {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Whole(left), Self::Whole(right)) => left.cmp(right),
            (Self::Text(left), Self::Text(right)) => left.cmp(right),
            (Self::Bytes(left), Self::Bytes(right)) => left.cmp(right),
            (Self::Parts(left), Self::Parts(right)) => left.cmp(right),
            (Self::Float(left), Self::Float(right)) => {
                left.partial_cmp(right).unwrap_or(left.is_nan().cmp(&right.is_nan()))
            }
            _ => self.variant().cmp(&other.variant()),
        }
    }
}

impl Datum {
    fn variant(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Whole(_) => 1,
            Self::Float(_) => 2,
            Self::Text(_) => 3,
            Self::Bytes(_) => 4,
            Self::Parts(_) => 5,
        }
    }
}

impl PartialOrd for Datum {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Datum {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Datum {}

pub fn batch(fields: &[Field], rows: &[Vec<Datum>]) -> Batch {
    let mut columns = Vec::with_capacity(fields.len());
    for (index, field) in fields.iter().enumerate() {
        let mut column = Builder::new(&field.ty, rows.len(), Rounding::Exact);
        for row in rows {
            row[index].write(&field.ty.kind, &mut column);
        }
        columns.push(column.finish());
    }
    Batch { columns, rows: rows.len() }
}

pub fn rows_of(fields: &[Field], batch: &Batch) -> Vec<Vec<Datum>> {
    let columns: Vec<_> =
        fields.iter().zip(&batch.columns).map(|(field, array)| Reader::new(array, &field.ty)).collect();
    (0..batch.rows).map(|row| columns.iter().map(|column| Datum::read(column, row)).collect()).collect()
}
