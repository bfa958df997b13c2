//! They need a broker in `BROKER`, `tansu` on the PATH, and the Python packages of `.ci/requirements.txt`:
//! `examples/ad-billing/with-broker cargo test -p e2e-streams --features broker`

mod delta;
mod exactly_once;
mod formats;
mod regress;
mod run;
mod support;
mod watermarks;
