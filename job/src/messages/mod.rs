//! The format of a topic's messages, as the command line gives it.

mod thrift;

use std::path::Path;

use clap::ArgMatches;
use pipeline_test::job::{self, Codec, Field};

use self::thrift::{Protocol, Thrift};
use crate::{Failure, reading};

pub fn format<'a>(matches: &'a ArgMatches, table: &str) -> &'a str {
    reading::value(matches, "format", table).map_or("json", |(name, _)| name)
}

/// The codec of the stream `table`, whose columns are `fields`.
pub fn codec(matches: &ArgMatches, table: &str, fields: &[Field]) -> Result<Box<dyn Codec>, Failure> {
    let text = reading::spelling(matches, table)?.text;
    let thrift = |protocol| Ok(Box::new(Thrift::new(fields, protocol, text.time_places())?) as Box<dyn Codec>);
    let schema = reading::value(matches, "avro-schema", table).map(|(path, _)| Path::new(path));
    match (&*format(matches, table).to_ascii_lowercase(), schema) {
        ("avro", Some(path)) => {
            let schema = std::fs::read(path).map_err(|cause| Failure::at(path, cause))?;
            job::avro_codec(fields, Some(&schema)).map_err(|unfit| Failure::at(path, unfit))
        }
        (_, Some(_)) => Err(reading::refusal("avro-schema", &format!("the messages of `{table}` are not Avro"))),
        ("avro", None) => Ok(job::avro_codec(fields, None)?),
        ("json", _) => Ok(job::json_codec(fields, &text)),
        ("thrift" | "thrift-binary", _) => thrift(Protocol::Binary),
        ("thrift-compact", _) => thrift(Protocol::Compact),
        _ => Err(reading::refusal("format", "messages are json, avro, thrift (the binary protocol) or thrift-compact")),
    }
}
