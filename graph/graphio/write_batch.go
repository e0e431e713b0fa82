package graphio

import (
	"fmt"
	"io"

	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// WriteEdgeBatch writes one part of a ToTSV or ToCSV edge list, for a graph that is not
// in memory. The ids are the indices, and the edges must have no values.
func WriteEdgeBatch(w io.Writer, format Output, edges sparse.Triplets, isFirst bool) error {
	if format != ToTSV && format != ToCSV || len(edges.Rows) != len(edges.Cols) || edges.Values != nil {
		return fmt.Errorf("graphio: a batch must be .tsv or .csv, with equally many Rows and Cols and no Values; got .%v, %d, %d and %d",
			format, len(edges.Rows), len(edges.Cols), len(edges.Values))
	}
	header, separator := "", format.separator()
	if isFirst && format == ToCSV {
		header = formatEdgeHeader(separator, false)
	}
	return writeRows(w, header, len(edges.Rows), 2, func(dst []byte, index int) []byte {
		dst = append(textio.AppendInt(dst, int64(edges.Rows[index])), separator)
		return append(textio.AppendInt(dst, int64(edges.Cols[index])), '\n')
	})
}

func formatEdgeHeader(separator byte, isWeighted bool) string {
	if isWeighted {
		return fmt.Sprintf("source%ctarget%[1]cweight\n", separator)
	}
	return fmt.Sprintf("source%ctarget\n", separator)
}
