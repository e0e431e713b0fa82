package solve

import (
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// triangleStep is how many columns of a dense triangle go to the kernel at once.
const triangleStep = 4

// LU is the factorization of a sparse matrix into triangular factors, with its
// columns in a fill-reducing order. As a Preconditioner it solves exactly.
type LU struct {
	// colAt and rowAt have the column and the pivot row of each step.
	colAt, rowAt []int32
	supernodes   []supernode
	// Column j of U, above its supernode, is segments[segmentsOf[j]:segmentsOf[j+1]].
	segmentsOf []int
	segments   []segment
	upper      []float64 // the segments' values, one after the other

	byRow, byStep, dense []float64 // scratch
}

// supernode is a run of columns of L with one pattern, stored as a dense
// column-major matrix. Its first rows are its pivot rows, and hold both L and U.
type supernode struct {
	first, width int
	rows         []int32
	values       []float64
}

// segment is a dense run in a column of U: the steps from start up to end.
type segment struct{ start, end int32 }

// SingularError says that elimination found a column without a usable pivot.
type SingularError struct {
	Column int // from 0
}

func (e *SingularError) Error() string {
	return fmt.Sprintf("singular to working precision (column %d depends on others)", e.Column+1)
}

// Nonzeros returns the number of entries stored for both factors.
func (f *LU) Nonzeros() int {
	count := len(f.upper)
	for _, s := range f.supernodes {
		count += len(s.values)
	}
	return count
}

// Size returns the number of rows.
func (f *LU) Size() int { return len(f.colAt) }

// Apply sets dst to A⁻¹r. The two may be the same slice.
func (f *LU) Apply(dst, r []float64) {
	if !validate.CheckOperands(dst, f.Size(), r, f.Size()) {
		return
	}
	copy(f.byRow, r)
	y := f.byStep
	for i := range f.supernodes {
		s := &f.supernodes[i]
		s.forward(f.byRow, 0, f.dense)
	}
	for step, i := range f.rowAt {
		y[step] = f.byRow[i]
	}
	upper := f.upper
	for i := range slices.Backward(f.supernodes) {
		s := &f.supernodes[i]
		s.backward(y[s.first:][:s.width])
		for j := s.first + s.width - 1; j >= s.first; j-- {
			solved := y[j]
			for _, run := range slices.Backward(f.segments[f.segmentsOf[j]:f.segmentsOf[j+1]]) {
				target := y[run.start:run.end]
				values := upper[len(upper)-len(target):]
				for at, u := range values {
					target[at] -= u * solved
				}
				upper = upper[:len(upper)-len(target)]
			}
			dst[f.colAt[j]] = solved
		}
	}
}

// forward eliminates from x with the supernode's columns of L, starting at the
// given one.
func (s *supernode) forward(x []float64, from int, scratch []float64) {
	height := len(s.rows)
	if from == s.width-1 {
		pivot, column := x[s.rows[from]], s.values[from*height+s.width:]
		for at, i := range s.rows[s.width:] {
			x[i] -= column[at] * pivot
		}
		return
	}
	y := scratch[:height]
	for at := from; at < height; at++ {
		y[at] = x[s.rows[at]]
	}
	for lo := from; lo < s.width; lo += triangleStep {
		hi := min(lo+triangleStep, s.width)
		for j := lo; j < hi; j++ {
			for i := j + 1; i < hi; i++ {
				y[i] -= s.values[j*height+i] * y[j]
			}
		}
		kernel.SubtractColumns(y[hi:], s.values[lo*height+hi:], height, y[lo:hi])
	}
	for at := from; at < height; at++ {
		x[s.rows[at]] = y[at]
	}
}

// backward solves with the supernode's triangle of U, in place.
func (s *supernode) backward(y []float64) {
	height := len(s.rows)
	for hi := s.width; hi > 0; hi -= triangleStep {
		lo := max(0, hi-triangleStep)
		for j := hi - 1; j >= lo; j-- {
			y[j] /= s.values[j*height+j]
			for i := lo; i < j; i++ {
				y[i] -= s.values[j*height+i] * y[j]
			}
		}
		if lo > 0 {
			kernel.SubtractColumns(y[:lo], s.values[lo*height:], height, y[lo:hi])
		}
	}
}
