//! `over`.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::quote;

use super::Written;
use super::aggregate::{Aggregate, Groups};
use super::group::add_distinct;
use super::map::Assignment;
use crate::lower::Lowering;
use crate::lower::relation::{Column, Relation, name_list};
use crate::syntax::Declared;
use crate::tokens::{Items, split};

pub fn over(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let grouping = relation.grouping.take();
    let (mut added, mut windows) = (Vec::new(), Vec::new());
    for assignment in Assignment::parse_all(lowering, step)? {
        let target = assignment.target(lowering, step)?;
        let aggregate = Aggregate::parse(lowering, assignment.value, target);
        let unknown = lowering.unknown();
        let (handle, window) = aggregate
            .and_then(|aggregate| window(lowering, relation, target, &aggregate))
            .unwrap_or((unknown.clone(), quote!(#unknown)));
        add_distinct(lowering, &mut added, target, Column { name: target.name.clone(), handle });
        windows.push(window);
    }
    let (site, keys) = (step.site, name_list(grouping.as_ref().map_or(&[], |grouping| &grouping.keys)));
    let ungrouped = grouping.is_some().then(|| quote!(.ungrouped()));
    lowering.advance(relation, quote!(over(#site, #keys, &[#(#windows),*]) #ungrouped));
    added.into_iter().for_each(|column| relation.place(column));
    Some(())
}

/// The handle of the new column, and its `Over`.
fn window(
    lowering: &mut Lowering<'_>,
    relation: &Relation,
    target: &Declared,
    aggregate: &Aggregate,
) -> Option<(Ident, TokenStream)> {
    let (function, span, name) = (aggregate.name.to_string(), aggregate.name.span(), &target.name);
    if !["number", "lag", "lead", "scan"].contains(&function.as_str()) {
        let (handle, measure) = aggregate.measure(lowering, relation, target, Groups::HaveRows)?;
        return Some((handle, quote!(__pt::Over::Measure(#measure))));
    }
    if let Some(condition) = &aggregate.condition {
        lowering.errors.over(
            condition,
            span,
            format!("`{function}` takes no condition; `.filter(…)` the rows before `.over(…)`"),
        );
    }
    if function == "scan" {
        let site = aggregate.site(lowering);
        let (handle, function) = aggregate.fold(lowering, relation, target, &site)?;
        return Some((handle, quote!(__pt::Over::Scan(#function))));
    }
    let arguments = split(&aggregate.arguments, Items::Expressions);
    let distance = match arguments.get(1..) {
        Some([]) => Some(1),
        Some([[TokenTree::Literal(rows)]]) => rows.to_string().parse::<isize>().ok(),
        _ => None,
    };
    let (handle, window) = match distance {
        _ if function == "number" && arguments.is_empty() => {
            (quote!(__pt::Col::<::core::primitive::i64>::new()), quote!(__pt::Over::Number(#name)))
        }
        Some(distance) if function != "number" => {
            let ident = lowering.only_name(arguments[0], span)?;
            let Column { name: column, handle } = lowering.column(relation, &ident);
            let by = Literal::isize_unsuffixed(if function == "lag" { -distance } else { distance });
            (quote!(#handle.optional()), quote!(__pt::Over::Shift(#name, #column, #by)))
        }
        _ => {
            let usage = if function == "number" {
                "`number()`".into()
            } else {
                format!("`{function}(column)`, or `{function}(column, 2)` to go further")
            };
            lowering.errors.over(&aggregate.arguments, span, format!("write {usage}"));
            return None;
        }
    };
    let handle = lowering.bind("column", handle);
    lowering.check_stated(target, &handle, "its function");
    Some((handle, window))
}
