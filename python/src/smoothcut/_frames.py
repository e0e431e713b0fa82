"""Converts a data frame of edges to arrays. Only a caller that has one imports this module, and so pandas."""

from collections.abc import Hashable
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._command import warn_caller
from ._names import Values, convert_to_integers

END_NAMES = [("source", "target"), ("src", "dst"), ("from", "to")]
WEIGHT_NAMES = ["weight", "weights", "w", "value", "strength", "similarity", "count", "score"]
# The command numbers integer ids below this limit itself, by a bitmap.
SMALL_ID_LIMIT = 100_000_000


def select_columns(
    frame: pd.DataFrame, source: Hashable, target: Hashable, weight: Hashable, is_bipartite: bool
) -> tuple[Hashable, Hashable, Hashable]:
    """Return the columns of the ends and the weight, or None for that. Arguments that are None are inferred."""
    columns: list[Hashable] = list(frame.columns)
    if not frame.columns.is_unique:
        raise ValueError(f"the data frame's column names must be distinct, got {columns}")
    for name in source, target, None if weight == "none" else weight:
        if name is not None and name not in columns:
            raise ValueError(f"the data frame has no column {name!r}; it has {columns}")
    by_name = {str(column).lower(): column for column in columns if column not in (source, target, weight)}
    if weight is None:
        weight = next((by_name[name] for name in WEIGHT_NAMES if name in by_name), None)
    if source is None and target is None:
        pairs = [[by_name[first], by_name[second]] for first, second in END_NAMES if {first, second} <= by_name.keys()]
        ends = pairs[0] if pairs else [column for column in columns if column != weight]
        if len(ends) == 2 and not frame.index.equals(frame.columns):
            source, target = ends
            if not pairs and not is_bipartite:
                check_one_vertex_kind(frame[ends])
    if source is None or target is None:
        raise ValueError(
            f"give source_column and target_column to select the ends of the edges among {columns}; "
            "pass an adjacency matrix as frame.to_numpy()"
        )
    numeric_columns = [column for column in frame.iloc[:0].select_dtypes("number") if column not in (source, target)]
    if weight is None and numeric_columns:
        raise ValueError(f'give weight_column: one of {numeric_columns}, or "none" for an unweighted graph')
    return source, target, None if weight == "none" else weight


def check_one_vertex_kind(ends: pd.DataFrame) -> None:
    """Refuse numeric ids under names such as user and movie, but not under u and v, or node1 and node2."""
    stems = {str(column)[:-1] for column in ends}
    if len(stems) == 2 and all(dtype.kind in "iuf" for dtype in ends.dtypes):
        raise ValueError(
            f"the columns {list(ends)} may number two kinds of vertex: give bipartite=True, "
            "or source_column and target_column if equal numbers are one vertex"
        )


def has_small_ids(column: "pd.Series[int]") -> bool:
    ids = column.to_numpy()
    return ids.dtype.kind in "iu" and len(ids) > 0 and bool(0 <= ids.min() <= ids.max() < SMALL_ID_LIMIT)


def index_ends(frame: pd.DataFrame, source: Hashable, target: Hashable) -> tuple[Values, NDArray[np.int32]]:
    """Return the ids, and two rows of indices into them.

    The order is that of an edge list in a file: ascending for integers, and otherwise that of first appearance.
    """
    codes, values = [], []
    for column in source, target:
        column_codes, distinct = pd.factorize(frame[column])
        if (column_codes < 0).any():
            raise ValueError(f"column {column!r} has no id in the row {frame.index[int(column_codes.argmin())]!r}")
        codes.append(column_codes)
        values.append(convert_ids(distinct))
    # Integers beside other ids become objects, and so are never rounded.
    id_codes, ids = pd.factorize(np.concatenate(values))
    ends = np.stack([id_codes[codes[0]], id_codes[len(values[0]) :][codes[1]]])
    if ids.dtype == np.int64:
        order = np.argsort(ids)
    else:
        order = pd.unique(ends.ravel(order="F"))
        if len(set(map(str, ids))) < len(ids):
            warn_caller("some ids differ only in their type, as 1 and '1' do, and are different vertices")
    positions = np.empty(len(ids), np.int32)
    positions[order] = np.arange(len(ids))
    return cast("Values", ids[order]), positions[ends]


def convert_ids(distinct: "pd.Index") -> Values:
    ids = distinct.to_numpy()
    if ids.dtype.kind == "f" and (ids == np.rint(ids)).all() and (abs(ids) <= 2**53).all():
        return ids.astype(np.int64)  # as pandas leaves integers after dropna
    integers = convert_to_integers(ids)
    return distinct.to_numpy(object) if integers is None else integers
