//! Listed files as one source of batches.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use arrow_array::UInt32Array;

use super::listing::{Listing, is_dash};
use super::pinned::{self, Stamp};
use super::spool::Spool;
use super::{about, partition};
use crate::columns::{Batch, Field, Unfit};
use crate::engine::threads::cores;
use crate::files::{self, Format, Options, Origin};
use crate::plan::{Cut, Part, Parts, Source};

/// The size of a short part, and the least of a long one.
const PART_BYTES: u64 = 2 << 20;
const MOST_PARTS: u64 = 1 << 20;
/// How many batches of a file that cannot be cut are handed to a thread at once.
const TURN_BATCHES: usize = 4;
/// Whoever reads a share of CSV first skims all that comes before it, to learn which lines are inside quotes.
const MOST_DELIMITED_SHARES: u64 = 16;

/// One file, or one pipe.
pub struct Input {
    pub path: PathBuf,
    /// `None` for a pipe.
    bytes: Option<u64>,
    is_spent: AtomicBool,
    /// All that a pipe gave, if it is needed more than once.
    spool: OnceLock<Result<Spool, String>>,
    /// The whole path of a file that another process has listed, and how it found the file.
    pinned: Option<(PathBuf, Stamp)>,
}

impl Input {
    pub fn new(path: &Path) -> Self {
        let bytes = path.metadata().ok().filter(|file| file.is_file() && !is_dash(path)).map(|file| file.len());
        Self { path: path.into(), bytes, is_spent: AtomicBool::new(false), spool: OnceLock::new(), pinned: None }
    }

    pub fn pinned(path: &Path, folder: &Path, stamp: Stamp) -> Self {
        Self { bytes: Some(stamp.0), pinned: Some((folder.join(path), stamp)), ..Self::new(path) }
    }

    /// How much of its table it counts for.
    fn weight(&self) -> u64 {
        self.bytes.unwrap_or(0).max(1)
    }

    fn spend(&self) -> Result<(), Unfit> {
        static STDIN_IS_SPENT: AtomicBool = AtomicBool::new(false);
        let is_spent = if is_dash(&self.path) { &STDIN_IS_SPENT } else { &self.is_spent };
        if is_spent.swap(true, Relaxed) { Err(about(&self.path, "can be read only once")) } else { Ok(()) }
    }

    pub fn keep(&self) -> Result<(), Unfit> {
        if self.bytes.is_some() {
            return Ok(());
        }
        let fill = || {
            self.spend().map_err(|unfit| unfit.0)?;
            let spool = match &self.path {
                path if is_dash(path) => Spool::of(&mut io::stdin()),
                path => File::open(path).and_then(|mut pipe| Spool::of(&mut pipe)),
            };
            spool.map_err(|cause| about(&self.path, format!("cannot keep a copy in a temporary file: {cause}")).0)
        };
        self.spool.get_or_init(fill).as_ref().map(drop).map_err(|problem| Unfit(problem.clone()))
    }

    /// A pipe is CSV unless its name or `options` say otherwise.
    pub fn format(&self, options: &Options) -> Option<Format> {
        options.format.or_else(|| Format::of_path(&self.path)).or(self.bytes.is_none().then_some(Format::Csv))
    }

    /// Where to read from now, and how.
    pub fn open(&self, options: &Options) -> Result<(Origin, Options), Unfit> {
        let options = Options { format: self.format(options), ..options.clone() };
        if let Some((real, stamp)) = &self.pinned {
            return pinned::check(real, *stamp).map(|()| (Origin::Path(real.clone()), options));
        }
        if let Some(spool) = self.spool.get() {
            return Ok((Origin::Path(spool.as_ref().map_err(|problem| Unfit(problem.clone()))?.path.clone()), options));
        }
        if self.bytes.is_none() {
            self.spend()?;
        }
        Ok((if is_dash(&self.path) { Origin::Stdin } else { Origin::Path(self.path.clone()) }, options))
    }

    /// A reader's complaint, naming this input and not its copy.
    pub fn blame(&self, unfit: Unfit) -> Unfit {
        let real = match (self.spool.get(), &self.pinned) {
            (Some(Ok(spool)), _) => &spool.path,
            (_, Some((real, _))) => real,
            _ => return unfit,
        };
        Unfit(unfit.0.replace(&*real.to_string_lossy(), &super::shown(&self.path)))
    }
}

pub struct FileSource {
    pub listing: Listing,
    pub inputs: Vec<Arc<Input>>,
    pub fields: Vec<Field>,
    pub options: Options,
    pub rows_read: Arc<AtomicU64>,
}

