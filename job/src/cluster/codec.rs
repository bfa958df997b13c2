//! Our operators and join conditions as bytes: an order, and the number of a piece.

use std::sync::Arc;

use ballista_core::serde::BallistaPhysicalExtensionCodec;
use datafusion::common::{DataFusionError, Result};
use datafusion::execution::TaskContext;
use datafusion::logical_expr::ScalarUDF;
use datafusion::physical_plan::ExecutionPlan;
use datafusion_proto::physical_plan::{PhysicalExtensionCodec, PhysicalProtoConverterExtension};
use datafusion_proto::protobuf::Schema;
use prost::Message;

use crate::lowering::{Assignment, Needs, Operator, PairTest, Physical, Work, fault};

/// No message of Ballista's starts so, since protobuf has no field 0.
const OURS: &[u8] = &[0];

#[derive(Message)]
struct Encoded {
    #[prost(bytes, tag = "1")]
    order: Vec<u8>,
    #[prost(uint64, tag = "2")]
    piece: u64,
    #[prost(enumeration = "Needs", tag = "3")]
    needs: i32,
    #[prost(bool, tag = "4")]
    is_sorted: bool,
    #[prost(message, required, tag = "5")]
    schema: Schema,
}

impl Encoded {
    fn of(assignment: &Assignment) -> Self {
        Self { order: assignment.work.order.to_vec(), piece: assignment.piece as u64, ..Self::default() }
    }
}

pub struct Codec {
    ballista: BallistaPhysicalExtensionCodec,
    work: Box<dyn Fn(Arc<[u8]>) -> Work + Send + Sync>,
}

impl std::fmt::Debug for Codec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Codec")
    }
}

impl Codec {
    /// `work` gives that of an order.
    pub fn new(work: impl Fn(Arc<[u8]>) -> Work + Send + Sync + 'static) -> Self {
        Self { ballista: BallistaPhysicalExtensionCodec::default(), work: Box::new(work) }
    }

    /// For a process that only hands plans on.
    pub fn passing() -> Self {
        Self::new(|order| Work { order, planned: Arc::new(|| Err(fault::plain("only an executor runs a plan"))) })
    }

    fn decoded(&self, bytes: &[u8]) -> Result<(Assignment, Encoded)> {
        let mut encoded = Encoded::decode(bytes).map_err(|error| DataFusionError::External(error.into()))?;
        let work = (self.work)(std::mem::take(&mut encoded.order).into());
        Ok((Assignment { work, piece: encoded.piece as usize }, encoded))
    }
}

impl PhysicalExtensionCodec for Codec {
    fn try_decode(
        &self,
        bytes: &[u8],
        inputs: &[Physical],
        context: &TaskContext,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<Physical> {
        let (Some(bytes), [input]) = (bytes.strip_prefix(OURS), inputs) else {
            return self.ballista.try_decode(bytes, inputs, context, converter);
        };
        let (assignment, encoded) = self.decoded(bytes)?;
        let schema = Arc::new((&encoded.schema).try_into()?);
        Ok(Arc::new(Operator::new(assignment, input.clone(), encoded.needs(), schema, encoded.is_sorted)))
    }

    fn try_encode(
        &self,
        node: Physical,
        bytes: &mut Vec<u8>,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<()> {
        let Some(operator) = node.downcast_ref::<Operator>() else {
            return self.ballista.try_encode(node, bytes, converter);
        };
        let (needs, is_sorted, schema) = (operator.needs.into(), operator.is_sorted, (&*operator.schema()).try_into()?);
        bytes.extend(OURS);
        bytes.extend(Encoded { needs, is_sorted, schema, ..Encoded::of(&operator.assignment) }.encode_to_vec());
        Ok(())
    }

    fn try_decode_udf(&self, _: &str, bytes: &[u8]) -> Result<Arc<ScalarUDF>> {
        Ok(Arc::new(PairTest::new(self.decoded(bytes)?.0).into()))
    }

    fn try_encode_udf(&self, function: &ScalarUDF, bytes: &mut Vec<u8>) -> Result<()> {
        if let Some(test) = function.inner().downcast_ref::<PairTest>() {
            bytes.extend(Encoded::of(&test.assignment).encode_to_vec());
        }
        Ok(())
    }
}
