//! The other ways in which a passing check is run, to catch a result that depends on row order or on batching.
//!
//! Two reversals cancel, so each step that looks at order is first reversed alone, on the inputs as they were given.
//! On small tables, each row that ties with others there is then made the first of them, which makes another the last.

use std::borrow::Cow;

use super::Expectation;
use super::judge::{Flows, positions, rows_of};
use crate::columns::{Batch, Name};
use crate::compare::{Keys, Table};
use crate::engine::{Binding, Settings};
use crate::external::{is_extern, is_same_call, is_slow};
use crate::plan::{Aggregate, Pivot, Plan, Reducer, Site, Step, Window};

/// Inputs up to this size are cut into batches of one row.
const SMALL_TABLE: usize = 32;

/// With inputs up to this size, a step that looks at order is run once for each tied row, up to this many times.
const MOST_ROTATIONS: usize = 64;

pub struct Reruns {
    pub written: Flows,
    list: Vec<Rerun>,
    readers: Vec<Reader>,
    inputs: Vec<Plan>,
    keep_order: bool,
    has_extern: bool,
}

#[derive(Clone)]
pub struct Rerun {
    pub flows: Flows,
    /// What gets its rows in another order.
    pub reordered: Vec<Reader>,
    /// The row that they then start at. With `None` they are reversed.
    pub first_row: Option<usize>,
    pub inputs: Inputs,
}

/// Something that sees the order of rows.
#[derive(Clone)]
pub enum Reader {
    Step(Plan),
    Satisfies,
}

/// What a rerun does to the input tables. With `keep_order` it only cuts them up.
#[derive(Clone, Copy, PartialEq)]
pub enum Inputs {
    AsGiven,
    /// And cut very small.
    Reversed,
    /// And cut in another way.
    Shuffled,
}

/// The columns of a step whose values depend on the order of its input, each with its own site if it has one.
pub fn order_dependent_columns(step: &Step) -> Vec<(&Name, Option<&'static Site>)> {
    fn of(aggregate: &Aggregate) -> Option<(&Name, Option<&'static Site>)> {
        aggregate.reducer.depends_on_order().then_some((&aggregate.name, Some(aggregate.site)))
    }
    match step {
        Step::Aggregate { aggregates, .. } => aggregates.iter().filter_map(of).collect(),
        Step::Pivot(pivot) if pivot.aggregate.reducer.depends_on_order() => {
            pivot.names.iter().map(|name| (name, Some(pivot.aggregate.site))).collect()
        }
        Step::Over { columns, .. } => columns
            .iter()
            .filter_map(|window| match window {
                Window::Number(name) | Window::Shift { name, .. } => Some((name, None)),
                Window::Scan(function) => Some((&function.outputs[0].name, Some(function.site))),
                Window::Aggregate(aggregate) => of(aggregate),
            })
            .collect(),
        _ => Vec::new(),
    }
}

pub fn reads_order(step: &Step) -> bool {
    match step {
        Step::Aggregate { .. } | Step::Pivot(_) | Step::Over { .. } => !order_dependent_columns(step).is_empty(),
        Step::Timed(step) => step.role() == crate::stream::Role::Distinct,
        _ => matches!(step, Step::Limit { .. } | Step::Extern(_)),
    }
}

fn group_keys(step: &Step) -> &[Name] {
    match step {
        Step::Limit { keys, .. }
        | Step::Aggregate { keys, .. }
        | Step::Over { keys, .. }
        | Step::Pivot(Pivot { keys, .. }) => keys,
        _ => &[],
    }
}

/// Whether the step is known to give the same rows in any order of its input. Sums of floats are rounded as they go.
fn is_blind_to_order(node: &Plan) -> bool {
    let is_exact = |aggregate: &Aggregate| match &aggregate.reducer {
        Reducer::Sum(column) | Reducer::Mean(column) => !node.inputs[0].field(column).ty.kind.is_float(),
        reducer => !matches!(reducer, Reducer::Stddev(_)) && !reducer.depends_on_order(),
    };
    match &node.step {
        Step::Aggregate { aggregates, .. } => aggregates.iter().all(is_exact),
        Step::Pivot(pivot) => is_exact(&pivot.aggregate),
        Step::Input { .. } | Step::Project(_) | Step::Map { .. } | Step::FlatMap(_) | Step::Filter(_) => true,
        step => matches!(step, Step::Sort(_) | Step::Unpivot { .. } | Step::Join(_) | Step::Union),
    }
}

