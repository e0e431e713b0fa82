package report

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
)

// Tuning presents the stages of a bootstrap, the resolutions, or both.
type Tuning struct {
	*compare.Tuning
	Options compare.TuneOptions
	// GraphFlags are those that gave the graph its meaning, such as --directed.
	GraphFlags []string
}

type tuningJSON struct {
	Stages      []stageJSON      `json:"stages"`
	Default     *stageJSON       `json:"default"`
	Recommended *int             `json:"recommended"`
	KeepDefault bool             `json:"keep_default"`
	Reason      string           `json:"reason"`
	Method      string           `json:"method"`
	Runs        int              `json:"runs"`
	Resolutions []resolutionJSON `json:"resolutions"`
}

type stageJSON struct {
	Stage    int    `json:"stage"`
	Vectors  int    `json:"vectors"`
	Levels   int    `json:"levels"`
	Rho      Number `json:"rho"`
	MeanRitz Number `json:"mean_ritz"`
	stageScoresJSON
	Spread *stageScoresJSON `json:"spread"`
}

type stageScoresJSON struct {
	K                 Number `json:"k"`
	Modularity        Number `json:"modularity"`
	VI                Number `json:"vi"`
	RefinedK          Number `json:"refined_k"`
	RefinedModularity Number `json:"refined_modularity"`
	RefinedVI         Number `json:"refined_vi"`
	Seconds           Number `json:"seconds"`
	TotalSeconds      Number `json:"total_seconds"`
}

func newStageScoresJSON(plain, refined compare.Scores) stageScoresJSON {
	return stageScoresJSON{Number(plain.K), Number(plain.Modularity), Number(plain.VI),
		Number(refined.K), Number(refined.Modularity), Number(refined.VI), Number(plain.EmbedSeconds), Number(refined.Seconds)}
}

// roundCounts makes the mean numbers of clusters whole, as programs that read them expect.
func roundCounts(s compare.StageScores) compare.StageScores {
	s.Plain.K, s.Refined.K = math.Round(s.Plain.K), math.Round(s.Refined.K)
	return s
}

func (t Tuning) newStageJSON(s compare.StageScores) stageJSON {
	s = roundCounts(s)
	record := stageJSON{s.Number, s.Vectors, s.Levels, Number(s.Rho), Number(s.MeanRitz), newStageScoresJSON(s.Plain, s.Refined), nil}
	if t.Repeat > 1 {
		record.Spread = new(newStageScoresJSON(s.PlainSpread, s.RefinedSpread))
	}
	return record
}

// MarshalJSON gives the stages, the recommendation and the resolutions.
func (t Tuning) MarshalJSON() ([]byte, error) {
	out := tuningJSON{Stages: each(t.Stages, t.newStageJSON), KeepDefault: t.KeepsDefault, Reason: t.Reason,
		Method: t.Options.String(), Runs: t.Repeat, Resolutions: each(t.Resolutions, t.newResolutionJSON)}
	if t.Stages != nil {
		out.Default, out.Recommended = new(t.newStageJSON(t.Default)), &t.Recommended
	}
	return json.Marshal(out)
}

// Layout returns the tuning in the given form. A form for programs holds one table: that of
// the resolutions if there are any.
func (t Tuning) Layout(form Form) (d Document) {
	switch {
	case form == JSON:
		return Document{jsonBlock(t)}
	case form.isForPrograms() && t.Resolutions != nil:
		return Document{t.newResolutionRecords().block(form)}
	case form.isForPrograms():
		return Document{t.newStageRecords().block(form)}
	}
	if t.Resolutions != nil {
		d = append(d, t.newResolutionTable(form).block(form), paragraph(t.getResolutionLegend(), form))
	}
	if t.Stages != nil {
		d = append(d, t.newStageTable(form).block(form), paragraph(t.getStageLegend(), form), paragraph(t.getAdvice(), form))
	}
	return d
}

func (t Tuning) getAdvice() string {
	if t.KeepsDefault {
		return fmt.Sprintf("Recommended: keep the default, without --stages (%s).", t.Reason)
	}
	o, flags := t.Options, fmt.Sprintf("--stages %d", t.Recommended)
	addFlag := func(isSet bool, flag string) {
		if isSet {
			flags += " " + flag
		}
	}
	addFlag(o.Embedding != embed.AMG, "--embedding "+o.Embedding.String())
	addFlag(o.Scaling != detect.Unscaled, "--scaling "+o.Scaling.String())
	addFlag(o.Detector != detect.Auto, "--detector "+o.Detector.String())
	addFlag(o.K > 0, fmt.Sprint("-k ", o.K))
	if o.Tau != nil {
		flags += fmt.Sprint(" --tau ", *o.Tau)
	}
	for _, resolution := range o.Resolutions {
		flags += fmt.Sprint(" --resolution ", resolution)
	}
	addFlag(o.NoRefine, "--no-refine")
	return fmt.Sprintf("Recommended: %s (%s).", strings.Join(append([]string{flags}, t.GraphFlags...), " "), t.Reason)
}

