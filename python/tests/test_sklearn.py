import numpy as np
import pytest
import sklearn.manifold
from numpy.testing import assert_array_equal
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from smoothcut.sklearn import SpectralClustering, SpectralEmbedding


@pytest.mark.filterwarnings("ignore::smoothcut.SmoothcutWarning", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("affinity", ["nearest_neighbors", "precomputed"])
@pytest.mark.parametrize("estimator_class", [SpectralClustering, SpectralEmbedding])
def test_estimator_checks(estimator_class, affinity):
    inapplicable = {"check_clustering": "it passes points as the affinities"} if affinity == "precomputed" else None
    results = check_estimator(estimator_class(affinity=affinity), expected_failed_checks=inapplicable, on_fail=None)
    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}


def test_precomputed_affinity_matches_the_command(command, path, matrix):
    expected = command.read_table("cluster", path, "-k", 5, "--seed", 2)["cluster"]
    estimator = SpectralClustering(5, affinity="precomputed", random_state=2, n_jobs=-1)
    for affinities in matrix, matrix.toarray():
        assert_array_equal(estimator.fit_predict(affinities), expected)
    with pytest.raises(ValueError, match="must be square"):
        estimator.fit(np.array([[0, 1], [1, 2], [2, 0]]))


def test_number_of_clusters_is_found_in_a_pipeline():
    points, classes = make_blobs(1000, 8, centers=4, random_state=0)
    pipeline = make_pipeline(StandardScaler(), SpectralClustering(random_state=np.random.RandomState(0)))
    assert adjusted_rand_score(classes, pipeline.fit_predict(points)) == 1
    assert pipeline[-1].n_clusters_ == 4


@pytest.mark.filterwarnings("ignore::smoothcut.SmoothcutWarning")
@pytest.mark.parametrize("affinity", ["nearest_neighbors", "precomputed_nearest_neighbors", "rbf"])
def test_affinities_separate_two_moons(affinity):
    points, classes = make_moons(300, noise=0.05, random_state=0)
    data = pairwise_distances(points) if affinity.startswith("precomputed") else points
    assert adjusted_rand_score(classes, SpectralClustering(2, affinity=affinity, gamma=50).fit_predict(data)) == 1


@pytest.mark.parametrize("affinity", ["precomputed", "rbf"])
def test_embedding_matches_sklearn(matrix, affinity):
    data = matrix.toarray() if affinity == "precomputed" else make_moons(100, noise=0.1, random_state=0)[0]
    expected = sklearn.manifold.SpectralEmbedding(3, affinity=affinity, random_state=0).fit_transform(data)
    actual = SpectralEmbedding(3, affinity=affinity, eigen_tol=1e-9).fit_transform(data)
    np.testing.assert_allclose(abs(actual), abs(expected), atol=1e-5)
