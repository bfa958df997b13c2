//! Entries that are looked up by key and a range of time, and forgotten from the earliest on.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::codec::Key;
use super::store::Place;
use super::time::Time;

/// A [`Place`] tells apart the entries of one time.
pub struct Timeline {
    by_key: HashMap<Key, BTreeSet<(Time, Place)>>,
    by_time: BTreeMap<(Time, Place), Key>,
}

impl Timeline {
    pub fn new() -> Self {
        Self { by_key: HashMap::new(), by_time: BTreeMap::new() }
    }

    pub fn insert(&mut self, key: &[u8], time: Time, place: Place) {
        let key = self.by_key.get_key_value(key).map_or_else(|| Key::from(key), |(key, _)| key.clone());
        self.by_key.entry(key.clone()).or_default().insert((time, place));
        self.by_time.insert((time, place), key);
    }

    /// The entries of `key` from `first` to `last`, both included.
    pub fn between(&self, key: &[u8], first: Time, last: Time) -> impl Iterator<Item = Place> {
        let entries = self.by_key.get(key).into_iter().flat_map(move |all| all.range((first, Place::default())..));
        entries.take_while(move |entry| entry.0 <= last).map(|entry| entry.1)
    }

    pub fn earliest(&self) -> Option<Time> {
        self.by_time.first_key_value().map(|(entry, _)| entry.0)
    }

    /// Forgets the earliest entry, if it is before `time`.
    pub fn pop_before(&mut self, time: Time) -> Option<Place> {
        let (entry, key) = self.by_time.first_entry().filter(|first| first.key().0 < time)?.remove_entry();
        let entries = self.by_key.get_mut(&key).expect("each entry is in both maps");
        entries.remove(&entry);
        if entries.is_empty() {
            self.by_key.remove(&key);
        }
        Some(entry.1)
    }

    /// From the earliest on.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&[u8], Time, Place)> {
        self.by_time.iter().map(|(&(time, place), key)| (&**key, time, place))
    }
}
