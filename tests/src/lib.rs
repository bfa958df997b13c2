//! Behaviour, through the public interface only.
#![cfg(test)]

mod support;
mod tour;
