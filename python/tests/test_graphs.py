import shutil

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from smoothcut import SmoothcutWarning, cluster_graph


class Opaque:
    def __str__(self):
        return "same"


def test_paths(path, expected, monkeypatch):
    monkeypatch.chdir(path.parent)
    for name in "-", "--help", "two wörds.csv":
        shutil.copy(path, name)
        assert_array_equal(cluster_graph(name).labels, expected)
    assert_array_equal(cluster_graph(path).ids, range(300))


@pytest.mark.parametrize(
    "get_id",
    [
        lambda v: v,
        lambda v: 2**62 - v,
        lambda v: 2**70 + v,
        lambda v: str(-v),
        lambda v: v // 2 if v % 2 else str(v // 2),
        lambda v: (v, "x"),
        lambda v: f' \t"{v}\n\0\ud800',
        lambda v: Opaque(),
    ],
)
def test_networkx_vertices_keep_their_order_and_type(graph, expected, get_id):
    renamed = nx.relabel_nodes(graph, {v: get_id(v) for v in graph})
    result = cluster_graph(renamed, truth=dict(zip(renamed, expected, strict=True)))
    assert result.ids.tolist() == list(renamed)
    assert_array_equal(result.labels, expected)
    assert result.ari == 1


def test_igraph(graph, expected):
    converted = igraph.Graph.from_networkx(graph)
    assert_array_equal(cluster_graph(converted).labels, expected)
    converted.vs["name"] = [f"v{v}" for v in graph]
    assert cluster_graph(converted).ids.tolist() == converted.vs["name"]
    assert cluster_graph(converted, name_attribute="_nx_name").ids.tolist() == list(graph)
    converted.vs["name"] = "repeated"
    assert_array_equal(cluster_graph(converted).ids, range(300))
    with pytest.raises(ValueError, match="distinct values"):
        cluster_graph(converted, name_attribute="name")


@pytest.mark.parametrize("convert", [lambda graph: graph, igraph.Graph.from_networkx], ids=["networkx", "igraph"])
class TestGraphObjects:
    def test_parallel_edges_are_summed(self, graph, expected, convert):
        multigraph = nx.empty_graph(300, nx.MultiGraph)
        multigraph.add_edges_from((u, v) for u, v, weight in graph.edges(data="weight") for _ in range(weight))
        with pytest.warns(SmoothcutWarning, match="summed"):
            assert_array_equal(cluster_graph(convert(multigraph)).labels, expected)

    def test_directed_graph_with_a_loop_and_an_isolated_vertex(self, command, graph, tmp_path, convert):
        digraph = nx.empty_graph(301, nx.DiGraph)
        digraph.add_edges_from([*graph.edges(data=True), (7, 7)])
        nx.write_graphml(digraph, tmp_path / "graph.graphml")
        expected = command.read_table("cluster", tmp_path / "graph.graphml", "--directed")["cluster"]
        assert_array_equal(cluster_graph(convert(digraph), directed=True).labels, expected)
        with pytest.warns(SmoothcutWarning, match="read as undirected"):
            cluster_graph(convert(digraph))

    def test_weight_column(self, command, graph, path, convert):
        unweighted = command.read_table("cluster", path, "--weight-column", "none")["cluster"]
        nx.set_edge_attributes(graph, 2, "constant")
        for attribute in "none", "constant":
            assert_array_equal(cluster_graph(convert(graph), weight_column=attribute).labels, unweighted)
        with pytest.raises(ValueError, match="no edge has"):
            cluster_graph(convert(graph), weight_column="absent")

    def test_sides_follow_from_the_edges(self, command, tmp_path, convert):
        graph = nx.davis_southern_women_graph()
        nx.write_gml(graph, tmp_path / "graph.gml")
        expected = command.read_json("cluster", tmp_path / "graph.gml", "--bipartite")["modularity"]
        assert cluster_graph(convert(graph), bipartite=True).modularity == expected

    def test_empty_graphs(self, convert):
        assert cluster_graph(convert(nx.empty_graph(2))).k == 2
        with pytest.raises(ValueError, match="no vertices"):
            cluster_graph(convert(nx.Graph()))


@pytest.mark.parametrize("weight", [np.nan, -1])
def test_invalid_weight_names_its_edge(weight):
    with pytest.raises(ValueError, match='edge from "a" to "b"'):
        cluster_graph(nx.Graph([("a", "b", {"weight": weight})]))