/// The same rows, from `first_row` on or else reversed, as far as `order` allows.
fn reordered(plan: &Plan, first_row: Option<usize>) -> Plan {
    let moved = plan.then(first_row.map_or(Step::Reverse, Step::Rotate), plan.site);
    if plan.order.is_empty() { moved } else { moved.then(Step::Sort(plan.order.clone()), plan.site) }
}

/// `plan`, with the input of each of the steps among `readers` reordered.
pub fn with_reordered(plan: &Plan, readers: &[Reader], first_row: Option<usize>) -> Plan {
    plan.rewrite(&mut |node, inputs| {
        let is_node = |step: &Plan| step.id() == node.id() || is_same_call(step, node);
        let is_listed = readers.iter().any(|reader| matches!(reader, Reader::Step(step) if is_node(step)));
        is_listed.then(|| node.with_inputs(inputs.iter().map(|input| reordered(input, first_row)).collect()))
    })
}

impl Flows {
    /// Every node once, each after its inputs.
    pub fn nodes(&self) -> Vec<&Plan> {
        let mut nodes = self.plan.nodes();
        if let Some(other) = &self.other {
            let shared = nodes.len();
            for node in other.nodes() {
                if nodes[..shared].iter().all(|known| known.id() != node.id()) {
                    nodes.push(node);
                }
            }
        }
        nodes
    }

    fn rerun(&self, readers: &[Reader], first_row: Option<usize>, inputs: Inputs) -> Rerun {
        let mut flows = self.clone();
        if !readers.is_empty() {
            flows.plan = with_reordered(&self.plan, readers, first_row);
            flows.other = self.other.as_ref().map(|other| with_reordered(other, readers, first_row));
        }
        if let Some(Reader::Satisfies) = readers.last() {
            flows.plan = reordered(&flows.plan, first_row);
        }
        Rerun { flows, reordered: readers.to_vec(), first_row, inputs }
    }
}

impl Reruns {
    pub fn new(plan: &Plan, expectation: &Expectation, keep_order: bool) -> Self {
        let written = Flows { plan: plan.clone(), other: expectation.other_flow().cloned() };
        let may_flip = |input: &Plan| !(keep_order && input.follows_input);
        let (mut inputs, mut readers) = (Vec::new(), Vec::new());
        // Which row fails first is a matter of order too.
        let must_fail = matches!(expectation, Expectation::Fails(_));
        let sees_order = |step: &Step| {
            reads_order(step) || (must_fail && matches!(step, Step::Map { .. } | Step::FlatMap(_) | Step::Filter(_)))
        };
        let mut is_blind = !must_fail && !matches!(expectation, Expectation::Satisfies(_));
        let (mut has_extern, mut has_slow, mut computes) = (false, false, false);
        for node in written.nodes() {
            (has_extern, has_slow) = (has_extern || is_extern(node), has_slow || is_slow(node));
            is_blind &= is_blind_to_order(node);
            computes |= !matches!(node.step, Step::Input { .. } | Step::Project(_) | Step::Sort(_));
            if let Step::Input { .. } = node.step {
                inputs.push(node.clone());
            } else if sees_order(&node.step) && !node.inputs.is_empty() && node.inputs.iter().all(may_flip) {
                readers.push(Reader::Step(node.clone()));
            }
        }
        if matches!(expectation, Expectation::Satisfies(_)) && may_flip(plan) {
            readers.push(Reader::Satisfies);
        }
        let mut list = Vec::new();
        for reader in &readers {
            list.push(written.rerun(std::slice::from_ref(reader), None, Inputs::AsGiven));
        }
        // Each run starts a process, so there are no more, and no rotations.
        if has_slow {
            list.push(written.rerun(&[], None, Inputs::Shuffled));
            return Self { written, list, readers: Vec::new(), inputs, keep_order, has_extern };
        }
        // Even a plan that is blind to order may have closures that keep state. One that only picks columns and sorts
        // has nothing that could come out otherwise.
        if computes || !is_blind {
            list.push(written.rerun(&[], None, Inputs::Reversed));
        }
        if !is_blind {
            list.push(written.rerun(&[], None, Inputs::Shuffled));
        }
        if readers.len() > 1 {
            list.push(written.rerun(&readers, None, Inputs::AsGiven));
        }
        // The shuffle puts a middle row first. This puts it last.
        if !readers.is_empty() && !keep_order {
            list.push(written.rerun(&readers, None, Inputs::Shuffled));
        }
        Self { written, list, readers, inputs, keep_order, has_extern }
    }

