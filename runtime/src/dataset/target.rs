//! Where a result goes. A file appears whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use tempfile::TempDir;

use super::about;
use super::listing::{Listing, is_dash};
use crate::columns::Unfit;

/// The name of the file in the folder of a draft.
const DRAFT: &str = "draft";

enum Place {
    /// Written beside the real path, and renamed at the end.
    File(AtomicWriteFile, PathBuf),
    /// Written by another process, in a hidden folder beside the real path.
    Draft(TempDir, PathBuf),
    /// A device or a pipe, which must not be replaced.
    Device(File),
    Stdout,
}

pub struct Target {
    pub path: PathBuf,
    place: Place,
    /// Whether the reader of a pipe has left.
    pub is_closed: bool,
}

/// `path` with no link in it, though it need not exist.
fn real(path: &Path) -> io::Result<PathBuf> {
    if path.is_symlink() || path.exists() {
        return path.canonicalize();
    }
    let name = path.file_name().ok_or(io::ErrorKind::NotFound)?;
    Ok(Path::new(".").join(path).parent().unwrap_or(path).canonicalize()?.join(name))
}

pub fn failure(path: &Path, cause: impl std::fmt::Display) -> Unfit {
    let path = if is_dash(path) { Path::new("standard output") } else { path };
    Unfit(format!("cannot write {}", about(path, cause)))
}

impl Target {
    /// Refuses a place that is among `inputs`, or that an `earlier` target has.
    pub fn open(path: &Path, inputs: &[&Listing], earlier: &[Self]) -> Result<Self, Unfit> {
        let failed = |cause: io::Error| failure(path, cause);
        let refuse = |why: &str| Err(failure(path, why));
        let (place, replaced) = if is_dash(path) {
            let is_file = |handle: &Handle| handle.as_file().metadata().is_ok_and(|file| file.is_file());
            (Place::Stdout, Handle::stdout().ok().filter(is_file))
        } else if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return refuse("it is a folder; name a file");
        } else if path.exists() && !path.is_file() {
            (Place::Device(File::options().write(true).open(path).map_err(failed)?), None)
        } else {
            let real = real(path).map_err(failed)?;
            (Place::File(AtomicWriteFile::open(&real).map_err(failed)?, real), Handle::from_path(path).ok())
        };
        if replaced.is_some_and(|replaced| inputs.iter().any(|listing| listing.has(&replaced))) {
            return refuse("it is also an input");
        }
        if matches!(&place, Place::File(_, real) if inputs.iter().any(|listing| listing.would_have(real))) {
            return refuse("it is inside an input's folder or glob, so the next run would read it");
        }
        let is_taken = |other: &Self| match (&other.place, &place) {
            (Place::File(_, other), Place::File(_, real)) => other == real,
            pair => matches!(pair, (Place::Stdout, Place::Stdout)),
        };
        if earlier.iter().any(is_taken) {
            return refuse("another result goes there too");
        }
        Ok(Self { path: path.into(), place, is_closed: false })
    }

    pub fn is_file(&self) -> bool {
        matches!(self.place, Place::File(..) | Place::Draft(..))
    }

    /// Where another process is to write it, if it is a file. Once this is dropped, nothing can be written there.
    pub fn draft(&mut self) -> Result<Option<PathBuf>, Unfit> {
        let Place::File(_, real) = &self.place else { return Ok(None) };
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(".draft-").tempdir_in(real.parent().unwrap_or(real));
        let folder = folder.map_err(|cause| failure(&self.path, cause))?;
        let draft = folder.path().join(DRAFT);
        self.place = Place::Draft(folder, real.clone());
        Ok(Some(draft))
    }

    fn with_writer<T>(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> io::Result<T> {
        let result = match &mut self.place {
            Place::File(file, _) => write(file),
            Place::Draft(..) => unreachable!("another process writes it"),
            Place::Device(device) => write(device),
            Place::Stdout => write(&mut io::stdout()),
        };
        result.inspect_err(|error| self.is_closed |= error.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Puts the files in place. All are on the disk before the first appears, so a full disk stops them all.
    pub fn commit(targets: Vec<Self>) -> Result<(), Unfit> {
        for target in &targets {
            if let Place::File(file, _) = &target.place {
                file.sync_all().map_err(|cause| failure(&target.path, cause))?;
            }
        }
        for target in targets {
            let committed = match target.place {
                Place::File(file, _) => file.commit(),
                Place::Draft(folder, real) => replace(&folder.path().join(DRAFT), &real),
                Place::Device(_) | Place::Stdout => Ok(()),
            };
            committed.map_err(|cause| failure(&target.path, cause))?;
        }
        Ok(())
    }
}

/// Puts `draft` in the place of `real`, with the permissions that it had.
fn replace(draft: &Path, real: &Path) -> io::Result<()> {
    if let Ok(old) = real.metadata() {
        std::fs::set_permissions(draft, old.permissions())?;
    }
    std::fs::rename(draft, real)?;
    // So that a power cut does not bring the old file back. Elsewhere a folder cannot be opened.
    real.parent().filter(|_| cfg!(unix)).map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with_writer(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with_writer(|writer| writer.flush())
    }
}
