package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// Validate returns an error if g is nil, the zero value, or the result of a call
// with invalid arguments. It takes constant time.
func (g *Graph) Validate() error {
	switch {
	case g == nil:
		return errors.New("the graph is nil")
	case g.adjacency == nil:
		return errors.New("the graph is the zero value; build it with graph.FromEdges")
	}
	return g.err
}

// newInvalidGraph returns a graph without vertices, whose Validate returns err.
func newInvalidGraph(err error) *Graph {
	empty, _ := sparse.FromTriplets(0, 0) // cannot fail
	return &Graph{adjacency: empty, err: err}
}

// Validate returns an error unless p has a label in [0, K) for each of vertexCount
// vertices, and K <= vertexCount.
func (p Partition) Validate(vertexCount int) error {
	switch {
	case len(p.Labels) != vertexCount:
		return fmt.Errorf("the partition has %d labels for %d vertices", len(p.Labels), vertexCount)
	case p.K < 0 || p.K > vertexCount:
		return fmt.Errorf("Partition.K must be from 0 to the number of vertices, %d, got %d", vertexCount, p.K)
	case !validate.AreIndices(p.Labels, p.K):
		v := slices.IndexFunc(p.Labels, func(label int32) bool { return label < 0 || int(label) >= p.K })
		return fmt.Errorf("vertex %d has the label %d, outside [0, K) for K = %d", v, p.Labels[v], p.K)
	}
	return nil
}

// newInvalidPartition returns the result of a call with invalid arguments.
func newInvalidPartition() Partition { return Partition{K: -1} }

// hasValidLabels is weaker than Validate: it allows unused labels beyond the vertex count.
func (p Partition) hasValidLabels() bool { return validate.AreLabels(p.Labels, p.K) }

// isPartitionedBy reports whether g is valid and p has a valid label for each vertex.
func (g *Graph) isPartitionedBy(p Partition) bool {
	return g.Validate() == nil && len(p.Labels) == g.Vertices() && p.hasValidLabels()
}

func isVertexCount(n int) bool { return n >= 0 && n <= sparse.MaxDim }

// checkAdjacency checks the arguments of New.
func checkAdjacency(adjacency *sparse.Matrix, self []float64) error {
	if err := adjacency.CheckSquare(); err != nil {
		return err
	}
	n, _ := adjacency.Dims()
	if self != nil && len(self) != n {
		return fmt.Errorf("graph: len(self) is %d, but the matrix has %d rows", len(self), n)
	}
	if err := cmp.Or(checkWeights(adjacency.GetRows().Values), checkWeights(indirect.NewValues(self))); err != nil {
		return err
	}
	if err := adjacency.CheckSymmetric(); err != nil {
		return fmt.Errorf("a graph's matrix must be symmetric, but %w", err)
	}
	return cmp.Or(parallel.Map(n, adjacency.Grain(), func(_, lo, hi int) error {
		for v := lo; v < hi; v++ {
			if neighbors, _ := adjacency.GetRow(v); slices.Contains(neighbors, int32(v)) {
				return fmt.Errorf("graph: adjacency has a diagonal entry in row %d; loops belong in self", v)
			}
		}
		return nil
	})...)
}
