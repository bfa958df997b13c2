//! Works out a CSV or TSV file's dialect, where its rows start, and which cell belongs to which column.

use std::cmp::Reverse;

use super::column::Column;
use super::fault::Fault;
use super::source::{Block, Source, Window};
use super::split::{Cell, Dialect, Splitter};
use crate::columns::exchange::names::{self, Names};
use crate::columns::{Kind, Type, Unfit};
use crate::files::Options;

/// How far down the header may be.
const MOST_TITLE_ROWS: usize = 100;
/// How many rows of a headerless file its separator is told from.
const SAMPLE_ROWS: usize = 100;
const SEPARATORS: [u8; 4] = *b",;\t|";

pub struct Layout {
    pub dialect: Dialect,
    /// Where the first row starts in the text.
    pub start: u64,
    pub has_header: bool,
    /// The cells of the header, if there is one.
    pub names: Vec<String>,
    /// Whether the header has spaces around its cells, which shows that those in the rows are layout too.
    pub is_padded: bool,
    /// How many cells each row has.
    pub width: usize,
    /// One for each wanted column.
    pub places: Vec<Place>,
    /// Whether a row of empty cells is a row of nulls.
    pub all_optional: bool,
}

/// Where a column is in a row.
#[derive(Clone)]
pub enum Place {
    Cell(usize),
    /// A struct, with a place for each field.
    Fields(Vec<Place>),
}

/// Whether a struct is written with a cell for each field. It is not if its null would look like a value.
pub fn is_spread(ty: &Type) -> bool {
    let is_never_empty = |field: &&Type| !field.nullable && !matches!(field.kind, Kind::Struct(_));
    matches!(ty.kind, Kind::Struct(_)) && (!ty.nullable || ty.children().iter().any(is_never_empty))
}

impl Layout {
    /// `usual` is the separator that the format's name suggests.
    pub fn find(
        source: &Source,
        usual: u8,
        columns: &[Column],
        wanted: &[usize],
        options: &Options,
    ) -> Result<Self, Unfit> {
        let mut window = Window::new(source, source.start..u64::MAX, b'\n', false)?;
        loop {
            let mut found = None;
            window.advance(source, |block| {
                let search = Search::new(block, source.start, usual, columns, wanted, options);
                found = if options.header { search.by_name()? } else { Some(search.by_position()?) };
                Ok(0)
            })?;
            if let Some(layout) = found {
                return Ok(layout);
            }
        }
    }
}

/// A look at the start of a file.
struct Search<'a> {
    block: Block<'a>,
    offset: u64,
    /// One if the block starts under a `sep=;` line.
    lines_above: usize,
    /// The likeliest first.
    dialects: Vec<Dialect>,
    columns: &'a [Column],
    wanted: &'a [usize],
    options: &'a Options,
}

/// A row that may be the header.
struct Candidate {
    dialect: Dialect,
    cells: Vec<Cell>,
    end: usize,
    matches: usize,
}

