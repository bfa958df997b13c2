"""Sorts, limits, `distinct` and `over`."""

import polars as pl

import columns as c
from workload import Workload

V, AT = pl.col("v"), pl.col("at")
MANY = c.integers(1_000_000)
EVENTS = {"t": {"k": c.integers(100_000), "at": c.SHUFFLED, "v": c.AMOUNTS}}


def sort_by(keys, pipeline, key, **rest):
    tables = {"t": {"k": key, "v": c.AMOUNTS}}
    return Workload(
        f"sort by {keys}", pipeline, tables, "select * from t order by k", lambda t: t.sort("k"), order=("k",), **rest
    )


def over(name, sql, polars):
    return Workload(
        f"over: {name}",
        f"over_{name}",
        EVENTS,
        f'select *, {sql} over (partition by k order by "at" rows unbounded preceding) as r from t',
        lambda t: t.sort("at").with_columns(r=polars.over("k")),
        shrink=2,
    )


WORKLOADS = [
    sort_by("an integer", "sort_integer", c.scattered(c.SHUFFLED), target=1),
    sort_by("an integer of 1,000 values", "sort_integer", c.integers(1000)),
    sort_by("an integer that is in order", "sort_integer", c.ROW_NUMBERS),
    sort_by("a float", "sort_float", c.FLOATS, shrink=2),
    sort_by("a decimal", "sort_decimal", c.decimals(MANY), shrink=2),
    sort_by("short strings", "sort_text", c.short_text(MANY), shrink=2),
    sort_by("long strings", "sort_text", c.long_text(MANY), shrink=5),
    Workload(
        "sort by three keys, with nulls",
        "sort_several",
        {"t": {"k": c.short_text(c.integers(100)), "j": c.with_nulls(c.integers(1000)), "v": MANY}},
        "select * from t order by k, j desc nulls last, v",
        lambda t: t.sort("k", "j", "v", descending=[False, True, False], nulls_last=True),
        order=("k", "j", "v"),
        shrink=5,
    ),
    Workload(
        "top 100",
        "top",
        {"t": {"k": c.SHUFFLED, "v": c.AMOUNTS}},
        "select * from t order by k desc limit 100",
        lambda t: t.sort("k", descending=True).head(100),
        order=("k",),
    ),
    Workload(
        "top 3 of each of 100k groups",
        "top_of_each",
        {"t": {"k": c.integers(100_000), "at": c.SHUFFLED}},
        'select k, "at" from (select *, row_number() over (partition by k order by "at" desc) as n from t) where n <= 3',
        lambda t: t.group_by("k").agg(AT.top_k(3)).explode("at"),
        duckdb='select k, unnest(max("at", 3)) as "at" from t group by k',
    ),
    Workload(
        "distinct rows",
        "distinct_rows",
        {"t": {"k": c.short_text(c.integers(100)), "v": c.AMOUNTS}},
        "select distinct * from t",
        lambda t: t.unique(),
    ),
    Workload(
        "first row of each of 1M keys",
        "distinct_keys",
        {"t": {"k": c.scattered(MANY), "at": c.ROW_NUMBERS}},
        'select k, min("at") as "at" from t group by k',
        lambda t: t.unique("k", keep="first"),
    ),
    over("number", "row_number()", pl.int_range(1, pl.len() + 1)),
    over("lag", "lag(v)", V.shift()),
    over("scan", "sum(v)", V.cum_sum()),
    Workload(
        "over: sum",
        "over_sum",
        {"t": {"k": c.integers(100_000), "v": c.AMOUNTS}},
        "select t.k, v, r from t join (select k, sum(v) as r from t group by k) as sums on t.k = sums.k",
        lambda t: t.with_columns(r=V.sum().over("k")),
    ),
]
