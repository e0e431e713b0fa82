import inspect
import pickle
import re
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

import smoothcut
from smoothcut import SmoothcutWarning, cluster_graph, score_partition

FUNCTIONS = {
    "cluster": cluster_graph,
    "embed": smoothcut.embed_graph,
    "knn": smoothcut.build_knn_graph,
    "compare": smoothcut.compare_methods,
    "tune": smoothcut.tune_stages,
    "score": score_partition,
    "blocks": smoothcut.find_blocks,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_keywords_are_the_flags(command, name):
    flags = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", command.run(name, "--help"), re.MULTILINE)
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    keywords = {*parameters, *parameters["options"].annotation.__args__[0].__annotations__}
    keywords -= {"graph", "points", "matrix", "partition", "partitions", "options", "k", "progress"}
    assert keywords == {flag.replace("-", "_") for flag in flags} - {"help", "json", "quiet", "progress"}


def test_invalid_keywords(matrix):
    with pytest.raises(TypeError, match="unexpected keyword argument 'n_clusters'"):
        cluster_graph(matrix, n_clusters=3)
    with pytest.raises(TypeError, match="multiple values"):
        cluster_graph(matrix, 3, clusters=4)
    with pytest.raises(ValueError, match=r"--clusters.* must be a whole number from 1 to \d+$"):
        cluster_graph(matrix, k=0)


def test_cluster_options_match_the_command(command, path, matrix):
    arguments = "cluster", path, "-k", 6, "--seed", 3, "--levels", "2,12", "--confidence"
    result = cluster_graph(matrix, np.int64(6), seed=3, levels=[2, 12], confidence=True, directed=False, tau=None)
    expected = command.read_table(*arguments).fillna(-1)
    pd.testing.assert_frame_equal(result.to_pandas(), expected, check_dtype=False, atol=1e-6)
    for key, value in command.read_json(*arguments).items():
        assert key == "seconds" or getattr(result, key) == value
    assert_array_equal(pickle.loads(pickle.dumps(result)).labels, result.labels)


@pytest.mark.filterwarnings("ignore:fixed_labels. the file gives no label")
def test_fixed_labels_keep_their_type(graph):
    result = cluster_graph(graph, 3, fixed_labels={0: 1, 1: "1", 2: (1, 2)}, confidence=True)
    assert result.labels[:3].tolist() == [1, "1", (1, 2)]
    assert set(result.second_cluster) == {1, "1", (1, 2), None}
    labels = cluster_graph(graph, 3, fixed_labels=np.r_[7, 9, np.full(298, np.nan)]).labels
    assert labels[:2].tolist() == [7, 9]
    assert set(labels) == {7, 9, 10}


def test_initial_labels_are_joined_by_id(command, graph, path, tmp_path):
    previous = cluster_graph(nx.subgraph(graph, range(299, 9, -1)), seed=1)
    previous.to_pandas().to_csv(tmp_path / "previous.csv", index=False)
    expected = command.read_table("cluster", path, "--initial-labels", tmp_path / "previous.csv")["cluster"]
    for labels in previous, pd.Series(previous.labels, previous.ids)[::-1], tmp_path / "previous.csv":
        for source in graph, path:
            with pytest.warns(SmoothcutWarning, match="no label to 10 vertices"):
                assert_array_equal(cluster_graph(source, initial_labels=labels).labels, expected)


def test_files_use_the_callers_ids(graph, tmp_path):
    renamed = nx.relabel_nodes(graph, "v{}".format)
    table = pd.DataFrame({"id": [*renamed, "isolated"], "age": 1})
    with pytest.warns(SmoothcutWarning, match="added 1 vertex"):
        result = cluster_graph(renamed, vertex_table=table, output=tmp_path / "out.csv", report=tmp_path / "out.html")
    assert result.ids.tolist() == table["id"].tolist()
    assert pd.read_csv(tmp_path / "out.csv").to_dict() == result.to_pandas().assign(age=1).to_dict()
    assert "<svg" in (tmp_path / "out.html").read_text()


def test_scores_match_networkx_and_sklearn(graph, expected):
    graph, truth = nx.relabel_nodes(graph, "v{}".format), np.arange(300) // 100
    clusters = nx.utils.groups(dict(zip(graph, expected, strict=True))).values()
    scores = score_partition(graph, [f"c{label}" for label in expected], truth=truth, resolution=2)
    assert scores.modularity == pytest.approx(nx.community.modularity(graph, clusters, resolution=2))
    assert scores.ari == pytest.approx(adjusted_rand_score(truth, expected))
    assert score_partition(None, expected, truth=truth > 0).ari == pytest.approx(
        adjusted_rand_score(truth > 0, expected)
    )
    assert scores.to_pandas()["k"].item() == len(clusters)
    with pytest.raises(ValueError, match="299 labels"):
        score_partition(graph, expected[1:])
    with pytest.raises(ValueError, match="one label for each vertex"):
        score_partition(graph, list(clusters))


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_missing_classes_are_skipped(matrix, expected, missing):
    with pytest.warns(SmoothcutWarning, match="^truth: .* no label to 5 vertices"):
        assert score_partition(matrix, expected, truth=[missing] * 5 + list(expected[5:])).ari == 1


def test_embedding_matches_the_command_and_scipy(command, path, graph, matrix):
    assert smoothcut.embed_graph(graph, 4).to_pandas().equals(command.read_table("embed", path, "-d", 4))
    embedding = smoothcut.embed_graph(matrix, 3, embedding="eigen", tol=1e-10)
    degrees = np.diag(matrix.sum(axis=0))
    values, vectors = scipy.linalg.eigh(degrees - matrix, degrees, subset_by_index=[1, 3])
    assert_allclose(embedding.values, values)
    assert scipy.linalg.subspace_angles(np.asarray(embedding), vectors).max() < 1e-6


def test_given_coordinates(command, graph, path, tmp_path):
    coordinates = np.random.default_rng(0).normal(size=(300, 4))
    np.save(tmp_path / "x.npy", coordinates)
    expected = command.read_table("cluster", path, "-k", 3, "--embedding", tmp_path / "x.npy", "--detector", "kmeans")
    result = cluster_graph(nx.relabel_nodes(graph, "v{}".format), 3, embedding=coordinates, detector="kmeans")
    assert_array_equal(result.labels, expected["cluster"])


@pytest.mark.parametrize("convert", [np.asfortranarray, sp.csc_array, pd.DataFrame, np.ndarray.tolist])
def test_knn_matches_the_command_and_sklearn(command, tmp_path, convert):
    points = np.random.default_rng(0).normal(size=(200, 3))
    np.save(tmp_path / "points.npy", points)
    command.run("knn", tmp_path / "points.npy", "--neighbors", 5, "-o", tmp_path / "graph.mtx")
    actual, neighbors = smoothcut.build_knn_graph(convert(points), 5), kneighbors_graph(points, 5)
    assert_array_equal(actual.toarray(), scipy.io.mmread(tmp_path / "graph.mtx").toarray())
    assert_array_equal(actual.toarray() > 0, (neighbors + neighbors.T).toarray() > 0)


def test_knn_of_equal_points():
    with pytest.warns(SmoothcutWarning):
        assert smoothcut.build_knn_graph(np.ones((3, 2))).max() == 1


def test_comparison(command, graph, path, expected):
    name = '<b>a, "b"</b> $x$ &'
    comparison = smoothcut.compare_methods(
        graph, {name: expected}, embedding={"amg": "amg", "mine": smoothcut.embed_graph(graph, 4)}, detector=["kmeans"]
    )
    reference = pd.DataFrame(command.read_json("compare", path, "--embedding", "amg", "--detector", "kmeans")["rows"])
    joined = reference.merge(comparison.to_pandas(), on=["method", "refined"])
    assert joined["modularity_y"].tolist() == reference["modularity"].tolist()
    assert [embedding["name"] for embedding in comparison.embeddings] == ["amg", "mine"]
    assert_array_equal(comparison.partitions["default"], expected)
    assert adjusted_rand_score(comparison.partitions[name], expected) == 1
    assert name in [cell.text for cell in ElementTree.fromstring(comparison._repr_html_()).iter("td")]


def test_tuning(command, matrix, path):
    tuning = smoothcut.tune_stages(matrix, max_stages=1, repeat=2)
    expected = command.read_json("tune", path, "--max-stages", 1, "--repeat", 2)
    assert tuning.to_pandas()["modularity"].tolist() == [stage["modularity"] for stage in expected["stages"]]
    assert tuning.reason in ElementTree.fromstring(tuning._repr_html_()).itertext()
    assert {0.5, 2} < set(smoothcut.tune_stages(matrix, resolution=(0.5, 2), repeat=1).to_pandas()["resolution"])


@pytest.mark.filterwarnings("ignore::smoothcut.SmoothcutWarning")
def test_blocks_of_a_signed_rectangular_matrix(command, matrix, tmp_path):
    signed = -matrix[:200].tocsc()
    scipy.io.mmwrite(tmp_path / "matrix.mtx", signed)
    expected = command.read_table("blocks", tmp_path / "matrix.mtx").eval("id = id - 1")
    pd.testing.assert_frame_equal(smoothcut.find_blocks(signed).to_pandas(), expected, check_dtype=False)


def test_clustering_displays_labels_as_text(graph):
    result = cluster_graph(graph, fixed_labels=["<script>"] * 200 + ["b"] * 100)
    cells = [cell.text for cell in ElementTree.fromstring(result._repr_html_()).iter("td")]
    assert cells[-4:] == ["<script>", "200", "b", "100"]
    assert repr(result).startswith("Clustering(k=2, modularity=")
