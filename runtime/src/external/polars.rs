//! Carries tables to the user's own Polars and back.
//!
//! The crate `polars` does not export its C Data Interface, so the values are copied, through the types that it does
//! export. Those that depend on a feature have stand-ins, which a glob import shadows where the feature is on.

use std::fmt::Display;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, LargeListArray, PrimitiveArray, RecordBatch, RecordBatchOptions, StructArray,
    downcast_primitive,
};
pub use arrow_buffer::{ArrowNativeType, NullBuffer};
use arrow_buffer::{Buffer, OffsetBuffer};
use arrow_schema::{DataType, Field, Fields, Schema};

use super::Fault;

/// The values of an array of numbers, decimals or times.
pub fn values<T: ArrowNativeType>(array: &ArrayRef) -> Vec<T> {
    array.to_data().buffer::<T>(0)[..array.len()].to_vec()
}

/// The offsets and the items of a list, or of a map, which Polars holds as a list of its entries.
pub fn list_parts(array: &ArrayRef) -> (Vec<i64>, ArrayRef) {
    let (offsets, items): (_, ArrayRef) = match array.as_map_opt() {
        Some(map) => (map.offsets(), Arc::new(map.entries().clone())),
        None => (array.as_list::<i32>().offsets(), array.as_list::<i32>().values().clone()),
    };
    (offsets.iter().copied().map(i64::from).collect(), items)
}

pub fn fixed<T: ArrowNativeType>(ty: &DataType, values: Vec<T>, nulls: Option<NullBuffer>) -> ArrayRef {
    fn typed<T: ArrowPrimitiveType>(ty: &DataType, values: Buffer, nulls: Option<NullBuffer>) -> ArrayRef {
        Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(ty.clone()))
    }
    macro_rules! typed {
        ($type:ty) => {
            typed::<$type>
        };
    }
    let typed = downcast_primitive! { ty => (typed), _ => unreachable!("{ty} has no fixed width") };
    typed(ty, Buffer::from_vec(values), nulls)
}

pub fn list(offsets: &[i64], items: ArrayRef, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    let item = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    let list = LargeListArray::try_new(item, OffsetBuffer::new(offsets.to_vec().into()), items, nulls);
    Ok(Arc::new(list.map_err(Fault::table)?))
}

fn split(columns: Vec<(String, ArrayRef)>) -> (Fields, Vec<ArrayRef>) {
    let field = |(name, array): &(String, ArrayRef)| Field::new(name, array.data_type().clone(), true);
    (columns.iter().map(field).collect(), columns.into_iter().map(|(_, array)| array).collect())
}

pub fn record(rows: usize, columns: Vec<(String, ArrayRef)>, nulls: Option<NullBuffer>) -> Result<ArrayRef, Fault> {
    let (fields, arrays) = split(columns);
    Ok(Arc::new(StructArray::try_new_with_length(fields, arrays, nulls, rows).map_err(Fault::table)?))
}

pub fn batch(rows: usize, columns: Vec<(String, ArrayRef)>) -> Result<RecordBatch, Fault> {
    let (fields, arrays) = split(columns);
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), arrays, &options).map_err(Fault::table)
}

/// Polars could not make a column of this type, which nearly always means that a feature is off.
pub fn refused(column: &str, ty: &DataType, error: &dyn Display) -> Fault {
    let feature = match ty {
        DataType::Int8 => "dtype-i8",
        DataType::Int16 => "dtype-i16",
        DataType::UInt8 => "dtype-u8",
        DataType::UInt16 => "dtype-u16",
        DataType::Decimal128(..) => "dtype-decimal",
        DataType::Date32 => "dtype-date",
        DataType::Timestamp(..) => "dtype-datetime",
        DataType::Duration(_) => "dtype-duration",
        DataType::Struct(_) => "dtype-struct",
        _ => return Fault::Table(format!("column `{column}` cannot go to Polars: {error}")),
    };
    Fault::Table(format!("column `{column}` needs a feature of Polars; run `cargo add polars --features {feature}`"))
}

pub fn unknown(column: &str, ty: &dyn Display) -> Fault {
    Fault::Table(format!("column `{column}` is Polars' `{ty}`, which no column type holds; cast it"))
}

