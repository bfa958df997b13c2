//! `.watermark(at, 10s)`: keeps the watermark that far behind the latest time seen.

use chrono::TimeDelta;

use super::duration_text;
use crate::columns::Name;
use crate::flow::Flow;
use crate::plan::{Error, Hint, Plan, Site};
use crate::stream::codec::{Durable, Loader, Saver};
use crate::stream::lanes::Lanes;
use crate::stream::operator::{Chunk, Event, Operator, Role, Surroundings, Timed, advance, events};
use crate::stream::time::{self, START, Time, TimeColumn};

struct Watermark {
    column: Name,
    lag: Time,
}

impl Flow {
    pub fn watermark(&self, site: &'static Site, column: &str, lag: TimeDelta) -> Self {
        let lag = time::nanos(lag);
        let problem = (lag < 0).then_some("the duration must not be negative");
        self.timed(site, Watermark { column: column.into(), lag }, problem)
    }
}

impl Timed for Watermark {
    fn role(&self) -> Role {
        Role::Watermark
    }

    fn reads(&self) -> Vec<&Name> {
        vec![&self.column]
    }

    fn describe(&self) -> String {
        format!("{} behind {}", duration_text(self.lag), self.column)
    }

    fn hints(&self) -> Vec<(Name, Hint)> {
        vec![(self.column.clone(), Hint::Duration(self.lag))]
    }

    fn start<'a>(&'a self, node: &'a Plan, around: Surroundings<'_>) -> Box<dyn Operator + 'a> {
        let (times, lanes) = (TimeColumn::new(&node.inputs[0], &self.column), around.has_lanes.then(Lanes::default));
        Box::new(State { times, lag: self.lag, watermark: START, lanes })
    }
}

struct State {
    times: TimeColumn,
    lag: Time,
    watermark: Time,
    lanes: Option<Lanes>,
}

impl Operator for State {
    fn push(&mut self, inputs: &[&Chunk]) -> Result<Chunk, Error> {
        let (input, mut marks) = (inputs[0], Vec::new());
        let time_of = self.times.read(&input.batch);
        for (tick, _, event) in events([input]) {
            let time = match (event, &mut self.lanes) {
                (Event::Row(row), None) => time_of(row) - self.lag,
                (Event::Row(row), Some(lanes)) => lanes.see(time_of(row)) - self.lag,
                (Event::Mark(time), _) => time,
            };
            // Nothing can happen between two moves of one tick.
            marks.pop_if(|last: &mut (_, _)| last.0 == tick && time > self.watermark);
            advance(&mut self.watermark, &mut marks, tick, time);
        }
        // A partition that falls idle moves the watermark with no row.
        if let Some(lanes) = self.lanes.as_ref().filter(|_| input.ticks.is_empty() && input.marks.is_empty()) {
            advance(&mut self.watermark, &mut marks, 0, lanes.reached() - self.lag);
        }
        Ok(Chunk { batch: input.batch.clone(), ticks: input.ticks.clone(), marks })
    }

    #[cfg(feature = "files")]
    fn lanes(&mut self) -> Option<&mut Lanes> {
        self.lanes.as_mut()
    }
}

impl Durable for State {
    fn save(&self, saver: &mut Saver) {
        saver.number(self.watermark);
        self.lanes.iter().for_each(|lanes| lanes.save(saver));
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        self.watermark = loader.number()?;
        self.lanes.as_mut().map_or(Some(()), |lanes| lanes.load(loader))
    }
}
