//! `pipeline!`: for each pipeline, a function and the companion macro that tells callers its columns.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::errors::Errors;
use crate::external::{self, Head};
use crate::lower::Lowering;
use crate::resolve::{Job, Known, Missing};
use crate::signature::{self, Column, Signature};
use crate::syntax::{Body, Header, Place};
use crate::tokens::{Cursor, Items, as_group, inside, is_attribute, is_punct, is_word, name_of, split, stream, text};

pub struct Definition {
    attributes: Vec<Group>,
    visibility: Vec<TokenTree>,
    pub name: Ident,
    pub parameters: Vec<Parameter>,
    pub results: Vec<TableType>,
    /// For an extern, its right side.
    pub body: Group,
    head: Option<Head>,
}

pub enum Parameter {
    Table(Ident, TableType),
    /// Its name, and the whole declaration.
    Value(Ident, Vec<TokenTree>),
}

pub enum TableType {
    Listed(Header),
    /// `Table<Path>`
    Named(Vec<TokenTree>),
}

/// A companion macro with one of these names would take the place of a macro that is always in scope, or its calls
/// would be read as a table.
const RESERVED: &str = "assert assert_eq assert_ne cfg cfg_select column compile_error concat dbg debug_assert \
    debug_assert_eq debug_assert_ne derive env eprint eprintln file format format_args include include_bytes include_str \
    line matches module_path option_env panic print println stringify test thread_local todo unimplemented \
    unreachable vec write writeln pipeline pipeline_test table assert_table rows any stream";

pub fn expand(input: TokenStream) -> TokenStream {
    let (known, input) = match crate::suite::entry(&input) {
        Ok(entry) => entry,
        Err(error) => return error,
    };
    let mut cursor = Cursor::new(&input, Span::call_site());
    let (mut items, mut names, mut errors) = (TokenStream::new(), Vec::new(), Errors::default());
    while !cursor.is_empty() {
        // Braces stand in a signature too, so an item ends where the next one starts.
        let start = cursor.rest;
        cursor.until(|rest| is_word(&rest[0], "fn"));
        cursor.take(1);
        cursor.until(|rest| {
            ["pub", "fn", "extern", "async"].iter().any(|word| is_word(&rest[0], word)) || is_punct(&rest[0], '#')
        });
        cursor.rest = external::item_length(start).map_or(cursor.rest, |length| &start[length..]);
        let tokens = &start[..start.len() - cursor.rest.len()];
        let (attributes, _, _, name) = opening(&mut Cursor::new(tokens, Span::call_site()), &mut Errors::default());
        match name.filter(|_| !attributes.iter().any(|attribute| is_attribute(attribute, "cfg"))) {
            Some(name) if names.contains(&name) => {
                errors.at(name.span(), format!("two pipelines are named `{name}`; rename one"));
                continue;
            }
            name => names.extend(name),
        }
        items.extend(item(&known, tokens));
    }
    items.extend(errors.to_stream());
    items
}

