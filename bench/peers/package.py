"""Times the Python package and its peers, from data in memory to labels, without imports.

package.py karate: the median call on the karate club's networkx graph.
package.py matrix PATH: cluster_graph on a Matrix Market file's matrix, as CSR.
package.py points KIND SOLVER: SpectralClustering; SOLVER is smoothcut or one of scikit-learn's.
package.py generate-cells PATH: writes an AnnData with the graph of scanpy.pp.neighbors.
package.py cells PATH METHOD: METHOD is smoothcut, or the n_iterations of scanpy.tl.leiden.
"""

import json
import os
import statistics
import sys
import time
import timeit
from collections.abc import Callable

import numpy as np
import scipy.io
import scipy.sparse
import sklearn.cluster
import sklearn.datasets
import sklearn.metrics
from numpy.typing import ArrayLike

import smoothcut.sklearn

KARATE_CALL_COUNT = 50
POINT_COUNT = 100_000
CELL_COUNT, LINEAGE_COUNT, TYPES_PER_LINEAGE, COMPONENT_COUNT = 200_000, 6, 4, 50


def measure_clustering(compute_labels: Callable[[], ArrayLike], classes: ArrayLike) -> dict[str, float]:
    start = time.perf_counter()
    labels = compute_labels()
    seconds = time.perf_counter() - start
    return {
        "seconds": seconds,
        "ari": sklearn.metrics.adjusted_rand_score(classes, labels),
        "k": len(np.unique(labels)),
    }


def measure_karate() -> dict[str, float]:
    import networkx

    graph = networkx.karate_club_graph()
    durations = timeit.repeat(lambda: smoothcut.cluster_graph(graph), number=1, repeat=KARATE_CALL_COUNT)
    return {"seconds": statistics.median(durations)}


def measure_matrix(path: str) -> dict[str, float]:
    matrix = scipy.sparse.csr_array(scipy.io.mmread(path))
    return {"seconds": timeit.timeit(lambda: smoothcut.cluster_graph(matrix), number=1)}


def measure_points(kind: str, solver: str) -> dict[str, float]:
    if kind == "moons":
        points, classes = sklearn.datasets.make_moons(POINT_COUNT, noise=0.1, random_state=1)
    else:  # the groups overlap, so that the graph is connected
        dimension = int(kind.removeprefix("blobs-").removesuffix("d"))
        spread = 0.9 * dimension**0.5
        points, classes = sklearn.datasets.make_blobs(
            POINT_COUNT, dimension, centers=10, cluster_std=spread, random_state=1
        )
    module = smoothcut.sklearn if solver == "smoothcut" else sklearn.cluster
    estimator = module.SpectralClustering(
        classes.max() + 1, affinity="nearest_neighbors", eigen_solver=solver, n_jobs=-1, random_state=0
    )
    return measure_clustering(lambda: estimator.fit_predict(points), classes)


def generate_cells(path: str) -> dict[str, float]:
    """Draws principal components: types of unequal size within lineages, each stretched along its own gradient."""
    import scanpy

    rng, type_count = np.random.default_rng(1), LINEAGE_COUNT * TYPES_PER_LINEAGE
    types = rng.choice(type_count, CELL_COUNT, p=rng.dirichlet(np.full(type_count, 2.0)))
    lineages = rng.normal(0, 1.5, (LINEAGE_COUNT, COMPONENT_COUNT)).repeat(TYPES_PER_LINEAGE, axis=0)
    centers, gradients = lineages + rng.normal(0, 0.6, lineages.shape), rng.normal(0, 0.2, lineages.shape)
    components = rng.normal(centers[types] + rng.normal(size=(CELL_COUNT, 1)) * gradients[types])
    adata = scanpy.AnnData(components.astype(np.float32), obs={"type": types})
    scanpy.pp.neighbors(adata, use_rep="X")
    adata.write_h5ad(path + ".partial")
    os.rename(path + ".partial", path)
    return {}


def measure_cells(path: str, method: str) -> dict[str, float]:
    import scanpy

    from smoothcut.scanpy import cluster_cells

    adata = scanpy.read_h5ad(path)

    def compute_labels() -> ArrayLike:
        if method == "smoothcut":
            cluster_cells(adata, key_added="cluster")
        else:
            scanpy.tl.leiden(adata, flavor="igraph", n_iterations=int(method), key_added="cluster")
        return np.asarray(adata.obs["cluster"].cat.codes)

    return measure_clustering(compute_labels, adata.obs["type"])


if __name__ == "__main__":
    COMMANDS: dict[str, Callable[..., dict[str, float]]] = {
        "karate": measure_karate,
        "matrix": measure_matrix,
        "points": measure_points,
        "generate-cells": generate_cells,
        "cells": measure_cells,
    }
    print(json.dumps(COMMANDS[sys.argv[1]](*sys.argv[2:])))
