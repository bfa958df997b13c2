//! `extern "arrow"`: a table is a `RecordBatch` of the user's own version of arrow.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::call::block_on;
use super::{Extern, Glue, Kind, manifest};
use crate::errors::Errors;

pub const KIND: Kind = Kind {
    name: "arrow",
    example: "jobs::scrub",
    takes_session: false,
    names_tables: false,
    glue,
    bridge: Some(bridge),
};

fn glue(declared: &Extern<'_>, errors: &mut Errors) -> Option<Glue> {
    let setup = bridge(declared.span, errors)?;
    let (mut run, results) = declared.call(&|index, _| quote!(__theirs(&__run.batch(#index)?)?), &block_on, errors)?;
    for result in results {
        run.extend(quote!(__run.give(&__ex::held::batches(__ours, &#result)?);));
    }
    Some(Glue { setup, run })
}

fn bridge(span: Span, errors: &mut Errors) -> Option<TokenStream> {
    let homes = [("arrow", quote!(::array)), ("arrow-array", quote!()), ("datafusion", quote!(::arrow::array))];
    let home = homes.into_iter().find_map(|(package, module)| Some((manifest::find(package, span)?.path, module)));
    let Some((krate, module)) = home else {
        errors.at(span, manifest::missing("arrow", "arrow"));
        return None;
    };
    Some(bridge_to(&quote!(#krate #module)))
}

/// The bridge to the arrow whose `RecordBatch` is in `module`, which it imports as `__arrow`.
pub fn bridge_to(module: &TokenStream) -> TokenStream {
    quote! {
        use #module as __arrow;
        __ex::arrow_bridge!(__arrow, __pack, __unpack);
        #[allow(dead_code)]
        fn __theirs(batch: &__ex::RecordBatch) -> ::core::result::Result<__arrow::RecordBatch, __ex::Fault> {
            __unpack(__ex::Parcel::of(batch))
        }
        #[allow(dead_code)]
        fn __ours(batch: &__arrow::RecordBatch) -> ::core::result::Result<__ex::RecordBatch, __ex::Fault> {
            __pack(batch).open()
        }
    }
}
