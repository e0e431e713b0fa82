package blocks

import (
	"context"
	"fmt"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/canny"
	"github.com/smoothcut/smoothcut/matching"
)

// ComputeSquareAggregates partitions the rows along a full transversal t: two rows
// are in one aggregate if their entries of t have the same row cluster and the same
// column cluster. With the columns of those entries, an aggregate is a square submatrix.
func (b *Structure) ComputeSquareAggregates(t matching.Transversal) (graph.Partition, error) {
	if t.Size != len(b.Rows.Labels) || t.Size != len(b.Cols.Labels) {
		return graph.Partition{}, fmt.Errorf("the transversal of a %d × %d matrix must be full, got Size = %d", len(b.Rows.Labels), len(b.Cols.Labels), t.Size)
	}
	return b.Rows.IntersectWith(graph.Partition{Labels: t.ColOf, K: t.Size}.ComposeWith(b.Cols)), nil
}

// ComputeSquareBlocks merges the square aggregates while Q_r + Q_c increases, and
// returns the block of each row.
func (b *Structure) ComputeSquareBlocks(ctx context.Context, t matching.Transversal) (graph.Partition, error) {
	aggregates, err := b.ComputeSquareAggregates(t)
	if err != nil {
		return aggregates, err
	}
	// The row similarity of [0 P; Pᵀ 0] is diag(P·Pᵀ, Pᵀ·P), and contraction adds the two.
	rowsAndCols := graph.Partition{Labels: append(graph.Singletons(t.Size).Labels, t.RowOf...), K: t.Size}.ComposeWith(aggregates)
	contracted, err := rowSimilarity{b.Scaled.Bipartite()}.contractGraph(rowsAndCols)
	if err != nil {
		return aggregates, err
	}
	merged, err := canny.MergeAggregates(ctx, contracted, 1, 0)
	if err != nil {
		return aggregates, err
	}
	return aggregates.ComposeWith(merged), nil
}
