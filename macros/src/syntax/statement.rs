//! The body of a test or of a pipeline.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenTree};

use super::{Drive, Expect, Flow, TableSource};
use crate::errors::{Errors, suggestion};
use crate::tokens::{Cursor, Items, as_group, at_end, inside, is_macro_call, is_punct, is_word, split, starts_with};

pub enum Statement {
    /// With no `table` it has a mistake.
    Given {
        name: Ident,
        schema: Vec<TokenTree>,
        table: Option<TableSource>,
    },
    Flow {
        names: Vec<Ident>,
        flow: Flow,
    },
    /// A `let` or a `use`, without its `;`.
    Rust {
        tokens: Vec<TokenTree>,
    },
    Expect(Expect),
    /// `given name = stream(columns);`
    Stream {
        name: Ident,
        schema: Vec<TokenTree>,
        columns: Group,
    },
    Drive(Drive),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Test,
    Pipeline,
}

#[derive(Default)]
pub struct Body {
    pub statements: Vec<Statement>,
    /// What a pipeline ends in.
    pub results: Vec<Flow>,
    /// Whether something could not be read, so that names may be defined or used unseen.
    pub is_broken: bool,
}

const KEYWORDS: [&str; 5] = ["given", "flow", "let", "expect", "use"];

pub fn at_statement(rest: &[TokenTree]) -> bool {
    // A pipeline may have a table called `flow`.
    KEYWORDS.iter().any(|keyword| is_word(&rest[0], keyword)) && rest.get(1).is_some_and(|next| !is_punct(next, '.'))
}

/// Whether one of our statements starts here, with two words in a row that Rust would refuse.
pub fn at_own_statement(rest: &[TokenTree]) -> bool {
    matches!(rest, [keyword, TokenTree::Ident(name), ..]
        if ["given", "flow", "expect", "send", "watermark", "close"].iter().any(|word| is_word(keyword, word)) && !["as", "else", "in"].iter().any(|word| name == word))
}

fn not_a_statement(tokens: &[TokenTree]) -> String {
    let word = tokens[0].to_string();
    let hint = match word.as_str() {
        "for" => "; to run a test for several values, give it a parameter: `test name(n in [1, 2]) { … }`".into(),
        "assert" | "assert_eq" => "; to check a table, write `expect flow == […];`".into(),
        _ if is_macro_call(tokens) => "; other Rust goes in a `let`: `let () = …;`".into(),
        _ => suggestion(&word, KEYWORDS.into_iter().chain(super::stream::KEYWORDS)),
    };
    format!("a statement starts with `given`, `flow`, `let` or `expect`{hint}")
}

impl Body {
    pub fn parse(tokens: &[TokenTree], span: Span, place: Place, errors: &mut Errors) -> Self {
        let mut body = Self::default();
        let mut cursor = Cursor::new(tokens, span);
        let before = errors.count();
        while !cursor.is_empty() {
            if at_statement(cursor.rest) || (place == Place::Test && Drive::starts(cursor.rest)) {
                body.statements.extend(Statement::parse(&mut cursor, errors));
            } else if place == Place::Pipeline {
                body.parse_results(&mut cursor, errors);
            } else if cursor.symbol(";").is_none() {
                errors.at(cursor.span(), not_a_statement(cursor.rest));
                cursor.until(at_end);
            }
        }
        body.is_broken = errors.count() > before;
        body
    }

    fn parse_results(&mut self, cursor: &mut Cursor<'_>, errors: &mut Errors) {
        let span = cursor.span();
        let keyword = cursor.word("return");
        if let Some(keyword) = keyword {
            errors.at(keyword, "a pipeline's result is its last flow, with no `return` before it and no `;` after it");
        }
        let tokens = cursor.until(at_end);
        let tuple = match tokens {
            [only] => as_group(only, Delimiter::Parenthesis).map(inside),
            _ => None,
        };
        let flows = tuple.as_ref().map_or(vec![tokens], |tuple| split(tuple, Items::Expressions));
        self.results = flows.into_iter().map(|flow| Flow::parse_all(flow, span, errors)).collect();
        if let Some(semicolon) = cursor.symbol(";").filter(|_| keyword.is_none()) {
            let fix =
                if cursor.is_empty() { "remove this `;` to make it the result" } else { "name it: `flow name = …;`" };
            errors.at(semicolon, format!("this flow goes nowhere; {fix}"));
        }
    }
}

