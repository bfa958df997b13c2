//! What a column holds, as data.

use std::fmt;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields};

/// A column's name. One that contains `#` is hidden: it travels with its row, but the user's steps cannot see it.
pub type Name = Arc<str>;

/// A named column, or a field of a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Name,
    /// The name that files and other engines use, where it differs.
    pub renamed: Option<Name>,
    pub ty: Type,
    /// Its number in a Thrift struct.
    pub id: Option<i16>,
}

/// The type of a column.
#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: Kind,
    /// Whether it is an `Option`.
    pub nullable: bool,
}

/// A type apart from its `Option`. [`Kind::storage`] gives the Arrow array that holds each.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    String,
    Bytes,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Date,
    Timestamp(TimeUnit),
    NaiveDateTime(TimeUnit),
    TimeDelta(TimeUnit),
    List(Arc<Type>),
    /// Holds the type of an entry: a struct of `key` and `value`. Entries are in the order of their keys.
    Map(Arc<Type>),
    Struct(Arc<StructType>),
    Enum(Arc<EnumType>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimeUnit {
    Micros,
    Nanos,
}

#[derive(Debug, PartialEq)]
pub struct StructType {
    pub name: &'static str,
    pub fields: Vec<Field>,
}

#[derive(Debug, PartialEq)]
pub struct EnumType {
    pub name: &'static str,
    /// Each variant's name in Rust, and its name in files and other engines.
    pub variants: &'static [(&'static str, &'static str)],
    /// Each variant's number in Thrift.
    pub numbers: &'static [i128],
}

/// Where the column `name` stands among `fields`.
pub fn position(fields: &[Field], name: &str) -> Option<usize> {
    fields.iter().position(|field| &*field.name == name)
}

impl Field {
    pub fn new(name: impl Into<Name>, ty: Type) -> Self {
        Self { name: name.into(), renamed: None, ty, id: None }
    }

    #[must_use]
    pub fn renamed(self, name: &str) -> Self {
        Self { renamed: Some(name.into()), ..self }
    }

    /// Applies `#[schema(decimal(precision, scale))]`.
    #[must_use]
    pub fn decimal(self, precision: u8, scale: u8) -> Self {
        self.encoded(&|kind| matches!(kind, Kind::Decimal { .. }).then_some(Kind::Decimal { precision, scale }))
    }

    /// Applies `#[schema(id = …)]`.
    #[must_use]
    pub fn id(self, id: i16) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Applies `#[schema(nanos)]`.
    #[must_use]
    pub fn nanos(self) -> Self {
        self.encoded(&|kind| kind.with_unit(TimeUnit::Nanos))
    }

    fn encoded(self, change: &dyn Fn(&Kind) -> Option<Kind>) -> Self {
        Self { ty: self.ty.with_leaves(false, change), ..self }
    }

    /// The name that files and other engines use.
    pub fn outside_name(&self) -> &str {
        self.renamed.as_deref().unwrap_or(&self.name)
    }

    pub fn is_hidden(&self) -> bool {
        self.name.contains('#')
    }

    /// The name that the user knows this column by. A column that only the plan uses has none.
    pub fn shown_name(&self) -> Option<&str> {
        self.name.split('#').next().filter(|name| !name.is_empty())
    }
}

impl Type {
    pub fn required(kind: Kind) -> Self {
        Self { kind, nullable: false }
    }

    #[must_use]
    pub fn optional(self) -> Self {
        self.with_nullable(true)
    }

    #[must_use]
    pub fn with_nullable(self, nullable: bool) -> Self {
        Self { nullable, ..self }
    }

    pub fn list(item: Self) -> Self {
        Self::required(Kind::List(Arc::new(item)))
    }

    pub fn map(key: Self, value: Self) -> Self {
        let entry = Self::structure("", vec![Field::new("key", key), Field::new("value", value)]);
        Self::required(Kind::Map(Arc::new(entry)))
    }

    pub fn structure(name: &'static str, fields: Vec<Field>) -> Self {
        Self::required(Kind::Struct(Arc::new(StructType { name, fields })))
    }

    pub fn enumeration(
        name: &'static str,
        variants: &'static [(&'static str, &'static str)],
        numbers: &'static [i128],
    ) -> Self {
        Self::required(Kind::Enum(Arc::new(EnumType { name, variants, numbers })))
    }

    /// The types directly inside this one: a list's item, a map's entry, or a struct's fields.
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::List(item) | Kind::Map(item) => vec![item],
            Kind::Struct(inner) => inner.fields.iter().map(|field| &field.ty).collect(),
            _ => Vec::new(),
        }
    }

    fn with_children(&self, mut children: Vec<Self>) -> Self {
        let kind = match &self.kind {
            Kind::List(_) => Kind::List(Arc::new(children.remove(0))),
            Kind::Map(_) => Kind::Map(Arc::new(children.remove(0))),
            Kind::Struct(inner) => {
                let fields = inner.fields.iter().zip(children).map(|(field, ty)| Field { ty, ..field.clone() });
                Self::structure(inner.name, fields.collect()).kind
            }
            leaf => leaf.clone(),
        };
        Self { kind, nullable: self.nullable }
    }

    /// Replaces the leaves that `change` answers for. A struct's fields have attributes of their own, so they are
    /// reached only `in_structs`.
    #[must_use]
    pub fn with_leaves(&self, in_structs: bool, change: &dyn Fn(&Kind) -> Option<Kind>) -> Self {
        match (change(&self.kind), &self.kind) {
            (Some(kind), _) => Self { kind, nullable: self.nullable },
            (None, Kind::Struct(inner)) if !in_structs && !inner.name.is_empty() => self.clone(),
            _ => self.with_children(self.children().iter().map(|ty| ty.with_leaves(in_structs, change)).collect()),
        }
    }

    /// The type that holds the values of both, if they differ only in `Option`, decimal places or time unit.
    pub fn common(&self, other: &Self) -> Option<Self> {
        let kind = match (&self.kind, &other.kind) {
            (left, right) if left == right => left.clone(),
            (&Kind::Decimal { scale: left, .. }, &Kind::Decimal { scale: right, .. }) => {
                Kind::Decimal { precision: Kind::MAX_PRECISION, scale: left.max(right) }
            }
            (Kind::Timestamp(_), Kind::Timestamp(_))
            | (Kind::NaiveDateTime(_), Kind::NaiveDateTime(_))
            | (Kind::TimeDelta(_), Kind::TimeDelta(_)) => self.kind.with_unit(TimeUnit::Nanos)?,
            (Kind::List(_), Kind::List(_)) | (Kind::Map(_), Kind::Map(_)) => self.common_children(other)?,
            (Kind::Struct(left), Kind::Struct(right))
                if left.fields.iter().map(|field| &field.name).eq(right.fields.iter().map(|field| &field.name)) =>
            {
                self.common_children(other)?
            }
            _ => return None,
        };
        Some(Self { kind, nullable: self.nullable || other.nullable })
    }

    fn common_children(&self, other: &Self) -> Option<Kind> {
        let pairs = self.children().into_iter().zip(other.children());
        Some(self.with_children(pairs.map(|(left, right)| left.common(right)).collect::<Option<_>>()?).kind)
    }

    /// Whether `test` holds for this type or any inside it.
    pub fn contains(&self, test: fn(&Kind) -> bool) -> bool {
        test(&self.kind) || self.children().iter().any(|child| child.contains(test))
    }

    /// The Arrow field of a list's items, when they have this type.
    pub fn item_storage(&self) -> FieldRef {
        Arc::new(arrow_schema::Field::new_list_field(self.kind.storage(), true))
    }
}

