package graph

import (
	"github.com/smoothcut/smoothcut/internal/memory"
)

// ClusterStats has, for each cluster, all that an objective needs of a partition.
type ClusterStats struct {
	// Size counts the vertices of the uncontracted graph.
	Size []int
	// Volume is the sum of the degrees, and InternalWeight the weight of the edges
	// and loops inside the cluster, each counted once.
	Volume, InternalWeight []float64
	// NetOutDegree is nil for an undirected graph.
	NetOutDegree []float64
}

// ComputeClusterStats returns the statistics of p's clusters. They are the same on
// g and on any contraction of g that p is a partition of.
func (g *Graph) ComputeClusterStats(p Partition) ClusterStats {
	if !g.isPartitionedBy(p) {
		return ClusterStats{}
	}
	internalWeights, rows := memory.Reserve[float64](g.Vertices()), g.rows
	g.adjacency.Runs().For(func(_, _, lo, hi int) {
		for v := lo; v < hi; v++ {
			internalWeights[v] = (g.self[v] + rows.SumLabelled(v, p.Labels, p.Labels[v])) / 2
		}
	})
	stats := ClusterStats{Size: g.sumSizes(p), Volume: p.SumByCluster(g.degrees), InternalWeight: p.SumByCluster(internalWeights)}
	if g.netOutDegrees != nil {
		stats.NetOutDegree = p.SumByCluster(g.netOutDegrees)
	}
	return stats
}

func (g *Graph) sumSizes(p Partition) []int {
	if g.sizes == nil {
		return p.Sizes()
	}
	return sumValues(p, g.sizes)
}
