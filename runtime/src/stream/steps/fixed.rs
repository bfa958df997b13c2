//! Tumbling and sliding windows, which start at the multiples of `every` since 1970.

use std::collections::BTreeMap;

use super::window::{Added, Open, Span};
use crate::stream::codec::{Durable, Loader, Saver};
use crate::stream::store::Place;
use crate::stream::time::Time;

pub struct Fixed {
    size: Time,
    every: Time,
    /// By start.
    open: BTreeMap<Time, Span>,
}

impl Fixed {
    pub fn new(size: Time, every: Time) -> Self {
        Self { size, every, open: BTreeMap::new() }
    }

    /// The start of the first window that ends after `time`.
    fn first_start(&self, time: Time) -> Time {
        ((time - self.size).div_euclid(self.every) + 1) * self.every
    }
}

impl Open for Fixed {
    fn add(&mut self, _: &[u8], time: Time, place: Place, watermark: Time) -> Added {
        let (mut start, mut added) = (self.first_start(time), Added { windows: 0, is_late: false });
        while start <= time {
            let end = start + self.size;
            if end <= watermark {
                added.is_late = true;
            } else {
                self.open.entry(start).or_insert(Span { start, end, rows: Vec::new() }).rows.push(place);
                added.windows += 1;
            }
            start += self.every;
        }
        added
    }

    fn close(&mut self, watermark: Time, closed: &mut dyn FnMut(Span)) {
        while let Some(first) = self.open.first_entry().filter(|first| first.get().end <= watermark) {
            closed(first.remove());
        }
    }

    fn earliest_start(&self, watermark: Time) -> Time {
        self.first_start(watermark)
    }

    fn spans(&self) -> Vec<&Span> {
        self.open.values().collect()
    }
}

/// The rows tell everything.
impl Durable for Fixed {
    fn save(&self, _: &mut Saver) {}

    fn load(&mut self, _: &mut Loader<'_>) -> Option<()> {
        Some(())
    }
}
