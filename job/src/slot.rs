//! The parameters of a pipeline, between the command line and the call.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use pipeline_test::job::{Given, Plan, Site, partitioned_source};
use pipeline_test::{Files, IntoTable};

use crate::address::Address;
use crate::parameter::Parameter;
use crate::{Failure, program, reading};

const HEADING: &str = match (cfg!(feature = "kafka"), cfg!(feature = "delta")) {
    (true, _) => "Tables (files, globs, folders, - for standard input, delta://PATH or kafka://HOST:PORT/TOPIC)",
    (_, true) => "Tables (files, globs, folders, - for standard input, or delta://PATH)",
    _ => "Tables (files, globs, folders, or - for standard input)",
};

/// The option of the parameter `name`.
pub(crate) fn long(name: &str) -> String {
    let long = name.trim_start_matches('_').replace('_', "-");
    if program::has_option(&long) { format!("arg-{long}") } else { long }
}

/// What the command line gives for the table `name`.
pub(crate) fn paths<'a>(matches: &'a ArgMatches, name: &str) -> Vec<&'a PathBuf> {
    matches.get_many(&long(name)).into_iter().flatten().collect()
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
    /// The tables that are streams.
    pub(crate) streams: &'a [&'static str],
    pub(crate) taken: Rc<RefCell<Taken>>,
    /// Set for a run on a cluster.
    #[cfg(feature = "cluster")]
    pub(crate) pins: Option<&'a crate::cluster::Pins>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(matches: &'a ArgMatches, streams: &'a [&'static str]) -> Self {
        Self {
            matches,
            streams,
            taken: Rc::default(),
            #[cfg(feature = "cluster")]
            pins: None,
        }
    }
}

/// The tables that a call of the pipeline has taken.
#[derive(Default)]
pub(crate) struct Taken {
    pub files: Vec<Files>,
    pub delta_tables: Vec<PathBuf>,
    /// The name of each stream, and its step in the plan.
    pub streams: Vec<(&'static str, Plan)>,
}

/// The argument for a table parameter.
pub struct Input(Box<dyn FnOnce(&'static Site) -> Given>);

impl Input {
    pub(crate) fn of(table: impl IntoTable<()> + 'static) -> Self {
        Self(Box::new(|site| table.given(site)))
    }

    /// A stream of the columns that the pipeline declares.
    fn stream(name: &'static str, taken: Rc<RefCell<Taken>>) -> Self {
        Self(Box::new(move |site| {
            Given::Unopened(Box::new(move |declared, _| {
                let flow = partitioned_source(site, declared);
                taken.borrow_mut().streams.push((name, flow.plan.clone()));
                Ok(flow)
            }))
        }))
    }
}

impl<S> IntoTable<S> for Input {
    fn given(self, site: &'static Site) -> Given {
        self.0(site)
    }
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
        let option = option.help(self.columns).help_heading(HEADING);
        Described { option, table: Some(self.name) }
    }

    pub fn take(&self, arguments: &Arguments<'_>) -> Result<Input, Failure> {
        let Arguments { matches, streams, taken, .. } = arguments;
        if streams.contains(&self.name) {
            return Ok(Input::stream(self.name, taken.clone()));
        }
        let paths = paths(matches, self.name);
        if let Some(Address::Delta(path)) = Address::of_all(&paths)? {
            taken.borrow_mut().delta_tables.push(path.clone());
            #[cfg(feature = "delta")]
            {
                let only_declared = reading::is_on(matches, "only-declared", self.name);
                let table = crate::Delta { only_declared, ..crate::Delta::new(path) };
                #[cfg(feature = "cluster")]
                let table = arguments.pins.into_iter().try_fold(table, |table, pins| pins.delta(self.name, table))?;
                return Ok(Input::of(table));
            }
        }
        let files = reading::apply(Files::all(paths), self.name, matches, !streams.is_empty())?;
        #[cfg(feature = "cluster")]
        let files = arguments.pins.into_iter().try_fold(files, |files, pins| pins.files(self.name, files))?;
        taken.borrow_mut().files.push(files.clone());
        Ok(Input::of(files))
    }
}
