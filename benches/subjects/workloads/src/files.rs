//! Reads and writes each file format.

use pipeline_test::Files;
use pipeline_test::prelude::*;

use crate::{Inputs, Job};

#[derive(Schema, Clone, Debug)]
struct Visit {
    id: i64,
    amount: f64,
    name: String,
    url: String,
    day: Date,
    seen: NaiveDateTime,
    score: Option<i64>,
    paid: bool,
}

pipeline! {
    fn copy(t: Table<Visit>) -> Table<Visit> { t }
}

pub fn job(name: &str, inputs: &Inputs) -> Option<Job> {
    match name {
        "read" => Some(crate::collect(copy(Files::new(inputs.path("path"))))),
        "write" => {
            let (table, output) = (copy(inputs.table("t")), inputs.path("output").to_owned());
            Some(Box::new(move || Ok(table.write(&output).map(|()| Vec::new())?)))
        }
        _ => None,
    }
}
