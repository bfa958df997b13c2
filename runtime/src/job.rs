//! What `pipeline-test-job` uses.

pub use crate::chosen::TEST_ENGINE;
pub use crate::columns::exchange::{
    excerpt, export, export_with_views, file_positions, import_from_file, quoted, schema,
};
pub use crate::columns::print::{count, harmless};
pub use crate::columns::scaled::{parse as parse_decimal, power_of_ten, text as decimal_text};
pub use crate::columns::{
    Batch, Builder, EnumType, Field, Kind, Reader, Rounding, TimeUnit, Type, Unfit, Value, Values,
};
pub use crate::dataset::{Destination, Embedded, Engine, Output, Pinned, Rows, previews, write_all, write_draft};
pub use crate::engine::read::keep_shared;
pub use crate::engine::{Settings, Sink, with_whole_row};
pub use crate::files::columns::with_others;
pub use crate::files::messages::{Codec, avro_codec, json_codec};
pub use crate::flow::{Flow, Given};
pub use crate::harness::ExpectedFile;
pub use crate::pieces::{Columns, Condition, Intake, Lone, Piece, Pieces, Room, Shares};
pub use crate::plan::{Cut, Part, Parts, Plan, Site, Source, Step};
pub use crate::stream::partitioned::{Partitioned, PartitionedPlan, partitioned_source};
pub use crate::typed::Literal;
pub use crate::typed::{catch, decimal_digits};

/// What `literal` is in a cell of type `T`. With none, the plainest value of that type.
pub fn value_of<T: Value>(literal: Option<Literal>) -> Result<T, Unfit> {
    let ty = T::column_type();
    let mut column = Builder::new(&ty, 1, Rounding::Exact);
    match literal {
        Some(literal) => literal.write(&ty.kind, &mut column)?,
        None => column.push_default(),
    }
    Ok(T::read(&Reader::new(&column.finish(), &ty), 0))
}
