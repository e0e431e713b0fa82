package compare_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

// The reference sums over the edge list, with its loops, repeated edges and isolated vertices.
func TestCutScoresMatchTheEdgeList(t *testing.T) {
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 0))
		n := 1 + rng.IntN(30)
		labels := make([]int32, n)
		for v := range labels {
			labels[v] = rng.Int32N(6)
		}
		p := graph.NewPartition(labels)
		var edges sparse.Triplets
		var expected compare.CutScores
		cuts, volumes, sizes := make([]float64, p.K), make([]float64, p.K), make([]float64, p.K)
		for range rng.IntN(3 * n) {
			u, v, weight := rng.IntN(n), rng.IntN(n), 0.1+rng.Float64()
			edges.Add(u, v, weight)
			for _, c := range []int32{labels[u], labels[v]} {
				volumes[c] += weight
				if labels[u] != labels[v] {
					cuts[c] += weight
					expected.EdgeCut += weight / 2
				}
			}
		}
		for c, cut := range cuts {
			if cut > 0 {
				expected.NormalizedCut += cut / volumes[c]
			}
		}
		for _, c := range labels {
			sizes[c]++
		}
		expected.Imbalance = slices.Max(sizes)/(float64(n)/float64(p.K)) - 1

		g, err := graph.FromEdges(n, edges)
		if seed%2 == 1 {
			arcs, _ := sparse.FromTriplets(n, n, edges)
			g, err = graph.FromArcs(arcs)
		}
		if err != nil {
			t.Fatal(err)
		}
		actual := compare.ComputeCutScores(g, p)
		if !(math.Abs(actual.EdgeCut-expected.EdgeCut)+math.Abs(actual.NormalizedCut-expected.NormalizedCut)+math.Abs(actual.Imbalance-expected.Imbalance) < 1e-10) {
			t.Errorf("seed %d: scores = %+v, expected %+v", seed, actual, expected)
		}
	}
}
