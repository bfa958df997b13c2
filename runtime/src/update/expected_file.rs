//! Rewrites or creates the file in `expect flow == file(…)`.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{file, layout_of_file, rows};
use crate::check::{Alignment, Check, Expectation, Rules, Verdict, Written};
use crate::columns::{Batch, Unfit};
use crate::files::{Format, Origin, whole};
use crate::plan::{Plan, Site};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The files that a test of this process has read or written, and so relies on.
fn in_use() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static FILES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, no test of this process rewrites `path`.
pub fn keep(path: &Path) {
    if super::is_asked() {
        in_use().extend(fs::canonicalize(path));
    }
}

pub struct Update<'a> {
    pub site: &'static Site,
    pub path: &'a Path,
    pub format: Format,
    /// Why the file may not be written, if that is known already.
    pub refusal: Option<&'a str>,
    pub keep_order: bool,
}

impl Update<'_> {
    /// Makes the file equal the result of `plan`, if other rows would do that. The error is the test's report.
    pub fn apply(&self, plan: &Plan, rules: &Rules, read: &dyn Fn() -> Result<Written, Unfit>) -> Result<(), String> {
        let (mut in_use, origin) = (in_use(), Origin::Path(self.path.into()));
        let left = |why: &str| format!("UPDATE_EXPECT=1 left {origin} as it is: {why}");
        let old = match fs::read(self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.map_err(|error| format!("{}: {origin}: {error}", self.site))?),
        };
        if crate::stream::reads_stream(plan) {
            let refusal = || format!("{}: UPDATE_EXPECT=1 does not write {origin} from a stream", self.site);
            return old.map(drop).ok_or_else(refusal);
        }
        let table = if old.is_some() {
            let fix = left("it cannot be read; delete it to have it written afresh");
            read().map_err(|unfit| format!("{}: {unfit}\n\n  {fix}", self.site))?
        } else {
            let fields: Vec<_> = plan.fields.iter().filter(|field| !field.is_hidden()).cloned().collect();
            Written { site: self.site, batch: Batch::empty(&fields), fields, wildcards: Vec::new(), origin: None }
        };
        let check = Check::new(self.site, plan.clone(), Expectation::Equals(table, rules.clone()), self.keep_order);
        let verdict = check.evaluate(&[]);
        let alignment = if let Verdict::Failed(failure) = &verdict { check.alignment(failure) } else { None };
        let path = fs::canonicalize(self.path).unwrap_or_else(|_| self.path.into());
        let outcome = match (&verdict, &alignment, &old) {
            (Verdict::Failed(_), None, None) => return Err(check.report(&verdict, &[])),
            (_, None, Some(_)) => Ok(()),
            _ if in_use.contains(&path) => Err("it is also an input, or another check expects other rows of it".into()),
            _ => self.rewrite(&path, old.as_deref(), &check, alignment.as_ref()),
        };
        in_use.extend(fs::canonicalize(self.path));
        outcome.map_err(|why| match old {
            Some(_) => format!("{}\n\n  {}", check.report(&verdict, &[]), left(&why)),
            None => format!("{}: UPDATE_EXPECT=1 did not create {origin}: {why}", self.site),
        })
    }

    /// There is no `alignment` when both tables are empty.
    fn rewrite(
        &self,
        path: &Path,
        old: Option<&[u8]>,
        check: &Check,
        alignment: Option<&Alignment<'_>>,
    ) -> Result<(), String> {
        self.refusal.map_or_else(super::require_no_ci, |refusal| Err(refusal.into()))?;
        let Expectation::Equals(table, rules) = &check.expectation else { unreachable!("only `==` is updated") };
        let (batch, summary) = match alignment {
            Some(alignment) => rows::revised_table(check, table, alignment)?,
            None => (table.batch.clone(), "no rows".into()),
        };
        let is_gzip = self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let plain = old.map(unzipped).transpose().map_err(|error| error.to_string())?;
        let marked = plain.as_ref().and_then(|plain| plain.strip_prefix(BYTE_ORDER_MARK));
        let (fields, order) = match marked.or(plain.as_deref()) {
            Some(old) => layout_of_file::kept(self.format, old, table)?,
            None => (table.fields.clone(), (0..table.fields.len()).collect()),
        };
        let mut new = marked.map_or(Vec::new(), |_| BYTE_ORDER_MARK.to_vec());
        new.extend(whole::to_bytes(self.format, &fields, &batch.project(&order)).map_err(|unfit| unfit.0)?);
        if is_gzip {
            new = zipped(&new).map_err(|error| error.to_string())?;
        }
        let batch = whole::from_bytes(self.format, &table.fields, new.clone()).map_err(|unfit| unfit.0)?;
        let read_back = Written { fields: table.fields.clone(), batch, wildcards: Vec::new(), ..*table };
        rows::require_pass(check, read_back, rules)?;
        let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
        folder.and_then(|()| file::replace(path, old, &new)).map_err(|error| error.to_string())?;
        let done = if old.is_some() { "updated" } else { "created" };
        super::announce(&format!("{}: {done} {}: {summary}", self.site, Origin::Path(self.path.into())));
        Ok(())
    }
}

fn unzipped(bytes: &[u8]) -> io::Result<Vec<u8>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes.to_vec());
    }
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(bytes).read_to_end(&mut plain).map(|_| plain)
}

fn zipped(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish())
}
