//! The statements of a test or a pipeline, and what stands around them.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::{Binding, Lowering, Variable};
use crate::errors::count;
use crate::parameters::Parameter;
use crate::rebuild::rehomed;
use crate::syntax::{Body, Cell, Statement, TableSource};
use crate::tokens::{Cursor, inside, is_attribute, is_punct, is_word, name_of, starts_with, stream};

/// The variables that a pattern binds. It ends at `:` or `=`.
pub fn bound_names(tokens: &[TokenTree]) -> Vec<Ident> {
    let end = (0..tokens.len()).find(|&index| {
        let is_lone = index == 0 || !is_punct(&tokens[index - 1], ':');
        is_lone && (starts_with(&tokens[index..], ":") || starts_with(&tokens[index..], "="))
    });
    pattern_names(&tokens[..end.unwrap_or(tokens.len())])
}

fn pattern_names(tokens: &[TokenTree]) -> Vec<Ident> {
    let names = tokens.iter().enumerate().flat_map(|(index, token)| match (token, tokens.get(index + 1)) {
        (TokenTree::Group(group), _) => pattern_names(&inside(group)),
        (_, Some(next)) if is_punct(next, ':') => Vec::new(),
        (TokenTree::Ident(ident), _) => {
            let name = ident.to_string();
            let is_variable =
                !name.starts_with(char::is_uppercase) && !["mut", "ref", "_", "true", "false"].contains(&name.as_str());
            if is_variable { vec![ident.clone()] } else { Vec::new() }
        }
        _ => Vec::new(),
    });
    names.collect()
}

