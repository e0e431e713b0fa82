package main

import (
	"fmt"
	"strconv"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

// Lower bounds of the working memory in bytes, beyond the input matrix. Each lies under
// the smallest peak measured on meshes, paths, block models and scattered components, so
// that no job that fits is refused. memory.SetExhaustionHandler covers the remainder.
const (
	// Per embedded vertex: with the default block, and for each further dimension of -d.
	minEmbeddingBytes, amgDimensionBytes, eigenDimensionBytes = 96, 12, 24
	// Per row, and per entry.
	blocksRowBytes, blocksEntryBytes = 96, 4
	solveRowBytes                    = 40
)

// A component counts as embedded if it has minEmbeddedFraction of the vertices, and
// minEmbeddedRatio of those of the largest. Smaller ones may be left out.
const minEmbeddedFraction, minEmbeddedRatio = 0.01, 0.5

// checkMemory refuses the current command if its work on m, an adjacency matrix or
// any other, cannot fit in memory.
func (a *app) checkMemory(m *sparse.Matrix) error {
	rows, _ := m.Dims()
	task := fmt.Sprintf("%s on this input", a.command.Name())
	if a.isAnyGiven("dimensions") {
		task += " with -d " + a.getValue("dimensions")
	}
	// Finding the components takes a pass over the edges, which most runs can skip.
	if !a.verbose && memory.Check(task, a.estimatePeakBytes(m, func() int { return rows })) == nil {
		return nil
	}
	requiredBytes := a.estimatePeakBytes(m, func() int { return countEmbeddedVertices(m) })
	a.detail("memory: at least %.0f MiB", requiredBytes/(1<<20))
	return memory.Check(task, requiredBytes)
}

// estimatePeakBytes returns a lower bound of the command's peak memory on m.
func (v invocation) estimatePeakBytes(m *sparse.Matrix, countEmbedded func() int) float64 {
	offsets, columns, values := m.Raw()
	rows, entries := float64(len(offsets)), float64(len(columns))
	matrixBytes := 8*rows + 4*entries + 8*float64(len(values))
	switch {
	case v.isCommand("blocks"):
		return matrixBytes + blocksRowBytes*rows + blocksEntryBytes*entries
	case v.isCommand("solve"):
		return matrixBytes + solveRowBytes*rows
	case v.isCommand("cluster", "embed", "compare", "tune"):
		vertexCount, float32Savings := countEmbedded(), 4*float64(len(values))
		return matrixBytes + max(0, float64(vertexCount)*v.estimateEmbeddingBytes(vertexCount)-float32Savings)
	}
	return matrixBytes
}

// estimateEmbeddingBytes returns the bytes for each of vertexCount embedded vertices.
func (v invocation) estimateEmbeddingBytes(vertexCount int) float64 {
	dimensions, _ := strconv.Atoi(v.getValue("dimensions")) // 0 without the flag
	dimensions = min(dimensions, vertexCount-1)
	switch {
	case v.isAnyEmbeddingListed("eigen"):
		return float64(max(minEmbeddingBytes, eigenDimensionBytes*dimensions))
	case v.isAnyEmbeddingListed("amg"):
		return float64(max(minEmbeddingBytes, amgDimensionBytes*dimensions))
	case v.isAnyEmbeddingListed("paper"): // its stages, and not -d, bound the vectors
		return minEmbeddingBytes
	}
	return 0
}

func countEmbeddedVertices(adjacency *sparse.Matrix) (count int) {
	components, maxSize := adjacency.BreadthFirst(), 0
	for c := range components.Count() {
		maxSize = max(maxSize, len(components.Of(c)))
	}
	minSize := max(2, minEmbeddedFraction*float64(len(components.Order())), minEmbeddedRatio*float64(maxSize))
	for c := range components.Count() {
		if size := len(components.Of(c)); float64(size) >= minSize {
			count += size
		}
	}
	return count
}
