//! The macros called by the user's own, which pass in names, types, literals and expressions.

use crate::library::prelude::*;

macro_rules! schema {
    ($(#[$doc:meta])* $visibility:vis $name:ident, $field:ident: $ty:ty) => {
        $(#[$doc])*
        #[derive(Schema)]
        $visibility struct $name {
            $field: $ty,
        }
    };
}

schema!(#[doc = "A row."] pub Reading, level: Option<i64>);
schema!(#[cfg(test)] Private, level: i64);

macro_rules! threshold {
    ($(#[$doc:meta])* $visibility:vis $name:ident, $column:ident: $ty:ty, $least:expr) => {
        pipeline! {
            $(#[$doc])*
            $visibility fn $name(table: { $column: $ty }, factor: $ty) -> { .. } {
                table.filter(|$column| $column >= $least * factor)
            }
        }
    };
}

threshold!(#[doc = "Public."] pub high, level: i64, 1 + 2);
threshold!(#[cfg(test)] private, level: i64, -2);

#[cfg(test)]
mod inner {
    use crate::library::prelude::*;

    threshold!(pub(crate) long, wait: i32, 7);
}

macro_rules! same_name_twice {
    ($($module:ident),*) => {$(
        /// One of several modules that one macro writes.
        pub mod $module {
            use crate::library::prelude::*;

            pipeline! {
                /// Exported from each.
                pub fn unchanged(table: { level: i64 }) -> { .. } { table }
            }
        }
    )*};
}

same_name_twice!(first, second);

macro_rules! keeps {
    ($name:ident, $pipeline:path, $column:ident, [$($cell:literal),*], $factor:expr, $kept:expr) => {
        pipeline_test! {
            test $name {
                given t = [($column), $(($cell)),*];
                expect $pipeline(t, $factor).agg(n = count()) == [(n), ($kept)];
                expect t.pipe($pipeline, $factor).pipe(first_row) satisfies |rows| rows.len() == 1;
            }
        }
    };
}

pipeline! {
    #[cfg(test)]
    fn first_row(table: {}) -> { .. } { table.limit(1) }
}

keeps!(precedence_is_kept, high, level, [5, 6, -7], 1 + 1, 1);
keeps!(paths_are_followed, inner::long, wait, [7, 8], 1, 1 + 1);
keeps!(negative_literals_are_cells, private, level, [-2, -3], 1, 1);

macro_rules! checks {
    ($name:ident, $schema:ty, $table:expr, $value:ident = $init:expr, $closure:expr, $body:block, $message:expr) => {
        pipeline_test! {
            test $name(offset in [0, $init]) {
                let $value = $init;
                let factor = 2;
                given t: $schema = $table;
                expect t.filter($closure).map(n = || factor * $value + offset, m = || $body) == [(n, m, ..), (2 * $value + offset, 4)];
                expect t.assert(|| false, $message) fails $message;
            }
        }
    };
}

checks!(fragments_are_opened, Reading, [(level), (1), (null)], step = 3, |level| level.is_some(), { 2 + 2 }, "no");
checks!(hygiene_is_kept, Private, [(level), (1), (5)], factor = 3, |level| level > factor, { 4 }, "no");

pipeline_test! {
    test exported_names_do_not_clash {
        expect first::unchanged([(level), (1)]) == second::unchanged([(level), (1)]);
    }
}
