package objective

import (
	"math"

	"github.com/smoothcut/smoothcut/graph"
)

// minBetweenRate keeps the likelihood finite where no edge joins two clusters.
const minBetweenRate = 1e-4

// DescriptionLength scores partitions of one graph under the degree-corrected planted
// partition model (Zhang and Peixoto, 2020), which has an edge rate inside each
// cluster and one between all. Clusters can be added and removed in constant time.
type DescriptionLength struct {
	// countScale converts weights to edge counts.
	countScale, edgeCount, vertexCount float64
	// Sums over the clusters.
	clusterCount, internalCount, expectedCount, clusterTerms float64
}

// NewDescriptionLength starts from the clusters in stats. An edge of weight w
// counts as countScale·w edges.
func NewDescriptionLength(stats graph.ClusterStats, countScale float64) DescriptionLength {
	d := DescriptionLength{countScale: countScale, edgeCount: countScale * sum(stats.Volume) / 2}
	for c, size := range stats.Size {
		d.vertexCount += float64(size)
		d.update(stats, c, 1)
	}
	return d
}

// Merge replaces the clusters a and b by their union; all three index stats.
func (d *DescriptionLength) Merge(stats graph.ClusterStats, a, b, union int) {
	d.update(stats, a, -1)
	d.update(stats, b, -1)
	d.update(stats, union, 1)
}

func (d *DescriptionLength) update(stats graph.ClusterStats, c int, sign float64) {
	internal, volume := d.countScale*stats.InternalWeight[c], d.countScale*stats.Volume[c]
	expected := volume * volume / (4 * d.edgeCount)
	d.clusterCount += sign
	d.internalCount += sign * internal
	d.expectedCount += sign * expected
	d.clusterTerms += sign * (ComputeLogLikelihoodRatio(internal, expected) + logFactorial(float64(stats.Size[c])) - math.Log(max(internal, 1))/2)
}

// ComputeGain returns by how many nats the partition shortens the description of
// the graph. It is 0 for one cluster, and negative for any partition of a random graph.
func (d *DescriptionLength) ComputeGain() float64 {
	n, k := d.vertexCount, d.clusterCount
	if k <= 1 {
		return 0
	}
	labelCost := logFactorial(n) - logFactorial(k) + logFactorial(n-1) - logFactorial(k-1) - logFactorial(n-k)
	return d.clusterTerms + ComputeLogLikelihoodRatio(d.edgeCount-d.internalCount, d.edgeCount-d.expectedCount) - labelCost
}

// ComputeLogLikelihoodRatio returns count·ln(count/expected), and 0 if either is 0.
func ComputeLogLikelihoodRatio(count, expected float64) float64 {
	if count <= 0 || expected <= 0 {
		return 0
	}
	return count * math.Log(count/expected)
}

// EstimateRates returns the mean edge rate inside the clusters and that between
// them, as multiples of the rate in a random graph with the same degrees.
func EstimateRates(stats graph.ClusterStats) (withinRate, betweenRate float64) {
	coverage, expectedCoverage := computeCoverage(stats)
	return coverage / expectedCoverage, max((1-coverage)/max(1-expectedCoverage, 1e-12), minBetweenRate)
}

// EstimateResolution returns the γ at which modularity is the likelihood of the
// planted partition with these rates (Newman, 2016).
func EstimateResolution(stats graph.ClusterStats) float64 {
	withinRate, betweenRate := EstimateRates(stats)
	if withinRate <= betweenRate {
		return 1
	}
	return (withinRate - betweenRate) / math.Log(withinRate/betweenRate)
}

func logFactorial(x float64) float64 {
	value, _ := math.Lgamma(x + 1)
	return value
}
