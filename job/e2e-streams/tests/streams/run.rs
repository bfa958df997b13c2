//! `run` on a topic.

use std::fs;

use pipeline_test::prelude::*;
use rustix::process::Signal;

use crate::support::{Folder, Topic, broker, click, ids, stream, wait_until};

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Letter {
    partition: i32,
    offset: i64,
    message: Option<Bytes>,
    reason: String,
}

#[derive(Schema, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Total {
    user: String,
    n: i64,
}

#[test]
fn it_runs_until_it_is_stopped_and_then_goes_on_from_there() {
    let (folder, topic) = (Folder::new(), Topic::new(2));
    let job = folder.start(&stream("copy", topic.send(0, ids([1, 2])), "--commit-every 10ms"));
    wait_until(|| folder.ids("out") == [1, 2]);
    folder.fails(&stream("copy", &topic, ""), 1, &["another job is running on this checkpoint"]);
    topic.send(1, ids([3]));
    wait_until(|| folder.ids("out") == [1, 2, 3]);
    assert_eq!(job.signalled(Signal::TERM), (Some(0), String::new(), String::new()));

    folder.run(&stream("copy", topic.send(0, ids([4])), "--at-end stop"));
    assert_eq!(folder.ids("out"), [1, 2, 3, 4]);
}

#[test]
fn a_message_that_does_not_decode_stops_the_job_or_is_set_aside() {
    let (folder, topic) = (Folder::new(), Topic::new(2));
    topic.send(1, [r#"{"id":1}"#, r#"{"id":"two"}"#, r#"{"id":3} {"id":3}"#, r#"{"id":"#, "5}", "{}", r#"{"id":7}"#]);
    for _ in 0..2 {
        folder.fails(&stream("copy", &topic, ""), 1, &["partition 1, offset 1: ", "`id`", "two", "--dead-letter"]);
        assert_eq!(folder.ids("out"), [1]);
    }
    folder.run(&stream("copy", &topic, "--at-end stop --dead-letter delta://dead"));
    assert_eq!(folder.ids("out"), [1, 7]);
    let letters: Vec<Letter> = folder.rows("dead");
    assert_eq!(
        letters.iter().map(|letter| (letter.partition, letter.offset)).collect::<Vec<_>>(),
        [1, 2, 3, 4, 5].map(|at| (1, at))
    );
    assert_eq!(letters[3].message.as_deref(), Some(&b"5}"[..]));
    assert!(letters[3].reason.contains("not JSON"), "{letters:?}");
}

#[test]
fn a_step_that_fails_shows_its_row_and_where_it_came_from() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    let line = stream("copy", topic.send(0, ids([12, 13])), "--dead-letter delta://dead");
    folder.fails(&line, 1, &["13 is unlucky", "partition 0, offsets 0 to 1"]);
    assert_eq!(folder.ids("out"), [0; 0]);
}

#[test]
fn an_aggregate_without_a_window_keeps_its_table_up_to_date() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    let total = |user: &str, n| Total { user: user.into(), n };
    folder.run(&stream("totals", topic.send(0, [click(0, "a")]), "--at-end stop"));
    folder.run(&stream("totals", topic.send(0, [click(0, "a"), click(0, "b")]), "--at-end stop"));
    assert_eq!(folder.rows::<Total>("out"), [total("a", 2), total("b", 1)]);

    let other = stream("totals", &Topic::new(1), "").replace("state", "other-state");
    folder.fails(&other, 1, &["rows from elsewhere"]);
}

#[test]
fn a_checkpoint_and_a_table_that_do_not_belong_together_are_refused() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    let line = stream("copy", &topic, "--at-end stop");
    for id in 1..=3 {
        topic.send(0, ids([id]));
        folder.run(&line);
        fs::copy(folder.path("state/checkpoint"), folder.path(&format!("saved-{id}"))).unwrap();
    }
    folder.fails(&line.replace("//out", "//new"), 1, &["it lacks rows"]);
    folder.fails(&line.replace("state", "no-state"), 1, &["would be doubled"]);
    folder.fails(&stream("copy", &Topic::new(1), ""), 1, &["the checkpoint is of `test-"]);
    folder.fails(&line.replace("job copy", "job passed"), 1, &["another plan"]);
    folder.fails(&format!("cp saved-2 state/checkpoint; {line}"), 1, &["would be doubled"]);
    folder.fails(&format!("head -c -1 saved-3 > state/checkpoint; {line}"), 1, &["truncated or damaged"]);
    folder.fails(&format!("sed '1s/1$/2/' saved-3 > state/checkpoint; {line}"), 1, &["format version 2"]);
    folder.run(&format!("cp saved-3 state/checkpoint; {line}"));
    assert_eq!(folder.ids("out"), [1, 2, 3]);
}

#[test]
fn wrong_command_lines_name_their_cause() {
    let (folder, topic) = (Folder::new().with("ids.csv", "id\n1\n"), Topic::new(1));
    let line = stream("copy", &topic, "");
    folder.fails(&line.replace("--checkpoint state", ""), 2, &["needs --checkpoint"]);
    folder.fails(&line.replace("delta://out", "out.csv"), 2, &["delta://PATH"]);
    folder.fails(&line.replace(&topic.url, "ids.csv"), 2, &["--checkpoint: no table is a kafka:// topic"]);
    folder.fails(&format!("{line} --format xml"), 2, &["json, avro, thrift"]);
    folder.fails(&format!("{line} --format thrift"), 1, &["field `id`", "#[schema(id = 1)]"]);
    folder.fails(&format!("{line} --dead-letter delta://out"), 1, &["another result goes there too"]);
    folder.fails(&line.replace(&topic.url, &format!("kafka://{}/absent", broker())), 1, &["no such topic"]);
    folder.fails(&stream("unclocked", &topic, ""), 1, &[".window", "`.watermark(at, 10s)`"]);
    folder.fails(&stream("waits", &topic, ""), 1, &["column `wait`", "no durations"]);
    assert!(!folder.path("out").exists());
}

#[test]
fn no_secret_is_repeated() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    let with = |settings: &str| {
        format!("printf '{settings}' > secrets; {}", stream("copy", &topic, "--kafka-config secrets --at-end stop"))
    };
    let messages = [
        folder.fails(&with("# login\\nhunter2==\\n"), 1, &["line 2 names no setting"]),
        folder.fails(&with("sasl.password hunter2\\n"), 1, &["line 1 is no `name=value`"]),
        folder.fails(&with("security.protocol=hunter2\\n"), 1, &["`security.protocol` does not take"]),
        folder.fails(&with("sasl.jaas.config=x password=\"hunter2\";\\n"), 1, &["`sasl.password`"]),
        folder.fails(&with("security.protocol=ssl\\nssl.key.pem=hunter2\\n"), 1, &["cannot make a client"]),
        folder.fails(&stream("copy", &topic, "").replace("kafka://", "kafka://me:hunter2@"), 2, &["--kafka-config"]),
    ];
    assert!(!messages.concat().contains("hunter2"), "{messages:?}");

    topic.send(0, ids([1]));
    folder.run(&with("debug=all\\nsasl.username=me\\nsasl.password=hunter2\\n"));
    assert_eq!(folder.run("grep -rl hunter2 ."), "./secrets\n");
}
