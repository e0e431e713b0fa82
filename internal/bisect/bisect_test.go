package bisect

import (
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// Each clique of the ring has the same total size, but not the same vertex count.
func TestPartitionBalancesSizesAndCutsBridges(t *testing.T) {
	const cliqueSize = 60.0
	vertexCounts := []int{20, 30, 60, 15, 40}
	var edges sparse.Triplets
	var sizes []float64
	var cliques []int32
	for clique, vertexCount := range vertexCounts {
		first := len(sizes)
		for v := first; v < first+vertexCount; v++ {
			sizes, cliques = append(sizes, cliqueSize/float64(vertexCount)), append(cliques, int32(clique))
			for u := first; u < v; u++ {
				edges.Add(u, v, 1)
			}
		}
		if first > 0 {
			edges.Add(first-1, first, 1)
		}
	}
	edges.Add(0, len(sizes)-1, 1)
	g, err := graph.FromEdges(len(sizes), edges)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range random.Stream(5) {
		labels, err := Partition(t.Context(), g, sizes, len(vertexCounts), seed)
		if err != nil {
			t.Fatal(err)
		}
		if actual := graph.NewPartition(labels).Labels; !slices.Equal(actual, cliques) {
			t.Errorf("seed %d: labels = %v, expected %v", seed, actual, cliques)
		}
	}
}