impl Lowering<'_> {
    /// `bodies` are the statements that the test shares with others, and its own.
    pub fn test(
        mut self,
        name: &Ident,
        case: &Ident,
        options: &[Group],
        parameters: Vec<Parameter>,
        bodies: [&Body; 2],
    ) -> TokenStream {
        self.case = Some(case.clone());
        let (generated, parameters): (Vec<_>, Vec<_>) = parameters.into_iter().partition(|it| it.generated.is_some());
        self.values = parameters
            .into_iter()
            .map(|parameter| Variable { listed: Some(parameter.clone()), ..Variable::new(parameter.name) })
            .collect();
        let listed = self.values.len();
        for parameter in &generated {
            self.generated_parameter(parameter, parameter.generated.as_deref().unwrap_or_default());
            self.values.push(Variable::new(parameter.name.clone()));
        }
        self.has_unread_statements = bodies.iter().any(|body| body.is_broken);
        self.statements(bodies[0]);
        self.flows.iter_mut().for_each(|shared| shared.awaits_use = false);
        self.statements(bodies[1]);
        if !self.has_unread_statements
            && !bodies[1].statements.iter().any(|statement| matches!(statement, Statement::Expect(_)))
        {
            self.errors.at(name.span(), format!("test `{name}` expects nothing, so it cannot fail; add an `expect`"));
        } else {
            self.check_all_used();
        }

        let read: Vec<_> = self.values[..listed]
            .iter()
            .filter(|variable| variable.is_read)
            .filter_map(|variable| variable.listed.clone())
            .collect();
        let bindings: Vec<_> = read.iter().map(|parameter| self.bind_parameter(parameter)).collect();
        let test = self.harness(options);
        let infers_a_type = self.infers_a_type || !generated.is_empty();
        let code = if generated.is_empty() {
            let finish = quote_spanned!(name.span()=> finish());
            self.finish(|code| quote!(let mut __test = #test; #(#bindings)* #code __test.#finish;))
        } else {
            let finish = Ident::new("finish_each", name.span());
            self.finish(|code| quote!(#test.#finish(&|__test| { #(#bindings)* #code });))
        };
        if infers_a_type { code } else { rehomed(code, name.span()) }
    }

    /// The runtime's `Test`, as the test's attributes ask for it.
    fn harness(&mut self, options: &[Group]) -> TokenStream {
        let keep_order = options.iter().any(|option| is_attribute(option, "keep_order"));
        let mut test = quote!(__pt::Test::new(#keep_order));
        for option in options.iter().filter(|option| !is_attribute(option, "keep_order")) {
            match &inside(option)[..] {
                [name, TokenTree::Group(number)] if !number.stream().is_empty() => {
                    let number = number.stream();
                    test.extend(quote!(.#name(#number)));
                }
                tokens => self.errors.at(option.span(), format!("write `#[{}(1000)]`", tokens[0])),
            }
        }
        test
    }

    fn bind_parameter(&mut self, parameter: &Parameter) -> TokenStream {
        let Parameter { name, ty, values, .. } = parameter;
        if !ty.is_empty() {
            let (ty, value) = (stream(ty), self.by_case(parameter, &|this, value| this.value(value)));
            return quote!(#[allow(unused_variables)] let #name: #ty = #value;);
        }
        let has_null = values.iter().any(|value| matches!(value, Cell::Null(_)));
        let has_fraction = values.iter().any(|value| matches!(value, Cell::Fraction(..)));
        let value = self.by_case(parameter, &|this, value| {
            let plain = this.plain(value);
            let plain = if has_fraction && matches!(value, Cell::Integer(_)) {
                format!("{plain}.0").parse().unwrap_or(plain)
            } else {
                plain
            };
            if has_null && !matches!(value, Cell::Null(_) | Cell::Present(..)) {
                quote!(::core::option::Option::Some(#plain))
            } else {
                plain
            }
        });
        quote!(#[allow(unused_variables)] let #name = #value;)
    }

    pub(super) fn check_all_used(&mut self) {
        if self.is_partial || self.has_unread_statements {
            return;
        }
        for Binding { name, .. } in self.flows.iter().filter(|binding| binding.awaits_use) {
            self.errors.at(name.span(), format!("`{name}` is never used, so nothing checks it; use it, or remove it"));
        }
    }

    pub(super) fn statements(&mut self, body: &Body) {
        for statement in &body.statements {
            match statement {
                Statement::Given { name, schema, table: Some(TableSource::File(file)) } if schema.is_empty() => {
                    self.unread_file(name, file);
                }
                Statement::Given { name, schema, table } => {
                    let is_given = !matches!(table, Some(TableSource::Generated(_)));
                    let relation = match table {
                        Some(table) => self.table(&name_of(name), schema, table),
                        None => self.unknown_relation(),
                    };
                    self.flows.push(Binding { name: name.clone(), relation, awaits_use: true, is_given });
                }
                Statement::Flow { names, flow } => {
                    let mut relations = self.flows(flow, &name_of(&names[0]));
                    if relations.len() != names.len() {
                        if !relations.iter().any(|relation| relation.is_unknown) {
                            let fix = if names.len() == 1 { "; write `flow (kept, rejected) = …`" } else { "" };
                            self.errors.at(
                                names[0].span(),
                                format!(
                                    "this names {}, but the flow gives {}{fix}",
                                    count(names.len(), "table"),
                                    relations.len()
                                ),
                            );
                        }
                        relations = vec![self.unknown_relation(); names.len()];
                    }
                    // A flow that nothing reads never runs, so a `given` would seem used by it while it is not.
                    let awaits_use =
                        self.defining.is_none() && names.len() == 1 && !name_of(&names[0]).starts_with('_');
                    let bind = |(name, relation): (&Ident, _)| Binding {
                        name: name.clone(),
                        relation,
                        awaits_use,
                        is_given: false,
                    };
                    self.flows.extend(names.iter().zip(relations).map(bind));
                }
                Statement::Stream { name, schema, columns } => {
                    let relation = self.stream(name, schema, columns);
                    self.flows.push(Binding { name: name.clone(), relation, awaits_use: true, is_given: false });
                }
                Statement::Drive(drive) => self.drive(drive),
                Statement::Rust { tokens } => self.rust_statement(tokens),
                Statement::Expect(expect) if self.defining.is_some() => {
                    self.errors.at(
                        expect.span,
                        "an `expect` goes in a test; to fail a pipeline on a bad row, use `.assert(…)`",
                    );
                }
                Statement::Expect(expect) => self.expect(expect),
            }
        }
    }

    fn rust_statement(&mut self, tokens: &[TokenTree]) {
        let names = if is_word(&tokens[0], "let") { bound_names(&tokens[1..]) } else { Vec::new() };
        let mut cursor = Cursor::new(tokens, tokens[0].span());
        let is_typed = !cursor.until(|rest| starts_with(rest, "=") || starts_with(rest, ":")).is_empty()
            && cursor.symbol(":").is_some();
        cursor.ty();
        let head = stream(&tokens[..tokens.len() - cursor.rest.len()]);
        let value = if cursor.symbol("=").is_some() { cursor.rest } else { &[] };
        match value {
            _ if let Some(keyword) = self.table_keyword(value) => {
                self.errors.at(tokens[0].span(), format!("`let` is for plain values; name a table with `{keyword}`"));
                let relation = self.unknown_relation();
                let bind = |name| Binding { name, relation: relation.clone(), awaits_use: false, is_given: false };
                return self.flows.extend(names.into_iter().map(bind));
            }
            [_, ..] if is_typed => {
                let value = self.argument(&Cell::parse(value));
                self.emit(quote!(#head = #value;));
            }
            _ => {
                let statement = self.rust(tokens);
                self.emit(quote!(#statement;));
            }
        }
        self.values.extend(names.into_iter().map(Variable::new));
    }
}
