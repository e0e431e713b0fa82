package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestNearest(t *testing.T) {
	for _, dim := range []int{1, 3, 8} {
		compareWithReference(t, func() (out []float64) {
			size := dim * LeafSize
			leaves := uniform64(9*size, -1, 1)
			s := Nearest{Queries: leaves[:size], Keys: slices.Repeat([]float64{math.MaxFloat64}, 5*LeafSize), IndexMask: 127}
			for leaf := range 9 {
				s.Offer(leaves[leaf*size:][:size], leaf*LeafSize, LeafSize-leaf%2)
			}
			for _, key := range s.Keys {
				out = append(out, key, float64(math.Float64bits(key)&s.IndexMask))
			}
			for low := -3.0; low < 3; low += 0.125 {
				if s.Reaches(slices.Repeat([]float64{low, low + 0.25}, dim)) {
					out = append(out, low)
				}
			}
			return append(out, 99)
		})
	}
}

func TestScreen(t *testing.T) {
	for _, dim := range []int{1, 9, 32} {
		compareWithReference(t, func() (out []float32) {
			size := (dim + 1) * Lanes
			queries, panels := uniform(ScreenRows*dim, -1, 1), uniform(40*size, -1, 1)
			var hits [ScreenRows]uint16
			limits := [ScreenRows]float32(uniform(ScreenRows, -1.5-float32(dim)/6, -1-float32(dim)/8))
			for next := 0; ; next++ {
				found := Screen(&hits, &limits, queries, panels[next*size:], dim)
				if found < 0 {
					return out
				}
				next += found
				for _, lanes := range hits {
					out = append(out, float32(next), float32(lanes&255), float32(lanes>>8))
				}
			}
		})
	}
}

func TestDifference(t *testing.T) {
	for _, dim := range []int{3, 8, 29} {
		x, y := uniform64(dim, -1, 1), uniform64(dim+1, 0, 3)
		compareWithReference(t, func() []float32 {
			dst := make([]float32, dim+1)
			Difference(dst, x, y)
			return dst
		})
		compareWithReference(t, func() []float64 { return []float64{Difference(make([]float32, dim+1), x, y)} })
	}
}
