//! The schema in an Avro file's header, and the Arrow types of its values.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Fields, TimeUnit};
use serde_json::Value;

use crate::columns::exchange::quoted;
use crate::files::MOST_NESTING;
use crate::files::decode::{Decoded, Problem, damaged, too_deep};

/// Each use of a named type counts all that is in it, so that a short schema cannot stand for a vast one.
const MOST_TYPES: usize = 100_000;

#[derive(Clone)]
pub struct Schema {
    pub encoding: Encoding,
    /// A record's fields, a union's branches apart from null, or the one item of an array or a map.
    pub children: Vec<(String, Schema)>,
    pub arrow: DataType,
}

#[derive(Clone)]
pub enum Encoding {
    Null,
    Boolean,
    Int,
    Long,
    /// A float of so many bytes.
    Float(usize),
    /// Text, bytes or a decimal: of this length, or else after their length.
    Bytes(Option<usize>),
    Enum(Arc<[String]>),
    /// A map is encoded as an array of records of a key and a value.
    Array,
    Record,
    /// The child that each branch is, if it is not null.
    Union(Vec<Option<usize>>),
}

impl Schema {
    pub fn of_row(json: &[u8]) -> Decoded<Self> {
        let json = serde_json::from_slice(json).or_else(|error| damaged(format!("in its schema, {error}")))?;
        let row = Parser::default().parse(&json, "")?;
        match row.encoding {
            _ if row.depth() > MOST_NESTING + 1 => Err(too_deep()),
            Encoding::Record => Ok(row),
            _ => Err(Problem::Other("it holds single values, and a table needs records".into())),
        }
    }

    fn leaf(encoding: Encoding, arrow: DataType) -> Self {
        Self { encoding, children: Vec::new(), arrow }
    }

    fn record(children: Vec<(String, Self)>) -> Self {
        let record = Self { encoding: Encoding::Record, children, arrow: DataType::Null };
        Self { arrow: DataType::Struct(record.fields()), ..record }
    }

    fn array(item: Self) -> Self {
        let arrow = DataType::new_list(item.arrow.clone(), true);
        Self { encoding: Encoding::Array, children: vec![(String::new(), item)], arrow }
    }

    pub fn fields(&self) -> Fields {
        self.children.iter().map(|(name, child)| Field::new(name, child.arrow.clone(), true)).collect()
    }

    fn depth(&self) -> usize {
        let is_optional = matches!(self.encoding, Encoding::Union(_)) && self.children.len() == 1;
        self.children.iter().map(|(_, child)| child.depth() + usize::from(!is_optional)).max().unwrap_or(0)
    }

    fn size(&self) -> usize {
        1 + self.children.iter().map(|(_, child)| child.size()).sum::<usize>()
    }
}

#[derive(Default)]
struct Parser {
    /// By full name. A record is `None` while its fields are read.
    named: HashMap<String, Option<Schema>>,
    types: usize,
}

impl Parser {
    fn parse(&mut self, json: &Value, namespace: &str) -> Decoded<Schema> {
        self.count(1)?;
        let name = match (json, &json["type"]) {
            (Value::Array(branches), _) => return self.union(branches, namespace),
            (Value::String(name), _) | (_, Value::String(name)) => name.as_str(),
            (_, Value::Null) => return damaged("its schema lacks a type"),
            (_, inner) => return self.parse(inner, namespace),
        };
        let (encoding, arrow) = match name {
            "null" => (Encoding::Null, DataType::Null),
            "boolean" => (Encoding::Boolean, DataType::Boolean),
            "int" => (Encoding::Int, logical(name, json).unwrap_or(DataType::Int32)),
            "long" => (Encoding::Long, logical(name, json).unwrap_or(DataType::Int64)),
            "float" => (Encoding::Float(4), DataType::Float32),
            "double" => (Encoding::Float(8), DataType::Float64),
            "string" => (Encoding::Bytes(None), DataType::Utf8View),
            "bytes" => (Encoding::Bytes(None), decimal(json).unwrap_or(DataType::BinaryView)),
            "array" => return Ok(Schema::array(self.parse(&json["items"], namespace)?)),
            "map" => {
                let key = Schema::leaf(Encoding::Bytes(None), DataType::Utf8View);
                let value = self.parse(&json["values"], namespace)?;
                return Ok(Schema::array(Schema::record(vec![("key".into(), key), ("value".into(), value)])));
            }
            "record" | "error" | "enum" | "fixed" if json.is_object() => return self.define(name, json, namespace),
            _ => return self.defined(name, namespace),
        };
        Ok(Schema::leaf(encoding, arrow))
    }

    fn count(&mut self, types: usize) -> Decoded<()> {
        self.types += types;
        if self.types > MOST_TYPES {
            return Err(Problem::Other(format!("its schema has more than {MOST_TYPES} types")));
        }
        Ok(())
    }

