//! `pipeline_test!`: one `#[test]` for each test of the block, and each combination of its parameters.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use crate::errors::{Errors, suggestion};
use crate::lower::{Lowering, SourceFile};
use crate::parameters::Parameters;
use crate::rebuild::rehomed;
use crate::resolve::{Job, Known, Missing};
use crate::syntax::{Body, Place};
use crate::tokens::{self, Cursor, as_group, inside, is_attribute, is_punct, is_word, mentioned, name_of, stream};

/// rustc compiles the functions of a type with the module of that type, and each module on its own. So a long block
/// spreads its tests over modules, and an edit recompiles only this many.
const TESTS_PER_UNIT: usize = 16;

struct Test {
    attributes: Vec<Group>,
    name: Ident,
    parameters: Option<Group>,
    body: Group,
}

/// A statement outside any test.
struct Shared {
    /// With its `;`.
    tokens: Vec<TokenTree>,
    defines: Vec<Ident>,
}

/// The runtime's path and the user's tokens, which a `macro_rules!` has put before each other.
pub fn entry(input: &TokenStream) -> Result<(Known, Vec<TokenTree>), TokenStream> {
    let mut errors = Errors::default();
    if let Some(span) = tokens::too_deep(input) {
        errors.at(
            span,
            format!("brackets nest more than {} deep here; move this into a function or a `let`", tokens::MAX_DEPTH),
        );
        return Err(errors.to_stream());
    }
    let mut input = tokens::trees(input.clone()).into_iter();
    Ok((Known::new(input.next().ok_or_else(TokenStream::new)?), input.collect()))
}

