//! Each kind of window and join, on a stream, on a table and in a naive model, under any batching and restarts.

use pipeline_test::Stream;
use pipeline_test::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRng, TestRunner};

use super::{Event, second};

#[derive(Schema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    key: Option<i64>,
    window_start: Timestamp,
    window_end: Timestamp,
    ids: Vec<i64>,
}

#[derive(Schema, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    key: Option<i64>,
    id: Option<i64>,
    other: Option<i64>,
}

pipeline! {
    fn tumbles(events: Table<Event>, size: TimeDelta) -> Table<Group> {
        events.window(at, tumbling(size)).group_by(key).agg(ids = collect(id))
    }

    fn slides(events: Table<Event>, size: TimeDelta, every: TimeDelta) -> Table<Group> {
        events.window(at, sliding(size, every: every)).group_by(key).agg(ids = collect(id))
    }

    fn sessions(events: Table<Event>, gap: TimeDelta) -> Table<Group> {
        events.window(at, session(gap)).group_by(key).agg(ids = collect(id))
    }

    fn slides_in_time(events: Table<Event>, size: TimeDelta, every: TimeDelta) -> Table<Group> {
        events.watermark(at, 3s).window(at, sliding(size, every: every), late: drop).group_by(key).agg(ids = collect(id))
    }

    fn sessions_in_time(events: Table<Event>, gap: TimeDelta) -> Table<Group> {
        events.watermark(at, 3s).window(at, session(gap), late: drop).group_by(key).agg(ids = collect(id))
    }

    fn firsts(events: Table<Event>, within: TimeDelta) -> Table<Pair> {
        events.distinct(key, at within within).map(other = |id| id).select(key, id, other)
    }
}

/// One turn of a script.
#[derive(Clone, Debug)]
struct Turn {
    side: usize,
    key: Option<i64>,
    seconds: i64,
    /// Whether its row ends a `send`, and whether a restart follows that.
    ends_send: bool,
    restarts: bool,
    /// How far the watermark then stays behind the earliest row that is still to come, if it moves.
    slack: Option<i64>,
}

fn turns(sides: usize) -> impl Strategy<Value = Vec<Turn>> {
    let parts =
        (0..sides, prop::option::weighted(0.9, 0..2_i64), -6..6_i64, any::<[bool; 2]>(), prop::option::of(0..2_i64));
    // Time drifts forwards, across 1970, so that windows close on the way.
    vec(parts, 0..20).prop_map(|turns| {
        let turn = |((side, key, jitter, [ends_send, restarts], slack), drift): ((_, _, i64, [bool; 2], _), i64)| {
            Turn { side, key, seconds: drift + jitter, ends_send, restarts, slack }
        };
        turns.into_iter().zip(-8..).map(turn).collect()
    })
}

fn events(turns: &[Turn], side: usize) -> Vec<Event> {
    let own = turns.iter().zip(0..).filter(|(turn, _)| turn.side == side);
    own.map(|(turn, id)| Event { id, key: turn.key, at: second(turn.seconds) }).collect()
}

fn sorted<R: Ord>(mut rows: Vec<R>) -> Vec<R> {
    rows.sort();
    rows
}

fn rows<R: Schema + Ord>(table: &Table<R>) -> Vec<R> {
    sorted(table.rows().unwrap())
}

/// The output of `table`, whose inputs are `streams`. No row is behind a watermark that this sets.
fn streamed<R: Schema + Ord>(table: &Table<R>, streams: &[&Stream<Event>], turns: &[Turn]) -> Vec<R> {
    let plan = table.on_streams().unwrap();
    let (mut running, mut output) = (plan.start().unwrap(), Vec::new());
    let (mut sent, mut watermarks) = ([0; 2], [i64::MIN; 2]);
    for (index, turn) in turns.iter().enumerate().filter(|(_, turn)| turn.ends_send && turn.side < streams.len()) {
        let (side, rows) = (turn.side, events(&turns[..=index], turn.side));
        running.send(streams[side], &rows[sent[side]..]).unwrap();
        sent[side] = rows.len();
        let earliest = turns[index + 1..].iter().filter(|turn| turn.side == side).map(|turn| turn.seconds).min();
        if let Some(slack) = turn.slack {
            watermarks[side] = watermarks[side].max(earliest.unwrap_or(30) - slack);
            running.watermark(streams[side], second(watermarks[side])).unwrap();
        }
        if turn.restarts {
            running = plan.resume(&running.checkpoint().unwrap()).unwrap();
        } else {
            output.extend(running.output().rows::<R>().unwrap());
        }
    }
    for (side, stream) in streams.iter().enumerate() {
        running.send(stream, &events(turns, side)[sent[side]..]).unwrap();
        running.close(stream).unwrap();
    }
    output.extend(running.output().rows::<R>().unwrap());
    sorted(output)
}

