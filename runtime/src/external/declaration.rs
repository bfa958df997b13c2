//! Builds the plan of one call of an extern.

use std::sync::Arc;

use super::{Callee, Extern, Fault, Memo, Run};
use crate::columns::Field;
use crate::flow::{Call, Flow, Given};
use crate::plan::{Error, Hints, Plan, Site, Step};

pub struct Declaration {
    site: &'static Site,
    hints: Hints,
    call: Call,
    plans: Vec<Plan>,
    inputs: Vec<Vec<Field>>,
    outputs: Vec<(&'static Site, Arc<[Field]>)>,
    query: String,
    is_slow: bool,
}

impl Declaration {
    pub fn new(site: &'static Site, hints: Hints) -> Self {
        let (plans, inputs, outputs) = Default::default();
        Self { site, hints, call: Call::default(), plans, inputs, outputs, query: String::new(), is_slow: false }
    }

    pub fn input(&mut self, site: &'static Site, given: Given, declared: &[Field]) {
        let mut plan = self.call.enter(site, given, declared, false).plan;
        // The user's code expects the declared encoding, and gets another only if that one would round its values.
        let seen = |field: &Field| {
            let ty = field.ty.common(&plan.field(&field.name).ty).expect("the table serves its parameter");
            Field { ty, ..field.clone() }
        };
        let seen: Vec<_> = declared.iter().map(seen).collect();
        if seen.iter().any(|field| field != plan.field(&field.name)) {
            let columns = seen.iter().chain(plan.fields.iter().filter(|field| field.is_hidden()));
            plan = plan.then(Step::Project(columns.map(|field| (field.name.clone(), field.clone())).collect()), site);
        }
        self.plans.push(plan);
        self.inputs.push(seen);
    }

    pub fn output(&mut self, site: &'static Site, declared: &[Field]) {
        self.outputs.push((site, declared.into()));
    }

    /// Generated inputs draw on the literals of this SQL.
    pub fn query(&mut self, text: &str) {
        self.query = text.into();
    }

    /// Gives reruns, generated cases and shrinking their small budget.
    pub fn slow(&mut self) {
        self.is_slow = true;
    }

    /// The flow of each result.
    pub fn finish(
        self,
        glue: impl Fn(&mut Run<'_>) -> Result<(), Fault> + Send + Sync + 'static,
    ) -> Vec<Result<Flow, Error>> {
        self.flows(Box::new(glue))
    }

    fn flows(self, glue: Box<super::Glue>) -> Vec<Result<Flow, Error>> {
        let Self { site, hints, call, plans, inputs, outputs, query, is_slow } = self;
        let callee = Arc::new(Callee { site, inputs, outputs, glue, hints, query, is_slow, memo: Memo::default() });
        let flow = |output| {
            let plan = Plan::new(Step::Extern(Extern { callee: callee.clone(), output }), plans.clone(), site);
            call.leave(site, &Flow { plan }, &callee.outputs[output].1, false)
        };
        (0..callee.outputs.len()).map(flow).collect()
    }
}
