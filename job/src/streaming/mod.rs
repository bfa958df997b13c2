//! `run` on topics: a pipeline as a stream into Delta tables, with each message counted exactly once.
//!
//! A commit first saves a checkpoint, which has the offsets, the state and the rows that have come out. Only then do
//! the rows go to each table, stamped with the checkpoint's number. A restart reads the stamps, and so knows which
//! tables are still owed those rows.

mod checkpoint;
mod dead_letters;
mod job;
mod outlet;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, value_parser};
use pipeline_test::job::{Output, PartitionedPlan, Plan};

use self::checkpoint::{Checkpoint, Store};
use self::job::{Inlet, Job, Pace};
use self::outlet::Outlet;
use crate::address::Address;
use crate::kafka::{Client, Settings, Topic};
use crate::options::option;
use crate::parameter::time_span;
use crate::slot::{self, Taken};
use crate::{Failure, delta, messages, reading, writing};

pub fn options() -> impl Iterator<Item = Arg> {
    let path = |name, value, help| option(name, value, help).value_parser(value_parser!(PathBuf));
    let span =
        |name, usual: &'static str, help| option(name, "DURATION", help).value_parser(time_span).default_value(usual);
    let at_end = "Once every partition is read to its end: stop, or close every window for good and stop";
    [
        path("checkpoint", "DIR", "Where the offsets and the state are kept between runs"),
        path("dead-letter", "delta://PATH", "Where messages go that do not decode. Without it they stop the job"),
        Settings::option(),
        span("commit-every", "1s", "How often new rows reach the tables"),
        span("idle", "1m", "After how long with no message a partition stops holding the watermark back"),
        option("at-end", "stop|close", at_end).value_parser(["stop", "close"]).hide_possible_values(true),
    ]
    .into_iter()
    .map(|option| option.help_heading("Streaming (when a table is a topic)"))
}

/// Refuses the options of a stream where there is none, and a stream that has no checkpoint.
pub fn check_options(matches: &ArgMatches, has_topics: bool) -> Result<(), Failure> {
    let is_given = |option: &Arg| matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
    match options().find(is_given) {
        Some(option) if !has_topics => Err(reading::refusal(option.get_id().as_str(), "no table is a kafka:// topic")),
        _ if has_topics && !matches.contains_id("checkpoint") => {
            Err(Failure::Usage("a job on a topic needs --checkpoint DIR, so that it can go on after a stop".into()))
        }
        _ => Ok(()),
    }
}

/// Why `plan` cannot run on a topic that has no end, if it cannot.
pub fn endless_problem(plan: &PartitionedPlan) -> Option<String> {
    let site = plan.step_without_watermark()?;
    let fix = "put a step such as `.watermark(at, 10s)` before it, on each stream";
    Some(format!("{site}: {} would wait for ever on a topic, since nothing moves its watermark; {fix}", site.text))
}

fn table_folder(option: &str, path: &Path) -> Result<PathBuf, Failure> {
    match Address::of(path)? {
        Some(Address::Delta(folder)) => Ok(folder),
        _ => Err(reading::refusal(option, "a stream goes to a Delta table, which is written delta://PATH")),
    }
}

/// `program` is the name of the binary.
pub fn run(program: &str, outputs: &[Output], taken: &Taken, matches: &ArgMatches) -> Result<(), Failure> {
    let span = |name| *matches.get_one::<Duration>(name).expect("it has a default");
    let at_end = matches.get_one::<String>("at-end").map(String::as_str);
    let pace = Pace {
        commit_every: span("commit-every"),
        idle: span("idle"),
        stops: at_end.is_some(),
        closes: at_end == Some("close"),
    };

    let folders = writing::one_each(matches, "output", outputs.len())?;
    let mut folders =
        folders.iter().map(|path| table_folder("output", path).map(Some)).collect::<Result<Vec<_>, _>>()?;
    folders.push(matches.get_one::<PathBuf>("dead-letter").map(|path| table_folder("dead-letter", path)).transpose()?);
    delta::check_distinct(&folders.iter().flatten().map(PathBuf::as_path).collect::<Vec<_>>(), &taken.delta_tables)?;

    // The dead letters are the last result.
    let letters = dead_letters::source();
    let results = outputs.iter().map(Output::plan).chain([Ok(&letters)]).collect::<Result<Vec<&Plan>, _>>()?;
    let plans = results.iter().map(|plan| PartitionedPlan::new(plan)).collect::<Result<Vec<_>, _>>()?;
    if let Some(problem) = plans.iter().find_map(endless_problem).filter(|_| !pace.closes) {
        return Err(Failure::Run(problem));
    }

    let (settings, mut topics) = (Settings::given(matches)?, Vec::new());
    for (table, source) in &taken.streams {
        let Some(Address::Topic { brokers, name }) = Address::of_all(&slot::paths(matches, table))? else {
            unreachable!("a stream has a topic")
        };
        topics.push((brokers, name, source, messages::codec(matches, table, &source.fields)?));
    }
    let store = Store::open(matches.get_one::<PathBuf>("checkpoint").expect("a stream has one"))?;
    let names: Vec<_> = topics.iter().map(|(_, name, ..)| name.as_str()).collect();
    let saved = store.load(&names, plans.len())?.unwrap_or_else(|| Checkpoint::first(program, &names, plans.len()));

    let mut inlets = Vec::new();
    for ((brokers, name, source, codec), position) in topics.into_iter().zip(&saved.topics) {
        let topic = Topic::open(Client::new(&brokers, &settings)?, &name, &position.offsets)?;
        inlets.push(Inlet { topic, source, codec, told_idle: Vec::new() });
    }
    let mut outlets = Vec::new();
    for (index, (plan, folder)) in plans.iter().zip(&folders).enumerate() {
        let target = folder.as_ref().map(|folder| delta::Target::open(folder, &results[index].fields)).transpose()?;
        outlets.push(Outlet::resume(plan, target, &saved, index, &store)?);
    }
    Job::new(inlets, outlets, &letters, store, saved, pace).run()
}
