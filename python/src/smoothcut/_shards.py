"""Serves the requests of `smoothcut shard driver` on Spark: it stores the shards, and runs tasks on them."""

import contextlib
import functools
import os
import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias, TypeVar, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark import RDD, Broadcast, StorageLevel, TaskContext
from pyspark.sql import DataFrame

from . import __version__
from ._arrays import Array, decode_arrays, encode_arrays
from ._pipes import ShardProcess

INPUT_DATASET = 0
# So many rows make a record, whose messages are then large enough to hide Spark's cost for each.
RECORD_ROWS = 1 << 18
# The shards of a partition share one copy of the task, which has the state of all vertices.
PARTITIONS_PER_CORE = 2

# A shard, or a message for it, with the shard's index.
Shard: TypeAlias = tuple[int, bytes]
Item = TypeVar("Item")


@contextlib.contextmanager
def start_worker(task: Broadcast[bytes], version: str) -> Iterator[ShardProcess]:
    """Run the command on an executor. version is the driver's."""
    if version != __version__:
        raise RuntimeError(f"the driver has smoothcut {version}, but an executor has {__version__}")
    with ShardProcess("worker", f"--threads={cast('TaskContext', TaskContext.get()).cpus()}") as worker:
        worker.send_messages([task.value])
        yield worker


def spool_items(items: Iterable[Item]) -> Iterator[Item]:
    """Yield the items only once all are computed, from an unnamed file.

    Spark's socket to a Python worker can stall for minutes if its buffers are full in both directions.
    """
    with tempfile.TemporaryFile(dir=os.environ["SPARK_LOCAL_DIRS"].split(",")[0]) as file:
        item_count = 0
        for item in items:
            pickle.dump(item, file)
            item_count += 1
        file.seek(0)
        for _ in range(item_count):
            yield pickle.load(file)


def encode_edges(batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    """Join the batches to records of about RECORD_ROWS."""
    iterator = iter(batches)
    for first in iterator:
        group, row_count = [first], len(first)
        while row_count < RECORD_ROWS and (batch := next(iterator, None)) is not None:
            group.append(batch)
            row_count += len(batch)
        table = pa.Table.from_batches(group)
        yield encode_arrays({name: table[name].to_numpy() for name in table.column_names})


def scatter_edges(task: Broadcast[bytes], version: str, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    with start_worker(task, version) as worker:
        for messages in spool_items(worker.exchange_messages([record]) for record in encode_edges(batches)):
            yield pa.record_batch({"shard": range(len(messages)), "message": messages})


def map_shards(task: Broadcast[bytes], version: str, shards: Iterable[Shard]) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the index and the outputs of each shard."""
    with start_worker(task, version) as worker:
        yield from spool_items((index, worker.exchange_messages([shard])) for index, shard in shards)


def build_shard(task: Broadcast[bytes], version: str, messages: Iterable[Shard]) -> Iterator[Shard]:
    indices, inputs = zip(*messages, strict=True)
    with start_worker(task, version) as worker:
        yield indices[0], worker.exchange_messages(inputs)[0]


class SparkExecutor:
    """The datasets of one run. It registers in cleanup how to release each."""

    def __init__(self, edges: DataFrame, cleanup: contextlib.ExitStack) -> None:
        self._edges, self._cleanup = edges, cleanup
        self._context = edges.sparkSession.sparkContext
        self._datasets: dict[int, RDD[Shard]] = {}

    def collect_outputs(self, dataset: int, task: bytes) -> list[bytes]:
        with contextlib.ExitStack() as cleanup:
            outputs = self._map_dataset(dataset, self._broadcast_task(task, cleanup)).collect()
            return [output for _, (output,) in sorted(outputs)]

    def shuffle_shards(self, source: int, target: int, shard_count: int, scatter: bytes, build: bytes) -> None:
        # Spark may compute a lost shard again, so these tasks are kept to the end.
        scatter_task, build_task = (self._broadcast_task(task, self._cleanup) for task in (scatter, build))
        messages: RDD[Shard]
        if source == INPUT_DATASET:
            function = functools.partial(scatter_edges, scatter_task, __version__)
            rows = self._edges.mapInArrow(function, "shard long, message binary").rdd
            messages = rows.map(lambda row: row[:]).mapPartitions(spool_items)
        else:
            messages = self._map_dataset(source, scatter_task).flatMap(lambda outputs: enumerate(outputs[1]))
        grouped = messages.partitionBy(shard_count, int)
        shards = grouped.mapPartitions(functools.partial(build_shard, build_task, __version__))
        self._datasets[target] = shards.persist(StorageLevel.DISK_ONLY)
        self._cleanup.callback(grouped.cleanShuffleDependencies, blocking=True)
        self._cleanup.callback(shards.unpersist, blocking=True)

    def _map_dataset(self, dataset: int, task: Broadcast[bytes]) -> "RDD[tuple[int, list[bytes]]]":
        shards = self._datasets[dataset].coalesce(PARTITIONS_PER_CORE * self._context.defaultParallelism)
        return shards.mapPartitions(functools.partial(map_shards, task, __version__))

    def _broadcast_task(self, task: bytes, cleanup: contextlib.ExitStack) -> Broadcast[bytes]:
        broadcast = self._context.broadcast(task)
        cleanup.callback(broadcast.destroy, blocking=True)
        return broadcast


def cluster_shards(edges: DataFrame, inputs: Mapping[str, Array], seed: int, progress: bool) -> NDArray[np.int32]:
    """Return the label of each key in inputs. edges has the columns sources, targets and perhaps weights."""
    with contextlib.ExitStack() as cleanup, ShardProcess("driver", f"--seed={seed}") as driver:
        executor = SparkExecutor(edges, cleanup)
        driver.send_messages([encode_arrays(inputs)])
        while True:
            request, *files = driver.receive_messages()
            match decode_arrays(request).get_names("request"):
                case ["map", dataset]:
                    driver.send_messages(executor.collect_outputs(int(dataset), *files))
                case ["shuffle", source, target, shard_count]:
                    executor.shuffle_shards(int(source), int(target), int(shard_count), *files)
                case ["progress", message] if progress:
                    print(message, file=sys.stderr, flush=True)
                case ["result"]:
                    return decode_arrays(*files).get_numbers("labels", np.int32)
