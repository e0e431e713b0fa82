"""Writes each kind of graph, matrix or point set as a file for the command."""

import itertools
import os
import sys
from collections.abc import Collection, Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, cast

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from ._arrays import Array
from ._command import Invocation
from ._names import NameTable

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas as pd
    from scipy.sparse._base import _spbase  # the public base classes declare no members

FilePath: TypeAlias = str | os.PathLike[str]
SparseMatrix: TypeAlias = "_spbase"
Graph: TypeAlias = "FilePath | SparseMatrix | NDArray[np.generic] | networkx.Graph | igraph.Graph | pd.DataFrame"
Points: TypeAlias = "FilePath | SparseMatrix | ArrayLike"
REAL_KINDS = "biuf"


def is_instance(value: object, module_name: str, class_name: str) -> bool:
    """Like isinstance for an optional library, which it does not import."""
    return isinstance(value, getattr(sys.modules.get(module_name), class_name, ()))


def write_graph(invocation: Invocation, graph: Graph, ids: NameTable, options: dict[str, object]) -> FilePath:
    """Return the file of graph, and add its vertices to ids. The options that were applied here are removed."""
    if isinstance(graph, str | os.PathLike | np.ndarray) or scipy.sparse.issparse(graph):
        return write_matrix(invocation, "graph", cast("Points", graph))
    if is_instance(graph, "networkx", "Graph"):
        arrays = convert_networkx(graph, ids, options)
    elif is_instance(graph, "igraph", "Graph"):
        arrays = convert_igraph(graph, ids, options)
    elif is_instance(graph, "pandas", "DataFrame"):
        arrays = convert_frame(cast("pd.DataFrame", graph), ids, options)
    elif convert_to_pandas := getattr(graph, "to_pandas", None):  # Arrow and Polars
        arrays = convert_frame(convert_to_pandas(), ids, options)
    else:
        raise TypeError(
            "graph must be a path, a SciPy sparse matrix, a NumPy array, a networkx or igraph graph, "
            f"or a data frame of edges, got {type(graph).__name__}"
        )
    return invocation.write_input("graph", arrays)


def write_matrix(invocation: Invocation, name: str, matrix: Points) -> FilePath:
    if isinstance(matrix, str | os.PathLike):
        return matrix
    if scipy.sparse.issparse(matrix):
        return invocation.write_input(name, convert_sparse(matrix, name))
    return write_dense(invocation, name, matrix)


def write_dense(invocation: Invocation, name: str, values: ArrayLike) -> Path:
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries: fill them first")
    array = np.asarray(values)
    if array.dtype.kind not in REAL_KINDS or array.itemsize > 8:
        array = convert_to_floats(array, name)
    with (invocation.directory / name).open("wb") as file:
        np.save(file, array)
    return invocation.directory / name


def convert_to_floats(values: ArrayLike, name: str) -> NDArray[np.float64]:
    array = np.asarray(values)
    if array.dtype.kind not in REAL_KINDS + "O":
        raise ValueError(f"{name} must hold real numbers, got the dtype {array.dtype}")
    try:
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers: {error}") from None


def convert_weights(values: ArrayLike, name: str) -> NDArray[np.float64] | None:
    """Return None if all values are 1, which spares the command their memory."""
    array = np.asarray(values)
    return None if array.dtype.kind in REAL_KINDS and (array == 1).all() else convert_to_floats(array, name)


def convert_sparse(matrix: SparseMatrix, name: str) -> dict[str, Array | None]:
    if len(matrix.shape) != 2:
        raise ValueError(f"{name} must have 2 dimensions, got the shape {matrix.shape}")
    is_by_columns = matrix.format == "csc"
    # This shares the arrays of matrix, but not its cached flags, which may be stale.
    compressed = scipy.sparse.csc_array(matrix) if is_by_columns else scipy.sparse.csr_array(matrix)
    if not compressed.has_canonical_format:
        compressed = compressed.copy()
        compressed.sum_duplicates()
    if matrix.format == "bsr":  # its zeros only fill the blocks
        compressed = compressed.copy()
        compressed.eliminate_zeros()
    return {
        "shape": np.array(compressed.shape, np.int64),
        "column_offsets" if is_by_columns else "row_offsets": compressed.indptr.astype(np.int64, copy=False),
        "indices": compressed.indices.astype(np.int32, copy=False),
        "weights": convert_weights(compressed.data, name),
    }


def convert_frame(frame: "pd.DataFrame", ids: NameTable, options: dict[str, object]) -> dict[str, Array | None]:
    from ._frames import has_small_ids, index_ends, select_columns

    source, target, weight = (options.pop(f"{role}_column", None) for role in ("source", "target", "weight"))
    source, target, weight = select_columns(frame, source, target, weight, bool(options.get("bipartite")))
    weights = None if weight is None else convert_weights(frame[weight].to_numpy(), f"column {weight!r}")
    if has_small_ids(frame[source]) and has_small_ids(frame[target]):
        sources, targets = (frame[column].to_numpy(np.int32) for column in (source, target))
        return {"sources": sources, "targets": targets, "weights": weights}
    vertices, ends = index_ends(frame, source, target)
    return {"ids": ids.encode_ids(vertices), "sources": ends[0], "targets": ends[1], "weights": weights}


def convert_networkx(graph: "networkx.Graph", ids: NameTable, options: dict[str, object]) -> dict[str, Array | None]:
    indices = {vertex: index for index, vertex in enumerate(graph)}
    attribute = options.pop("weight_column", None)
    ends, values = [], []
    for source, target, value in graph.edges(data="weight" if attribute is None else attribute):
        ends.append((indices[source], indices[target]))
        values.append(value)
    return convert_edges(indices, ends, fill_weights(values, attribute), graph.is_directed(), ids)


def convert_igraph(graph: "igraph.Graph", ids: NameTable, options: dict[str, object]) -> dict[str, Array | None]:
    name_attribute, attribute = options.pop("name_attribute", None), options.pop("weight_column", None)
    vertices: Collection[Hashable] = range(graph.vcount())
    if name_attribute is not None:
        if name_attribute not in graph.vs.attributes() or len(set(graph.vs[name_attribute])) < len(vertices):
            raise ValueError(f"name_attribute must be a vertex attribute with distinct values, got {name_attribute!r}")
        vertices = graph.vs[name_attribute]
    elif "name" in graph.vs.attributes() and len(set(graph.vs["name"])) == len(vertices):
        vertices = graph.vs["name"]
    key = "weight" if attribute is None else attribute
    values = graph.es[key] if key in graph.es.attributes() else [None] * graph.ecount()
    return convert_edges(vertices, graph.get_edgelist(), fill_weights(values, attribute), graph.is_directed(), ids)


def fill_weights(values: list[float | None], attribute: object) -> NDArray[np.float64] | None:
    """Return the edges' values with 1 for None. attribute is the option weight_column."""
    if attribute == "none":
        return None
    if attribute is not None and values and all(value is None for value in values):
        raise ValueError(f"weight_column is {attribute!r}, but no edge has that attribute")
    return convert_weights([1 if value is None else value for value in values], "the edge weights")


def convert_edges(
    vertices: Collection[Hashable],
    ends: Iterable[tuple[int, int]],
    weights: NDArray[np.float64] | None,
    is_directed: bool,
    ids: NameTable,
) -> dict[str, Array | None]:
    indices = np.fromiter(itertools.chain.from_iterable(ends), np.int32)
    return {
        "ids": ids.encode_ids(vertices),
        "sources": indices[0::2],
        "targets": indices[1::2],
        "weights": weights,
        "is_directed": np.array([is_directed], np.int32),
    }
