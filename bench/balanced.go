package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

const (
	// allowedImbalance is the default of gpmetis.
	allowedImbalance = 0.03
	// maxCutRatio is the target for the mean of the edge cuts over those of gpmetis.
	maxCutRatio = 1.1
	// maxMETISWeight is the largest weight after rounding: gpmetis sums integers in 32 bits.
	maxMETISWeight = 1000
)

// balancedCase is a graph with its numbers of parts. It is a file of -metis-graphs, a
// file of -data, or else a grid.
type balancedCase struct {
	name, metisFile, dataFile string
	gridShape                 []int
	partCounts                []int
}

var balancedCases = []balancedCase{
	{name: "4elt", metisFile: "4elt.graph", partCounts: []int{2, 64}},
	{name: "mdual", metisFile: "mdual.graph", partCounts: []int{2, 8, 64}},
	{name: "copter2", metisFile: "copter2.graph", partCounts: []int{16}},
	{name: "usroads", dataFile: "graphs/usroads.mtx.gz", partCounts: []int{8, 100}},
	{name: "vt2010", dataFile: "graphs/vt2010.mtx.gz", partCounts: []int{12}},
	{name: "email-Enron", dataFile: "graphs/email-Enron.txt.gz", partCounts: []int{2, 32}},
	{name: "com-dblp", dataFile: "graphs/com-dblp.txt.gz", partCounts: []int{24}},
	{name: "grid-100x100x100", gridShape: []int{100, 100, 100}, partCounts: []int{5, 256}},
}

var gpmetisSecondsPattern = regexp.MustCompile(`Partitioning:\s+([0-9.]+)`)

// compareBalancedParts runs cluster -k --max-size and gpmetis on the same files.
func compareBalancedParts(b *bench) error {
	if _, err := exec.LookPath(b.gpmetis); err != nil {
		return fmt.Errorf("install Debian's package metis, or give -gpmetis: %w", err)
	}
	table(fmt.Sprintf("At most %v%% imbalance. Seconds are from the graph in memory to the labels, and in brackets of the whole process. "+
		"The first figure of gpmetis is CPU time, so the speed-up needs an idle machine.", 100*allowedImbalance),
		"graph", "K", "cut", "gpmetis's cut", "ratio", "seconds", "gpmetis's seconds", "speed-up")
	var cutRatios, speedups []float64
	for _, c := range balancedCases {
		if !b.wants(c.name) {
			continue
		}
		if c.metisFile != "" && b.metisGraphs == "" || c.dataFile != "" && b.data == "" {
			log.Printf("left out %s: it needs -metis-graphs or -data", c.name)
			continue
		}
		path, err := b.writeBalancedCase(c)
		if err != nil {
			return err
		}
		network, err := readFile(b.ctx, path, graphio.ReadGraph)
		if err != nil {
			return err
		}
		for _, k := range c.partCounts {
			scorer := partitionScorer{bench: b, Network: network, edges: path}
			results := b.race(scorer.newBalancedRun(k), scorer.newGPMETISRun(k))
			own, peer := results[0], results[1]
			cutRatio, speedup := own.value("cut")/peer.value("cut"), peer.value("seconds.detect")/own.value("seconds.detect")
			formatSeconds := func(s sample) string { return fixed(s.value("seconds.detect"), 3) + " (" + s.time() + ")" }
			row(c.name, strconv.Itoa(k), fixed(own.value("cut"), 0), fixed(peer.value("cut"), 0), fixed(cutRatio, 2),
				formatSeconds(own), formatSeconds(peer), fixed(speedup, 1)+"×")
			cutRatios, speedups = append(cutRatios, cutRatio), append(speedups, speedup)
		}
	}
	cutRatio, speedup := stat.GeometricMean(cutRatios, nil), stat.GeometricMean(speedups, nil)
	fmt.Printf("\nGeometric means: the cut ratio is %.2f (target %v: %s), and the speed-up %.1f× (target 1: %s).\n",
		cutRatio, maxCutRatio, verdict(cutRatio <= maxCutRatio), speedup, verdict(speedup >= 1))
	return nil
}

func (scorer *partitionScorer) newBalancedRun(k int) contender {
	maxSize := int((1 + allowedImbalance) * float64(scorer.Graph.Vertices()) / float64(k))
	run := scorer.cluster(scorer.edges, "--json", "-k", strconv.Itoa(k), "--max-size", strconv.Itoa(maxSize))
	return func() (sample, error) {
		s, err := run()
		if err != nil {
			return s, err
		}
		return scorer.addCut(s, scorer.labelsPath())
	}
}

func (scorer *partitionScorer) newGPMETISRun(k int) contender {
	return func() (sample, error) {
		s, err := scorer.measure(scorer.gpmetis, scorer.edges, strconv.Itoa(k))
		if err != nil {
			return s, err
		}
		match := gpmetisSecondsPattern.FindSubmatch(s.stdout)
		if match == nil {
			return s, fmt.Errorf("gpmetis printed no partitioning time: %s", s.stdout)
		}
		if s.values["seconds.detect"], err = strconv.ParseFloat(string(match[1]), 64); err != nil {
			return s, err
		}
		return scorer.addCut(s, fmt.Sprintf("%s.part.%d", scorer.edges, k))
	}
}

// addCut adds the value cut, of the partition in the file at path.
func (scorer *partitionScorer) addCut(s sample, path string) (sample, error) {
	p, err := scorer.readPartition(path)
	s.values["cut"] = compare.ComputeCutScores(scorer.Graph, p).EdgeCut
	return s, err
}

// writeBalancedCase writes the graph to the work directory, since gpmetis writes beside its input.
func (b *bench) writeBalancedCase(c balancedCase) (path string, err error) {
	if path = b.path(c.name + ".graph"); exists(path) {
		return path, nil
	}
	g, err := b.loadBalancedCase(c)
	if err != nil {
		return "", err
	}
	return path, writeFile(path, func(w io.Writer) error { return writeMETISGraph(w, g) })
}

func (b *bench) loadBalancedCase(c balancedCase) (*graph.Graph, error) {
	if c.gridShape != nil {
		grid, err := generate.Grid{Shape: c.gridShape}.Generate(b.ctx, graphSeed)
		if err != nil {
			return nil, err
		}
		return grid.Graph, nil
	}
	path := filepath.Join(b.data, c.dataFile)
	if c.metisFile != "" {
		path = filepath.Join(b.metisGraphs, c.metisFile)
	}
	network, err := readFile(b.ctx, path, graphio.ReadGraph)
	if err != nil {
		return nil, err
	}
	return network.Graph.Normalized(), nil
}

// writeMETISGraph omits the loops, and rounds weights up to integers of at most maxMETISWeight.
func writeMETISGraph(w io.Writer, g *graph.Graph) error {
	format, maxWeight := "", 0.0
	_, _, allWeights := g.Adjacency().Raw()
	if allWeights != nil {
		format, maxWeight = " 001", slices.Max(allWeights)
	}
	text := fmt.Appendf(nil, "%d %d%s\n", g.Vertices(), g.Edges(), format)
	for v := range g.Vertices() {
		neighbors, weights := g.Neighbors(v)
		for index, u := range neighbors {
			text = fmt.Appendf(text, " %d", u+1)
			if allWeights != nil {
				text = fmt.Appendf(text, " %.0f", math.Ceil(weights[index]/maxWeight*maxMETISWeight))
			}
		}
		text = append(text, '\n')
	}
	_, err := w.Write(text)
	return err
}
