"""Runs a workload on each engine. Each function gives the seconds of the fastest run, and the result."""

import os
import subprocess
import time

import datafusion
import duckdb
import polars as pl
import pyarrow as pa

from data import read_arrow, write_arrow

THREADS = pl.thread_pool_size()


def fastest(run, seconds, paths, reset=lambda: None):
    """Repeats `run` for about `seconds`, or a third of that once it has run three times."""
    times, began = [], time.perf_counter()
    while not times or time.perf_counter() - began < (seconds if len(times) < 3 else seconds / 3):
        result = None
        reset()
        if os.path.isfile(paths.get("output", "")):
            os.remove(paths["output"])
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return min(times), result


def with_views(table):
    """Text as string views, which pipeline-test and DataFusion compute on."""
    schema = pa.schema(it.with_type(pa.string_view()) if it.type == pa.string() else it for it in table.schema)
    return table.cast(schema)


def on_ours(program, workload, tables, paths, seconds, scratch):
    paths, result = dict(paths), scratch / "result.arrow"
    for name, table in tables.items():
        paths[name] = scratch / f"{name}.arrow"
        write_arrow(with_views(table), paths[name])
    command = [program, workload.pipeline, str(seconds), result, *(f"{name}={path}" for name, path in paths.items())]
    times = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return min(map(float, times)), None if workload.output else read_arrow(result)


def query_of(own, workload, paths):
    query = workload.sql if own is None else own
    return query.format(**paths) if paths and isinstance(query, str) else query


def on_duckdb(workload, tables, paths, seconds):
    if not (query := query_of(workload.duckdb, workload, paths)):
        return None
    with duckdb.connect(config={"threads": THREADS}) as database:
        database.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
        for name, table in tables.items():
            database.from_arrow(table).create(name)
            for column in (it.name for it in table.schema if pa.types.is_dictionary(it.type)):
                variants = tuple(table[column].chunk(0).dictionary.to_pylist())
                database.execute(f"alter table {name} alter {column} type enum{variants}")
        if callable(query):
            return fastest(lambda: query(database, **paths), seconds, paths)
        if workload.output:
            return fastest(lambda: database.execute(query), seconds, paths)
        # A table of its own is the quickest place for its result.
        run = lambda: database.execute(f"create temp table result as {query}")
        taken, _ = fastest(run, seconds, paths, lambda: database.execute("drop table if exists result"))
        return taken, database.table("result").to_arrow_table()


def on_polars(workload, tables, paths, seconds):
    if not workload.polars:
        return None
    frames = {name: pl.from_arrow(table).rechunk().lazy() for name, table in tables.items()}

    def run(engine):
        query = workload.polars(**frames, **paths)
        return None if query is None else query.collect(engine=engine)

    engines = ["streaming"] if workload.output else ["streaming", "in-memory"]
    return min((fastest(lambda: run(it), seconds, paths) for it in engines), key=lambda timed: timed[0])


def on_datafusion(workload, tables, paths, seconds):
    if not (query := query_of(workload.datafusion, workload, paths)):
        return None
    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(THREADS))
    for name, table in tables.items():
        batches = with_views(table).to_batches(max_chunksize=8192)
        share = -(-len(batches) // THREADS)
        context.register_record_batches(name, [batches[at : at + share] for at in range(0, len(batches), share)])
    run = (lambda: query(context, **paths)) if callable(query) else (lambda: context.sql(query).to_arrow_table())
    return fastest(run, seconds, paths)


PEERS = {
    "duckdb": (f"DuckDB {duckdb.__version__}", on_duckdb),
    "polars": (f"Polars {pl.__version__}", on_polars),
    "datafusion": (f"DataFusion {datafusion.__version__}", on_datafusion),
}
