package solve_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

func gmres(t *testing.T, a *sparse.Matrix, b []float64, m solve.Preconditioner, s solve.Settings) *solve.Result {
	t.Helper()
	result, err := solve.GMRES(t.Context(), a, b, m, s)
	if err != nil {
		t.Fatal(err)
	}
	product := make([]float64, len(b))
	a.MulVec(product, result.X)
	if want := floats.Distance(product, b, 2) / floats.Norm(b, 2); math.Abs(result.Residual-want) > 1e-9*want+1e-15 {
		t.Errorf("reported the residual %g, but it is %g", result.Residual, want)
	}
	if len(result.History) != result.Iterations+1 {
		t.Errorf("%d residuals for %d iterations", len(result.History), result.Iterations)
	}
	return result
}

func TestGMRESAgainstDenseSolve(t *testing.T) {
	a := convection(t, 12)
	jacobi, err := solve.NewJacobi(a)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range []solve.Preconditioner{nil, jacobi} {
		for _, restart := range []int{0, 7} {
			for _, scale := range []float64{1, 1e-200, 1e200} {
				b := normals(random.Stream(3).Rand(), 144)
				floats.Scale(scale, b)
				result := gmres(t, a, b, m, solve.Settings{Tol: 1e-11, Restart: restart})
				if err := result.Err(); err != nil {
					t.Fatal(err)
				}
				checkAgainstDense(t, a, result.X, b)
			}
		}
	}
}

// On a cyclic shift GMRES gains nothing until its very last step.
func TestGMRESRestartsLate(t *testing.T) {
	const n = 400
	var shift sparse.Triplets
	for i := range n {
		shift.Add((i+1)%n, i, 1)
	}
	a, b := square(t, n, shift), make([]float64, n)
	b[0] = 1
	if got := gmres(t, a, b, nil, solve.Settings{}); got.Stop != solve.Converged || got.Iterations != n {
		t.Errorf("by default: %v after %d iterations", got.Stop, got.Iterations)
	}
	if got := gmres(t, a, b, nil, solve.Settings{Restart: 50}); got.Stop != solve.Stagnated {
		t.Errorf("restarted: %v", got.Stop)
	}
	if got := gmres(t, a, b, nil, solve.Settings{MaxIterations: 9}); got.Stop != solve.IterationLimit || got.Iterations != 9 {
		t.Errorf("limited: %v after %d iterations", got.Stop, got.Iterations)
	}
}

func TestGMRESStopsOnAnInconsistentSystem(t *testing.T) {
	a := square(t, 2, sparse.Triplets{Rows: []int32{0, 0, 1, 1}, Cols: []int32{0, 1, 0, 1}})
	if got := gmres(t, a, []float64{1, 0}, nil, solve.Settings{}); got.Stop != solve.Stagnated || math.Abs(got.Residual-math.Sqrt(0.5)) > 1e-9 {
		t.Errorf("%v at the residual %g", got.Stop, got.Residual)
	}
}

func TestGMRESIsTheSameAtAnyThreads(t *testing.T) {
	a, b := convection(t, 100), slices.Repeat([]float64{1}, 100*100)
	testdata.SameAtAnyThreads(t, func() *solve.Result { return gmres(t, a, b, nil, solve.Settings{MaxIterations: 30}) })
}

func ExampleGMRES() {
	a, _ := sparse.FromTriplets(2, 2, sparse.Triplets{Rows: []int32{0, 1, 1}, Cols: []int32{1, 0, 1}, Values: []float64{2, -1, 3}})
	result, _ := solve.GMRES(context.Background(), a, []float64{4, 5}, nil, solve.Settings{})
	fmt.Printf("%v: %.3f\n", result.Stop, result.X)
	// Output: converged: [1.000 2.000]
}
