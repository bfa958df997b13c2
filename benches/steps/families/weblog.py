"""Visits by browser and country: a report on a log that is ready for it, and the whole example."""

from datetime import datetime

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import columns as c
from workload import Workload

START = datetime(2027, 1, 1)
TEXT = "timestamp host referer remote_addr user_agent cookie connection accept_encoding accept_language".split()
BROWSERS = {"Firefox": "firefox", "Edg": "edge", "Chrome": "chrome", "Safari": "safari"}

# Each has about 100 bytes once it has a version.
AGENTS = [
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15; rv:140.0) Gecko/20100101 (extended support) Firefox/",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Safari/537 Chrome/",
    "Mozilla/5.0 (Linux; Android 16; K) AppleWebKit/537.36 (KHTML, like Gecko) Mobile Safari/537 Chrome/",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 19_0) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/19 Safari/",
    "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141 Safari/537.36 Edg/",
    "Mozilla/5.0 (compatible; a reader of feeds; +https://reader.example/about/our-agent) FeedReader/",
]
agents = c.recoding("agents")(lambda numbers: c.joined(pa.array(AGENTS).take(numbers % 6), numbers // 6, ""))
countries = c.recoding("countries")(lambda numbers: pa.array(["us", "us", "de", "br", "jp"]).take(numbers))
statuses = c.recoding("statuses")(lambda numbers: (numbers == 0) * 204 + 200)
VISITS = {"status": statuses(c.integers(10)), "user_agent": agents(c.integers(1000)), "country": countries(c.integers(5))}
# Too many agents for Parquet's dictionaries, so that no engine can classify each only once.
VARIED_VISITS = VISITS | {"user_agent": agents(c.integers(1_000_000))}

LOG = """
create macro draw(i, salt, n) as (hash(i * 32 + salt) % n)::bigint;
create macro pick(i, salt, items) as items[1 + draw(i, salt, len(items))];
create view log as select
    draw(i, 0, 1000000) as user_id,
    strftime(timestamp '2027-01-31' - to_seconds(draw(i, 1, 90 * 86400)), '%Y-%m-%dT%H:%M:%SZ') as timestamp,
    'h' || draw(i, 2, 500) || if(draw(i, 3, 50) = 0, '.crawl.example', '.example') as host,
    if(draw(i, 4, 3) = 0, null, 'https://search.example/?q=' || draw(i, 5, 100000)) as referer,
    if(draw(i, 6, 50) = 0, '66.249', (1 + draw(i, 7, 222)) || '.' || draw(i, 8, 256))
        || '.' || draw(i, 9, 256) || '.' || draw(i, 10, 256) as remote_addr,
    pick(i, 11, [
        'Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/',
        'Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Safari/537.36 Chrome/',
        'Mozilla/5.0 (Linux; Android 16) AppleWebKit/537.36 Mobile Safari/537.36 Chrome/',
        'Mozilla/5.0 (Macintosh) AppleWebKit/537.36 Safari/537.36 Chrome/',
        'Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 Safari/604.1 Version/',
        'Mozilla/5.0 (Windows NT 10.0) Chrome/141.0 Safari/537.36 Edg/',
        'Mozilla/5.0 (compatible) ExampleBot/',
        'curl/'
    ]) || (100 + draw(i, 12, 50)) || '.' || draw(i, 13, 10) as user_agent,
    if(draw(i, 14, 2) = 0, null, 'id=' || draw(i, 15, 1000000000)) as cookie,
    pick(i, 16, ['keep-alive', 'close']) as connection,
    pick(i, 17, ['gzip, br', 'gzip', 'identity']) as accept_encoding,
    pick(i, 18, ['en-US', 'de-DE', 'pt-BR', 'ja-JP']) as accept_language
from range(getvariable('rows')) rows(i)
"""


def report(source, is_us, condition):
    cases = " ".join(f"when user_agent like '%{token}%' then '{name}'" for token, name in BROWSERS.items())
    return f"""select browser, count(*) filter (where is_us) as us, count(*) filter (where not is_us) as other
    from (select case {cases} else 'other' end as browser, {is_us} as is_us from {source} where {condition})
    group by browser"""


def counted(hits, is_us):
    browser = pl
    for token, name in BROWSERS.items():
        browser = browser.when(pl.col("user_agent").str.contains(token, literal=True)).then(pl.lit(name))
    visits = hits.select(browser=browser.otherwise(pl.lit("other")), is_us=is_us)
    return visits.group_by("browser").agg(us=pl.col("is_us").sum(), other=(~pl.col("is_us")).sum())


def browsers_sql(source):
    return report(source, "country = 'us'", "status = 200")


def browsers(hits):
    return counted(hits.filter(pl.col("status") == 200), pl.col("country") == "us")


def on_datafusion(sql):
    def run(context, path):
        if path.endswith(".tsv"):
            schema = pa.schema([("user_id", pa.int64())] + [(name, pa.string()) for name in TEXT])
            hits = context.read_csv(path, schema=schema, has_header=False, delimiter="\t", file_extension=".tsv")
        else:
            hits = context.read_parquet(path)
        context.deregister_table("hits")
        context.register_view("hits", hits)
        return context.sql(sql).to_arrow_table()

    return run


def example_sql(source):
    condition = f"""cast("timestamp" as timestamp) > timestamp '{START}' and remote_addr not like '66.249.%'
        and host not like '%.crawl.example' and lower(user_agent) not like '%bot%'"""
    return report(source, "coalesce(try_cast(split_part(remote_addr, '.', 1) as int) < 100, false)", condition)


def example_on_duckdb(database, path):
    columns = {"user_id": "bigint"} | {name: "varchar" for name in TEXT}
    as_tsv = f"read_csv('{path}', sep = '\t', header = false, quote = '', columns = {columns}, auto_detect = false)"
    return database.sql(example_sql(as_tsv if path.endswith(".tsv") else f"'{path}'")).to_arrow_table()


def example_on_polars(path):
    if path.endswith(".tsv"):
        schema = {"user_id": pl.Int64} | {name: pl.String for name in TEXT}
        hits = pl.scan_csv(path, separator="\t", has_header=False, quote_char=None, schema=schema)
    else:
        hits = pl.scan_parquet(path)
    address = pl.col("remote_addr").str
    recent = hits.filter(pl.col("timestamp").str.to_datetime("%Y-%m-%dT%H:%M:%SZ", cache=False) > START)
    visits = recent.filter(
        ~address.starts_with("66.249."),
        ~pl.col("host").str.ends_with(".crawl.example"),
        ~pl.col("user_agent").str.contains("(?i)bot"),
    )
    return counted(visits, (address.splitn(".", 2).struct[0].cast(pl.UInt8, strict=False) < 100).fill_null(False))


def log_as_parquet(data):
    def write(path):
        with duckdb.connect() as database:
            database.execute("set enable_progress_bar = false; set variable rows = ?", [data.rows])
            database.execute(LOG)
            database.table("log").write_parquet(str(path))

    return data.file("hits.parquet", write)


def log_as_tsv(data):
    def write(path):
        with duckdb.connect() as database:
            database.execute("set enable_progress_bar = false")
            database.read_parquet(str(log_as_parquet(data))).write_csv(str(path), sep="\t", header=False)

    return data.file("hits.tsv", write)


def from_parquet(name, file, visits):
    return Workload(
        name,
        "browsers_in_file",
        files={"path": lambda data: data.file(file, lambda path: pq.write_table(data.table(visits), path, 1 << 17))},
        duckdb=browsers_sql("'{path}'"),
        polars=lambda path: browsers(pl.scan_parquet(path)),
        datafusion=on_datafusion(browsers_sql("hits")),
        target=2,
    )


def example(name, log):
    peers = {"duckdb": example_on_duckdb, "polars": example_on_polars, "datafusion": on_datafusion(example_sql("hits"))}
    return Workload(f"the web-log example from {name}", "example", files={"path": log}, target=2, **peers)


LOGS = {"TSV": log_as_tsv, "Parquet": log_as_parquet}

WORKLOADS = [
    Workload("web-log report", "browsers", {"hits": VISITS}, browsers_sql("hits"), browsers, target=2),
    from_parquet("web-log report from Parquet, 1,000 agents", "visits.parquet", VISITS),
    from_parquet("web-log report from Parquet, 1M agents", "varied-visits.parquet", VARIED_VISITS),
    *(example(name, log) for name, log in LOGS.items()),
]
