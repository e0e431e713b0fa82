package graphio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// maxAttributeCount refuses a matrix of features that is passed as a vertex table.
const maxAttributeCount = 1000

// VertexTable is a table of ids and attributes, joined to a graph.
type VertexTable struct {
	// Network is the given one, with an isolated vertex for each id that only the table has.
	// Integer ids stay in ascending order; other new ids follow those of the graph.
	Network    *Network
	Attributes []Attribute
	Notes      []string
}

// ReadVertexTable reads a text or Parquet table with a row for each vertex, and joins it to
// network by id. Options.ID selects the ids; all other columns are attributes. A vertex without
// a row has no values. network is not modified.
func ReadVertexTable(ctx context.Context, r io.Reader, network *Network, o Options) (*VertexTable, error) {
	if network == nil || network.Graph.Validate() != nil || network.Graph.Vertices() != network.IDs.count {
		return nil, errors.New("graphio: network must have a valid Graph, and an id for each vertex")
	}
	return read(ctx, r, o, func(in *input) (*VertexTable, error) {
		t, idColumn, err := openVertexTable(in, &network.IDs)
		if err != nil {
			return nil, err
		}
		rows, err := readVertexRows(t, idColumn)
		if err != nil {
			return nil, err
		}
		joined, rowIndices, err := rows.joinNetwork(in, network)
		if err != nil {
			return nil, err
		}
		columns := t.FilterColumns(func(column int) bool { return column != idColumn && !rows.isEmptyOrIndexColumn(t, column) })
		if err := memory.Check(fmt.Sprintf("reading %d attributes", len(columns)), 4*float64(len(columns))*float64(len(rowIndices))); err != nil {
			return nil, err
		}
		attributes := parallel.Map(len(columns), 1, func(_, index, _ int) Attribute {
			return newAttribute(t, columns[index], &rows.columns[columns[index]], rowIndices)
		})
		for index, attribute := range attributes {
			attribute.noteIrregularValues(in, t, columns[index])
		}
		return &VertexTable{joined, attributes, in.notes}, nil
	})
}

func getAttributeName(t *table.Table, column int) string {
	if column < len(t.Header) && t.Header[column] != "" {
		return t.Header[column]
	}
	return "column_" + strconv.Itoa(column+1)
}

// openVertexTable returns the table and its column of ids, or -1 if its rows are in vertex order.
func openVertexTable(in *input, ids *IDs) (t *table.Table, idColumn int, err error) {
	if err := in.findFormat(); err != nil {
		return nil, 0, err
	}
	if !slices.Contains([]Format{Auto, EdgeList, Table}, in.Format) {
		return nil, 0, fmt.Errorf("a vertex table is delimited text or Parquet, not the format %v", in.Format)
	}
	isVertex := newVertexTest(ids)
	t, err = in.openTable(func(names []string, below table.Sample) bool {
		return containsSelectedName(names, in.ID) || isVertexTableHeader(names, below, isVertex)
	})
	if err != nil {
		return nil, 0, err
	}
	if t.Width > maxAttributeCount+1 {
		return nil, 0, fmt.Errorf("the table has %d columns, which is over the limit of %d attributes", t.Width, maxAttributeCount)
	}
	if in.ID != "" {
		idColumn, err = t.SelectColumn(in.ID, 0)
	} else if idColumn, err = inferIDColumn(t, isVertex); err == nil && idColumn > 0 {
		in.note("the ids are column %s (see --id-column)", t.FormatColumns(idColumn))
	}
	t.HasMarkedIDs = t.HasMarkedIDs && t.Header != nil || bytes.ContainsAny(ids.text, "#%")
	t.MinWidth, t.WidthAdvice = idColumn+1, "; a vertex table has one row for each vertex, with its id and its attributes"
	return t, idColumn, err
}

// unambiguousIDNames mean the ids, whereas the other idNames may be attributes.
var unambiguousIDNames = []string{"id", "nodeid", "vertexid", "node", "vertex"}

