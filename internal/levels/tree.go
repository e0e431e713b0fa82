// Package levels builds a dendrogram around a partition, and finds the levels in it that stand out.
package levels

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/search"
)

// tree is a dendrogram that grows by tiers. A tier merges the clusters of one level into those of the next.
type tree struct {
	graph.Dendrogram
	// roots has the node of each cluster of the current level.
	roots []int32
	// resolutions has for each merge the γ up to which it raises modularity.
	resolutions []float64
	totalVolume float64
}

func newTree(leafGraph *graph.Graph) *tree {
	leaves := graph.Singletons(leafGraph.Vertices())
	t := &tree{Dendrogram: graph.Dendrogram{LeafCount: leaves.K, Stats: leafGraph.ComputeClusterStats(leaves)}, roots: leaves.Labels, totalVolume: leafGraph.Volume()}
	t.Stats.NetOutDegree = nil
	return t
}

// computeRelativeWeight is the linkage of Bonald et al. (2018). Times the graph's volume, it is
// the resolution up to which the merge raises modularity.
func computeRelativeWeight(stats *graph.ClusterStats, a, b int32, weight float64) float64 {
	return weight / (stats.Volume[a] * stats.Volume[b])
}

// addTier merges the current clusters, which are the vertices of g, into those of parents.
// The parts of a parent that no edge joins are merged last, the lightest first.
func (t *tree) addTier(g *graph.Graph, parents graph.Partition) {
	d := search.BuildDendrogram(removeCutEdges(g, parents), computeRelativeWeight)
	// The greedy order is only approximate, so the merges are sorted by a height that falls towards the roots.
	heights, nodes, nodeParents := slices.Repeat([]float64{math.Inf(1)}, d.LeafCount), slices.Clone(t.roots), slices.Clone(parents.Labels)
	for _, merge := range d.Merges {
		a, b := merge.Children[0], merge.Children[1]
		heights = append(heights, min(t.totalVolume*computeRelativeWeight(&d.Stats, a, b, merge.Weight), heights[a], heights[b]))
		nodes, nodeParents = append(nodes, -1), append(nodeParents, nodeParents[a])
	}
	order, isMerged := graph.Singletons(len(nodes)).Labels[d.LeafCount:], make([]bool, len(nodes))
	sortByKey(order, func(index int32) float64 { return -heights[index] })
	for _, index := range order {
		merge := d.Merges[int(index)-d.LeafCount]
		a, b := merge.Children[0], merge.Children[1]
		nodes[index], isMerged[a], isMerged[b] = t.addMerge(nodes[a], nodes[b], merge.Weight, heights[index]), true, true
	}
	unmerged := slices.DeleteFunc(graph.Singletons(len(nodes)).Labels, func(index int32) bool { return isMerged[index] })
	sortByKey(unmerged, func(index int32) float64 { return t.Stats.Volume[nodes[index]] })
	t.roots = slices.Repeat([]int32{-1}, parents.K)
	for _, index := range unmerged {
		if root := &t.roots[nodeParents[index]]; *root < 0 {
			*root = nodes[index]
		} else {
			*root = t.addMerge(*root, nodes[index], 0, 0)
		}
	}
}

func (t *tree) addMerge(a, b int32, weight, resolution float64) (node int32) {
	t.resolutions = append(t.resolutions, resolution)
	return search.AppendMerge(&t.Dendrogram, a, b, weight)
}

// removeCutEdges turns the edges between the clusters of p into loops, so that all degrees stay.
func removeCutEdges(g *graph.Graph, p graph.Partition) *graph.Graph {
	if p.K == 1 {
		return g
	}
	internal := g.Adjacency().Filter(func(u, v int, _ float64) bool { return p.Labels[u] == p.Labels[v] })
	self := internal.RowSums()
	for v, degree := range g.Degrees() {
		self[v] = max(degree-self[v], 0)
	}
	return graph.New(internal, self)
}
