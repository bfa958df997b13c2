//! Runs a job until it, and every process that it started, has ended. Any of them could still write a row.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use crate::Failure;

const PAUSE: Duration = Duration::from_millis(5);

/// `check` is called meanwhile. Its error ends the processes.
pub fn run(command: &mut Command, check: &dyn Fn() -> Result<(), Failure>) -> Result<ExitStatus, Failure> {
    let program = std::path::PathBuf::from(command.get_program());
    let failed = |cause: io::Error| Failure::at(&program, format!("cannot run it: {cause}"));
    let mut family = family::Family::start(command).map_err(failed)?;
    let mut status = None;
    loop {
        status = family.reap().map_err(failed)?.or(status);
        match status {
            Some(status) if !status.success() || family.has_ended() => return Ok(status),
            _ => check()?,
        }
        std::thread::sleep(PAUSE);
    }
}

#[cfg(unix)]
mod family {
    use std::io;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Command, ExitStatus};

    use rustix::io::Errno;
    use rustix::process::{self, Pid, Signal, WaitOptions};

    /// A process and its descendants, which are ended when this is dropped. The program has no other children.
    pub struct Family {
        first: Pid,
        has_children: bool,
    }

    impl Family {
        pub fn start(command: &mut Command) -> io::Result<Self> {
            // An orphan then becomes our child, even if it has left the group.
            #[cfg(target_os = "linux")]
            process::set_child_subreaper(Some(process::getpid()))?;
            let child = command.process_group(0).spawn()?;
            Ok(Self { first: Pid::from_child(&child), has_children: true })
        }

        /// The status of the first process, if that has just ended.
        pub fn reap(&mut self) -> io::Result<Option<ExitStatus>> {
            let mut first = None;
            loop {
                match process::wait(WaitOptions::NOHANG) {
                    Ok(Some((pid, status))) if pid == self.first => first = Some(ExitStatus::from_raw(status.as_raw())),
                    Ok(Some(_)) | Err(Errno::INTR) => {}
                    Ok(None) => return Ok(first),
                    Err(Errno::CHILD) => {
                        self.has_children = false;
                        return Ok(first);
                    }
                    Err(cause) => return Err(cause.into()),
                }
            }
        }

        pub fn has_ended(&self) -> bool {
            !self.has_children && (cfg!(target_os = "linux") || process::test_kill_process_group(self.first).is_err())
        }
    }

    /// Our children, on Linux.
    fn children() -> Vec<Pid> {
        let threads = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
        let lists: String =
            threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
        lists.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
    }

    impl Drop for Family {
        fn drop(&mut self) {
            // Each round ends a generation. A kill fails if nothing is left to end.
            for round in 0..200 {
                if self.has_ended() {
                    break;
                }
                if round == 0 {
                    let _ = process::kill_process_group(self.first, Signal::KILL);
                }
                children().into_iter().for_each(|child| _ = process::kill_process(child, Signal::KILL));
                std::thread::sleep(super::PAUSE);
                drop(self.reap());
            }
        }
    }
}

/// Without process groups, only the job's own process is known.
#[cfg(not(unix))]
mod family {
    use std::io;
    use std::process::{Child, Command, ExitStatus};

    pub struct Family(Child);

    impl Family {
        pub fn start(command: &mut Command) -> io::Result<Self> {
            command.spawn().map(Self)
        }

        pub fn reap(&mut self) -> io::Result<Option<ExitStatus>> {
            self.0.try_wait()
        }

        pub fn has_ended(&self) -> bool {
            true
        }
    }

    impl Drop for Family {
        fn drop(&mut self) {
            drop(self.0.kill());
        }
    }
}
