package search

import (
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

// The loss that a vertex's return may cost starts at minLossPerVertex mean edge weights, and grows
// by lossGrowth in each pass. Beyond maxLossPerVertex the graph has really changed around it.
const minLossPerVertex, lossGrowth, maxLossPerVertex = 1e-3, 1.5, 1

// RevertMoves gives vertices their previous labels back, in groups and the cheapest first, while the
// modularity falls by at most maxLoss. A negative previous label means none. With keepsClusterCount
// it neither empties nor revives a cluster. It modifies labels in place.
func (s *Search) RevertMoves(g *graph.Graph, labels, previous []int32, maxLoss float64, keepsClusterCount bool) {
	targets := slices.Clone(previous)
	for v, label := range previous {
		if label < 0 {
			targets[v] = labels[v]
		}
	}
	groups := g.SplitDisconnectedClusters(graph.NewPartition(slices.Clone(labels)).IntersectWith(graph.NewPartition(slices.Clone(targets))))
	coarse, sizes, labelCount := g.Contract(groups), groups.Sizes(), int(max(slices.Max(labels), slices.Max(targets)))+1
	current := graph.Partition{Labels: labels, K: labelCount}.RestrictTo(groups)
	targets = graph.Partition{Labels: targets}.RestrictTo(groups).Labels
	netOutDegrees := copyNetOutDegrees(coarse)
	volumes, clusterNetOutDegrees, groupCounts := current.SumByCluster(coarse.Degrees()), current.SumByCluster(netOutDegrees), current.Sizes()
	nullModelScale, budget := s.Resolution/g.Volume(), maxLoss*g.Volume()/2
	for limit := minLossPerVertex; limit <= maxLossPerVertex && s.ctx.Err() == nil; limit *= lossGrowth {
		for v, to := range targets {
			from := current.Labels[v]
			if from == to || keepsClusterCount && (groupCounts[from] == 1 || groupCounts[to] == 0) {
				continue
			}
			var fromWeight, toWeight float64
			neighbors, weights := coarse.GetEdges(v)
			for index, u := range neighbors {
				switch current.Labels[u] {
				case from:
					fromWeight += weights.At(index)
				case to:
					toWeight += weights.At(index)
				}
			}
			degree, netOutDegree := coarse.Degrees()[v], netOutDegrees[v]
			loss := fromWeight - toWeight + nullModelScale*(degree*(volumes[to]-volumes[from]+degree)-netOutDegree*(clusterNetOutDegrees[to]-clusterNetOutDegrees[from]+netOutDegree))
			// A group without an edge to its previous cluster would disconnect that.
			if loss <= min(limit*float64(sizes[v]), budget) && (toWeight > 0 || groupCounts[to] == 0) {
				current.Labels[v], budget = to, budget-loss
				volumes[from], clusterNetOutDegrees[from], groupCounts[from] = volumes[from]-degree, clusterNetOutDegrees[from]-netOutDegree, groupCounts[from]-1
				volumes[to], clusterNetOutDegrees[to], groupCounts[to] = volumes[to]+degree, clusterNetOutDegrees[to]+netOutDegree, groupCounts[to]+1
			}
		}
	}
	copy(labels, groups.ComposeWith(current).Labels)
}
