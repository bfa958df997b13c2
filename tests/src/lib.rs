//! Behaviour, through the public interface only.
#![cfg(test)]

mod docs;
mod support;
mod tour;
mod update;
