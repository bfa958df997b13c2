//! Event time: the steps that depend on it, and running a plan on streams.
//!
//! Each such step is one [`Operator`](operator::Operator), and a table is a stream that closes at once. Every other
//! step is the engine's own. A plan reaches all this through a trait object, so a test without it links none of it.

mod classify;
pub(crate) mod codec;
mod lanes;
mod lineage;
mod operator;
#[cfg(feature = "files")]
pub(crate) mod partitioned;
mod plan;
mod replay;
mod running;
mod script;
mod source;
mod stage;
mod steps;
mod store;
mod time;
mod timeline;

#[cfg(feature = "files")]
pub use operator::Reach;
pub use operator::{Late, Role, Timed};
pub use plan::StreamPlan;
pub use running::Running;
pub(crate) use script::OUTPUT;
pub use script::Script;
#[cfg(feature = "files")]
pub(crate) use script::reads_stream;
pub use source::Stream;
pub use steps::{Bound, Windows};
pub use time::{EventTime, is_event_time};

use crate::plan::{Plan, Step};

/// What kind of event-time step `node` is, if it is one.
pub(crate) fn role(node: &Plan) -> Option<Role> {
    if let Step::Timed(step) = &node.step { Some(step.role()) } else { None }
}
