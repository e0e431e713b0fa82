package main

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"runtime/debug"
	"strconv"

	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/report"
)

// scale clusters ever larger graphs, and draws time and memory against edges.
func scale(b *bench) error {
	table(fmt.Sprintf("The default `cluster` on shuffled LFR graphs and triangulated grids. Targets: at most %d× the time for 10× the graph, "+
		"and %s.", maxGrowth, describeMemoryBudget()),
		"graph", "vertices", "edges", "clusters", "modularity", "seconds", "growth", "peak MiB")
	times, peaks := logChart("Time of smoothcut cluster", "seconds"), logChart("Peak memory of smoothcut cluster", "MiB")
	for _, family := range []struct {
		name    string
		ofEdges func(edges float64) generate.Model
	}{
		{"lfr", func(edges float64) generate.Model { return lfr(int(edges / 10)) }},
		{"mesh", func(edges float64) generate.Model {
			side := int(math.Sqrt(edges/3)) + 2
			return generate.Grid{Shape: []int{side, side}, Triangulated: true}
		}},
	} {
		if !b.wants(family.name) {
			continue
		}
		seconds, memory, err := b.climb(family.name, family.ofEdges)
		if err != nil {
			return err
		}
		times.Series, peaks.Series = append(times.Series, seconds), append(peaks.Series, memory)
	}
	return writeFile(filepath.Join(b.figures, "scale.svg"), func(w io.Writer) error {
		return report.WriteSVG(w, report.Panels{Pictures: []report.Picture{times, peaks}})
	})
}

// climb prints the rows of one family, and returns seconds and MiB by edges.
func (b *bench) climb(name string, ofEdges func(float64) generate.Model) (seconds, memory report.Series, err error) {
	var before sample
	seconds.Name, memory.Name = name, name
	for power := 4; math.Pow10(power) <= b.maxEdges; power++ {
		path, err := b.make(fmt.Sprintf("%s-1e%d", name, power), shuffled(ofEdges(math.Pow10(power))))
		if err != nil {
			return seconds, memory, err
		}
		debug.FreeOSMemory() // the largest graphs need all of the machine
		vertices, edges, err := b.readGraphSize(path)
		if err != nil {
			return seconds, memory, err
		}
		s, grown := b.race(b.cluster(path, "--json"))[0], ""
		if s.err != nil {
			return seconds, memory, s.err
		}
		if seconds.X != nil {
			grown = growth(before, s)
		}
		row(name, strconv.Itoa(vertices), strconv.Itoa(edges), fixed(s.value("k"), 0), fixed(modularity(s), 4), s.time(),
			grown, formatPeakMemory(s.peakBytes, computeMemoryBudget(vertices, edges, false)))
		seconds.X, seconds.Y = append(seconds.X, float64(edges)), append(seconds.Y, s.seconds)
		memory.X, memory.Y, before = seconds.X, append(memory.Y, s.peakBytes/(1<<20)), s
	}
	return seconds, memory, nil
}

func logChart(title, unit string) *report.Chart {
	return &report.Chart{Title: title, X: report.Axis{Label: "edges", Log: true}, Y: report.Axis{Label: unit, Log: true}, Width: 440}
}
