//! Decodes Avro's values, which come row by row, into Arrow arrays.

use std::sync::Arc;

use arrow_array::builder::BinaryViewBuilder;
use arrow_array::{ArrayRef, BooleanArray, ListArray, NullArray, StructArray, make_array, new_empty_array};
use arrow_buffer::{BooleanBuffer, MutableBuffer, NullBufferBuilder, OffsetBuffer};
use arrow_schema::DataType;

use super::schema::{Encoding, Schema};
use crate::files::decode::{Decoded, Problem, count, damaged};

/// What is left of a block.
pub struct Input<'a> {
    rest: &'a [u8],
    /// How many more rows and items it may claim to have.
    repeats: usize,
}

impl<'a> Input<'a> {
    pub fn new(block: &'a [u8]) -> Self {
        // A value takes a byte or more, and a row shares those of its cells. Only a null or an empty record takes none.
        Self { rest: block, repeats: 2 * block.len() + (1 << 20) }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn repeats(&mut self, stated: usize) -> Decoded<usize> {
        let Some(left) = self.repeats.checked_sub(stated) else { return damaged("a count is larger than its block") };
        self.repeats = left;
        Ok(stated)
    }

    #[inline]
    fn take(&mut self, bytes: usize) -> Decoded<&'a [u8]> {
        self.rest.split_off(..bytes).map_or_else(|| damaged("a block ends within a row"), Ok)
    }

    #[inline]
    fn long(&mut self) -> Decoded<i64> {
        super::zigzag(|| Ok(self.take(1)?[0]))
    }

    #[inline]
    fn bytes(&mut self, fixed: Option<usize>) -> Decoded<&'a [u8]> {
        let length = fixed.map_or_else(|| count(self.long()?), Ok)?;
        self.take(length)
    }

    /// The one of `choices` whose position comes next.
    #[inline]
    fn choice<'c, T>(&mut self, choices: &'c [T]) -> Decoded<&'c T> {
        choices.get(count(self.long()?)?).map_or_else(|| damaged("a union or an enum has no such member"), Ok)
    }

    fn each_item(&mut self, mut item: impl FnMut(&mut Self) -> Decoded<()>) -> Decoded<()> {
        while let items @ (..=-1 | 1..) = self.long()? {
            if items < 0 {
                self.long()?;
            }
            (0..self.repeats(items.unsigned_abs() as usize)?).try_for_each(|_| item(self))?;
        }
        Ok(())
    }

    pub fn skip(&mut self, schema: &Schema) -> Decoded<()> {
        match &schema.encoding {
            Encoding::Null => Ok(()),
            Encoding::Boolean | Encoding::Int | Encoding::Long | Encoding::Enum(_) => self.long().map(drop),
            Encoding::Float(bytes) => self.take(*bytes).map(drop),
            Encoding::Bytes(fixed) => self.bytes(*fixed).map(drop),
            Encoding::Array => self.each_item(|input| input.skip(&schema.children[0].1)),
            Encoding::Record => schema.children.iter().try_for_each(|(_, field)| self.skip(field)),
            Encoding::Union(branches) => self.choice(branches)?.map_or(Ok(()), |at| self.skip(&schema.children[at].1)),
        }
    }
}

/// A growing array.
pub struct Column<'a> {
    schema: &'a Schema,
    nulls: NullBufferBuilder,
    /// Numbers as Arrow holds them, or a byte for each `bool`.
    numbers: MutableBuffer,
    bytes: BinaryViewBuilder,
    offsets: Vec<i32>,
    children: Vec<Self>,
}

