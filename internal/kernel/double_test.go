package kernel

import (
	"math/rand/v2"
	"testing"
)

// uniform64 fills the whole mantissa, so that a kernel that rounds to float32 fails.
func uniform64(n int, lo, hi float64) []float64 {
	rng := rand.New(rand.NewPCG(uint64(n), 1))
	values := make([]float64, n)
	for i := range values {
		values[i] = lo + (hi-lo)*rng.Float64()
	}
	return values
}

func TestSlicedProduct(t *testing.T) {
	const slices, columns = 30, 50
	rng := rand.New(rand.NewPCG(1, 2))
	var s Sliced
	for range slices {
		start, base := len(s.Columns), rng.Int32N(columns)
		for range SliceRows * rng.IntN(5) {
			s.Columns, s.Values = append(s.Columns, rng.Int32N(columns)-base), append(s.Values, rng.Float64())
		}
		s.Slices = append(s.Slices, [3]int32{int32(start), int32(len(s.Columns)), base})
	}
	for _, width := range []int{1, Lanes} {
		compareWithReference(t, func() []float64 {
			n := slices * SliceRows * width
			dst := uniform64(n, 0, 1)
			s.Product(dst, uniform64(columns*width, -1, 1), uniform64(n+1, -1, 1), dst, uniform64(n+2, -1, 1), &Factors{2, 3, -1, 0.5}, width)
			return dst
		})
	}
	compareWithReference(t, func() []float32 {
		narrow := func(rows int) []float64 {
			x := make([]float64, rows*NarrowWidth)
			copy(Singles(x), uniform(rows*Lanes, -1, 1))
			return x
		}
		dst, f := narrow(slices*SliceRows), Factors{2, 0, -1, 0.5}
		copy(f.Lanes(), uniform(Lanes, 1, 3))
		s.Product(dst, narrow(columns), narrow(slices*SliceRows+1), dst, narrow(slices*SliceRows+2), &f, NarrowWidth)
		return Singles(dst)
	})
}

func TestLaneRoutines(t *testing.T) {
	compareWithReference(t, func() []float64 {
		x, y := uniform64(testRows, -1, 1), uniform64(testRows+1, 0, 1)
		sums := LaneDots(x, y)
		LaneCombine(x, &sums, x, (*[Lanes]float64)(y), y)
		return x
	})
}

func TestPanelProduct(t *testing.T) {
	defer func(has bool) { useAVX512 = has }(useAVX512)
	for _, useAVX512 = range []bool{useAVX512, false} {
		compareWithReference(t, func() []float64 {
			tall, small := uniform64(40*Lanes, -1, 1), uniform64(Lanes*Lanes, 0, 1)
			PanelProduct(small, tall, 1, Lanes, uniform64(40*Lanes, 0, 1))
			PanelProduct(tall, uniform64(40*Lanes, -2, 1), Lanes, 1, small)
			return tall
		})
	}
}
