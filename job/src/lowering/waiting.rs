//! The threads that DataFusion runs on, and how ours wait for them.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use pipeline_test::Error;
use tokio::runtime::{Builder, Runtime};

use super::fault;
use crate::program::complain;
use crate::{Failure, signals};

/// A debug build of DataFusion takes much of it for each level of a plan. What is not used costs no memory.
pub const STACK_BYTES: usize = 64 << 20;

/// How often a thread that waits looks whether a signal has come.
const GLANCE: Duration = Duration::from_millis(50);
/// How long a run has to end after a signal. It is longer than a client waits for its job to be cancelled.
const GRACE: Duration = Duration::from_secs(6);
const INTERRUPTED: &str = "interrupted";

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build().expect("threads can be started")
});

#[derive(Clone, Default)]
pub struct Waiter {
    is_interrupted: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl std::fmt::Debug for Waiter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Waiter")
    }
}

impl Waiter {
    /// From now on Ctrl-C is an error, so that a run can clean up after itself. A run that is blocked on a pipe never
    /// sees that error, so the program is ended for it, after `spills` are removed.
    pub fn watching(spills: Option<PathBuf>) -> Result<Self, Failure> {
        let is_interrupted = Arc::new(signals::watch()?);
        let waiter = Self { is_interrupted: Some(is_interrupted.clone()) };
        std::thread::spawn(move || {
            while !is_interrupted() {
                std::thread::sleep(GLANCE);
            }
            std::thread::sleep(GRACE);
            drop(spills.map(std::fs::remove_dir_all));
            // Standard error may be the same pipe.
            std::thread::spawn(|| complain("error", INTERRUPTED));
            std::thread::sleep(GLANCE);
            std::process::exit(1);
        });
        Ok(waiter)
    }

    pub fn check(&self) -> Result<(), Error> {
        let is_interrupted = self.is_interrupted.as_ref().is_some_and(|is_interrupted| is_interrupted());
        if is_interrupted { Err(fault::plain(INTERRUPTED)) } else { Ok(()) }
    }

    /// Unlike `Runtime::block_on`, it may be called from within another runtime.
    pub fn wait<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        let _entered = RUNTIME.enter();
        let mut work = pin!(tokio::task::unconstrained(work));
        loop {
            self.check()?;
            if let Ok(done) = futures::executor::block_on(tokio::time::timeout(GLANCE, &mut work)) {
                return Ok(done);
            }
        }
    }
}
