//! The closure of a join, as a scalar function of all the columns of a pair.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datafusion::arrow::datatypes::{DataType, Field, Schema};
use datafusion::common::{JoinSide, Result};
use datafusion::logical_expr::{ColumnarValue, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility};
use datafusion::physical_expr::ScalarFunctionExpr;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_plan::joins::utils::{ColumnIndex, JoinFilter};
use pipeline_test::job::Intake;

use super::{Assignment, Physical, fault, wire};

#[derive(Debug)]
pub struct PairTest {
    pub assignment: Assignment,
    signature: Signature,
}

impl PairTest {
    pub const NAME: &str = "pipeline_join_condition";

    pub fn new(assignment: Assignment) -> Self {
        Self { assignment, signature: Signature::variadic_any(Volatility::Volatile) }
    }

    pub fn filter(self, left: &Physical, right: &Physical) -> JoinFilter {
        let (mut fields, mut indices, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for (side, input) in [(JoinSide::Left, left), (JoinSide::Right, right)] {
            for (index, field) in input.schema().fields().iter().enumerate() {
                let name = wire::name(fields.len());
                arguments.push(Arc::new(Column::new(&name, fields.len())) as _);
                fields.push(Field::clone(field).with_name(name));
                indices.push(ColumnIndex { index, side });
            }
        }
        let (function, result) = (Arc::new(ScalarUDF::from(self)), Field::new("passes", DataType::Boolean, true));
        let test = ScalarFunctionExpr::new(Self::NAME, function, arguments, result.into(), Arc::default());
        JoinFilter::new(Arc::new(test), indices, Arc::new(Schema::new(fields)))
    }
}

impl PartialEq for PairTest {
    fn eq(&self, other: &Self) -> bool {
        self.assignment.piece == other.assignment.piece
    }
}

impl Eq for PairTest {}

impl Hash for PairTest {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.assignment.piece.hash(state);
    }
}

impl ScalarUDFImpl for PairTest {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Boolean)
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let planned = (self.assignment.work.planned)().map_err(fault::carried)?;
        let Intake::Joined(_, Some(condition)) = &planned.pieces.list[self.assignment.piece].intake else {
            unreachable!("only a join with a condition has a test");
        };
        let pairs = wire::received(&ColumnarValue::values_to_arrays(&call.args)?, call.number_rows)?;
        Ok(ColumnarValue::Array(Arc::new(condition.test(&pairs).map_err(fault::carried)?)))
    }
}
