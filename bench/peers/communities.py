"""communities.py GRAPHS: runs four of igraph's methods on each graph of a JSON list.

Prints, for each method, a list with the labels that it gave each graph.
"""

import json
import random
import sys
import warnings

import igraph

from cluster import leading_eigenvector

METHODS = {
    "Louvain": lambda graph: graph.community_multilevel(),
    "Walktrap": lambda graph: graph.community_walktrap().as_clustering(),
    "FastGreedy": lambda graph: graph.community_fastgreedy().as_clustering(),
    "leading eigenvector": leading_eigenvector,
}

warnings.simplefilter("ignore")
random.seed(0)
with open(sys.argv[1]) as file:
    graphs = [igraph.Graph(listed["Vertices"], listed["Edges"]) for listed in json.load(file)]
print(json.dumps({name: [method(graph).membership for graph in graphs] for name, method in METHODS.items()}))
