//! Replaces one table in a source file that other threads and processes may be updating too.
//!
//! Every edit is of the file as it was compiled. A journal lists those made so far, so the file must be exactly the
//! compiled text with the journal's edits; anything else is someone's work, and is left alone.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::path::Path;

const CHANGED: &str = "the file has changed since it was compiled; build the test again";

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

/// `journals` is a folder outside the source tree.
pub fn apply(path: &Path, compiled: &str, edit: Edit, journals: &Path) -> Result<(), String> {
    try_apply(path, compiled, edit, journals).map_err(|error| match error.kind() {
        io::ErrorKind::Other => error.to_string(),
        _ => format!("cannot rewrite {path:?}: {error}"),
    })
}

fn try_apply(path: &Path, compiled: &str, edit: Edit, journals: &Path) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    fs::create_dir_all(journals)?;
    let journal = journals.join(fingerprint(&path));
    let mut journal = File::options().read(true).write(true).create(true).truncate(false).open(journal)?;
    journal.lock()?;
    // Another build has other journals. Where a folder can be locked, that keeps it out too.
    let _folder = path.parent().and_then(|folder| File::open(folder).ok()).filter(|folder| folder.lock().is_ok());

    let (current, mut entries) = (fs::read(&path)?, Vec::new());
    journal.read_to_end(&mut entries)?;
    let mut edits = if current == compiled.as_bytes() { None } else { decode(&entries, compiled) }.unwrap_or_default();
    if edited(compiled, &edits).is_none_or(|text| text.as_bytes() != current) {
        return Err(io::Error::other(CHANGED));
    }
    let place = match edits.binary_search_by_key(&edit.range.start, |made| made.range.start) {
        Ok(made) if edits[made] == edit => return Ok(()),
        Ok(_) => return Err(io::Error::other("another test has just written other rows to the same table")),
        Err(place) => place,
    };
    edits.insert(place, edit);
    replace(&path, Some(&current), edited(compiled, &edits).ok_or_else(|| io::Error::other(CHANGED))?.as_bytes())?;
    journal.set_len(0)?;
    journal.rewind()?;
    journal.write_all(encode(&edits, compiled).as_bytes())
}

fn fingerprint(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// `None` unless the edits are in order, and within `text`.
fn edited(text: &str, edits: &[Edit]) -> Option<String> {
    let (mut result, mut end) = (String::new(), 0);
    for edit in edits {
        result.extend([text.get(end..edit.range.start)?, &edit.text]);
        end = edit.range.end;
    }
    Some(result + text.get(end..)?)
}

fn encode(edits: &[Edit], compiled: &str) -> String {
    let entry = |Edit { range, text }: &Edit| format!("{} {} {} {text}", range.start, range.end, text.len());
    fingerprint(compiled) + &edits.iter().map(entry).collect::<String>()
}

/// `None` if the journal is of another version of the file, or is cut short.
fn decode(entries: &[u8], compiled: &str) -> Option<Vec<Edit>> {
    let mut rest = str::from_utf8(entries).ok()?.strip_prefix(&fingerprint(compiled))?;
    let mut edits = Vec::new();
    while !rest.is_empty() {
        let mut parts = rest.splitn(4, ' ');
        let mut number = || parts.next()?.parse::<usize>().ok();
        let (range, length) = (number()?..number()?, number()?);
        let (text, after) = parts.next()?.split_at_checked(length)?;
        edits.push(Edit { range, text: text.into() });
        rest = after;
    }
    Some(edits)
}

/// Whatever happens, the file has either all of `old` or all of `new`. With no `old`, it is created.
pub fn replace(path: &Path, old: Option<&[u8]>, new: &[u8]) -> io::Result<()> {
    let permissions = old.map(|_| fs::metadata(path)).transpose()?.map(|file| file.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let sibling = path.with_file_name(format!(".{}-{}.tmp", fingerprint(path), std::process::id()));
    let mut file = File::create_new(&sibling)?;
    let swap = || {
        permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
        file.write_all(new)?;
        file.sync_all()?;
        drop(file);
        // An editor takes no lock, and syncing takes a while.
        if fs::read(path).ok().as_deref() != old {
            return Err(io::Error::other(CHANGED));
        }
        fs::rename(&sibling, path)
    };
    swap().inspect_err(|_| drop(fs::remove_file(&sibling)))
}
