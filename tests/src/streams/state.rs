//! With an advancing watermark, state does not grow with the number of events.

use pipeline_test::Stream;
use pipeline_test::prelude::*;

use super::{Event, second};

pipeline! {
    fn everything(events: Table<Event>) -> { kind: i64, n: i64, last: i64 } {
        flow timed = events.watermark(at, 5s);
        flow tumbled = timed.window(at, tumbling(10s)).group_by(key).agg(id = max(id)).map(kind = 0);
        flow slid = timed.window(at, sliding(10s, every: 5s)).agg(id = max(id)).map(kind = 1);
        flow visits = timed.window(at, session(2s)).group_by(key).agg(id = max(id)).map(kind = 2);
        flow once = timed.distinct(key, at within 10s).map(kind = 3);
        flow lone = timed.anti_join(timed.rename(then = at), key, then in at + 1s ..= at + 3s).map(kind = 4);
        flow windows = tumbled.select(kind, id).union(slid.select(kind, id)).union(visits.select(kind, id));
        windows.union(once.select(kind, id)).union(lone.select(kind, id)).group_by(kind).agg(n = count(), last = last(id))
    }
}

/// Sends 20 parts of this many events. No key comes back, so whatever is not forgotten shows in the checkpoint.
fn stays_flat(part: i64) {
    let stream = Stream::<Event>::new();
    let plan = everything(&stream).on_streams().unwrap();
    let mut running = plan.start().unwrap();
    let event = |id: i64| Event { id, key: Some(id / 20), at: second(id / 10) };
    let mut sizes = Vec::new();
    for first in (0..20 * part).step_by(part as usize) {
        running.send(&stream, Vec::from_iter((first..first + part).map(event))).unwrap();
        sizes.push(running.checkpoint().unwrap().len());
    }
    // Larger numbers take more bytes.
    assert!(sizes.iter().all(|&size| size < sizes[0] * 3 / 2), "{sizes:?}");
    assert_eq!(running.output().batches().unwrap()[0].num_rows(), 5);
}

#[test]
fn over_10_000_events() {
    stays_flat(500);
}

#[test]
#[ignore = "slow without --release"]
fn over_10_million_events() {
    stays_flat(500_000);
}
