//! Fragments that a user's `macro_rules!` passes in.

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};

use super::{as_group, inside, is_punct, is_word, starts_with};

/// The tokens of `stream`, without the invisible brackets that `macro_rules!` puts around a fragment. Where they
/// decide precedence they become parentheses, since rustc ignores those that a procedural macro hands back.
pub fn trees(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens = Vec::new();
    let mut rest = stream.into_iter().peekable();
    while let Some(token) = rest.next() {
        let Some(fragment) = as_group(&token, Delimiter::None) else {
            tokens.push(token);
            continue;
        };
        let inner = inside(fragment);
        if has_operator(&inner) && is_operand(&tokens, rest.peek()) {
            let mut parentheses = Group::new(Delimiter::Parenthesis, inner.into_iter().collect());
            parentheses.set_span(Span::call_site().located_at(fragment.span()));
            tokens.push(parentheses.into());
        } else {
            tokens.extend(inner);
        }
    }
    tokens
}

/// Whether `tokens` are an expression that an operator beside it could split.
fn has_operator(tokens: &[TokenTree]) -> bool {
    let is_generic_type = tokens.last().is_some_and(|last| is_punct(last, '>'));
    let is_operator = |(index, token): (usize, &TokenTree)| match token {
        TokenTree::Punct(punct) => !".:'".contains(punct.as_char()) || starts_with(&tokens[index..], ".."),
        _ => ["as", "if", "match"].iter().any(|word| is_word(token, word)),
    };
    !is_generic_type && tokens.iter().enumerate().any(is_operator)
}

/// Whether what stands between `before` and `next` has an operator on either side.
fn is_operand(before: &[TokenTree], next: Option<&TokenTree>) -> bool {
    let follows_operator = match before {
        [.., TokenTree::Punct(first), last] if first.spacing() == Spacing::Joint && is_punct(last, '=') => true,
        [.., TokenTree::Punct(last)] => !",;:=".contains(last.as_char()),
        _ => false,
    };
    follows_operator
        || next.is_some_and(|next| match next {
            TokenTree::Punct(punct) => !",;".contains(punct.as_char()),
            TokenTree::Group(group) => matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket),
            _ => is_word(next, "as"),
        })
}