impl<'a> Column<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            nulls: NullBufferBuilder::new(0),
            numbers: MutableBuffer::new(0),
            bytes: BinaryViewBuilder::with_capacity(0),
            offsets: vec![0],
            children: schema.children.iter().map(|(_, child)| Self::new(child)).collect(),
        }
    }

    pub fn push(&mut self, input: &mut Input<'_>) -> Decoded<()> {
        match &self.schema.encoding {
            Encoding::Null => {}
            Encoding::Boolean => self.numbers.push(*input.take(1).and_then(|byte| match byte {
                [byte @ (0 | 1)] => Ok(byte),
                _ => damaged("a boolean is neither 0 nor 1"),
            })?),
            Encoding::Int => {
                self.numbers.push(i32::try_from(input.long()?).or_else(|_| damaged("an int is too large"))?)
            }
            Encoding::Long => self.numbers.push(input.long()?),
            Encoding::Float(bytes) => self.numbers.extend_from_slice(input.take(*bytes)?),
            Encoding::Bytes(fixed) => match self.schema.arrow.primitive_width() {
                Some(width) => self.push_decimal(input.bytes(*fixed)?, width)?,
                None => self.bytes.append_value(input.bytes(*fixed)?),
            },
            Encoding::Enum(symbols) => self.bytes.append_value(input.choice(symbols)?),
            Encoding::Array => {
                input.each_item(|input| self.children[0].push(input))?;
                self.offsets.push(self.children[0].nulls.len().try_into().or_else(|_| damaged("too many items"))?);
            }
            Encoding::Record => self.children.iter_mut().try_for_each(|field| field.push(input))?,
            Encoding::Union(branches) => {
                let Some(chosen) = *input.choice(branches)? else {
                    self.push_null();
                    return Ok(());
                };
                for (index, member) in self.children.iter_mut().enumerate() {
                    if index == chosen { member.push(input)? } else { member.push_null() }
                }
            }
        }
        self.nulls.append_non_null();
        Ok(())
    }

    /// `digits` are in two's complement, the highest byte first.
    fn push_decimal(&mut self, digits: &[u8], width: usize) -> Decoded<()> {
        let sign = |bytes: &[u8]| if bytes.first().is_some_and(|&first| first >= 0x80) { 0xff } else { 0 };
        let (padding, kept) = digits.split_at(digits.len().saturating_sub(width));
        if padding.iter().any(|&byte| byte != sign(kept)) {
            return Err(Problem::Other("a decimal has more digits than its type allows".into()));
        }
        kept.iter().rev().for_each(|&byte| self.numbers.push(byte));
        self.numbers.resize(self.numbers.len() + width - kept.len(), sign(kept));
        Ok(())
    }

    fn push_null(&mut self) {
        self.nulls.append_null();
        match (&self.schema.encoding, self.schema.arrow.primitive_width()) {
            (Encoding::Record | Encoding::Union(_) | Encoding::Null, _) => {
                self.children.iter_mut().for_each(Self::push_null);
            }
            (Encoding::Array, _) => self.offsets.push(self.offsets[self.offsets.len() - 1]),
            (Encoding::Boolean, _) => self.numbers.push(0_u8),
            (_, Some(width)) => self.numbers.extend_zeros(width),
            (_, None) => self.bytes.append_null(),
        }
    }

    pub fn finish(mut self) -> Decoded<ArrayRef> {
        let (rows, nulls) = (self.nulls.len(), self.nulls.finish());
        let mut children = self.children.into_iter().map(Self::finish).collect::<Decoded<Vec<_>>>()?;
        Ok(match &self.schema.arrow {
            _ if matches!(self.schema.encoding, Encoding::Union(_)) && children.len() == 1 => children.remove(0),
            DataType::Null => Arc::new(NullArray::new(rows)),
            DataType::Boolean => {
                Arc::new(BooleanArray::new(BooleanBuffer::collect_bool(rows, |row| self.numbers[row] == 1), nulls))
            }
            DataType::BinaryView => Arc::new(self.bytes.finish()),
            DataType::Utf8View => Arc::new(self.bytes.finish().to_string_view()?),
            DataType::List(item) => {
                let offsets = OffsetBuffer::new(self.offsets.into());
                Arc::new(ListArray::try_new(item.clone(), offsets, children.remove(0), nulls)?)
            }
            DataType::Struct(fields) => {
                Arc::new(StructArray::try_new_with_length(fields.clone(), children, nulls, rows)?)
            }
            number => {
                let data = new_empty_array(number).to_data().into_builder().len(rows).nulls(nulls);
                make_array(data.buffers(vec![self.numbers.into()]).align_buffers(true).build()?)
            }
        })
    }
}
