// Package validate has the argument checks that the public packages share.
package validate

import (
	"fmt"
	"math"
	"reflect"

	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	indexGrain = 1 << 16
	// maxUnusedLabels keeps a wrong label count from allocating gigabytes, but allows
	// a few items to have the labels of a larger set.
	maxUnusedLabels = 1 << 22
)

// AreIndices reports whether every index lies in [0, limit).
func AreIndices(indices []int32, limit int) bool {
	last := int32(min(max(limit, 0)-1, math.MaxInt32))
	if len(indices) <= indexGrain {
		return areAtMost(indices, last)
	}
	return parallel.Sum(len(indices), indexGrain, func(lo, hi int) int {
		if areAtMost(indices[lo:hi], last) {
			return 0
		}
		return 1
	}) == 0
}

// areAtMost accumulates sign bits, which is cheaper than a branch for each index.
func areAtMost(indices []int32, last int32) bool {
	signs := int32(0)
	for ; len(indices) >= 4; indices = indices[4:] {
		a, b, c, d := indices[0], indices[1], indices[2], indices[3]
		signs |= a | b | c | d | (last - a) | (last - b) | (last - c) | (last - d)
	}
	for _, index := range indices {
		signs |= index | (last - index)
	}
	return signs >= 0
}

// AreLabels reports whether every label lies in [0, count), and an array of count
// entries is not out of proportion to labels.
func AreLabels(labels []int32, count int) bool {
	return count >= 0 && count <= len(labels)+maxUnusedLabels && AreIndices(labels, count)
}

// CheckOperands reports whether dst has dstLength entries and x has xLength. If not,
// it fills dst with NaN, which is how an operator without an error result fails.
func CheckOperands(dst []float64, dstLength int, x []float64, xLength int) bool {
	if len(dst) == dstLength && len(x) == xLength {
		return true
	}
	FillNaN(dst)
	return false
}

// FillNaN sets every entry of dst to NaN.
func FillNaN(dst []float64) {
	for i := range dst {
		dst[i] = math.NaN()
	}
}

// IsNil reports whether an interface value is nil or holds a nil pointer.
func IsNil[Interface any](value Interface) bool {
	reflected := reflect.ValueOf(value)
	return !reflected.IsValid() || reflected.Kind() == reflect.Pointer && reflected.IsNil()
}

// CheckNonNegative returns an error that names the parameter unless value is finite and >= 0.
func CheckNonNegative(name string, value float64) error {
	if value >= 0 && value <= math.MaxFloat64 {
		return nil
	}
	return fmt.Errorf("%s must be finite and >= 0, got %v", name, value)
}
