"""Checks the files in the first folder, and writes the same rows to the second. python.rs runs it."""

import sys
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq

ours, theirs = map(Path, sys.argv[1:])
at = datetime(2027, 1, 31, 10, 0, 0, 123456, timezone.utc)
nanos = int(at.timestamp()) * 10**9 + 123456789


def logical(base, name, **more):
    return {"type": base, "logicalType": name, **more}


def record(name, /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": key, "type": ty} for key, ty in fields.items()]}


def array(items):
    return {"type": "array", "items": items}


def required(name, ty):
    return pa.field(name, ty, nullable=False)


date = logical("int", "date")
# Each column's Arrow type, Avro type and value, and then its value in Avro if that differs.
columns = {
    "Is On": (pa.bool_(), "boolean", True),
    **{f"i{n}": (pa.type_for_alias(f"int{n}"), "long", -(2 ** (n - 1))) for n in (8, 16, 32, 64)},
    **{f"u{n}": (pa.type_for_alias(f"uint{n}"), "long", 2**n - 1) for n in (8, 16, 32)},
    "u64": (pa.uint64(), logical("bytes", "decimal", precision=20), 2**64 - 1, Decimal(2**64 - 1)),
    "f32": (pa.float32(), "float", 1.5),
    "f64": (pa.float64(), "double", -0.1),
    "text": (pa.string(), "string", "naïve, and longer than a view"),
    "bytes": (pa.binary(), {"type": "fixed", "name": "Two", "size": 2}, b"\0\xff"),
    "amount": (pa.decimal128(38, 18), logical("bytes", "decimal", precision=38, scale=18), Decimal("-1e-18")),
    "price": (pa.decimal128(6, 2), logical("bytes", "decimal", precision=6, scale=2), Decimal("1.28")),
    "day": (pa.date32(), date, at.date()),
    "at": (pa.timestamp("us", "UTC"), logical("long", "timestamp-micros"), at),
    "exact": (pa.timestamp("ns", "UTC"), logical("long", "timestamp-nanos"), nanos),
    "local": (pa.timestamp("us"), logical("long", "local-timestamp-micros"), at.replace(tzinfo=None)),
    "wait": (pa.duration("us"), logical("long", "arrow.duration-micros"), timedelta(microseconds=-1500001), -1500001),
    "device": (pa.string(), {"type": "enum", "name": "Device", "symbols": ["Desktop", "Phone"]}, "Desktop"),
    "geo": (
        pa.struct([required("lat", pa.float64()), ("name", pa.string())]),
        record("Geo", lat="double", name=["string", "null"]),
        {"lat": 1.25, "name": None},
    ),
    "tags": (pa.list_(required("item", pa.string())), array("string"), ["a", ""]),
    "counts": (pa.map_(pa.string(), required("value", pa.int64())), {"type": "map", "values": "long"}, {"a": 1, "b": 2}),
    "seen": (
        pa.map_(pa.string(), required("value", pa.list_(required("item", pa.date32())))),
        array(record("Entry", key="Device", value=array(date))),
        {"Phone": [at.date()]},
        [{"key": "Phone", "value": [at.date()]}],
    ),
}


def rows(values):
    return [{"id": 1, "all": values, "text": "é"}, {"id": 2, "all": None, "text": None}]


struct = pa.struct([required(name, column[0]) for name, column in columns.items()])
schema = pa.schema([required("id", pa.int64()), ("all", struct), ("text", pa.string())])
table = pa.Table.from_pylist(rows({name: column[2] for name, column in columns.items()}), schema)
for read in pq.read_table(ours / "t.parquet"), pa.ipc.open_file(ours / "t.arrow").read_all():
    assert read.equals(table), f"{read}\n{table}"

avro = {name.replace(" ", "_"): column for name, column in columns.items()}
records = rows({name: column[-1] for name, column in avro.items()})
with open(ours / "t.avro", "rb") as file:
    read = list(fastavro.reader(file))
    assert read == records, f"{read}\n{records}"

for codec in "none", "snappy", "gzip", "lz4", "zstd", "brotli":
    pq.write_table(table, theirs / f"{codec}.parquet", compression=codec, row_group_size=1)
pq.write_table(table, theirs / "int96.parquet", use_deprecated_int96_timestamps=True)
for name, depth in ("at_the_limit", 32), ("too_deep", 33), ("far_too_deep", 1000):
    lists = pa.timestamp("us")
    for _ in range(depth):
        lists = pa.list_(lists)
    deep = table.append_column("lists", pa.nulls(2, lists))
    pq.write_table(deep, theirs / f"{name}.parquet", store_schema=depth < 100)
encoded = table.set_column(2, "text", table["text"].dictionary_encode())
for codec in None, "lz4", "zstd":
    for extension, new in ("arrow", pa.ipc.new_file), ("arrows", pa.ipc.new_stream):
        options = pa.ipc.IpcWriteOptions(compression=codec)
        with new(theirs / f"{codec}.{extension}", encoded.schema, options=options) as writer:
            writer.write_table(encoded, max_chunksize=1)
everything = record("All", **{name: column[1] for name, column in avro.items()})
row = record("Row", unread=["null", "int", array("string")], id="int", all=["null", everything], text=["null", "string"])
for codec in "null", "deflate", "snappy", "zstandard":
    with open(theirs / f"{codec}.avro", "wb") as file:
        fastavro.writer(file, row, [{"unread": ["x"], **each} for each in records], codec=codec, sync_interval=1)
