//! Which steps can run on a stream, and what to use in place of those that cannot.

use super::{Role, role};
use crate::plan::{Error, JoinKind, Plan, Step};

/// How the rows of a node come.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Table,
    /// One after another, and none is ever taken back.
    Stream,
    /// As a stream of whole windows, on the way to the step that groups them.
    Windows,
    /// As a table that is kept up to date.
    Updating,
}

const WINDOW_FIRST: &str = "put `.window(…)` before it, as in `.window(at, tumbling(1m)).group_by(key)`";
const BOUND: &str = "give it a bound of time, as in `.join(ads, user, shown_at in at - 1h ..= at)`";

/// The mode of `node`, whose inputs have these.
pub fn mode(node: &Plan, inputs: &[Mode]) -> Result<Mode, Error> {
    let refuse = |why: &str, fix: &str| Err(Error::step(node.site, format!("it cannot run on a stream: {why}; {fix}")));
    match (&node.step, inputs) {
        (Step::Refuse(message), _) => Err(Error::step(node.site, *message)),
        _ if role(node) == Some(Role::Source) => Ok(Mode::Stream),
        _ if inputs.iter().all(|&input| input == Mode::Table) => Ok(Mode::Table),
        (Step::Project(_) | Step::Map { .. } | Step::FlatMap(_) | Step::Filter(_) | Step::Unpivot { .. }, _) => {
            Ok(inputs[0])
        }
        _ if inputs.contains(&Mode::Updating) => refuse(
            "only row-wise steps may follow an aggregate without a window, whose rows keep changing",
            "put `.window(…)` before that aggregate",
        ),
        _ if role(node) == Some(Role::Window) => Ok(Mode::Windows),
        (Step::Timed(_) | Step::Union, _) => Ok(Mode::Stream),
        (Step::Sort(_), [Mode::Windows]) => Ok(Mode::Windows),
        (Step::Aggregate { .. } | Step::Pivot(_) | Step::Over { .. } | Step::Limit { .. }, [Mode::Windows]) => {
            Ok(Mode::Stream)
        }
        (Step::Aggregate { .. } | Step::Pivot(_), _) => Ok(Mode::Updating),
        (Step::Join(join), [_, Mode::Table]) if !matches!(join.kind, JoinKind::Right | JoinKind::Full) => {
            Ok(Mode::Stream)
        }
        (Step::Join(join), [Mode::Table, _]) if matches!(join.kind, JoinKind::Inner | JoinKind::Right) => {
            Ok(Mode::Stream)
        }
        (Step::Join(_), _) if inputs.contains(&Mode::Table) => refuse(
            "whether a row of the table has a partner is not known until the stream ends",
            "put the stream on the left of a `join`, `left_join`, `semi_join` or `anti_join`",
        ),
        (Step::Join(_), _) => refuse("a join of two streams would hold their rows for ever", BOUND),
        (Step::Limit { .. }, _) if node.site.text.starts_with(".distinct") => {
            refuse("it would remember every key for ever", "say for how long, as in `.distinct(id, at within 1h)`")
        }
        (Step::Sort(_) | Step::Over { .. } | Step::Limit { .. }, _) => {
            refuse("it needs all the rows of a group, and a stream has no last row", WINDOW_FIRST)
        }
        _ => refuse("it takes whole tables", "test it on a table"),
    }
}
