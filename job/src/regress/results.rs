//! The folder in which a run leaves its reports, and last of all its marker.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::address::is_plain;
use crate::{Failure, whole};

const SUCCESS: &str = "_SUCCESS";
const FAILED: &str = "_FAILED";
const DIFF: &str = "diff.txt";
const JUNIT: &str = "junit.xml";
pub const JOB_LOG: &str = "job.log";

const MOST_ID_LETTERS: usize = 100;

/// One result against its expected file.
pub struct Comparison {
    pub name: String,
    pub rows: usize,
    pub difference: Option<String>,
}

pub struct Results {
    pub id: String,
    folder: PathBuf,
    /// Held so that two runs of one id cannot both leave a marker.
    _lock: File,
}

impl Results {
    /// Removes what an earlier run of this id has left, its marker first. None of that may be among the `inputs`.
    pub fn begin(parent: &Path, id: Option<&str>, inputs: &[&PathBuf]) -> Result<Self, Failure> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64;
        let now = pipeline_test::Timestamp::from_timestamp(now, 0).unwrap_or_default().to_string();
        let made = || format!("{}-{}", now.replace(|letter: char| !letter.is_ascii_digit(), ""), std::process::id());
        let id = id.map_or_else(made, String::from);
        let starts_well = id.starts_with(|first: char| first.is_ascii_alphanumeric());
        if !starts_well || !id.chars().all(is_plain) || id.len() > MOST_ID_LETTERS {
            let rule = "letters, digits, `.`, `_` and `-`, of which the first is a letter or a digit";
            return Err(Failure::Usage(format!("--run-id: it is at most {MOST_ID_LETTERS} {rule}")));
        }
        let folder = parent.join(&id);
        let failed = |cause: io::Error| Failure::at(&folder, cause);
        let lock = fs::create_dir_all(&folder).and_then(|()| File::open(&folder)).map_err(failed)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Failure::at(&folder, "another run with this id is under way"),
            TryLockError::Error(cause) => failed(cause),
        })?;
        for name in [SUCCESS, FAILED, DIFF, JUNIT, JOB_LOG] {
            let path = folder.join(name);
            if path
                .canonicalize()
                .is_ok_and(|real| inputs.iter().any(|input| input.canonicalize().is_ok_and(|it| it == real)))
            {
                return Err(Failure::at(&path, "this is an input, and a report would replace it"));
            }
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(Failure::at(&path, cause)),
                _ => {}
            }
        }
        Ok(Self { id, folder, _lock: lock })
    }

    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf, Failure> {
        let path = self.folder.join(name);
        whole::write(&path, text.as_bytes()).map(|()| path)
    }

    /// Writes the reports and then the marker, whose path it gives.
    pub fn finish(self, outcome: &Result<Vec<Comparison>, Failure>, start: Instant) -> Result<PathBuf, Failure> {
        let case = |name: &str, problem: Option<(NonSuccessKind, &str)>| {
            let status = problem.map_or_else(TestCaseStatus::success, |(kind, text)| {
                let mut status = TestCaseStatus::non_success(kind);
                status.set_message(text.lines().next().unwrap_or_default()).set_description(text);
                status
            });
            let mut case = TestCase::new(name, status);
            case.set_classname("regress");
            case
        };
        let (mut suite, mut lines) = (TestSuite::new(&self.id), Vec::new());
        match outcome {
            Ok(comparisons) => {
                for Comparison { name, rows, difference } in comparisons {
                    suite.add_test_case(case(name, difference.as_deref().map(|text| (NonSuccessKind::Failure, text))));
                    let same = || format!("{name}: no difference in {}", pipeline_test::job::count(*rows, "row"));
                    lines.push(difference.clone().unwrap_or_else(same));
                }
            }
            Err(failure) => {
                lines.push(failure.to_string());
                suite.add_test_case(case("run", Some((NonSuccessKind::Error, &lines[0]))));
            }
        }
        suite.set_time(start.elapsed());
        let mut report = Report::new("regress");
        report.add_test_suite(suite);
        let junit = report.to_string().map_err(|cause| Failure::at(&self.folder.join(JUNIT), cause));
        let reported = self.write(DIFF, &(lines.join("\n\n") + "\n")).and_then(|_| self.write(JUNIT, &junit?));
        let has_passed = outcome.as_ref().is_ok_and(|all| all.iter().all(|it| it.difference.is_none()));
        let marker = self.write(if has_passed && reported.is_ok() { SUCCESS } else { FAILED }, "");
        reported.and(marker)
    }
}
