//! `pivot`.

use proc_macro2::{Delimiter, TokenTree};
use quote::{quote, quote_spanned};

use super::Written;
use super::aggregate::{Aggregate, Groups};
use super::group::{add_distinct, collapse, take_keys};
use crate::lower::relation::{Column, Relation, name_list};
use crate::lower::{Lowering, located};
use crate::syntax::{Cell, Declared, column_name};
use crate::tokens::{Cursor, Items, inside, is_rest, split};

pub fn pivot(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let keys = take_keys(relation);
    let [listing, aggregate] = step.arguments else {
        return step.misused(lowering, &[], "`pivot` takes a column with its values, and one aggregate");
    };
    let mut cursor = Cursor::new(listing, step.span);
    let ident = column_name(&mut cursor, &mut lowering.errors)?;
    let list = cursor.word("in").and_then(|_| cursor.group(Delimiter::Bracket)).filter(|_| cursor.is_empty());
    let Some(list) = list.map(inside) else {
        return step.misused(lowering, listing, "list the values that become columns");
    };
    let mut items = split(&list, Items::Expressions);
    let is_open = items.pop_if(|last| is_rest(last)).is_some();
    if items.is_empty() {
        return step.misused(lowering, listing, "list at least one value");
    }

    let pivoted = lowering.column(relation, &ident);
    let (handle, measure) =
        Aggregate::lower(lowering, relation, &Declared::untyped(ident), aggregate, Groups::MayBeEmpty);
    let (site, flow, name) = (step.site, &relation.flow, &pivoted.name);
    let writer = lowering.writer(quote!(__pt::Writer::like(#site, &#flow, &[#name])));
    let (mut columns, mut texts) = (keys.clone(), Vec::new());
    for item in items {
        let mut cursor = Cursor::new(item, step.span);
        if matches!(item, [TokenTree::Literal(value)] if syn::parse_str::<syn::Ident>(value.to_string().trim_matches('"')).is_err())
        {
            return step.misused(
                lowering,
                item,
                &format!("give this value's column a name, `name = {}`, or a bare name", item[0]),
            );
        }
        let target = Declared::untyped(column_name(&mut cursor, &mut lowering.errors)?);
        let (span, label) = (target.ident.span(), &target.name);
        let (cell, text) = if cursor.is_empty() {
            let column = located(&pivoted.handle, span);
            (quote_spanned!(span=> __pt::label(#column, #label)), Some(label.clone()))
        } else if cursor.symbol("=").is_some() && !cursor.is_empty() {
            let text = syn::parse2::<syn::LitStr>(crate::tokens::stream(cursor.rest)).ok().map(|text| text.value());
            (lowering.cell(&writer, &pivoted.handle, &Cell::parse(cursor.rest)), text)
        } else {
            return step.misused(lowering, item, "each value is a bare name or `name = value`");
        };
        if let Some(text) =
            text.as_ref().filter(|text| texts.contains(*text) && columns.iter().all(|column| column.name != *label))
        {
            lowering.errors.over(item, span, format!("the value {text:?} is listed twice; remove one"));
        }
        texts.extend(text);
        lowering.write_cell(&writer, &cell);
        add_distinct(lowering, &mut columns, &target, Column { name: label.clone(), handle: handle.clone() });
    }
    let (key_names, names) = (name_list(&keys), name_list(&columns[keys.len()..]));
    lowering.advance(
        relation,
        quote!(pivot(#site, #key_names, (#name, #writer.pivot_values(), #names, #is_open), &#measure)),
    );
    collapse(relation, step, columns);
    Some(())
}
