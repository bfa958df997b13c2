//! A job that is killed at any moment ends with the table of one that is not.

use std::fs;
use std::time::Duration;

use pipeline_test::prelude::*;
use rustix::process::Signal;

use crate::support::{Count, Folder, Topic, click, count, free_address, ids, stream, tansu, wait_until};

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Letter {
    offset: i64,
}

#[test]
fn twenty_kills_give_the_same_table_as_none() {
    const ROUNDS: i64 = 20;
    const SECONDS: i64 = 90;
    let (killed, calm, topic) = (Folder::new(), Folder::new(), Topic::new(3));
    let line = stream("per_minute", &topic, "--commit-every 0s --dead-letter delta://dead");
    let mut random = 0x2545_f491_4f6c_dd1d_u64;
    for round in 0..ROUNDS {
        let saved = || fs::read(killed.path("state/checkpoint")).ok();
        let (before, job) = (saved(), killed.start(&line));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for second in round * SECONDS..(round + 1) * SECONDS {
                    let bad = (second % 30 == 0).then(|| "not JSON".to_owned());
                    topic.send(
                        (second % 3) as i32,
                        [click(second, ["a", "b"][(second % 2) as usize])].into_iter().chain(bad),
                    );
                }
            });
            // Most kills must fall among commits, and not before the job is up, however slow the machine is.
            if round % 4 != 0 {
                wait_until(|| saved() != before);
            }
            random ^= random << 13;
            random ^= random >> 7;
            random ^= random << 17;
            std::thread::sleep(Duration::from_micros(random % if round % 2 == 0 { 200_000 } else { 10_000 }));
            assert_eq!(job.signalled(Signal::KILL).0, None, "the job ended by itself");
        });
    }
    assert!(!killed.rows::<Count>("out").is_empty(), "the killed jobs wrote nothing");
    let expected: Vec<_> =
        (0..ROUNDS * SECONDS / 60).flat_map(|minute| [count(minute, "a", 30), count(minute, "b", 30)]).collect();
    for folder in [&killed, &calm] {
        folder.run(&format!("{line} --at-end close"));
        assert_eq!(folder.rows::<Count>("out"), expected);
        let offsets: Vec<_> = (0..ROUNDS * SECONDS / 30).map(|bad| Letter { offset: 11 * bad + 1 }).collect();
        assert_eq!(folder.rows::<Letter>("dead"), offsets);
    }
}

/// The moment between the checkpoint and the commit, which a kill may miss.
#[test]
fn rows_that_a_stop_kept_from_the_table_are_written_once() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    let line = stream("copy", &topic, "--at-end stop");
    topic.send(0, ids([1]));
    folder.run(&line);
    topic.send(0, ids([2]));
    folder.run(&format!("cp -r out before; {line}"));
    folder.run("rm -r out; mv before out");
    assert_eq!(folder.ids("out"), [1]);
    for _ in 0..2 {
        folder.run(&line);
        assert_eq!(folder.ids("out"), [1, 2]);
    }
}

#[test]
fn a_job_that_has_closed_reads_no_more() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    let line = stream("per_minute", topic.send(0, [click(0, "a")]), "--at-end close");
    folder.run(&line);
    folder.run(&line);
    topic.send(0, [click(1, "a")]);
    folder.fails(&line, 1, &["closed its windows for good"]);
    assert_eq!(folder.rows::<Count>("out"), [count(0, "a", 1)]);
}

/// The file was saved after two clicks of `a` in the first partition, at seconds 0 and 100, and one of `b` at 1 in the second.
#[test]
fn a_checkpoint_of_format_version_1_still_opens() {
    let (folder, address) = (Folder::new(), free_address());
    let (_broker, topic) = (tansu(&folder, &address), Topic::on(&address, "clicks".into(), 2));
    topic.send(0, ["read", "read"]).send(1, ["read".into(), click(2, "b"), click(75, "b")]);
    folder.run(&format!(
        "mkdir state; cp $DATA/checkpoint-1 state/checkpoint; {}",
        stream("per_minute", &topic, "--at-end stop")
    ));
    assert_eq!(folder.rows::<Count>("out"), [count(0, "a", 1), count(0, "b", 2)]);
}

#[test]
fn the_number_of_a_commit_outlives_the_log_that_had_it() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    folder.run("python3 $DATA/peer.py create_table_with_checkpoints out");
    for id in [1, 2] {
        folder.run(&stream("copy", topic.send(0, ids([id])), "--at-end stop"));
    }
    folder.run("ls out/_delta_log/*2.checkpoint.parquet && REGRESS_TABLE=out python3 $DATA/peer.py write_ids 0");
    folder.run("rm out/_delta_log/*[012].json");
    folder.run(&stream("copy", topic.send(0, ids([3])), "--at-end stop"));
    assert_eq!(folder.run("(job copy run --events delta://out) | tail -n +2 | sort | xargs"), "0 1 2 3\n");
}
