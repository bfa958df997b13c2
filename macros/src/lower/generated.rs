//! Generated tables and parameters.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::relation::{Column, Relation, name_list};
use super::table::{field, nth};
use super::{Lowering, located};
use crate::parameters::Parameter;
use crate::signature;
use crate::syntax::{Cell, Domain, Generated, Item, Step};
use crate::tokens::{Items, as_group, inside, is_punct, name_of, split, stream, text};

impl Lowering<'_> {
    /// `schema` has the schema's path and columns, if one is named.
    pub(super) fn generated(
        &mut self,
        name: &str,
        schema: Option<(&[TokenTree], &[signature::Column])>,
        table: &Generated,
    ) -> Relation {
        let span = table.columns.span();
        if self.defining.is_some() {
            self.errors.at(span, "only a test generates tables; make this one a parameter of the pipeline");
            return self.unknown_relation();
        }
        let declared = table.items(&mut self.errors).and_then(|mut items| {
            let columns = match schema {
                Some((path, declared)) => self.schema_generated(path, declared, &items),
                None => self.free_generated(&mut items, span),
            };
            Some((columns?, items))
        });
        let Some(((columns, fields), items)) = declared else { return self.unknown_relation() };
        let (site, schema) = (self.site(span, name), schema.map_or(String::new(), |(path, _)| text(path)));
        let generator = self.writer(quote!(__pt::Generator::new(#site, #schema, &[#(#fields),*])));
        self.constrained(&generator, columns, &items, table)
    }

    /// The table of `generator`, which has these `columns`, under the constraints of `table` and its `items`.
    pub(super) fn constrained(
        &mut self,
        generator: &Ident,
        columns: Vec<Column>,
        items: &[Item],
        table: &Generated,
    ) -> Relation {
        let mut relation = Relation::new(self.unknown(), columns);
        for item in items {
            let columns: Vec<_> = item.columns.iter().map(|column| self.column(&relation, &column.ident)).collect();
            item.domain.iter().for_each(|domain| self.domain(generator, &columns, domain));
        }
        table.constraints.iter().for_each(|step| self.constraint(generator, &relation, step));
        relation.flow = self.bind("flow", quote!(__test.generated(#generator)));
        relation
    }

    fn schema_generated(
        &mut self,
        path: &[TokenTree],
        declared: &[signature::Column],
        items: &[Item],
    ) -> Option<(Vec<Column>, Vec<TokenStream>)> {
        let (_, all) = self.schema_handles(path, declared);
        let columns = self.named_columns(&all, declared);
        let before = self.errors.count();
        for column in items.iter().flat_map(|item| &item.columns) {
            match columns.iter().find(|known| known.name == column.name) {
                Some(known) => self.check_stated(column, &known.handle, "its schema"),
                None => self.not_in_schema(path, &columns, column),
            }
        }
        let fields = declared.iter().enumerate().map(|(index, column)| field(&nth(&all, index), column)).collect();
        (self.errors.count() == before).then_some((columns, fields))
    }

    fn free_generated(&mut self, items: &mut [Item], span: Span) -> Option<(Vec<Column>, Vec<TokenStream>)> {
        if items.is_empty() {
            self.errors.at(
                span,
                "list the columns, as in `any(id: i64, name: String)`, or name a schema: `given name: Row = any();`",
            );
            return None;
        }
        let mut declared = Vec::new();
        for Item { columns, domain } in items {
            let parent = domain.as_ref().and_then(|domain| self.referenced(domain));
            for (index, column) in columns.iter().enumerate() {
                let (column, field) = self.declare(column, domain.as_mut().map_or(Vec::new(), Domain::cells));
                let key = parent.as_ref().and_then(|(parent, keys)| parent.find(&name_of(keys.get(index)?)));
                if let Some((undecided, key)) = self.undecided.get_mut(&column.handle.to_string()).zip(key) {
                    let handle = &key.handle;
                    undecided.guess = Some(quote!(#handle));
                }
                declared.push((column, field));
            }
        }
        Some(declared.into_iter().unzip())
    }

    /// The table and columns of `table.column` or `(table.a, table.b)`.
    fn referenced(&mut self, domain: &Domain) -> Option<(Relation, Vec<Ident>)> {
        let Domain::Other(tokens) = domain else { return None };
        let tuple = as_group(&tokens[0], Delimiter::Parenthesis).filter(|_| tokens.len() == 1).map(inside);
        let parts = tuple.as_ref().map_or(vec![&tokens[..]], |tuple| split(tuple, Items::Expressions));
        let key = |part: &&[TokenTree]| match part {
            [TokenTree::Ident(table), dot, TokenTree::Ident(column)] if is_punct(dot, '.') => {
                Some((table.clone(), column.clone()))
            }
            _ => None,
        };
        let (tables, columns): (Vec<_>, Vec<_>) =
            parts.iter().map(key).collect::<Option<Vec<_>>>()?.into_iter().unzip();
        let table = tables.first().filter(|first| tables.iter().all(|table| table == *first))?;
        let binding = self.flows.iter_mut().rev().find(|binding| binding.name == *table)?;
        binding.awaits_use = false;
        Some((binding.relation.clone(), columns))
    }

    fn domain(&mut self, generator: &Ident, columns: &[Column], domain: &Domain) {
        let (Column { name, handle }, span) = (&columns[0], columns[0].handle.span());
        if let Some((parent, keys)) = self.referenced(domain) {
            let parent = self.ungrouped(parent);
            if keys.len() != columns.len() {
                return self.errors.at(span, "name as many columns after `in` as before it");
            }
            let keys: Vec<_> = keys.iter().map(|key| self.column(&parent, key)).collect();
            for (column, key) in columns.iter().zip(&keys) {
                let handle = &key.handle;
                self.agree("lines_up_with", &column.name, key.handle.span(), &column.handle, &quote!(#handle));
            }
            let (names, parent, keys) = (name_list(columns), &parent.flow, name_list(&keys));
            return self.emit(quote!(#generator.reference(#names, &#parent, #keys);));
        }
        match domain {
            _ if columns.len() > 1 => self
                .errors
                .at(span, "several columns take their values from one earlier table: `(a, b) in (table.a, table.b)`"),
            Domain::List(cells, span) if cells.is_empty() => {
                self.errors.at(*span, format!("column `{name}` has no value to take; list at least one"))
            }
            Domain::List(cells, _) => {
                let values = self.domain_cells(generator, name, handle, cells.iter());
                self.emit(quote!(#generator.list(#name, #values);));
            }
            Domain::Range { start, end, is_inclusive } => {
                let plain = self.bind("column", quote!(#handle.plain()));
                let (ends, has_start, has_end) = (
                    self.domain_cells(generator, name, &plain, start.iter().chain(end)),
                    start.is_some(),
                    end.is_some(),
                );
                self.emit(quote_spanned!(span=> __pt::has_ranges(#handle);));
                self.emit(quote!(#generator.range(#name, #ends, (#has_start, #has_end), #is_inclusive);));
            }
            Domain::Other(tokens) => match &tokens[..] {
                [TokenTree::Ident(table), dot, TokenTree::Ident(_)]
                    if is_punct(dot, '.') && self.variable(&name_of(table)).is_none() =>
                {
                    self.errors.at(
                        table.span(),
                        format!("no table `{table}` before this one; keys come from an earlier `given`"),
                    );
                }
                _ => {
                    let (span, strategy) = (tokens[0].span(), self.rust(tokens));
                    let handle = located(handle, span);
                    let values = quote_spanned!(span=> __pt::strategy(#handle, #strategy));
                    self.emit(quote!(#generator.strategy(#name, #values);));
                }
            },
        }
    }

    /// A `Writer` that holds `cells`.
    fn domain_cells<'c>(
        &mut self,
        generator: &Ident,
        name: &str,
        handle: &Ident,
        cells: impl Iterator<Item = &'c Cell>,
    ) -> Ident {
        let writer = self.writer(quote!(#generator.writer(#name)));
        for cell in cells {
            let cell = self.cell(&writer, handle, cell);
            self.write_cell(&writer, &cell);
        }
        writer
    }

    fn constraint(&mut self, generator: &Ident, relation: &Relation, step: &Step) {
        let (tokens, span) = (inside(&step.arguments), step.name.span());
        if step.name == "unique" {
            let keys = self.columns(relation, &split(&tokens, Items::Expressions), span);
            let keys = name_list(if tokens.is_empty() { &relation.columns } else { &keys });
            return self.emit(quote!(#generator.unique(#keys);));
        }
        if tokens.is_empty() {
            return self.errors.at(span, "`rows` takes a number or a range, as in `.rows(1..50)`");
        }
        let (start, end, is_inclusive) = match Domain::parse(&tokens) {
            Domain::Range { start, end, is_inclusive } => (start, end, is_inclusive),
            _ => (Some(Cell::parse(&tokens)), Some(Cell::parse(&tokens)), true),
        };
        let [start, end] = [start, end].map(|rows| {
            self.optional(rows.as_ref(), &|this, rows| {
                let (span, rows) = (rows.span(), this.plain(rows));
                quote_spanned!(span=> __pt::row_count(#rows))
            })
        });
        self.emit(quote!(#generator.rows(#start, #end, #is_inclusive);));
    }

    fn optional(&mut self, cell: Option<&Cell>, lower: &dyn Fn(&mut Self, &Cell) -> TokenStream) -> TokenStream {
        cell.map_or(quote!(::core::option::Option::None), |cell| {
            let value = lower(self, cell);
            quote!(::core::option::Option::Some(#value))
        })
    }

    /// Binds `name in any(arguments)`.
    pub(super) fn generated_parameter(&mut self, parameter: &Parameter, arguments: &[TokenTree]) {
        let Parameter { name, ty, .. } = parameter;
        // Numbers are left to rustc, so that the parameter can have any type that its uses ask for.
        let lower = |this: &mut Self, cell: &Cell| match cell {
            Cell::Integer(_) | Cell::Fraction(..) | Cell::Bool(_) | Cell::Duration(..) | Cell::Rust(_)
                if ty.is_empty() =>
            {
                this.plain(cell)
            }
            _ => this.value(cell),
        };
        let span = arguments.first().map_or(name.span(), TokenTree::span);
        let values = match (!arguments.is_empty()).then(|| Domain::parse(arguments)) {
            None => quote_spanned!(span=> __pt::Choices::all()),
            Some(Domain::List(cells, _)) => {
                let is_text = ty.is_empty() && matches!(cells.first(), Some(Cell::Text(_)));
                let (cells, text) =
                    (cells.iter().map(|cell| lower(self, cell)), is_text.then(|| quote!(::<::std::string::String>)));
                quote_spanned!(span=> __pt::Choices #text::list([#(#cells),*]))
            }
            Some(Domain::Range { start, end, is_inclusive }) => {
                let (start, end) = (self.optional(start.as_ref(), &lower), self.optional(end.as_ref(), &lower));
                quote_spanned!(span=> __pt::Choices::range(#start, #end, #is_inclusive))
            }
            Some(Domain::Other(tokens)) => {
                let strategy = self.rust(&tokens);
                quote_spanned!(span=> __pt::Choices::strategy(#strategy))
            }
        };
        let (site, ty) = (self.site(name.span(), &name_of(name)), (!ty.is_empty()).then(|| stream(ty)).into_iter());
        self.emit(quote!(let #name #(: #ty)* = __test.parameter(#site, #values);));
    }
}
