//! What an `extern` has that another pipeline does not.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};

use super::{KINDS, Kind};
use crate::errors::{Errors, suggestion};
use crate::pipeline::TableType;
use crate::syntax::Encoding;
use crate::tokens::{Cursor, at_end, is_punct, is_word, name_of, stream};

/// `extern "kind"`, and perhaps `async`.
pub struct Head {
    /// `None` after a mistake.
    pub kind: Option<&'static Kind>,
    pub span: Span,
    pub is_async: bool,
    /// The parameters that have `#[schema(rename = "…")]`, with those names.
    pub renamed: Vec<(String, String)>,
}

impl Kind {
    /// The kind that the cursor's next token names.
    pub fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<&'static Self> {
        let (span, names) = (cursor.span(), KINDS.iter().map(|kind| kind.name));
        let listed: Vec<_> = names.clone().map(|name| format!("{name:?}")).collect();
        let listed = listed.join(", ");
        let token = cursor.rest.first().filter(|token| !is_word(token, "fn") && !is_word(token, "async"));
        let Some(token @ (TokenTree::Literal(_) | TokenTree::Ident(_))) = token else {
            errors.at(span, format!("expected a kind: one of {listed}"));
            return None;
        };
        cursor.take(1);
        let written = token.to_string();
        let name = written.trim_matches('"');
        let kind = KINDS.iter().find(|kind| kind.name == name);
        match kind {
            Some(_) if name == written => errors.at(span, format!("a kind is in quotes; write `{name:?}`")),
            Some(_) => {}
            None => errors.at(span, format!("there is no kind {written}{}\nkinds: {listed}", suggestion(name, names))),
        }
        kind
    }
}

impl Head {
    /// Reads what stands between the visibility and `fn`. `None` if this is no extern.
    pub fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        let early = cursor.word("async");
        if cursor.word("extern").is_none() {
            if let Some(span) = early {
                errors.at(span, "only an `extern` pipeline can be `async`; remove it");
            }
            return None;
        }
        let (span, kind) = (cursor.span(), Kind::parse(cursor, errors));
        let is_async = cursor.word("async").or(early).is_some();
        Some(Self { kind, span, is_async, renamed: Vec::new() })
    }

    /// Takes the attributes off a parameter.
    pub fn parameter<'a>(&mut self, tokens: &'a [TokenTree], errors: &mut Errors) -> &'a [TokenTree] {
        let mut cursor = Cursor::new(tokens, self.span);
        let attributes = cursor.attributes();
        let (encoding, rest) = (Encoding::parse(&attributes, errors), cursor.rest);
        let (Some(attribute), Some(kind)) = (attributes.first(), self.kind) else { return rest };
        if encoding.decimal.is_some() || encoding.nanos {
            errors.at(attribute.span(), "a parameter takes only `#[schema(rename = \"…\")]`; put this on a column");
        } else if encoding.rename.is_some() && !kind.names_tables {
            let message = format!("{:?} takes its arguments by position, so a name does nothing; remove it", kind.name);
            errors.at(attribute.span(), message);
        }
        self.renamed.extend(cursor.ident().map(name_of).zip(encoding.rename));
        rest
    }

    /// Reads `= …;`, and gives what stands between the two.
    pub fn right_side(&self, cursor: &mut Cursor<'_>, results: &[TableType], errors: &mut Errors) -> Option<Group> {
        if let Some(rest) = results.iter().find_map(TableType::rest) {
            let why = "an extern sees only its declared columns, so it cannot pass others through";
            errors.at(rest, format!("{why}; list the result's columns in place of `..`"));
        }
        let example = self.kind?.example;
        let span = if cursor.is_empty() || at_end(cursor.rest) { cursor.last } else { cursor.span() };
        let right = cursor.symbol("=").map(|_| cursor.until(at_end)).filter(|right| !right.is_empty());
        let Some(right) = right else {
            errors.at(span, format!("an extern has no body, but names the code that it runs: `= {example};`"));
            return None;
        };
        if cursor.symbol(";").is_none() {
            errors.at(cursor.last, "expected `;` after an extern");
        }
        let mut group = Group::new(Delimiter::Brace, stream(right));
        group.set_span(right[0].span());
        Some(group)
    }
}

/// The name by which the user's engine knows the parameter `name`.
pub fn outside_name(head: &Head, name: &Ident) -> String {
    let name = name_of(name);
    head.renamed.iter().find(|(parameter, _)| *parameter == name).map_or(name.clone(), |(_, outside)| outside.clone())
}

/// How many tokens the item at the start of `tokens` has, if it is an extern. Its right side may say `async`.
pub fn item_length(tokens: &[TokenTree]) -> Option<usize> {
    let mut cursor = Cursor::new(tokens, Span::call_site());
    cursor.until(|rest| is_word(&rest[0], "fn")).iter().find(|token| is_word(token, "extern"))?;
    cursor.take(1);
    let starts_item = |token| ["pub", "fn", "extern"].iter().any(|word| is_word(token, word)) || is_punct(token, '#');
    let length = cursor.rest.iter().position(|token| is_punct(token, ';') || starts_item(token));
    cursor.take(length.unwrap_or(usize::MAX));
    cursor.symbol(";");
    Some(tokens.len() - cursor.rest.len())
}
