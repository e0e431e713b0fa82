package sparse_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

func TestBreadthFirstAgainstAPlainQueue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct{ n, edges int }{{1, 0}, {9, 4}, {3000, 2000}, {3000, 30_000}} {
		var edges sparse.Triplets
		for range c.edges {
			edges.Add(rng.IntN(c.n), rng.IntN(c.n), 1)
		}
		g, err := graph.FromEdges(c.n, edges)
		if err != nil {
			t.Fatal(err)
		}
		got, reached, count := g.Adjacency().BreadthFirst(), make([]bool, c.n), 0
		for root := range c.n {
			if reached[root] {
				continue
			}
			queue := []int32{int32(root)}
			reached[root] = true
			for at := 0; at < len(queue); at++ {
				neighbors, _ := g.Neighbors(int(queue[at]))
				for _, u := range neighbors {
					if !reached[u] {
						queue, reached[u] = append(queue, u), true
					}
				}
			}
			if !slices.Equal(got.Of(count), queue) {
				t.Fatalf("n = %d: component %d is %v, want %v", c.n, count, got.Of(count), queue)
			}
			count++
		}
		if got.Count() != count {
			t.Errorf("n = %d: %d components, want %d", c.n, got.Count(), count)
		}
	}
}
