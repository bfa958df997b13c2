//! The macros that users call. Each only hands `$crate` on, so that the dependency can have any name.

/// Declares tests: input tables, a flow on them, and what it should give. Each `test` is an ordinary `#[test]`.
///
/// ```
/// use pipeline_test::prelude::*;
///
/// pipeline_test! {
///     test counts_and_pivots {
///         given visits = [
///             (browser: String, country: String),
///             ("firefox", "us"),
///             ("chrome",  "us"),
///             ("firefox", "br"),
///         ];
///         expect visits
///             .map(country = |country| if country == "us" { "us" } else { "other" })
///             .group_by(browser)
///             .pivot(country in [us, other], count())
///         == [
///             (browser,   us, other),
///             ("firefox", 1,  1),
///             ("chrome",  1,  0),
///         ];
///     }
///
///     test keeps_the_dearest((least, kept) in [(5, 2), (10, 1)]) {
///         given orders = [(price), (5), (10)];
///         expect orders.filter(|price| price >= least).agg(n = count()) == [(n), (kept)];
///     }
/// }
/// ```
///
/// | Statement | Meaning |
/// |---|---|
/// | `given t = TABLE;` | An input. Outside any `test`, it serves every test of the block. |
/// | `flow f = FLOW;` | Names a table, a step on a flow, or a call of a pipeline. |
/// | `let x = …;` | Plain Rust, usable in later cells, arguments and closures. |
/// | `expect FLOW …;` | A check. All of a test's checks run, and all that fail are reported. |
#[macro_export]
macro_rules! pipeline_test {
    ($($tokens:tt)*) => { $crate::__private::suite! { $crate $($tokens)* } };
}

/// Declares pipelines: named flows that say which columns they need, and accept any table that has them.
///
/// Each is an ordinary function (see [`Table`](crate::Table)), and an ordinary `use` imports it.
///
/// ```
/// use pipeline_test::prelude::*;
///
/// pipeline! {
///     /// `..` passes every column of the first table through.
///     pub fn since(visits: { at: Timestamp }, start: Timestamp) -> { .. } {
///         visits.filter(|at| at >= start)
///     }
///
///     pub fn recent_hosts(visits: { at: Timestamp, host: String }) -> { host: String, n: i64 } {
///         visits.pipe(since, "2027-01-01").group_by(host).agg(n = count())
///     }
/// }
/// ```
#[macro_export]
macro_rules! pipeline {
    ($($tokens:tt)*) => { $crate::__private::pipelines! { $crate $($tokens)* } };
}

/// A table for an ordinary test, written as in [`pipeline_test!`]: a `RecordBatch` for `"arrow"`, a `DataFrame` for
/// `"polars"`, or a `Vec` for `"rows"`.
///
/// ```
/// use pipeline_test::prelude::*;
///
/// #[derive(Schema)]
/// struct Order { id: i64, day: Date }
///
/// let batch = table!("arrow", [(id: i32, total), (1, 9.5), (2, null)]);
/// let orders = table!("rows", Order = [(id, day), (1, "2027-01-31")]);
/// assert_eq!((batch.num_rows(), orders[0].day.month()), (2, 1));
/// ```
#[macro_export]
macro_rules! table {
    ($($tokens:tt)*) => { $crate::__private::held_table! { $crate table $($tokens)* } };
}

/// Asserts that a table of a kind that [`table!`] makes has these columns and rows, as `expect … == […]` does.
///
/// ```
/// use pipeline_test::prelude::*;
///
/// let totals = table!("arrow", [(id, shop, total), (1, "north", 9.501), (2, "south", 3.0)]);
/// assert_table!("arrow", totals, [(id, total, ..), (2, _), (1, 9.5)] within 0.01);
/// assert_table!("arrow", totals, [(id: i64, ..), (1), (2)] in order);
/// ```
#[macro_export]
macro_rules! assert_table {
    ($($tokens:tt)*) => { $crate::__private::held_table! { $crate assert_table $($tokens)* } };
}
