//! `inspect`.

use quote::quote;

use super::Written;
use crate::lower::Lowering;
use crate::lower::relation::Relation;

pub fn inspect(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    if let Some(argument) = step.arguments.first() {
        return step.misused(lowering, argument, "`inspect` prints the whole table, and takes no argument");
    }
    let site = step.site;
    lowering.advance(relation, quote!(inspect(#site)));
    Some(())
}
