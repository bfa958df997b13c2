//! Sessions: the rows of a key that follow each other by less than the gap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use hashbrown::HashMap;

use super::window::{Added, Open, Span};
use crate::stream::codec::{Durable, Key, Loader, Saver};
use crate::stream::store::Place;
use crate::stream::time::{END, START, Time};

pub struct Sessions {
    gap: Time,
    /// How long after its last session a key is forgotten.
    memory: Time,
    keys: HashMap<Key, Visitor>,
    /// When to look at each key again. An entry counts only while it is the key's `due`.
    agenda: BinaryHeap<Reverse<(Time, Key)>>,
    /// Of every open session.
    starts: BTreeSet<(Time, Key)>,
}

/// The sessions of one key.
struct Visitor {
    key: Key,
    /// A row before this is late: it belongs to a closed session, or may belong to a forgotten one.
    floor: Time,
    /// By start.
    open: BTreeMap<Time, Span>,
    due: Time,
}

impl Visitor {
    fn new(key: &[u8], floor: Time) -> Self {
        Self { key: key.into(), floor, open: BTreeMap::new(), due: END + 1 }
    }

    /// The last open session that overlaps `start..end`.
    fn overlapping(&mut self, start: Time, end: Time) -> Option<&mut Span> {
        self.open.range_mut(..end).next_back().map(|(_, span)| span).filter(|span| span.end > start)
    }

    fn schedule(&mut self, due: Time, agenda: &mut BinaryHeap<Reverse<(Time, Key)>>) {
        if due < self.due {
            self.due = due;
            agenda.push(Reverse((due, self.key.clone())));
        }
    }
}

impl Sessions {
    pub fn new(gap: Time) -> Self {
        Self { gap, memory: 2 * gap, keys: HashMap::new(), agenda: BinaryHeap::new(), starts: BTreeSet::new() }
    }

    fn visitor<'k>(keys: &'k mut HashMap<Key, Visitor>, key: &[u8]) -> &'k mut Visitor {
        if !keys.contains_key(key) {
            let visitor = Visitor::new(key, START);
            keys.insert(visitor.key.clone(), visitor);
        }
        keys.get_mut(key).expect("it is there now")
    }
}

impl Open for Sessions {
    fn add(&mut self, key: &[u8], time: Time, place: Place, watermark: Time) -> Added {
        const HELD: Added = Added { windows: 1, is_late: false };
        let end = time + self.gap;
        let known = self.keys.get_mut(key);
        let is_closed = known.as_ref().is_some_and(|visitor| time < visitor.floor);
        match known.and_then(|visitor| visitor.overlapping(time, end)) {
            Some(span) if span.start <= time => {
                span.end = span.end.max(end);
                span.rows.push(place);
                return HELD;
            }
            met if is_closed || (met.is_none() && end <= watermark) => return Added { windows: 0, is_late: true },
            _ => {}
        }
        let visitor = Self::visitor(&mut self.keys, key);
        if visitor.open.is_empty() {
            visitor.floor = visitor.floor.max(watermark - self.memory);
        }
        let mut merged = Span { start: time, end, rows: vec![place] };
        while let Some(start) = visitor.overlapping(time, end).map(|span| span.start) {
            let mut span = visitor.open.remove(&start).expect("it was just found");
            self.starts.remove(&(start, visitor.key.clone()));
            if span.rows.len() > merged.rows.len() {
                std::mem::swap(&mut span.rows, &mut merged.rows);
            }
            merged.rows.append(&mut span.rows);
            (merged.start, merged.end) = (merged.start.min(start), merged.end.max(span.end));
        }
        visitor.schedule(merged.end, &mut self.agenda);
        self.starts.insert((merged.start, visitor.key.clone()));
        visitor.open.insert(merged.start, merged);
        HELD
    }

    fn close(&mut self, watermark: Time, closed: &mut dyn FnMut(Span)) {
        while self.agenda.peek().is_some_and(|next| next.0.0 <= watermark) {
            let Reverse((due, key)) = self.agenda.pop().expect("it was just seen");
            let Some(visitor) = self.keys.get_mut(&key).filter(|visitor| visitor.due == due) else { continue };
            while let Some(first) = visitor.open.first_entry().filter(|first| first.get().end <= watermark) {
                let span = first.remove();
                visitor.floor = span.end;
                self.starts.remove(&(span.start, key.clone()));
                closed(span);
            }
            let next = visitor.open.values().next().map_or(visitor.floor + self.memory, |span| span.end);
            if next <= watermark {
                self.keys.remove(&key);
            } else {
                visitor.due = END + 1;
                visitor.schedule(next, &mut self.agenda);
            }
        }
    }

    fn earliest_start(&self, watermark: Time) -> Time {
        self.starts.first().map_or(watermark, |first| first.0)
    }

    fn spans(&self) -> Vec<&Span> {
        self.keys.values().flat_map(|visitor| visitor.open.values()).collect()
    }
}

impl Durable for Sessions {
    fn save(&self, saver: &mut Saver) {
        let floors: BTreeMap<_, _> = self.keys.iter().map(|(key, visitor)| (key, visitor.floor)).collect();
        saver.list(floors.into_iter(), |saver, (key, floor)| {
            saver.bytes(key);
            saver.number(floor);
        });
    }

    fn load(&mut self, loader: &mut Loader<'_>) -> Option<()> {
        for (key, floor) in loader.list(|loader| Some((loader.bytes()?, loader.number()?)))? {
            let visitor = Self::visitor(&mut self.keys, key);
            visitor.floor = floor;
            if visitor.open.is_empty() {
                visitor.schedule(floor + self.memory, &mut self.agenda);
            }
        }
        Some(())
    }
}
