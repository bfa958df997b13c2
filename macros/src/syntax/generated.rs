//! `any(…)`: a table or a parameter that is generated.

use proc_macro2::{Delimiter, Group, Span, TokenTree};

use super::{Cell, Declared, Header, Step};
use crate::errors::{Errors, suggestion};
use crate::tokens::{Cursor, Items, as_group, inside, is_punct, split, starts_with};

/// `any(columns)`, and the `.unique(…)` and `.rows(…)` after it.
#[derive(Clone)]
pub struct Generated {
    pub columns: Group,
    pub constraints: Vec<Step>,
}

/// What follows `in`.
#[derive(Clone)]
pub enum Domain {
    List(Vec<Cell>, Span),
    Range {
        start: Option<Cell>,
        end: Option<Cell>,
        is_inclusive: bool,
    },
    /// A proptest strategy, or columns of another table.
    Other(Vec<TokenTree>),
}

/// One item of `any(…)`: a column, or several that take their values together.
pub struct Item {
    pub columns: Vec<Declared>,
    pub domain: Option<Domain>,
}

impl Generated {
    /// The cursor is past `any(…)`.
    pub fn parse(columns: &Group, cursor: &mut Cursor<'_>) -> Self {
        let mut constraints = Vec::new();
        while let [dot, TokenTree::Ident(name), TokenTree::Group(arguments), ..] = cursor.rest
            && is_punct(dot, '.')
        {
            constraints.push(Step { name: name.clone(), arguments: arguments.clone() });
            cursor.take(3);
        }
        Self { columns: columns.clone(), constraints }
    }

    /// `None` after a mistake.
    pub fn items(&self, errors: &mut Errors) -> Option<Vec<Item>> {
        let before = errors.count();
        for Step { name, .. } in self.constraints.iter().filter(|step| step.name != "unique" && step.name != "rows") {
            let nearest = suggestion(&name.to_string(), ["unique", "rows"]);
            errors.at(name.span(), format!("only `.unique(…)` and `.rows(…)` follow `any(…)`{nearest}\nfor steps, name the table with `given` and apply them in a `flow`"));
        }
        let tokens = inside(&self.columns);
        let items: Vec<_> = split(&tokens, Items::Declarations)
            .into_iter()
            .filter_map(|item| Item::parse(item, self.columns.span(), errors))
            .collect();
        let columns: Vec<_> = items.iter().flat_map(|item| &item.columns).collect();
        for (index, column) in columns.iter().enumerate() {
            if errors.count() == before && columns[..index].iter().any(|earlier| earlier.name == column.name) {
                errors.at(
                    column.ident.span(),
                    format!("column `{}` is named twice; give it one type and one `in`", column.name),
                );
            }
        }
        (errors.count() == before).then_some(items)
    }
}

impl Item {
    fn parse(tokens: &[TokenTree], otherwise: Span, errors: &mut Errors) -> Option<Self> {
        let before = errors.count();
        let mut cursor = Cursor::new(tokens, otherwise);
        let columns = match cursor.group(Delimiter::Parenthesis) {
            Some(tuple) => Header::parse(tuple, errors).columns,
            None => vec![Declared::parse(&mut cursor, errors)?],
        };
        let has_domain = cursor.word("in").is_some();
        if errors.count() == before && (has_domain == cursor.is_empty() || columns.is_empty()) {
            errors.over(tokens, otherwise, "a generated column is `name: Type`, perhaps followed by `in` and a list, a range, a strategy or `table.column`");
        }
        (errors.count() == before).then(|| Self { columns, domain: has_domain.then(|| Domain::parse(cursor.rest)) })
    }
}

impl Domain {
    /// `tokens` are not empty.
    pub fn parse(tokens: &[TokenTree]) -> Self {
        let mut cursor = Cursor::new(tokens, tokens[0].span());
        let start = cursor.until(|rest| starts_with(rest, ".."));
        let is_inclusive = cursor.symbol("..=").is_some();
        if is_inclusive || cursor.symbol("..").is_some() {
            let end = |tokens: &[TokenTree]| (!tokens.is_empty()).then(|| Cell::parse(tokens));
            return Self::Range { start: end(start), end: end(cursor.rest), is_inclusive };
        }
        match Cell::parse(tokens) {
            Cell::List(cells, span) => Self::List(cells, span),
            _ => Self::Other(tokens.to_vec()),
        }
    }

    /// The cells that are written in it.
    pub fn cells(&mut self) -> Vec<&mut Cell> {
        match self {
            Self::List(cells, _) => cells.iter_mut().collect(),
            Self::Range { start, end, .. } => start.iter_mut().chain(end).collect(),
            Self::Other(_) => Vec::new(),
        }
    }
}

/// The parentheses of `any(…)`, if `tokens` start with it.
pub fn any_arguments(tokens: &[TokenTree]) -> Option<&Group> {
    match tokens {
        [TokenTree::Ident(name), arguments, ..] if name == "any" => as_group(arguments, Delimiter::Parenthesis),
        _ => None,
    }
}
