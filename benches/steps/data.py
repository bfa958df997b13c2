"""Seeded inputs, which are kept in a folder between runs."""

import os
import zlib
from dataclasses import dataclass
from typing import Callable

import numpy as np
import pyarrow as pa

BATCH_ROWS = 1 << 17


@dataclass
class Column:
    # Seeds it and names its file, so it must change when `make` does.
    name: str
    # From a NumPy generator and a number of rows to an array.
    make: Callable


class Data:
    def __init__(self, folder, rows):
        self.folder, self.rows = folder, max(rows, 1)

    def shrunk(self, by):
        return Data(self.folder, self.rows // by)

    def file(self, name, write):
        """The path of a file for this many rows, which `write(path)` makes unless it is there already."""
        path = self.folder / f"{self.rows}-{name}"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished = self.folder / f"unfinished-{os.getpid()}-{name}"
            write(unfinished)
            unfinished.rename(path)
        return path

    def cached(self, name, make):
        """The Arrow table that `make()` gives."""
        return read_arrow(self.file(f"{name}.arrow", lambda path: write_arrow(make(), path)))

    def column(self, column):
        random = np.random.default_rng(zlib.crc32(column.name.encode()))
        return self.cached(column.name, lambda: pa.table({"cells": column.make(random, self.rows)}))["cells"]

    def table(self, source):
        """`source` is a dict of columns, or a function from Data to a table."""
        return source(self) if callable(source) else pa.table({name: self.column(it) for name, it in source.items()})


def read_arrow(path):
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def write_arrow(table, path):
    with pa.ipc.new_file(str(path), table.schema) as writer:
        writer.write_table(table, max_chunksize=BATCH_ROWS)
