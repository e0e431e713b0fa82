"""The keyword arguments: the command's flags, with underscores. None leaves a flag at its default."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._graphs import FilePath
from ._results import Clustering

if TYPE_CHECKING:
    import pandas as pd

# A file, labels by vertex id, or labels in vertex order.
Labels: TypeAlias = FilePath | Clustering | Mapping[Hashable, Hashable] | Sequence[Hashable] | ArrayLike
EmbeddingMethod: TypeAlias = Literal["amg", "paper", "eigen"]
Scaling: TypeAlias = Literal["none", "stochastic"]
Detector: TypeAlias = Literal["auto", "kmeans", "canny", "multilevel"]
Baseline: TypeAlias = Literal["louvain", "leiden", "leading-eigenvector", "none"]


class RunOptions(TypedDict, total=False):
    threads: int | None
    progress: bool
    verbose: bool


class FileOptions(RunOptions, total=False):
    seed: int | None
    output: FilePath | None
    format: str | None
    header: Literal["auto", "yes", "no"] | None
    separator: str | None
    encoding: str | None


class GraphOptions(FileOptions, total=False):
    source_column: Hashable
    target_column: Hashable
    weight_column: Hashable
    name_attribute: str | None
    weights: Literal["auto", "similarity", "distance", "evalue", "positive", "absolute"] | None
    bipartite: bool
    directed: bool


class ColumnOptions(TypedDict, total=False):
    id_column: str | int | None
    label_column: str | int | None


class TruthOptions(GraphOptions, ColumnOptions, total=False):
    truth: Labels | None


class BootstrapOptions(TypedDict, total=False):
    stages: int | None
    tau: float | None


class ReportOptions(TypedDict, total=False):
    report: FilePath | None
    plots: FilePath | None
    plot_format: Literal["svg", "png"] | None


class SearchOptions(RunOptions, BootstrapOptions, total=False):
    scaling: Scaling | None
    detector: Detector | None
    no_refine: bool
    iterations: int | None
    min_size: int | None
    max_size: int | None


class ClusterOptions(SearchOptions, TruthOptions, ReportOptions, total=False):
    clusters: int | None
    resolution: float | None
    embedding: EmbeddingMethod | FilePath | ArrayLike | None
    initial_labels: Labels | None
    fixed_labels: Labels | None
    levels: Literal["auto"] | Sequence[int] | None
    confidence: bool
    vertex_table: "FilePath | pd.DataFrame | None"
    cluster_stats: FilePath | None
    contingency_table: FilePath | None


class EmbedOptions(GraphOptions, BootstrapOptions, ReportOptions, total=False):
    embedding: EmbeddingMethod | None
    scaling: Scaling | None
    components: Literal["large", "all"] | None
    tol: float | None
    row_ids: FilePath | None


class TableOptions(TruthOptions, BootstrapOptions, ReportOptions, total=False):
    clusters: int | None
    repeat: int | None
    table: Literal["text", "markdown", "csv", "tsv", "json"] | None


class CompareOptions(TableOptions, total=False):
    embedding: FilePath | Sequence[FilePath] | Mapping[str, FilePath | ArrayLike] | None
    dimensions: int | None
    resolution: float | None
    scaling: Scaling | Sequence[Scaling] | None
    detector: Detector | Sequence[Detector] | None
    baseline: Baseline | Sequence[Baseline] | None
    save_partitions: FilePath | None


class TuneOptions(TableOptions, total=False):
    max_stages: int | None
    resolution: float | Sequence[float] | None
    embedding: EmbeddingMethod | None
    scaling: Scaling | None
    detector: Detector | None
    no_refine: bool


class ScoreOptions(TruthOptions, total=False):
    resolution: float | None


class BlocksOptions(GraphOptions, BootstrapOptions, ReportOptions, total=False):
    embedding: EmbeddingMethod | None
    symmetrize: bool
    vectors: int | None
    permuted: FilePath | None


class KnnOptions(FileOptions, ColumnOptions, total=False):
    metric: Literal["euclidean", "cosine"] | None
    standardize: Literal["auto", "always", "never"] | None
    exact: bool
    transpose: bool


def collect_options(schema: type, options: Mapping[str, object], **named: object) -> dict[str, object]:
    """Return options and named in one dictionary, after checking the keys of options against schema."""
    for name, value in options.items():
        if name not in schema.__annotations__:
            raise TypeError(f"unexpected keyword argument {name!r}; expected one of {sorted(schema.__annotations__)}")
        if value is not None and named.get(name) is not None:
            raise TypeError(f"got multiple values for the argument {name!r}")
    return {**options, **{name: value for name, value in named.items() if value is not None}}
