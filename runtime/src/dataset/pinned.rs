//! The files of a table as one process found them, so that others read the same.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::about;
use super::listing::{Listing, is_dash};
use crate::columns::Unfit;

/// A file's length, and when it was changed.
pub type Stamp = (u64, SystemTime);

/// Each file, by the path that the user gave.
pub type Pinned = Vec<(PathBuf, Stamp)>;

fn stamp(path: &Path) -> io::Result<Stamp> {
    let facts = path.metadata()?;
    Ok((facts.len(), facts.modified()?))
}

pub fn pinned(paths: &[PathBuf]) -> Result<Pinned, Unfit> {
    let pin = |path: PathBuf| {
        // These lead to a file of this process alone.
        let is_own = is_dash(&path) || ["/dev/stdin", "/dev/fd", "/proc/self"].iter().any(|own| path.starts_with(own));
        if is_own || !path.is_file() {
            return Err(about(&path, "executors cannot read a pipe; save it as a file that they all reach"));
        }
        let stamp = stamp(&path).map_err(|cause| about(&path, cause))?;
        Ok((path, stamp))
    };
    Listing::of(paths)?.files.into_iter().map(pin).collect()
}

/// Refuses the file at `real` unless it is the one that was pinned.
pub fn check(real: &Path, pinned: Stamp) -> Result<(), Unfit> {
    let problem = match stamp(real) {
        Ok(found) if found == pinned => return Ok(()),
        Ok(_) => "an executor finds another file here than the job did when it started".into(),
        Err(cause) => format!("an executor cannot read it: {cause}"),
    };
    Err(about(real, format!("{problem}; all must see the same files at the same paths, unchanged until the job ends")))
}
