//! A join within a bound of time. Each side's rows are held until no partner can come any more.

use std::sync::Arc;

use arrow_array::{Array, UInt32Array};
use chrono::TimeDelta;
use hashbrown::HashSet;

use super::{duration_text, watermark_text};
use crate::columns::print::count;
use crate::columns::{Batch, Field, Name, position};
use crate::engine::{at_row, call, side_by_side, truths};
use crate::flow::Flow;
use crate::plan::{Error, Function, Hint, Join, JoinKind, Plan, Step};
use crate::stream::codec::{Durable, Keys, Loader, Saver};
use crate::stream::operator::{Chunk, Event, Late, Operator, Role, Surroundings, Tick, Timed, advance, events};
use crate::stream::store::{Place, Store};
use crate::stream::time::{self, END, START, Time, TimeColumn};
use crate::stream::timeline::Timeline;

/// How far apart in time two rows may be.
#[derive(Clone)]
pub struct Bound {
    /// The left's, then the right's.
    columns: [Name; 2],
    /// The least and the most by which the right's time may be after the left's.
    least: Time,
    most: Time,
}

impl Bound {
    /// `right in left + from .. left + to`
    pub fn new(left: &str, right: &str, from: TimeDelta, to: TimeDelta, is_inclusive: bool) -> Self {
        let most = time::nanos(to) - Time::from(!is_inclusive);
        Self { columns: [left.into(), right.into()], least: time::nanos(from), most }
    }

    /// The same with the sides exchanged.
    #[must_use]
    pub fn flipped(self) -> Self {
        let [left, right] = self.columns;
        Self { columns: [right, left], least: -self.most, most: -self.least }
    }

    /// The least and the most by which a partner may be after a row of `side`.
    fn reach(&self, side: usize) -> (Time, Time) {
        if side == 0 { (self.least, self.most) } else { (-self.most, -self.least) }
    }
}

struct BoundedJoin {
    join: Join,
    bound: Bound,
    late: Late,
}

impl Flow {
    /// Gives the last step, a join, a bound.
    pub fn bounded(&self, bound: Bound, late: Late) -> Self {
        let Step::Join(join) = &self.plan.step else { unreachable!("only a join has a bound") };
        let (site, mut inputs) = (self.plan.site, self.plan.inputs.clone());
        if bound.least > bound.most {
            inputs[0] = inputs[0].then(Step::Refuse("the range of time is empty; its earlier end goes first"), site);
        }
        Self { plan: Plan::new(Step::Timed(Arc::new(BoundedJoin { join: join.clone(), bound, late })), inputs, site) }
    }
}

impl Timed for BoundedJoin {
    fn role(&self) -> Role {
        Role::Join
    }

    fn fields(&self, inputs: &[Plan]) -> Arc<[Field]> {
        Plan::new(Step::Join(self.join.clone()), inputs.to_vec(), inputs[0].site).fields.clone()
    }

    fn reads(&self) -> Vec<&Name> {
        let keys = self.join.keys.iter().flat_map(|(left, right)| [left, right]);
        keys.chain(&self.bound.columns).chain(self.join.condition.iter().flat_map(|test| &test.inputs)).collect()
    }

    fn time_column(&self, input: usize) -> Option<&Name> {
        Some(&self.bound.columns[input])
    }

    #[cfg(feature = "files")]
    fn reach(&self) -> crate::stream::Reach<'_> {
        crate::stream::Reach::Partners(&self.join)
    }

    fn describe(&self) -> String {
        let keys: String = self.join.keys.iter().map(|(left, right)| format!("{left} == {right}, ")).collect();
        let Bound { columns: [left, right], least, most } = &self.bound;
        format!("on {keys}{right} - {left} in {} ..= {}", duration_text(*least), duration_text(*most))
    }

    fn hints(&self) -> Vec<(Name, Hint)> {
        let hint = |column: &Name| [self.bound.least, self.bound.most].map(|end| (column.clone(), Hint::Duration(end)));
        let written =
            self.join.condition.iter().flat_map(|test| {
                test.inputs.iter().flat_map(|column| test.hints.all().map(|hint| (column.clone(), hint)))
            });
        self.bound.columns.iter().flat_map(hint).chain(written).collect()
    }

    fn links(&self) -> Vec<(&Name, &Name)> {
        let [left, right] = &self.bound.columns;
        self.join.keys.iter().map(|(left, right)| (left, right)).chain([(left, right)]).collect()
    }

    fn start<'a>(&'a self, node: &'a Plan, around: Surroundings<'_>) -> Box<dyn Operator + 'a> {
        let side = |side: usize| {
            let input = &node.inputs[side];
            let key = |keys: &(Name, Name)| input.position(if side == 0 { &keys.0 } else { &keys.1 });
            Side {
                fields: &input.fields,
                keys: self.join.keys.iter().map(key).collect(),
                times: TimeColumn::new(input, &self.bound.columns[side]),
                is_table: around.is_table[side],
                is_awaited: !around.is_table[side] && around.has_clock_besides(&self.bound.columns[1 - side]),
                watermark: START,
                store: Store::default(),
                held: Timeline::new(),
                partnered: HashSet::new(),
            }
        };
        let mut condition = self.join.condition.clone();
        condition.iter_mut().for_each(|test| test.read_from(&[], &node.inputs));
        Box::new(State { step: self, node, condition, sides: [side(0), side(1)], passed: START })
    }
}

