use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use e2e_cluster::tpch;
use pipeline_test::prelude::*;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_e2e-cluster");
pub const REPORT: &str = "run --hits logs --no-header --now 2027-01-31 --days 30";
pub const QUERY_3: &str =
    "run --items items.parquet --orders orders.parquet --customers customers.csv --wanted BUILDING --day 1995-03-15";

/// Sales with ids from 0, as CSV. Each note is distinct, and has `padding` bytes more than it needs.
pub fn sales(rows: usize, padding: usize) -> String {
    let padding = "x".repeat(padding);
    (0..rows).fold(String::from("id,shop,units,note\n"), |mut text, id| {
        let mixed = (id as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        writeln!(text, "{id},{},{},{mixed:x}{padding}", id % 3, mixed >> 60).unwrap();
        text
    })
}

/// Fails a test that would otherwise hang.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(180), "this has not come about");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Whether there is a file anywhere below `folder`.
pub fn has_file(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|it| it.path().is_file() || has_file(&it.path()))
}

/// A scratch folder in which one of the programs runs. It starts with `sales.csv`.
pub struct Folder {
    root: TempDir,
    program: &'static str,
}

#[derive(Debug, PartialEq)]
pub struct Ending {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ending {
    #[track_caller]
    pub fn assert_failed(&self, code: i32, parts: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(code), ""), "{}", self.stderr);
        assert!(parts.iter().all(|part| self.stderr.contains(part)), "one of {parts:?} is not in: {}", self.stderr);
    }
}

impl Folder {
    pub fn new(program: &'static str) -> Self {
        Self { root: TempDir::new().unwrap(), program }.with("sales.csv", &sales(200, 0))
    }

    /// For [`REPORT`]: the example's hits, many times over in several files.
    pub fn of_hits() -> Self {
        let hits = include_str!("../../../../examples/weblog-job/hits.tsv");
        (1..=3)
            .fold(Self::new("report"), |folder, day| folder.with(&format!("logs/{day}.tsv"), &hits.repeat(4000 * day)))
    }

    /// For [`QUERY_3`].
    pub fn of_tpch() -> Self {
        pipeline! {
            fn all(table: {}) -> { .. } { table }
        }
        let folder = Self::new("shipping_priority");
        all(tpch::lineitem().collect::<Vec<_>>()).write(folder.path("items.parquet")).unwrap();
        all(tpch::orders().collect::<Vec<_>>()).write(folder.path("orders.parquet")).unwrap();
        all(tpch::customer().collect::<Vec<_>>()).write(folder.path("customers.csv")).unwrap();
        folder
    }

    pub fn running(self, program: &'static str) -> Self {
        Self { program, ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn with(self, name: &str, text: &str) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// All that is in it, hidden or not.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split at its spaces.
    pub fn start(&self, line: &str) -> Process {
        Process::start(BINARY.as_ref(), self.program, line, Some(self.root.path()))
    }

    pub fn ending(&self, line: &str) -> Ending {
        self.start(line).ending()
    }

    /// What the line prints. It must succeed, and say nothing on standard error.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let Ending { code, stdout, stderr } = self.ending(line);
        assert_eq!((code, stderr.as_str()), (Some(0), ""), "{line}");
        stdout
    }
}

/// It is killed when it is dropped.
pub struct Process {
    child: Child,
    /// It has what the process prints, and its `TMPDIR`.
    own: TempDir,
}

impl Process {
    /// Without a `folder`, it runs in an empty one.
    pub fn start(binary: &Path, program: &str, line: &str, folder: Option<&Path>) -> Self {
        let own = TempDir::new().unwrap();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(own.path().join(name)).unwrap());
        fs::create_dir(own.path().join("tmp")).unwrap();
        let mut command = Command::new(binary);
        command.args(line.split(' ')).current_dir(folder.unwrap_or(own.path())).env("PROGRAM", program);
        command.env("TMPDIR", own.path().join("tmp")).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        Self { child: command.spawn().unwrap(), own }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn tmp(&self) -> PathBuf {
        self.own.path().join("tmp")
    }

    pub fn said(&self, stream: &str) -> String {
        fs::read_to_string(self.own.path().join(stream)).unwrap()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    #[track_caller]
    pub fn ending(&mut self) -> Ending {
        wait_until(|| !self.is_running());
        Ending { code: self.child.wait().unwrap().code(), stdout: self.said("stdout"), stderr: self.said("stderr") }
    }

    /// The line with which a server says that it is ready.
    #[track_caller]
    fn greeting(&mut self) -> String {
        wait_until(|| self.said("stdout").ends_with('\n') || !self.is_running());
        let line = BufReader::new(self.said("stdout").as_bytes()).lines().next();
        line.unwrap_or_else(|| panic!("{}", self.said("stderr"))).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

/// Its servers run in other folders than its clients.
pub struct Cluster {
    program: &'static str,
    pub address: String,
    pub scheduler: Process,
    pub executors: Vec<Process>,
}

impl Cluster {
    /// With no executor yet.
    pub fn new(folder: &Folder, options: &str) -> Self {
        let line = format!("scheduler --bind 127.0.0.1:0 {options}");
        let mut scheduler = Process::start(BINARY.as_ref(), folder.program, line.trim(), None);
        let address = scheduler.greeting().strip_prefix("scheduler: df://").unwrap().into();
        Self { program: folder.program, address, scheduler, executors: Vec::new() }
    }

    pub fn of_two(folder: &Folder) -> Self {
        Self::new(folder, "").with_executor("").with_executor("--cores 1")
    }

    pub fn with_executor(mut self, options: &str) -> Self {
        let line = format!("executor --scheduler {} {options}", self.address);
        let mut executor = Process::start(BINARY.as_ref(), self.program, line.trim(), None);
        assert!(executor.greeting().starts_with("executor: 127.0.0.1:"));
        self.executors.push(executor);
        self
    }

    pub fn option(&self) -> String {
        format!("--cluster df://{}", self.address)
    }
}
