//! The options that say how tables are read. Each takes a value for all tables, or `table=value` for one.

use clap::{Arg, ArgAction, ArgMatches};
use pipeline_test::Files;
use pipeline_test::files::{Format, Options, text};

use crate::Failure;

const FORMATS: &str = "csv, tsv, json, jsonl, avro, parquet or arrow";

/// Each is for all tables, or for the one that is named after `=`.
const SWITCHES: [(&str, &str); 2] = [
    ("no-header", "CSV or TSV has no header: the columns stand in the declared order"),
    ("only-declared", "Leave out the undeclared columns that `..` would pass through"),
];

pub fn format(name: &str) -> Result<Format, String> {
    Format::named(name).ok_or_else(|| format!("the formats are {FORMATS}"))
}

pub fn options() -> impl Iterator<Item = Arg> {
    let option = |name: &str, help: &str| {
        let long = name.replace('_', "-");
        let option = Arg::new(&long).long(long).help(help.to_owned()).action(ArgAction::Append).value_name("VALUE");
        option.help_heading("Reading (for every table, or as TABLE=VALUE for one)")
    };
    let mut formats = format!("In place of the extension: {FORMATS}. A pipe is otherwise CSV or TSV");
    if cfg!(feature = "kafka") {
        formats += ". Of messages: json (the default), avro, thrift or thrift-compact";
    }
    let format = option("format", &formats);
    let schema = cfg!(feature = "kafka").then(|| option("avro-schema", "A file with the schema of Avro messages"));
    let switches = SWITCHES.map(|(name, help)| {
        option(name, help).value_name("TABLE").num_args(0..=1).require_equals(true).default_missing_value("")
    });
    let text = text::Options::ALL.iter().map(move |(name, help)| option(name, help));
    [format].into_iter().chain(switches).chain(text).chain(schema)
}

fn words<'a>(matches: &'a ArgMatches, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    matches.get_many::<String>(&name.replace('_', "-")).into_iter().flatten().map(String::as_str)
}

/// The table that `word` is for, unless it is for all, and its value.
fn split(word: &str) -> (Option<&str>, &str) {
    let named = word.split_once('=').filter(|(table, _)| !table.is_empty());
    named.map_or((None, word), |(table, value)| (Some(table), value))
}

fn is_same(written: &str, table: &str) -> bool {
    written.replace('-', "_") == table
}

/// Refuses an option for a table that the pipeline lacks.
pub fn check_tables(tables: &[&str], matches: &ArgMatches) -> Result<(), Failure> {
    for option in options() {
        let long = option.get_id().as_str();
        let is_switch = SWITCHES.iter().any(|(name, _)| *name == long);
        let mut named = words(matches, long).filter_map(|word| if is_switch { Some(word) } else { split(word).0 });
        if let Some(name) = named.find(|name| !name.is_empty() && !tables.iter().any(|table| is_same(name, table))) {
            return Err(Failure::Usage(format!("--{long}: no table `{name}`; the tables are {}", tables.join(", "))));
        }
    }
    Ok(())
}

pub fn is_on(matches: &ArgMatches, switch: &str, table: &str) -> bool {
    words(matches, switch).any(|name| name.is_empty() || is_same(name, table))
}

/// The value of `option` for `table`, and whether it names that table.
pub fn value<'a>(matches: &'a ArgMatches, option: &str, table: &str) -> Option<(&'a str, bool)> {
    let meant = words(matches, option).map(split).filter(|(name, _)| name.is_none_or(|name| is_same(name, table)));
    meant.max_by_key(|(name, _)| name.is_some()).map(|(name, value)| (value, name.is_some()))
}

pub fn refusal(option: &str, problem: &str) -> Failure {
    Failure::Usage(format!("--{}: {problem}", option.replace('_', "-")))
}

/// How the command line says that `table` is read, apart from its format.
pub fn spelling(matches: &ArgMatches, table: &str) -> Result<Options, Failure> {
    let mut options = Options { header: !is_on(matches, "no-header", table), ..Options::default() };
    for (name, _) in text::Options::ALL {
        if let Some((value, _)) = value(matches, name, table) {
            options.text.set(name, value).map_err(|unfit| refusal(name, &unfit.0))?;
        }
    }
    Ok(options)
}

/// `files`, read as the command line says for `table`. Beside a stream, a format that names no table is the stream's.
pub fn apply(files: Files, table: &str, matches: &ArgMatches, has_streams: bool) -> Result<Files, Failure> {
    let named = value(matches, "format", table).filter(|(_, is_named)| *is_named || !has_streams);
    let format = named.map(|(name, _)| format(name)).transpose().map_err(|problem| refusal("format", &problem))?;
    let files = files.options(Options { format, ..spelling(matches, table)? });
    Ok(if is_on(matches, "only-declared", table) { files.only_declared() } else { files })
}
