//! `extern "rows"`: a table is a `Vec` of the user's structs.

use quote::quote;

use super::call::block_on;
use super::{Extern, Glue, Kind};
use crate::errors::Errors;
use crate::pipeline::TableType;
use crate::tokens::stream;

pub const KIND: Kind =
    Kind { name: "rows", example: "jobs::totals", takes_session: false, names_tables: false, glue, bridge: None };

fn glue(declared: &Extern<'_>, errors: &mut Errors) -> Option<Glue> {
    let inputs = declared.arguments.iter().filter_map(|argument| Some(argument.table?.1));
    if let Some(listed) = inputs.chain(declared.results).find(|table| matches!(table, TableType::Listed(_))) {
        let fix = "write `Table<Row>`, where `Row` has `#[derive(Schema)]`";
        errors.at(listed.span(), format!("\"rows\" passes a table as a `Vec` of structs, so it needs one; {fix}"));
        return None;
    }
    let row = |table: &TableType| if let TableType::Named(path) = table { stream(path) } else { quote!() };
    let input = |index: usize, table: &TableType| {
        let row = row(table);
        quote!(__run.rows::<#row>(#index)?)
    };
    let (mut run, results) = declared.call(&input, &block_on, errors)?;
    for (result, row) in results.iter().zip(declared.results.iter().map(row)) {
        run.extend(quote!(__run.give_rows::<#row>(#result);));
    }
    Some(Glue { run, ..Glue::default() })
}
