// Package objective scores partitions by their cluster statistics.
package objective

import (
	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
)

// ComputeModularity returns the modularity at the given resolution.
func ComputeModularity(stats graph.ClusterStats, resolution float64) float64 {
	coverage, expectedCoverage := computeCoverage(stats)
	return coverage - resolution*expectedCoverage
}

// computeCoverage returns the fraction of the weight inside clusters, and its
// expectation in a random graph with the same degrees.
func computeCoverage(stats graph.ClusterStats) (coverage, expectedCoverage float64) {
	volume := sum(stats.Volume)
	for _, clusterVolume := range stats.Volume {
		expectedCoverage += (clusterVolume / volume) * (clusterVolume / volume)
	}
	for _, netOutDegree := range stats.NetOutDegree {
		expectedCoverage -= (netOutDegree / volume) * (netOutDegree / volume)
	}
	return 2 * sum(stats.InternalWeight) / volume, expectedCoverage
}

// ComputeNormalizedCut returns the sum over the clusters of their cut over their volume.
func ComputeNormalizedCut(stats graph.ClusterStats) (normalizedCut float64) {
	for c, volume := range stats.Volume {
		if volume > 0 {
			normalizedCut += max(0, 1-2*stats.InternalWeight[c]/volume)
		}
	}
	return normalizedCut
}

// sum adds in index order; the rounding of floats.Sum depends on the slice's alignment.
func sum(values []float64) float64 { return floats.SumCompensated(values) }
