package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// Page reports on a comparison of methods on the network.
func (c Comparison) Page(network *graphio.Network) *Page {
	page := &Page{Title: "Comparison of methods", Notes: slices.Concat(network.Notes, c.Notes()), Verdict: c.getVerdict()}
	page.Facts = append(graphFacts(network.Graph), Fact{"methods", Grouped(len(c.Entries))}, Fact{"seeds", Grouped(max(c.Options.Repeat, 1))})
	if c.Truth != nil {
		page.Facts = append(page.Facts, Fact{"true classes", Grouped(int(c.Truth.K))}, Fact{"modularity of the truth", Fixed(c.Truth.Modularity, 4).Text})
	}
	quality, second := modularityColumn, conductanceColumn
	if c.hasTruth() {
		quality, second = viColumn, viColumn
	}
	page.add(Section{Title: "Quality and cost", Figures: []Figure{
		c.figure(modularityColumn, c.Truth), c.figure(second, nil), c.figure(kColumn, c.Truth), c.figure(timeColumn, nil), c.newTradeoffFigure(quality),
	}})
	page.add(Section{Title: "Scores", Table: c.table(onPage), Legend: "A lead that exceeds the spread over seeds is in bold. " + c.legend()})
	if c.Embeddings != nil {
		page.add(Section{Title: "The embeddings", Figures: c.newSpanFigures(), Table: c.newEmbeddingsTable(onPage), Legend: c.getEmbeddingsLegend()})
		page.add(Section{Title: "The angles between them", Table: c.newAnglesTable(onPage), Legend: anglesLegend})
		page.add(Section{Title: "Each embedding, in the same colours", Figures: c.newEmbeddingScatters(network)})
	}
	page.add(Section{Title: "How far the methods lie from each other", Figures: c.distanceFigures()})
	return page
}

// newTradeoffFigure shows one score of every method against its time.
func (c Comparison) newTradeoffFigure(col column) Figure {
	chart := Chart{X: timeColumn.axis, Y: col.axis, Height: float64(squareHeight)}
	chart.Y.Include = nil
	for _, entry := range c.succeeded() {
		if mean, spread := entry.Final().Summary(); finite(mean.Seconds) {
			series := Series{Name: shorten(entry.Name, maxNameLength), Style: Dots,
				Tips: []string{fmt.Sprintf("%s: %s in %s s", entry.Name, col.cell(mean).Text, timeColumn.cell(mean).Text)}}
			series.addEstimate(mean.Seconds, col.of(mean), col.of(spread))
			chart.Series = append(chart.Series, series)
		}
	}
	corner := map[float64]string{1: "top", -1: "bottom"}[col.better]
	return Figure{"quality-time", "Quality against time", fmt.Sprintf("Each method after any refinement. The %s left is better and faster.", corner), chart}
}

// figure shows one score of every method, and that of the truth if it is given.
func (c Comparison) figure(col column, truth *compare.Scores) Figure {
	d := dumbbells{axis: col.axis}
	summarize := func(outcome *compare.Outcome) estimate {
		mean, spread := outcome.Summary()
		return estimate{col.of(mean), col.of(spread)}
	}
	for _, entry := range c.succeeded() {
		row := dumbbell{shorten(entry.Name, maxNameLength), c.getMethodColor(entry), estimate{math.NaN(), math.NaN()}, summarize(entry.Final())}
		if entry.Refined != nil {
			row.before = summarize(entry.Plain)
		}
		d.rows = append(d.rows, row)
	}
	if truth != nil {
		d.marks = []Mark{{At: col.of(*truth), Label: "truth"}}
	}
	if c.Options.Repeat > 1 {
		col.caption += whiskersCaption
	}
	return Figure{"methods-" + col.key, col.title, col.caption, d}
}

// getMethodColor gives the methods of one embedding the same colour.
func (c Comparison) getMethodColor(entry *compare.Entry) Color {
	switch {
	case entry.Pipeline == nil:
		return Grey
	case entry.Name == compare.DefaultName:
		return Nth(len(embed.Methods()))
	}
	return c.getEmbeddingColor(entry.Pipeline.Embedding, entry.Pipeline.GetEmbeddingName())
}

func (c Comparison) distanceFigures() []Figure {
	entries := c.succeeded()
	if len(entries) < 2 {
		return nil
	}
	names := each(entries, func(e *compare.Entry) string { return shorten(e.Name, maxNameLength) })
	distances := func(of func(*compare.Entry) *compare.Outcome) [][]float64 {
		return each(entries, func(a *compare.Entry) []float64 {
			return each(entries, func(b *compare.Entry) float64 { return c.VI(of(a), of(b)) })
		})
	}
	plain, refined := distances(func(e *compare.Entry) *compare.Outcome { return e.Plain }), distances((*compare.Entry).Final)
	top := slices.Max(slices.Concat(slices.Concat(plain, refined)...))
	caption := "The variation of information between every two methods, in nats: 0 for equal partitions."
	if c.Options.Repeat > 1 {
		caption += " First seed only."
	}
	return []Figure{
		{"pairwise-vi-unrefined", "VI before refinement", caption, heatMap{names, plain, top}},
		{"pairwise-vi-refined", "VI after refinement", "On the same scale. A method without refinement is the same in both.", heatMap{names, refined, top}},
	}
}
