package matching_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
)

// The weights have many ties, and some are not positive.
func TestSuitorIsTheGreedyMatching(t *testing.T) {
	const n = 1500
	for _, degree := range []int{4, 60} {
		rng := rand.New(rand.NewPCG(1, 2))
		var entries sparse.Triplets
		for range n * degree / 2 {
			entries.Add(rng.IntN(n), rng.IntN(n), 1)
		}
		g, err := graph.FromEdges(n, entries)
		if err != nil {
			t.Fatal(err)
		}
		type edge struct{ weight, u, v int32 }
		var edges []edge
		var weights []float32
		for v := range int32(n) {
			neighbors, _ := g.Neighbors(int(v))
			for _, u := range neighbors {
				weight := u%7 + v%7 + u*v%3 - 2
				if weights = append(weights, float32(weight)); u < v && weight > 0 {
					edges = append(edges, edge{weight, u, v})
				}
			}
		}
		slices.SortFunc(edges, func(a, b edge) int { return int(cmp.Or(b.weight-a.weight, a.u-b.u, a.v-b.v)) })
		want := slices.Repeat([]int32{-1}, n)
		for _, e := range edges {
			if want[e.u] < 0 && want[e.v] < 0 {
				want[e.u], want[e.v] = e.v, e.u
			}
		}
		if got := testdata.SameAtAnyThreads(t, func() []int32 { return matching.Suitor(g.Adjacency(), weights) }); !slices.Equal(got, want) {
			t.Errorf("degree %d: another matching than the greedy one", degree)
		}
	}
}