/// Defines `__theirs` and `__ours` for the `DataFrame` of `$polars`.
#[doc(hidden)]
#[macro_export]
macro_rules! __polars_bridge {
    ($($polars:tt)*) => {
        #[allow(unused_imports)]
        use __polars_bridge::{ours as __ours, theirs as __theirs};

        #[allow(dead_code, unused_imports)]
        mod __polars_bridge {
            use $($polars)*::prelude as polars;
            use $crate::__private::external::{Fault, polars as help};
            use $crate::arrow_array::cast::AsArray;
            use $crate::arrow_array::{self as arrow, Array as _};
            use $crate::arrow_schema::{DataType as Ours, TimeUnit as Unit};
            use polars::{ArrowDataType as Theirs, *};

            type Of<T> = <T as polars::PolarsDataType>::Array;

            mod absent {
                use super::polars::{PlSmallStr, PolarsError, PolarsResult, Series};

                pub type DecimalType = super::polars::Int64Type;

                pub enum StructChunked {}

                impl StructChunked {
                    pub fn from_series<I>(_: PlSmallStr, _: usize, _: I) -> PolarsResult<Self> {
                        Err(PolarsError::NoData("no structs".into()))
                    }
                    pub fn with_outer_validity<B>(self, _: Option<B>) -> Self {
                        self
                    }
                    pub fn into_series(self) -> Series {
                        match self {}
                    }
                    pub fn fields_as_series(&self) -> Vec<Series> {
                        match *self {}
                    }
                }
            }

            trait Optional {
                type Decimal;
                type Struct;
            }

            const _: () = {
                use absent::*;
                {
                    use polars::*;
                    impl Optional for () {
                        type Decimal = DecimalType;
                        type Struct = StructChunked;
                    }
                }
            };

            type Decimals = <() as Optional>::Decimal;
            type Structs = <() as Optional>::Struct;

            pub fn theirs(batch: &arrow::RecordBatch) -> Result<DataFrame, Fault> {
                let mut columns = Vec::with_capacity(batch.num_columns());
                for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
                    columns.push(series(field.name(), field.name(), array)?.into());
                }
                DataFrame::new(batch.num_rows(), columns).map_err(Fault::table)
            }

            pub fn ours(frame: &DataFrame) -> Result<arrow::RecordBatch, Fault> {
                let mut columns = Vec::with_capacity(frame.width());
                for column in frame.columns() {
                    columns.push((column.name().to_string(), array(column.name(), column.as_materialized_series())?));
                }
                help::batch(frame.height(), columns)
            }

            /// `name` is the table's `column`, or a field within it.
            fn series(column: &str, name: &str, array: &arrow::ArrayRef) -> Result<Series, Fault> {
                fn fixed<T>(array: &arrow::ArrayRef, ty: Theirs) -> ArrayRef
                where
                    T: PolarsNumericType<Native: help::ArrowNativeType>,
                {
                    Of::<T>::new(ty, help::values(array).into(), None).boxed()
                }
                let unit = |unit: &Unit| match unit {
                    Unit::Nanosecond => ArrowTimeUnit::Nanosecond,
                    _ => ArrowTimeUnit::Microsecond,
                };
                let refused = |error: PolarsError| help::refused(column, array.data_type(), &error);
                let validity = array.nulls().map(|nulls| nulls.iter().collect());
                let rows = 0..array.len();
                let values: ArrayRef = match array.data_type() {
                    Ours::Boolean => Of::<BooleanType>::from_slice(Vec::from_iter(array.as_boolean().values())).boxed(),
                    Ours::Int8 => fixed::<Int8Type>(array, Theirs::Int8),
                    Ours::Int16 => fixed::<Int16Type>(array, Theirs::Int16),
                    Ours::Int32 => fixed::<Int32Type>(array, Theirs::Int32),
                    Ours::Int64 => fixed::<Int64Type>(array, Theirs::Int64),
                    Ours::UInt8 => fixed::<UInt8Type>(array, Theirs::UInt8),
                    Ours::UInt16 => fixed::<UInt16Type>(array, Theirs::UInt16),
                    Ours::UInt32 => fixed::<UInt32Type>(array, Theirs::UInt32),
                    Ours::UInt64 => fixed::<UInt64Type>(array, Theirs::UInt64),
                    Ours::Float32 => fixed::<Float32Type>(array, Theirs::Float32),
                    Ours::Float64 => fixed::<Float64Type>(array, Theirs::Float64),
                    Ours::Date32 => fixed::<Int32Type>(array, Theirs::Date32),
                    Ours::Duration(of) => fixed::<Int64Type>(array, Theirs::Duration(unit(of))),
                    Ours::Timestamp(of, zone) => {
                        fixed::<Int64Type>(array, Theirs::Timestamp(unit(of), zone.as_deref().map(Into::into)))
                    }
                    Ours::Utf8View => {
                        let cells = array.as_string_view();
                        Of::<StringType>::from_slice_values(Vec::from_iter(rows.map(|row| cells.value(row)))).boxed()
                    }
                    Ours::Utf8 => {
                        let cells = array.as_string::<i32>();
                        Of::<StringType>::arr_from_iter(rows.map(|row| cells.value(row))).boxed()
                    }
                    Ours::Binary => {
                        let cells = array.as_binary::<i32>();
                        Of::<BinaryType>::arr_from_iter(rows.map(|row| cells.value(row))).boxed()
                    }
                    Ours::Decimal128(precision, scale) => {
                        // Only the stand-in has narrower digits.
                        let digits: Box<dyn std::any::Any> = Box::new(help::values::<i128>(array));
                        let digits = digits.downcast().map_err(|_| refused(PolarsError::NoData("".into())))?;
                        let ty = Theirs::Decimal((*precision).into(), scale.cast_unsigned().into());
                        Of::<Decimals>::from_vec(*digits).to(ty).boxed()
                    }
                    Ours::Struct(fields) => {
                        let mut columns = Vec::new();
                        for (field, array) in fields.iter().zip(array.as_struct().columns()) {
                            columns.push(series(column, field.name(), array)?);
                        }
                        let record = Structs::from_series(name.into(), array.len(), columns.iter());
                        return Ok(record.map_err(refused)?.with_outer_validity(validity).into_series());
                    }
                    _ => {
                        let (offsets, items) = help::list_parts(array);
                        let items = series(column, "item", &items)?.rechunk().to_arrow(0, CompatLevel::newest());
                        let ty = LargeListArray::default_datatype(items.dtype().clone());
                        LargeListArray::new(ty, offsets.try_into().map_err(refused)?, items, None).boxed()
                    }
                };
                let values = if array.nulls().is_some() { values.with_validity(validity) } else { values };
                Series::from_arrow(name.into(), values).map_err(refused)
            }

            /// `series` is the table's `column`, or a part of it.
            fn array(column: &str, series: &Series) -> Result<arrow::ArrayRef, Fault> {
                let ty = series.dtype();
                let cast = |ty| array(column, &series.cast(&ty).map_err(Fault::table)?);
                if ty.is_categorical() || ty.is_enum() {
                    return cast(DataType::String);
                } else if let (true, Some(item)) = (ty.is_array(), ty.inner_dtype()) {
                    return cast(DataType::List(Box::new(item.clone())));
                } else if series.n_chunks() > 1 {
                    return array(column, &series.rechunk());
                }
                let chunk = &series.chunks()[0];
                let nulls = chunk.validity().map(|valid| valid.iter().collect::<help::NullBuffer>());
                let unknown = || help::unknown(column, ty);
                macro_rules! of {
                    ($type:ident) => {
                        chunk.as_any().downcast_ref::<Of<$type>>().ok_or_else(unknown)?
                    };
                }
                macro_rules! fixed {
                    ($type:ident, $ours:expr) => {
                        Ok(help::fixed(&$ours, of!($type).values().as_slice().to_vec(), nulls))
                    };
                }
                let unit = |unit| match unit {
                    ArrowTimeUnit::Second => Unit::Second,
                    ArrowTimeUnit::Millisecond => Unit::Millisecond,
                    ArrowTimeUnit::Microsecond => Unit::Microsecond,
                    ArrowTimeUnit::Nanosecond => Unit::Nanosecond,
                };
                match ty.try_to_arrow(CompatLevel::newest()).map_err(|_| unknown())? {
                    Theirs::Null => Ok(Arc::new(arrow::NullArray::new(series.len()))),
                    Theirs::Boolean => {
                        Ok(Arc::new(arrow::BooleanArray::new(of!(BooleanType).values_iter().collect(), nulls)))
                    }
                    Theirs::Int8 => fixed!(Int8Type, Ours::Int8),
                    Theirs::Int16 => fixed!(Int16Type, Ours::Int16),
                    Theirs::Int32 => fixed!(Int32Type, Ours::Int32),
                    Theirs::Int64 => fixed!(Int64Type, Ours::Int64),
                    Theirs::UInt8 => fixed!(UInt8Type, Ours::UInt8),
                    Theirs::UInt16 => fixed!(UInt16Type, Ours::UInt16),
                    Theirs::UInt32 => fixed!(UInt32Type, Ours::UInt32),
                    Theirs::UInt64 => fixed!(UInt64Type, Ours::UInt64),
                    Theirs::Float32 => fixed!(Float32Type, Ours::Float32),
                    Theirs::Float64 => fixed!(Float64Type, Ours::Float64),
                    Theirs::Date32 => fixed!(Int32Type, Ours::Date32),
                    Theirs::Duration(of) => fixed!(Int64Type, Ours::Duration(unit(of))),
                    Theirs::Timestamp(of, zone) => {
                        fixed!(Int64Type, Ours::Timestamp(unit(of), zone.as_deref().map(Into::into)))
                    }
                    Theirs::Decimal(precision, scale) => {
                        fixed!(Decimals, Ours::Decimal128(precision as u8, scale as i8))
                    }
                    Theirs::Utf8View => Ok(Arc::new(arrow::StringViewArray::from_iter(of!(StringType).iter()))),
                    Theirs::BinaryView => Ok(Arc::new(arrow::BinaryViewArray::from_iter(of!(BinaryType).iter()))),
                    Theirs::LargeList(_) => {
                        let items = array(column, &series.list().map_err(Fault::table)?.get_inner())?;
                        help::list(of!(ListType).offsets(), items, nulls)
                    }
                    Theirs::Struct(_) => {
                        let mut fields = Vec::new();
                        let record = series.as_any().downcast_ref::<Structs>().ok_or_else(unknown)?;
                        for field in record.fields_as_series() {
                            fields.push((field.name().to_string(), array(column, &field)?));
                        }
                        help::record(series.len(), fields, nulls)
                    }
                    _ => Err(unknown()),
                }
            }
        }
    };
}

