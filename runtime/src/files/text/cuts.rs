//! Cuts a file into parts that start where records do.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::source::{Source, Window, unreadable};
use super::split::{Dialect, Splitter};
use crate::columns::Unfit;

/// How far past an even share to look for a place to cut.
const REACH_BYTES: u64 = 1 << 20;

/// A part has the records that start between its cut and the next.
pub struct Cuts {
    /// Each is the start of a line.
    lines: Vec<u64>,
    /// Set if a line may start inside a quoted cell.
    quoting: Option<Dialect>,
    /// Where the first record starts, for as many parts as is known.
    records: Mutex<Vec<u64>>,
}

impl Cuts {
    /// At most `parts` parts of the text from `start`. With no `dialect`, it is JSON.
    pub fn new(source: &Source, start: u64, dialect: Option<Dialect>, parts: usize) -> Result<Self, Unfit> {
        let lines = lines(source, start, dialect, parts as u64).map_err(|error| unreadable(&source.name, &error))?;
        Ok(Self { lines, quoting: dialect.filter(|dialect| dialect.quotes), records: Mutex::new(vec![start]) })
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    /// Only what comes before a line tells whether it is inside quotes. So the parts share one quick pass over the
    /// file, which goes as far as the furthest of them needs.
    pub fn range(&self, part: usize, source: &Source) -> Result<Range<u64>, Unfit> {
        let end = self.lines.get(part + 1).copied().unwrap_or(u64::MAX);
        let Some(dialect) = self.quoting.filter(|_| part > 0) else { return Ok(self.lines[part]..end) };
        let mut cells = Vec::new();
        loop {
            let mut records = self.records.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(&start) = records.get(part) {
                return Ok(start..end);
            }
            let mut window =
                Window::new(source, records[records.len() - 1]..self.lines[records.len()], dialect.newline, false)?;
            while !window.is_finished() {
                window.advance(source, |block| Splitter::new(block, dialect).skim(&mut cells))?;
            }
            records.push(window.offset);
        }
    }
}

fn lines(source: &Source, start: u64, dialect: Option<Dialect>, parts: u64) -> io::Result<Vec<u64>> {
    let mut cuts = vec![start];
    let Some(length) = source.length().filter(|_| parts > 1) else { return Ok(cuts) };
    let text_at = |offset| source.text(offset, false).map(|text| BufReader::new(text.take(REACH_BYTES)));
    // An array's items cannot be told from what is inside them, and the first part must see the first object.
    if dialect.is_none() && text_at(start)?.fill_buf()?.first() != Some(&b'{') {
        return Ok(cuts);
    }
    let share = length.saturating_sub(start).div_ceil(parts).max(1);
    for even in (1..parts).map(|part| start + part * share).take_while(|&even| even < length) {
        if even >= cuts[cuts.len() - 1]
            && let Some(skipped) = next_line(&mut text_at(even)?, dialect)?
            && even + skipped < length
        {
            cuts.push(even + skipped);
        }
    }
    Ok(cuts)
}

/// How far it is to the next line. In JSON it must have `}` before it and start with `{`, as happens inside no value.
fn next_line(text: &mut dyn BufRead, dialect: Option<Dialect>) -> io::Result<Option<u64>> {
    let newline = dialect.map_or(b'\n', |dialect| dialect.newline);
    let (mut line, mut skipped) = (Vec::new(), 0);
    loop {
        line.clear();
        skipped += text.read_until(newline, &mut line)? as u64;
        if line.last() != Some(&newline) {
            return Ok(None);
        }
        if dialect.is_some() || (line.trim_ascii_end().ends_with(b"}") && text.fill_buf()?.starts_with(b"{")) {
            return Ok(Some(skipped));
        }
    }
}
