import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
import scipy.io
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from smoothcut import cluster_graph
from smoothcut.scanpy import cluster_cells


@pytest.fixture
def adata(matrix):
    obs = pd.DataFrame({"type": pd.Categorical(np.tile(["T", "B", "NK"], 100))}, index=[f"c{i}" for i in range(300)])
    return anndata.AnnData(obs=obs, obsp={"connectivities": matrix})


def test_result_has_the_form_of_leidens(command, tmp_path):
    points, classes = make_blobs(600, 20, centers=12, random_state=0)
    adata = anndata.AnnData(points)
    sc.pp.neighbors(adata, method="gauss", key_added="other")
    sc.tl.leiden(adata, flavor="igraph", neighbors_key="other")
    assert cluster_cells(adata, neighbors_key="other", random_state=1) is None
    assert adata.obs["smoothcut"].dtype == adata.obs["leiden"].dtype
    assert adata.obs["smoothcut"].cat.categories.tolist() == [str(label) for label in range(12)]
    assert adjusted_rand_score(classes, adata.obs["smoothcut"]) == 1

    scipy.io.mmwrite(tmp_path / "graph.mtx", adata.obsp["other_connectivities"])
    expected = command.read_table("cluster", tmp_path / "graph.mtx", "--seed", 1, "--resolution", 1)["cluster"]
    assert_array_equal(adata.obs["smoothcut"].astype(int), expected)
    adata.write_h5ad(tmp_path / "cells.h5ad")
    assert anndata.read_h5ad(tmp_path / "cells.h5ad").uns["smoothcut"]["params"]["random_state"] == 1


def test_graph_selection_and_copy(adata, matrix, expected):
    assert_array_equal(cluster_cells(adata, None, copy=True).obs["smoothcut"].astype(int), expected)
    assert list(adata.obs) == ["type"]
    assert not adata.uns
    adata.obsp["binary"] = matrix > 0
    unweighted = cluster_graph(matrix > 0, resolution=2, min_size=5).labels
    for options in {"obsp": "binary"}, {"adjacency": matrix > 0}, {"use_weights": False}:
        cluster_cells(adata, 2, key_added="key", min_size=5, **options)
        assert_array_equal(adata.obs["key"].astype(int), unweighted)
    assert adata.uns["key"]["params"] == {"resolution": 2, "min_size": 5, "random_state": 0, "use_weights": False}


@pytest.mark.filterwarnings("ignore::smoothcut.SmoothcutWarning")
def test_restrict_to(adata, matrix):
    is_selected = (adata.obs["type"] != "NK").to_numpy()
    expected = cluster_graph(matrix[is_selected][:, is_selected], 12, resolution=1).labels
    cluster_cells(adata, k=12, restrict_to=("type", ["T", "B"]))
    labels = adata.obs["smoothcut_R"]
    assert labels[is_selected].tolist() == [f"T-B,{label}" for label in expected]
    assert set(labels[~is_selected]) == {"NK"}
    assert labels.cat.categories.tolist() == ["NK", *(f"T-B,{label}" for label in range(12))]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"obsp": "absent"}, "run scanpy.pp.neighbors"),
        ({"neighbors_key": "absent"}, "run scanpy.pp.neighbors"),
        ({"obsp": "a", "neighbors_key": "b"}, "not both"),
        ({"adjacency": np.eye(3)}, "shape"),
        ({"restrict_to": ("type", ["absent"])}, "restrict_to"),
        ({"restrict_to": ("type", "TB")}, "restrict_to"),
    ],
)
def test_invalid_arguments(adata, options, message):
    with pytest.raises(ValueError, match=message):
        cluster_cells(adata, **options)
