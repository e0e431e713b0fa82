package objective

import "github.com/smoothcut/smoothcut/graph"

// ComputeEdgeCut returns the weight of the edges between p's clusters. It sums them
// directly: volume minus internal weight would lose a light cut to rounding.
func ComputeEdgeCut(g *graph.Graph, p graph.Partition) float64 {
	return g.Adjacency().Runs().Sum(func(lo, hi int) (cut float64) {
		for v := lo; v < hi; v++ {
			neighbors, weights := g.GetEdges(v)
			for index, u := range neighbors {
				if p.Labels[u] != p.Labels[v] {
					cut += weights.At(index) / 2
				}
			}
		}
		return cut
	})
}
