//! An extern as its kind sees it, and the call of its right side.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use crate::errors::{Errors, count};
use crate::pipeline::TableType;
use crate::syntax::Closure;
use crate::tokens::{Cursor, stream};

pub struct Extern<'a> {
    /// The kind's name.
    pub span: Span,
    pub is_async: bool,
    pub arguments: Vec<Argument<'a>>,
    pub results: &'a [TableType],
    /// What follows `=`, without the session. It is never empty.
    pub right: &'a [TokenTree],
    /// What follows `in`.
    pub session: Option<&'a [TokenTree]>,
}

pub struct Argument<'a> {
    /// For a plain value, also its variable.
    pub name: &'a Ident,
    /// Its name for the engine.
    pub outside: String,
    /// For a table, its number among the tables, and its type.
    pub table: Option<(usize, &'a TableType)>,
}

impl Extern<'_> {
    /// Statements that call the right side, and the variables that then hold its results.
    ///
    /// `table` writes the argument for a table, given its number. `wait` wraps the call of an `async fn`, to give its
    /// output. An `Err` ends the run.
    pub fn call(
        &self,
        table: &dyn Fn(usize, &TableType) -> TokenStream,
        wait: &dyn Fn(TokenStream) -> TokenStream,
        errors: &mut Errors,
    ) -> Option<(TokenStream, Vec<Ident>)> {
        // An error at a token with the user's own span shows no macro backtrace, but lints would see code that has it.
        let written = self.right[0].span();
        let span = Span::call_site().located_at(written);
        let closure = self.closure();
        let tables = self.arguments.iter().filter(|argument| argument.table.is_some()).count();
        let taken = closure.as_ref().map_or(self.arguments.len(), |closure| closure.parameters.len());
        if taken != self.arguments.len() && taken != tables {
            let names: Vec<_> = self.arguments.iter().map(|argument| argument.name.to_string()).collect();
            let (taken, names) = (count(taken, "argument"), names.join(", "));
            errors.at(written, format!("this closure takes {taken}; write `|{names}|`, or name only the tables"));
            return None;
        }
        let (mut names, mut code) = (Vec::new(), TokenStream::new());
        for Argument { name, table: declared, .. } in &self.arguments {
            if let Some((index, declared)) = declared {
                // With the name's own span, rustc would suggest a `&` in the signature.
                let local = format_ident!("__table{index}", span = Span::call_site().located_at(name.span()));
                let value = table(*index, declared);
                code.extend(quote!(let #local = #value;));
                names.push(local);
            } else if taken > tables {
                names.push((*name).clone());
            }
        }
        let right = stream(self.right);
        let call = if closure.is_some() {
            // The arguments come first, so that rustc knows their types in the closure's body.
            let types: Vec<_> = (0..taken).map(|index| format_ident!("A{index}")).collect();
            let inner: Vec<_> = (0..taken).map(|index| format_ident!("__argument{index}")).collect();
            code.extend(quote! {
                #[allow(clippy::too_many_arguments)]
                fn __apply<#(#types,)* R>(#(#inner: #types,)* f: impl ::core::ops::FnOnce(#(#types),*) -> R) -> R {
                    f(#(#inner),*)
                }
            });
            quote!(__apply(#(#names,)* #right))
        } else if Cursor::new(self.right, span).path().len() == self.right.len() {
            quote_spanned!(written=> #right(#(#names),*))
        } else {
            quote_spanned!(span=> (#right)(#(#names),*))
        };
        let call = if self.is_async { wait(call) } else { call };
        let results: Vec<_> =
            (0..self.results.len()).map(|index| format_ident!("__result{index}", span = written)).collect();
        let pattern = if let [only] = &results[..] { quote!(#only) } else { quote_spanned!(span=> (#(#results),*)) };
        code.extend(quote_spanned! {span=>
            let __outcome = #call;
            #[allow(unused_imports)]
            use __ex::{IsPlain as _, IsResult as _};
            let #pattern = (&__outcome).outcome_kind().settle(__outcome)?;
        });
        Some((code, results))
    }

    pub fn closure(&self) -> Option<Closure> {
        let mut cursor = Cursor::new(self.right, self.span);
        cursor.word("async");
        Closure::parse(cursor.rest)
    }
}

/// For a kind with no runtime of its own.
pub fn block_on(future: TokenStream) -> TokenStream {
    quote!(__ex::block_on(#future))
}