struct Side<'a> {
    fields: &'a [Field],
    keys: Vec<usize>,
    times: TimeColumn,
    is_table: bool,
    /// Whether the watermark of the result must wait for the rows that this side holds.
    is_awaited: bool,
    watermark: Time,
    store: Store,
    held: Timeline,
    /// The held rows that have had a partner.
    partnered: HashSet<Place>,
}

impl Side<'_> {
    /// The rows at `places`, with nulls where there is none.
    fn gather(&self, places: impl Iterator<Item = Option<Place>>) -> Batch {
        let mut present = Vec::new();
        let index = |place: Option<Place>| {
            present.push(place?);
            Some(present.len() as u32 - 1)
        };
        let indices: UInt32Array = places.map(index).collect();
        let batch = self.store.gather(self.fields, &present);
        if indices.null_count() == 0 { batch } else { batch.take(&indices) }
    }
}

/// Two rows that have met, or one that will meet no more.
type Meeting = (Tick, [Option<Place>; 2]);

struct State<'a> {
    step: &'a BoundedJoin,
    node: &'a Plan,
    condition: Option<Function>,
    sides: [Side<'a>; 2],
    /// The watermark of the result. It waits for the held rows, so that they are not late for a later step.
    passed: Time,
}

impl State<'_> {
    fn watermark(&self) -> Time {
        self.sides[0].watermark.min(self.sides[1].watermark)
    }

    /// Lets go of the rows of `side` whose partners have all come.
    fn expire(&mut self, side: usize, tick: Tick, meetings: &mut Vec<Meeting>) {
        let partners_from = match (self.sides[side].is_table, self.sides[1 - side].is_table) {
            (false, true) => END,
            // A table is held whole, so no row comes too late for it.
            (true, _) if self.watermark() < END => START,
            _ => self.watermark(),
        };
        while let Some(place) = self.sides[side].held.pop_before(partners_from - self.step.bound.reach(side).1) {
            meetings.push((tick, [(side == 0).then_some(place), (side == 1).then_some(place)]));
        }
    }

    /// Follows the rows and watermarks of `inputs`, and notes the moves of the result's watermark in `marks`.
    fn meet(&mut self, inputs: [&Chunk; 2], marks: &mut Vec<(Tick, Time)>) -> Result<Vec<Meeting>, Error> {
        let keys = [0, 1].map(|side| Keys::new(self.sides[side].fields, &inputs[side].batch, &self.sides[side].keys));
        let times = [0, 1].map(|side| self.sides[side].times.read(&inputs[side].batch));
        let are_streams = self.sides.iter().all(|side| !side.is_table);
        let (mut meetings, mut holds) = (Vec::new(), [0; 2]);
        for (tick, side, event) in events(inputs) {
            let row = match event {
                Event::Row(row) => row,
                Event::Mark(watermark) => {
                    self.sides[side].watermark = watermark;
                    (0..2).for_each(|side| self.expire(side, tick, &mut meetings));
                    let held = self.sides.iter().filter(|side| side.is_awaited).filter_map(|side| side.held.earliest());
                    let passed = held.fold(self.watermark(), Time::min);
                    advance(&mut self.passed, marks, tick, passed);
                    continue;
                }
            };
            let (batch, key, time) = (&inputs[side].batch, keys[side].of(row), times[side](row));
            if are_streams && time < self.watermark() {
                if self.step.late == Late::Drop {
                    continue;
                }
                let why = format!("late: its partners may be forgotten, since {}", watermark_text(self.watermark()));
                let error = Error::step(self.node.site, why + "; to leave such rows out, add `late: drop` to the join");
                return Err(at_row(error, self.sides[side].fields, batch, Some(row)));
            }
            let (place, (least, most)) = (self.sides[side].store.place(row), self.step.bound.reach(side));
            if self.sides[side].keys.iter().all(|&column| batch.columns[column].is_valid(row)) {
                let pair = |other| (tick, if side == 0 { [place, other] } else { [other, place] }.map(Some));
                meetings.extend(self.sides[1 - side].held.between(key, time + least, time + most).map(pair));
            }
            self.sides[side].held.insert(key, time, place);
            holds[side] += 1;
            if !are_streams {
                self.expire(side, tick, &mut meetings);
            }
        }
        (0..2).for_each(|side| self.sides[side].store.add(&inputs[side].batch, holds[side]));
        Ok(meetings)
    }

    /// Drops the pairs that fail the join's closure.
    fn test(&self, condition: &Function, meetings: &mut Vec<Meeting>) -> Result<(), Error> {
        let is_pair = |meeting: &Meeting| meeting.1.iter().all(Option::is_some);
        let pairs = || meetings.iter().filter(|meeting| is_pair(meeting));
        let [mut both, right] = [0, 1].map(|side| self.sides[side].gather(pairs().map(|pair| pair.1[side])));
        if both.rows == 0 {
            return Ok(());
        }
        both.columns.extend(right.columns);
        let fields = [self.sides[0].fields, self.sides[1].fields].concat();
        let inputs: Vec<_> = condition.inputs.iter().filter_map(|name| position(&fields, name)).collect();
        let passed = truths(&call(condition, &inputs, &fields, &both)?.columns[0]);
        let mut passed = passed.iter();
        meetings.retain(|meeting| !is_pair(meeting) || passed.next() == Some(true));
        Ok(())
    }

    /// Whether this kind of join gives a row for these. A row that is alone is added to those that are `done`.
    fn settle(&mut self, places: [Option<Place>; 2], done: &mut [Vec<Place>; 2]) -> bool {
        let kind = self.step.join.kind;
        let (side, place, keeps_lone) = match places {
            [Some(left), Some(right)] => {
                self.sides[1].partnered.insert(right);
                let is_first = self.sides[0].partnered.insert(left);
                return kind != JoinKind::Anti && (is_first || kind != JoinKind::Semi);
            }
            [Some(left), None] => (0, left, matches!(kind, JoinKind::Left | JoinKind::Full | JoinKind::Anti)),
            [None, Some(right)] => (1, right, matches!(kind, JoinKind::Right | JoinKind::Full)),
            [None, None] => unreachable!("a meeting has a row"),
        };
        done[side].push(place);
        !self.sides[side].partnered.remove(&place) && keeps_lone
    }

    fn joined(&self, meetings: &[Meeting]) -> Batch {
        if meetings.is_empty() {
            return Batch::empty(&self.node.fields);
        }
        let gather = |side: usize| self.sides[side].gather(meetings.iter().map(|meeting| meeting.1[side]));
        let batch = gather(0);
        if matches!(self.step.join.kind, JoinKind::Semi | JoinKind::Anti) {
            return batch;
        }
        let has_left = meetings.iter().map(|meeting| meeting.1[0].is_some()).collect();
        side_by_side([batch, gather(1)], [&self.sides[0].keys, &self.sides[1].keys], &has_left)
    }
}

