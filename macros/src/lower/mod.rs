//! Follows the column names through a body, and writes the Rust that builds its plan.
//!
//! Checking and writing are one pass that cannot fail: after a mistake it goes on with a stand-in whose type is
//! rustc's own error type. So rustc still checks, and an editor still completes, everything else.

mod body;
mod call;
mod cell;
mod closure;
mod expect;
mod external;
mod file;
mod generated;
mod held;
mod hints;
mod origin;
mod packed;
mod pipeline;
mod relation;
mod slips;
mod steps;
mod stream;
mod table;

use std::collections::HashMap;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};

pub use body::bound_names;
pub use origin::SourceFile;
use relation::Relation;
pub use steps::{is_join, step_without_arguments};

use crate::errors::Errors;
use crate::parameters::Parameter;
use crate::resolve::Known;
use crate::syntax::Declared;

pub struct Lowering<'a> {
    known: &'a Known,
    errors: Errors,
    /// A token of the user's. Generated names take its hygiene, so that errors at them show no macro backtrace.
    anchor: Span,
    locals: usize,
    /// Goes before `code`: the declared types of the pipelines that are called.
    probes: TokenStream,
    probed: HashMap<(String, usize), Ident>,
    code: Vec<Piece>,
    sites: Vec<TokenStream>,
    flows: Vec<Binding>,
    /// The locals of the files that were given with no schema.
    unread_files: Vec<Ident>,
    values: Vec<Variable>,
    /// The flow of each stream.
    streams: Vec<Ident>,
    /// The local that takes the stream statements, once there is one.
    script: Option<Ident>,
    /// The variable that says which combination of a test's parameters is running.
    case: Option<Ident>,
    /// By handle.
    undecided: HashMap<String, Undecided>,
    /// The pipeline whose body this is.
    defining: Option<String>,
    /// Whether a stand-in is in use, so that what seems unused or untyped may not be.
    is_partial: bool,
    /// Whether a mistake may have kept a table from the pipeline that would have given its columns their types.
    has_lost_call: bool,
    /// Whether a name may be defined by a statement that could not be read.
    has_unread_statements: bool,
    /// Whether the code calls methods of the runtime's traits. A test of tables and calls does not, and is spared
    /// their import.
    needs_traits: bool,
    /// Whether a column takes its type from the user's Rust. If rustc cannot infer it, it points at the user's code
    /// only as long as it can tell ours from it.
    infers_a_type: bool,
}

enum Piece {
    Code(TokenStream),
    /// Declares this handle, once it is known what type it takes.
    Undecided(String),
    /// A part of a long flow, in a function of its own, and the locals that later code needs.
    Apart(Vec<Piece>, Vec<Ident>),
}

/// A `given` or a `flow`.
struct Binding {
    name: Ident,
    relation: Relation,
    /// Whether it is a `given` whose rows are known.
    is_given: bool,
    /// Set until something reads it, where it is a mistake that nothing does.
    awaits_use: bool,
}

/// A `let`, or a parameter of the test or pipeline.
struct Variable {
    name: Ident,
    listed: Option<Parameter>,
    is_read: bool,
    /// Whether its type has a reference inside it, which a plan cannot keep a copy of.
    holds_borrow: bool,
}

impl Variable {
    fn new(name: Ident) -> Self {
        Self { name, listed: None, is_read: false, holds_borrow: false }
    }
}

/// A column written without a type.
struct Undecided {
    handle: Ident,
    field: Ident,
    column: Declared,
    /// The handle of the declared column that it reaches first.
    declared: Option<TokenStream>,
    /// What its cells say.
    guess: Option<TokenStream>,
}

impl<'a> Lowering<'a> {
    pub fn new(known: &'a Known, name: &Ident, errors: Errors) -> Self {
        Self {
            known,
            errors,
            anchor: name.span(),
            locals: 0,
            probes: TokenStream::new(),
            probed: HashMap::new(),
            code: Vec::new(),
            sites: Vec::new(),
            flows: Vec::new(),
            unread_files: Vec::new(),
            values: Vec::new(),
            streams: Vec::new(),
            script: None,
            case: None,
            undecided: HashMap::new(),
            defining: None,
            is_partial: false,
            has_lost_call: false,
            has_unread_statements: false,
            needs_traits: false,
            infers_a_type: false,
        }
    }

