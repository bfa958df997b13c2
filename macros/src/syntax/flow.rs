//! A flow: a source, and steps on it.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};

use super::TableSource;
use crate::errors::Errors;
use crate::tokens::{Cursor, inside, is_punct};

pub struct Flow {
    pub span: Span,
    pub source: Source,
    pub steps: Vec<Step>,
}

pub enum Source {
    Name(Ident),
    Table(TableSource),
    Call {
        path: Vec<TokenTree>,
        arguments: Group,
    },
    /// Stands in for a mistake that has been reported.
    Broken,
}

#[derive(Clone)]
pub struct Step {
    pub name: Ident,
    pub arguments: Group,
}

impl Step {
    /// Whether the first argument is another flow.
    pub fn takes_flow(&self) -> bool {
        let name = self.name.to_string();
        name == "union" || crate::lower::is_join(&name)
    }
}

impl Flow {
    pub fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Self {
        let span = cursor.span();
        let mut flow = match cursor.group(Delimiter::Parenthesis) {
            Some(inner) => Self::parse_all(&inside(inner), inner.span(), errors),
            None => Self { span, source: source(cursor, errors), steps: Vec::new() },
        };
        while let Some(dot) = cursor.symbol(".") {
            // A keyword here is the start of what follows a step that is yet to be typed.
            let is_keyword = ["expect", "given", "flow", "let"].iter().any(|word| cursor.at_word(word));
            let name = if is_keyword { None } else { cursor.ident() };
            match (name, cursor.group(Delimiter::Parenthesis)) {
                (Some(name), Some(arguments)) => {
                    flow.steps.push(Step { name: name.clone(), arguments: arguments.clone() });
                    continue;
                }
                (Some(name), None) => errors.at(
                    name.span(),
                    format!("a step takes parentheses: `.{name}(…)`; to keep one column, write `.select({name})`"),
                ),
                (None, _) => {
                    errors.at(dot, "expected a step after `.`, such as `.map(…)`, `.filter(…)` or `.group_by(…)`")
                }
            }
            return flow.broken(cursor);
        }
        flow
    }

    /// A flow that is all of `tokens`.
    pub fn parse_all(tokens: &[TokenTree], otherwise: Span, errors: &mut Errors) -> Self {
        let mut cursor = Cursor::new(tokens, otherwise);
        let flow = Self::parse(&mut cursor, errors);
        if cursor.is_empty() || flow.is_broken() {
            return flow;
        }
        errors.at(cursor.span(), "expected `.` and a step, or the end of the flow");
        flow.broken(&mut cursor)
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.source, Source::Broken)
    }

    fn broken(self, cursor: &mut Cursor<'_>) -> Self {
        cursor.until(|rest| is_punct(&rest[0], ';'));
        Self { source: Source::Broken, steps: Vec::new(), ..self }
    }
}

fn source(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Source {
    if let Some(table) = TableSource::parse(cursor, errors) {
        return Source::Table(table);
    }
    let span = cursor.span();
    match (cursor.path(), cursor.group(Delimiter::Parenthesis)) {
        (path @ [_, ..], Some(arguments)) => Source::Call { path: path.to_vec(), arguments: arguments.clone() },
        ([TokenTree::Ident(name)], None) if !cursor.rest.first().is_some_and(|next| is_punct(next, '!')) => {
            Source::Name(name.clone())
        }
        _ => {
            errors.at(
                span,
                "expected a flow: the name of a `given` or `flow`, a table in `[…]`, or a call of a pipeline",
            );
            cursor.until(|rest| is_punct(&rest[0], ';'));
            Source::Broken
        }
    }
}
