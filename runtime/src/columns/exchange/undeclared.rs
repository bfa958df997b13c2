//! Types for the Arrow columns that a `..` pipeline passes through without declaring them.

use arrow_schema::{DataType, Schema, TimeUnit as ArrowUnit};

use super::quoted;
use crate::columns::{Field, Kind, TimeUnit, Type, Unfit};

/// Every column of `schema` in its order, as `declared` if it is; then the declared ones that it lacks.
pub fn with_undeclared(declared: &[Field], schema: &Schema) -> Result<Vec<Field>, Unfit> {
    let mut fields: Vec<Field> = Vec::new();
    for column in schema.fields() {
        let known = declared.iter().find(|field| field.outside_name() == column.name());
        let field = known.cloned().or_else(|| field(column)).ok_or_else(|| {
            let (name, ty) = (quoted(column.name()), column.data_type());
            Unfit(format!("column {name} is {ty}, which no column type holds, so it cannot be passed through"))
        })?;
        let is_taken =
            |name| fields.iter().chain(declared.iter().filter(|_| known.is_none())).any(|field| field.name == name);
        if is_taken(field.name.clone()) {
            return Err(Unfit(format!("two columns would be called {}", quoted(&field.name))));
        }
        fields.push(field);
    }
    let lacking: Vec<_> = declared.iter().filter(|field| !fields.contains(field)).cloned().collect();
    Ok([fields, lacking].concat())
}

fn field(column: &arrow_schema::Field) -> Option<Field> {
    let ty = Type { kind: kind(column.data_type())?, nullable: column.is_nullable() };
    Some(Field::undeclared(column.name(), ty))
}

impl Field {
    /// A column that only foreign data names.
    pub(crate) fn undeclared(name: &str, ty: Type) -> Self {
        // A `#` would hide the column.
        Self::new(name.replace('#', "♯"), ty).renamed(name)
    }
}

fn kind(ty: &DataType) -> Option<Kind> {
    let unit = |unit: &ArrowUnit| if *unit == ArrowUnit::Nanosecond { TimeUnit::Nanos } else { TimeUnit::Micros };
    Some(match ty {
        DataType::Boolean => Kind::Bool,
        DataType::Int8 => Kind::I8,
        DataType::Int16 => Kind::I16,
        DataType::Int32 => Kind::I32,
        DataType::Int64 => Kind::I64,
        DataType::UInt8 => Kind::U8,
        DataType::UInt16 => Kind::U16,
        DataType::UInt32 => Kind::U32,
        DataType::UInt64 => Kind::U64,
        DataType::Float32 => Kind::F32,
        DataType::Float64 => Kind::F64,
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Kind::String,
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_) => Kind::Bytes,
        &(DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale)) => Kind::Decimal { precision, scale: scale.try_into().ok()? },
        DataType::Date32 | DataType::Date64 => Kind::Date,
        DataType::Timestamp(ticks, Some(_)) => Kind::Timestamp(unit(ticks)),
        DataType::Timestamp(ticks, None) => Kind::NaiveDateTime(unit(ticks)),
        DataType::Duration(ticks) => Kind::TimeDelta(unit(ticks)),
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => Type::list(field(item)?.ty).kind,
        DataType::Map(entries, _) => match field(entries)?.ty.children()[..] {
            [key, value] => Type::map(key.clone(), value.clone()).kind,
            _ => return None,
        },
        DataType::Struct(fields) if !fields.is_empty() => {
            Type::structure("Struct", fields.iter().map(|inner| field(inner)).collect::<Option<_>>()?).kind
        }
        DataType::Dictionary(_, values) => kind(values)?,
        DataType::RunEndEncoded(_, values) => kind(values.data_type())?,
        _ => return None,
    })
}
