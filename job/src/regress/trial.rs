//! One regression run: the cases, the job and the comparison.

use std::ffi::OsString;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::ArgMatches;
use clap::parser::ValueSource;
use pipeline_test::job::{
    self, Batch, Embedded, Engine, ExpectedFile, Field, Given, PartitionedPlan, Plan, harmless, quoted,
};
use pipeline_test::{Files, IntoTable};

use super::results::{Comparison, JOB_LOG, Results};
use super::{process, usual_stream};
use crate::address::{Address, check_brokers};
use crate::kafka::{Client, ScratchTopic, Settings};
use crate::program::Program;
use crate::{Delta, Failure, messages, reading, slot, streaming, writing};

/// How much of the end of a job's output is kept, and how much of that is in a message.
const MOST_LOG_BYTES: u64 = 16 << 20;
const MOST_LINES: usize = 30;

type Check<'a> = &'a dyn Fn() -> Result<(), Failure>;

/// What the job is given.
struct Stage<'a> {
    broker: &'a str,
    /// The name of each stream, its topic, and how many messages that has.
    topics: Vec<(&'static str, ScratchTopic<'a>, usize)>,
    tables: Vec<PathBuf>,
    checkpoint: PathBuf,
}

pub fn run(
    program: &Program<'_>,
    matches: &ArgMatches,
    results: &Results,
    check: Check<'_>,
) -> Result<Vec<Comparison>, Failure> {
    let broker = matches.get_one::<String>("broker").expect("it is required");
    check_brokers(broker)?;
    let (settings, files) = (Settings::given(matches)?, writing::one_each(matches, "expect", program.results.len())?);
    let (outputs, taken) = program.plan(matches, &streams(program, matches)?)?;

    // Every file is read before the broker is touched.
    let mut expected = Vec::new();
    for (output, file) in outputs.iter().zip(&files) {
        let plan = output.plan()?;
        let fields: Vec<_> = plan.fields.iter().filter(|field| !field.is_hidden()).cloned().collect();
        expected.push((ExpectedFile::read(file, reading::spelling(matches, "")?, &fields)?, fields, plan.site));
        if !matches.contains_id("job")
            && let Some(problem) = streaming::endless_problem(&PartitionedPlan::new(plan)?)
        {
            return Err(Failure::Run(format!("`run` refuses this pipeline: {problem}")));
        }
    }
    let cases =
        taken.streams.iter().map(|(table, source)| cases(matches, table, source)).collect::<Result<Vec<_>, _>>()?;
    if cases.iter().all(Vec::is_empty) {
        return Err(Failure::Run("there are no cases, so the run would prove nothing".into()));
    }

    let scratch = tempfile::Builder::new().prefix("regress-").rand_bytes(10).tempdir();
    let scratch = scratch.map_err(|cause| Failure::at(&std::env::temp_dir(), cause))?;
    let client = Client::new(broker, &settings)?;
    let tables = (1..=outputs.len()).map(|number| scratch.path().join(format!("table-{number}"))).collect();
    let mut stage = Stage { broker, topics: Vec::new(), tables, checkpoint: scratch.path().join("checkpoint") };
    let partitions = usize::from(*matches.get_one::<u16>("partitions").expect("it has a default"));
    for ((table, _), messages) in taken.streams.iter().zip(&cases) {
        check()?;
        let random = scratch.path().file_name().unwrap_or_default().to_string_lossy();
        let topic =
            ScratchTopic::create(&client, format!("{random}-{}-{}", results.id, stage.topics.len() + 1), partitions)?;
        topic.fill(messages, check)?;
        stage.topics.push((table, topic, messages.len()));
    }

    let command = match matches.get_many::<OsString>("job") {
        Some(words) => their_job(words, &stage, matches, results),
        None => own_job(program, &stage, matches)?,
    };
    run_logged(command, scratch.path(), &settings, results, check)?;

    let (within, mut comparisons) = (matches.get_one::<f64>("within").copied(), Vec::new());
    for ((file, table), (expected, fields, site)) in files.iter().zip(&stage.tables).zip(expected) {
        let (name, rows) = (harmless(&file.to_string_lossy()), expected.rows());
        let actual = table_rows(table, site, &fields).map_err(|problem| Failure::Run(settings.redacted(&problem)))?;
        let difference = expected.difference(actual, within).map(|text| settings.redacted(&text));
        comparisons.push(Comparison { name, rows, difference });
    }
    check().map(|()| comparisons)
}

