package embed_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func generateShuffled(t *testing.T, model generate.Model) *graph.Graph {
	t.Helper()
	benchmark, err := model.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return benchmark.Shuffled(1).WithoutIsolated().Graph
}

func computeBlock(t *testing.T, g *graph.Graph, opts embed.Options) *embed.Embedding {
	t.Helper()
	state, err := embed.Compute(t.Context(), g, opts)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// computeRegularizedValues returns the λ = 1 − μ of M⁻¹(W − ddᵀ/2m), ascending.
func computeRegularizedValues(t *testing.T, g *graph.Graph, tau float64) []float64 {
	t.Helper()
	d := g.Degrees()
	a := mat.NewSymDense(len(d), nil)
	for i := range d {
		for j := i; j < len(d); j++ {
			a.SetSym(i, j, -(g.Adjacency().At(i, j)-d[i]*d[j]/g.Volume())/math.Sqrt((d[i]+tau)*(d[j]+tau)))
		}
		a.SetSym(i, i, 1+a.At(i, i))
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(a, false) {
		t.Fatal("no dense solution")
	}
	return eigen.Values(nil)
}

func TestRitzValuesAgainstADenseSolve(t *testing.T) {
	for name, c := range map[string]struct {
		model       generate.Model
		valueCount  int // the values that decide the clusters
		regularized bool
		tolerance   float64
	}{
		"small":  {generate.Grid{Shape: []int{9, 13}}, 16, false, 1e-6},
		"mesh":   {generate.Grid{Shape: []int{19, 31}, Triangulated: true}, 8, false, 0.02},
		"path":   {generate.Grid{Shape: []int{500}}, 8, false, 0.1},
		"groups": {generate.DCSBM{Vertices: 600, Blocks: 6, Degree: 14, Mixing: 0.35, Pareto: 2.5}, 5, true, 1e-3},
	} {
		t.Run(name, func(t *testing.T) {
			g := generateShuffled(t, c.model)
			state := computeBlock(t, g, embed.Options{Stages: 3, Dim: 16})
			if state.Tau > 0 != c.regularized {
				t.Fatalf("τ = %v", state.Tau)
			}
			for j, exact := range computeRegularizedValues(t, g, state.Tau)[:len(state.Values)] {
				if actual := state.Values[j]; actual < exact*(1-1e-4) || j < c.valueCount && actual > exact*(1+c.tolerance) {
					t.Errorf("value %d is %v, expected just above %v", j, actual, exact)
				}
			}
		})
	}
}

func TestVectorsAreOrthonormalAndHaveTheirValues(t *testing.T) {
	for _, model := range []generate.Model{
		generate.Grid{Shape: []int{60, 70}},
		generate.DCSBM{Vertices: 4000, Blocks: 24, Degree: 20, Mixing: 0.4},
	} {
		g := generateShuffled(t, model)
		state := testdata.SameAtAnyThreads(t, func() *embed.Embedding {
			e := computeBlock(t, g, embed.Options{})
			e.Stages = nil // their times differ
			return e
		})
		for j, value := range state.Values {
			x, next := state.Vectors.Column(j), state.Vectors.Column((j+1)%len(state.Values))
			wx := make([]float64, len(x))
			g.Adjacency().MulVec(wx, x)
			var length, overlap, mean, product float64
			for v, d := range g.Degrees() {
				length += (d + state.Tau) * x[v] * x[v]
				overlap += (d + state.Tau) * x[v] * next[v]
				mean, product = mean+d*x[v], product+x[v]*wx[v]
			}
			quotient := 1 - (product-mean*mean/g.Volume())/length
			if math.Abs(length-1) > 1e-4 || math.Abs(overlap) > 1e-4 || math.Abs(quotient/value-1) > 1e-2 {
				t.Errorf("%T, vector %d: length² %v, overlap %v, quotient %v for the value %v", model, j, length, overlap, quotient, value)
			}
		}
	}
}

func TestTheBlockGrowsOnlyTowardsAGap(t *testing.T) {
	opts := embed.Options{Effort: embed.StopWithoutEigengap}
	some := computeBlock(t, generateShuffled(t, generate.DCSBM{Vertices: 6000, Blocks: 24, Degree: 20, Mixing: 0.4}), opts)
	if len(some.Values) != 32 {
		t.Errorf("%d vectors for 24 groups, expected 32", len(some.Values))
	}
	many := computeBlock(t, generateShuffled(t, generate.DCSBM{Vertices: 20_000, Blocks: 400, Degree: 20, Mixing: 0.4}), opts)
	if !many.Gap.IsBlockSaturated || len(many.Stages) != 1 || len(many.Values) != 16 {
		t.Errorf("%d stages and %d vectors for 400 groups, expected 0 and 16", len(many.Stages)-1, len(many.Values))
	}
}

func TestBootstrapStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stages := 0
	_, err := embed.Compute(ctx, generateShuffled(t, generate.Grid{}), embed.Options{Stages: 5,
		OnStage: func(*embed.Embedding) error { stages++; cancel(); return nil }})
	if !errors.Is(err, context.Canceled) || stages != 1 {
		t.Errorf("%v after %d stages", err, stages)
	}
}

func TestComponentsGiveExactZeros(t *testing.T) {
	const triangles = 9
	var edges sparse.Triplets
	for v := range 3 * triangles {
		edges.Add(v, v/3*3+(v+1)%3, 1)
	}
	g, err := graph.FromEdges(3*triangles, edges)
	if err != nil {
		t.Fatal(err)
	}
	state, err := embed.Compute(t.Context(), g.Normalized(), embed.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for j, value := range state.Values {
		if (value == 0) != (j < triangles-1) {
			t.Errorf("value %d is %g", j, value)
		}
	}
}

// A Ritz value is an upper bound of its eigenvalue. Graphs with a few dominant eigenvectors
// make the test vectors nearly dependent, which amplifies float32 errors.
func TestRitzValuesNeverLieBelowTheEigenvalues(t *testing.T) {
	build := func(p testdata.Planted, getWeight func() float64) *graph.Graph {
		var edges sparse.Triplets
		for _, edge := range p.Edges {
			edges.Add(int(edge[0]), int(edge[1]), getWeight())
		}
		g, err := graph.FromEdges(len(p.Labels), edges)
		if err != nil {
			t.Fatal(err)
		}
		return g.Normalized()
	}
	rng, getUnitWeight := rand.New(rand.NewPCG(1, 0)), func() float64 { return 1 }
	for name, g := range map[string]*graph.Graph{
		"dense":    build(testdata.GenerateBlockModel(1, slices.Repeat([]int{40}, 8), 60, 0.3, 2.5), getUnitWeight),
		"weighted": build(testdata.GenerateBlockModel(1, []int{150, 100, 50}, 30, 0.2, 0), func() float64 { return math.Exp(rng.NormFloat64()) }),
		"nested":   build(testdata.GenerateNestedBlocks(1, 3, 4, 30, [3]float64{13, 7.5, 1}), getUnitWeight),
	} {
		t.Run(name, func(t *testing.T) {
			exact := computeRegularizedValues(t, g, computeBlock(t, g, embed.Options{}).Tau)
			for seed := range uint64(20) {
				computeBlock(t, g, embed.Options{Seed: seed, Stages: 6, OnStage: func(e *embed.Embedding) error {
					for j, value := range e.Values {
						if value < exact[j]-1e-4 {
							return fmt.Errorf("seed %d, stage %d: value %d is %v, below the exact %v", seed, len(e.Stages)-1, j, value, exact[j])
						}
					}
					return nil
				}})
			}
		})
	}
}
