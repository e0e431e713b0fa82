package objective

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

// FindIndivisibleComponents tells for each component, given with its volume, whether it is so
// small that no cut of it can raise the modularity at the resolution.
func FindIndivisibleComponents(g *graph.Graph, components graph.Partition, volumes []float64, resolution float64) []bool {
	minWeights := slices.Repeat([]float64{math.Inf(1)}, components.K)
	for v, c := range components.Labels {
		neighbors, weights := g.GetEdges(v)
		if !weights.IsStored() {
			neighbors = neighbors[:min(1, len(neighbors))]
		}
		for index := range neighbors {
			if weight := weights.At(index); weight < minWeights[c] {
				minWeights[c] = weight
			}
		}
	}
	isIndivisible := make([]bool, components.K)
	for c, volume := range volumes {
		// No cut gains more than an even one, or costs less than an edge.
		isIndivisible[c] = resolution*volume/g.Volume()*volume/4 < minWeights[c]
	}
	return isIndivisible
}
