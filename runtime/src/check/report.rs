//! What a user reads when a check does not pass.

use std::borrow::Cow;

use super::judge::{Fault, Seen};
use super::rerun::Rerun;
use super::rows::{Finding, Shown, Sides};
use super::{Check, Expectation, Failure, Verdict};
use crate::columns::print::{count, harmless};
use crate::compare::shorten;
use crate::engine::{Binding, Settings};
use crate::plan::{Cause, Error};

/// The most that is shown of an error.
const ERROR_LINES: usize = 30;
const ERROR_LINE_CHARS: usize = 400;

pub fn write(check: &Check, verdict: &Verdict, bindings: &[Binding], in_colour: bool) -> String {
    let ((headline, grid), rerun) = match verdict {
        Verdict::Passed => return format!("{}: passed", check.site),
        Verdict::SawNothing => {
            let saw_rows =
                matches!(check.judge(&check.reruns.written, bindings, Settings::default()), Ok(Seen::Enough));
            let is_blank =
                |rerun: &Rerun| matches!(check.judge_again(&mut None, rerun, bindings), Some(Ok(Seen::Nothing)));
            (
                (saw_nothing(&check.expectation), None),
                check.reruns.all(bindings).find(|rerun| saw_rows && is_blank(rerun)),
            )
        }
        // The rows of a rerun are not where they were written, so they are not traced.
        Verdict::Failed(Failure { fault, rerun }) => {
            (finding(check, fault, rerun.is_none().then_some(bindings)), rerun.as_deref().map(Cow::Borrowed))
        }
    };
    let text = headline + &grid.map_or_else(String::new, |grid| format!("\n\n{}", grid.render(in_colour)));
    match rerun.map(|rerun| check.blame(&rerun, bindings)) {
        None => format!("{}: {text}", check.site),
        Some(blame) => format!(
            "{}: {}\n\n  The check passes as written, but not {}:\n  {text}\n\n  {}",
            check.site, blame.headline, blame.change, blame.fix
        ),
    }
}

fn saw_nothing(expectation: &Expectation) -> String {
    let (what, fix) = match expectation {
        Expectation::Contains(..) => ("`contains` lists no rows", "list the rows that must be there"),
        Expectation::EqualsFlow(..) => ("both flows are empty", "if that is right, write `== []`"),
        Expectation::Unique(_) => ("`unique` saw no rows", "if there should be none, write `== []`"),
        Expectation::Satisfies(_) => ("`satisfies` saw no rows", "if there should be none, write `== []`"),
        _ => ("`all` saw no rows", "if there should be none, write `== []`"),
    };
    format!("{what}, so the check proves nothing; {fix}")
}

/// Rows are traced if `bindings` are given.
fn finding(check: &Check, fault: &Fault, bindings: Option<&[Binding]>) -> Finding {
    let shown = |batch| Shown::result(check, batch, bindings);
    let inputs = match &check.expectation {
        Expectation::All(function) => &function.inputs[..],
        Expectation::Unique(names) => names,
        _ => &[],
    };
    match fault {
        Fault::Misuse(message) => (message.clone(), None),
        Fault::Error(error) => (unexpected_error(&check.expectation, error), None),
        Fault::Rows(tables, matching) => Sides::new(check, tables, bindings).wrong_rows(matching.as_ref()),
        Fault::Order(tables, misplaced) => Sides::new(check, tables, bindings).wrong_order(misplaced),
        Fault::Succeeded(batch) => {
            let outcome = format!("but the flow succeeded with {}", count(batch.rows, "row"));
            (format!("{}, {outcome}", wanted_failure(&check.expectation)), shown(batch).listing(0..batch.rows, &[]))
        }
        Fault::Broken(batch, rows) => {
            let headline = format!("`all` is false for {} of {}", rows.len(), count(batch.rows, "row"));
            (headline, shown(batch).listing(rows.iter().copied(), inputs))
        }
        Fault::Repeats(batch, repeats) => {
            let keys: Vec<_> = repeats.chunk_by(|one, next| one.0 == next.0).collect();
            let rows = keys.iter().flat_map(|key| [key[0].0].into_iter().chain(key.iter().map(|repeat| repeat.1)));
            let rows: Vec<_> = rows.collect();
            let (names, verb) = (inputs.join(", "), if keys.len() == 1 { "occurs" } else { "occur" });
            let (keys, all) = (count(keys.len(), "key"), count(batch.rows, "row"));
            let headline = format!("`{names}` is not unique: {keys} {verb} more than once, in {} of {all}", rows.len());
            (headline, shown(batch).listing(rows.into_iter(), inputs))
        }
        Fault::Unsatisfied(batch, panic) => {
            let rows = count(batch.rows, "row");
            let headline = match panic {
                Some(message) => format!("`satisfies` failed on {rows}: {}", bounded(&harmless(message)).trim_start()),
                None => format!("`satisfies` is false for the result, which has {rows}"),
            };
            (headline, shown(batch).listing(0..batch.rows, &[]))
        }
    }
}

fn wanted_failure(expectation: &Expectation) -> String {
    let text = if let Expectation::Fails(text) = expectation { text } else { "" };
    format!("expected a step to fail with {:?}", shorten(text, ERROR_LINE_CHARS))
}

fn unexpected_error(expectation: &Expectation, error: &Error) -> String {
    let headline = match (expectation, error.cause()) {
        (Expectation::Fails(_), Cause::Step) => {
            format!("{}, but the error says something else", wanted_failure(expectation))
        }
        (Expectation::Fails(_), _) => format!("{}, but a table is at fault, not a step", wanted_failure(expectation)),
        _ => "the flow failed".into(),
    };
    format!("{headline}\n\n{}", bounded(&error.to_string()))
}

/// The start of `text`, indented.
fn bounded(text: &str) -> String {
    let line = |line| format!("  {}", shorten(line, ERROR_LINE_CHARS)).trim_end().to_owned();
    let mut lines: Vec<_> = text.lines().take(ERROR_LINES).map(line).collect();
    lines.extend(text.lines().nth(ERROR_LINES).map(|_| "  …".into()));
    lines.join("\n")
}
