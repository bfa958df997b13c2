//! A flow from its source to its last step, and the calls of pipelines in it.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::relation::Relation;
use super::table::{handles, nth};
use super::{Lowering, Piece};
use crate::errors::{self, count, suggestion};
use crate::signature::{self, Pipeline, Signature};
use crate::syntax::{Cell, Flow, Source, TableSource};
use crate::tokens::{Items, inside, name_of, split, starts_with, stream, text};

/// Steps in one function. rustc's work on a function grows faster than its length, and its stack with each `let`.
const STEPS_PER_CHUNK: usize = 32;

/// A call of a pipeline.
pub struct Call<'a> {
    pub path: &'a [TokenTree],
    /// The flow that `.pipe` is a step of.
    pub piped: Option<Relation>,
    pub arguments: &'a [&'a [TokenTree]],
}

impl Lowering<'_> {
    /// The tables that `flow` gives. `name` is for a table written in place.
    pub(super) fn flows(&mut self, flow: &Flow, name: &str) -> Vec<Relation> {
        let piped = self.piped_file(flow);
        let steps = &flow.steps[usize::from(piped.is_some())..];
        let mut relations = match &flow.source {
            _ if let Some(results) = piped => results,
            Source::Name(name) => vec![self.named_flow(name)],
            Source::Table(table) => vec![self.table(name, &[], table)],
            Source::Call { path, arguments } => {
                self.call(Call { path, piped: None, arguments: &split(&inside(arguments), Items::Expressions) })
            }
            Source::Broken => self.lost_call(),
        };
        for chunk in steps.chunks(STEPS_PER_CHUNK) {
            let start = self.code.len();
            for step in chunk {
                let relation = self.only(relations, flow.span);
                relations = self.step(relation, step);
            }
            if chunk.len() == STEPS_PER_CHUNK {
                let pieces = self.code.split_off(start);
                self.code.push(Piece::Apart(pieces, Relation::locals(&relations)));
            }
        }
        relations
    }

    fn only(&mut self, mut relations: Vec<Relation>, span: Span) -> Relation {
        if relations.len() == 1 {
            return relations.remove(0);
        }
        if relations.iter().all(|relation| relation.is_unknown) {
            return self.unknown_relation();
        }
        self.errors.at(
            span,
            format!(
                "this gives {}; name them first, as in `flow (kept, rejected) = …;`",
                count(relations.len(), "table")
            ),
        );
        self.unknown_relation()
    }

    /// The one table that `flow` gives.
    pub(super) fn flow(&mut self, flow: &Flow, name: &str) -> Relation {
        let relations = self.flows(flow, name);
        let relation = self.only(relations, flow.span);
        self.ungrouped(relation)
    }

    pub(super) fn flow_argument(&mut self, tokens: &[TokenTree], otherwise: Span, name: &str) -> Relation {
        let flow = Flow::parse_all(tokens, otherwise, &mut self.errors);
        self.flow(&flow, name)
    }

    pub(super) fn named_flow(&mut self, ident: &Ident) -> Relation {
        let name = name_of(ident);
        if let Some(index) = self.unread(ident) {
            self.flows[index].relation = self.no_columns(ident.span(), &name);
        }
        if let Some(binding) = self.flows.iter_mut().rev().find(|binding| name_of(&binding.name) == name) {
            binding.awaits_use = false;
            return Relation { can_reject: None, ..binding.relation.clone() };
        }
        if self.variable(&name).is_some() {
            let fix = match self.defining {
                Some(_) => format!("a table parameter is `{name}: Table<Row>` or `{name}: {{ column: Type }}`"),
                None => "a table is named by `given` or `flow`".into(),
            };
            self.errors.at(ident.span(), format!("`{name}` is a plain value, but a table goes here; {fix}"));
        } else if !self.has_unread_statements {
            let names: Vec<_> = self.flows.iter().map(|binding| name_of(&binding.name)).collect();
            let nearest = suggestion(&name, names.iter().map(String::as_str));
            let present = if names.is_empty() {
                "declare one with `given`".into()
            } else {
                format!("tables: {}", names.join(", "))
            };
            self.errors.at(ident.span(), format!("no table `{name}` here{nearest}\n{present}"));
        }
        self.unknown_relation()
    }

    pub(super) fn call(&mut self, call: Call<'_>) -> Vec<Relation> {
        let (name, span) = (text(call.path), call.path[call.path.len() - 1].span());
        let given = call.arguments.len() + usize::from(call.piped.is_some());
        let problem = match self.known.get(call.path) {
            Some(Signature::Pipeline(_)) if self.defining.as_ref() == Some(&name) => {
                format!("`{name}` calls itself, so its plan would never end")
            }
            Some(Signature::Pipeline(pipeline)) if pipeline.parameters.len() != given => {
                let names: Vec<_> = pipeline.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
                let piped = if call.piped.is_some() { ", counting the piped table" } else { "" };
                format!(
                    "`{name}({})` takes {}, but is given {given}{piped}",
                    names.join(", "),
                    count(names.len(), "argument")
                )
            }
            Some(Signature::Pipeline(pipeline)) if call.piped.is_some() && pipeline.parameters[0].columns.is_none() => {
                format!(
                    "the first parameter of `{name}` is no table, so nothing can be piped into it; call it as `{name}(…)`"
                )
            }
            Some(Signature::Pipeline(pipeline))
                if call.piped.is_none() && self.has_swapped(call.arguments, pipeline) =>
            {
                let names: Vec<_> = pipeline.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
                format!("these arguments are in the wrong order; write `{name}({})`", names.join(", "))
            }
            Some(Signature::Pipeline(pipeline)) => return self.checked_call(call, pipeline, span),
            Some(Signature::Schema(_)) => {
                format!("`{name}` is a schema, not a pipeline; a table of it is `given name: {name} = […];`")
            }
            Some(Signature::Broken) | None => return self.lost_call(),
        };
        self.errors.over(call.path, span, problem);
        self.lost_call()
    }

    /// The result of something that may have been meant as a call.
    pub(super) fn lost_call(&mut self) -> Vec<Relation> {
        self.has_lost_call = true;
        vec![self.unknown_relation()]
    }

    /// Whether a table stands where a value goes, and a value where a table goes.
    fn has_swapped(&mut self, arguments: &[&[TokenTree]], pipeline: &Pipeline) -> bool {
        let (mut has_table, mut has_value) = (false, false);
        for (argument, parameter) in arguments.iter().zip(&pipeline.parameters) {
            match (argument, &parameter.columns) {
                ([TokenTree::Ident(name)], None) => has_table |= self.is_table(name),
                ([TokenTree::Ident(name)], Some(_)) => has_value |= !self.is_table(name),
                ([TokenTree::Literal(_)], Some(_)) => has_value = true,
                _ => {}
            }
        }
        has_table && has_value
    }

    /// The tuple of handles that the pipeline declares for its parameter number `index`.
    fn declared(&mut self, path: &[TokenTree], pipeline: &Pipeline, index: usize) -> Ident {
        let key = (text(path), index);
        if let Some(all) = self.probed.get(&key) {
            return all.clone();
        }
        let all = self.local("columns");
        let arguments = pipeline.parameters.iter().enumerate().map(|(position, parameter)| match parameter.columns {
            Some(_) if position == index => quote!(__pt::Argument::probe(__shape)),
            Some(_) => quote!(__pt::Argument::probe(__pt::Col::new())),
            None => quote!(__pt::never()),
        });
        let (path, handles) =
            (stream(path), handles(&quote!(__shape), pipeline.parameters[index].columns.as_ref().map_or(0, Vec::len)));
        self.probes.extend(
            quote!(let #all = { let __shape = __pt::Col::NEW; if false { let __probed = #path(#(#arguments),*); } #handles };),
        );
        self.probed.insert(key, all.clone());
        all
    }

    fn checked_call(&mut self, call: Call<'_>, pipeline: &Pipeline, span: Span) -> Vec<Relation> {
        let Call { path, mut piped, arguments } = call;
        let (mut written, mut values, mut first) = (arguments.iter(), Vec::new(), None);
        for (index, parameter) in pipeline.parameters.iter().enumerate() {
            let piped = piped.take();
            let tokens = if piped.is_some() { path } else { written.next().copied().unwrap_or_default() };
            let Some(declared) = &parameter.columns else {
                values.push(self.value_argument(tokens, span, &parameter.name));
                continue;
            };
            let all = self.declared(path, pipeline, index);
            let relation = match piped {
                Some(relation) => self.ungrouped(relation),
                None => self.table_argument(tokens, span, &parameter.name, &all, declared),
            };
            self.check_serves(&relation, tokens, &text(path), &all, declared);
            let flow = &relation.flow;
            values.push(quote!(__pt::Argument::new(&#flow)));
            first.get_or_insert((relation, declared));
        }
        let tables: Vec<_> = pipeline.results.iter().map(|_| self.local("table")).collect();
        let function = stream(path);
        let call = quote_spanned!(span=> #function(#(#values),*));
        self.emit(if let [table] = &tables[..] {
            quote!(let #table = #call;)
        } else {
            quote!(let (#(#tables),*) = #call;)
        });
        let results = pipeline.results.iter().zip(tables);
        results
            .map(|(result, table)| {
                self.result(path, result, &table, first.as_ref().map(|(relation, declared)| (relation, &declared[..])))
            })
            .collect()
    }

    fn value_argument(&mut self, tokens: &[TokenTree], span: Span, parameter: &str) -> TokenStream {
        let problem = match tokens {
            [TokenTree::Ident(_), rest @ ..] if starts_with(rest, "=") || starts_with(rest, ":") => {
                format!("arguments go by position, with no names; remove `{} {}`", tokens[0], tokens[1])
            }
            [TokenTree::Ident(name)] if self.is_table(name) => {
                format!("`{name}` is a table, but the parameter `{parameter}` is a plain value")
            }
            [] => format!("expected a value for the parameter `{parameter}`"),
            _ => return self.argument(&Cell::parse(tokens)),
        };
        self.errors.over(tokens, span, problem);
        self.is_partial = true;
        self.stand_in()
    }

    fn table_argument(
        &mut self,
        tokens: &[TokenTree],
        span: Span,
        name: &str,
        all: &Ident,
        declared: &[signature::Column],
    ) -> Relation {
        let flow = Flow::parse_all(tokens, span, &mut self.errors);
        match &flow.source {
            Source::Table(TableSource::Written { rows, with: None })
                if flow.steps.is_empty() && rows.stream().is_empty() =>
            {
                self.empty_table(rows.span(), name, all, declared)
            }
            _ => self.file_argument(&flow, name, all, declared).unwrap_or_else(|| self.flow(&flow, name)),
        }
    }

    fn check_serves(
        &mut self,
        relation: &Relation,
        tokens: &[TokenTree],
        pipeline: &str,
        all: &Ident,
        declared: &[signature::Column],
    ) {
        let span = tokens.first().map_or(self.anchor, TokenTree::span);
        let mut lacking = Vec::new();
        for (index, wanted) in declared.iter().enumerate() {
            match relation.find(&wanted.name) {
                Some(column) if self.adopt(&column.handle, &nth(all, index), &wanted.encoding) => {}
                Some(column) => self.agree("serves_input", &wanted.name, span, &column.handle, &nth(all, index)),
                None => lacking.push(wanted),
            }
        }
        self.has_lost_call |= !lacking.is_empty();
        if let Some(first) = lacking.first().filter(|_| !relation.is_unknown) {
            let needed: Vec<_> = lacking.iter().map(|column| format!("{}: {}", column.name, column.ty)).collect();
            let message = format!(
                "this table lacks {}, which `{pipeline}` needs{}\nadd what is missing to the table's header, or compute it with `.map`",
                errors::columns(&needed),
                relation.explain_missing(&first.name)
            );
            self.errors.over(tokens, span, message);
            self.is_partial = true;
        }
    }

    fn result(
        &mut self,
        path: &[TokenTree],
        result: &signature::Output,
        table: &Ident,
        first: Option<(&Relation, &[signature::Column])>,
    ) -> Relation {
        let (flow, all) = (self.local("flow"), self.local("columns"));
        let handles = handles(&quote!(__shape), result.columns.len());
        self.emit(quote!(let (#flow, __shape) = #table.open(); let #all = #handles;));
        let columns = self.named_columns(&all, &result.columns);
        let step = format!("{}(…)", text(path));
        let Some((input, declared)) = first else { return Relation::new(flow, columns) };
        let mut relation = Relation { flow, can_reject: None, ..input.clone() };
        if !result.passes {
            relation.replace_columns(columns, &step);
            relation.break_rows(&step);
            relation.is_unknown = false;
            return relation;
        }
        for column in columns {
            if input.find(&column.name).is_some() && declared.iter().all(|declared| declared.name != column.name) {
                let name = &column.name;
                self.errors.over(
                    path,
                    self.anchor,
                    format!(
                        "`{}` adds a column `{name}`, but this table has one; `.drop({name})` or `.rename(…)` it first",
                        text(path)
                    ),
                );
            }
            relation.place(column);
        }
        relation
    }
}
