// Package blocks finds the row and column clusters of a sparse matrix, by the method
// of Duff, Knight, le Gorrec, Mouysset and Ruiz.
package blocks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/canny"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
)

// Options configure Find. The zero value uses the block bootstrap.
type Options struct {
	Embedding embed.Method
	// Vectors is the number of vectors read in a round; 0 means 8.
	Vectors int
	// Stages and Tau are those of embed.Options.
	Stages int
	Tau    *float64
	Seed   uint64
	// Progress is called when a phase begins, with the approximate fraction of the
	// work that is complete.
	Progress func(phase string, done float64)
}

// Structure is the block structure of a matrix A.
type Structure struct {
	// Rows and Cols are the row and column clusters, numbered in the order in
	// which RowOrder and ColOrder list them.
	Rows, Cols graph.Partition
	// RowModularity is Q_r, the modularity of Rows on P·Pᵀ, and ColModularity is
	// Q_c, that of Cols on Pᵀ·P. They are NaN for a matrix of zeros.
	RowModularity, ColModularity float64
	// RowOrder and ColOrder are the permutations: A.Select(RowOrder, ColOrder) is
	// block upper triangular, with the clusters side by side in each block.
	RowOrder, ColOrder []int32
	// Scaled is P: the diagonal blocks of diag(RowScale)·|A|·diag(ColScale), in A's
	// own order. Each square block is doubly stochastic.
	Scaled             *sparse.Matrix
	RowScale, ColScale []float64
	// ScalingError is the largest relative error in a row or column sum of P.
	ScalingError  float64
	Decomposition *matching.Decomposition
	// Dominant is the number of dominant entries excluded from the search.
	Dominant int
	// RowTrace and ColTrace record the search in the largest block. They have
	// the same number of rounds.
	RowTrace, ColTrace canny.Trace
	Notes              []string
}

// Find returns the row and column clusters of any sparse matrix. Each diagonal block
// of its Dulmage-Mendelsohn decomposition gets the clusters that it would get alone.
func Find(ctx context.Context, a *sparse.Matrix, opts Options) (*Structure, error) {
	if err := validateInput(a, opts); err != nil {
		return nil, err
	}
	opts.Vectors = cmp.Or(opts.Vectors, canny.DefaultVectorCount)
	if opts.Progress == nil {
		opts.Progress = ignoreProgress
	}
	a = a.Filter(func(_, _ int, value float64) bool { return value != 0 })
	d, err := matching.DulmageMendelsohn(ctx, a)
	if err != nil {
		return nil, err
	}
	notes := slices.Concat(describeTriangle(a, d), describeSigns(a), describeMissingSupport(d))
	if d.Outside > 0 {
		a = a.Filter(func(i, j int, _ float64) bool { return d.RowBlock[i] == d.ColBlock[j] })
	}
	split := newBlockSplit(a, d)
	results, err := split.clusterBlocks(ctx, opts)
	if err != nil {
		return nil, err
	}
	s, err := split.joinBlocks(results)
	if err != nil {
		return nil, err
	}
	s.Decomposition, s.Notes = d, append(notes, s.Notes...)
	return s, nil
}

func ignoreProgress(string, float64) {}

func validateInput(a *sparse.Matrix, opts Options) error {
	if err := a.CheckFinite(); err != nil {
		return err
	}
	rows, cols := a.Dims()
	switch {
	case rows+cols > sparse.MaxDim:
		return fmt.Errorf("rows + columns must be <= %d, got %d + %d", sparse.MaxDim, rows, cols)
	case !slices.Contains(embed.Methods(), opts.Embedding):
		return fmt.Errorf("BlockOptions.Embedding must be one of %v, got %v", embed.Methods(), opts.Embedding)
	case opts.Vectors < 0 || opts.Vectors > embed.MaxDim:
		return fmt.Errorf("BlockOptions.Vectors must be from 0 to %d, got %d", embed.MaxDim, opts.Vectors)
	}
	return opts.getEmbedOptions().Validate()
}

func (o Options) getEmbedOptions() embed.Options {
	return canny.AdaptEmbedOptions(embed.Options{Method: o.Embedding, Stages: o.Stages, Tau: o.Tau, Seed: o.Seed}, o.Vectors)
}
