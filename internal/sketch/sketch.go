// Package sketch builds graphs from cliques, paths and hubs, for tests and benchmarks.
package sketch

import (
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

// Builder collects a graph subgraph by subgraph. The zero value is empty. Each
// piece gets new vertices, and its method returns the first of them.
type Builder struct {
	vertices int
	edges    sparse.Triplets
}

// Graph builds the graph.
func (s *Builder) Graph() (*graph.Graph, error) { return graph.FromEdges(s.vertices, s.edges) }

// Join adds an edge between two existing vertices.
func (s *Builder) Join(u, v int, weight float64) { s.edges.Add(u, v, weight) }

// Copy adds the vertices and edges of g, without its loops.
func (s *Builder) Copy(g *graph.Graph) (first int) {
	first, s.vertices = s.vertices, s.vertices+g.Vertices()
	for u := range g.Vertices() {
		neighbors, weights := g.Neighbors(u)
		for at, v := range neighbors {
			if u < int(v) {
				s.Join(first+u, first+int(v), weights[at])
			}
		}
	}
	return first
}

// Clique adds a complete graph.
func (s *Builder) Clique(size int) (first int) {
	first, s.vertices = s.vertices, s.vertices+size
	for u := first; u < s.vertices; u++ {
		for v := first; v < u; v++ {
			s.Join(v, u, 1)
		}
	}
	return first
}

// Chain adds a path whose i-th edge, from 1, has the given weight.
func (s *Builder) Chain(size int, weight func(i int) float64) (first int) {
	first, s.vertices = s.vertices, s.vertices+size
	for i := 1; i < size; i++ {
		s.Join(first+i-1, first+i, weight(i))
	}
	return first
}

// Hub adds a vertex, and joins it to the first vertex of so many pieces.
func (s *Builder) Hub(count int, piece func() (first int)) (first int) {
	first = s.Clique(1)
	for range count {
		s.Join(first, piece(), 1)
	}
	return first
}
