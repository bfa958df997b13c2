//! Avro container files. Arrow's reader takes a file that was cut within a block for a shorter table, and never
//! returns from a block whose count is too low, so the format is decoded here.

mod column;
mod records;
mod schema;
mod write;

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
pub use records::Records;
pub use write::sink;

use self::column::{Column, Input};
use self::schema::Schema;
use super::Origin;
use super::decode::{self, Choose, Decoded, MOST_BLOCK_BYTES, Problem, Stretch, count, damaged, read_block};
use crate::columns::exchange::quoted;
use crate::engine::Settings;

const MAGIC: &[u8; 4] = b"Obj\x01";

/// Ends the header and each block.
type Marker = [u8; 16];

#[derive(Clone, Copy)]
enum Codec {
    None,
    Deflate,
    Snappy,
    Zstandard,
}

struct Header {
    row: Schema,
    codec: Codec,
    marker: Marker,
    /// The columns to decode, in order.
    chosen: Vec<usize>,
}

pub fn read(origin: &Origin, choose: Choose, parts: usize) -> Decoded<Vec<Stretch>> {
    // `Take` counts the bytes that are read.
    let mut input = BufReader::new(origin.from(0)?).take(u64::MAX);
    let header = Arc::new(Header::read(&mut input, choose)?);
    let Some(size) = origin.size().filter(|_| parts > 1) else {
        return Ok(vec![Stretch { rows_before: 0, rows: None, batches: Box::new(batches(header, input)) }]);
    };
    let (mut starts, mut rows) = (vec![u64::MAX - input.limit()], Vec::new());
    let mut input = input.into_inner();
    while let Some(&start) = starts.last().filter(|&&start| start < size) {
        let mut counted = input.take(u64::MAX);
        rows.push(count(long(&mut counted)?)?);
        let bytes = decode::within_limit(count(long(&mut counted)?)?)?;
        let marker_start = start + (u64::MAX - counted.limit()) + bytes as u64;
        input = BufReader::with_capacity(64, origin.from(marker_start)?);
        header.end_block(&mut input)?;
        starts.push(marker_start + size_of::<Marker>() as u64);
    }
    let (origin, starts) = (origin.clone(), Arc::new(starts));
    Ok(decode::stretches(&rows, parts, move |blocks: Range<usize>| {
        let (start, end) = (starts[blocks.start], starts[blocks.end]);
        Ok(batches(header, BufReader::new(origin.from(start)?.take(end - start))))
    }))
}

fn batches(header: Arc<Header>, mut input: impl BufRead) -> impl Iterator<Item = Decoded<RecordBatch>> {
    std::iter::from_fn(move || header.batch(&mut input).transpose())
}

impl Header {
    fn read(input: &mut impl Read, choose: Choose) -> Decoded<Self> {
        let (mut magic, mut marker) = ([0; 4], Marker::default());
        input.read_exact(&mut magic)?;
        if magic != *MAGIC {
            return damaged("it does not start with `Obj`");
        }
        let (mut schema, mut codec) = (Vec::new(), b"null".to_vec());
        while let entries @ (..=-1 | 1..) = long(input)? {
            if entries < 0 {
                long(input)?;
            }
            for _ in 0..entries.unsigned_abs() {
                match (&bytes(input)?[..], bytes(input)?) {
                    (b"avro.schema", value) => schema = value,
                    (b"avro.codec", value) => codec = value,
                    _ => {}
                }
            }
        }
        input.read_exact(&mut marker)?;
        let row = Schema::of_row(&schema)?;
        Ok(Self { chosen: choose(&row.fields())?, row, codec: Codec::named(&codec)?, marker })
    }

    fn end_block(&self, input: &mut impl Read) -> Decoded<()> {
        let mut marker = Marker::default();
        input.read_exact(&mut marker)?;
        if marker == self.marker { Ok(()) } else { damaged("a block does not end in the file's marker") }
    }

    /// The next few whole blocks.
    fn batch(&self, input: &mut impl BufRead) -> Decoded<Option<RecordBatch>> {
        const ENOUGH_BYTES: usize = 8 << 20;
        let (mut read, mut size) = (Rows::new(&self.row, &self.chosen), 0);
        while read.count < Settings::default().batch_rows / 2 && size < ENOUGH_BYTES && !input.fill_buf()?.is_empty() {
            let stated = count(long(input)?)?;
            let block = bytes(input)?;
            self.end_block(input)?;
            let block = self.codec.decompress(block)?;
            let mut cells = Input::new(&block);
            for _ in 0..cells.repeats(stated)? {
                read.push(&mut cells)?;
            }
            if !cells.is_empty() {
                return damaged("a block holds more than its rows");
            }
            size += block.len();
        }
        (read.count > 0).then(|| read.finish()).transpose()
    }
}

