"""Times workloads on pipeline-test, DuckDB, Polars and DataFusion, and prints a Markdown table. Linux only."""

import argparse
import importlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# Before any engine starts its threads.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

from data import Data
from engines import PEERS, on_ours
from results import check_equal, frame_of

BENCHES = Path(__file__).resolve().parent.parent
ROWS = os.environ.get("BENCH_ROWS", "1e7")
FAMILIES = sorted(path.stem for path in (BENCHES / "steps/families").glob("*.py"))


def options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*", help="regular expressions, to find in `family/workload name`")
    parser.add_argument("--rows", type=lambda text: int(float(text)), default=ROWS, help="such as 10 or 1e6")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="none, to time ours alone")
    parser.add_argument("--seconds", type=float, default=0.3, help="how long each engine repeats a workload")
    parser.add_argument("--data", type=Path, default=os.environ.get("BENCH_DATA", BENCHES / "target/data"))
    parser.add_argument("--program", type=Path, help="a build of subjects/workloads, in place of a new one")
    parser.add_argument("--verbose", action="store_true", help="say how long each workload took, with its checks")
    return parser.parse_args()


def built():
    subject = BENCHES / "subjects/workloads"
    target = Path(os.environ.get("CARGO_TARGET_DIR", BENCHES / "target/workloads")).resolve()
    if not (subject / "Cargo.lock").exists():
        shutil.copy(BENCHES.parent / "Cargo.lock", subject)
    subprocess.run(["cargo", "build", "--release", "--target-dir", target], cwd=subject, check=True)
    return target / "release/workloads"


def measure(workload, chosen, scratch):
    """The seconds of ours, and of each peer or None. It exits if a result differs."""
    data = Data(chosen.data, chosen.rows).shrunk(workload.shrink)
    tables = {name: data.table(source) for name, source in workload.tables.items()}
    files = {name: str(make(data)) for name, make in workload.files.items()}

    def run(who, engine):
        paths = files | ({"output": str(scratch / f"{who}-{workload.output}")} if workload.output else {})
        if not (timed := engine(workload, tables, paths, chosen.seconds)):
            return None, None
        result = workload.read_output(paths["output"]) if workload.output else timed[1]
        return timed[0], workload.normalise(frame_of(result))

    ours, expected = run("ours", lambda *arguments: on_ours(chosen.program, *arguments, scratch))
    times = []
    for peer in chosen.peers:
        seconds, found = run(peer, PEERS[peer][1])
        times.append(seconds)
        try:
            if seconds is not None:
                check_equal(expected, found, workload.order)
        except AssertionError as difference:
            sys.exit(f"{workload.name}: {peer} differs from pipeline-test: {difference}")
    return ours, times


def shown(seconds):
    if seconds is None:
        return ""
    return f"{seconds * 1e3:,.0f} ms" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    chosen = options()
    workloads = [
        workload
        for family in FAMILIES
        for workload in importlib.import_module(f"families.{family}").WORKLOADS
        if any(re.search(pattern, f"{family}/{workload.name}") for pattern in chosen.filters or [""])
    ]
    if not workloads:
        sys.exit(f"no workload matches; the families are {', '.join(FAMILIES)}")
    chosen.program = chosen.program or built()
    chosen.data.mkdir(parents=True, exist_ok=True)
    print_row("Workload", "pipeline-test", *(PEERS[peer][0] for peer in chosen.peers), "Best peer / ours", "Target")
    print_row("---", *["--:"] * (len(chosen.peers) + 3))
    for workload in workloads:
        began = time.perf_counter()
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=chosen.data) as scratch:
            ours, times = measure(workload, chosen, Path(scratch))
        best = min(filter(None, times), default=None)
        ratio = f"{best / ours:.2f}x" if best else ""
        target = f"{workload.target:g}x" + (" **missed**" if best and best / ours < workload.target else "")
        name = workload.name + (f" (1/{workload.shrink} of the rows)" if workload.shrink > 1 else "")
        print_row(name, shown(ours), *map(shown, times), ratio, target)
        if chosen.verbose:
            print(f"{time.perf_counter() - began:.1f} s for {workload.name}", file=sys.stderr)


main()
