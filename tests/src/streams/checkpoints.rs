//! What a checkpoint fits, and what it does not.

use pipeline_test::Stream;
use pipeline_test::prelude::*;

use super::{Event, second};

#[derive(Schema, Debug, PartialEq)]
struct Total {
    n: i64,
    ids: Option<i64>,
    mean: Option<f64>,
    last: Option<Timestamp>,
}

macro_rules! every_operator {
    ($name:ident, $total:ident) => {
        pipeline! {
            fn $name(events: Table<Event>, gap: TimeDelta) -> Table<Total> {
                flow once = events.watermark(at, 5s).distinct(id, at within 1m);
                flow followed = once.semi_join(once.rename(then = at), key, then in at ..= at + 2s);
                flow visits = followed.union(once).window(at, session(gap)).group_by(key).agg(id = sum(id));
                visits
                    .window(window_end, sliding(20s, every: 10s))
                    .agg(id = sum(id))
                    .map(real = |id| id as f64)
                    .agg(n = count(), ids = $total(id), mean = mean(real), last = max(window_end))
            }
        }
    };
}

every_operator!(totals, sum);
every_operator!(totals_on_other_lines, sum);
every_operator!(largest, max);

const GAP: TimeDelta = TimeDelta::seconds(3);

fn events(ids: std::ops::Range<i64>) -> Vec<Event> {
    ids.map(|id| Event { id, key: Some(id % 2), at: second(id * 4) }).collect()
}

fn checkpoint() -> Vec<u8> {
    let stream = Stream::<Event>::new();
    let plan = totals(&stream, GAP).on_streams().unwrap();
    let mut running = plan.start().unwrap();
    running.send(&stream, events(0..12)).unwrap();
    running.checkpoint().unwrap()
}

fn refusal(table: &Table<Total>, checkpoint: &[u8]) -> String {
    table.on_streams().unwrap().resume(checkpoint).err().expect("it is refused").to_string()
}

#[test]
fn a_stored_checkpoint_of_version_1_resumes() {
    let stored = include_bytes!("version-1.checkpoint");
    assert_eq!(checkpoint(), stored, "the format has changed, so it needs a new version");
    let stream = Stream::<Event>::new();
    let plan = totals_on_other_lines(&stream, GAP).on_streams().unwrap();
    let mut running = plan.resume(stored).unwrap();
    running.send(&stream, events(11..20)).unwrap();
    running.close(&stream).unwrap();
    assert_eq!(running.output().rows::<Total>().unwrap(), totals(events(0..20), GAP).rows::<Total>().unwrap());
}

#[test]
fn another_plan_refuses_it() {
    let stream = Stream::<Event>::new();
    assert!(refusal(&totals(&stream, GAP * 2), &checkpoint()).contains("another plan"));
    assert!(refusal(&largest(&stream, GAP), &checkpoint()).contains("another plan"));
}

#[test]
fn every_truncation_and_every_changed_byte_is_refused() {
    let (whole, plan) = (checkpoint(), totals(&Stream::<Event>::new(), GAP).on_streams().unwrap());
    for index in 0..whole.len() {
        assert!(plan.resume(&whole[..index]).err().unwrap().message().contains("truncated"));
        let mut changed = whole.clone();
        changed[index] ^= 1;
        assert!(plan.resume(&changed).is_err());
    }
}

#[test]
fn another_version_is_named() {
    let (table, mut later) = (totals(&Stream::<Event>::new(), GAP), checkpoint());
    later["pipeline-test checkpoint".len()] = 2;
    assert!(refusal(&table, &later).contains("format version 2"));
    assert!(refusal(&table, b"something else").contains("no checkpoint"));
}

#[test]
fn misuse_in_plain_rust_is_an_error() {
    let (stream, stranger) = (Stream::<Event>::new(), Stream::<Event>::new());
    let table = totals(&stream, GAP);
    assert!(table.batches().unwrap_err().message().contains(".on_streams()"));
    let plan = table.on_streams().unwrap();
    let mut running = plan.start().unwrap();
    assert!(running.close(&stranger).unwrap_err().message().contains("not called with this stream"));
    running.watermark(&stream, second(9)).unwrap();
    assert!(running.watermark(&stream, second(8)).unwrap_err().message().contains("never goes back"));
    assert!(running.send(&stream, events(0..1)).unwrap_err().message().starts_with("late"));
    assert!(running.checkpoint().unwrap_err().message().starts_with("late"));
}
