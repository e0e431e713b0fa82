package graph_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	gonum "gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/community"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func ExampleGraph_Modularity() {
	// Two triangles, joined by the edge 2-3.
	g, err := graph.FromEdges(6, sparse.Triplets{
		Rows: []int32{0, 0, 1, 2, 3, 3, 4},
		Cols: []int32{1, 2, 2, 3, 4, 5, 5},
	})
	if err != nil {
		panic(err)
	}
	triangles := graph.NewPartition([]int32{0, 0, 0, 1, 1, 1})
	fmt.Printf("%.4f\n", g.Modularity(triangles, 1))
	// Output: 0.3571
}

// specimen is a small weighted graph with repeated edges, and a partition of it.
type specimen struct {
	g *graph.Graph
	p graph.Partition
	// weights is the dense matrix, with twice a loop's weight on the diagonal.
	weights *mat.Dense
}

func drawLabels(t *rapid.T, n int) graph.Partition {
	return graph.NewPartition(rapid.SliceOfN(rapid.Int32Range(0, 5), n, n).Draw(t, "labels"))
}

func drawSpecimen(t *rapid.T, loops bool) specimen {
	n := rapid.IntRange(2, 20).Draw(t, "n")
	weights := mat.NewDense(n, n, nil)
	var edges sparse.Triplets
	for at := range rapid.IntRange(1, 3*n).Draw(t, "edges") {
		u, v := rapid.IntRange(0, n-1).Draw(t, "u"), rapid.IntRange(0, n-1).Draw(t, "v")
		if u == v && (!loops || at == 0) {
			v = (u + 1) % n
		}
		weight := float64(rapid.IntRange(1, 9).Draw(t, "weight")) / 4
		edges.Add(u, v, weight)
		weights.Set(u, v, weights.At(u, v)+weight)
		weights.Set(v, u, weights.At(v, u)+weight)
	}
	g, err := graph.FromEdges(n, edges)
	if err != nil {
		t.Fatal(err)
	}
	return specimen{g, drawLabels(t, n), weights}
}

// buildGonumGraph has those edges, but no loops, whose ends share a cluster of within.
func (s specimen) buildGonumGraph(within graph.Partition) *simple.WeightedUndirectedGraph {
	reference := simple.NewWeightedUndirectedGraph(0, 0)
	for u := range s.g.Vertices() {
		reference.AddNode(simple.Node(u))
		for v := range u {
			if w := s.weights.At(u, v); w > 0 && within.Labels[u] == within.Labels[v] {
				reference.SetWeightedEdge(simple.WeightedEdge{F: simple.Node(u), T: simple.Node(v), W: w})
			}
		}
	}
	return reference
}

func TestModularityMatchesGonum(t *testing.T) {
	testdata.Check(t, 300, func(t *rapid.T) {
		s, resolution := drawSpecimen(t, false), rapid.Float64Range(0.1, 3).Draw(t, "resolution")
		clusters := make([][]gonum.Node, s.p.K)
		for v, c := range s.p.Labels {
			clusters[c] = append(clusters[c], simple.Node(v))
		}
		want := community.Q(s.buildGonumGraph(graph.NewSingleCluster(s.g.Vertices())), clusters, resolution)
		if got := s.g.Modularity(s.p, resolution); !(math.Abs(got-want) < 1e-12) {
			t.Fatalf("modularity %v, gonum's %v", got, want)
		}
	})
}

func TestModularityWithLoopsAndAfterContraction(t *testing.T) {
	testdata.Check(t, 300, func(t *rapid.T) {
		s := drawSpecimen(t, true)
		coarse := drawLabels(t, s.p.K)
		p, volume, want := s.p.ComposeWith(coarse), mat.Sum(s.weights), 0.0
		for u := range p.Labels {
			for v := range p.Labels {
				if p.Labels[u] == p.Labels[v] {
					want += (s.weights.At(u, v) - mat.Sum(s.weights.RowView(u))*mat.Sum(s.weights.RowView(v))/volume) / volume
				}
			}
		}
		for _, got := range []float64{s.g.Modularity(p, 1), s.g.Contract(s.p).Modularity(coarse, 1)} {
			if !(math.Abs(got-want) < 1e-12) {
				t.Fatalf("modularity %v, want %v", got, want)
			}
		}
	})
}