    fn define(&mut self, kind: &str, json: &Value, outer: &str) -> Decoded<Schema> {
        let name = full_name(&text(&json["name"])?, json["namespace"].as_str().unwrap_or(outer));
        let namespace = name.rsplit_once('.').map_or("", |(namespace, _)| namespace);
        self.named.insert(name.clone(), None);
        let schema = match (kind, json["size"].as_u64(), json["symbols"].as_array(), json["fields"].as_array()) {
            ("fixed", Some(size), ..) => {
                Schema::leaf(Encoding::Bytes(Some(size as usize)), decimal(json).unwrap_or(DataType::BinaryView))
            }
            ("enum", _, Some(symbols), _) => {
                Schema::leaf(Encoding::Enum(symbols.iter().map(text).collect::<Decoded<_>>()?), DataType::Utf8View)
            }
            ("record" | "error", _, _, Some(fields)) => {
                let field = |field: &Value| Ok((text(&field["name"])?, self.parse(&field["type"], namespace)?));
                Schema::record(fields.iter().map(field).collect::<Decoded<_>>()?)
            }
            _ => return damaged(format!("its schema leaves `{name}` incomplete")),
        };
        if schema.depth() > MOST_NESTING + 1 {
            return Err(too_deep());
        }
        self.named.insert(name, Some(schema.clone()));
        Ok(schema)
    }

    fn defined(&mut self, name: &str, namespace: &str) -> Decoded<Schema> {
        match self.named.get(&full_name(name, namespace)).or_else(|| self.named.get(name)).cloned() {
            Some(Some(schema)) => self.count(schema.size()).map(|()| schema),
            Some(None) => Err(Problem::Other(format!("its type {} contains itself, as no column can", quoted(name)))),
            None => damaged(format!("its schema does not define `{name}`")),
        }
    }

    /// With one type beside null, that type. With more, a struct that has a field for each.
    fn union(&mut self, branches: &[Value], namespace: &str) -> Decoded<Schema> {
        let (mut children, mut places) = (Vec::new(), Vec::new());
        for branch in branches {
            let schema = self.parse(branch, namespace)?;
            let is_null = matches!(schema.encoding, Encoding::Null);
            places.push((!is_null).then_some(children.len()));
            let name = [branch, &branch["name"], &branch["type"]].into_iter().find_map(Value::as_str);
            children.extend((!is_null).then(|| (name.unwrap_or_default().to_owned(), schema)));
        }
        let members = Schema::record(children);
        let arrow = match &members.children[..] {
            [] => DataType::Null,
            [(_, only)] => only.arrow.clone(),
            _ => members.arrow,
        };
        Ok(Schema { encoding: Encoding::Union(places), children: members.children, arrow })
    }
}

fn text(json: &Value) -> Decoded<String> {
    json.as_str().map_or_else(|| damaged("its schema lacks a name"), |text| Ok(text.into()))
}

fn full_name(name: &str, namespace: &str) -> String {
    if name.contains('.') || namespace.is_empty() { name.into() } else { format!("{namespace}.{name}") }
}

/// What an `int` or a `long` means. As the format asks, one with an unknown meaning is a plain number.
fn logical(number: &str, json: &Value) -> Option<DataType> {
    let (meaning, unit) = json["logicalType"].as_str().map(|name| name.rsplit_once('-').unwrap_or((name, "")))?;
    let unit = match unit {
        "millis" => Some(TimeUnit::Millisecond),
        "micros" => Some(TimeUnit::Microsecond),
        "nanos" => Some(TimeUnit::Nanosecond),
        _ => None,
    };
    Some(match (number, meaning, unit) {
        ("int", "date", None) => DataType::Date32,
        ("int", "time", Some(unit @ TimeUnit::Millisecond)) => DataType::Time32(unit),
        ("long", "time", Some(unit @ TimeUnit::Microsecond)) => DataType::Time64(unit),
        ("long", "timestamp", Some(unit)) => DataType::Timestamp(unit, Some("UTC".into())),
        ("long", "local-timestamp", Some(unit)) => DataType::Timestamp(unit, None),
        ("long", "arrow.duration", Some(unit)) => DataType::Duration(unit),
        _ => return None,
    })
}

fn decimal(json: &Value) -> Option<DataType> {
    let precision = json["precision"].as_u64().filter(|_| json["logicalType"] == "decimal")?;
    let scale = json["scale"].as_u64().unwrap_or(0).try_into().ok()?;
    Some(match precision {
        ..=38 => DataType::Decimal128(precision as u8, scale),
        _ => DataType::Decimal256(precision.min(76) as u8, scale),
    })
}
