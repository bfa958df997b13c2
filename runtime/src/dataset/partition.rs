//! Columns whose value stands in the name of a folder, as in `day=2027-01-31/part-0.parquet`.

use std::path::Path;

use percent_encoding::percent_decode;

use super::about;
use crate::columns::{Batch, Builder, Field, Rounding, Unfit};
use crate::files::{self, Format, Options, Origin};

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The key and value of each such folder in `file`, outermost first.
pub fn pairs(file: &Path) -> Result<Vec<(String, String)>, Unfit> {
    let decode = |bytes| match percent_decode(bytes).decode_utf8() {
        Ok(text) => Ok(text.into_owned()),
        Err(_) => Err(about(file, "the name of a partition is not UTF-8")),
    };
    let mut pairs = Vec::new();
    for name in file.parent().into_iter().flatten() {
        let name = name.as_encoded_bytes();
        if let Some(at) = name.iter().position(|&byte| byte == b'=').filter(|&at| at > 0) {
            pairs.push((decode(&name[..at])?, decode(&name[at + 1..])?));
        }
    }
    Ok(pairs)
}

pub fn names(key: &str, field: &Field) -> bool {
    key.eq_ignore_ascii_case(field.outside_name())
}

/// For each of `fields`, the one cell that the path of `file` gives it, if any.
pub fn cells(file: &Path, fields: &[Field]) -> Result<Vec<Option<Batch>>, Unfit> {
    let pairs = pairs(file)?;
    let of_field = |field: &Field| {
        let Some((key, value)) = pairs.iter().rfind(|(key, _)| names(key, field)) else { return Ok(None) };
        let unfit = || about(file, format!("the partition `{key}` is {value:?}, which `{}` cannot hold", field.ty));
        cell(field, value).map(Some).ok_or_else(unfit)
    };
    fields.iter().map(of_field).collect()
}

/// A value is spelled as in a CSV file.
fn cell(field: &Field, value: &str) -> Option<Batch> {
    if value == NULL {
        let mut column = field.ty.nullable.then(|| Builder::new(&field.ty, 1, Rounding::Exact))?;
        column.push_null();
        return Some(Batch { columns: vec![column.finish()], rows: 1 });
    }
    let csv = Origin::Memory(format!("\"{}\"\n", value.replace('"', "\"\"")).into());
    let options = Options { format: Some(Format::Csv), header: false, ..Options::default() };
    files::read(&csv, std::slice::from_ref(field), &[0], &options, 1).ok()?.pop()?.next()?.ok()
}
