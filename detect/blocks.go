package detect

import (
	"context"

	"github.com/smoothcut/smoothcut/internal/blocks"
	"github.com/smoothcut/smoothcut/sparse"
)

// BlockOptions configure Blocks: the Embedding with its Stages and Tau, the number of
// Vectors in a round (0 means 8), the Seed and a Progress callback. The zero value uses
// the block bootstrap.
type BlockOptions = blocks.Options

// BlockStructure is the block structure of a matrix: its clusters Rows and Cols, their
// modularities, the permutations RowOrder and ColOrder, and the scaling.
type BlockStructure = blocks.Structure

// Blocks finds the row and column clusters of any sparse matrix by the method of
// Duff, Knight, le Gorrec, Mouysset and Ruiz.
func Blocks(ctx context.Context, a *sparse.Matrix, opts BlockOptions) (*BlockStructure, error) {
	return blocks.Find(ctx, a, opts)
}
