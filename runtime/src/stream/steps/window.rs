//! `.window(…)`: holds the rows of open windows, and hands on each window that closes, whole and labelled.
//!
//! So what follows is the engine's own aggregate, pivot or `over`, with the labels among its keys.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringViewArray};
use chrono::TimeDelta;

use super::fixed::Fixed;
use super::session::Sessions;
use super::{NOT_POSITIVE, duration_text, positions, watermark_text};
use crate::columns::print::count;
use crate::columns::{Batch, Field, Kind, Name, Type, position};
use crate::engine::{at_row, place};
use crate::flow::{Flow, names};
use crate::plan::{Error, Hint, Plan, Site};
use crate::stream::codec::{Durable, Keys, Loader, Saver};
use crate::stream::operator::{Chunk, Event, Late, Operator, Role, Surroundings, Tick, Timed, advance, events};
use crate::stream::store::{Place, Store};
use crate::stream::time::{self, START, Time, TimeColumn};

const LABELS: [&str; 2] = ["window_start", "window_end"];
/// The most windows that one row may be in.
const MOST_OVERLAP: Time = 10_000;
/// The most open windows that a report lists.
const MOST_SHOWN: usize = 8;
/// 2027-01-01, near which generated times are.
const USUAL_TIME: Time = 1_798_761_600_000_000_000;

/// How time is cut into windows.
#[derive(Clone, Copy)]
pub struct Windows {
    /// For a session, the gap.
    size: Time,
    /// From one start to the next. Sessions have none.
    every: Option<Time>,
}

impl Windows {
    pub fn tumbling(size: TimeDelta) -> Self {
        Self::sliding(size, size)
    }

    pub fn sliding(size: TimeDelta, every: TimeDelta) -> Self {
        Self { size: time::nanos(size), every: Some(time::nanos(every)) }
    }

    pub fn session(gap: TimeDelta) -> Self {
        Self { size: time::nanos(gap), every: None }
    }

    /// Why these cannot be windows on a column whose stored `unit` is this long.
    fn problem(self, unit: Time) -> Option<&'static str> {
        let (size, every) = (self.size, self.every.unwrap_or(self.size));
        if size <= 0 || every <= 0 {
            Some(NOT_POSITIVE)
        } else if size % unit != 0 || every % unit != 0 {
            Some("the duration is finer than the column's microseconds; mark the column `#[schema(nanos)]`")
        } else if size > every * MOST_OVERLAP {
            Some("each row would be in more than 10,000 windows; make `every` longer")
        } else {
            None
        }
    }
}

#[derive(Clone)]
struct Window {
    column: Name,
    windows: Windows,
    keys: Vec<Name>,
    late: Late,
}

impl Flow {
    pub fn window(&self, site: &'static Site, column: &str, windows: Windows, late: Late, keys: &[&str]) -> Self {
        let problem = windows.problem(TimeColumn::new(&self.plan, column).unit);
        self.timed(site, Window { column: column.into(), windows, keys: names(keys), late }, problem)
    }
}

impl Timed for Window {
    fn role(&self) -> Role {
        Role::Window
    }

    fn fields(&self, inputs: &[Plan]) -> Arc<[Field]> {
        let mut fields = inputs[0].fields.to_vec();
        let (added, ty) = match self.late {
            Late::Collect => (&["reason"][..], Type::required(Kind::String)),
            _ => (&LABELS[..], inputs[0].field(&self.column).ty.clone()),
        };
        for &name in added {
            match position(&fields, name) {
                Some(index) => fields[index] = Field::new(name, ty.clone()),
                None => fields.push(Field::new(name, ty.clone())),
            }
        }
        fields.into()
    }

    fn reads(&self) -> Vec<&Name> {
        self.keys.iter().chain([&self.column]).collect()
    }

    fn time_column(&self, _: usize) -> Option<&Name> {
        Some(&self.column)
    }

