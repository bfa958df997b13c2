//! A closure: its parameters are read, and its body is left to rustc.

use proc_macro2::{Delimiter, Punct, Span, TokenTree};

use crate::tokens::{Cursor, Items, as_group, is_punct, split, starts_with};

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

    /// Where to point at the closure's result: the last method of a chain, or else the start of the body.
    pub fn result_span(&self) -> Span {
        let is_chain = self
            .body
            .iter()
            .all(|token| !matches!(token, TokenTree::Punct(punct) if "+-*/%&|=".contains(punct.as_char())));
        let method = self.body.windows(2).rfind(|pair| is_punct(&pair[0], '.')).map(|pair| &pair[1]);
        let is_call = self.body.last().is_some_and(|last| as_group(last, Delimiter::Parenthesis).is_some());
        method.filter(|_| is_chain && is_call).or(self.body.first()).map_or(self.span, TokenTree::span)
    }

    /// The operator or `.` that the body ends in, while it is still being typed.
    pub fn dangling(&self) -> Option<&Punct> {
        let [before @ .., TokenTree::Punct(last)] = &self.body[..] else { return None };
        let is_whole = match last.as_char() {
            '.' => before.last().is_some_and(|token| is_punct(token, '.')),
            '>' => before.iter().any(|token| is_punct(token, '<')),
            other => !"+-*/%&|^<=!".contains(other),
        };
        (!is_whole).then_some(last)
    }
}
