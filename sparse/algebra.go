package sparse

import (
	"errors"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// MulVec sets dst = m·x. The two vectors must not overlap. If a length is
// wrong, dst is filled with NaN.
func (m *Matrix) MulVec(dst, x []float64) {
	if !validate.CheckOperands(dst, m.rows, x, m.cols) {
		return
	}
	parallel.For(m.rows, m.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			columns, values := m.GetRow(i)
			sum := 0.0
			for at, j := range columns {
				sum += values.At(at) * x[j]
			}
			dst[i] = sum
		}
	})
}

// RowSums returns the sum of each row.
func (m *Matrix) RowSums() []float64 {
	sums := memory.Reserve[float64](m.rows)
	parallel.For(m.rows, m.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if !m.values.IsStored() {
				sums[i] = float64(m.RowLength(i))
				continue
			}
			sum, values := 0.0, m.values
			for index := m.offsets[i]; index < m.offsets[i+1]; index++ {
				sum += values.At(index)
			}
			sums[i] = sum
		}
	})
	return sums
}

// Map returns the matrix with m's pattern and the entries f(i, j, mᵢⱼ). It
// calls f from several threads.
func (m *Matrix) Map(f func(i, j int, value float64) float64) *Matrix {
	if err := m.Validate(); err != nil {
		return newInvalidMatrix(err)
	}
	if f == nil {
		return newInvalidMatrix(errors.New("sparse: Map got a nil function"))
	}
	mapped := memory.Reserve[float64](len(m.columns))
	parallel.For(m.rows, m.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			columns, values := m.GetRow(i)
			for at, j := range columns {
				mapped[m.offsets[i]+at] = f(i, int(j), values.At(at))
			}
		}
	})
	return m.WithValues(mapped)
}

// Transpose returns mᵀ, with the columns of each row in ascending order.
func (m *Matrix) Transpose() *Matrix {
	if err := m.Validate(); err != nil {
		return newInvalidMatrix(err)
	}
	// Shifted by one place, the counts become cursors and then the offsets.
	offsets := memory.Make[int](m.cols + 2)
	for _, j := range m.columns {
		offsets[int(j)+2]++
	}
	runningSum(offsets)
	columns, values := m.makeEntries(len(m.columns))
	for i := range m.rows {
		for at := m.offsets[i]; at < m.offsets[i+1]; at++ {
			cursor := &offsets[int(m.columns[at])+1]
			columns[*cursor] = int32(i)
			values.Set(*cursor, m.values.At(at))
			*cursor++
		}
	}
	return assemble(m.cols, m.rows, offsets[:m.cols+1], columns, values)
}

// makeEntries allocates entries for a matrix that stores its values as m does.
func (m *Matrix) makeEntries(count int) (columns []int32, values indirect.Values) {
	return memory.Reserve[int32](count), m.values.Reserve(count)
}

func runningSum(s []int) {
	sum := 0
	for i, v := range s {
		sum += v
		s[i] = sum
	}
}
