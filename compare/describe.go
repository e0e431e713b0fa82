package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// ClusterDescription has the statistics of one cluster. Directions of edges are ignored.
type ClusterDescription struct {
	Size int
	// Volume is the sum of the members' weighted degrees.
	Volume float64
	// Conductance is as in [Conductances].
	Conductance float64
	// Density is the fraction of the pairs of members that have an edge, or NaN for one member.
	Density float64
	// LinkedCluster is the cluster to which the edges have the highest weight, LinkWeight.
	// It is -1 if no edge leaves the cluster.
	LinkedCluster int32
	LinkWeight    float64
	// CentralMembers are the vertices with the highest weight of edges to other members, highest first.
	CentralMembers []int32
}

// DescribeClusters returns the statistics of each cluster of p, with up to memberCount
// central members. It takes linear time for a fixed memberCount.
func DescribeClusters(g *graph.Graph, p graph.Partition, memberCount int) ([]ClusterDescription, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if err := p.Validate(g.Vertices()); err != nil {
		return nil, err
	}
	if memberCount < 0 {
		return nil, fmt.Errorf("compare: memberCount must be >= 0, got %d", memberCount)
	}
	internalDegrees, neighborCounts := computeInternalDegrees(g, p)
	contracted, groups := g.Contract(p), p.Groups()
	pairCounts, conductances := p.SumByCluster(neighborCounts), Conductances(contracted, graph.Singletons(p.K))
	compareCentrality := func(u, v int32) int {
		return cmp.Or(cmp.Compare(internalDegrees[v], internalDegrees[u]), cmp.Compare(u, v))
	}
	descriptions := make([]ClusterDescription, p.K)
	parallel.For(p.K, contracted.Adjacency().Grain(), func(_, lo, hi int) {
		for c := lo; c < hi; c++ {
			members := groups.Of(c)
			d := ClusterDescription{Size: len(members), Volume: contracted.Degrees()[c], Conductance: conductances[c], Density: math.NaN(), LinkedCluster: -1}
			if d.Size > 1 {
				d.Density = pairCounts[c] / (float64(d.Size) * float64(d.Size-1))
			}
			neighbors, weights := contracted.Neighbors(c)
			for index, other := range neighbors {
				if weights[index] > d.LinkWeight || weights[index] == d.LinkWeight && other < d.LinkedCluster {
					d.LinkedCluster, d.LinkWeight = other, weights[index]
				}
			}
			d.CentralMembers = make([]int32, 0, min(d.Size, memberCount))
			for _, v := range members {
				d.CentralMembers = insertBounded(d.CentralMembers, v, memberCount, compareCentrality)
			}
			descriptions[c] = d
		}
	})
	return descriptions, nil
}

// computeInternalDegrees returns the weight and the number of each vertex's edges within its cluster.
func computeInternalDegrees(g *graph.Graph, p graph.Partition) (degrees, counts []float64) {
	degrees, counts = make([]float64, g.Vertices()), make([]float64, g.Vertices())
	g.Adjacency().Runs().For(func(_, _, lo, hi int) {
		for v := lo; v < hi; v++ {
			neighbors, weights := g.Neighbors(v)
			for index, u := range neighbors {
				if p.Labels[u] == p.Labels[v] {
					degrees[v] += weights[index]
					counts[v]++
				}
			}
		}
	})
	return degrees, counts
}

// insertBounded inserts item into a sorted slice, and keeps the first maxLength items.
func insertBounded[T any](sorted []T, item T, maxLength int, compare func(a, b T) int) []T {
	if len(sorted) == maxLength {
		if maxLength == 0 || compare(item, sorted[maxLength-1]) >= 0 {
			return sorted
		}
		sorted = sorted[:maxLength-1]
	}
	index, _ := slices.BinarySearchFunc(sorted, item, compare)
	return slices.Insert(sorted, index, item)
}
