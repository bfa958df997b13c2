//! What the user's code gives: a value, a `Result` or a future.
//!
//! `(&value).outcome_kind().settle(value)` picks [`IsResult`] for a `Result`, and [`IsPlain`] for anything else.

use std::fmt::Display;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

/// Why a run of an extern gave no tables.
#[derive(Debug)]
pub enum Fault {
    /// The user's code failed, which a test may expect.
    Step(String),
    /// The code could not be run, or a table could not cross. No test can expect that.
    Table(String),
}

impl Fault {
    /// With `#`, an `anyhow` error names its causes too.
    pub fn step(error: impl Display) -> Self {
        Self::Step(format!("{error:#}"))
    }

    pub fn table(error: impl Display) -> Self {
        Self::Table(error.to_string())
    }
}

pub struct Fallible;
pub struct Plain;

pub trait IsResult {
    fn outcome_kind(&self) -> Fallible {
        Fallible
    }
}

impl<T, E> IsResult for Result<T, E> {}

pub trait IsPlain {
    fn outcome_kind(&self) -> Plain {
        Plain
    }
}

impl<T> IsPlain for &T {}

impl Fallible {
    pub fn settle<T, E: Display>(self, result: Result<T, E>) -> Result<T, Fault> {
        result.map_err(Fault::step)
    }
}

impl Plain {
    pub fn settle<T>(self, value: T) -> Result<T, Fault> {
        Ok(value)
    }
}

/// Runs `future` on this thread, with no reactor.
pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    struct Unpark(Thread);

    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    let (mut future, waker) = (std::pin::pin!(future.into_future()), Waker::from(Arc::new(Unpark(thread::current()))));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}