// isVertexTableHeader recognizes a header also above columns of text: it is as wide as
// the table, has no vertex and no number, and no name of it recurs as a value.
func isVertexTableHeader(names []string, below table.Sample, isVertex func([]byte) bool) bool {
	if len(below) == 0 || table.FindColumn(names, unambiguousIDNames...) >= 0 && len(names) > 1 {
		return table.FindColumn(names, unambiguousIDNames...) >= 0
	}
	isValue := func(name string) bool { return isVertex([]byte(name)) || table.IsNumeric([]byte(name)) }
	isFilled := func(cell []byte) bool { return len(cell) > 0 }
	isIDName := func(cell []byte) bool { return slices.Contains(unambiguousIDNames, table.NormalizeName(string(cell))) }
	return (len(names) >= len(below[0].Cells) || !slices.ContainsFunc(below[0].Cells[len(names):], isFilled)) && (len(names) > 1 || table.FindColumn(names, idNames...) == 0) &&
		!slices.ContainsFunc(names, isValue) && !below.ContainsAny(names...) && !slices.ContainsFunc(below[0].Cells, isIDName)
}

// inferIDColumn returns the column that is named as the ids, or else the one with distinct vertices.
func inferIDColumn(t *table.Table, isVertex func([]byte) bool) (int, error) {
	if column := table.FindColumn(t.Header, unambiguousIDNames...); column >= 0 {
		return column, nil
	}
	vertexCounts := make([]int, t.Width)
	for column := range min(t.Width, table.MaxInspectedColumns) {
		for value := range t.Sample.GetValues(column) {
			if isVertex([]byte(value)) {
				vertexCounts[column]++
			}
		}
	}
	maxCount := slices.Max(vertexCounts)
	candidates := t.FilterColumns(func(column int) bool { return 2*vertexCounts[column] > maxCount })
	if len(candidates) > 1 { // ids do not repeat
		candidates = slices.DeleteFunc(candidates, func(column int) bool {
			return vertexCounts[column] < maxCount && len(t.Sample.GetValues(column)) < len(t.Sample)
		})
	}
	isRowIndex := t.Header != nil && slices.Contains([]string{"", "index", "unnamed0"}, table.NormalizeName(t.Header[0]))
	switch {
	case len(candidates) == 0:
		return max(table.FindColumn(t.Header, idNames...), 0), nil
	case len(candidates) == 1 || candidates[0] == 0 && !isRowIndex:
		return candidates[0], nil
	}
	return 0, fmt.Errorf("say by --id-column which of the columns %s holds the ids", t.FormatColumns(candidates...))
}

// vertexRows is a vertex table before it is joined to the vertices.
type vertexRows struct {
	columns []IDs // the cells of each column
	lines   []int
	// lacksSeparator is true for a row of one cell in a wider table, such as a footnote.
	lacksSeparator []bool
	idColumn       int
}

func readVertexRows(t *table.Table, idColumn int) (*vertexRows, error) {
	blocks, err := table.Scan(t, func(_ int, rows *table.Rows) (block vertexRows, err error) {
		block.columns = make([]IDs, t.Width)
		for rows.Next() {
			for column := range block.columns {
				block.columns[column].add(rows.GetText(column))
			}
			block.lines, block.lacksSeparator = append(block.lines, rows.Line), append(block.lacksSeparator, rows.GetWidth() == 1 && t.Width > 1)
		}
		return block, nil
	})
	if err != nil {
		return nil, err
	}
	all := &vertexRows{columns: make([]IDs, t.Width), idColumn: idColumn}
	parallel.For(t.Width, 1, func(_, column, _ int) {
		for _, block := range blocks {
			all.columns[column].addAll(block.columns[column])
		}
	})
	for _, block := range blocks {
		all.lines, all.lacksSeparator = append(all.lines, block.lines...), append(all.lacksSeparator, block.lacksSeparator...)
	}
	if len(all.lines) == 0 {
		return nil, table.ErrNoRows
	}
	return all, nil
}

// isEmptyOrIndexColumn reports whether a column has no name, and is empty or a data frame's index.
func (r *vertexRows) isEmptyOrIndexColumn(t *table.Table, column int) bool {
	if column < len(t.Header) && t.Header[column] != "" {
		return false
	}
	return len(r.columns[column].text) == 0 || t.Header != nil && column == 0 && t.Sample.CountsRows(column)
}

