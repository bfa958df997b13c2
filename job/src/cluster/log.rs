//! What a server says on standard error.

use log::{Level, LevelFilter, Log, Metadata, Record};
use pipeline_test::job::harmless;

use crate::lowering::fault;
use crate::program::complain;

/// It has a listener, who is told each of them.
struct Warnings(Box<dyn Fn(&str) + Send + Sync>);

impl Log for Warnings {
    fn enabled(&self, entry: &Metadata<'_>) -> bool {
        entry.level() <= Level::Warn
    }

    fn log(&self, record: &Record<'_>) {
        let message = record.args().to_string();
        self.0(&message);
        // An executor that had no task of a job has none of its files to remove.
        let is_noise = message.starts_with("Failed to call remove_job_data");
        // A pipeline's own failure has the user's row in it, and goes to the client alone.
        if self.enabled(record.metadata()) && !is_noise && !fault::is_within(&message) {
            complain("warning", &harmless(&message));
        }
    }

    fn flush(&self) {}
}

/// Shows Ballista's warnings, unless the program has a logger of its own.
pub fn start(listener: impl Fn(&str) + Send + Sync + 'static) {
    if log::set_logger(Box::leak(Box::new(Warnings(Box::new(listener))))).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}

pub fn warn_if_open(address: std::net::IpAddr) {
    if !address.is_loopback() {
        let risk = "whoever can connect can read and write files as the executors' user; keep it on a closed network";
        complain("warning", &format!("there is no authentication and no encryption on {address}: {risk}"));
    }
}
