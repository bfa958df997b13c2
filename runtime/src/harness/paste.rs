//! A generated case as statements that can be pasted into a test.

use super::Test;
use crate::columns::{Field, Kind, Reader, TimeUnit, Type, print};
use crate::generate::{Rows, batch};

/// A `let` for each generated parameter, whose values are first in `case`.
pub fn parameters(test: &Test, case: &[Rows]) -> String {
    let statements = test.parameters.iter().zip(&test.parameter_types).zip(case).map(|((spec, ty), rows)| {
        let (field, cell) = (&spec.fields()[0], batch(spec.fields(), rows));
        format!("    let {}: {ty} = {};\n", field.name, print::cell(&Reader::new(&cell.columns[0], &field.ty), 0))
    });
    statements.collect()
}

/// A `given`, or a `send`, for each generated table.
pub fn tables(test: &Test, case: &[Rows]) -> String {
    let statements = test.tables.iter().zip(&test.schemas).zip(case).map(|((spec, schema), rows)| {
        let (name, is_sent) = (spec.input.site.text, spec.input.site.text.starts_with("send "));
        let header = |field: &Field| {
            Some(if schema.is_empty() && !is_sent {
                format!("{}{}: {}", attribute(&field.ty), field.name, field.ty)
            } else {
                field.name.to_string()
            })
        };
        let lines = print::table_lines(spec.fields(), &batch(spec.fields(), rows), usize::MAX, &header);
        let lines: String = lines.iter().map(|line| format!("        {line}\n")).collect();
        let schema = if schema.is_empty() { String::new() } else { format!(": {schema}") };
        let head = if is_sent { name.into() } else { format!("given {name}{schema} =") };
        format!("    {head} [\n{lines}    ];\n")
    });
    statements.collect()
}

/// What must precede a column for it to be stored as `ty` is.
fn attribute(ty: &Type) -> String {
    match &ty.kind {
        Kind::Decimal { precision, scale } if ty.kind != Kind::DECIMAL => {
            format!("#[schema(decimal({precision}, {scale}))] ")
        }
        kind if kind.with_unit(TimeUnit::Nanos).as_ref() == Some(kind) => "#[schema(nanos)] ".into(),
        Kind::List(item) => attribute(item),
        Kind::Map(entry) => attribute(entry.children()[1]),
        _ => String::new(),
    }
}
