package graphio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

func readLabelTable(in *input, ids *IDs) (*labelRows, error) {
	t, err := in.openTable(func(names []string, _ table.Sample) bool {
		return containsSelectedName(names, in.ID, in.Label) || table.FindColumn(names, labelNames...) >= 0 && table.FindColumn(names, idNames...) >= 0
	})
	if err != nil {
		return nil, err
	}
	if t.Width == 1 && len(t.Sample) > 0 && in.ID == "" && cmp.Or(t.GetName(0), table.NormalizeName(string(t.Sample[0].Cells[0]))) == "id" {
		return nil, errors.New("the file has a column of ids, but none of labels")
	}
	isVertex := newVertexTest(ids)
	if t.Header == nil && in.ID == "" && in.Label == "" && isCommunityList(t.Sample, isVertex) {
		return readCommunityLists(in, t)
	}
	// Labels such as "class A" start with a word that repeats and is no vertex.
	if s := t.Sample; t.UsesSeparator(" ") && t.Header == nil && s.IsText(0) && s[1:].ContainsAny(string(s[0].Cells[0])) && (ids == nil || s.CountCells(0, isVertex) == 0) {
		t = table.OpenLists(in.Reader, "\t")
		t.Width = 1
	}
	idColumn, labelColumn, err := inferLabelColumns(in, t, isVertex)
	if err != nil {
		return nil, err
	}
	t.HasMarkedIDs = (idColumn < 0 || ids == nil) && t.HasMarkedIDs || ids != nil && bytes.ContainsAny(ids.text, "#%")
	t.MinWidth, t.WidthAdvice = idColumn+1, "; a partition has one row for each vertex, with its id and its label"
	blocks, err := table.Scan(t, func(_ int, rows *table.Rows) (block labelRows, err error) {
		if pairs := (table.PairColumns{First: idColumn, Second: labelColumn, Value: -1}); idColumn >= 0 && rows.SupportsPairs(pairs) {
			vertices, labels := make([]int32, rows.MaxRowCount), make([]int32, rows.MaxRowCount)
			count := rows.ReadPairs(pairs, vertices, labels, nil)
			block.integers, block.firstLine = sparse.Triplets{Rows: vertices[:count], Cols: labels[:count]}, rows.Line-count+1
		}
		for rows.Next() {
			if block.convertToText(); idColumn >= 0 {
				block.ids.add(rows.GetText(idColumn))
			}
			block.labels.add(rows.GetText(labelColumn))
			block.lines = append(block.lines, rows.Line)
		}
		return block, nil
	})
	all := concatLabelRows(blocks)
	all.prefersIDs = t.GetName(0) == "id" && t.GetName(labelColumn) == "cluster"
	return all, err
}

// newVertexTest returns whether a name is one of ids or of their aliases. For nil ids, every name is.
func newVertexTest(ids *IDs) func(name []byte) bool {
	getFinders := sync.OnceValue(func() (finders []func([]byte) int) {
		for other := ids; other != nil; other = other.aliases {
			finders = append(finders, other.finder())
		}
		return finders
	})
	return func(name []byte) bool {
		return ids == nil || slices.ContainsFunc(getFinders(), func(find func([]byte) int) bool { return find(name) >= 0 })
	}
}

