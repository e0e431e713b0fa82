"""Clusters a Spark DataFrame of edges, also one that is too large for one machine."""

import math
import operator

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from ._arrays import Array
from ._functions import cluster_graph
from ._shards import cluster_shards
from ._tables import EdgeTable

__all__ = ["cluster_edges"]
# Spark would make a partition of each Arrow batch, and so a thousand files of ten million rows.
RESULT_PARTITION_ROWS = 250_000


def cluster_edges(
    edges: DataFrame,
    src: str = "src",
    dst: str = "dst",
    weight: str | None = None,
    *,
    resolution: float | None = None,
    seed: int = 0,
    max_local_edges: int = 10_000_000,
    max_coarse_edges: int = 4_000_000,
    shard_edges: int = 2_000_000,
    progress: bool = False,
) -> DataFrame:
    """Return a DataFrame with the columns id and cluster, and a row for each vertex.

    Args:
        edges: A row for each undirected edge. Repeated edges are summed.
        src: The column of one end: integers or strings.
        dst: The column of the other end.
        weight: The column of the weights, or None for an unweighted graph.
        resolution: Asks for the highest modularity at this resolution, in place of the model selection.
        seed: The seed of the random numbers.
        max_local_edges: Up to so many rows are collected, and clustered on the driver. 0 always uses shards.
        max_coarse_edges: The most edges of the contracted graph that the shards send to the driver.
        shard_edges: About how many edges a task holds.
        progress: Prints each step to sys.stderr.

    Raises:
        ValueError: A column is missing, an id is null, a weight is bad, or an argument is out of range.
        TypeError: edges is no DataFrame, or a column has another type.
    """
    for name, value, minimum in (
        ("seed", seed, 0),
        ("max_local_edges", max_local_edges, 0),
        ("max_coarse_edges", max_coarse_edges, 1),
        ("shard_edges", shard_edges, 1),
    ):
        if not minimum <= operator.index(value) < 2**62:
            raise ValueError(f"{name} must be at least {minimum} and less than 2**62, got {value}")
    if resolution is not None and not 0 < resolution < math.inf:
        raise ValueError(f"resolution must be positive and finite, got {resolution}")
    table = EdgeTable(edges, src, dst, weight)
    schema = f"id {table.id_type}, cluster int"
    if table.row_count == 0:
        return edges.sparkSession.createDataFrame([], schema)
    if table.row_count <= max_local_edges:
        result = cluster_graph(
            table.collect_rows().to_pandas(),
            source_column="sources",
            target_column="targets",
            weight_column="none" if weight is None else "weights",
            resolution=resolution,
            seed=seed,
            progress=progress,
        )
        ids, labels = pa.array(result.ids), result.labels.astype(np.int32)
    else:
        vertices, keyed_edges = table.collect_vertices()
        inputs: dict[str, Array] = {
            "keys": vertices["key"].to_numpy(),
            "edge_counts": vertices["edge_count"].to_numpy(),
            "max_weight": np.array([table.max_weight]),
            "resolution": np.array([resolution or 0], np.float64),
            "max_coarse_edges": np.array([max_coarse_edges], np.int64),
            "shard_edges": np.array([shard_edges], np.int64),
        }
        ids, labels = vertices["id"], cluster_shards(keyed_edges, inputs, seed, progress)
    clusters = edges.sparkSession.createDataFrame(pa.table({"id": ids, "cluster": labels}), schema)
    return clusters.coalesce(len(labels) // RESULT_PARTITION_ROWS + 1)
