//! A pipeline's body, held against its signature.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use super::relation::Relation;
use super::table::{field, handles, nth};
use super::{Binding, Lowering, Variable, located};
use crate::errors::{self, count};
use crate::pipeline::{self, Definition, TableType};
use crate::signature;
use crate::syntax::Body;
use crate::tokens::{name_of, stream, text};

/// Whether `name: Type` has a short-lived reference anywhere but at the start of its type, as `Option<&str>` has.
pub(super) fn holds_borrow(declaration: &[TokenTree]) -> bool {
    let written = text(declaration);
    let ty = written.split_once(':').map_or("", |(_, ty)| ty.trim_start());
    let is_callable = ty.contains(['(', '!']) || ty.contains("impl ");
    !is_callable && ty.strip_prefix('&').unwrap_or(ty).contains('&') && !ty.contains("'static")
}

impl Lowering<'_> {
    /// `tables` are the function's parameters that hold its tables.
    pub fn pipeline(
        mut self,
        definition: &Definition,
        signature: &signature::Pipeline,
        tables: &[TokenTree],
        body: &Body,
    ) -> TokenStream {
        self.needs_traits = true;
        let name = name_of(&definition.name);
        self.defining = Some(name.clone());
        self.has_unread_statements = body.is_broken;
        for parameter in &definition.parameters {
            if let pipeline::Parameter::Value(name, declaration) = parameter {
                self.values.push(Variable { holds_borrow: holds_borrow(declaration), ..Variable::new(name.clone()) });
            }
        }
        let passes = signature.results.iter().any(|result| result.passes);
        let inputs: Vec<_> = signature.parameters.iter().filter_map(|parameter| parameter.columns.as_deref()).collect();
        let outputs: Vec<_> = definition
            .results
            .iter()
            .zip(&signature.results)
            .map(|(table, result)| self.signature_handles(table, &result.columns))
            .collect();
        let mut first = None;
        for (((ident, table), columns), argument) in definition.inputs().zip(&inputs).zip(tables) {
            let (all, fields) = self.signature_handles(table, columns);
            let site = self.site(ident.span(), &format!("{name}({})", name_of(ident)));
            let passes = passes && first.is_none();
            let flow = self.bind("flow", quote!(__call.enter(#site, #argument.given(#site), #fields, #passes)));
            let mut relation = Relation::new(flow, self.named_columns(&all, columns));
            relation.whole = if first.is_none() { Ok(()) } else { Err(None) };
            first.get_or_insert(relation.clone());
            self.flows.push(Binding { name: ident.clone(), relation, awaits_use: false, is_given: false });
        }
        self.statements(body);

        let mut results = Vec::new();
        for (index, (relation, span)) in self.results(definition, body).into_iter().enumerate() {
            let (table, declared, (all, fields)) =
                (&definition.results[index], &signature.results[index], &outputs[index]);
            self.check_result(&relation, span, table, declared, all, first.as_ref().filter(|_| declared.passes));
            let (site, flow, passes) =
                (self.site(table.span(), &format!("end of {name}")), &relation.flow, declared.passes);
            results.push(quote!(__pt::Table::new(__call.leave(#site, &#flow, #fields, #passes))));
        }
        self.check_all_used();
        let last = if let [result] = &results[..] { result.clone() } else { quote!((#(#results),*)) };
        self.finish(|code| quote!(#[allow(unused_mut)] let mut __call = __pt::Call::default(); #code #last))
    }

    /// The tuple of a declared table's handles, and a slice of its fields.
    pub(super) fn signature_handles(
        &mut self,
        table: &TableType,
        columns: &[signature::Column],
    ) -> (Ident, TokenStream) {
        let (all, fields): (_, Vec<_>) = match table {
            _ if columns.is_empty() => (self.local("columns"), Vec::new()),
            TableType::Named(path) => {
                let path = stream(path);
                let all = self.bind("columns", handles(&quote!(__pt::Col::<#path>::new()), columns.len()));
                (
                    all.clone(),
                    columns.iter().enumerate().map(|(index, column)| field(&nth(&all, index), column)).collect(),
                )
            }
            TableType::Listed(header) => {
                let handles: Vec<_> = header.columns.iter().map(|column| self.stated(column)).collect();
                let fields = handles
                    .iter()
                    .zip(&header.columns)
                    .map(|(handle, column)| self.declared_field(handle, column))
                    .collect();
                (self.bind("columns", quote!((#(#handles,)*))), fields)
            }
        };
        (all, quote!(&[#(#fields),*]))
    }

    /// One table for each that the signature declares, and where it is written.
    fn results(&mut self, definition: &Definition, body: &Body) -> Vec<(Relation, Span)> {
        let mut results = Vec::new();
        for flow in &body.results {
            let span = flow.steps.last().map_or(flow.span, |step| step.name.span());
            let relations = self.flows(flow, "input");
            results.extend(relations.into_iter().map(|relation| (self.ungrouped(relation), span)));
        }
        let declared = definition.results.len();
        if results.len() == declared {
            return results;
        }
        if results.is_empty() && !body.is_broken {
            self.errors
                .at(definition.body.span_close(), "a pipeline ends in the flow that it returns, with no `;` after it");
        } else if !body.is_broken && !results.iter().any(|(relation, _)| relation.is_unknown) {
            self.errors.at(
                results[0].1,
                format!("the body gives {}, but the signature declares {declared}", count(results.len(), "table")),
            );
        }
        vec![(self.unknown_relation(), self.anchor); declared]
    }

    /// `passed` is the first table, if the result passes its columns through.
    fn check_result(
        &mut self,
        relation: &Relation,
        span: Span,
        table: &TableType,
        declared: &signature::Output,
        all: &Ident,
        passed: Option<&Relation>,
    ) {
        if relation.is_unknown {
            return;
        }
        if let (Some(rest), Err(step)) = (table.rest(), &relation.whole) {
            let cause = step
                .as_ref()
                .map_or("the result does not come from it".into(), |step| format!("`{step}` does not keep them"));
            return self.errors.at(
                rest,
                format!("`..` passes on whole rows of the first table, but {cause}; list the result's columns instead"),
            );
        }
        let before = self.errors.count();
        for (index, wanted) in declared.columns.iter().enumerate() {
            let at = match table {
                TableType::Listed(header) => header.columns[index].ident.span(),
                TableType::Named(_) => table.span(),
            };
            match relation.find(&wanted.name) {
                Some(column) if self.adopt(&column.handle, &nth(all, index), &wanted.encoding) => {}
                Some(column) => self.agree("serves_output", &wanted.name, at, &column.handle, &nth(all, index)),
                None => self.errors.at(
                    at,
                    format!(
                        "the signature declares column `{}`, but the body does not give it{}\ncompute it with `.map`, or remove it from the signature",
                        wanted.name,
                        relation.explain_missing(&wanted.name)
                    ),
                ),
            }
        }
        let is_declared = |name: &str| declared.columns.iter().any(|column| column.name == name);
        for kept in passed.iter().flat_map(|passed| &passed.columns).filter(|column| !is_declared(&column.name)) {
            let (rest, original) = (table.rest().unwrap_or(span), &kept.handle);
            match relation.find(&kept.name) {
                Some(column) if column.handle == kept.handle => {}
                Some(column) => {
                    self.agree("passes_through", &kept.name, rest, &located(&column.handle, rest), &quote!(#original))
                }
                None => self.errors.at(
                    rest,
                    format!(
                        "`..` passes column `{}` through, but the body does not give it{}",
                        kept.name,
                        relation.explain_missing(&kept.name)
                    ),
                ),
            }
        }
        let is_passed = |name: &str| passed.is_some_and(|passed| passed.find(name).is_some());
        let extra: Vec<_> =
            relation.names().into_iter().filter(|name| !is_declared(name) && !is_passed(name)).collect();
        if !extra.is_empty() && self.errors.count() == before {
            let message = format!(
                "the body gives {}, which the signature does not declare; add that to the signature, or end in `.drop({})`",
                errors::columns(&extra),
                extra.join(", ")
            );
            self.errors.at(span, message);
        }
    }
}