pub fn item(known: &Known, tokens: &[TokenTree]) -> TokenStream {
    let mut errors = Errors::default();
    let mut cursor = Cursor::new(tokens, Span::call_site());
    let (attributes, visibility, _, name) = opening(&mut cursor, &mut Errors::default());
    let definition = Definition::parse(tokens, &mut errors);
    let Some(name) = name else { return errors.to_stream() };
    let conditions = attributes.iter().filter(|attribute| is_attribute(attribute, "cfg"));
    let conditions = quote!(#(# #conditions)*);

    let mut missing = Missing::default();
    for table in definition.iter().flat_map(Definition::tables) {
        if let TableType::Named(path) = table {
            missing.need(known, path);
        }
    }
    if !missing.is_empty() {
        let fetch = known.fetch(&missing, Job::PipelineItem, &stream(tokens));
        return quote!(#conditions #fetch);
    }
    let signature = definition.as_ref().and_then(|definition| definition.signature(known, &mut errors));
    match definition.zip(signature).filter(|_| errors.count() == 0) {
        Some((definition, signature)) => {
            let companion = Signature::Pipeline(signature).companion(&name, &visibility, &conditions);
            let function = definition.function(known, tokens);
            quote!(#function #companion)
        }
        None => {
            let (companion, errors) =
                (Signature::Broken.companion(&name, &visibility, &conditions), errors.to_stream());
            let companion = (!is_reserved(&name)).then_some(companion);
            let visibility = stream(&visibility);
            quote!(#errors #companion #conditions #[allow(dead_code)] #visibility fn #name() {})
        }
    }
}

fn is_reserved(name: &Ident) -> bool {
    RESERVED.split(' ').any(|reserved| name_of(name) == reserved)
}

/// The attributes, the visibility, the kind of an extern, and the name.
fn opening(cursor: &mut Cursor<'_>, errors: &mut Errors) -> (Vec<Group>, Vec<TokenTree>, Option<Head>, Option<Ident>) {
    let attributes = cursor.attributes();
    let start = cursor.rest;
    if cursor.word("pub").is_some() {
        cursor.group(Delimiter::Parenthesis);
    }
    let visibility = start[..start.len() - cursor.rest.len()].to_vec();
    let head = Head::parse(cursor, errors);
    let name = cursor.word("fn").and_then(|_| cursor.ident()).filter(|name| *name != "_").cloned();
    if name.is_none() && cursor.at_word("test") {
        errors.at(cursor.span(), "a test goes in `pipeline_test! { … }`; `pipeline!` holds only pipelines");
    } else if name.is_none() {
        errors.at(cursor.span(), "expected a pipeline: `fn name(table: { column: Type }) -> { column: Type } { … }`");
    }
    (attributes, visibility, head, name)
}

impl Definition {
    fn parse(tokens: &[TokenTree], errors: &mut Errors) -> Option<Self> {
        let mut cursor = Cursor::new(tokens, Span::call_site());
        let (attributes, visibility, mut head, name) = opening(&mut cursor, errors);
        let name = name?;
        if is_reserved(&name) {
            errors.at(
                name.span(),
                format!(
                    "a pipeline cannot be called `{name}`, which is the name of a macro or a kind of table; rename it"
                ),
            );
        }
        let Some(list) = cursor.group(Delimiter::Parenthesis) else {
            errors.at(cursor.span(), "expected the parameters in parentheses; a pipeline has no generic parameters");
            return None;
        };
        let parameters: Vec<_> = split(&inside(list), Items::Declarations)
            .into_iter()
            .map(|item| {
                Parameter::parse(head.as_mut().map_or(item, |head| head.parameter(item, errors)), list.span(), errors)
            })
            .collect();
        let parameters = parameters.into_iter().collect::<Option<_>>()?;
        let Some(arrow) = cursor.symbol("->") else {
            errors.at(cursor.last, "a pipeline declares its result: `-> { column: Type }`, or `-> { .. }` for the columns of its first table");
            return None;
        };
        let tuple = cursor.group(Delimiter::Parenthesis).map(inside);
        let results: Vec<_> = match &tuple {
            Some(tuple) => split(tuple, Items::Expressions)
                .into_iter()
                .map(|item| TableType::parse(&mut Cursor::new(item, arrow), errors))
                .collect(),
            None => vec![TableType::parse(&mut cursor, errors)],
        };
        let Some(results) = results.into_iter().collect::<Option<Vec<_>>>().filter(|results| !results.is_empty())
        else {
            let message = "a pipeline returns `{ column: Type }`, `Table<Row>`, or a tuple of those; a plain function goes outside `pipeline!`";
            errors.at(if tuple.is_some() { cursor.last } else { cursor.span() }, message);
            return None;
        };
        if let Some(body) = head.as_ref().map(|head| head.right_side(&mut cursor, &results, errors)) {
            return Some(Self { attributes, visibility, name, parameters, results, body: body?, head });
        }
        let Some(body) = cursor.group(Delimiter::Brace).cloned() else {
            errors.at(cursor.span(), "expected the pipeline's body in braces, after the columns that it returns");
            return None;
        };
        if !cursor.is_empty() {
            errors.at(cursor.span(), "`pipeline!` holds only pipelines; other items go outside it");
        }
        Some(Self { attributes, visibility, name, parameters, results, body, head })
    }

    pub fn inputs(&self) -> impl Iterator<Item = (&Ident, &TableType)> {
        self.parameters.iter().filter_map(|parameter| match parameter {
            Parameter::Table(name, table) => Some((name, table)),
            Parameter::Value(..) => None,
        })
    }

    fn tables(&self) -> impl Iterator<Item = &TableType> {
        self.inputs().map(|(_, table)| table).chain(&self.results)
    }

    /// `None` if a schema has a mistake.
    pub fn signature(&self, known: &Known, errors: &mut Errors) -> Option<signature::Pipeline> {
        for (_, table) in self.inputs() {
            if let Some(rest) = table.rest() {
                errors.at(rest, "a parameter takes any table that has its columns; remove `..`");
            }
        }
        if let Some(rest) = self.results.iter().find_map(TableType::rest).filter(|_| self.inputs().next().is_none()) {
            errors.at(rest, "`..` passes on the columns of the first table, but this pipeline takes no table");
        }
        let mut parameters = Vec::new();
        for parameter in &self.parameters {
            parameters.push(match parameter {
                Parameter::Table(name, table) => {
                    signature::Parameter { name: name_of(name), columns: Some(table.columns(known, errors)?) }
                }
                Parameter::Value(name, _) => signature::Parameter { name: name_of(name), columns: None },
            });
        }
        let result = |table: &TableType| {
            Some(signature::Output { columns: table.columns(known, errors)?, passes: table.rest().is_some() })
        };
        let results = self.results.iter().map(result).collect::<Option<_>>()?;
        Some(signature::Pipeline { parameters, results, doc: crate::program::doc(&self.attributes) })
    }

    fn function(&self, known: &Known, tokens: &[TokenTree]) -> TokenStream {
        let Self { attributes, name, .. } = self;
        let krate = &known.krate;
        // A table's name is no Rust variable, so that it can be the name of a pipeline too.
        let hidden = |name: &Ident| Ident::new_raw(&name_of(name), Span::mixed_site());
        let parameters = self.parameters.iter().map(|parameter| match parameter {
            Parameter::Table(name, table) => {
                let (name, shape) = (hidden(name), table.shape(krate));
                quote!(#name: impl #krate::IntoTable<#shape>)
            }
            Parameter::Value(_, declaration) => stream(declaration),
        });
        let shapes = self.results.iter().map(|table| table.shape(krate));
        let results = if self.results.len() == 1 {
            quote!(#(#krate::Table<#shapes>)*)
        } else {
            quote!((#(#krate::Table<#shapes>),*))
        };
        let (visibility, tokens) = (stream(&self.visibility), stream(tokens));
        let tables = self.inputs().map(|(name, _)| hidden(name));
        let body = body(known, &quote!({#(#tables)*} {#tokens}).into_iter().collect::<Vec<_>>());
        quote! {
            #(# #attributes)*
            #[allow(clippy::type_complexity, clippy::needless_pass_by_value, clippy::too_many_lines, clippy::too_many_arguments)]
            #visibility fn #name(#(#parameters),*) -> #results { #body }
        }
    }
}

impl Parameter {
    fn parse(tokens: &[TokenTree], list: Span, errors: &mut Errors) -> Option<Self> {
        let mut cursor = Cursor::new(tokens, list);
        cursor.word("mut");
        let name = cursor
            .ident()
            .filter(|name| !["_", "self", "Self", "super", "crate"].iter().any(|word| *name == word))
            .cloned();
        let Some(name) = name.filter(|_| cursor.symbol(":").is_some() && !cursor.is_empty()) else {
            errors.over(
                tokens,
                list,
                "a parameter is `name: { column: Type }`, `name: Table<Row>`, or a plain `name: Type`",
            );
            return None;
        };
        match TableType::parse(&mut cursor, errors) {
            None if is_misspelled_table(cursor.rest) => {
                errors.over(
                    cursor.rest,
                    list,
                    format!("a table parameter is `{name}: {{ column: Type }}` or `{name}: Table<Row>`"),
                );
                None
            }
            None => Some(Self::Value(name, tokens.to_vec())),
            Some(table) if cursor.is_empty() => Some(Self::Table(name, table)),
            Some(_) => {
                errors.at(cursor.span(), "expected `,` between parameters");
                None
            }
        }
    }
}

/// Whether a type is `Table` with no row, or columns in the wrong brackets.
fn is_misspelled_table(ty: &[TokenTree]) -> bool {
    match ty {
        [TokenTree::Group(group)] => inside(group).get(1..).is_some_and(|rest| crate::tokens::starts_with(rest, ":")),
        [word] => is_word(word, "Table"),
        _ => false,
    }
}

impl TableType {
    /// `None` if no table type starts here.
    fn parse(cursor: &mut Cursor<'_>, errors: &mut Errors) -> Option<Self> {
        if let Some(braces) = cursor.group(Delimiter::Brace) {
            let header = Header::parse(braces, errors);
            for column in
                header.columns.iter().filter(|column| column.ty.is_empty() && !column.is_broken && !header.is_broken)
            {
                errors
                    .at(column.ident.span(), format!("a signature gives each column's type: `{}: Type`", column.name));
            }
            return Some(Self::Listed(header));
        }
        let mut ahead = Cursor::new(cursor.rest, cursor.last);
        ahead.word("Table").and_then(|_| ahead.symbol("<"))?;
        let path = ahead.path();
        ahead.symbol(">").filter(|_| !path.is_empty())?;
        *cursor = ahead;
        Some(Self::Named(path.to_vec()))
    }

    pub fn rest(&self) -> Option<Span> {
        match self {
            Self::Listed(header) => header.rest,
            Self::Named(_) => None,
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Self::Listed(header) => header.span,
            Self::Named(path) => path[path.len() - 1].span(),
        }
    }

    fn columns(&self, known: &Known, errors: &mut Errors) -> Option<Vec<Column>> {
        match self {
            Self::Listed(header) => Some(header.columns.iter().map(crate::syntax::Declared::column).collect()),
            Self::Named(path) => schema_columns(known, path, errors).map(<[_]>::to_vec),
        }
    }

    /// The type that stands for these columns in the function's signature.
    fn shape(&self, krate: &TokenTree) -> TokenStream {
        match self {
            Self::Listed(header) => {
                let types = header.columns.iter().map(|column| stream(&column.ty));
                quote!(#krate::__private::Columns<(#(#krate::__private::Col<#types>,)*)>)
            }
            Self::Named(path) => stream(path),
        }
    }
}

pub fn schema_columns<'a>(known: &'a Known, path: &[TokenTree], errors: &mut Errors) -> Option<&'a [Column]> {
    match known.get(path)? {
        Signature::Schema(columns) => Some(columns),
        Signature::Pipeline(_) => {
            errors.over(
                path,
                Span::call_site(),
                format!("`{}` is a pipeline, but a struct with `#[derive(Schema)]` goes here", text(path)),
            );
            None
        }
        Signature::Broken => None,
    }
}

/// The function's body, or the call that fetches the signatures which it lacks.
pub fn body(known: &Known, job: &[TokenTree]) -> Option<TokenStream> {
    let [tables, item] = job else { return None };
    let mut errors = Errors::default();
    let definition = Definition::parse(&inside(as_group(item, Delimiter::Brace)?), &mut errors)?;
    let tables = inside(as_group(tables, Delimiter::Brace)?);
    if let Some(head) = &definition.head {
        let signature = definition.signature(known, &mut errors)?;
        return Some(Lowering::new(known, &definition.name, errors).external(head, &definition, &signature, &tables));
    }
    let body = Body::parse(&inside(&definition.body), definition.body.span(), Place::Pipeline, &mut errors);
    let mut missing = Missing::default();
    missing.add_body(known, &body);
    if !missing.is_empty() {
        return Some(known.fetch(&missing, Job::PipelineBody, &stream(job)));
    }
    let signature = definition.signature(known, &mut errors)?;
    Some(Lowering::new(known, &definition.name, errors).pipeline(&definition, &signature, &tables, &body))
}
