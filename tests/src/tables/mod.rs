//! Tables: their cells, their types, and the tests that hold them.

mod cells;
mod parameters;
mod schemas;
mod types;
