"""knn.py make PATH KIND POINTS DIMENSIONS: writes random points; .npz and .mtx are sparse.
knn.py search PATH METRIC: times scikit-learn from the file to its graph of 10 neighbours.
knn.py recall PATH METRIC GRAPH: the share of 1,000 points' true neighbours that GRAPH links them to."""

import json
import os
import sys
import time

import numpy
import pandas
import scipy.io
import scipy.sparse
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

# The draws in a row: the words of a title or an article, or the transcripts of a cell.
MEAN_DRAW_COUNTS = {"titles": 10, "articles": 150, "cells": 3000, "uniform": 100}
TOPIC_COUNT = 20


def generate_sparse_rows(
    rng: numpy.random.Generator, kind: str, row_count: int, column_count: int
) -> scipy.sparse.csr_matrix:
    """Draws columns by Zipf's law, in an order that depends on the row's topic for half of the draws."""
    lengths = 1 + rng.poisson(MEAN_DRAW_COUNTS[kind] * rng.lognormal(0, 0.4, row_count))
    rows = numpy.repeat(numpy.arange(row_count), lengths)
    frequencies = numpy.ones(column_count) if kind == "uniform" else 1 / numpy.arange(1, column_count + 1)
    ranks = rng.choice(column_count, len(rows), p=frequencies / frequencies.sum())
    topic_orders = numpy.array([rng.permutation(column_count) for _ in range(TOPIC_COUNT)])
    columns = numpy.where(rng.random(len(rows)) < 0.5, ranks, topic_orders[rows % TOPIC_COUNT, ranks])
    counts = scipy.sparse.csr_matrix((numpy.ones(len(rows)), (rows, columns)), shape=(row_count, column_count))
    return counts if kind == "cells" else TfidfTransformer().fit_transform(counts)


def make(path: str, kind: str, points: str, dimensions: str) -> None:
    rng, n, d = numpy.random.default_rng(1), int(points), int(dimensions)
    if kind in MEAN_DRAW_COUNTS:
        with open(path + ".partial", "wb") as file:
            (scipy.sparse.save_npz if path.endswith(".npz") else scipy.io.mmwrite)(
                file, generate_sparse_rows(rng, kind, n, d)
            )
        os.rename(path + ".partial", path)
        return
    x = rng.normal(size=(n, d))
    if kind == "groups":
        x += rng.normal(size=(50, d))[rng.integers(50, size=n)]
    with open(path + ".partial", "wb") as file:
        if path.endswith(".csv"):
            pandas.DataFrame(x).add_prefix("x").to_csv(file, index=False, float_format="%.6f")
        else:
            numpy.save(file, x)
    os.rename(path + ".partial", path)


def load(path: str) -> scipy.sparse.csr_matrix | NDArray[numpy.float64]:
    if path.endswith((".npz", ".mtx")):
        return scipy.sparse.load_npz(path) if path.endswith(".npz") else scipy.io.mmread(path).tocsr()
    return pandas.read_csv(path).to_numpy() if path.endswith(".csv") else numpy.load(path)


def search(path: str, metric: str) -> None:
    start = time.perf_counter()
    kneighbors_graph(load(path), 10, mode="distance", metric=metric, n_jobs=-1)
    print(json.dumps({"seconds": time.perf_counter() - start}))


def recall(path: str, metric: str, graph: str) -> None:
    x, linked = load(path), scipy.io.mmread(graph).tocsr()
    sample = numpy.random.default_rng(2).choice(x.shape[0], 1000, replace=False)
    truth = (
        NearestNeighbors(n_neighbors=11, algorithm="brute", metric=metric)
        .fit(x)
        .kneighbors(x[sample], return_distance=False)[:, 1:]
    )
    found = sum(numpy.isin(row, linked[[i]].indices).sum() for i, row in zip(sample, truth, strict=True))
    print(json.dumps({"recall": found / truth.size}))


if __name__ == "__main__":
    match sys.argv[1]:
        case "make":
            make(*sys.argv[2:])
        case "search":
            search(*sys.argv[2:])
        case "recall":
            recall(*sys.argv[2:])
