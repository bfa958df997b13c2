//! Each step, with its rules for nulls, NaN, overflow and order.

mod aggregates;
mod groups;
mod joins;
mod long_decimals;
mod row_wise;
mod shortcuts;
mod wrong;
