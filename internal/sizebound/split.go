package sizebound

import (
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/bisect"
	"github.com/smoothcut/smoothcut/internal/heap"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// minPartFraction, of the mean size of a cluster's parts, keeps the minimum cut from
	// separating only a few vertices of low degree.
	minPartFraction = 0.5
	// partCost, in edges, rejects a split that gains little by turning a cluster's leaves into singletons.
	partCost = 8
)

// splitLargeClusters splits each cluster above Max, either into the fewest parts or into
// its own subclusters, whichever scores higher.
func (e enforcer) splitLargeClusters(g *graph.Graph, p graph.Partition, rng random.Stream) graph.Partition {
	return splitClusters(g, p, e.findLargeClusters(p), func(c int32, cluster *graph.Graph) graph.Partition {
		rng := rng.Fork(int(c))
		joinParts := func(parts graph.Partition) graph.Partition {
			parts = e.mergeClusters(cluster, cluster.SplitDisconnectedClusters(parts), mergeRule{minCount: 1})
			return e.mergeSmallClusters(cluster, parts)
		}
		fewestParts := joinParts(e.cutLargeClusters(cluster, graph.NewSingleCluster(cluster.Vertices()), rng.Fork(0)))
		if cluster.Edges() == 0 {
			return fewestParts
		}
		s := search.New(e.ctx, 1, rng.Bits(0))
		subclusters := s.RunInRandomOrder(cluster, func(g *graph.Graph) graph.Partition { return s.RunLouvain(g).Partition })
		if subclusters.K == 1 {
			return fewestParts
		}
		subclusters = joinParts(e.cutLargeClusters(cluster, subclusters, rng.Fork(1)))
		if e.scoreSplit(cluster, subclusters) > e.scoreSplit(cluster, fewestParts) {
			return subclusters
		}
		return fewestParts
	})
}

// scoreSplit returns the modularity of a cluster's parts in units of weight, less their cost.
func (e enforcer) scoreSplit(cluster *graph.Graph, parts graph.Partition) float64 {
	return cluster.Modularity(parts, e.nullModelScale*cluster.Volume())*cluster.Volume()/2 - partCost*float64(parts.K)
}

func (e enforcer) findLargeClusters(p graph.Partition) (clusters []int32) {
	for c, size := range p.Sizes() {
		if size > e.Max {
			clusters = append(clusters, int32(c))
		}
	}
	return clusters
}

// cutLargeClusters cuts each cluster above Max into the fewest parts.
func (e enforcer) cutLargeClusters(g *graph.Graph, p graph.Partition, rng random.Stream) graph.Partition {
	return splitClusters(g, p, e.findLargeClusters(p), func(c int32, cluster *graph.Graph) graph.Partition {
		return e.cutIntoParts(cluster, (cluster.Vertices()+e.Max-1)/e.Max, rng.Fork(int(c)))
	})
}

// splitToCount cuts the largest clusters until there are K.
func (e enforcer) splitToCount(g *graph.Graph, p graph.Partition, rng random.Stream) graph.Partition {
	if p.K >= e.K {
		return p
	}
	sizes, partCounts, queue := p.Sizes(), slices.Repeat([]int{1}, p.K), heap.New(p.K)
	for c, size := range sizes {
		queue.Set(int32(c), -float64(size)/2)
	}
	var clusters []int32
	for range e.K - p.K {
		c, _ := queue.Top()
		if partCounts[c]++; partCounts[c] == 2 {
			clusters = append(clusters, c)
		}
		queue.Set(c, -float64(sizes[c])/float64(partCounts[c]+1))
	}
	return splitClusters(g, p, clusters, func(c int32, cluster *graph.Graph) graph.Partition {
		return e.cutIntoParts(cluster, partCounts[c], rng.Fork(int(c)))
	})
}

// cutIntoParts returns k parts with a low cut weight, within the bounds as far as k allows.
func (e enforcer) cutIntoParts(g *graph.Graph, k int, rng random.Stream) graph.Partition {
	n := g.Vertices()
	bounds := bisect.Bounds{Min: min(max(e.Min, int(minPartFraction*float64(n/k))), n/k), Max: max(e.Max, (n+k-1)/k)}
	return bisect.PartitionWithinBounds(e.ctx, g, k, bounds, 0, rng)
}

// splitClusters replaces the listed clusters of p with the parts that split returns for their
// subgraphs. There, loops stand for the edges to other clusters, so the degrees are those of g.
func splitClusters(g *graph.Graph, p graph.Partition, clusters []int32, split func(c int32, cluster *graph.Graph) graph.Partition) graph.Partition {
	if len(clusters) == 0 {
		return p
	}
	members, selectCluster := p.Groups(), g.Adjacency().NewBlockSelector(p.Labels, p.K)
	parts := parallel.Map(len(clusters), 1, func(_, index, _ int) graph.Partition {
		vertices := members.Of(int(clusters[index]))
		adjacency := selectCluster(int(clusters[index]))
		loops := adjacency.RowSums()
		for position, v := range vertices {
			loops[position] = max(0, g.Degrees()[v]-loops[position])
		}
		return split(clusters[index], graph.New(adjacency, loops))
	})
	result := p.Clone()
	for index, c := range clusters {
		for position, v := range members.Of(int(c)) {
			if part := parts[index].Labels[position]; part > 0 {
				result.Labels[v] = int32(result.K) + part - 1
			}
		}
		result.K += parts[index].K - 1
	}
	return result
}
