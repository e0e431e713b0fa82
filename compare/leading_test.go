package compare

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

// splitDensely is Newman's method as he states it, on cluster c of p.
func splitDensely(t *testing.T, g *graph.Graph, p graph.Partition, c int) graph.Partition {
	members := p.Groups().Of(c)
	n := len(members)
	b := mat.NewSymDense(n, nil)
	for i, u := range members {
		row := make([]float64, n)
		for j, v := range members {
			row[j] = g.Adjacency().At(int(u), int(v)) - g.Degrees()[u]*g.Degrees()[v]/g.Volume()
			b.SetSym(i, j, row[j])
		}
		b.SetSym(i, i, row[i]-floats.Sum(row))
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	if !eigen.Factorize(b, true) {
		t.Fatal("no dense eigenvectors")
	}
	eigen.VectorsTo(&vectors)
	split := graph.Partition{Labels: p.Clone().Labels, K: p.K + 1}
	for i, v := range members {
		if vectors.At(i, n-1) < 0 {
			split.Labels[v] = int32(p.K)
		}
	}
	if g.Modularity(split, 1) <= g.Modularity(p, 1)+1e-12 {
		return p
	}
	return splitDensely(t, g, splitDensely(t, g, split, c), p.K)
}

func TestLeadingEigenvectorAgreesWithDenseTwin(t *testing.T) {
	plain := planted(t, generate.DCSBM{Vertices: 240, Blocks: 6, Degree: 12, Mixing: 0.3}).Graph
	loops := make([]float64, plain.Vertices())
	loops[0], loops[7] = 4, 9
	weighted := graph.New(plain.Adjacency().Map(func(i, j int, _ float64) float64 { return 1 + random.Stream(1).Float(i*j+i+j) }), loops)
	for _, g := range []*graph.Graph{plain, weighted} {
		got := testdata.SameAtAnyThreads(t, func() graph.Partition {
			p, err := LeadingEigenvector.Run(t.Context(), g, 1, 0)
			if err != nil {
				t.Fatal(err)
			}
			return p.LargestFirst()
		})
		if want := splitDensely(t, g, graph.NewSingleCluster(g.Vertices()), 0).LargestFirst(); want.K < 4 || !reflect.DeepEqual(got, want) {
			t.Errorf("%d clusters, at VI %v from the dense method's %d", got.K, VI(got, want), want.K)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := SplitByLeadingEigenvector(ctx, plain, 1, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
}
