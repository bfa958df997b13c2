//! The partitions that feed a `.watermark` step. Each has a latest time of its own, and the step follows the least.

use super::codec::{Durable, Loader, Saver};
use super::time::{END, START, Time};

/// The task of a source, and one of its partitions.
pub type LaneId = (usize, usize);

struct Lane {
    id: LaneId,
    latest: Time,
    is_idle: bool,
}

#[derive(Default)]
pub struct Lanes {
    lanes: Vec<Lane>,
    /// The lane of the rows that are being sent.
    current: Option<usize>,
    /// The least time of the other lanes that are not idle.
    others: Time,
}

impl Lanes {
    /// Takes note of a row of the current lane. Gives the time that every lane which is not idle has reached.
    pub fn see(&mut self, time: Time) -> Time {
        let Some(current) = self.current else { return START };
        let lane = &mut self.lanes[current];
        lane.latest = lane.latest.max(time);
        lane.latest.min(self.others)
    }

    /// The same with no row. If all lanes are idle, none holds back the one that is furthest.
    pub fn reached(&self) -> Time {
        let (least, mut most) = (self.least_but(None), START);
        for lane in &self.lanes {
            most = most.max(lane.latest);
        }
        least.min(most)
    }

    fn least_but(&self, skipped: Option<usize>) -> Time {
        let mut least = END;
        for (index, lane) in self.lanes.iter().enumerate() {
            if !lane.is_idle && Some(index) != skipped {
                least = least.min(lane.latest);
            }
        }
        least
    }
}

#[cfg(feature = "files")]
impl Lanes {
    fn position(&mut self, id: LaneId) -> usize {
        self.lanes.iter().position(|lane| lane.id == id).unwrap_or_else(|| {
            self.lanes.push(Lane { id, latest: START, is_idle: false });
            self.lanes.len() - 1
        })
    }

    pub fn set_idle(&mut self, id: LaneId, is_idle: bool) {
        let position = self.position(id);
        self.lanes[position].is_idle = is_idle;
    }

    /// Says whose rows come next, which wakes that lane.
    pub fn switch_to(&mut self, id: LaneId) {
        let position = self.position(id);
        self.lanes[position].is_idle = false;
        (self.current, self.others) = (Some(position), self.least_but(Some(position)));
    }

    pub fn leave(&mut self) {
        self.current = None;
    }

    pub fn latest(&mut self, id: LaneId) -> Time {
        let position = self.position(id);
        self.lanes[position].latest
    }
}

/// After a restart no lane is idle, since rows may have come meanwhile.
impl Durable for Lanes {
    fn save(&self, saver: &mut Saver) {
        saver.list(self.lanes.iter(), |saver, lane| {
            saver.number(lane.id.0 as u64);
            saver.number(lane.id.1 as u64);
            saver.number(lane.latest);
        });
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        let lane = |loader: &mut Loader<'_>| {
            Some(Lane { id: (loader.number()?, loader.number()?), latest: loader.number()?, is_idle: false })
        };
        loader.list(lane).map(|lanes| self.lanes = lanes)
    }
}
