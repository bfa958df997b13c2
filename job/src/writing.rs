//! Where the results of a job go, when it is no stream.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use pipeline_test::files::Format;
use pipeline_test::job::{self, Output, count};

use crate::address::Address;
use crate::program::print;
use crate::runner::Runner;
use crate::slot::Taken;
use crate::{Failure, progress, reading};

pub fn options(results: usize) -> impl Iterator<Item = Arg> {
    let output = Arg::new("output").long("output").short('o').value_name("FILE").action(ArgAction::Append);
    let output = output.value_parser(value_parser!(PathBuf)).help(match results {
        1 => "Where the result goes. Without it: a table on a terminal, and otherwise CSV".to_owned(),
        results => format!("Where the results go: once for each of the {results}, in order. - is standard output"),
    });
    let format = Arg::new("output-format").long("output-format").value_name("FORMAT");
    let format = format.value_parser(reading::format).help("The format of the output, if no extension says it");
    [output, format].into_iter().map(|option| option.help_heading("Output"))
}

/// The values of `option`, which is given once for each of the `results`.
pub fn one_each(matches: &ArgMatches, option: &str, results: usize) -> Result<Vec<PathBuf>, Failure> {
    let paths: Vec<PathBuf> = matches.get_many(option).into_iter().flatten().cloned().collect();
    if paths.len() == results {
        return Ok(paths);
    }
    let (results, given) = (count(results, "result"), paths.len());
    Err(Failure::Usage(format!("the pipeline has {results}, and each takes one --{option}; got {given}")))
}

/// That of the outputs whose extension names none.
pub fn format(matches: &ArgMatches) -> Option<Format> {
    matches.get_one("output-format").copied()
}

pub enum Destination {
    Terminal,
    Paths(Vec<PathBuf>, Option<Format>),
}

impl Destination {
    pub fn new(matches: &ArgMatches, results: usize) -> Result<Self, Failure> {
        let format = format(matches);
        Ok(match matches.contains_id("output") {
            false if format.is_none() && io::stdout().is_terminal() => Self::Terminal,
            false if results == 1 => Self::Paths(vec!["-".into()], format),
            _ => Self::Paths(one_each(matches, "output", results)?, format),
        })
    }

    pub fn write(self, runner: &Runner, outputs: Vec<Output>, taken: &Taken) -> Result<(), Failure> {
        let (engine, read) = (runner.engine(), runner.reads_here().then_some(&taken.files[..]));
        let Self::Paths(paths, format) = self else {
            return print(&progress::during(read, || job::previews(engine, &outputs))?);
        };
        let (mut to_files, mut files, mut tables) = (Vec::new(), Vec::new(), Vec::new());
        for (output, path) in outputs.into_iter().zip(paths) {
            match Address::of(&path)? {
                Some(Address::Delta(folder)) => tables.push((output, folder)),
                Some(Address::Topic { .. }) => return Err(Failure::Usage("a result cannot go to a topic".into())),
                None => {
                    to_files.push(output);
                    files.push(path);
                }
            }
        }
        let write = || {
            let write_files = || Ok(job::write_all(engine, &to_files, &files, format, &taken.files)?);
            #[cfg(feature = "delta")]
            return crate::delta::replace_all(runner, &tables, &to_files, &taken.delta_tables, write_files);
            #[cfg(not(feature = "delta"))]
            write_files()
        };
        let prints_rows = io::stdout().is_terminal() && files.iter().any(|path| path.as_os_str() == "-");
        if prints_rows { write() } else { progress::during(read, write) }
    }
}
