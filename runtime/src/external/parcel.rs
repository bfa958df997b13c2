//! A batch on its way between two versions of arrow.
//!
//! The C Data Interface and IPC each need a feature or a crate that the user may not have. But every version lays
//! out its buffers alike and can read the name of a type, so the buffers cross as `Bytes`: uncopied, in safe code, and
//! validated by the side that receives them.

use std::ops::Deref;

use bytes::Bytes;

use super::Fault;

pub struct Parcel {
    pub rows: usize,
    /// Each with its name, and whether it may hold nulls.
    pub columns: Vec<(String, Part, bool)>,
}

/// An array.
pub struct Part {
    pub data_type: String,
    pub len: usize,
    pub offset: usize,
    pub valid: Option<Vec<bool>>,
    pub buffers: Vec<Bytes>,
    pub children: Vec<Self>,
}

/// Any version's `Buffer`, with no copy.
pub fn shared(buffer: impl Deref<Target = [u8]> + Send + 'static) -> Bytes {
    struct Owner<B>(B);

    impl<B: Deref<Target = [u8]>> AsRef<[u8]> for Owner<B> {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    Bytes::from_owner(Owner(buffer))
}

/// Defines `pack` and `unpack` for the `RecordBatch` of `$arrow`, which is some version of `arrow_array`.
#[doc(hidden)]
#[macro_export]
macro_rules! __arrow_bridge {
    ($arrow:ident, $pack:ident, $unpack:ident) => {
        #[allow(dead_code)]
        fn $pack(batch: &$arrow::RecordBatch) -> $crate::__private::external::Parcel {
            use $crate::__private::external::{Parcel, Part, shared};
            fn part(array: &dyn $arrow::Array) -> Part {
                let data = array.to_data();
                Part {
                    data_type: ::std::string::ToString::to_string(data.data_type()),
                    len: data.len(),
                    offset: data.offset(),
                    valid: data.nulls().map(|nulls| nulls.iter().collect()),
                    buffers: data.buffers().iter().cloned().map(shared).collect(),
                    children: data.child_data().iter().map(|child| part(&$arrow::make_array(child.clone()))).collect(),
                }
            }
            let columns = batch.schema_ref().fields().iter().zip(batch.columns());
            let columns = columns.map(|(field, column)| (field.name().clone(), part(column), field.is_nullable()));
            Parcel { rows: batch.num_rows(), columns: columns.collect() }
        }

        #[allow(dead_code)]
        fn $unpack(
            parcel: $crate::__private::external::Parcel,
        ) -> ::core::result::Result<$arrow::RecordBatch, $crate::__private::external::Fault> {
            use ::core::result::Result::{self, Ok};
            use $crate::__private::external::{Fault, Part};
            fn array(part: Part) -> Result<$arrow::ArrayRef, Fault> {
                let mut children = ::std::vec::Vec::new();
                for child in part.children {
                    children.push($arrow::Array::to_data(&array(child)?));
                }
                // Only `arrow_array` can be named here, so the builder comes from an array.
                let empty = $arrow::new_empty_array(&part.data_type.parse().map_err(Fault::table)?);
                let data = ($arrow::Array::to_data(&empty).into_builder().len(part.len).offset(part.offset))
                    .nulls(part.valid.map(::core::convert::Into::into))
                    .buffers(part.buffers.into_iter().map(::core::convert::Into::into).collect())
                    .child_data(children)
                    .align_buffers(true);
                Ok($arrow::make_array(data.build().map_err(Fault::table)?))
            }
            if parcel.columns.is_empty() {
                return Ok($arrow::StructArray::new_empty_fields(parcel.rows, ::core::option::Option::None).into());
            }
            let mut columns = ::std::vec::Vec::with_capacity(parcel.columns.len());
            for (name, part, is_nullable) in parcel.columns {
                columns.push((name, array(part)?, is_nullable));
            }
            $arrow::RecordBatch::try_from_iter_with_nullable(columns).map_err(Fault::table)
        }
    };
}

crate::__arrow_bridge!(arrow_array, pack, unpack);

impl Parcel {
    pub fn of(batch: &arrow_array::RecordBatch) -> Self {
        pack(batch)
    }

    pub fn open(self) -> Result<arrow_array::RecordBatch, Fault> {
        unpack(self)
    }
}
