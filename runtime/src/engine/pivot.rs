//! An aggregate with a slot for each group and listed value.

use super::aggregate::{Aggregation, Slots};
use super::arrays::positions;
use super::flow::Flow;
use super::keys::{KeyTable, NONE};
use super::live::at_row;
use crate::columns::Batch;
use crate::plan::{Error, Pivot, Plan};

pub fn batch(plan: &Plan, pivot: &Pivot, flow: &Flow<'_>) -> Result<Batch, Error> {
    let (keys, spread) = (positions(&plan.inputs[0], &pivot.keys), spread(plan, pivot)?);
    let slots = Slots { per_group: pivot.names.len(), spread: Some(&spread) };
    flow.drain(&|| Aggregation::new(plan, &keys, std::slice::from_ref(&pivot.aggregate), slots))?.emit()
}

/// Turns each row's group into the slot of its listed value.
pub fn spread<'a>(
    plan: &'a Plan,
    pivot: &'a Pivot,
) -> Result<impl Fn(&Batch, &mut [u32]) -> Result<(), Error> + Sync + 'a, Error> {
    let input = &plan.inputs[0];
    let column = input.position(&pivot.column);
    let (ty, width) = (&input.fields[column].ty, pivot.names.len());
    let mut listed = KeyTable::new(vec![ty], ty.nullable || pivot.values.null_count() > 0);
    listed.insert(&Batch { columns: vec![pivot.values.clone()], rows: width }, &[0]);
    if listed.len() < width {
        return Err(Error::step(plan.site, "the list has the same value twice"));
    }
    Ok(move |batch: &Batch, slots: &mut [u32]| {
        let values = listed.find(batch, &[column]);
        let (values, mut row) = (values.as_slice(), 0);
        while row < slots.len() {
            if values[row] == NONE && !pivot.open {
                return Err(unlisted(plan, column, batch, row));
            }
            slots[row] = if values[row] == NONE { NONE } else { slots[row] * width as u32 + values[row] };
            row += 1;
        }
        Ok(())
    })
}

#[cold]
fn unlisted(plan: &Plan, column: usize, batch: &Batch, row: usize) -> Error {
    let fields = &plan.inputs[0].fields;
    let name = fields[column].shown_name().unwrap_or_default();
    let message = format!("this row's `{name}` is not listed; list it, or end the list in `..` to leave such rows out");
    at_row(Error::step(plan.site, message), fields, batch, Some(row))
}
