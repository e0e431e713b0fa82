package main

import (
	"fmt"
	"strconv"
)

// The target for the peak resident memory of the default cluster command.
const (
	bytesPerEdge   = 16
	bytesPerWeight = 8
	bytesPerVertex = 120
	baseMebibytes  = 30
)

func computeMemoryBudget(vertexCount, edgeCount int, isWeighted bool) float64 {
	budget := baseMebibytes<<20 + bytesPerEdge*edgeCount + bytesPerVertex*vertexCount
	if isWeighted {
		budget += bytesPerWeight * edgeCount
	}
	return float64(budget)
}

func describeMemoryBudget() string {
	return fmt.Sprintf("a peak of %d bytes an edge (%d with weights), plus %d a vertex, plus %d MiB",
		bytesPerEdge, bytesPerEdge+bytesPerWeight, bytesPerVertex, baseMebibytes)
}

func formatPeakMemory(peakBytes, budgetBytes float64) string {
	return fmt.Sprintf("%s of %s %s", mebibytes(peakBytes), mebibytes(budgetBytes), verdict(peakBytes <= budgetBytes))
}

// measurePeakMemory runs the default cluster command on graphs and their edge variants.
func measurePeakMemory(b *bench) error {
	table("The peak resident memory of the default `cluster`, from an edge list. Target: "+describeMemoryBudget()+".",
		"graph", "vertices", "edges", "peak MiB", "peak over target", "seconds")
	var names []string
	for _, base := range []string{"soc-Epinions1", "com-dblp", "delaunay-1m", "dcsbm-1m", "lfr-1m"} {
		names = append(names, base)
		for _, variant := range edgeVariants {
			names = append(names, base+variant.suffix)
		}
	}
	return b.eachGraph(names, func(name, path string) error {
		vertexCount, edgeCount, err := b.readGraphSize(path)
		if err != nil {
			return err
		}
		_, variant := splitVariant(name)
		if variant == nil {
			variant = &edgeVariant{}
		}
		s, budget := b.race(b.cluster(path, variant.flags...))[0], computeMemoryBudget(vertexCount, edgeCount, variant.isWeighted)
		row(name, strconv.Itoa(vertexCount), strconv.Itoa(edgeCount), formatPeakMemory(s.peakBytes, budget), fixed(s.peakBytes/budget, 2), s.time())
		return nil
	})
}

// readGraphSize uses the command, so that the benchmark's own process does not hold a large graph.
func (b *bench) readGraphSize(path string) (vertexCount, edgeCount int, err error) {
	info, err := b.smoothcut("info", path, "--json")()
	return int(info.value("vertices")), int(info.value("edges")), err
}
