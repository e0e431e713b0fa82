package indirect

import (
	"unsafe"

	"github.com/smoothcut/smoothcut/internal/branchless"
)

// SumLabelled returns the sum of the entries of a row whose columns have the given label.
func (r *Rows) SumLabelled(row int, labels []int32, label int32) float64 {
	lo, hi, first := r.Offsets[row], r.Offsets[row+1], unsafe.SliceData(labels)
	if !r.Values.IsStored() {
		count := 0
		for _, j := range r.Columns[lo:hi] {
			count += branchless.One(*GetElement(first, j) == label)
		}
		return float64(count)
	}
	sum, values := 0.0, r.Values
	for index, j := range r.Columns[lo:hi] {
		sum += branchless.ZeroUnless(*GetElement(first, j) == label, values.At(lo+index))
	}
	return sum
}
