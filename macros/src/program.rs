//! `main!` of `pipeline-test-job`: a `main` that calls a pipeline with arguments from the command line.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use crate::errors::Errors;
use crate::resolve::{Job, Known, Missing};
use crate::signature::{Column, Pipeline, Signature};
use crate::tokens::{Cursor, as_group, inside, is_attribute, stream, text};

/// The input is the path of the job crate, which stands in for the runtime's, and then the pipeline's in braces.
pub fn expand(input: TokenStream) -> TokenStream {
    let (known, input) = match crate::suite::entry(&input) {
        Ok(entry) => entry,
        Err(error) => return error,
    };
    let path = input.first().and_then(|group| as_group(group, Delimiter::Brace)).map(inside).unwrap_or_default();
    item(&known, &path)
}

pub fn item(known: &Known, path: &[TokenTree]) -> TokenStream {
    let refuse = |message: String| {
        let mut errors = Errors::default();
        errors.over(path, Span::call_site(), message);
        let errors = errors.to_stream();
        quote!(#errors fn main() {})
    };
    if path.is_empty() || Cursor::new(path, Span::call_site()).path().len() != path.len() {
        return refuse("`main!` takes the path of one pipeline, as in `main!(report)`".into());
    }
    let mut missing = Missing::default();
    match missing.need(known, path) {
        None => known.fetch(&missing, Job::Program, &stream(path)),
        Some(Signature::Pipeline(pipeline)) => main(&known.krate, path, pipeline),
        Some(Signature::Broken) => quote! { fn main() {} },
        Some(_) => refuse(format!("`{}` is a schema, but `main!` takes a pipeline", text(path))),
    }
}

/// The doc comment among `attributes`, up to its first heading or example.
pub fn doc(attributes: &[Group]) -> String {
    let literal = |attribute: &Group| syn::parse2::<syn::LitStr>(inside(attribute).pop()?.into()).ok();
    let lines = attributes.iter().filter(|attribute| is_attribute(attribute, "doc")).filter_map(literal);
    let lines = lines.map(|line| line.value().trim().to_owned());
    let prose: Vec<_> = lines.take_while(|line| !line.starts_with("```") && !line.starts_with("# ")).collect();
    prose.join("\n").trim().to_owned()
}

fn listed(columns: &[Column]) -> String {
    let column =
        |column: &Column| format!("{}: {}", column.encoding.rename.as_ref().unwrap_or(&column.name), column.ty);
    columns.iter().map(column).collect::<Vec<_>>().join(", ")
}

/// Only the call knows the type of a plain parameter. Its slot learns that there, and then describes the option.
fn main(krate: &TokenTree, path: &[TokenTree], pipeline: &Pipeline) -> TokenStream {
    let (job, span) = (quote!(#krate::__private), path[path.len() - 1].span());
    let arguments = Ident::new("arguments", Span::mixed_site());
    let slots: Vec<_> = (0..pipeline.parameters.len())
        .map(|index| format_ident!("slot{index}", span = Span::mixed_site().located_at(span)))
        .collect();
    let made = pipeline.parameters.iter().map(|parameter| {
        let name = &parameter.name;
        match parameter.columns.as_deref().map(listed) {
            Some(columns) => quote!(#job::TableSlot::new(#name, #columns)),
            None => quote_spanned!(span=> #job::Slot::new(#name)),
        }
    });
    let results = pipeline.results.iter().map(|result| {
        let passed = result.passes.then(|| "the columns of the first table".to_owned());
        let own = Some(listed(&result.columns)).filter(|own| !own.is_empty());
        passed.into_iter().chain(own).collect::<Vec<_>>().join(", and ")
    });
    let tables: Vec<_> =
        (0..pipeline.results.len()).map(|index| format_ident!("table{index}", span = Span::mixed_site())).collect();
    let pattern = if let [table] = &tables[..] { quote!(#table) } else { quote!((#(#tables),*)) };
    let (path, doc) = (stream(path), &pipeline.doc);
    let taken = slots.iter().map(|slot| quote_spanned!(span=> #slot.take(#arguments)?));
    let described = slots.iter().map(|slot| quote_spanned!(span=> #slot.describe()));
    quote! {
        /// Runs the pipeline as the command line says.
        pub fn main() -> ::std::process::ExitCode {
            #(let #slots = #made;)*
            #job::Program {
                call: &|#arguments| {
                    let #pattern = #path(#(#taken),*);
                    ::core::result::Result::Ok(::std::vec![#(#job::Output::of(#tables)),*])
                },
                parameters: ::std::vec![#(#described),*],
                results: &[#(#results),*],
                name: ::core::option_env!("CARGO_BIN_NAME").unwrap_or("job"),
                doc: #doc,
                version: ::core::option_env!("CARGO_PKG_VERSION"),
                add: |left, right| left + right,
            }
            .main()
        }
    }
}
