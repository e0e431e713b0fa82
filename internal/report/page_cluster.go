package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

const (
	// maxBars is the most clusters whose sizes are still legible as bars.
	maxBars = 60
	// closeUpShare is the share of the vertices under which the largest clusters are
	// too small to see in the whole matrix.
	closeUpShare = 0.25
	// namedMembers is the number of vertices that stand for a cluster in the table.
	namedMembers = 4
)

// NewClusterPage reports on a clustering. prepared has the embedding to draw.
func NewClusterPage(c *Clustering, prepared *detect.Prepared) (*Page, error) {
	network, result, truth := c.Network, c.Result, c.Truth
	g, p, timings := network.Graph, result.Partition, result.Timings
	page := &Page{Title: "Clusters", Notes: slices.Concat(network.Notes, result.Notes)}
	page.Facts = append(graphFacts(g), Fact{"clusters", Grouped(p.K)}, Fact{"modularity", Fixed(result.Modularity, 4).Text})
	if truth.Labels != nil {
		agreement := compare.Agree(p, truth)
		page.Facts = append(page.Facts, Fact{"VI to truth", Fixed(agreement.VI, 3).Text},
			Fact{"NMI", Fixed(agreement.NMI, 3).Text}, Fact{"ARI", Fixed(agreement.ARI, 3).Text})
	}
	if result.Structure != detect.Untested {
		page.Facts = append(page.Facts, Fact{"structure", strings.ReplaceAll(result.Structure.String(), "_", " ")})
	}
	page.Facts = append(page.Facts, Fact{"seconds", Seconds(timings.Embed + timings.Detect + timings.Refine).Text})
	page.Verdict = fmt.Sprintf("Why K = %s: %s.", Grouped(p.K), result.KReason)

	tree, err := newClusterTree(c)
	if err != nil {
		return nil, err
	}
	mapSection, err := newMapSection(tree)
	if err != nil {
		return nil, err
	}
	page.add(mapSection)
	page.add(Section{Title: "The largest clusters", Table: newClustersTable(c, tree.levels[tree.selectedIndex]),
		Legend: "Conductance is the fraction of a cluster's edge weight that leaves it (of the rest's, if that is less): the lower, the better it is separated. " +
			"Density is the fraction of its pairs of vertices that have an edge."})
	if truth.Labels != nil {
		table, err := c.NewContingencyTable()
		if err != nil {
			return nil, err
		}
		page.add(Section{Title: "Clusters against classes", Table: table, Legend: "The number of each cluster's vertices in each class of the truth."})
	}
	page.add(Section{Title: "The graph, before and after", Figures: matrixFigures(g, p)})
	numbers := []Figure{sizesFigure(p)}
	if e := prepared.Embedding; e != nil {
		page.add(Section{Title: "The embedding", Figures: clusterScatters(network, prepared, p, c.formatClusterName)})
		numbers = append(spectrumFigures(e, result), numbers...)
	}
	section := Section{Title: "The number of clusters", Figures: numbers}
	if len(result.Candidates) > 0 {
		section.Table = newCandidatesTable(result.Candidates)
		section.Legend = "The partitions that were evaluated, before refinement and without small components. The gain is by how many nats one shortens the graph's description."
	}
	page.add(section)
	if trace := result.Trace; trace != nil && trace.Signal != nil {
		page.add(Section{Title: "The Canny detector", Figures: []Figure{signalFigure("vertices", trace.Signal)},
			Table: RoundsTable([]string{"K", "modularity"}, *trace)})
	}
	return page, nil
}

func newCandidatesTable(candidates []detect.CandidateScores) *Table {
	table := NewTable("candidate", "K", "modularity", "gain", "normalized cut")
	for _, c := range candidates {
		if c.IsSelected {
			c.Source += " (selected)"
		}
		table.Add(Text(c.Source), number(float64(c.K), Grouped(c.K)), Fixed(c.Modularity, 4), Fixed(c.Gain, 0), Fixed(c.NormalizedCut, 3))
	}
	return table
}

func graphFacts(g *graph.Graph) []Fact {
	return []Fact{{"vertices", Grouped(g.Vertices())}, {"edges", Grouped(g.Edges())}}
}

