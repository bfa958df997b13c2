//! Fetches the signatures that a test or a pipeline needs, by way of their companion macros.
//!
//! The tokens `a! { {b} {resume} {JOB} }` become `b! { {resume} {JOB} "a's" }` and then `resume! { {JOB} "a's" "b's" }`.
//! A signature may show that an argument is a table, and so that more are needed; then it goes round again.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;

use crate::signature::Signature;
use crate::syntax::{Action, Body, Drive, Flow, Source, Statement};
use crate::tokens::{Cursor, Items, as_group, inside, is_word, split, stream, text, trees};
use crate::{errors::Errors, pipeline, program, suite};

/// The signatures fetched so far, and the path of the runtime crate.
pub struct Known {
    pub krate: TokenTree,
    signatures: HashMap<String, Signature>,
    /// The same, as they travel.
    paths: Vec<String>,
    encoded: Vec<TokenTree>,
}

/// What to expand once the signatures are there.
#[derive(Clone, Copy)]
pub enum Job {
    TestBody,
    PipelineItem,
    PipelineBody,
    Program,
    HeldTable,
}

const JOBS: [(Job, &str); 5] = [
    (Job::TestBody, "test_body"),
    (Job::PipelineItem, "pipeline_item"),
    (Job::PipelineBody, "pipeline_body"),
    (Job::Program, "program"),
    (Job::HeldTable, "held_table"),
];

impl Known {
    pub fn new(krate: TokenTree) -> Self {
        Self { krate, signatures: HashMap::new(), paths: Vec::new(), encoded: Vec::new() }
    }

    pub fn get(&self, path: &[TokenTree]) -> Option<&Signature> {
        self.signatures.get(&text(path))
    }

    /// Does `job` on `tokens` once the `missing` signatures are known too.
    pub fn fetch(&self, missing: &Missing, job: Job, tokens: &TokenStream) -> TokenStream {
        let Self { krate, paths, encoded, .. } = self;
        let job = Ident::new(JOBS[job as usize].1, proc_macro2::Span::call_site());
        let new_paths = missing.0.iter().map(|path| text(path));
        let mut macros = missing.0.iter().map(|path| stream(path)).chain([quote!(#krate::__private::resume)]);
        let first = macros.next();
        // The new signatures are added at the end, after those that are known.
        quote!(#first! { #({#macros})* { #krate #job [#(#paths)* #(#new_paths)*] {#tokens} } #(#encoded)* })
    }
}

pub fn resume(input: TokenStream) -> TokenStream {
    let input = trees(input);
    let resumed = || {
        let (state, encoded) = input.split_first()?;
        let state = inside(as_group(state, Delimiter::Brace)?);
        let [krate, job, TokenTree::Group(paths), TokenTree::Group(tokens)] = &state[..] else { return None };
        let string = |token: &TokenTree| Some(syn::parse2::<syn::LitStr>(token.clone().into()).ok()?.value());
        let paths: Vec<_> = inside(paths).iter().map(string).collect::<Option<_>>()?;
        let signatures = encoded.iter().map(|token| Signature::decode(&string(token).unwrap_or_default()));
        let signatures = paths.iter().cloned().zip(signatures).collect();
        let known = Known { krate: krate.clone(), signatures, paths, encoded: encoded.to_vec() };
        let tokens = inside(tokens);
        match JOBS.iter().find(|(_, name)| is_word(job, name))?.0 {
            Job::TestBody => suite::test_body(&known, &tokens),
            Job::PipelineItem => Some(pipeline::item(&known, &tokens)),
            Job::HeldTable => Some(crate::external::held::lower(&known, &tokens)),
            Job::PipelineBody => pipeline::body(&known, &tokens),
            Job::Program => Some(program::item(&known, &tokens)),
        }
    };
    resumed().unwrap_or_else(|| quote!(::core::compile_error! { "only the other macros of pipeline-test call this" }))
}

/// Paths whose signatures are needed and not known, each once.
#[derive(Default)]
pub struct Missing(pub Vec<Vec<TokenTree>>);

impl Missing {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn need<'a>(&mut self, known: &'a Known, path: &[TokenTree]) -> Option<&'a Signature> {
        let signature = known.get(path);
        let name = text(path);
        if signature.is_none() && !path.is_empty() && self.0.iter().all(|listed| text(listed) != name) {
            self.0.push(path.to_vec());
        }
        signature
    }

    pub fn add_body(&mut self, known: &Known, body: &Body) {
        for statement in &body.statements {
            match statement {
                Statement::Drive(Drive { action: Action::Send(table), .. }) => self.add_argument(known, table),
                Statement::Given { schema, .. } | Statement::Stream { schema, .. } => drop(self.need(known, schema)),
                Statement::Flow { flow, .. } => self.add_flow(known, flow),
                Statement::Expect(expect) => {
                    self.add_flow(known, &expect.flow);
                    expect.other_flow().into_iter().for_each(|other| self.add_flow(known, other));
                }
                Statement::Rust { .. } | Statement::Drive(_) => {}
            }
        }
        body.results.iter().for_each(|flow| self.add_flow(known, flow));
    }

    fn add_flow(&mut self, known: &Known, flow: &Flow) {
        match &flow.source {
            Source::Call { path, arguments } => {
                self.add_call(known, path, 0, &split(&inside(arguments), Items::Expressions))
            }
            Source::Name(_) | Source::Table(_) | Source::Broken => {}
        }
        for step in &flow.steps {
            if step.name == "pipe" || step.takes_flow() {
                let tokens = inside(&step.arguments);
                let arguments = split(&tokens, Items::Expressions);
                let Some((first, rest)) = arguments.split_first() else { continue };
                if step.takes_flow() {
                    self.add_argument(known, first);
                } else if Cursor::new(first, step.name.span()).path().len() == first.len() {
                    self.add_call(known, first, 1, rest);
                }
            }
        }
    }

    fn add_call(&mut self, known: &Known, path: &[TokenTree], piped: usize, arguments: &[&[TokenTree]]) {
        if let Some(Signature::Pipeline(pipeline)) = self.need(known, path) {
            for (parameter, argument) in pipeline.parameters.iter().skip(piped).zip(arguments) {
                if parameter.columns.is_some() {
                    self.add_argument(known, argument);
                }
            }
        }
    }

    fn add_argument(&mut self, known: &Known, tokens: &[TokenTree]) {
        // Its mistakes are reported when it is lowered.
        self.add_flow(known, &Flow::parse_all(tokens, proc_macro2::Span::call_site(), &mut Errors::default()));
    }
}
