package search

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

// EnforceConnectivity makes the clusters of p connected. Each keeps its heaviest
// component. The other components join those or each other, by modularity.
func (s *Search) EnforceConnectivity(g *graph.Graph, p graph.Partition) graph.Partition {
	components := g.SplitDisconnectedClusters(p)
	if components.K == p.K {
		return components
	}
	fixed := newBitset(components.K)
	for _, component := range findHeaviestComponents(g, p, components) {
		fixed.add(int(component))
	}
	coarse := g.Contract(components)
	moved := s.RunLocalMoving(coarse, graph.Singletons(components.K), Constraints{fixedVertices: fixed})
	return components.ComposeWith(coarse.SplitDisconnectedClusters(moved.Partition))
}

// AttachFragments makes the clusters of p connected without creating one where it can be
// avoided. Each keeps its heaviest component, and the others join their strongest neighbour.
func AttachFragments(g *graph.Graph, p graph.Partition) graph.Partition {
	components := g.SplitDisconnectedClusters(p)
	if components.K == p.K {
		return components
	}
	labels, thresholds := slices.Repeat([]int32{-1}, components.K), make([]float64, components.K)
	heaviest := findHeaviestComponents(g, p, components)
	for _, component := range heaviest {
		labels[component], thresholds[component] = component, math.Inf(1)
	}
	coarse := g.ContractStrong(components, thresholds) // has only the fragments' edges
	SpreadLabels(coarse, labels, heaviest, nil)
	for component := range labels {
		if labels[component] < 0 { // it lies in a component of g without a cluster
			labels[component] = int32(component)
			SpreadLabels(coarse, labels, []int32{int32(component)}, nil)
		}
	}
	return components.ComposeWith(graph.NewPartition(labels))
}

// findHeaviestComponents returns, for each cluster of p, the heaviest of its components.
func findHeaviestComponents(g *graph.Graph, p, components graph.Partition) []int32 {
	volumes, heaviest, maxVolumes := components.SumByCluster(g.Degrees()), make([]int32, p.K), make([]float64, p.K)
	for component, c := range p.RestrictTo(components).Labels {
		if volumes[component] > maxVolumes[c] {
			heaviest[c], maxVolumes[c] = int32(component), volumes[component]
		}
	}
	return heaviest
}
