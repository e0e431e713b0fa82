package blocks

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/sparse"
	"github.com/smoothcut/smoothcut/sparse/balance"
)

// scaleMatrix balances the block a. A square one becomes doubly stochastic. Any other may
// have no scaling to equal sums, but always has one to sums proportional to the entry counts.
func (b *diagonalBlock) scaleMatrix(ctx context.Context, a *sparse.Matrix) (err error) {
	var opts balance.Options
	if rows, cols := a.Dims(); rows == cols {
		b.isSymmetric = a.Map(func(_, _ int, value float64) float64 { return math.Abs(value) }).IsSymmetric()
	} else {
		pattern, weightPerEntry := a.WithValues(nil), float64(b.rank)/float64(a.Nonzeros())
		opts.RowSums, opts.ColSums = pattern.RowSums(), pattern.ColumnSums()
		floats.Scale(weightPerEntry, opts.RowSums)
		floats.Scale(weightPerEntry, opts.ColSums)
	}
	if b.isSymmetric {
		b.scaling, err = balance.Symmetric(ctx, a, nil, opts)
	} else {
		b.scaling, err = balance.Matrix(ctx, a, opts)
	}
	if err != nil {
		return fmt.Errorf("scaling: %w", err)
	}
	b.scaled, err = b.scaling.Apply(a)
	return err
}
