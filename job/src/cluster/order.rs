//! What a client sends in place of its closures: all that an executor needs to make the same plan.

use std::ffi::OsString;
use std::path::PathBuf;

use pipeline_test::job::{self, Columns, Output, Pieces, Plan, Settings};
use serde::{Deserialize, Serialize};

use super::Pins;
use crate::lowering::{Deliver, Planned};
use crate::program::Program;
use crate::{Failure, writing};

/// Where an executor writes a result.
#[derive(Clone, Serialize, Deserialize)]
pub enum Delivery {
    /// The draft of a file, and the path that the user gave.
    File([PathBuf; 2]),
    /// The data files of the table in this folder. The receipt lists them.
    #[cfg(feature = "delta")]
    Delta(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    /// The client's command line.
    pub words: Vec<OsString>,
    pub pins: Pins,
    /// Which of [`nodes`] is wanted.
    pub node: usize,
    pub fingerprint: String,
    pub has_all_columns: bool,
    /// Without it, the rows go to the client.
    pub delivery: Option<Delivery>,
}

/// Every step of every result.
pub fn nodes(outputs: &[Output]) -> Result<Vec<Plan>, pipeline_test::Error> {
    let plans = outputs.iter().map(Output::plan).collect::<Result<Vec<_>, _>>()?;
    Ok(plans.into_iter().flat_map(Plan::nodes).cloned().collect())
}

pub fn fingerprint(plan: &Plan) -> String {
    blake3::hash(plan.to_string().as_bytes()).to_string()
}

impl Order {
    pub fn pieces(&self, plan: &Plan) -> Result<Pieces, pipeline_test::Error> {
        Pieces::new(plan, if self.has_all_columns { Columns::All } else { Columns::Shown }, Settings::default())
    }

    /// On an executor.
    pub fn planned(self, program: &Program<'_>) -> Result<Planned, Failure> {
        let matches =
            program.command().try_get_matches_from(&self.words).map_err(|error| Failure::Run(error.to_string()))?;
        let Some(("run", matches)) = matches.subcommand() else { return Err(Failure::Run("this is no run".into())) };
        let nodes = nodes(&program.plan_pinned(matches, &self.pins)?.0)?;
        let Some(plan) = nodes.get(self.node).filter(|plan| fingerprint(plan) == self.fingerprint) else {
            let rule =
                "a pipeline's steps and columns may depend on its parameters, but not on the machine or the time";
            return Err(Failure::Run(format!("an executor has made another plan than the client; {rule}")));
        };
        let (fields, format) = (plan.fields.clone(), writing::format(matches));
        let deliver = |delivery| -> Deliver {
            match delivery {
                Delivery::File(paths) => Box::new(move |room, rows| {
                    job::write_draft(&paths, format, &fields, room, rows).map(|()| Vec::new())
                }),
                #[cfg(feature = "delta")]
                Delivery::Delta(folder) => Box::new(move |_, rows| crate::delta::stage(&folder, &fields, rows)),
            }
        };
        Ok(Planned { pieces: self.pieces(plan)?, deliver: self.delivery.map(deliver) })
    }
}
