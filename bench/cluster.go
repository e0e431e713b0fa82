package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/smoothcut/smoothcut/graph"
)

// The targets.
const (
	modularitySlack = 0.0005 // under the better of PLM and Leiden
	variationShare  = 0.5    // of the better peer's VI
	spectralSlack   = 0.01   // of modularity, under the best spectral peer's
	spectralSpeedup = 10
	maxGrowth       = 18 // in time, for 10 times the graph
	// largeEdges is the size from which the speed targets hold.
	largeEdges = 100_000
)

// speedTarget is how many times as fast as PLM we want to be, or 0.
func speedTarget(g *graph.Graph) float64 {
	const aboutAMillion = 990_000
	switch {
	case g.Vertices() >= aboutAMillion:
		return 3
	case g.Edges() >= largeEdges:
		return 2
	}
	return 0
}

func growth(small, large sample) string {
	ratio := large.seconds / small.seconds
	return fixed(ratio, 1) + "× " + verdict(ratio <= maxGrowth)
}

var unknownKGraphs = []string{
	"immuno", "vt2010", "usroads", "as-22july06", "email-Enron", "com-dblp", "delaunay-100k", "delaunay-1m",
	"noisy-sbm", "dcsbm-100k", "dcsbm-1m", "lfr-100k", "lfr-1m",
}

func unknownK(b *bench) error {
	table(fmt.Sprintf("Cells are modularity Q, or VI to the truth where there is one, then seconds. Targets: Q at most %v under the better peer's, "+
		"or half its VI; from 100,000 edges up, 2× as fast as PLM (3× at a million vertices); %s. "+
		"PLM's peak includes Python.", modularitySlack, describeMemoryBudget()),
		"graph", "edges", "smoothcut", "PLM", "Leiden", "quality", "speed against PLM", "peak MiB", "PLM's MiB")
	ours := map[string]sample{}
	err := b.eachGraph(unknownKGraphs, func(name, path string) error {
		scorer, err := b.newPartitionScorer(path)
		if err != nil {
			return err
		}
		results := b.race(scorer.ours(), scorer.theirs("plm", 0), scorer.theirs("leiden", 0))
		us, plm, peers, g := results[0], results[1], results[1:], scorer.Graph
		ours[name] = us
		cell := func(s sample) string { return fixed(modularity(s), 4) + ", " + s.time() }
		good := modularity(us) >= best(slices.Max, peers, modularity)-modularitySlack
		if scorer.truth.K > 0 {
			cell = func(s sample) string { return "VI " + fixed(variation(s), 3) + ", " + s.time() }
			good = variation(us) <= variationShare*best(slices.Min, peers, variation)
		}
		row(name, strconv.Itoa(g.Edges()), cell(us), cell(plm), cell(results[2]), verdict(good),
			speedup(speedTarget(g), us, plm), formatPeakMemory(us.peakBytes, computeMemoryBudget(g.Vertices(), g.Edges(), false)), mebibytes(plm.peakBytes))
		return nil
	})
	var growths []string
	for _, name := range slices.Sorted(maps.Keys(ours)) {
		family, isLarge := strings.CutSuffix(name, "-1m")
		if small, ok := ours[family+"-100k"]; ok && isLarge {
			growths = append(growths, family+" "+growth(small, ours[name]))
		}
	}
	if growths != nil {
		fmt.Printf("\nTime for 10× the graph (target: at most %d×): %s.\n", maxGrowth, strings.Join(growths, ", "))
	}
	return err
}

func givenK(b *bench) error {
	b.limit = min(b.limit, 40*time.Second) // scikit-learn's AMG takes minutes on a noisy graph
	table(fmt.Sprintf("`cluster -k K --detector kmeans --no-refine`. Cells are modularity, then seconds, with a limit of %v. "+
		"Targets: within %v of the best peer's modularity, and %d× as fast as the fastest.", b.limit, spectralSlack, spectralSpeedup),
		"graph", "K", "smoothcut", "scikit-learn amg", "scikit-learn lobpcg", "scikit-network", "quality", "speed")
	clusters := map[string]int{"vt2010": 16, "delaunay-100k": 16, "dcsbm-100k": 16, "noisy-sbm": 20}
	return b.eachGraph(slices.Sorted(maps.Keys(clusters)), func(name, path string) error {
		scorer, err := b.newPartitionScorer(path)
		if err != nil {
			return err
		}
		k := clusters[name]
		results := b.race(scorer.ours("-k", strconv.Itoa(k), "--detector", "kmeans", "--no-refine"),
			scorer.theirs("amg", k), scorer.theirs("lobpcg", k), scorer.theirs("sknetwork", k))
		cells := []string{name, strconv.Itoa(k)}
		for _, s := range results {
			cells = append(cells, fixed(modularity(s), 4)+", "+s.time())
		}
		us, peers := results[0], results[1:]
		row(append(cells, verdict(modularity(us) >= best(slices.Max, peers, modularity)-spectralSlack), speedup(spectralSpeedup, us, peers...))...)
		return nil
	})
}

func serialShare(b *bench) error {
	table("The default `cluster` on one thread and on two. The serial share is 2·T₂/T₁ − 1, by Amdahl's law; "+
		"it also counts what two cores lose by sharing their memory.", "graph", "1 thread", "2 threads", "speed-up", "serial share")
	return b.eachGraph([]string{"com-dblp", "delaunay-1m", "dcsbm-1m", "lfr-1m"}, func(name, path string) error {
		results := b.race(b.cluster(path, "--threads", "1"), b.cluster(path, "--threads", "2"))
		one, two := results[0], results[1]
		row(name, one.time(), two.time(), speedup(0, two, one), fixed(100*(2*two.seconds/one.seconds-1), 0)+"%")
		return nil
	})
}

func startUp(b *bench) error {
	const target = 10 * time.Millisecond
	b.repeats = 51
	table(fmt.Sprintf("The whole process, as the median of %d runs. Target: under %v.", b.repeats, target), "command", "milliseconds", "target")
	for _, command := range []string{"--version", "cluster testdata/cases/00_base.edges"} {
		s := b.race(b.smoothcut(strings.Fields(command)...))[0]
		row("`"+command+"`", fixed(1000*s.seconds, 1), verdict(s.seconds < target.Seconds()))
	}
	return nil
}
