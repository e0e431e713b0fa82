package embed

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/panel"
)

// dependent is the share of its length under which what is new in a vector is
// rounding noise.
const dependent = 1e-10

// orthogonalizer keeps a QR factorization of vectors that arrive one by one, so
// that their SVD is that of the small factor.
type orthogonalizer struct {
	length  int
	vectors [][]float64 // orthonormal
	columns [][]float64 // each added vector's coordinates in them
}

func newOrthogonalizer(length int) *orthogonalizer { return &orthogonalizer{length: length} }

// add runs Gram-Schmidt twice, which makes it as accurate as Householder's method.
func (o *orthogonalizer) add(x []float64) {
	x = slices.Clone(x)
	length, column := math.Sqrt(panel.Dot(x, x)), make([]float64, len(o.vectors))
	for range 2 {
		for j, q := range o.vectors {
			along := panel.Dot(q, x)
			column[j] += along
			panel.Combine(x, panel.All(1), x, panel.All(-along), q)
		}
	}
	if rest := math.Sqrt(panel.Dot(x, x)); rest > dependent*length {
		panel.Combine(x, panel.All(1/rest), x, panel.All(0), x)
		o.vectors, column = append(o.vectors, x), append(column, rest)
	}
	o.columns = append(o.columns, column)
}

// svd returns the singular values, descending, and at most count left singular
// vectors, or nil for none.
func (o *orthogonalizer) svd(count int) (singular []float64, left *mat.Dense, err error) {
	rank := len(o.vectors)
	if rank == 0 {
		return nil, nil, nil
	}
	r := mat.NewDense(rank, len(o.columns), nil)
	for j, column := range o.columns {
		for i, v := range column {
			r.Set(i, j, v)
		}
	}
	var svd mat.SVD
	if !svd.Factorize(r, mat.SVDThinU) {
		return nil, nil, errors.New("the SVD of the smooth vectors did not converge")
	}
	if count = min(count, rank); count <= 0 {
		return svd.Values(nil), nil, nil
	}
	var u mat.Dense
	svd.UTo(&u)
	left = mat.NewDense(o.length, count, nil)
	column := make([]float64, o.length)
	for j := range count {
		clear(column)
		for i, q := range o.vectors {
			panel.Combine(column, panel.All(1), column, panel.All(u.At(i, j)), q)
		}
		left.SetCol(j, column)
	}
	return svd.Values(nil), left, nil
}
