//! Slips in plain Rust that rustc would report as a missing value, with no word of columns or tables.
//!
//! Each rule keeps silent wherever the tokens could be right.

use proc_macro2::{Delimiter, Ident, TokenTree};

use super::Lowering;
use super::relation::Relation;
use crate::syntax::{Cell, Closure};
use crate::tokens::{Items, as_group, inside, is_macro_call, is_punct, is_word, name_of, split, starts_with};

/// Whether a name is spelled as a variable is, and not as a constant, a variant or one of our locals.
fn is_lower_case(name: &str) -> bool {
    name.starts_with(char::is_lowercase)
}

/// Whether a word is Rust's own, though a column may have that name too.
fn is_built_in(ident: &Ident) -> bool {
    const WORDS: &str = "as break continue else false if in loop move mut return true unsafe while \
        bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
    WORDS.split(' ').any(|word| ident == word)
}

/// The names in `tokens` that stand alone, and so are neither functions, macros nor parts of a path. With each, whether
/// it is a whole argument, which the name of a function can be too.
fn variables(tokens: &[TokenTree]) -> Vec<(Ident, bool)> {
    let mut names = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (tokens[..index].last(), &tokens[index + 1..]);
        match token {
            TokenTree::Group(group) => names.extend(variables(&inside(group))),
            TokenTree::Ident(ident) => {
                let is_member = before.is_some_and(|before| {
                    is_punct(before, '.')
                        || is_punct(before, '\'')
                        || (index > 1 && starts_with(&tokens[index - 2..], "::"))
                });
                let is_called = after.first().is_some_and(|next| as_group(next, Delimiter::Parenthesis).is_some());
                let is_label = after.first().is_some_and(|next| is_punct(next, ':'));
                if !(is_built_in(ident) || is_member || is_called || is_label || is_macro_call(&tokens[index..])) {
                    let is_alone = [before, after.first()].into_iter().flatten().all(|next| is_punct(next, ','));
                    names.push((ident.clone(), is_alone));
                }
            }
            _ => {}
        }
    }
    names
}

/// Whether `tokens` could bind a variable of their own.
fn may_bind(tokens: &[TokenTree]) -> bool {
    tokens.iter().enumerate().any(|(index, token)| {
        let rest = &tokens[index..];
        match token {
            TokenTree::Group(group) => may_bind(&inside(group)),
            TokenTree::Ident(_) => {
                is_macro_call(rest) || ["let", "for", "match", "fn", "use"].iter().any(|word| is_word(token, word))
            }
            _ => {
                is_punct(token, '|')
                    && !starts_with(rest, "||")
                    && !(index > 0 && starts_with(&tokens[index - 1..], "||"))
            }
        }
    })
}

