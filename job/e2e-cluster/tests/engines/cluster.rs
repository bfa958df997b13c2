//! What a job gives on each engine when nothing is lost.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Cluster, Folder, QUERY_3, REPORT, has_file, sales, wait_until};

fn other_engines(cluster: &Cluster) -> [String; 2] {
    ["--engine datafusion --partitions 3".into(), cluster.option()]
}

#[track_caller]
fn assert_same_everywhere(folder: &Folder, line: &str) -> String {
    let (embedded, cluster) = (folder.run(line), Cluster::of_two(folder));
    for engine in other_engines(&cluster) {
        assert!(folder.run(&format!("{line} {engine}")) == embedded, "{engine}");
        folder.run(&format!("{line} {engine} --output out.csv"));
        assert!(folder.read("out.csv") == embedded, "{engine}");
        fs::remove_file(folder.path("out.csv")).unwrap();
    }
    wait_until(|| cluster.executors.iter().all(|executor| !has_file(&executor.tmp())));
    assert_eq!(cluster.scheduler.said("stderr"), "");
    embedded
}

#[test]
fn the_web_log_report() {
    assert!(assert_same_everywhere(&Folder::of_hits(), REPORT).contains("\nfirefox,"));
}

#[test]
fn tpch_query_3() {
    assert!(assert_same_everywhere(&Folder::of_tpch(), QUERY_3).contains("\n47714,1995-03-11,0,267010.5894"));
}

#[test]
fn shares_of_files_have_every_row_once_and_in_order() {
    let quoted: String = (0..300).map(|id| format!("{id},\"a line\n{id},that looks like a row\"\n")).collect();
    let folder = Folder::new("copy")
        .with("in/day=1/a.csv", &format!("id,note\n{quoted}"))
        .with("in/day=2/empty.csv", "id,note\n")
        .with("in/day=3/b.tsv", "id\tnote\n7\tseven\n");
    folder.run("run --sales in/day=1/a.csv --output c.parquet");
    fs::rename(folder.path("c.parquet"), folder.path("in/day=3/c.parquet")).unwrap();
    assert_eq!(assert_same_everywhere(&folder, "run --sales in").lines().count(), 1 + 600 + 1 + 600);
}

#[test]
fn a_key_that_no_object_has_is_noticed() {
    let objects: String = (0..500).map(|id| format!("{{\"id\":{id},\"shop\":1,\"note\":\"a\"}}\n")).collect();
    let folder = Folder::new("sorted").with("sales.jsonl", &objects);
    let (embedded, cluster) = (folder.ending("run --sales sales.jsonl"), Cluster::of_two(&folder));
    embedded.assert_failed(1, &["sales.jsonl", "units"]);
    for engine in other_engines(&cluster) {
        assert_eq!(folder.ending(&format!("run --sales sales.jsonl {engine}")), embedded);
    }
}

#[test]
fn a_failure_has_the_step_and_the_whole_row() {
    let folder = Folder::new("failing").with("bad.csv", &(sales(200, 0) + "200,1,many,a\n"));
    let cluster = Cluster::of_two(&folder);
    let failures = [
        ("sales.csv --place read --bad 150", [".assert(…) failed: the id is good", "(150,"]),
        ("sales.csv --place joined --bad 150", ["no \"units\"", "(150,"]),
        ("sales.csv --place paired --bad 150", [".join(…) failed: attempt to divide by zero", "(150,"]),
        ("sales.csv --place folded --bad 150", ["fold(", "(150,"]),
        ("sales.csv --place grouped --bad 199", [".filter(…) failed", "199)"]),
        ("bad.csv --place none --bad 0", ["bad.csv", "many"]),
    ];
    for (options, parts) in failures {
        let line = format!("run --output out.csv --sales {options}");
        let embedded = folder.ending(&line);
        embedded.assert_failed(1, &parts);
        for engine in other_engines(&cluster) {
            assert_eq!(folder.ending(&format!("{line} {engine}")), embedded, "{engine}");
        }
    }
    assert_eq!(folder.names(), ["bad.csv", "sales.csv"]);
    assert!(!cluster.scheduler.said("stderr").contains("pipeline-error"));
}

#[test]
fn no_result_appears_unless_all_do() {
    let folder = Folder::new("split").with("ids.csv", "old");
    fs::set_permissions(folder.path("ids.csv"), fs::Permissions::from_mode(0o640)).unwrap();
    let (line, cluster) = ("run --sales sales.csv -o ids.csv -o shops.csv", Cluster::of_two(&folder));
    folder.ending(&format!("{line} --bad 7 {}", cluster.option())).assert_failed(1, &["the id is good"]);
    assert_eq!((folder.names().len(), folder.read("ids.csv").as_str()), (2, "old"));

    let outcome = |line: &str| (folder.ending(line), folder.read("ids.csv"), folder.read("shops.csv"));
    let found = outcome(&format!("{line} --bad -1 {}", cluster.option()));
    assert_eq!(folder.names(), ["ids.csv", "sales.csv", "shops.csv"]);
    assert_eq!(folder.path("ids.csv").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(found.0.stderr.contains(".inspect() sees 3 rows"));
    assert_eq!(found, outcome(&format!("{line} --bad -1")));
}

#[test]
fn the_longest_plan_runs_and_a_longer_one_is_refused() {
    let folder = Folder::new("chain");
    let (embedded, cluster) = (folder.run("run --steps 255 --output-format jsonl"), Cluster::of_two(&folder));
    for engine in ["--engine datafusion".into(), cluster.option()] {
        assert_eq!(folder.run(&format!("run --steps 255 --output-format jsonl {engine} --partitions 2")), embedded);
        folder.ending(&format!("run --steps 256 --output-format jsonl {engine}")).assert_failed(1, &["over 256 times"]);
    }
}
