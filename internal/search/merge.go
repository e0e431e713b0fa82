package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/indirect"
)

// One round makes at most 1/mergeQuotaDivisor of the outstanding merges. The
// last ones thus go one by one, and the rounds stay few.
const mergeQuotaDivisor = 8

// MergeByModularity merges clusters of p greedily, by modularity at the given resolution,
// until k are left. With k = 0 it merges while modularity rises. Clusters that
// share no edge are merged only if one of them has no neighbour at all.
func MergeByModularity(g *graph.Graph, p graph.Partition, k int, resolution float64) graph.Partition {
	if p.K <= max(k, 1) {
		return p
	}
	coarse, merged := g.Normalized().Contract(p), graph.Singletons(p.K)
	for merged.K > max(k, 1) {
		round := runMergeRound(coarse, k, resolution/max(coarse.Volume(), math.SmallestNonzeroFloat32))
		if round.K == merged.K {
			break
		}
		coarse, merged = coarse.Contract(round), merged.ComposeWith(round)
	}
	return p.ComposeWith(merged)
}

// merge is a pair of clusters, the weight between them and the gain of joining them.
type merge struct {
	a, b         int32
	weight, gain float64
}

// findBestMerges returns the best partner of each vertex, by falling gain.
func findBestMerges(g *graph.Graph, nullModelScale float64) []merge {
	degrees, netOutDegree, merges := g.Degrees(), copyNetOutDegrees(g), make([]merge, g.Vertices())
	byVolume := graph.Singletons(g.Vertices()).Labels
	slices.SortFunc(byVolume, func(a, b int32) int { return cmp.Or(cmp.Compare(degrees[a], degrees[b]), int(a-b)) })
	for position, a := range byVolume {
		neighbors, weights := g.GetEdges(int(a))
		if len(neighbors) == 0 { // the next lighter one costs little, and is not everybody's choice
			neighbors, weights = byVolume[max(position-1, 1-position):][:1], indirect.NewValues([]float64{0})
		}
		best := merge{gain: math.Inf(-1)}
		for index, b := range neighbors {
			if gain := weights.At(index) - nullModelScale*(degrees[a]*degrees[b]-netOutDegree[a]*netOutDegree[b]); gain > best.gain {
				best = merge{a, b, weights.At(index), gain}
			}
		}
		merges[a] = best
	}
	slices.SortFunc(merges, func(x, y merge) int { return cmp.Or(cmp.Compare(y.gain, x.gain), int(x.a-y.a)) })
	return merges
}

// runMergeRound makes the best few merges of g's vertices on the way to k.
func runMergeRound(g *graph.Graph, k int, nullModelScale float64) graph.Partition {
	merges := findBestMerges(g, nullModelScale)
	outstanding, floor := g.Vertices()-k, math.Inf(-1)
	if k == 0 {
		floor = 0
		merges = slices.DeleteFunc(merges, func(m merge) bool { return m.gain <= 0 })
		outstanding = len(merges)
	}
	quota := max(1, outstanding/mergeQuotaDivisor)
	// Mutual choices are listed twice.
	merges = merges[:min(2*quota, len(merges))]
	parent, volumes, netOutDegree := graph.Singletons(g.Vertices()).Labels, slices.Clone(g.Degrees()), copyNetOutDegrees(g)
	findRoot := func(v int32) int32 {
		for parent[v] != v {
			v, parent[v] = parent[v], parent[parent[v]]
		}
		return v
	}
	tryMerge := func(m merge, floor float64) {
		a, b := findRoot(m.a), findRoot(m.b)
		if quota > 0 && a != b && m.weight-nullModelScale*(volumes[a]*volumes[b]-netOutDegree[a]*netOutDegree[b]) >= floor {
			parent[max(a, b)], volumes[min(a, b)] = min(a, b), volumes[a]+volumes[b]
			netOutDegree[min(a, b)] = netOutDegree[a] + netOutDegree[b]
			quota--
		}
	}
	// A cluster that has grown is a worse partner than it was. Such merges wait
	// for the next round, unless this one would make too little progress.
	initialQuota := quota
	for _, m := range merges {
		tryMerge(m, merges[len(merges)-1].gain)
	}
	for _, m := range merges {
		if 4*(initialQuota-quota) < initialQuota {
			tryMerge(m, floor)
		}
	}
	for v := range parent {
		parent[v] = findRoot(int32(v))
	}
	return graph.NewPartition(parent)
}

// copyNetOutDegrees returns zeros for an undirected graph.
func copyNetOutDegrees(g *graph.Graph) []float64 {
	netOutDegree := make([]float64, g.Vertices())
	copy(netOutDegree, g.GetNetOutDegrees())
	return netOutDegree
}
