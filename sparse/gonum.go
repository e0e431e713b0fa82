package sparse

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/validate"
)

// FromGonum copies the nonzero entries of a gonum matrix. The other way needs no
// copy, since a Matrix is a [mat.Matrix].
func FromGonum(m mat.Matrix) (*Matrix, error) {
	if validate.IsNil(m) {
		return nil, errors.New("the gonum matrix is nil")
	}
	var entries Triplets
	rows, cols := m.Dims()
	if doer, ok := m.(mat.NonZeroDoer); ok {
		doer.DoNonZero(entries.Add)
		return FromTriplets(rows, cols, entries)
	}
	for i := range rows {
		for j := range cols {
			if value := m.At(i, j); value != 0 {
				entries.Add(i, j, value)
			}
		}
	}
	return FromTriplets(rows, cols, entries)
}

// DoNonZero calls visit on the stored entries, row by row, as a [mat.NonZeroDoer].
func (m *Matrix) DoNonZero(visit func(i, j int, value float64)) {
	if visit == nil {
		return
	}
	for i := range m.rows {
		columns, values := m.GetRow(i)
		for at, j := range columns {
			visit(i, int(j), values.At(at))
		}
	}
}
