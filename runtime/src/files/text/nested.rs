//! Turns a JSON value into a value of its column's type. `serde_json` hands over each level as text, so a number
//! never passes through a float.

use std::borrow::Cow;
use std::fmt;

use arrow_row::{RowConverter, SortField};
use hashbrown::HashSet;
use serde_core::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::column::{Column, Context};
use super::fault::Fault;
use super::{MOST_NESTING, numbers};
use crate::columns::exchange::{excerpt, names, quoted};
use crate::columns::{Builder, Kind, Rounding};

/// An object's keys and the text of their values, in order and with any repeats.
pub type Members<'a> = Vec<(Cow<'a, str>, &'a str)>;

struct Text<'a>(Cow<'a, str>);

impl<'a> Deserialize<'a> for Text<'a> {
    fn deserialize<D: Deserializer<'a>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_str(Text(Cow::Borrowed("")))
    }
}

impl<'a> Visitor<'a> for Text<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'a str) -> Result<Self, E> {
        Ok(Self(text.into()))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(text.to_owned().into()))
    }
}

struct Object(usize);

impl<'a> Visitor<'a> for Object {
    type Value = Members<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Members<'a>, A::Error> {
        let mut members = Vec::with_capacity(self.0);
        while let Some((Text(key), value)) = object.next_entry::<Text<'a>, &RawValue>()? {
            members.push((key, value.get()));
        }
        Ok(members)
    }
}

/// `expected` is a guess at how many there are.
pub fn members(json: &str, expected: usize) -> Result<Members<'_>, Fault> {
    serde_json::Deserializer::from_str(json).deserialize_map(Object(expected)).map_err(invalid)
}

fn items(json: &str) -> Result<Vec<&RawValue>, Fault> {
    serde_json::from_str(json).map_err(invalid)
}

fn invalid(error: serde_json::Error) -> Fault {
    Fault::new(format!("the JSON is not valid: {}", cause(&error))).below(error.line().saturating_sub(1))
}

/// Without its position, which counts from the start of the value.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    excerpt(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause))
}

pub fn refuse_repeats(keys: &[&str]) -> Result<(), Fault> {
    let mut seen = HashSet::with_capacity(keys.len());
    keys.iter().find(|key| !seen.insert(**key)).map_or(Ok(()), |key| Err(repeated(key)))
}

fn repeated(key: &str) -> Fault {
    Fault::new(format!("the key {} appears more than once", quoted(key)))
}

/// The array or object that `text` starts with, and its length there, if it ends. Python writes `NaN` and
/// `Infinity` bare, which is not JSON, so those are put in quotes.
pub fn enclosed(text: &str) -> Result<Option<(Cow<'_, str>, usize)>, Fault> {
    let bytes = text.as_bytes();
    let (mut position, mut depth) = (0, 0);
    let (mut repaired, mut copied) = (String::new(), 0);
    while let Some(&byte) = bytes.get(position) {
        position += 1;
        match byte {
            b'"' => loop {
                let Some(length) = bytes.get(position..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest))
                else {
                    return Ok(None);
                };
                position += length + 1;
                match bytes[position - 1] {
                    b'"' => break,
                    b'\\' => position += 1,
                    _ => {
                        return Err(Fault::new("the JSON is not valid: a string is not closed")
                            .after(&text[..position - 1], b'\n'));
                    }
                }
            },
            b'[' | b'{' if depth == MOST_NESTING => {
                return Err(Fault::new(format!("the JSON is nested deeper than the limit of {MOST_NESTING}")));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth > 1 => depth -= 1,
            b']' | b'}' if copied == 0 => return Ok(Some((text[..position].into(), position))),
            b']' | b'}' => return Ok(Some(((repaired + &text[copied..position]).into(), position))),
            b'N' | b'I' | b'-' => {
                let start = position - 1;
                if let Some(word) =
                    ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| text[start..].starts_with(word))
                {
                    repaired.extend([&text[copied..start], "\"", word, "\""]);
                    position = start + word.len();
                    copied = position;
                }
            }
            _ => {}
        }
    }
    Ok(None)
}

/// Adds a list, a map or a struct that is JSON in a cell.
pub fn push_cell(column: &Column, text: &str, builder: &mut Builder, context: &mut Context<'_>) -> Result<(), Fault> {
    let json = if text.starts_with(['[', '{']) { enclosed(text)? } else { None };
    let json =
        json.filter(|(_, length)| *length == text.len()).ok_or_else(|| column.refuse(text, "write it as JSON"))?.0;
    let value: &RawValue =
        serde_json::from_str(&json).map_err(|error| column.refuse(text, &format!("as JSON, {}", cause(&error))))?;
    push(column, value.get(), builder, context)
}

/// Adds the value whose valid JSON is `json`.
pub fn push(column: &Column, json: &str, builder: &mut Builder, context: &mut Context<'_>) -> Result<(), Fault> {
    push_unnamed(column, json, builder, context).map_err(|fault| fault.in_column(&column.path))
}

