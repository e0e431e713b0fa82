package report

import (
	"cmp"
	"slices"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

const whiskersCaption = " Whiskers span one standard deviation each way."

// Page reports on the tuning of a method on the network.
func (t Tuning) Page(network *graphio.Network) *Page {
	page := &Page{Title: "Resolutions", Notes: slices.Concat(network.Notes, t.Notes())}
	page.Facts = append(graphFacts(network.Graph), Fact{"method", t.Options.String()}, Fact{"seeds", Grouped(t.Repeat)})
	if t.Stages != nil {
		recommended := Grouped(t.Recommended)
		if t.KeepsDefault {
			recommended = compare.DefaultName
		}
		page.Title, page.Verdict = "Bootstrap stages", t.getAdvice()
		page.Facts = append(page.Facts, Fact{"last stage run", Grouped(t.Stages[len(t.Stages)-1].Number)}, Fact{"recommended", recommended})
		page.add(Section{Title: "What each stage buys", Figures: t.newStageFigures()})
		page.add(Section{Title: "Stage by stage", Table: t.newStageTable(onPage), Legend: t.getStageLegend()})
	}
	if t.Resolutions != nil {
		page.add(Section{Title: "By resolution", Figures: t.newResolutionFigures(), Table: t.newResolutionTable(onPage), Legend: t.getResolutionLegend()})
	}
	return page
}

// addEstimate appends a point, with a whisker if its spread is a number.
func (one *Series) addEstimate(x, mean, spread float64) {
	one.X, one.Y, one.Low, one.High = append(one.X, x), append(one.Y, mean), append(one.Low, mean-spread), append(one.High, mean+spread)
}

func (t Tuning) newStageFigures() []Figure {
	recommended := Mark{At: float64(t.Recommended), Label: "recommended"}
	if t.KeepsDefault {
		recommended.Label = "where the default stops"
	}
	newChart := func(y Axis, plainName, refinedName string, getPlain, getRefined func(compare.Scores) float64) Chart {
		plain, refined := Series{Name: plainName, Style: LineRings}, Series{Name: refinedName}
		for _, s := range t.Stages {
			plain.addEstimate(float64(s.Number), getPlain(s.Plain), getPlain(s.PlainSpread))
			refined.addEstimate(float64(s.Number), getRefined(s.Refined), getRefined(s.RefinedSpread))
		}
		return Chart{X: stageAxis, Y: y, Marks: []Mark{recommended}, Series: []Series{plain, refined}}
	}
	var figures []Figure
	for _, col := range selectColumns([]column{modularityColumn, viColumn, kColumn}, t.Options.Truth.Labels != nil) {
		if col.key == kColumn.key && t.Options.K > 0 {
			continue
		}
		chart, byDefault := newChart(col.axis, "unrefined", "refined", col.of, col.of), t.Default.Refined
		if t.Options.NoRefine {
			byDefault = t.Default.Plain
		}
		chart.Series = append(chart.Series, Series{Name: compare.DefaultName, Style: Dashed,
			X: []float64{chart.Series[0].X[0], slices.Max(chart.Series[0].X)}, Y: []float64{col.of(byDefault), col.of(byDefault)}})
		figures = append(figures, Figure{"stages-" + col.key, col.title, col.caption + t.describeWhiskers(), chart})
	}
	return append(figures,
		Figure{"stages-seconds", "Time", "What a run that stops at this stage takes, without reading the file.",
			newChart(Axis{Label: "seconds", Include: []float64{0}}, "embedding", "with detection and refinement", embedColumn.of, timeColumn.of)},
		convergenceFigure(t.Options.Embedding, each(t.Stages, func(s compare.StageScores) embed.Stage { return s.Stage }), recommended))
}

func (t Tuning) describeWhiskers() string {
	if t.Repeat > 1 {
		return whiskersCaption
	}
	return ""
}

func (t Tuning) newResolutionFigures() (figures []Figure) {
	byDefault, axis := t.Resolutions[0], Axis{Label: "resolution", Log: true}
	rows := slices.SortedFunc(slices.Values(t.Resolutions[1:]), func(a, b compare.ResolutionScores) int { return cmp.Compare(a.Resolution, b.Resolution) })
	newChart := func(y Axis, getEstimate func(compare.ResolutionScores) estimate) Chart {
		var series Series
		for _, r := range rows {
			series.addEstimate(r.Resolution, getEstimate(r).mean, getEstimate(r).spread)
		}
		return Chart{X: axis, Y: y, Series: []Series{series}, Marks: []Mark{{At: getEstimate(byDefault).mean, Horizontal: true, Label: compare.DefaultName}}}
	}
	for _, col := range selectColumns([]column{kColumn, viColumn}, t.Options.Truth.Labels != nil) {
		figures = append(figures, Figure{"resolutions-" + col.key, col.title, col.caption + t.describeWhiskers(),
			newChart(col.axis, func(r compare.ResolutionScores) estimate { return estimate{col.of(r.Mean), col.of(r.Spread)} })})
	}
	if t.Repeat > 1 {
		figures = append(figures, Figure{"resolutions-stability", "Stability", "The mean ARI between the clusters of two seeds: 1 where the seed changes nothing.",
			newChart(Axis{Label: "ARI", Include: []float64{1}}, func(r compare.ResolutionScores) estimate { return estimate{mean: r.Stability} })})
	}
	return figures
}
