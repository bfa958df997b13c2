//! Runs one of the engine's own steps on each chunk of a stream. The ticks travel through it as a hidden column.

use std::sync::Arc;

use arrow_array::UInt32Array;
use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;

use super::operator::Chunk;
use crate::columns::{Batch, Field, Kind, Type};
use crate::engine::{self, Settings};
use crate::flow::Flow;
use crate::plan::{Error, Pivot, Plan, Step};

const TICK: &str = "#tick";

pub struct Stage {
    /// The step, on inputs that have no rows of their own.
    plan: Plan,
    /// Which input is the stream.
    pub side: usize,
    /// Where the node's own columns are in `plan`.
    columns: Vec<usize>,
}

impl Stage {
    /// `tables` has the rows of each input of `node` but one, which is the stream.
    pub fn new(node: &Plan, tables: &[Option<&Batch>]) -> Self {
        let tick = Field::new(TICK, Type::required(Kind::U32));
        let input = |(input, table): (&Plan, &Option<&Batch>)| {
            let fields = input.fields.iter().chain(table.is_none().then_some(&tick)).cloned().collect();
            Flow::input(input.site, fields, table.iter().copied().cloned().collect()).plan
        };
        let inputs = node.inputs.iter().zip(tables).map(input).collect();
        let mut step = node.step.clone();
        match &mut step {
            Step::Project(columns) => columns.push((TICK.into(), tick)),
            // All the rows of a window have the tick that closed it, so this splits no group.
            Step::Aggregate { keys, .. } | Step::Pivot(Pivot { keys, .. }) => keys.push(TICK.into()),
            _ => {}
        }
        let plan = Plan::new(step, inputs, node.site);
        let columns = node.fields.iter().map(|field| plan.position(&field.name)).collect();
        Self { plan, side: tables.iter().position(Option::is_none).expect("one input is a stream"), columns }
    }

    pub fn push(&self, input: &Chunk) -> Result<Chunk, Error> {
        let mut batches = Vec::new();
        if input.batch.rows > 0 {
            let mut batch = input.batch.clone();
            batch.columns.push(Arc::new(UInt32Array::from(input.ticks.clone())));
            batches = engine::run(&self.plan, &[(self.plan.inputs[self.side].id(), vec![batch])], Settings::default())?;
        }
        let batch = Batch::concat(&self.plan.fields, &batches);
        let ticks = batch.columns[self.plan.position(TICK)].as_primitive::<UInt32Type>().values().to_vec();
        Ok(Chunk { batch: batch.project(&self.columns), ticks, marks: input.marks.clone() }.sorted())
    }
}
