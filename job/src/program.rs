//! The commands of a program, and how it ends.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use pipeline_test::Files;
use pipeline_test::files::Format;
use pipeline_test::job::{self, Output, catch, count, harmless};

use crate::slot::{Arguments, Described};
use crate::{Failure, progress, reading};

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
fn print(text: &str) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Run(format!("cannot write standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn complain(kind: &str, message: &str) {
    // There is nowhere left to report a failure to.
    drop(writeln!(io::stderr(), "{kind}: {message}"));
}

impl Program<'_> {
    pub fn main(&self) -> ExitCode {
        let matches = self.command().get_matches();
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map_or_else(String::new, |place| format!(" (a panic at {place})"));
            complain("error", &format!("{}{place}", harmless(panic.payload_as_str().unwrap_or("no message"))));
        }));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| match matches.subcommand() {
            Some(("run", matches)) => self.run(matches),
            Some((_, matches)) => self.explain(matches),
            None => unreachable!("a command is required"),
        }));
        let (message, code) = match outcome {
            Ok(Ok(())) => return ExitCode::SUCCESS,
            Ok(Err(Failure::Usage(message))) => (harmless(&message), 2),
            Ok(Err(Failure::Run(message))) => (message, 1),
            Err(_) => return ExitCode::FAILURE,
        };
        complain("error", &message);
        ExitCode::from(code)
    }

    fn command(&self) -> Command {
        let options = || self.parameters.iter().map(|parameter| parameter.option.clone());
        let results = self.results.iter().map(|columns| format!("\n  {columns}")).collect::<String>();
        let output = Arg::new("output").long("output").short('o').value_name("FILE").action(ArgAction::Append);
        let output = output.value_parser(value_parser!(PathBuf)).help(match self.results.len() {
            1 => "Where the result goes. Without it: a table on a terminal, and otherwise CSV".to_owned(),
            results => format!("Where the results go: once for each of the {results}, in order. - is standard output"),
        });
        let format = Arg::new("output-format").long("output-format").value_name("FORMAT");
        let format = format.value_parser(reading::format).help("The format of the output, if no extension says it");
        let mut run = Command::new("run")
            .about("Runs the pipeline")
            .args(options())
            .args([output, format].map(|option| option.help_heading("Output")))
            .args(reading::options())
            .after_help(format!("{}:{results}", if self.results.len() == 1 { "Result" } else { "Results" }));
        if !self.doc.is_empty() {
            run = run.long_about(self.doc);
        }
        let explain = Command::new("explain")
            .about("Prints the steps and the columns that they read. It takes the options of `run`, and needs none")
            .args(run.get_arguments().map(|option| option.clone().required(false).hide(true)));
        let program = Command::new(self.name).about(self.doc).version(self.version).flatten_help(true);
        program
            .subcommands([run, explain])
            .subcommand_required(true)
            .arg_required_else_help(true)
            .disable_help_subcommand(true)
    }

    /// The results, which are yet to run, and the files that they read.
    fn plan(&self, matches: &ArgMatches) -> Result<(Vec<Output>, Vec<Files>), Failure> {
        let names: Vec<_> = self.parameters.iter().filter_map(|parameter| parameter.table).collect();
        reading::check_tables(&names, matches)?;
        let arguments = Arguments { matches, tables: RefCell::default() };
        let outputs = (self.call)(&arguments)?;
        Ok((outputs, arguments.tables.take()))
    }

    fn explain(&self, matches: &ArgMatches) -> Result<(), Failure> {
        let is_missing = |parameter: &&Described| {
            let option = &parameter.option;
            parameter.table.is_none() && option.is_required_set() && !matches.contains_id(option.get_id().as_str())
        };
        let missing = self.parameters.iter().filter(is_missing);
        let missing =
            missing.map(|parameter| format!("--{}", parameter.option.get_id())).collect::<Vec<_>>().join(", ");
        let (outputs, _) = match missing.as_str() {
            "" => self.plan(matches)?,
            _ => catch(|| self.plan(matches))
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

    fn run(&self, matches: &ArgMatches) -> Result<(), Failure> {
        let mut paths: Vec<PathBuf> = matches.get_many("output").into_iter().flatten().cloned().collect();
        let format = matches.get_one::<Format>("output-format").copied();
        let is_watched = io::stdout().is_terminal();
        let shows_tables = paths.is_empty() && format.is_none() && is_watched;
        if paths.is_empty() && self.results.len() == 1 {
            paths.push("-".into());
        }
        if !shows_tables && paths.len() != self.results.len() {
            let (results, given) = (count(self.results.len(), "result"), paths.len());
            return Err(Failure::Usage(format!(
                "the pipeline has {results}, and each takes one --output; got {given}"
            )));
        }
        if cfg!(panic = "unwind") && catch(|| (self.add)(u8::MAX, 1)).is_ok() {
            let advice = "set `overflow-checks = true` under `[profile.release]` in Cargo.toml";
            complain("warning", &format!("arithmetic that fails in a test wraps around in this build; {advice}"));
        }
        let (outputs, tables) = self.plan(matches)?;
        if shows_tables {
            return print(&progress::during(&tables, || job::previews(&outputs))?);
        }
        let write = || job::write_all(&outputs, &paths, format, &tables);
        let prints_rows = is_watched && paths.iter().any(|path| path.as_os_str() == "-");
        Ok(if prints_rows { write() } else { progress::during(&tables, write) }?)
    }
}
