package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxCircleCount is the most circles of one view that stay legible.
	maxCircleCount = 40
	// maxUngroupedCount leaves a view with too many clusters some circles for groups.
	maxUngroupedCount = 28
	// minUngroupedFraction of a view's volume keeps a cluster out of the groups.
	minUngroupedFraction = 0.01
	// listedMemberCount bounds the names that the page has of each cluster.
	listedMemberCount = 15
)

// clusterTree has the nested partitions of a clustering, from coarse to fine. Its nodes are created on demand.
type clusterTree struct {
	*Clustering
	levels        []*treeLevel
	selectedIndex int
}

// treeLevel is one partition, with the descriptions of its clusters.
type treeLevel struct {
	partition graph.Partition
	// resultIndex is the index in detect.Result.Levels, except on the selected level.
	resultIndex int
	contracted  *graph.Graph
	// children lists each cluster's clusters on the next level.
	children     sparse.Groups
	descriptions []compare.ClusterDescription
	enrichments  [][]compare.Enrichment
	// classCells are sorted by cluster.
	classCells []compare.ContingencyCell
	// nodes has those created so far, by their first cluster.
	nodes map[int32][]*treeNode
}

// treeNode is a cluster, a group of clusters of one level, or a whole level.
type treeNode struct {
	levelIndex int
	clusters   []int32
	// isGroup is false for a single cluster, unless it is a whole level.
	isGroup bool
	// parent is the first node whose expansion reached this one, and nil for a whole level.
	parent *treeNode
	size   int
	volume float64

	// expandNode sets children and the graph of the cuts between them, and layOutChildren their circles.
	children []*treeNode
	cuts     *graph.Graph
	circles  []circle
}

