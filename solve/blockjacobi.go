package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
)

// BlockJacobi is the preconditioner that solves exactly with the diagonal blocks
// of a matrix, side by side.
type BlockJacobi struct {
	diagonal *matching.Product
	rows     sparse.Groups
	blocks   []jacobiBlock
}

type jacobiBlock struct {
	*LU
	vector []float64
}

// NewBlockJacobi factorizes the diagonal blocks of a. A block has the rows of
// one cluster of p, and the columns that the transversal matches to them; it is
// scaled by the transversal's scaling first.
func NewBlockJacobi(ctx context.Context, a *sparse.Matrix, diagonal *matching.Product, p graph.Partition) (*BlockJacobi, error) {
	return newBlockJacobi(ctx, a, diagonal, p, MaxFill)
}

// NewScaledLU factorizes all of a, after moving its maximum-product transversal to
// the diagonal and scaling that to ±1. With [GMRES] it is a direct solver with
// iterative refinement. Factors of over maxEntries entries give ErrFillLimit; 0
// means MaxFill.
func NewScaledLU(ctx context.Context, a *sparse.Matrix, maxEntries int) (*BlockJacobi, error) {
	diagonal, err := matching.MaximumProduct(ctx, a)
	if err != nil {
		return nil, err
	}
	return newBlockJacobi(ctx, a, diagonal, graph.NewPartition(make([]int32, diagonal.Size)), min(cmp.Or(maxEntries, MaxFill), MaxFill))
}

func newBlockJacobi(ctx context.Context, a *sparse.Matrix, diagonal *matching.Product, p graph.Partition, maxEntries int) (*BlockJacobi, error) {
	scaled, err := diagonal.Apply(a)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(scaled.CheckFinite(), p.Validate(diagonal.Size)); err != nil {
		return nil, err
	}
	j := &BlockJacobi{diagonal: diagonal, rows: p.Groups(), blocks: make([]jacobiBlock, p.K)}
	selectBlock := scaled.Filter(func(_, _ int, value float64) bool { return value != 0 }).NewBlockSelector(p.Labels, p.K)
	plans := make([]luPlan, p.K)
	if err := j.eachBlock(func(c int) (err error) {
		plans[c], err = planLU(ctx, selectBlock(c))
		return err
	}); err != nil {
		return nil, err
	}
	fill := 0
	for _, plan := range plans {
		fill += plan.fill
	}
	if err := checkFill(2*fill, maxEntries); err != nil {
		return nil, err
	}
	if err := j.eachBlock(func(c int) error {
		rows := j.rows.Of(c)
		// Each block may use its share of the limit, which is padded for the small ones.
		f, err := plans[c].factorize(ctx, int(float64(maxEntries)*float64(plans[c].fill)/float64(fill))+maxWidth*len(rows))
		j.blocks[c] = jacobiBlock{f, make([]float64, len(rows))}
		if singular := (*SingularError)(nil); errors.As(err, &singular) {
			singular.Column = int(diagonal.ColOf[rows[singular.Column]])
			if p.K == 1 {
				return fmt.Errorf("the matrix is %w", singular)
			}
			return fmt.Errorf("diagonal block %d of %d, with %d rows, is %w", c+1, p.K, len(rows), singular)
		}
		return err
	}); err != nil {
		return nil, err
	}
	return j, nil
}

// eachBlock runs body on all blocks in parallel, and returns the first's error.
func (j *BlockJacobi) eachBlock(body func(c int) error) error {
	return cmp.Or(parallel.Map(len(j.blocks), 1, func(_, c, _ int) error { return body(c) })...)
}

// Nonzeros returns the number of entries in the factors of all blocks.
func (j *BlockJacobi) Nonzeros() int {
	count := 0
	for _, block := range j.blocks {
		count += block.Nonzeros()
	}
	return count
}

// Size returns the number of rows.
func (j *BlockJacobi) Size() int { return len(j.rows.Order()) }

// Apply solves with every block.
func (j *BlockJacobi) Apply(dst, r []float64) {
	if !validate.CheckOperands(dst, j.Size(), r, j.Size()) {
		return
	}
	parallel.For(len(j.blocks), 1, func(_, c, _ int) {
		block, rows := j.blocks[c], j.rows.Of(c)
		for at, i := range rows {
			block.vector[at] = j.diagonal.RowScale[i] * r[i]
		}
		block.Apply(block.vector, block.vector)
		for at, i := range rows {
			column := j.diagonal.ColOf[i]
			dst[column] = j.diagonal.ColScale[column] * block.vector[at]
		}
	})
}