func TestSplitMatchesGonum(t *testing.T) {
	testdata.Check(t, 300, func(t *rapid.T) {
		s := drawSpecimen(t, true)
		labels, piecesOf := make([]int32, s.g.Vertices()), make([]int, s.p.K)
		for piece, members := range topo.ConnectedComponents(s.buildGonumGraph(s.p)) {
			piecesOf[s.p.Labels[members[0].ID()]]++
			for _, v := range members {
				labels[v.ID()] = int32(piece)
			}
		}
		if got, want := s.g.SplitDisconnectedClusters(s.p), graph.NewPartition(labels); got.K != want.K || !slices.Equal(got.Labels, want.Labels) {
			t.Fatalf("pieces %v, gonum's %v", got, want)
		}
		if got, want := s.g.DisconnectedClusters(s.p), len(slices.DeleteFunc(piecesOf, func(n int) bool { return n == 1 })); got != want {
			t.Fatalf("%d disconnected clusters, want %d", got, want)
		}
	})
}

func TestSubgraphMatchesDense(t *testing.T) {
	testdata.Check(t, 200, func(t *rapid.T) {
		s := drawSpecimen(t, true)
		vertices := rapid.Permutation(s.p.Groups().Of(0)).Draw(t, "vertices")
		sub := s.g.Subgraph(vertices)
		for i, u := range vertices {
			degree := 0.0
			for j, v := range vertices {
				got := sub.Adjacency().At(i, j)
				if i == j {
					got += sub.Self()[i]
				}
				if degree += got; got != s.weights.At(int(u), int(v)) {
					t.Fatalf("weight %v between %d and %d", got, u, v)
				}
			}
			if sub.Degrees()[i] != degree {
				t.Fatalf("degree %v, want %v", sub.Degrees()[i], degree)
			}
		}
	})
}

func TestOverlayAndLargestFirst(t *testing.T) {
	testdata.Check(t, 200, func(t *rapid.T) {
		n := rapid.IntRange(1, 30).Draw(t, "n")
		p, q := drawLabels(t, n), drawLabels(t, n)
		both := p.IntersectWith(q).LargestFirst()
		sizes := both.Sizes()
		if slices.Reverse(sizes); !slices.IsSorted(sizes) || sizes[0] == 0 || !slices.Equal(both.Labels, q.IntersectWith(p).LargestFirst().Labels) {
			t.Fatalf("the overlay is %v", both)
		}
		for u := range n {
			for v := range u {
				if (both.Labels[u] == both.Labels[v]) != (p.Labels[u] == p.Labels[v] && q.Labels[u] == q.Labels[v]) {
					t.Fatalf("the overlay %v is wrong about %d and %d", both, u, v)
				}
			}
		}
	})
}

// Shuffled paths make the threads of the union-find meet as often as they can.
func TestComponentsOfLongPaths(t *testing.T) {
	const n, length = 100_000, 10_000
	order, want := rand.New(rand.NewPCG(1, 1)).Perm(n), make([]int32, n)
	var edges sparse.Triplets
	for at, v := range order {
		if want[v] = int32(at / length); at%length > 0 {
			edges.Add(order[at-1], v, 1)
		}
	}
	g, err := graph.FromEdges(n, edges)
	if err != nil {
		t.Fatal(err)
	}
	if got := testdata.SameAtAnyThreads(t, g.Components); !slices.Equal(got.Labels, graph.NewPartition(want).Labels) {
		t.Errorf("%d components, want %d", got.K, n/length)
	}
}
