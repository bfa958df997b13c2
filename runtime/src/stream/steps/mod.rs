//! The steps that depend on event time, each with the method of `Flow` that plans it.

mod distinct;
mod fixed;
mod join;
mod session;
mod union;
mod watermark;
mod window;

use std::sync::Arc;

pub use join::Bound;
pub use union::Union;
pub use window::Windows;

use super::Timed;
use super::time::{self, START, Time};
use crate::columns::Name;
use crate::flow::Flow;
use crate::plan::{Plan, Site, Step};

const NOT_POSITIVE: &str = "the duration must be positive";

impl Flow {
    /// Adds `step`. If it has a `problem`, the run fails with that before the step starts.
    fn timed(&self, site: &'static Site, step: impl Timed + 'static, problem: Option<&'static str>) -> Self {
        let input = problem.map_or(self.plan.clone(), |problem| self.plan.then(Step::Refuse(problem), site));
        Self { plan: input.then(Step::Timed(Arc::new(step)), site) }
    }
}

fn positions(input: &Plan, names: &[Name]) -> Vec<usize> {
    names.iter().map(|name| input.position(name)).collect()
}

/// A duration as it is written, such as `90s`.
fn duration_text(nanos: Time) -> String {
    const SECOND: Time = 1_000_000_000;
    let units = [
        (86_400 * SECOND, "d"),
        (3600 * SECOND, "h"),
        (60 * SECOND, "m"),
        (SECOND, "s"),
        (1_000_000, "ms"),
        (1000, "us"),
    ];
    let (unit, name) = units.into_iter().find(|(unit, _)| nanos % unit == 0).unwrap_or((1, "ns"));
    format!("{}{name}", nanos / unit)
}

fn watermark_text(watermark: Time) -> String {
    match watermark {
        START => "there is no watermark yet".into(),
        time::END => "its input has closed".into(),
        _ => format!("the watermark is {}", time::shown(watermark)),
    }
}