// joinNetwork returns network with the table's other ids, and the row of each vertex, or -1.
func (r *vertexRows) joinNetwork(in *input, network *Network) (*Network, []int32, error) {
	ids := &network.IDs
	if r.idColumn < 0 {
		if len(r.lines) != ids.count {
			return nil, nil, fmt.Errorf("the file has %s and no ids, but the graph has %s", textio.FormatCount(len(r.lines), "row"), textio.FormatCount(ids.count, "vertex"))
		}
		rowIndices := make([]int32, ids.count)
		for v := range rowIndices {
			rowIndices[v] = int32(v)
		}
		return network, rowIndices, nil
	}
	rowIndices, newIDs, err := r.matchRows(in, ids)
	if err != nil {
		return nil, nil, err
	}
	if v := slices.Index(rowIndices, -1); v >= 0 {
		missingCount := len(slices.DeleteFunc(slices.Clone(rowIndices), func(row int32) bool { return row >= 0 }))
		in.note("the table has no row for %s of %d, such as %s", textio.FormatCount(missingCount, "vertex"), ids.count, textio.Quote(ids.Name(v)))
	}
	if newIDs.count == 0 {
		return network, rowIndices, nil
	}
	in.note("added %s without edges, such as %s", textio.FormatCount(newIDs.count, "vertex"), textio.Quote(newIDs.name(0)))
	extended, positions, err := addIsolatedVertices(network, newIDs)
	return extended, scatterValues(rowIndices, positions), err
}

// matchRows returns the ids that the graph lacks, and the row of each of its vertices and then of each of those.
func (r *vertexRows) matchRows(in *input, ids *IDs) (rowIndices []int32, newIDs IDs, err error) {
	idRows := &labelRows{ids: r.columns[r.idColumn], prefersIDs: true}
	vertices, matchCount := idRows.vertices(in, ids)
	names, _ := idRows.ids.withoutGuards()
	if matchCount == 0 {
		return nil, newIDs, fmt.Errorf("none of the table's ids, such as %s, is a vertex of the graph; --id-column names the ids, "+
			"and --id-column none joins by the order of the rows", textio.Quote(names.name(names.count-1)))
	}
	rowIndices = slices.Repeat([]int32{-1}, ids.count)
	newVertices, footerStart := map[string]int32{}, names.count
	for footerStart > max(0, names.count-table.MaxTitleRows) && vertices[footerStart-1] < 0 {
		footerStart--
	}
	for row, v := range vertices {
		name := names.name(row)
		switch {
		case v >= 0:
		case len(name) == 0:
			return nil, newIDs, textio.Errorf(r.lines[row], "the row has no id")
		case row >= footerStart && (r.lacksSeparator[row] || isTotalName(name)):
			in.note("skipped %s on line %d as a footer", textio.Quote(name), r.lines[row])
			continue
		default:
			if !ids.isText() {
				name = []byte(getLabelKey(name))
			}
			key := string(canonicalize(name))
			if _, isKnown := newVertices[key]; !isKnown {
				newVertices[key], rowIndices = int32(len(rowIndices)), append(rowIndices, -1)
				newIDs.add(name)
			}
			v = newVertices[key]
		}
		if previous := int(rowIndices[v]); previous < 0 {
			rowIndices[v] = int32(row)
		} else if len(r.columns) == 1 {
			return nil, newIDs, textio.Errorf(r.lines[row], "the only column repeats the id %s; --id-column none reads it as an attribute in vertex order", textio.Quote(name))
		} else if !r.areRowsEqual(previous, row) {
			return nil, newIDs, textio.Errorf(r.lines[row], "vertex %s has other attributes than on line %d", textio.Quote(name), r.lines[previous])
		}
	}
	if newIDs.count > 0 && idRows.isShifted(ids, rowIndices) {
		return nil, newIDs, fmt.Errorf("the table's ids are off by one: it has %s, and the graph's vertices run from %d to %d",
			textio.Quote(newIDs.name(0)), ids.number(0), ids.number(ids.count-1))
	}
	return rowIndices, newIDs, nil
}

func (r *vertexRows) areRowsEqual(first, second int) bool {
	for column := range r.columns {
		if cells := &r.columns[column]; column != r.idColumn && !bytes.Equal(cells.name(first), cells.name(second)) {
			return false
		}
	}
	return true
}
