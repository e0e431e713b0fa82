// Package panel has the dense float64 algebra of the solvers, on all cores. A
// panel is Width vectors side by side, row-major, in one slice.
package panel

import (
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// Width is the number of vectors in a panel.
const Width = kernel.Lanes

// grain is the number of values in a chunk of a parallel loop.
const grain = 1 << 13

// Scalars has a number for each vector of a panel. For a single vector all are
// the same, so that one piece of code serves both.
type Scalars = [Width]float64

// All returns Scalars that all have the given value.
func All(value float64) (s Scalars) {
	for lane := range s {
		s[lane] = value
	}
	return s
}

// Dots returns the inner products of the vectors of x with those of y. The width
// is Width for panels and 1 for single vectors.
func Dots(x, y []float64, width int) (sums Scalars) {
	if len(x) <= grain {
		sums = kernel.LaneDots(x, y)
	} else {
		for _, part := range parallel.Map(len(x), grain, func(_, lo, hi int) Scalars { return kernel.LaneDots(x[lo:hi], y[lo:hi]) }) {
			for lane := range sums {
				sums[lane] += part[lane]
			}
		}
	}
	if width == 1 {
		return All(Total(sums))
	}
	return sums
}

// Total returns the sum of the scalars.
func Total(s Scalars) (sum float64) {
	for _, v := range s {
		sum += v
	}
	return sum
}

// Dot returns the inner product of two single vectors.
func Dot(x, y []float64) float64 { return Dots(x, y, 1)[0] }

// Combine sets dst = alpha·x + beta·y, vector by vector. Either may be dst.
func Combine(dst []float64, alpha Scalars, x []float64, beta Scalars, y []float64) {
	parallel.For(len(dst), grain, func(_, lo, hi int) { kernel.LaneCombine(dst[lo:hi], &alpha, x[lo:hi], &beta, y[lo:hi]) })
}

// Copy sets dst = x.
func Copy(dst, x []float64) {
	parallel.For(len(dst), grain, func(_, lo, hi int) { copy(dst[lo:hi], x[lo:hi]) })
}

// Clear sets dst = 0.
func Clear(dst []float64) {
	parallel.For(len(dst), grain, func(_, lo, hi int) { clear(dst[lo:hi]) })
}

// Narrow sets the narrow panel dst, of half the length, to factor·x in float32.
// A sparse product with it moves half the memory.
func Narrow(dst []float64, factor float64, x []float64) { convert(kernel.Singles(dst), factor, x) }

// Widen sets the panel dst to the narrow panel x.
func Widen(dst, x []float64) { convert(dst, 1, kernel.Singles(x)) }

func convert[To, From float32 | float64](dst []To, factor From, x []From) {
	parallel.For(len(dst), grain, func(_, lo, hi int) {
		out := dst[lo:hi]
		for i, v := range x[lo:hi] {
			out[i] = To(factor * v)
		}
	})
}
