//! The options of `run` that choose an engine.

use clap::{Arg, ArgMatches, value_parser};
use tempfile::TempDir;

use crate::cluster::{Cluster, Pins};
use crate::lowering::memory;
use crate::lowering::waiting::Waiter;
use crate::options::option;
use crate::program::Program;
use crate::runner::Runner;
use crate::writing::Destination;
use crate::{DataFusion, Failure, cluster, reading};

/// A size such as `2G`. Every unit is a power of 1,024, as in `free` and `docker`.
fn size(text: &str) -> Result<u64, String> {
    const FORM: &str = "write a number and a unit, such as 512M or 2G";
    let number = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let unit = text[number.len()..].to_ascii_uppercase();
    if unit.is_empty() {
        return Err(FORM.into());
    }
    let bytes = format!("{number}{}iB", unit.trim_end_matches('B').trim_end_matches('I')).parse::<bytesize::ByteSize>();
    match bytes.map_err(|_| FORM)?.as_u64() {
        bytes if bytes < memory::LEAST => Err(format!("the least is {}M", memory::LEAST >> 20)),
        bytes => Ok(bytes),
    }
}

pub fn memory_option() -> Arg {
    let help = "About the most memory to use, such as 2G. The rest spills to TMPDIR [default: half of the machine's]";
    option("memory", "SIZE", help).value_parser(size)
}

/// The limit for this process.
pub fn take_memory(matches: &ArgMatches) -> u64 {
    let limit = matches.get_one("memory").copied().unwrap_or_else(memory::usual);
    memory::share_heaps(limit);
    limit
}

pub fn options() -> impl Iterator<Item = Arg> {
    let partitions = "Into how many parts DataFusion or a cluster cuts each table";
    [
        option("engine", "ENGINE", "`datafusion` spills to disk what does not fit in memory [default: embedded]")
            .value_parser(["embedded", "datafusion"]),
        memory_option(),
        option("cluster", "df://HOST:PORT", "Runs on the executors of this scheduler")
            .value_parser(cluster::scheduler_address),
        option("partitions", "N", partitions)
            .value_parser(value_parser!(u64).range(1..=memory::MOST_PARTITIONS as u64)),
    ]
    .into_iter()
    .map(|option| option.help_heading("Engine"))
}

/// A folder for what a process spills and shuffles, which only its user can read.
pub fn scratch_folder() -> Result<TempDir, Failure> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("pipeline-spill-").tempdir().map_err(|cause| Failure::at(&std::env::temp_dir(), cause))
}

/// Whether the job is to run on another engine than the embedded one.
pub fn is_chosen(matches: &ArgMatches) -> bool {
    matches.contains_id("cluster") || matches.get_one::<String>("engine").is_some_and(|name| name == "datafusion")
}

/// Refuses an option that would have no effect.
pub fn check_options(matches: &ArgMatches, has_topics: bool) -> Result<(), Failure> {
    let (has, is_chosen) = (|option| matches.contains_id(option), is_chosen(matches));
    let is_embedded = matches.get_one::<String>("engine").is_some_and(|name| name == "embedded");
    let refusals = [
        (is_chosen && has_topics, if has("cluster") { "cluster" } else { "engine" }, "a job on a topic runs embedded"),
        (has("cluster") && is_embedded, "engine", "a cluster runs DataFusion"),
        (has("cluster") && has("memory"), "memory", "on a cluster, give it to each `executor`"),
        (!is_chosen && has("memory"), "memory", "the embedded engine cannot spill; add --engine datafusion"),
        (!is_chosen && has("partitions"), "partitions", "it needs --engine datafusion, or --cluster"),
    ];
    refusals.into_iter().find(|refusal| refusal.0).map_or(Ok(()), |(_, option, why)| Err(reading::refusal(option, why)))
}

pub fn run(program: &Program<'_>, matches: &ArgMatches, destination: Destination) -> Result<(), Failure> {
    let partitions = matches.get_one::<u64>("partitions").map(|&count| count as usize);
    if let Some(scheduler) = matches.get_one::<String>("cluster") {
        let pins = Pins::new()?;
        let (outputs, taken) = program.plan_pinned(matches, &pins)?;
        let cluster = Cluster::new(scheduler, partitions, pins, &outputs)?;
        return destination.write(&Runner::Cluster(cluster.into()), outputs, &taken);
    }
    let mut engine = DataFusion::default().memory(take_memory(matches));
    let ((outputs, taken), folder) = (program.plan(matches, &[])?, scratch_folder()?);
    engine.partitions = partitions;
    engine.folder = Some(folder.path().into());
    engine.waiter = Waiter::watching(engine.folder.clone())?;
    destination.write(&Runner::DataFusion(engine), outputs, &taken)
}
