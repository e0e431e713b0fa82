package report

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/compare"
)

// leastModularitySpan keeps an axis from blowing up what a change of seed does.
const leastModularitySpan = 0.04

// column is one score, as tables and figures show it.
type column struct {
	// key heads it in CSV, and name in a table for people.
	key, name string
	of        func(compare.Scores) float64
	decimals  int
	// better is 1 where higher is better, −1 where lower is, and otherwise 0.
	better     float64
	needsTruth bool

	title, caption string
	axis           Axis
}

var (
	kColumn = column{key: "k", name: "K", of: func(s compare.Scores) float64 { return s.K },
		title: "Number of clusters", caption: "How many clusters were found, or asked for.", axis: Axis{Label: "K", Whole: true}}
	modularityColumn = column{key: "modularity", name: "modularity", of: func(s compare.Scores) float64 { return s.Modularity }, decimals: 4, better: 1,
		title: "Modularity", caption: "Higher is better. The unrefined value shows what the embedding itself contributes.", axis: Axis{Label: "modularity", Span: leastModularitySpan}}
	viColumn = column{key: "vi", name: "VI", of: func(s compare.Scores) float64 { return s.VI }, decimals: 3, better: -1, needsTruth: true,
		title: "Distance to the truth", caption: "The variation of information: lower is better, and 0 is the truth itself.", axis: Axis{Label: "VI (nats)", Include: []float64{0}}}
	nmiColumn         = column{key: "nmi", name: "NMI", of: func(s compare.Scores) float64 { return s.NMI }, decimals: 3, better: 1, needsTruth: true}
	ariColumn         = column{key: "ari", name: "ARI", of: func(s compare.Scores) float64 { return s.ARI }, decimals: 3, better: 1, needsTruth: true}
	conductanceColumn = column{key: "conductance", name: "cond", of: func(s compare.Scores) float64 { return s.Conductance }, decimals: 3,
		title: "Conductance", caption: "The mean over the clusters. Lower is better among partitions with about the same K.", axis: Axis{Label: "mean conductance"}}
	embedColumn = column{key: "embed_seconds", name: "embed s", of: func(s compare.Scores) float64 { return s.EmbedSeconds }, decimals: 3}
	timeColumn  = column{key: "seconds", name: "seconds", of: func(s compare.Scores) float64 { return s.Seconds }, decimals: 3,
		title: "Time", caption: "Embedding and detection. A shared embedding counts in full for each method.", axis: Axis{Label: "seconds", Log: true}}

	scoreColumns = []column{
		kColumn, modularityColumn, viColumn,
		nmiColumn, ariColumn, conductanceColumn,
		{key: "disconnected_clusters", name: "discon", of: func(s compare.Scores) float64 { return s.Disconnected }},
		embedColumn,
		{key: "detect_seconds", name: "detect s", of: func(s compare.Scores) float64 { return s.DetectSeconds }, decimals: 3},
	}
)

// selectColumns returns the columns that have values.
func selectColumns(columns []column, hasTruth bool) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(col column) bool { return col.needsTruth && !hasTruth })
}

// newCellWithSpread shows a mean, and its spread if there is one.
func (c column) newCellWithSpread(mean, spread compare.Scores) Cell {
	cell := c.cell(mean)
	if finite(c.of(spread)) {
		cell.Spread = "± " + c.cell(spread).Text
	}
	return cell
}

// cell shows the score. A count gets a decimal if it is a mean that needs one.
func (c column) cell(s compare.Scores) Cell {
	if x := c.of(s); c.decimals == 0 && x != math.Trunc(x) {
		return Fixed(x, 1)
	}
	return Fixed(c.of(s), c.decimals)
}
