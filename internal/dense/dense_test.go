package dense_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/dense"
)

func newRandomMatrix(rows, cols int) *mat.Dense {
	rng := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	a := mat.NewDense(rows, cols, nil)
	a.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, a)
	return a
}

func TestMultiplyAgreesWithGonum(t *testing.T) {
	for _, shape := range [][3]int{{1, 1, 1}, {3, 5, 17}, {16, 16, 16}, {131, 300, 33}} {
		a, b := newRandomMatrix(shape[0], shape[1]), newRandomMatrix(shape[1]+2, shape[2]+3)
		view := dense.Part(b, 1, shape[1]+1, 2, shape[2]+2)
		for _, operands := range [][2]mat.Matrix{{a, view}, {view.T(), a.T()}} {
			var expected mat.Dense
			expected.Mul(operands[0], operands[1])
			if !mat.EqualApprox(dense.Multiply(operands[0], operands[1]), &expected, 1e-12) {
				t.Errorf("the product of shape %v differs from gonum's", shape)
			}
		}
	}
}

func TestSymmetricEigenAgreesWithGonum(t *testing.T) {
	kinds := map[string]func(i, j int, random float64) float64{
		"random":   func(_, _ int, random float64) float64 { return random },
		"zero":     func(int, int, float64) float64 { return 0 },
		"rank one": func(int, int, float64) float64 { return 1e200 },
		"graded":   func(i, j int, random float64) float64 { return random * math.Pow(0.01, float64(i+j)) },
		"tiny":     func(_, _ int, random float64) float64 { return random * 1e-200 },
		"repeated blocks": func(i, j int, _ float64) float64 {
			return float64(1 - min(1, j/3-i/3))
		},
		"Wilkinson": func(i, j int, _ float64) float64 {
			return [3]float64{math.Abs(float64(i%21 - 10)), 1, 0}[min(j-i, 2)]
		},
	}
	for name, getEntry := range kinds {
		for _, n := range []int{1, 2, 7, 16, 33, 210} {
			upper := newRandomMatrix(n, n)
			symmetric := mat.NewSymDense(n, nil)
			for i := range n {
				for j := i; j < n; j++ {
					upper.Set(i, j, getEntry(i, j, upper.At(i, j)))
					symmetric.SetSym(i, j, upper.At(i, j))
				}
			}
			values, vectors, err := dense.SymmetricEigen(t.Context(), upper)
			var reference mat.EigenSym
			if err != nil || !reference.Factorize(symmetric, false) {
				t.Fatalf("%s, n = %d: %v", name, n, err)
			}
			var gram, residual, scaled mat.Dense
			gram.Mul(vectors.T(), vectors)
			residual.Mul(symmetric, vectors)
			scaled.Mul(vectors, mat.NewDiagDense(n, values))
			residual.Sub(&residual, &scaled)
			for j := range n {
				gram.Set(j, j, gram.At(j, j)-1)
			}
			tolerance := 1e-13 * mat.Norm(symmetric, 1)
			valueError := floats.Distance(values, reference.Values(nil), math.Inf(1))
			if !(valueError <= tolerance && mat.Norm(&residual, 1) <= tolerance && mat.Norm(&gram, 1) < 1e-12) {
				t.Errorf("%s, n = %d: value error %g and residual %g, expected at most %g; orthonormality error %g",
					name, n, valueError, mat.Norm(&residual, 1), tolerance, mat.Norm(&gram, 1))
			}
		}
	}
}

func TestSymmetricEigenReturnsErrors(t *testing.T) {
	for _, entry := range []float64{math.NaN(), math.Inf(-1)} {
		if _, _, err := dense.SymmetricEigen(t.Context(), mat.NewDense(2, 2, []float64{1, entry, 0, 1})); !errors.Is(err, dense.ErrBreakdown) {
			t.Errorf("entry %v: error %v, expected ErrBreakdown", entry, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := dense.SymmetricEigen(ctx, newRandomMatrix(40, 40)); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected context.Canceled", err)
	}
}

func BenchmarkSymmetricEigen(b *testing.B) {
	for _, n := range []int{16, 48, 160, 640, 2048} {
		a := newRandomMatrix(n, n)
		b.Run(fmt.Sprint("dense/", n), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := dense.SymmetricEigen(b.Context(), a); err != nil {
					b.Fatal(err)
				}
			}
		})
		if n <= 640 {
			b.Run(fmt.Sprint("gonum/", n), func(b *testing.B) {
				for b.Loop() {
					new(mat.EigenSym).Factorize(mat.NewSymDense(n, a.RawMatrix().Data), true)
				}
			})
		}
	}
}
