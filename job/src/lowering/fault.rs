//! Carries a pipeline's error through DataFusion and Ballista, and words theirs.

use std::fmt;

use datafusion::error::DataFusionError;
use pipeline_test::Error;

/// Ballista sends only the `Debug` text of an error, and quotes that several times. Digits survive it.
const MARK: &str = "pipeline-error-";

struct Carried(Error);

impl fmt::Debug for Carried {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{MARK}{}", hex::encode(self.0.packed()))
    }
}

impl fmt::Display for Carried {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Carried {}

pub fn carried(error: Error) -> DataFusionError {
    DataFusionError::External(Box::new(Carried(error)))
}

pub fn plain(message: impl Into<String>) -> Error {
    Error::table(None, message)
}

pub fn is_within(message: &str) -> bool {
    message.contains(MARK)
}

/// The pipeline's error in a message from Ballista, if it has one.
pub fn within(message: &str) -> Option<Error> {
    let (_, rest) = message.split_once(MARK)?;
    Error::unpacked(&hex::decode(rest.split(|letter: char| !letter.is_ascii_hexdigit()).next()?).ok()?)
}

pub fn of(error: DataFusionError) -> Error {
    match error.find_root() {
        DataFusionError::External(inner) if let Some(Carried(error)) = inner.downcast_ref() => error.clone(),
        other => plain(format!("DataFusion: {}", other.message())),
    }
}
