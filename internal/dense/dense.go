// Package dense has the small matrix algebra of the Rayleigh-Ritz method.
package dense

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
)

// ErrBreakdown marks vectors that span nothing or are not finite.
var ErrBreakdown = errors.New("the vectors broke down in floating point")

// Part returns a view of the rows from top up to bottom and the columns from left
// up to right.
func Part(a *mat.Dense, top, bottom, left, right int) *mat.Dense {
	return a.Slice(top, bottom, left, right).(*mat.Dense)
}

// OrthonormalBasis returns the coefficients of an orthonormal basis of [X Y],
// given YᵀY, which it overwrites, and, unless there is no X, XᵀY. X is
// orthonormal already. Directions of Y whose squared length is new by less than
// the share floor are dropped, and least is the smallest share that was kept.
func OrthonormalBasis(ctx context.Context, inner, overlap *mat.Dense, floor float64) (basis *mat.Dense, least float64, err error) {
	width, _ := inner.Dims()
	scale, old := make([]float64, width), 0
	for j := range scale {
		if norm := inner.At(j, j); norm > 0 {
			scale[j] = 1 / math.Sqrt(norm)
		}
	}
	if overlap != nil {
		inner.Sub(inner, Multiply(overlap.T(), overlap))
		old, _ = overlap.Dims()
	}
	inner.Apply(func(i, j int, v float64) float64 { return scale[i] * v * scale[j] }, inner)
	values, vectors, err := SymmetricEigen(ctx, inner)
	if err != nil {
		return nil, 0, err
	}
	dropped := 0
	for dropped < width && values[dropped] < floor*max(1, values[width-1]) {
		dropped++
	}
	rank := old + width - dropped
	if rank == 0 {
		return nil, 0, ErrBreakdown
	}
	basis = mat.NewDense(old+width, rank, nil)
	for j := range old {
		basis.Set(j, j, 1)
	}
	if rank == old {
		return basis, 0, nil
	}
	fresh := Part(basis, old, old+width, old, rank)
	fresh.Apply(func(i, j int, v float64) float64 { return scale[i] * v / math.Sqrt(values[dropped+j]) },
		Part(vectors, 0, width, dropped, width))
	if old > 0 {
		Part(basis, 0, old, old, rank).Scale(-1, Multiply(overlap, fresh))
	}
	return basis, values[dropped], nil
}
