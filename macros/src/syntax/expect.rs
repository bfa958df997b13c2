//! The `expect` statement.

use proc_macro2::{Delimiter, Ident, Span, TokenTree};

use super::{Cell, Closure, Flow, Step, column_name};
use crate::errors::{Errors, suggestion};
use crate::tokens::{Cursor, Items, as_group, at_end, inside, is_word, split, starts_with};

pub struct Expect {
    pub span: Span,
    pub flow: Flow,
    pub check: Check,
}

pub enum Check {
    Equals(Flow, Rules),
    Contains(Flow, Rules),
    All(Step),
    Unique(Step),
    Satisfies(Closure),
    Fails(Vec<TokenTree>),
    Succeeds,
    /// Stands in for a mistake that has been reported.
    Broken,
}

#[derive(Default)]
pub struct Rules {
    pub in_order: bool,
    /// For one column, or for all.
    pub within: Vec<(Option<Ident>, Cell)>,
}

const FORMS: &str =
    "write `== TABLE`, `contains TABLE`, `.all(…)`, `.unique(…)`, `satisfies |rows| …`, `fails \"…\"` or `succeeds`";

impl Expect {
    pub fn parse(span: Span, cursor: &mut Cursor<'_>, errors: &mut Errors) -> Self {
        let mut flow = Flow::parse(cursor, errors);
        let check = if flow.is_broken() { Check::Broken } else { Check::parse(&mut flow, cursor, errors) };
        if matches!(check, Check::Broken) {
            cursor.until(at_end);
        }
        Self { span, flow, check }
    }

    pub fn other_flow(&self) -> Option<&Flow> {
        match &self.check {
            Check::Equals(other, _) | Check::Contains(other, _) => Some(other),
            _ => None,
        }
    }
}

impl Check {
    fn parse(flow: &mut Flow, cursor: &mut Cursor<'_>, errors: &mut Errors) -> Self {
        if let Some(step) = flow.steps.pop_if(|step| step.name == "all" || step.name == "unique") {
            return if step.name == "all" { Self::All(step) } else { Self::Unique(step) };
        }
        if starts_with(cursor.rest, "!=") {
            let message = "there is no `!=`, since nearly any wrong result would pass; say what the rows are with `==`, or write `satisfies |rows| …`";
            errors.over(&cursor.rest[..2], cursor.last, message);
            return Self::Broken;
        }
        if let [_, _, number @ TokenTree::Literal(_), ..] = cursor.rest
            && let Some(step) = flow.steps.pop_if(|step| step.name == "count" || step.name == "len")
        {
            errors.at(
                step.name.span(),
                format!("a flow is always a table; to count its rows, write `.agg(n = count()) == [(n), ({number})]`"),
            );
            return Self::Broken;
        }
        let slip = cursor.symbol("=");
        slip.into_iter().for_each(|slip| errors.at(slip, "`=` names a flow; to compare, write `==`"));
        if slip.is_some() || cursor.symbol("==").is_some() {
            return Self::Equals(Flow::parse(cursor, errors), Rules::parse(cursor, errors));
        }
        if cursor.word("contains").is_some() {
            return Self::Contains(Flow::parse(cursor, errors), Rules::parse(cursor, errors));
        }
        if cursor.word("succeeds").is_some() {
            return Self::Succeeds;
        }
        if let Some(keyword) = cursor.word("fails") {
            let message = cursor.until(|rest| at_end(rest) || is_word(&rest[0], "expect"));
            if !message.is_empty() && message[0].to_string() != "\"\"" {
                return Self::Fails(message.to_vec());
            }
            errors.over(
                message,
                keyword,
                "`fails` needs some of the message, as in `fails \"overflow\"`, or any failure would do",
            );
        } else if let Some(keyword) = cursor.word("satisfies") {
            let tokens = cursor.until(at_end);
            match Closure::parse(tokens) {
                Some(closure) if closure.parameters.len() == 1 => return Self::Satisfies(closure),
                _ => errors.over(
                    tokens,
                    keyword,
                    "`satisfies` takes a closure of the rows, as in `satisfies |rows| rows.len() == 3`",
                ),
            }
        } else if let Some(TokenTree::Ident(word)) = cursor.rest.first() {
            let nearest = suggestion(&word.to_string(), ["contains", "satisfies", "fails", "succeeds"]);
            errors.at(word.span(), format!("`{word}` is not a check{nearest}\n{FORMS}"));
        } else {
            let span = if cursor.is_empty() || at_end(cursor.rest) { cursor.last } else { cursor.span() };
            errors.at(span, format!("this `expect` checks nothing; after the flow, {FORMS}"));
        }
        Self::Broken
    }
}

impl Rules {
    pub fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Self {
        let mut rules = Self::default();
        loop {
            if let Some(keyword) = cursor.word("in") {
                rules.in_order = true;
                if cursor.word("order").is_none() {
                    errors.at(keyword, "expected `in order`; without it, an unsorted flow may be in any order");
                    cursor.until(at_end);
                }
            } else if let Some(keyword) = cursor.word("within") {
                let amount =
                    cursor.until(|rest| at_end(rest) || is_word(&rest[0], "in") || is_word(&rest[0], "expect"));
                rules.add_tolerances(keyword, amount, errors);
            } else {
                if let [TokenTree::Ident(word), after, ..] = cursor.rest
                    && !super::statement::at_statement(cursor.rest)
                    && !matches!(after, TokenTree::Ident(_))
                {
                    errors.at(word.span(), "expected `;`, `in order` or `within 0.01` after the expected table");
                }
                return rules;
            }
        }
    }

    fn add_tolerances(&mut self, keyword: Span, tokens: &[TokenTree], errors: &mut Errors) {
        const USAGE: &str = "write `within 0.01`, or `within (price: 0.01)` for one column";
        let listed = tokens.first().and_then(|token| as_group(token, Delimiter::Parenthesis)).map(inside);
        let is_named =
            |list: &Vec<TokenTree>| list.len() > 1 && (starts_with(&list[1..], ":") || starts_with(&list[1..], "="));
        let Some(list) = listed.filter(|list| tokens.len() == 1 && is_named(list)) else {
            match tokens {
                [] => errors.at(keyword, USAGE),
                _ => self.within.push((None, Cell::parse(tokens))),
            }
            return;
        };
        for item in split(&list, Items::Expressions) {
            let mut cursor = Cursor::new(item, keyword);
            let Some(column) = column_name(&mut cursor, errors) else { continue };
            if cursor.symbol(":").is_none() || cursor.is_empty() {
                errors.over(item, keyword, USAGE);
            } else if self.within.iter().any(|(earlier, _)| earlier.as_ref() == Some(&column)) {
                errors.at(column.span(), format!("column `{column}` has a tolerance already"));
            } else {
                self.within.push((Some(column), Cell::parse(cursor.rest)));
            }
        }
    }
}
