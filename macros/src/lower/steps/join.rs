//! The seven joins.

use proc_macro2::{Ident, TokenTree};
use quote::quote;

use super::Written;
use crate::errors;
use crate::lower::Lowering;
use crate::lower::relation::{Column, Relation};
use crate::syntax::Closure;
use crate::tokens::{Cursor, is_punct, is_word, name_of, starts_with};

pub fn join(lowering: &mut Lowering<'_>, left: &mut Relation, step: &Written<'_>) -> Option<()> {
    let Some((table @ [_, ..], rest)) = step.arguments.split_first() else {
        return step.misused(lowering, &[], "name the other table");
    };
    let right = lowering.flow_argument(table, step.span, "right");
    if right.is_unknown && rest.is_empty() {
        return None;
    }
    let mut items = rest.to_vec();
    let bound = super::within::join_bound(lowering, [left, &right], step, &mut items)?;
    let mut rest = &items[..];
    let condition = rest.last().copied().filter(|last| Closure::parse(last).is_some());
    rest = &rest[..rest.len() - usize::from(condition.is_some())];
    let kind = match step.name {
        "left_join" => "Left",
        "right_join" => "Right",
        "full_join" => "Full",
        "semi_join" => "Semi",
        "anti_join" => "Anti",
        _ => "Inner",
    };
    if step.name == "cross_join" && !rest.is_empty() {
        return step.misused(lowering, rest[0], "`cross_join` pairs every row with every row, and takes no key");
    }
    if step.name != "cross_join" && rest.is_empty() && condition.is_none() && bound.is_empty() {
        return step.misused(lowering, &[], "name the keys to join on");
    }
    let keys = keys(lowering, left, &right, step, rest)?;
    let is_right_key = |column: &Column| keys.iter().any(|(_, key)| key.name == column.name);
    let added: Vec<_> = right.columns.iter().filter(|column| !is_right_key(column)).collect();
    let adds_columns = !matches!(kind, "Semi" | "Anti");

    let read: Vec<_> = condition
        .and_then(Closure::parse)
        .iter()
        .flat_map(|closure| &closure.parameters)
        .flat_map(|parameter| crate::lower::bound_names(parameter))
        .map(|name| name_of(&name))
        .collect();
    let is_shared = |column: &&Column| {
        left.find(&column.name).is_some() && keys.iter().all(|(l, r)| l.name != column.name || r.name != column.name)
    };
    let clashes = |column: &&Column| {
        is_shared(column) && ((adds_columns && !is_right_key(column)) || read.contains(&column.name))
    };
    let clashing: Vec<_> = right.columns.iter().filter(clashes).map(|column| &column.name).collect();
    if let Some(first) = clashing.first() {
        let message = format!(
            "both sides of this join have {}; rename or drop one side's first, as in `.rename(other_{first} = {first})`, or make it a key",
            errors::columns(&clashing)
        );
        lowering.errors.over(table, step.span, message);
        return None;
    }
    let condition = condition.map_or(quote!(::core::option::Option::None), |tokens| {
        let columns = left
            .columns
            .iter()
            .chain(right.columns.iter().filter(|column| left.find(&column.name).is_none()))
            .cloned()
            .collect();
        let pair = Relation { columns, is_unknown: left.is_unknown || right.is_unknown, ..left.clone() };
        let function = lowering.predicate(&pair, tokens, step.span, step.site);
        quote!(::core::option::Option::Some(#function))
    });

    if adds_columns {
        for column in &mut left.columns {
            let (handle, partner) =
                (&column.handle, keys.iter().find(|(key, _)| key.name == column.name).map(|(_, key)| &key.handle));
            let joined = match (partner, kind) {
                (Some(partner), "Right") => quote!(#partner),
                (Some(partner), "Full") => quote!(#partner.like(#handle)),
                (None, "Right" | "Full") => quote!(#handle.optional()),
                _ => continue,
            };
            column.handle = lowering.bind("column", joined);
        }
        for Column { name, handle } in added {
            let handle = if matches!(kind, "Left" | "Full") {
                lowering.bind("column", quote!(#handle.optional()))
            } else {
                handle.clone()
            };
            left.columns.push(Column { name: name.clone(), handle });
        }
        left.is_unknown |= right.is_unknown;
        left.absent.extend(right.absent.iter().cloned());
        left.absent.extend(
            keys.iter().map(|(left, right)| {
                (right.name.clone(), format!("`{}` kept this key as `{}`", step.label, left.name))
            }),
        );
    }
    if matches!(kind, "Right" | "Full") {
        left.break_rows(step.label);
    }
    if matches!(kind, "Inner" | "Right") && right.whole.is_ok() {
        left.whole = Ok(());
    }
    let (site, kind, other) = (step.site, Ident::new(kind, step.span), &right.flow);
    let (left_keys, right_keys): (Vec<_>, Vec<_>) = keys.iter().map(|(left, right)| (&left.name, &right.name)).unzip();
    lowering.advance(
        left,
        quote!(join(#site, __pt::JoinKind::#kind, &#other, &[#((#left_keys, #right_keys)),*], #condition) #bound),
    );
    Some(())
}

/// The left and right column of each `a == b`, or of each `a`.
fn keys(
    lowering: &mut Lowering<'_>,
    left: &Relation,
    right: &Relation,
    step: &Written<'_>,
    items: &[&[TokenTree]],
) -> Option<Vec<(Column, Column)>> {
    let before = lowering.errors.count();
    let mut keys: Vec<(Column, Column)> = Vec::new();
    for item in items {
        let mut cursor = Cursor::new(item, step.span);
        let first = cursor.until(|rest| starts_with(rest, "=="));
        let second = if cursor.symbol("==").is_some() { cursor.rest } else { first };
        if let [left, equals, right] = item
            && is_punct(equals, '=')
            && !is_word(left, "on")
        {
            lowering.errors.at(equals.span(), format!("keys are compared with `==`: `{left} == {right}`"));
            return None;
        }
        if item.first().is_some_and(|first| is_word(first, "on")) && first.len() > 1 {
            return step.misused(lowering, item, "the keys follow the table, with no `on`");
        }
        if first.iter().chain(second).any(|token| "=<>&!".chars().any(|punct| is_punct(token, punct))) {
            let problem =
                "a key is a bare name or `left == right`, and any other condition goes in a closure after the keys";
            return step.misused(lowering, item, problem);
        }
        let left_name = lowering.only_name(first, step.span)?;
        let right_name =
            if first.len() == item.len() { left_name.clone() } else { lowering.only_name(second, step.span)? };
        let has = |side: &Relation, name: &Ident| side.is_unknown || side.find(&name_of(name)).is_some();
        if !has(left, &left_name) && !has(right, &right_name) && has(left, &right_name) && has(right, &left_name) {
            lowering.errors.over(
                item,
                step.span,
                format!("the left table's key goes first: `{right_name} == {left_name}`"),
            );
        } else if let Some((side, which, name)) = [(left, "left", &left_name), (right, "right", &right_name)]
            .into_iter()
            .find(|(side, _, name)| !has(side, name))
        {
            lowering.errors.at(
                name.span(),
                format!("no column `{name}` in the {which} table{}", side.explain_missing(&name_of(name))),
            );
        } else {
            let (left, right) = (lowering.column(left, &left_name), lowering.column(right, &right_name));
            if keys.iter().any(|(l, r)| l.name == left.name || r.name == right.name) {
                lowering.errors.over(
                    item,
                    step.span,
                    "a column is in two keys; test the second in a closure after the keys",
                );
            }
            let theirs = &right.handle;
            lowering.agree("joins_with", &left.name, left_name.span(), &left.handle, &quote!(#theirs));
            keys.push((left, right));
        }
    }
    (lowering.errors.count() == before).then_some(keys)
}
