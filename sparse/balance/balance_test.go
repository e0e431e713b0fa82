package balance_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
	"github.com/smoothcut/smoothcut/sparse/balance"
)

func build(t *testing.T, rows, cols int, entries ...sparse.Triplets) *sparse.Matrix {
	t.Helper()
	a, err := sparse.FromTriplets(rows, cols, entries...)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func mirrored(t *testing.T, n int, half sparse.Triplets) *sparse.Matrix {
	return build(t, n, n, half, sparse.Triplets{Rows: half.Cols, Cols: half.Rows, Values: half.Values})
}

// permutations has total support, both signs, and rows and columns whose scales
// spread over the given number of decades.
func permutations(r *rand.Rand, n, count int, decades float64) (entries sparse.Triplets) {
	scales := make([]float64, 2*n)
	for i := range scales {
		scales[i] = math.Pow(10, decades*(r.Float64()-0.5))
	}
	for range count {
		for i, j := range r.Perm(n) {
			entries.Add(i, j, scales[i]*r.NormFloat64()*scales[n+j])
		}
	}
	return entries
}

// checkSums compares sums with their targets, where nil means ones.
func checkSums(t *testing.T, sums, targets []float64, tol float64) {
	t.Helper()
	for i, sum := range sums {
		if targets != nil {
			sum /= targets[i]
		}
		if !(math.Abs(sum-1) <= tol+1e-14) {
			t.Fatalf("sum %d of %d is off by %g", i, len(sums), sum-1)
		}
	}
}

func TestMatrixReachesItsTolerance(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		n, tol := 1+r.IntN(60), []float64{1e-3, 1e-6, 1e-11}[trial%3]
		a := build(t, n, n, permutations(r, n, 1+r.IntN(5), []float64{0, 4, 12, 40}[trial%4]))
		s, err := balance.Matrix(t.Context(), a, balance.Options{Tol: tol})
		if err != nil || !s.Converged {
			t.Fatalf("trial %d: %+v, %v", trial, s, err)
		}
		checkSums(t, mustApply(t, s, a).RowSums(), nil, tol)
		checkSums(t, mustApply(t, s, a).ColumnSums(), nil, tol)
	}
}

func TestSymmetricReachesItsTolerance(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range 300 {
		n, tol := 1+r.IntN(60), []float64{1e-3, 1e-6, 1e-11}[trial%3]
		a := mirrored(t, n, permutations(r, n, 1+r.IntN(5), []float64{0, 4}[trial%2]))
		s, err := balance.Symmetric(t.Context(), a, nil, balance.Options{Tol: tol})
		if err != nil || !s.Converged {
			t.Fatalf("trial %d: %+v, %v", trial, s, err)
		}
		checkSums(t, mustApply(t, s, a).ColumnSums(), nil, tol)
	}
}

func TestRectangularMatrixReachesGivenSums(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	var entries sparse.Triplets
	for j := range 300 {
		entries.Add(j%40, j%130, math.Exp(3*r.NormFloat64()))
	}
	a := build(t, 40, 130, entries)
	opts := balance.Options{RowSums: a.WithValues(nil).RowSums(), ColSums: a.WithValues(nil).ColumnSums()}
	s, err := balance.Matrix(t.Context(), a, opts)
	if err != nil {
		t.Fatal(err)
	}
	checkSums(t, mustApply(t, s, a).RowSums(), opts.RowSums, 1e-6)
	checkSums(t, mustApply(t, s, a).ColumnSums(), opts.ColSums, 1e-6)
}

// buildChain returns the tridiagonal matrix with 1/2 on the diagonal, 3/4 at its ends and 1/4 beside it,
// which is doubly stochastic, after a diagonal similarity whose logarithm has random increments around drift.
func buildChain(t *testing.T, n int, drift float64) *sparse.Matrix {
	r := rand.New(rand.NewPCG(9, 10))
	var entries sparse.Triplets
	for i := range n {
		entries.Add(i, i, 0.5)
		if i == 0 || i == n-1 {
			entries.Add(i, i, 0.25)
		}
		if ratio := math.Exp(drift + 0.3*r.NormFloat64()); i > 0 {
			entries.Add(i, i-1, 0.25*ratio)
			entries.Add(i-1, i, 0.25/ratio)
		}
	}
	return build(t, n, n, entries)
}

func TestLongChainGetsItsKnownScalingInFewProducts(t *testing.T) {
	const n = 10_000
	a := buildChain(t, n, 0.02)
	testdata.SameAtAnyThreads(t, func() *balance.Scaling {
		s, err := balance.Matrix(t.Context(), a, balance.Options{Tol: 1e-10, MaxProducts: n / 5})
		if err != nil || !s.Converged {
			t.Fatalf("error %v, sums off by %g after %d products", err, s.Error, s.Products)
		}
		p := mustApply(t, s, a)
		for i := 1; i < n; i++ {
			if actual := p.At(i, i-1); math.Abs(actual-0.25) > 1e-6 {
				t.Fatalf("P[%d, %d] = %g, expected 0.25", i, i-1, actual)
			}
		}
		return s
	})
}

func TestChainWhoseFactorsOverflowEndsEarlyWithItsTrueError(t *testing.T) {
	a := buildChain(t, 5000, 0.5)
	s, err := balance.Matrix(t.Context(), a, balance.Options{})
	if err != nil || s.Converged || s.Error > 0.01 || s.Products > 2000 {
		t.Fatalf("error %v, Converged = %v, sums off by %g after %d products", err, s.Converged, s.Error, s.Products)
	}
	checkSums(t, mustApply(t, s, a).ColumnSums(), nil, s.Error)
}

