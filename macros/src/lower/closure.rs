//! A user's closure as the body of a loop over one batch.

use proc_macro2::{Delimiter, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::relation::{Column, Relation, name_list};
use super::{Lowering, located};
use crate::syntax::Closure;
use crate::tokens::{Cursor, as_group, expression_text, is_punct, mentioned, name_of, stream};

/// A closure, ready to go into a loop.
pub struct Called {
    /// `&["a", "b"]`: the columns that it reads.
    pub inputs: TokenStream,
    pub columns: Vec<Column>,
    /// Binds its parameters to the cells of the current row.
    pub bindings: TokenStream,
    /// Its result.
    pub call: TokenStream,
    /// The variables that it may use.
    pub mentions: Vec<String>,
    /// Its literals, for generated inputs.
    pub hints: TokenStream,
}

impl Lowering<'_> {
    /// The closure that `tokens` should be. `example` shows one.
    pub(super) fn closure(
        &mut self,
        relation: &Relation,
        tokens: &[TokenTree],
        otherwise: Span,
        example: &str,
    ) -> Option<Closure> {
        let closure = Closure::parse(tokens);
        match &closure {
            Some(closure) if closure.body.is_empty() => self.errors.over(tokens, otherwise, "this closure has no body"),
            Some(_) => return closure,
            None if tokens.first().is_some_and(|first| is_punct(first, '|')) => {
                self.errors
                    .at(tokens[0].span(), format!("a second `|` ends a closure's parameters, as in `{example}`"));
            }
            None => {
                let message = match self.columns_in(relation, tokens) {
                    Some(columns) => {
                        format!(
                            "to read columns, write a closure that names them: `|{columns}| {}`",
                            expression_text(tokens)
                        )
                    }
                    None => format!("expected a closure whose parameters name columns, as in `{example}`"),
                };
                self.errors.over(tokens, otherwise, message);
            }
        }
        None
    }

    /// The closure's first `skipped` parameters are no columns, and are bound by the caller.
    pub(super) fn called(
        &mut self,
        relation: &Relation,
        closure: &Closure,
        skipped: usize,
        is_condition: bool,
    ) -> Called {
        let (mut columns, mut bindings) = (Vec::<Column>::new(), TokenStream::new());
        let (before, mut unbound) = (self.errors.count(), Vec::new());
        for parameter in &closure.parameters[skipped..] {
            let mut cursor = Cursor::new(parameter, closure.span);
            cursor.word("mut");
            let ident =
                cursor.ident().filter(|ident| *ident != "_" && (cursor.is_empty() || cursor.symbol(":").is_some()));
            let Some(ident) = ident else {
                self.errors.over(
                    parameter,
                    closure.span,
                    "a closure's parameters are the names of the columns that it reads, as in `|price, qty|`",
                );
                unbound.extend(super::bound_names(parameter));
                continue;
            };
            if columns.iter().any(|earlier| earlier.name == name_of(ident)) {
                self.errors.at(ident.span(), format!("column `{ident}` is named twice; remove one"));
                continue;
            }
            if self.is_taken_for_row(relation, closure, ident) {
                unbound.push(ident.clone());
                continue;
            }
            if !relation.is_unknown
                && relation.find(&name_of(ident)).is_none()
                && self.variable(&name_of(ident)).is_some()
            {
                self.errors.at(
                    ident.span(),
                    format!("`{ident}` is a plain value, not a column; the closure can use it without naming it here"),
                );
                unbound.push(ident.clone());
                continue;
            }
            let column = self.column(relation, ident);
            let (pattern, handle, index) =
                (stream(parameter), &column.handle, Literal::usize_unsuffixed(columns.len()));
            let arguments = quote!(__columns, #index, __output);
            let mut cell = quote_spanned!(ident.span()=> #handle.lend(#arguments));
            if !cursor.is_empty() {
                let ty = stream(cursor.rest);
                cell = quote_spanned!(ident.span()=> __pt::lent_as::<#ty, _>(#cell));
            }
            bindings.extend(quote!(let #pattern = #cell;));
            columns.push(column);
        }
        let bound: Vec<_> = closure.parameters.iter().flat_map(|parameter| super::bound_names(parameter)).collect();
        if self.errors.count() == before {
            unbound = self.check_body(relation, closure, &bound);
        } else {
            // Its body probably uses the columns that were meant.
            let mut unnamed = mentioned(&closure.body);
            unnamed.retain(|name| relation.find(name).is_some() && bound.iter().all(|bound| name_of(bound) != *name));
            unbound.extend(unnamed.iter().map(|name| crate::tokens::identifier(name, closure.span)));
        }
        let unknown = self.unknown();
        bindings.extend(quote!(#(let #unbound = #unknown;)*));
        let (call, mentions) = (self.call_of(closure, is_condition), captured(closure));
        Called {
            inputs: name_list(&columns),
            columns,
            bindings,
            call,
            mentions,
            hints: super::hints::hints(&closure.body),
        }
    }

    /// The closure's body as an expression, in which `return` and `?` still work.
    pub(super) fn call_of(&mut self, closure: &Closure, is_condition: bool) -> TokenStream {
        let mut body = self.rust(&closure.body);
        // All up to here is as for a whole closure, which is what an editor needs to complete this one.
        if let Some(last) = closure.dangling() {
            let message = format!("this closure is unfinished: nothing follows its `{}`", last.as_char());
            body.extend((last.as_char() == '.').then(|| quote!(unfinished(); use __pt::Unfinished as _;)));
            body.extend(syn::Error::new(last.span(), message).to_compile_error());
        }
        let output = match &closure.output[..] {
            [] if is_condition => quote_spanned!(closure.span=> -> ::core::primitive::bool),
            written => stream(written),
        };
        let is_block = matches!(&closure.body[..], [only] if as_group(only, Delimiter::Brace).is_some());
        if is_block { quote!((|| #output #body)()) } else { quote!((|| #output { #body })()) }
    }

    /// A `Kernel` that runs `code`, with its own copy of each variable in `mentions`.
    pub(super) fn kernel(&mut self, mentions: &[String], hints: &TokenStream, code: &TokenStream) -> Ident {
        self.needs_traits = true;
        let mut names: Vec<_> = mentions.iter().collect();
        names.sort();
        names.dedup();
        let mut variables = Vec::new();
        for name in names {
            let Some(variable) = self.variable(name) else { continue };
            let (name, holds_borrow) = (variable.name.clone(), variable.holds_borrow);
            if holds_borrow {
                let message = format!(
                    "a step's closure uses `{name}`, so the plan keeps a copy, which cannot borrow; write `String` for an inner `&str`"
                );
                self.errors.at(name.span(), message);
            }
            variables.push(name);
        }
        let kept: Vec<_> = variables.iter().map(|_| self.local("kept")).collect();
        let keep =
            variables.iter().map(|variable| quote_spanned!(variable.span()=> (&&__pt::Capture(&#variable)).keep()));
        self.bind(
            "kernel",
            quote!({
                #(#[allow(clippy::needless_borrow)] let #kept = #keep;)*
                __pt::kernel(__pt::hints(#hints, &[#(&#kept.value),*]), move |__columns, __output| {
                    #(let #variables = #kept.take();)*
                    #code
                    #(#kept.put_back(#variables);)*
                })
            }),
        )
    }

    /// A kernel that runs `code` for each row, where the closure's parameters are bound.
    pub(super) fn row_kernel(&mut self, called: &Called, code: &TokenStream) -> Ident {
        let bindings = &called.bindings;
        self.kernel(&called.mentions, &called.hints, &quote!(while __output.advance() { #bindings #code }))
    }

    /// A `Function` with one `bool` output.
    pub(super) fn predicate(
        &mut self,
        relation: &Relation,
        tokens: &[TokenTree],
        otherwise: Span,
        site: &TokenStream,
    ) -> TokenStream {
        let Some(closure) = self.closure(relation, tokens, otherwise, "|qty| qty > 0") else {
            return self.stand_in();
        };
        let called = self.called(relation, &closure, 0, true);
        let Called { inputs, call, .. } = &called;
        let kernel = self.row_kernel(&called, &quote!(let __holds = #call; __output.put_bool(__holds);));
        quote!(#kernel.predicate(#site, #inputs))
    }

    /// Stores the variable `value` as the kernel's output number `index`. With no `stated` handle, the value gives
    /// the column its type. Returns the column's handle, and the code.
    pub(super) fn store(
        &mut self,
        index: usize,
        value: &Ident,
        name: &str,
        stated: Option<Ident>,
    ) -> (Ident, TokenStream) {
        let span = value.span();
        self.infers_a_type = true;
        let inferred = self.bind("column", quote!(__pt::Col::new()));
        let hint = stated.as_ref().map(|stated| quote!((&&&__pt::Stated(#stated, &#value)).settle();));
        let (index, column) = (Literal::usize_unsuffixed(index), located(&inferred, span));
        let put = quote_spanned!(span=> put(#index, #column, &#value));
        let check = stated.as_ref().map(|stated| agreement("gives_stated", name, span, &inferred, &quote!(#stated)));
        (stated.unwrap_or(inferred), quote!(#hint (&&__pt::Number(&#value)).settle(); __output.#put; #check))
    }
}

/// The variables from outside that a closure may use.
pub fn captured(closure: &Closure) -> Vec<String> {
    let bound = closure.parameters.iter().flat_map(|parameter| super::bound_names(parameter));
    let bound: Vec<_> = bound.map(|name| name_of(&name)).collect();
    mentioned(&closure.body).into_iter().filter(|name| !bound.contains(name)).collect()
}

/// Has rustc apply one of the runtime's rules to two handles, and name `column` if they break it.
pub fn agreement(rule: &str, column: &str, span: Span, this: &Ident, other: &TokenStream) -> TokenStream {
    let (rule, name, this) =
        (Ident::new(rule, span), crate::tokens::identifier(column, Span::call_site()), located(this, span));
    let check = quote_spanned!(span=> __pt::#rule::<#name, _, _>(#this, __other));
    let other_name = Ident::new("__other", span);
    quote!(if false { let #other_name = #other; { #[allow(non_camel_case_types, clippy::all, clippy::pedantic)] enum #name {} #check; } })
}
