"""reading.py make|read PATH: writes a large input, or times scipy, pandas, pyarrow or NetworKit on it."""

import json
import os
import sys
import time

import networkit
import numpy
import pandas
import pyarrow
import pyarrow.parquet
import scipy.io
import scipy.sparse


def make(path: str) -> None:
    rng = numpy.random.default_rng(1)
    with open(path + ".partial", "wb") as file:
        if os.path.basename(path).startswith("names"):
            names = numpy.array([f"user_{x:x}" for x in rng.integers(1 << 40, size=500_000)], dtype=object)
            source, target = names[rng.integers(len(names), size=(2, 5_000_000))]
            if path.endswith(".csv"):
                pandas.DataFrame({"source": source, "target": target}).to_csv(file, index=False)
            else:
                pyarrow.parquet.write_table(pyarrow.table({"row": source, "col": target}), file)
        elif path.endswith(".parquet"):
            rows, columns = rng.integers(1_000_000, size=(2, 10_000_000))
            table = pyarrow.table({"row": rows, "col": columns, "value": rng.random(len(rows))})
            pyarrow.parquet.write_table(table, file)
        else:
            n, entries = 1_000_000, 10_000_000
            matrix = scipy.sparse.csc_matrix((rng.random(entries), rng.integers(n, size=(2, entries))), shape=(n, n))
            field = os.path.basename(path).removesuffix(".mtx")
            scipy.io.mmwrite(file, matrix, field=field, symmetry="general")
    os.rename(path + ".partial", path)


def read_parquet(path: str) -> scipy.sparse.csr_array:
    table = pyarrow.parquet.read_table(path)
    if pyarrow.types.is_integer(table["row"].type):
        rows, columns, values = (column.to_numpy() for column in table.columns)
        return scipy.sparse.csr_array((values, (rows, columns)))
    ids = pyarrow.chunked_array(table["row"].chunks + table["col"].chunks).dictionary_encode()
    rows, columns = numpy.concatenate([chunk.indices.to_numpy() for chunk in ids.chunks]).reshape(2, -1)
    return scipy.sparse.csr_array((numpy.ones(len(rows)), (rows, columns)))


def read(path: str) -> None:
    start = time.perf_counter()
    if path.endswith(".edges"):
        result = networkit.graphio.EdgeListReader("\t", 0).read(path)
    elif path.endswith(".parquet"):
        result = read_parquet(path)
    elif path.endswith(".csv"):
        result = pandas.read_csv(path)
    else:
        result = scipy.io.mmread(path).tocsr()
    print(json.dumps({"seconds": time.perf_counter() - start, "type": type(result).__name__}))


if __name__ == "__main__":
    {"make": make, "read": read}[sys.argv[1]](sys.argv[2])