impl Lowering<'_> {
    /// The columns that `tokens` use as if they were variables, as a closure's parameters.
    pub(super) fn columns_in(&mut self, relation: &Relation, tokens: &[TokenTree]) -> Option<String> {
        let used: Vec<_> = variables(tokens).iter().map(|(ident, _)| name_of(ident)).collect();
        let mut columns = relation.names();
        columns.retain(|name| used.iter().any(|word| word == name) && self.variable(name).is_none());
        (!columns.is_empty()).then(|| columns.join(", "))
    }

    /// Reports each column that a closure reads without naming it, and `null`. Returns those tokens.
    pub(super) fn check_body(&mut self, relation: &Relation, closure: &Closure, bound: &[Ident]) -> Vec<Ident> {
        let mut unbound: Vec<Ident> = Vec::new();
        if may_bind(&closure.body) {
            return unbound;
        }
        for (ident, is_alone) in variables(&closure.body) {
            let name = name_of(&ident);
            if bound.iter().chain(&unbound).any(|known| name_of(known) == name) || self.variable(&name).is_some() {
                continue;
            }
            let may_be_function = is_alone && closure.body.len() > 1;
            if name == "null" {
                self.errors
                    .at(ident.span(), "in a closure a null is `None`; test for one with `.is_none()` or `.is_some()`");
            } else if relation.find(&name).is_some() && is_lower_case(&name) && !may_be_function {
                let all: Vec<_> = bound.iter().chain(&unbound).chain([&ident]).map(Ident::to_string).collect();
                let message = format!("a closure sees only the columns that it names; write `|{}|`", all.join(", "));
                self.errors.at(ident.span(), message);
            } else {
                continue;
            }
            unbound.push(ident);
        }
        unbound
    }

    /// Reports a parameter that is taken for the whole row, as in `|row| row.qty`.
    pub(super) fn is_taken_for_row(&mut self, relation: &Relation, closure: &Closure, parameter: &Ident) -> bool {
        let name = name_of(parameter);
        let read = closure.body.windows(3).find_map(|window| match window {
            [row, dot, TokenTree::Ident(column)] if is_word(row, &name) && is_punct(dot, '.') => {
                relation.find(&name_of(column))
            }
            _ => None,
        });
        let Some(column) = read.filter(|_| !relation.is_unknown && relation.find(&name).is_none()) else {
            return false;
        };
        let message =
            format!("a closure gets columns, not a row; write `|{0}|`, and `{0}` for `{name}.{0}`", column.name);
        self.errors.at(parameter.span(), message);
        true
    }

    /// Reports a bare word that names no variable, and puts a stand-in in its place.
    pub(super) fn check_bare_word(&mut self, cell: &mut Cell) {
        let Some(ident) = cell.as_name().cloned() else { return };
        let name = name_of(&ident);
        let problem = match name.as_str() {
            _ if self.has_unread_statements || self.variable(&name).is_some() => return,
            "NULL" | "nil" | "none" => "a missing value is written `null`".into(),
            _ if is_lower_case(&name) => {
                format!("no `let` or parameter `{name}` here; text goes in quotes: `\"{name}\"`")
            }
            _ => return,
        };
        self.errors.at(ident.span(), problem);
        *cell = Cell::Rust(vec![self.unknown().into()]);
    }

    /// Whether `name` is a table here, and no plain value.
    pub(super) fn is_table(&mut self, name: &Ident) -> bool {
        let name = name_of(name);
        self.variable(&name).is_none() && self.flows.iter().any(|flow| name_of(&flow.name) == name)
    }

    /// The keyword to write in place of `let`, if its `value` is a table.
    pub(super) fn table_keyword(&mut self, value: &[TokenTree]) -> Option<&'static str> {
        let mut starts_with_table = |tokens: &[TokenTree]| match tokens {
            [TokenTree::Ident(first), rest @ ..] => (rest.is_empty() || starts_with(rest, ".")) && self.is_table(first),
            _ => false,
        };
        match value {
            _ if starts_with_table(value) => Some("flow"),
            [TokenTree::Ident(_), TokenTree::Group(arguments), ..]
                if arguments.delimiter() == Delimiter::Parenthesis =>
            {
                split(&inside(arguments), Items::Expressions).into_iter().any(starts_with_table).then_some("flow")
            }
            [rows] => {
                let rows = inside(as_group(rows, Delimiter::Bracket)?);
                let header = inside(as_group(rows.first()?, Delimiter::Parenthesis)?);
                let mut is_column = |item: &&[TokenTree]| match item {
                    [TokenTree::Ident(_), rest @ ..] if starts_with(rest, ":") => true,
                    [TokenTree::Ident(name)] => {
                        Cell::parse(item).as_name().is_some()
                            && is_lower_case(&name_of(name))
                            && self.variable(&name_of(name)).is_none()
                    }
                    _ => false,
                };
                // Later tuples of literals tell this from a list of functions.
                let has_literal = |row: &TokenTree| {
                    as_group(row, Delimiter::Parenthesis)
                        .is_some_and(|row| inside(row).iter().any(|cell| matches!(cell, TokenTree::Literal(_))))
                };
                let items = split(&header, Items::Declarations);
                (!items.is_empty() && items.iter().all(&mut is_column) && rows.iter().any(has_literal))
                    .then_some("given")
            }
            _ => None,
        }
    }
}
