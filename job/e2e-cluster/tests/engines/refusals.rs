//! What would make the processes of a cluster disagree, and options that would have no effect.

use std::fs;

use crate::support::{BINARY, Cluster, Folder, Process, wait_until};

#[test]
fn a_binary_that_differs_is_refused() {
    let folder = Folder::new("sorted");
    let (cluster, other) = (Cluster::of_two(&folder), folder.path("other"));
    // Written by another process, since a file that any of ours has open for writing cannot be run.
    let copy =
        std::process::Command::new("sh").args(["-c", r#"cp "$0" "$1" && echo >> "$1""#, BINARY]).arg(&other).status();
    assert!(copy.unwrap().success());
    let run = format!("run --sales sales.csv {}", cluster.option());
    for line in [&run, &format!("executor --scheduler {}", cluster.address)] {
        let mut process = Process::start(&other, "sorted", line, Some(&folder.path("")));
        process.ending().assert_failed(1, &[&cluster.address, "differs from the scheduler's"]);
    }
    assert_eq!(folder.run(&run), folder.run("run --sales sales.csv"));
}

#[test]
fn a_plan_that_differs_is_refused() {
    let folder = Folder::new("unsteady");
    let cluster = Cluster::of_two(&folder);
    folder.ending(&format!("run --sales sales.csv {}", cluster.option())).assert_failed(1, &["another plan"]);
}

#[test]
fn a_file_that_changes_is_refused_and_one_that_is_added_is_not_read() {
    let folder = Folder::new("copy").with("in/a.csv", "id\n1\n2\n");
    let after = |name: &str, text: &str| {
        let cluster = Cluster::new(&folder, "");
        let mut job = folder.start(&format!("run --sales in -o out.csv {}", cluster.option()));
        wait_until(|| folder.names().iter().any(|name| name.starts_with(".draft-")));
        fs::write(folder.path(name), text).unwrap();
        let _cluster = cluster.with_executor("");
        job.ending()
    };
    assert_eq!((after("in/b.csv", "id\n3\n").code, folder.read("out.csv").as_str()), (Some(0), "id\n1\n2\n"));
    after("in/a.csv", "id\n1\n2\n4\n").assert_failed(1, &["in/a.csv", "another file"]);
}

#[test]
fn a_cluster_that_is_not_there_is_an_error() {
    let folder = Folder::new("sorted");
    let mut cluster = Cluster::new(&folder, "");
    let line = format!("run --sales sales.csv {}", cluster.option());
    folder.ending(&line).assert_failed(1, &["no executor", &format!("executor --scheduler {}", cluster.address)]);
    folder.ending(&format!("scheduler --bind {}", cluster.address)).assert_failed(1, &[&cluster.address, "in use"]);
    cluster.scheduler.signal(rustix::process::Signal::KILL);
    cluster.scheduler.ending();
    folder.ending(&line).assert_failed(1, &[&format!("no scheduler at {}", cluster.address)]);
}

#[test]
fn wrong_options() {
    let folder = Folder::new("sorted");
    let refusals = [
        ("--memory 1G", "add --engine datafusion"),
        ("--partitions 4", "it needs --engine datafusion"),
        ("--engine spark", "embedded, datafusion"),
        ("--engine datafusion --memory 2", "such as 512M"),
        ("--engine datafusion --memory lots", "such as 512M"),
        ("--engine datafusion --memory 100M", "the least is 128M"),
        ("--engine datafusion --partitions 0", "--partitions"),
        ("--engine datafusion --partitions 1025", "1..=1024"),
        ("--cluster somewhere", "df://HOST:PORT"),
        ("--cluster df://127.0.0.1:1 --memory 1G", "each `executor`"),
        ("--cluster df://127.0.0.1:1 --engine embedded", "a cluster runs DataFusion"),
    ];
    for (options, part) in refusals {
        folder.ending(&format!("run --sales sales.csv {options}")).assert_failed(2, &[part]);
    }
    folder.ending("run --sales - --cluster df://127.0.0.1:1").assert_failed(1, &["cannot read a pipe"]);
    for size in ["1g", "1.5GB", "512MiB"] {
        folder.run(&format!("run --sales sales.csv --engine datafusion --memory {size}"));
    }
}

/// Other tests give it a free port, since the usual one may be taken.
#[test]
fn a_scheduler_listens_on_loopback_by_default() {
    let help = Folder::new("copy").run("scheduler --help");
    assert!(help.contains("127.0.0.1:50050]"), "{help}");
}
