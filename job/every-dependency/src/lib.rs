//! Has no code, only the large libraries of every feature of `pipeline-test-job`.
//!
//! Cargo builds a library again whenever something below it gets other features. With `-p every-dependency` in a command
//! those are always the same, so each set of our own features is checked on one build of DataFusion and Delta.
