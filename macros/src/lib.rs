//! The macros of `pipeline-test`, which re-exports and documents them.

mod derive;
mod errors;
mod external;
mod lower;
mod parameters;
mod pipeline;
mod program;
mod rebuild;
mod resolve;
mod signature;
mod suite;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;

use proc_macro::TokenStream;

#[doc(hidden)]
#[proc_macro]
pub fn suite(input: TokenStream) -> TokenStream {
    suite::expand(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn pipelines(input: TokenStream) -> TokenStream {
    pipeline::expand(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn resume(input: TokenStream) -> TokenStream {
    resolve::resume(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn program(input: TokenStream) -> TokenStream {
    program::expand(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn held_table(input: TokenStream) -> TokenStream {
    external::held::expand(input.into()).into()
}

/// Makes a struct a row of a table, and a struct or a unit enum a column type.
#[proc_macro_derive(Schema, attributes(schema, serde))]
pub fn derive_schema(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}
