//! Messages and tables, against other people's libraries.

use crate::support::{Folder, Topic, regress, stream};

const EVERY: &str = "--events $DATA/every.jsonl --expect $DATA/every.jsonl";

/// The messages that `peer.py` prints.
fn peers(folder: &Folder, arguments: &str) -> Vec<Vec<u8>> {
    let bytes =
        |hex: &str| (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    folder.run(&format!("python3 $DATA/peer.py {arguments}")).lines().map(bytes).collect()
}

#[test]
fn every_type_crosses_in_every_format() {
    for format in ["json", "avro", "thrift", "thrift-compact"] {
        Folder::new().run(&regress("every", "every", &format!("{EVERY} --format {format}")));
    }
}

#[test]
fn we_read_thriftpy2s_messages_and_python_reads_our_table() {
    for format in ["thrift", "thrift-compact"] {
        let (folder, topic) = (Folder::new(), Topic::new(1));
        topic.send(0, peers(&folder, &format!("thrift_messages {format}")));
        folder.fails(&stream("every", &topic, "--format json"), 1, &["offset 0: it is not JSON"]);
        folder.run(&stream("every", &topic, &format!("--format {format} --at-end stop")));
        folder.run("python3 $DATA/peer.py check_table out");
    }
}

#[test]
fn thriftpy2_reads_our_messages() {
    for format in ["thrift", "thrift-compact"] {
        let folder = Folder::new();
        let line = regress(
            "every",
            "theirs",
            &format!("{EVERY} --format {format} --job python3 $DATA/peer.py check_thrift_topic"),
        );
        folder.fails(&line, 1, &["the job's table: there is no Delta table"]);
        assert_eq!(folder.read("results/theirs/job.log"), "the messages are right\n");
    }
}

#[test]
fn avro_is_read_in_the_writers_schema() {
    let schema = r#"{"type": "record", "name": "R", "fields": [
        {"name": "tags", "type": {"type": "array", "items": "string"}}, {"name": "id", "type": "int"}]}"#;
    let (folder, topic) = (Folder::new().with("r.avsc", schema), Topic::new(1));
    topic.send(0, peers(&folder, "avro_messages r.avsc"));
    folder.fails(&stream("copy", &topic, "--format avro"), 1, &["offset 0: it is not Avro of the schema"]);
    folder.run(&stream("copy", &topic, "--format avro --avro-schema r.avsc --at-end stop"));
    assert_eq!(folder.ids("out"), [-8, 7]);
}

#[test]
fn no_message_settles_how_another_is_read() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    topic.send(0, [r#"{"at":"31/01/2027 10:00","user":"a"}"#, r#"{"at":"01/02/2027 10:00","user":"a"}"#]);
    folder.fails(&stream("per_minute", &topic, ""), 1, &["offset 1", "can be read in two ways"]);
    folder.run(&stream("per_minute", &topic, "--dates day_first --at-end stop"));
}

#[test]
fn compressed_batches_are_read() {
    let (folder, topic) = (Folder::new(), Topic::new(1));
    for (id, codec) in ["gzip", "lz4", "zstd"].into_iter().enumerate() {
        folder.run(&format!(r#"python3 $DATA/peer.py send_compressed {} {codec} '{{"id":{id}}}'"#, topic.url));
    }
    folder.run(&stream("copy", &topic, "--at-end stop"));
    assert_eq!(folder.ids("out"), [0, 1, 2]);
}