    /// A generated name that is the same wherever it is asked for.
    fn fixed(&self, name: &str, span: Span) -> Ident {
        Ident::new(name, self.anchor.located_at(span))
    }

    fn local(&mut self, stem: &str) -> Ident {
        self.locals += 1;
        Ident::new(&format!("__{stem}{}", self.locals), self.anchor)
    }

    fn emit(&mut self, code: TokenStream) {
        self.code.push(Piece::Code(code));
    }

    /// Binds `value` to a new local.
    fn bind(&mut self, stem: &str, value: TokenStream) -> Ident {
        let local = self.local(stem);
        self.emit(quote!(let #local = #value;));
        local
    }

    /// The stand-in for anything that a mistake has left unknown.
    fn unknown(&self) -> Ident {
        Ident::new("__unknown", self.anchor)
    }

    /// The same, as an expression.
    fn stand_in(&self) -> TokenStream {
        self.unknown().into_token_stream()
    }

    /// A reference to a `Site`. Lines stay out of the function's body, so that moving it does not make rustc check it
    /// again.
    fn site_with_rows(&mut self, span: Span, text: &str, rows: &[Span]) -> TokenStream {
        let line = |span: &Span| Literal::usize_unsuffixed(span.start().line);
        let (file, first, rows) = (span.file(), line(&span), rows.iter().map(line));
        self.sites.push(quote!(__pt::Site { file: #file, line: #first, text: #text, rows: &[#(#rows),*] }));
        let index = Literal::usize_unsuffixed(self.sites.len() - 1);
        quote!(&__SITES[#index])
    }

    fn site(&mut self, span: Span, text: &str) -> TokenStream {
        self.site_with_rows(span, text, &[])
    }

    fn agree(&mut self, rule: &str, column: &str, span: Span, this: &Ident, other: &TokenStream) {
        self.emit(closure::agreement(rule, column, span, this, other));
    }

    fn join(&mut self, pieces: Vec<Piece>) -> TokenStream {
        let code = |piece| match piece {
            Piece::Code(code) => code,
            Piece::Undecided(handle) => self.decide(&handle),
            Piece::Apart(pieces, kept) => {
                let code = self.join(pieces);
                quote!(let (#(#kept,)*) = __pt::apart(|| { #code (#(#kept,)*) });)
            }
        };
        pieces.into_iter().map(code).collect()
    }

    /// The whole function body: what has been emitted, inside what goes around it.
    fn finish(mut self, surround: impl FnOnce(TokenStream) -> TokenStream) -> TokenStream {
        let pieces = std::mem::take(&mut self.code);
        let code = self.join(pieces);
        let Self { known: Known { krate, .. }, probes, sites, .. } = &self;
        let (count, unknown) = (sites.len(), self.unknown());
        let mut errors = self.errors.each();
        let Some(stand_in) = errors.next().map(Some).or((!self.is_partial).then_some(None)) else {
            // The mistake is in an item that this uses, and has been reported there.
            return quote!(#krate::__private::never());
        };
        let stand_in = stand_in.map(|first| quote!(let #unknown = #first; #(#errors;)*));
        let code = surround(code);
        let traits = self.needs_traits.then(|| {
            quote!(
                #[allow(unused_imports)]
                use __pt::{IntoTable as _, KeepBorrowed as _, KeepOwned as _, Settle as _};
            )
        });
        quote!({
            use #krate::__private as __pt;
            #traits
            static __SITES: [__pt::Site; #count] = [#(#sites),*];
            #stand_in #probes #code
        })
    }
}

/// `ident`, such that an error at it points at `span`.
fn located(ident: &Ident, span: Span) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(ident.span().located_at(span));
    ident
}
