//! Behaviour, through the public interface only.
#![cfg(test)]

mod tour;
