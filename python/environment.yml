# The tools and libraries of the tests, the linters and the benchmark.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pytest=9.1
  - ruff=0.16.9
  - mypy=2.3.0
  - numpy=2.4.6
  - scipy=1.17
  - scipy-stubs=1.17.1.3
  - pandas=2.3
  - pandas-stubs=3.0.0.260204
  - pyarrow-core
  - libparquet
  - networkx=3.6
  - python-igraph=1.0
  - scikit-learn=1.9
  - pyamg
  - scanpy=1.11
  - pyspark=4.1
  - openjdk=17
