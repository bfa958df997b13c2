//! What is known of a flow while it is lowered: its column names, and the local that holds each one's type.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use super::steps::Pending;
use super::{Lowering, located};
use crate::errors::suggestion;
use crate::syntax::column_name;
use crate::tokens::{Cursor, is_punct, is_word, name_of};

#[derive(Clone)]
pub struct Column {
    pub name: String,
    /// A local of the type `Col<T>`.
    pub handle: Ident,
}

#[derive(Clone)]
pub struct Relation {
    /// A local of the type `Flow`.
    pub flow: Ident,
    pub columns: Vec<Column>,
    /// Columns that are not here, and why not.
    pub absent: Vec<(String, String)>,
    /// After a mistake: any column may be here.
    pub is_unknown: bool,
    /// Whether each row is a whole row of a pipeline's first table. If not, this may say which step ended that.
    pub whole: Result<(), Option<String>>,
    pub grouping: Option<Grouping>,
    /// Whether the last step can be trapped.
    pub can_reject: Option<Vec<Column>>,
}

/// A `group_by` that has yet to be followed by its step.
#[derive(Clone)]
pub struct Grouping {
    pub span: Span,
    pub keys: Vec<Column>,
    pub is_sorted: bool,
    pub window: Option<Pending>,
    /// Once a window has labelled the rows, the columns that they had before.
    pub unwindowed: Option<Vec<Column>>,
}

impl Grouping {
    pub fn new(span: Span) -> Self {
        Self { span, keys: Vec::new(), is_sorted: false, window: None, unwindowed: None }
    }
}

impl Relation {
    pub fn new(flow: Ident, columns: Vec<Column>) -> Self {
        Self {
            flow,
            columns,
            absent: Vec::new(),
            is_unknown: false,
            whole: Err(None),
            grouping: None,
            can_reject: None,
        }
    }

    pub fn find(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn names(&self) -> Vec<&str> {
        names(&self.columns)
    }

    /// Each local that `relations` refer to, once.
    pub fn locals(relations: &[Self]) -> Vec<Ident> {
        let mut locals = Vec::new();
        for Self { flow, columns, grouping, can_reject, .. } in relations {
            let keys = grouping.iter().flat_map(|it| it.keys.iter().chain(it.unwindowed.iter().flatten()));
            let window = grouping.iter().flat_map(|grouping| &grouping.window);
            locals.extend(window.flat_map(|window| [&window.windows, &window.time.handle]).cloned());
            let columns = columns.iter().chain(keys).chain(can_reject.iter().flatten());
            locals.extend(columns.map(|column| &column.handle).chain([flow]).cloned());
        }
        locals.sort();
        locals.dedup();
        locals
    }

    /// Replaces the column of this name, or else adds it last.
    pub fn place(&mut self, column: Column) {
        match self.columns.iter_mut().find(|present| present.name == column.name) {
            Some(present) => *present = column,
            None => self.columns.push(column),
        }
    }

    /// Gives this other columns, and remembers that `step` dropped those which are gone.
    pub fn replace_columns(&mut self, columns: Vec<Column>, step: &str) {
        for old in std::mem::replace(&mut self.columns, columns) {
            if self.find(&old.name).is_none() {
                self.absent.push((old.name, format!("it was dropped by `{step}`")));
            }
        }
    }

    pub fn break_rows(&mut self, step: &str) {
        if self.whole.is_ok() {
            self.whole = Err(Some(step.into()));
        }
    }

    /// What to add to "no column `name`": why not, or the nearest name, and the columns that there are.
    pub fn explain_missing(&self, name: &str) -> String {
        let reason = self.absent.iter().rev().find(|(absent, _)| absent == name);
        let hint = reason.map_or_else(|| suggestion(name, self.names()), |(_, reason)| format!("; {reason}"));
        format!("{hint}\ncolumns: {}", if self.columns.is_empty() { "none".into() } else { self.names().join(", ") })
    }
}

pub fn names(columns: &[Column]) -> Vec<&str> {
    columns.iter().map(|column| column.name.as_str()).collect()
}

/// `&["a", "b"]`
pub fn name_list(columns: &[Column]) -> TokenStream {
    let names = names(columns);
    quote!(&[#(#names),*])
}

impl Lowering<'_> {
    pub(super) fn unknown_relation(&mut self) -> Relation {
        self.is_partial = true;
        Relation { is_unknown: true, whole: Ok(()), ..Relation::new(self.unknown(), Vec::new()) }
    }

    /// The column that `ident` names, with a handle that points at `ident`.
    pub(super) fn column(&mut self, relation: &Relation, ident: &Ident) -> Column {
        let name = name_of(ident);
        if let Some(column) = relation.find(&name) {
            return Column { name, handle: located(&column.handle, ident.span()) };
        }
        if !relation.is_unknown {
            self.errors.at(ident.span(), format!("no column `{name}` here{}", relation.explain_missing(&name)));
        }
        self.is_partial = true;
        Column { name, handle: self.unknown() }
    }

    /// The name that is all of `tokens`.
    pub(super) fn only_name(&mut self, tokens: &[TokenTree], otherwise: Span) -> Option<Ident> {
        let mut cursor = Cursor::new(tokens, otherwise);
        if let [TokenTree::Ident(function), TokenTree::Group(inner), ..] = tokens
            && function == "col"
        {
            self.errors.over(
                tokens,
                otherwise,
                format!("a column is written by its bare name: `{}`", inner.stream().to_string().trim_matches('"')),
            );
            return None;
        }
        let ident = column_name(&mut cursor, &mut self.errors)?;
        if cursor.is_empty() {
            return Some(ident);
        }
        let message = match cursor.rest {
            [keyword, TokenTree::Ident(new)] if is_word(keyword, "as") => {
                format!("a column is renamed in a step of its own: `.rename({new} = {ident})`")
            }
            [dot, TokenTree::Ident(column)] if is_punct(dot, '.') => {
                format!("a column is written by its bare name, with no table before it: `{column}`")
            }
            [TokenTree::Ident(_), ..] => format!("expected `,` after the column `{ident}`"),
            _ => "only the name of a column goes here; compute a new one with `.map(name = |…| …)` first".into(),
        };
        self.errors.over(tokens, otherwise, message);
        None
    }

    /// The distinct columns that `items` name.
    pub(super) fn columns(&mut self, relation: &Relation, items: &[&[TokenTree]], otherwise: Span) -> Vec<Column> {
        let mut columns: Vec<Column> = Vec::new();
        for item in items {
            let Some(ident) = self.only_name(item, otherwise) else { continue };
            if columns.iter().any(|earlier| earlier.name == name_of(&ident)) {
                self.errors.at(ident.span(), format!("column `{ident}` is named twice; remove one"));
            } else {
                columns.push(self.column(relation, &ident));
            }
        }
        columns
    }

    /// `relation` where a table is needed, and a `group_by` alone will not do.
    pub(super) fn ungrouped(&mut self, relation: Relation) -> Relation {
        let Some(grouping) = &relation.grouping else { return relation };
        let step = if grouping.keys.is_empty() && grouping.window.is_some() { "window" } else { "group_by" };
        self.errors.at(
            grouping.span,
            format!(
                "after `{step}`, say what to do with each group: `.agg(…)`, `.pivot(…)`, `.over(…)` or `.limit(…)`"
            ),
        );
        self.unknown_relation()
    }

    /// Calls a method of the runtime's `Flow` on `relation`, which becomes the result.
    pub(super) fn advance(&mut self, relation: &mut Relation, call: TokenStream) {
        let flow = &relation.flow;
        relation.flow = self.bind("flow", quote!(#flow.#call));
    }
}
