//! Reads the parts of a text file, batch by batch.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::column::{Column, Context, Survey};
use super::convention::Convention;
use super::cuts::Cuts;
use super::delimited;
use super::layout::Layout;
use super::objects::{Keys, Objects};
use super::source::{Source, Window};
use crate::columns::{Batch, Builder, Field, Rounding, Unfit};
use crate::files::{Format, Options, Origin, Part};

/// A batch ends with the block that brings it to either of these.
const BATCH_ROWS: usize = 8192;
const BATCH_BYTES: u64 = 4 << 20;

/// The `wanted` ones of `fields` from a file in one of the four text formats, in at most `parts` parts.
pub fn read(
    origin: &Origin,
    format: Format,
    fields: &[Field],
    wanted: &[usize],
    options: &Options,
    parts: usize,
) -> Result<Vec<Part>, Unfit> {
    let source = Source::new(origin, &options.text)?;
    let columns = Column::all(fields, "", &options.text);
    let (records, start, dialect) = match format {
        Format::Csv | Format::Tsv => {
            let layout =
                Layout::find(&source, if format == Format::Csv { b',' } else { b'\t' }, &columns, wanted, options)?;
            let (start, dialect) = (layout.start, layout.dialect);
            (Records::Delimited(layout), start, Some(dialect))
        }
        _ => (Records::Json(Keys::new(&columns, wanted)), source.start, None),
    };
    let cuts = Cuts::new(&source, start, dialect, parts)?;
    let scan = Arc::new(Scan {
        columns: wanted.iter().map(|&index| columns[index].clone()).collect(),
        options: options.text.clone(),
        may_be_blank: format == Format::JsonLines,
        newline: dialect.map_or(b'\n', |dialect| dialect.newline),
        unfinished: AtomicUsize::new(cuts.count()),
        source,
        records,
        start,
        cuts,
    });
    let part = |index| Box::new(PartReader { scan: scan.clone(), index, progress: None, is_over: false }) as Part;
    Ok((0..scan.cuts.count()).map(part).collect())
}

enum Records {
    Delimited(Layout),
    Json(Keys),
}

/// What the parts of one file share.
struct Scan {
    source: Source,
    records: Records,
    /// The wanted ones.
    columns: Vec<Column>,
    options: super::Options,
    /// Whether JSON with nothing in it is a table of no rows.
    may_be_blank: bool,
    newline: u8,
    start: u64,
    cuts: Cuts,
    /// How many parts have yet to reach their end.
    unfinished: AtomicUsize,
}

struct Progress {
    window: Window,
    objects: Objects,
    from_the_top: bool,
    /// Those of the last batch, as a guess at the next.
    rows: usize,
}

impl Progress {
    fn new(window: Window, from_the_top: bool) -> Self {
        Self { window, objects: Objects::default(), from_the_top, rows: 0 }
    }
}

impl Scan {
    /// The next batch, which may have no rows.
    fn batch(&self, progress: &mut Progress, surveyor: Option<Survey<'_>>) -> Result<Batch, Unfit> {
        let Progress { window, objects, from_the_top, rows } = progress;
        let has_semicolons = matches!(&self.records, Records::Delimited(layout) if layout.dialect.separator == b';');
        let mut context = Context {
            options: &self.options,
            has_semicolons,
            from_the_top: *from_the_top,
            surveyor,
            scratch: String::new(),
        };
        let mut builders: Vec<_> =
            self.columns.iter().map(|column| Builder::new(&column.ty, *rows + *rows / 16, Rounding::Exact)).collect();
        let full = window.offset + BATCH_BYTES;
        *rows = 0;
        while !window.is_finished() && *rows < BATCH_ROWS && window.offset < full {
            window.advance(&self.source, |block| {
                let (bytes, more) = match &self.records {
                    Records::Delimited(layout) => {
                        delimited::rows(block, layout, &self.columns, &mut builders, &mut context)
                    }
                    Records::Json(keys) => objects.rows(block, keys, &self.columns, &mut builders, &mut context),
                }?;
                *rows += more;
                Ok(bytes)
            })?;
        }
        Ok(Batch { columns: builders.into_iter().map(Builder::finish).collect(), rows: *rows })
    }

    /// Reads from the top until a cell settles `convention`. If none does, none settles any column that is still open.
    fn survey(&self, convention: &Convention) -> Result<(), Unfit> {
        let mut progress = Progress::new(Window::new(&self.source, self.start..u64::MAX, self.newline, false)?, true);
        while !convention.is_settled() {
            match self.batch(&mut progress, None) {
                // The part that has this error will come to it, unless it first needs the answer.
                Err(_) if convention.is_settled() => {}
                Err(error) if !self.source.is_pipe() => return Err(error),
                Ok(_) if !progress.window.is_finished() => {}
                _ => self.columns.iter().for_each(Column::close_conventions),
            }
        }
        Ok(())
    }

    /// The checks that need the whole of a part, or the whole file.
    fn end_part(&self, progress: &Progress) -> Result<(), Unfit> {
        let is_last = self.unfinished.fetch_sub(1, Ordering::AcqRel) == 1;
        let complaint = match &self.records {
            Records::Json(_) if progress.objects.is_untouched() && !self.may_be_blank => {
                Some("the file is empty; a JSON table of no rows is `[]`".into())
            }
            Records::Json(keys) if is_last && !self.options.sparse => keys.never_seen(&self.columns),
            _ => None,
        };
        complaint.map_or(Ok(()), |complaint| Err(Unfit(format!("{}: {complaint}", self.source.name))))
    }
}

struct PartReader {
    scan: Arc<Scan>,
    index: usize,
    /// `None` until the first batch is asked for, so that a waiting part holds no file and no buffer.
    progress: Option<Progress>,
    is_over: bool,
}

impl PartReader {
    fn next_batch(&mut self) -> Result<Option<Batch>, Unfit> {
        let scan = &*self.scan;
        let progress = match &mut self.progress {
            Some(progress) => progress,
            unopened => {
                let window = Window::new(&scan.source, scan.cuts.range(self.index, &scan.source)?, scan.newline, true)?;
                unopened.insert(Progress::new(window, self.index == 0))
            }
        };
        while !progress.window.is_finished() {
            let batch = scan.batch(progress, Some(&|convention| scan.survey(convention)))?;
            if batch.rows > 0 {
                return Ok(Some(batch));
            }
        }
        scan.end_part(progress).map(|()| None)
    }
}

impl Iterator for PartReader {
    type Item = Result<Batch, Unfit>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.is_over { None } else { self.next_batch().transpose() };
        if !matches!(next, Some(Ok(_))) {
            (self.is_over, self.progress) = (true, None);
        }
        next
    }
}
