import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal

from smoothcut import SmoothcutWarning, cluster_graph


@pytest.fixture(autouse=True)
def check_temporary_files_are_removed(tmp_path_factory, monkeypatch):
    directory = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(directory))
    monkeypatch.setenv("TMPDIR", str(directory))
    yield
    assert list(directory.glob("smoothcut*")) == []


def test_error_has_the_commands_message():
    with pytest.raises(ValueError, match=r"^cannot read absent\.csv: no such file or directory$"):
        cluster_graph("absent.csv")


def test_warning_points_at_the_caller(matrix):
    with pytest.warns(SmoothcutWarning) as caught:
        cluster_graph(sp.triu(matrix))
    assert [warning.filename for warning in caught] == [__file__]


def test_progress_is_optional(matrix, capfd):
    cluster_graph(matrix)
    assert capfd.readouterr() == ("", "")
    cluster_graph(matrix, progress=True)
    assert capfd.readouterr().err.startswith("graph: 300 vertices")


def test_threads(command, path, matrix):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda seed: cluster_graph(matrix, seed=seed), range(8)))
    for seed, result in enumerate(results):
        assert_array_equal(result.labels, command.read_table("cluster", path, "--seed", seed)["cluster"])


def test_fork_after_a_call(matrix, expected):
    cluster_graph(matrix)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for result in pool.map_async(cluster_graph, [matrix] * 4).get(timeout=120):
            assert_array_equal(result.labels, expected)


def test_interrupt_terminates_the_command(tmp_path):
    os.mkfifo(tmp_path / "graph")
    script = "import signal, smoothcut; signal.signal(2, signal.default_int_handler); smoothcut.cluster_graph('graph')"
    # Opening the pipe returns once the command reads it, and the command then blocks.
    with (
        subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as python,
        open(tmp_path / "graph", "wb", buffering=0) as pipe,
    ):
        python.send_signal(signal.SIGINT)  # to Python alone, as a notebook may
        assert python.communicate(timeout=120)[1].endswith("KeyboardInterrupt\n")
        with pytest.raises(BrokenPipeError):
            pipe.write(b"0 1\n")


def test_only_numpy_and_scipy_are_required():
    script = """
import sys
sys.modules.update(dict.fromkeys(["pandas", "networkx", "igraph", "sklearn", "anndata", "pyarrow"]))
import numpy, smoothcut
print(smoothcut.cluster_graph(numpy.kron(numpy.eye(2), numpy.ones((3, 3))), truth=list("aaabbb")).ari)
"""
    assert subprocess.check_output([sys.executable, "-c", script], env={"PATH": ""}, text=True) == "1\n"
