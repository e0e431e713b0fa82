package sparse

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// relativeSymmetryTolerance admits mirrored entries that were computed in
	// float32, or printed with seven digits.
	relativeSymmetryTolerance = 2e-6
	// cancellationTolerance, times √|aᵢᵢ·aⱼⱼ|, admits the float64 rounding error
	// of a sum whose exact value is zero, as in finite-element assembly.
	cancellationTolerance = 1e-14
	// rowMultiplier is an odd number that spreads a row index over all bits of a hash.
	rowMultiplier = 0xd6e8feb86659fd93
)

// AsymmetryError names an entry that differs from its mirrored entry by more
// than rounding error. Row and Col count from 0.
type AsymmetryError struct {
	Row, Col             int
	Value, MirroredValue float64
}

func (e *AsymmetryError) Error() string {
	return fmt.Sprintf("entry (%d, %d) is %v and (%d, %d) is %v", e.Row, e.Col, e.Value, e.Col, e.Row, e.MirroredValue)
}

// IsEqualUpToRounding reports whether two mirrored entries agree to about six digits.
func IsEqualUpToRounding(x, y float64) bool {
	return x == y || math.Abs(x-y) <= relativeSymmetryTolerance*min(math.Abs(x), math.Abs(y))
}

// IsSymmetric reports whether CheckSymmetric returns nil.
func (m *Matrix) IsSymmetric() bool { return m.CheckSymmetric() == nil }

// CheckSymmetric returns nil if m is square and symmetric up to rounding: each
// pair aᵢⱼ, aⱼᵢ satisfies IsEqualUpToRounding, or differs by at most
// 1e-14·√|aᵢᵢ·aⱼⱼ|. The result is the same for D·m·D with any diagonal D. For a
// square matrix the error is an [*AsymmetryError].
func (m *Matrix) CheckSymmetric() error {
	if m.isExactlySymmetric() {
		return nil
	}
	return m.findAsymmetry()
}

// Symmetrize returns the exactly symmetric matrix (m + mᵀ)/2, or the error of
// CheckSymmetric. It returns m itself if m is exactly symmetric.
func (m *Matrix) Symmetrize() (*Matrix, error) {
	if m.isExactlySymmetric() {
		return m, nil
	}
	if err := m.findAsymmetry(); err != nil {
		return nil, err
	}
	halves := m.Map(func(i, j int, value float64) float64 {
		if i == j {
			return value
		}
		return value / 2
	})
	return Builder{Rows: m.rows, Cols: m.cols, Mirror: true}.Build(context.Background(), halves.ToTriplets())
}

// AreMirrored reports whether each nonzero triplet off the diagonal has its own
// mirrored triplet of exactly the same value. It compares sums of 64-bit hashes,
// in one pass and without sorting.
func AreMirrored(parts ...Triplets) bool {
	return !slices.ContainsFunc(parts, func(part Triplets) bool { return part.checkLengths() != nil }) &&
		parallel.Sum(len(parts), 1, func(partIndex, _ int) (sum int) {
			part := &parts[partIndex]
			for index, i := range part.Rows {
				sum += hashEntry(i, part.Cols[index], part.Value(index))
			}
			return sum
		}) == 0
}

func (m *Matrix) isExactlySymmetric() bool {
	return m.CheckSquare() == nil && parallel.Sum(m.rows, m.Grain(), func(lo, hi int) (sum int) {
		for i := lo; i < hi; i++ {
			columns, values := m.GetRow(i)
			for index, j := range columns {
				sum += hashEntry(int32(i), j, values.At(index))
			}
		}
		return sum
	}) == 0
}

// hashEntry is antisymmetric in i and j, and 0 for a zero value.
func hashEntry(i, j int32, value float64) int {
	if value == 0 {
		return 0
	}
	hash := int(random.Stream(math.Float64bits(value) + uint64(min(i, j))*rowMultiplier).Bits(int(max(i, j))))
	return hash * int((j-i)>>31-(i-j)>>31)
}

// findAsymmetry compares each entry with its mirrored entry, and returns the first mismatch.
func (m *Matrix) findAsymmetry() error {
	if err := m.CheckSquare(); err != nil {
		return err
	}
	sorted := m
	for i := range m.rows {
		if columns, _ := m.GetRow(i); !slices.IsSorted(columns) {
			sorted = m.Transpose().Transpose()
			break
		}
	}
	getDiagonalRoot := func(i int) float64 { return math.Sqrt(math.Abs(sorted.searchEntry(i, i))) }
	return cmp.Or(parallel.Map(m.rows, m.Grain(), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			columns, values := sorted.GetRow(i)
			for index, column := range columns {
				j, value := int(column), values.At(index)
				mirrored := sorted.searchEntry(j, i)
				if i != j && !IsEqualUpToRounding(value, mirrored) &&
					!(math.Abs(value-mirrored) <= cancellationTolerance*getDiagonalRoot(i)*getDiagonalRoot(j)) {
					return &AsymmetryError{i, j, value, mirrored}
				}
			}
		}
		return nil
	})...)
}

// searchEntry is At for a matrix whose rows have ascending columns.
func (m *Matrix) searchEntry(i, j int) float64 {
	columns, values := m.GetRow(i)
	if index, found := slices.BinarySearch(columns, int32(j)); found {
		return values.At(index)
	}
	return 0
}
