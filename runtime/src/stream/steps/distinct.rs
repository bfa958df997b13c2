//! `.distinct(id, at within 1h)`: drops a row if one with its key was kept less than that long before or after it.

use chrono::TimeDelta;

use super::{NOT_POSITIVE, duration_text, positions};
use crate::columns::{Field, Name};
use crate::flow::{Flow, names};
use crate::plan::{Error, Hint, Plan, Site};
use crate::stream::codec::{Durable, Keys, Loader, Saver};
use crate::stream::operator::{Chunk, Event, Operator, Role, Surroundings, Timed, events};
use crate::stream::time::{self, Time, TimeColumn};
use crate::stream::timeline::Timeline;

struct Distinct {
    keys: Vec<Name>,
    column: Name,
    within: Time,
}

impl Flow {
    pub fn distinct_within(&self, site: &'static Site, keys: &[&str], column: &str, within: TimeDelta) -> Self {
        let within = time::nanos(within);
        let step = Distinct { keys: names(keys), column: column.into(), within };
        self.timed(site, step, (within <= 0).then_some(NOT_POSITIVE)).ungrouped()
    }
}

impl Timed for Distinct {
    fn role(&self) -> Role {
        Role::Distinct
    }

    fn reads(&self) -> Vec<&Name> {
        self.keys.iter().chain([&self.column]).collect()
    }

    fn time_column(&self, _: usize) -> Option<&Name> {
        Some(&self.column)
    }

    #[cfg(feature = "files")]
    fn reach(&self) -> crate::stream::Reach<'_> {
        crate::stream::Reach::Group(&self.keys)
    }

    fn describe(&self) -> String {
        format!("per {}, {} within {}", self.keys.join(", "), self.column, duration_text(self.within))
    }

    fn hints(&self) -> Vec<(Name, Hint)> {
        vec![(self.column.clone(), Hint::Duration(self.within))]
    }

    fn start<'a>(&'a self, node: &'a Plan, _: Surroundings<'_>) -> Box<dyn Operator + 'a> {
        Box::new(State {
            fields: &node.fields,
            keys: positions(node, &self.keys),
            times: TimeColumn::new(node, &self.column),
            reach: self.within - 1,
            kept: Timeline::new(),
            count: 0,
        })
    }
}

struct State<'a> {
    fields: &'a [Field],
    keys: Vec<usize>,
    times: TimeColumn,
    /// The furthest that a repeat can be from a kept row.
    reach: Time,
    /// The rows that were kept and are not yet forgotten, by number.
    kept: Timeline,
    count: u64,
}

impl State<'_> {
    fn keep(&mut self, key: &[u8], time: Time) {
        self.kept.insert(key, time, (self.count, 0));
        self.count += 1;
    }
}

impl Operator for State<'_> {
    fn push(&mut self, inputs: &[&Chunk]) -> Result<Chunk, Error> {
        let input = inputs[0];
        let (keys, time_of) = (Keys::new(self.fields, &input.batch, &self.keys), self.times.read(&input.batch));
        let (mut rows, mut ticks) = (Vec::new(), Vec::new());
        for (tick, _, event) in events([input]) {
            match event {
                Event::Row(row) => {
                    let (key, time) = (keys.of(row), time_of(row));
                    if self.kept.between(key, time - self.reach, time + self.reach).next().is_none() {
                        self.keep(key, time);
                        rows.push(row as u32);
                        ticks.push(tick);
                    }
                }
                Event::Mark(watermark) => while self.kept.pop_before(watermark - self.reach).is_some() {},
            }
        }
        Ok(Chunk { batch: input.batch.take(&rows.into()), ticks, marks: input.marks.clone() })
    }
}

impl Durable for State<'_> {
    fn save(&self, saver: &mut Saver) {
        saver.list(self.kept.entries(), |saver, (key, time, _)| {
            saver.bytes(key);
            saver.number(time);
        });
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        let entries = loader.list(|loader| Some((loader.bytes()?, loader.number()?)))?;
        entries.into_iter().for_each(|(key, time)| self.keep(key, time));
        Some(())
    }
}
