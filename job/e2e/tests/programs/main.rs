//! Runs the programs as their users would.
#![cfg(unix)]

mod arguments;
mod inputs;
mod mistakes;
mod outputs;
mod plain_rust;
mod streaming;
mod support;
