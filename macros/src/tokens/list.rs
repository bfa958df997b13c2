//! Splitting a list at its commas.

use proc_macro2::{Delimiter, Span, TokenTree};

use super::{Cursor, is_punct, is_word, starts_with};

/// How the items of a list are written, which decides whether a `<` hides the commas after it.
#[derive(Clone, Copy, PartialEq)]
pub enum Items {
    Expressions,
    /// `name: Type`, perhaps followed by `= expression` or `in expression`.
    Declarations,
}

/// The items between commas. Those in a closure's parameters and in generic arguments do not count.
pub fn split(tokens: &[TokenTree], items: Items) -> Vec<&[TokenTree]> {
    let mut parts = Vec::new();
    let mut rest = tokens;
    while !rest.is_empty() {
        let start = if items == Items::Declarations { declaration_length(rest) } else { 0 };
        let end = start + expression_length(&rest[start..]);
        parts.push(&rest[..end]);
        rest = rest.get(end + 1..).unwrap_or(&[]);
    }
    parts
}

/// How many tokens make up a leading `name: Type`.
fn declaration_length(tokens: &[TokenTree]) -> usize {
    let mut cursor = Cursor::new(tokens, Span::call_site());
    cursor.attributes();
    cursor.word("mut");
    let is_named = cursor.ident().is_some() || cursor.group(Delimiter::Parenthesis).is_some();
    if is_named && cursor.symbol(":").is_some() {
        cursor.ty();
        return tokens.len() - cursor.rest.len();
    }
    0
}

/// The length of `<…>` at the start of `tokens`.
pub fn generics_length(tokens: &[TokenTree]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        depth += usize::from(is_punct(token, '<'));
        depth -= usize::from(is_punct(token, '>') && !is_punct(&tokens[index - 1], '-'));
        if depth == 0 {
            return index + 1;
        }
    }
    1
}

fn expression_length(tokens: &[TokenTree]) -> usize {
    let mut index = 0;
    let mut wants_operand = true;
    while let Some(token) = tokens.get(index) {
        let rest = &tokens[index..];
        let length = match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ',' => break,
                '|' if wants_operand => {
                    rest[1..].iter().position(|token| is_punct(token, '|')).map_or(1, |end| end + 2)
                }
                '|' if starts_with(rest, "||") => 2,
                '<' if starts_with(rest, "<<") && !wants_operand => 2,
                '<' if wants_operand => generics_length(rest),
                '-' if starts_with(rest, "->") => {
                    let mut cursor = Cursor::new(&rest[2..], punct.span());
                    2 + cursor.ty().len()
                }
                _ => 1,
            },
            _ => 1,
        };
        wants_operand = match token {
            TokenTree::Punct(punct) => punct.as_char() != '?',
            _ => is_word(token, "move") || is_word(token, "return"),
        };
        index += length;
    }
    index.min(tokens.len())
}