    #[cfg(feature = "files")]
    fn reach(&self) -> crate::stream::Reach<'_> {
        match self.windows.every {
            Some(every) => crate::stream::Reach::Row { copies: ((self.windows.size - 1) / every.max(1) + 1) as usize },
            None => crate::stream::Reach::Group(&self.keys),
        }
    }

    fn describe(&self) -> String {
        let (column, size) = (&self.column, duration_text(self.windows.size));
        let windows = match self.windows.every {
            Some(every) if every == self.windows.size => format!("tumbling({size})"),
            Some(every) => format!("sliding({size}, every: {})", duration_text(every)),
            None if self.keys.is_empty() => format!("session({size})"),
            None => format!("session({size}) per {}", self.keys.join(", ")),
        };
        format!("{windows} on {column}{}", if self.late == Late::Collect { ", the late rows" } else { "" })
    }

    fn hints(&self) -> Vec<(Name, Hint)> {
        let (size, every) = (self.windows.size, self.windows.every.unwrap_or(self.windows.size).max(1));
        let edge = USUAL_TIME - USUAL_TIME % every;
        let mut hints = vec![Hint::Time(edge), Hint::Time(edge + every), Hint::Time(edge + size)];
        hints.extend_from_slice(&[Hint::Time(edge + size + every), Hint::Duration(size), Hint::Duration(every)]);
        hints.iter().map(|hint| (self.column.clone(), hint.clone())).collect()
    }

    fn with_late(&self, late: Late) -> Option<Arc<dyn Timed>> {
        Some(Arc::new(Self { late, ..self.clone() }))
    }

    fn start<'a>(&'a self, node: &'a Plan, around: Surroundings<'_>) -> Box<dyn Operator + 'a> {
        let (input, size) = (&node.inputs[0], self.windows.size);
        let (keys, open): (_, Box<dyn Open>) = match self.windows.every {
            Some(every) => (Vec::new(), Box::new(Fixed::new(size, every))),
            None => (positions(input, &self.keys), Box::new(Sessions::new(size))),
        };
        Box::new(State::new(self, node, around, keys, open))
    }
}

pub struct Span {
    pub start: Time,
    pub end: Time,
    pub rows: Vec<Place>,
}

/// What became of a row.
pub struct Added {
    /// How many open windows it is in.
    pub windows: usize,
    pub is_late: bool,
}

/// The windows of one kind that are open. What it saves is only what their rows do not tell.
pub trait Open: Durable {
    fn add(&mut self, key: &[u8], time: Time, place: Place, watermark: Time) -> Added;

    /// Hands over each window that ends by `watermark`.
    fn close(&mut self, watermark: Time, closed: &mut dyn FnMut(Span));

    /// No window that closes later starts before this, unless a row is behind the watermark.
    fn earliest_start(&self, watermark: Time) -> Time;

    fn spans(&self) -> Vec<&Span>;
}

struct State<'a> {
    step: &'a Window,
    node: &'a Plan,
    times: TimeColumn,
    keys: Vec<usize>,
    open: Box<dyn Open>,
    store: Store,
    watermark: Time,
    /// The watermark of the result. It waits for the open windows, so that they are not late for a later step.
    passed: Time,
    /// Whether it must, since a later step takes its time from another column than `window_end`.
    is_awaited: bool,
}

impl<'a> State<'a> {
    fn new(step: &'a Window, node: &'a Plan, around: Surroundings<'_>, keys: Vec<usize>, open: Box<dyn Open>) -> Self {
        let (times, is_awaited) = (TimeColumn::new(&node.inputs[0], &step.column), around.has_clock_besides(LABELS[1]));
        Self { step, node, times, is_awaited, keys, open, store: Store::default(), watermark: START, passed: START }
    }

    fn input_fields(&self) -> &'a [Field] {
        &self.node.inputs[0].fields
    }

    /// The rows of these windows, in the order of the ticks that closed them and then in that of their arrival.
    fn labelled(&mut self, closed: &[(Tick, Span)]) -> Result<(Batch, Vec<Tick>), Error> {
        let mut rows = Vec::with_capacity(closed.iter().map(|(_, span)| span.rows.len()).sum());
        for (window, (tick, span)) in closed.iter().enumerate() {
            rows.extend(span.rows.iter().map(|&(batch, row)| (*tick, batch, row, window)));
        }
        rows.sort();
        let places: Vec<_> = rows.iter().map(|&(_, batch, row, _)| (batch, row)).collect();
        let mut batch = self.store.gather(self.input_fields(), &places);
        self.store.release(&places);
        let edges: [fn(&Span) -> Time; 2] = [|span| span.start, |span| span.end];
        for (label, edge) in LABELS.into_iter().zip(edges) {
            let stored: Result<Vec<_>, _> =
                closed.iter().map(|(_, span)| i64::try_from(edge(span) / self.times.unit)).collect();
            let unfit = |_| Error::step(self.node.site, format!("overflow: `{label}` does not fit in its column"));
            let stored = stored.map_err(unfit)?;
            let column = Int64Array::from_iter_values(rows.iter().map(|row| stored[row.3]));
            place(&mut batch, self.node.position(label), Arc::new(column));
        }
        Ok((batch, rows.iter().map(|row| row.0).collect()))
    }

    /// `late` has each late row of `input`, and the watermark that it came after.
    fn with_reasons(&self, input: &Chunk, late: &[(u32, Time)]) -> (Batch, Vec<Tick>) {
        let mut batch = input.batch.take(&late.iter().map(|(row, _)| *row).collect::<Vec<_>>().into());
        let reasons: ArrayRef = Arc::new(StringViewArray::from_iter_values(late.iter().map(|late| reason(late.1))));
        place(&mut batch, self.node.position("reason"), reasons);
        (batch, late.iter().map(|&(row, _)| input.ticks[row as usize]).collect())
    }
}

