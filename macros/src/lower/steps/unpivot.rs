//! `unpivot`.

use proc_macro2::Delimiter;
use quote::quote;

use super::Written;
use super::group::add_distinct;
use crate::lower::Lowering;
use crate::lower::relation::{Column, Relation, name_list, names};
use crate::syntax::Declared;
use crate::tokens::{Cursor, Items, as_group, inside, split};

pub fn unpivot(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let parts = || {
        let [[list], into] = step.arguments else { return None };
        let mut cursor = Cursor::new(into, step.span);
        let targets =
            cursor.word("into").and_then(|_| cursor.group(Delimiter::Parenthesis)).filter(|_| cursor.is_empty())?;
        Some((inside(as_group(list, Delimiter::Bracket)?), inside(targets)))
    };
    let parts = parts().filter(|(list, targets)| !list.is_empty() && split(targets, Items::Expressions).len() == 2);
    let Some((list, targets)) = parts else {
        return step.misused(lowering, &[], "`unpivot` takes columns, and a name for their names and for their values");
    };
    let listed =
        super::select::listed(lowering, relation, &Written { arguments: &split(&list, Items::Expressions), ..*step })?;
    let targets: Vec<_> = split(&targets, Items::Expressions)
        .iter()
        .map(|name| lowering.only_name(name, step.span).map(Declared::untyped))
        .collect();
    let [Some(label), Some(value)] = &targets[..] else { return None };

    let mut handle = listed[0].handle.clone();
    for column in &listed[1..] {
        let other = &column.handle;
        lowering.agree("unpivots_with", &column.name, other.span(), other, &quote!(#handle));
        handle = lowering.bind("column", quote!(#other.like(#handle)));
    }
    let mut columns = relation.columns.clone();
    columns.retain(|column| !names(&listed).contains(&column.name.as_str()));
    let text = lowering.bind("column", quote!(__pt::Col::<::std::string::String>::new()));
    add_distinct(lowering, &mut columns, label, Column { name: label.name.clone(), handle: text });
    add_distinct(lowering, &mut columns, value, Column { name: value.name.clone(), handle });
    let (site, listed, label, value) = (step.site, name_list(&listed), &label.name, &value.name);
    lowering.advance(relation, quote!(unpivot(#site, #listed, #label, #value)));
    relation.replace_columns(columns, step.label);
    Some(())
}