    /// Every rerun for these inputs. A plan that never looks at order has only those that were made in advance.
    pub fn all<'a>(&'a self, given: &'a [Binding]) -> impl Iterator<Item = Cow<'a, Rerun>> {
        let rotations = self.readers.iter().flat_map(move |reader| {
            let rotation = move |row| self.written.rerun(std::slice::from_ref(reader), Some(row), Inputs::AsGiven);
            self.rows_to_put_first(reader, given).into_iter().map(rotation)
        });
        self.list.iter().map(Cow::Borrowed).chain(rotations.map(Cow::Owned))
    }

    /// The rows that reach `reader` after another of the same group and sort key. A pair needs only its reversal.
    fn rows_to_put_first(&self, reader: &Reader, given: &[Binding]) -> Vec<usize> {
        if self.most_rows(given) > MOST_ROTATIONS {
            return Vec::new();
        }
        let (input, keys) = match reader {
            Reader::Step(node) if is_extern(node) => return Vec::new(),
            Reader::Step(node) => (&node.inputs[0], group_keys(&node.step)),
            Reader::Satisfies => (&self.written.plan, &[][..]),
        };
        let Ok(batch) = rows_of(input, given, Settings::default()) else { return Vec::new() };
        let mut keys = positions(input, keys);
        keys.extend(input.order.iter().map(|key| input.position(&key.column)));
        let repeats = Keys::new(Table { fields: &input.fields, batch: &batch }, &keys).repeats();
        let ties = repeats.chunk_by(|one, next| one.0 == next.0).filter(|later| later.len() > 1);
        ties.flatten().map(|&(_, row)| row).take(MOST_ROTATIONS).collect()
    }

    /// The size of the largest input.
    fn most_rows(&self, given: &[Binding]) -> usize {
        let mut most_rows = 0;
        for input in &self.inputs {
            most_rows = most_rows.max(batches_of(input, given).iter().map(|batch| batch.rows).sum());
        }
        most_rows
    }

    /// The bindings and settings of a rerun. `None` if the inputs are so small that it would only repeat another.
    pub fn inputs_for<'a>(&self, rerun: &Rerun, given: &'a [Binding]) -> Option<(Cow<'a, [Binding]>, Settings)> {
        let most_rows = self.most_rows(given);
        let (batch_rows, partitions) = match (rerun.inputs, most_rows) {
            (Inputs::AsGiven, _) => return Some((given.into(), Settings::default())),
            (Inputs::Reversed, ..2) | (Inputs::Shuffled, ..3) => return None,
            (Inputs::Reversed, ..=SMALL_TABLE) => (1, 2),
            (Inputs::Reversed, _) => ((most_rows / 7).min(5003), 2),
            (Inputs::Shuffled, _) => ((most_rows / 4).clamp(2, 3001), 3),
        };
        // Another engine promises no order across partitions.
        let partitions = if self.keep_order && self.has_extern { 1 } else { partitions };
        let settings = Settings { batch_rows, partitions: Some(partitions) };
        if self.keep_order {
            return Some((given.into(), settings));
        }
        let mut bindings = Vec::with_capacity(self.inputs.len());
        for (index, input) in self.inputs.iter().enumerate() {
            let batch = Batch::concat(&input.fields, batches_of(input, given));
            let batch = match rerun.inputs {
                Inputs::Shuffled => batch.take(&shuffle(batch.rows, index as u64).into()),
                _ => batch.reversed(),
            };
            bindings.push((input.id(), vec![batch]));
        }
        for binding in given {
            if self.inputs.iter().all(|input| input.id() != binding.0) {
                bindings.push(binding.clone());
            }
        }
        Some((bindings.into(), settings))
    }
}

/// The rows of an input table.
pub fn batches_of<'a>(input: &'a Plan, bindings: &'a [Binding]) -> &'a [Batch] {
    match (bindings.iter().find(|(id, _)| *id == input.id()), &input.step) {
        (Some((_, batches)), _) => batches,
        (None, Step::Input { batches, .. }) => batches,
        _ => &[],
    }
}

/// A fixed permutation that begins with the middle row, which no reversal brings to an end.
fn shuffle(rows: usize, seed: u64) -> Vec<u32> {
    let mut order: Vec<u32> = (0..rows as u32).collect();
    order.rotate_left(rows / 2);
    let mut state = seed;
    for last in (2..rows).rev() {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        order.swap(last, 1 + (((state >> 32) * last as u64) >> 32) as usize);
    }
    order
}
