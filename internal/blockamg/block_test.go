package blockamg_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/blockamg"
)

func ExampleBlockBootstrap() {
	ctx := context.Background()
	planted, _ := generate.DCSBM{Vertices: 3000, Blocks: 5, Degree: 20, Mixing: 0.3}.Generate(ctx, 1)
	b := blockamg.NewBlockBootstrap(planted.Graph, blockamg.BlockOptions{Tau: 19, BulkEdge: 1 / math.Sqrt(20)})
	b.SmoothTestVectors(ctx)
	_ = b.ExtractRitzPairs(ctx)
	_ = b.RunStage(ctx)
	for _, lambda := range b.Values[:5] {
		fmt.Println("above the bulk:", 1-lambda > b.BulkEdge)
	}
	// Output:
	// above the bulk: true
	// above the bulk: true
	// above the bulk: true
	// above the bulk: true
	// above the bulk: false
}

// computeResidualSpectrum returns the eigenvalues of the projected operator, ascending.
func computeResidualSpectrum(t *testing.T, g *graph.Graph, p graph.Partition, tau float64) []float64 {
	t.Helper()
	n, degrees := g.Vertices(), g.Degrees()
	operator, projector, norms := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil), make([]float64, p.K)
	for v, d := range degrees {
		norms[p.Labels[v]] += d * d / (d + tau)
	}
	for u := range n {
		for v := range n {
			scale := 1 / math.Sqrt((degrees[u]+tau)*(degrees[v]+tau))
			operator.Set(u, v, scale*g.Adjacency().At(u, v))
			if p.Labels[u] == p.Labels[v] {
				projector.Set(u, v, -scale*degrees[u]*degrees[v]/norms[p.Labels[u]])
			}
		}
		projector.Set(u, u, 1+projector.At(u, u))
	}
	var projected mat.Dense
	projected.Product(projector, operator, projector)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, projected.RawMatrix().Data), false) {
		t.Fatal("no dense solution")
	}
	return eigen.Values(nil)
}

func TestResidualEigenvaluesAgainstADenseSolve(t *testing.T) {
	planted, err := generate.DCSBM{Vertices: 300, Blocks: 6, Degree: 16, Mixing: 0.2, Pareto: 2.5}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	weighted := graph.New(planted.Graph.Adjacency().Map(func(i, j int, _ float64) float64 { return 0.5 + float64((i+j)%3)/2 }), nil)
	pairs := planted.Truth.ComposeWith(graph.Partition{Labels: []int32{0, 0, 1, 1, 2, 2}, K: 3})
	for _, g := range []*graph.Graph{planted.Graph, weighted} {
		for _, p := range []graph.Partition{graph.NewSingleCluster(300), pairs, planted.Truth} {
			largest := computeResidualSpectrum(t, g, p, 12)[299]
			for seed := range uint64(5) {
				count := func(threshold float64) float64 {
					return blockamg.CountResidualEigenvalues(t.Context(), g, p, blockamg.RelaxationOptions{Tau: 12, Threshold: threshold, MaxSteps: 40, Seed: seed})
				}
				if below, above := count(0.96*largest), count(1.001*largest); below < 1 || above != 0 {
					t.Errorf("K = %d, seed %d: %v eigenvalues just below the largest, %v, and %v above it", p.K, seed, below, largest, above)
				}
			}
		}
	}
}
