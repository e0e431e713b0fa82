package graph

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/sparse"
)

// FromArcs builds a directed graph from the square matrix A whose entry (i, j)
// is the weight of the arc from i to j. Its edges are those of A + Aᵀ, and its
// modularity is the directed one, Σ_c [w_c/m − γ·out_c·in_c/m²].
func FromArcs(arcs *sparse.Matrix) (*Graph, error) {
	if err := arcs.CheckSquare(); err != nil {
		return nil, err
	}
	n, _ := arcs.Dims()
	for v := range n { // BalanceFlow needs the arcs of a row in the order of its edges
		if heads, _ := arcs.GetRow(v); !slices.IsSorted(heads) {
			arcs = arcs.Transpose().Transpose()
			break
		}
	}
	edges := arcs.ToTriplets() // shares its columns and values with arcs
	edges.Cols, edges.Values = slices.Clone(edges.Cols), slices.Clone(edges.Values)
	g, err := Builder{Vertices: n, Consume: true}.Build(context.Background(), edges)
	if err != nil {
		return nil, err
	}
	return g.withArcs(arcs.Filter(func(_, _ int, weight float64) bool { return weight != 0 })), nil
}

// withArcs gives directions to a graph under construction.
func (g *Graph) withArcs(arcs *sparse.Matrix) *Graph {
	out := arcs.RowSums()
	g.arcs, g.netOutDegrees = arcs, floats.SubTo(out, out, arcs.ColumnSums())
	return g
}

// withDirectionsOf gives a subgraph under construction the directions of the
// whole. Without arcs to count from, each vertex keeps its ratio of in to out.
func (g *Graph) withDirectionsOf(whole *Graph, vertices []int32, selectEntries selectFunc) *Graph {
	if whole.arcs != nil {
		return g.withArcs(selectEntries(whole.arcs, vertices, vertices))
	}
	if whole.netOutDegrees != nil {
		g.netOutDegrees = make([]float64, len(vertices))
		for at, v := range vertices {
			if whole.degrees[v] > 0 {
				g.netOutDegrees[at] = whole.netOutDegrees[v] * (g.degrees[at] / whole.degrees[v])
			}
		}
	}
	return g
}

// Arcs returns the matrix that FromArcs was given, with sorted rows, or a subgraph's part of it.
// It is nil for any other graph.
func (g *Graph) Arcs() *sparse.Matrix { return g.arcs }

// GetNetOutDegrees returns each vertex's out-degree less its in-degree, and nil for an
// undirected graph. It is all that modularity needs of the directions: a set of
// volume d and net out-degree s has out·in = (d² − s²)/4.
func (g *Graph) GetNetOutDegrees() []float64 { return g.netOutDegrees }

// WithNetOutDegrees returns a graph that shares g's edges and takes over the given
// net out-degrees. Nil makes it undirected.
func (g *Graph) WithNetOutDegrees(netOutDegrees []float64) *Graph {
	if err := g.Validate(); err != nil {
		return newInvalidGraph(err)
	}
	if netOutDegrees != nil && (len(netOutDegrees) != g.Vertices() || slices.ContainsFunc(netOutDegrees, func(d float64) bool { return math.IsNaN(d - d) })) {
		return newInvalidGraph(fmt.Errorf("graph: netOutDegrees must have %d finite values", g.Vertices()))
	}
	directed := *g
	directed.arcs, directed.netOutDegrees = nil, netOutDegrees
	return &directed
}
