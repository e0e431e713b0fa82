"""Replacements for scikit-learn's SpectralClustering and SpectralEmbedding."""

from collections.abc import Callable, Mapping
from typing import Literal, Self, TypeAlias

import joblib
import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import kneighbors_graph
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from ._functions import build_knn_graph, cluster_graph, embed_graph
from ._graphs import SparseMatrix
from ._seeds import RandomState, convert_to_seed

__all__ = ["SpectralClustering", "SpectralEmbedding"]

Matrix: TypeAlias = "SparseMatrix | NDArray[np.float64]"
Kernel: TypeAlias = Callable[..., float]


class _GraphEstimator(BaseEstimator):
    """Turns X into a graph."""

    affinity: object
    n_neighbors: int | None
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.affinity in ("precomputed", "precomputed_nearest_neighbors")
        tags.input_tags.positive_only = tags.input_tags.pairwise
        return tags

    def _get_thread_count(self) -> int | None:
        return None if self.n_jobs is None else int(joblib.effective_n_jobs(self.n_jobs))

    def _compute_kernel(self, points: Matrix) -> Matrix:
        raise NotImplementedError

    def _build_affinity_matrix(self, X: "ArrayLike | SparseMatrix", seed: int) -> Matrix:
        is_pairwise = self.__sklearn_tags__().input_tags.pairwise
        data: Matrix = validate_data(
            self, X, accept_sparse=["csr", "csc"], ensure_min_samples=2, ensure_non_negative=is_pairwise
        )
        if is_pairwise and data.shape[0] != data.shape[1]:
            raise ValueError(f"X must be square for affinity={self.affinity!r}, got the shape {data.shape}")
        if self.affinity == "precomputed":
            return data
        if self.affinity == "nearest_neighbors":
            return build_knn_graph(
                data, self.n_neighbors, standardize="never", seed=seed, threads=self._get_thread_count()
            )
        if self.affinity == "precomputed_nearest_neighbors":
            neighbors = kneighbors_graph(data, self.n_neighbors or 10, metric="precomputed", include_self=True)
            similarities = (neighbors + neighbors.T) / 2
        else:
            similarities = self._compute_kernel(data)
        # scikit-learn's Laplacian ignores each point's similarity to itself.
        matrix = scipy.sparse.csr_array(similarities)
        off_diagonal: Matrix = matrix - scipy.sparse.diags(matrix.diagonal())
        return off_diagonal


