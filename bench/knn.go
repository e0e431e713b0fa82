package main

import (
	"fmt"
	"math"
	"strconv"
)

// pointSet is standard normal points, 50 overlapping groups of them, or sparse rows:
// TF-IDF of titles, articles or uniform draws, or the counts of cells.
type pointSet struct {
	kind         string
	points, dims int
	extension    string
}

func nearestNeighbors(b *bench) error {
	err := b.racePointSets(true, "euclidean", []pointSet{
		{"normal", 1000, 3, "csv"},
		{"normal", 100_000, 3, "csv"}, {"normal", 100_000, 3, "npy"}, {"normal", 1_000_000, 3, "npy"},
		{"normal", 100_000, 32, "npy"}, {"groups", 100_000, 32, "npy"}, {"groups", 20_000, 512, "npy"},
	})
	if err != nil {
		return err
	}
	return b.racePointSets(true, "cosine", []pointSet{
		{"articles", 20_000, 30_000, "npz"}, {"articles", 20_000, 30_000, "mtx"}, {"uniform", 20_000, 30_000, "npz"},
		{"titles", 50_000, 30_000, "npz"}, {"cells", 5000, 30_000, "mtx"},
	})
}

// manyNeighbors leaves scikit-learn out, which would need most of an hour a row.
func manyNeighbors(b *bench) error {
	return b.racePointSets(false, "euclidean", []pointSet{
		{"groups", 250_000, 32, "npy"}, {"groups", 1_000_000, 32, "npy"},
		{"normal", 250_000, 32, "npy"}, {"normal", 1_000_000, 32, "npy"},
	})
}

func (b *bench) racePointSets(withPeer bool, metric string, sets []pointSet) error {
	table("Seconds for the graph of 10 neighbours by "+metric+" distance, on all cores. smoothcut also weights and writes it. The recall is the fraction of "+
		"1,000 points' true neighbours, by scikit-learn, that the graph links them to. Targets: twice as fast, and a recall of 0.95.",
		"points", "smoothcut", "MiB", "search", "recall", "scikit-learn", "speed")
	for _, set := range sets {
		name := fmt.Sprintf("%s-%d-%dd.%s", set.kind, set.points, set.dims, set.extension)
		if !b.wants(name) {
			continue
		}
		path, graphPath := b.path(name), b.path("neighbors.mtx")
		if !exists(path) {
			if _, err := b.peer("knn.py", "make", path, set.kind, strconv.Itoa(set.points), strconv.Itoa(set.dims))(); err != nil {
				return err
			}
		}
		contenders := []contender{b.smoothcut("knn", path, "--metric", metric, "-o", graphPath, "--json")}
		if withPeer {
			contenders = append(contenders, b.peer("knn.py", "search", path, metric))
		}
		results := b.race(contenders...)
		ours := results[0]
		if ours.err != nil {
			return ours.err
		}
		checked, err := b.peer("knn.py", "recall", path, metric, graphPath)()
		if err != nil {
			return err
		}
		search, peerTime, speed := "approximate", fixed(math.NaN(), 0), fixed(math.NaN(), 0)
		if ours.value("exact") == 1 {
			search = "exact"
		}
		if withPeer {
			peerTime, speed = results[1].time(), speedup(2, ours, results[1])
		}
		recall := checked.value("recall")
		row(name, ours.time(), mebibytes(ours.peakBytes), search, fixed(recall, 3)+" "+verdict(recall >= 0.95), peerTime, speed)
	}
	return nil
}
