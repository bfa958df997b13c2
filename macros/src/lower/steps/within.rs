//! The bounds of time that keep the state of `distinct` and of a join small.

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::Written;
use super::window::{duration, late, time_column};
use crate::lower::Lowering;
use crate::lower::relation::{Relation, name_list};
use crate::tokens::{Cursor, is_punct, is_word, name_of, starts_with};

fn has_second_word(item: &[TokenTree], word: &str) -> bool {
    item.get(1).is_some_and(|second| is_word(second, word))
}

pub fn is_expiring(step: &Written<'_>) -> bool {
    step.arguments.iter().any(|item| has_second_word(item, "within"))
}

/// `.distinct(id, at within 1h)`. With no key, rows are the same if all their other columns are.
pub fn distinct(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let Some(([column, _, within @ ..], keys)) =
        step.arguments.split_last().filter(|(last, _)| has_second_word(last, "within") && last.len() > 2)
    else {
        lowering.errors.at(step.span, "the time and its duration go last, as in `.distinct(id, at within 1h)`");
        return None;
    };
    let time = time_column(lowering, relation, std::slice::from_ref(column), step)?.name;
    let keys = match keys {
        [] => relation.columns.iter().filter(|column| column.name != time).cloned().collect(),
        _ => lowering.columns(relation, keys, step.span),
    };
    let (site, keys, within) = (step.site, name_list(&keys), duration(lowering, within));
    lowering.advance(relation, quote!(distinct_within(#site, #keys, #time, #within)));
    Some(())
}

/// Takes `shown_at in at - 1h ..= at` and `late: drop` out of a join's `items`. Gives the call that adds them to the
/// join, which is empty if it has no bound, or `None` after a mistake.
pub fn join_bound(
    lowering: &mut Lowering<'_>,
    [left, right]: [&Relation; 2],
    step: &Written<'_>,
    items: &mut Vec<&[TokenTree]>,
) -> Option<TokenStream> {
    let Some(index) = items.iter().position(|item| has_second_word(item, "in")) else { return Some(quote!()) };
    let item = items.remove(index);
    let late = late(lowering, items);
    let mut cursor = Cursor::new(&item[2..], step.span);
    let from = cursor.until(|rest| starts_with(rest, ".."));
    let is_inclusive = cursor.symbol("..=").is_some();
    let to = if is_inclusive || cursor.symbol("..").is_some() { cursor.rest } else { &[] };
    let is_offset = |tokens: &[TokenTree]| match tokens {
        [sign, _, ..] => is_punct(sign, '+') || is_punct(sign, '-'),
        rest => rest.is_empty(),
    };
    let (inner, outer) = match (&item[0], from, to) {
        (TokenTree::Ident(inner), [TokenTree::Ident(outer), from @ ..], [TokenTree::Ident(again), to @ ..])
            if outer == again && is_offset(from) && is_offset(to) =>
        {
            (name_of(inner), name_of(outer))
        }
        _ => {
            let usage = "a bound has one side's time in a range around the other's, as in `shown_at in at - 1h ..= at`";
            lowering.errors.over(item, step.span, usage);
            return None;
        }
    };
    let is_flipped = (right.find(&inner).is_none() || left.find(&outer).is_none())
        && (left.find(&inner).is_some() && right.find(&outer).is_some());
    let [outer_side, inner_side] = if is_flipped { [right, left] } else { [left, right] };
    let before = lowering.errors.count();
    time_column(lowering, inner_side, &item[..1], step).filter(|_| lowering.errors.count() == before)?;
    time_column(lowering, outer_side, &from[..1], step).filter(|_| lowering.errors.count() == before)?;
    let [from, to] = [from, to].map(|end| {
        let (span, offset, zero) = (end[0].span(), lowering.rust(&end[1..]), quote!(__pt::TimeDelta::zero()));
        quote_spanned!(span=> #zero #offset)
    });
    let flipped = is_flipped.then(|| quote!(.flipped()));
    Some(quote!(.bounded(__pt::Bound::new(#outer, #inner, #from, #to, #is_inclusive) #flipped, #late)))
}
