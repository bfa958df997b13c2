//! Arrow IPC, as a file or a stream. Messages are framed here: Arrow's readers take a stream that was cut between two
//! batches for a whole one, and allocate whatever size a damaged message states.

use std::io::{BufReader, Read, Write};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::reader::FileDecoder;
use arrow_ipc::writer::FileWriter;
use arrow_ipc::{Block, MessageHeader, MetadataVersion};
use arrow_schema::ArrowError;

use super::decode::{self, Choose, Decoded, Problem, Stretch, count, damaged, read_block};
use super::runs::{self, RUN_BYTES, Run, Store};
use super::{Origin, Sink};
use crate::columns::{Field, Unfit, exchange};

const MAGIC: &[u8] = b"ARROW1";
/// Stands before the length of each message, except in the oldest files.
const CONTINUATION: [u8; 4] = [0xff; 4];

pub fn read(origin: &Origin, choose: Choose, parts: usize) -> Decoded<Vec<Stretch>> {
    let (mut input, mut start) = (origin.from(0)?, Vec::new());
    read_block(&mut input, MAGIC.len(), &mut start)?;
    match origin.size() {
        _ if start != MAGIC => stream(BufReader::new(std::io::Cursor::new(start).chain(input)), choose),
        Some(size) => file(origin, size, choose, parts),
        None => read(&decode::in_memory(start, &mut input)?, choose, parts),
    }
}

fn stream(mut input: impl Read + Send + 'static, choose: Choose) -> Decoded<Vec<Stretch>> {
    let first = Message::next(&mut input)?.ok_or_else(lacks("a schema"))?;
    let header = first.header()?;
    let mut decoder = decoder(header.header_as_schema(), header.version(), choose)?;
    let mut next = move || -> Decoded<_> {
        while let Some(message) = Message::next(&mut input)? {
            if message.header()?.header_type() != MessageHeader::DictionaryBatch {
                return message.batch(&mut input, &decoder).map(Some);
            }
            message.dictionary(&mut input, &mut decoder)?;
        }
        if input.read(&mut [0])? > 0 { damaged("more follows the end of the stream") } else { Ok(None) }
    };
    Ok(vec![Stretch { rows_before: 0, rows: None, batches: Box::new(std::iter::from_fn(move || next().transpose())) }])
}

fn file(origin: &Origin, size: u64, choose: Choose, parts: usize) -> Decoded<Vec<Stretch>> {
    let (mut end, mut footer) = ([0; 10], Vec::new());
    let footer_end = size.saturating_sub(end.len() as u64);
    origin.from(footer_end)?.read_exact(&mut end)?;
    let footer_bytes = arrow_ipc::reader::read_footer_length(end)?;
    read_block(&mut origin.from(footer_end.saturating_sub(footer_bytes as u64))?, footer_bytes, &mut footer)?;
    let footer = arrow_ipc::root_as_footer(&footer).or_else(|error| damaged(error.to_string()))?;
    let mut decoder = decoder(footer.schema(), footer.version(), choose)?;
    for block in footer.dictionaries().iter().flatten() {
        let (message, mut input) = Message::at(origin, block)?;
        message.dictionary(&mut input, &mut decoder)?;
    }
    let blocks: Vec<Block> = footer.recordBatches().ok_or_else(lacks("a list of batches"))?.iter().copied().collect();
    let rows = blocks.iter().map(|block| count(Message::at(origin, block)?.0.layout()?.length()));
    let rows = rows.collect::<Decoded<Vec<_>>>()?;
    let shared = Arc::new((origin.clone(), decoder, blocks));
    let batch = move |index: usize| {
        let (origin, decoder, blocks) = &*shared;
        let (message, mut input) = Message::at(origin, &blocks[index])?;
        message.batch(&mut input, decoder)
    };
    Ok(decode::stretches(&rows, parts, |blocks: Range<usize>| Ok(blocks.map(batch))))
}

fn decoder(schema: Option<arrow_ipc::Schema>, version: MetadataVersion, choose: Choose) -> Decoded<FileDecoder> {
    let schema = schema.ok_or_else(lacks("a schema"))?;
    if !schema.endianness().equals_to_target_endianness() {
        return Err(Problem::Other("it was written with another byte order".into()));
    }
    if schema.fields().iter().flatten().any(|field| depth(field) > super::MOST_NESTING) {
        return Err(decode::too_deep());
    }
    let schema = arrow_ipc::convert::fb_to_schema(schema);
    let chosen = choose(schema.fields())?;
    Ok(FileDecoder::new(Arc::new(schema), version).with_projection(chosen))
}

