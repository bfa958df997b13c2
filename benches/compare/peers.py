"""Times the peers' forms of each expectation, and prints lines of a peer, a form, a number of rows and nanoseconds.

The tables are those of subjects/pipeline-test/tests/compare.rs.
"""

import sys
import time

import duckdb
import numpy as np
import polars as pl
from polars.testing import assert_frame_equal

SPOILED = 1


def noise(rows, column):
    bits = rows * np.uint64(8) + np.uint64(column + 1)
    for _ in range(3):
        bits = (bits ^ bits >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return bits


def fraction(rows, column):
    return (noise(rows, column) >> np.uint64(11)) / 2.0**53


def mixed(rows, error=0.0):
    c = fraction(rows, 2) + error * (2 * fraction(rows, 6) - 1)
    frame = pl.DataFrame({"a": noise(rows, 0).view(np.int64), "b": noise(rows, 1) % np.uint64(1000), "c": c})
    return frame.with_columns(b=pl.format("user{}", "b")).rechunk()


def floats(rows):
    return pl.DataFrame({name: fraction(rows, column) for column, name in enumerate("abc")})


def spoiled(make, rows):
    frame = make(np.where(rows == SPOILED, np.uint64(0), rows))
    frame[SPOILED, "c"] = -1e9
    return frame


def require(holds):
    if not holds:
        raise AssertionError


def forms(actual, actual_floats, rows):
    """Each peer's check for each form that it can judge."""
    shuffled = rows[np.argsort(noise(rows, 3).view(np.int64))]
    wanted, wanted_floats, measured = mixed(shuffled), floats(shuffled), mixed(shuffled, 0.0009)
    ordered, tenth, three = wanted.sort("a"), mixed(shuffled[shuffled % 10 == SPOILED]), mixed(rows[1:4])
    database = duckdb.connect()
    for name, frame in dict(t=actual, f=actual_floats, wanted=wanted, wanted_f=wanted_floats, tenth=tenth).items():
        database.from_arrow(frame.to_arrow()).create(name)

    def lacks_nothing(table, part, is_whole):
        # With as many rows on both sides, one EXCEPT ALL is enough.
        count = f"(SELECT count(*) FROM {table}) = (SELECT count(*) FROM {part})" if is_whole else "true"
        query = f"SELECT {count} AND NOT EXISTS (FROM {part} EXCEPT ALL FROM {table})"
        return lambda: require(database.execute(query).fetchone()[0])

    def is_true(expression):
        return lambda: require(actual.select(expression).item())

    a, b, c = map(pl.col, "abc")
    one, two, third = three.rows()
    patterns = [(a == one[0]) & (c == one[2]), (a == two[0]) & (b == two[1]), a == third[0]]
    unordered = dict(check_row_order=False)
    return {
        "Polars equal": lambda: assert_frame_equal(actual, wanted, check_exact=True, **unordered),
        "DuckDB equal": lacks_nothing("t", "wanted", True),
        "Polars computed": lambda: assert_frame_equal(actual.with_columns(c.abs()), wanted, check_exact=True, **unordered),
        "Polars equal_floats": lambda: assert_frame_equal(actual_floats, wanted_floats, check_exact=True, **unordered),
        "DuckDB equal_floats": lacks_nothing("f", "wanted_f", True),
        "Polars in_order": lambda: assert_frame_equal(actual.sort("a"), ordered, check_exact=True),
        "Polars within": lambda: assert_frame_equal(actual, measured, abs_tol=0.001, rel_tol=0, **unordered),
        "Polars wildcards": is_true(pl.all_horizontal(pattern.any() for pattern in patterns)),
        "Polars contains": lambda: require(tenth.join(actual, on=["a", "b", "c"], how="anti").is_empty()),
        "DuckDB contains": lacks_nothing("t", "tenth", False),
        "Polars all": is_true((b.str.starts_with("user") & (c >= 0)).all()),
        "Polars unique": is_true(a.n_unique() == pl.len()),
    }


def measure(label, check, size, must_pass):
    began = time.perf_counter()
    for done in range(101):
        if done >= (3 if must_pass else 1) and time.perf_counter() - began > 0.05:
            break
        start, passed = time.perf_counter_ns(), True
        try:
            check()
        except AssertionError:
            passed = False
        print(label, size, time.perf_counter_ns() - start)
        if passed != must_pass:
            sys.exit(f"{label} has the wrong verdict on {size} rows")


for size in map(int, sys.argv[1:]):
    rows = np.arange(size, dtype=np.uint64)
    for label, check in forms(mixed(rows), floats(rows), rows).items():
        measure(label, check, size, must_pass=True)
    for label, check in forms(spoiled(mixed, rows), spoiled(floats, rows), rows).items():
        measure(f"{label}_fails", check, size, must_pass=False)
