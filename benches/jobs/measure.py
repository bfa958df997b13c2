"""Times the web-log job beside its peers and prints Markdown: measure.py JOB FOLDER [ROWS [RUNS]]. Linux only.

It imports no library, since a child's peak memory starts at its parent's.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
PEERS = {"duckdb": "DuckDB", "polars": "Polars", "datafusion": "DataFusion"}
NOW, DAYS, START = "2027-01-31", "30", "2027-01-01 00:00:00"
BYTES_PER_ROW = 300
# The memory test pipes the file this many times over.
REPEATS = 10


def run(command, piped=()):
    """The lines that `command` prints, its seconds and its peak memory in MB. The files `piped` are its input."""
    began = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with child.stdin:
        for path in piped:
            with open(path, "rb") as file:
                shutil.copyfileobj(file, child.stdin)
    lines = child.stdout.read().decode().splitlines()
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return lines, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def counts(lines, times=1):
    return sorted((browser, int(us) * times, int(other) * times) for browser, us, other in (it.split(",") for it in lines))


def check(who, found, expected):
    if not found or found != expected:
        sys.exit(f"{who} gave {found}, but the job on the TSV file gave {expected}")


def measure(job, folder, rows, runs):
    tsv, parquet = f"{folder}/hits.tsv", f"{folder}/hits.parquet"
    subprocess.run([sys.executable, HERE / "generate.py", str(rows), tsv, parquet], check=True)
    ours = [job, "run", "--now", NOW, "--days", DAYS, "--no-header", "--hits"]
    answer = run([*ours, tsv])[0][1:]
    titles, table = {}, []
    for label, path in [("TSV", tsv), ("Parquet", parquet)]:
        samples = {name: [] for name in ["ours", *PEERS]}
        for _ in range(runs):
            for name, taken in samples.items():
                command = [*ours, path] if name == "ours" else [sys.executable, HERE / "peers.py", name, path, START]
                (first, *lines), seconds, peak = run(command)
                check(f"{name} on {label}", counts(lines), counts(answer))
                if name != "ours":
                    version, seconds = first.split()
                    titles[name] = f"{PEERS[name]} {version}"
                taken.append((float(seconds), peak))
        medians = [statistics.median(seconds for seconds, _ in taken) for taken in samples.values()]
        times = [f"{medians[0]:.2f} s"] + [f"{it:.2f} s ({it / medians[0]:.2f}x)" for it in medians[1:]]
        table.append([f"{label}, {rows:,} rows, {os.path.getsize(path) / 1e6:,.0f} MB", *times])
        table.append(["its peak memory"] + [f"{max(peak for _, peak in taken):.0f} MB" for taken in samples.values()])

    lines, seconds, peak = run([*ours, "-", "--format", "tsv"], [tsv] * REPEATS)
    check("the job on a pipe", counts(lines[1:]), counts(answer, REPEATS))
    for cells in [["", "pipeline-test", *titles.values()], ["---"] + ["--:"] * (1 + len(PEERS)), *table]:
        print("|", " | ".join(cells), "|")
    print(f"\n{rows * REPEATS:,} rows of TSV on standard input: {seconds:.1f} s, with a peak memory of {peak:.0f} MB.")


def main(job, parent, rows=10_000_000, runs=3):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.makedirs(parent, exist_ok=True)
    if shutil.disk_usage(parent).free < int(rows) * BYTES_PER_ROW:
        sys.exit(f"{parent} needs {int(rows) * BYTES_PER_ROW / 1e9:.1f} GB free")
    with tempfile.TemporaryDirectory(prefix="jobs-", dir=parent) as folder:
        measure(job, folder, int(rows), int(runs))


main(*sys.argv[1:])
