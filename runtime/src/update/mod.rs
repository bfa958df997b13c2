//! `UPDATE_EXPECT=1`: rewrites an expected table in the user's source. Nothing here runs until a check has failed.

#[cfg(feature = "files")]
pub mod expected_file;
mod file;
mod layout;
#[cfg(feature = "files")]
mod layout_of_file;
mod lexer;
mod rows;
mod table;
#[cfg(test)]
mod tests;

use std::io::Write;

use self::file::Edit;
use self::table::Table;
use crate::check::{Check, Expectation, Verdict};

const HINT: &str = "If the result is right, rerun with UPDATE_EXPECT=1 to rewrite the expected table.";

/// The file of a `pipeline_test!` block.
pub struct Source {
    /// As a `Site` spells it.
    pub name: &'static str,
    pub path: &'static str,
    /// The whole file, as it was compiled.
    pub text: &'static [u8],
}

/// Where an expected table was written.
pub struct Origin {
    /// The error says why no table of this test is rewritten.
    pub source: &'static Result<Source, &'static str>,
    /// How many characters precede the `[` on its line.
    pub column: usize,
    /// How many columns get their value from `with (…)`.
    pub shared_columns: usize,
    /// Whether its test runs with several parameter values.
    pub serves_several: bool,
}

/// An edit after which the check passes.
struct Update {
    source: &'static Source,
    compiled: &'static str,
    edit: Edit,
    summary: String,
}

/// The report of a check that did not pass, or `None` if its table has been rewritten so that it does.
pub fn mend_or_report(check: &Check, verdict: &Verdict) -> Option<String> {
    let note = match (prepare(check, verdict), is_asked()) {
        (None, _) | (Some(Err(_)), false) => return Some(check.report(verdict, &[])),
        (Some(Ok(_)), false) => HINT.into(),
        (Some(update), true) => {
            let refusal = update.and_then(|update| update.apply(check)).err()?;
            format!("UPDATE_EXPECT=1 left this table as it is: {refusal}")
        }
    };
    Some(format!("{}\n\n  {note}", check.report(verdict, &[])))
}

/// `None` if the failure is not that of an expected table.
fn prepare(check: &Check, verdict: &Verdict) -> Option<Result<Update, String>> {
    let (Verdict::Failed(failure), Expectation::Equals(written, rules)) = (verdict, &check.expectation) else {
        return None;
    };
    let alignment = check.alignment(failure)?;
    let update = || {
        let origin = written.origin.ok_or("only a table that is written directly after `==` is rewritten")?;
        let source = origin.source.as_ref().map_err(|reason| *reason)?;
        if origin.serves_several {
            return Err("it serves several parameter values, and each may need other rows".into());
        }
        if source.name != written.site.file {
            return Err(table::IN_A_MACRO.into());
        }
        let compiled = str::from_utf8(source.text).map_err(|_| table::UNREADABLE)?;
        let table = Table::find(compiled, written.site.line as usize, origin.column)?;
        let width = written.fields.len() - origin.shared_columns;
        if table.rows().len() != written.batch.rows || table.rows().iter().any(|row| row.cells.len() != width) {
            return Err(table::UNREADABLE.into());
        }
        let revision = rows::revise(check, (written, rules), &alignment, origin.shared_columns)?;
        let text = layout::rewrite(&table, &revision.header, &revision.rows);
        Ok(Update { source, compiled, edit: Edit { range: table.range, text }, summary: revision.summary })
    };
    Some(update())
}

impl Update {
    fn apply(self, check: &Check) -> Result<(), String> {
        require_no_ci()?;
        // Beside the test binary, where the other binaries of the build look too.
        let binary = std::env::current_exe().map_err(|error| format!("cannot find the test binary: {error}"))?;
        let journals = binary.with_file_name("pipeline-test-updates");
        file::apply(self.source.path.as_ref(), self.compiled, self.edit, &journals)?;
        announce(&format!("{}: updated the expected table: {}", check.site, self.summary));
        Ok(())
    }
}

pub fn is_asked() -> bool {
    std::env::var_os("UPDATE_EXPECT").is_some_and(|value| value == "1")
}

fn require_no_ci() -> Result<(), String> {
    std::env::var_os("CI").map_or(Ok(()), |_| Err("`CI` is set, and there a wrong result must fail".into()))
}

/// Unlike `eprintln!`, this is not captured, so it shows although the test passes.
fn announce(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}
