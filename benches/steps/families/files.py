"""Reads and writes each file format. The table has a column of each common type."""

import gzip
import os

import polars as pl
import pyarrow as pa
from datafusion import DataFrame

import columns as c
from workload import Workload

MANY = c.integers(1_000_000)
naive_times = c.recoding("naive-time")(lambda numbers: pa.array((numbers + 1_800_000_000) * 1_000_000, pa.timestamp("us")))
prices = c.recoding("prices")(lambda numbers: numbers / 100)

# Each column, and its type for Polars and DuckDB.
COLUMNS = {
    "id": (c.ROW_NUMBERS, pl.Int64, "bigint"),
    "amount": (prices(c.integers(1_000_000, "-prices")), pl.Float64, "double"),
    "name": (c.short_text(c.integers(1000)), pl.String, "varchar"),
    "url": (c.long_text(MANY), pl.String, "varchar"),
    "day": (c.dates(c.AMOUNTS), pl.Date, "date"),
    "seen": (naive_times(c.SHUFFLED), pl.Datetime("us"), "timestamp"),
    "score": (c.with_nulls(c.integers(100)), pl.Int64, "bigint"),
    "paid": (c.bools(c.integers(50)), pl.Boolean, "boolean"),
}
TABLE, SCHEMA, TYPES = ({name: it[part] for name, it in COLUMNS.items()} for part in range(3))
ARROW = pa.schema(it.with_type(pa.string_view()) if it.type == pa.large_string() else it for it in pl.Schema(SCHEMA).to_frame().to_arrow().schema)
SECONDS = "%Y-%m-%dT%H:%M:%S"


def zipped(write):
    def write_zipped(frame, path):
        with gzip.open(path, "wb", compresslevel=3) as file:
            file.write(write(frame).encode())

    return write_zipped


def as_text(frame):
    return frame.with_columns(pl.col("seen").dt.to_string(SECONDS))


def duckdb_reads(function, options):
    return lambda database, path: database.sql(f"from {function}('{path}', columns = {TYPES}, {options})").to_arrow_table()


def fusion_reads(method, **options):
    return lambda context, path: getattr(context, method)(path, **options).to_arrow_table()


def read(name, file, write, scan, duckdb=False, datafusion=False):
    make = lambda data: data.file(f"visits-{file}", lambda path: write(pl.from_arrow(data.table(TABLE)), path))
    return Workload(f"read {name}", "read", files={"path": make}, polars=scan, duckdb=duckdb, datafusion=datafusion, shrink=5)


def read_delimited(name, file, separator, write, **compression):
    return read(
        name,
        file,
        write,
        lambda path: pl.scan_csv(path, separator=separator, schema=SCHEMA),
        duckdb_reads("read_csv", f"sep = '{separator}', header = true, auto_detect = false"),
        fusion_reads("read_csv", schema=ARROW, delimiter=separator, file_extension=file, **compression),
    )


def read_lines(name, file, write, **compression):
    return read(
        name,
        file,
        write,
        lambda path: pl.scan_ndjson(path, schema=SCHEMA),
        duckdb_reads("read_json", "format = 'newline_delimited'"),
        fusion_reads("read_json", schema=ARROW, file_extension=file, **compression),
    )


def read_parquet(name, codec):
    write = lambda frame, path: frame.write_parquet(path, compression=codec, row_group_size=1 << 17)
    return read(name, f"{codec}.parquet", write, lambda path: pl.scan_parquet(path), "from '{path}'", fusion_reads("read_parquet"))