/// A growing batch of the `chosen` fields of `row`.
struct Rows<'a> {
    row: &'a Schema,
    chosen: &'a [usize],
    columns: Vec<Option<Column<'a>>>,
    count: usize,
}

impl<'a> Rows<'a> {
    fn new(row: &'a Schema, chosen: &'a [usize]) -> Self {
        let column = |(index, (_, schema)): (_, &'a (_, _))| chosen.contains(&index).then(|| Column::new(schema));
        Self { row, chosen, columns: row.children.iter().enumerate().map(column).collect(), count: 0 }
    }

    #[inline]
    fn push(&mut self, cells: &mut Input<'_>) -> Decoded<()> {
        for (column, (_, schema)) in self.columns.iter_mut().zip(&self.row.children) {
            match column {
                Some(column) => column.push(cells)?,
                None => cells.skip(schema)?,
            }
        }
        self.count += 1;
        Ok(())
    }

    fn finish(self) -> Decoded<RecordBatch> {
        let schema = Arc::new(arrow_schema::Schema::new(self.row.fields()).project(self.chosen)?);
        let columns = self.columns.into_iter().flatten().map(Column::finish).collect::<Decoded<_>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(self.count));
        Ok(RecordBatch::try_new_with_options(schema, columns, &options)?)
    }
}

impl Codec {
    fn named(name: &[u8]) -> Decoded<Self> {
        Ok(match name {
            b"null" => Self::None,
            b"deflate" => Self::Deflate,
            b"snappy" => Self::Snappy,
            b"zstandard" => Self::Zstandard,
            _ => {
                let name = quoted(&String::from_utf8_lossy(name));
                return Err(Problem::Other(format!("the codec {name} is not read; use Snappy, deflate or Zstandard")));
            }
        })
    }

    fn decompress(self, block: Vec<u8>) -> Decoded<Vec<u8>> {
        fn all(decoder: impl Read) -> Decoded<Vec<u8>> {
            let mut plain = Vec::new();
            let read = decoder.take(MOST_BLOCK_BYTES as u64 + 1).read_to_end(&mut plain);
            decode::within_limit(read.or_else(|error| damaged(error.to_string()))?).map(|_| plain)
        }
        let broken = |error: snap::Error| Problem::Damaged(error.to_string());
        match self {
            Self::None => Ok(block),
            Self::Deflate => all(flate2::bufread::DeflateDecoder::new(&block[..])),
            Self::Zstandard => all(zstd::Decoder::with_buffer(&block[..])?),
            Self::Snappy => {
                let Some((packed, sum)) = block.split_last_chunk() else { return damaged("a block has no checksum") };
                decode::within_limit(snap::raw::decompress_len(packed).map_err(broken)?)?;
                let plain = snap::raw::Decoder::new().decompress_vec(packed).map_err(broken)?;
                if crc32fast::hash(&plain).to_be_bytes() == *sum { Ok(plain) } else { damaged("a checksum is wrong") }
            }
        }
    }
}

/// A number in Avro's zigzag form, from the bytes that `next` gives.
#[inline]
fn zigzag(mut next: impl FnMut() -> Decoded<u8>) -> Decoded<i64> {
    let (mut bits, mut shift) = (0_u64, 0);
    loop {
        let byte = next()?;
        if shift == 63 && byte > 1 {
            return damaged("a number has more than 64 bits");
        }
        bits |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok((bits >> 1).cast_signed() ^ -(bits & 1).cast_signed());
        }
        shift += 7;
    }
}

fn long(input: &mut impl Read) -> Decoded<i64> {
    let mut byte = [0];
    zigzag(|| Ok(input.read_exact(&mut byte).map(|()| byte[0])?))
}

fn bytes(input: &mut impl Read) -> Decoded<Vec<u8>> {
    let (length, mut bytes) = (count(long(input)?)?, Vec::new());
    read_block(input, length, &mut bytes).map(|()| bytes)
}