impl FileSource {
    /// At most `count` parts.
    fn parts_of(&self, input: &Arc<Input>, wanted: &[usize], count: u64) -> Result<Vec<Part>, Unfit> {
        let cells = partition::cells(&input.path, &self.fields)?;
        let stored: Vec<usize> = (0..cells.len()).filter(|&column| cells[column].is_none()).collect();
        let fields: Vec<Field> = stored.iter().map(|&column| self.fields[column].clone()).collect();
        let read: Vec<usize> = (0..stored.len()).filter(|&place| wanted.contains(&stored[place])).collect();
        let cells: Arc<[Option<Batch>]> = wanted.iter().map(|&column| cells[column].clone()).collect();

        let (origin, options) = input.open(&self.options)?;
        let parts =
            files::read(&origin, &fields, &read, &options, count as usize).map_err(|unfit| input.blame(unfit))?;
        let completed = |part: Part| -> Part {
            let (input, cells, rows_read) = (Arc::clone(input), Arc::clone(&cells), Arc::clone(&self.rows_read));
            Box::new(part.map(move |batch| {
                let batch = batch.map_err(|unfit| input.blame(unfit))?;
                rows_read.fetch_add(batch.rows as u64, Relaxed);
                Ok(with_cells(batch, &cells))
            }))
        };
        Ok(parts.into_iter().map(completed).collect())
    }
}

/// A column for each of `cells`: that cell repeated, or else the next column of `batch`.
fn with_cells(Batch { columns, rows }: Batch, cells: &[Option<Batch>]) -> Batch {
    let mut stored = columns.into_iter();
    let column = |cell: &Option<Batch>| match cell {
        Some(cell) => cell.take(&UInt32Array::from_value(0, rows)).columns.pop(),
        None => stored.next(),
    };
    Batch { columns: cells.iter().filter_map(column).collect(), rows }
}

/// Threads decode `part` in turns, so that they can at least run the steps side by side.
fn in_turns(mut part: Part) -> Parts<'static> {
    let mut has_failed = false;
    Box::new(std::iter::from_fn(move || {
        let mut turn = Vec::new();
        while !has_failed && turn.len() < TURN_BATCHES {
            let Some(batch) = part.next() else { break };
            has_failed = batch.is_err();
            turn.push(batch);
        }
        (!turn.is_empty()).then(|| Ok(Box::new(turn.into_iter()) as Part))
    }))
}

impl Source for FileSource {
    fn parts(&self, wanted: &[usize], cut: Cut) -> Parts<'_> {
        let wanted = wanted.to_vec();
        let has_few_files = self.inputs.len() < cores();
        let most = if cut == Cut::Long { cores() as u64 } else { MOST_PARTS };
        Box::new(self.inputs.iter().flat_map(move |input| -> Parts<'_> {
            match self.parts_of(input, &wanted, (input.weight() / PART_BYTES).clamp(1, most)) {
                Ok(mut parts) if parts.len() == 1 && has_few_files => in_turns(Box::new(parts.remove(0).fuse())),
                Ok(parts) => Box::new(parts.into_iter().map(Ok)),
                Err(unfit) => Box::new(std::iter::once(Err(unfit))),
            }
        }))
    }

    /// The files lie end to end, and a part belongs to the share that its middle is in.
    fn share(&self, wanted: &[usize], index: usize, count: usize) -> Parts<'_> {
        let (wanted, share_bytes, mut end) = (wanted.to_vec(), self.bytes().div_ceil(count as u64), 0);
        let is_own = move |byte: u64| byte / share_bytes == index as u64;
        Box::new(self.inputs.iter().flat_map(move |input| {
            let (start, bytes) = (end, input.weight());
            end += bytes;
            let most = match input.format(&self.options) {
                // Only one who reads all of it can tell that no object has some key.
                Some(Format::Json | Format::JsonLines) => 1,
                Some(Format::Csv | Format::Tsv) => MOST_DELIMITED_SHARES,
                _ => MOST_PARTS,
            };
            let cuts = bytes.div_ceil(share_bytes).min(most);
            let middles: Vec<_> = (0..cuts).map(|cut| start + (2 * cut + 1) * (bytes / cuts) / 2).collect();
            if !middles.iter().copied().any(is_own) {
                return Vec::new();
            }
            let parts = match self.parts_of(input, &wanted, cuts) {
                Ok(parts) => parts,
                Err(unfit) => return vec![Err(unfit)],
            };
            // There may be fewer parts than were asked for.
            let (given, parts) = (parts.len(), parts.into_iter().enumerate());
            parts.filter(|(part, _)| is_own(middles[part * middles.len() / given])).map(|(_, part)| Ok(part)).collect()
        }))
    }

    fn bytes(&self) -> u64 {
        self.inputs.iter().map(|input| input.weight()).sum()
    }

    fn repeats(&self) -> bool {
        self.inputs.iter().all(|input| input.bytes.is_some() || input.spool.get().is_some())
    }

    fn keep(&self) -> Result<(), Unfit> {
        self.inputs.iter().try_for_each(|input| input.keep())
    }
}
