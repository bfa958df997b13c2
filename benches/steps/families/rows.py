"""Every row-wise step, and every type into and out of a closure."""

from datetime import date, timedelta
from decimal import Decimal

import polars as pl
import pyarrow as pa

import columns as c
from workload import Workload

V, A, X = pl.col("v"), pl.col("a"), pl.col("x")
SOME, MANY = c.integers(1000), c.integers(1_000_000)
ITEMS = {"a": SOME, "x": c.FLOATS, "s": c.short_text(MANY)}

digits = c.recoding("digits")(lambda numbers: c.joined("", numbers, ""))
some_digits = c.recoding("some-digits")(lambda it: c.joined("", it, pa.array(["", "x"]).take((it % 100 == 0) * 1)))
some_text = c.recoding("some-text")(lambda numbers: c.joined("key", pa.array(numbers, mask=numbers % 10 == 3), ""))
seven_years = c.recoding("seven-years")(lambda numbers: pa.array((numbers % 2526 + 19_700).astype("int32"), pa.date32()))
hundredths = c.recoding("hundredths")(lambda numbers: numbers / 100)
from_one = c.recoding("from-one")(lambda numbers: numbers + 1.0)


def mapped(name, pipeline, column, sql, polars, **rest):
    return Workload(name, pipeline, {"t": {"v": column}}, f"select {sql} as r from t", lambda t: t.select(r=polars), **rest)


def kept(share, pipeline, below):
    sql = f"select * from t where a < {below}"
    return Workload(f"filter that keeps {share}", pipeline, {"t": ITEMS}, sql, lambda t: t.filter(A < below))


def filled(kind, pipeline, column, value):
    sql = f"select coalesce(v, {value!r}) as v from t"
    return Workload(f"fill_null of {kind}", pipeline, {"t": {"v": column}}, sql, lambda t: t.select(V.fill_null(value)))


def through_tuples(t):
    frame = t.collect()
    return pl.DataFrame(frame.rows(), schema=frame.schema, orient="row").lazy()


def q6(name, pipeline):
    return Workload(
        name,
        pipeline,
        {
            "t": {
                "shipped": seven_years(MANY),
                "discount": hundredths(c.integers(11)),
                "quantity": from_one(c.integers(50)),
                "price": c.FLOATS,
            }
        },
        """select sum(price * discount) as revenue from t
        where shipped >= date '2026-01-01' and shipped < date '2027-01-01'
            and discount between 0.05::double and 0.07::double and quantity < 24""",
        lambda t: t.filter(
            pl.col("shipped").is_between(date(2026, 1, 1), date(2027, 1, 1), closed="left"),
            pl.col("discount").is_between(0.05, 0.07),
            pl.col("quantity") < 24,
        ).select(revenue=(pl.col("price") * pl.col("discount")).sum()),
        target=1,
        # A sum of no rows is zero in Polars.
        normalise=lambda frame: frame.fill_null(0),
    )


WORKLOADS = [
    q6("TPC-H Q6's shape on floats", "q6_floats"),
    q6("TPC-H Q6's shape, written with ranges", "q6_ranges"),
    kept("1%", "keep_few", 10),
    kept("half", "keep_half", 500),
    kept("99%", "keep_most", 990),
    Workload(
        "map of numbers",
        "map_numbers",
        {"t": {"a": SOME, "x": c.FLOATS}},
        "select x * 2 + a as r from t",
        lambda t: t.select(r=X * 2 + A),
    ),
    mapped("map of integers with nulls", "map_optional", c.with_nulls(SOME), "v + 1", V + 1),
    mapped("map of bools", "map_bool", c.bools(SOME), "not v", ~V),
    mapped("map of short strings to upper case", "upper_case", c.short_text(MANY), "upper(v)", V.str.to_uppercase()),
    mapped("map of long strings to a part", "substring", c.long_text(MANY), "substr(v, 9)", V.str.slice(8)),
    mapped("map that searches long strings", "search", c.long_text(MANY), "v like '%/77%'", V.str.contains("/77", literal=True)),
    mapped(
        "map of decimals",
        "map_decimal",
        c.decimals(MANY),
        "v * 1.5::decimal(2, 1)",
        V.cast(pl.Decimal(16, 3)) * Decimal("1.5"),
    ),
    mapped("map of dates to years", "year", c.dates(SOME), "date_part('year', v)", V.dt.year()),
    mapped("map of dates", "next_week", c.dates(SOME), "v + 7", V + timedelta(days=7)),
    mapped("map of times to hours", "hour", c.times(MANY), "date_part('hour', v)", V.dt.hour()),
    mapped("map of times", "next_hour", c.times(MANY), "v + interval '1 hour'", V + timedelta(hours=1)),
    mapped("map from lists", "from_list", c.lists(SOME), "list_sum(v)::bigint", V.list.sum(), datafusion=False),
    mapped("map to lists", "to_list", SOME, "[v, v + 1]", pl.concat_list(V, V + 1)),
    mapped(
        "map of structs",
        "map_struct",
        c.structs(SOME),
        "{x: v['x'] + v['y'], y: v['x'] - v['y']}",
        pl.struct(x=V.struct["x"] + V.struct["y"], y=V.struct["x"] - V.struct["y"]),
    ),
    mapped(
        "map of enums",
        "map_enum",
        c.devices(SOME),
        "case when v = 'Desktop' then 'Desktop' else 'Phone' end",
        pl.when(V == "Desktop").then(pl.lit("Desktop")).otherwise(pl.lit("Phone")),
    ),
    mapped("try_map that parses integers", "parse", digits(MANY), "v::bigint", V.cast(pl.Int64)),
    Workload(
        "trap of 1% of the rows",
        "trap",
        {"t": {"v": some_digits(MANY)}},
        "select r from (select try_cast(v as bigint) as r from t) where r is not null",
        lambda t: t.select(r=V.cast(pl.Int64, strict=False)).drop_nulls(),
    ),
    mapped(
        "flat_map that splits strings",
        "split",
        c.long_text(MANY),
        "unnest(string_to_array(v, '/'))",
        V.str.split("/").explode(),
        shrink=5,
    ),
    Workload(
        "flat_map of lists",
        "explode",
        {"t": {"v": c.lists(SOME), "a": MANY}},
        "select unnest(v) as r, a from t",
        lambda t: t.explode("v").rename({"v": "r"}),
    ),
    Workload(
        "assert",
        "check",
        {"t": {"a": SOME, "x": c.FLOATS}},
        "select count(*) as n from t where a != x",
        lambda t: t.select(n=(A != X).sum()),
    ),
    filled("integers", "fill_integer", c.with_nulls(SOME), 0),
    filled("strings", "fill_text", some_text(MANY), "none"),
    Workload("typed rows out and in again", "typed_rows", {"t": ITEMS}, polars=through_tuples, shrink=10),
]
