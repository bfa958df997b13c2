//! From Thrift to columns.

use pipeline_test::__private::Store;
use pipeline_test::job::{self, Builder, Field, Kind, Literal, Type, quoted};
use thrift::protocol::{TInputProtocol, TType};

use super::{Fault, USUAL_PLACES, wire_type};

/// As microseconds these lie before 1974, as the seconds and the milliseconds of any recent time do.
const TOO_EARLY: std::ops::Range<i128> = 100_000_000..126_230_400_000_000;
/// As microseconds these lie after the year 9999.
const TOO_LATE: std::ops::RangeFrom<i128> = 253_402_300_800_000_000..;

struct Input<P> {
    protocol: P,
    time_places: Option<u8>,
}

/// Adds a cell to each of `columns`. After an error they are of no use.
pub fn row(
    protocol: impl TInputProtocol,
    time_places: Option<u8>,
    fields: &[Field],
    columns: &mut [Builder],
) -> Result<(), Fault> {
    Input { protocol, time_places }.fields(fields, columns)
}

impl<P: TInputProtocol> Input<P> {
    fn fields(&mut self, fields: &[Field], columns: &mut [Builder]) -> Result<(), Fault> {
        let rows = columns.first().map_or(0, Builder::rows);
        self.protocol.read_struct_begin()?;
        loop {
            let found = self.protocol.read_field_begin()?;
            match fields.iter().zip(&mut *columns).find(|(field, _)| field.id == found.id) {
                _ if found.field_type == TType::Stop => break,
                Some((field, column)) if column.rows() > rows => {
                    return Err(Fault::new("it is there twice").within(field));
                }
                Some((field, column)) => {
                    self.cell(found.field_type, &field.ty, column).map_err(|fault| fault.within(field))?
                }
                None => self.protocol.skip(found.field_type)?,
            }
            self.protocol.read_field_end()?;
        }
        for (field, column) in fields.iter().zip(columns).filter(|(_, column)| column.rows() == rows) {
            if !field.ty.nullable {
                return Err(Fault::new("it is missing, and is no `Option`").within(field));
            }
            column.push_null();
        }
        Ok(self.protocol.read_struct_end()?)
    }

    fn cell(&mut self, found: TType, ty: &Type, column: &mut Builder) -> Result<(), Fault> {
        let is_whole = |wire| matches!(wire, TType::I08 | TType::I16 | TType::I32 | TType::I64);
        let wanted = wire_type(&ty.kind);
        if found != wanted && !(is_whole(found) && is_whole(wanted)) && (found, wanted) != (TType::Set, TType::List) {
            return Err(Fault::new(format!("the message has the type {found}, and the column is `{ty}`")));
        }
        match (&ty.kind, found) {
            (Kind::Bool, _) => self.protocol.read_bool()?.store(column)?,
            (Kind::F64, _) => self.protocol.read_double()?.store(column)?,
            (Kind::F32, _) => match self.protocol.read_double()? {
                wide if wide.is_finite() && (wide as f32).is_infinite() => {
                    return Err(Fault::new(format!("{wide:e} does not fit in `f32`")));
                }
                wide => (wide as f32).store(column)?,
            },
            (Kind::Bytes, _) => self.protocol.read_bytes()?.as_slice().store(column)?,
            (Kind::String, _) => self.text()?.as_str().store(column)?,
            (Kind::Decimal { .. }, _) => {
                let text = self.text()?;
                let number =
                    job::parse_decimal(&text).ok_or_else(|| Fault::new(format!("{} is no decimal", quoted(&text))))?;
                column.push_scaled(number.0, number.1)?;
            }
            (Kind::Struct(inner), _) => self.fields(&inner.fields, column.fields())?,
            (Kind::List(item), _) => {
                // Both protocols write a set as they do a list.
                let list = self.protocol.read_list_begin()?;
                (0..list.size).try_for_each(|_| self.cell(list.element_type, item, column.items()))?;
                self.protocol.read_list_end()?;
                column.end_list()?;
            }
            (Kind::Map(entry), _) => {
                let (map, types) = (self.protocol.read_map_begin()?, entry.children());
                for _ in 0..map.size {
                    for (side, found) in [map.key_type, map.value_type].into_iter().enumerate() {
                        self.cell(found.unwrap_or(TType::Void), types[side], &mut column.items().fields()[side])?;
                    }
                }
                self.protocol.read_map_end()?;
                column.end_list()?;
            }
            (kind, TType::I08) => self.whole(|protocol| protocol.read_i8().map(i64::from), kind, column)?,
            (kind, TType::I16) => self.whole(|protocol| protocol.read_i16().map(i64::from), kind, column)?,
            (kind, TType::I32) => self.whole(|protocol| protocol.read_i32().map(i64::from), kind, column)?,
            (kind, _) => self.whole(P::read_i64, kind, column)?,
        }
        Ok(())
    }

    fn text(&mut self) -> Result<String, Fault> {
        String::from_utf8(self.protocol.read_bytes()?).map_err(|_| Fault::new("the text is not UTF-8"))
    }

    fn whole(
        &mut self,
        read: fn(&mut P) -> thrift::Result<i64>,
        kind: &Kind,
        column: &mut Builder,
    ) -> Result<(), Fault> {
        let number = i128::from(read(&mut self.protocol)?);
        Ok(match kind {
            Kind::Timestamp(_) | Kind::NaiveDateTime(_)
                if self.time_places.is_none() && (TOO_EARLY.contains(&number) || TOO_LATE.contains(&number)) =>
            {
                let fix = "give its unit, as in `--time-unit ms`";
                return Err(Fault::new(format!("{number} is an unlikely time in microseconds; {fix}")));
            }
            Kind::Timestamp(_) | Kind::NaiveDateTime(_) | Kind::TimeDelta(_) => {
                column.push_scaled(number, self.time_places.unwrap_or(USUAL_PLACES))
            }
            Kind::Enum(inner) => {
                let variant = inner.numbers.iter().position(|&known| known == number);
                let variant = variant.ok_or_else(|| Fault::new(format!("`{}` has no variant {number}", inner.name)))?;
                (variant as u32).store(column)
            }
            Kind::Date => Literal::Integer(number).write(&Kind::I32, column),
            _ => Literal::Integer(number).write(kind, column),
        }?)
    }
}
