package embed

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// Coordinates returns a view of the vectors at their full precision, with a row
// for each vertex.
func (e *Embedding) Coordinates() mat.Matrix {
	if e.Vectors == nil {
		return &mat.Dense{}
	}
	if e.Exact != nil {
		return e.Exact
	}
	return blockView{e.Vectors}
}

// signPivotRatio, of a vector's largest magnitude, is what the entry that fixes its sign must
// reach. The largest alone would leave the sign to rounding on a symmetric graph.
const signPivotRatio = 0.9

// fixSigns makes each vector positive at the first vertex where it is about at its largest.
func (e *Embedding) fixSigns() {
	thresholds, signs := make([]float32, e.Dim()), make([]float32, e.Dim())
	for v := range e.Vectors.Rows {
		for j, x := range e.Vectors.Row(v) {
			if magnitude := signPivotRatio * float32(math.Abs(float64(x))); magnitude > thresholds[j] {
				thresholds[j] = magnitude
			}
		}
	}
	for j, threshold := range thresholds {
		v := 0
		for math.Abs(float64(e.Vectors.Row(v)[j])) < float64(threshold) {
			v++
		}
		signs[j] = float32(math.Copysign(1, float64(e.Vectors.Row(v)[j])))
	}
	parallel.For(e.Vectors.Rows, sparse.BlockGrain, func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			// Adding 0 turns −0 into 0.
			for j, sign := range signs {
				e.Vectors.Row(v)[j] = sign*e.Vectors.Row(v)[j] + 0
			}
			for j := 0; e.Exact != nil && j < len(signs); j++ {
				e.Exact.RawRowView(v)[j] = float64(signs[j])*e.Exact.RawRowView(v)[j] + 0
			}
		}
	})
}

type blockView struct{ block *sparse.Block }

func (b blockView) Dims() (rows, cols int) { return b.block.Rows, b.block.Cols }

func (b blockView) At(i, j int) float64 { return float64(b.block.Row(i)[j]) }

func (b blockView) T() mat.Matrix { return mat.Transpose{Matrix: b} }
