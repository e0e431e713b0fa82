package graphio

import (
	"fmt"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// The limits on input. A file past one of them is refused.
const (
	// MaxVertices bounds vertices, rows and columns.
	MaxVertices = sparse.MaxDim
	// MaxEntries bounds edges, stored entries and lines.
	MaxEntries = sparse.MaxTriplets
	// MaxLine bounds a line in bytes, and leaves room for a METIS hub with millions of neighbors.
	MaxLine = textio.MaxLineBytes
	// MaxNesting bounds the depth of GML lists and GraphML elements.
	MaxNesting = 100
	// FreeVertices and VerticesPerEntry bound what a header may declare beyond
	// the data behind it, so that a few bytes cannot claim gigabytes.
	FreeVertices     = 2_000_000
	VerticesPerEntry = 20
)

// checkSize refuses declared sizes that exceed a limit or the available memory.
func checkSize(rows, cols, entries int) error {
	if err := checkLimits(max(rows, cols), entries); err != nil {
		return err
	}
	// A lower bound: 8 bytes a triplet, 4 a column index and 8 a row offset.
	return memory.Check(fmt.Sprintf("reading %d entries", entries), 12*float64(entries)+8*float64(rows))
}

// checkLimits refuses a dimension n or a count of entries that exceeds a limit.
func checkLimits(n, entries int) error {
	switch {
	case n > MaxVertices:
		return fmt.Errorf("%d vertices are over the limit of %d", n, MaxVertices)
	case entries > MaxEntries:
		return fmt.Errorf("%d entries are over the limit of %d", entries, MaxEntries)
	case n > FreeVertices+VerticesPerEntry*entries:
		return fmt.Errorf("%d vertices are declared for only %s; the limit is %d and %d more for each entry",
			n, textio.FormatCount(entries, "entry"), FreeVertices, VerticesPerEntry)
	}
	return nil
}
