//! Which columns an expectation compares, and how strictly.

use super::{Expectation, Rules, Tolerance};
use crate::columns::{Field, position};
use crate::compare::{Compared, Slack, takes_tolerance};
use crate::plan::Plan;

/// The error says why the expectation can never hold, whatever the rows.
pub fn compared(plan: &Plan, expectation: &Expectation) -> Result<Vec<Compared>, String> {
    let (expected, rules): (&[Field], _) = match expectation {
        Expectation::Equals(written, rules) | Expectation::Contains(written, rules) => {
            (if written.is_blank() { &plan.fields } else { &written.fields }, rules)
        }
        Expectation::EqualsFlow(other, rules) => {
            let lacking = |field: &&Field| !field.is_hidden() && position(&other.fields, &field.name).is_none();
            if let Some(field) = plan.fields.iter().find(lacking) {
                return Err(format!("the right flow has no column `{}`", field.name));
            }
            (&other.fields, rules)
        }
        _ => return Ok(Vec::new()),
    };
    if rules.in_order {
        require_order(plan, expectation.other_flow())?;
    }
    let mut compared = Vec::with_capacity(expected.len());
    for (at, field) in expected.iter().enumerate() {
        if field.is_hidden() {
            continue;
        }
        let Field { name, ty, .. } = field;
        let actual = position(&plan.fields, name).ok_or_else(|| format!("the flow has no column `{name}`"))?;
        let actual_type = &plan.fields[actual].ty;
        if actual_type.common(ty).is_none() {
            return Err(format!("the column `{name}` is `{actual_type}`, and cannot be compared with `{ty}`"));
        }
        compared.push(Compared { expected: at, actual, slack: slack(field, rules)? });
    }
    for tolerance in &rules.tolerances {
        require_use(tolerance, expected)?;
    }
    Ok(compared)
}

fn require_order(plan: &Plan, other: Option<&Plan>) -> Result<(), String> {
    let lacks_order = |plan: &Plan| plan.order.is_empty() && !crate::external::has_returned_order(plan);
    let unsorted = match (lacks_order(plan), other.map(lacks_order)) {
        (false, None | Some(false)) => return Ok(()),
        (true, None) => "the flow has none",
        (true, Some(true)) => "neither flow has one",
        (true, Some(false)) => "the left flow has none",
        (false, Some(true)) => "the right flow has none",
    };
    Err(format!(
        "`in order` demands an order, but {unsorted}; add `.sort_by(…)` after the last join, union, aggregate, \
         `distinct` or per-group step"
    ))
}

/// A tolerance that names the column comes before one for all columns.
fn slack(field: &Field, rules: &Rules) -> Result<Slack, String> {
    if rules.tolerances.is_empty() {
        return Ok(Slack::Rounding);
    }
    let given_for = |column| rules.tolerances.iter().find(|tolerance| tolerance.column.as_ref() == column);
    match given_for(Some(&field.name)).or_else(|| given_for(None)) {
        Some(Tolerance { amount, .. }) => {
            Slack::within(*amount).ok_or_else(|| format!("`within` takes a finite amount of 0 or more, not {amount}"))
        }
        None => Ok(Slack::Rounding),
    }
}

fn require_use(tolerance: &Tolerance, fields: &[Field]) -> Result<(), String> {
    const RULE: &str = "`within` applies only to floats and decimals";
    let Some(name) = &tolerance.column else {
        let is_used = fields.iter().any(|field| !field.is_hidden() && takes_tolerance(&field.ty));
        return if is_used { Ok(()) } else { Err(format!("{RULE}, and no compared column has any; remove it")) };
    };
    match position(fields, name).map(|at| &fields[at].ty) {
        Some(ty) if takes_tolerance(ty) => Ok(()),
        Some(ty) => Err(format!("{RULE}, and `{name}` is `{ty}`; remove it")),
        None => Err(format!("`within` names `{name}`, which is not among the compared columns")),
    }
}
