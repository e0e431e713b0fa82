import itertools
import pickle

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from numpy.testing import assert_array_equal

from smoothcut import SmoothcutWarning, cluster_graph


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
def test_layouts_match_the_command(matrix, expected, layout, kind):
    converted = getattr(sp, f"{layout}_{kind}")(matrix.tobsr((3, 3)) if layout == "bsr" else matrix)
    result = cluster_graph(converted)
    assert_array_equal(result.labels, expected)
    assert_array_equal(result.ids, range(300))


@pytest.mark.parametrize("index_dtype", [np.int32, np.int64])
@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.float32, np.longdouble])
def test_sparse_dtypes(matrix, expected, dtype, index_dtype):
    converted = matrix.astype(dtype)
    converted.indices, converted.indptr = matrix.indices.astype(index_dtype), matrix.indptr.astype(index_dtype)
    assert_array_equal(cluster_graph(converted).labels, expected)


@pytest.mark.parametrize("dtype", [">f8", ">i2", "f2", "u1", np.longdouble, object])
def test_dense_dtypes_and_strides(matrix, expected, dtype):
    strided = np.zeros((600, 300), dtype)[::2].T
    strided[:] = matrix.toarray()
    assert_array_equal(cluster_graph(strided).labels, expected)


def test_unweighted_inputs(command, path, matrix, frame):
    expected = command.read_table("cluster", path, "--weight-column", "none")["cluster"]
    assert_array_equal(cluster_graph(matrix > 0).labels, expected)
    assert_array_equal(cluster_graph(matrix.toarray() > 0).labels, expected)
    assert_array_equal(cluster_graph(matrix, weight_column="none").labels, expected)
    with pytest.warns(SmoothcutWarning, match="two ends"):
        assert_array_equal(cluster_graph(frame[["source", "target"]].to_numpy().T).labels, expected)


def test_unsorted_duplicates_are_summed_without_mutation(matrix, expected):
    order = np.concatenate([np.arange(*bounds)[::-1] for bounds in itertools.pairwise(matrix.indptr)]).repeat(2)
    noncanonical = sp.csr_array((matrix.data[order] / 2, matrix.indices[order], 2 * matrix.indptr))
    for converted in noncanonical, noncanonical.tocoo():
        before = pickle.dumps(converted)
        assert_array_equal(cluster_graph(converted).labels, expected)
        assert pickle.dumps(converted) == before


def test_stored_zeros_loops_and_isolated_vertices(command, graph, tmp_path):
    graph.add_weighted_edges_from([(0, 0, 5), (300, 301, 0)])
    matrix = nx.to_scipy_sparse_array(graph)
    scipy.io.mmwrite(tmp_path / "graph.mtx", matrix)
    with pytest.warns(SmoothcutWarning, match="weight zero"):
        result = cluster_graph(matrix)
    assert_array_equal(result.labels, command.read_table("cluster", tmp_path / "graph.mtx")["cluster"])
    assert result.labels[300] != result.labels[301]
    assert result.modularity == pytest.approx(
        nx.community.modularity(graph, nx.utils.groups(dict(enumerate(result.labels))).values())
    )


@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_unsymmetric_matrix(matrix, expected, layout):
    upper = sp.triu(matrix, format=layout)
    with pytest.warns(SmoothcutWarning, match="read as undirected"):
        assert_array_equal(cluster_graph(upper).labels, expected)
    result = cluster_graph(upper, directed=True)
    clusters = nx.utils.groups(dict(enumerate(result.labels))).values()
    assert result.modularity == pytest.approx(nx.community.modularity(nx.DiGraph(upper), clusters))


@pytest.mark.filterwarnings("ignore:the two sides")
@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_rectangular_matrix_is_bipartite(command, matrix, tmp_path, layout):
    scipy.io.mmwrite(tmp_path / "graph.mtx", matrix[:100])
    result = cluster_graph(matrix[:100].asformat(layout), bipartite=True)
    assert_array_equal(result.labels, command.read_table("cluster", tmp_path / "graph.mtx", "--bipartite")["cluster"])
    assert list(result.ids[99:101]) == ["L99", "R0"]


def test_matrix_without_edges():
    assert_array_equal(np.sort(cluster_graph(sp.csr_array((3, 3))).labels), [0, 1, 2])


@pytest.mark.parametrize("convert", [np.array, sp.csr_array])
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([[0, np.nan], [np.nan, 0]], r"^graph: .*\[0, 1\].* not a finite number"),
        ([[0, np.inf], [np.inf, 0]], "not a finite number"),
        ([[0, -1], [-1, 0]], "negative"),
        ([[0, 1j], [1j, 0]], "real numbers"),
        ([[0, 1e308], [1e308, 0]], "add up to"),
        ([[0.5, 1, 1], [1, 0, 1]], "square"),
        (np.zeros((0, 0)), "no (vertices|rows)"),
        (1.0 - np.cos(np.subtract.outer(range(12), range(12)) / 4), "--weights distance"),
    ],
)
def test_invalid_matrices(convert, rows, message):
    with pytest.raises(ValueError, match=message):
        cluster_graph(convert(np.array(rows)))


def test_masked_arrays_and_lists_are_refused():
    with pytest.raises(ValueError, match="masked"):
        cluster_graph(np.ma.masked_equal(np.eye(3), 0))
    with pytest.raises(TypeError, match="got list"):
        cluster_graph([(0, 1), (1, 2)])
