//! A stream as an input.

use std::marker::PhantomData;
use std::sync::Arc;

use super::operator::{Operator, Role, Surroundings, Timed};
use super::time::{self, END, Time};
use crate::columns::{Batch, Field, Name};
use crate::flow::{Flow, Given};
use crate::plan::{Error, Plan, Site, Step};
use crate::table::struct_fields;
use crate::{IntoTable, Schema};

/// An input whose rows arrive over time. A pipeline takes `&stream` where it takes a table; see
/// [`StreamPlan`](crate::StreamPlan) for an example.
pub struct Stream<R> {
    pub(super) flow: Flow,
    row: PhantomData<fn(R)>,
}

static SITE: Site = Site { file: file!(), line: line!(), text: "stream", rows: &[] };

impl<R: Schema> Stream<R> {
    /// A stream of the rows `R`, distinct from every other.
    pub fn new() -> Self {
        Self { flow: flow(&SITE, struct_fields(&R::column_type())), row: PhantomData }
    }
}

impl<R: Schema> Default for Stream<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S, R> IntoTable<S> for &Stream<R> {
    fn given(self, _: &'static Site) -> Given {
        Given::Flow(self.flow.clone())
    }
}

pub fn flow(site: &'static Site, fields: &[Field]) -> Flow {
    Flow { plan: Plan::new(Step::Timed(Arc::new(Source(fields.into()))), Vec::new(), site) }
}

struct Source(Arc<[Field]>);

impl Timed for Source {
    fn role(&self) -> Role {
        Role::Source
    }

    fn fields(&self, _: &[Plan]) -> Arc<[Field]> {
        self.0.clone()
    }

    fn reads(&self) -> Vec<&Name> {
        Vec::new()
    }

    fn describe(&self) -> String {
        String::new()
    }

    fn start<'a>(&'a self, _: &'a Plan, _: Surroundings<'_>) -> Box<dyn Operator + 'a> {
        unreachable!("a source has no operator: its rows are sent")
    }

    fn on_tables(&self, node: &Plan, _: Vec<Batch>) -> Result<Vec<Batch>, Error> {
        let message = "a stream has no rows until they are sent; in plain Rust, run its pipeline with `.on_streams()`";
        Err(Error::table(Some(node.site), message))
    }
}

/// Why a stream whose watermark is `current` cannot take rows, or move its watermark to `next`.
pub fn misuse(current: Time, next: Option<Time>) -> Option<String> {
    match next {
        _ if current == END => Some("the stream has been closed, and nothing can follow that".into()),
        Some(next) if next < current => {
            Some(format!("a watermark never goes back, but {} is before {}", time::shown(next), time::shown(current)))
        }
        _ => None,
    }
}
