"""embedding.py METHOD EDGES COUNT: times a peer from an edge list to eigenvectors of the normalized Laplacian."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.sparse
from cluster import adjacency_reader
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh
from sklearn.manifold import SpectralEmbedding

TOLERANCE = 1e-6

Vectors = NDArray[np.float64]


def normalize_adjacency(adjacency: scipy.sparse.csr_matrix) -> scipy.sparse.csr_matrix:
    scale = scipy.sparse.diags(1 / np.sqrt(adjacency.sum(axis=1).A1))
    return scale @ adjacency @ scale


def run_lanczos(adjacency: scipy.sparse.csr_matrix, count: int) -> Vectors:
    _, vectors = eigsh(normalize_adjacency(adjacency), count + 1, which="LA", tol=TOLERANCE, rng=0)
    return np.asarray(vectors[:, :-1])


def run_shift_invert(adjacency: scipy.sparse.csr_matrix, count: int) -> Vectors:
    laplacian = scipy.sparse.identity(adjacency.shape[0]) - normalize_adjacency(adjacency)
    _, vectors = eigsh(laplacian.tocsc(), count + 1, sigma=-1e-5, tol=TOLERANCE, rng=0)
    return np.asarray(vectors[:, 1:])


def run_scikit_learn(solver: str, adjacency: scipy.sparse.csr_matrix, count: int) -> Vectors:
    model = SpectralEmbedding(count, affinity="precomputed", eigen_solver=solver, eigen_tol=TOLERANCE, random_state=0)
    return np.asarray(model.fit_transform(adjacency) * np.sqrt(adjacency.sum(axis=1).A))


METHODS: dict[str, Callable[[scipy.sparse.csr_matrix, int], Vectors]] = {
    "lanczos": run_lanczos,
    "shift-invert": run_shift_invert,
    "sklearn-arpack": partial(run_scikit_learn, "arpack"),
    "sklearn-amg": partial(run_scikit_learn, "amg"),
}


def main() -> None:
    method, edges, count = sys.argv[1:]
    read_adjacency = adjacency_reader()
    start = time.perf_counter()
    adjacency = read_adjacency(edges)
    vectors = METHODS[method](adjacency, int(count))
    seconds = time.perf_counter() - start

    vectors = vectors / np.linalg.norm(vectors, axis=0)
    product = vectors - normalize_adjacency(adjacency) @ vectors
    values = (vectors * product).sum(axis=0)
    residuals = np.linalg.norm(product - vectors * values, axis=0)
    print(json.dumps({"seconds": seconds, "values": sorted(values), "residuals": residuals.tolist()}))


if __name__ == "__main__":
    main()
