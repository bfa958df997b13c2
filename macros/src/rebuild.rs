//! Lets rustc keep its work on the tests that an edit did not touch.
//!
//! A token that a macro makes carries the span of the whole macro call, so an edit anywhere in a block would change
//! every test of it. Here such tokens get the span of their test's name.

// The compiler's own types, since a wrapper for each token is slow in an unoptimised macro.
use proc_macro::{Group, Span, TokenStream, TokenTree};

/// `tokens`, with those that this macro call made moved to `home`.
pub fn rehomed(tokens: proc_macro2::TokenStream, home: proc_macro2::Span) -> proc_macro2::TokenStream {
    // Clippy and editors need to know what the user did not write.
    let is_rustc = std::env::current_exe().is_ok_and(|path| path.file_stem().is_some_and(|name| name == "rustc"));
    if !is_rustc {
        return tokens;
    }
    let call = Span::call_site();
    let moving = Move { line: call.line(), column: call.column(), file: call.file(), home: home.unwrap() };
    moving.all(tokens.into()).into()
}

/// Spans cannot be compared, so the call's is known by its position.
struct Move {
    line: usize,
    column: usize,
    file: String,
    home: Span,
}

impl Move {
    fn all(&self, tokens: TokenStream) -> TokenStream {
        let mut moved = Vec::new();
        for mut token in tokens {
            let span = if self.applies_to(&token) { self.home } else { token.span() };
            if let TokenTree::Group(group) = &token {
                token = Group::new(group.delimiter(), self.all(group.stream())).into();
            }
            token.set_span(span);
            moved.push(token);
        }
        moved.into_iter().collect()
    }

    fn applies_to(&self, token: &TokenTree) -> bool {
        let span = token.span();
        if span.line() != self.line || span.column() != self.column {
            return false;
        }
        // What a name means lies in its span, so only for names is it worth asking for the file.
        let TokenTree::Ident(name) = token else { return true };
        let name = name.to_string();
        name.starts_with("__") || (name != "$crate" && span.file() == self.file)
    }
}
