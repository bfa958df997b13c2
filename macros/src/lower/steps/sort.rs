//! `sort_by`, `limit` and `distinct`.

use proc_macro2::TokenTree;
use quote::{quote, quote_spanned};

use super::Written;
use crate::lower::Lowering;
use crate::lower::relation::{Relation, name_list, names};
use crate::tokens::{inside, is_punct, is_word};

pub fn sort_by(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    if step.arguments.is_empty() {
        return step.misused(lowering, &[], "name at least one column");
    }
    let (mut keys, mut descending) = (Vec::new(), Vec::new());
    for &argument in step.arguments {
        match argument {
            [direction, TokenTree::Group(key)] if is_word(direction, "desc") || is_word(direction, "asc") => {
                keys.push(inside(key));
                descending.push(is_word(direction, "desc"));
            }
            [first, rest @ ..]
                if is_punct(first, '-')
                    || rest.iter().any(|token| token.to_string().to_lowercase().starts_with("desc")) =>
            {
                return step.misused(lowering, argument, "a descending key is `desc(column)`");
            }
            _ => {
                keys.push(argument.to_vec());
                descending.push(false);
            }
        }
    }
    let keys = lowering.columns(relation, &keys.iter().map(Vec::as_slice).collect::<Vec<_>>(), step.span);
    let (site, keys) = (step.site, names(&keys));
    lowering.advance(relation, quote!(sort_by(#site, &[#((#keys, #descending)),*])));
    relation.grouping.iter_mut().for_each(|grouping| grouping.is_sorted = true);
    Some(())
}

pub fn limit(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let [rows @ [first, ..]] = step.arguments else {
        return step.misused(lowering, &[], "`limit` takes a number of rows");
    };
    if is_punct(first, '-') {
        return step.misused(lowering, rows, "a number of rows is not negative");
    }
    let grouping = relation.grouping.take();
    let (site, keys) = (step.site, name_list(grouping.as_ref().map_or(&[], |grouping| &grouping.keys)));
    let rows = lowering.rust(rows);
    let rows = quote_spanned!(first.span()=> __pt::row_count(#rows));
    let ungrouped = grouping.is_some_and(|grouping| grouping.is_sorted).then(|| quote!(.ungrouped()));
    lowering.advance(relation, quote!(limit(#site, #keys, #rows) #ungrouped));
    Some(())
}

pub fn distinct(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    if super::within::is_expiring(step) {
        return super::within::distinct(lowering, relation, step);
    }
    let listed = lowering.columns(relation, step.arguments, step.span);
    let (site, keys) = (step.site, name_list(if step.arguments.is_empty() { &relation.columns } else { &listed }));
    lowering.advance(relation, quote!(distinct(#site, #keys)));
    Some(())
}
