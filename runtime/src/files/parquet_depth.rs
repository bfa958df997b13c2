//! How deep a Parquet schema is. The library builds it recursively, and a deep one would overflow the stack.
//!
//! The footer is in Thrift's compact form. Its field 2 lists the schema's nodes, parents first, and a node's field 5
//! says how many children it has.

use parquet::file::reader::ChunkReader;

const INT: u8 = 5;
const LIST: u8 = 9;

/// The most groups that are open at once, the root included. `None` if the footer is damaged.
pub fn depth(file: &impl ChunkReader) -> Option<usize> {
    let end = file.len().checked_sub(8)?;
    let length = u32::from_le_bytes(*file.get_bytes(end, 4).ok()?.first_chunk()?);
    let footer = file.get_bytes(end.checked_sub(length.into())?, length as usize).ok()?;
    let mut thrift = Thrift(&footer);
    thrift.seek(&mut 0, (2, LIST), 0)?.then_some(())?;
    let nodes = match thrift.byte()? >> 4 {
        15 => thrift.varint()?,
        few => few.into(),
    };
    // How many children each open group has yet to get.
    let (mut open, mut deepest) = (Vec::<u64>::new(), 0);
    for _ in 0..nodes {
        let (mut field, mut children) = (0, 0);
        while thrift.seek(&mut field, (5, INT), 0)? {
            children = thrift.varint()? >> 1;
        }
        open.last_mut().into_iter().for_each(|left| *left -= 1);
        open.push(children);
        deepest = deepest.max(open.len() - 1);
        while open.pop_if(|left| *left == 0).is_some() {}
    }
    Some(deepest)
}

struct Thrift<'a>(&'a [u8]);

impl Thrift<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn varint(&mut self) -> Option<u64> {
        let mut bits = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            bits |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(bits);
            }
        }
        None
    }

    /// Skips a struct's fields up to the value of the one with the `wanted` number and type, or else to its end.
    fn seek(&mut self, field: &mut u64, wanted: (u64, u8), nesting: usize) -> Option<bool> {
        while let header @ 1.. = self.byte()? {
            *field = if header < 16 { self.varint()? >> 1 } else { field.saturating_add((header >> 4).into()) };
            let bytes = match header & 15 {
                kind if (*field, kind) == wanted => return Some(true),
                1 | 2 => 0,
                3 => 1,
                4..=6 => self.varint().map(|_| 0)?,
                7 => 8,
                8 => self.varint()? as usize,
                12 if nesting < 8 => self.seek(&mut 0, (0, 0), nesting + 1).map(|_| 0)?,
                _ => return None,
            };
            self.0.split_off(..bytes)?;
        }
        Some(false)
    }
}