impl<'a> Search<'a> {
    fn new(
        block: Block<'a>,
        offset: u64,
        usual: u8,
        columns: &'a [Column],
        wanted: &'a [usize],
        options: &'a Options,
    ) -> Self {
        let newline = newline(block.text);
        let first_line = block.text.split_inclusive(char::from(newline)).next().unwrap_or_default();
        let (hint, skipped) = match first_line.trim_end_matches(['\r', '\n']).trim_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', hint, rest @ ..]
                if hint.is_ascii() && rest.iter().all(|byte| byte == hint || *byte == b' ') =>
            {
                (Some(*hint), first_line.len())
            }
            _ => (None, 0),
        };
        let separators = match options.text.separator.or(hint) {
            Some(separator) => vec![separator],
            None => [usual].into_iter().chain(SEPARATORS.into_iter().filter(|&other| other != usual)).collect(),
        };
        let quotes = options.text.quotes.unwrap_or(true);
        let dialects = separators.into_iter().map(|separator| Dialect { separator, newline, quotes }).collect();
        let block = Block { text: &block.text[skipped..], stop: block.stop - skipped, ..block };
        Self {
            block,
            offset: offset + skipped as u64,
            lines_above: hint.iter().count(),
            dialects,
            columns,
            wanted,
            options,
        }
    }

    fn by_position(&self) -> Result<Layout, Fault> {
        fn place(column: &Column, width: &mut usize) -> Place {
            if is_spread(&column.ty) {
                return Place::Fields(column.children.iter().map(|field| place(field, width)).collect());
            }
            *width += 1;
            Place::Cell(*width - 1)
        }
        let mut width = 0;
        let places: Vec<_> = self.columns.iter().map(|column| Some(place(column, &mut width))).collect();
        // Tabs with no header are a log, whose quotes are text, unless its first row quotes everything.
        let settled = |&dialect: &Dialect| {
            let is_log = dialect.separator == b'\t'
                && self.options.text.quotes.is_none()
                && !self.filled_rows(dialect).next().is_some_and(|cells| cells.iter().all(|cell| cell.is_quoted()));
            Dialect { quotes: dialect.quotes && !is_log, ..dialect }
        };
        let fit = |dialect: Dialect| self.filled_rows(dialect).take_while(|cells| cells.len() == width).count();
        // Any separator that a file lacks would give it one column.
        let tried = if width > 1 { &self.dialects[..] } else { &self.dialects[..1] };
        let mut fits: Vec<_> = tried.iter().map(settled).map(|dialect| (dialect, fit(dialect))).collect();
        fits.sort_by_key(|&(_, rows)| Reverse(rows));
        // Text is full of commas, but seldom has a tab.
        if let [(best, rows @ 1..), (other, other_rows), ..] = fits[..]
            && rows == other_rows
            && best.separator != b'\t'
        {
            let [best, other] = [best, other].map(|dialect| char::from(dialect.separator));
            return Err(Fault::new(format!(
                "both {best:?} and {other:?} give {width} cells; give the option `separator`"
            )));
        }
        Ok(self.layout(fits[0].0, 0, width, &places))
    }

    /// The first few rows that have something in them. An error among them is left for the reader to report.
    fn filled_rows(&self, dialect: Dialect) -> impl Iterator<Item = Vec<Cell>> {
        let mut splitter = Splitter::new(self.block, dialect);
        let rows = std::iter::from_fn(move || {
            let mut cells = Vec::new();
            splitter.next_record(&mut cells).ok()?.then_some(cells)
        });
        rows.filter(|cells| !cells.iter().all(|cell| cell.is_blank(self.block.text))).take(SAMPLE_ROWS)
    }

    /// The header is the first row that has the most declared names. `None` if it may lie past the block.
    fn by_name(&self) -> Result<Option<Layout>, Fault> {
        let mut paths = Vec::new();
        self.columns.iter().for_each(|column| list_paths(column, &mut paths));
        let names = Names::new(paths.iter().copied());
        let (mut best, mut first_fault, mut cut_off) = (None::<Candidate>, None, false);
        let mut splitters: Vec<_> = self.dialects.iter().map(|&dialect| Splitter::new(self.block, dialect)).collect();
        for _ in 0..=MOST_TITLE_ROWS {
            for (splitter, &dialect) in splitters.iter_mut().zip(&self.dialects) {
                let mut cells = Vec::new();
                match splitter.next_record(&mut cells) {
                    Ok(true) if cells.iter().all(|cell| cell.is_blank(self.block.text)) => {}
                    Ok(true) => {
                        let matches = self.with_names(&cells, |found| names.count(found));
                        if best.as_ref().is_none_or(|best| matches > best.matches) {
                            best = Some(Candidate { dialect, cells, end: splitter.position, matches });
                        }
                    }
                    Ok(false) => cut_off |= !self.block.last && splitter.position == 0,
                    // A title may be any text.
                    Err(fault) => {
                        first_fault.get_or_insert(fault);
                        let rest = &self.block.text[splitter.position..];
                        let line = rest.find(char::from(dialect.newline)).map_or(rest.len(), |end| end + 1);
                        splitter.jump(splitter.position + line);
                    }
                }
            }
            if let Some(header) = best.as_ref().filter(|best| best.matches >= self.columns.len())
                && let Ok(layout) = self.under(header, &names, &paths)
            {
                return Ok(Some(layout));
            }
        }
        let outcome = match (best, first_fault) {
            (Some(header), fault) if header.matches > 0 || fault.is_none() => self.under(&header, &names, &paths),
            (_, Some(fault)) => Err(fault),
            (_, None) => Err(Fault::new("there is no header; the file is empty or cut short")),
        };
        if cut_off && outcome.is_err() { Ok(None) } else { outcome.map(Some) }
    }

    fn with_names<T>(&self, cells: &[Cell], look: impl FnOnce(&[&str]) -> T) -> T {
        let names: Vec<_> = cells.iter().map(|cell| cell.name(self.block.text)).collect();
        look(&names.iter().map(|name| &**name).collect::<Vec<_>>())
    }

    fn under(&self, header: &Candidate, names: &Names, paths: &[&str]) -> Result<Layout, Fault> {
        let layout = self.with_names(&header.cells, |found| {
            let mut positions = names.positions(found).map_err(Fault::new)?.into_iter();
            let (mut places, mut absent) = (Vec::new(), Vec::new());
            for (index, column) in self.columns.iter().enumerate() {
                let place = named_place(column, &mut positions, found)?;
                if let Err(paths) = &place
                    && (self.wanted.contains(&index) || header.matches == 0)
                {
                    absent.extend(paths);
                }
                places.push(place.ok());
            }
            if absent.is_empty() {
                let names = found.iter().map(|&name| name.to_owned()).collect();
                // One stray space in a header is a slip, and says nothing of the rows.
                let has_space = |cell: &&Cell| cell.raw(self.block.text).trim() != cell.raw(self.block.text);
                let is_padded = header.cells.iter().filter(has_space).count() >= header.cells.len().div_ceil(2);
                return Ok(Layout {
                    names,
                    is_padded,
                    ..self.layout(header.dialect, header.end, found.len(), &places)
                });
            }
            let advice = match header.matches {
                0 if self.block.text.contains('\0') => {
                    "; for UTF-16 with no byte order mark, give the option `encoding`"
                }
                0 if !paths.is_empty() => {
                    "; if the file has no header, give `header: false`, or `--no-header` to a job"
                }
                _ => "",
            };
            Err(Fault::new(names::missing(&absent, found) + advice))
        });
        layout.map_err(|fault| {
            fault.after(&self.block.text[..header.cells[0].start], header.dialect.newline).below(self.lines_above)
        })
    }

    fn layout(&self, dialect: Dialect, start: usize, width: usize, places: &[Option<Place>]) -> Layout {
        fn is_optional(column: &Column, place: Option<&Place>) -> bool {
            column.ty.nullable
                || matches!(place, Some(Place::Fields(places))
                    if column.children.iter().zip(places).all(|(field, place)| is_optional(field, Some(place))))
        }
        let all_optional = self.columns.iter().zip(places).all(|(column, place)| is_optional(column, place.as_ref()));
        let places =
            self.wanted.iter().map(|&index| places[index].clone().expect("a wanted column was found")).collect();
        Layout {
            dialect,
            start: self.offset + start as u64,
            has_header: self.options.header,
            names: Vec::new(),
            is_padded: false,
            width,
            places,
            all_optional,
        }
    }
}