var (
	star = sparse.Triplets{Rows: []int32{0, 0, 0, 0, 0}, Cols: []int32{1, 2, 3, 4, 5}}
	path = sparse.Triplets{Rows: []int32{0, 1, 2}, Cols: []int32{1, 2, 3}}
)

func TestKnownScalingsWithAUnitDiagonal(t *testing.T) {
	for _, c := range []struct {
		a             *sparse.Matrix
		diagonal      []float64
		p00, p01, p11 float64
	}{
		{mirrored(t, 6, star), []float64{1, 1, 1, 1, 1, 1}, 0.045085, 0.190983, 0.809017},
		{mirrored(t, 4, path), []float64{1, 1, 1, 1}, 2 - math.Sqrt2, math.Sqrt2 - 1, 0.292893},
	} {
		s, err := balance.Symmetric(t.Context(), c.a, c.diagonal, balance.Options{Tol: 1e-9})
		if err != nil {
			t.Fatal(err)
		}
		x := s.Row
		if math.Abs(x[0]*x[0]-c.p00) > 1e-6 || math.Abs(mustApply(t, s, c.a).At(0, 1)-c.p01) > 1e-6 || math.Abs(x[1]*x[1]-c.p11) > 1e-6 {
			t.Errorf("the factors %v do not give %g, %g and %g", x, c.p00, c.p01, c.p11)
		}
	}
}

func TestMatrixWithoutSupportEndsUnconverged(t *testing.T) {
	a := mirrored(t, 6, star)
	general, err := balance.Matrix(t.Context(), a, balance.Options{})
	symmetric, symmetricErr := balance.Symmetric(t.Context(), a, nil, balance.Options{})
	if err := errors.Join(err, symmetricErr); err != nil {
		t.Fatal(err)
	}
	for _, s := range []*balance.Scaling{general, symmetric} {
		if s.Converged || !(s.Error > 0.5) || s.Products > 10_100 {
			t.Errorf("got %+v", s)
		}
	}
}

func TestExtremeValues(t *testing.T) {
	for _, size := range []float64{1e308, 1e-308, 1e-320} {
		a := mirrored(t, 3, sparse.Triplets{Rows: []int32{0, 1, 2}, Cols: []int32{1, 2, 0}, Values: []float64{size, size, size / 2}})
		s, err := balance.Matrix(t.Context(), a, balance.Options{})
		if err != nil {
			t.Fatal(err)
		}
		checkSums(t, mustApply(t, s, a).ColumnSums(), nil, 1e-6)
	}
}

func TestBadInput(t *testing.T) {
	notFinite := build(t, 1, 1, sparse.Triplets{Rows: []int32{0}, Cols: []int32{0}}).WithValues([]float64{math.NaN()})
	for want, a := range map[string]*sparse.Matrix{
		"must be square":    build(t, 1, 6, star),
		"row 4 is empty":    build(t, 4, 4, path),
		"column 2 is empty": build(t, 2, 2, sparse.Triplets{Rows: []int32{0, 1}, Cols: []int32{0, 0}}),
		"not finite":        notFinite,
	} {
		if _, err := balance.Matrix(t.Context(), a, balance.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := balance.Matrix(ctx, mirrored(t, 6, star), balance.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSameAtAnyThreads(t *testing.T) {
	a := build(t, 20_000, 20_000, permutations(rand.New(rand.NewPCG(7, 8)), 20_000, 5, 2))
	testdata.SameAtAnyThreads(t, func() *balance.Scaling {
		s, err := balance.Matrix(t.Context(), a, balance.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return s
	})
}

func ExampleMatrix() {
	a, _ := sparse.FromTriplets(2, 2, sparse.Triplets{
		Rows: []int32{0, 0, 1, 1}, Cols: []int32{0, 1, 0, 1}, Values: []float64{900, -1, 100, 1},
	})
	scaling, _ := balance.Matrix(context.Background(), a, balance.Options{})
	p, err := scaling.Apply(a)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f %.2f\n%.2f %.2f\n", p.At(0, 0), p.At(0, 1), p.At(1, 0), p.At(1, 1))
	// Output:
	// 0.75 0.25
	// 0.25 0.75
}

func mustApply(t *testing.T, s *balance.Scaling, a *sparse.Matrix) *sparse.Matrix {
	t.Helper()
	scaled, err := s.Apply(a)
	if err != nil {
		t.Fatal(err)
	}
	return scaled
}

func TestInvalidArgumentsGiveErrors(t *testing.T) {
	unsymmetric, err := sparse.New(2, 2, []int{0, 2, 4}, []int32{0, 1, 0, 1}, []float64{1, 2, 3, 4})
	if err != nil {
		t.Fatal(err)
	}
	errs := map[string]error{}
	_, errs["Matrix(nil)"] = balance.Matrix(t.Context(), nil, balance.Options{})
	_, errs["Symmetric(nil)"] = balance.Symmetric(t.Context(), nil, nil, balance.Options{})
	_, errs["Symmetric(unsymmetric)"] = balance.Symmetric(t.Context(), unsymmetric, nil, balance.Options{})
	_, errs["NaN Tol"] = balance.Matrix(t.Context(), unsymmetric, balance.Options{Tol: math.NaN()})
	_, errs["negative MaxProducts"] = balance.Matrix(t.Context(), unsymmetric, balance.Options{MaxProducts: -1})
	_, errs["Apply of another size"] = new(balance.Scaling).Apply(unsymmetric)
	_, errs["Apply(nil)"] = new(balance.Scaling).Apply(nil)
	for name, err := range errs {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	empty, err := sparse.FromTriplets(0, 0)
	if err != nil {
		t.Fatal(err)
	}
	if s, err := balance.Matrix(t.Context(), empty, balance.Options{}); err != nil || !s.Converged {
		t.Errorf("the empty matrix gives %+v, %v", s, err)
	}
}