fn for_all<S: Strategy>(strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases: 128, failure_persistence: None, ..Config::default() };
    let rng = TestRng::deterministic_rng(config.rng_algorithm);
    let case = |value| {
        test(value);
        Ok(())
    };
    TestRunner::new_with_rng(config, rng).run(&strategy, case).unwrap();
}

/// `$pipeline` gives `$model` on a stream of `$turns`, and on the same rows as a table.
macro_rules! agrees {
    ($pipeline:ident($($duration:expr),*), $turns:expr, $model:expr) => {{
        let (stream, model) = (Stream::<Event>::new(), sorted($model));
        assert_eq!(streamed(&$pipeline(&stream, $(TimeDelta::seconds($duration)),*), &[&stream], $turns), model);
        let table = $pipeline(events($turns, 0), $(TimeDelta::seconds($duration)),*);
        assert_eq!(rows(&table), model);
    }};
}

/// `is_open` says whether a window that ends then still takes the event.
fn sliding_model(events: &[Event], size: i64, every: i64, is_open: impl Fn(&Event, i64) -> bool) -> Vec<Group> {
    let mut groups = Vec::new();
    for (start, key) in (-40..40).flat_map(|n| [None, Some(0), Some(1)].map(|key| (n * every, key))) {
        let (window_start, window_end) = (second(start), second(start + size));
        let holds = |event: &&Event| {
            event.key == key && (window_start..window_end).contains(&event.at) && is_open(event, start + size)
        };
        let ids: Vec<_> = events.iter().filter(holds).map(|event| event.id).collect();
        groups.extend((!ids.is_empty()).then_some(Group { key, window_start, window_end, ids }));
    }
    groups
}

fn session_model(events: &[Event], gap: i64) -> Vec<Group> {
    let (mut events, gap) = (events.to_vec(), TimeDelta::seconds(gap));
    events.sort_by_key(|event| (event.key, event.at));
    let session = |run: &[Event]| Group {
        key: run[0].key,
        window_start: run[0].at,
        window_end: run[run.len() - 1].at + gap,
        ids: sorted(run.iter().map(|event| event.id).collect()),
    };
    events.chunk_by(|one, next| one.key == next.key && next.at - one.at < gap).map(session).collect()
}

#[test]
fn tumbling_windows() {
    for_all((turns(1), 1..7_i64), |(turns, size)| {
        agrees!(tumbles(size), &turns, sliding_model(&events(&turns, 0), size, size, |_, _| true));
    });
}

#[test]
fn sliding_windows() {
    for_all((turns(1), 1..8_i64, 1..5_i64), |(turns, size, every)| {
        agrees!(slides(size, every), &turns, sliding_model(&events(&turns, 0), size, every, |_, _| true));
    });
}

#[test]
fn session_windows() {
    for_all((turns(1), 1..6_i64), |(turns, gap)| {
        agrees!(sessions(gap), &turns, session_model(&events(&turns, 0), gap))
    });
}

#[test]
fn distinct_with_expiry() {
    for_all((turns(1), 1..6_i64), |(turns, within)| {
        let mut kept: Vec<Event> = Vec::new();
        for event in events(&turns, 0) {
            if !kept.iter().any(|it| it.key == event.key && (it.at - event.at).num_seconds().abs() < within) {
                kept.push(event);
            }
        }
        let pair = |event: &Event| Pair { key: event.key, id: Some(event.id), other: Some(event.id) };
        agrees!(firsts(within), &turns, kept.iter().map(pair).collect());
    });
}

/// `turns`, with only the pipeline moving the watermark.
fn unmarked(turns: Vec<Turn>) -> Vec<Turn> {
    turns.into_iter().map(|turn| Turn { slack: None, ..turn }).collect()
}