fn push_unnamed(column: &Column, json: &str, builder: &mut Builder, context: &mut Context<'_>) -> Result<(), Fault> {
    match (json.as_bytes()[0], &column.ty.kind) {
        (b'n', _) if column.ty.nullable => {
            builder.push_null();
            Ok(())
        }
        (b'n', kind) => Err(Fault::new(format!("the value is null; fill it, or declare `Option<{kind}>`"))),
        (b'"', _) if !json.contains('\\') => column.push_text(&json[1..json.len() - 1], builder, context),
        (b'"', _) => column.push_text(&serde_json::from_str::<String>(json).map_err(invalid)?, builder, context),
        (b'[', Kind::List(_)) => {
            items(json)?.iter().try_for_each(|item| push(&column.children[0], item.get(), builder.items(), context))?;
            Ok(builder.end_list()?)
        }
        (b'[' | b'{', Kind::Map(_)) => push_map(&column.children[0], json, builder, context),
        (b'{', Kind::Struct(_)) => {
            let mut fields = column.children.iter().zip(field_values(column, json)?).zip(builder.fields());
            fields.try_for_each(|((field, value), builder)| push(field, value, builder, context))
        }
        (b'-' | b'0'..=b'9', kind)
            if kind.is_signed() || kind.is_unsigned() || kind.is_float() || matches!(kind, Kind::Decimal { .. }) =>
        {
            numbers::push_plain(column, json, builder)
        }
        (
            b'-' | b'0'..=b'9' | b't' | b'f',
            Kind::Bool | Kind::Date | Kind::Timestamp(_) | Kind::NaiveDateTime(_) | Kind::TimeDelta(_),
        ) => column.push_text(json, builder, context),
        (_, Kind::String | Kind::Bytes | Kind::Enum(_)) => Err(column.refuse(json, "it is not a JSON string")),
        _ => Err(column.refuse(json, "")),
    }
}

/// The JSON of each of a struct's fields.
fn field_values<'a>(column: &Column, json: &'a str) -> Result<Vec<&'a str>, Fault> {
    let members = members(json, column.children.len())?;
    let keys = members.iter().map(|(key, _)| &**key);
    if column.names.are_exactly(keys.clone()) {
        return Ok(members.iter().map(|(_, value)| *value).collect());
    }
    let keys: Vec<_> = keys.collect();
    refuse_repeats(&keys)?;
    let positions = column.names.positions(&keys).map_err(Fault::new)?;
    // An object that has keys, but none of these, is some other thing and not a struct of nulls.
    let is_foreign = !keys.is_empty() && positions.iter().all(Option::is_none);
    let value = |(field, position): (&Column, Option<usize>)| match position {
        Some(position) => Ok(members[position].1),
        None if field.ty.nullable && !is_foreign => Ok("null"),
        None => Err(Fault::new(names::missing(&[&field.path], &keys))),
    };
    column.children.iter().zip(positions).map(value).collect()
}

/// A map is an object, or an array of `{"key": …, "value": …}` or of pairs. It is stored in the order of its keys.
fn push_map(entry: &Column, json: &str, builder: &mut Builder, context: &mut Context<'_>) -> Result<(), Fault> {
    let (key, value) = (&entry.children[0], &entry.children[1]);
    let is_object = json.starts_with('{');
    let mut entries = if is_object { members(json, 0)? } else { Vec::new() };
    for item in if is_object { Vec::new() } else { items(json)? } {
        let parts = if item.get().starts_with('[') {
            items(item.get())?.into_iter().map(RawValue::get).collect()
        } else {
            field_values(entry, item.get())?
        };
        let [key, value] = parts[..] else { return Err(Fault::of_value(item.get(), "is not a key and a value")) };
        entries.push((key.into(), value));
    }
    let push_key = |text: &str, builder: &mut Builder, context: &mut Context<'_>| {
        if is_object { key.push_text(text, builder, context) } else { push(key, text, builder, context) }
    };
    let order = if is_object && key.ty.kind == Kind::String {
        sorted(&entries, |index| &entries[index].0, true)?
    } else {
        let mut keys = Builder::new(&key.ty, entries.len(), Rounding::Exact);
        entries.iter().try_for_each(|(text, _)| push_key(text, &mut keys, context))?;
        let ranks = RowConverter::new(vec![SortField::new(key.ty.kind.storage())])
            .and_then(|converter| converter.convert_columns(&[keys.finish()]))
            .expect("the row format supports every column type");
        // A survey's stand-ins for ambiguous keys may be equal.
        sorted(&entries, |index| ranks.row(index), context.surveyor.is_some())?
    };
    for (text, json) in order.into_iter().map(|index| &entries[index]) {
        push_key(text, &mut builder.items().fields()[0], context)?;
        push(value, json, &mut builder.items().fields()[1], context)?;
    }
    Ok(builder.end_list()?)
}

fn sorted<R: Ord>(entries: &Members<'_>, rank: impl Fn(usize) -> R, must_differ: bool) -> Result<Vec<usize>, Fault> {
    let mut order: Vec<_> = (0..entries.len()).collect();
    order.sort_by_key(|&index| rank(index));
    match order.windows(2).find(|pair| must_differ && rank(pair[0]) == rank(pair[1])) {
        Some(pair) => Err(repeated(&entries[pair[1]].0)),
        None => Ok(order),
    }
}
