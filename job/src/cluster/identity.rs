//! Which binary a process is. Closures cannot be sent, so all of a cluster must have the same.

use tonic::Status;
use tonic::metadata::MetadataMap;

use crate::Failure;

const PREFIX: &str = "pipeline-test-job/";
/// How many digits of a hash a message shows.
const SHOWN: usize = 12;

/// It has the hash of this program's file.
pub fn own() -> Result<String, Failure> {
    let hash =
        || blake3::Hasher::new().update_reader(std::fs::File::open(std::env::current_exe()?)?).map(|it| it.finalize());
    Ok(format!(
        "{PREFIX}{}",
        hash().map_err(|cause| Failure::Run(format!("cannot read this program's file: {cause}")))?
    ))
}

/// Refuses a request from another binary than the scheduler's `own`.
pub fn check(own: &str, request: &MetadataMap) -> Result<(), Status> {
    let theirs = request.get("user-agent").and_then(|agent| agent.to_str().ok()).unwrap_or_default();
    if theirs.starts_with(own) {
        return Ok(());
    }
    let short =
        |name: &str| name.strip_prefix(PREFIX).and_then(|hash| hash.get(..SHOWN)).unwrap_or("unknown").to_owned();
    Err(Status::permission_denied(format!(
        "this binary ({}) differs from the scheduler's ({}); the client, the scheduler and every executor must be copies of one file",
        short(theirs),
        short(own)
    )))
}
