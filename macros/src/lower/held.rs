//! `table!` and `assert_table!`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::relation::{Column, Relation};
use super::table::{field, nth};
use super::{Lowering, Variable};
use crate::errors;
use crate::external::Held;
use crate::pipeline::schema_columns;
use crate::syntax::{Cell, Declared, Encoding, TableSource, Written};
use crate::tokens::{identifier, inside, mentioned, stream, text};

impl Lowering<'_> {
    pub fn held(mut self, held: &Held<'_>) -> TokenStream {
        // The test's own variables are out of sight, so any name may be one.
        let names = [Some(&held.rows), held.with.as_ref()].into_iter().flatten().flat_map(|it| mentioned(&inside(it)));
        let names = names.filter(|name| name.starts_with(char::is_lowercase));
        let names = names.filter_map(|name| syn::parse_str::<Ident>(&name).ok());
        self.values = names.map(Variable::new).collect();
        let site = self.site(held.span, "actual");
        let last = match held.actual {
            Some(actual) => self.assert_table(held, actual, &site),
            None => self.their_table(held, &site),
        };
        let (bridge, last) = (&held.bridge, last.unwrap_or_else(|| self.unknown_relation().flow.into_token_stream()));
        self.finish(|code| quote!(use __pt::external as __ex; #bridge #code #last))
    }

    fn their_table(&mut self, held: &Held<'_>, site: &TokenStream) -> Option<TokenStream> {
        if held.bridge.is_none() && held.schema.is_empty() {
            self.errors.at(held.rows.span(), "name the rows' type: `table!(\"rows\", Row = […])`");
            return None;
        }
        let source = TableSource::Written { rows: held.rows.clone(), with: held.with.clone() };
        let Relation { flow, absent, .. } = self.table("table", held.schema, &source);
        if held.bridge.is_some() {
            return Some(
                quote!(__ex::held::crossed(#site, __ex::held::batch(#flow).and_then(|batch| __theirs(&batch)))),
            );
        }
        if !absent.is_empty() {
            let absent = errors::columns(&absent.iter().map(|(name, _)| name).collect::<Vec<_>>());
            let fix = "add to the header, or write `with (..)` after the table";
            self.errors.at(held.rows.span(), format!("a `{}` needs {absent} too; {fix}", text(held.schema)));
        }
        let schema = stream(held.schema);
        Some(quote!(__ex::held::crossed(#site, __ex::held::rows::<#schema>(#flow))))
    }

    fn assert_table(&mut self, held: &Held<'_>, actual: &[TokenTree], site: &TokenStream) -> Option<TokenStream> {
        let mut written = self.written(&held.rows, held.with.as_ref());
        let (span, actual) = (actual[0].span(), stream(actual));
        let actual = super::located(&self.bind("actual", quote!(&(#actual))), span);
        if written.is_broken {
            return None;
        }
        let is_open = written.header.as_ref().is_some_and(|header| header.rest.is_some());
        let (columns, flow) = if held.bridge.is_some() {
            let (columns, wanted) =
                if held.schema.is_empty() { self.header_types(&mut written) } else { self.schema_types(held.schema)? };
            let batches = quote!(&__ex::held::crossed(#site, __ex::held::batches(__ours, #actual)));
            let is_open = is_open && held.schema.is_empty();
            (columns, quote!(__ex::held::actual(#site, #batches, &[#(#wanted),*], #is_open)))
        } else {
            let row = if held.schema.is_empty() { quote!(_) } else { stream(held.schema) };
            let rows = self.bind("rows", quote!({ let __rows: &[#row] = &#actual[..]; __rows }));
            let columns: Vec<_> = written.columns().map(|column| self.field_type(&rows, column)).collect();
            let (names, is_open) = (super::relation::name_list(&columns), is_open || written.header.is_none());
            (columns, quote!(__ex::held::actual_rows(#site, #rows, #names, #is_open)))
        };
        let relation = Relation::new(self.bind("flow", quote!(__ex::held::crossed(#site, #flow))), columns);
        let rules = self.rules(&relation, &held.rules, site);
        let (expected, flow) = (self.expected(&relation, &written)?, &relation.flow);
        let finish = Ident::new("finish", held.span);
        Some(quote! {
            static __SOURCE: ::core::result::Result<__pt::Source, &::core::primitive::str> =
                ::core::result::Result::Err("only the tables of `pipeline_test!` are rewritten");
            let mut __test = __pt::Test::new(false);
            __test.expect(#site, &#flow, __pt::Expectation::Equals(#expected, #rules));
            __test.#finish()
        })
    }

    /// rustc knows the rows' type, though the macro does not.
    fn field_type(&mut self, rows: &Ident, column: &Declared) -> Column {
        let name = identifier(&column.name, column.ident.span());
        let handle = self.bind("column", quote!(__ex::held::field_of(#rows, |__row| &__row.#name)));
        Column { name: column.name.clone(), handle }
    }

    /// The columns of a schema, and a `Wanted` for each.
    fn schema_types(&mut self, schema: &[TokenTree]) -> Option<(Vec<Column>, Vec<TokenStream>)> {
        let declared = schema_columns(self.known, schema, &mut self.errors)?;
        let (_, all) = self.schema_handles(schema, declared);
        let fields = declared.iter().enumerate().map(|(index, column)| field(&nth(&all, index), column));
        let wanted = fields.map(|field| quote!(__ex::held::Wanted::Stated(#field))).collect();
        Some((self.named_columns(&all, declared), wanted))
    }

    /// The same for a header, which is left with only its names.
    fn header_types(&mut self, written: &mut Written) -> (Vec<Column>, Vec<TokenStream>) {
        let mut columns = Vec::new();
        for (index, column) in written.header.iter_mut().flat_map(|header| &mut header.columns).enumerate() {
            columns.push(self.header_type(column, written.rows.iter_mut().map(|row| &mut row.cells[index]).collect()));
        }
        for (column, cell) in &mut written.shared {
            columns.push(self.header_type(column, vec![cell]));
        }
        columns.into_iter().unzip()
    }

    /// Plain literals take the type of the actual column. Any other cell is Rust, and needs a type that rustc knows.
    fn header_type(&mut self, column: &mut Declared, cells: Vec<&mut Cell>) -> (Column, TokenStream) {
        let name = column.name.clone();
        let is_plain = cells.iter().all(|cell| is_plain(cell)) && column.encoding == Encoding::default();
        let typed = if column.ty.is_empty() && is_plain {
            let handle = self.bind("column", quote!(__pt::Col::<__ex::held::Found>::new()));
            (Column { name: name.clone(), handle }, quote!(__ex::held::Wanted::Named(#name)))
        } else {
            let (typed, field) = self.declare(column, cells);
            let variant = if column.ty.is_empty() { quote!(Guessed) } else { quote!(Stated) };
            (typed, quote!(__ex::held::Wanted::#variant(#field)))
        };
        *column = Declared::untyped(column.ident.clone());
        typed
    }
}

fn is_plain(cell: &Cell) -> bool {
    match cell {
        Cell::Present(inner, _) => is_plain(inner),
        _ => !matches!(cell, Cell::List(..) | Cell::Map(..) | Cell::Struct { .. } | Cell::Rust(_)),
    }
}
