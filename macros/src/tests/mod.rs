//! The macros on tokens, with no compiler. What rustc then says is in `ui-tests`.

#[cfg(feature = "files")]
mod files;
mod limits;
mod mutations;

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::tokens::{is_punct, is_word, stream};
use crate::{derive, pipeline, resolve, suite};

/// Does rustc's part: it expands the calls that fetch signatures, and remembers each companion macro.
#[derive(Default)]
struct Compiler {
    signatures: HashMap<String, TokenTree>,
}

impl Compiler {
    fn derive(&mut self, item: TokenStream) -> TokenStream {
        self.finish(derive::expand(item))
    }

    fn pipelines(&mut self, items: &TokenStream) -> TokenStream {
        self.finish(pipeline::expand(quote!(krate #items)))
    }

    fn tests(&mut self, tests: &TokenStream) -> TokenStream {
        self.finish(suite::expand(quote!(krate #tests)))
    }

    fn finish(&mut self, output: TokenStream) -> TokenStream {
        let tokens: Vec<_> = output.into_iter().collect();
        self.learn(&tokens);
        let mut expanded = Vec::new();
        for token in tokens {
            let TokenTree::Group(group) = &token else {
                expanded.push(token);
                continue;
            };
            match self.fetch(&mut expanded, group) {
                Some(resumed) => expanded.extend(self.finish(resumed)),
                None => expanded.push(Group::new(group.delimiter(), self.finish(group.stream())).into()),
            }
        }
        stream(&expanded)
    }

    /// Finds each `macro_rules! hidden { … "signature" }` and the `use hidden as name` after it.
    fn learn(&mut self, tokens: &[TokenTree]) {
        for (index, definition) in tokens.windows(4).enumerate().filter(|(_, at)| is_word(&at[0], "macro_rules")) {
            let hidden = definition[2].to_string();
            let import = tokens[index + 4..].windows(3).find(|at| is_word(&at[0], &hidden));
            if let (Some(import), Some(signature)) =
                (import, leaves(stream(&definition[3..])).into_iter().rfind(is_string))
            {
                self.signatures.insert(import[2].to_string(), signature);
            }
        }
    }

    /// If `group` is the input of a chain of companion macros, takes the call off `before` and gives its result.
    fn fetch(&self, before: &mut Vec<TokenTree>, group: &Group) -> Option<TokenStream> {
        let input: Vec<_> = group.stream().into_iter().collect();
        let last = input.iter().position(|token| token.to_string().replace(' ', "") == "{krate::__private::resume}")?;
        let (state, known) = input[last + 1..].split_first()?;
        let TokenTree::Group(paths) = Self::inside(state).swap_remove(2) else { return None };
        let paths: Vec<_> = paths.stream().into_iter().skip(known.len()).map(|path| path.to_string()).collect();
        let first: TokenStream = paths[0].trim_matches('"').parse().unwrap();
        before.truncate(before.len() - 1 - first.into_iter().count());
        let signatures: Option<Vec<_>> = paths.iter().map(|path| self.signatures.get(path.trim_matches('"'))).collect();
        Some(match signatures {
            Some(signatures) => resolve::resume(quote!(#state #(#known)* #(#signatures)*)),
            None => quote!(compile_error! { "cannot find macro" }),
        })
    }

    fn inside(token: &TokenTree) -> Vec<TokenTree> {
        crate::tokens::inside(crate::tokens::as_group(token, Delimiter::Brace).unwrap())
    }
}

fn is_string(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Literal(literal) if literal.to_string().starts_with('"'))
}

/// Every token but the brackets.
fn leaves(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) => leaves(group.stream()),
        leaf => vec![leaf],
    };
    tokens.into_iter().flat_map(open).collect()
}

/// The message of each error in an expansion.
fn errors(output: &TokenStream) -> Vec<String> {
    let tokens = leaves(output.clone());
    let calls = tokens.windows(3).filter(|at| is_word(&at[0], "compile_error") && is_punct(&at[1], '!'));
    calls.map(|at| at[2].to_string()).collect()
}

#[test]
fn a_half_typed_closure_keeps_its_tokens_and_their_places() {
    for body in ["name.", "name.st", "name.len() >", "name.starts_with()", "{ let n = name.; n }"] {
        let start = "test t { expect [(name), (\"a\")].filter(|name| ";
        let output = leaves(Compiler::default().tests(&format!("{start}{body}) succeeds; }}").parse().unwrap()));
        let placed = |token: &TokenTree| (token.to_string(), token.span().start().column);
        let typed = leaves(format!("{}{body}", " ".repeat(start.len())).parse().unwrap());
        let is_kept = |kept: &[TokenTree]| kept.iter().map(placed).eq(typed.iter().map(placed));
        assert!(output.windows(typed.len()).any(is_kept), "{body}");
    }
}
