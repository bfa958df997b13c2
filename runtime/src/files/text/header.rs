//! The columns that the header of a CSV or TSV file names.

use super::column::Column;
use super::layout::{Layout, Place};
use super::source::Source;
use crate::columns::exchange::quoted;
use crate::columns::{Field, Kind, Type, Unfit, position};
use crate::files::{Format, Options, Origin};

/// Every column in the header's order, as `declared` if it is and otherwise as text.
pub fn columns(origin: &Origin, format: Format, declared: &[Field], options: &Options) -> Result<Vec<Field>, Unfit> {
    let (source, usual) = (Source::new(origin, &options.text)?, if format == Format::Csv { b',' } else { b'\t' });
    let wanted: Vec<_> = (0..declared.len()).collect();
    let layout = Layout::find(&source, usual, &Column::all(declared, "", &options.text), &wanted, options)?;
    let mut fields: Vec<Field> = Vec::new();
    for (cell, name) in layout.names.iter().enumerate() {
        let known = layout.places.iter().position(|place| holds(place, cell)).map(|column| declared[column].clone());
        let is_declared = known.is_some();
        let field = known.unwrap_or_else(|| Field::undeclared(name, Type::required(Kind::String).optional()));
        match position(&fields, &field.name) {
            None => fields.push(field),
            // A struct has several cells.
            Some(earlier) if is_declared && fields[earlier] == field => {}
            Some(_) => return Err(Unfit(format!("{origin}: two columns would be called {}", quoted(name)))),
        }
    }
    Ok(fields)
}

fn holds(place: &Place, cell: usize) -> bool {
    match place {
        Place::Cell(own) => *own == cell,
        Place::Fields(places) => places.iter().any(|place| holds(place, cell)),
    }
}
