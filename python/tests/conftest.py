import io
import json
import subprocess
import sysconfig
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest


class Command:
    """The installed command on text files: the reference for the package's results."""

    def run(self, *arguments):
        executable = Path(sysconfig.get_path("scripts")) / "smoothcut"
        return subprocess.check_output([executable, *map(str, arguments)], text=True, stderr=subprocess.DEVNULL)

    def read_table(self, *arguments):
        return pd.read_csv(io.StringIO(self.run(*arguments)), sep="\t", float_precision="round_trip")

    def read_json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))


@pytest.fixture(scope="session")
def command():
    return Command()


@pytest.fixture
def graph():
    """A weighted graph whose clusters are ambiguous, so that a change in order or weights changes the labels."""
    graph = nx.powerlaw_cluster_graph(300, 3, 0.4, seed=1)
    nx.set_edge_attributes(graph, {(u, v): 1 + (u * v + u) % 4 for u, v in graph.edges}, "weight")
    return graph


@pytest.fixture
def matrix(graph):
    return nx.to_scipy_sparse_array(graph, dtype=float)


@pytest.fixture
def frame(graph):
    return nx.to_pandas_edgelist(graph)


@pytest.fixture
def path(frame, tmp_path):
    frame.to_csv(tmp_path / "graph.csv", index=False)
    return tmp_path / "graph.csv"


@pytest.fixture
def expected(command, path):
    return command.read_table("cluster", path)["cluster"].to_numpy()
