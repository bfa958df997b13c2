//! `round_trip`.

use proc_macro2::TokenTree;
use quote::quote;

use super::Written;
use crate::lower::Lowering;
use crate::lower::relation::Relation;
use crate::syntax::needs_feature;

const FORMATS: [&str; 7] = ["Avro", "Parquet", "Ipc", "Csv", "Tsv", "Json", "JsonLines"];

pub fn round_trip(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    if !cfg!(feature = "files") {
        lowering.errors.at(step.span, needs_feature(".round_trip(…)"));
        return None;
    }
    match step.arguments {
        [[TokenTree::Ident(format)]] if FORMATS.iter().any(|known| format == known) => {
            let site = step.site;
            lowering.advance(relation, quote!(round_trip(#site, __pt::Format::#format)));
            Some(())
        }
        other => {
            let problem = format!("`round_trip` takes one of {}", FORMATS.join(", "));
            step.misused(lowering, other.last().copied().unwrap_or_default(), &problem)
        }
    }
}
