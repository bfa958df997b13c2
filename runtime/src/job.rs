//! What `pipeline-test-job` uses.

pub use crate::columns::Kind;
pub use crate::columns::print::{count, harmless};
use crate::columns::{Builder, Reader, Rounding, Unfit, Value};
pub use crate::dataset::{Output, previews, write_all};
use crate::typed::Literal;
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
