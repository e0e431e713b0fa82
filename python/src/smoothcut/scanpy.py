"""A replacement for scanpy.tl.leiden."""

from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np
import pandas as pd
import scipy.sparse
from anndata import AnnData
from natsort import natsorted
from numpy.typing import NDArray

from ._functions import cluster_graph
from ._graphs import SparseMatrix
from ._options import SearchOptions, collect_options
from ._seeds import RandomState, convert_to_seed

__all__ = ["cluster_cells"]

DEFAULT_KEY = "smoothcut"


def cluster_cells(
    adata: AnnData,
    resolution: float | None = 1,
    *,
    k: int | None = None,
    restrict_to: tuple[str, Sequence[str]] | None = None,
    random_state: RandomState = 0,
    key_added: str = DEFAULT_KEY,
    adjacency: "SparseMatrix | NDArray[np.float64] | None" = None,
    directed: bool | None = None,
    use_weights: bool = True,
    neighbors_key: str | None = None,
    obsp: str | None = None,
    copy: bool = False,
    **options: Unpack[SearchOptions],
) -> AnnData | None:
    """Cluster the cells by the graph of scanpy.pp.neighbors.

    The clusters go to adata.obs[key_added] as a categorical of strings, and the parameters and scores to
    adata.uns[key_added].

    Args:
        adata: The cells.
        resolution: Maximize modularity at this resolution, as Leiden does. None selects a model, which is slower.
        k: The exact number of clusters.
        restrict_to: A column of adata.obs and some of its categories. Only their cells are clustered, and get labels
            such as "A-B,0"; the others keep their category. The default key_added becomes "smoothcut_R".
        random_state: The seed.
        key_added: The key of the result in adata.obs and adata.uns.
        adjacency: The graph, in place of one from adata.obsp.
        directed: Keep the direction of an unsymmetric graph's edges.
        use_weights: False gives every edge the weight 1.
        neighbors_key: The key_added of scanpy.pp.neighbors.
        obsp: The key of the graph in adata.obsp.
        copy: Return a copy with the result, and leave adata as it is.
        **options: Options of smoothcut.cluster_graph, such as iterations, min_size or threads.
    """
    parameters = collect_options(SearchOptions, options, resolution=resolution, k=k, directed=directed)
    graph = scipy.sparse.csr_array(_get_connectivities(adata, neighbors_key, obsp) if adjacency is None else adjacency)
    if graph.shape != (adata.n_obs, adata.n_obs):
        raise ValueError(f"adjacency must have the shape {(adata.n_obs, adata.n_obs)}, got {graph.shape}")
    if restrict_to is not None:
        is_selected = _select_cells(adata, *restrict_to)
        graph = graph[is_selected][:, is_selected]
    seed = convert_to_seed(random_state)
    weight_column = None if use_weights else "none"
    result = cluster_graph(
        graph, k, resolution=resolution, seed=seed, directed=bool(directed), weight_column=weight_column, **options
    )
    labels = pd.Categorical.from_codes(result.labels, pd.Index([str(label) for label in range(result.k)]))
    if restrict_to is not None:
        texts = adata.obs[restrict_to[0]].to_numpy(object, copy=True)
        texts[is_selected] = labels.rename_categories(lambda label: f"{'-'.join(restrict_to[1])},{label}")
        labels = pd.Categorical(texts, categories=natsorted(pd.Series(texts).dropna().unique()))
        key_added += "_R" if key_added == DEFAULT_KEY else ""

    adata = adata.copy() if copy else adata
    adata.obs[key_added] = labels
    scores = {"modularity": result.modularity, "structure": result.structure, "k_reason": result.k_reason}
    adata.uns[key_added] = {
        "params": _omit_none(parameters | {"random_state": seed, "use_weights": use_weights}),
        **_omit_none(scores),
    }
    return adata if copy else None


def _omit_none(values: Mapping[str, object]) -> dict[str, object]:
    """Older versions of anndata cannot write None."""
    return {name: value for name, value in values.items() if value is not None}


def _get_connectivities(adata: AnnData, neighbors_key: str | None, obsp: str | None) -> SparseMatrix:
    if neighbors_key is not None:
        if obsp is not None:
            raise ValueError("give either neighbors_key or obsp, not both")
        if neighbors_key not in adata.uns:
            raise ValueError(f"adata.uns has no {neighbors_key!r}: run scanpy.pp.neighbors with that key_added first")
        obsp = adata.uns[neighbors_key]["connectivities_key"]
    key = "connectivities" if obsp is None else obsp
    if key not in adata.obsp:
        raise ValueError(f"adata.obsp has no {key!r}: run scanpy.pp.neighbors first")
    connectivities: SparseMatrix = adata.obsp[key]
    return connectivities


def _select_cells(adata: AnnData, key: str, categories: Sequence[str]) -> NDArray[np.bool_]:
    known = list(adata.obs[key].dropna().unique())
    if (
        isinstance(categories, str)
        or len(categories) == 0
        or not all(isinstance(c, str) and c in known for c in categories)
    ):
        raise ValueError(f"restrict_to needs a list of strings among {known} of obs[{key!r}], got {categories!r}")
    return np.asarray(adata.obs[key].isin(categories))
