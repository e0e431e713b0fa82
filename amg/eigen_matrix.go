package amg

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

// maxNearNullHierarchies covers the six rigid-body modes of elasticity. Further near-null
// vectors only start the iteration, since each hierarchy adds to its cost.
const maxNearNullHierarchies = 6

// ComputeSmoothVectors returns the k lowest eigenpairs of A x = λ D x, where A is symmetric
// positive semidefinite and D is its diagonal: the errors that relaxation reduces most slowly.
// The vectors are D-orthonormal, and residuals are those of D^-½ A D^-½.
//
// The columns of nearNull, which may be nil, start LOBPCG, and each gives its preconditioner a hierarchy.
func ComputeSmoothVectors(ctx context.Context, a *sparse.Matrix, nearNull mat.Matrix, k int, settings solve.EigenSettings) (*solve.Eigenpairs, error) {
	if nearNull != nil && validate.IsNil(nearNull) {
		return nil, errors.New("amg: nearNull is a nil pointer")
	}
	checked, err := checkSemidefinite(a)
	if err != nil {
		return nil, err
	}
	if row := slices.Index(checked.diagonal, 0); row >= 0 {
		return nil, fmt.Errorf("%w: its row %d is zero", solve.ErrIndefinite, row+1)
	}
	s := newSolver(checked, KCycle, Multiplicative)
	s.cycler.width = panel.Width
	if settings.Start, err = s.growOnNearNullVectors(ctx, nearNull); err != nil {
		return nil, err
	}
	var paddingRows []int
	for index, row := range s.fine.Order {
		if row < 0 {
			paddingRows = append(paddingRows, index)
		}
	}
	pairs, err := solve.Eigen(ctx, solve.EigenProblem{Size: s.fine.Size(), Constraints: len(paddingRows), Apply: s.fine.mul,
		Project: func(x []float64) {
			for _, index := range paddingRows {
				clear(x[index*panel.Width:][:panel.Width])
			}
		},
		Precondition: func(dst, r []float64, _ solve.Window) error {
			s.improve(ctx, dst, r, true)
			return ctx.Err()
		},
	}, k, settings)
	if err != nil {
		return nil, err
	}
	if pairs.Values[0] < -pairs.Residuals[0]-negativeValueTolerance {
		return nil, fmt.Errorf("%w: it has the eigenvalue %.3g, relative to its diagonal", solve.ErrIndefinite, pairs.Values[0])
	}
	vectors := mat.NewDense(s.Size(), k, nil)
	s.fine.Each(func(i, index int) {
		floats.ScaleTo(vectors.RawRowView(i), s.fine.scale[i], pairs.Vectors.RawRowView(index))
	})
	pairs.Vectors = vectors
	return pairs, nil
}

// negativeValueTolerance allows for the rounding of a singular matrix's entries.
const negativeValueTolerance = 1e-12

// growOnNearNullVectors builds the hierarchies, and returns the vectors in the finest level's
// numbering and scaling. Without vectors it builds one hierarchy, and returns nil.
func (s *Solver) growOnNearNullVectors(ctx context.Context, nearNull mat.Matrix) (start *mat.Dense, err error) {
	columns := [][]float64{nil}
	if nearNull != nil {
		rowCount, count := nearNull.Dims()
		if rowCount != s.Size() || count == 0 {
			return nil, fmt.Errorf("amg: the near-null vectors are %d × %d, expected %d rows and at least one column", rowCount, count, s.Size())
		}
		start, columns = mat.NewDense(s.fine.Size(), count, nil), nil
		for j := range count {
			columns = append(columns, mat.Col(nil, j, nearNull))
		}
	}
	for j, column := range columns {
		w, err := selectNearNullVector(ctx, s.a, column)
		if err == nil && j < maxNearNullHierarchies {
			err = s.grow(ctx, w, false)
		}
		if err != nil {
			return nil, err
		}
		for i, x := range column {
			start.Set(int(s.fine.Place[i]), j, x/s.fine.scale[i])
		}
	}
	return start, nil
}
