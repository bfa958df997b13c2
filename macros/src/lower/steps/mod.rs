//! The steps of a flow. Each checks its arguments against the columns, and says which columns come out.

mod aggregate;
mod filter;
mod group;
mod inspect;
mod join;
mod map;
mod over;
mod pivot;
mod round_trip;
mod select;
mod sort;
mod union;
mod unpivot;
mod window;
mod within;

use proc_macro2::{Span, TokenStream, TokenTree};

pub use window::Pending;

use super::Lowering;
use super::call::Call;
use super::relation::Relation;
use crate::errors::{nearest, suggestion};
use crate::syntax::Step;
use crate::tokens::{Cursor, Items, inside, split};

/// A step as it is written.
pub struct Written<'a> {
    pub name: &'a str,
    pub span: Span,
    /// `.name(…)`
    pub label: &'a str,
    pub arguments: &'a [&'a [TokenTree]],
    /// A reference to its `Site`.
    pub site: &'a TokenStream,
}

/// Changes the relation. `None` after a mistake that leaves the columns unknown.
type Lower = fn(&mut Lowering<'_>, &mut Relation, &Written<'_>) -> Option<()>;

/// Each step, whether it may follow a `group_by`, and how it is written.
const STEPS: &[(&str, Lower, bool, &str)] = &[
    ("map", map::map, false, ".map(total = |price, qty| price * qty)"),
    ("try_map", map::map, false, ".try_map(n = |text| text.parse::<i64>())"),
    ("flat_map", map::flat_map, false, ".flat_map(word = |line| line.split_whitespace())"),
    ("fill_null", map::fill_null, false, ".fill_null(n = 0)"),
    ("filter", filter::filter, false, ".filter(|qty| qty > 0)"),
    ("assert", filter::assert, false, ".assert(|qty| qty > 0, \"qty is positive\")"),
    ("select", select::select, false, ".select(a, b)"),
    ("drop", select::drop, false, ".drop(a)"),
    ("rename", select::rename, false, ".rename(new = old)"),
    ("inspect", inspect::inspect, false, ".inspect()"),
    ("round_trip", round_trip::round_trip, false, ".round_trip(Parquet)"),
    ("distinct", sort::distinct, false, ".distinct()"),
    ("sort_by", sort::sort_by, true, ".sort_by(day, desc(total))"),
    ("limit", sort::limit, true, ".limit(10)"),
    ("group_by", group::group_by, false, ".group_by(country)"),
    ("agg", group::agg, true, ".agg(n = count(), total = sum(price))"),
    ("pivot", pivot::pivot, true, ".pivot(country in [us, other], count())"),
    ("over", over::over, true, ".over(rank = number(), before = lag(x))"),
    ("window", window::window, true, ".window(at, tumbling(1m))"),
    ("watermark", window::watermark, false, ".watermark(at, 10s)"),
    ("unpivot", unpivot::unpivot, false, ".unpivot([us, other], into (country, n))"),
    ("union", union::union, false, ".union(other)"),
    ("join", join::join, false, ".join(users, user_id == id)"),
    ("left_join", join::join, false, ".left_join(users, user_id == id)"),
    ("right_join", join::join, false, ".right_join(users, user_id == id)"),
    ("full_join", join::join, false, ".full_join(users, user_id == id)"),
    ("semi_join", join::join, false, ".semi_join(users, user_id == id)"),
    ("anti_join", join::join, false, ".anti_join(users, user_id == id)"),
    ("cross_join", join::join, false, ".cross_join(days)"),
];

/// What SQL, Spark, Polars and pandas call our steps.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("map", "with_column with_columns withColumn assign mutate add_column apply cast"),
    ("flat_map", "explode unnest flatMap flatten filter_map"),
    ("fill_null", "fillna coalesce fill_na"),
    ("filter", "where drop_nulls dropna having query"),
    ("select", "project columns keep"),
    ("rename", "alias withColumnRenamed with_column_renamed"),
    ("distinct", "dedup dedupe drop_duplicates dropDuplicates unique"),
    ("sort_by", "sort order_by orderBy sort_values arrange"),
    ("limit", "head take top first"),
    ("agg", "aggregate summarize summarise count sum mean avg min max len size reduce"),
    ("inspect", "show print dbg display"),
    ("window", "group_by_dynamic resample window_into"),
    ("watermark", "with_watermark withWatermark"),
    ("unpivot", "melt"),
    ("union", "concat union_all unionAll vstack append"),
    ("join", "merge inner_join"),
    ("full_join", "outer_join full_outer_join"),
];

