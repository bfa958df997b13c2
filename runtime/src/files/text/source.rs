//! A file's bytes as blocks of UTF-8, from its start or from a cut.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::Mutex;

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::fault::{Fault, line_breaks};
use super::{MOST_RECORD_BYTES, Options};
use crate::columns::Unfit;
use crate::files::Origin;

/// Small enough to stay in a core's cache between being read, checked and split.
const BLOCK_BYTES: usize = 256 << 10;
/// What the encoding is told from.
const SAMPLE_BYTES: usize = 64 << 10;
/// How much of a pipe is kept, so that it can be read again.
const KEPT_BYTES: usize = 4 << 20;

/// Tips a close guess to Windows-1252. Without it, a lone `£5` is taken for `Ł5`.
const WESTERN_DOMAIN: &[u8] = b"uk";

type Stream = Box<dyn Read + Send>;

pub struct Source {
    pub name: String,
    store: Store,
    gzip: bool,
    encoding: &'static Encoding,
    /// Where the text starts: after the byte order mark of UTF-8.
    pub start: u64,
}

enum Store {
    File { path: PathBuf, length: u64 },
    Memory(Bytes),
    Pipe { kept: Bytes, rest: Mutex<Option<Stream>> },
}

/// Stands for the rest of a pipe, so that the end of what was kept is not taken for the end of the text.
struct OutOfReach;

impl Read for OutOfReach {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(format!("only the first {} MiB of a pipe can be read twice", KEPT_BYTES >> 20)))
    }
}

fn first_bytes(stream: &mut dyn Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Store {
    fn new(origin: &Origin) -> io::Result<Self> {
        let mut pipe: Stream = match origin {
            Origin::Memory(bytes) => return Ok(Self::Memory(bytes.clone())),
            Origin::Stdin => Box::new(io::stdin()),
            Origin::Path(path) => {
                let file = File::open(path)?;
                let facts = file.metadata()?;
                if facts.is_file() {
                    return Ok(Self::File { path: path.clone(), length: facts.len() });
                }
                Box::new(file)
            }
        };
        let kept = Bytes::from(first_bytes(&mut pipe, KEPT_BYTES)?);
        Ok(if kept.len() < KEPT_BYTES { Self::Memory(kept) } else { Self::Pipe { kept, rest: Mutex::new(Some(pipe)) } })
    }

    /// Only one reader of a pipe can be `consuming`, and go past what was kept.
    fn open(&self, offset: u64, consuming: bool) -> io::Result<Stream> {
        let from = |bytes: &Bytes| Cursor::new(bytes.slice(bytes.len().min(offset as usize)..));
        Ok(match self {
            Self::File { path, .. } => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(offset))?;
                Box::new(file)
            }
            Self::Memory(bytes) => Box::new(from(bytes)),
            Self::Pipe { kept, rest } => {
                let rest = consuming.then(|| rest.lock().ok()?.take()).flatten();
                Box::new(from(kept).chain(rest.unwrap_or_else(|| Box::new(OutOfReach))))
            }
        })
    }
}

impl Source {
    pub fn new(origin: &Origin, options: &Options) -> Result<Self, Unfit> {
        let name = origin.to_string();
        let open = || {
            let store = Store::new(origin)?;
            let named = matches!(origin, Origin::Path(path) if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz")));
            let gzip = named || first_bytes(&mut store.open(0, false)?, 2)? == [0x1f, 0x8b];
            let source = Self { name: name.clone(), store, gzip, encoding: UTF_8, start: 0 };
            let sample = first_bytes(&mut source.unzipped(0, false)?, SAMPLE_BYTES)?;
            let (encoding, mark) = Encoding::for_bom(&sample).unwrap_or_else(|| {
                let guess = || {
                    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                    // Told of the end, it would take UTF-8 that is cut inside a character for another encoding.
                    detector.feed(&sample, false);
                    detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow)
                };
                (options.encoding.unwrap_or_else(guess), 0)
            });
            Ok(Self { encoding, start: if encoding == UTF_8 { mark as u64 } else { 0 }, ..source })
        };
        open().map_err(|error| unreadable(&name, &error))
    }

    /// The length of the text, if reading can start anywhere in it.
    pub fn length(&self) -> Option<u64> {
        match &self.store {
            _ if self.gzip || self.encoding != UTF_8 => None,
            Store::File { length, .. } => Some(*length),
            Store::Memory(bytes) => Some(bytes.len() as u64),
            Store::Pipe { .. } => None,
        }
    }

    pub fn is_pipe(&self) -> bool {
        matches!(self.store, Store::Pipe { .. })
    }

    fn unzipped(&self, offset: u64, consuming: bool) -> io::Result<Stream> {
        if self.gzip {
            Ok(Box::new(MultiGzDecoder::new(self.store.open(0, consuming)?)))
        } else {
            self.store.open(offset, consuming)
        }
    }

