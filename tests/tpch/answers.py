"""Confirms that the expected rows in tests/src/tpch/mod.rs are DuckDB's answers, and prints those that are not.

    pip install duckdb && python3 tests/tpch/answers.py
"""

import datetime
import math
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

TESTS = Path(__file__).resolve().parent.parent
NET = "l_extendedprice * (1 - l_discount)"
QUERIES = {
    "pricing_summary": f"""
        SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum({NET}), sum({NET} * (1 + l_tax)),
            avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
        FROM lineitem WHERE l_shipdate <= DATE '1998-12-01' - 90 GROUP BY 1, 2 ORDER BY 1, 2""",
    "shipping_priority": f"""
        SELECT l_orderkey, sum({NET}), o_orderdate, o_shippriority
        FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
        WHERE c_mktsegment = 'BUILDING' AND o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'
        GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10""",
    "local_supplier_volume": f"""
        SELECT n_name, sum({NET})
        FROM lineitem JOIN orders ON l_orderkey = o_orderkey JOIN customer ON o_custkey = c_custkey
            JOIN supplier ON l_suppkey = s_suppkey AND c_nationkey = s_nationkey
            JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
        WHERE r_name = 'ASIA' AND year(o_orderdate) = 1994 GROUP BY 1 ORDER BY 2 DESC""",
    "revenue_change": """
        SELECT sum(l_extendedprice * l_discount) FROM lineitem
        WHERE year(l_shipdate) = 1994 AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
}


def load(database):
    with tempfile.TemporaryDirectory() as folder:
        command = ["cargo", "test", "-q", "-p", "tests", "--lib", "--", "--ignored", "--exact", "tpch::write_csv"]
        subprocess.run(command, cwd=TESTS, env={**os.environ, "TPCH_FOLDER": folder}, check=True)
        for path in Path(folder).iterdir():
            money = ["l_extendedprice", "l_discount", "l_tax"] if path.stem == "lineitem" else []
            database.read_csv(str(path), dtype={column: "DECIMAL(15, 2)" for column in money}).create(path.stem)


def cell(value):
    return f'"{value}"' if isinstance(value, (str, datetime.date)) else str(value)


def agrees(written, value):
    # The last digit of a float depends on the platform.
    return math.isclose(float(written), value, rel_tol=1e-15) if isinstance(value, float) else written == cell(value)


def main():
    database = duckdb.connect()
    load(database)
    source = (TESTS / "src/tpch/mod.rs").read_text()
    wrong = 0
    for name, query in QUERIES.items():
        answer = database.sql(query).fetchall()
        table = re.search(rf"expect {name}\(.*?== \[(.*?)\]", source, re.DOTALL)[1]
        written = [re.split(r",\s*", row) for row in re.findall(r"\((.*)\)", table)[1:]]
        same_shape = list(map(len, written)) == list(map(len, answer))
        if same_shape and all(all(map(agrees, cells, row)) for cells, row in zip(written, answer)):
            print(f"{name}: confirmed by DuckDB {duckdb.__version__}")
        else:
            wrong += 1
            print(f"{name}: DuckDB gives", *(f"    ({', '.join(map(cell, row))})," for row in answer), sep="\n")
    return wrong


if __name__ == "__main__":
    sys.exit(main())
