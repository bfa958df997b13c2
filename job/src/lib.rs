//! A tested pipeline as a program. See [`main!`], and `docs/jobs.md` in the repository.

mod address;
#[cfg(feature = "delta")]
mod delta;
#[cfg(feature = "kafka")]
mod kafka;
#[cfg(feature = "kafka")]
mod messages;
mod parameter;
mod program;
mod progress;
mod reading;
#[cfg(feature = "kafka")]
mod regress;
#[cfg(feature = "kafka")]
mod signals;
mod slot;
#[cfg(feature = "kafka")]
mod streaming;
#[cfg(feature = "kafka")]
mod whole;
mod writing;

use std::fmt::Display;

#[cfg(feature = "delta")]
pub use delta::Delta;
use pipeline_test::job::{Unfit, harmless};

/// Writes a `main` that runs a pipeline, with the commands `run` and `explain`, and with the feature `kafka` `regress`.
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

/// Why a program ends without a result.
#[doc(hidden)]
pub enum Failure {
    /// The command line is wrong.
    Usage(String),
    Run(String),
}

#[cfg(feature = "delta")]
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

/// What the expansion uses. It changes without notice.
#[doc(hidden)]
pub mod __private {
    pub use pipeline_test::__private::{program, resume};
    pub use pipeline_test::job::Output;

    pub use crate::program::Program;
    pub use crate::slot::{Slot, TableSlot};
}
