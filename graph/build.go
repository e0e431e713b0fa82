package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// weightGrain is the chunk of a parallel check of weights.
const weightGrain = 1 << 16

// bytesPerVertex is the memory of a vertex's row offset and degree.
const bytesPerVertex = 16

// FromEdges builds a graph on n vertices. Each triplet is one undirected edge,
// given in either direction. Repeated edges are summed, and a weight of zero is
// no edge. Each vertex's neighbors are in ascending order.
func FromEdges(n int, edges ...sparse.Triplets) (*Graph, error) {
	return Build(context.Background(), n, edges...)
}

// Build is FromEdges that stops when the context ends.
func Build(ctx context.Context, n int, edges ...sparse.Triplets) (*Graph, error) {
	return Builder{Vertices: n}.Build(ctx, edges...)
}

// Builder is [Build] with the choices of [sparse.Builder] that apply to a graph.
type Builder struct {
	Vertices         int
	Pattern, Consume bool
}

// Build makes the graph.
func (b Builder) Build(ctx context.Context, edges ...sparse.Triplets) (*Graph, error) {
	n := b.Vertices
	if n < 0 || n > sparse.MaxDim {
		return nil, fmt.Errorf("%d vertices are outside the limit of %d", n, sparse.MaxDim)
	}
	if err := cmp.Or(parallel.Map(len(edges), 1, func(_, index, _ int) error { return checkWeights(indirect.NewValues(edges[index].Values)) })...); err != nil {
		return nil, err
	}
	if err := memory.Check(fmt.Sprintf("a graph of %d vertices", n), bytesPerVertex*float64(n)); err != nil {
		return nil, err
	}
	loops := memory.Make[float64](n)
	adjacency, err := sparse.Builder{Rows: n, Cols: n, Mirror: true, Diagonal: loops, Pattern: b.Pattern, Consume: b.Consume}.Build(ctx, edges...)
	if err != nil {
		return nil, err
	}
	return withLoops(adjacency, loops)
}

// FromMatrix builds a graph from its matrix of edge weights, which must be
// symmetric up to rounding; see [sparse.Matrix.Symmetrize]. A diagonal entry is
// the weight of a loop, and a stored zero is no edge.
func FromMatrix(weights *sparse.Matrix) (*Graph, error) {
	if err := weights.CheckSquare(); err != nil {
		return nil, err
	}
	if err := checkWeights(weights.GetRows().Values); err != nil {
		return nil, err
	}
	symmetric, err := weights.Symmetrize()
	if err != nil {
		return nil, fmt.Errorf("a graph's matrix must be symmetric, but %w", err)
	}
	// Building sorts the rows and drops the zeros.
	n, _ := weights.Dims()
	loops := memory.Make[float64](n)
	adjacency, err := sparse.Builder{Rows: n, Cols: n, Diagonal: loops}.Build(context.Background(), symmetric.ToTriplets())
	if err != nil {
		return nil, err
	}
	return withLoops(adjacency, loops)
}

func checkWeights(weights indirect.Values) error {
	bad := parallel.Sum(weights.Len(), weightGrain, func(lo, hi int) (count int) {
		for index := lo; index < hi; index++ {
			if w := weights.At(index); !(w >= 0 && w <= math.MaxFloat64) {
				count++
			}
		}
		return count
	})
	if bad > 0 {
		return errors.New("edge weights must be finite and not negative")
	}
	return nil
}

// withLoops takes over the weight of each vertex's loop.
func withLoops(adjacency *sparse.Matrix, loops []float64) (*Graph, error) {
	for v, w := range loops {
		if w != 0 { // leaves the pages of a graph without loops untouched
			loops[v] = 2 * w
		}
	}
	g := assemble(adjacency, loops)
	if math.IsInf(g.Volume(), 0) {
		return nil, errors.New("the edge weights add up to more than 1e308: divide them all by a constant")
	}
	return g, nil
}
