//! A tested pipeline as a program. See [`main!`], and `docs/jobs.md` in the repository.

mod address;
#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "delta")]
mod delta;
#[cfg(feature = "cluster")]
mod engines;
#[cfg(feature = "kafka")]
mod kafka;
#[cfg(feature = "cluster")]
mod lowering;
#[cfg(feature = "kafka")]
mod messages;
#[cfg(any(feature = "cluster", feature = "kafka"))]
mod options;
mod parameter;
mod program;
mod progress;
mod reading;
#[cfg(feature = "kafka")]
mod regress;
mod runner;
#[cfg(any(feature = "cluster", feature = "kafka"))]
mod signals;
mod slot;
#[cfg(feature = "cluster")]
mod spilling;
#[cfg(feature = "kafka")]
mod streaming;
#[cfg(feature = "kafka")]
mod whole;
mod writing;

use std::fmt::Display;

#[cfg(feature = "delta")]
pub use delta::Delta;
use pipeline_test::job::{Unfit, harmless};
#[cfg(feature = "cluster")]
pub use spilling::DataFusion;

/// Writes a `main` that runs a pipeline, with the commands `run` and `explain`.
///
/// The feature `kafka` adds the command `regress`, and `cluster` adds `scheduler` and `executor`.
///
/// Each parameter of the pipeline is an option, and its doc comment heads `--help`.
///
/// ```no_run
/// use pipeline_test::prelude::*;
///
/// pipeline! {
///     /// Counts the visits to each host.
///     fn hosts(visits: { at: Timestamp, host: String }, since: Timestamp) -> { host: String, n: i64 } {
///         visits.filter(|at| at >= since).group_by(host).agg(n = count())
///     }
/// }
///
/// // hosts run --visits 'logs/*.tsv' --since 2027-01-01 --output hosts.parquet
/// pipeline_test_job::main!(hosts);
/// ```
#[macro_export]
macro_rules! main {
    ($($pipeline:tt)*) => { $crate::__private::program! { $crate { $($pipeline)* } } };
}

/// Makes every test of the crate compute its tables on DataFusion. It needs the feature `cluster`.
///
/// Reruns and generated cases run there too. Streams stay on the embedded engine.
///
/// ```
/// #[cfg(all(test, feature = "datafusion"))]
/// pipeline_test_job::test_on_datafusion!();
/// ```
#[cfg(feature = "cluster")]
#[macro_export]
macro_rules! test_on_datafusion {
    () => {
        $crate::__private::ctor! {
            #[ctor(unsafe, anonymous)]
            fn test_on_datafusion() {
                $crate::__private::test_on_datafusion();
            }
        }
    };
}

/// Why a program ends without a result.
#[doc(hidden)]
pub enum Failure {
    /// The command line is wrong.
    Usage(String),
    Run(String),
}

#[cfg(any(feature = "cluster", feature = "delta"))]
impl Failure {
    /// What went wrong with a file or a folder.
    fn at(path: &std::path::Path, cause: impl Display) -> Self {
        Self::Run(harmless(&format!("{}: {cause}", path.display())))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Usage(message) => f.write_str(&harmless(message)),
            Self::Run(message) => f.write_str(message),
        }
    }
}

impl From<Unfit> for Failure {
    fn from(unfit: Unfit) -> Self {
        Self::Run(harmless(&unfit.0))
    }
}

impl From<pipeline_test::Error> for Failure {
    fn from(error: pipeline_test::Error) -> Self {
        Self::Run(error.to_string())
    }
}

impl From<Failure> for pipeline_test::Error {
    fn from(failure: Failure) -> Self {
        Self::table(None, failure.to_string())
    }
}

/// What the expansion uses. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use pipeline_test::__private::{program, resume};
    pub use pipeline_test::job::Output;

    pub use crate::program::Program;
    pub use crate::slot::{Slot, TableSlot};
    #[cfg(feature = "cluster")]
    pub use {crate::spilling::test_on_datafusion, ctor::declarative::ctor};
}
