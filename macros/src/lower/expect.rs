//! The `expect` statement.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::Lowering;
use super::closure::captured;
use super::relation::{Relation, name_list};
use crate::errors;
use crate::syntax::{Check, Closure, Expect, Flow, Rules, Source, TableSource, Written};
use crate::tokens::{Items, identifier, inside, split, stream};

impl Lowering<'_> {
    pub(super) fn expect(&mut self, expect: &Expect) {
        let relation = self.flow(&expect.flow, "input");
        let site = self.site(expect.span, "expect");
        let expectation = match &expect.check {
            Check::Equals(other, rules) => self.comparison(&relation, other, rules, &site, true),
            Check::Contains(other, rules) => self.comparison(&relation, other, rules, &site, false),
            Check::All(step) => {
                let site = self.site(step.name.span(), ".all(…)");
                let function = self.predicate(&relation, &inside(&step.arguments), step.arguments.span(), &site);
                quote!(__pt::Expectation::All(#function))
            }
            Check::Unique(step) => {
                let keys =
                    self.columns(&relation, &split(&inside(&step.arguments), Items::Expressions), step.name.span());
                let keys = name_list(if step.arguments.stream().is_empty() { &relation.columns } else { &keys });
                quote!(__pt::unique(#keys))
            }
            Check::Satisfies(closure) => self.satisfies(&relation, closure),
            Check::Fails(message) => {
                let (span, message) = (message[0].span(), self.rust(message));
                quote_spanned!(span=> __pt::fails(#site, &(#message)))
            }
            Check::Succeeds => quote!(__pt::Expectation::Succeeds),
            Check::Broken => return,
        };
        let flow = &relation.flow;
        let call = match &self.script {
            Some(script) => quote!(expect_now(&#script, #site, &#flow, __expectation)),
            None => quote!(expect(#site, &#flow, __expectation)),
        };
        self.emit(quote!({ let __expectation = #expectation; __test.#call; }));
    }

    fn comparison(
        &mut self,
        relation: &Relation,
        other: &Flow,
        rules: &Rules,
        site: &TokenStream,
        is_exact: bool,
    ) -> TokenStream {
        let rules = self.rules(relation, rules, site);
        if let Some(expectation) = self.expected_file(relation, other, &rules, is_exact) {
            return expectation;
        }
        let (flow, unknown) = (&relation.flow, self.unknown());
        let variant = if is_exact { quote!(__pt::Expectation::Equals) } else { quote!(__pt::Expectation::Contains) };
        match &other.source {
            Source::Table(TableSource::Written { rows, with }) if other.steps.is_empty() => {
                let written = self.written(rows, with.as_ref());
                if !is_exact && written.rows.is_empty() && !written.has_mistake {
                    self.errors.at(
                        written.span,
                        "every table contains no rows, so this cannot fail; list a row, or write `== []`",
                    );
                }
                let expected = self.expected(relation, &written).unwrap_or(quote!(#unknown));
                quote!(#variant(#expected, #rules))
            }
            Source::Table(TableSource::Rows(rows)) if other.steps.is_empty() => {
                let table = self.rust_rows("expected", &quote!(__pt::Col::new()), rows);
                quote!(#variant(__pt::written(&#flow, &#table), #rules))
            }
            _ => {
                let table = self.flow(other, "expected");
                self.check_same_columns(relation, &table, other.span, "`==`");
                let table = &table.flow;
                if is_exact {
                    return quote!(__test.equals_flow(&#flow, &#table, #rules));
                }
                let is_given = |name: &proc_macro2::Ident| {
                    self.flows.iter().rev().find(|flow| flow.name == *name).is_none_or(|flow| flow.is_given)
                };
                if !matches!(&other.source, Source::Name(name) if other.steps.is_empty() && is_given(name))
                    && !other.is_broken()
                {
                    self.errors.at(
                        other.span,
                        "`contains` takes a table; for two flows, write `expect wanted.anti_join(all, key) == [];`",
                    );
                }
                quote!(#variant(__pt::written(&#flow, &#table), #rules))
            }
        }
    }

    /// Two tables that are compared or put together have the same columns.
    pub(super) fn check_same_columns(
        &mut self,
        first: &Relation,
        second: &Relation,
        span: proc_macro2::Span,
        what: &str,
    ) {
        if first.is_unknown || second.is_unknown {
            return;
        }
        let only_in = |this: &'_ Relation, other: &Relation, which: &str| {
            let names: Vec<_> = this.names().into_iter().filter(|name| other.find(name).is_none()).collect();
            (!names.is_empty()).then(|| format!("only the {which} has {}", errors::columns(&names)))
        };
        let differences: Vec<_> =
            [only_in(first, second, "first"), only_in(second, first, "second")].into_iter().flatten().collect();
        if !differences.is_empty() {
            self.errors.at(span, format!("{what} needs the same columns in both tables, but {}; line them up with `.select`, `.rename` or `.map`", differences.join(", and ")));
            self.is_partial = true;
        }
        for column in &first.columns {
            if let Some(other) = second.find(&column.name) {
                let handle = &other.handle;
                self.agree("lines_up_with", &column.name, span, &column.handle, &quote!(#handle));
            }
        }
    }

    pub(super) fn rules(&mut self, relation: &Relation, rules: &Rules, site: &TokenStream) -> TokenStream {
        let mut within = Vec::new();
        for (column, amount) in &rules.within {
            let name = column.as_ref().map_or(String::new(), |column| self.column(relation, column).name);
            let amount = self.argument(amount);
            within.push(quote!((#name, #amount)));
        }
        let in_order = rules.in_order;
        quote!(__pt::rules(#site, #in_order, &[#(#within),*]))
    }

    /// A `Written`, unless there is a mistake.
    pub(super) fn expected(&mut self, relation: &Relation, written: &Written) -> Option<TokenStream> {
        if let Some(fill) = written.fill {
            self.errors.at(fill, "to leave columns unchecked, end the header in `..`");
        }
        if written.is_broken {
            return None;
        }
        let before = self.errors.count();
        let columns: Vec<_> =
            written.columns().map(|declared| (declared, self.column(relation, &declared.ident))).collect();
        columns.iter().for_each(|(declared, column)| self.check_stated(declared, &column.handle, "the flow"));
        let columns: Vec<_> = columns.into_iter().map(|(_, column)| column).collect();
        if let Some(header) =
            written.header.as_ref().filter(|header| header.rest.is_none() && self.errors.count() == before)
        {
            let unnamed: Vec<_> =
                relation.names().into_iter().filter(|name| columns.iter().all(|column| column.name != *name)).collect();
            if !unnamed.is_empty() && !relation.is_unknown && written.fill.is_none() {
                let them = if unnamed.len() == 1 { "it" } else { "them" };
                self.errors.at(
                    header.span,
                    format!(
                        "this header leaves out {}; add {them}, or end the header in `..` to leave {them} unchecked",
                        errors::columns(&unnamed)
                    ),
                );
            }
        }
        let (site, flow, names) = (self.table_site("expected", written), &relation.flow, name_list(&columns));
        let writer = self.writer(quote!(__pt::Writer::like(#site, &#flow, #names)));
        self.write_rows(&writer, &columns, written, 0, true);
        let origin = self.origin(written);
        Some(quote_spanned!(written.span=> #writer.expected(#origin)))
    }

    fn satisfies(&mut self, relation: &Relation, closure: &Closure) -> TokenStream {
        let site = self.site(closure.span, "satisfies");
        let names: Vec<_> = relation.columns.iter().map(|column| identifier(&column.name, self.anchor)).collect();
        let types: Vec<_> = (0..names.len()).map(|index| format_ident!("__T{index}")).collect();
        let (handles, indices) =
            (relation.columns.iter().map(|column| &column.handle), (0..names.len()).map(Literal::usize_unsuffixed));
        let pattern = stream(&closure.parameters[0]);
        let rows = if relation.is_unknown {
            self.stand_in()
        } else {
            quote!({
                #[derive(::core::clone::Clone, ::core::fmt::Debug, ::core::cmp::PartialEq)]
                #[allow(dead_code, non_snake_case)]
                struct Row<#(#types),*> { #(#names: #types),* }
                let mut __rows = ::std::vec::Vec::new();
                while __output.advance() {
                    __rows.push(Row { #(#names: #handles.lend(__columns, #indices, __output)),* });
                }
                __rows
            })
        };
        let (call, mentions) = (self.call_of(closure, true), captured(closure));
        let code = quote! {
            let #pattern = #rows;
            __output.leave_rows();
            let __holds = #call;
            __output.put_verdict(__holds);
        };
        let (kernel, inputs) =
            (self.kernel(&mentions, &super::hints::hints(&closure.body), &code), name_list(&relation.columns));
        quote!(__pt::Expectation::Satisfies(#kernel.predicate(#site, #inputs)))
    }
}
