//! A cluster as the engine of a job.

use std::ops::RangeInclusive;
use std::sync::Arc;

use pipeline_test::Error;
use pipeline_test::job::{self, Batch, Destination, Engine, Output, Pieces, Plan, Sink};

use super::connection::Connection;
use super::order::{self, Order};
use super::{Delivery, Pins};
use crate::Failure;
use crate::lowering::{self, Planned, Work, fault, wire};

/// About how much of the files a partition is given, and the least and the most partitions that this leads to.
const PARTITION_BYTES: u64 = 64 << 20;
const PARTITIONS: RangeInclusive<u64> = 8..=512;

/// Takes each batch that the last operator gives.
type Take<'a> = &'a mut dyn FnMut(&Pieces, Batch) -> Result<(), Error>;

pub struct Cluster {
    connection: Connection,
    partitions: Option<usize>,
    pub pins: Pins,
    nodes: Vec<Plan>,
}

impl Cluster {
    /// `outputs` were planned with `pins`.
    pub fn new(scheduler: &str, partitions: Option<usize>, pins: Pins, outputs: &[Output]) -> Result<Self, Failure> {
        Ok(Self { nodes: order::nodes(outputs)?, connection: Connection::new(scheduler)?, partitions, pins })
    }

    /// Has an executor write the rows of `plan`, and gives its receipt.
    pub fn deliver(&self, plan: &Plan, delivery: Delivery) -> Result<Vec<u8>, Error> {
        let mut receipt = None;
        self.run(plan, Some(delivery), &mut |_, batch| {
            receipt = Some(lowering::receipt(&batch));
            Ok(())
        })?;
        receipt.ok_or_else(|| self.connection.error("the job has ended, but has not written its result"))
    }

    fn run(&self, plan: &Plan, delivery: Option<Delivery>, take: Take<'_>) -> Result<(), Error> {
        let order = |has_all_columns, delivery| Order {
            words: std::env::args_os().collect(),
            pins: self.pins.clone(),
            node: self.nodes.iter().position(|node| node.id() == plan.id()).expect("it is a step of a result"),
            fingerprint: order::fingerprint(plan),
            has_all_columns,
            delivery,
        };
        let again = || self.send(plan, &order(true, None), None);
        self.send(plan, &order(false, delivery), Some(take)).map_err(|error| job::with_whole_row(error, plan, &again))
    }

    fn send(&self, plan: &Plan, order: &Order, take: Option<Take<'_>>) -> Result<(), Error> {
        let planned = Arc::new(Planned { pieces: order.pieces(plan)?, deliver: None });
        let pieces = &planned.pieces;
        let usual = (pieces.bytes() / PARTITION_BYTES).clamp(*PARTITIONS.start(), *PARTITIONS.end());
        let mut partitions = self.partitions.unwrap_or(usual as usize);
        if order.has_all_columns {
            partitions = lowering::partitions_to_repeat(pieces, partitions);
        }
        let work = Work::of(&planned, &serde_json::to_vec(order).map_err(|cause| self.connection.error(cause))?);
        let physical = lowering::lower(pieces, &work, order.delivery.is_some(), partitions).map_err(fault::of)?;
        let (result, Some(take)) = (self.connection.run(physical, partitions, take.is_some())?, take) else {
            return Ok(());
        };
        for batch in result {
            self.connection.waiter.check()?;
            let batch = batch.map_err(Into::into).and_then(|batch| wire::received(batch.columns(), batch.num_rows()));
            take(pieces, batch.map_err(fault::of)?)?;
        }
        Ok(())
    }
}

impl Engine for Cluster {
    fn stream(&self, plan: &Plan, sink: Sink<'_>) -> Result<(), Error> {
        self.run(plan, None, &mut |pieces, batch| sink(pieces.result(&batch)))
    }

    fn write(&self, plan: &Plan, destination: &mut Destination) -> Result<(), Error> {
        match destination.draft()? {
            Some(paths) => self.deliver(plan, Delivery::File(paths)).map(drop),
            None => destination.write(&plan.fields, self.room_to_write(), &mut |sink| self.stream(plan, sink)),
        }
    }
}
