package generate

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// Grid is a lattice in any number of dimensions, numbered along its first side.
type Grid struct {
	// Shape has the number of vertices along each side: one number makes a path,
	// three a cubic grid. Nil means 100 × 100.
	Shape []int
	// Periodic joins opposite faces, making a cycle or a torus.
	Periodic bool
	// Triangulated cuts each cell of a plane grid by one of its diagonals, chosen
	// at random, which resembles a Delaunay mesh.
	Triangulated bool
}

// Generate builds the grid. Only the diagonals depend on the seed.
func (m Grid) Generate(ctx context.Context, seed uint64) (*Benchmark, error) {
	return generateGraph(ctx, m, seed)
}

func (m Grid) newSampler(seed uint64, shardEdges int) (*sampler, error) {
	if len(m.Shape) == 0 {
		m.Shape = []int{100, 100}
	}
	if m.Triangulated && len(m.Shape) != 2 {
		return nil, errors.New("only a grid of two dimensions can be triangulated")
	}
	size, strides := 1.0, make([]int, len(m.Shape))
	for axis, side := range m.Shape {
		strides[axis] = int(size)
		size *= float64(side)
		if err := within("a side", side, 1, MaxVertices); err != nil {
			return nil, err
		}
	}
	edgeCount := 0.0
	for _, side := range m.Shape {
		edgeCount += size * float64(side-1) / float64(side)
	}
	if err := cmp.Or(checkGraphSize(size, edgeCount), within("the number of vertices", size, 1, MaxVertices)); err != nil {
		return nil, err
	}
	// next returns v's neighbor along an axis, or v itself if it has none.
	next := func(v, axis int) int {
		switch at := v / strides[axis] % m.Shape[axis]; {
		case at+1 < m.Shape[axis]:
			return v + strides[axis]
		case m.Periodic:
			return v - at*strides[axis]
		}
		return v
	}
	listEdges := func(lo, hi int) (part sparse.Triplets) {
		for v := lo; v < hi; v++ {
			for axis := range m.Shape {
				if u := next(v, axis); u != v {
					addEdge(&part, int32(v), int32(u))
				}
			}
			if !m.Triangulated {
				continue
			}
			switch right, below := next(v, 0), next(v, 1); {
			case right == v || below == v:
			case random.Stream(seed).Float(v) < 0.5:
				addEdge(&part, int32(right), int32(below))
			default:
				addEdge(&part, int32(v), int32(next(right, 1)))
			}
		}
		return part
	}
	if m.Periodic && slices.Contains(m.Shape, 2) { // two vertices list the same edge, and must share a shard
		shardEdges = math.MaxInt
	}
	shards := splitIntoShards(int(size), edgeCount, shardEdges, func(_ context.Context, first, end int) []sparse.Triplets {
		return parallel.Map(end-first, drawGrain, func(_, lo, hi int) sparse.Triplets { return listEdges(first+lo, first+hi) })
	})
	return &sampler{vertexCount: int(size), expectedEdgeCount: edgeCount, shards: shards}, nil
}
