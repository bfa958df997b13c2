//! Makes sure that a rewritten file loses nothing of the old one but wrong rows.

use std::collections::BTreeSet;

use arrow_schema::DataType;
use serde_json::Value;

use crate::check::Written;
use crate::columns::exchange::names::Names;
use crate::columns::exchange::{self, quoted};
use crate::columns::{Field, Kind};
use crate::files::{self, Format, Origin, whole};

/// The columns of `table`, which was read from the file `old`, as that file spells and orders them; and where each
/// stands in `table`.
pub fn kept(format: Format, old: &[u8], table: &Written) -> Result<(Vec<Field>, Vec<usize>), String> {
    let lost = |what: &str| format!("{what}, which would be lost; correct it by hand, or delete it to start afresh");
    let fields = &table.fields;
    if whole::to_bytes(format, fields, &table.batch).is_ok_and(|ours| ours == old) {
        return Ok((fields.clone(), (0..fields.len()).collect()));
    }
    let (names, hides_more) = if format.is_text() {
        let text = str::from_utf8(old).map_err(|_| lost("it has another encoding than UTF-8"))?;
        let has_struct = |kind: &Kind| matches!(kind, Kind::Struct(inner) if !inner.name.is_empty());
        if fields.iter().any(|field| field.ty.contains(has_struct)) {
            return Err(lost("it was not written by an update, so its structs may have other fields"));
        }
        (text_names(format, text).ok_or_else(|| lost("it has something other than objects"))?, false)
    } else {
        let found = files::columns_of(&Origin::Memory(old.to_vec().into()), format).map_err(|unfit| unfit.0)?;
        let ours = DataType::Struct(exchange::schema(fields).fields().clone());
        let names = found.iter().map(|field| field.name().clone()).collect();
        (names, leaves(&DataType::Struct(found)) > leaves(&ours))
    };
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let places = Names::of(fields).positions(&names).map_err(|doubt| lost(&doubt))?;
    if let Some(other) = (0..names.len()).find(|at| !places.contains(&Some(*at))) {
        return Err(lost(&format!("it has {}, as a title or a column that the result lacks", quoted(names[other]))));
    }
    if hides_more {
        return Err(lost("its structs have fields that the result lacks"));
    }
    let mut order: Vec<_> = (0..fields.len()).collect();
    if !matches!(format, Format::Json | Format::JsonLines) {
        order.sort_by_key(|&index| places[index]);
    }
    let spelled =
        |&at: &usize| fields[at].clone().renamed(places[at].map_or(fields[at].outside_name(), |at| names[at]));
    Ok((order.iter().map(spelled).collect(), order))
}

/// The cells of the first line, or the keys of all the objects. A name that is misread here only causes a refusal.
fn text_names(format: Format, text: &str) -> Option<Vec<String>> {
    if let Format::Csv | Format::Tsv = format {
        let cells = text.lines().next()?.split(if format == Format::Csv { ',' } else { '\t' });
        return Some(cells.map(|cell| cell.trim().trim_matches('"').to_owned()).collect());
    }
    let mut keys = BTreeSet::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let value = value.ok()?;
        for object in value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice) {
            keys.extend(object.as_object()?.keys().cloned());
        }
    }
    Some(keys.into_iter().collect())
}

fn leaves(ty: &DataType) -> usize {
    use DataType::{Dictionary, FixedSizeList, LargeList, LargeListView, List, ListView, Map, RunEndEncoded, Struct};
    match ty {
        Struct(fields) => fields.iter().map(|field| leaves(field.data_type())).sum(),
        List(inner) | LargeList(inner) | ListView(inner) | LargeListView(inner) => leaves(inner.data_type()),
        FixedSizeList(inner, _) | Map(inner, _) | RunEndEncoded(_, inner) => leaves(inner.data_type()),
        Dictionary(_, values) => leaves(values),
        _ => 1,
    }
}
