// Package precond builds the block Jacobi preconditioners of Duff, Knight,
// le Gorrec, Mouysset and Ruiz, section 8.1, for use with [solve.GMRES].
//
// All three move the maximum-product transversal to the diagonal, and solve
// exactly with square blocks along it. They differ in how they pick the blocks.
package precond

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/bisect"
	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

// DefaultBlocks is the paper's number of blocks for V1 and ZS.
const DefaultBlocks = 8

// Method names a way to pick the blocks.
type Method int

const (
	// ZS cuts the scaled matrix into blocks of equal size with little weight
	// between them, after Zhu and Sameh.
	ZS Method = iota
	// V0 cuts the row and column clusters of [detect.Blocks] into square aggregates,
	// and merges those while Q_r + Q_c rises.
	V0
	// V1 deals the same aggregates into blocks as ZS deals rows.
	V1
)

var methodNames = enum.Names[Method]{ZS: "zs", V0: "v0", V1: "v1"}

func (m Method) String() string { return methodNames.Name(m) }

// Options steer New. The zero value is ZS with DefaultBlocks.
type Options struct {
	Method Method
	// Blocks is the most blocks that V1 and ZS make. V0 finds its own number.
	Blocks int
	// Embedding gives V0 and V1 their vectors.
	Embedding embed.Method
	Seed      uint64
}

// Preconditioner is a [solve.Preconditioner] for the matrix as it was given:
// the permutation and the scaling are inside it.
type Preconditioner struct {
	*solve.BlockJacobi
	// Blocks has the block of each row. Its column in Diagonal goes with it.
	Blocks   graph.Partition
	Diagonal *matching.Product
}

// New picks the blocks of a square matrix and factorizes them. A singular block
// gives an error that wraps a [*solve.SingularError].
func New(ctx context.Context, a *sparse.Matrix, opts Options) (*Preconditioner, error) {
	if !methodNames.Has(opts.Method) || opts.Blocks < 0 {
		return nil, fmt.Errorf("there is no preconditioner %v with %d blocks", opts.Method, opts.Blocks)
	}
	opts.Blocks = cmp.Or(opts.Blocks, DefaultBlocks)
	diagonal, err := matching.MaximumProduct(ctx, a)
	if err != nil {
		return nil, err
	}
	blocks, err := pickBlocks(ctx, a, diagonal, opts)
	if err != nil {
		return nil, err
	}
	blocks = blocks.LargestFirst()
	jacobi, err := solve.NewBlockJacobi(ctx, a, diagonal, blocks)
	if singular := (*solve.SingularError)(nil); errors.As(err, &singular) && blocks.K > 1 {
		return nil, fmt.Errorf("%w; the matrix need not be, so other blocks or a whole LU may succeed", err)
	}
	if err != nil {
		return nil, err
	}
	return &Preconditioner{jacobi, blocks, diagonal}, nil
}

func pickBlocks(ctx context.Context, a *sparse.Matrix, diagonal *matching.Product, opts Options) (graph.Partition, error) {
	rows := graph.Singletons(diagonal.Size)
	weights, err := diagonal.Apply(a)
	if err != nil {
		return graph.Partition{}, err
	}
	if opts.Method == ZS || rows.K <= 1 {
		return deal(ctx, weights, rows, opts)
	}
	found, err := detect.Blocks(ctx, a, detect.BlockOptions{Embedding: opts.Embedding, Seed: opts.Seed})
	if err != nil {
		return graph.Partition{}, err
	}
	if opts.Method == V0 {
		return found.ComputeSquareBlocks(ctx, diagonal.Transversal)
	}
	aggregates, err := found.ComputeSquareAggregates(diagonal.Transversal)
	if err != nil {
		return aggregates, err
	}
	// More blocks than the matrix has clusters would cut through them.
	opts.Blocks = min(opts.Blocks, max(2, min(found.Rows.K, found.Cols.K)))
	// The stochastic scaling lacks the entries between Dulmage-Mendelsohn blocks.
	if found.Decomposition.HasTotalSupport() {
		weights = found.Scaled.Select(rows.Labels, diagonal.ColOf)
	}
	return deal(ctx, weights, aggregates, opts)
}

// deal joins aggregates into balanced blocks with little of |M| + |M|ᵀ between them.
func deal(ctx context.Context, m *sparse.Matrix, aggregates graph.Partition, opts Options) (graph.Partition, error) {
	var arcs sparse.Triplets
	for i, piece := range aggregates.Labels {
		columns, values := m.Row(i)
		for at, j := range columns {
			if other := aggregates.Labels[j]; other != piece {
				arcs.Add(int(piece), int(other), math.Abs(values[at]))
			}
		}
	}
	g, err := graph.Build(ctx, aggregates.K, arcs)
	if err != nil {
		return graph.Partition{}, err
	}
	sizes := aggregates.SumByCluster(slices.Repeat([]float64{1}, len(aggregates.Labels)))
	labels, err := bisect.Partition(ctx, g, sizes, opts.Blocks, random.Stream(opts.Seed))
	if err != nil {
		return graph.Partition{}, err
	}
	return aggregates.ComposeWith(graph.NewPartition(labels)), nil
}
