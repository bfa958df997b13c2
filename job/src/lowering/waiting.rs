//! The threads that DataFusion runs on, and how ours wait for them.

use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use pipeline_test::Error;
use tokio::runtime::{Builder, Runtime};

use super::fault;
use crate::{Failure, signals};

/// A debug build of DataFusion takes much of it for each level of a plan. What is not used costs no memory.
pub const STACK_BYTES: usize = 64 << 20;

/// How often a thread that waits looks whether a signal has come.
const GLANCE: Duration = Duration::from_millis(50);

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
    /// From now on Ctrl-C is an error, so that a run can clean up after itself.
    pub fn watching() -> Result<Self, Failure> {
        Ok(Self { is_interrupted: Some(Arc::new(signals::watch()?)) })
    }

    pub fn check(&self) -> Result<(), Error> {
        let is_interrupted = self.is_interrupted.as_ref().is_some_and(|is_interrupted| is_interrupted());
        if is_interrupted { Err(fault::plain("interrupted")) } else { Ok(()) }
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