pub fn expand(input: TokenStream) -> TokenStream {
    let (known, input) = match entry(&input) {
        Ok(entry) => entry,
        Err(error) => return error,
    };
    let mut errors = Errors::default();
    let (shared, tests) = parse(&input, &mut errors);
    let is_whole = errors.count() == 0;
    let mut is_used = vec![false; shared.len()];
    let jobs: Vec<_> = tests.iter().map(|test| test.job(&shared, &mut is_used)).collect();
    for (statement, _) in shared.iter().zip(is_used).filter(|(_, is_used)| is_whole && !is_used) {
        for name in statement.defines.iter().filter(|_| !is_word(&statement.tokens[0], "let")) {
            errors.at(name.span(), format!("no test uses `{name}`; use it, or remove it"));
        }
    }
    let bodies: Vec<_> = jobs.iter().map(|job| lower(&known, job).expect("a job is made of its parts")).collect();
    let called: Vec<_> =
        bodies.iter().flat_map(|(_, missing)| missing.0.iter().map(|path| tokens::text(path))).collect();
    let Some(first) = tests.first() else { return errors.to_stream() };
    let (name, attributes) = (&first.name, &first.attributes);
    let block = block_id(quote!(#(#attributes)* #name));
    let source = SourceFile::new(&known.krate, &block);
    let unit = |number: usize| format_ident!("__tests_{}_{number}", block.to_lowercase());
    let items = tests.iter().zip(bodies).enumerate().map(|(index, (test, (body, _)))| {
        let should_panic = test.attributes.iter().any(|attribute| is_attribute(attribute, "should_panic"));
        let in_scope = rehomed(source.in_scope(should_panic), test.name.span());
        test.items(&quote!(#in_scope #body), &unit(index / TESTS_PER_UNIT), called.contains(&test.name.to_string()))
    });
    let units = (0..tests.len().div_ceil(TESTS_PER_UNIT)).map(unit);
    let units = quote!(#(#[allow(dead_code)] mod #units { pub(super) enum Tests {} })*);
    items.chain([units, source.item(name.span()), errors.to_stream()]).collect()
}

/// Tells a block from the others of its module, by its first test.
fn block_id(first: TokenStream) -> String {
    let mut hasher = DefaultHasher::new();
    first.to_string().hash(&mut hasher);
    format!("{:X}", hasher.finish())
}

fn parse(input: &[TokenTree], errors: &mut Errors) -> (Vec<Shared>, Vec<Test>) {
    let (mut shared, mut tests) = (Vec::new(), Vec::<Test>::new());
    let mut cursor = Cursor::new(input, Span::call_site());
    while !cursor.is_empty() {
        let attributes = cursor.attributes();
        if ["given", "flow", "let", "use"].iter().any(|keyword| cursor.at_word(keyword)) {
            shared.push(Shared::parse(&mut cursor, errors));
        } else if let Some(test) = Test::parse(attributes, &mut cursor, errors) {
            let is_conditional = test.attributes.iter().any(|attribute| is_attribute(attribute, "cfg"));
            if !is_conditional && tests.iter().any(|earlier| earlier.name == test.name) {
                errors.at(test.name.span(), format!("two tests are named `{}`; rename one", test.name));
            } else {
                tests.push(test);
            }
        }
    }
    (shared, tests)
}

fn at_test(rest: &[TokenTree]) -> bool {
    matches!(rest, [keyword, TokenTree::Ident(_), TokenTree::Group(_), ..] if is_word(keyword, "test"))
}

impl Shared {
    fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Self {
        let mut tokens = cursor.until(|rest| is_punct(&rest[0], ';') || at_test(rest)).to_vec();
        if cursor.symbol(";").is_none() {
            errors.at(cursor.last, "expected `;` to end the statement");
        }
        let defines = if is_word(&tokens[0], "use") { Vec::new() } else { crate::lower::bound_names(&tokens[1..]) };
        tokens.extend(quote!(;));
        Self { tokens, defines }
    }
}

impl Test {
    fn parse(attributes: Vec<Group>, cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        let before = errors.count();
        let first = cursor.span();
        if let Some(keyword) = cursor.word("fn") {
            errors.at(keyword, "a test is written `test name { … }`; a helper function goes outside `pipeline_test!`");
        } else if cursor.at_word("expect") {
            errors.at(first, "an `expect` goes inside a test: `test name { … }`");
        } else if cursor.word("test").is_none() {
            let nearest =
                cursor.rest.first().map_or(String::new(), |word| suggestion(&word.to_string(), ["test", "given"]));
            errors.at(first, format!("expected `test name {{ … }}`, or a `given` for every test{nearest}"));
        }
        let parts = (cursor.ident(), cursor.group(Delimiter::Parenthesis), cursor.group(Delimiter::Brace));
        match parts {
            (Some(name), parameters, Some(body)) if errors.count() == before && name != "_" => {
                cursor.symbol(";");
                let parameters = parameters.filter(|group| !group.stream().is_empty()).cloned();
                return Some(Self { attributes, name: name.clone(), parameters, body: body.clone() });
            }
            _ if errors.count() == before => {
                errors.at(
                    cursor.span(),
                    "a test is written `test name { … }`, and its name is an identifier such as `counts_visits`",
                );
            }
            _ => {}
        }
        cursor.until(at_test);
        None
    }

    /// All that lowering the body needs, as tokens that can pass through other macros.
    fn job(&self, shared: &[Shared], is_used: &mut [bool]) -> Vec<TokenTree> {
        let mut names = if shared.is_empty() { Vec::new() } else { mentioned(&inside(&self.body)) };
        let mut before = Vec::new();
        for (statement, is_used) in shared.iter().zip(is_used).rev() {
            if statement.defines.is_empty() || statement.defines.iter().any(|name| names.contains(&name_of(name))) {
                tokens::mentions(&statement.tokens, &mut names);
                *is_used = true;
                before.push(stream(&statement.tokens));
            }
        }
        before.reverse();
        let Self { name, body, .. } = self;
        let options = self.attributes.iter().filter(|attribute| is_option(attribute));
        let parameters = self.parameters.iter();
        let case = self.case_variable();
        quote!(#name #case {#(#options)*} {#(#parameters)*} {#(#before)*} #body).into_iter().collect()
    }

    fn items(&self, body: &TokenStream, unit: &Ident, shares_a_name: bool) -> TokenStream {
        let name = &self.name;
        let attributes =
            self.attributes.iter().filter(|attribute| !is_option(attribute) && !is_attribute(attribute, "test"));
        let (for_harness, for_code): (Vec<_>, Vec<_>) = attributes
            .partition(|attribute| ["ignore", "should_panic", "doc"].iter().any(|name| is_attribute(attribute, name)));
        let test = quote!(#[::core::prelude::v1::test] #(# #for_harness)* #(# #for_code)*);
        let always_checked = cfg!(feature = "always-check-tests");
        let parameters = Parameters::parse(self.parameters.as_ref(), &mut Errors::default());
        let is_many = parameters.listed().next().is_some();
        let function = Ident::new(&format!("__{}", name_of(name)), name.span());
        let called = quote!(#unit::Tests::#function);
        let is_inert = |attribute: &&&Group| {
            ["cfg", "allow", "expect", "warn", "deny"].iter().any(|name| is_attribute(attribute, name))
        };
        let inert: Vec<_> = for_code.iter().filter(is_inert).collect();
        let conditions = inert.iter().filter(|attribute| is_attribute(attribute, "cfg"));
        let gate = if always_checked { quote!(#[allow(dead_code)]) } else { quote!(#[cfg(test)]) };
        let case = self.case_variable();
        let tests = if is_many {
            let names = parameters.names();
            let tests = names.iter().enumerate().map(|(case, label)| {
                let label = tokens::identifier(label, Span::call_site());
                quote!(#test fn #label() { super::#called(#case); })
            });
            quote!(#(# #conditions)* mod #name { #(#tests)* })
        } else if shares_a_name {
            // A function of this name would clash with the pipeline, or hide it.
            quote!(#(# #conditions)* mod #name { #test fn test() { super::#called(0); } })
        } else {
            quote!(#test fn #name() { #called(0); })
        };
        // Tokens with the name's span are linted as the user's own.
        let allowed = quote!(#[allow(unused_qualifications, unit_bindings)]);
        let opening = rehomed(quote!(#gate #allowed #(# #inert)* impl #unit::Tests), name.span());
        let signature = rehomed(quote!(fn #function(#case: ::core::primitive::usize)), name.span());
        let item = quote_spanned!(self.body.span()=> #opening { #signature { #body } });
        quote!(#item #tests)
    }

    /// Which combination of its parameters the test is run with.
    fn case_variable(&self) -> Ident {
        Ident::new("__case", self.name.span())
    }
}

/// Whether an attribute is ours, and does not pass through.
fn is_option(attribute: &Group) -> bool {
    ["keep_order", "cases", "seed"].iter().any(|name| is_attribute(attribute, name))
}

pub fn test_body(known: &Known, job: &[TokenTree]) -> Option<TokenStream> {
    Some(lower(known, job)?.0)
}

/// The test's code, or the call that fetches the signatures which it lacks.
fn lower(known: &Known, job: &[TokenTree]) -> Option<(TokenStream, Missing)> {
    let [TokenTree::Ident(name), TokenTree::Ident(case), options, parameters, shared, body] = job else { return None };
    let part = |token| as_group(token, Delimiter::Brace).map(inside);
    let mut errors = Errors::default();
    let shared = Body::parse(&part(shared)?, name.span(), Place::Test, &mut errors);
    let body = Body::parse(&part(body)?, name.span(), Place::Test, &mut errors);
    let mut missing = Missing::default();
    missing.add_body(known, &shared);
    missing.add_body(known, &body);
    if !missing.is_empty() {
        return Some((known.fetch(&missing, Job::TestBody, &stream(job)), missing));
    }
    let parameters = part(parameters)?;
    let parameters =
        Parameters::parse(parameters.first().and_then(|group| as_group(group, Delimiter::Parenthesis)), &mut errors);
    let options: Vec<_> =
        part(options)?.iter().filter_map(|option| as_group(option, Delimiter::Bracket).cloned()).collect();
    let code = Lowering::new(known, name, errors).test(name, case, &options, parameters.list, [&shared, &body]);
    Some((code, missing))
}
