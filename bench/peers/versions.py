"""Prints the versions of the peers."""

from importlib.metadata import version

PACKAGES = ["networkit", "igraph", "scikit-learn", "scikit-network", "scipy", "pyamg", "pandas", "pyarrow"]

print(", ".join(f"{name} {version(name)}" for name in PACKAGES) + ".")
