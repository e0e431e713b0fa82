"""Cluster large sparse graphs with smooth vectors from algebraic multigrid.

    result = smoothcut.cluster_graph(graph)
    result.labels, result.k, result.modularity

Each function runs the smoothcut command that is installed with this package, and takes its flags as keyword
arguments. smoothcut.sklearn has scikit-learn estimators, smoothcut.scanpy clusters the cells of an AnnData, and
smoothcut.spark the edges of a Spark DataFrame.
"""

import importlib.metadata

from ._command import SmoothcutWarning
from ._functions import (
    build_knn_graph,
    cluster_graph,
    compare_methods,
    embed_graph,
    find_blocks,
    score_partition,
    tune_stages,
)
from ._results import Axis, Blocks, Clustering, Comparison, Embedding, Scores, Tuning

__version__ = importlib.metadata.version("smoothcut")
__all__ = [
    "Axis",
    "Blocks",
    "Clustering",
    "Comparison",
    "Embedding",
    "Scores",
    "SmoothcutWarning",
    "Tuning",
    "build_knn_graph",
    "cluster_graph",
    "compare_methods",
    "embed_graph",
    "find_blocks",
    "score_partition",
    "tune_stages",
]