#[test]
fn late_rows_miss_only_the_windows_that_have_closed() {
    for_all((turns(1).prop_map(unmarked), 1..8_i64, 1..5_i64), |(turns, size, every)| {
        let (stream, events) = (Stream::new(), events(&turns, 0));
        let is_open = |event: &Event, end| events[..event.id as usize].iter().all(|seen| seen.at < second(end + 3));
        let table = slides_in_time(&stream, TimeDelta::seconds(size), TimeDelta::seconds(every));
        assert_eq!(streamed(&table, &[&stream], &turns), sorted(sliding_model(&events, size, every, is_open)));
    });
}

#[test]
fn sessions_with_late_rows_are_those_of_the_rows_that_were_kept() {
    for_all((turns(1).prop_map(unmarked), 1..6_i64), |(turns, gap)| {
        let stream = Stream::new();
        let table = sessions_in_time(&stream, TimeDelta::seconds(gap));
        let (groups, mut kept) = (streamed(&table, &[&stream], &turns), events(&turns, 0));
        let at_once: Vec<_> = turns.iter().map(|turn| Turn { ends_send: false, ..turn.clone() }).collect();
        assert_eq!(groups, streamed(&table, &[&stream], &at_once));
        kept.retain(|event| {
            let is_in_time = turns[..event.id as usize].iter().all(|seen| second(seen.seconds - 3) <= event.at);
            is_in_time || groups.iter().any(|group| group.ids.contains(&event.id))
        });
        assert_eq!(groups, sorted(session_model(&kept, gap)));
    });
}

fn join_model(kind: &str, turns: &[Turn], (from, to): (i64, i64)) -> Vec<Pair> {
    let (lefts, rights) = (events(turns, 0), events(turns, 1));
    let meets = |left: &Event, right: &Event| {
        let is_near = (from..=to).contains(&(right.at - left.at).num_seconds());
        left.key.is_some() && left.key == right.key && is_near && (left.id + right.id) % 5 != 0
    };
    let mut pairs = Vec::new();
    for left in &lefts {
        let partners: Vec<_> = rights.iter().filter(|right| meets(left, right)).map(|right| Some(right.id)).collect();
        let others = match (kind, partners.is_empty()) {
            ("left_join" | "full_join" | "anti_join", true) | ("semi_join", false) => vec![None],
            ("anti_join", false) => Vec::new(),
            _ => partners,
        };
        pairs.extend(others.into_iter().map(|other| Pair { key: left.key, id: Some(left.id), other }));
    }
    if matches!(kind, "right_join" | "full_join") {
        let lone = rights.iter().filter(|right| !lefts.iter().any(|left| meets(left, right)));
        pairs.extend(lone.map(|right| Pair { key: right.key, id: None, other: Some(right.id) }));
    }
    sorted(pairs)
}

macro_rules! joins {
    ($($kind:ident $(.$step:ident $arguments:tt)*),*) => {$(
        mod $kind {
            use super::*;

            pipeline! {
                fn joined(lefts: Table<Event>, rights: Table<Event>, from: TimeDelta, to: TimeDelta) -> Table<Pair> {
                    lefts
                        .$kind(rights.rename(other = id, then = at), key, then in at + from ..= at + to, |id, other| (id + other) % 5 != 0)
                        $(.$step $arguments)*
                        .select(key, id, other)
                }
            }

            #[test]
            fn agrees_with_its_model() {
                for_all((turns(2), -5..3_i64, 0..7_i64), |(turns, from, width)| {
                    let model = join_model(stringify!($kind), &turns, (from, from + width));
                    let (from, to) = (TimeDelta::seconds(from), TimeDelta::seconds(from + width));
                    let (left, right) = (Stream::new(), Stream::new());
                    assert_eq!(streamed(&joined(&left, &right, from, to), &[&left, &right], &turns), model);
                    assert_eq!(streamed(&joined(&left, events(&turns, 1), from, to), &[&left], &turns), model);
                    assert_eq!(rows(&joined(events(&turns, 0), events(&turns, 1), from, to)), model);
                });
            }
        }
    )*};
}

joins!(join, left_join, right_join, full_join, semi_join.map(other = None::<i64>), anti_join.map(other = None::<i64>));