fn depth(field: arrow_ipc::Field) -> usize {
    field.children().iter().flatten().map(|child| depth(child) + 1).max().unwrap_or(0)
}

fn lacks(what: &str) -> impl FnOnce() -> Problem {
    move || Problem::Damaged(format!("it lacks {what}"))
}

/// The bytes of a message up to its body.
struct Message(Vec<u8>);

impl Message {
    /// There is none at the mark that ends a stream.
    fn next(input: &mut dyn Read) -> Decoded<Option<Self>> {
        let mut length = [0; 4];
        input.read_exact(&mut length)?;
        if length == CONTINUATION {
            input.read_exact(&mut length)?;
        }
        let mut bytes = [CONTINUATION, length].concat();
        read_block(input, count(i32::from_le_bytes(length))?, &mut bytes)?;
        Ok((length != [0; 4]).then_some(Self(bytes)))
    }

    /// The message of a file's `block`, and the input that its body comes from.
    fn at(origin: &Origin, block: &Block) -> Decoded<(Self, Box<dyn Read + Send>)> {
        let mut input = origin.from(count(block.offset())? as u64)?;
        Ok((Self::next(&mut input)?.ok_or_else(lacks("a batch that it lists"))?, input))
    }

    fn header(&self) -> Decoded<arrow_ipc::Message<'_>> {
        arrow_ipc::root_as_message(&self.0[8..]).or_else(|error| damaged(error.to_string()))
    }

    fn layout(&self) -> Decoded<arrow_ipc::RecordBatch<'_>> {
        let header = self.header()?;
        let layout = header.header_as_record_batch().or_else(|| header.header_as_dictionary_batch()?.data());
        layout.ok_or_else(lacks("a batch where one is due"))
    }

    fn with_body(mut self, input: &mut dyn Read) -> Decoded<(Block, Buffer)> {
        let (start, length) = (self.0.len(), self.header()?.bodyLength());
        read_block(input, count(length)?, &mut self.0)?;
        let layout = self.layout()?;
        let mut decompressed = 0;
        for buffer in layout.buffers().iter().flatten().filter(|_| layout.compression().is_some()) {
            let bytes = self.0[start..].get(count(buffer.offset())?..).filter(|_| buffer.length() > 0);
            let stated = bytes.and_then(<[u8]>::first_chunk).map_or(0, |stated| i64::from_le_bytes(*stated));
            decompressed += decode::within_limit(count(stated.max(0))?)?;
        }
        decode::within_limit(decompressed)?;
        Ok((Block::new(0, start as i32, length), Buffer::from_vec(self.0)))
    }

    fn batch(self, input: &mut dyn Read, decoder: &FileDecoder) -> Decoded<RecordBatch> {
        let (block, bytes) = self.with_body(input)?;
        decoder.read_record_batch(&block, &bytes)?.ok_or_else(lacks("a batch where one is due"))
    }

    fn dictionary(self, input: &mut dyn Read, decoder: &mut FileDecoder) -> Decoded<()> {
        let (block, bytes) = self.with_body(input)?;
        Ok(decoder.read_dictionary(&block, &bytes)?)
    }
}

pub fn sink<'a>(fields: &[Field], out: Box<dyn Write + Send + 'a>) -> Result<Box<dyn Sink + 'a>, Unfit> {
    let file = FileWriter::try_new(out, &exchange::schema(fields)).map_err(unwritten)?;
    let fields = fields.to_vec();
    let encode = move |run: &Run| run.batches.iter().map(|batch| exchange::export(&fields, batch)).collect();
    Ok(runs::sink(RUN_BYTES, encode, file))
}

impl<W: Write + Send> Store<Vec<RecordBatch>> for FileWriter<W> {
    fn put(&mut self, batches: Vec<RecordBatch>) -> Result<(), Unfit> {
        batches.iter().try_for_each(|batch| self.write(batch)).map_err(unwritten)
    }

    fn finish(mut self) -> Result<(), Unfit> {
        Self::finish(&mut self).map_err(unwritten)
    }
}

fn unwritten(error: ArrowError) -> Unfit {
    Unfit(match error {
        ArrowError::IoError(_, cause) => cause.to_string(),
        other => other.to_string(),
    })
}