// newClusterTree takes the result's partition, and those of its levels that are nested with it.
func newClusterTree(c *Clustering) (*clusterTree, error) {
	tree, selected := &clusterTree{Clustering: c}, c.Result.Partition
	for index, level := range c.Result.Levels {
		if p := level.Partition; p.K > 1 && p.K != selected.K && p.IntersectWith(selected).K == max(p.K, selected.K) {
			tree.levels = append(tree.levels, &treeLevel{partition: p, resultIndex: index})
			if p.K < selected.K {
				tree.selectedIndex++
			}
		}
	}
	tree.levels = slices.Insert(tree.levels, tree.selectedIndex, &treeLevel{partition: selected})
	for index, level := range slices.Backward(tree.levels) {
		if index == len(tree.levels)-1 {
			level.contracted = c.Network.Graph.Contract(level.partition)
		} else {
			finer := tree.levels[index+1]
			parents := level.partition.RestrictTo(finer.partition)
			level.contracted, level.children = finer.contracted.Contract(parents), parents.Groups()
		}
		if err := level.describeClusters(c); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

// FormatLevelName returns the column name of detect.Result.Levels[index].
func FormatLevelName(index int) string { return fmt.Sprint("level_", index+1) }

func (l *treeLevel) describeClusters(c *Clustering) (err error) {
	l.nodes = map[int32][]*treeNode{}
	if l.descriptions, err = compare.DescribeClusters(c.Network.Graph, l.partition, listedMemberCount); err != nil {
		return err
	}
	if l.enrichments, err = compare.FindEnrichments(l.partition, c.Attributes); err != nil || c.Truth.Labels == nil {
		return err
	}
	l.classCells, err = compare.CrossTabulate(l.partition, c.Truth)
	return err
}

// listRoots returns a node for the selected level and for each coarser one that fits in a
// view, and the one to show first: the finest that fits.
func (t *clusterTree) listRoots() (roots []*treeNode, initial *treeNode) {
	for index, level := range t.levels[:t.selectedIndex+1] {
		linkedCount := 0 // the others are small components, which every level has
		for _, d := range level.descriptions {
			if d.LinkedCluster >= 0 {
				linkedCount++
			}
		}
		if fits := linkedCount < maxCircleCount; fits || index == t.selectedIndex {
			roots = append(roots, t.newNode(index, graph.Singletons(level.partition.K).Labels, true))
			if fits || initial == nil {
				initial = roots[len(roots)-1]
			}
		}
	}
	return roots, initial
}

func (t *clusterTree) newNode(levelIndex int, clusters []int32, isGroup bool) *treeNode {
	node := &treeNode{levelIndex: levelIndex, clusters: clusters, isGroup: isGroup}
	for _, c := range clusters {
		description := &t.levels[levelIndex].descriptions[c]
		node.size, node.volume = node.size+description.Size, node.volume+description.Volume
	}
	return node
}

// getNode returns the one node of a cluster or a group, so that levels share their views. Above
// the selected level, clusters that each have a single child are those children.
func (t *clusterTree) getNode(levelIndex int, clusters ...int32) *treeNode {
	level := t.levels[levelIndex]
	isSplit := func(c int32) bool { return len(level.children.Of(int(c))) > 1 }
	if levelIndex < t.selectedIndex && !slices.ContainsFunc(clusters, isSplit) {
		return t.getNode(levelIndex+1, each(clusters, func(c int32) int32 { return level.children.Of(int(c))[0] })...)
	}
	for _, node := range level.nodes[clusters[0]] {
		if slices.Equal(node.clusters, clusters) {
			return node
		}
	}
	node := t.newNode(levelIndex, clusters, len(clusters) > 1)
	level.nodes[clusters[0]] = append(level.nodes[clusters[0]], node)
	return node
}

// findParts returns the clusters that node opens into: its own for a group, and otherwise
// those of the first finer level that splits it. There are none for a leaf.
func (t *clusterTree) findParts(node *treeNode) (levelIndex int, clusters []int32) {
	levelIndex, clusters = node.levelIndex, node.clusters
	for !node.isGroup && len(clusters) == 1 {
		levelIndex, clusters = levelIndex+1, t.levels[levelIndex].children.Of(int(clusters[0]))
	}
	return levelIndex, clusters
}

// expandNode creates node's children, in descending order of their largest cluster's volume.
func (t *clusterTree) expandNode(node *treeNode) {
	levelIndex, clusters := t.findParts(node)
	if len(clusters) == 0 {
		return
	}
	level := t.levels[levelIndex]
	volumes := level.contracted.Degrees()
	clusters = slices.Clone(clusters)
	slices.SortFunc(clusters, func(a, b int32) int { return cmp.Or(cmp.Compare(volumes[b], volumes[a]), int(a-b)) })
	subgraph := level.contracted.Subgraph(clusters)
	grouping := groupClusters(subgraph, each(clusters, func(c int32) float64 { return volumes[c] }), node.volume)
	groups := grouping.Groups()
	for group := range grouping.K {
		child := t.getNode(levelIndex, each(groups.Of(group), func(index int32) int32 { return clusters[index] })...)
		child.parent, node.children = cmp.Or(child.parent, node), append(node.children, child)
	}
	node.cuts = subgraph.Contract(grouping)
}

func (n *treeNode) layOutChildren() {
	if n.children != nil {
		n.circles = layOutCircles(n.cuts, each(n.children, func(child *treeNode) float64 { return child.volume }))
	}
}

// groupClusters partitions the vertices of g, whose volumes descend, into at most maxCircleCount
// groups. The largest stay alone, those without edges form one group, and the others are matched along their edges.
func groupClusters(g *graph.Graph, volumes []float64, totalVolume float64) graph.Partition {
	labels := graph.Singletons(len(volumes)).Labels
	if len(volumes) <= maxCircleCount {
		return graph.NewPartition(labels)
	}
	ungroupedCount := 0
	for ungroupedCount < maxUngroupedCount && volumes[ungroupedCount] > minUngroupedFraction*totalVolume {
		ungroupedCount++
	}
	var matched []int32
	for v := ungroupedCount; v < len(volumes); v++ {
		// If g has no edges, one group of all would not shrink the view.
		if labels[v] = int32(ungroupedCount); g.Adjacency().RowLength(v) > 0 || g.Edges() == 0 {
			matched = append(matched, int32(v))
		}
	}
	maxGroupCount := maxCircleCount - ungroupedCount - 1
	if len(matched) > maxGroupCount { // few full groups are better than many pairs
		maxGroupCount = min(maxGroupCount, 1+len(matched)/(maxCircleCount/2))
	}
	groups := graph.Singletons(len(matched))
	for coarse := g.Subgraph(matched); groups.K > maxGroupCount; {
		pairs := matchVertices(coarse)
		groups, coarse = groups.ComposeWith(pairs), coarse.Contract(pairs)
	}
	for index, v := range matched {
		labels[v] += 1 + groups.Labels[index]
	}
	return graph.NewPartition(labels)
}

// matchVertices halves the vertices: each is paired with the unmatched neighbor that gives it the
// highest fraction of its degree, or else with the next vertex that has none.
func matchVertices(g *graph.Graph) graph.Partition {
	labels, unpaired := slices.Repeat([]int32{-1}, g.Vertices()), int32(-1)
	for v := range labels {
		if labels[v] >= 0 {
			continue
		}
		labels[v] = int32(v)
		partner, maxFraction := int32(-1), 0.0
		neighbors, weights := g.Neighbors(v)
		for index, u := range neighbors {
			if fraction := weights[index] / g.Degrees()[u]; labels[u] < 0 && fraction > maxFraction {
				partner, maxFraction = u, fraction
			}
		}
		switch {
		case partner >= 0:
			labels[partner] = int32(v)
		case unpaired >= 0:
			labels[v], unpaired = unpaired, -1
		default:
			unpaired = int32(v)
		}
	}
	return graph.NewPartition(labels)
}
