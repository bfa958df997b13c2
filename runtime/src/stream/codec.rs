//! The bytes of a checkpoint. Any change to what is written here, or by a `save`, needs a new [`VERSION`].
//!
//! A checkpoint is `MAGIC`, the version (4 bytes), the plan's fingerprint (8), the state, and a checksum of all that
//! (8), each little-endian. In the state, an integer is a zigzag LEB128 and a float is its bits as one.

use std::rc::Rc;

use crate::columns::{Batch, Field, Kind, Reader, Type, Values, keys};
use crate::generate::{self, Datum};

const MAGIC: &[u8] = b"pipeline-test checkpoint";
const VERSION: u32 = 1;

/// 64-bit FNV-1a, which is the same on every platform and in every release.
pub fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

#[derive(Default)]
pub struct Saver(pub Vec<u8>);

impl Saver {
    pub fn checkpoint(fingerprint: u64, state: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut saver = Self([MAGIC, &VERSION.to_le_bytes(), &fingerprint.to_le_bytes()].concat());
        state(&mut saver);
        let checksum = hash(&saver.0);
        saver.0.extend(checksum.to_le_bytes());
        saver.0
    }

    pub fn number(&mut self, number: impl Into<i128>) {
        let number = number.into();
        let mut rest = ((number << 1) ^ (number >> 127)) as u128;
        while rest >= 0x80 {
            self.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.0.push(rest as u8);
    }

    pub fn float(&mut self, float: f64) {
        self.number(float.to_bits());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    pub fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) {
        self.number(items.len() as u64);
        items.for_each(|each| item(self, each));
    }

    pub fn batch(&mut self, fields: &[Field], batch: &Batch) {
        let columns: Vec<_> =
            batch.columns.iter().zip(fields).map(|(array, field)| Reader::new(array, &field.ty)).collect();
        self.list(0..batch.rows, |saver, row| columns.iter().for_each(|column| saver.cell(column, row)));
    }

    fn cell(&mut self, column: &Reader<'_>, row: usize) {
        self.number(!column.is_null(row));
        match &column.values {
            _ if column.is_null(row) => {}
            Values::Bool(values) => self.number(values.value(row)),
            Values::F32(values) => self.float(values[row].into()),
            Values::F64(values) => self.float(values[row]),
            Values::Text(values) => self.bytes(values.value(row).as_bytes()),
            Values::Bytes(values) => self.bytes(values.value(row)),
            Values::List { .. } => {
                let (items, range) = column.items(row);
                self.list(range, |saver, item| saver.cell(items, item));
            }
            Values::Struct(fields) => fields.iter().for_each(|field| self.cell(field, row)),
            _ => self.number(column.integer(row)),
        }
    }
}

/// Each method gives `None` if the bytes do not hold what it reads.
pub struct Loader<'a>(pub &'a [u8]);

impl<'a> Loader<'a> {
    /// Hands the state in `checkpoint` to `state`, which must read all of it. The error says why it is refused.
    pub fn checkpoint(
        checkpoint: &'a [u8],
        fingerprint: u64,
        state: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Result<(), String> {
        const DAMAGED: &str = "the checkpoint is truncated or damaged";
        let Some(rest) = checkpoint.strip_prefix(MAGIC) else {
            return Err(if MAGIC.starts_with(checkpoint) { DAMAGED } else { "these bytes are no checkpoint" }.into());
        };
        let (version, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(format!("the checkpoint has format version {version}, but only version {VERSION} can be read"));
        }
        let (written_for, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let (rest, checksum) = rest.split_last_chunk().ok_or(DAMAGED)?;
        if u64::from_le_bytes(*checksum) != hash(&checkpoint[..checkpoint.len() - checksum.len()]) {
            return Err(DAMAGED.into());
        }
        if u64::from_le_bytes(*written_for) != fingerprint {
            return Err("the checkpoint is of another plan: a step, a column, a type or a duration differs".into());
        }
        let mut loader = Self(rest);
        state(&mut loader).filter(|()| loader.0.is_empty()).ok_or_else(|| DAMAGED.into())
    }

    pub fn number<T: TryFrom<i128>>(&mut self) -> Option<T> {
        let length = 1 + self.0.iter().take(19).position(|byte| byte & 0x80 == 0)?;
        let zigzag = self.0.split_off(..length)?.iter().rfold(0, |all, byte| all << 7 | u128::from(byte & 0x7f));
        T::try_from((zigzag >> 1) as i128 ^ -((zigzag & 1) as i128)).ok()
    }

    pub fn flag(&mut self) -> Option<bool> {
        self.number::<u8>().map(|flag| flag != 0)
    }

    pub fn float(&mut self) -> Option<f64> {
        self.number().map(f64::from_bits)
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length: usize = self.number()?;
        self.0.split_off(..length)
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number::<usize>()?).map(|_| item(self)).collect()
    }

    pub fn batch(&mut self, fields: &[Field]) -> Option<Batch> {
        Some(generate::batch(fields, &self.list(|loader| loader.cells(fields))?))
    }

    fn cells(&mut self, fields: &[Field]) -> Option<Vec<Datum>> {
        fields.iter().map(|field| self.cell(&field.ty)).collect()
    }

    fn cell(&mut self, ty: &Type) -> Option<Datum> {
        if !self.flag()? {
            return Some(Datum::Null);
        }
        Some(match &ty.kind {
            Kind::F32 | Kind::F64 => Datum::Float(self.float()?),
            Kind::String => Datum::text(str::from_utf8(self.bytes()?).ok()?),
            Kind::Bytes => Datum::Bytes(self.bytes()?.into()),
            Kind::List(item) | Kind::Map(item) => Datum::Parts(self.list(|loader| loader.cell(item))?.into()),
            Kind::Struct(inner) => Datum::Parts(self.cells(&inner.fields)?.into()),
            _ => Datum::Whole(self.number()?),
        })
    }
}

/// The bytes of a key, which a checkpoint holds as they are.
pub type Key = Rc<[u8]>;

/// The key of each row of a batch. Equal keys have equal bytes.
pub struct Keys {
    bytes: Vec<u8>,
    /// Where each starts, and then where the last ends.
    bounds: Vec<usize>,
}

impl Keys {
    pub fn new(fields: &[Field], batch: &Batch, columns: &[usize]) -> Self {
        let arrays: Vec<_> = columns.iter().map(|&column| keys::canonical(&batch.columns[column])).collect();
        let readers: Vec<_> =
            arrays.iter().zip(columns).map(|(array, &column)| Reader::new(array, &fields[column].ty)).collect();
        let (mut saver, mut bounds) = (Saver::default(), vec![0]);
        for row in 0..batch.rows {
            readers.iter().for_each(|column| saver.cell(column, row));
            bounds.push(saver.0.len());
        }
        Self { bytes: saver.0, bounds }
    }

    pub fn of(&self, row: usize) -> &[u8] {
        &self.bytes[self.bounds[row]..self.bounds[row + 1]]
    }
}

/// State that can be written to a checkpoint.
pub trait Durable {
    fn save(&self, saver: &mut Saver);

    /// Takes on what `save` wrote. The state is new.
    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()>;
}

impl Durable for u32 {
    fn save(&self, saver: &mut Saver) {
        saver.number(*self);
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        loader.number().map(|number| *self = number)
    }
}
