//! `group_by` and `agg`.

use quote::quote;

use super::Written;
use super::aggregate::{Aggregate, Groups};
use super::map::Assignment;
use crate::lower::Lowering;
use crate::lower::relation::{Column, Grouping, Relation, name_list};
use crate::syntax::Declared;

pub fn group_by(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let keys = super::select::listed(lowering, relation, step)?;
    let window = relation.grouping.take().and_then(|grouping| grouping.window);
    relation.grouping = Some(Grouping { keys, window, ..Grouping::new(step.span) });
    Some(())
}

/// The keys of the `group_by` before a step, if there is one.
pub fn take_keys(relation: &mut Relation) -> Vec<Column> {
    relation.grouping.take().map_or(Vec::new(), |grouping| grouping.keys)
}

/// Adds `column`, which `target` names, to a step's result.
pub fn add_distinct(lowering: &mut Lowering<'_>, columns: &mut Vec<Column>, target: &Declared, column: Column) {
    if columns.iter().any(|earlier| earlier.name == column.name) {
        lowering
            .errors
            .at(target.ident.span(), format!("the result has a column `{}` already; choose another name", column.name));
    } else {
        columns.push(column);
    }
}

/// Makes `relation` a table of one row for each group.
pub fn collapse(relation: &mut Relation, step: &Written<'_>, columns: Vec<Column>) {
    relation.replace_columns(columns, step.label);
    relation.break_rows(step.label);
}

pub fn agg(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let keys = take_keys(relation);
    let groups = if keys.is_empty() && !relation.is_unknown { Groups::MayBeEmpty } else { Groups::HaveRows };
    let (mut columns, mut measures) = (keys.clone(), Vec::new());
    for assignment in Assignment::parse_all(lowering, step)? {
        let target = assignment.target(lowering, step)?;
        let (handle, measure) = Aggregate::lower(lowering, relation, target, assignment.value, groups);
        add_distinct(lowering, &mut columns, target, Column { name: target.name.clone(), handle });
        measures.push(measure);
    }
    let (site, keys) = (step.site, name_list(&keys));
    lowering.advance(relation, quote!(agg(#site, #keys, &[#(#measures),*])));
    collapse(relation, step, columns);
    Some(())
}
