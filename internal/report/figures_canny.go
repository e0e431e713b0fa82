package report

import (
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/detect"
)

// signalFigure shows a sorted vector above the Canny filter's response, with the
// steps that were found. The vector has an entry for each of the things, such as "rows".
func signalFigure(things string, s *detect.Signal) Figure {
	const panelHeight = 210
	perSample := float64(s.Length-1) / float64(max(len(s.Sorted)-1, 1))
	rank := func(sample float64) float64 { return 1 + sample*perSample }
	between := func(sample float64) float64 { return rank(sample + 0.5) }

	var steps []Mark
	for _, step := range s.Steps {
		steps = append(steps, Mark{At: between(float64(step - 1))})
	}
	peaks := Series{Name: "proposed steps", Style: Rings, Color: Nth(3)}
	for _, peak := range s.Peaks {
		peaks.X, peaks.Y = append(peaks.X, between(float64(peak-1))), append(peaks.Y, s.Response[peak-1])
	}
	ranks := Axis{Whole: true, Include: []float64{1, float64(s.Length)}}
	sorted := Chart{X: ranks, Y: Axis{Label: "entry"}, Height: panelHeight, Marks: steps,
		Series: []Series{{Name: "sorted vector", X: each(Sequence(0, len(s.Sorted)), rank), Y: s.Sorted, Style: Line}, {Name: "steps kept", Style: Dashed, Color: Grey}}}
	ranks.Label = things + " in sorted order"
	response := Series{Name: "Canny response", X: each(Sequence(0, len(s.Response)), between), Y: s.Response, Style: Line, Color: Nth(1)}
	filtered := Chart{X: ranks, Y: Axis{Label: "response"}, Height: panelHeight, Marks: steps, Series: []Series{response, peaks}}

	caption := fmt.Sprintf("The first vector that showed steps. The filter proposed %d, and refinement and the signal-to-noise test kept %d.", len(s.Peaks), len(s.Steps))
	if len(s.Steps) == 0 {
		caption = "The first vector. No step passed the signal-to-noise test."
	}
	return Figure{"steps-" + things, "Steps in the " + things, caption, Panels{Columns: 1, Pictures: []Picture{sorted, filtered}}}
}

// RoundsTable lays the Canny detector's rounds out like Table 7.1 of Duff et al.
// Each side has two of the columns: its number of clusters and its modularity.
func RoundsTable(columns []string, sides ...detect.Trace) *Table {
	table := NewTable(slices.Concat([]string{"round", "state"}, columns)...)
	for at := range sides[0].Rounds {
		overlaid := []Cell{Int(at + 1), Text("before merging")}
		merged := []Cell{Int(at + 1), Text("after merging")}
		for _, side := range sides {
			round := side.Rounds[at]
			overlaid = append(overlaid, Int(round.Overlaid.K), Fixed(round.Overlaid.Modularity, 4))
			merged = append(merged, Int(round.Kept.K), Fixed(round.Kept.Modularity, 4))
		}
		table.Add(overlaid...)
		table.Add(merged...)
	}
	return table
}
