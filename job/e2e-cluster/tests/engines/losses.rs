//! A process of a cluster ends, or stands still, in the middle of a job.

use rustix::process::Signal;

use crate::support::{Cluster, Ending, Folder, Process, QUERY_3, REPORT, has_file, wait_until};

fn impatient(folder: &Folder, executors: usize) -> Cluster {
    (0..executors).fold(Cluster::new(folder, "--executor-timeout 6s"), |cluster, _| cluster.with_executor("--cores 1"))
}

#[track_caller]
fn assert_started_again(job: &mut Process) {
    let Ending { code, stderr, .. } = job.ending();
    assert!(code == Some(0) && stderr.contains("an executor was lost; starting again"), "{stderr}");
}

#[track_caller]
fn assert_outlives_a_killed_executor(folder: &Folder, line: &str) {
    let (embedded, cluster) = (folder.run(line), impatient(folder, 2));
    let mut job = folder.start(&format!("{line} {} --partitions 16 --output out.csv", cluster.option()));
    // It has shuffled rows, which go with it.
    wait_until(|| has_file(&cluster.executors[0].tmp()));
    cluster.executors[0].signal(Signal::KILL);
    assert!(job.is_running() && !folder.path("out.csv").exists());
    assert_started_again(&mut job);
    assert_eq!(folder.read("out.csv"), embedded);
}

#[test]
fn the_web_log_report_outlives_a_killed_executor() {
    assert_outlives_a_killed_executor(&Folder::of_hits(), REPORT);
}

#[test]
fn tpch_query_3_outlives_a_killed_executor() {
    assert_outlives_a_killed_executor(&Folder::of_tpch(), QUERY_3);
}

/// Starts a job that waits in its second stage. Also gives which executor it waits in.
fn at_the_gate(folder: &Folder, cluster: &Cluster) -> (Process, usize) {
    let gate = folder.path("gate").display().to_string();
    let job = folder.start(&format!("run --sales sales.csv --gate 77 --name {gate} -o out.csv {}", cluster.option()));
    wait_until(|| folder.path("gate.reached").exists());
    (job, cluster.executors.iter().position(|it| it.id().to_string() == folder.read("gate.reached")).unwrap())
}

/// Other tasks of that stage have finished by then. Ballista's own recovery counts their rows twice.
#[test]
fn the_work_of_a_lost_executor_is_done_again() {
    for signal in [Signal::KILL, Signal::STOP] {
        let folder = Folder::new("gated");
        let cluster = impatient(&folder, 2);
        let (mut job, executor) = at_the_gate(&folder, &cluster);
        cluster.executors[executor].signal(signal);
        let folder = folder.with("gate.open", "");
        assert_started_again(&mut job);
        assert_eq!(folder.read("out.csv"), folder.run("run --sales sales.csv --gate -1 --name none"));
    }
}

#[test]
fn a_job_that_loses_every_executor_says_so() {
    let folder = Folder::new("gated").with("out.csv", "old");
    let cluster = impatient(&folder, 1);
    let (mut job, _) = at_the_gate(&folder, &cluster);
    cluster.executors[0].signal(Signal::KILL);
    job.ending().assert_failed(1, &[&cluster.address, "no executor"]);
    assert_eq!((folder.names().len(), folder.read("out.csv").as_str()), (3, "old"));
}

#[test]
fn a_job_that_loses_its_scheduler_says_so() {
    for signal in [Signal::KILL, Signal::STOP] {
        let folder = Folder::new("gated");
        let mut cluster = impatient(&folder, 1);
        let (mut job, _) = at_the_gate(&folder, &cluster);
        cluster.scheduler.signal(signal);
        job.ending().assert_failed(1, &[&cluster.address, "the scheduler was lost"]);
        assert_eq!(folder.names(), ["gate.reached", "sales.csv"]);
        cluster.scheduler.signal(Signal::KILL);
        let _folder = folder.with("gate.open", "");
        let Ending { code, stderr, .. } = cluster.executors[0].ending();
        assert!(code == Some(1) && stderr.contains("cannot report to the scheduler"), "{stderr}");
    }
}

#[test]
fn an_interrupted_job_is_cancelled_and_leaves_nothing() {
    let folder = Folder::new("gated");
    let cluster = impatient(&folder, 1);
    let (mut job, _) = at_the_gate(&folder, &cluster);
    job.signal(Signal::INT);
    job.ending().assert_failed(1, &["interrupted"]);
    assert_eq!(folder.names(), ["gate.reached", "sales.csv"]);
    // The executor's one core is free again, though the gate is still shut.
    let line = "run --sales sales.csv --gate -1 --name none";
    assert_eq!(folder.run(&format!("{line} {}", cluster.option())), folder.run(line));
}