@pytest.mark.parametrize("dtype", ["int16", "uint64", "Int64", "float64", "category", object])
def test_frames_with_integer_ids(frame, expected, dtype):
    result = cluster_graph(frame.sample(frac=1, random_state=0).astype({"source": dtype}))
    assert_array_equal(result.ids, range(300))
    assert_array_equal(result.labels, expected)


@pytest.mark.parametrize(("first", "step"), [(1, 1), (5, 7), (-9, 1), (10**8 - 300, 1), (10**8 - 299, 1), (0, 2**40)])
def test_frames_with_integer_ids_of_any_range(frame, expected, first, step):
    frame[["source", "target"]] = first + step * frame[["source", "target"]]
    before = frame.copy()
    result = cluster_graph(frame)
    assert_array_equal(result.ids, first + step * np.arange(300))
    assert_array_equal(result.labels, expected)
    assert frame.equals(before)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_frames_with_text_ids(command, frame, path, dtype):
    frame = frame.sample(frac=1, random_state=0)
    for column in "source", "target":
        frame[column] = frame[column].map("v{}".format).astype(dtype)
    frame.to_csv(path, index=False)
    assert cluster_graph(frame).to_pandas().to_dict() == command.read_table("cluster", path).to_dict()


def test_arrow_table(frame, expected):
    assert_array_equal(cluster_graph(pa.Table.from_pandas(frame)).labels, expected)


def test_frame_ids_are_exact():
    large = pd.DataFrame({"source": np.array([2**63 + 1, 2**63 + 2], np.uint64), "target": [-1, -2]})
    assert cluster_graph(large).ids.tolist() == [2**63 + 1, -1, 2**63 + 2, -2]
    with pytest.warns(SmoothcutWarning, match="differ only in their type"):
        assert cluster_graph(pd.DataFrame({"source": [1], "target": ["1"]})).ids.tolist() == [1, "1"]


def test_frame_that_declares_its_vertices(command, frame, path):
    loops = pd.DataFrame({"source": range(301)[::-1], "target": range(301)[::-1], "weight": 0})
    frame = pd.concat([loops, frame])
    frame.to_csv(path, index=False)
    assert cluster_graph(frame).to_pandas().equals(command.read_table("cluster", path))


@pytest.mark.filterwarnings("ignore:the two sides")
def test_bipartite_frame(command, frame, path):
    actual = cluster_graph(frame, bipartite=True).to_pandas()
    assert actual.to_dict() == command.read_table("cluster", path, "--bipartite").to_dict()


def test_frame_columns(frame, expected):
    assert_array_equal(cluster_graph(frame.set_axis(["a", "b", "Count"], axis=1).iloc[:, ::-1]).labels, expected)
    assert_array_equal(cluster_graph(frame.set_axis(["src", "dst", "w"], axis=1).assign(year=1)).labels, expected)
    unnamed = frame.set_axis([0, 1, 2], axis=1)
    assert_array_equal(cluster_graph(unnamed, weight_column=2).labels, expected)
    selected = cluster_graph(unnamed.assign(x=0), source_column=1, target_column=0, weight_column=2)
    assert_array_equal(selected.labels, expected)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"source": ["a", None], "target": ["b", "c"]}, {}, "'source' has no id in the row 1"),
        ({"source": [1], "target": pd.array([None], "Int64")}, {}, "'target' has no id"),
        ({"source": [1], "target": [2], "weight": pd.array([None], "Float64")}, {}, "real numbers|not a finite"),
        ({"source": [1], "target": [2], "weight": ["heavy"]}, {}, "real numbers"),
        ({"source": [1], "target": [2], "distance": [3]}, {}, "give weight_column"),
        ({"source": [1], "target": [2]}, {"weight_column": "w"}, "no column 'w'"),
        ({"edge": [0], "a": ["x"], "b": ["y"]}, {}, "give source_column"),
        ({"userId": [1], "movieId": [1]}, {}, "bipartite=True"),
        ({0: [0, 1], 1: [1, 0]}, {}, "adjacency matrix"),
        ({"source": [], "target": []}, {}, "no vertices"),
    ],
)
def test_invalid_frames(columns, options, message):
    with pytest.raises(ValueError, match=message):
        cluster_graph(pd.DataFrame(columns), **options)
