//! The commands of a program, and how it ends.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command};
use pipeline_test::job::{Output, catch, harmless};

use crate::address::Address;
use crate::runner::Runner;
use crate::slot::{self, Arguments, Described, Taken};
use crate::{Failure, reading, writing};
#[cfg(feature = "cluster")]
use crate::{cluster, engines};
#[cfg(feature = "kafka")]
use crate::{regress, streaming};

type Call<'a> = dyn Fn(&Arguments<'_>) -> Result<Vec<Output>, Failure> + 'a;

/// What `main!` knows of a pipeline.
pub struct Program<'a> {
    pub call: &'a Call<'a>,
    pub parameters: Vec<Described>,
    /// The columns of each result.
    pub results: &'a [&'static str],
    pub name: &'static str,
    pub doc: &'static str,
    pub version: Option<&'static str>,
    /// Compiled in the user's crate, so it shows whether arithmetic wraps there.
    pub add: fn(u8, u8) -> u8,
}

/// Prints to standard output. A reader that has left is no error.
pub fn print(text: &str) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Run(format!("cannot write standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn complain(kind: &str, message: &str) {
    // There is nowhere left to report a failure to.
    drop(writeln!(io::stderr(), "{kind}: {message}"));
}

/// The options of `run` that are no parameter's.
fn own_options(results: usize) -> impl Iterator<Item = Arg> {
    let options = writing::options(results).chain(reading::options());
    #[cfg(feature = "kafka")]
    let options = options.chain(streaming::options());
    #[cfg(feature = "cluster")]
    let options = options.chain(engines::options());
    options
}

/// Whether a command has this option whatever its pipeline.
pub fn has_option(long: &str) -> bool {
    let mut options = own_options(1);
    #[cfg(feature = "kafka")]
    let mut options = options.by_ref().chain(regress::options());
    long == "help" || options.any(|option| option.get_id() == long)
}

/// Says which feature brings a word that this build does not know.
fn with_missing_feature(mut error: clap::Error) -> clap::Error {
    use clap::error::{ContextKind, ContextValue};
    let word =
        error.get(ContextKind::InvalidArg).or(error.get(ContextKind::InvalidSubcommand)).map(ToString::to_string);
    let of_cluster = ["--engine", "--memory", "--cluster", "--partitions", "scheduler", "executor"];
    if !cfg!(feature = "cluster") && word.is_some_and(|word| of_cluster.contains(&word.as_str())) {
        let tip = "it needs the feature `cluster`; add `features = [\"cluster\"]` to pipeline-test-job in Cargo.toml";
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

impl Program<'_> {
    pub fn main(&self) -> ExitCode {
        let matches = self.command().try_get_matches().unwrap_or_else(|error| {
            #[cfg(feature = "kafka")]
            regress::record_refusal(&error);
            with_missing_feature(error).exit()
        });
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map_or_else(String::new, |place| format!(" (a panic at {place})"));
            complain("error", &format!("{}{place}", harmless(panic.payload_as_str().unwrap_or("no message"))));
        }));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| match matches.subcommand() {
            Some(("run", matches)) => self.run(matches),
            #[cfg(feature = "kafka")]
            Some(("regress", matches)) => regress::run(self, matches),
            #[cfg(feature = "cluster")]
            Some(("scheduler", matches)) => cluster::scheduler::run(matches),
            #[cfg(feature = "cluster")]
            Some(("executor", matches)) => {
                self.warn_if_wrapping();
                cluster::executor::run(self, matches)
            }
            Some((_, matches)) => self.explain(matches),
            None => unreachable!("a command is required"),
        }));
        match outcome {
            Ok(Ok(())) => ExitCode::SUCCESS,
            Ok(Err(failure)) => {
                complain("error", &failure.to_string());
                ExitCode::from(if matches!(failure, Failure::Usage(_)) { 2 } else { 1 })
            }
            Err(_) => ExitCode::FAILURE,
        }
    }

    pub(crate) fn tables(&self) -> Vec<&'static str> {
        self.parameters.iter().filter_map(|parameter| parameter.table).collect()
    }

    pub(crate) fn command(&self) -> Command {
        let options = || self.parameters.iter().map(|parameter| parameter.option.clone());
        let results = self.results.iter().map(|columns| format!("\n  {columns}")).collect::<String>();
        let mut run = Command::new("run")
            .about("Runs the pipeline")
            .args(options())
            .args(own_options(self.results.len()))
            .after_help(format!("{}:{results}", if self.results.len() == 1 { "Result" } else { "Results" }));
        if !self.doc.is_empty() {
            run = run.long_about(self.doc);
        }
        let explain = Command::new("explain")
            .about("Prints the steps and the columns that they read. It takes the options of `run`, and needs none")
            .args(run.get_arguments().map(|option| option.clone().required(false).hide(true)));
        let program = Command::new(self.name).about(self.doc).version(self.version).flatten_help(true);
        let program = program.subcommands([run, explain]);
        #[cfg(feature = "kafka")]
        let program = program.subcommand(regress::command(self));
        #[cfg(feature = "cluster")]
        let program = program.subcommands([cluster::scheduler::command(), cluster::executor::command()]);
        program.subcommand_required(true).arg_required_else_help(true).disable_help_subcommand(true)
    }

    /// The results, which are yet to run, and the tables that they read. Those in `streams` are streams.
    pub(crate) fn plan(&self, matches: &ArgMatches, streams: &[&'static str]) -> Result<(Vec<Output>, Taken), Failure> {
        self.called(&Arguments::new(matches, streams))
    }

    /// The same for a run on a cluster, whose processes all read the tables that `pins` has or gets.
    #[cfg(feature = "cluster")]
    pub(crate) fn plan_pinned(
        &self,
        matches: &ArgMatches,
        pins: &cluster::Pins,
    ) -> Result<(Vec<Output>, Taken), Failure> {
        self.called(&Arguments { pins: Some(pins), ..Arguments::new(matches, &[]) })
    }

    fn called(&self, arguments: &Arguments<'_>) -> Result<(Vec<Output>, Taken), Failure> {
        reading::check_tables(&self.tables(), arguments.matches)?;
        Ok(((self.call)(arguments)?, arguments.taken.take()))
    }

    /// The tables for which a topic is given.
    fn topics(&self, matches: &ArgMatches) -> Result<Vec<&'static str>, Failure> {
        let mut topics = Vec::new();
        for table in self.tables() {
            if let Some(Address::Topic { .. }) = Address::of_all(&slot::paths(matches, table))? {
                topics.push(table);
            }
        }
        Ok(topics)
    }

    fn explain(&self, matches: &ArgMatches) -> Result<(), Failure> {
        let is_missing = |parameter: &&Described| {
            let option = &parameter.option;
            parameter.table.is_none() && option.is_required_set() && !matches.contains_id(option.get_id().as_str())
        };
        let missing = self.parameters.iter().filter(is_missing);
        let missing =
            missing.map(|parameter| format!("--{}", parameter.option.get_id())).collect::<Vec<_>>().join(", ");
        let plan = || self.plan(matches, &self.topics(matches)?);
        let (outputs, _) = match missing.as_str() {
            "" => plan()?,
            _ => catch(plan)
                .map_err(|panic| Failure::Usage(format!("the plan depends on {missing}, so give that ({panic})")))??,
        };
        let mut sections = Vec::new();
        for (number, output) in (1..).zip(&outputs) {
            let title = if outputs.len() > 1 { format!("Result {number}:\n") } else { String::new() };
            sections.push(title + &output.explain()?);
        }
        if !missing.is_empty() {
            sections.push(format!("Not given, and so taken as zero, empty or the first choice: {missing}\n"));
        }
        print(&sections.join("\n"))
    }

    fn warn_if_wrapping(&self) {
        if cfg!(panic = "unwind") && catch(|| (self.add)(u8::MAX, 1)).is_ok() {
            let advice = "set `overflow-checks = true` under `[profile.release]` in Cargo.toml";
            complain("warning", &format!("arithmetic that fails in a test wraps around in this build; {advice}"));
        }
    }

    fn run(&self, matches: &ArgMatches) -> Result<(), Failure> {
        let topics = self.topics(matches)?;
        #[cfg(feature = "kafka")]
        streaming::check_options(matches, !topics.is_empty())?;
        #[cfg(feature = "cluster")]
        engines::check_options(matches, !topics.is_empty())?;
        let destination = writing::Destination::new(matches, self.results.len());
        let destination = if topics.is_empty() { Some(destination?) } else { None };
        self.warn_if_wrapping();
        #[cfg(feature = "cluster")]
        if engines::is_chosen(matches) {
            return engines::run(self, matches, destination.expect("a topic was refused"));
        }
        let (outputs, taken) = self.plan(matches, &topics)?;
        match destination {
            Some(destination) => destination.write(&Runner::Embedded, outputs, &taken),
            #[cfg(feature = "kafka")]
            None => streaming::run(self.name, &outputs, &taken, matches),
            #[cfg(not(feature = "kafka"))]
            None => unreachable!("a topic needs the feature"),
        }
    }
}
