package sparse

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// Select returns the submatrix of the listed rows and columns, in the listed
// order. With two permutations it permutes. No column may be listed twice.
func (m *Matrix) Select(rows, cols []int32) *Matrix { return m.selectEntries(rows, cols, false) }

// Extract is Select for a matrix that is no longer needed. It returns m's memory to the system as
// it goes, and leaves m, and any matrix that shares its arrays, with undefined entries.
func (m *Matrix) Extract(rows, cols []int32) *Matrix { return m.selectEntries(rows, cols, true) }

func (m *Matrix) selectEntries(rows, cols []int32, releasesSource bool) *Matrix {
	if err := m.Validate(); err != nil {
		return newInvalidMatrix(err)
	}
	if !validate.AreIndices(rows, m.rows) || !validate.AreIndices(cols, m.cols) {
		return newInvalidMatrix(fmt.Errorf("sparse: Select got an index outside the matrix of %d × %d", m.rows, m.cols))
	}
	positions := memory.Make[int32](m.cols) // counts from 1, so that 0 means left out
	parallel.For(len(cols), chunkWork, func(_, lo, hi int) {
		for index, j := range cols[lo:hi] {
			positions[j] = int32(lo + index + 1)
		}
	})
	if parallel.Sum(m.cols, chunkWork, func(lo, hi int) (count int) {
		for _, position := range positions[lo:hi] {
			count += branchless.One(position != 0)
		}
		return count
	}) != len(cols) {
		for index, j := range cols {
			if int(positions[j]) != index+1 {
				return newInvalidMatrix(fmt.Errorf("sparse: Select got column %d twice", j))
			}
		}
	}
	offsets := memory.Reserve[int](len(rows) + 1)
	offsets[0] = 0
	parallel.For(len(rows), m.Grain(), func(_, lo, hi int) {
		lengths := offsets[lo+1 : hi+1]
		for index, i := range rows[lo:hi] {
			lengths[index] = m.offsets[i+1] - m.offsets[i]
		}
	})
	runningSum(offsets)
	columns, source, runs := memory.Reserve[int32](offsets[len(rows)]), m.GetRows(), runsOf(offsets)
	var leftOut atomic.Bool
	runs.For(func(_, _, lo, hi int) {
		if source.RenameColumns(columns[offsets[lo]:offsets[hi]], rows[lo:hi], positions) {
			leftOut.Store(true)
		}
	})
	if releasesSource {
		memory.Release(m.columns)
		memory.Release(positions)
	}
	values := m.values.Reserve(len(columns))
	if values.IsStored() {
		runs.For(func(_, _, lo, hi int) {
			for i := lo; i < hi; i++ {
				values.Slice(offsets[i], offsets[i+1]).CopyFrom(m.values.Slice(m.offsets[rows[i]], m.offsets[rows[i]+1]))
			}
		})
	}
	if releasesSource {
		memory.Release(m.values.GetBytes())
		memory.Release(m.offsets)
	}
	selected := assemble(len(rows), len(cols), offsets, columns, values)
	if leftOut.Load() {
		return selected.Filter(func(_, j int, _ float64) bool { return j >= 0 })
	}
	return selected
}

// Filter returns m without the entries for which keep is false. It calls keep
// twice for each entry, from several threads.
func (m *Matrix) Filter(keep func(i, j int, value float64) bool) *Matrix {
	if err := m.Validate(); err != nil {
		return newInvalidMatrix(err)
	}
	if keep == nil {
		return newInvalidMatrix(errors.New("sparse: Filter got a nil function"))
	}
	offsets := memory.Make[int](m.rows + 1)
	parallel.For(m.rows, m.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			columns, values := m.GetRow(i)
			for at, j := range columns {
				if keep(i, int(j), values.At(at)) {
					offsets[i+1]++
				}
			}
		}
	})
	runningSum(offsets)
	if offsets[m.rows] == len(m.columns) {
		return m
	}
	keptColumns, keptValues := m.makeEntries(offsets[m.rows])
	parallel.For(m.rows, m.Grain(), func(_, lo, hi int) {
		to := offsets[lo]
		for i := lo; i < hi; i++ {
			columns, values := m.GetRow(i)
			for at, j := range columns {
				if keep(i, int(j), values.At(at)) {
					keptColumns[to] = j
					keptValues.Set(to, values.At(at))
					to++
				}
			}
		}
	})
	return assemble(m.rows, m.cols, offsets, keptColumns, keptValues)
}

// SplitDiagonal returns a square matrix without its diagonal, and the diagonal.
func (m *Matrix) SplitDiagonal() (offDiagonal *Matrix, diagonal []float64) {
	if err := m.CheckSquare(); err != nil {
		return newInvalidMatrix(err), nil
	}
	diagonal = memory.Make[float64](m.rows)
	offDiagonal = m.Filter(func(i, j int, value float64) bool {
		if i == j {
			diagonal[i] = value
		}
		return i != j
	})
	return offDiagonal, diagonal
}

// NewBlockSelector returns a function that gives the square submatrix of the rows
// with one of count labels, in time proportional to their entries. The function is
// safe for concurrent use.
func (m *Matrix) NewBlockSelector(labels []int32, count int) (selectBlock func(label int) *Matrix) {
	groups := GroupBy(labels, count)
	if m.CheckSquare() != nil || groups.offsets == nil || len(labels) != m.rows {
		return func(int) *Matrix {
			return newInvalidMatrix(fmt.Errorf("sparse: NewBlockSelector needs a square matrix, and a label in [0, %d) for each row", count))
		}
	}
	ranks := memory.Reserve[int32](len(labels))
	parallel.For(len(labels), chunkWork, func(_, lo, hi int) {
		for index, i := range groups.members[lo:hi] {
			ranks[i] = int32(lo + index)
		}
	})
	return func(label int) *Matrix {
		members := groups.Of(label)
		if len(members) == 0 {
			return assemble(0, 0, []int{0}, nil, m.values.Reserve(0))
		}
		return m.selectGroup(members, ranks)
	}
}

// selectGroup takes members, which are all the rows with one label, and each row's index
// in the order of the labels.
func (m *Matrix) selectGroup(members, ranks []int32) *Matrix {
	capacity := 1 // takes the write that the loop makes instead of a branch
	for _, i := range members {
		capacity += m.offsets[i+1] - m.offsets[i]
	}
	offsets := memory.Make[int](len(members) + 1)
	columns, values := m.makeEntries(capacity)
	// Columns of other groups get positions outside the group.
	source := m.GetRows()
	source.RenameColumns(columns, members, ranks)
	first, size, count, entry := ranks[members[0]]-1, uint32(len(members)), 0, 0
	for position, i := range members {
		lo, hi := m.offsets[i], m.offsets[i+1]
		if !values.IsStored() {
			for _, rank := range columns[entry:][:hi-lo] {
				columns[count] = rank - first
				count += branchless.One(uint32(rank-first) < size)
			}
		} else {
			for index, rank := range columns[entry:][:hi-lo] {
				columns[count] = rank - first
				values.Set(count, m.values.At(lo+index))
				count += branchless.One(uint32(rank-first) < size)
			}
		}
		offsets[position+1], entry = count, entry+hi-lo
	}
	return assemble(len(members), len(members), offsets, columns[:count], values.Slice(0, count))
}
