"""Columns to make tables of. A count of distinct values is for 10M rows; above 1,000 it scales with the rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from data import Column

FULL_ROWS = 10_000_000


def scaled(distinct, rows):
    return distinct if distinct <= 1000 else max(distinct * rows // FULL_ROWS, 1)


def integers(distinct, salt=""):
    """From 0 up. Columns with different salts are independent."""
    return Column(f"integers-{distinct}{salt}", lambda random, rows: random.integers(0, scaled(distinct, rows), rows))


def skewed(distinct):
    """Zipf's law: the commonest value is in a fifth of the rows."""
    return Column(f"skewed-{distinct}", lambda random, rows: random.zipf(1.2, rows) % scaled(distinct, rows))


ROW_NUMBERS = Column("row-numbers", lambda _, rows: np.arange(rows))
SHUFFLED = Column("shuffled", lambda random, rows: random.permutation(rows))
AMOUNTS = integers(1000, "-amounts")
FLOATS = Column("floats", lambda random, rows: random.random(rows) * 1000)


def recoding(name):
    """Makes a function of an array of integers into a function of a column."""
    return lambda recode: lambda of: Column(f"{name}-{of.name}", lambda random, rows: recode(of.make(random, rows)))


@recoding("scattered")
def scattered(numbers):
    """Spread over all 64 bits with no pattern, one to one."""
    bits = numbers.astype(np.uint64)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits = (bits ^ (bits >> np.uint64(29))) * np.uint64(factor)
    return bits.view(np.int64)


def joined(before, numbers, after):
    return pc.binary_join_element_wise(before, pa.array(numbers).cast(pa.string()), after, "")


@recoding("short")
def short_text(numbers):
    return joined("key", numbers, "")


@recoding("long")
def long_text(numbers):
    return joined("https://shop.example/products/", numbers, "/reviews?page=1")


DEVICES = ["Phone", "Tablet", "Desktop"]


@recoding("device")
def devices(numbers):
    return pa.array(DEVICES).take(numbers % 3)


@recoding("enum")
def enums(numbers):
    return pa.DictionaryArray.from_arrays((numbers % 3).astype(np.int8), DEVICES)


@recoding("bool")
def bools(numbers):
    return numbers % 2 == 0


@recoding("eighths")
def eighths(numbers):
    return numbers / 8


@recoding("cents")
def decimals(numbers):
    return pa.array(numbers).cast(pa.decimal128(19, 0)).view(pa.decimal128(19, 2)).cast(pa.decimal128(15, 2))


@recoding("date")
def dates(numbers):
    return pa.array(numbers.astype(np.int32) + 20_000, pa.date32())


@recoding("time")
def times(numbers):
    return pa.array((numbers + 1_800_000_000) * 1_000_000, pa.timestamp("us", "UTC"))


@recoding("nulls")
def with_nulls(numbers):
    """A tenth are null."""
    return pa.array(numbers, mask=numbers % 10 == 3)


@recoding("list")
def lists(numbers):
    """Of two items."""
    items = np.stack([numbers // 10, numbers % 10], axis=1).ravel()
    return pa.ListArray.from_arrays(np.arange(len(numbers) + 1, dtype=np.int32) * 2, items)


@recoding("struct")
def structs(numbers):
    return pa.StructArray.from_arrays([numbers // 10, numbers % 10], ["x", "y"])
