//! A line on the terminal that says how far a run is.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use pipeline_test::Files;

const INTERVAL: Duration = Duration::from_millis(250);
/// Back to the start of the line, and erase it.
const CLEAR: &str = "\r\x1b[K";

/// Does `work`. Meanwhile, if standard error is a terminal, shows how many rows of `tables` have been read.
/// Without them it shows only the time.
pub fn during<T>(tables: Option<&[Files]>, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let start = Instant::now();
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            // A terminal that has gone away is no reason to stop.
            let show = |text: &str| drop(io::stderr().write_all(format!("{CLEAR}{text}").as_bytes()));
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let seconds = start.elapsed().as_secs();
                show(&match tables.map(|tables| tables.iter().map(Files::rows_read).sum()) {
                    Some(rows) => format!("{} rows read in {seconds} s", grouped(rows)),
                    None => format!("running for {seconds} s"),
                });
            }
            show("");
        });
        work()
    })
}

fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
