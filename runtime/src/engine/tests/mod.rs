//! Each step against a naive model over plain rows, however the run is cut up.

mod aggregates;
mod arithmetic;
mod gather;
mod generate;
mod joins;
mod model;
mod ordering;
mod plans;
mod row_wise;
mod runs;
