package dense

import (
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// A tile of the product has tileRows rows. It takes tileDepth rows of the right
// operand at a time, which stay in the first-level cache.
const tileRows, tileDepth = 128, 128

// minParallelWork is the number of multiplications that is worth handing to a thread.
const minParallelWork = 1 << 16

// Multiply returns a·b. Unlike gonum's product, it uses the SIMD kernels.
func Multiply(a, b mat.Matrix) *mat.Dense {
	rows, depth := a.Dims()
	_, cols := b.Dims()
	left := mat.NewDense(roundUp(rows, kernel.SliceRows), depth, nil)
	left.Copy(a)
	right := splitIntoPanels(b)
	product, tileCount := mat.NewDense(rows, cols, nil), parallel.Chunks(rows, tileRows)*len(right)
	parallel.For(tileCount, 1+minParallelWork/(min(rows, tileRows)*depth*kernel.Lanes), func(_, lo, hi int) {
		var storage [tileRows * kernel.Lanes]float64
		for tile := lo; tile < hi; tile++ {
			top, panel := tile/len(right)*tileRows, tile%len(right)
			height := min(tileRows, rows-top)
			sums := storage[:roundUp(height, kernel.SliceRows)*kernel.Lanes]
			clear(sums)
			for k := 0; k < depth; k += tileDepth {
				kernel.PanelProduct(sums, left.RawMatrix().Data[top*depth+k:], depth, 1, right[panel][k*kernel.Lanes:min(k+tileDepth, depth)*kernel.Lanes])
			}
			for i := range height {
				copy(product.RawRowView(top + i)[panel*kernel.Lanes:], sums[i*kernel.Lanes:][:kernel.Lanes])
			}
		}
	})
	return product
}

// splitIntoPanels copies the columns of m into panels, the last of which is padded with zeros.
func splitIntoPanels(m mat.Matrix) (panels [][]float64) {
	source, isDense := m.(*mat.Dense)
	if !isDense {
		source = mat.DenseCopyOf(m)
	}
	rows, cols := source.Dims()
	for left := 0; left < cols; left += kernel.Lanes {
		panel := make([]float64, rows*kernel.Lanes)
		for i := range rows {
			copy(panel[i*kernel.Lanes:][:kernel.Lanes], source.RawRowView(i)[left:])
		}
		panels = append(panels, panel)
	}
	return panels
}

func roundUp(n, multiple int) int { return parallel.Chunks(n, multiple) * multiple }
