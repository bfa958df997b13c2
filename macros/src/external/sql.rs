//! `extern "sql"`: a query or a script, which runs on the user's own version of DataFusion.

use proc_macro2::Span;
use quote::{quote, quote_spanned};

use super::{Argument, Extern, Glue, Kind, datafusion};
use crate::errors::Errors;
use crate::tokens::stream;

pub const KIND: Kind = Kind {
    name: "sql",
    example: r#""SELECT id FROM orders""#,
    takes_session: true,
    names_tables: true,
    glue,
    bridge: None,
};

fn glue(declared: &Extern<'_>, errors: &mut Errors) -> Option<Glue> {
    let items = datafusion::items(declared, KIND.name, errors)?;
    let (span, sql) = (Span::call_site().located_at(declared.right[0].span()), stream(declared.right));
    let text = quote_spanned!(span=> let __sql: &::core::primitive::str = &(#sql););
    let setup = quote! {
        #items
        __ex::sql_glue!(__datafusion, __theirs);
        #text
        __extern.query(__sql);
        let __sql = ::std::string::String::from(__sql);
    };
    let values = declared.arguments.iter().filter(|argument| argument.table.is_none());
    let cells = values.map(|Argument { name, outside, .. }| quote!((&__ex::sql::Parameter(#outside, &#name)).bound()?));
    let results = declared.results.len();
    let script = quote!(__tokio.block_on(__script(__run, &__session, &__sql, &__cells, #results))?;);
    let script = datafusion::in_session(declared, &script);
    let run = quote! {
        #[allow(unused_imports)]
        use __ex::sql::{IsCell as _, IsNoCell as _};
        let __cells = [#(#cells),*];
        #script
    };
    Some(Glue { setup, run })
}
