"""The recovery limit of planted groups: belief propagation, initialized with the true labels."""

import numpy as np
import scipy.sparse as sp
from numba import njit
from numpy.typing import NDArray

from planted import FloatArray, IntArray


def compute_beliefs(adjacency: sp.csr_matrix, truth: IntArray, sweep_count: int = 6) -> NDArray[np.float32]:
    """Return each vertex's probability of each group, with one edge rate per group and one between all groups."""
    adjacency.sort_indices()
    offsets, neighbors = adjacency.indptr, adjacency.indices
    reverse_edges = sp.csr_matrix((np.arange(adjacency.nnz) + 1, neighbors, offsets)).T.tocsr()
    reverse_edges.sort_indices()
    labels = np.unique(truth, return_inverse=True)[1]
    source_labels = np.repeat(labels, np.diff(offsets))
    internal_weights = np.bincount(source_labels, source_labels == labels[neighbors])
    volumes = np.bincount(source_labels).astype(float)
    beliefs: NDArray[np.float32] = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    beliefs *= 0.9
    beliefs += 0.1 / beliefs.shape[1]
    messages = beliefs[neighbors]
    for _ in range(sweep_count):
        total = volumes.sum()
        within_rates = np.maximum(internal_weights, 1e-9) * total / np.maximum(volumes, 1e-9) ** 2
        between_rate = max((total - internal_weights.sum()) / (total - (volumes**2).sum() / total), 1e-6)
        volumes = np.diff(offsets) @ beliefs.astype(float)
        log_prior = np.log(beliefs.sum(0) + 1e-9)
        internal_weights = update_messages_compiled(
            offsets, reverse_edges.data - 1, beliefs, messages, volumes, within_rates, between_rate, log_prior
        )
    return beliefs


def update_messages(
    offsets: NDArray[np.int32],
    reverse_edges: IntArray,
    beliefs: NDArray[np.float32],
    messages: NDArray[np.float32],
    volumes: FloatArray,
    within_rates: FloatArray,
    between_rate: float,
    log_prior: NDArray[np.float32],
) -> FloatArray:
    """Update `beliefs`, `messages` and `volumes` in place, and return each group's expected internal weight."""
    coupling, total = np.maximum(within_rates / between_rate - 1, 1e-6), volumes.sum()
    internal_weights = np.zeros(len(volumes))
    for vertex in range(len(beliefs)):
        degree = offsets[vertex + 1] - offsets[vertex]
        field = log_prior - degree * (within_rates - between_rate) * volumes / total
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            field += np.log(1 + coupling * messages[edge])
        field = np.exp(field - field.max())
        field /= field.sum()
        volumes += degree * (field - beliefs[vertex])
        beliefs[vertex] = field
        for edge in range(offsets[vertex], offsets[vertex + 1]):
            cavity = field / (1 + coupling * messages[edge])
            internal_weights += cavity * (1 + coupling) * messages[edge]
            messages[reverse_edges[edge]] = cavity / cavity.sum()
    return internal_weights


# As a decorator, the untyped njit would erase the signature of update_messages.
update_messages_compiled = njit(fastmath=True)(update_messages)
