"""geometric.py KIND POINTS PATH: writes a graph on random points, with edges repeated."""

import sys

import numpy
import pandas
import scipy.spatial


def delaunay(rng, n):
    triangles = scipy.spatial.Delaunay(rng.random((n, 2))).simplices
    return triangles.ravel(), numpy.roll(triangles, 1, axis=1).ravel()


def sphere(rng, n, neighbors=10):
    points = rng.normal(size=(n, 3))
    points /= numpy.linalg.norm(points, axis=1, keepdims=True)
    _, nearest = scipy.spatial.KDTree(points).query(points, neighbors + 1)
    return numpy.repeat(numpy.arange(n), neighbors), nearest[:, 1:].ravel()


def main(kind, points, path):
    u, v = {"delaunay": delaunay, "sphere": sphere}[kind](numpy.random.default_rng(1), int(points))
    pandas.DataFrame({"u": u, "v": v}).to_csv(path, sep="\t", header=False, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
