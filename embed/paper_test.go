package embed_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/solve"
)

func published(t *testing.T, g *graph.Graph, opts embed.Options) *embed.Embedding {
	t.Helper()
	opts.Method = embed.Paper
	e, err := embed.Compute(t.Context(), g, opts)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestPaperIsTheSVDOfItsSmoothVectors(t *testing.T) {
	const stages = 6
	g := drawn(t, generate.Grid{Shape: []int{20, 15}, Triangulated: true}).Graph
	// L + qqᵀ, on the first edge of vertex 0.
	regularized, q := mat.DenseCopyOf(solve.Laplacian(g)), mat.NewVecDense(g.Vertices(), nil)
	neighbors, _ := g.Neighbors(0)
	q.SetVec(0, 1)
	q.SetVec(int(neighbors[0]), 1)
	regularized.RankOne(regularized, 1, q, q)

	smooth, count := mat.NewDense(g.Vertices(), stages, nil), 0
	if err := amg.BootstrapPublished(t.Context(), g, 0, func(s amg.PublishedStage) (bool, error) {
		x := mat.NewVecDense(len(s.Vector), s.Vector)
		if energy := mat.Inner(x, regularized, x); math.Abs(energy-1) > 1e-9 {
			t.Errorf("vector %d has the energy %g", count, energy)
		}
		smooth.SetCol(count, s.Vector)
		count++
		return count < stages, nil
	}); err != nil {
		t.Fatal(err)
	}
	var svd mat.SVD
	var left mat.Dense
	if !svd.Factorize(smooth, mat.SVDThinU) {
		t.Fatal("the dense SVD failed")
	}
	svd.UTo(&left)
	e := published(t, g, embed.Options{Stages: stages})
	if !floats.EqualApprox(e.Singular, svd.Values(nil), 1e-9) {
		t.Errorf("the singular values are %v, want %v", e.Singular, svd.Values(nil))
	}
	for j := range stages {
		if cosine := mat.Dot(left.ColView(j), e.Exact.ColView(j)); math.Abs(math.Abs(cosine)-1) > 1e-9 {
			t.Errorf("singular vector %d has the cosine %g", j, cosine)
		}
	}
	k := e.Gap.Candidates[0]
	for j := k; j < stages; j++ {
		if wide := e.Singular[j-1]-e.Singular[j] > 0.1; wide != (j == k) {
			t.Errorf("K = %d is not the last gap of %v", k, e.Singular)
		}
	}
}

func TestPaperStopsAtItsTargetOnceItHasEnoughVectors(t *testing.T) {
	g := drawn(t, generate.DCSBM{Vertices: 400, Mixing: 0.1}).Graph
	stages := published(t, g, embed.Options{Tol: 1e-3}).Stages
	if last := len(stages) - 1; stages[last].Rho > 1e-3 || stages[last-1].Rho <= 1e-3 {
		t.Errorf("stopped at %+v", stages)
	}
	if e := published(t, g, embed.Options{Tol: 1e-3, Dim: len(stages) + 3}); e.Dim() != len(stages)+3 {
		t.Errorf("got %d vectors, want %d", e.Dim(), len(stages)+3)
	}
	if _, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Paper, Dim: amg.MaxStages + 1}); err == nil {
		t.Error("more vectors than stages were not refused")
	}
}

func TestPaperOnAwkwardGraphs(t *testing.T) {
	for name, g := range awkwardGraphs(t) {
		e := published(t, g, embed.Options{Dim: 5})
		if e.Dim() == 0 || e.Dim() >= g.Vertices() {
			t.Errorf("%s: %d vectors", name, e.Dim())
		}
		for j, value := range e.Values {
			if length := mat.Norm(e.Exact.ColView(j), 2); !(math.Abs(length-1) < 1e-9 && value >= 0 && value <= 2) {
				t.Errorf("%s: vector %d has the length %g and λ = %g", name, j, length, value)
			}
		}
	}
}

func TestPaperIsTheSameAtAnyThreads(t *testing.T) {
	g := drawn(t, generate.Grid{Shape: []int{110, 100}, Triangulated: true}).Graph
	testdata.SameAtAnyThreads(t, func() *mat.Dense { return published(t, g, embed.Options{Stages: 2}).Exact })

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := embed.Compute(ctx, g, embed.Options{Method: embed.Paper, OnStage: func(*embed.Embedding) error { cancel(); return nil }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

// A cycle's first two eigenvectors lay it out as a circle.
func ExampleCompute_eigen() {
	ctx := context.Background()
	cycle, _ := generate.Grid{Shape: []int{8}, Periodic: true}.Generate(ctx, 0)
	e, err := embed.Compute(ctx, cycle.Graph, embed.Options{Method: embed.Eigen, Dim: 2})
	if err != nil {
		panic(err)
	}
	fmt.Printf("λ %.4f\n", e.Values)
	for v := range 3 {
		fmt.Printf("vertex %d at radius %.4f\n", v, floats.Norm(e.Row(v), 2))
	}
	// Output:
	// λ [0.2929 0.2929]
	// vertex 0 at radius 0.3536
	// vertex 1 at radius 0.3536
	// vertex 2 at radius 0.3536
}
