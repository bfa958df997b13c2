"""Every kind of join, and the steps that combine or reshape tables."""

import polars as pl

import columns as c
from data import Column
from workload import Workload

V, W = pl.col("v"), pl.col("w")
KEYS = c.integers(100_000)
EVEN = Column("even", lambda random, rows: 2 * random.permutation(rows))
THRICE = Column("thrice", lambda random, rows: random.permutation(rows) // 3)


def smaller(by, **columns):
    return lambda data: data.shrunk(by).table(columns)


def sides(left=KEYS, right=c.SHUFFLED, by=100):
    return {"t": {"k": left, "v": c.AMOUNTS}, "u": smaller(by, k=right, w=c.AMOUNTS)}


def no_nulls(frame):
    """Polars gives 0 for the sum of no rows."""
    return frame.fill_null(0)


def join_then_sum(name, tables, how="inner", pipeline=None, **rest):
    return Workload(
        name,
        pipeline or how,
        tables,
        f"select sum(v) as sv, sum(w) as sw from t {how} join u on t.k = u.k",
        lambda t, u: t.join(u, on="k", how=how).select(sv=V.sum(), sw=W.sum()),
        normalise=no_nulls,
        **rest,
    )


def filtering(how, negation):
    return Workload(
        f"{how}_join",
        how,
        sides(right=EVEN),
        f"select sum(v) as sv from t where {negation} exists (select 1 from u where t.k = u.k)",
        lambda t, u: t.join(u, on="k", how=how).select(sv=V.sum()),
        normalise=no_nulls,
    )


WORKLOADS = [
    join_then_sum("join 10M with 100k rows, then sum", sides(), target=1),
    join_then_sum("join on scattered keys", sides(c.scattered(KEYS), c.scattered(c.SHUFFLED))),
    join_then_sum("join on short strings", sides(c.short_text(KEYS), c.short_text(c.SHUFFLED)), pipeline="on_text"),
    join_then_sum("join on long strings", sides(c.long_text(KEYS), c.long_text(c.SHUFFLED)), pipeline="on_text"),
    join_then_sum("join 10M with 10M rows", sides(c.scattered(c.integers(10_000_000)), c.scattered(c.SHUFFLED), by=1)),
    join_then_sum(
        "join 100k with 10M rows", {"t": smaller(100, k=c.SHUFFLED, v=c.AMOUNTS), "u": {"k": KEYS, "w": c.AMOUNTS}}
    ),
    join_then_sum("join with three partners a row", sides(right=THRICE, by=33)),
    *(join_then_sum(f"{how}_join", sides(right=EVEN), how) for how in ["left", "right", "full"]),
    filtering("semi", ""),
    filtering("anti", "not"),
    Workload(
        "cross_join of 100k with 100 rows",
        "cross",
        {"t": smaller(100, v=c.AMOUNTS), "u": lambda data: data.table({"w": c.AMOUNTS}).slice(0, 100)},
        "select sum(v) as sv, sum(w) as sw from t cross join u",
        lambda t, u: t.join(u, how="cross").select(sv=V.sum(), sw=W.sum()),
    ),
    Workload(
        "join with a condition",
        "conditional",
        sides(),
        "select sum(v) as sv, sum(w) as sw from t join u on t.k = u.k and v < w",
        lambda t, u: t.join(u, on="k").filter(V < W).select(sv=V.sum(), sw=W.sum()),
        normalise=no_nulls,
    ),
    Workload(
        "join that gives its rows, with a string",
        "look_up",
        sides() | {"u": smaller(100, k=c.SHUFFLED, w=c.short_text(c.SHUFFLED))},
        "select t.k, v, w from t join u on t.k = u.k",
        lambda t, u: t.join(u, on="k"),
    ),
    Workload(
        "union, then sum",
        "union",
        {name: {"k": c.integers(1000, salt), "v": c.AMOUNTS} for name, salt in [("t", ""), ("u", "-more")]},
        "select k, sum(v) as r from (select * from t union all select * from u) group by k",
        lambda t, u: pl.concat([t, u]).group_by("k").agg(r=V.sum()),
    ),
    Workload(
        "unpivot",
        "unpivot",
        {"t": {"k": c.ROW_NUMBERS, "a": c.AMOUNTS, "b": KEYS}},
        "select k, 'a' as name, a as v from t union all select k, 'b' as name, b as v from t",
        lambda t: t.unpivot(["a", "b"], index="k", variable_name="name", value_name="v"),
        shrink=2,
    ),
]
