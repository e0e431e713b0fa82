"""cluster_edges on real Spark, with two executor processes on loopback."""

import itertools
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyspark
import pytest
from pyspark.sql import SparkSession
from sklearn.metrics import adjusted_rand_score

import smoothcut
from smoothcut import _shards
from smoothcut.spark import cluster_edges

SHARDED = {"max_local_edges": 0}


@pytest.fixture(scope="module")
def directory():
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@pytest.fixture(scope="module")
def spark(directory):
    home = directory / "spark"  # the workers write under SPARK_HOME
    home.mkdir()
    for name in "bin", "jars", "python":
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    (directory / "local").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(home))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_DIRS", str(directory / "local"))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        if not shutil.which("java"):
            patch.setenv("JAVA_HOME", f"{sys.base_prefix}/lib/jvm")
        session = (
            SparkSession.builder.master("local-cluster[2,1,1024]")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.shuffle.partitions", "2")
            .config("spark.sql.warehouse.dir", str(directory / "warehouse"))
            .config("spark.shuffle.io.maxRetries", "0")  # a killed executor does not come back
            .getOrCreate()
        )
        session.sparkContext.setLogLevel("OFF")
        yield session
        session.stop()


def collect_labels(result):
    return result.toPandas().set_index("id")["cluster"].sort_index()


def list_stored_data(spark, directory):
    """Return the cached datasets, and the files of shards, shuffles and tasks. Those of a count have a few bytes."""
    paths = [path for pattern in ("rdd_*", "shuffle_*.data") for path in (directory / "local").rglob(pattern)]
    paths += Path(spark.sparkContext._temp_dir).glob("*")
    return {*spark.sparkContext._jsc.getPersistentRDDs(), *(path for path in paths if path.stat().st_size > 500)}


def get_executor_process_id(spark):
    def find_grandparent(_):  # a Python worker is a child of the executor's daemon
        return int(Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1])

    return spark.sparkContext.parallelize([0], 1).map(find_grandparent).collect()[0]


@pytest.fixture(scope="module")
def planted(command, directory):
    """An LFR graph with text ids, fractional weights, repeated edges and loops, and its groups."""
    edges = command.read_table("generate", "lfr", "-n", 4000, "--shuffle", "--truth", directory / "truth.tsv")
    edges = pd.DataFrame({"src": edges.iloc[:, 0], "dst": edges.iloc[:, 1]})
    edges = pd.concat([edges, edges[::3], edges[::7], edges[::50].assign(dst=edges["src"][::50])]).map("é {}".format)
    edges["weight"] = np.random.default_rng(0).uniform(0.5, 1.5, len(edges))
    truth = pd.read_csv(directory / "truth.tsv", sep="\t", index_col=0).iloc[:, 0]
    return edges, truth.rename("é {}".format).sort_index()


@pytest.fixture(scope="module")
def planted_labels(spark, planted):
    return collect_labels(cluster_edges(spark.createDataFrame(planted[0]), weight="weight", **SHARDED))


@pytest.mark.filterwarnings("ignore:summed")
def test_shards_find_the_groups_and_leave_no_data(spark, directory, planted, planted_labels):
    edges, truth = planted
    expected = smoothcut.cluster_graph(edges).to_pandas().set_index("id")["cluster"].sort_index()
    assert planted_labels.index.equals(truth.index)
    assert adjusted_rand_score(truth, planted_labels) >= adjusted_rand_score(truth, expected) - 0.02 > 0.9
    assert not list_stored_data(spark, directory)


def test_an_error_leaves_no_data(spark, directory, monkeypatch):
    collect_outputs = _shards.SparkExecutor.collect_outputs

    def collect_and_fail(self, dataset, task):
        collect_outputs(self, dataset, task)
        assert list_stored_data(spark, directory)
        raise KeyboardInterrupt

    monkeypatch.setattr(_shards.SparkExecutor, "collect_outputs", collect_and_fail)
    with pytest.raises(KeyboardInterrupt):
        cluster_edges(spark.range(5000).selectExpr("id as src", "id * 7 % 5000 as dst"), **SHARDED)
    assert not list_stored_data(spark, directory)


