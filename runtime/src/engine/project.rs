//! Picks, renames and recodes columns.

use super::flow::{Output, Stage};
use super::live::at_row;
use crate::columns::recode::recode;
use crate::columns::{Batch, Field, Name, Rounding};
use crate::plan::{Error, Plan};

pub fn stage<'a>(plan: &'a Plan, columns: &'a [(Name, Field)]) -> Stage<'a> {
    let input = &plan.inputs[0];
    let mut positions = Vec::with_capacity(columns.len());
    let mut recoded = Vec::new();
    for (name, field) in columns {
        let position = input.position(name);
        if input.fields[position].ty != field.ty {
            recoded.push((positions.len(), &input.fields[position], field));
        }
        positions.push(position);
    }
    Box::new(move |batch: Batch| {
        let mut result = batch.project(&positions);
        for &(index, from, to) in &recoded {
            let column = recode(&result.columns[index], &from.ty, &to.ty, Rounding::HalfEven);
            result.columns[index] = column.map_err(|(row, unfit)| {
                let name = from.shown_name().map_or_else(String::new, |name| format!("column `{name}`: "));
                at_row(Error::step(plan.site, format!("{name}{unfit}")), &input.fields, &batch, Some(row))
            })?;
        }
        Ok(Output::One(result))
    })
}
