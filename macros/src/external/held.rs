//! The arguments of `table!` and `assert_table!`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use super::{KINDS, Kind};
use crate::errors::Errors;
use crate::lower::Lowering;
use crate::resolve::{Job, Known, Missing};
use crate::syntax::{Rules, TableSource};
use crate::tokens::{Cursor, Items, is_punct, is_word, split, stream};

pub struct Held<'a> {
    /// The kind's `__theirs` and `__ours`. `None` for "rows".
    pub bridge: Option<TokenStream>,
    /// The kind's name.
    pub span: Span,
    /// For `assert_table!`.
    pub actual: Option<&'a [TokenTree]>,
    /// No tokens, if none is named.
    pub schema: &'a [TokenTree],
    pub rows: Group,
    pub with: Option<Group>,
    pub rules: Rules,
}

pub fn expand(input: TokenStream) -> TokenStream {
    crate::suite::entry(&input).map_or_else(|error| error, |(known, tokens)| lower(&known, &tokens))
}

/// `tokens` are the macro's name, and then its arguments.
pub fn lower(known: &Known, tokens: &[TokenTree]) -> TokenStream {
    let mut errors = Errors::default();
    let held = Held::parse(tokens, &mut errors).filter(|_| errors.count() == 0);
    let Some(held) = held else { return errors.each().next().unwrap_or_default() };
    let mut missing = Missing::default();
    missing.need(known, held.schema);
    if !missing.is_empty() {
        return known.fetch(&missing, Job::HeldTable, &stream(tokens));
    }
    Lowering::new(known, &Ident::new("table", held.rows.span()), errors).held(&held)
}

impl<'a> Held<'a> {
    fn parse(tokens: &'a [TokenTree], errors: &mut Errors) -> Option<Self> {
        let mut cursor = Cursor::new(tokens, Span::call_site());
        let is_assertion = cursor.take(1).first().is_some_and(|name| is_word(name, "assert_table"));
        let (span, kind) = (cursor.span(), Kind::parse(&mut cursor, errors)?);
        let bridge = match kind.bridge {
            Some(bridge) => Some(bridge(span, errors)?),
            None if kind.name == "rows" => None,
            None => {
                let kinds = KINDS.iter().filter(|kind| kind.bridge.is_some()).map(|kind| format!("{:?}, ", kind.name));
                let kinds: String = kinds.collect();
                errors.at(span, format!("{:?} has no table that a test can hold; use {kinds}or \"rows\"", kind.name));
                return None;
            }
        };
        let held = Self::after_kind(&mut cursor, is_assertion, span, bridge, errors);
        if held.is_none() || !cursor.is_empty() {
            let usage = if is_assertion { "assert_table!(KIND, actual, " } else { "table!(KIND, " };
            let usage = usage.replace("KIND", &format!("{:?}", kind.name));
            errors.at(cursor.span(), format!("write `{usage}[(id, total), (1, 9.5)])`, or `Row = […]` for a schema"));
        }
        held
    }

    fn after_kind(
        cursor: &mut Cursor<'a>,
        is_assertion: bool,
        span: Span,
        bridge: Option<TokenStream>,
        errors: &mut Errors,
    ) -> Option<Self> {
        cursor.symbol(",")?;
        let mut actual = None;
        if is_assertion {
            let length = split(cursor.rest, Items::Expressions).first().map(|first| first.len());
            actual = Some(cursor.take(length.filter(|&length| length > 0)?));
            cursor.symbol(",")?;
        }
        let schema = cursor.path();
        if !schema.is_empty() {
            cursor.symbol("=")?;
        }
        crate::tokens::as_group(cursor.rest.first()?, Delimiter::Bracket)?;
        let TableSource::Written { rows, with } = TableSource::parse(cursor, errors)? else { return None };
        if cursor.rest.last().is_some_and(|last| is_punct(last, ',')) {
            cursor.rest = &cursor.rest[..cursor.rest.len() - 1];
        }
        let rules = if is_assertion { Rules::parse(cursor, errors) } else { Rules::default() };
        Some(Self { bridge, span, actual, schema, rows, with, rules })
    }
}
