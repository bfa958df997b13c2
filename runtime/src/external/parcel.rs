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
    pub layout: Layout,
    pub len: usize,
    pub offset: usize,
    pub valid: Option<Vec<bool>>,
    pub buffers: Vec<Bytes>,
    pub children: Vec<Self>,
}

/// An array's type. A nested one names its children apart, since arrow cannot read back every name that it prints.
pub enum Layout {
    Named(String),
    Struct(Vec<Child>),
    List(Child),
    LargeList(Child),
    Map(Child),
}

/// A name, and whether it may hold nulls.
pub type Child = (String, bool);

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
            use $crate::__private::external::{Layout, Parcel, Part, shared};
            fn layout(array: &dyn $arrow::Array) -> Layout {
                use ::core::option::Option::Some;
                use $arrow::cast::AsArray as _;
                macro_rules! child {
                    ($field:expr) => {
                        ($field.name().clone(), $field.is_nullable())
                    };
                }
                if let Some(array) = array.as_struct_opt() {
                    Layout::Struct(array.fields().iter().map(|field| child!(field)).collect())
                } else if let Some(array) = array.as_list_opt::<i32>() {
                    Layout::List(child!(array.clone().into_parts().0))
                } else if let Some(array) = array.as_list_opt::<i64>() {
                    Layout::LargeList(child!(array.clone().into_parts().0))
                } else if let Some(array) = array.as_map_opt() {
                    Layout::Map(child!(array.clone().into_parts().0))
                } else {
                    Layout::Named(::std::string::ToString::to_string(array.data_type()))
                }
            }
            fn part(array: &dyn $arrow::Array) -> Part {
                let mut data = array.to_data();
                // Validation adds a sliced array's offset to its nulls too, and these start at 0.
                let flags = array.as_any().downcast_ref::<$arrow::BooleanArray>();
                if let ::core::option::Option::Some(flags) = flags.filter(|_| data.offset() > 0) {
                    data = $arrow::Array::into_data(flags.iter().collect::<$arrow::BooleanArray>());
                }
                Part {
                    layout: layout(array),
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
            use ::std::vec::Vec;
            use $crate::__private::external::{Child, Fault, Layout, Part};
            // Only `arrow_array` can be named here, so each field comes from a batch, and the builder from an array.
            fn empty(layout: Layout, children: &[$arrow::ArrayRef]) -> Result<$arrow::ArrayRef, Fault> {
                use ::std::sync::Arc;
                let batch = |named: Vec<Child>| {
                    let columns = named.into_iter().zip(children);
                    let columns = columns.map(|((name, is_nullable), child)| {
                        (name, $arrow::new_empty_array($arrow::Array::data_type(child)), is_nullable)
                    });
                    $arrow::RecordBatch::try_from_iter_with_nullable(columns).map_err(Fault::table)
                };
                let field = |child| batch(::std::vec![child]).map(|batch| batch.schema_ref().fields()[0].clone());
                Ok(match layout {
                    Layout::Named(name) => $arrow::new_empty_array(&name.parse().map_err(Fault::table)?),
                    Layout::Struct(named) => Arc::new($arrow::StructArray::from(batch(named)?)),
                    Layout::List(item) => Arc::new($arrow::ListArray::new_null(field(item)?, 0)),
                    Layout::LargeList(item) => Arc::new($arrow::LargeListArray::new_null(field(item)?, 0)),
                    Layout::Map(entry) => {
                        let (field, offsets, entries, nulls) =
                            $arrow::ListArray::new_null(field(entry)?, 0).into_parts();
                        let entries = $arrow::cast::as_struct_array(&entries).clone();
                        Arc::new(
                            $arrow::MapArray::try_new(field, offsets, entries, nulls, false).map_err(Fault::table)?,
                        )
                    }
                })
            }
            fn array(part: Part) -> Result<$arrow::ArrayRef, Fault> {
                let children = part.children.into_iter().map(array).collect::<Result<Vec<_>, _>>()?;
                let empty = empty(part.layout, &children)?;
                let data = ($arrow::Array::to_data(&empty).into_builder().len(part.len).offset(part.offset))
                    .nulls(part.valid.map(::core::convert::Into::into))
                    .buffers(part.buffers.into_iter().map(::core::convert::Into::into).collect())
                    .child_data(children.iter().map($arrow::Array::to_data).collect())
                    .align_buffers(true);
                Ok($arrow::make_array(data.build().map_err(Fault::table)?))
            }
            if parcel.columns.is_empty() {
                return Ok($arrow::StructArray::new_empty_fields(parcel.rows, ::core::option::Option::None).into());
            }
            let mut columns = Vec::with_capacity(parcel.columns.len());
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
