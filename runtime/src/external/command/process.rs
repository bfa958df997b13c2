//! Runs a program for a limited time, and ends whatever it started.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::external::Fault;

/// How much of the end of stderr is shown.
const MOST_LINES: usize = 20;
const MOST_BYTES: u64 = 8192;

const POLL: Duration = Duration::from_millis(2);

/// Gives the end of stderr, as the last part of a message.
pub fn run(words: &[String], folder: &Path, timeout: Duration) -> Result<String, Fault> {
    let program = &words[0];
    let cannot_run = |error: io::Error| Fault::table(format!("cannot run `{program}`: {error}"));
    // A pipe would stay open for as long as any child that has inherited it.
    let mut stderr = tempfile::tempfile_in(folder).map_err(cannot_run)?;
    let mut command = Command::new(program);
    command.args(&words[1..]).current_dir(folder).env("TMPDIR", folder);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr.try_clone().map_err(cannot_run)?);
    let status = group::spawn(&mut command).and_then(|child| wait(child, timeout)).map_err(cannot_run)?;
    let stderr = end_of(&mut stderr).map_err(cannot_run)?;
    match status {
        Some(status) if status.success() => Ok(stderr),
        Some(status) => Err(Fault::Step(format!("`{program}` ended with {status}{stderr}"))),
        None => Err(Fault::Table(format!(
            "`{program}` was stopped after {timeout:?}; to allow more, write `timeout 10m` after its list{stderr}"
        ))),
    }
}

/// `None` if it ran out of time.
fn wait(mut child: Child, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    let has_ended = loop {
        match group::has_ended(&mut child) {
            Ok(false) if start.elapsed() < timeout => std::thread::sleep(POLL),
            outcome => break outcome,
        }
    };
    group::end(&child);
    // It may have left its own group.
    child.kill()?;
    let status = child.wait()?;
    Ok(has_ended?.then_some(status))
}

fn end_of(stderr: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    stderr.seek(SeekFrom::Start(stderr.metadata()?.len().saturating_sub(MOST_BYTES)))?;
    stderr.take(MOST_BYTES).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.trim_end().lines().collect();
    let shown = lines[lines.len().saturating_sub(MOST_LINES)..].join("\n  ");
    Ok(if shown.is_empty() { shown } else { format!("\nthe end of its stderr:\n  {shown}") })
}

#[cfg(unix)]
mod group {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};

    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.process_group(0).spawn()
    }

    /// It leaves the child unreaped, so that no other group can get its number before this one is ended.
    pub fn has_ended(child: &mut Child) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(child)), options)?.is_some())
    }

    pub fn end(child: &Child) {
        // It fails if nothing is left to end.
        let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
}

/// Without process groups, only the program itself is ended.
#[cfg(not(unix))]
mod group {
    use std::io;
    use std::process::{Child, Command};

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    pub fn has_ended(child: &mut Child) -> io::Result<bool> {
        Ok(child.try_wait()?.is_some())
    }

    pub fn end(_: &Child) {}
}
