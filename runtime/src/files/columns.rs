//! All the columns that a file has, declared or not.

use arrow_schema::{Fields, Schema};

use super::{Format, Options, Origin, columns_of, text};
use crate::columns::{Field, Unfit, exchange};

/// The columns in the file's order, as `declared` if they are. `None` if the format does not list them.
pub fn columns(origin: &Origin, declared: &[Field], options: &Options) -> Result<Option<Vec<Field>>, Unfit> {
    let found = match options.format.map_or_else(|| origin.format(), Ok)? {
        format @ (Format::Csv | Format::Tsv) => return text::columns(origin, format, declared, options).map(Some),
        Format::Json | Format::JsonLines => return Ok(None),
        binary => columns_of(origin, binary)?,
    };
    with_others(declared, &found).map(Some).map_err(|unfit| Unfit(format!("{origin}: {unfit}")))
}

/// The columns that were `found`, as `declared` if they are.
pub fn with_others(declared: &[Field], found: &Fields) -> Result<Vec<Field>, Unfit> {
    let mut named: Vec<_> = found.iter().map(|column| column.as_ref().clone()).collect();
    for (field, position) in declared.iter().zip(exchange::file_positions(declared, found)?) {
        named[position].set_name(field.outside_name());
    }
    exchange::with_undeclared(declared, &Schema::new(named))
}
