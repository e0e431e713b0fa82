package embed_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
)

// Of four groups, a partition has lumped the last two: the first vector orthogonal
// to it must tell those apart.
func TestOrthogonalShowsWhatAPartitionMisses(t *testing.T) {
	made, err := generate.NewmanGirvan{Vertices: 800, Degree: 30, Mixing: 0.15}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	g, lumped := made.Graph, made.Truth.ComposeWith(graph.Partition{Labels: []int32{0, 1, 2, 2}, K: 3})
	missed := make([]float64, g.Vertices())
	for v, group := range made.Truth.Labels {
		missed[v] = []float64{0, 0, 1, -1}[group]
	}
	for _, method := range embed.Methods() {
		e, err := embed.Compute(t.Context(), g, embed.Options{Method: method, Dim: 8})
		if err != nil {
			t.Fatal(err)
		}
		before := slices.Clone(e.Vectors.Data)
		x, err := e.Orthogonal(t.Context(), g, lumped, 4, 0)
		if err != nil || x.Cols != 4 {
			t.Fatalf("%v: %v", method, err)
		}
		if r := stat.Correlation(x.Column(0), missed, nil); math.Abs(r) < 0.95 {
			t.Errorf("%v: the correlation is %.3f", method, r)
		}
		for j := range x.Cols {
			weighted, size := x.Column(j), 0.0
			for v, d := range g.Degrees() {
				weighted[v] *= d
				size += math.Abs(weighted[v])
			}
			if sums := lumped.SumByCluster(weighted); max(slices.Max(sums), -slices.Min(sums)) > 1e-4*size {
				t.Errorf("%v: vector %d has the sums %v on the clusters", method, j, sums)
			}
		}
		again, err := e.Orthogonal(t.Context(), g, lumped, 4, 0)
		if err != nil || !slices.Equal(again.Data, x.Data) || !slices.Equal(before, e.Vectors.Data) {
			t.Errorf("%v: a call left a trace (%v)", method, err)
		}
		if none, err := e.Orthogonal(t.Context(), g, graph.Singletons(g.Vertices()), 4, 0); err != nil || none.Cols != 0 {
			t.Errorf("%v: vectors orthogonal to everything (%v)", method, err)
		}
	}
}
