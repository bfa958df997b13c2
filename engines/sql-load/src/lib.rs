//! A SQL script that loads a table incrementally.

#[cfg(test)]
mod tests;

pub const LOAD: &str = include_str!("load.sql");
