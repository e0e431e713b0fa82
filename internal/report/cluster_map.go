package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/internal/heap"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// maxMapBytes leaves 3 of a page's 5 MB to the other figures, which long vertex names need.
	maxMapBytes = 2_000_000
	// minViewBytes and minCircleBytes are about the least HTML of each, which bounds the nodes worth expanding.
	minViewBytes, minCircleBytes = 500, 250
	// listedClassCount bounds the classes that the page has of each cluster.
	listedClassCount = 3
)

//go:embed cluster_map.html
var mapLayout string

var getMapTemplate = sync.OnceValues(func() (*template.Template, error) {
	return template.New("map").Funcs(template.FuncMap{"text": printable}).Parse(mapLayout)
})

// mapView is the content of the map's section while its ID is the URL's fragment.
type mapView struct {
	ID, Title string
	IsInitial bool
	// Ancestors lead back up, and Tabs to the other whole levels.
	Ancestors, Tabs []mapReference
	Facts           []Fact
	LinkedCluster   *mapReference
	Enrichments     []string
	Classes         []string
	Members         []string
	// UnlistedCount is the number of other members, or empty.
	UnlistedCount string
	Drawing       mapDrawing
	// Leaves have no drawing. They replace this view's text, and Marker marks their circle.
	Leaves []*mapView
	Marker mapCircle
}

// mapReference names a node. Its ID is empty if the page has no view of the node.
type mapReference struct {
	ID, Title string
	IsCurrent bool
}

// mapBuilder makes the views of the nodes that have an id.
type mapBuilder struct {
	*clusterTree
	roots   []*treeNode
	initial *treeNode
	ids     map[*treeNode]string
}

// newMapSection returns the map of the clusters. It has views of as many nodes as fit in maxMapBytes.
func newMapSection(tree *clusterTree) (Section, error) {
	layout, err := getMapTemplate()
	if err != nil {
		return Section{}, err
	}
	b := &mapBuilder{clusterTree: tree}
	b.roots, b.initial = tree.listRoots()
	nodes, isComplete := b.selectNodes()
	var html strings.Builder
	for {
		html.Reset()
		if err := layout.Execute(&html, b.buildViews(nodes)); err != nil {
			return Section{}, err
		}
		if html.Len() <= maxMapBytes || len(nodes) == len(b.roots) {
			break
		}
		const margin = 0.97 // saves most repetitions
		nodes, isComplete = nodes[:max(len(b.roots), int(margin*float64(len(nodes))*maxMapBytes/float64(html.Len())))], false
	}
	caption := "A circle's area is its volume, the sum of its vertices' degrees. A line's width is the weight of the edges between two circles, of which only the heaviest are drawn."
	legend := caption + " Select a circle to open it."
	if len(tree.levels) > 1 {
		legend += " A label such as “3:5” means cluster 5 of level_3, a column of --levels."
	}
	if slices.ContainsFunc(nodes, func(node *treeNode) bool { return node.isGroup && node.parent != nil }) {
		legend += " A dashed circle such as “7 +31” holds cluster 7 and 31 more, which are grouped only to fit in the picture."
	}
	if !isComplete {
		legend += " To keep the page small, faded circles do not open; --cluster-stats lists every cluster."
	}
	return Section{
		Title: "Map of the clusters", Legend: legend,
		Markup:      template.HTML(html.String()), // the template has escaped all text
		FileFigures: []Figure{{"cluster-map", "Map of the clusters", caption, b.buildDrawing(b.initial)}},
	}, nil
}

// selectNodes expands and returns the nodes that may fit in maxMapBytes, each after its parent:
// first the roots, and then by getRank.
func (b *mapBuilder) selectNodes() (nodes []*treeNode, isComplete bool) {
	var reached []*treeNode
	queue, byteCount := heap.New(maxMapBytes/minCircleBytes+maxCircleCount*len(b.roots)), 0
	visitNode := func(node *treeNode) {
		b.expandNode(node)
		nodes, byteCount = append(nodes, node), byteCount+minViewBytes+minCircleBytes*len(node.children)
		for _, child := range node.children {
			if child.parent == node {
				queue.Set(int32(len(reached)), b.getRank(child))
				reached = append(reached, child)
			}
		}
	}
	visitNode(b.initial)
	for _, root := range slices.Backward(b.roots) {
		if root != b.initial {
			visitNode(root)
		}
	}
	for queue.Len() > 0 && byteCount < maxMapBytes {
		index, _ := queue.Pop()
		visitNode(reached[index])
	}
	parallel.For(len(nodes), 1, func(_, index, _ int) { nodes[index].layOutChildren() })
	return nodes, queue.Len() == 0
}

// getRank is lower for a node whose largest cluster has more volume, so that the groups on the
// way to a cluster do not use up the page. Levels finer than the selected one come last.
func (b *mapBuilder) getRank(node *treeNode) float64 {
	volume := b.levels[node.levelIndex].descriptions[node.clusters[0]].Volume
	if node.levelIndex > b.selectedIndex {
		return 1 / volume
	}
	return -volume
}

