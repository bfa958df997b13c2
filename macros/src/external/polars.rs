//! `extern "polars"`: a table is a `LazyFrame` or a `DataFrame` of the user's own version of Polars.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use super::call::block_on;
use super::{Extern, Glue, Kind, manifest};
use crate::errors::Errors;
use crate::syntax::Closure;
use crate::tokens::{Cursor, Items, inside, is_punct, is_word, split};

pub const KIND: Kind = Kind {
    name: "polars",
    example: "jobs::dedupe",
    takes_session: false,
    names_tables: false,
    glue,
    bridge: Some(bridge),
};

fn glue(declared: &Extern<'_>, errors: &mut Errors) -> Option<Glue> {
    let polars = path(declared.span, errors)?;
    let setup = quote!(__ex::polars_bridge!(#polars); __ex::polars_glue!(#polars););
    let closure = declared.closure();
    let (mut run, mut arguments) = (TokenStream::new(), Vec::new());
    for (position, argument) in declared.arguments.iter().enumerate() {
        let Some((index, _)) = argument.table else { continue };
        let frame = format_ident!("__frame{index}");
        run.extend(quote!(let #frame = __frame(__run, #index)?;));
        let is_stated = closure.as_ref().is_none_or(|closure| {
            let position = if closure.parameters.len() == declared.arguments.len() { position } else { index };
            closure.parameters.get(position).is_none_or(|parameter| states_type(closure, parameter))
        });
        let span = Span::call_site().located_at(declared.right[0].span());
        arguments.push(if is_stated { quote_spanned!(span=> __Argument::of(&#frame)) } else { quote!(__lazy(#frame)) });
    }
    let (call, results) = declared.call(&|index, _| arguments[index].clone(), &block_on, errors)?;
    run.extend(call);
    for result in results {
        run.extend(quote!(__run.give(&[__ours(&__Frame::collected(#result)?)?]);));
    }
    Some(Glue { setup, run })
}

/// Whether the closure says which frame it wants: by a type, or by passing `parameter` straight to a function.
fn states_type(closure: &Closure, parameter: &[TokenTree]) -> bool {
    let Some(name) = parameter.last().filter(|_| !parameter.iter().any(|token| is_punct(token, ':'))) else {
        return true;
    };
    let mut body = Cursor::new(&closure.body, closure.span);
    let is_function = body.path().last().is_some_and(|function| !is_word(function, "Ok"));
    let arguments = body.group(Delimiter::Parenthesis).map(inside).unwrap_or_default();
    let is_passed = |argument: &&[TokenTree]| match argument {
        [passed] => is_word(passed, &name.to_string()),
        [borrow, passed] => is_punct(borrow, '&') && is_word(passed, &name.to_string()),
        _ => false,
    };
    is_function && split(&arguments, Items::Expressions).iter().any(is_passed)
}

fn bridge(span: Span, errors: &mut Errors) -> Option<TokenStream> {
    path(span, errors).map(|polars| quote!(__ex::polars_bridge!(#polars);))
}

fn path(span: Span, errors: &mut Errors) -> Option<TokenStream> {
    let found = manifest::find("polars", span);
    if found.is_none() {
        errors.at(span, manifest::missing("polars", "polars --features lazy"));
    }
    Some(found?.path)
}
