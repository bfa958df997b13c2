//! A user's closure as the body of a loop over one batch.

use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::relation::{Column, Relation, name_list};
use super::{Lowering, located};
use crate::syntax::Closure;
use crate::tokens::{Cursor, mentioned, name_of, stream, text};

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
    pub hints: String,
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
            None => {
                let message = match self.columns_in(relation, tokens) {
                    Some(columns) => {
                        format!("to read columns, write a closure that names them: `|{columns}| {}`", text(tokens))
                    }
                    None => format!("expected a closure whose parameters name columns, as in `{example}`"),
                };
                self.errors.over(tokens, otherwise, message);
            }
        }
        None
    }

    /// The columns that `tokens` use as if they were variables, as a closure's parameters.
    pub(super) fn columns_in(&mut self, relation: &Relation, tokens: &[TokenTree]) -> Option<String> {
        let used = variables(tokens);
        let columns = relation
            .names()
            .into_iter()
            .filter(|&name| used.iter().any(|word| word == name) && self.variable(name).is_none());
        Some(columns.collect::<Vec<_>>().join(", ")).filter(|columns| !columns.is_empty())
    }

    /// The closure's first `skipped` parameters are no columns, and are bound by the caller.
    pub(super) fn called(
        &mut self,
        relation: &Relation,
        closure: &Closure,
        skipped: usize,
        result: Option<TokenStream>,
    ) -> Called {
        let (mut columns, mut bindings) = (Vec::<Column>::new(), TokenStream::new());
        let before = self.errors.count();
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
                continue;
            };
            if columns.iter().any(|earlier| earlier.name == name_of(ident)) {
                self.errors.at(ident.span(), format!("column `{ident}` is named twice; remove one"));
                continue;
            }
            let column = self.column(relation, ident);
            let (pattern, handle, index) =
                (stream(parameter), &column.handle, Literal::usize_unsuffixed(columns.len()));
            let cell = quote_spanned!(ident.span()=> #handle.lend);
            bindings.extend(quote!(let #pattern = #cell(__columns, #index, __output.row());));
            columns.push(column);
        }
        let mut mentions = mentioned(&closure.body);
        let bound: Vec<_> = closure
            .parameters
            .iter()
            .flat_map(|parameter| super::bound_names(parameter))
            .map(|name| name_of(&name))
            .collect();
        mentions.retain(|name| !bound.contains(name));
        if self.errors.count() > before {
            // Its body probably uses the columns that were meant.
            let unknown = self.unknown();
            for name in mentions.iter().filter(|name| relation.find(name).is_some()) {
                let name = crate::tokens::identifier(name, self.anchor);
                bindings.extend(quote!(#[allow(unused_variables)] let #name = #unknown;));
            }
        }
        let body = self.rust(&closure.body);
        let call = match (&closure.output[..], result) {
            ([], None) => quote!((|| { #body })()),
            ([], Some(result)) => quote!((|| -> #result { #body })()),
            (output, _) => {
                let output = stream(output);
                quote!((|| #output #body)())
            }
        };
        Called {
            inputs: name_list(&columns),
            columns,
            bindings,
            call,
            mentions,
            hints: super::generated::hints(&closure.body),
        }
    }

    /// A `Kernel` that runs `code`, with its own copy of each variable in `mentions`.
    pub(super) fn kernel(&mut self, mentions: &[String], hints: &str, code: &TokenStream) -> Ident {
        let mut names: Vec<_> = mentions.iter().collect();
        names.sort();
        names.dedup();
        let variables: Vec<_> = names.into_iter().filter_map(|name| Some(self.variable(name)?.name.clone())).collect();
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
            let unknown = self.unknown();
            return quote!(#unknown);
        };
        let called = self.called(relation, &closure, 0, Some(quote!(::core::primitive::bool)));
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
        let inferred = self.bind("column", quote!(__pt::Col::new()));
        let hint = stated.as_ref().map(|stated| quote!((&&&__pt::Stated(#stated, &#value)).settle();));
        let (index, column) = (Literal::usize_unsuffixed(index), located(&inferred, span));
        let put = quote_spanned!(span=> put(#index, #column, &#value));
        let check = stated.as_ref().map(|stated| agreement("gives_stated", name, span, &inferred, &quote!(#stated)));
        (stated.unwrap_or(inferred), quote!(#hint (&&__pt::Number(&#value)).settle(); __output.#put; #check))
    }
}

/// Has rustc apply one of the runtime's rules to two handles, and name `column` if they break it.
pub fn agreement(rule: &str, column: &str, span: Span, this: &Ident, other: &TokenStream) -> TokenStream {
    let (rule, name, this) =
        (Ident::new(rule, span), crate::tokens::identifier(column, Span::call_site()), located(this, span));
    let check = quote_spanned!(span=> __pt::#rule::<#name, _, _>(#this, __other));
    let other_name = Ident::new("__other", span);
    quote!({ let #other_name = #other; { #[allow(non_camel_case_types, clippy::all, clippy::pedantic)] enum #name {} #check; } })
}

/// The names in `tokens` that stand alone, and so are neither functions, macros nor parts of a path.
fn variables(tokens: &[TokenTree]) -> Vec<String> {
    use crate::tokens::{inside, is_punct, starts_with};
    let mut names = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (index.checked_sub(1).map(|index| &tokens[index]), &tokens[index + 1..]);
        match token {
            TokenTree::Group(group) => names.extend(variables(&inside(group))),
            TokenTree::Ident(ident) => {
                let is_member = before.is_some_and(|before| {
                    is_punct(before, '.') || (index > 1 && starts_with(&tokens[index - 2..], "::"))
                });
                let is_called = matches!(after.first(), Some(TokenTree::Group(group)) if group.delimiter() == proc_macro2::Delimiter::Parenthesis);
                let is_macro = after.first().is_some_and(|next| is_punct(next, '!')) && !starts_with(after, "!=");
                if !(is_member || is_called || is_macro || after.first().is_some_and(|next| is_punct(next, ':'))) {
                    names.push(name_of(ident));
                }
            }
            _ => {}
        }
    }
    names
}
