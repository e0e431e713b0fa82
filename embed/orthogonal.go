package embed

import (
	"cmp"
	"context"
	"fmt"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blockamg"
	"github.com/smoothcut/smoothcut/sparse"
)

// Orthogonal returns up to count smooth vectors, the smoothest first, that tell
// nothing of p: each has the mean 0, weighted by degree, on every cluster. So they
// show the structure that p has missed. Eigen computes the eigenvectors under
// that constraint, and the others smooth the vectors they have. The graph is the one that
// e embeds, and must have no isolated vertex. The embedding is only read.
func (e *Embedding) Orthogonal(ctx context.Context, g *graph.Graph, p graph.Partition, count int, seed uint64) (*sparse.Block, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	n := g.Vertices()
	if err := cmp.Or(e.Validate(n), p.Validate(n)); err != nil {
		return nil, err
	}
	if count < 0 || count > MaxDim {
		return nil, fmt.Errorf("embed: count must be from 0 to %d, got %d", MaxDim, count)
	}
	count = min(count, n-p.K)
	switch {
	case count == 0:
		return sparse.NewBlock(n, 0), nil
	case p.K == 1 && e.Method != Paper && count <= e.Dim():
		return e.Vectors.Columns(count), nil
	case e.Method == Eigen:
		pairs, err := amg.Eigenvectors(ctx, g.Rescaled(), e.Tau, p, count, eigenSettings(Options{Tol: e.Tol, Seed: seed}))
		if err != nil {
			return nil, err
		}
		return singlePrecision(pairs.Vectors), nil
	}
	return blockamg.NewOperator(g.Normalized(), e.Tau).SmoothOrthogonal(ctx, e.Vectors, p, count)
}
