package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"
)

const (
	pythonScript = "package.py"

	maxKarateSeconds  = 0.025
	maxPythonOverhead = 0.2
	minPythonSpeedup  = 10
	// solverTimeout ends a solver of scikit-learn that is far from its fastest. arpack may need hours.
	solverTimeout = time.Minute
)

// installPackage makes b.python one that has the package's wheel.
func (b *bench) installPackage() error {
	environment, err := filepath.Abs(b.path("package"))
	if err != nil {
		return err
	}
	b.python = filepath.Join(environment, "bin", "python")
	return b.tool("python/install-wheel", environment)
}

func measurePythonPackage(b *bench) error {
	if err := b.installPackage(); err != nil {
		return err
	}
	if b.wants("karate") {
		table(fmt.Sprintf("One call of cluster_graph on a networkx graph. Target: %g s.", maxKarateSeconds), "graph", "seconds")
		call := b.race(b.peer(pythonScript, "karate"))[0]
		row("karate", call.time()+" "+verdict(call.seconds <= maxKarateSeconds))
	}
	if err := b.measurePythonOverhead(); err != nil {
		return err
	}
	if err := b.compareWithScanpy(); err != nil {
		return err
	}
	b.limit = min(b.limit, solverTimeout)
	b.compareWithSklearn()
	return nil
}

func (b *bench) measurePythonOverhead() error {
	table(fmt.Sprintf("Seconds for cluster_graph on a CSR matrix, and for the command from .smc to a table. Target: at most %.0f%% more.", 100*maxPythonOverhead),
		"graph", "Python", "command", "overhead")
	return b.eachGraph([]string{"lfr-1m", "dcsbm-1m"}, func(name, path string) error {
		smcPath, matrixPath := b.path(name+".smc"), b.path(name+".mtx")
		for _, output := range []string{smcPath, matrixPath} {
			if _, err := b.smoothcut("convert", path, "-o", output)(); err != nil {
				return err
			}
		}
		results := b.race(b.peer(pythonScript, "matrix", matrixPath), b.smoothcut("cluster", smcPath, "-o", b.path("clusters.tsv")))
		overhead := results[0].seconds/results[1].seconds - 1
		row(name, results[0].time(), results[1].time(), fixed(100*overhead, 0)+"% "+verdict(overhead <= maxPythonOverhead))
		return nil
	})
}

func (b *bench) compareWithScanpy() error {
	const name = "cells-200k"
	if !b.wants(name) {
		return nil
	}
	path := b.path(name + ".h5ad")
	if !exists(path) {
		if _, err := b.peer(pythonScript, "generate-cells", path)(); err != nil {
			return err
		}
	}
	table(fmt.Sprintf(`ARI to 24 planted types, then seconds, of cluster_cells and of tl.leiden(flavor="igraph"). Target: %d times as fast.`, minPythonSpeedup),
		"cells", "smoothcut", "Leiden, its default", "Leiden, 2 iterations", "speed")
	results := b.race(b.peer(pythonScript, "cells", path, "smoothcut"), b.peer(pythonScript, "cells", path, "-1"), b.peer(pythonScript, "cells", path, "2"))
	row(slices.Concat([]string{name}, formatARIsAndTimes(results), []string{speedup(minPythonSpeedup, results[0], results[1:]...)})...)
	return nil
}

func (b *bench) compareWithSklearn() {
	solvers := []string{"smoothcut", "amg", "lobpcg", "arpack"}
	table(fmt.Sprintf("ARI, then seconds, of SpectralClustering on 100,000 points with 10 neighbours, on all cores. "+
		"Targets: %d times as fast as scikit-learn's fastest solver, and no lower ARI.", minPythonSpeedup),
		slices.Concat([]string{"points"}, solvers, []string{"speed", "ARI"})...)
	for _, kind := range []string{"moons", "blobs-3d", "blobs-8d", "blobs-32d"} {
		if !b.wants(kind) {
			continue
		}
		var runs []contender
		for _, solver := range solvers {
			runs = append(runs, b.peer(pythonScript, "points", kind, solver))
		}
		results := b.race(runs...)
		peerARI := best(slices.Max, results[1:], func(s sample) float64 { return s.value("ari") })
		row(slices.Concat([]string{kind}, formatARIsAndTimes(results),
			[]string{speedup(minPythonSpeedup, results[0], results[1:]...), verdict(results[0].value("ari") >= peerARI)})...)
	}
}

func formatARIsAndTimes(results []sample) (cells []string) {
	for _, s := range results {
		cells = append(cells, fixed(s.value("ari"), 4)+", "+s.time())
	}
	return cells
}
