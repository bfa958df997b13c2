//! The values that are written in a closure. Generated inputs draw on them, to reach its branches.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::quote;

use crate::syntax::duration_nanos;
use crate::tokens::{Items, inside, is_punct, is_word, split};

#[derive(Default)]
struct Found {
    /// Each after a letter for its kind, and before a NUL.
    literals: String,
    constants: Vec<Ident>,
    /// Whether a constant may be out of reach outside the closure.
    has_items: bool,
}

/// The first two arguments of the runtime's `hints`.
pub fn hints(body: &[TokenTree]) -> TokenStream {
    let mut found = Found::default();
    found.add(body, false);
    let Found { literals, constants, has_items } = found;
    let constants = constants.iter().filter(|_| !has_items);
    quote!(#literals, &[#(&#constants),*])
}

impl Found {
    fn add(&mut self, tokens: &[TokenTree], in_macro: bool) {
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..index], &tokens[index + 1..]);
            match token {
                TokenTree::Group(group) => {
                    let arguments = inside(group);
                    self.push(before.last().and_then(|function| constructed(function, &arguments)));
                    let is_macro = matches!(before, [.., TokenTree::Ident(_), bang] if is_punct(bang, '!'));
                    self.add(&arguments, in_macro || is_macro || before.last().is_some_and(|hash| is_punct(hash, '#')));
                }
                TokenTree::Literal(literal) => self.push(hint(literal)),
                TokenTree::Ident(ident) if !in_macro && is_constant(ident, before, after) => {
                    self.constants.push(ident.clone())
                }
                _ => {
                    self.has_items |= ["const", "static", "use", "unsafe", "fn", "struct", "type"]
                        .iter()
                        .any(|word| is_word(token, word))
                }
            }
        }
    }

    fn push(&mut self, hint: Option<String>) {
        self.literals.extend(hint.map(|hint| hint.replace('\0', "") + "\0"));
    }
}

fn hint(literal: &Literal) -> Option<String> {
    Some(match (duration_nanos(&literal.to_string()), syn::Lit::new(literal.clone())) {
        (Some(nanos), _) => format!("d{nanos}"),
        (_, syn::Lit::Str(text)) => format!("t{}", text.value()),
        (_, syn::Lit::Char(text)) => format!("t{}", text.value()),
        (_, syn::Lit::ByteStr(bytes)) => format!("t{}", String::from_utf8_lossy(&bytes.value())),
        (_, syn::Lit::Int(number)) => format!("n{}", number.base10_digits()),
        (_, syn::Lit::Float(number)) => format!("n{}", number.base10_digits()),
        _ => return None,
    })
}

/// The value of `Decimal::new(4999, 2)` or `Date::from_ymd_opt(2027, 1, 31)`, which is how Rust spells those literals.
fn constructed(function: &TokenTree, arguments: &[TokenTree]) -> Option<String> {
    let is_date = is_word(function, "from_ymd_opt") || is_word(function, "with_ymd_and_hms");
    if !is_date && !is_word(function, "new") {
        return None;
    }
    let number = |tokens: &[TokenTree]| {
        tokens.iter().map(ToString::to_string).collect::<String>().replace('_', "").parse::<i64>().ok()
    };
    match split(arguments, Items::Expressions).into_iter().map(number).collect::<Option<Vec<_>>>()?[..] {
        [digits, places] => Some(format!("n{digits}e-{places}")),
        [year, month, day] if is_date => Some(format!("t{year:04}-{month:02}-{day:02}")),
        [year, month, day, hour, minute, second] if is_date => {
            Some(format!("t{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z"))
        }
        _ => None,
    }
}

/// Whether a name in capitals stands where only a value can. A type taken for one would not compile, so doubt means no.
fn is_constant(ident: &Ident, before: &[TokenTree], after: &[TokenTree]) -> bool {
    let name = ident.to_string();
    if name.len() < 3 || name.contains(char::is_lowercase) || !name.starts_with(char::is_uppercase) {
        return false;
    }
    let is_any = |token: &TokenTree, puncts: &str| puncts.chars().any(|punct| is_punct(token, punct));
    let ends_a_value = match after {
        [] => true,
        // The braces of an `if`, and not of a struct.
        [TokenTree::Group(group), ..] => {
            group.delimiter() == proc_macro2::Delimiter::Brace && before.iter().any(|token| is_word(token, "if"))
        }
        [next, ..] => is_any(next, ".,;&|+-*/%"),
    };
    let starts_a_value = match before {
        [] => after.first().is_none_or(|next| is_any(next, ".")),
        [.., TokenTree::Ident(left), less] if is_punct(less, '<') => !left.to_string().starts_with(char::is_uppercase),
        [.., first, second] if is_punct(second, '>') => !is_punct(first, '-'),
        [.., last] => is_any(last, "=+-*/%!"),
    };
    ends_a_value && starts_a_value
}
