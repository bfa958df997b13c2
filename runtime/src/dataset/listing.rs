//! From paths, globs and folders to the files that they stand for.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use same_file::Handle;
use walkdir::WalkDir;

use super::about;
use crate::columns::Unfit;

/// As a shell matches.
const MATCHING: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

#[derive(Default)]
pub struct Listing {
    /// In the order of their rows. `-` is standard input.
    pub files: Vec<PathBuf>,
    /// Where a new file would be read by the next run: a real folder, and a glob that starts in it.
    places: Vec<(PathBuf, Option<Pattern>)>,
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether this is what other tools leave beside their data, such as `_SUCCESS` or `.part-0.crc`.
fn is_marker(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    name.starts_with(b".") || (name.starts_with(b"_") && !name.contains(&b'='))
}

fn has_wildcard(name: &OsStr) -> bool {
    name.as_encoded_bytes().iter().any(|byte| b"*?[".contains(byte))
}

impl Listing {
    pub fn of(paths: &[PathBuf]) -> Result<Self, Unfit> {
        let mut listing = Self::default();
        for path in paths {
            if has_wildcard(path.as_os_str()) && !path.exists() {
                listing.add_glob(path)?;
            } else {
                listing.add(path)?;
            }
        }
        let mut seen = HashSet::new();
        match listing.files.iter().find(|&file| !seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone()))) {
            Some(file) => Err(about(file, "is given twice, so its rows would count twice")),
            None => Ok(listing),
        }
    }

    fn add(&mut self, path: &Path) -> Result<(), Unfit> {
        if !is_dash(path) && path.metadata().map_err(|cause| about(path, cause))?.is_dir() {
            return self.add_folder(path);
        }
        self.files.push(path.into());
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Unfit> {
        if folder.join("_delta_log").exists() {
            return Err(about(
                folder,
                "is a Delta table, whose files also hold rows that were deleted; a job reads it as delta://PATH",
            ));
        }
        let before = self.files.len();
        let entries = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !is_marker(entry.file_name())) {
            let entry = entry.map_err(|cause| about(folder, cause))?;
            if entry.file_type().is_dir() {
                self.add_place(entry.path(), None)?;
            } else {
                self.files.push(entry.into_path());
            }
        }
        if self.files.len() == before {
            return Err(about(folder, "this folder has no file to read"));
        }
        self.add_place(folder, None)
    }

    fn add_glob(&mut self, glob: &Path) -> Result<(), Unfit> {
        let text = glob.to_str().ok_or_else(|| about(glob, "a glob must be UTF-8"))?;
        let base: PathBuf = glob.iter().take_while(|name| !has_wildcard(name)).collect();
        let rest: PathBuf = glob.iter().skip(base.iter().count()).collect();
        let spelled_out: Vec<_> = glob.iter().collect();
        // A marker is read only if the glob asks for one.
        let is_wanted = |name: &OsStr| !is_marker(name) || spelled_out.contains(&name) || rest.iter().any(is_marker);
        let before = self.files.len();
        // With `require_literal_leading_dot`, `glob_with` panics on a name that is not UTF-8.
        for path in glob::glob(text).map_err(|cause| about(glob, cause))? {
            let path = path.map_err(|cause| about(glob, cause))?;
            // `**` also matches what is in a folder that it matched.
            let is_walked = text.contains("**") && path.is_dir();
            if path.iter().all(is_wanted) && !is_walked {
                self.add(&path)?;
            }
        }
        if self.files.len() == before {
            return Err(about(glob, "no file matches"));
        }
        self.add_place(&Path::new(".").join(base), Pattern::new(&rest.to_string_lossy()).ok())
    }

    fn add_place(&mut self, folder: &Path, glob: Option<Pattern>) -> Result<(), Unfit> {
        self.places.push((folder.canonicalize().map_err(|cause| about(folder, cause))?, glob));
        Ok(())
    }

    /// Whether `file` is one of the inputs, by whatever path or link.
    pub fn has(&self, file: &Handle) -> bool {
        // Opening a pipe would take it from its writer.
        let open = |path: &PathBuf| match path {
            _ if is_dash(path) => Handle::stdin().ok(),
            _ => path.is_file().then(|| Handle::from_path(path).ok())?,
        };
        self.files.iter().filter_map(open).any(|input| input == *file)
    }

    /// Whether the next run would read a file at `real`, a path with no link in it.
    pub fn would_have(&self, real: &Path) -> bool {
        self.places.iter().any(|(folder, glob)| {
            let Ok(inner) = real.strip_prefix(folder) else { return false };
            glob.as_ref()
                .is_none_or(|glob| inner.ancestors().any(|path| path != "" && glob.matches_path_with(path, MATCHING)))
        })
    }
}
