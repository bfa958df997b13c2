//! `union`.

use quote::quote;

use super::Written;
use crate::lower::Lowering;
use crate::lower::relation::Relation;

pub fn union(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let [tokens @ [first, ..]] = step.arguments else {
        return step.misused(lowering, &[], "`union` takes one other table");
    };
    let other = lowering.flow_argument(tokens, step.span, "other");
    let before = lowering.errors.count();
    lowering.check_same_columns(relation, &other, first.span(), "`union`");
    if lowering.errors.count() > before || other.is_unknown {
        return None;
    }
    for column in &mut relation.columns {
        let (handle, theirs) = (&column.handle, &other.find(&column.name)?.handle);
        if handle != theirs {
            column.handle = lowering.bind("column", quote!(#theirs.like(#handle)));
        }
    }
    if other.whole.is_err() {
        relation.break_rows(step.label);
    }
    let (site, other) = (step.site, &other.flow);
    lowering.advance(relation, quote!(union(#site, &#other)));
    Some(())
}