fn reason(watermark: Time) -> String {
    format!("late: a window of this row has closed, since {}", watermark_text(watermark))
}

impl Operator for State<'_> {
    fn push(&mut self, inputs: &[&Chunk]) -> Result<Chunk, Error> {
        let (input, fields) = (inputs[0], self.input_fields());
        let (keys, time_of) = (Keys::new(fields, &input.batch, &self.keys), self.times.read(&input.batch));
        let (mut holds, mut late, mut closed, mut marks) = (0, Vec::new(), Vec::new(), Vec::new());
        for (tick, _, event) in events([input]) {
            match event {
                Event::Row(row) => {
                    let added = self.open.add(keys.of(row), time_of(row), self.store.place(row), self.watermark);
                    holds += added.windows;
                    late.extend(added.is_late.then_some((row as u32, self.watermark)));
                }
                Event::Mark(watermark) => {
                    self.watermark = watermark;
                    self.open.close(watermark, &mut |span| closed.push((tick, span)));
                    let waits = self.is_awaited && watermark < time::END;
                    let passed = if waits { self.open.earliest_start(watermark) } else { watermark };
                    advance(&mut self.passed, &mut marks, tick, passed.min(watermark));
                }
            }
        }
        self.store.add(&input.batch, holds);
        let (batch, ticks) = match (self.step.late, late.first()) {
            (Late::Fail, Some(&(row, watermark))) => {
                let fix = "catch such rows with `.trap()` after the aggregate, or write `late: drop` in `.window(…)`";
                let error = Error::step(self.node.site, format!("{}; {fix}", reason(watermark)));
                return Err(at_row(error, fields, &input.batch, Some(row as usize)));
            }
            (Late::Collect, _) => {
                closed.iter().for_each(|(_, span)| self.store.release(&span.rows));
                self.with_reasons(input, &late)
            }
            _ => self.labelled(&closed)?,
        };
        Ok(Chunk { batch, ticks, marks })
    }

    fn status(&self) -> Option<String> {
        let mut spans: Vec<_> = self.open.spans().iter().map(|span| (span.end, span.start, span.rows.len())).collect();
        spans.sort_unstable();
        let open = match spans.len() {
            0 => "no window is open".into(),
            1 => "1 window is open, until the watermark reaches its end:".into(),
            many => format!("{many} windows are open, each until the watermark reaches its end:"),
        };
        let mut text = format!("{}, and {open}", watermark_text(self.watermark));
        for &(end, start, rows) in spans.iter().take(MOST_SHOWN) {
            text += &format!("\n    {} to {}, {}", time::shown(start), time::shown(end), count(rows, "row"));
        }
        Some(if spans.len() > MOST_SHOWN { text + "\n    …" } else { text })
    }
}

impl Durable for State<'_> {
    fn save(&self, saver: &mut Saver) {
        saver.number(self.watermark);
        saver.number(self.passed);
        let mut places = Vec::new();
        self.open.spans().iter().for_each(|span| places.extend_from_slice(&span.rows));
        places.sort_unstable();
        places.dedup();
        saver.batch(self.input_fields(), &self.store.gather(self.input_fields(), &places));
        self.open.save(saver);
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        (self.watermark, self.passed) = (loader.number()?, loader.number()?);
        let batch = loader.batch(self.input_fields())?;
        let (keys, time_of) = (Keys::new(self.input_fields(), &batch, &self.keys), self.times.read(&batch));
        let add = |row| self.open.add(keys.of(row), time_of(row), self.store.place(row), START).windows;
        let holds = (0..batch.rows).map(add).sum();
        self.store.add(&batch, holds);
        // A row of an open sliding window is also in some that were handed on before.
        self.open.close(self.watermark, &mut |span| self.store.release(&span.rows));
        self.open.load(loader)
    }
}
