package solve_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

// tridiagonal has the given diagonal, and −1 beside it.
func tridiagonal(t testing.TB, n int, diagonal func(i int) float64) *sparse.Matrix {
	var entries sparse.Triplets
	for i := range n {
		if entries.Add(i, i, diagonal(i)); i > 0 {
			entries.Add(i, i-1, -1)
			entries.Add(i-1, i, -1)
		}
	}
	return square(t, n, entries)
}

func TestCGAgainstDenseSolve(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 2, 3, 150} {
		a, b := tridiagonal(t, n, func(i int) float64 { return 2 + float64(i%7) }), normals(rng, n)
		jacobi, err := solve.NewJacobi(a)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range []solve.Preconditioner{nil, jacobi} {
			result, err := solve.CG(t.Context(), a, b, m, solve.Settings{Tol: 1e-13})
			if err != nil || result.Err() != nil || len(result.History) != result.Iterations+1 {
				t.Fatalf("%d rows: %+v, %v", n, result, err)
			}
			checkAgainstDense(t, a, result.X, b)
		}
	}
}

func TestCGSaysWhyItStopped(t *testing.T) {
	b := normals(rand.New(rand.NewPCG(1, 2)), 100)
	for _, c := range []struct {
		diagonal float64
		settings solve.Settings
		want     solve.Stop
	}{
		{2, solve.Settings{MaxIterations: 5}, solve.IterationLimit},
		{2, solve.Settings{Tol: 1e-30}, solve.Stagnated},
		{1.5, solve.Settings{}, solve.Indefinite},
	} {
		result, err := solve.CG(t.Context(), tridiagonal(t, 100, func(int) float64 { return c.diagonal }), b, nil, c.settings)
		if err != nil || result.Stop != c.want || result.Err() == nil {
			t.Errorf("got %v, %v, want %v", result.Stop, err, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := solve.CG(ctx, tridiagonal(t, 100, func(int) float64 { return 2 }), b, nil, solve.Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

// The lowest eigenvalues of a diagonal operator, without a preconditioner.
func ExampleEigen() {
	pairs, err := solve.Eigen(context.Background(), solve.EigenProblem{Size: 301, Apply: func(dst, x []float64) {
		for at := range dst {
			dst[at] = math.Sqrt(float64(1+at/solve.PanelWidth)) * x[at]
		}
	}}, 4, solve.EigenSettings{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.6f\n", pairs.Values)
	// Output: [1.000000 1.414214 1.732051 2.000000]
}
