package graphio

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// maxEdgeListWidth is the most columns of bare numbers that pass for an edge
// list: two ends, a weight and a time.
const maxEdgeListWidth = 4

// isAdjacencyMatrix tells a matrix from an edge list.
func isAdjacencyMatrix(t *table.Table, isBipartite bool) bool {
	s := t.Sample
	if t.Width < 3 || len(s) == 0 || isKONECT(t, "") {
		return false
	}
	// Row labels that name columns decide even if a row or column is extra, so that it is refused.
	labelCount := max(countColumnNames(t, 0), countColumnNames(t, t.Width-1))
	if labelCount == len(s) && (!t.IsComplete || len(s) == t.Width-1) || labelCount > 2 && 2*labelCount > len(s) && (t.Header[0] != "" || s.IsText(0)) {
		return true
	}
	if _, _, areEndsNamed := findNamedEnds(t.Header); areEndsNamed {
		return false
	}
	for column := 1; column < min(t.Width, table.MaxInspectedColumns); column++ {
		if s.IsText(column) {
			return false
		}
	}
	if t.Width > maxEdgeListWidth || isBipartite && t.Header != nil && t.Header[0] == "" && s.IsText(0) {
		return s.IsNumeric(0) || t.Header != nil
	}
	return t.IsComplete && len(s) == t.Width && isUnlabeledAdjacency(t)
}

// countColumnNames returns the number of distinct cells of a column that the header has as names.
func countColumnNames(t *table.Table, column int) (count int) {
	for value := range t.Sample.GetValues(column) {
		if slices.Contains(t.Header, value) {
			count++
		}
	}
	return count
}

// isUnlabeledAdjacency reports whether a square sample is all 0 and 1, or symmetric with a zero diagonal.
func isUnlabeledAdjacency(t *table.Table) bool {
	var entries sparse.Triplets
	isBinary, hasLoop := true, false
	for i, r := range t.Sample {
		for j := range t.Width {
			x, err := t.ParseNumber(r.GetCell(j))
			if err != nil {
				return false
			}
			entries.Add(i, j, x)
			isBinary, hasLoop = isBinary && (x == 0 || x == 1), hasLoop || i == j && x != 0
		}
	}
	m, err := sparse.FromTriplets(t.Width, t.Width, entries)
	return isBinary || !hasLoop && err == nil && m.IsSymmetric()
}

// matrixBlock is a block of a dense matrix, with its rows counted from the block's first.
type matrixBlock struct {
	sparse.Triplets
	rowCount int
	labels   IDs
}

// readMatrixRows reads a dense matrix, optionally with names above it and to its left.
func readMatrixRows(in *input, t *table.Table) (*content, error) {
	labelWidth := 0
	if t.Sample.IsText(0) || t.Header != nil && (t.Header[0] == "" || !textio.IsFloat([]byte(t.Header[0])) && countColumnNames(t, 0) == len(t.Sample)) {
		labelWidth = 1
	}
	t.MinWidth = t.Width
	keepsZeros := in.Weights.isZeroStrongest()
	blocks, err := table.Scan(t, func(_ int, rows *table.Rows) (block matrixBlock, err error) {
		for ; rows.Next(); block.rowCount++ {
			if labelWidth > 0 {
				block.labels.add(rows.GetText(0))
			}
			for column := labelWidth; column < t.Width; column++ {
				if cell := rows.GetCell(column); len(cell) == 0 || string(cell) == "0" && !keepsZeros {
					continue
				}
				if x, err := in.checked(rows.GetNumber(column)); err != nil {
					return block, err
				} else if x != 0 || keepsZeros {
					block.Add(block.rowCount, column-labelWidth, x)
				}
			}
		}
		return block, nil
	})
	if err != nil {
		return nil, err
	}
	c, rowCount := &content{direction: directed, isDense: true}, 0
	for _, block := range blocks {
		shift(block.Rows, rowCount)
		c.rowIDs.addAll(block.labels)
		c.parts, rowCount = append(c.parts, block.Triplets), rowCount+block.rowCount
	}
	if in.startsWithColumnNumbers(t) && rowCount == t.Width+1 {
		for index := range c.parts {
			keep(&c.parts[index], func(i, _ int32, _ float64) bool { return i > 0 })
			shift(c.parts[index].Rows, -1)
		}
		rowCount--
	}
	return c, c.nameMatrix(in, t, rowCount, labelWidth)
}

func shift(indices []int32, offset int) {
	for index := range indices {
		indices[index] += int32(offset)
	}
}

// nameMatrix gives the rows and columns their ids. Where both have the same
// names, the columns are put in the order of the rows.
func (c *content) nameMatrix(in *input, t *table.Table, rows, labelWidth int) error {
	cols := t.Width - labelWidth
	if c.colIDs = Numbered(cols, 0); t.Header != nil {
		c.colIDs = Named(t.Header[labelWidth:])
	}
	switch {
	case rows != cols && !in.anyShape && !in.Bipartite:
		return fmt.Errorf("a table of %d × %d numbers is no adjacency matrix: for an edge list give --format edges, for two kinds of vertex --bipartite, "+
			"for a first row of numeric names --header yes, and for points use knn", rows, cols)
	case labelWidth == 0 && rows == cols:
		c.rowIDs = c.colIDs
	case labelWidth == 0:
		c.rowIDs = Numbered(rows, 0)
	case t.Header == nil && rows == cols:
		c.colIDs = c.rowIDs
	}
	for _, ids := range []IDs{c.rowIDs, c.colIDs} {
		if !utf8.Valid(ids.text) {
			return fmt.Errorf("the header %w", textio.ErrEncoding)
		}
		if ids.isText() && ids.repeated() != nil {
			return fmt.Errorf("the matrix has two rows or columns named %s", textio.Quote(ids.repeated()))
		}
	}
	if labelWidth == 0 || rows != cols {
		return nil
	}
	find, positions := c.rowIDs.finder(), make([]int32, cols)
	for j := range positions {
		if positions[j] = int32(find(c.colIDs.name(j))); positions[j] < 0 && (in.anyShape || in.Bipartite) {
			return nil
		} else if positions[j] < 0 {
			return fmt.Errorf("the adjacency matrix has a column %s but no such row", textio.Quote(c.colIDs.name(j)))
		}
	}
	for _, part := range c.parts {
		for index, j := range part.Cols {
			part.Cols[index] = positions[j]
		}
	}
	c.colIDs = c.rowIDs
	return nil
}
