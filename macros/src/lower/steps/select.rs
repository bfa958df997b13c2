//! `select`, `drop` and `rename`.

use quote::quote;

use super::Written;
use super::map::Assignment;
use crate::lower::Lowering;
use crate::lower::relation::{Column, Relation, names};
use crate::tokens::name_of;

/// The columns that a step lists, of which there is at least one. `None` if one is wrong, since the step then does
/// not do what was meant.
pub fn listed(lowering: &mut Lowering<'_>, relation: &Relation, step: &Written<'_>) -> Option<Vec<Column>> {
    if step.arguments.is_empty() {
        return step.misused(lowering, &[], "name at least one column");
    }
    let before = lowering.errors.count();
    let columns = lowering.columns(relation, step.arguments, step.span);
    (lowering.errors.count() == before).then_some(columns)
}

fn project(
    lowering: &mut Lowering<'_>,
    relation: &mut Relation,
    step: &Written<'_>,
    old: &[&str],
    columns: Vec<Column>,
) {
    let (site, new) = (step.site, names(&columns));
    lowering.advance(relation, quote!(select(#site, &[#((#old, #new)),*])));
    relation.replace_columns(columns, step.label);
}

pub fn select(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let columns = listed(lowering, relation, step)?;
    project(lowering, relation, step, &names(&columns), columns.clone());
    relation.is_unknown = false;
    Some(())
}

pub fn drop(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let dropped = listed(lowering, relation, step)?;
    let mut columns = relation.columns.clone();
    columns.retain(|column| !names(&dropped).contains(&column.name.as_str()));
    project(lowering, relation, step, &names(&columns), columns.clone());
    Some(())
}

/// All at once, so that two columns can swap their names.
pub fn rename(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let before = lowering.errors.count();
    let original = relation.columns.clone();
    let (mut columns, mut renamed) = (original.clone(), Vec::new());
    for assignment in Assignment::parse_all(lowering, step)? {
        let new = assignment.target(lowering, step)?.clone();
        let old = lowering.only_name(assignment.value, step.span)?;
        let position = original.iter().position(|column| column.name == name_of(&old));
        match position {
            Some(index) if renamed.iter().any(|(earlier, _)| *earlier == index) => {
                lowering.errors.at(
                    old.span(),
                    format!("column `{old}` is renamed twice; copy it with `.map({} = |{old}| {old})`", new.name),
                );
            }
            Some(index) => {
                lowering.check_stated(&new, &original[index].handle, "the flow");
                columns[index].name.clone_from(&new.name);
                renamed.push((index, new));
            }
            None if relation.find(&new.name).is_some() => {
                lowering.errors.at(
                    old.span(),
                    format!("no column `{old}` here; the new name goes first: `.rename({old} = {})`", new.name),
                );
            }
            None => std::mem::drop(lowering.column(relation, &old)),
        }
    }
    if let Some((_, new)) =
        renamed.iter().rev().find(|(_, new)| columns.iter().filter(|column| column.name == new.name).count() > 1)
    {
        lowering.errors.at(
            new.ident.span(),
            format!("there is a column `{0}` already; `.drop({0})` first, or choose another name", new.name),
        );
    }
    project(lowering, relation, step, &names(&original), columns);
    for (index, new) in renamed {
        relation.absent.push((original[index].name.clone(), format!("it was renamed to `{}`", new.name)));
    }
    (lowering.errors.count() == before).then_some(())
}
