package report

import (
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

// BlocksPage reports on the block structure of a matrix.
func BlocksPage(m *graphio.Matrix, b *detect.BlockStructure) *Page {
	rows, cols := m.Matrix.Dims()
	page := &Page{Title: "Block structure", Notes: slices.Concat(m.Notes, b.Notes), Facts: []Fact{
		{"size", Grouped(rows) + " × " + Grouped(cols)}, {"nonzeros", Grouped(m.Matrix.Nonzeros())},
		{"row clusters", Grouped(b.Rows.K)}, {"row modularity", Fixed(b.RowModularity, 4).Text},
		{"column clusters", Grouped(b.Cols.K)}, {"column modularity", Fixed(b.ColModularity, 4).Text},
	}}
	page.Verdict = fmt.Sprintf("Structural rank: %s. Blocks in the triangular form: %s. Dominant entries set aside: %s.",
		Grouped(b.Decomposition.Transversal.Size), Grouped(b.Decomposition.Blocks), Grouped(b.Dominant))
	page.add(Section{Title: "The matrix, before and after", Figures: []Figure{
		{"matrix-before", "As read", "A mark for each nonzero, whatever its size.",
			spy{matrix: m.Matrix, rows: spyAxis{label: "row"}, cols: spyAxis{label: "column"}}},
		{"matrix-after", "Permuted", "Lines part the row clusters and the column clusters, except very small ones.",
			spy{matrix: m.Matrix, rows: spyAxis{"row, by cluster", b.RowOrder, b.Rows}, cols: spyAxis{"column, by cluster", b.ColOrder, b.Cols}}},
	}})
	var signals []Figure
	if s := b.RowTrace.Signal; s != nil {
		signals = append(signals, signalFigure("rows", s))
	}
	if s := b.ColTrace.Signal; s != nil {
		signals = append(signals, signalFigure("columns", s))
	}
	page.add(Section{Title: "The Canny detector", Figures: signals})
	if len(b.RowTrace.Rounds) > 0 {
		page.add(Section{Title: "Round by round",
			Table:  RoundsTable([]string{"row clusters", "row modularity", "column clusters", "column modularity"}, b.RowTrace, b.ColTrace),
			Legend: "The search in the largest block. Each round lays the steps of fresh vectors over the clusters, and merges the pieces while modularity rises."})
	}
	return page
}
