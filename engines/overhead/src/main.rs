//! Times a call of an `extern` beside the same call by hand, and prints each time in nanoseconds.

use std::hint::black_box;
use std::time::Instant;

use pipeline_test::prelude::*;

const BROWSERS: [&str; 6] = ["firefox", "chrome", "safari", "firefox", "firefox", "chrome"];
const COUNTRIES: [&str; 6] = ["us", "us", "us", "us", "br", "de"];

const SQL: &str = "SELECT browser, count(*) FILTER (WHERE country = 'us') AS us, \
                   count(*) FILTER (WHERE country <> 'us') AS other FROM visits GROUP BY browser";

#[derive(Schema)]
struct Visit {
    browser: String,
    country: String,
}

#[derive(Schema, PartialEq)]
struct Counts {
    browser: String,
    us: i64,
    other: i64,
}

pipeline! {
    extern "datafusion" fn on_datafusion(visits: Table<Visit>) -> Table<Counts>
        = datafusion_job::count_country_by_browser;
    extern "sql" fn in_sql(visits: Table<Visit>) -> Table<Counts> = SQL;
    extern "polars" fn on_polars(visits: Table<Visit>) -> Table<Counts> = polars_job::count_country_by_browser;
}

#[path = "../../../benches/subjects/datafusion/src/lib.rs"]
mod datafusion_job;
#[path = "../../../benches/subjects/polars/src/lib.rs"]
mod polars_job;

/// Each gives the number of rows of its result.
mod by_hand {
    use std::sync::Arc;

    use datafusion::arrow::array::{ArrayRef, RecordBatch, StringArray};
    use datafusion::error::Result;
    use datafusion::prelude::{DataFrame, SessionConfig, SessionContext};
    use polars::prelude::{IntoLazy, df};

    use super::{BROWSERS, COUNTRIES, SQL, datafusion_job, polars_job};

    fn collect(query: impl AsyncFnOnce(SessionContext, RecordBatch) -> Result<DataFrame>) -> usize {
        let column = |cells: &[&str]| Arc::new(StringArray::from_iter_values(cells)) as ArrayRef;
        let visits = RecordBatch::try_from_iter([("browser", column(&BROWSERS)), ("country", column(&COUNTRIES))]);
        let session = SessionContext::new_with_config(SessionConfig::new().with_target_partitions(1));
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let batches = runtime.block_on(async { query(session, visits?).await?.collect().await });
        batches.unwrap().iter().map(RecordBatch::num_rows).sum()
    }

    pub fn on_datafusion() -> usize {
        collect(async |session, visits| datafusion_job::count_country_by_browser(session.read_batch(visits)?))
    }

    pub fn in_sql() -> usize {
        collect(async |session, visits| {
            session.register_batch("visits", visits)?;
            session.sql(SQL).await
        })
    }

    pub fn on_polars() -> usize {
        let visits = df!("browser" => BROWSERS, "country" => COUNTRIES).unwrap();
        polars_job::count_country_by_browser(visits.lazy()).collect().unwrap().height()
    }
}

fn visits() -> Vec<Visit> {
    let visit = |(browser, country): (&str, &str)| Visit { browser: browser.into(), country: country.into() };
    BROWSERS.into_iter().zip(COUNTRIES).map(visit).collect()
}

fn measure<S>(engine: &str, by_hand: fn() -> usize, plan: fn(Vec<Visit>) -> Table<S>) {
    let counts = plan(visits()).rows::<Counts>().unwrap();
    assert!(counts.contains(&Counts { browser: "firefox".into(), us: 2, other: 1 }));
    assert_eq!((by_hand(), counts.len()), (3, 3));
    let (began, mut turns) = (Instant::now(), Vec::new());
    while began.elapsed().as_secs() < 4 {
        let start = Instant::now();
        black_box(by_hand());
        let whole = Instant::now();
        // A new plan each time, since a plan remembers its runs.
        let table = plan(visits());
        let run = Instant::now();
        black_box(table.rows::<Counts>().unwrap());
        let run = run.elapsed();
        drop(table);
        turns.push([("by hand", whole - start), ("run", run), ("plan and run", whole.elapsed())]);
    }
    for (what, time) in turns.into_iter().flatten() {
        println!("{engine} {what} {}", time.as_nanos());
    }
}

fn main() {
    measure("DataFusion", by_hand::on_datafusion, on_datafusion);
    measure("SQL", by_hand::in_sql, in_sql);
    measure("Polars", by_hand::on_polars, on_polars);
}
