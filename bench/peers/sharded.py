"""sharded.py EDGES LABELS CAP_MIB runs cluster_edges on shards, on two executors, with a cap on each process."""

import contextlib
import json
import os
import resource
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

# The cap counts address space, which these libraries would reserve and never use.
os.environ.update(ARROW_DEFAULT_MEMORY_POOL="system", MALLOC_ARENA_MAX="2", OPENBLAS_NUM_THREADS="1")

import pyspark
from pyspark.sql import SparkSession

from smoothcut.spark import cluster_edges

HEAP_MIB = 480
POLL_SECONDS = 0.2
# The JVM's other memory must also fit under the cap.
JAVA_OPTIONS = "-XX:+UseSerialGC -XX:ReservedCodeCacheSize=64m -Xss512k"


def record_peaks(peaks: dict[str, int]) -> None:
    """Keep the highest resident size, in bytes, of this process's descendants by program."""
    while True:
        pending = [os.getpid()]
        for process_id in pending:
            with contextlib.suppress(OSError, KeyError):  # it has ended
                directory = Path(f"/proc/{process_id}")
                status = dict(line.split(":", 1) for line in (directory / "status").read_text().splitlines())
                program = status["Name"].strip()
                peaks[program] = max(peaks.get(program, 0), 1024 * int(status["VmHWM"].split()[0]))
                for children in directory.glob("task/*/children"):
                    pending += map(int, children.read_text().split())
        time.sleep(POLL_SECONDS)


def start_spark(directory: Path) -> SparkSession:
    for name in "bin", "jars", "python":  # the workers write under SPARK_HOME
        (directory / name).symlink_to(Path(pyspark.__file__).parent / name)
    os.environ.update(
        SPARK_HOME=str(directory),
        SPARK_LOCAL_DIRS=str(directory),
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    builder = SparkSession.builder.master(f"local-cluster[2,1,{HEAP_MIB}]")
    for role in "driver", "executor":
        builder.config(f"spark.{role}.memory", f"{HEAP_MIB}m").config(f"spark.{role}.extraJavaOptions", JAVA_OPTIONS)
    return builder.config("spark.ui.showConsoleProgress", "false").getOrCreate()


def main() -> None:
    edges_path, labels_path, cap = sys.argv[1], sys.argv[2], int(sys.argv[3]) << 20
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    peaks: dict[str, int] = {}
    threading.Thread(target=record_peaks, args=(peaks,), daemon=True).start()
    with tempfile.TemporaryDirectory() as directory, start_spark(Path(directory)) as spark:
        edges = spark.read.parquet(edges_path)
        cluster_edges(edges.limit(10), "source", "target").count()  # starts the executors
        context = spark.sparkContext
        context.setJobDescription("measured")
        start = time.perf_counter()
        result = cluster_edges(edges, "source", "target", max_local_edges=0, progress=True)
        seconds = time.perf_counter() - start
        url = f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/stages?status=complete"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            stages = [stage for stage in json.load(response) if stage.get("description") == "measured"]
        result.write.mode("overwrite").parquet(labels_path)
    shuffled_bytes = sum(stage["shuffleWriteBytes"] for stage in stages)
    print(json.dumps({"seconds": seconds, "passes": len(stages), "shuffled_bytes": shuffled_bytes, "peak": peaks}))


main()
