package kernel

import "slices"

// tileRows is how many rows the dense kernels take at a time, so that their
// repeated passes stay in the first-level cache.
const tileRows = 64

// Gram adds Xᵀ·diag(weights)·Y to dst, a row-major xStride × yStride matrix.
// If the product is known to be symmetric, it skips the panels below the diagonal.
func Gram(dst, x []float32, xStride int, y []float32, yStride int, weights []float32, symmetric bool) {
	panel := gramGo
	if useSIMD {
		panel = gramSIMD
	}
	for lo := 0; lo < len(weights); lo += tileRows {
		tile := weights[lo:min(lo+tileRows, len(weights))]
		for i := 0; i < xStride; i += Lanes {
			for j := 0; j < yStride; j += Lanes {
				if j >= i || !symmetric {
					panel(dst[i*yStride+j:], x[lo*xStride+i:], xStride, y[lo*yStride+j:], yStride, tile)
				}
			}
		}
	}
}

func gramGo(dst, x []float32, xStride int, y []float32, yStride int, weights []float32) {
	for row, w := range weights {
		for i, xi := range panelAt(x, row*xStride) {
			addScaled(panelAt(dst, i*yStride), w*xi, panelAt(y, row*yStride))
		}
	}
}

// AddProduct adds X·C to dst, where C is a small row-major matrix with dst's
// stride. The columns of X beyond the rows of C are left out.
func AddProduct(dst []float32, stride int, x []float32, xStride int, c []float32) {
	panel := addProductGo
	if useSIMD {
		panel = addProductSIMD
	}
	rows, inner := len(dst)/stride, len(c)/stride
	for lo := 0; lo < rows && inner > 0; lo += tileRows {
		for j := 0; j < stride; j += Lanes {
			panel(dst[lo*stride+j:], stride, x[lo*xStride:], xStride, c[j:], min(tileRows, rows-lo), inner)
		}
	}
}

func addProductGo(dst []float32, stride int, x []float32, xStride int, c []float32, rows, inner int) {
	for row := range rows {
		for k := range inner {
			addScaled(panelAt(dst, row*stride), x[row*xStride+k], panelAt(c, k*stride))
		}
	}
}

// SquaredNorms sets dst to the squared length of the first width columns of
// each row. The width is a multiple of Lanes.
func SquaredNorms(dst, x []float32, stride, width int) {
	if useSIMD {
		squaredNormsSIMD(dst, x, stride, width)
		return
	}
	for row := range dst {
		dst[row] = 0
		for _, v := range x[row*stride:][:width] {
			dst[row] += v * v
		}
	}
}

// AddRows adds weights[i] times row i of x to row labels[i] of dst.
func AddRows(dst, x []float32, stride int, labels []int32, weights []float32) {
	if useSIMD {
		addRowsSIMD(dst, x, stride, labels, weights[:len(labels)])
		return
	}
	for row, c := range labels {
		for j := 0; j < stride; j += Lanes {
			addScaled(panelAt(dst, int(c)*stride+j), weights[row], panelAt(x, row*stride+j))
		}
	}
}

// ArgMax finds, for each row of scores, the first column with the largest
// score + bias, and that sum. With the products ⟨x, c⟩ as scores and −|c|²/2 as
// bias, it finds each point's nearest centre. The bias is as long as a row.
func ArgMax(columns []int32, sums, scores, bias []float32) {
	if useSIMD {
		argMaxSIMD(columns, sums[:len(columns)], scores, bias)
		return
	}
	biased := make([]float32, len(bias))
	for row := range columns {
		for j, b := range bias {
			biased[j] = scores[row*len(bias)+j] + b
		}
		sums[row] = slices.Max(biased)
		columns[row] = int32(max(0, slices.Index(biased, sums[row])))
	}
}
