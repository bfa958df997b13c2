//! A scratch copy of a subject, which is edited and built in place of the original.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::source;
use crate::subject::{Mistake, Subject};

pub const BENCHES: &str = env!("CARGO_MANIFEST_DIR");

/// Prefixes of the environment variables that would change how a subject is built or tested.
const SETTINGS: &[&str] = &[
    "CARGO_BUILD_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_INCREMENTAL",
    "CARGO_PROFILE_",
    "CARGO_TERM_",
    "POLARS_",
    "PROPTEST_",
    "RUST_BACKTRACE",
    "RUST_TEST_",
    "RUSTC_WRAPPER",
    "RUSTFLAGS",
    "UPDATE_EXPECT",
];

/// A file of tests in a subject.
#[derive(Clone, Copy)]
pub struct TestFile {
    module: &'static str,
    /// Whether it may be behind a feature.
    is_optional: bool,
}

pub const PIVOT: TestFile = TestFile { module: "tests", is_optional: false };
pub const PROPERTY: TestFile = TestFile { module: "property", is_optional: true };

impl TestFile {
    fn path_in(self, folder: &Path) -> PathBuf {
        folder.join(format!("src/{}.rs", self.module))
    }
}

/// What a finished command took and printed.
pub struct Run {
    pub time: Duration,
    pub stdout: String,
    stderr: String,
    succeeded: bool,
}

impl Run {
    /// Runs `command` to its end, whether it succeeds or not.
    fn of(command: &mut Command) -> Result<Self> {
        let start = Instant::now();
        let output = command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
        Ok(Self {
            time: start.elapsed(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            succeeded: output.status.success(),
        })
    }

    /// Runs `command`, which must succeed, and gives what it printed.
    pub fn stdout_of(command: &mut Command) -> Result<String> {
        let run = Self::of(command)?;
        ensure!(run.succeeded, "{command:?} failed:\n{}", run.stderr);
        Ok(run.stdout)
    }
}

pub struct Project {
    pub subject: &'static Subject,
    original: PathBuf,
    copy: PathBuf,
    is_warm: Cell<bool>,
}

impl Project {
    /// Copies the subject and downloads its dependencies. What an earlier run built is kept.
    pub fn copy_of(subject: &'static Subject) -> Result<Self> {
        let benches = Path::new(BENCHES);
        // Both are equally deep, so a path dependency holds in the copy.
        let [original, copy] = ["subjects", "target"].map(|parent| benches.join(parent).join(subject.name));
        fs::create_dir_all(&copy)?;
        fs::copy(original.join("Cargo.toml"), copy.join("Cargo.toml"))?;
        fs::copy(benches.join(subject.lock_file), copy.join("Cargo.lock"))?;
        for folder in ["src", "tests"].into_iter().filter(|folder| original.join(folder).is_dir()) {
            fs::create_dir_all(copy.join(folder))?;
            for file in fs::read_dir(original.join(folder))? {
                let file = file?;
                // Some systems keep the old modification time in `fs::copy`, which would hide the change from Cargo.
                fs::write(copy.join(folder).join(file.file_name()), fs::read(file.path())?)?;
            }
        }
        let project = Self { subject, original, copy, is_warm: Cell::new(false) };
        Run::stdout_of(project.cargo().arg("fetch"))?;
        Ok(project)
    }

    /// The version of the library that the subject uses.
    pub fn library_version(&self) -> Result<String> {
        let id = Run::stdout_of(self.cargo().args(["pkgid", self.subject.name]))?;
        Ok(id.trim().rsplit_once('@').with_context(|| format!("no version in {id:?}"))?.1.to_owned())
    }

    /// The text of `file` as it stands in the repository.
    pub fn source(&self, file: TestFile) -> Result<String> {
        let path = file.path_in(&self.original);
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// Deletes everything that was built.
    pub fn clean(&self) -> Result<()> {
        Run::stdout_of(self.cargo().arg("clean")).map(drop)
    }

    /// Once per run: builds the dependencies, and proves that the pivot test fails when an expected cell is wrong.
    pub fn warm_up(&self) -> Result<()> {
        if !self.is_warm.replace(true) {
            self.must_fail(PIVOT, &self.subject.wrong_cell)?;
        }
        Ok(())
    }

    /// Saves `source` as `file` and runs its tests whose names start with `prefix`. Exactly `count` must pass.
    pub fn must_pass(&self, file: TestFile, source: &str, prefix: &str, count: usize) -> Result<Run> {
        self.test(file, source, prefix, &format!("test result: ok. {count} passed; 0 failed"))
    }

    /// Proves that the test in `file` still compiles with `mistake`, and fails.
    pub fn must_fail(&self, file: TestFile, mistake: &Mistake) -> Result<()> {
        let source = source::replace(&self.source(file)?, mistake.right, mistake.wrong)?;
        self.test(file, &source, "", "test result: FAILED. 0 passed; 1 failed")?;
        Ok(fs::write(file.path_in(&self.copy), self.source(file)?)?)
    }

    fn test(&self, file: TestFile, source: &str, prefix: &str, verdict: &str) -> Result<Run> {
        fs::write(file.path_in(&self.copy), source)?;
        let filter = format!("{}::{prefix}", file.module);
        let mut cargo = self.cargo();
        cargo.args(["test", "--offline", "--lib"]).args(file.is_optional.then_some("--all-features"));
        let run = Run::of(cargo.args([&filter, "--", "--show-output"]))?;
        let name = self.subject.name;
        ensure!(run.stdout.contains(verdict), "{name}: expected `{verdict}`, got:\n{}{}", run.stderr, run.stdout);
        ensure!(run.stderr.contains(&format!("Compiling {name}-subject")), "{name}: Cargo did not notice the edit");
        Ok(run)
    }

    pub fn cargo(&self) -> Command {
        let mut cargo = cargo_in(&self.copy);
        cargo.env("CARGO_TARGET_DIR", self.copy.join("target"));
        cargo
    }
}

/// Cargo in `folder`, without the settings of the caller's environment.
pub fn cargo_in(folder: &Path) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(folder);
    for (name, _) in env::vars_os() {
        if SETTINGS.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
}
