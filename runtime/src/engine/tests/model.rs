//! Plain rows, and the way between them and arrays.

use std::cmp::Ordering;

use arrow_array::ArrayRef;

use crate::columns::{Batch, Builder, Field, Kind, Reader, Rounding, Store, Type, Values};

/// Cells are equal when they are the same key, and in the order of an ascending sort.
#[derive(Clone, Debug)]
pub enum Cell {
    Null,
    /// The stored number of anything that is held as an integer, or a `bool`.
    Int(i128),
    Float(f64),
    Text(String),
    /// A list's items or a struct's fields.
    Many(Vec<Cell>),
}

pub type Row = Vec<Cell>;

impl Cell {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn int(&self) -> i128 {
        let Self::Int(value) = self else { panic!("{self:?} is no integer") };
        *value
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i128)
    }

    pub fn compare(&self, other: &Self, descending: bool) -> Ordering {
        let directed = |order: Ordering| if descending { order.reverse() } else { order };
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => directed(a.cmp(b)),
            (Self::Float(a), Self::Float(b)) => directed(a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan()))),
            (Self::Text(a), Self::Text(b)) => directed(a.cmp(b)),
            (Self::Many(a), Self::Many(b)) => {
                let first = a.iter().zip(b).map(|(a, b)| a.compare(b, descending)).find(|order| order.is_ne());
                first.unwrap_or(directed(a.len().cmp(&b.len())))
            }
            _ => self.is_null().cmp(&other.is_null()),
        }
    }

    fn read(column: &Reader<'_>, row: usize) -> Self {
        match &column.values {
            _ if column.is_null(row) => Self::Null,
            Values::Bool(values) => Self::Int(values.value(row).into()),
            Values::F32(values) => Self::Float(values[row].into()),
            Values::F64(values) => Self::Float(values[row]),
            Values::Text(values) => Self::Text(values.value(row).into()),
            Values::Bytes(values) => Self::Text(String::from_utf8(values.value(row).into()).unwrap()),
            Values::List { items, .. } => Self::Many(column.items(row).1.map(|item| Self::read(items, item)).collect()),
            Values::Struct(fields) => Self::Many(fields.iter().map(|field| Self::read(field, row)).collect()),
            _ => Self::Int(column.integer(row)),
        }
    }

    fn store(&self, kind: &Kind, column: &mut Builder) {
        let stored = match (self, kind) {
            (Self::Null, _) => return column.push_null(),
            (&Self::Int(value), Kind::Bool) => (value != 0).store(column),
            (&Self::Int(value), Kind::I8) => (value as i8).store(column),
            (&Self::Int(value), Kind::I32 | Kind::Date) => (value as i32).store(column),
            (&Self::Int(value), Kind::U16) => (value as u16).store(column),
            (&Self::Int(value), Kind::U64) => (value as u64).store(column),
            (&Self::Int(value), Kind::Decimal { scale, .. }) => column.push_scaled(value, *scale),
            (&Self::Int(value), _) => (value as i64).store(column),
            (&Self::Float(value), Kind::F32) => (value as f32).store(column),
            (Self::Float(value), _) => value.store(column),
            (Self::Text(text), Kind::Bytes) => text.as_bytes().store(column),
            (Self::Text(text), _) => text.store(column),
            (Self::Many(items), Kind::List(ty)) => {
                items.iter().for_each(|item| item.store(&ty.kind, column.items()));
                column.end_list()
            }
            (Self::Many(cells), Kind::Struct(inner)) => {
                let fields = cells.iter().zip(&inner.fields).zip(column.fields());
                return fields.for_each(|((cell, field), column)| cell.store(&field.ty.kind, column));
            }
            _ => panic!("{self:?} is no {kind}"),
        };
        stored.unwrap();
    }
}

impl PartialEq for Cell {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.compare(other, false).is_eq()
    }
}

pub fn array<'a>(ty: &Type, cells: impl Iterator<Item = &'a Cell>) -> ArrayRef {
    let mut builder = Builder::new(ty, 0, Rounding::Exact);
    cells.for_each(|cell| cell.store(&ty.kind, &mut builder));
    builder.finish()
}

pub fn batch(fields: &[Field], rows: &[Row]) -> Batch {
    let column = |(index, field): (usize, &Field)| array(&field.ty, rows.iter().map(|row| &row[index]));
    Batch { columns: fields.iter().enumerate().map(column).collect(), rows: rows.len() }
}

/// The rows of `batch`, which must be exactly what `fields` declare.
pub fn rows(fields: &[Field], batch: &Batch) -> Vec<Row> {
    assert_eq!(batch.columns.len(), fields.len());
    let mut rows = vec![Vec::new(); batch.rows];
    for (array, field) in batch.columns.iter().zip(fields) {
        assert_eq!((array.data_type(), array.len()), (&field.ty.kind.storage(), batch.rows), "{}", field.name);
        assert!(field.ty.nullable || array.null_count() == 0, "`{}` has a null", field.name);
        let column = Reader::new(array, &field.ty);
        rows.iter_mut().enumerate().for_each(|(index, row)| row.push(Cell::read(&column, index)));
    }
    rows
}

/// Each key (the first `keys` cells) in the order it is first seen, with its rows. With no key there is one group.
pub fn groups(rows: &[Row], keys: usize) -> Vec<(Row, Vec<Row>)> {
    let mut groups: Vec<(Row, Vec<Row>)> = if keys == 0 { vec![Default::default()] } else { Vec::new() };
    for row in rows {
        match groups.iter_mut().find(|(key, _)| *key == row[..keys]) {
            Some((_, members)) => members.push(row.clone()),
            None => groups.push((row[..keys].to_vec(), vec![row.clone()])),
        }
    }
    groups
}
