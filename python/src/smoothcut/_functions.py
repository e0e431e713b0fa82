"""A function for each command."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Unpack, cast

import numpy as np
import scipy.sparse

from ._arrays import ArrayFile
from ._command import Invocation, format_path
from ._graphs import FilePath, Graph, Points, write_matrix
from ._inputs import GraphInputs
from ._names import NameTable
from ._options import (
    BlocksOptions,
    ClusterOptions,
    CompareOptions,
    EmbedOptions,
    KnnOptions,
    Labels,
    ScoreOptions,
    TuneOptions,
    collect_options,
)
from ._results import Axis, Blocks, Clustering, Comparison, Embedding, Scores, Tuning


def cluster_graph(graph: Graph, k: int | None = None, **options: Unpack[ClusterOptions]) -> Clustering:
    """Give every vertex a cluster, as `smoothcut cluster` does.

    Args:
        graph: A path, a SciPy sparse matrix, a NumPy array, a networkx or igraph graph, or a data frame of edges.
        k: The exact number of clusters. By default it is found.
        **options: The command's flags, such as seed=0, resolution=2, levels="auto", confidence=True, min_size=10 or
            directed=True. truth, initial_labels and fixed_labels take labels as score_partition does, embedding
            also takes an array with a row for each vertex, and vertex_table also a data frame.
            progress=True prints the command's messages to sys.stderr.

    Raises:
        ValueError: The command refused the input or an option.
    """
    flags = collect_options(ClusterOptions, options, clusters=k)
    with Invocation("cluster") as invocation:
        inputs = GraphInputs(invocation, graph, flags)
        if flags.get("embedding") is not None:
            flags["embedding"] = write_matrix(invocation, "embedding", cast("Points", flags["embedding"]))
        summary, arrays = invocation.run_for_arrays(inputs.paths, flags)
    names = inputs.labels.decode_names(arrays.get_names("cluster_names"))
    result = Clustering(
        ids=inputs.ids.decode_names(arrays.get_names("ids")),
        labels=names[arrays.get_numbers("cluster", np.int32)],
        level_labels=[],
        **json.loads(summary),
    )
    result.level_labels = [arrays.get_numbers(f"level_{index + 1}", np.int32) for index in range(len(result.levels))]
    if "confidence" in arrays:
        result.confidence = arrays.get_numbers("confidence", np.float64)
        # The index -1 selects the appended value.
        names = np.append(names, np.array([None if names.dtype == object else -1]))
        result.second_cluster = names[arrays.get_numbers("second_cluster", np.int32)]
    return result


def embed_graph(graph: Graph, dimensions: int | None = None, **options: Unpack[EmbedOptions]) -> Embedding:
    """Give every vertex coordinates, as `smoothcut embed` does.

    Args:
        graph: As for cluster_graph.
        dimensions: The number of coordinates. By default the method chooses.
        **options: The command's flags. embedding="eigen" gives converged eigenvectors of L x = λ D x.
    """
    flags = collect_options(EmbedOptions, options, dimensions=dimensions)
    with Invocation("embed") as invocation:
        inputs = GraphInputs(invocation, graph, flags)
        summary, arrays = invocation.run_for_arrays(inputs.paths, flags)
    ids = inputs.ids.decode_names(arrays.get_names("ids"))
    coordinates = arrays.get_numbers("coordinates", np.float64).reshape(len(ids), -1)
    return Embedding(ids=ids, coordinates=coordinates, **json.loads(summary))


def build_knn_graph(
    points: Points, neighbors: int | None = None, **options: Unpack[KnnOptions]
) -> "scipy.sparse.csr_array[np.float64]":
    """Link each point to its nearest neighbors, as `smoothcut knn` does, and return the symmetric matrix of weights.

    Args:
        points: A path, or a dense array, sparse matrix or numeric data frame with a row for each point.
        neighbors: The neighbors of each point, 10 by default.
        **options: The command's flags, such as metric="cosine" or standardize="never".
    """
    flags = collect_options(KnnOptions, options, neighbors=neighbors)
    with Invocation("knn") as invocation:
        _, arrays = invocation.run_for_arrays([write_matrix(invocation, "points", points)], flags)
    offsets = np.append(0, arrays.get_numbers("row_lengths", np.int32).cumsum(dtype=np.int64))
    indices = arrays.get_numbers("indices", np.int32)
    weights = arrays.get_numbers("weights", np.float64)
    if len(weights) == 0:  # all are 1
        weights = np.ones(len(indices))
    # The class csr_matrix narrows the offsets to 32 bits where they fit, which scikit-learn requires.
    return scipy.sparse.csr_array(scipy.sparse.csr_matrix((weights, indices, offsets), shape=(len(offsets) - 1,) * 2))


def compare_methods(
    graph: Graph,
    partitions: Mapping[str, Labels] | Sequence[FilePath] = (),
    k: int | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """Run and score many methods side by side, as `smoothcut compare` does.

    Args:
        graph: As for cluster_graph.
        partitions: Further rows from other tools: a mapping from names to labels, or paths.
        k: The exact number of clusters, except in the baselines and partitions.
        **options: The command's flags, with sequences for its lists. embedding may also map names to methods or to
            arrays of coordinates, as in {"amg": "amg", "node2vec": vectors}.
    """
    flags = collect_options(CompareOptions, options, clusters=k)
    if not isinstance(partitions, Mapping):
        if isinstance(partitions, str) or not all(isinstance(path, str | os.PathLike) for path in partitions):
            raise TypeError("partitions must be a mapping from names to labels, or a sequence of paths")
        partitions = {os.fspath(path): path for path in partitions}
    with Invocation("compare") as invocation:
        inputs = GraphInputs(invocation, graph, flags)
        file_names = {}
        for index, (name, labels) in enumerate(partitions.items()):
            file_names[format_path(inputs.add_partition(f"partition_{index}", labels))] = str(name)
        if isinstance(embeddings := flags.get("embedding"), Mapping):
            paths = [write_matrix(invocation, f"embedding_{index}", x) for index, x in enumerate(embeddings.values())]
            file_names |= {format_path(path): str(name) for path, name in zip(paths, embeddings, strict=True)}
            flags["embedding"] = paths
        summary, arrays = invocation.run_for_arrays(inputs.paths, flags | {"file_names": json.dumps(file_names)})
    return Comparison(
        ids=inputs.ids.decode_names(arrays.get_names("ids")),
        partitions={
            str(name): arrays.get_numbers(f"partition_{index}", np.int32)
            for index, name in enumerate(arrays.get_names("methods"))
        },
        **json.loads(summary),
    )


def tune_stages(graph: Graph, k: int | None = None, **options: Unpack[TuneOptions]) -> Tuning:
    """Score the clusters after each bootstrap stage, as `smoothcut tune` does.

    Args:
        graph: As for cluster_graph.
        k: The exact number of clusters. By default it is found at each stage.
        **options: The command's flags. resolution=[0.5, 1, 2] gives a row for each resolution instead.
    """
    flags = collect_options(TuneOptions, options, clusters=k)
    with Invocation("tune") as invocation:
        inputs = GraphInputs(invocation, graph, flags)
        return Tuning(**json.loads(invocation.run(inputs.paths, flags)))


def score_partition(graph: "Graph | None", partition: Labels, **options: Unpack[ScoreOptions]) -> Scores:
    """Score a partition from any tool, as `smoothcut score` does.

    Args:
        graph: As for cluster_graph, or None to compare partition with the option truth alone.
        partition: A path; a mapping, pandas Series or Clustering, which is joined by id; or a sequence or array in
            vertex order. Labels are any hashable values, and None and NaN are missing.
        **options: The command's flags, such as truth=labels or resolution=2.
    """
    flags = collect_options(ScoreOptions, options)
    with Invocation("score") as invocation:
        inputs = GraphInputs(invocation, graph, flags)
        inputs.add_partition("partition", partition)
        return Scores(**json.loads(invocation.run(inputs.paths, flags)))


def find_blocks(matrix: Graph, **options: Unpack[BlocksOptions]) -> Blocks:
    """Cluster the rows and the columns of a matrix, as `smoothcut blocks` does.

    Args:
        matrix: As the graph of cluster_graph, but it may be signed, unsymmetric or rectangular.
        **options: The command's flags, such as embedding="eigen".
    """
    flags = collect_options(BlocksOptions, options)
    with Invocation("blocks") as invocation:
        inputs = GraphInputs(invocation, matrix, flags)
        summary, arrays = invocation.run_for_arrays(inputs.paths, flags)
    rows, cols = (read_axis(arrays, name, inputs.ids) for name in ("row", "col"))
    return Blocks(rows=rows, cols=cols, **json.loads(summary))


def read_axis(arrays: ArrayFile, name: str, ids: NameTable) -> Axis:
    return Axis(
        ids=ids.decode_names(arrays.get_names(f"{name}_ids")),
        labels=arrays.get_numbers(f"{name}_labels", np.int32),
        positions=arrays.get_numbers(f"{name}_positions", np.int32),
        blocks=arrays.get_numbers(f"{name}_blocks", np.int32),
        scales=arrays.get_numbers(f"{name}_scales", np.float64),
    )
