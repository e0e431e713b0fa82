"""Validates a Spark DataFrame of edges, and collects its rows or its vertices."""

import itertools
import sys
from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import Column, DataFrame, functions, types

END_NAMES = "sources", "targets"
ROWS_PER_COUNTING_TASK = 1_000_000


def select_column(edges: DataFrame, name: str, number_type: type[types.DataType], expected: str) -> Column:
    """Return the column of that name, which is literal also if it has a period."""
    matches = [field for field in edges.schema if field.name == name]
    matches = matches or [field for field in edges.schema if field.name.lower() == str(name).lower()]
    if len(matches) != 1:
        raise ValueError(f"edges must have one column {name!r}; it has {edges.columns}")
    if not isinstance(matches[0].dataType, number_type | types.StringType):
        raise TypeError(f"column {name!r} must hold {expected}, got {matches[0].dataType.simpleString()}: cast it")
    return functions.col("`" + matches[0].name.replace("`", "``") + "`")


def serialize_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        yield pa.record_batch({"stream": [sink.getvalue().to_pybytes()]})


def collect_table(frame: DataFrame) -> pa.Table:
    """Like toArrow for a frame with rows, but also remove its shuffle files."""
    streams = frame.mapInArrow(serialize_batches, "stream binary").rdd
    try:
        return pa.concat_tables(pa.ipc.open_stream(stream).read_all() for (stream,) in streams.collect())
    finally:
        streams.cleanShuffleDependencies(blocking=True)


class EdgeTable:
    """The columns sources, targets and perhaps weights of a DataFrame that has no null id and no bad weight."""

    def __init__(self, edges: DataFrame, src: str, dst: str, weight: str | None) -> None:
        if not isinstance(edges, DataFrame):
            raise TypeError(f"edges must be a Spark DataFrame, got {type(edges).__name__}")
        ends = [select_column(edges, name, types.IntegralType, "integers or strings") for name in (src, dst)]
        self.has_text_ids = any(isinstance(field.dataType, types.StringType) for field in edges.select(ends).schema)
        self.id_type = "string" if self.has_text_ids else "long"
        columns = [end.cast(self.id_type).alias(name) for end, name in zip(ends, END_NAMES, strict=True)]
        faults = {f"column {name!r} has a null id": end.isNull() for name, end in zip((src, dst), ends, strict=True)}
        given_columns, weights = ends, functions.lit(1.0)
        if weight is not None:
            given_columns = [*ends, select_column(edges, weight, types.NumericType, "numbers")]
            weights = given_columns[-1].try_cast("double")
            columns.append(weights.alias("weights"))
            is_valid = weights.between(0, sys.float_info.max).eqNullSafe(True)
            faults[f"column {weight!r} has a weight that is null, negative, infinite or not a number"] = ~is_valid
        totals = edges.agg(functions.count("*"), functions.max(weights), *map(functions.count_if, faults.values()))
        row_count, max_weight, *fault_counts = totals.collect()[0]
        for (message, is_faulty), count in zip(faults.items(), fault_counts, strict=True):
            if count > 0:
                (example,) = edges.where(is_faulty).select(given_columns).head(1)
                raise ValueError(f"{message} in {count} of {row_count} rows, such as {example.asDict()}")
        self.row_count: int = row_count
        self.max_weight: float = max_weight
        self.frame = edges.select(columns)

    def collect_rows(self) -> pa.Table:
        """Return the rows in an order that gives the same graph for any partitioning."""
        table = self.frame.toArrow()
        if self.has_text_ids or "weights" in table.column_names:  # their order decides numbering and rounding
            return table.sort_by([(name, "ascending") for name in table.column_names])
        return table

    def collect_vertices(self) -> tuple[pa.Table, DataFrame]:
        """Return the columns id, key and edge_count, by ascending key, and the edges with keys for ids.

        An integer is its own key. That of a text is a hash, with a salt under which no two collide.
        """
        ids = self.frame.select(functions.explode(functions.array(*END_NAMES)).alias("id"))
        # Counting before the shuffle would spill, since most ids occur in every partition.
        ids = ids.repartition(self.row_count // ROWS_PER_COUNTING_TASK + 1, "id")
        counts = ids.groupBy("id").agg(functions.count("*").try_cast("int").alias("edge_count")).fillna(2**31 - 1)
        if not self.has_text_ids:
            vertices = collect_table(counts).sort_by("id")
            return vertices.append_column("key", vertices["id"]), self.frame
        for salt in map(functions.lit, itertools.count()):
            vertices = collect_table(counts.withColumn("key", functions.xxhash64(salt, "id"))).sort_by("key")
            keys = vertices["key"].to_numpy()
            if (keys[1:] != keys[:-1]).all():
                break
        return vertices, self.frame.withColumns({name: functions.xxhash64(salt, name) for name in END_NAMES})
