//! Finds the cells of CSV and TSV records.
//!
//! `csv-core` does not tell `""` from an empty cell, and accepts a quote that is never closed, so it cannot serve.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memrchr};

use super::fault::Fault;
use super::marks::Marks;
use super::source::Block;
use super::{MOST_CELLS, MOST_RECORD_BYTES, unpadded};

#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    /// `\n`, with or without `\r` before it, or else `\r` alone.
    pub newline: u8,
    pub quotes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Bare,
    Quoted,
    /// Quoted, with doubled quotes inside.
    Escaped,
}

/// Where a cell's text is in its block.
#[derive(Clone, Copy)]
pub struct Cell {
    pub start: usize,
    end: usize,
    form: Form,
}

impl Cell {
    #[inline]
    pub fn is_quoted(self) -> bool {
        self.form != Form::Bare
    }

    /// As it stands between its quotes or separators.
    #[inline(always)]
    pub fn raw(self, block: &str) -> &str {
        &block[self.start..self.end]
    }

    #[inline]
    pub fn is_blank(self, block: &str) -> bool {
        !self.is_quoted() && unpadded(self.raw(block)).is_empty()
    }

    /// `scratch` holds the text if the block does not.
    #[inline(always)]
    pub fn text<'a>(self, block: &'a str, scratch: &'a mut String) -> &'a str {
        if self.form == Form::Escaped { unescaped(self.raw(block), scratch) } else { self.raw(block) }
    }

    /// The cell as a column's name.
    pub fn name(self, block: &str) -> Cow<'_, str> {
        match self.form {
            Form::Bare => unpadded(self.raw(block)).into(),
            _ => self.text(block, &mut String::new()).to_owned().into(),
        }
    }
}

fn unescaped<'a>(raw: &str, scratch: &'a mut String) -> &'a str {
    scratch.clear();
    scratch.extend(raw.split("\"\"").flat_map(|piece| ["\"", piece]).skip(1));
    scratch
}

/// The records of one block.
pub struct Splitter<'a> {
    block: Block<'a>,
    dialect: Dialect,
    /// Where the next record starts.
    pub position: usize,
    marks: Marks<'a>,
}

impl<'a> Splitter<'a> {
    pub fn new(block: Block<'a>, dialect: Dialect) -> Self {
        let Dialect { separator, newline, quotes } = dialect;
        let marks = Marks::new(block.text.as_bytes(), [separator, newline, if quotes { b'"' } else { newline }]);
        Self { block, dialect, position: 0, marks }
    }

    /// Goes on from `position`, where a record starts.
    pub fn jump(&mut self, position: usize) {
        self.position = position;
        self.marks.jump(position);
    }

    /// Puts the next record in `cells`, if the block has another whole one.
    #[inline]
    pub fn next_record(&mut self, cells: &mut Vec<Cell>) -> Result<bool, Fault> {
        if self.position >= self.block.stop {
            return Ok(false);
        }
        let bytes = self.block.text.as_bytes();
        cells.clear();
        let mut start = self.position;
        let end = loop {
            let Some(mark) = self.marks.next() else {
                if !self.block.last {
                    return Ok(false);
                }
                cells.push(self.last_cell(start, bytes.len()));
                break bytes.len();
            };
            let end = if bytes[mark] == self.dialect.separator {
                cells.push(Cell { start, end: mark, form: Form::Bare });
                mark
            } else if bytes[mark] == self.dialect.newline {
                cells.push(self.last_cell(start, mark));
                break mark;
            } else {
                let Some((cell, end)) = self.cell_with_quote(start, mark)? else { return Ok(false) };
                cells.push(cell);
                self.marks.jump(bytes.len().min(end + 1));
                if bytes.get(end) != Some(&self.dialect.separator) {
                    break end;
                }
                end
            };
            if cells.len() == MOST_CELLS {
                return Err(
                    self.at(start, Fault::new(format!("the row has more than the limit of {MOST_CELLS} cells")))
                );
            }
            start = end + 1;
        };
        if end - self.position > MOST_RECORD_BYTES {
            return Err(self.at(self.position, Fault::too_long()));
        }
        self.position = bytes.len().min(end + 1);
        Ok(true)
    }

    #[inline]
    fn last_cell(&self, start: usize, end: usize) -> Cell {
        let carriage_return = end > start && self.block.text.as_bytes()[end - 1] == b'\r';
        Cell { start, end: end - usize::from(carriage_return), form: Form::Bare }
    }

    /// The cell at `start`, whose first quote is at `open`, and where it ends. `None` if the block ends first.
    fn cell_with_quote(&self, start: usize, open: usize) -> Result<Option<(Cell, usize)>, Fault> {
        let (bytes, Dialect { separator, newline, .. }) = (self.block.text.as_bytes(), self.dialect);
        let as_text = || match memchr2(separator, newline, &bytes[open..]).map(|length| open + length) {
            Some(end) if bytes[end] == separator => Some((Cell { start, end, form: Form::Bare }, end)),
            end => end.or(self.block.last.then_some(bytes.len())).map(|end| (self.last_cell(start, end), end)),
        };
        if bytes[start..open].iter().any(|&byte| byte != b' ') {
            return Ok(as_text());
        }
        let refusal = |cause| {
            Err(self.at(open, Fault::new(format!("{cause}; if quotes are plain text here, give `quotes: false`"))))
        };
        let (mut close, mut form) = (open, Form::Quoted);
        loop {
            match memchr(b'"', &bytes[close + 1..]) {
                Some(length) => close += 1 + length,
                None if self.block.last => {
                    return refusal("a quote opens and never closes, as in a file that is cut short");
                }
                None => return Ok(None),
            }
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, form) = (close + 1, Form::Escaped);
        }
        let is_padding = |byte: &&u8| matches!(**byte, b' ' | b'\r') && **byte != separator && **byte != newline;
        let end = close + 1 + bytes[close + 1..].iter().take_while(is_padding).count();
        match bytes.get(end) {
            None if !self.block.last => Ok(None),
            // Few of the programs that write tabs quote anything.
            Some(&byte) if byte != separator && byte != newline && separator == b'\t' => Ok(as_text()),
            Some(&byte) if byte != separator && byte != newline => refusal("text follows the quote that closes a cell"),
            _ => Ok(Some((Cell { start: open + 1, end: close, form }, end))),
        }
    }

    /// Passes the block's whole records, and splits only those that have a quote.
    pub fn skim(&mut self, cells: &mut Vec<Cell>) -> Result<usize, Fault> {
        let bytes = &self.block.text.as_bytes()[..self.block.stop];
        while let Some(rest @ [_, ..]) = bytes.get(self.position..) {
            let plain = &rest[..memchr(b'"', rest).unwrap_or(rest.len())];
            if let Some(line_end) = memrchr(self.dialect.newline, plain) {
                self.jump(self.position + line_end + 1);
            }
            if !self.next_record(cells)? {
                break;
            }
        }
        Ok(self.position)
    }

    /// `fault`, placed at a position in the block.
    pub fn at(&self, position: usize, fault: Fault) -> Fault {
        fault.after(&self.block.text[..position], self.dialect.newline)
    }
}