impl StructType {
    pub fn storage(&self) -> Fields {
        self.fields.iter().map(|field| arrow_schema::Field::new(&*field.name, field.ty.kind.storage(), true)).collect()
    }
}

impl Kind {
    pub const MAX_PRECISION: u8 = 38;
    /// A `Decimal` with no attribute.
    pub const DECIMAL: Self = Self::Decimal { precision: Self::MAX_PRECISION, scale: 18 };

    /// The array that holds this kind inside the engine. Only the [`Type`] says what the numbers mean: a date is
    /// days and a time is ticks since 1970, a decimal is its unscaled digits, an enum is its variant's position.
    pub fn storage(&self) -> DataType {
        match self {
            Self::Bool => DataType::Boolean,
            Self::I8 => DataType::Int8,
            Self::I16 => DataType::Int16,
            Self::I32 | Self::Date => DataType::Int32,
            Self::I64 | Self::Timestamp(_) | Self::NaiveDateTime(_) | Self::TimeDelta(_) => DataType::Int64,
            Self::U8 => DataType::UInt8,
            Self::U16 => DataType::UInt16,
            Self::U32 | Self::Enum(_) => DataType::UInt32,
            Self::U64 => DataType::UInt64,
            Self::F32 => DataType::Float32,
            Self::F64 => DataType::Float64,
            Self::String => DataType::Utf8View,
            Self::Bytes => DataType::BinaryView,
            Self::Decimal { .. } => <arrow_array::types::Decimal128Type as arrow_array::ArrowPrimitiveType>::DATA_TYPE,
            Self::List(item) | Self::Map(item) => DataType::List(item.item_storage()),
            Self::Struct(inner) => DataType::Struct(inner.storage()),
        }
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_unsigned(&self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// How many of the stored digits are a fraction (of a second, for a time).
    #[inline]
    pub fn places(&self) -> u8 {
        match self {
            Self::Decimal { scale, .. } => *scale,
            Self::Timestamp(unit) | Self::NaiveDateTime(unit) | Self::TimeDelta(unit) => match unit {
                TimeUnit::Micros => 6,
                TimeUnit::Nanos => 9,
            },
            _ => 0,
        }
    }

    /// The same time in another unit, if this is a time.
    pub fn with_unit(&self, unit: TimeUnit) -> Option<Self> {
        match self {
            Self::Timestamp(_) => Some(Self::Timestamp(unit)),
            Self::NaiveDateTime(_) => Some(Self::NaiveDateTime(unit)),
            Self::TimeDelta(_) => Some(Self::TimeDelta(unit)),
            _ => None,
        }
    }
}

/// As the type is written in a header.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nullable { write!(f, "Option<{}>", self.kind) } else { self.kind.fmt(f) }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::String => "String",
            Self::Bytes => "Bytes",
            Self::Decimal { .. } => "Decimal",
            Self::Date => "Date",
            Self::Timestamp(_) => "Timestamp",
            Self::NaiveDateTime(_) => "NaiveDateTime",
            Self::TimeDelta(_) => "TimeDelta",
            Self::Struct(inner) => inner.name,
            Self::Enum(inner) => inner.name,
            Self::List(item) => return write!(f, "Vec<{item}>"),
            Self::Map(entry) => return write!(f, "BTreeMap<{}, {}>", entry.children()[0], entry.children()[1]),
        })
    }
}
