//! The stream statements of a test.

use std::cell::RefCell;
use std::rc::Rc;

use super::replay::{Output, Replay};
use super::source::{self, misuse};
use super::time::{self, END, START, Time};
use super::{EventTime, Role, role};
use crate::check::Expectation;
use crate::columns::Field;
use crate::flow::Flow;
use crate::harness::Test;
use crate::plan::{Plan, Site};

/// The site of the table that stands for a stream's output in a check.
pub static OUTPUT: Site = Site { file: file!(), line: line!(), text: "output", rows: &[] };

pub enum Statement {
    Send { stream: Plan, table: Plan },
    Advance { stream: Plan, watermark: Time },
    Restart,
    Expect { flow: Plan, must_fail: bool },
}

#[derive(Clone, Default)]
pub struct Script(pub(super) Rc<RefCell<Vec<(&'static Site, Statement)>>>);

impl Script {
    pub fn stream(&self, site: &'static Site, fields: &[Field]) -> Flow {
        source::flow(site, fields)
    }

    #[track_caller]
    pub fn send(&self, site: &'static Site, stream: &Flow, table: &Flow) {
        let problem = match table.check_serves(&stream.plan.fields) {
            _ if reads_stream(&table.plan) => Some("it takes a table, and not a stream".into()),
            served => served.err(),
        };
        self.refuse_misuse(site, stream, None, problem);
        self.add(site, Statement::Send { stream: stream.plan.clone(), table: table.plan.clone() });
    }

    #[track_caller]
    pub fn watermark(&self, site: &'static Site, stream: &Flow, time: impl EventTime) {
        self.advance(site, stream, time::of(time.utc()));
    }

    #[track_caller]
    pub fn close(&self, site: &'static Site, stream: &Flow) {
        self.advance(site, stream, END);
    }

    pub fn restart(&self, site: &'static Site) {
        self.add(site, Statement::Restart);
    }

    #[track_caller]
    fn advance(&self, site: &'static Site, stream: &Flow, watermark: Time) {
        self.refuse_misuse(site, stream, Some(watermark), None);
        self.add(site, Statement::Advance { stream: stream.plan.clone(), watermark });
    }

    #[track_caller]
    fn refuse_misuse(&self, site: &'static Site, stream: &Flow, next: Option<Time>, other: Option<String>) {
        let current = self.0.borrow().iter().rev().find_map(|(_, statement)| match statement {
            Statement::Advance { stream: moved, watermark } if moved.id() == stream.plan.id() => Some(*watermark),
            _ => None,
        });
        if let Some(problem) = misuse(current.unwrap_or(START), next).or(other) {
            panic!("\n{site}: `{}`: {problem}\n", site.text);
        }
    }

    fn add(&self, site: &'static Site, statement: Statement) {
        self.0.borrow_mut().push((site, statement));
    }
}

pub fn reads_stream(plan: &Plan) -> bool {
    plan.nodes().into_iter().any(|node| role(node) == Some(Role::Source))
}

impl Test {
    /// An `expect` in a test that has streams.
    pub fn expect_now(&mut self, script: &Script, site: &'static Site, flow: &Flow, mut expectation: Expectation) {
        let (mut outputs, must_fail) = (Vec::new(), matches!(expectation, Expectation::Fails(_)));
        let mut flow = flow.clone();
        let other = if let Expectation::EqualsFlow(other, _) = &mut expectation { Some(other) } else { None };
        for plan in [&mut flow.plan].into_iter().chain(other).filter(|plan| reads_stream(plan)) {
            let stand_in = Flow::input(&OUTPUT, plan.fields.to_vec(), Vec::new()).plan;
            let flow = std::mem::replace(plan, stand_in.clone());
            script.add(site, Statement::Expect { flow: flow.clone(), must_fail });
            outputs.push(Output { flow, stand_in, moment: script.0.borrow().len() });
        }
        let tables = |(_, statement): &(_, Statement)| match statement {
            Statement::Send { table, .. } => Some(table.clone()),
            _ => None,
        };
        let plans =
            outputs.iter().map(|it| it.flow.clone()).chain(script.0.borrow().iter().filter_map(tables)).collect();
        let is_live = !outputs.is_empty();
        self.expect(site, &flow, expectation);
        if is_live {
            self.last_check().live = Some(Box::new(Replay::new(script.clone(), outputs, plans)));
        }
    }
}
