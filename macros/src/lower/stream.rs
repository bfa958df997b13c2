//! Streams, and the statements that drive them.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::Lowering;
use super::relation::{Column, Relation, name_list};
use super::table::{field, nth};
use crate::errors;
use crate::pipeline::schema_columns;
use crate::syntax::{Action, Cell, Drive, Flow, Generated, Header, Source, TableSource};
use crate::tokens::{Items, as_group, identifier, inside, is_punct, name_of, split};

impl Lowering<'_> {
    /// The runtime's `Script`, which is declared when it is first needed.
    fn script(&mut self) -> Ident {
        if self.script.is_none() {
            self.script = Some(self.bind("script", quote!(__pt::Script::default())));
        }
        self.script.clone().expect("it is declared now")
    }

    /// `given name: schema = stream(columns);`
    pub(super) fn stream(&mut self, name: &Ident, schema: &[TokenTree], columns: &Group) -> Relation {
        if self.defining.is_some() {
            self.errors.at(columns.span(), "only a test declares a stream; a table parameter of a pipeline takes one");
            return self.unknown_relation();
        }
        let Some((columns, fields)) = self.stream_columns(schema, columns) else { return self.unknown_relation() };
        let (script, site) = (self.script(), self.site(name.span(), &name_of(name)));
        let flow = self.bind("flow", quote!(#script.stream(#site, &[#(#fields),*])));
        self.streams.push(flow.clone());
        Relation::new(flow, columns)
    }

    fn stream_columns(&mut self, schema: &[TokenTree], listed: &Group) -> Option<(Vec<Column>, Vec<TokenStream>)> {
        if schema.is_empty() == listed.stream().is_empty() {
            let usage = "a stream lists its columns, as in `stream(at: Timestamp, user: String)`, \
                         or else names a schema: `given name: Row = stream();`";
            self.errors.at(listed.span(), usage);
            return None;
        }
        if schema.is_empty() {
            let header = Header::parse(listed, &mut self.errors);
            let columns = header.columns.iter().map(|column| self.declare(column, Vec::new())).unzip();
            return (!header.is_broken).then_some(columns);
        }
        let declared = schema_columns(self.known, schema, &mut self.errors)?;
        let (_, all) = self.schema_handles(schema, declared);
        let fields = declared.iter().enumerate().map(|(index, column)| field(&nth(&all, index), column)).collect();
        Some((self.named_columns(&all, declared), fields))
    }

    pub(super) fn drive(&mut self, drive: &Drive) {
        let Some(name) = &drive.stream else {
            if self.streams.is_empty() && !self.is_partial && !self.has_unread_statements {
                self.errors.at(drive.span, "there is no stream to restart; declare one with `given name = stream(…);`");
            }
            let (script, site) = (self.script(), self.site(drive.span, "restart"));
            return self.emit(quote!(#script.restart(#site);));
        };
        let Some(stream) = self.driven(name) else { return };
        let (script, flow, span) = (self.script(), &stream.flow, drive.span);
        let (method, argument) = match &drive.action {
            Action::Send(tokens) => {
                let table = self.sent(&format!("send {name}"), &stream, tokens);
                ("send", Some(quote!(&#table)))
            }
            Action::Watermark(tokens) => ("watermark", Some(self.watermark_time(tokens))),
            Action::Close | Action::Restart => ("close", None),
        };
        let site = self.site(span, &format!("{method} {name}"));
        let method = Ident::new(method, span);
        self.emit(quote_spanned!(span=> #script.#method(#site, &#flow, #argument);));
    }

    fn watermark_time(&mut self, tokens: &[TokenTree]) -> TokenStream {
        let cell = Cell::parse(tokens);
        if matches!(cell, Cell::Rust(_)) && self.literal_parameter(&cell).is_none() {
            return self.argument(&cell);
        }
        let time = self.value(&cell);
        quote!(__pt::typed(__pt::Col::<__pt::Timestamp>::new(), #time))
    }

    /// The stream that `name` names. Driving it is no use of it: only a check looks at it.
    fn driven(&mut self, name: &Ident) -> Option<Relation> {
        let Some(binding) = self.flows.iter().rev().find(|binding| binding.name == *name) else {
            self.named_flow(name);
            return None;
        };
        let relation = binding.relation.clone();
        let is_stream = self.streams.contains(&relation.flow);
        if !is_stream && !relation.is_unknown {
            self.errors.at(name.span(), format!("`{name}` is not a stream; name one that is `given … = stream(…)`"));
        }
        self.is_partial |= !is_stream;
        is_stream.then_some(relation)
    }

    /// The flow of the table that is sent.
    fn sent(&mut self, name: &str, stream: &Relation, tokens: &[TokenTree]) -> Ident {
        let flow = Flow::parse_all(tokens, tokens[0].span(), &mut self.errors);
        if let Some((file, _)) = self.bare_file(&flow, name) {
            let (Some(file), flow) = (file, &stream.flow) else { return self.unknown_relation().flow };
            return self.bind("flow", quote_spanned!(file.span()=> #file.input(&#flow.plan.fields)));
        }
        let table = match (&flow.source, flow.steps.is_empty()) {
            (Source::Table(TableSource::Written { rows, with }), true) => {
                return self.sent_rows(name, stream, rows, with.as_ref());
            }
            (Source::Table(TableSource::Generated(table)), true) => return self.sent_any(name, stream, table),
            (Source::Table(TableSource::Rows(rows)), true) => {
                return self.rust_rows(name, &quote!(__pt::Col::new()), rows);
            }
            _ => self.flow(&flow, name),
        };
        for column in &stream.columns {
            table.find(&column.name).into_iter().for_each(|sent| self.adopt_from(&sent.handle, &column.handle));
        }
        self.check_same_columns(stream, &table, flow.span, "`send`");
        table.flow
    }

    /// Gives a column that is written without a type that of the stream's, if that has been declared by now.
    fn adopt_from(&mut self, handle: &Ident, declared: &Ident) {
        let number = |local: &Ident| local.to_string().trim_start_matches("__column").parse::<usize>().ok();
        if number(declared) < number(handle) {
            self.adopt(handle, &quote!(#declared), &Default::default());
        }
    }

    fn sent_rows(&mut self, name: &str, stream: &Relation, rows: &Group, with: Option<&Group>) -> Ident {
        let written = self.written(&with_header(stream, rows, with), with);
        let before = self.errors.count();
        let mut columns: Vec<_> = written.columns().map(|declared| self.column(stream, &declared.ident)).collect();
        for (declared, column) in written.columns().zip(&columns) {
            self.check_stated(declared, &column.handle, "the stream");
        }
        if written.is_broken || self.errors.count() > before {
            self.is_partial = true;
            return self.unknown();
        }
        let is_named = |column: &Column| columns.iter().any(|named| named.name == column.name);
        let unnamed: Vec<_> = stream.columns.iter().filter(|column| !is_named(column)).cloned().collect();
        if !unnamed.is_empty() && written.fill.is_none() {
            let lacking = errors::columns(&super::relation::names(&unnamed));
            let fix = "add to the header, give a value in `with (…)`, or fill in the rest with `with (..)`";
            self.errors.at(written.span, format!("these rows lack the stream's {lacking}; {fix}"));
        }
        columns.extend(unnamed.iter().cloned());
        let (site, flow, names) = (self.table_site(name, &written), &stream.flow, name_list(&columns));
        let writer = self.writer(quote!(__pt::Writer::like(#site, &#flow, #names)));
        self.write_rows(&writer, &columns, &written, unnamed.len(), false);
        self.bind("flow", quote_spanned!(written.span=> #writer.input()))
    }

    fn sent_any(&mut self, name: &str, stream: &Relation, table: &Generated) -> Ident {
        let Some(items) = table.items(&mut self.errors) else { return self.unknown_relation().flow };
        for declared in items.iter().flat_map(|item| &item.columns) {
            let Some(column) = stream.find(&declared.name) else { return self.column(stream, &declared.ident).handle };
            self.check_stated(declared, &column.handle, "the stream");
        }
        let (site, flow) = (self.site(table.columns.span(), name), &stream.flow);
        let generator = self.writer(quote!(__pt::Generator::new(#site, "", &#flow.plan.fields)));
        self.constrained(&generator, stream.columns.clone(), &items, table).flow
    }
}

/// `rows`, after a header of the stream's columns unless they start with a header of their own.
fn with_header(stream: &Relation, rows: &Group, with: Option<&Group>) -> Group {
    // The name that an item of a header or of `with (…)` starts with.
    let named = |item: &[TokenTree], follower: char| match item {
        [TokenTree::Ident(name)] => Some(name_of(name)),
        [TokenTree::Ident(name), next, ..] if is_punct(next, follower) => Some(name_of(name)),
        _ => None,
    };
    let names = |group: &Group, follower: char| -> Vec<_> {
        split(&inside(group), Items::Declarations).into_iter().map(|item| named(item, follower)).collect()
    };
    let first = inside(rows).first().and_then(|first| as_group(first, Delimiter::Parenthesis)).map(|it| names(it, ':'));
    let is_column = |name: &Option<String>| name.as_ref().is_some_and(|name| stream.find(name).is_some());
    if first.is_some_and(|first| first.iter().all(Option::is_some) && first.iter().any(is_column)) {
        return rows.clone();
    }
    let shared = with.map_or(Vec::new(), |with| names(with, '='));
    let own = stream.columns.iter().filter(|column| !shared.contains(&Some(column.name.clone())));
    let (own, listed) = (own.map(|column| identifier(&column.name, rows.span())), rows.stream());
    let span = rows.span();
    let mut group = Group::new(Delimiter::Bracket, quote_spanned!(span=> (#(#own),*), #listed));
    group.set_span(span);
    group
}
