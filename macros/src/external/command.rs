//! `extern "command"`: a table is the path of a Parquet file.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::{Extern, Glue, Kind};
use crate::errors::Errors;
use crate::syntax::Cell;
use crate::tokens::{Cursor, Items, inside, mentioned, name_of, split, stream};

const EXAMPLE: &str = r#"["python3", "jobs/totals.py", orders, output]"#;
const DEFAULT_MILLISECONDS: u64 = 5 * 60 * 1000;

pub const KIND: Kind =
    Kind { name: "command", example: EXAMPLE, takes_session: false, names_tables: false, glue, bridge: None };

fn glue(declared: &Extern<'_>, errors: &mut Errors) -> Option<Glue> {
    let mut cursor = Cursor::new(declared.right, declared.span);
    let Some(list) = cursor.group(Delimiter::Bracket).filter(|list| !list.stream().is_empty()) else {
        errors.over(declared.right, declared.span, format!("a command is a list, and no shell reads it: `{EXAMPLE}`"));
        return None;
    };
    let (tokens, milliseconds) = (inside(list), timeout(&mut cursor, errors)?);
    if let Some((span, problem)) = problem(declared, list.span(), &tokens) {
        errors.at(span, problem);
        return None;
    }
    let inputs = declared.arguments.iter().filter_map(|argument| {
        let (variable, name, index) = (argument.name, name_of(argument.name), argument.table?.0);
        Some(quote!(let #variable = &*__folder.input(__run, #index, #name)?;))
    });
    let outputs = (0..declared.results.len()).map(|index| quote!(&*__folder.output(#index)?));
    let (output, words) = (Ident::new("output", list.span()), split(&tokens, Items::Expressions).into_iter().map(word));
    let outputs = if declared.results.len() == 1 { quote!(#(#outputs)*) } else { quote!((#(#outputs),*)) };
    let run = quote! {
        let __folder = __ex::command::Folder::new()?;
        #(#inputs)*
        let #output = #outputs;
        __folder.execute(__run, &[#(#words),*], ::std::time::Duration::from_millis(#milliseconds))?;
    };
    Some(Glue { setup: quote!(__extern.slow();), run })
}

fn problem(declared: &Extern<'_>, list: proc_macro2::Span, words: &[TokenTree]) -> Option<(proc_macro2::Span, String)> {
    let mentions = mentioned(words);
    let is_passed = |name: &str| mentions.iter().any(|mention| mention == name);
    let named = |name: &str| declared.arguments.iter().find(|argument| name_of(argument.name) == name);
    let mut tables = declared.arguments.iter().filter(|argument| argument.table.is_some());
    Some(if declared.is_async {
        (declared.span, "a command is not `async`; remove that".into())
    } else if split(words, Items::Expressions).iter().any(|word| word.is_empty()) {
        (list, "this list has a `,` too many".into())
    } else if let Some(taken) = named("output") {
        (taken.name.span(), "`output` is where a command writes its result; rename this parameter".into())
    } else if let Some(unused) = tables.find(|table| !is_passed(&name_of(table.name))) {
        (list, format!("the command is not told where its table is; add `{}` to the list", unused.name))
    } else if !is_passed("output") {
        let wanted = if declared.results.len() == 1 { "`output`" } else { "`output.0`, `output.1` and so on" };
        (list, format!("the command is not told where to write; add {wanted} to the list"))
    } else if !cfg!(feature = "files") {
        let fix = "run `cargo add pipeline-test --features files`";
        (declared.span, format!("\"command\" passes Parquet files, which need the feature `files`; {fix}"))
    } else {
        return None;
    })
}

/// What follows the list, in milliseconds.
fn timeout(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<u64> {
    let written = cursor.rest;
    if written.is_empty() {
        return Some(DEFAULT_MILLISECONDS);
    }
    let milliseconds = match cursor.word("timeout").filter(|_| !cursor.is_empty()).map(|_| Cell::parse(cursor.rest)) {
        Some(Cell::Duration(nanos, _)) => u64::try_from(nanos / 1_000_000).ok().filter(|&length| length > 0),
        _ => None,
    };
    if milliseconds.is_none() {
        errors.over(written, cursor.last, "expected `;`, or a time-out such as `timeout 30s`");
    }
    milliseconds
}

fn word(tokens: &[TokenTree]) -> TokenStream {
    let (span, value) = (tokens[0].span(), stream(tokens));
    match Cell::parse(tokens) {
        Cell::Text(_) => quote!(__ex::command::in_package(::core::option_env!("CARGO_MANIFEST_DIR"), #value)),
        _ => {
            let borrowed = quote_spanned!(proc_macro2::Span::call_site().located_at(span)=> &(#value));
            quote!(::std::string::ToString::to_string(#borrowed))
        }
    }
}