/// Defines what an extern needs beside the items of `polars_bridge!`.
#[doc(hidden)]
#[macro_export]
macro_rules! __polars_glue {
    ($($polars:tt)*) => {
        // Without Polars' feature `lazy`, this import is the one error, and it names the feature.
        use $($polars)*::lazy as __polars_lazy;
        use $($polars)*::prelude::DataFrame as __DataFrame;
        type __LazyFrame = __polars_lazy::prelude::LazyFrame;

        type __Outcome<T> = ::core::result::Result<T, $crate::__private::external::Fault>;

        /// Each part of the table is a chunk.
        #[allow(dead_code)]
        fn __frame(run: &$crate::__private::external::Run<'_>, table: usize) -> __Outcome<__DataFrame> {
            let parts = run.parts_with_views(table)?;
            let mut frame = __theirs(&parts[0])?;
            for part in &parts[1..] {
                frame.vstack_mut(&__theirs(part)?).map_err($crate::__private::external::Fault::table)?;
            }
            ::core::result::Result::Ok(frame)
        }

        #[diagnostic::on_unimplemented(message = "a table arrives as a `LazyFrame` or a `DataFrame`, not as `{Self}`")]
        #[allow(dead_code)]
        trait __Argument<'a> {
            fn of(frame: &'a __DataFrame) -> Self;
        }

        impl<'a> __Argument<'a> for &'a __DataFrame {
            fn of(frame: &'a __DataFrame) -> Self {
                frame
            }
        }

        impl __Argument<'_> for __DataFrame {
            fn of(frame: &Self) -> Self {
                frame.clone()
            }
        }

        impl __Argument<'_> for __LazyFrame {
            fn of(frame: &__DataFrame) -> Self {
                __lazy(frame.clone())
            }
        }

        #[diagnostic::on_unimplemented(message = "a result is a `LazyFrame` or a `DataFrame`, not `{Self}`")]
        trait __Frame {
            fn collected(self) -> __Outcome<__DataFrame>;
        }

        impl __Frame for __DataFrame {
            fn collected(self) -> __Outcome<Self> {
                ::core::result::Result::Ok(self)
            }
        }

        impl __Frame for __LazyFrame {
            fn collected(self) -> __Outcome<__DataFrame> {
                self.collect().map_err($crate::__private::external::Fault::step)
            }
        }

        fn __lazy(frame: __DataFrame) -> __LazyFrame {
            __polars_lazy::prelude::IntoLazy::lazy(frame)
        }
    };
}
