//! A flow as plain data: what each step does, to which columns, and where it was written.

mod error;
mod fields;
mod hints;
mod provenance;
mod source;
mod step;
mod text;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

pub use error::{Cause, Error};
pub use hints::{Hint, Hints};
#[cfg(feature = "files")]
pub use source::Parts;
pub use source::{Cut, Part, Source};
pub use step::{
    Aggregate, Arguments, Computed, Function, Join, JoinKind, OnError, Pivot, Reducer, RowFault, SortKey, Step, Window,
};
pub(crate) use text::keys as keys_text;

use crate::columns::Field;

/// A place in the user's source.
#[derive(Debug)]
pub struct Site {
    pub file: &'static str,
    pub line: u32,
    /// What stands there, in short: `.filter(…)`, `first(price)`, or a table's name.
    pub text: &'static str,
    /// For a written table, the line of each row.
    pub rows: &'static [u32],
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A step and all that feeds it. Cloning is cheap, and one plan may feed several others.
#[derive(Clone)]
pub struct Plan(Arc<Node>);

pub struct Node {
    pub step: Step,
    pub inputs: Vec<Plan>,
    pub site: &'static Site,
    /// The columns of the result. Their names are distinct.
    pub fields: Arc<[Field]>,
    /// What the result is sorted by; empty when no order is promised.
    pub order: Vec<SortKey>,
    /// Whether rows that `order` leaves tied stand as they did in the input table.
    pub follows_input: bool,
    /// Whether this step, or one before it, is an `.inspect()`.
    pub is_inspected: bool,
}

impl std::ops::Deref for Plan {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Plan {
    /// The text of the site of an `.inspect()`, which is a `Project` that changes nothing.
    pub const INSPECT: &str = ".inspect()";

    /// # Panics
    /// If the step does not fit its inputs. The macros and rustc have ruled that out.
    pub fn new(mut step: Step, inputs: Vec<Self>, site: &'static Site) -> Self {
        fields::type_functions(&mut step, &inputs);
        let fields = fields::of(&step, &inputs);
        let (order, follows_input) = fields::order(&step, &inputs);
        let is_inspected = site.text == Self::INSPECT || inputs.iter().any(|input| input.is_inspected);
        Self(Arc::new(Node { step, inputs, site, fields, order, follows_input, is_inspected }))
    }

    /// A step on this plan.
    #[must_use]
    pub fn then(&self, step: Step, site: &'static Site) -> Self {
        Self::new(step, vec![self.clone()], site)
    }

    /// The same step on other inputs, which may have more columns.
    #[must_use]
    pub fn with_inputs(&self, inputs: Vec<Self>) -> Self {
        Self::new(self.step.clone(), inputs, self.site)
    }

    /// Tells this node from every other that is alive.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// Where a column stands in the result.
    pub fn position(&self, name: &str) -> usize {
        crate::columns::position(&self.fields, name).unwrap_or_else(|| panic!("no column `{name}` at {}", self.site))
    }

    pub fn field(&self, name: &str) -> &Field {
        &self.fields[self.position(name)]
    }

    /// Every node once, each after its inputs.
    pub fn nodes(&self) -> Vec<&Self> {
        let (mut nodes, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![(self, false)]);
        while let Some((plan, inputs_done)) = pending.pop() {
            if inputs_done {
                nodes.push(plan);
            } else if seen.insert(plan.id()) {
                pending.push((plan, true));
                pending.extend(plan.inputs.iter().rev().map(|input| (input, false)));
            }
        }
        nodes
    }

    /// Rebuilds the plan from its sources up. `change` gets each node and its rebuilt inputs, and may replace it.
    #[must_use]
    pub fn rewrite(&self, change: &mut dyn FnMut(&Self, &[Self]) -> Option<Self>) -> Self {
        let mut rebuilt: HashMap<usize, Self> = HashMap::new();
        for node in self.nodes() {
            let inputs: Vec<_> = node.inputs.iter().map(|input| rebuilt[&input.id()].clone()).collect();
            let untouched = inputs.iter().zip(&node.inputs).all(|(new, old)| new.id() == old.id());
            let plan = change(node, &inputs);
            let plan = plan.unwrap_or_else(|| if untouched { node.clone() } else { node.with_inputs(inputs) });
            rebuilt.insert(node.id(), plan);
        }
        rebuilt[&self.id()].clone()
    }
}
