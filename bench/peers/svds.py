"""svds.py MATRIX: times scipy's svds for the 8 leading singular vectors, without reading."""

import json
import sys
import time

import scipy.io
import scipy.sparse.linalg

matrix = scipy.io.mmread(sys.argv[1]).tocsr()
start = time.perf_counter()
scipy.sparse.linalg.svds(matrix, k=8, random_state=0)
print(json.dumps({"seconds": time.perf_counter() - start}))
