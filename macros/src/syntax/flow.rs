//! A flow: a source, and steps on it.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};

use super::TableSource;
use crate::errors::Errors;
use crate::tokens::{Cursor, at_end, inside, is_macro_call, starts_with};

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
        if let Some(borrow) = cursor.symbol("&") {
            errors.at(borrow, "a table can be used again and again with no `&`; remove it");
        }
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
                (Some(name), None) => errors.at(name.span(), crate::lower::step_without_arguments(&name.to_string())),
                (None, _) => {
                    errors.at(dot, "expected a step after `.`, such as `.map(…)`, `.filter(…)` or `.group_by(…)`")
                }
            }
            return flow.broken(cursor);
        }
        if let Some(mark) = cursor.symbol("?") {
            errors.at(mark, "a flow is no `Result`: a failed step fails the run; remove `?`");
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
        if starts_with(cursor.rest, "==") {
            errors.over(
                &cursor.rest[..2],
                otherwise,
                "a comparison has no parentheses around it: `expect flow == […];`",
            );
        } else if starts_with(cursor.rest, ",") {
            errors.at(otherwise, "a table's header and rows go in square brackets: `[(a, b), (1, 2)]`");
        } else {
            errors.at(cursor.span(), "expected `.` and a step, a `,`, or the end of the flow");
        }
        flow.broken(&mut cursor)
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.source, Source::Broken)
    }

    fn broken(self, cursor: &mut Cursor<'_>) -> Self {
        cursor.until(at_end);
        Self { source: Source::Broken, steps: Vec::new(), ..self }
    }
}

fn source(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Source {
    if let Some(table) = TableSource::parse(cursor, errors) {
        return Source::Table(table);
    }
    let (span, start) = (cursor.span(), cursor.rest);
    let problem = match (cursor.path(), cursor.group(Delimiter::Parenthesis)) {
        ([TokenTree::Ident(word), ..], _)
            if ["if", "match", "for", "while", "loop"].iter().any(|keyword| word == keyword) =>
        {
            format!(
                "a flow has no `{word}`: its steps are fixed; decide row by row, as in `.filter(|qty| !strict || qty > 0)`"
            )
        }
        (path @ [_, ..], Some(arguments)) => return Source::Call { path: path.to_vec(), arguments: arguments.clone() },
        ([TokenTree::Ident(name)], None) if !is_macro_call(start) => return Source::Name(name.clone()),
        _ if matches!(start, [TokenTree::Literal(_), ..]) => {
            format!("a table goes here, but this is a plain value; as a table it is `[(name), ({})]`", start[0])
        }
        _ => "expected a flow: the name of a `given` or `flow`, a table in `[…]`, or a call of a pipeline".into(),
    };
    errors.at(span, problem);
    cursor.until(at_end);
    Source::Broken
}
