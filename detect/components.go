package detect

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/search"
)

// minComponentVolumeFraction, of a mean cluster's volume, is what a component needs to
// take one of K clusters under an explicit detector.
const minComponentVolumeFraction = 0.25

// smallComponents are excluded from the embedding, where each would take up a vector
// and stall the coarsening. The other components form the reduced graph.
type smallComponents struct {
	components graph.Partition // without labels if there is one
	volumes    []float64       // of all components
	excluded   []int32         // the small components, the heaviest first
	// reducedVertices are in breadth-first order, for cache locality.
	reducedVertices []int32
}

// findSmallComponents excludes the components that modularity would not split or, if k
// is positive, that are too light for a cluster. It never excludes the heaviest.
func findSmallComponents(g *graph.Graph, k int, resolution float64) smallComponents {
	members := g.Adjacency().BreadthFirst()
	if members.Count() == 1 {
		return smallComponents{components: graph.Partition{K: 1}, reducedVertices: members.Order()}
	}
	c := smallComponents{components: graph.Partition{Labels: members.Labels(), K: members.Count()}}
	c.volumes = c.components.SumByCluster(g.Degrees())
	heaviest, isIndivisible := floats.MaxIdx(c.volumes), objective.FindIndivisibleComponents(g, c.components, c.volumes, resolution)
	c.reducedVertices = memory.Make[int32](g.Vertices())[:0]
	for i, volume := range c.volumes {
		isSmall := isIndivisible[i]
		if k > 0 {
			isSmall = volume < minComponentVolumeFraction*g.Volume()/float64(k)
		}
		if (isSmall || volume == 0) && i != heaviest {
			c.excluded = append(c.excluded, int32(i))
		} else {
			c.reducedVertices = append(c.reducedVertices, members.Of(i)...)
		}
	}
	slices.SortStableFunc(c.excluded, func(a, b int32) int { return cmp.Compare(c.volumes[b], c.volumes[a]) })
	return c
}

// getReducedComponents returns the components of the reduced graph.
func (c smallComponents) getReducedComponents() graph.Partition {
	if c.components.K-len(c.excluded) == 1 {
		return graph.NewSingleCluster(len(c.reducedVertices))
	}
	return graph.NewPartition(graph.Partition{Labels: c.reducedVertices}.ComposeWith(c.components).Labels)
}

// extendPartition extends a partition of the reduced graph to the input graph, with k clusters unless
// k is 0. Small components get clusters of their own while k allows, the heaviest
// first. The others join the lightest clusters, where they cost least modularity.
// The note says where they went.
func (p *problem) extendPartition(reduced graph.Partition, k int) (extended graph.Partition, note string) {
	if len(p.excluded) == 0 {
		return reduced.ScatterInto(memory.Reserve[int32](len(p.reducedVertices)), p.reducedVertices), ""
	}
	separateCount := len(p.excluded)
	if k > 0 {
		separateCount = min(separateCount, k-reduced.K)
	}
	componentLabels := make([]int32, p.components.K)
	volumes := append(reduced.SumByCluster(p.reducedGraph.Degrees()), make([]float64, separateCount)...)
	for index, i := range p.excluded[:separateCount] {
		componentLabels[i], volumes[reduced.K+index] = int32(reduced.K+index), p.volumes[i]
	}
	p.assignToSmallestClusters(p.excluded[separateCount:], volumes, componentLabels)
	extended = p.components.ComposeWith(graph.Partition{Labels: componentLabels, K: len(volumes)})
	reduced.ScatterInto(extended.Labels, p.reducedVertices)

	if extended.K < k {
		return search.SplitOffSingletons(p.normalizedGraph, extended, k), fmt.Sprintf("the graph has %d components; K is so large that small ones were split too", p.components.K)
	}
	note = fmt.Sprintf("the graph has %d components; of its small ones and isolated vertices (%d in all), ", p.components.K, len(p.excluded))
	switch separateCount {
	case len(p.excluded):
		note += "each is a cluster of its own"
	case 0:
		note += "each joined one of the lightest clusters, so as not to use up K"
	default:
		note += fmt.Sprintf("%d got clusters of their own and the rest joined the lightest clusters", separateCount)
	}
	return extended, note
}

// assignToSmallestClusters fills the lightest clusters up to one volume with the listed components.
func (c smallComponents) assignToSmallestClusters(components []int32, volumes []float64, componentLabels []int32) {
	if len(components) == 0 {
		return
	}
	order := graph.Singletons(len(volumes)).Labels
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(volumes[a], volumes[b]) })
	total, count := 0.0, 0
	for _, i := range components {
		total += c.volumes[i]
	}
	for count == 0 || count < len(order) && volumes[order[count]] < total/float64(count) {
		total += volumes[order[count]]
		count++
	}
	index := 0
	for _, i := range components {
		for index < count-1 && volumes[order[index]] >= total/float64(count) {
			index++
		}
		componentLabels[i] = order[index]
		volumes[order[index]] += c.volumes[i]
	}
}
