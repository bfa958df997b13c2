"""Loads visits into a table that is partitioned by day, and runs a query for one day on it."""

import os
import sys
from datetime import date
from pathlib import Path

from pyspark.sql import SparkSession

query, day, visits, output = sys.argv[1:]

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.local.dir", os.getcwd())
    .config("spark.sql.shuffle.partitions", "2")
    .config("spark.sql.session.timeZone", "UTC")
    .getOrCreate()
)
spark.read.parquet(visits).write.partitionBy("day").saveAsTable("visits")
spark.sql(Path(query).read_text(), args={"day": date.fromisoformat(day)}).write.parquet(output)
spark.stop()
