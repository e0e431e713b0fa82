package blockamg

import (
	"context"
	"errors"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/dense"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// centredSweeps smooth away the jumps that subtracting cluster means leaves.
	centredSweeps = 4
	// damping makes a Jacobi sweep shrink the rough half of the spectrum threefold.
	damping = 2.0 / 3
)

// SmoothOrthogonal returns up to count of the smoothest vectors that it can make
// from x, and that have the mean 0, weighted by degree, on every cluster of p.
// It leaves x as it is, and returns no vector if x is constant on the clusters.
func (op *Operator) SmoothOrthogonal(ctx context.Context, x *sparse.Block, p graph.Partition, count int) (*sparse.Block, error) {
	degrees := op.g.Degrees()
	volumeFractions, volumes := memory.Make[float32](x.Rows), p.SumByCluster(degrees)
	for v, c := range p.Labels {
		volumeFractions[v] = float32(degrees[v] / volumes[c])
	}
	y, means := sparse.NewBlock(x.Rows, x.Cols), sparse.NewBlock(p.K, x.Cols)
	center := func(from *sparse.Block) {
		clear(means.Data)
		kernel.AddRows(means.Data, from.Data, from.Stride, p.Labels, volumeFractions)
		parallel.For(x.Rows, sparse.BlockGrain, func(_, lo, hi int) {
			for v := lo; v < hi; v++ {
				row, mean, centred := from.Row(v), means.Row(int(p.Labels[v])), y.Row(v)
				for j := range row {
					centred[j] = row[j] - mean[j]
				}
			}
		})
	}
	center(x)
	swept, noMean := op.scratch(x.Cols), make([]float32, x.Stride)
	for range centredSweeps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		op.step(ctx, swept, y, noMean, damping, 1-damping, 0)
		center(swept)
	}
	ritz, err := op.RayleighRitz(ctx, Ritz{}, y, count)
	if errors.Is(err, dense.ErrBreakdown) { // the span is empty
		return sparse.NewBlock(x.Rows, 0), nil
	}
	return ritz.Vectors, err
}