    /// The text from `offset` on, as UTF-8 that is not yet checked.
    pub fn text(&self, offset: u64, consuming: bool) -> io::Result<Stream> {
        if self.length().is_some() {
            return self.store.open(offset, consuming);
        }
        let mut stream = self.unzipped(0, consuming)?;
        if self.encoding != UTF_8 {
            stream = Box::new(DecodeReaderBytesBuilder::new().encoding(Some(self.encoding)).build(stream));
        }
        io::copy(&mut stream.by_ref().take(offset), &mut io::sink())?;
        Ok(stream)
    }

    fn lines_before(&self, offset: u64, newline: u8) -> io::Result<usize> {
        let mut text = BufReader::with_capacity(BLOCK_BYTES, self.text(0, false)?.take(offset));
        let mut lines = 0;
        while let block @ [_, ..] = text.fill_buf()? {
            let length = block.len();
            lines += line_breaks(block, newline);
            text.consume(length);
        }
        Ok(lines)
    }
}

pub fn unreadable(file: &str, error: &io::Error) -> Unfit {
    Unfit(match error.kind() {
        io::ErrorKind::UnexpectedEof => format!("{file}: the compressed file is cut short ({error})"),
        _ => format!("{file}: cannot be read: {error}"),
    })
}

/// Text that starts where a record does.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub text: &'a str,
    /// Whether the file ends where the text does.
    pub last: bool,
    /// Records that start here or later belong to the next part.
    pub stop: usize,
}

/// Moves through the records that start in a range of a source.
pub struct Window {
    stream: Stream,
    pending: Vec<u8>,
    newline: u8,
    start: u64,
    /// Where the pending bytes start.
    pub offset: u64,
    end: u64,
    /// Line breaks between `start` and `offset`. Those before `start` are counted only for an error.
    lines: usize,
    exhausted: bool,
}

impl Window {
    pub fn new(source: &Source, range: std::ops::Range<u64>, newline: u8, consuming: bool) -> Result<Self, Unfit> {
        let (start, end) = (range.start, range.end);
        let stream = source.text(start, consuming).map_err(|error| unreadable(&source.name, &error))?;
        Ok(Self { stream, pending: Vec::new(), newline, start, offset: start, end, lines: 0, exhausted: false })
    }

    pub fn is_finished(&self) -> bool {
        self.exhausted || self.offset >= self.end
    }

    /// Gives the next block to `take`, which says how many bytes the whole records in it have. The rest come again.
    pub fn advance(
        &mut self,
        source: &Source,
        take: impl FnOnce(Block<'_>) -> Result<usize, Fault>,
    ) -> Result<(), Unfit> {
        // Doubling keeps the work on a long record linear.
        let wanted = BLOCK_BYTES.max(self.pending.len());
        self.pending.reserve(wanted);
        let read = self.stream.by_ref().take(wanted as u64).read_to_end(&mut self.pending);
        let last = read.map_err(|error| unreadable(&source.name, &error))? < wanted;
        let (text, broken) = readable(&self.pending, last, source.encoding);
        let stop = usize::try_from(self.end - self.offset).unwrap_or(usize::MAX);
        let outcome = take(Block { text, last: last && !broken, stop: stop.min(text.len()) }).and_then(|taken| match () {
            () if taken >= stop => Ok(taken),
            () if text.len() - taken > MOST_RECORD_BYTES + 1 => Err(Fault::too_long().after(&text[..taken], self.newline)),
            () if broken => {
                let cause = format!(
                    "the text is not valid {}; if it is not cut short, name its encoding with the option `encoding`, such as \
                     `encoding: \"windows-1252\"`",
                    source.encoding.name()
                );
                Err(Fault::new(cause).after(text, self.newline))
            }
            () => Ok(taken),
        });
        let taken = outcome.map_err(|fault| match source.lines_before(self.start, self.newline) {
            Ok(before) => fault.below(before + self.lines).in_file(&source.name),
            Err(error) => unreadable(&source.name, &error),
        })?;
        self.lines += line_breaks(&self.pending[..taken], self.newline);
        self.pending.drain(..taken);
        self.offset += taken as u64;
        self.exhausted = last;
        Ok(())
    }
}

/// The text that `bytes` start with, and whether what follows it can never be text.
fn readable<'a>(bytes: &'a [u8], last: bool, encoding: &'static Encoding) -> (&'a str, bool) {
    let (text, broken) = simdutf8::compat::from_utf8(bytes).map(|text| (text, false)).unwrap_or_else(|error| {
        (str::from_utf8(&bytes[..error.valid_up_to()]).unwrap_or_default(), last || error.error_len().is_some())
    });
    // The decoder writes this character for bytes that mean nothing.
    match (encoding != UTF_8).then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
        Some(end) => (&text[..end], true),
        None => (text, broken),
    }
}
