//! `window` and `watermark`, and the parts that all steps on event time share.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::Written;
use crate::lower::Lowering;
use crate::lower::relation::{Column, Grouping, Relation, name_list};
use crate::syntax::Cell;
use crate::tokens::{Items, inside, is_punct, is_word, split};

const LABELS: [&str; 2] = ["window_start", "window_end"];

/// A `.window(…)` that waits for the keys of its `group_by`, which sessions need.
#[derive(Clone)]
pub struct Pending {
    site: TokenStream,
    pub time: Column,
    /// A local of the type `Windows`.
    pub windows: Ident,
    late: TokenStream,
}

/// The column of times that `tokens` name.
pub fn time_column(
    lowering: &mut Lowering<'_>,
    relation: &Relation,
    tokens: &[TokenTree],
    step: &Written<'_>,
) -> Option<Column> {
    let ident = lowering.only_name(tokens, step.span)?;
    let column = lowering.column(relation, &ident);
    let handle = &column.handle;
    lowering.emit(quote_spanned!(ident.span()=> __pt::is_event_time(#handle);));
    Some(column)
}

pub fn duration(lowering: &mut Lowering<'_>, tokens: &[TokenTree]) -> TokenStream {
    let cell = Cell::parse(tokens);
    if let Cell::Integer(_) | Cell::Fraction(..) | Cell::Text(_) = cell {
        lowering.errors.at(cell.span(), "a duration is a number with its unit and no quotes, such as `30s` or `1h`");
        return lowering.stand_in();
    }
    lowering.argument(&cell)
}

/// The value of `name: value`, if `item` is that.
fn option<'t>(item: &'t [TokenTree], name: &str) -> Option<&'t [TokenTree]> {
    match item {
        [word, colon, value @ ..] if is_word(word, name) && is_punct(colon, ':') && !value.is_empty() => Some(value),
        _ => None,
    }
}

/// Takes `late: drop` out of `items`, and gives the runtime's `Late`.
pub fn late(lowering: &mut Lowering<'_>, items: &mut Vec<&[TokenTree]>) -> TokenStream {
    let Some(index) = items.iter().position(|item| option(item, "late").is_some()) else {
        return quote!(__pt::Late::Fail);
    };
    let value = &items.remove(index)[2..];
    if !matches!(value, [word] if is_word(word, "drop")) {
        let message =
            "the only choice is `late: drop`; without it a late row fails the run, unless a `.trap()` catches it";
        lowering.errors.over(value, value[0].span(), message);
    }
    quote!(__pt::Late::Drop)
}

pub fn watermark(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let [column, lag @ [_, ..]] = step.arguments else {
        return step.misused(lowering, &[], "`watermark` takes a column of times, and how far to stay behind it");
    };
    let (site, name, lag) = (step.site, time_column(lowering, relation, column, step)?.name, duration(lowering, lag));
    lowering.advance(relation, quote!(watermark(#site, #name, #lag)));
    Some(())
}

pub fn window(lowering: &mut Lowering<'_>, relation: &mut Relation, step: &Written<'_>) -> Option<()> {
    let mut arguments = step.arguments.to_vec();
    let late = late(lowering, &mut arguments);
    let [column, kind] = arguments[..] else {
        return step.misused(lowering, &[], "`window` takes a column of times and a kind of window");
    };
    if relation.grouping.as_ref().is_some_and(|it| it.is_sorted || it.window.is_some() || it.unwindowed.is_some()) {
        return step.misused(lowering, &[], "a grouping has one window, which goes first");
    }
    let time = time_column(lowering, relation, column, step)?;
    let windows = windows(lowering, kind, step)?;
    let pending = Pending { site: step.site.clone(), time, windows: lowering.bind("windows", windows), late };
    relation.grouping.get_or_insert_with(|| Grouping::new(step.span)).window = Some(pending);
    Some(())
}

fn windows(lowering: &mut Lowering<'_>, tokens: &[TokenTree], step: &Written<'_>) -> Option<TokenStream> {
    if let [TokenTree::Ident(kind), TokenTree::Group(arguments)] = tokens {
        let arguments = inside(arguments);
        let durations = match (kind.to_string().as_str(), &split(&arguments, Items::Expressions)[..]) {
            ("tumbling" | "session", &[size @ [_, ..]]) => Some(vec![size]),
            ("sliding", &[size @ [_, ..], every]) => option(every, "every").map(|every| vec![size, every]),
            _ => None,
        };
        if let Some(durations) = durations {
            let durations: Vec<_> = durations.into_iter().map(|tokens| duration(lowering, tokens)).collect();
            return Some(quote!(__pt::Windows::#kind(#(#durations),*)));
        }
    }
    lowering.errors.over(tokens, step.span, "a window is `tumbling(1m)`, `sliding(10m, every: 1m)` or `session(30m)`");
    None
}

/// Before a step on the groups: labels the rows with their window, if one is pending, and adds that to the keys.
pub fn open(lowering: &mut Lowering<'_>, relation: &mut Relation) {
    let Some(mut grouping) = relation.grouping.take_if(|grouping| grouping.window.is_some()) else { return };
    let Pending { site, time, windows, late } = grouping.window.take().expect("it was just seen");
    if let Some(key) = grouping.keys.iter().find(|key| LABELS.contains(&key.name.as_str())) {
        let message = format!("the window adds the key `{}` itself; leave it out, or rename this column", key.name);
        lowering.errors.at(key.handle.span(), message);
        grouping.keys.retain(|key| !LABELS.contains(&key.name.as_str()));
    }
    let (column, keys) = (&time.name, name_list(&grouping.keys));
    lowering.advance(relation, quote!(window(#site, #column, #windows, #late, #keys)));
    grouping.unwindowed = Some(relation.columns.clone());
    for name in LABELS {
        let label = Column { name: name.into(), handle: time.handle.clone() };
        relation.place(label.clone());
        grouping.keys.push(label);
    }
    relation.grouping = Some(grouping);
}