fn streams(program: &Program<'_>, matches: &ArgMatches) -> Result<Vec<&'static str>, Failure> {
    let Some(names) = matches.get_many::<String>("stream") else {
        return usual_stream(program)
            .map(|table| vec![table])
            .ok_or(Failure::Usage("the pipeline takes no table".into()));
    };
    let tables = program.tables();
    let table = |name: &String| {
        let unknown =
            || reading::refusal("stream", &format!("no table `{name}`; the tables are {}", tables.join(", ")));
        tables.iter().copied().find(|&table| table == name.replace('-', "_")).ok_or_else(unknown)
    };
    names.map(table).collect()
}

fn rows_of(plan: &Plan) -> Result<Vec<Batch>, pipeline_test::Error> {
    let mut batches = Vec::new();
    Embedded.stream(plan, &mut |batch| {
        batches.push(batch);
        Ok(())
    })?;
    Ok(batches)
}

/// The rows of the files that are given for the stream `table`, as messages.
fn cases(matches: &ArgMatches, table: &str, source: &Plan) -> Result<Vec<Vec<u8>>, Failure> {
    let paths = slot::paths(matches, table);
    let given = match Address::of_all(&paths)? {
        Some(Address::Delta(folder)) => IntoTable::<()>::given(Delta::new(folder), source.site),
        Some(Address::Topic { .. }) => return Err(reading::refusal(&slot::long(table), "the cases are in files")),
        None => IntoTable::<()>::given(Files::all(paths).options(reading::spelling(matches, table)?), source.site),
    };
    let Given::Unopened(open) = given else { unreachable!("a table is opened once its columns are known") };
    let (codec, mut messages) = (messages::codec(matches, table, &source.fields)?, Vec::new());
    for batch in rows_of(&open(&source.fields, false)?.plan)? {
        messages
            .extend(codec.encode(&batch).map_err(|unfit| Failure::Run(format!("the cases of `{table}`: {unfit}")))?);
    }
    Ok(messages)
}

/// This program's `run`, with the parameters that `regress` was given.
fn own_job(program: &Program<'_>, stage: &Stage<'_>, matches: &ArgMatches) -> Result<Command, Failure> {
    let binary = std::env::current_exe().map_err(|cause| Failure::Run(format!("cannot find this program: {cause}")))?;
    let mut command = Command::new(binary);
    command.args(["run", "--at-end=close"]);
    let mut give = |option: &str, start: &str, value: &std::ffi::OsStr| {
        command.arg([format!("--{option}={start}").as_ref(), value].join("".as_ref()));
    };
    give("checkpoint", "", stage.checkpoint.as_ref());
    stage.tables.iter().for_each(|table| give("output", "delta://", table.as_ref()));
    for (table, topic, _) in &stage.topics {
        give(&slot::long(table), &format!("kafka://{}/", stage.broker), topic.name.as_ref());
        if reading::value(matches, "time_unit", table).is_none() {
            give("time-unit", &format!("{table}="), "us".as_ref());
        }
    }
    let is_stream = |table| stage.topics.iter().any(|topic| Some(topic.0) == table);
    let parameters = program.parameters.iter().filter(|it| !is_stream(it.table)).map(|it| it.option.clone());
    for option in parameters.chain(reading::options()).chain([Settings::option()]) {
        let name = option.get_id().as_str();
        if matches.value_source(name) == Some(ValueSource::CommandLine) {
            matches.get_raw(name).into_iter().flatten().for_each(|value| give(name, "", value));
        }
    }
    Ok(command)
}

fn their_job<'a>(
    mut words: impl Iterator<Item = &'a OsString>,
    stage: &Stage<'_>,
    matches: &ArgMatches,
    results: &Results,
) -> Command {
    let mut command = Command::new(words.next().expect("it has at least one word"));
    command.args(words).env("REGRESS_RUN_ID", &results.id).env("REGRESS_BROKER", stage.broker);
    command.env("REGRESS_CHECKPOINT", &stage.checkpoint).env_remove("REGRESS_KAFKA_CONFIG");
    command.envs(matches.get_one::<PathBuf>("kafka-config").map(|path| ("REGRESS_KAFKA_CONFIG", path)));
    let numbered = |name: &str, index: usize| {
        if index == 0 { format!("REGRESS_{name}") } else { format!("REGRESS_{name}_{}", index + 1) }
    };
    for (index, (table, topic, messages)) in stage.topics.iter().enumerate() {
        command.env(numbered("TOPIC", index), &topic.name).env(numbered("MESSAGES", index), messages.to_string());
        command.env(numbered("FORMAT", index), messages::format(matches, table));
    }
    command.envs(stage.tables.iter().enumerate().map(|(index, table)| (numbered("TABLE", index), table)));
    command
}

