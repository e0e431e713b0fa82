package main

import (
	"fmt"
	"slices"
)

// maxLevelsCost is the target for the time of --levels auto --confidence, over the default's.
const maxLevelsCost = 1.5

// referenceModularities are those that VieClus reached in 30 s. Iterations are to reach them in referenceSeconds.
var referenceModularities = map[string]float64{"email-Enron": 0.6332, "as-22july06": 0.6785}

const referenceSeconds = 3

// compareIterations runs --iterations beside igraph's Leiden until it is stable.
func compareIterations(b *bench) error {
	iterationCounts := []string{"1", "4", "24"}
	table(fmt.Sprintf("Cells are modularity, then seconds. Target: some `--iterations` reaches Leiden's modularity in half its time, "+
		"and VieClus's, where it is known, in %d s.", referenceSeconds),
		slices.Concat([]string{"graph", "default"}, iterationCounts, []string{"Leiden until stable", "target", "VieClus"})...)
	return b.eachGraph([]string{"web-NotreDame", "soc-Epinions1", "email-Enron", "as-22july06"}, func(name, path string) error {
		scorer, err := b.newPartitionScorer(path)
		if err != nil {
			return err
		}
		programs := []contender{scorer.ours("--json")}
		for _, count := range iterationCounts {
			programs = append(programs, scorer.ours("--json", "--iterations", count))
		}
		results, cells := b.race(append(programs, scorer.theirs("leiden-stable", 0))...), []string{name}
		for _, result := range results {
			cells = append(cells, formatModularity(result))
		}
		reaches := func(minModularity, maxSeconds float64) string {
			return verdict(slices.ContainsFunc(results[:len(programs)], func(s sample) bool { return modularity(s) >= minModularity && s.seconds <= maxSeconds }))
		}
		leiden, reference := results[len(programs)], "–"
		if target, isKnown := referenceModularities[name]; isKnown {
			reference = fixed(target, 4) + " " + reaches(target, referenceSeconds)
		}
		row(append(cells, reaches(modularity(leiden), leiden.seconds/2), reference)...)
		return nil
	})
}

// measureLevelsCost times --levels auto --confidence beside the default.
func measureLevelsCost(b *bench) error {
	table(fmt.Sprintf("Seconds. Target: `--levels auto --confidence` takes at most %g× the default's time.", maxLevelsCost),
		"graph", "default", "with levels and confidence", "ratio")
	graphNames := []string{"email-Enron", "github-devs", "com-dblp", "usroads", "delaunay-100k", "delaunay-1m", "noisy-sbm", "dcsbm-100k", "lfr-100k"}
	return b.eachGraph(graphNames, func(name, path string) error {
		output := b.path("clusters.tsv")
		results := b.race(b.smoothcut("cluster", path, "-o", output), b.smoothcut("cluster", path, "-o", output, "--levels", "auto", "--confidence"))
		ratio := results[1].seconds / results[0].seconds
		row(name, results[0].time(), results[1].time(), fixed(ratio, 2)+"× "+verdict(ratio <= maxLevelsCost))
		return nil
	})
}