def read_ipc(name, codec):
    def write(frame, path):
        table = frame.to_arrow(compat_level=pl.CompatLevel.oldest())
        with pa.ipc.new_file(str(path), table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as file:
            file.write_table(table, max_chunksize=1 << 16)

    return read(name, f"{codec}.arrow", write, lambda path: pl.scan_ipc(path), datafusion=fusion_reads("read_arrow"))


def read_avro(name, codec):
    write = lambda frame, path: frame.write_avro(path, compression=codec, name="Visit")
    return read(name, f"{codec}.avro", write, lambda path: pl.read_avro(path).lazy(), datafusion=fusion_reads("read_avro"))


def synced(output):
    """pipeline-test has a file on the disk before it returns, so the peers must too."""
    with open(output) as file:
        os.fsync(file)


def written(name, output, read_output, polars, duckdb=None, datafusion=None):
    def copy(options):
        def run(engine, output):
            copied = engine.sql(f"copy (select * from t) to '{output}' {options}")
            if isinstance(copied, DataFrame):
                copied.collect()
            synced(output)

        return run if options else False

    def sink(t, output):
        polars(t, output)
        synced(output)

    peers = {"polars": sink, "duckdb": copy(duckdb), "datafusion": copy(datafusion)}
    return Workload(f"write {name}", "write", {"t": TABLE}, output=output, read_output=read_output, shrink=5, **peers)


def from_csv(separator):
    return lambda path: pl.read_csv(path, separator=separator, schema=SCHEMA)


def from_lines(path):
    return pl.read_ndjson(path, schema=SCHEMA)


def from_json(path):
    return pl.read_json(path, schema=SCHEMA)


GZIP = {"file_compression_type": "gzip"}
FUSION_GZIP = "options ('format.compression' 'gzip', 'format.compression_level' '1')"

WORKLOADS = [
    read_delimited("CSV", "plain.csv", ",", lambda frame, path: as_text(frame).write_csv(path)),
    read_delimited("CSV with quotes", "quoted.csv", ",", lambda it, path: as_text(it).write_csv(path, quote_style="non_numeric")),
    read_delimited("TSV", "plain.tsv", "\t", lambda frame, path: as_text(frame).write_csv(path, separator="\t")),
    read_delimited("CSV in gzip", "plain.csv.gz", ",", zipped(lambda frame: as_text(frame).write_csv()), **GZIP),
    read_lines("JSON Lines", "lines.jsonl", lambda frame, path: as_text(frame).write_ndjson(path)),
    read_lines("JSON Lines in gzip", "lines.jsonl.gz", zipped(lambda frame: as_text(frame).write_ndjson()), **GZIP),
    read(
        "JSON",
        "array.json",
        lambda frame, path: as_text(frame).write_json(path),
        lambda path: from_json(path).lazy(),
        duckdb_reads("read_json", "format = 'array'"),
    ),
    read_avro("Avro", "uncompressed"),
    read_avro("Avro with Snappy", "snappy"),
    read_parquet("Parquet with Snappy", "snappy"),
    read_parquet("Parquet with Zstandard", "zstd"),
    read_ipc("Arrow IPC", None),
    read_ipc("Arrow IPC with Zstandard", "zstd"),
    written("CSV", "out.csv", from_csv(","), lambda t, path: t.sink_csv(path), "(format csv)", "stored as csv"),
    written("TSV", "out.tsv", from_csv("\t"), lambda t, path: t.sink_csv(path, separator="\t"), "(sep '\t')"),
    written(
        "CSV in gzip",
        "out.csv.gz",
        from_csv(","),
        lambda t, path: t.sink_csv(path, compression="gzip", compression_level=1),
        datafusion=f"stored as csv {FUSION_GZIP}",
    ),
    written("JSON Lines", "out.jsonl", from_lines, lambda t, path: t.sink_ndjson(path), "(format json)", "stored as json"),
    written("JSON", "out.json", from_json, lambda t, path: t.collect().write_json(path), "(format json, array true)"),
    written("Avro", "out.avro", pl.read_avro, lambda t, path: t.collect().write_avro(path, compression="snappy")),
    written(
        "Parquet",
        "out.parquet",
        pl.read_parquet,
        lambda t, path: t.sink_parquet(path, compression="snappy"),
        "(format parquet, compression snappy)",
        "stored as parquet options ('format.compression' 'snappy')",
    ),
    written("Arrow IPC", "out.arrow", pl.read_ipc, lambda t, path: t.sink_ipc(path, compression="uncompressed")),
]
