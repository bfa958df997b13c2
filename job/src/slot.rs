//! The parameters of a pipeline, between the command line and the call.

use std::cell::RefCell;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use pipeline_test::Files;

use crate::parameter::Parameter;
use crate::{Failure, reading};

/// The options that every program has, other than those for reading.
const OWN_OPTIONS: [&str; 3] = ["output", "output-format", "help"];

/// The option of the parameter `name`.
fn long(name: &str) -> String {
    let long = name.trim_start_matches('_').replace('_', "-");
    let is_taken = OWN_OPTIONS.contains(&&*long) || reading::has_option(&long);
    if is_taken { format!("arg-{long}") } else { long }
}

fn option(name: &str) -> Arg {
    Arg::new(long(name)).long(long(name))
}

/// A parameter, as the command line shows it.
pub struct Described {
    pub(crate) option: Arg,
    /// The name of a table.
    pub(crate) table: Option<&'static str>,
}

/// What the command line gave.
pub struct Arguments<'a> {
    pub(crate) matches: &'a ArgMatches,
    /// The tables that have been taken.
    pub(crate) tables: RefCell<Vec<Files>>,
}

/// A plain parameter of type `T`.
pub struct Slot<T> {
    option: Arg,
    of: fn(&[&'static str]) -> Result<T, String>,
}

impl<T> Slot<T> {
    pub fn new<How>(name: &str) -> Self
    where
        T: Parameter<How>,
    {
        Self { option: T::option(option(name)).help_heading("Parameters"), of: T::of }
    }

    pub fn describe(&self) -> Described {
        Described { option: self.option.clone(), table: None }
    }

    pub fn take(&self, arguments: &Arguments<'_>) -> Result<T, Failure> {
        let long = self.option.get_id().as_str();
        let words = arguments.matches.get_many::<String>(long).into_iter().flatten();
        let words: Vec<_> = words.map(|word| &*word.clone().leak()).collect();
        (self.of)(&words).map_err(|problem| Failure::Usage(format!("--{long}: {problem}")))
    }
}

/// A table parameter.
pub struct TableSlot {
    name: &'static str,
    columns: &'static str,
}

impl TableSlot {
    pub fn new(name: &'static str, columns: &'static str) -> Self {
        Self { name, columns }
    }

    pub fn describe(&self) -> Described {
        let option = option(self.name).value_name("FILE").value_parser(value_parser!(PathBuf));
        let option = option.required(true).num_args(1..).action(ArgAction::Append);
        let option = option.help(self.columns).help_heading("Tables (files, globs, folders, or - for standard input)");
        Described { option, table: Some(self.name) }
    }

    pub fn take(&self, arguments: &Arguments<'_>) -> Result<Files, Failure> {
        let paths = arguments.matches.get_many::<PathBuf>(&long(self.name)).into_iter().flatten();
        let files = reading::apply(Files::all(paths), self.name, arguments.matches)?;
        arguments.tables.borrow_mut().push(files.clone());
        Ok(files)
    }
}
