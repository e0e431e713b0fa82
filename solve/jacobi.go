package solve

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// Jacobi is the preconditioner that divides by the diagonal.
type Jacobi struct{ inverse []float64 }

// NewJacobi returns the Jacobi preconditioner of a square matrix. An empty row,
// such as that of an isolated vertex in a Laplacian, is left out; any other zero
// on the diagonal is an error.
func NewJacobi(a *sparse.Matrix) (*Jacobi, error) {
	if err := cmp.Or(a.CheckSquare(), a.CheckFinite()); err != nil {
		return nil, err
	}
	n, _ := a.Dims()
	inverse := memory.Make[float64](n)
	parallel.For(n, a.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if a.RowLength(i) > 0 {
				inverse[i] = 1 / a.At(i, i)
			}
		}
	})
	if i := slices.IndexFunc(inverse, func(v float64) bool { return math.IsInf(v, 0) }); i >= 0 {
		return nil, fmt.Errorf("the Jacobi preconditioner divides by the diagonal, which is zero in row %d", i+1)
	}
	return &Jacobi{inverse}, nil
}

// Size returns the number of rows.
func (j *Jacobi) Size() int { return len(j.inverse) }

// Apply sets dst to r divided by the diagonal.
func (j *Jacobi) Apply(dst, r []float64) {
	if !validate.CheckOperands(dst, j.Size(), r, j.Size()) {
		return
	}
	parallel.For(len(r), vectorGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			dst[i] = j.inverse[i] * r[i]
		}
	})
}
