package search

import (
	"github.com/smoothcut/smoothcut/graph"
)

// FindSubclusters is the coarsening of RunLouvain, within the clusters of parents.
func (s *Search) FindSubclusters(g *graph.Graph, parents graph.Partition) graph.Partition {
	moved := s.RunLocalMoving(g, graph.Singletons(g.Vertices()), Constraints{parentLabels: parents.Labels, isPairing: true}).Partition
	if float64(moved.K) > convergedRatio*float64(g.Vertices()) {
		return moved
	}
	return moved.ComposeWith(s.FindSubclusters(g.Contract(moved), parents.RestrictTo(moved)))
}

// MoveWithinParents moves vertices between those clusters of p that lie in one cluster of parents,
// and empties none. It overwrites p.Labels.
func (s *Search) MoveWithinParents(g *graph.Graph, p, parents graph.Partition, maxPasses int) graph.Partition {
	return s.RunLocalMoving(g, p, Constraints{MaxPasses: maxPasses, KeepClusterCount: true, parentLabels: parents.Labels}).Partition
}

// MoveAroundFixed moves the vertices that are not fixed, starting from the active ones, and
// empties no cluster, so that all labels keep their meaning. It overwrites p.Labels.
func (s *Search) MoveAroundFixed(g *graph.Graph, p graph.Partition, isFixed, isActive func(v int) bool) graph.Partition {
	constraints := Constraints{KeepClusterCount: true, fixedVertices: newBitset(g.Vertices()), initialActiveVertices: newBitset(g.Vertices())}
	for v := range g.Vertices() {
		if isFixed(v) {
			constraints.fixedVertices.add(v)
		} else if isActive(v) {
			constraints.initialActiveVertices.add(v)
		}
	}
	return s.RunLocalMoving(g, p, constraints).Partition
}

// SpreadLabels gives each vertex with a negative label that of its most strongly linked labelled
// neighbour, breadth first from the sources. Unless regions is nil, labels spread only along
// edges within one region.
func SpreadLabels(g *graph.Graph, labels, sources, regions []int32) {
	for queue := sources; len(queue) > 0; queue = queue[1:] {
		candidates, _ := g.GetEdges(int(queue[0]))
		for _, v := range candidates {
			if labels[v] >= 0 || regions != nil && regions[v] != regions[queue[0]] {
				continue
			}
			neighbors, weights := g.GetEdges(int(v))
			labels[v] = labels[queue[0]]
			maxWeight := 0.0
			for index, u := range neighbors {
				if labels[u] >= 0 && weights.At(index) > maxWeight && (regions == nil || regions[u] == regions[v]) {
					labels[v], maxWeight = labels[u], weights.At(index)
				}
			}
			queue = append(queue, v)
		}
	}
}