func inferLabelColumns(in *input, t *table.Table, isVertex func([]byte) bool) (idColumn, labelColumn int, err error) {
	if idColumn = table.FindColumn(t.Header, idNames...); t.Width == 1 {
		idColumn = -1
	} else if idColumn < 0 || t.Header[idColumn] == "" && t.Width > 2 {
		// No name tells, or a data frame's index precedes the ids: take the column with the most vertices.
		idColumn = 0
		for column, maxCount := 0, 0; column < min(len(t.Header), table.MaxInspectedColumns); column++ {
			count := min(t.Sample.CountCells(column, isVertex), len(t.Sample.GetValues(column)))
			if !slices.Contains(labelNames, t.GetName(column)) && (count > maxCount || count == maxCount && count > 0 && t.Header[idColumn] == "") {
				idColumn, maxCount = column, count
			}
		}
	}
	if idColumn, err = t.SelectColumn(in.ID, idColumn); err != nil {
		return 0, 0, err
	}
	others := t.FilterColumns(func(column int) bool { return column != idColumn && (t.Header == nil || t.Header[column] != "") })
	if labelColumn = table.FindColumn(t.Header, labelNames...); labelColumn < 0 || labelColumn == idColumn {
		if labelColumn = -1; len(others) == 1 || len(others) > 1 && t.Header == nil {
			labelColumn = others[0]
		}
	}
	if labelColumn, err = t.SelectColumn(in.Label, labelColumn); err == nil && (labelColumn < 0 || labelColumn == idColumn) {
		err = fmt.Errorf("say by --label-column which of the columns %s holds the labels", t.FormatColumns(others...))
	}
	if err == nil && len(others) > 1 && in.Label == "" {
		in.note("the labels are column %s (see --label-column)", t.FormatColumns(labelColumn))
	}
	return idColumn, labelColumn, err
}

// minDistinctFraction of the cells of short lists differ, whereas a table's labels repeat.
const minDistinctFraction = 0.9

// isCommunityList reports whether each row lists vertices, and is no id with its labels.
func isCommunityList(s table.Sample, isVertex func([]byte) bool) bool {
	var cells [][]byte
	minWidth, maxWidth, vertexCount, distinct := math.MaxInt, 0, 0, map[string]bool{}
	for _, r := range s {
		members := slices.DeleteFunc(slices.Clone(r.Cells[:min(len(r.Cells), table.MaxInspectedColumns)]), func(cell []byte) bool { return len(cell) == 0 })
		minWidth, maxWidth, cells = min(minWidth, len(members)), max(maxWidth, len(members)), append(cells, members...)
	}
	for index := 0; index < len(cells) && maxWidth > 2; index++ {
		if distinct[string(cells[index])] = true; isVertex(cells[index]) {
			vertexCount++
		}
	}
	distinctFraction := float64(len(distinct)) / float64(len(cells))
	return 2*vertexCount > len(cells) && (distinctFraction > minDistinctFraction || maxWidth > maxEdgeListWidth && (distinctFraction > 0.5 || minWidth < maxWidth))
}

// readCommunityLists reads one community a line, as SNAP ships them. The label is the line's number.
func readCommunityLists(in *input, t *table.Table) (*labelRows, error) {
	in.note("read each line as the members of one community (--label-column reads the file as a table)")
	t.IsRagged = true
	blocks, err := table.Scan(t, func(_ int, rows *table.Rows) (block labelRows, err error) {
		for rows.Next() {
			label := textio.AppendInt(nil, int64(rows.Line))
			for column := range rows.GetWidth() {
				if member := rows.GetText(column); len(member) > 0 {
					block.ids.add(member)
					block.labels.add(label)
				}
			}
		}
		return block, nil
	})
	all := concatLabelRows(blocks)
	all.mayOverlap = true
	return all, err
}

// concatLabelRows keeps the integers only if all blocks have them.
func concatLabelRows(blocks []labelRows) *labelRows {
	all := &labelRows{}
	hasText := slices.ContainsFunc(blocks, func(block labelRows) bool { return block.labels.count > 0 })
	for index, block := range blocks {
		if index == 0 {
			all.firstLine = block.firstLine
		}
		if hasText {
			block.convertToText()
		}
		all.ids.addAll(block.ids)
		all.labels.addAll(block.labels)
		all.lines = append(all.lines, block.lines...)
		all.integers.Rows = append(roomFor(all.integers.Rows, len(block.integers.Rows)), block.integers.Rows...)
		all.integers.Cols = append(roomFor(all.integers.Cols, len(block.integers.Cols)), block.integers.Cols...)
	}
	return all
}
