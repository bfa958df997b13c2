//! A place in a list of tokens.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};

use super::list::generics_length;
use super::{as_group, is_punct, is_word, starts_with};

pub struct Cursor<'a> {
    pub rest: &'a [TokenTree],
    /// The token before `rest`: the place to say that something is missing.
    pub last: Span,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [TokenTree], before: Span) -> Self {
        Self { rest: tokens, last: before }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next token, or the last if there is none.
    pub fn span(&self) -> Span {
        self.rest.first().map_or(self.last, TokenTree::span)
    }

    pub fn take(&mut self, count: usize) -> &'a [TokenTree] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        self.last = match taken.last() {
            Some(TokenTree::Group(group)) => group.span_close(),
            Some(token) => token.span(),
            None => self.last,
        };
        taken
    }

    /// The tokens before the first place where `stop` holds for what is left.
    pub fn until(&mut self, stop: impl Fn(&[TokenTree]) -> bool) -> &'a [TokenTree] {
        self.take((0..self.rest.len()).find(|&index| stop(&self.rest[index..])).unwrap_or(self.rest.len()))
    }

    pub fn at_word(&self, word: &str) -> bool {
        self.rest.first().is_some_and(|token| is_word(token, word))
    }

    pub fn word(&mut self, word: &str) -> Option<Span> {
        self.at_word(word).then(|| self.take(1)[0].span())
    }

    pub fn symbol(&mut self, symbol: &str) -> Option<Span> {
        starts_with(self.rest, symbol).then(|| self.take(symbol.len())[0].span())
    }

    pub fn ident(&mut self) -> Option<&'a Ident> {
        let Some(TokenTree::Ident(ident)) = self.rest.first() else { return None };
        self.take(1);
        Some(ident)
    }

    pub fn group(&mut self, delimiter: Delimiter) -> Option<&'a Group> {
        let group = as_group(self.rest.first()?, delimiter)?;
        self.take(1);
        Some(group)
    }

    /// `a`, `a::b` or `::a::b`; no tokens if there is none.
    pub fn path(&mut self) -> &'a [TokenTree] {
        let mut length = if starts_with(self.rest, "::") { 2 } else { 0 };
        let mut complete = 0;
        while let Some(TokenTree::Ident(_)) = self.rest.get(length) {
            complete = length + 1;
            if !starts_with(&self.rest[complete..], "::") {
                break;
            }
            length = complete + 2;
        }
        self.take(complete)
    }

    /// A type, which ends at `,`, `=`, `;`, `in` or braces.
    pub fn ty(&mut self) -> &'a [TokenTree] {
        let mut length = 0;
        while let Some(token) = self.rest.get(length) {
            let ends = [',', '=', ';'].iter().any(|&punct| is_punct(token, punct))
                || is_word(token, "in")
                || as_group(token, Delimiter::Brace).is_some();
            if ends {
                break;
            }
            length += if is_punct(token, '<') { generics_length(&self.rest[length..]) } else { 1 };
        }
        self.take(length)
    }

    /// The brackets of each `#[…]`.
    pub fn attributes(&mut self) -> Vec<Group> {
        let mut attributes = Vec::new();
        while let [hash, TokenTree::Group(group), ..] = self.rest
            && is_punct(hash, '#')
            && group.delimiter() == Delimiter::Bracket
        {
            attributes.push(group.clone());
            self.take(2);
        }
        attributes
    }
}
