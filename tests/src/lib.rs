//! Behaviour, through the public interface only.
#![cfg(test)]

mod docs;
mod generated;
mod support;
mod tour;
mod update;
