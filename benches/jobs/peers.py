"""The web-log report on one peer: peers.py NAME FILE START.

Prints the version and the seconds that the query took, without Python's start and imports; then the rows as CSV.
"""

import importlib
import os
import sys
import time
from datetime import datetime

THREADS = 2
TEXT = "timestamp host referer remote_addr user_agent cookie connection accept_encoding accept_language".split()

REPORT = """
select browser, count(*) filter (where is_us) as us, count(*) filter (where not is_us) as other
from (
    select
        case
            when user_agent like '%Firefox%' then 'firefox'
            when user_agent like '%Edg%' then 'edge'
            when user_agent like '%Chrome%' then 'chrome'
            when user_agent like '%Safari%' then 'safari'
            else 'other'
        end as browser,
        coalesce(try_cast(split_part(remote_addr, '.', 1) as int) < 100, false) as is_us
    from hits
    where remote_addr not like '66.249.%'
        and host not like '%.crawl.example'
        and {is_no_bot}
        and cast("timestamp" as timestamp) > timestamp '{start}'
)
group by browser
"""


def on_duckdb(duckdb, path, start):
    database = duckdb.connect(config={"threads": THREADS})
    database.execute("set enable_progress_bar = false")
    if path.endswith(".tsv"):
        columns = {"user_id": "bigint"} | {name: "varchar" for name in TEXT}
        hits = database.read_csv(path, sep="\t", header=False, quotechar="", columns=columns, auto_detect=False)
    else:
        hits = database.read_parquet(path)
    hits.create_view("hits")
    return database.sql(REPORT.format(start=start, is_no_bot="not contains(lower(user_agent), 'bot')")).fetchall()


def on_datafusion(datafusion, path, start):
    import pyarrow as pa

    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(THREADS))
    if path.endswith(".tsv"):
        schema = pa.schema([("user_id", pa.int64())] + [(name, pa.string()) for name in TEXT])
        context.register_csv("hits", path, schema=schema, has_header=False, delimiter="\t", file_extension=".tsv")
    else:
        context.register_parquet("hits", path)
    report = context.sql(REPORT.format(start=start, is_no_bot="lower(user_agent) not like '%bot%'"))
    return [row.values() for row in report.to_pylist()]


def on_polars(pl, path, start):
    if path.endswith(".tsv"):
        schema = {"user_id": pl.Int64} | {name: pl.String for name in TEXT}
        hits = pl.scan_csv(path, separator="\t", has_header=False, quote_char=None, schema=schema)
    else:
        hits = pl.scan_parquet(path)
    agent, address = pl.col("user_agent").str, pl.col("remote_addr").str
    browser = pl
    for token, name in [("Firefox", "firefox"), ("Edg", "edge"), ("Chrome", "chrome"), ("Safari", "safari")]:
        browser = browser.when(agent.contains(token, literal=True)).then(pl.lit(name))
    octet = address.splitn(".", 2).struct[0].cast(pl.UInt8, strict=False)
    report = (
        hits.filter(
            ~address.starts_with("66.249."),
            ~pl.col("host").str.ends_with(".crawl.example"),
            ~agent.contains("(?i)bot"),
            pl.col("timestamp").str.to_datetime("%Y-%m-%dT%H:%M:%SZ", cache=False) > datetime.fromisoformat(start),
        )
        .select(browser=browser.otherwise(pl.lit("other")), is_us=(octet < 100).fill_null(False))
        .group_by("browser")
        .agg(us=pl.col("is_us").sum(), other=(~pl.col("is_us")).sum())
    )
    return report.collect(engine="streaming").rows()


name, path, start = sys.argv[1:]
os.environ["POLARS_MAX_THREADS"] = str(THREADS)
library = importlib.import_module(name)
query = {"duckdb": on_duckdb, "datafusion": on_datafusion, "polars": on_polars}[name]
began = time.perf_counter()
rows = query(library, path, start)
print(library.__version__, time.perf_counter() - began)
for row in rows:
    print(*row, sep=",")
