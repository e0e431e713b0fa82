// Package sparse has the two containers that everything else works on: Matrix,
// in compressed sparse rows, and Block, a tall stack of dense vectors.
package sparse

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// MaxDim is the largest number of rows or columns: indices have 32 bits.
const MaxDim = math.MaxInt32

// chunkWork is the number of entries in a chunk of a parallel loop: enough to
// hide the hand-over, few enough to balance the threads.
const chunkWork = 1 << 14

// Matrix is an immutable sparse matrix in compressed sparse rows. It is valid
// by construction, because the assembly kernels trust its indices: never write
// to a slice that it returns. A matrix whose entries are all 1 may store no
// values. It is also a gonum [mat.Matrix].
//
// Values are float64, except in the matrices of a normalized graph. There Row and
// Raw keep a float64 copy, which GetRow and GetRows avoid.
//
// Given invalid arguments, a method without an error result returns nil, NaN, or
// an empty matrix whose Validate gives the cause.
type Matrix struct {
	rows, cols int
	offsets    []int
	columns    []int32
	values     indirect.Values
	// float64s are the values for Row and Raw. If those are float32, conversion copies them on the first call.
	float64s   []float64
	conversion *sync.Once
	ones       []float64 // for a pattern, as long as its longest row
	err        error     // see Validate
}

// New checks compressed sparse rows and takes them over: row i has the columns
// columns[offsets[i]:offsets[i+1]], in any order and each at most once. Nil
// values make every entry 1.
func New(rows, cols int, offsets []int, columns []int32, values []float64) (*Matrix, error) {
	if rows < 0 || cols < 0 || rows > MaxDim || cols > MaxDim {
		return nil, fmt.Errorf("a matrix of %d × %d is outside the limit of %d", rows, cols, MaxDim)
	}
	if len(offsets) != rows+1 || offsets[0] != 0 || offsets[rows] != len(columns) || !slices.IsSorted(offsets) {
		return nil, errors.New("row offsets must rise from 0 to the number of entries")
	}
	if values != nil && len(values) != len(columns) {
		return nil, fmt.Errorf("%d values for %d entries", len(values), len(columns))
	}
	if !validate.AreIndices(columns, cols) {
		return nil, fmt.Errorf("a column index is outside 0 to %d", cols-1)
	}
	m := assemble(rows, cols, offsets, columns, indirect.NewValues(values))
	if err := m.checkDistinctColumns(); err != nil {
		return nil, err
	}
	return m, nil
}

// assemble is New for arrays that this package has made.
func assemble(rows, cols int, offsets []int, columns []int32, values indirect.Values) *Matrix {
	m := &Matrix{rows: rows, cols: cols, offsets: offsets, columns: columns, values: values}
	switch {
	case !values.IsStored():
		m.ones = slices.Repeat([]float64{1}, m.LongestRow())
	case values.IsFloat32():
		m.conversion = new(sync.Once)
	default:
		m.float64s = indirect.ToSlice[float64](values)
	}
	return m
}

// WithValues returns a matrix that shares m's pattern and takes over the given
// values, one for each entry in storage order. Nil makes every entry 1.
func (m *Matrix) WithValues(values []float64) *Matrix {
	return m.WithStoredValues(indirect.NewValues(values))
}

// WithStoredValues is WithValues in either precision, which submatrices and contractions keep.
func (m *Matrix) WithStoredValues(values indirect.Values) *Matrix {
	if err := m.Validate(); err != nil {
		return newInvalidMatrix(err)
	}
	if values.IsStored() && values.Len() != len(m.columns) {
		return newInvalidMatrix(fmt.Errorf("sparse: WithValues got %d values for %d entries", values.Len(), len(m.columns)))
	}
	return assemble(m.rows, m.cols, m.offsets, m.columns, values)
}

// ToFloat64 returns m if it has float64 precision, and otherwise a copy that shares its pattern.
func (m *Matrix) ToFloat64() *Matrix {
	if !m.values.IsFloat32() {
		return m
	}
	return m.WithValues(indirect.ToSlice[float64](m.values))
}

// Dims returns the numbers of rows and columns.
func (m *Matrix) Dims() (rows, cols int) { return m.rows, m.cols }

// Nonzeros returns the number of stored entries.
func (m *Matrix) Nonzeros() int { return len(m.columns) }

// Row returns the columns and values of row i, also for a pattern.
func (m *Matrix) Row(i int) (columns []int32, values []float64) {
	if uint(i) >= uint(m.rows) {
		return nil, nil
	}
	lo, hi := m.offsets[i], m.offsets[i+1]
	if !m.values.IsStored() {
		return m.columns[lo:hi], m.ones[:hi-lo]
	}
	return m.columns[lo:hi], m.getFloat64s()[lo:hi]
}

// GetRow is Row with the values in their stored precision.
func (m *Matrix) GetRow(i int) (columns []int32, values indirect.Values) {
	if uint(i) >= uint(m.rows) {
		return nil, values
	}
	lo, hi := m.offsets[i], m.offsets[i+1]
	return m.columns[lo:hi], m.values.Slice(lo, hi)
}

// RowLength returns the number of entries in row i.
func (m *Matrix) RowLength(i int) int {
	if uint(i) >= uint(m.rows) {
		return 0
	}
	return m.offsets[i+1] - m.offsets[i]
}

// LongestRow returns the largest number of entries in a row.
func (m *Matrix) LongestRow() int {
	return slices.Max(append(parallel.Map(m.rows, chunkWork, func(_, lo, hi int) (longest int) {
		for i := lo; i < hi; i++ {
			longest = max(longest, m.offsets[i+1]-m.offsets[i])
		}
		return longest
	}), 0))
}

// Raw returns the arrays as New takes them, to be read only. The values of a
// pattern are nil.
func (m *Matrix) Raw() (offsets []int, columns []int32, values []float64) {
	return m.offsets, m.columns, m.getFloat64s()
}

func (m *Matrix) getFloat64s() []float64 {
	if m.conversion != nil {
		m.convertValues()
	}
	return m.float64s
}

func (m *Matrix) convertValues() {
	m.conversion.Do(func() { m.float64s = indirect.ToSlice[float64](m.values) })
}

// GetRows is Raw with the values in their stored precision.
func (m *Matrix) GetRows() indirect.Rows {
	return indirect.Rows{Offsets: m.offsets, Columns: m.columns, Values: m.values}
}

// At returns entry (i, j), in time proportional to the row's length. It is NaN
// outside the matrix.
func (m *Matrix) At(i, j int) float64 {
	if uint(i) >= uint(m.rows) || uint(j) >= uint(m.cols) {
		return math.NaN()
	}
	columns, values := m.GetRow(i)
	if index := slices.Index(columns, int32(j)); index >= 0 {
		return values.At(index)
	}
	return 0
}

// T returns gonum's implicit transpose; Transpose builds a real one.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Runs cuts the rows into chunks of equal work. Breadth-first order puts the hubs
// side by side, and chunks of equally many rows would leave them to one thread.
func (m *Matrix) Runs() parallel.Runs { return runsOf(m.offsets) }

func runsOf(offsets []int) parallel.Runs {
	return parallel.ByWork(len(offsets)-1, chunkWork, func(i int) int { return offsets[i] + 2*i })
}

// Grain returns how many rows make a good chunk of a parallel loop over m, on average.
func (m *Matrix) Grain() int {
	return max(1, chunkWork*m.rows/(len(m.columns)+2*m.rows+1))
}
