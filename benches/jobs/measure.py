"""Measures the web-log job as a whole process and prints Markdown: measure.py JOB FOLDER [ROWS]. Linux only.

It imports no library, since a child's peak memory starts at its parent's. `steps` times the same report beside the
peers, on the same files, and checks its result.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

STEPS = Path(__file__).resolve().parent.parent / "steps"
MAKE_LOG = """
import sys, pathlib, data
from families.weblog import LOGS
print(LOGS[sys.argv[1]](data.Data(pathlib.Path(sys.argv[2]), int(sys.argv[3]))))
"""
# The last run pipes the file this many times over.
REPEATS = 10


def run(command, piped=()):
    """The counts that `command` prints, its seconds and its peak memory in MB. The files `piped` are its input."""
    began = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with child.stdin:
        for path in piped:
            with open(path, "rb") as file:
                shutil.copyfileobj(file, child.stdin)
    _, *lines = child.stdout.read().decode().splitlines()
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    counts = sorted((browser, int(us), int(other)) for browser, us, other in (it.split(",") for it in lines))
    return counts, time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def main(job, folder, rows=os.environ.get("BENCH_ROWS", "1e7")):
    rows = str(int(float(rows)))
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    make = lambda name: [sys.executable, "-c", MAKE_LOG, name, Path(folder).resolve(), rows]
    tsv, parquet = (subprocess.check_output(make(name), cwd=STEPS, text=True).strip() for name in ["TSV", "Parquet"])
    command = [job, "run", "--now", "2027-01-31", "--days", "30", "--no-header", "--hits"]
    answer = run([*command, tsv])[0]
    print("| Input | Rows | Time | Peak memory |\n| --- | --: | --: | --: |")
    for label, arguments, piped in [
        (f"TSV, {os.path.getsize(tsv) / 1e6:,.0f} MB", [tsv], []),
        (f"Parquet, {os.path.getsize(parquet) / 1e6:,.0f} MB", [parquet], []),
        ("TSV on standard input", ["-", "--format", "tsv"], [tsv] * REPEATS),
    ]:
        times = len(piped) or 1
        counts, seconds, peak = run([*command, *arguments], piped)
        if not counts or counts != [(browser, us * times, other * times) for browser, us, other in answer]:
            sys.exit(f"{label} gave {counts}, but the TSV file gave {answer}")
        print(f"| {label} | {int(rows) * times:,} | {seconds:.2f} s | {peak:.0f} MB |")


main(*sys.argv[1:])
