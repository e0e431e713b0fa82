package graph_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

func randomArcs(t *testing.T, r *rand.Rand, n, count int) *sparse.Matrix {
	var entries sparse.Triplets
	for range count {
		entries.Add(r.IntN(n), r.IntN(n), 1+r.Float64())
	}
	arcs, err := sparse.FromTriplets(n, n, entries)
	if err != nil {
		t.Fatal(err)
	}
	return arcs
}

// leichtNewman is directed modularity by its definition, pair by pair.
func leichtNewman(arcs *sparse.Matrix, labels []int32, resolution float64) (q float64) {
	a := mat.DenseCopyOf(arcs)
	m := mat.Sum(a)
	for i, c := range labels {
		for j, d := range labels {
			if c == d {
				q += a.At(i, j)/m - resolution*mat.Sum(a.RowView(i))*mat.Sum(a.ColView(j))/(m*m)
			}
		}
	}
	return q
}

func TestDirectedModularity(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		arcs, labels, resolution := randomArcs(t, r, 12, 60), make([]int32, 12), 2*r.Float64()
		for v := range labels {
			labels[v] = r.Int32N(4)
		}
		g, err := graph.FromArcs(arcs)
		if err != nil {
			t.Fatal(err)
		}
		p, some := graph.NewPartition(labels), []int32{7, 2, 3, 11, 5, 0, 9, 8}
		want := leichtNewman(arcs, labels, resolution)
		for name, miss := range map[string]float64{
			"graph":      g.Modularity(p, resolution) - want,
			"contracted": g.Contract(p).Modularity(graph.Singletons(p.K), resolution) - want,
			"subgraph": g.Subgraph(some).Modularity(graph.Partition{Labels: labels[:8], K: p.K}, resolution) -
				leichtNewman(arcs.Select(some, some), labels[:8], resolution),
		} {
			if !(math.Abs(miss) < 1e-12) {
				t.Fatalf("the modularity of the %s is off by %g", name, miss)
			}
		}
	}
}

func TestStrongComponentsAgainstReachability(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		n := 1 + r.IntN(15)
		arcs := randomArcs(t, r, n, r.IntN(3*n))
		var reach mat.Dense // positive where a path leads
		steps := mat.DenseCopyOf(arcs)
		for v := range n {
			steps.Set(v, v, 1)
		}
		reach.Pow(steps, n)
		p := graph.StrongComponents(arcs)
		for u, c := range p.Labels {
			for v, d := range p.Labels {
				there, back := reach.At(u, v) > 0, reach.At(v, u) > 0
				if (c == d) != (there && back) || there && c > d {
					t.Fatalf("%d and %d are in components %d and %d; paths: %v, %v", u, v, c, d, there, back)
				}
			}
		}
	}
}