/// What the first line outside quotes ends with.
fn newline(text: &str) -> u8 {
    let outside_quotes = text.split('"').step_by(2);
    let mut ends = outside_quotes.filter_map(|piece| Some(&piece[piece.find(['\r', '\n'])?..]));
    if ends.next().is_none_or(|end| end.trim_start_matches('\r').starts_with('\n')) { b'\n' } else { b'\r' }
}

/// Every name that a header may give: a struct's own, then those of its fields.
fn list_paths<'a>(column: &'a Column, paths: &mut Vec<&'a str>) {
    paths.push(&column.path);
    column.fields().iter().for_each(|field| list_paths(field, paths));
}

/// The column's place, or else the names that the header lacks. `positions` are in the order of [`list_paths`].
fn named_place<'a>(
    column: &'a Column,
    positions: &mut dyn Iterator<Item = Option<usize>>,
    found: &[&str],
) -> Result<Result<Place, Vec<&'a str>>, Fault> {
    let own = positions.next().flatten();
    let (mut places, mut absent) = (Vec::new(), Vec::new());
    for field in column.fields() {
        match (named_place(field, positions, found)?, own) {
            (Ok(_), Some(own)) => return Err(Fault::new(names::two_candidates(&column.path, found[own], &field.path))),
            (Ok(place), None) => places.push(place),
            (Err(paths), _) => absent.extend(paths),
        }
    }
    Ok(match own {
        Some(position) => Ok(Place::Cell(position)),
        None if column.fields().is_empty() => Err(vec![&column.path]),
        None if absent.is_empty() => Ok(Place::Fields(places)),
        None => Err(absent),
    })
}
