//! Writes tests that are too long to keep in a file. `LARGE_ROWS` and `LARGE_STEPS` give other sizes, to time them.

use std::path::Path;
use std::{env, fs};

fn size(variable: &str, default: usize) -> usize {
    println!("cargo::rerun-if-env-changed={variable}");
    env::var(variable).map_or(default, |size| size.parse().expect("a size is a number"))
}

fn long_table(rows: usize) -> String {
    let row = |n: usize| {
        let (is_even, maybe) = (n.is_multiple_of(2), if n.is_multiple_of(3) { "null".into() } else { n.to_string() });
        format!("({n}, \"user{n}\", {n}.5, {is_even}, {maybe}, \"2027-01-31\", {n}.25, {n}s, {}, -{n}),\n", n % 256)
    };
    let (cells, total) = ((1..=rows).map(row).collect::<String>(), rows * (rows + 1) / 2);
    format!(
        "test a_long_table_keeps_every_row {{
            given t = [(id, name, ratio, even, maybe, day: Date, price: Decimal, wait, small: u8, debt),\n{cells}];
            expect t.agg(ids = sum(id), names = count_distinct(name), present = count(maybe), debt = min(debt))
                == [(ids, names, present, debt), ({total}, {rows}, {}, -{rows})];
        }}",
        rows - rows / 3
    )
}

fn long_flow(steps: usize) -> String {
    // The macro cuts a long flow into parts. With an odd number of steps in a round, a cut falls after each of them.
    let round = [
        ".map(m = |n| n + 1, one = 1)",
        ".filter(|m, one, name| m >= one && !name.is_empty())",
        ".group_by(name)",
        ".agg(most = max(m))",
        ".rename(n = most)\n",
    ];
    let rounds = steps / round.len();
    format!(
        "test a_long_flow_takes_every_step {{
            given t = [(name, n), (\"a\", 0), (\"\", 0)];
            expect t{} == [(name, n), (\"a\", {rounds})];
        }}",
        round.join("\n").repeat(rounds)
    )
}

fn main() {
    let tests = [long_table(size("LARGE_ROWS", 5000)), long_flow(size("LARGE_STEPS", 200))].join("\n");
    let path = Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("tests.rs");
    fs::write(path, format!("pipeline_test::pipeline_test! {{ {tests} }}")).expect("the folder is ours");
}
