package sparse

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/smoothcut/smoothcut/internal/parallel"
)

// Validate returns an error if m is nil, the zero value, or the result of a call
// with invalid arguments. It takes constant time.
func (m *Matrix) Validate() error {
	switch {
	case m == nil:
		return errors.New("the matrix is nil")
	case m.offsets == nil:
		return errors.New("the matrix is the zero value; build it with sparse.New or sparse.FromTriplets")
	}
	return m.err
}

// newInvalidMatrix returns a 0 × 0 matrix whose Validate returns err.
func newInvalidMatrix(err error) *Matrix { return &Matrix{offsets: []int{0}, err: err} }

// CheckSquare returns an error if m is invalid or not square.
func (m *Matrix) CheckSquare() error {
	if err := m.Validate(); err != nil {
		return err
	}
	if m.rows != m.cols {
		return fmt.Errorf("the matrix must be square, not %d × %d", m.rows, m.cols)
	}
	return nil
}

// CheckFinite returns an error if m is invalid or has an infinite or NaN entry.
func (m *Matrix) CheckFinite() error {
	if err := m.Validate(); err != nil {
		return err
	}
	return cmp.Or(parallel.Map(m.values.Len(), 4*chunkWork, func(_, lo, hi int) error {
		for index := lo; index < hi; index++ {
			if value := m.values.At(index); math.IsNaN(value - value) {
				row := sort.SearchInts(m.offsets, index+1) - 1
				return fmt.Errorf("entry (%d, %d) of the matrix is %v, which is not finite", row, m.columns[index], value)
			}
		}
		return nil
	})...)
}

func (t *Triplets) checkLengths() error {
	if n := len(t.Rows); len(t.Cols) != n || t.Values != nil && len(t.Values) != n {
		return fmt.Errorf("triplet slices differ in length: len(Rows)=%d, len(Cols)=%d, len(Values)=%d", n, len(t.Cols), len(t.Values))
	}
	return nil
}

// checkDistinctColumns returns an error if a row lists a column twice.
func (m *Matrix) checkDistinctColumns() error {
	var buffers parallel.Local[[]int32]
	return cmp.Or(parallel.Map(m.rows, m.Grain(), func(worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			columns, _ := m.GetRow(i)
			if !slices.IsSorted(columns) {
				buffer := buffers.Get(worker)
				*buffer = append((*buffer)[:0], columns...)
				columns = *buffer
				slices.Sort(columns)
			}
			for index := 1; index < len(columns); index++ {
				if columns[index] == columns[index-1] {
					return fmt.Errorf("row %d lists column %d twice", i, columns[index])
				}
			}
		}
		return nil
	})...)
}

// Validate returns an error unless b has rowCount rows and the layout that
// NewBlock gives, on which the assembly kernels rely.
func (b *Block) Validate(rowCount int) error {
	switch {
	case b == nil:
		return errors.New("the block is nil")
	case b.Rows != rowCount || rowCount < 0:
		return fmt.Errorf("the block has %d rows, expected %d", b.Rows, rowCount)
	case b.Stride <= 0 || b.Stride%Lanes != 0 || b.Cols < 0 || b.Cols > b.Stride || b.Stride > MaxDim:
		return fmt.Errorf("Block.Stride must be a positive multiple of %d and at least Cols >= 0, got Stride=%d, Cols=%d", Lanes, b.Stride, b.Cols)
	case len(b.Data)/b.Stride < b.Rows:
		return fmt.Errorf("Block.Data has %d values, too few for Rows=%d, Stride=%d", len(b.Data), b.Rows, b.Stride)
	}
	return nil
}

func (b *Block) isValid() bool { return b != nil && b.Validate(b.Rows) == nil }
