use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use tempfile::TempDir;

pub const SALES: &str = "id,shop,units\n1,north,2\n2,south,1\n3,north,5\n";

/// The sales with ids from 0, as CSV.
pub fn many_sales(rows: usize) -> String {
    (0..rows).fold(String::from("id,shop,units\n"), |mut text, id| {
        writeln!(text, "{id},shop number {} of the chain,{}", id % 3, id % 5 + 1).unwrap();
        text
    })
}

/// A scratch folder, which starts with `sales.csv`. Programs run in it.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap()).with("sales.csv", SALES)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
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

    /// Starts a shell's command line, in which `job NAME …` replaces the shell with the program of that name.
    pub fn start(&self, line: &str) -> Child {
        let script = format!("job() {{ export PROGRAM=$1; shift; exec \"$JOB\" \"$@\"; }}; {line}");
        let mut shell = Command::new("bash");
        shell.args(["-o", "pipefail", "-c", &script]).current_dir(self.path(""));
        shell.env("JOB", env!("CARGO_BIN_EXE_job-e2e")).env("RUST_BACKTRACE", "1").env("TMPDIR", self.path(""));
        shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// What the line prints. It must succeed, and say nothing on standard error.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let (code, stdout, stderr) = ending(self.start(line));
        assert_eq!((code, stderr.as_str()), (Some(0), ""), "{line}");
        stdout
    }

    /// The line must fail with `code` and a plain message that has each of `parts`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, parts: &[&str]) {
        let (found, _, stderr) = ending(self.start(line));
        assert_eq!(found, Some(code), "{line}: {stderr}");
        assert!(stderr.starts_with("error: ") && !stderr.contains("backtrace"), "{line}: {stderr}");
        for part in parts {
            assert!(stderr.contains(part), "{line}: no {part:?} in: {stderr}");
        }
    }
}

pub fn feed(child: &mut Child, text: &str) {
    child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
}

pub fn ending(child: Child) -> (Option<i32>, String, String) {
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}
