"""TPC-H queries 1, 3 and 5. 10M rows stand for scale 1, which has 6M items."""

import subprocess
import sysconfig
from datetime import date
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from columns import FULL_ROWS
from workload import Workload

LEAST_SCALE = 0.001
# Each table's name in TPC-H, the prefix of its columns there, and the columns that are read.
TABLES = {
    "items": ("lineitem", "l", "orderkey suppkey quantity price discount tax flag status shipped"),
    "orders": ("orders", "o", "orderkey custkey ordered priority"),
    "customers": ("customer", "c", "custkey nationkey segment"),
    "suppliers": ("supplier", "s", "suppkey nationkey"),
    "nations": ("nation", "n", "nationkey nation regionkey"),
    "regions": ("region", "r", "regionkey region"),
}
OFFICIAL = {
    "price": "extendedprice",
    "flag": "returnflag",
    "status": "linestatus",
    "shipped": "shipdate",
    "ordered": "orderdate",
    "priority": "shippriority",
    "segment": "mktsegment",
    "nation": "name",
    "region": "name",
}


def generated(data, name):
    official, prefix, columns = TABLES[name]
    program, scale = Path(sysconfig.get_path("scripts")) / "tpchgen-cli", max(data.rows / FULL_ROWS, LEAST_SCALE)
    folder = data.file(
        "tpch", lambda it: subprocess.run([program, "parquet", f"-s={scale}", f"--output-dir={it}"], check=True)
    )
    names = [f"{prefix}_{OFFICIAL.get(column, column)}" for column in columns.split()]
    table = pq.read_table(folder / f"{official}.parquet", columns=names).rename_columns(columns.split())
    plain = lambda it: pa.int64() if it.name == "quantity" else pa.string() if it.type == pa.string_view() else it.type
    return table.cast(pa.schema((it.name, plain(it)) for it in table.schema)).combine_chunks()


def tables(*names):
    return {name: lambda data, name=name: data.cached(f"tpch-{name}", lambda: generated(data, name)) for name in names}


col = pl.col
# Polars rounds a product to the places of its wider factor.
NET = col("price").cast(pl.Decimal(38, 4)) * (1 - col("discount"))


def q1(items):
    return (
        items.filter(col("shipped") <= date(1998, 9, 2))
        .group_by("flag", "status")
        .agg(
            units=col("quantity").sum(),
            gross=col("price").sum(),
            net=NET.sum(),
            charge=(NET.cast(pl.Decimal(38, 6)) * (1 + col("tax"))).sum(),
            mean_units=col("quantity").mean(),
            mean_price=col("price").mean(),
            mean_discount=col("discount").mean(),
            n=pl.len(),
        )
        .sort("flag", "status")
    )


def q3(items, orders, customers):
    day = date(1995, 3, 15)
    open_orders = orders.filter(col("ordered") < day).join(customers.filter(col("segment") == "BUILDING"), on="custkey")
    return (
        items.filter(col("shipped") > day)
        .join(open_orders, on="orderkey")
        .group_by("orderkey", "ordered", "priority")
        .agg(revenue=NET.sum())
        .sort("revenue", "ordered", descending=[True, False])
        .head(10)
    )


def q5(items, orders, customers, suppliers, nations, regions):
    local = customers.join(nations.join(regions.filter(col("region") == "ASIA"), on="regionkey"), on="nationkey")
    in_year = col("ordered").is_between(date(1994, 1, 1), date(1995, 1, 1), closed="left")
    return (
        items.join(orders.filter(in_year).join(local, on="custkey"), on="orderkey")
        .join(suppliers, on=["suppkey", "nationkey"])
        .group_by("nation")
        .agg(revenue=NET.sum())
        .sort("revenue", descending=True)
    )


Q1 = """
select flag, status, sum(quantity) as units, sum(price) as gross, sum(price * (1 - discount)) as net,
    sum(price * (1 - discount) * (1 + tax)) as charge, avg(quantity) as mean_units, avg(price) as mean_price,
    avg(discount) as mean_discount, count(*) as n
from items where shipped <= date '1998-09-02'
group by flag, status order by flag, status
"""

Q3 = """
select items.orderkey, ordered, priority, sum(price * (1 - discount)) as revenue
from customers, orders, items
where segment = 'BUILDING' and customers.custkey = orders.custkey and items.orderkey = orders.orderkey
    and ordered < date '1995-03-15' and shipped > date '1995-03-15'
group by items.orderkey, ordered, priority order by revenue desc, ordered limit 10
"""

Q5 = """
select nation, sum(price * (1 - discount)) as revenue
from regions, nations, customers, orders, items, suppliers
where customers.custkey = orders.custkey and items.orderkey = orders.orderkey and items.suppkey = suppliers.suppkey
    and customers.nationkey = suppliers.nationkey and customers.nationkey = nations.nationkey
    and nations.regionkey = regions.regionkey and region = 'ASIA'
    and ordered >= date '1994-01-01' and ordered < date '1995-01-01'
group by nation order by revenue desc
"""


def means_to_six_places(frame):
    """DataFusion cuts a mean of decimals off there."""
    return frame.with_columns((col("mean_price", "mean_discount").cast(pl.Float64) * 1e6 + 1e-3).floor())


WORKLOADS = [
    Workload("TPC-H Q1", "q1", tables("items"), Q1, q1, order=("flag", "status"), normalise=means_to_six_places),
    Workload("TPC-H Q3", "q3", tables("items", "orders", "customers"), Q3, q3, order=("revenue",)),
    Workload("TPC-H Q5", "q5", tables(*TABLES), Q5, q5, order=("revenue",)),
]