// buildViews returns the views that have a drawing. Each holds those of its leaves.
func (b *mapBuilder) buildViews(nodes []*treeNode) (views []*mapView) {
	b.ids = make(map[*treeNode]string, len(nodes))
	for index, node := range nodes {
		b.ids[node] = fmt.Sprint("map-", index)
	}
	viewOf := map[*treeNode]*mapView{}
	for _, node := range nodes {
		view := b.buildView(node)
		if parent := viewOf[node.parent]; node.children == nil {
			view.Marker, parent.Leaves = parent.Drawing.Circles[slices.Index(node.parent.children, node)], append(parent.Leaves, view)
		} else {
			view.Drawing, viewOf[node], views = b.buildDrawing(node), view, append(views, view)
		}
	}
	return views
}

func (b *mapBuilder) buildView(node *treeNode) *mapView {
	view := &mapView{ID: b.ids[node], Title: b.formatTitle(node), IsInitial: node == b.initial}
	for ancestor := node.parent; ancestor != nil; ancestor = ancestor.parent {
		view.Ancestors = slices.Insert(view.Ancestors, 0, b.newReference(ancestor))
	}
	for _, root := range b.roots {
		if node.parent == nil && len(b.roots) > 1 {
			view.Tabs = append(view.Tabs, mapReference{b.ids[root], Grouped(len(root.clusters)), root == node})
		}
	}
	view.Facts = []Fact{{"vertices", Grouped(node.size)}, {"volume", formatWeight(node.volume)}}
	if !node.isGroup {
		b.describeCluster(view, b.levels[node.levelIndex], node)
	}
	return view
}

func (b *mapBuilder) describeCluster(view *mapView, level *treeLevel, node *treeNode) {
	cluster := node.clusters[0]
	d := level.descriptions[cluster]
	view.Facts = append(view.Facts, Fact{"conductance", Fixed(d.Conductance, 3).Text}, Fact{"density", Significant(d.Density, 2).Text})
	if d.LinkedCluster >= 0 {
		view.LinkedCluster = new(b.newReference(b.getNode(node.levelIndex, d.LinkedCluster)))
	}
	view.Enrichments = each(level.enrichments[cluster], formatEnrichment)
	view.Members = each(d.CentralMembers, func(v int32) string { return vertexName(b.Network.IDs, int(v)) })
	if d.Size > len(view.Members) {
		view.UnlistedCount = Grouped(d.Size - len(view.Members))
	}
	start, _ := slices.BinarySearchFunc(level.classCells, cluster, func(cell compare.ContingencyCell, c int32) int { return int(cell.Cluster - c) })
	for _, cell := range level.classCells[start:min(start+listedClassCount, len(level.classCells))] {
		if cell.Cluster == cluster {
			view.Classes = append(view.Classes, fmt.Sprintf("%s (%s)", shorten(b.ClassNames[cell.Class], maxLabelLength), formatPercentage(float64(cell.Count)/float64(d.Size))))
		}
	}
}

func (b *mapBuilder) newReference(node *treeNode) mapReference {
	return mapReference{ID: b.ids[node], Title: b.formatTitle(node)}
}

// formatCluster returns the label of a node's largest cluster in its column, and the number of its other clusters.
func (b *mapBuilder) formatCluster(node *treeNode) string {
	label := fmt.Sprint(node.clusters[0])
	if node.levelIndex == b.selectedIndex {
		label = b.formatClusterName(int(node.clusters[0]))
	}
	if len(node.clusters) > 1 {
		label += " +" + Grouped(len(node.clusters)-1)
	}
	return label
}

// formatLabel returns the text in a node's circle. One view may have clusters of several levels.
func (b *mapBuilder) formatLabel(node *treeNode) string {
	if node.levelIndex == b.selectedIndex {
		return b.formatCluster(node)
	}
	return fmt.Sprint(b.levels[node.levelIndex].resultIndex+1, ":", b.formatCluster(node))
}

func (b *mapBuilder) formatTitle(node *treeNode) string {
	title := "cluster " + b.formatCluster(node)
	if len(node.clusters) > 1 && node.parent == nil {
		title = "all " + Grouped(len(node.clusters)) + " clusters"
	} else if len(node.clusters) > 1 {
		title += " more"
	}
	if node.levelIndex != b.selectedIndex {
		title += " of " + FormatLevelName(b.levels[node.levelIndex].resultIndex)
	}
	return title
}

// formatWeight shows a sum of weights: in full if it counts edges, and otherwise to 4 digits.
func formatWeight(weight float64) string {
	if weight >= 1000 && weight < 1e12 {
		return Grouped(int(math.Round(weight)))
	}
	return Significant(weight, 4).Text
}
