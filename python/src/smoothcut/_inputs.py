"""Writes the inputs that describe a graph's vertices: labels, coordinates and attributes."""

import os
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from ._command import Invocation
from ._graphs import FilePath, Graph, is_instance, write_graph
from ._names import NameTable
from ._options import Labels
from ._results import Clustering

if TYPE_CHECKING:
    import pandas as pd


class GraphInputs:
    """The files of one invocation on a graph. In options, objects are replaced by their files."""

    def __init__(self, invocation: Invocation, graph: "Graph | None", options: dict[str, object]) -> None:
        self.invocation = invocation
        self.ids, self.labels = NameTable(), NameTable()
        self.paths = [] if graph is None else [write_graph(invocation, graph, self.ids, options)]
        for name, table in ("truth", NameTable()), ("initial_labels", self.labels), ("fixed_labels", self.labels):
            if options.get(name) is not None:
                options[name] = self.write_labels(name, cast("Labels", options[name]), table)
        if is_instance(options.get("vertex_table"), "pandas", "DataFrame"):
            path = invocation.directory / "vertex_table"
            cast("pd.DataFrame", options["vertex_table"]).to_parquet(path)
            options["vertex_table"] = path

    def add_partition(self, name: str, labels: Labels) -> FilePath:
        """Append labels to the positional arguments, and return their file."""
        self.paths.append(self.write_labels(name, labels, NameTable()))
        return self.paths[-1]

    def write_labels(self, name: str, labels: Labels, table: NameTable) -> FilePath:
        if isinstance(labels, str | os.PathLike):
            return labels
        ids, values = split_labels(name, labels)
        arrays = {"labels": table.encode_labels(values), "ids": None if ids is None else self.ids.find_names(ids)}
        return self.invocation.write_input(name, arrays)


def split_labels(name: str, labels: Labels) -> tuple[Collection[Hashable] | None, Collection[Hashable]]:
    """Return the ids, or None where the labels are in vertex order, and the labels."""
    if isinstance(labels, Clustering):
        return labels.ids, labels.labels
    if isinstance(labels, Mapping):
        return labels.keys(), labels.values()
    if is_instance(labels, "pandas", "Series"):
        series = cast("pd.Series[int]", labels)
        return series.index.to_numpy(), series.to_numpy()
    if np.ma.is_masked(labels):
        labels = np.ma.asarray(labels).tolist()
    values = labels if isinstance(labels, Sequence) else np.asarray(labels)
    if getattr(values, "ndim", 1) != 1 or (len(values) > 0 and isinstance(values[0], set | frozenset | list)):
        raise ValueError(f"{name} must have one label for each vertex, or map vertices to labels")
    return None, values
