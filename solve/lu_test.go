package solve_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

func square(t testing.TB, n int, entries sparse.Triplets) *sparse.Matrix {
	t.Helper()
	a, err := sparse.FromTriplets(n, n, entries)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// scattered returns a matrix whose only sure transversal is off the diagonal.
func scattered(t testing.TB, rng *rand.Rand, n, extra int) *sparse.Matrix {
	var entries sparse.Triplets
	for i, j := range rng.Perm(n) {
		entries.Add(i, j, 2+rng.Float64())
	}
	for range extra {
		entries.Add(rng.IntN(n), rng.IntN(n), rng.NormFloat64())
	}
	return square(t, n, entries)
}

// convection returns upwind convection and diffusion on a square grid.
func convection(t testing.TB, side int) *sparse.Matrix {
	var entries sparse.Triplets
	for i := range side * side {
		entries.Add(i, i, 4.5)
		if i%side > 0 {
			entries.Add(i, i-1, -1.5)
			entries.Add(i-1, i, -1)
		}
		if i >= side {
			entries.Add(i, i-side, -1)
			entries.Add(i-side, i, -1)
		}
	}
	return square(t, side*side, entries)
}

func normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func checkAgainstDense(t *testing.T, a mat.Matrix, x, b []float64) {
	t.Helper()
	var want mat.VecDense
	if err := want.SolveVec(a, mat.NewVecDense(len(b), b)); err != nil {
		t.Fatal(err)
	}
	if miss := floats.Distance(x, want.RawVector().Data, 2) / want.Norm(2); !(miss < 1e-7) {
		t.Fatalf("with %d rows, the solution is off by %g", len(b), miss)
	}
}

func TestLUAgainstDenseSolve(t *testing.T) {
	rng := random.Stream(1).Rand()
	matrices := []*sparse.Matrix{convection(t, 14), scattered(t, rng, 150, 30000)}
	for range 200 {
		n := 1 + rng.IntN(60)
		matrices = append(matrices, scattered(t, rng, n, rng.IntN(6*n)))
	}
	for _, a := range matrices {
		f, err := solve.NewLU(t.Context(), a)
		if err != nil {
			t.Fatal(err)
		}
		n, _ := a.Dims()
		b, x := normals(rng, n), make([]float64, n)
		f.Apply(x, b)
		checkAgainstDense(t, a, x, b)
	}
}

func TestOrderReducesFill(t *testing.T) {
	const n = 2000
	var arrow sparse.Triplets
	for i := range n {
		arrow.Add(i, i, n)
		arrow.Add(0, i, 1)
		arrow.Add(i, 0, 1)
	}
	// In their own order the arrow fills completely, and the grid 200 entries a row.
	for a, most := range map[*sparse.Matrix]int{square(t, n, arrow): 3 * n, convection(t, 100): 45 * 100 * 100} {
		f, err := solve.NewLU(t.Context(), a)
		if err != nil {
			t.Fatal(err)
		}
		if f.Nonzeros() > most {
			t.Errorf("the factors have %d entries, want at most %d", f.Nonzeros(), most)
		}
	}
}

func TestBlockJacobiSolvesWithTheBlocksAlone(t *testing.T) {
	const n = 90
	rng := random.Stream(2).Rand()
	a := scattered(t, rng, n, 8*n)
	diagonal, err := matching.MaximumProduct(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	labels := make([]int32, n)
	for i := range labels {
		labels[i] = rng.Int32N(4)
	}
	p := graph.NewPartition(labels)
	m, err := solve.NewBlockJacobi(t.Context(), a, diagonal, p)
	if err != nil {
		t.Fatal(err)
	}
	b, x := normals(rng, n), make([]float64, n)
	m.Apply(x, b)
	checkAgainstDense(t, a.Filter(func(i, j int, _ float64) bool { return p.Labels[i] == p.Labels[diagonal.RowOf[j]] }), x, b)
}

func TestSingularBlockIsNamed(t *testing.T) {
	// The matrix is regular, but the block of its last two rows is not.
	a := square(t, 3, sparse.Triplets{
		Rows: []int32{0, 0, 1, 1, 1, 2, 2}, Cols: []int32{0, 1, 0, 1, 2, 1, 2}, Values: []float64{9, 1, 1, 2, 2, 2, 2},
	})
	if _, err := solve.NewLU(t.Context(), a); err != nil {
		t.Fatal(err)
	}
	diagonal, err := matching.MaximumProduct(t.Context(), a)
	if err != nil {
		t.Fatal(err)
	}
	_, err = solve.NewBlockJacobi(t.Context(), a, diagonal, graph.NewPartition([]int32{0, 1, 1}))
	var singular *solve.SingularError
	if !errors.As(err, &singular) || !slices.Contains([]int{1, 2}, singular.Column) || !strings.Contains(err.Error(), "block 2 of 2") {
		t.Errorf("got the error %v", err)
	}
}

func TestLUNoticesCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := solve.NewLU(ctx, convection(t, 5)); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}

func BenchmarkLU(b *testing.B) {
	a := convection(b, 400)
	for b.Loop() {
		f, err := solve.NewLU(b.Context(), a)
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(f.Nonzeros()), "entries")
	}
}
