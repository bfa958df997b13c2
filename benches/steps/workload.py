"""What a family of workloads is written with."""

from dataclasses import dataclass, field
from typing import Callable


@dataclass
class Workload:
    """One job, as each engine's expert would write it. A peer with no query takes no part.

    `paths` below is a dict of the workload's `files`, and of `output`, which is a file that does not exist yet.
    """

    name: str
    # Its name in subjects/workloads.
    pipeline: str
    # Each is loaded before the clock starts: a dict of columns (see data.py), or a function from Data to a table.
    tables: dict = field(default_factory=dict)
    # For DuckDB and DataFusion. If there are files or an output, `{name}` stands for a path.
    sql: str | None = None
    # From the tables and the paths, by name, to a LazyFrame, or to None once it has written `output`.
    polars: Callable | None = None
    # In place of `sql`: other SQL, a function of the connection or context and the paths by name, or False.
    duckdb: str | Callable | bool | None = None
    datafusion: str | Callable | bool | None = None
    # The least that the best peer's time divided by ours should be.
    target: float = 0.5
    # The columns that the result is sorted by.
    order: tuple = ()
    # Each is a function from Data to a path; see `Data.file`.
    files: dict = field(default_factory=dict)
    # For a workload that writes: the file's name, and a function from its path to an Arrow or Polars table.
    output: str | None = None
    read_output: Callable | None = None
    # The rows are divided by this, where the full count would take the peers too long.
    shrink: int = 1
    # Applied to each result, a Polars DataFrame, before they are compared: for what the engines leave open.
    normalise: Callable = lambda frame: frame
