"""Times whole jobs on each engine and prints Markdown: engines.py JOBS FOLDER [ROWS]. Linux only.

JOBS is the binary of `job/e2e-cluster`. Like `measure.py`, it imports no library.
"""

import contextlib
import filecmp
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STEPS = Path(__file__).resolve().parent.parent / "steps"
MAKE_INPUTS = """
import sys, pathlib, data, duckdb, pyarrow.parquet
from families import tpch, weblog
made = data.Data(pathlib.Path(sys.argv[1]), int(sys.argv[2]))
print(weblog.LOGS["Parquet"](made))
for name in ["items", "orders", "customers"]:
    print(made.file(f"{name}.parquet", lambda path: pyarrow.parquet.write_table(tpch.generated(made, name), path, 1 << 17)))
duckdb.sql("SET enable_progress_bar = false")
cells = "i AS id, (hash(i) % 20)::BIGINT AS shop, (hash(-i) % 1000)::BIGINT AS units, sha256(i::TEXT) AS note"
print(made.file("sales.csv", lambda path: duckdb.sql(f"SELECT {cells} FROM range({made.rows}) t(i)").write_csv(str(path))))
"""
RUNS = 3
SMALL = ["--memory", "128M"]


def jobs(log, items, orders, customers, sales):
    tables = ["--items", items, "--orders", orders, "--customers", customers]
    return [
        ("Web-log report", "report", ["--hits", log, "--now", "2027-01-31", "--days", "30"]),
        ("TPC-H Q1", "pricing_summary", ["--items", items, "--until", "1998-09-02"]),
        ("TPC-H Q3", "shipping_priority", [*tables, "--wanted", "BUILDING", "--day", "1995-03-15"]),
        ("Sort", "sorted", ["--sales", sales]),
        ("A group for each row", "by_note", ["--sales", sales]),
        ("Join of a table with itself", "paired", ["--sales", sales]),
    ]


@contextlib.contextmanager
def cluster(binary):
    """The options for a scheduler with two executors of one core."""
    servers = []

    def start(*words):
        servers.append(subprocess.Popen([binary, *words], stdout=subprocess.PIPE, text=True))
        return servers[-1].stdout.readline().split()[1]

    try:
        address = start("scheduler", "--bind", "127.0.0.1:0")
        for _ in range(2):
            start("executor", "--scheduler", address, "--cores", "1", "--memory", "1G")
        yield ["--cluster", address]
    finally:
        for server in reversed(servers):
            server.terminate()
            server.wait()


def run(command):
    """Its seconds, and its peak memory in MiB."""
    began = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def row(binary, arguments, scratch):
    with cluster(binary) as remote:
        local = ["--engine", "datafusion"]
        for options in [[], local, local + SMALL, remote]:
            output = scratch / ("found.csv" if options else "embedded.csv")
            times, peaks = zip(*(run([binary, "run", *arguments, *options, "-o", output]) for _ in range(RUNS)))
            if output.stat().st_size < 40 or not filecmp.cmp(output, scratch / "embedded.csv", shallow=False):
                sys.exit(f"{arguments} with {options} gave no rows, or other rows than embedded")
            yield f"{min(times):.2f} s" + ("" if options is remote else f", {max(peaks):,.0f} MiB")


def main(binary, folder, rows=os.environ.get("BENCH_ROWS", "1e7")):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    make = [sys.executable, "-c", MAKE_INPUTS, Path(folder).resolve(), str(int(float(rows)))]
    inputs = subprocess.check_output(make, cwd=STEPS, text=True).splitlines()
    print(f"| Job | Embedded | DataFusion | With `{' '.join(SMALL)}` | Two executors |\n| --- | --: | --: | --: | --: |")
    for label, program, arguments in jobs(*inputs):
        os.environ["PROGRAM"] = program
        with tempfile.TemporaryDirectory() as scratch:
            print(f"| {label} | {' | '.join(row(binary, arguments, Path(scratch)))} |", flush=True)


main(*sys.argv[1:])