/// Runs the job, and keeps what it prints, without any secret.
fn run_logged(
    mut command: Command,
    scratch: &Path,
    settings: &Settings,
    results: &Results,
    check: Check<'_>,
) -> Result<(), Failure> {
    let failed = |cause| Failure::at(scratch, cause);
    let mut log = tempfile::tempfile_in(scratch).map_err(failed)?;
    command.stdin(Stdio::null()).stdout(log.try_clone().map_err(failed)?).stderr(log.try_clone().map_err(failed)?);
    let status = process::run(&mut command, check);

    let (skipped, mut bytes) = (log.metadata().map_err(failed)?.len().saturating_sub(MOST_LOG_BYTES), Vec::new());
    log.seek(SeekFrom::Start(skipped))
        .and_then(|_| log.take(MOST_LOG_BYTES).read_to_end(&mut bytes))
        .map_err(failed)?;
    let text = harmless(&settings.redacted(&String::from_utf8_lossy(&bytes)));
    // A line that was cut may end with a part of a secret.
    let lines: Vec<_> = text.lines().skip(usize::from(skipped > 0)).collect();
    results.write(JOB_LOG, &lines.iter().flat_map(|line| [line, "\n"]).collect::<String>())?;

    let problem = match status {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => format!("the job ended with {status}"),
        Err(failure) if check().is_ok() => return Err(failure),
        Err(failure) => format!("{failure}; a job is finished when it, and all that it started, have exited"),
    };
    let end =
        lines[lines.len().saturating_sub(MOST_LINES)..].iter().flat_map(|line| ["\n  ", line]).collect::<String>();
    Err(Failure::Run(if end.is_empty() { problem } else { format!("{problem}. The end of its output:{end}") }))
}

/// The rows of the job's table, which must have just these columns.
fn table_rows(folder: &Path, site: &'static job::Site, fields: &[Field]) -> Result<Vec<Batch>, String> {
    let about = |error: pipeline_test::Error| error.to_string().replace(&*folder.to_string_lossy(), "the job's table");
    // An input's `userId` serves for `user_id`, but to the readers of a Delta table only letter case is the same.
    let is_known = |found: &Field| fields.iter().any(|it| it.outside_name().eq_ignore_ascii_case(found.outside_name()));
    let as_found = Delta::new(folder).flow(site, &[], true).map_err(about)?.plan;
    if let Some(extra) = as_found.fields.iter().find(|found| !is_known(found)) {
        return Err(format!(
            "the job's table has a column {}, which the result does not",
            quoted(extra.outside_name())
        ));
    }
    rows_of(&Delta::new(folder).flow(site, fields, false).map_err(about)?.plan).map_err(about)
}
