//! A closure: its parameters are read, and its body is left to rustc.

use proc_macro2::{Span, TokenTree};

use crate::tokens::{Cursor, Items, is_punct, split, starts_with};

pub struct Closure {
    pub span: Span,
    pub parameters: Vec<Vec<TokenTree>>,
    /// `-> Type`, if it is written.
    pub output: Vec<TokenTree>,
    pub body: Vec<TokenTree>,
}

impl Closure {
    /// `None` if `tokens` are no closure.
    pub fn parse(tokens: &[TokenTree]) -> Option<Self> {
        let mut cursor = Cursor::new(tokens, tokens.first()?.span());
        cursor.word("move");
        let span = cursor.symbol("|")?;
        let parameters = cursor.until(|rest| is_punct(&rest[0], '|'));
        cursor.symbol("|")?;
        let output = if starts_with(cursor.rest, "->") { cursor.take(cursor.rest.len() - 1) } else { &[] };
        Some(Self {
            span,
            parameters: split(parameters, Items::Declarations).into_iter().map(<[_]>::to_vec).collect(),
            output: output.to_vec(),
            body: cursor.rest.to_vec(),
        })
    }

    /// Where to point at the closure's result.
    pub fn result_span(&self) -> Span {
        self.body.first().map_or(self.span, TokenTree::span)
    }
}
