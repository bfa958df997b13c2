//! A value whose literals take their type from where it goes: a cell, an argument, or a typed `let`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};

use crate::tokens::{Cursor, Items, inside, is_punct, is_word, split, starts_with};

#[derive(Clone)]
pub enum Cell {
    Null(Span),
    /// `_`
    Anything(Span),
    Bool(TokenTree),
    /// With its sign.
    Integer(Vec<TokenTree>),
    /// Its digits, and its tokens.
    Fraction(String, Vec<TokenTree>),
    Text(TokenTree),
    Bytes(TokenTree),
    /// In nanoseconds.
    Duration(i128, Span),
    /// `Some(…)`
    Present(Box<Cell>, Span),
    List(Vec<Cell>, Span),
    Map(Vec<(Cell, Cell)>, Span),
    Struct {
        path: Vec<TokenTree>,
        fields: Vec<(Ident, Cell)>,
        rest: Vec<TokenTree>,
        span: Span,
    },
    Rust(Vec<TokenTree>),
}

/// The length of a literal such as `30s` or `1.5h`.
pub fn duration_nanos(literal: &str) -> Option<i128> {
    const SECOND: i128 = 1_000_000_000;
    let literal = literal.replace('_', "");
    let (number, unit) = literal.split_at(literal.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let unit = match unit {
        "ns" => 1,
        "us" => 1000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3600 * SECOND,
        "d" => 86_400 * SECOND,
        _ => return None,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let scaled = format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(unit)?;
    let divisor = 10_i128.checked_pow(fraction.len().try_into().ok()?)?;
    (scaled % divisor == 0).then_some(scaled / divisor)
}

impl Cell {
    /// `tokens` are not empty.
    pub fn parse(tokens: &[TokenTree]) -> Self {
        Self::literal(tokens).unwrap_or_else(|| Self::Rust(tokens.to_vec()))
    }

    fn literal(tokens: &[TokenTree]) -> Option<Self> {
        match tokens {
            [token @ TokenTree::Ident(ident)] => match ident.to_string().as_str() {
                "null" | "None" => Some(Self::Null(ident.span())),
                "_" => Some(Self::Anything(ident.span())),
                "true" | "false" => Some(Self::Bool(token.clone())),
                _ => None,
            },
            [token @ TokenTree::Literal(literal)] => match literal.to_string() {
                text if text.starts_with(['"', 'r']) => Some(Self::Text(token.clone())),
                text if text.starts_with("b\"") || text.starts_with("br") => Some(Self::Bytes(token.clone())),
                text => Self::number(&text, tokens),
            },
            [sign, TokenTree::Literal(literal)] if is_punct(sign, '-') => Self::number(&format!("-{literal}"), tokens),
            [TokenTree::Group(group)] if group.delimiter() == Delimiter::Bracket => Self::list(group),
            [name, bang, TokenTree::Group(group)] if is_word(name, "vec") && is_punct(bang, '!') => Self::list(group),
            [TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => Self::map(group),
            [name, TokenTree::Group(group)] if is_word(name, "Some") && group.delimiter() == Delimiter::Parenthesis => {
                let inner = inside(group);
                (!inner.is_empty()).then(|| Self::Present(Box::new(Self::parse(&inner)), name.span()))
            }
            [path @ .., TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => {
                Self::structure(path, group)
            }
            _ => None,
        }
    }

    fn number(literal: &str, tokens: &[TokenTree]) -> Option<Self> {
        let magnitude = literal.trim_start_matches('-');
        if !magnitude.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        if let Some(nanos) = duration_nanos(magnitude) {
            let nanos = if literal.starts_with('-') { -nanos } else { nanos };
            return Some(Self::Duration(nanos, tokens[tokens.len() - 1].span()));
        }
        let is_hexadecimal = magnitude.strip_prefix("0x").is_some_and(|digits| !digits.contains(['i', 'u']));
        if is_hexadecimal || magnitude.chars().all(|c| c.is_ascii_digit() || "_bo".contains(c)) {
            return Some(Self::Integer(tokens.to_vec()));
        }
        // What is left has a fraction, an exponent or a suffix. With a suffix it is a Rust expression.
        let digits = literal.replace('_', "");
        digits.parse::<f64>().is_ok().then(|| Self::Fraction(digits, tokens.to_vec()))
    }

    fn list(group: &Group) -> Option<Self> {
        let tokens = inside(group);
        let items = split(&tokens, Items::Expressions);
        let is_plain = !tokens.iter().any(|token| is_punct(token, ';')) && items.iter().all(|item| !item.is_empty());
        is_plain.then(|| Self::List(items.into_iter().map(Self::parse).collect(), group.span()))
    }

    fn map(group: &Group) -> Option<Self> {
        let tokens = inside(group);
        let entry = |entry: &[TokenTree]| {
            let is_colon = |index: usize| starts_with(&entry[index..], ":") && !is_punct(&entry[index - 1], ':');
            let colon = (1..entry.len().saturating_sub(1)).find(|&index| is_colon(index))?;
            (!entry.iter().any(|token| is_punct(token, ';')))
                .then(|| (Self::parse(&entry[..colon]), Self::parse(&entry[colon + 1..])))
        };
        Some(Self::Map(split(&tokens, Items::Expressions).into_iter().map(entry).collect::<Option<_>>()?, group.span()))
    }

    fn structure(path: &[TokenTree], group: &Group) -> Option<Self> {
        let is_keyword = ["unsafe", "const", "loop", "async"].iter().any(|word| is_word(&path[0], word));
        if is_keyword || Cursor::new(path, group.span()).path().len() != path.len() {
            return None;
        }
        let tokens = inside(group);
        let (mut fields, mut rest) = (Vec::new(), Vec::new());
        for field in split(&tokens, Items::Expressions) {
            match field {
                [TokenTree::Ident(name)] => fields.push((name.clone(), Self::Rust(field.to_vec()))),
                [TokenTree::Ident(name), colon, value @ ..] if is_punct(colon, ':') && !value.is_empty() => {
                    fields.push((name.clone(), Self::parse(value)));
                }
                _ if starts_with(field, "..") => rest = field.to_vec(),
                _ => return None,
            }
        }
        Some(Self::Struct { path: path.to_vec(), fields, rest, span: path[0].span() })
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Bool(token) | Self::Text(token) | Self::Bytes(token) => token.span(),
            Self::Integer(tokens) | Self::Fraction(_, tokens) => tokens[tokens.len() - 1].span(),
            Self::Rust(tokens) => tokens[0].span(),
            Self::Null(span)
            | Self::Anything(span)
            | Self::Duration(_, span)
            | Self::Present(_, span)
            | Self::List(_, span)
            | Self::Map(_, span)
            | Self::Struct { span, .. } => *span,
        }
    }

    /// The variable that is the whole of this cell.
    pub fn as_name(&self) -> Option<&Ident> {
        match self {
            Self::Rust(tokens) => match &tokens[..] {
                [TokenTree::Ident(name)] => Some(name),
                _ => None,
            },
            _ => None,
        }
    }
}