func vertexName(ids graphio.IDs, v int) string { return shorten(ids.Name(v), maxTipLength) }

// clusterColor gives no two clusters the same colour, other than grey.
func clusterColor(cluster int) Color {
	if cluster >= len(palette) {
		return Grey
	}
	return Nth(cluster)
}

// matrixFigures needs the clusters numbered from the largest.
func matrixFigures(g *graph.Graph, p graph.Partition) []Figure {
	caption := "A mark for each edge, with the vertices in the order of the input."
	if g.Vertices() > spyPixels {
		caption += " A pixel covers many vertices, so an even shade means that this order shows no structure."
	}
	figures := []Figure{
		{"matrix-before", "Adjacency matrix as read", caption,
			spy{matrix: g.Adjacency(), rows: spyAxis{label: "vertex"}, cols: spyAxis{label: "vertex"}}},
		{"matrix-after", "Sorted by cluster", "Each square on the diagonal is a cluster. Edges between clusters are grey.", clusteredSpy(g, p)},
	}
	var members, labels []int32
	for v, c := range p.Labels {
		if int(c) < len(palette) {
			members, labels = append(members, int32(v)), append(labels, c)
		}
	}
	if float64(len(members)) < closeUpShare*float64(g.Vertices()) {
		figures = append(figures, Figure{"matrix-corner", "Its corner, close up", fmt.Sprintf("The %d largest clusters alone.", len(palette)),
			clusteredSpy(g.Subgraph(members), graph.Partition{Labels: labels, K: len(palette)})})
	}
	return figures
}

func clusteredSpy(g *graph.Graph, p graph.Partition) spy {
	axis := spyAxis{label: "vertex, by cluster", order: p.Groups().Order(), blocks: p}
	return spy{matrix: g.Adjacency(), rows: axis, cols: axis, clustered: true}
}

// sizesFigure needs the clusters numbered from the largest.
func sizesFigure(p graph.Partition) Figure {
	sizes := p.Sizes()
	chart := Chart{X: Axis{Label: "cluster, by size", Whole: true}, Y: Axis{Label: "vertices", Whole: true}}
	if p.K <= maxBars {
		for c, size := range sizes {
			chart.Series = append(chart.Series, Series{X: []float64{float64(c)}, Y: []float64{float64(size)}, Style: Bars, Color: clusterColor(c)})
		}
	} else {
		// The ends of each run of equal sizes are enough, and there are O(√n) runs.
		curve := Series{Style: Line}
		for c, size := range sizes {
			if c == 0 || c == p.K-1 || size != sizes[c-1] || size != sizes[c+1] {
				curve.X, curve.Y = append(curve.X, float64(c)), append(curve.Y, float64(size))
			}
		}
		chart.Series, chart.Y.Log = []Series{curve}, true
	}
	caption := fmt.Sprintf("Vertices in the largest cluster: %s, in the median one: %s, in the smallest: %s.",
		Grouped(sizes[0]), Grouped(sizes[p.K/2]), Grouped(sizes[p.K-1]))
	return Figure{"cluster-sizes", "Cluster sizes", caption, chart}
}

func newClustersTable(c *Clustering, level *treeLevel) *Table {
	table := NewTable("cluster", "vertices", "share %", "conductance", "density", "central members")
	if len(c.Attributes) > 0 {
		table.Header = append(table.Header, "distinguished by")
	}
	for cluster, d := range level.descriptions[:min(len(level.descriptions), len(palette))] {
		names := each(d.CentralMembers[:min(d.Size, namedMembers)], func(v int32) string { return vertexName(c.Network.IDs, int(v)) })
		cells := []Cell{c.newClusterCell(cluster), newCountCell(d.Size), Fixed(100*float64(d.Size)/float64(c.Network.IDs.Len()), 1),
			Fixed(d.Conductance, 3), Significant(d.Density, 2), Text(strings.Join(names, ", ")),
			Text(strings.Join(each(level.enrichments[cluster], formatEnrichment), "; "))}
		table.Add(cells[:len(table.Header)]...)
	}
	return table
}