impl Operator for State<'_> {
    fn push(&mut self, inputs: &[&Chunk]) -> Result<Chunk, Error> {
        let (mut marks, mut done) = (Vec::new(), [Vec::new(), Vec::new()]);
        let mut meetings = self.meet([inputs[0], inputs[1]], &mut marks)?;
        if let Some(condition) = &self.condition {
            self.test(condition, &mut meetings)?;
        }
        meetings.retain(|meeting| self.settle(meeting.1, &mut done));
        if self.sides.iter().all(|side| side.is_table) {
            // As any other join of tables, whose order does not depend on which keys are joined together.
            meetings.sort_by_key(|&(_, [left, right])| (left.is_none(), left, right));
        }
        let batch = self.joined(&meetings);
        self.sides.iter_mut().zip(&done).for_each(|(side, done)| side.store.release(done));
        Ok(Chunk { batch, ticks: meetings.iter().map(|meeting| meeting.0).collect(), marks })
    }

    fn status(&self) -> Option<String> {
        let [left, right] = [0, 1].map(|side| count(self.sides[side].held.entries().len(), "row"));
        let watermark = watermark_text(self.watermark());
        Some(format!("{watermark} (the lesser of two), and it holds {left} on the left and {right} on the right"))
    }
}

impl Durable for State<'_> {
    fn save(&self, saver: &mut Saver) {
        saver.number(self.passed);
        for side in &self.sides {
            let places: Vec<_> = side.held.entries().map(|(.., place)| place).collect();
            saver.number(side.watermark);
            saver.batch(side.fields, &side.store.gather(side.fields, &places));
            places.iter().for_each(|place| saver.number(side.partnered.contains(place)));
        }
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        self.passed = loader.number()?;
        for side in &mut self.sides {
            side.watermark = loader.number()?;
            let batch = loader.batch(side.fields)?;
            let (keys, time_of) = (Keys::new(side.fields, &batch, &side.keys), side.times.read(&batch));
            for row in 0..batch.rows {
                side.held.insert(keys.of(row), time_of(row), side.store.place(row));
                side.partnered.extend(loader.flag()?.then_some(side.store.place(row)));
            }
            side.store.add(&batch, batch.rows);
        }
        Some(())
    }
}