pub fn is_join(name: &str) -> bool {
    name.ends_with("join") && STEPS.iter().any(|step| step.0 == name)
}

fn usage(name: &str) -> &'static str {
    STEPS.iter().find(|step| step.0 == name).map_or("", |step| step.3)
}

impl Written<'_> {
    /// Says how the step is written, at `tokens` or else at its name.
    fn misused<T>(&self, lowering: &mut Lowering<'_>, tokens: &[TokenTree], problem: &str) -> Option<T> {
        lowering.errors.over(tokens, self.span, format!("{problem}, as in `{}`", usage(self.name)));
        None
    }
}

impl Lowering<'_> {
    pub(super) fn step(&mut self, mut relation: Relation, step: &Step) -> Vec<Relation> {
        let (name, span, tokens) = (step.name.to_string(), step.name.span(), inside(&step.arguments));
        let can_reject = relation.can_reject.take();
        match name.as_str() {
            "pipe" => return self.pipe(relation, span, &split(&tokens, Items::Expressions)),
            "trap" => return filter::trap(self, relation, can_reject, span),
            _ => {}
        }
        let Some(&(_, lower, takes_groups, _)) = STEPS.iter().find(|step| step.0 == name) else {
            self.errors.at(span, unknown_step(&name));
            return self.lost_call();
        };
        let awaits_keys = relation.grouping.as_ref().is_some_and(|it| it.window.is_some() && it.keys.is_empty());
        match name.as_str() {
            "window" => {}
            "group_by" if awaits_keys => {}
            _ if takes_groups => window::open(self, &mut relation),
            _ => relation = self.ungrouped(relation),
        }
        // The step that ends a grouping by window can be trapped, for its late rows.
        relation.can_reject =
            relation.grouping.as_ref().filter(|_| name != "sort_by").and_then(|it| it.unwindowed.clone());
        let label = format!(".{name}({})", if tokens.is_empty() { "" } else { "…" });
        let site = self.site(span, &label);
        let written =
            Written { name: &name, span, label: &label, arguments: &split(&tokens, Items::Declarations), site: &site };
        vec![lower(self, &mut relation, &written).map_or_else(|| self.unknown_relation(), |()| relation)]
    }

    fn pipe(&mut self, relation: Relation, span: Span, arguments: &[&[TokenTree]]) -> Vec<Relation> {
        match arguments.split_first() {
            Some((path, arguments)) if !path.is_empty() && Cursor::new(path, span).path().len() == path.len() => {
                self.call(Call { path, piped: Some(relation), arguments })
            }
            first => {
                self.errors.over(
                    first.map_or(&[], |(path, _)| path),
                    span,
                    "`.pipe` takes a pipeline's name and then its other arguments, as in `.pipe(since, start)`",
                );
                self.lost_call()
            }
        }
    }
}

/// What to say of `.name` with no parentheses after it.
pub fn step_without_arguments(name: &str) -> String {
    match nearest(name, STEPS.iter().map(|step| step.0)) {
        Some(step) => format!("a step takes parentheses, as in `{}`", usage(step)),
        None => format!("a table has no fields; to keep one column, write `.select({name})`"),
    }
}

fn unknown_step(name: &str) -> String {
    if let Some((ours, _)) = FOREIGN_NAMES.iter().find(|(_, theirs)| theirs.split(' ').any(|word| word == name)) {
        return format!("no step `{name}`; write `{ours}`, as in `{}`", usage(ours));
    }
    match name {
        "all" => "`.all(…)` is a check, and goes last in an `expect`".into(),
        "collect" | "clone" | "lazy" | "unwrap" => format!("a flow needs no `.{name}()`; remove it"),
        _ => {
            let names = || STEPS.iter().map(|step| step.0).chain(["trap", "pipe"]);
            match suggestion(name, names()) {
                hint if hint.is_empty() => {
                    format!(
                        "no step `{name}`; if it is a pipeline, write `.pipe({name})`\nsteps: {}",
                        names().collect::<Vec<_>>().join(", ")
                    )
                }
                hint => format!("no step `{name}`{hint}"),
            }
        }
    }
}
