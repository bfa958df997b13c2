//! `regress`: sends cases through a broker and a streaming job, and compares the job's tables with expected rows.

mod process;
mod results;
mod trial;

use std::path::PathBuf;
use std::time::Instant;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use pipeline_test::job::catch;

use self::results::Results;
use crate::kafka::Settings;
use crate::options::option;
use crate::parameter::time_span;
use crate::program::{Program, print};
use crate::{Failure, reading, signals};

const MOST_PARTITIONS: i64 = 1000;

pub fn options() -> impl Iterator<Item = Arg> {
    let path = |name, value, help| option(name, value, help).value_parser(value_parser!(PathBuf)).required(true);
    let tolerance = |word: &str| {
        word.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0).ok_or("it is a number from 0 up")
    };
    let job = "Runs this in place of the pipeline, with the broker, topic and table in its environment. It goes last";
    [
        path("expect", "FILE", "The rows that the table must have: once for each result").action(ArgAction::Append),
        option("broker", "HOST:PORT", "A Kafka-compatible broker on which topics may be made").required(true),
        path("results", "DIR", "Where DIR/ID/_SUCCESS or DIR/ID/_FAILED goes, with the reports"),
        option("run-id", "ID", "A name for this run. Without it, one is made of the time"),
        option("stream", "TABLE", "A table that is sent through a topic. Without it: `events`, or else the first")
            .action(ArgAction::Append),
        option("partitions", "N", "How many partitions the cases are dealt out to")
            .value_parser(value_parser!(u16).range(1..=MOST_PARTITIONS))
            .default_value("1"),
        option("within", "NUMBER", "How far floats and decimals may differ").value_parser(tolerance),
        option("timeout", "DURATION", "After how long the run fails").value_parser(time_span).default_value("5m"),
        Settings::option(),
        option("job", "COMMAND", job)
            .value_parser(value_parser!(std::ffi::OsString))
            .num_args(1..)
            .allow_hyphen_values(true),
    ]
    .into_iter()
    .map(|option| option.help_heading("Regression"))
}

/// The table that is a stream unless `--stream` says otherwise.
fn usual_stream(program: &Program<'_>) -> Option<&'static str> {
    let tables = program.tables();
    tables.iter().find(|&&table| table == "events").or(tables.first()).copied()
}

pub fn command(program: &Program<'_>) -> Command {
    let is_events_free = program.parameters.iter().all(|parameter| parameter.option.get_id() != "events");
    let parameters = program.parameters.iter().map(|parameter| match parameter.table {
        Some(table) if is_events_free && Some(table) == usual_stream(program) => {
            parameter.option.clone().visible_alias("events")
        }
        _ => parameter.option.clone(),
    });
    Command::new("regress")
        .about("Sends cases through a topic and the job, and compares the job's Delta table with the expected rows")
        .args(parameters)
        .args(options())
        .args(reading::options())
}

/// Marks a run as failed when clap has refused its command line, so that no older marker stands for it.
pub fn record_refusal(error: &clap::Error) {
    let words: Vec<_> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let value = |option: &str| {
        let joined = words.iter().find_map(|word| word.strip_prefix(option)?.strip_prefix('='));
        joined.or_else(|| Some(words.windows(2).find(|pair| pair[0] == option)?[1].as_str()))
    };
    if error.use_stderr()
        && words.get(1).is_some_and(|command| command == "regress")
        && let (Some(folder), Some(id)) = (value("--results"), value("--run-id"))
        && let Ok(results) = Results::begin(folder.as_ref(), Some(id), &[])
    {
        // Only the kind, since clap repeats the words that it refuses, and one may be a password.
        let failure = Failure::Usage(format!("the command line is wrong: {}", error.kind()));
        drop(results.finish(&Err(failure), Instant::now()));
    }
}

pub fn run(program: &Program<'_>, matches: &ArgMatches) -> Result<(), Failure> {
    let (start, is_stopped) = (Instant::now(), signals::watch()?);
    let folder = matches.get_one::<PathBuf>("results").expect("it is required");
    let mut inputs: Vec<&PathBuf> = matches.get_many("expect").into_iter().flatten().collect();
    inputs.extend(program.tables().into_iter().flat_map(|table| crate::slot::paths(matches, table)));
    let results = Results::begin(folder, matches.get_one::<String>("run-id").map(String::as_str), &inputs)?;

    let timeout = *matches.get_one("timeout").expect("it has a default");
    let check = || match () {
        () if is_stopped() => Err(Failure::Run("the run was interrupted".into())),
        () if start.elapsed() > timeout => {
            Err(Failure::Run(format!("the run was stopped at its --timeout of {timeout:?}")))
        }
        () => Ok(()),
    };
    let outcome = catch(|| trial::run(program, matches, &results, &check));
    let outcome = outcome.unwrap_or_else(|panic| Err(Failure::Run(panic.to_string())));
    let marker = results.finish(&outcome, start)?;
    print(&format!("{}\n", pipeline_test::job::harmless(&marker.to_string_lossy())))?;
    let differences: Vec<_> = outcome?.into_iter().filter_map(|comparison| comparison.difference).collect();
    if differences.is_empty() { Ok(()) } else { Err(Failure::Run(differences.join("\n\n"))) }
}
