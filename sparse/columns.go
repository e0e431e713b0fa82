package sparse

import (
	"fmt"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
)

// ColumnSums returns the sum of each column.
func (m *Matrix) ColumnSums() []float64 {
	sums := memory.Make[float64](m.cols)
	for i := range m.rows {
		columns, values := m.GetRow(i)
		for at, j := range columns {
			sums[j] += values.At(at)
		}
	}
	return sums
}

// Bipartite returns the symmetric matrix [0 m; mᵀ 0], whose eigenvectors are
// m's left singular vectors stacked on its right ones. Rows and columns
// together must number at most MaxDim.
func (m *Matrix) Bipartite() *Matrix {
	if err := m.Validate(); err != nil {
		return newInvalidMatrix(err)
	}
	if m.rows+m.cols > MaxDim {
		return newInvalidMatrix(fmt.Errorf("%d rows and %d columns together exceed the limit of %d", m.rows, m.cols, MaxDim))
	}
	t, entries := m.Transpose(), len(m.columns)
	offsets := memory.Make[int](m.rows + m.cols + 1)
	copy(offsets, m.offsets)
	for j, offset := range t.offsets {
		offsets[m.rows+j] = entries + offset
	}
	columns, values := m.makeEntries(2 * entries)
	for at, j := range m.columns {
		columns[at] = int32(m.rows) + j
	}
	copy(columns[entries:], t.columns)
	values.CopyFrom(m.values)
	values.Slice(entries, 2*entries).CopyFrom(t.values)
	return assemble(m.rows+m.cols, m.rows+m.cols, offsets, columns, values)
}

// Gram returns mᵀ·m, the inner products of m's columns, without its zeros.
func (m *Matrix) Gram() *Matrix {
	if err := m.Validate(); err != nil {
		return newInvalidMatrix(err)
	}
	t := m.Transpose()
	offsets, sums := make([]int, m.cols+1), make([]float64, m.cols)
	var columns, touched []int32
	values := []float64{}
	for j := range m.cols {
		touched = touched[:0]
		rows, left := t.Row(j)
		for at, i := range rows {
			others, right := m.Row(int(i))
			for place, k := range others {
				if sums[k] == 0 {
					touched = append(touched, k)
				}
				sums[k] += left[at] * right[place]
			}
		}
		for _, k := range touched {
			if sums[k] != 0 {
				columns, values = append(columns, k), append(values, sums[k])
				sums[k] = 0
			}
		}
		offsets[j+1] = len(columns)
	}
	return assemble(m.cols, m.cols, offsets, columns, indirect.NewValues(values))
}
