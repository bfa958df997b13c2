//! A user who has taken the names that an expansion might count on.

use crate::library::prelude::*;

macro_rules! take {
    ($($name:ident)*) => {$(
        #[allow(dead_code, non_camel_case_types)]
        struct $name;
    )*};
}

take!(Result Ok Err Option Some None Vec Box Default Clone Copy Debug PartialEq IntoIterator Into Fn Send Sized);
take!(Col Cell Site Test Flow Value T0 bool usize u32 str f64 std core);

/// Not the standard one.
#[derive(Schema, Clone, Copy)]
pub enum String {
    /// High.
    Violin,
    /// Low.
    Cello,
}

/// Not the row that `satisfies` makes.
#[derive(Schema)]
pub struct Row {
    count: i64,
    string: String,
}

fn count(n: i64) -> i64 {
    n * 10
}

pipeline! {
    /// Its parameters are named like an expansion's locals.
    pub fn scaled(table: Table<Row>, flow: i64, output: i64) -> { row: i64, .. } {
        table.map(row = |count| self::count(count) + flow + output)
    }
}

pipeline_test! {
    test their_names_are_theirs(case in [1, null]) {
        let columns = count(1);
        given rows: Row = [(count, string), (1, String::Cello), (2, String::Violin)];
        expect scaled(rows, columns, 1) == [(row, ..), (21), (31)];
        expect rows.agg(count = count()).map(n = |count| count + columns) == [(count, n), (2, 12)];
        expect rows.filter(|string| matches!(string, String::Cello)) satisfies |rows| {
            let row = Row { count: rows[0].count, string: rows[0].string };
            count(row.count) == 10 && case.is_none_or(|case| case == 1)
        };
    }

    test a_column_may_be_named_like_a_type_or_a_function {
        given t = [(i32, count, text), (1, 2, "3")];
        expect t.map(n = |text| text.parse::<i32>().ok(), m = |text| text.parse().ok().map(count))
            == [(n, m, ..), (3, 30)];
    }

    test ours_are_ours {
        given t = [(text, ratio, ok, list), ("1", 0.5, true, [1]), ("x", null, false, [])];
        flow (kept, rejected) = t.try_map(n = |text| text.parse::<i64>()).trap();
        expect kept.flat_map(item = |list| list).join(t.select(text), text).all(|item, ok| ok && item == 1);
        expect rejected.agg(all = fold("", |all, text| all + text)) == [(all), ("x")];
    }
}
