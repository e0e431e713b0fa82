package panel

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// square is the number of values in the product of two panels.
	square = Width * Width
	// tile is how many values of a panel are worked on at a time, so that a few
	// panels' worth stay in the first-level cache.
	tile = 32 * Width
	// maxParts bounds the partial Gram matrices, which would otherwise grow with
	// the rows.
	maxParts = 64
	// leastPart is the fewest values for which a part is worth its memory and its sum.
	leastPart = 4 * grain
)

// Gram returns [left]ᵀ[right] for two lists of panels.
func Gram(left, right [][]float64) *mat.Dense {
	size := len(left[0])
	chunk := max(leastPart, parallel.Chunks(size, maxParts*tile)*tile)
	parts := parallel.Map(size, chunk, func(_, lo, hi int) []float64 {
		part := make([]float64, len(left)*len(right)*square)
		for ; lo < hi; lo += tile {
			end, out := min(lo+tile, hi), part
			for _, l := range left {
				for _, r := range right {
					kernel.PanelProduct(out[:square], l[lo:end], 1, Width, r[lo:end])
					out = out[square:]
				}
			}
		}
		return part
	})
	sum := parts[0]
	for _, part := range parts[1:] {
		floats.Add(sum, part)
	}
	gram := mat.NewDense(len(left)*Width, len(right)*Width, nil)
	eachSquareRow(gram, sum, func(row, packed []float64) { copy(row, packed) })
	return gram
}

// Multiply sets [dst] = [src]·c, for panels whose rows are whole slices. The
// lists may share panels. It stops early if the context ends.
func Multiply(ctx context.Context, dst, src [][]float64, c *mat.Dense) {
	squares := make([]float64, len(src)*len(dst)*square)
	eachSquareRow(c, squares, func(row, packed []float64) { copy(packed, row) })
	scratch := parallel.Local[[]float64]{New: func() *[]float64 { s := make([]float64, len(dst)*tile); return &s }}
	parallel.For(len(src[0]), grain, func(worker, lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		sums := *scratch.Get(worker)
		for ; lo < hi; lo += tile {
			end, factor := min(lo+tile, hi), squares
			clear(sums)
			for _, s := range src {
				for d := range dst {
					kernel.PanelProduct(sums[d*tile:][:end-lo], s[lo:end], Width, 1, factor[:square])
					factor = factor[square:]
				}
			}
			for d, out := range dst {
				copy(out[lo:end], sums[d*tile:])
			}
		}
	})
}

// eachSquareRow pairs the rows of m's Width × Width squares with their places in
// packed, which holds square after square.
func eachSquareRow(m *mat.Dense, packed []float64, visit func(row, packed []float64)) {
	rows, cols := m.Dims()
	for i := 0; i < rows; i += Width {
		for j := 0; j < cols; j += Width {
			for r := range Width {
				visit(m.RawRowView(i + r)[j:j+Width], packed[:Width])
				packed = packed[Width:]
			}
		}
	}
}
