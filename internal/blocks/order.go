package blocks

import (
	"cmp"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

// orderClusters numbers the clusters so that the submatrices of high weight lie near the diagonal.
func (b *diagonalBlock) orderClusters() {
	b.rows = b.rows.LargestFirst()
	if b.isSymmetric {
		b.cols = b.rows
		return
	}
	b.cols = b.cols.LargestFirst()
	b.cols = sortClusters(b.cols, findHeaviestColumnClusters(b.scaled.Transpose(), b.cols, b.rows))
	b.rows = sortClusters(b.rows, findHeaviestColumnClusters(b.scaled, b.rows, b.cols))
}

// sortClusters renumbers p's clusters by keys, and then by their current labels.
func sortClusters(p graph.Partition, keys []int32) graph.Partition {
	order, rank := graph.Singletons(p.K).Labels, make([]int32, p.K)
	slices.SortFunc(order, func(c, d int32) int { return int(cmp.Or(keys[c]-keys[d], c-d)) })
	for index, c := range order {
		rank[c] = int32(index)
	}
	return p.ComposeWith(graph.Partition{Labels: rank, K: p.K})
}

// findHeaviestColumnClusters returns, for each cluster of m's rows, the cluster of
// columns in which it has the maximum weight.
func findHeaviestColumnClusters(m *sparse.Matrix, rows, cols graph.Partition) []int32 {
	heaviestClusters, weights, groups := make([]int32, rows.K), make([]float64, cols.K), rows.Groups()
	for c := range heaviestClusters {
		maxWeight := 0.0
		for _, i := range groups.Of(c) {
			columns, values := m.Row(int(i))
			for index, j := range columns {
				d := cols.Labels[j]
				if weights[d] += values[index]; weights[d] > maxWeight {
					heaviestClusters[c], maxWeight = d, weights[d]
				}
			}
		}
		for _, i := range groups.Of(c) {
			columns, _ := m.Row(int(i))
			for _, j := range columns {
				weights[cols.Labels[j]] = 0
			}
		}
	}
	return heaviestClusters
}
