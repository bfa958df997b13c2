//! Reading token trees by hand. syn would take `("a")` for an expression and `f == […]` for a comparison, and would
//! give up on a closure that is half typed.

mod cursor;
mod fragment;
mod list;

pub use cursor::Cursor;
pub use fragment::trees;
pub use list::{Items, split};
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

/// How deep brackets may nest inside a macro.
pub const MAX_DEPTH: usize = 64;

pub fn inside(group: &Group) -> Vec<TokenTree> {
    trees(group.stream())
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// An expression as one line, for a message.
pub fn expression_text(tokens: &[TokenTree]) -> String {
    stream(tokens).to_string().replace('\n', " ")
}

/// A type or a path as short text.
pub fn text(tokens: &[TokenTree]) -> String {
    [(" :: ", "::"), (" < ", "<"), (" >", ">"), (" ,", ","), ("& ", "&")]
        .iter()
        .fold(expression_text(tokens), |text, (loose, tight)| text.replace(loose, tight))
}

/// The first bracket that nests deeper than [`MAX_DEPTH`].
pub fn too_deep(tokens: &TokenStream) -> Option<Span> {
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(tokens) = open.last_mut() {
        match tokens.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_DEPTH => return Some(group.span_open()),
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    None
}

pub fn is_punct(token: &TokenTree, punct: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == punct)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(found) if found == word)
}

pub fn as_group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// An identifier's text, without `r#`.
pub fn name_of(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map_or(name.clone(), str::to_owned)
}

/// `name` as an identifier, even if it is a keyword.
pub fn identifier(name: &str, span: Span) -> Ident {
    match name {
        "_" | "self" | "Self" | "super" | "crate" => Ident::new(&format!("{name}_"), span),
        _ => Ident::new_raw(name, span),
    }
}

/// Whether `tokens` start with the operator `symbol`, and not with a longer one such as `==` for `=`.
pub fn starts_with(tokens: &[TokenTree], symbol: &str) -> bool {
    let length = symbol.len();
    if tokens.len() < length || !symbol.chars().zip(tokens).all(|(punct, token)| is_punct(token, punct)) {
        return false;
    }
    let is_joint = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
    let longer = match symbol {
        "=" => "=>",
        ":" => ":",
        "." => ".",
        _ => "",
    };
    let runs_on = tokens.get(length).is_some_and(|next| longer.chars().any(|punct| is_punct(next, punct)));
    tokens[..length - 1].iter().all(is_joint) && !(runs_on && is_joint(&tokens[length - 1]))
}

/// Whether `item` is just `..`.
pub fn is_rest(item: &[TokenTree]) -> bool {
    item.len() == 2 && starts_with(item, "..")
}

/// Whether `rest` is at the `;` that ends a statement.
pub fn at_end(rest: &[TokenTree]) -> bool {
    is_punct(&rest[0], ';')
}

/// Whether `tokens` start with `name!(…)`.
pub fn is_macro_call(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(_), bang, TokenTree::Group(_), ..] if is_punct(bang, '!'))
}

/// Whether an attribute's brackets start with `name`.
pub fn is_attribute(attribute: &Group, name: &str) -> bool {
    inside(attribute).first().is_some_and(|token| is_word(token, name))
}

/// Every name in `tokens` that may be a variable, in format strings too.
pub fn mentions(tokens: &[TokenTree], names: &mut Vec<String>) {
    for (index, token) in tokens.iter().enumerate() {
        let after = |back: usize, punct| index >= back && is_punct(&tokens[index - back], punct);
        match token {
            TokenTree::Ident(_) if (after(1, '.') && !after(2, '.')) || (after(1, ':') && after(2, ':')) => {}
            TokenTree::Ident(ident) => names.push(name_of(ident)),
            TokenTree::Group(group) => mentions(&inside(group), names),
            TokenTree::Literal(literal) => {
                for placeholder in literal.to_string().replace("{{", "").split('{').skip(1) {
                    let placeholder = placeholder.split('}').next().unwrap_or("");
                    let words = placeholder.split(|c: char| !c.is_alphanumeric() && c != '_');
                    names.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
                }
            }
            TokenTree::Punct(_) => {}
        }
    }
}

pub fn mentioned(tokens: &[TokenTree]) -> Vec<String> {
    let mut names = Vec::new();
    mentions(tokens, &mut names);
    names
}
