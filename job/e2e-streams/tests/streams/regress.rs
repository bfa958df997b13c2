//! The command `regress`.

use std::net::TcpListener;

use rustix::process::Signal;

use crate::support::{Folder, click, regress, topic_names, wait_until};

const IDS: &str = "--events ids.csv --expect ids.csv";

fn folder() -> Folder {
    Folder::new().with("ids.csv", "id\n1\n2\n")
}

/// The run has just this marker, and has left nothing else behind.
#[track_caller]
fn assert_ended(folder: &Folder, id: &str, marker: &str) {
    let names = folder.names(&format!("results/{id}"));
    assert_eq!(names[..2], [marker, "diff.txt"]);
    assert!(names.contains(&"junit.xml".into()), "{names:?}");
    assert_eq!(folder.names("tmp"), [""; 0]);
    assert!(!topic_names().iter().any(|topic| topic.contains(&format!("-{id}-"))));
}

#[test]
fn a_wrong_expectation_replaces_the_marker_of_an_earlier_success() {
    let folder =
        folder().with("wrong.csv", "id\n1\n3\n").with("short.csv", "id\n1\n").with("wide.csv", "id,n\n1,5\n2,5\n");
    assert_eq!(folder.run(&regress("copy", "again", IDS)), "results/again/_SUCCESS\n");
    assert_ended(&folder, "again", "_SUCCESS");
    assert!(folder.read("results/again/junit.xml").contains(r#"tests="1" "#));
    let folder = folder.with("results/again/notes.txt", "mine");

    for (file, part) in
        [("wrong.csv", "wrong.csv:3"), ("short.csv", "extra"), ("wide.csv", "the result has no column `n`")]
    {
        folder.fails(&regress("copy", "again", &format!("--events ids.csv --expect {file}")), 1, &[part]);
        assert_ended(&folder, "again", "_FAILED");
        assert!(
            folder.read("results/again/diff.txt").contains(part)
                && folder.read("results/again/junit.xml").contains(part)
        );
    }
    folder.run(&regress("copy", "again", IDS));
    assert_ended(&folder, "again", "_SUCCESS");
    folder.fails(&regress("copy", "again", "--events ids.csv --expct ids.csv"), 2, &["--expct"]);
    assert_ended(&folder, "again", "_FAILED");
    assert_eq!(folder.read("results/again/notes.txt"), "mine");
}

#[test]
fn a_run_that_could_prove_nothing_fails() {
    let folder = folder().with("none.csv", "id\n").with("unlucky.csv", "id\n13\n");
    folder.fails(&regress("copy", "nothing", "--events none.csv --expect none.csv"), 1, &["there are no cases"]);
    folder.fails(&regress("copy", "nothing", "--events unlucky.csv --expect none.csv"), 1, &["13 is unlucky"]);
    folder.fails(&regress("copy", "nothing", "--events ids.csv --expect none.csv --job true"), 1, &["no Delta table"]);
    assert_ended(&folder, "nothing", "_FAILED");
}

#[test]
fn a_pipeline_that_run_refuses_does_not_pass() {
    let folder = Folder::new().with("clicks.jsonl", &click(0, "a")).with("one.csv", "n\n1\n");
    folder.fails(&regress("unclocked", "refused", "--events clicks.jsonl --expect one.csv"), 1, &["`run` refuses"]);
    assert_ended(&folder, "refused", "_FAILED");
}

#[test]
fn a_trailing_separator_is_no_expected_column() {
    let folder = folder().with("right.csv", "id,\n1,\n2,\n").with("wrong.csv", "id,\n1,\n3,\n");
    folder.run(&regress("copy", "trailing", "--events ids.csv --expect right.csv"));
    folder.fails(&regress("copy", "trailing", "--events ids.csv --expect wrong.csv"), 1, &["wrong.csv:3"]);
}

#[test]
fn a_lone_carriage_return_ends_a_line_of_settings() {
    let folder = folder().with("kafka.properties", "# a comment\rsecurity.protocol=none\r");
    folder.fails(&regress("copy", "returns", IDS), 1, &["line 2 has a value that `security.protocol` does not take"]);
}

#[test]
fn a_run_id_is_a_plain_name() {
    let folder = folder();
    for id in ["..", "../up", "a/b", "''", ".hidden", "'a b'", &"a".repeat(101)] {
        folder.fails(&regress("copy", id, IDS), 2, &["--run-id"]);
    }
    assert!(!folder.path("results").exists());
    let marker = folder.run(&regress("copy", "", IDS).replace("--run-id", ""));
    assert!(marker.ends_with("/_SUCCESS\n") && folder.path(marker.trim()).exists());
}

#[test]
fn a_broker_that_does_not_answer_fails_the_run() {
    let (folder, silent) = (folder(), TcpListener::bind("127.0.0.1:0").unwrap());
    let line = regress("copy", "silent", IDS).replace("$BROKER", &silent.local_addr().unwrap().to_string());
    folder.fails(&line, 1, &["cannot reach the broker"]);
    drop(silent);
    folder.fails(&line, 1, &["cannot reach the broker", "Connection refused"]);
    assert_ended(&folder, "silent", "_FAILED");
}

#[test]
fn results_parameters_tables_and_several_streams_reach_the_job() {
    let folder = Folder::new()
        .with("clicks.jsonl", &[click(0, "a"), click(70, "a"), click(5, "late")].join("\n"))
        .with("counts.csv", "user,window_start,n\na,2027-01-01 00:00,1\na,2027-01-01 00:01,1\n")
        .with("late.csv", "user\nlate\n")
        .with("sales.csv", "item\ntea\nshoes\ntea\n")
        .with("prices.txt", "item\tprice\ntea\t2.504\nshoes\t-9\n")
        .with("sold.csv", "price\n2.5\n2.5\n")
        .with("ads.csv", "shown_at,user,ad\n2027-01-01 00:01,a,7\n")
        .with("orders.csv", "at,user\n2027-01-01 00:00,a\n2027-01-01 00:02,a\n")
        .with("credited.jsonl", "{\"ad\":null}\n{\"ad\":7}\n");
    folder.run(&regress("with_late", "late", "--events clicks.jsonl --expect counts.csv --expect late.csv"));
    let priced =
        "--events sales.csv --prices prices.txt --format prices=tsv --format avro --least -1 --expect sold.csv";
    folder.fails(&regress("priced", "priced", priced), 1, &["2.504"]);
    folder.run(&regress("priced", "priced", &format!("{priced} --within 0.01 --partitions 2")));
    let both = "--orders orders.csv --ads ads.csv --stream orders --stream ads --expect credited.jsonl";
    folder.run(&regress("credited", "both", both));
}

#[test]
fn another_job_passes_only_if_its_table_is_right_once_all_of_it_has_ended() {
    let folder = folder();
    let job = |script: &str| {
        regress("copy", "other", &format!("{IDS} --job bash -c 'write=\"python3 $DATA/peer.py\"; {script}'"))
    };
    folder.run(&job("$write write_ids 1 2"));
    assert_ended(&folder, "other", "_SUCCESS");
    folder.fails(&job("$write write_ids 1 2; echo broken; exit 3"), 1, &["exit status: 3", "broken"]);
    folder.fails(&job("$write write_other_column"), 1, &["has a column `loaded`"]);
    folder.fails(&job("$write write_renamed_column"), 1, &["has a column `i_d`"]);
    folder.fails(&job("$write write_ids 1 2; (sleep 1; setsid $write write_ids 2 &) >/dev/null 2>&1 &"), 1, &["extra"]);
    folder.fails(&regress("copy", "other", &format!("{IDS} --job ./absent")), 1, &["./absent: cannot run it"]);
    assert_ended(&folder, "other", "_FAILED");
}

#[test]
fn a_time_out_and_ctrl_c_end_the_job_and_clean_up() {
    let folder = folder();
    let endless = "--job bash -c 'setsid sleep 600 & echo $! > pid.new; mv pid.new pid; wait'";
    let is_gone = || !std::path::Path::new("/proc").join(folder.read("pid").trim()).exists();
    folder.fails(&regress("copy", "ended", &format!("{IDS} --timeout 5s {endless}")), 1, &["--timeout of 5s"]);
    assert_ended(&folder, "ended", "_FAILED");
    assert!(is_gone());

    folder.run("rm pid");
    let run = folder.start(&regress("copy", "ended", &format!("{IDS} {endless}")));
    wait_until(|| folder.path("pid").exists());
    assert_eq!(folder.names("results/ended"), [""; 0]);
    assert!(topic_names().iter().any(|topic| topic.contains("-ended-")));
    folder.fails(&regress("copy", "ended", IDS), 1, &["another run with this id"]);
    let (code, _, stderr) = run.signalled(Signal::INT);
    assert!(code == Some(1) && stderr.contains("interrupted"), "{stderr}");
    assert_ended(&folder, "ended", "_FAILED");
    assert!(is_gone());
}

#[test]
fn a_job_that_prints_a_secret_leaves_none_in_the_reports() {
    let folder = folder().with("kafka.properties", "batch.num.messages=1\nsasl.password=hunter2\n");
    let line = regress("copy", "secret", &format!("{IDS} --job bash -c 'cat $REGRESS_KAFKA_CONFIG; exit 1'"));
    assert!(!folder.fails(&line, 1, &["sasl.password=[hidden]"]).contains("hunter2"));
    assert_eq!(folder.run("grep -rl hunter2 ."), "./kafka.properties\n");
}
