package graph

import (
	"math"
)

// Modularity returns Σ_c [w_c/m − γ(d_c/2m)²] at the resolution γ, where w_c is
// the weight inside cluster c, d_c its volume and m the total weight. It is NaN
// for a graph without edges. For a directed graph see FromArcs.
func (g *Graph) Modularity(p Partition, resolution float64) float64 {
	coverage, expected := g.ComputeModularityTerms(p)
	return coverage - resolution*expected
}

// ComputeModularityTerms returns the two terms of modularity: the fraction of the weight that lies
// inside clusters, and the fraction that chance would put there.
func (g *Graph) ComputeModularityTerms(p Partition) (coverage, expected float64) {
	if !g.isPartitionedBy(p) {
		return math.NaN(), math.NaN()
	}
	rows := g.rows
	coverage = g.adjacency.Runs().Sum(func(lo, hi int) (sum float64) {
		for v := lo; v < hi; v++ {
			sum += g.self[v] + rows.SumLabelled(v, p.Labels, p.Labels[v])
		}
		return sum
	})
	for _, volume := range p.SumByCluster(g.degrees) {
		expected += (volume / g.volume) * (volume / g.volume)
	}
	if g.netOutDegrees != nil {
		for _, netOutDegree := range p.SumByCluster(g.netOutDegrees) {
			expected -= (netOutDegree / g.volume) * (netOutDegree / g.volume)
		}
	}
	return coverage / g.volume, expected
}