impl Statement {
    /// The cursor is at a keyword.
    fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        let before = errors.count();
        let statement = if let Some(keyword) = cursor.word("given") {
            Self::given(keyword, cursor, errors)
        } else if let Some(keyword) = cursor.word("flow") {
            Self::flow(keyword, cursor, errors)
        } else if let Some(keyword) = cursor.word("expect") {
            Some(Self::Expect(Expect::parse(keyword, cursor, errors)))
        } else if Drive::starts(cursor.rest) {
            Drive::parse(cursor, errors).map(Self::Drive)
        } else {
            let keyword = cursor.take(1);
            Some(Self::Rust { tokens: [keyword, cursor.until(|rest| at_end(rest) || at_own_statement(rest))].concat() })
        };
        if !cursor.is_empty() && cursor.symbol(";").is_none() {
            if errors.count() == before {
                let span = if at_statement(cursor.rest) { cursor.last } else { cursor.span() };
                errors.at(span, "expected `;` to end the statement");
            }
            cursor.until(|rest| at_end(rest) || at_statement(rest));
            cursor.symbol(";");
        }
        statement
    }

    fn given(keyword: Span, cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        if let Some(word) = cursor.word("mut") {
            errors.at(word, "a table never changes, since each step makes a new one; remove `mut`");
        }
        let Some(name) = cursor.ident().cloned() else {
            errors.at(keyword, "a `given` has a name: `given name = […];`");
            return None;
        };
        let mut schema = Vec::new();
        if let Some(colon) = cursor.symbol(":") {
            let ty = cursor.until(|rest| starts_with(rest, "=") || at_end(rest));
            if ty.is_empty() || Cursor::new(ty, colon).path().len() != ty.len() {
                errors.over(
                    ty,
                    colon,
                    "expected the name of a struct with `#[derive(Schema)]`, as in `given visits: Visit = …`",
                );
                return Some(Self::Given { name, schema, table: None });
            }
            schema = ty.to_vec();
        }
        if cursor.symbol("=").is_none() {
            errors.at(cursor.span(), format!("expected `=`, as in `given {name} = […];`"));
            return Some(Self::Given { name, schema, table: None });
        }
        if cursor.at_word("vec") && is_macro_call(cursor.rest) {
            errors.over(cursor.take(2), keyword, "a table is written in plain brackets; remove `vec!`");
            return Some(Self::Given { name, schema, table: None });
        }
        if let [word, TokenTree::Group(columns), ..] = cursor.rest
            && is_word(word, "stream")
        {
            cursor.take(2);
            return Some(Self::Stream { name, schema, columns: columns.clone() });
        }
        let table = TableSource::parse(cursor, errors);
        if table.is_none() {
            let message = "expected a table: `[(header), (row), …]`, `any(…)`, or `rows(…)` of Rust values; a flow is named with `flow`";
            let span = cursor.span();
            errors.over(cursor.until(at_end), span, message);
        } else if starts_with(cursor.rest, ".") {
            errors.at(keyword, "a `given` is only a table; to apply steps to it, write `flow`");
            return Some(Self::Given { name, schema, table: None });
        }
        Some(Self::Given { name, schema, table })
    }

    fn flow(keyword: Span, cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        let names = match cursor.group(Delimiter::Parenthesis) {
            Some(tuple) => (split(&inside(tuple), Items::Expressions).into_iter())
                .map(|name| if let [TokenTree::Ident(name)] = name { Some(name.clone()) } else { None })
                .collect(),
            None => cursor.ident().map(|name| vec![name.clone()]),
        };
        match names {
            Some(names) if !names.is_empty() && cursor.symbol("=").is_some() => {
                Some(Self::Flow { names, flow: Flow::parse(cursor, errors) })
            }
            _ => {
                errors.at(keyword, "write `flow name = …;`, or `flow (kept, rejected) = …;` for two");
                None
            }
        }
    }
}
