"""solve.py make PROBLEM MATRIX RHS [EDGES] writes a system with a random right-hand side.
solve.py run METHOD MATRIX RHS times set-up and CG to 1e-8, without reading.
"""

import json
import sys
import time
import warnings

import numpy
import pyamg
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from scipy.sparse import csgraph

from cluster import adjacency_reader

TOL = 1e-8
SHIFT = 1e-8
STENCILS = {
    "poisson-1000x1000": lambda: pyamg.gallery.poisson((1000, 1000)),
    "poisson-100x100x100": lambda: pyamg.gallery.poisson((100, 100, 100)),
    "anisotropic-500x500": lambda: pyamg.gallery.stencil_grid(
        pyamg.gallery.diffusion_stencil_2d(epsilon=0.001, theta=numpy.pi / 8), (500, 500)
    ),
}
PRECONDITIONERS = {
    "ruge-stuben": lambda a: pyamg.ruge_stuben_solver(a).aspreconditioner(),
    "aggregation": lambda a: pyamg.smoothed_aggregation_solver(a).aspreconditioner(),
    "jacobi": lambda a: scipy.sparse.diags(1 / a.diagonal()),
}


def make(problem, matrix_path, rhs_path, edges=None):
    a = csgraph.laplacian(adjacency_reader()(edges)) if edges else STENCILS[problem]()
    b = numpy.random.default_rng(0).standard_normal(a.shape[0])
    if edges:
        _, labels = csgraph.connected_components(a)
        b -= (numpy.bincount(labels, b) / numpy.bincount(labels))[labels]
    scipy.io.mmwrite(matrix_path, scipy.sparse.coo_matrix(a), symmetry="symmetric")
    numpy.save(rhs_path, b)


def run(method, matrix_path, rhs_path):
    a, b = scipy.io.mmread(matrix_path).tocsr().astype(float), numpy.load(rhs_path)
    # On a Laplacian with several components pyamg does not converge without a shift.
    definite = a if abs(a.sum(axis=1)).max() > 0 else a + SHIFT * scipy.sparse.identity(a.shape[0], format="csr")
    steps = []
    start = time.perf_counter()
    x, _ = scipy.sparse.linalg.cg(a, b, rtol=TOL, M=PRECONDITIONERS[method](definite), callback=lambda _: steps.append(1))
    seconds = time.perf_counter() - start
    if not numpy.linalg.norm(b - a @ x) <= 2 * TOL * numpy.linalg.norm(b):
        sys.exit("no convergence")
    print(json.dumps({"seconds": seconds, "iterations": len(steps)}))


warnings.simplefilter("ignore")
{"make": make, "run": run}[sys.argv[1]](*sys.argv[2:])