def test_shards_take_any_integer_ids_and_zero_weights(spark):
    groups = [-(2**63), -5, 0, 2**53 + 1], [2**53, 7, 2**63 - 2, 2**63 - 1]
    rows = [(*pair, 2) for group in groups for pair in itertools.combinations(group, 2)] + [(0, 7, 1), (0, 99, 0)]
    result = cluster_edges(spark.createDataFrame(rows, "`a.b` long, B long, w int"), "a.b", "b", "w", **SHARDED)
    assert result.dtypes == [("id", "bigint"), ("cluster", "int")]
    assert dict(result.collect()) == {**dict.fromkeys(groups[0], 0), **dict.fromkeys(groups[1], 1), 99: 2}


def test_a_small_graph_gets_the_labels_of_the_command(spark, frame, expected):
    edges = spark.createDataFrame(frame.sample(frac=1, random_state=0))
    assert collect_labels(cluster_edges(edges, "source", "target", "weight")).tolist() == expected.tolist()


def test_a_small_graph_with_text_ids_does_not_depend_on_the_row_order(spark, frame):
    frame = frame[["source", "target"]].map("{:03}".format)
    first, second = (
        collect_labels(cluster_edges(spark.createDataFrame(rows), "source", "target")) for rows in (frame, frame[::-1])
    )
    assert first.index[7] == "007"
    assert first.equals(second)


def test_no_edges_give_no_rows(spark):
    assert cluster_edges(spark.createDataFrame([], "src int, dst int")).collect() == []


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1, null, 1", r"column 'dst' has a null id in 1 of 2 rows, such as \{'src': 1, 'dst': None"),
        *(
            (f"1, 2, {value}", "column 'w' has a weight that is null, negative, infinite or not a number in 1 of 2")
            for value in ("null", "-1", "double('nan')", "double('inf')")
        ),
    ],
)
def test_bad_rows_are_refused(spark, row, message):
    with pytest.raises(ValueError, match=message):
        cluster_edges(spark.sql(f"select * from values (0, 1, 1), ({row}) as t(src, dst, w)"), weight="w")


def test_bad_arguments_are_refused(spark):
    edges = spark.sql("select 1 as src, 2 as dst, 0.5d as x, '1,5' as text")
    with pytest.raises(ValueError, match="must have one column 'w'"):
        cluster_edges(edges, weight="w")
    with pytest.raises(ValueError, match="'text': '1,5'"):
        cluster_edges(edges, weight="text")
    with pytest.raises(TypeError, match="'x' must hold integers or strings, got double"):
        cluster_edges(edges, dst="x")
    with pytest.raises(TypeError, match="must be a Spark DataFrame"):
        cluster_edges(pd.DataFrame())
    with pytest.raises(ValueError, match="shard_edges must be at least 1"):
        cluster_edges(edges, shard_edges=0)


# Last, since the killed executor cannot remove its files.
def test_partitioning_and_a_killed_executor_change_nothing(spark, planted, planted_labels, monkeypatch):
    collect_outputs, killed_ids = _shards.SparkExecutor.collect_outputs, []

    def kill_executor_and_collect(self, dataset, task):
        if dataset == 2 and not killed_ids:  # the input's shards are stored, and will be needed again
            killed_ids.append(get_executor_process_id(spark))
            os.kill(killed_ids[0], signal.SIGKILL)
        return collect_outputs(self, dataset, task)

    monkeypatch.setattr(_shards.SparkExecutor, "collect_outputs", kill_executor_and_collect)
    edges = spark.createDataFrame(planted[0].sample(frac=1, random_state=1)).repartition(3)
    assert collect_labels(cluster_edges(edges, weight="weight", **SHARDED)).equals(planted_labels)
    assert killed_ids
