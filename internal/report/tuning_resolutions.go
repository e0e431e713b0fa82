package report

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/compare"
)

var resolutionColumns = []column{kColumn, modularityColumn, viColumn, nmiColumn, ariColumn, conductanceColumn, timeColumn}

type resolutionJSON struct {
	// Resolution is null for the default.
	Resolution *float64 `json:"resolution"`
	scoresJSON
	Stability Number      `json:"stability"`
	Spread    *scoresJSON `json:"spread"`
}

func (t Tuning) newResolutionJSON(r compare.ResolutionScores) resolutionJSON {
	record := resolutionJSON{scoresJSON: toJSON(r.Mean), Stability: Number(r.Stability)}
	if r.Resolution > 0 {
		record.Resolution = &r.Resolution
	}
	if t.Repeat > 1 {
		record.Spread = new(toJSON(r.Spread))
	}
	return record
}

func (t Tuning) getResolutionLegend() string {
	return describeSeeds(t.Repeat) + " Each row's modularity is at its own resolution, so rows do not compare by it; the default selects a model, " +
		"and is scored at 1. Stability is the mean ARI between the clusters of two seeds."
}

// getResolutionCell is empty for the default in a table for programs.
func getResolutionCell(r compare.ResolutionScores) Cell {
	if r.Resolution == 0 {
		return Cell{Text: compare.DefaultName, numeric: true, value: math.NaN()}
	}
	return Significant(r.Resolution, -1)
}

func (t Tuning) newResolutionTable(form Form) *Table {
	columns := selectColumns(resolutionColumns, t.Options.Truth.Labels != nil)
	table := NewTable(slices.Concat([]string{"resolution"}, each(columns, func(col column) string { return col.name }), []string{"stability"})...)
	for _, r := range t.Resolutions {
		table.addWithSpreads(form, slices.Concat([]Cell{getResolutionCell(r)},
			each(columns, func(col column) Cell { return col.newCellWithSpread(r.Mean, r.Spread) }), []Cell{Fixed(r.Stability, 3)}))
	}
	return table
}

func (t Tuning) newResolutionRecords() *Table {
	table := NewTable("resolution", "stability")
	for _, col := range resolutionColumns {
		table.Header = append(table.Header, col.key, col.key+"_sd")
	}
	for _, r := range t.Resolutions {
		row := []Cell{getResolutionCell(r), Fixed(r.Stability, 3)}
		for _, col := range resolutionColumns {
			row = append(row, col.cell(r.Mean), col.cell(r.Spread))
		}
		table.Add(row...)
	}
	return table
}
