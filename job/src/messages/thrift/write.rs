//! From columns to Thrift.

use pipeline_test::job::{self, Field, Kind, Reader, Values};
use thrift::protocol::{TFieldIdentifier, TListIdentifier, TMapIdentifier, TOutputProtocol, TStructIdentifier, TType};

use super::{Fault, wire_type};

struct Output<P> {
    protocol: P,
    time_places: u8,
}

pub fn row(
    protocol: impl TOutputProtocol,
    time_places: u8,
    fields: &[Field],
    columns: &[Reader<'_>],
    row: usize,
) -> Result<(), Fault> {
    Output { protocol, time_places }.fields(fields, columns, row)
}

impl<P: TOutputProtocol> Output<P> {
    /// A null is a field that is left out.
    fn fields(&mut self, fields: &[Field], columns: &[Reader<'_>], row: usize) -> Result<(), Fault> {
        self.protocol.write_struct_begin(&TStructIdentifier::new(""))?;
        for (field, column) in fields.iter().zip(columns).filter(|(_, column)| !column.is_null(row)) {
            let field_type = wire_type(&field.ty.kind);
            self.protocol.write_field_begin(&TFieldIdentifier { name: None, field_type, id: field.id })?;
            self.cell(column, row).map_err(|fault| fault.within(field))?;
            self.protocol.write_field_end()?;
        }
        self.protocol.write_field_stop()?;
        Ok(self.protocol.write_struct_end()?)
    }

    fn cell(&mut self, column: &Reader<'_>, row: usize) -> Result<(), Fault> {
        Ok(match (&column.values, &column.ty.kind) {
            _ if column.is_null(row) => return Err(Fault::new("Thrift has no null inside a list or a map")),
            (Values::Bool(values), _) => self.protocol.write_bool(values.value(row)),
            (Values::F32(values), _) => self.protocol.write_double(values[row].into()),
            (Values::F64(values), _) => self.protocol.write_double(values[row]),
            (Values::Text(values), _) => self.protocol.write_string(values.value(row)),
            (Values::Bytes(values), _) => self.protocol.write_bytes(values.value(row)),
            (Values::I128(values), kind) => self.protocol.write_string(&job::decimal_text(values[row], kind.places())),
            (Values::Struct(columns), Kind::Struct(inner)) => return self.fields(&inner.fields, columns, row),
            (_, Kind::List(item)) => {
                let (items, mut range) = column.items(row);
                self.protocol.write_list_begin(&TListIdentifier::new(wire_type(&item.kind), range.len() as i32))?;
                range.try_for_each(|item| self.cell(items, item))?;
                self.protocol.write_list_end()
            }
            (_, Kind::Map(_)) => {
                let (entries, mut range) = column.items(row);
                let [key, value] = [0, 1].map(|side| wire_type(&entries.fields()[side].ty.kind));
                self.protocol.write_map_begin(&TMapIdentifier::new(key, value, range.len() as i32))?;
                range.try_for_each(|entry| entries.fields().iter().try_for_each(|side| self.cell(side, entry)))?;
                self.protocol.write_map_end()
            }
            (_, kind) => return self.whole(column.integer(row), kind),
        }?)
    }

    fn whole(&mut self, stored: i128, kind: &Kind) -> Result<(), Fault> {
        let number = match kind {
            Kind::Enum(inner) => inner.numbers[stored as usize],
            Kind::Timestamp(_) | Kind::NaiveDateTime(_) | Kind::TimeDelta(_) => {
                let (scaled, unit) = (stored * job::power_of_ten(self.time_places), job::power_of_ten(kind.places()));
                if scaled % unit != 0 {
                    return Err(Fault::new("the time is finer than the messages' unit; give a finer --time-unit"));
                }
                scaled / unit
            }
            _ => stored,
        };
        let number = i64::try_from(number).map_err(|_| Fault::new(format!("{number} does not fit in Thrift's i64")))?;
        Ok(match wire_type(kind) {
            TType::I08 => self.protocol.write_i8(number as i8),
            TType::I16 => self.protocol.write_i16(number as i16),
            TType::I32 => self.protocol.write_i32(number as i32),
            _ => self.protocol.write_i64(number),
        }?)
    }
}
