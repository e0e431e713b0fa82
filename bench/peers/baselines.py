"""baselines.py EDGES SEEDS LABELS LABELS: igraph's mean modularity by method, and its scores of two partitions."""

import json
import random
import statistics
import sys
import warnings

import igraph
import pandas


def read_labels(path):
    return pandas.read_csv(path, sep="\t").sort_values("id")["cluster"].tolist()


def main(edges, seeds, first_path, second_path):
    warnings.simplefilter("ignore")
    first, second = read_labels(first_path), read_labels(second_path)
    table = pandas.read_csv(edges, sep=r"\s+", names=["u", "v", "weight"], comment="#", float_precision="round_trip").dropna(subset="v")
    graph = igraph.Graph(len(first), table[["u", "v"]].astype(int).values.tolist())
    weights = table["weight"].fillna(1).tolist()
    result = {"modularity": graph.modularity(first, weights)}
    for key, method in {"vi": "vi", "nmi": "nmi", "ari": "adjusted_rand"}.items():
        result[key] = igraph.compare_communities(first, second, method)
    methods = {
        "louvain": lambda: graph.community_multilevel(weights),
        "leiden": lambda: graph.community_leiden("modularity", weights, n_iterations=2),
    }
    random.seed(0)
    for name, run in methods.items():
        result[name] = statistics.mean(graph.modularity(run(), weights) for _ in range(int(seeds)))
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