class SpectralClustering(ClusterMixin, _GraphEstimator):
    """Cluster points, or the vertices of a graph, with smoothcut.cluster_graph.

    Parameters
    ----------
    n_clusters : int or None
        The exact number of clusters. None finds it.
    affinity : str or callable
        "nearest_neighbors" for smoothcut.build_knn_graph, "precomputed" for a matrix of similarities,
        "precomputed_nearest_neighbors" for one of distances, or a kernel of pairwise_kernels such as "rbf".
    n_neighbors : int
        The neighbors of each point.
    gamma, degree, coef0, kernel_params
        The parameters of the kernel.
    resolution : float or None
        Maximize modularity at this resolution instead of selecting a model.
    random_state : int, RandomState, Generator or None
        The seed. None is 0, so every fit is reproducible.
    n_jobs : int or None
        The number of threads. None is all cores.
    verbose : bool
        Print the progress to sys.stderr.
    eigen_solver, eigen_tol, n_components, n_init, assign_labels
        Without effect: they steer steps of scikit-learn's method that smoothcut does not have.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The clusters, from 0, largest first.
    n_clusters_ : int
    affinity_matrix_ : sparse matrix or ndarray of shape (n_samples, n_samples)
    result_ : smoothcut.Clustering
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        affinity: str | Kernel = "nearest_neighbors",
        n_neighbors: int = 10,
        gamma: float = 1.0,
        degree: float = 3,
        coef0: float = 1,
        kernel_params: Mapping[str, object] | None = None,
        resolution: float | None = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        eigen_solver: str | None = None,
        eigen_tol: float | Literal["auto"] = "auto",
        n_components: int | None = None,
        n_init: int = 10,
        assign_labels: str = "kmeans",
    ) -> None:
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.resolution = resolution
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.eigen_solver = eigen_solver
        self.eigen_tol = eigen_tol
        self.n_components = n_components
        self.n_init = n_init
        self.assign_labels = assign_labels

    def _compute_kernel(self, points: Matrix) -> Matrix:
        parameters = (
            {} if callable(self.affinity) else {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        )
        kernel: Matrix = pairwise_kernels(
            points, metric=self.affinity, filter_params=True, **{**(self.kernel_params or {}), **parameters}
        )
        return kernel

    def fit(self, X: "ArrayLike | SparseMatrix", y: object = None) -> Self:
        """Cluster the rows of X. y is ignored."""
        seed = convert_to_seed(self.random_state)
        self.affinity_matrix_ = self._build_affinity_matrix(X, seed)
        self.result_ = cluster_graph(
            self.affinity_matrix_,
            self.n_clusters,
            resolution=self.resolution,
            seed=seed,
            threads=self._get_thread_count(),
            progress=bool(self.verbose),
        )
        self.labels_, self.n_clusters_ = self.result_.labels, self.result_.k
        return self


class SpectralEmbedding(_GraphEstimator):
    """Embed points, or the vertices of a graph, by the lowest nontrivial eigenvectors of L x = λ D x.

    Parameters
    ----------
    n_components : int
        The number of coordinates.
    affinity : str or callable
        "nearest_neighbors", "precomputed" or "precomputed_nearest_neighbors" as for SpectralClustering, "rbf", or a
        function from X to its matrix of similarities.
    n_neighbors : int or None
        The neighbors of each point. None is 10.
    gamma : float or None
        The coefficient of "rbf". None is 1 / n_features.
    eigen_tol : float or "auto"
        The residual of the eigenvectors. "auto" is 1e-6.
    random_state, n_jobs
        As for SpectralClustering.
    eigen_solver
        Without effect: smoothcut has its own solver.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
    affinity_matrix_ : sparse matrix or ndarray of shape (n_samples, n_samples)
    result_ : smoothcut.Embedding
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: str | Callable[[Matrix], Matrix] = "nearest_neighbors",
        n_neighbors: int | None = None,
        gamma: float | None = None,
        eigen_tol: float | Literal["auto"] = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        eigen_solver: str | None = None,
    ) -> None:
        self.n_components = n_components
        self.affinity: str | Callable[[Matrix], Matrix] = affinity
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.eigen_tol = eigen_tol
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.eigen_solver = eigen_solver

    def _compute_kernel(self, points: Matrix) -> Matrix:
        if callable(self.affinity):
            return self.affinity(points)
        kernel: Matrix = pairwise_kernels(points, metric=self.affinity, filter_params=True, gamma=self.gamma)
        return kernel

    def fit(self, X: "ArrayLike | SparseMatrix", y: object = None) -> Self:
        """Embed the rows of X. y is ignored."""
        seed = convert_to_seed(self.random_state)
        self.affinity_matrix_ = self._build_affinity_matrix(X, seed)
        self.result_ = embed_graph(
            self.affinity_matrix_,
            self.n_components,
            embedding="eigen",
            components="all",
            tol=None if self.eigen_tol == "auto" else self.eigen_tol,
            seed=seed,
            threads=self._get_thread_count(),
        )
        # The command divides the weights by their mean. scikit-learn does not, and has xᵀ D x = 1.
        degrees = scipy.sparse.csr_array(self.affinity_matrix_) @ np.ones(len(self.result_.ids))
        norms = np.sqrt(degrees @ self.result_.coordinates**2)
        self.embedding_: NDArray[np.float64] = self.result_.coordinates / np.where(norms > 0, norms, 1)
        return self

    def fit_transform(self, X: "ArrayLike | SparseMatrix", y: object = None) -> NDArray[np.float64]:
        """Embed the rows of X, and return their coordinates. y is ignored."""
        return self.fit(X).embedding_
