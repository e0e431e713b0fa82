"""The results. Their fields are the keys of the command's JSON, in which null is None, and arrays."""

import html
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._names import Values

if TYPE_CHECKING:
    import pandas as pd

Record: TypeAlias = dict[str, str | float | list[float] | dict[str, float | None] | None]
Table: TypeAlias = Sequence[Mapping[str, object]]
MAX_DISPLAYED_CLUSTERS = 10


def create_frame(data: Mapping[str, object] | Table) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(data)


def is_scalar(value: object) -> bool:
    return isinstance(value, str | int | float)


def format_cell(value: object) -> str:
    return "" if value is None else html.escape(f"{value:.4g}" if isinstance(value, float) else str(value))


def render_table(caption: str, rows: Table) -> str:
    """Return HTML for the columns of rows that have a scalar."""
    columns = [name for name in rows[0] if any(is_scalar(row[name]) for row in rows)]
    header = "".join(f"<th>{format_cell(name)}</th>" for name in columns)
    body = "".join("<tr>" + "".join(f"<td>{format_cell(row[name])}</td>" for name in columns) + "</tr>" for row in rows)
    return f"<table><caption>{caption}</caption><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"


class Result:
    """Displays the scalar fields of a result, and in a notebook its tables too."""

    def _list_tables(self) -> Mapping[str, Table]:
        return {}

    def _list_scalars(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if is_scalar(value)}

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._list_scalars().items())})"
        )

    def _repr_html_(self) -> str:
        scalars = self._list_scalars()
        tables = {type(self).__name__: [scalars] if scalars else [], **self._list_tables()}
        content = "".join(render_table(caption, rows) for caption, rows in tables.items() if rows)
        # The classes keep MathJax from typesetting text between dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'


@dataclass(kw_only=True, repr=False, eq=False)
class PartitionScores(Result):
    k: int
    modularity: float | None = None
    disconnected_clusters: int | None = None
    vi: float | None = None
    nmi: float | None = None
    ari: float | None = None


@dataclass(kw_only=True, repr=False, eq=False)
class Scores(PartitionScores):
    """The scores of a partition. vi, nmi and ari need a truth, and all but those and k need a graph."""

    conductance: float | None = None
    edge_cut: float | None = None
    normalized_cut: float | None = None
    imbalance: float | None = None

    def to_pandas(self) -> "pd.DataFrame":
        """Return one row, with a column for each score that is defined."""
        return create_frame([self._list_scalars()])


@dataclass(kw_only=True, repr=False, eq=False)
class Clustering(PartitionScores):
    """The cluster labels[i] of each vertex ids[i]. Clusters count from 0, largest first, unless labels were given.

    level_labels has an array for each record of levels. second_cluster is -1 where no edge leaves the cluster, or
    None among labels that are not integers.
    """

    ids: Values
    labels: Values
    level_labels: list[NDArray[np.int32]]
    confidence: NDArray[np.float64] | None = None
    second_cluster: Values | None = None
    structure: Literal["block_model", "eigengap", "multiscale", "random"] | None
    k_reason: str
    detector: str
    resolution: float | None
    stages: int
    candidates: list[Record]
    levels: list[Record] = field(default_factory=list)
    seconds: dict[str, float]
    notes: list[str]

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each vertex: id, cluster, and any levels and confidence."""
        columns: dict[str, object] = {"id": self.ids, "cluster": self.labels}
        columns |= {f"level_{number}": labels for number, labels in enumerate(self.level_labels, 1)}
        if self.confidence is not None:
            columns |= {"confidence": self.confidence, "second_cluster": self.second_cluster}
        return create_frame(columns)

    def _list_tables(self) -> Mapping[str, Table]:
        largest = Counter(self.labels.tolist()).most_common(MAX_DISPLAYED_CLUSTERS)
        return {
            "Largest clusters": [{"cluster": label, "size": size} for label, size in largest],
            "Levels": self.levels,
        }


@dataclass(kw_only=True, repr=False, eq=False)
class Embedding(Result):
    """The row coordinates[i] of each vertex ids[i], and the spectrum in values. NumPy takes it as its coordinates."""

    ids: Values
    coordinates: NDArray[np.float64]
    values: list[float]
    residuals: list[float]
    singular_values: list[float] | None = None
    tau: float
    stages: int
    seconds: float
    notes: list[str]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[np.generic]:
        return self.coordinates.astype(dtype or np.float64, copy=bool(copy))

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each vertex: id, x1, x2 and so on."""
        return create_frame({"id": self.ids} | {f"x{number}": x for number, x in enumerate(self.coordinates.T, 1)})

    def _list_tables(self) -> Mapping[str, Table]:
        return {"Spectrum": [{"value": x, "residual": r} for x, r in zip(self.values, self.residuals, strict=True)]}


@dataclass(kw_only=True, repr=False, eq=False)
class Comparison(Result):
    """A row of scores for each method, before and after refinement. partitions has its labels, in the order of ids."""

    ids: Values
    partitions: dict[str, NDArray[np.int32]]
    rows: list[Record]
    pairwise_vi: list[list[float | None]]
    embeddings: list[Record]
    principal_angles: list[list[list[float]]]
    best: dict[str, str | None]
    notes: list[str]

    def __repr__(self) -> str:
        return f"Comparison(methods={list(self.partitions)}, best={self.best})"

    def to_pandas(self) -> "pd.DataFrame":
        """Return rows as a data frame."""
        return create_frame(self.rows)

    def _list_tables(self) -> Mapping[str, Table]:
        return {"Methods": self.rows, "Embeddings": self.embeddings}


@dataclass(kw_only=True, repr=False, eq=False)
class Tuning(Result):
    """The scores after each bootstrap stage or at each resolution, and the recommended number of stages."""

    recommended: int | None
    keep_default: bool
    reason: str
    method: str
    runs: int
    stages: list[Record]
    default: Record | None
    resolutions: list[Record]

    def to_pandas(self) -> "pd.DataFrame":
        """Return the resolutions if there are any, and otherwise the stages."""
        return create_frame(self.resolutions or self.stages)

    def _list_tables(self) -> Mapping[str, Table]:
        return {"Stages": self.stages, "Resolutions": self.resolutions}


@dataclass(kw_only=True, eq=False)
class Axis:
    """For each row, or each column: its id, cluster, position after permuting, triangular block and scaling factor."""

    ids: Values
    labels: NDArray[np.int32]
    positions: NDArray[np.int32]
    blocks: NDArray[np.int32]
    scales: NDArray[np.float64]


@dataclass(kw_only=True, repr=False, eq=False)
class Blocks(Result):
    """The clusters of a matrix's rows and columns."""

    rows: Axis
    cols: Axis
    row_clusters: int
    col_clusters: int
    row_modularity: float | None
    col_modularity: float | None
    structural_rank: int
    triangular_blocks: int
    total_support: bool
    dominant_entries: int
    scaling_error: float | None
    notes: list[str]

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each row and then each column: axis, id, cluster, position, block and scale."""
        columns = {"axis": np.repeat(["row", "col"], [len(self.rows.ids), len(self.cols.ids)])}
        fields = {"id": "ids", "cluster": "labels", "position": "positions", "block": "blocks", "scale": "scales"}
        for column, name in fields.items():
            columns[column] = np.concatenate([getattr(self.rows, name), getattr(self.cols, name)])
        return create_frame(columns)
