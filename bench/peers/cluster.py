"""cluster.py METHOD EDGES LABELS K: times a peer from an edge list to labels in memory.

Each method does its imports, and returns a function that reads and one that clusters.
"""

import json
import random
import sys
import time
import warnings


def plm(_):
    import networkit

    return (
        networkit.graphio.EdgeListReader("\t", 0).read,
        lambda graph: networkit.community.PLM(graph, refine=True).run().getPartition().getVector(),
    )


def igraph_method(cluster):
    def method(_):
        import igraph

        igraph.set_random_number_generator(random.Random(0))
        return lambda path: igraph.Graph.Read_Edgelist(path, directed=False), lambda graph: cluster(graph).membership

    return method


def leading_eigenvector(graph):
    import igraph

    arpack = igraph.ARPACKOptions()
    arpack.maxiter = 100_000  # the default gives up on noisy graphs and meshes
    return graph.community_leading_eigenvector(arpack_options=arpack)


def adjacency_reader():
    import numpy
    import pandas
    import scipy.sparse

    def read(path):
        u, v = pandas.read_csv(path, sep="\t", header=None, dtype=numpy.int32).to_numpy().T
        n = max(u.max(), v.max()) + 1
        return scipy.sparse.csr_matrix((numpy.ones(2 * len(u)), (numpy.r_[u, v], numpy.r_[v, u])), shape=(n, n))

    return read


def sklearn_spectral(solver):
    def method(k):
        import pyamg  # noqa: F401 (scikit-learn would import it on the clock)
        from sklearn.cluster import SpectralClustering

        model = SpectralClustering(k, affinity="precomputed", eigen_solver=solver, random_state=0)
        return adjacency_reader(), model.fit_predict

    return method


def sknetwork_spectral(k):
    from sklearn.cluster import KMeans
    from sknetwork.embedding import Spectral

    return adjacency_reader(), lambda a: KMeans(k, random_state=0).fit_predict(Spectral(k - 1).fit_transform(a))


METHODS = {
    "plm": plm,
    "leiden": igraph_method(lambda graph: graph.community_leiden("modularity", n_iterations=2)),
    "leiden-stable": igraph_method(lambda graph: graph.community_leiden("modularity", n_iterations=-1)),
    "louvain": igraph_method(lambda graph: graph.community_multilevel()),
    "leading-eigenvector": igraph_method(leading_eigenvector),
    "amg": sklearn_spectral("amg"),
    "lobpcg": sklearn_spectral("lobpcg"),
    "sknetwork": sknetwork_spectral,
}


def main(method, edges, labels_path, k):
    warnings.simplefilter("ignore")
    read, cluster = METHODS[method](int(k))
    start = time.perf_counter()
    labels = cluster(read(edges))
    print(json.dumps({"seconds": time.perf_counter() - start}))
    with open(labels_path, "w") as file:
        file.write("id\tcluster\n")
        file.writelines(f"{vertex}\t{label}\n" for vertex, label in enumerate(labels))


if __name__ == "__main__":
    main(*sys.argv[1:])
