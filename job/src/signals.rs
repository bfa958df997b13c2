//! Ctrl-C, and its kin.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::Failure;

/// From now on, such a signal does not end the program. The result says whether one has come.
pub fn watch() -> Result<impl Fn() -> bool + Send + Sync, Failure> {
    let has_come = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        let watched = signal_hook::flag::register(signal, has_come.clone());
        watched.map_err(|cause| Failure::Run(format!("cannot watch for signals: {cause}")))?;
    }
    Ok(move || has_come.load(Ordering::Relaxed))
}
