//! Turns an outside array, whose type has passed the schema check, into storage.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int16Type, Int32Type, Int64Type, RunEndIndexType};
use arrow_array::{Array, ArrayRef, RunArray, StructArray, UInt32Array, UInt64Array, new_null_array};
use arrow_buffer::{ArrowNativeType, BooleanBufferBuilder, NullBuffer};
use arrow_schema::DataType;

use super::{leaves, lists};
use crate::columns::{Kind, StructType, Type, gather};

/// A value that cannot be stored.
pub(super) struct Fault {
    pub row: usize,
    /// The way from the cell to the value, such as `[].lat`.
    pub path: String,
    pub cause: String,
}

impl Fault {
    pub fn new(row: usize, cause: String) -> Self {
        Self { row, path: String::new(), cause }
    }

    /// The same fault, as one of the `row` that leads to it by `step`.
    pub fn within(self, row: usize, step: &str) -> Self {
        Self { row, path: format!("{step}{}", self.path), cause: self.cause }
    }
}

pub(super) const CHECKED: &str = "the array's type has been checked against the declared one";

/// `array` as the storage of `ty`. Rows that are null in `wanted` become null, whatever they hold.
pub(super) fn stored(array: &ArrayRef, ty: &Type, wanted: Option<&NullBuffer>) -> Result<ArrayRef, Fault> {
    let nulls = NullBuffer::union(array.nulls(), wanted);
    let stored = match (array.data_type(), &ty.kind) {
        (DataType::Null, kind) => new_null_array(&kind.storage(), array.len()),
        (DataType::Dictionary(..), _) => {
            let dictionary = array.as_any_dictionary();
            // `normalized_keys` panics on a dictionary with no values, where every key is null.
            let keys = if dictionary.values().is_empty() { vec![0; array.len()] } else { dictionary.normalized_keys() };
            gathered(dictionary.values(), keys, nulls, ty)?
        }
        (DataType::RunEndEncoded(ends, _), _) => match ends.data_type() {
            DataType::Int16 => runs(array.as_run::<Int16Type>(), nulls, ty)?,
            DataType::Int32 => runs(array.as_run::<Int32Type>(), nulls, ty)?,
            _ => runs(array.as_run::<Int64Type>(), nulls, ty)?,
        },
        (_, Kind::Struct(inner)) => structure(array.as_struct(), inner, nulls)?,
        (_, Kind::List(item)) => Arc::new(lists::list(array, item, nulls)?),
        (_, Kind::Map(entry)) => Arc::new(lists::map(array, entry, nulls)?),
        #[cfg(feature = "files")]
        (found, kind) if !super::shape::is_encoding_of(kind, found) => super::convert::stored(array, kind, nulls)?,
        (_, kind) => leaves::stored(array, kind, nulls)?,
    };
    if !ty.nullable && stored.null_count() > wanted.map_or(0, NullBuffer::null_count) {
        let is_wanted = |row| wanted.is_none_or(|wanted| wanted.is_valid(row));
        let row = (0..stored.len()).find(|&row| stored.is_null(row) && is_wanted(row)).expect("it was counted");
        let cause = match &ty.kind {
            Kind::Struct(entry) if entry.name.is_empty() => "a map's entry cannot be null".into(),
            _ => format!("it is null, but `{ty}` is declared; declare `Option<{ty}>` to allow it"),
        };
        return Err(Fault::new(row, cause));
    }
    Ok(stored)
}

fn structure(array: &StructArray, ty: &StructType, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    let found = array.column_names();
    let columns = ty.fields.iter().map(|field| {
        let name = field.outside_name();
        let position = found.iter().position(|other| *other == name);
        #[cfg(feature = "files")]
        let position = position.or_else(|| {
            let positions = super::names::Names::of(&ty.fields).positions(&found).ok()?;
            positions[crate::columns::position(&ty.fields, &field.name)?]
        });
        stored(array.column(position.expect(CHECKED)), &field.ty, nulls.as_ref())
            .map_err(|fault| Fault { path: format!(".{name}{}", fault.path), ..fault })
    });
    let columns = columns.collect::<Result<_, _>>()?;
    Ok(Arc::new(StructArray::try_new_with_length(ty.storage(), columns, nulls, array.len()).expect(CHECKED)))
}

fn runs<R: RunEndIndexType>(array: &RunArray<R>, nulls: Option<NullBuffer>, ty: &Type) -> Result<ArrayRef, Fault> {
    let (ends, first) = (array.run_ends(), array.get_start_physical_index());
    let mut positions = Vec::with_capacity(array.len());
    for (run, end) in ends.values().iter().enumerate().skip(first) {
        if positions.len() == array.len() {
            break;
        }
        positions.resize((end.as_usize() - ends.offset()).min(array.len()), run);
    }
    gathered(array.values(), positions, nulls, ty)
}

/// The `values` at `positions`, as storage. A value that no row uses cannot fail.
pub(super) fn gathered(
    values: &ArrayRef,
    positions: Vec<usize>,
    nulls: Option<NullBuffer>,
    ty: &Type,
) -> Result<ArrayRef, Fault> {
    let positions = UInt64Array::new(positions.into_iter().map(|position| position as u64).collect(), nulls);
    let Some((first, last)) = positions.iter().flatten().map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    else {
        return Ok(new_null_array(&ty.kind.storage(), positions.len()));
    };
    let span = (last - first) as usize + 1;
    u32::try_from(span).map_err(|_| Fault::new(0, "the batch has 2^32 different values, or more".into()))?;
    let positions: UInt32Array = positions.unary(|position| position.saturating_sub(first) as u32);
    let values = values.slice(first as usize, span);
    // Many small batches may share one large dictionary, and must not each convert all of it.
    if span > positions.len()
        && !values.data_type().is_nested()
        && !matches!(values.data_type(), DataType::RunEndEncoded(..))
        && let Ok(taken) = gather::try_take(&values, &positions)
    {
        return stored(&taken, ty, positions.nulls());
    }
    let mut used = BooleanBufferBuilder::new(span);
    used.append_n(span, false);
    positions.iter().flatten().for_each(|position| used.set_bit(position as usize, true));
    let values = stored(&values, ty, Some(&used.finish().into())).map_err(|fault| {
        let row = positions.iter().position(|position| position == Some(fault.row as u32));
        fault.within(row.expect("only a value that is used can fail"), "")
    })?;
    gather::try_take(&values, &positions)
        .map_err(|error| Fault::new(0, format!("the batch is too large once it is decoded ({error})")))
}
