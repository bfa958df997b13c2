"""Every aggregate, and every type as a key and as a value."""

import polars as pl

import columns as c
from workload import Workload

V = pl.col("v")
FEW, SOME, MANY = c.integers(100), c.integers(1000), c.integers(1_000_000)


def grouped(name, pipeline, key, value, sql, polars, **rest):
    return Workload(
        name,
        pipeline,
        {"t": {"k": key, "v": value}},
        f"select k, {sql} as r from t group by k",
        lambda t: t.group_by("k").agg(r=polars),
        **rest,
    )


def sum_by(keys, pipeline, key, **rest):
    return grouped(f"sum by {keys}", pipeline, key, c.AMOUNTS, "sum(v)", V.sum(), **rest)


def of_1000(name, pipeline, value, sql, polars, **rest):
    return grouped(f"{name}, 1,000 groups", pipeline, SOME, value, sql, polars, **rest)


WORKLOADS = [
    sum_by("100 string keys", "by_text", c.short_text(FEW), target=2),
    sum_by("1M integer keys", "by_integer", MANY, target=1),
    sum_by("1M scattered integer keys", "by_integer", c.scattered(MANY), target=1),
    sum_by("skewed keys", "by_integer", c.scattered(c.skewed(1_000_000))),
    sum_by("100 long strings", "by_text", c.long_text(FEW)),
    sum_by("1M long strings", "by_text", c.long_text(MANY)),
    sum_by("keys with nulls", "by_optional", c.with_nulls(SOME)),
    sum_by("floats", "by_float", c.eighths(SOME)),
    sum_by("decimals", "by_decimal", c.decimals(SOME)),
    sum_by("dates", "by_date", c.dates(SOME)),
    sum_by("timestamps", "by_time", c.times(SOME)),
    sum_by("a bool", "by_bool", c.bools(FEW)),
    sum_by("an enum", "by_enum", c.enums(FEW)),
    sum_by("lists", "by_list", c.lists(SOME), shrink=5),
    sum_by("structs", "by_struct", c.structs(SOME), shrink=5),
    Workload(
        "sum by a string and an integer",
        "by_two_keys",
        {"t": {"k": c.short_text(FEW), "j": SOME, "v": c.AMOUNTS}},
        "select k, j, sum(v) as r from t group by k, j",
        lambda t: t.group_by("k", "j").agg(r=V.sum()),
    ),
    Workload(
        "count, sum, min and mean of a whole table",
        "whole_table",
        {"t": {"v": c.AMOUNTS, "x": c.FLOATS}},
        "select count(*) as n, sum(v) as total, min(v) as least, avg(x) as average from t",
        lambda t: t.select(n=pl.len(), total=V.sum(), least=V.min(), average=pl.col("x").mean()),
    ),
    of_1000("sum of floats", "sum_float", c.FLOATS, "sum(v)", V.sum()),
    grouped("sum of floats, 1M groups", "sum_float", MANY, c.FLOATS, "sum(v)", V.sum()),
    of_1000("sum of decimals", "sum_decimal", c.decimals(c.AMOUNTS), "sum(v)", V.sum()),
    # Polars gives 0 for a group of nulls.
    of_1000(
        "sum with nulls",
        "sum_optional",
        c.with_nulls(c.AMOUNTS),
        "sum(v)",
        V.sum(),
        normalise=lambda it: it.fill_null(0),
    ),
    of_1000("count with a condition", "count_if", c.AMOUNTS, "count(*) filter (where v < 500)", (V < 500).sum()),
    of_1000("mean", "mean_integer", c.AMOUNTS, "avg(v)", V.mean()),
    of_1000("max of floats", "max_float", c.FLOATS, "max(v)", V.max()),
    grouped("max of timestamps, 1M groups", "max_time", MANY, c.times(c.SHUFFLED), "max(v)", V.max()),
    of_1000("min of strings", "min_text", c.short_text(MANY), "min(v)", V.min()),
    of_1000("median", "median_float", c.FLOATS, "median(v)", V.median()),
    of_1000("stddev", "stddev_float", c.FLOATS, "stddev(v)", V.std()),
    of_1000("count_distinct", "count_distinct_integer", c.AMOUNTS, "count(distinct v)", V.n_unique()),
    of_1000("count_distinct of strings", "count_distinct_text", c.short_text(FEW), "count(distinct v)", V.n_unique()),
    of_1000(
        "collect",
        "collect_integer",
        c.AMOUNTS,
        "array_agg(v)",
        V,
        normalise=lambda it: it.with_columns(pl.col("r").list.sort()),
    ),
    # Polars and DataFusion have no fold of a group that runs outside Python.
    Workload(
        "fold, 1,000 groups",
        "fold_integer",
        {"t": {"k": SOME, "v": c.AMOUNTS, "id": c.ROW_NUMBERS}},
        duckdb="select k, list_reduce(list(v order by id), lambda digest, v: (digest * 31 + v) % 1000003) as r"
        " from t group by k",
        shrink=5,
    ),
    Workload(
        "first and last, 1,000 groups",
        "first_and_last",
        {"t": {"k": SOME, "v": c.AMOUNTS, "id": c.ROW_NUMBERS}},
        "select k, first_value(v order by id) as a, last_value(v order by id) as z from t group by k",
        lambda t: t.group_by("k").agg(a=V.first(), z=V.last()),
        duckdb="select k, arg_min(v, id) as a, arg_max(v, id) as z from t group by k",
    ),
    Workload(
        "pivot",
        "pivot",
        {"t": {"k": SOME, "device": c.devices(FEW), "v": c.AMOUNTS}},
        "select k, "
        + ", ".join(f"sum(v) filter (where device = '{it}') as {it.lower()}" for it in c.DEVICES)
        + " from t group by k",
        lambda t: t.group_by("k").agg((V * (pl.col("device") == it)).sum().alias(it.lower()) for it in c.DEVICES),
        normalise=lambda it: it.fill_null(0),
    ),
]
