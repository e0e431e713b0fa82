package graph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/community"
	"gonum.org/v1/gonum/graph/multi"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
)

func ExampleFromGonum() {
	pairs := simple.NewUndirectedGraph()
	pairs.SetEdge(simple.Edge{F: simple.Node(10), T: simple.Node(30)})
	pairs.SetEdge(simple.Edge{F: simple.Node(20), T: simple.Node(40)})
	g, nodes, _ := graph.FromGonum(pairs)
	communities := g.Components().Communities(nodes)
	fmt.Println(communities, community.Q(pairs, communities, 1))
	// Output: [[10 30] [20 40]] 0.5
}

type weightedGraph interface {
	gonum.Graph
	gonum.WeightedBuilder
}

func TestGonumGraphsKeepTheirModularityBothWays(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, empty := range []func() weightedGraph{
		func() weightedGraph { return simple.NewWeightedUndirectedGraph(0, 0) },
		func() weightedGraph { return simple.NewWeightedDirectedGraph(0, 0) },
	} {
		original, back := empty(), empty()
		original.AddNode(simple.Node(math.MaxInt64 - 1))
		for range 100 {
			if u, v := simple.Node(7*rng.IntN(20)-50), simple.Node(7*rng.IntN(20)-50); u != v {
				original.SetWeightedEdge(simple.WeightedEdge{F: u, T: v, W: rng.Float64()})
			}
		}
		g, nodes, err := graph.FromGonum(original)
		if err != nil || g.Vertices() != original.Nodes().Len() {
			t.Fatal(g, err)
		}
		p := graph.Partition{Labels: make([]int32, len(nodes)), K: 3}
		for v := range p.Labels {
			p.Labels[v] = int32(v % p.K)
		}
		want, backNodes := community.Q(original, p.Communities(nodes), 1), g.CopyTo(back)
		for _, got := range []float64{g.Modularity(p, 1), community.Q(back, p.Communities(backNodes), 1)} {
			if !(math.Abs(got-want) < 1e-12) {
				t.Errorf("%T: modularity %v, want %v", original, got, want)
			}
		}
	}
}

func TestFromGonumSumsLinesAndKeepsLoops(t *testing.T) {
	lines := multi.NewWeightedUndirectedGraph()
	for _, l := range [][3]int64{{0, 1, 2}, {1, 0, 3}, {1, 1, 4}} {
		lines.SetWeightedLine(lines.NewWeightedLine(multi.Node(l[0]), multi.Node(l[1]), float64(l[2])))
	}
	g, _, err := graph.FromGonum(lines)
	if err != nil || !mat.Equal(g.Adjacency(), mat.NewDense(2, 2, []float64{0, 5, 5, 0})) || g.Self()[1] != 8 {
		t.Errorf("got %+v, %v", g, err)
	}
	lines.SetWeightedLine(lines.NewWeightedLine(multi.Node(0), multi.Node(2), -1))
	if _, _, err := graph.FromGonum(lines); err == nil {
		t.Error("a negative weight was taken")
	}
}
