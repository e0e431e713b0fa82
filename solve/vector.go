package solve

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// vectorGrain is the chunk of a parallel loop over vectors.
const vectorGrain = 1 << 13

// minNormal is the smallest float64 with full precision.
const minNormal = 0x1p-1022

func dot(x, y []float64) float64 { return panel.Dot(x, y) }

func norm(x []float64) float64 { return math.Sqrt(dot(x, x)) }

// addScaled adds alpha·x to dst.
func addScaled(dst []float64, alpha float64, x []float64) {
	panel.Combine(dst, panel.All(1), dst, panel.All(alpha), x)
}

// computeMaxNorm returns the largest |xᵢ|, or NaN if x has one.
func computeMaxNorm(x []float64) float64 {
	// Non-negative floats, NaN last, have the order of their bit patterns.
	return math.Float64frombits(slices.Max(append(parallel.Map(len(x), vectorGrain, func(_, lo, hi int) (largest uint64) {
		for _, value := range x[lo:hi] {
			largest = max(largest, math.Float64bits(value)&math.MaxInt64)
		}
		return largest
	}), 0)))
}

func fillVector(x []float64, value float64) {
	parallel.For(len(x), vectorGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			x[i] = value
		}
	})
}

// divideVector divides x in place; the reciprocal of divisor could overflow.
func divideVector(x []float64, divisor float64) {
	parallel.For(len(x), vectorGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			x[i] /= divisor
		}
	})
}

// invertPositive sets dst[i] to 1/x[i], or to 0 where x[i] is 0 or subnormal.
func invertPositive(dst, x []float64) {
	parallel.For(len(x), vectorGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if x[i] >= minNormal {
				dst[i] = 1 / x[i]
			} else {
				dst[i] = 0
			}
		}
	})
}
