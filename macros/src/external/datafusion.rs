//! `extern "datafusion"`: a table is a `DataFrame` of the user's own version of DataFusion.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{Extern, Glue, Kind, arrow, manifest};
use crate::errors::Errors;
use crate::tokens::{is_word, stream};

pub const KIND: Kind =
    Kind { name: "datafusion", example: "jobs::daily", takes_session: true, names_tables: true, glue, bridge: None };

fn glue(declared: &Extern<'_>, errors: &mut Errors) -> Option<Glue> {
    let setup = items(declared, KIND.name, errors)?;
    let table = |index: usize, _: &_| {
        let frame = quote!(__session.table(__names[#index].clone()));
        quote!(__tokio.block_on(#frame).map_err(__ex::Fault::table)?)
    };
    let (mut code, results) = declared.call(&table, &|call| quote!(__tokio.block_on(#call)), errors)?;
    for result in results {
        code.extend(quote!(__run.give(&__tokio.block_on(__collect(#result, &__ex::Fault::step))?);));
    }
    Some(Glue { setup, run: in_session(declared, &code) })
}

/// Imports the user's DataFusion as `__datafusion`, and defines the functions that run on it.
pub fn items(declared: &Extern<'_>, kind: &str, errors: &mut Errors) -> Option<TokenStream> {
    let Some(manifest::Dependency { path, .. }) = manifest::find("datafusion", declared.span) else {
        errors.at(declared.span, manifest::missing(kind, "datafusion"));
        return None;
    };
    let bridge = arrow::bridge_to(&quote!(#path::arrow::array));
    Some(quote! {
        use #path as __datafusion;
        #bridge
        __ex::datafusion_glue!(__datafusion, __theirs, __ours);
    })
}

/// Runs `code` with the runtime `__tokio`, and a `__session` that has the tables under `__names`.
pub fn in_session(declared: &Extern<'_>, code: &TokenStream) -> TokenStream {
    let tables = declared.arguments.iter().filter(|argument| argument.table.is_some());
    let names = tables.map(|argument| &argument.outside);
    let own = declared.session.map_or(quote!(::core::option::Option::None), |tokens| {
        let (span, session) = (Span::call_site().located_at(tokens[0].span()), stream(tokens));
        let mut own = quote_spanned!(span=> (#session).session_context());
        // A plain function stays outside the runtime, since it may block on one of its own.
        if tokens.iter().any(|token| is_word(token, "await")) {
            own = quote!(__tokio.block_on(async { #own }));
        }
        quote!(::core::option::Option::Some(#own?))
    });
    quote! {
        __ex::with_tokio(|__tokio| {
            let (__session, __names) = __tokio.block_on(__open(__run, #own, &[#(#names),*]))?;
            #code
            ::core::result::Result::Ok(())
        })?;
    }
}