// Notes say what a reader could misread.
func (t Tuning) Notes() []string {
	if !t.Multilevel {
		return nil
	}
	return []string{"the multilevel detector ran, which does well even from rough vectors: --detector kmeans with -k shows the vectors alone"}
}

// describeSeeds begins the legend of a table of means.
func describeSeeds(repeat int) string {
	if repeat > 1 {
		return fmt.Sprintf("Mean ± standard deviation over %d seeds.", repeat)
	}
	return "One seed; --repeat gives the spread over several."
}

func (t Tuning) getStageLegend() string {
	return fmt.Sprintf("%s Q is the modularity. The seconds are those of a run that stops at the stage. The default stops at stage %d.",
		describeSeeds(t.Repeat), t.Default.Number)
}

// newStageRecords is for programs. Its last row is the default, whose stage is the one that it runs.
func (t Tuning) newStageRecords() *Table {
	scoreNames := []string{"k", "modularity", "vi", "refined_k", "refined_modularity", "refined_vi", "seconds", "total_seconds"}
	listScores := func(plain, refined compare.Scores) []float64 {
		return []float64{plain.K, plain.Modularity, plain.VI, refined.K, refined.Modularity, refined.VI, plain.EmbedSeconds, refined.Seconds}
	}
	formatNumbers := func(numbers ...float64) []Cell { return each(numbers, func(x float64) Cell { return Fixed(x, 0) }) }
	table := NewTable(slices.Concat([]string{"stage", "vectors", "levels", "rho", "mean_ritz"}, scoreNames, []string{"recommended", "default"},
		each(scoreNames, func(name string) string { return name + "_sd" }))...)
	t.visitStageRows(func(s compare.StageScores, isDefault, isRecommended bool) {
		table.Add(slices.Concat(formatNumbers(float64(s.Number), float64(s.Vectors), float64(s.Levels), s.Rho, s.MeanRitz),
			formatNumbers(listScores(s.Plain, s.Refined)...), []Cell{Text(strconv.FormatBool(isRecommended)), Text(strconv.FormatBool(isDefault))},
			formatNumbers(listScores(s.PlainSpread, s.RefinedSpread)...))...)
	})
	return table
}

func (t Tuning) visitStageRows(visit func(s compare.StageScores, isDefault, isRecommended bool)) {
	for _, s := range t.Stages {
		visit(roundCounts(s), false, !t.KeepsDefault && s.Number == t.Recommended)
	}
	visit(roundCounts(t.Default), true, t.KeepsDefault)
}

func (t Tuning) newStageTable(form Form) *Table {
	isPaper, hasTruth := t.Options.Embedding == embed.Paper, t.Options.Truth.Labels != nil
	table := NewTable("stage", "vectors", "mean λ", "K", "refined K", "Q", "refined Q")
	if isPaper {
		table.Header[2] = "ρ"
	}
	if hasTruth {
		table.Header = append(table.Header, "VI", "refined VI")
	}
	table.Header = append(table.Header, "embed s", "total s")
	t.visitStageRows(func(s compare.StageScores, isDefault, isRecommended bool) {
		row := []Cell{Int(s.Number), Int(s.Vectors), Significant(s.MeanRitz, 4)}
		if isDefault {
			row[0].Text = compare.DefaultName
		}
		if isPaper {
			row[2] = Significant(s.Rho, 3)
		}
		for _, col := range []column{kColumn, modularityColumn, viColumn} {
			if hasTruth || !col.needsTruth {
				row = append(row, col.newCellWithSpread(s.Plain, s.PlainSpread), col.newCellWithSpread(s.Refined, s.RefinedSpread))
			}
		}
		row = append(row, Fixed(s.Plain.EmbedSeconds, 3), Fixed(s.Refined.Seconds, 3))
		for i := range row {
			row[i].Strong = isRecommended
		}
		table.addWithSpreads(form, row)
	})
	return table
}
