package bisect

import (
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// maxAggregateGrowth, times the mean vertex size, keeps a hub from absorbing its neighbourhood in one level.
	maxAggregateGrowth = 5
	// maxAggregateExcess, times the mean size on the coarsest level, keeps the vertices there small enough to balance.
	maxAggregateExcess = 3
)

// aggregateHeavyEdges joins each vertex to the aggregate of its strongest neighbour, on the
// way to coarsestCount vertices. Unlike a matching, it also contracts stars and isolated vertices. Unless
// parentLabels is nil, each aggregate lies within one of its clusters.
func (g sizedGraph) aggregateHeavyEdges(coarsestCount float64, parentLabels []int32, rng random.Stream) graph.Partition {
	maxSize := g.computeTotalSize() * min(maxAggregateGrowth/float64(g.Vertices()), maxAggregateExcess/coarsestCount)
	strongest := g.findStrongestNeighbors(parentLabels, rng)
	labels := memory.Make[int32](len(strongest)) // from 1; 0 is unassigned
	sizes := memory.Make[float64](len(strongest) + 1)
	// overflow[a] takes the vertices that aggregate a has no capacity for, and overflow[0] the isolated ones.
	overflow := memory.Make[int32](len(strongest) + 1)
	count, lastIsolated := int32(0), 0
	for v, u := range strongest {
		if labels[v] != 0 {
			continue
		}
		size, target := g.sizes[v], int32(0)
		if int(u) == v {
			if parentLabels != nil && parentLabels[v] != parentLabels[lastIsolated] {
				overflow[0] = 0
			}
			lastIsolated = v
		} else if target = labels[u]; target == 0 {
			count++
			target, labels[u], sizes[count] = count, count, g.sizes[u]
		}
		if target == 0 || sizes[target]+size > maxSize {
			if overflow[target] == 0 || sizes[overflow[target]]+size > maxSize {
				count++
				overflow[target] = count
			}
			target = overflow[target]
		}
		labels[v] = target
		sizes[target] += size
	}
	for v := range labels {
		labels[v]--
	}
	return graph.Partition{Labels: labels, K: int(count)}
}

// findStrongestNeighbors returns each vertex's neighbour with the highest edge weight
// over size, or the vertex itself if it has none.
func (g sizedGraph) findStrongestNeighbors(parentLabels []int32, rng random.Stream) []int32 {
	strongest := memory.Make[int32](g.Vertices())
	priorities := memory.Make[float32](g.Vertices())
	parallel.For(len(priorities), vertexChunkSize, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			priorities[v] = float32((1 + jitter*rng.Float(v)) / g.sizes[v])
		}
	})
	g.Adjacency().Runs().For(func(_, _, lo, hi int) {
		for v := lo; v < hi; v++ {
			neighbors, weights := g.GetEdges(v)
			best := uint64(v)
			for index, u := range neighbors {
				if parentLabels == nil || parentLabels[u] == parentLabels[v] {
					// Positive floats order as their bits do, and an integer maximum has no branch.
					best = max(best, uint64(math.Float32bits(float32(weights.At(index))*priorities[u]))<<32|uint64(u))
				}
			}
			strongest[v] = int32(uint32(best))
		}
	})
	return strongest
}
