//! Written tables: a typed tuple struct, and a value of it for each row.

use proc_macro2::{Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use super::relation::{Column, Relation};
use super::{Lowering, Piece, Undecided, located};
use crate::errors::suggestion;
use crate::pipeline::schema_columns;
use crate::signature;
use crate::syntax::{Cell, Declared, Encoding, Row, TableSource, Written};
use crate::tokens::{inside, stream, text};

/// Rows in one function. An unoptimised function has stack space for each of its values, and rustc's work on one
/// grows faster than its length.
const ROWS_PER_CHUNK: usize = 64;

/// The `Field` of a column whose type is `handle`'s.
pub fn field(handle: &TokenStream, column: &signature::Column) -> TokenStream {
    let (name, calls) = (&column.name, column.encoding.calls());
    quote!(#handle.field(#name) #calls)
}

/// A tuple of handles for the `count` columns of `shape`, which is a `Col` of a table type.
pub fn handles(shape: &TokenStream, count: usize) -> TokenStream {
    let blanks = (0..count).map(|_| quote!(__pt::Col::NEW,));
    quote!(__pt::handles(#shape, (#(#blanks)*)))
}

pub fn nth(tuple: &Ident, index: usize) -> TokenStream {
    let index = Literal::usize_unsuffixed(index);
    quote!(#tuple.#index)
}

impl Lowering<'_> {
    /// A table as an input. `schema` has no tokens if none is named.
    pub(super) fn table(&mut self, name: &str, schema: &[TokenTree], source: &TableSource) -> Relation {
        let columns = if schema.is_empty() { None } else { schema_columns(self.known, schema, &mut self.errors) };
        match (source, columns) {
            (_, None) if !schema.is_empty() => self.unknown_relation(),
            (TableSource::Generated(table), columns) => self.generated(name, columns.map(|all| (schema, all)), table),
            (TableSource::File(file), columns) => self.file_table(name, schema, columns, file),
            (TableSource::Rows(rows), None) => {
                self.errors.at(rows.span(), "name the rows' type: `given name: Row = rows(…);`");
                self.unknown_relation()
            }
            (TableSource::Rows(rows), Some(columns)) => {
                let (shape, all) = self.schema_handles(schema, columns);
                let flow = self.rust_rows(name, &shape, rows);
                let relation = self.named_columns(&all, columns);
                Relation::new(flow, relation)
            }
            (TableSource::Written { rows, with }, columns) => {
                let written = self.written(rows, with.as_ref());
                if let Some(rest) = written.header.as_ref().and_then(|header| header.rest) {
                    self.errors.at(rest, "an input has only the columns that it names; to fill in the rest of a schema, write `with (..)` after it");
                }
                match columns {
                    _ if written.is_broken => self.unknown_relation(),
                    Some(columns) => self.schema_table(name, schema, columns, written),
                    None => self.free_table(name, written),
                }
            }
        }
    }

    pub(super) fn written(&mut self, rows: &Group, with: Option<&Group>) -> Written {
        let before = self.errors.count();
        let mut written = Written::parse(rows, with, &mut self.errors);
        let shared = written.shared.iter_mut().map(|(_, cell)| cell);
        for cell in written.rows.iter_mut().flat_map(|row| &mut row.cells).chain(shared) {
            self.check_bare_word(cell);
        }
        self.is_partial |= self.errors.count() > before;
        written
    }

    pub(super) fn rust_rows(&mut self, name: &str, shape: &TokenStream, rows: &Group) -> Ident {
        let (site, values) = (self.site(rows.span(), name), self.rust(&inside(rows)));
        self.bind("flow", quote_spanned!(rows.span()=> __pt::rows(#site, #shape, #values)))
    }

    pub(super) fn schema_handles(
        &mut self,
        schema: &[TokenTree],
        columns: &[signature::Column],
    ) -> (TokenStream, Ident) {
        let schema = stream(schema);
        let shape = quote!(__pt::Col::<#schema>::new());
        let all = self.bind("columns", handles(&shape, columns.len()));
        (shape, all)
    }

    /// Gives each handle of the tuple `all` a local of its own.
    pub(super) fn named_columns(&mut self, all: &Ident, columns: &[signature::Column]) -> Vec<Column> {
        let columns: Vec<_> =
            columns.iter().map(|column| Column { name: column.name.clone(), handle: self.local("column") }).collect();
        let locals = columns.iter().map(|column| &column.handle);
        if !columns.is_empty() {
            self.emit(quote!(let (#(#locals,)*) = #all;));
        }
        columns
    }

    fn schema_table(
        &mut self,
        name: &str,
        schema: &[TokenTree],
        declared: &[signature::Column],
        written: Written,
    ) -> Relation {
        let (_, all) = self.schema_handles(schema, declared);
        let available = self.named_columns(&all, declared);
        let mut chosen = Vec::new();
        let before = self.errors.count();
        for column in written.columns() {
            let Some(index) = declared.iter().position(|field| field.name == column.name) else {
                self.not_in_schema(schema, &available, column);
                continue;
            };
            self.check_stated(column, &available[index].handle, "its schema");
            chosen.push(index);
        }
        if self.errors.count() > before {
            return self.unknown_relation();
        }
        let unnamed: Vec<_> = (0..declared.len()).filter(|index| !chosen.contains(index)).collect();
        let is_filled = written.fill.is_some() || (written.header.is_none() && written.shared.is_empty());
        let filled = if is_filled { unnamed.len() } else { 0 };
        chosen.extend(&unnamed[..filled]);
        let columns: Vec<_> = chosen.iter().map(|&index| available[index].clone()).collect();
        let fields = chosen.iter().map(|&index| field(&nth(&all, index), &declared[index])).collect();
        let mut relation = self.input(name, columns, fields, &written, filled);
        let reason =
            format!("the table `{name}` leaves it out, so add it to the header, or give it a value in `with (…)`");
        relation.absent =
            unnamed[filled..].iter().map(|&index| (declared[index].name.clone(), reason.clone())).collect();
        relation
    }

    pub(super) fn not_in_schema(&mut self, schema: &[TokenTree], available: &[Column], column: &Declared) {
        let (name, names) = (&column.name, super::relation::names(available));
        let nearest = suggestion(name, names.iter().copied());
        let message = format!("`{}` has no column `{name}`{nearest}\ncolumns: {}", text(schema), names.join(", "));
        self.errors.at(column.ident.span(), message);
    }

    /// A type or attribute written on a column that has its type from `elsewhere`.
    pub(super) fn check_stated(&mut self, column: &Declared, handle: &Ident, elsewhere: &str) {
        if column.encoding != Encoding::default() {
            self.errors.at(
                column.ident.span(),
                format!("column `{}` takes its type from {elsewhere}; remove the attribute", column.name),
            );
        }
        if !column.ty.is_empty() && !column.is_broken {
            let ty = stream(&column.ty);
            self.agree("is_stated", &column.name, column.ty[0].span(), handle, &quote!(__pt::Col::<#ty>::new()));
        }
    }

    fn free_table(&mut self, name: &str, mut written: Written) -> Relation {
        if let Some(fill) = written.fill {
            self.errors.at(fill, "`..` fills in the rest of a schema, and none is named; write `given name: Row = …`");
            return self.unknown_relation();
        }
        let Some(header) = written.header.clone().filter(|header| !header.columns.is_empty()) else {
            self.errors.at(written.span, "an empty table here needs its header, as in `[(id: i64, name: String)]`");
            return self.unknown_relation();
        };
        let mut declared = Vec::new();
        for (index, column) in header.columns.iter().enumerate() {
            declared.push(self.declare(column, written.rows.iter_mut().map(|row| &mut row.cells[index]).collect()));
        }
        for (column, cell) in &mut written.shared {
            declared.push(self.declare(column, vec![cell]));
        }
        let (columns, fields) = declared.into_iter().unzip();
        self.input(name, columns, fields, &written, 0)
    }

    /// The handle of a stated type.
    pub(super) fn stated(&mut self, column: &Declared) -> Ident {
        if column.is_broken {
            return self.unknown();
        }
        let (span, ty) = (column.ty[0].span(), stream(&column.ty));
        self.bind("column", quote_spanned!(span=> __pt::declare::<#ty, _>()))
    }

    /// The `Field` of a column as the user declared it.
    pub(super) fn declared_field(&mut self, handle: &Ident, column: &Declared) -> TokenStream {
        let (span, handle) = (column.ident.span(), located(handle, column.ident.span()));
        let checks =
            column.encoding.checks(span).into_iter().map(|check| quote_spanned!(span=> __pt::#check(#handle);));
        let field = field(&quote!(#handle), &column.column());
        if column.encoding == Encoding::default() { field } else { quote!({ #(#checks)* #field }) }
    }

    /// A new column and its `Field`. Without a type, it takes the one that is declared where it goes, or else its cells'.
    pub(super) fn declare(&mut self, column: &Declared, cells: Vec<&mut Cell>) -> (Column, TokenStream) {
        let name = column.name.clone();
        if !column.ty.is_empty() || column.is_broken {
            let handle = self.stated(column);
            let field = self.declared_field(&handle, column);
            return (Column { name, handle }, field);
        }
        let (handle, field, guess) = (self.local("column"), self.local("field"), self.guess(cells));
        self.code.push(Piece::Undecided(handle.to_string()));
        let undecided =
            Undecided { handle: handle.clone(), field: field.clone(), column: column.clone(), declared: None, guess };
        self.undecided.insert(handle.to_string(), undecided);
        (Column { name, handle }, quote!(#field))
    }

    /// Gives `handle` the type `declared`, if it has none yet.
    pub(super) fn adopt(&mut self, handle: &Ident, declared: &TokenStream, encoding: &Encoding) -> bool {
        let Some(undecided) =
            self.undecided.get_mut(&handle.to_string()).filter(|undecided| undecided.declared.is_none())
        else {
            return false;
        };
        undecided.declared = Some(declared.clone());
        if undecided.column.encoding == Encoding::default() {
            undecided.column.encoding = encoding.clone();
        }
        true
    }

    pub(super) fn decide(&mut self, handle: &str) -> TokenStream {
        let Undecided { handle, field, column, declared, guess } =
            self.undecided.remove(handle).expect("each is decided once");
        // After a mistake, the pipeline that would have said may be what is missing.
        let is_trusted = !self.has_lost_call && !self.has_unread_statements;
        let ty = declared.or(guess.filter(|_| is_trusted)).unwrap_or_else(|| {
            if is_trusted && !self.is_partial {
                self.errors.at(
                    column.ident.span(),
                    format!("nothing says what type column `{0}` has; write it, as in `{0}: Option<i64>`", column.name),
                );
            }
            self.stand_in()
        });
        let described = self.declared_field(&handle, &column);
        quote!(let #handle = #ty; let #field = #described;)
    }

    fn input(
        &mut self,
        name: &str,
        columns: Vec<Column>,
        fields: Vec<TokenStream>,
        written: &Written,
        filled: usize,
    ) -> Relation {
        let site = self.table_site(name, written);
        let writer = self.writer(quote!(__pt::Writer::new(#site, &[#(#fields),*])));
        self.write_rows(&writer, &columns, written, filled, false);
        let flow = self.bind("flow", quote_spanned!(written.span=> #writer.input()));
        Relation::new(flow, columns)
    }

    pub(super) fn table_site(&mut self, name: &str, written: &Written) -> TokenStream {
        self.site_with_rows(written.span, name, &written.rows.iter().map(|row| row.span).collect::<Vec<_>>())
    }

    pub(super) fn writer(&mut self, new: TokenStream) -> Ident {
        let writer = self.local("table");
        self.emit(quote!(let mut #writer = #new;));
        writer
    }

    /// Adds one row of one cell.
    pub(super) fn write_cell(&mut self, writer: &Ident, cell: &TokenStream) {
        self.emit(quote!({ let __cell = #cell; #writer.row(&[__cell.0]); }));
    }

    /// `columns` are those of the header, then those of `with (…)`, then `filled` that get their plainest value.
    pub(super) fn write_rows(
        &mut self,
        writer: &Ident,
        columns: &[Column],
        written: &Written,
        filled: usize,
        is_expected: bool,
    ) {
        let lower = |this: &mut Self, column: &Column, cell: &Cell| match cell {
            Cell::Anything(span) if is_expected => {
                let handle = located(&column.handle, *span);
                quote!(__pt::anything(#handle))
            }
            _ => this.cell(writer, &column.handle, cell),
        };
        let width = columns.len() - written.shared.len() - filled;
        if width < columns.len() {
            let shared = columns[width..].iter().zip(&written.shared);
            let shared: Vec<_> = shared.map(|(column, (_, cell))| lower(self, column, cell)).collect();
            let plainest = (0..filled).map(|_| quote!(__pt::Literal::Plainest));
            self.emit(quote!({ let __cells = [#(#shared.0,)* #(#plainest,)*]; #writer.in_every_row(&__cells); }));
        }
        if written.rows.is_empty() {
            return;
        }
        let types: Vec<_> = (0..width).map(|index| format_ident!("T{index}")).collect();
        let positions: Vec<_> = (0..width).map(Literal::usize_unsuffixed).collect();
        let mut chunk = |rows: &[Row]| {
            let (count, packed) = (rows.len(), super::packed::pack(rows));
            let rows = rows.iter().map(|row| {
                let cells: Vec<_> =
                    columns.iter().zip(&row.cells).map(|(column, cell)| lower(self, column, cell)).collect();
                quote!(__Row(#(#cells),*))
            });
            let rows: Vec<_> = rows.collect();
            if let Some(packed) = packed {
                return quote!(if false { let _ = [#(#rows),*]; } #writer.packed(#count, #packed););
            }
            let code = quote!({
                let __rows = [#(#rows),*];
                let mut __next = 0;
                while __next < #count {
                    #writer.row(&[#(__rows[__next].#positions.0),*]);
                    __next += 1;
                }
            });
            if written.rows.len() > ROWS_PER_CHUNK { quote!(__pt::apart(|| #code);) } else { code }
        };
        let chunks: Vec<_> = written.rows.chunks(ROWS_PER_CHUNK).map(&mut chunk).collect();
        self.emit(quote!({ #[allow(dead_code)] struct __Row<#(#types),*>(#(__pt::Cell<#types>),*); #(#chunks)* }));
    }

    /// `[]` as a pipeline's argument.
    pub(super) fn empty_table(
        &mut self,
        span: Span,
        name: &str,
        all: &Ident,
        declared: &[signature::Column],
    ) -> Relation {
        let fields = declared.iter().enumerate().map(|(index, column)| field(&nth(all, index), column));
        let site = self.site(span, name);
        let flow = self.bind("flow", quote!(__pt::Writer::new(#site, &[#(#fields),*]).input()));
        Relation::new(flow, self.named_columns(all, declared))
    }
}
