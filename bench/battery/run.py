"""Scores a smoothcut binary on planted groups, random graphs, point sets and labelled networks.

README.md describes the suites and their columns.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import planted
from planted import FloatArray, GraphGenerator, IntArray
from report import Row, print_suite

# Smaller components of a planted graph are removed: they hold no evidence of their group.
MIN_COMPONENT_SIZE = 20
# A planted row passes if its ARIs and its fraction of recovered groups are this close to the limit's.
ARI_TOLERANCE, RECOVERY_TOLERANCE = 0.05, 0.1


@dataclass(frozen=True)
class Clustering:
    vertices: IntArray  # in ascending order
    labels: IntArray
    cluster_count: int
    structure: str

    def compute_ari(self, truth: IntArray) -> float:
        """Return the adjusted Rand index on the vertices whose label in `truth` is not -1."""
        classes = truth[self.vertices]
        return float(adjusted_rand_score(classes[classes >= 0], self.labels[classes >= 0]))


def compute_recovery(labels: IntArray, truth: IntArray) -> float:
    """Return the fraction of true groups that some cluster matches with a Jaccard index over 0.5."""
    table = pd.crosstab(truth, labels).to_numpy()
    jaccard = table / (table.sum(1)[:, None] + table.sum(0) - table)
    return float((jaccard.max(1) > 0.5).mean())


def add_verdict(row: Row, min_ari: float = -1, min_k: int = 2) -> Row:
    return row | {"passes": float(row["ari"]) >= min_ari and int(row["k"]) >= min_k}


@dataclass(frozen=True)
class Battery:
    binary: Path
    data_directory: Path | None
    work_directory: Path
    seed: int
    row_pattern: re.Pattern[str]

    def is_selected(self, name: str) -> bool:
        return self.row_pattern.fullmatch(name) is not None

    def run_command(self, *arguments: object) -> str:
        command = [str(argument) for argument in (self.binary, *arguments, "-q")]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        if process.returncode:
            sys.exit(f"{' '.join(command)} exited with status {process.returncode}: {process.stderr}")
        return process.stdout

    def run_cluster(self, graph_path: Path, *flags: object) -> Clustering:
        labels_path = self.work_directory / "labels.tsv"
        summary = json.loads(self.run_command("cluster", graph_path, "--json", "-o", labels_path, *flags))
        labels = pd.read_csv(labels_path, sep="\t", index_col="id")["cluster"].sort_index()
        return Clustering(labels.index.to_numpy(), labels.to_numpy(), labels.nunique(), summary.get("structure") or "-")

    def write_planted_graph(self, name: str, generator: GraphGenerator) -> tuple[Path, sp.csr_matrix, IntArray]:
        """Write a graph's large components with shuffled ids. Return the path, the adjacency and the true labels."""
        edges, truth = generator(self.seed)
        adjacency = sp.csr_matrix((np.ones(len(edges)), edges.T), shape=(len(truth),) * 2)
        adjacency = sp.triu(adjacency + adjacency.T, 1).sign()
        components = sp.csgraph.connected_components(adjacency)[1]
        vertices = np.flatnonzero(np.bincount(components)[components] >= MIN_COMPONENT_SIZE)
        vertices = np.random.default_rng(self.seed).permutation(vertices)
        adjacency = (adjacency + adjacency.T).tocsr()[vertices][:, vertices]
        path = self.work_directory / f"{name}-{self.seed}.edges"
        pd.DataFrame(np.c_[sp.triu(adjacency).nonzero()]).to_csv(path, sep=" ", header=False, index=False)
        return path, adjacency, np.unique(truth[vertices], return_inverse=True)[1]

    def score_planted(self) -> Iterator[Row]:
        for name in filter(self.is_selected, planted.FAMILIES):
            path, adjacency, truth = self.write_planted_graph(name, planted.FAMILIES[name])
            limit_path = path.with_suffix(".limit.npy")
            if not limit_path.exists():
                from limit import compute_beliefs  # numba is slow to import, and a cached limit does not need it

                np.save(limit_path, compute_beliefs(adjacency, truth).argmax(1))
            limit_labels, true_k = np.load(limit_path), int(truth.max()) + 1
            limit = float(adjusted_rand_score(truth, limit_labels))
            limit_recovered = compute_recovery(limit_labels, truth)
            clustering = self.run_cluster(path)
            ari, recovered = clustering.compute_ari(truth), compute_recovery(clustering.labels, truth)
            given_k = self.run_cluster(path, "-k", true_k).compute_ari(truth)
            reaches_ari = min(ari, given_k) >= limit - ARI_TOLERANCE
            yield {
                "name": name,
                "structure": clustering.structure,
                "true_k": true_k,
                "k": clustering.cluster_count,
                "ari": ari,
                "given_k": given_k,
                "limit": limit,
                "recovered": recovered,
                "limit_recovered": limit_recovered,
                "passes": reaches_ari and recovered >= limit_recovered - RECOVERY_TOLERANCE,
            }

    def score_noise(self) -> Iterator[Row]:
        for name in filter(self.is_selected, planted.NOISE):
            clustering = self.run_cluster(self.write_planted_graph(name, planted.NOISE[name])[0])
            k = clustering.cluster_count
            yield {"name": name, "structure": clustering.structure, "k": k, "passes": k == 1}

    def score_graph(self, name: str, path: Path, truth: IntArray) -> Row:
        clustering, true_k = self.run_cluster(path), len(np.unique(truth[truth >= 0]))
        return {
            "name": name,
            "structure": clustering.structure,
            "true_k": true_k,
            "k": clustering.cluster_count,
            "ari": clustering.compute_ari(truth),
            "given_k": self.run_cluster(path, "-k", true_k).compute_ari(truth),
            "other_seed": float(adjusted_rand_score(clustering.labels, self.run_cluster(path, "--seed", 1).labels)),
        }

    def score_edges(self, name: str, edges: IntArray, truth: IntArray, weights: FloatArray | int = 1) -> Row:
        path = self.work_directory / "irregular.edges"
        table = pd.DataFrame(np.sort(edges, axis=1)).assign(weight=weights).drop_duplicates([0, 1])
        table[table[0] != table[1]].to_csv(path, sep=" ", header=False, index=False)
        return self.score_graph(name, path, truth)

    def score_points(self, name: str, points: FloatArray, truth: IntArray, metric: str = "euclidean") -> Row:
        points_path, graph_path = self.work_directory / "points.npy", self.work_directory / "points.tsv"
        np.save(points_path, points)
        self.run_command("knn", points_path, "-o", graph_path, "--metric", metric)
        return self.score_graph(name, graph_path, truth)

    def find_public_files(self, subdirectory: str, suffix: str) -> Iterator[tuple[str, Path]]:
        """Yield the name and path of each selected file of the public data."""
        if self.data_directory is None:
            print(f"left out {subdirectory}: it needs --data", file=sys.stderr)
            return
        paths = sorted((self.data_directory / subdirectory).glob("*" + suffix))
        if not paths:
            sys.exit(f"--data: {self.data_directory / subdirectory} has no *{suffix} files")
        for path in paths:
            name = path.name.removesuffix(suffix)
            if self.is_selected(name):
                yield name, path

    def score_point_sets(self, subdirectory: str) -> Iterator[Row]:
        for name, path in self.find_public_files(subdirectory, ".csv.gz"):
            table = pd.read_csv(path)
            points, truth = table.drop(columns="label").to_numpy(float), pd.factorize(table["label"])[0]
            yield self.score_points(name, points, truth, "cosine" if name.startswith("text") else "euclidean")

    def score_networks(self) -> Iterator[Row]:
        for name, path in self.find_public_files("networks", ".labels"):
            yield self.score_graph(name, path.with_suffix(".edges.gz"), np.loadtxt(path, np.int64))

    def score_network_union(self, name: str) -> Iterator[Row]:
        if self.data_directory is None:
            print(f"left out {name}: it needs --data", file=sys.stderr)
            return
        networks = [
            (np.loadtxt(path.with_suffix(".edges.gz"), np.int64), np.loadtxt(path.with_suffix(".labels"), np.int64))
            for path in (self.data_directory / "networks/eurosis", self.data_directory / "networks/lastfm-asia")
        ]
        yield add_verdict(self.score_edges(name, *planted.concatenate_graphs(*networks)), min_ari=0.55)

    def score_irregular(self) -> Iterator[Row]:
        """Score weights, components and sizes on which a plausible selection rule fails.

        Unselected rows still draw their random numbers, so that --only changes no input.
        """
        seed, rng = self.seed, np.random.default_rng(self.seed)
        edges, truth = planted.generate_block_model([500] * 8, 16, 0.35, seed)
        for name, weights, min_ari in (
            ("lognormal-1", rng.lognormal(0, 1, len(edges)), 0.85),
            ("lognormal-2", rng.lognormal(0, 2, len(edges)), 0.05),
            ("pareto-weights", 1 + rng.pareto(1.2, len(edges)), 0.85),
        ):
            if self.is_selected(name):
                yield add_verdict(self.score_edges(name, edges, truth, weights), min_ari)
        if self.is_selected("two-real-networks"):
            yield from self.score_network_union("two-real-networks")
        if self.is_selected("path"):
            path_edges = np.c_[np.arange(499), np.arange(1, 500)]
            yield add_verdict(self.score_edges("path", path_edges, np.arange(500) // 250), min_k=8)
        for name, (points, classes) in {
            "unequal-moons": make_moons((3000, 800), noise=0.04, random_state=seed),
            "unequal-circles": make_circles((2500, 1500), factor=0.5, noise=0.03, random_state=seed),
            "unequal-blobs": make_blobs([20000, 2000], centers=[(0, 0), (8, 0)], random_state=seed),
            "large-blobs": make_blobs(60000, centers=[(0, 0), (6, 0), (3, 5.5)], random_state=seed),
        }.items():
            if self.is_selected(name):
                yield add_verdict(self.score_points(name, points, classes), min_ari=0.9)
        for name, points in {"uniform-square": rng.random((6000, 2)), "uniform-cube": rng.random((900, 3))}.items():
            if self.is_selected(name):
                yield add_verdict(self.score_points(name, points, (points[:, 0] > 0.5).astype(np.int64)), min_k=9)


SUITES: dict[str, Callable[[Battery], Iterator[Row]]] = {
    "planted": Battery.score_planted,
    "noise": Battery.score_noise,
    "irregular": Battery.score_irregular,
    "shapes": lambda battery: battery.score_point_sets("points/shapes"),
    "measured": lambda battery: battery.score_point_sets("points/measured"),
    "networks": Battery.score_networks,
}


GENERATED_SUITES = ("planted", "noise", "irregular")


def parse_suites(text: str) -> list[str]:
    suites = text.split(",")
    for suite in suites:
        if suite not in SUITES:
            raise argparse.ArgumentTypeError(f"expected one of {', '.join(SUITES)}, got {suite!r}")
    return suites


def main() -> None:
    default_work_directory = Path(__file__).resolve().parents[1] / "work" / "battery"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the smoothcut command to score")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the public data; without it those rows are left out")
    parser.add_argument("--work", type=Path, metavar="DIR", default=default_work_directory, help="the cache directory")
    parser.add_argument("--suites", type=parse_suites, default=list(SUITES), help=f"any of {','.join(SUITES)}")
    parser.add_argument("--seed", type=int, default=0, help="the seed of the generated inputs")
    parser.add_argument("--only", default=".*", metavar="REGEX", help="run only the rows whose whole name matches")
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"binary: {arguments.binary} is not a file")
    arguments.work.mkdir(parents=True, exist_ok=True)
    battery = Battery(
        arguments.binary.resolve(), arguments.data, arguments.work, arguments.seed, re.compile(arguments.only)
    )
    for suite in arguments.suites:
        title = f"{suite}, seed {battery.seed}" if suite in GENERATED_SUITES else suite
        print_suite(title, suite, SUITES[suite](battery))


if __name__ == "__main__":
    main()
