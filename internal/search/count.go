package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

const (
	// maxClusterCountRatio × K clusters can be merged greedily down to K without loss.
	maxClusterCountRatio = 1.25
	// maxProbes ends the bisection of the resolution where the count jumps past K.
	maxProbes = 12
)

// EnforceClusterCount turns p into k clusters. If p has too few, it searches for a
// resolution that gives slightly more than k. It returns the resolution of its result.
func (s *Search) EnforceClusterCount(g *graph.Graph, p graph.Partition, k int) (graph.Partition, float64) {
	low, high := s.Resolution, s.Resolution
	if p.K < k {
		count := p.K
		p, high = graph.Singletons(g.Vertices()), math.Inf(1)
		for probe := 0; probe < maxProbes && (float64(p.K) > maxClusterCountRatio*float64(k)) && s.ctx.Err() == nil; probe++ {
			resolution := math.Sqrt(low * high)
			if math.IsInf(high, 1) {
				resolution = low * min(max(math.Pow(1.1*float64(k)/float64(count), 1.5), 2), 16)
			}
			probed := s.WithResolution(resolution).RunLouvain(g).Partition
			if count = probed.K; count < k {
				low = resolution
			} else {
				p, high = probed, resolution
			}
		}
		if math.IsInf(high, 1) {
			// Clusters of about equal volume, each joined by one edge of mean weight.
			high = max(low, float64(k)*float64(k)/g.Volume())
		}
	}
	return MergeByModularity(g, p, k, high), high
}

// SplitOffSingletons moves vertices into new singleton clusters, in ascending order
// of degree, until p.K == k. It never empties a cluster, and modifies p.Labels in place.
func SplitOffSingletons(g *graph.Graph, p graph.Partition, k int) graph.Partition {
	if p.K >= k {
		return p
	}
	order, degrees, sizes := graph.Singletons(g.Vertices()).Labels, g.Degrees(), p.Sizes()
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(degrees[a], degrees[b]), int(a-b)) })
	for _, v := range order {
		if p.K < k && sizes[p.Labels[v]] > 1 {
			sizes[p.Labels[v]]--
			p.Labels[v] = int32(p.K)
			p.K++
		}
	}
	return p
}

// RefineWithClusterCount is RunLeidenIteration without emptying or creating a cluster.
// It overwrites p.Labels.
func (s *Search) RefineWithClusterCount(g *graph.Graph, p graph.Partition) graph.Partition {
	return s.runLeidenIteration(g, p, Constraints{KeepClusterCount: true}).Partition
}
