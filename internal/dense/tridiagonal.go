package dense

import (
	"context"

	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// reflectorBlockSize is the number of reflectors that are applied in one pass over a panel.
const reflectorBlockSize = 2 * kernel.SliceRows

// tridiagonal is T = QᵀAQ, where Q is a product of Householder reflectors I − τvvᵀ.
type tridiagonal struct {
	n, stride             int
	diagonal, offDiagonal []float64
	// reflectors has v in each row, padded with zeros to stride rows and columns.
	reflectors, taus []float64
}

// reduceToTridiagonal reduces scale·A, of which a holds the upper triangle. It stops early
// if the context ends.
func reduceToTridiagonal(ctx context.Context, a *mat.Dense, scale float64) *tridiagonal {
	n, _ := a.Dims()
	stride := roundUp(n, reflectorBlockSize)
	t := &tridiagonal{n: n, stride: stride, diagonal: make([]float64, n), offDiagonal: make([]float64, n),
		reflectors: make([]float64, stride*stride), taus: make([]float64, stride)}
	rows := t.reflectors
	for i := range n {
		for j, entry := range a.RawRowView(i)[i:] {
			rows[i*stride+i+j], rows[(i+j)*stride+i] = scale*entry, scale*entry
		}
	}
	// The update A − vwᵀ − wvᵀ is deferred to the next step, so that one pass over a row
	// serves both it and the next product.
	update, product := make([]float64, 2*stride), make([]float64, n)
	w, v := update[:n], update[stride:][:n]
	updateRow := func(i, firstColumn int) {
		kernel.SubtractColumns(rows[i*stride:][firstColumn:n], update[firstColumn:], stride, []float64{v[i], w[i]})
	}
	for j := 0; j < n && ctx.Err() == nil; j++ {
		updateRow(j, j)
		row, next := rows[j*stride:][:n], j+1
		t.diagonal[j] = row[j]
		clear(row[:next])
		if next == n {
			break
		}
		t.offDiagonal[j], t.taus[j] = gonum.Implementation{}.Dlarfg(n-next, row[next], row[next+1:], 1)
		row[next] = 1
		parallel.For(n-next, roundUp(minParallelWork/(3*(n-next))+1, kernel.SliceRows), func(_, lo, hi int) {
			for top := next + lo; top < next+hi; top += kernel.SliceRows {
				bottom := min(top+kernel.SliceRows, next+hi)
				for i := top; i < bottom; i++ {
					updateRow(i, next)
				}
				kernel.DotColumns(product[top:bottom], rows[top*stride+next:], stride, row[next:])
			}
		})
		var energy [1]float64
		kernel.DotColumns(energy[:], product[next:], 0, row[next:])
		for i := next; i < n; i++ {
			v[i], w[i] = row[i], t.taus[j]*(product[i]-t.taus[j]/2*energy[0]*row[i])
		}
	}
	return t
}

// accumulateReflectors returns the columns of Qᵀ as panels. It stops early if the context ends.
func (t *tridiagonal) accumulateReflectors(ctx context.Context) [][]float64 {
	// overlaps has each reflector's inner products with the earlier ones of its block.
	overlaps := make([][reflectorBlockSize]float64, t.stride)
	for j := range t.n {
		first := j - j%reflectorBlockSize
		kernel.DotColumns(overlaps[j][:j-first], t.reflectors[first*t.stride:], t.stride, t.reflectors[j*t.stride:][:t.n])
	}
	panels := make([][]float64, parallel.Chunks(t.n, kernel.Lanes))
	parallel.For(len(panels), 1+minParallelWork/(t.n*t.n*kernel.Lanes), func(_, lo, hi int) {
		for index := lo; index < hi; index++ {
			panel := make([]float64, t.stride*kernel.Lanes)
			for lane := range min(kernel.Lanes, t.n-index*kernel.Lanes) {
				panel[(index*kernel.Lanes+lane)*kernel.Lanes+lane] = 1
			}
			for first := 0; first < t.n && ctx.Err() == nil; first += reflectorBlockSize {
				t.applyReflectorBlock(panel, first, overlaps[first:])
			}
			panels[index] = panel
		}
	})
	return panels
}

// applyReflectorBlock applies the block of reflectors from first on to the panel, in their order.
func (t *tridiagonal) applyReflectorBlock(panel []float64, first int, overlaps [][reflectorBlockSize]float64) {
	var coefficients [reflectorBlockSize * kernel.Lanes]float64
	block, rows := t.reflectors[first*t.stride+first:], panel[first*kernel.Lanes:]
	kernel.PanelProduct(coefficients[:], block, t.stride, 1, rows)
	for j := range reflectorBlockSize {
		current := (*[kernel.Lanes]float64)(coefficients[j*kernel.Lanes:])
		for i, overlap := range overlaps[j][:j] {
			for lane, earlier := range (*[kernel.Lanes]float64)(coefficients[i*kernel.Lanes:]) {
				current[lane] += overlap * earlier
			}
		}
		for lane := range current {
			current[lane] *= -t.taus[first+j]
		}
	}
	kernel.PanelProduct(rows, block, 1, t.stride, coefficients[:])
}
