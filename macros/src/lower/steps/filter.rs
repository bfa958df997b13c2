//! `filter`, `assert` and `trap`: the steps that judge rows.

use proc_macro2::Span;
use quote::quote;

use super::Written;
use crate::lower::Lowering;
use crate::lower::closure::Called;
use crate::lower::relation::{Column, Relation};
use crate::tokens::{expression_text, mentions};

pub fn filter(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let [condition] = step.arguments else {
        return step.misused(lowering, step.arguments.get(1).unwrap_or(&&[][..]), "`filter` takes one closure");
    };
    let function = lowering.predicate(relation, condition, step.span, step.site);
    lowering.advance(relation, quote!(filter(#function)));
    Some(())
}

pub fn assert(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let ([condition] | [condition, [_, ..]]) = step.arguments else {
        return step.misused(lowering, &[], "`assert` takes a closure and a message");
    };
    let closure = lowering.closure(relation, condition, step.span, "|qty| qty > 0")?;
    let mut called = lowering.called(relation, &closure, 0, true);
    let message = match step.arguments.get(1) {
        Some(message) => {
            mentions(message, &mut called.mentions);
            called.mentions.retain(|name| called.columns.iter().all(|column| column.name != *name));
            lowering.rust(message)
        }
        None => {
            let condition = expression_text(&closure.body);
            quote!(#condition)
        }
    };
    let (Called { inputs, call, .. }, site) = (&called, step.site);
    let kernel =
        lowering.row_kernel(&called, &quote!(let __holds = #call; if !__holds { __output.reject(&(#message)); }));
    lowering.advance(relation, quote!(map(#site, &[#kernel.function(#site, #inputs, &[])])));
    relation.can_reject = Some(relation.columns.clone());
    Some(())
}

/// `input` has the columns that entered the step before, if that step can reject rows.
pub fn trap(lowering: &mut Lowering<'_>, relation: Relation, input: Option<Vec<Column>>, span: Span) -> Vec<Relation> {
    let Some(mut columns) = input else {
        if !relation.is_unknown {
            lowering.errors.at(
                span,
                "`.trap()` goes directly after the `.try_map(…)`, `.assert(…)` or windowed `.agg(…)` whose rejected rows it catches",
            );
        }
        return vec![lowering.unknown_relation(); 2];
    };
    if columns.iter().any(|column| column.name == "reason") {
        lowering.errors.at(span, "`.trap()` adds a column `reason`, but this table has one; rename it first");
    }
    let (kept, rejected, flow) = (lowering.local("flow"), lowering.local("flow"), &relation.flow);
    lowering.emit(quote!(let (#kept, #rejected) = #flow.trap();));
    let handle = lowering.bind("column", quote!(__pt::Col::<::std::string::String>::new()));
    columns.push(Column { name: "reason".into(), handle });
    vec![Relation { flow: kept, ..relation.clone() }, Relation { flow: rejected, columns, ..relation }]
}
