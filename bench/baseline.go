package main

import (
	"errors"
	"fmt"
	"math"
	"os/exec"

	"gonum.org/v1/gonum/stat"
)

// compareWithBaseline times the default cluster command against that of b.baselineBinary.
func compareWithBaseline(b *bench) error {
	if b.baselineBinary == "" {
		return errors.New("-baseline BINARY is required")
	}
	binary, err := exec.LookPath(b.baselineBinary)
	if err != nil {
		return fmt.Errorf("-baseline: %w", err)
	}
	table("The default `cluster` of this build and of the baseline, both timed as a whole process. The ratio is this build's time over "+
		"the baseline's, so under 1 is faster. Quality is modularity Q, the number of clusters K, and VI to the truth where there is one.",
		"graph", "seconds", "baseline's seconds", "time ratio", "quality", "baseline's quality")
	var ratios []float64
	err = b.eachGraph(unknownKGraphs, func(name, path string) error {
		scorer, err := b.newPartitionScorer(path)
		if err != nil {
			return err
		}
		runBaseline := func() (sample, error) { return b.measure(binary, "cluster", path, "-o", b.labelsPath()) }
		results := b.race(scorer.ours(), scorer.scored(runBaseline))
		current, baseline := results[0], results[1]
		ratio := current.seconds / baseline.seconds // NaN if a run failed, which voids the mean
		ratios = append(ratios, ratio)
		row(name, current.time(), baseline.time(), fixed(ratio, 2), formatQuality(current), formatQuality(baseline))
		return nil
	})
	if err == nil && len(ratios) > 0 {
		fmt.Printf("\nGeometric mean of the time ratios: %s (graphs: %d).\n", fixed(stat.GeometricMean(ratios, nil), 2), len(ratios))
	}
	return err
}

func formatQuality(s sample) string {
	quality := "Q " + fixed(modularity(s), 4) + ", K " + fixed(s.value("k"), 0)
	if !math.IsNaN(variation(s)) {
		quality += ", VI " + fixed(variation(s), 3)
	}
	return quality
}
