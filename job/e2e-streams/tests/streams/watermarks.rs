//! The watermark of a topic is the least of its partitions'.

use std::time::Duration;

use rustix::process::Signal;

use crate::support::{Count, Folder, Topic, click, count, free_address, stream, tansu, wait_until};

#[test]
fn a_backlog_makes_nothing_late_however_its_partitions_lie() {
    let (folder, topic) = (Folder::new(), Topic::new(3));
    topic.send(0, [click(0, "a"), click(6000, "a")]);
    topic.send(1, (0..=300).map(|second| click(second, "b"))).send(2, [click(30, "c"), click(130, "c")]);
    folder.run(&stream("per_minute", &topic, "--at-end stop"));
    // The third partition holds the watermark at two minutes.
    assert_eq!(folder.rows::<Count>("out"), [count(0, "a", 1), count(0, "b", 60), count(0, "c", 1), count(1, "b", 60)]);

    // A restart remembers how far each had come.
    folder.run(&stream("per_minute", topic.send(2, [click(125, "c"), click(190, "c")]), "--at-end stop"));
    assert_eq!(folder.rows::<Count>("out")[4..], [count(2, "b", 60), count(2, "c", 2)]);
}

#[test]
fn an_idle_partition_stops_holding_the_watermark_back() {
    let (folder, topic) = (Folder::new(), Topic::new(2));
    folder.run(&stream("per_minute", topic.send(0, [click(0, "a"), click(70, "a")]), "--at-end stop"));
    assert_eq!(folder.rows::<Count>("out"), []);

    let job = folder.start(&stream("per_minute", &topic, "--idle 100ms --commit-every 10ms"));
    wait_until(|| folder.rows::<Count>("out") == [count(0, "a", 1)]);
    topic.send(1, [click(5, "b")]);
    let (code, _, stderr) = job.ending();
    assert!(code == Some(1) && stderr.contains("late") && stderr.contains("partition 1"), "{stderr}");
}

#[test]
fn a_broker_that_is_away_makes_no_partition_idle() {
    let folder = Folder::new();
    let address = free_address();
    let (broker, topic) = (tansu(&folder, &address), Topic::on(&address, "clicks".into(), 2));
    topic.send(0, [click(0, "a"), click(200, "a")]).send(1, [click(70, "b")]);
    let job = folder.start(&stream("per_minute", &topic, "--idle 8s --commit-every 10ms"));
    wait_until(|| folder.rows::<Count>("out") == [count(0, "a", 1)]);

    drop(broker);
    std::thread::sleep(Duration::from_secs(12));
    let _broker = tansu(&folder, &address);
    topic.send(1, [click(80, "b"), click(200, "b")]);
    wait_until(|| folder.rows::<Count>("out").len() == 2);
    let (code, _, stderr) = job.signalled(Signal::INT);
    assert!(code == Some(0) && stderr.contains("the job keeps trying"), "{stderr}");
    assert_eq!(folder.rows::<Count>("out")[1], count(1, "b", 2));
}

/// Tansu takes a batch in Snappy, and then fails each fetch of it.
#[test]
fn messages_that_the_broker_withholds_make_no_partition_idle_and_no_job_hang() {
    let (folder, address) = (Folder::new(), free_address());
    let (_broker, topic) = (tansu(&folder, &address), Topic::on(&address, "clicks".into(), 2));
    topic.send(0, [click(0, "a"), click(70, "a")]).send(1, [click(70, "b"), click(200, "b")]);
    let endless = folder.start(&stream("per_minute", &topic, "--idle 12s --commit-every 10ms"));
    wait_until(|| folder.rows::<Count>("out") == [count(0, "a", 1)]);
    // For a survey to see the old end.
    std::thread::sleep(Duration::from_secs(2));
    folder.run(&format!("python3 $DATA/peer.py send_compressed {} snappy '{}'", topic.url, click(80, "a")));

    Folder::new().fails(&stream("per_minute", &topic, "--at-end stop"), 1, &["partition 0", "sends no message"]);
    assert_eq!(endless.signalled(Signal::INT).0, Some(0));
    assert_eq!(folder.rows::<Count>("out"), [count(0, "a", 1)]);
}
