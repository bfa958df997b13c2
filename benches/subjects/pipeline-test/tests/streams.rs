//! Times each kind of step on a stream, and notes how large its checkpoint gets. The section `streams` runs it.

use std::time::{Duration, Instant};

use pipeline_test::prelude::*;
use pipeline_test::{RecordBatch, Stream};

const EVENTS: i64 = 10_000_000;
const BATCH: i64 = 8000;

#[derive(Schema)]
struct Event {
    id: i64,
    user: i64,
    at: Timestamp,
}

#[derive(Schema)]
struct Count {
    n: i64,
}

pipeline! {
    fn unchanged(events: Table<Event>) -> Table<Event> { events }

    fn tumbles(events: Table<Event>) -> Table<Count> {
        events.watermark(at, 1s).window(at, tumbling(1m)).group_by(user).agg(n = count()).agg(n = sum(n)).fill_null(n = 0)
    }

    fn slides(events: Table<Event>) -> Table<Count> {
        flow counts = events.watermark(at, 1s).window(at, sliding(1m, every: 12s)).group_by(user).agg(n = count());
        counts.agg(n = sum(n)).fill_null(n = 0)
    }

    fn sessions(events: Table<Event>) -> Table<Count> {
        events.watermark(at, 1s).window(at, session(5s)).group_by(user).agg(n = count()).agg(n = sum(n)).fill_null(n = 0)
    }

    fn once(events: Table<Event>) -> Table<Count> {
        events.watermark(at, 1s).distinct(id, at within 10s).agg(n = count())
    }

    fn joins(events: Table<Event>) -> Table<Count> {
        flow timed = events.watermark(at, 1s);
        timed.join(timed.select(id, at).rename(then = at), id, then in at - 10s ..= at).agg(n = count())
    }
}

/// A thousand a second, up to half a second out of order. A thousand users are active, each for twenty seconds.
fn event(id: i64) -> Event {
    let at = Timestamp::from_timestamp_millis(id - id * 7919 % 500).unwrap();
    Event { id, user: id / 20_000 * 1000 + id % 1000, at }
}

#[test]
fn streams() {
    let batch = |first| unchanged(Vec::from_iter((first..first + BATCH).map(event))).batches().unwrap().remove(0);
    let batches: Vec<RecordBatch> = (0..EVENTS).step_by(BATCH as usize).map(batch).collect();
    let stream = Stream::<Event>::new();
    let cases = [
        ("tumbling", tumbles(&stream), 1),
        ("sliding", slides(&stream), 5),
        ("session", sessions(&stream), 1),
        ("distinct", once(&stream), 1),
        ("join", joins(&stream), 1),
    ];
    for (name, table, copies) in cases {
        let plan = table.on_streams().unwrap();
        let (mut running, mut time, mut sizes) = (plan.start().unwrap(), Duration::ZERO, Vec::new());
        // Thirty batches are a whole number of windows, so each checkpoint finds them equally full.
        for part in batches.chunks(30) {
            let start = Instant::now();
            part.iter().for_each(|batch| running.send(&stream, batch.clone()).unwrap());
            time += start.elapsed();
            sizes.push(running.checkpoint().unwrap().len());
        }
        running.close(&stream).unwrap();
        assert_eq!(running.output().rows::<Count>().unwrap()[0].n, EVENTS * copies);
        let (first, most) = (sizes[0], sizes.iter().max().unwrap());
        assert!(*most < first * 3 / 2, "the state of {name} grows: {sizes:?}");
        println!("{name} {:.0} {first} {most}", EVENTS as f64 / time.as_secs_f64());
    }
}
