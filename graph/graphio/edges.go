package graphio

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// readTable reads an edge list, or an adjacency matrix if the table is one.
func readTable(in *input) (*content, error) {
	isKnownHeader := in.isEdgeHeader
	if in.Format == Table {
		isKnownHeader = nil
	}
	t, err := in.openTable(isKnownHeader)
	if err != nil {
		return nil, err
	}
	if in.Format == Table || in.Format == Auto && in.Source == "" && in.Target == "" && isAdjacencyMatrix(t, in.Bipartite) {
		in.setFormat(Table)
		return readMatrixRows(in, t)
	}
	if in.Format == Auto && t.Sample.HasOnly(0, endsWithColon) {
		return nil, textio.Errorf(t.GetFirstLine(), "each row starts with a vertex and a colon: for lists of neighbors give --format adjlist")
	}
	in.Format = EdgeList
	return readEdgeRows(in, t)
}

func endsWithColon(cell []byte) bool { return bytes.HasSuffix(cell, []byte(":")) }

// edgeList is an edge list with its inferred layout.
type edgeList struct {
	*table.Table
	edgeColumns
	in           *input
	vertices     *vertexSet
	skippedCount atomic.Int64 // rows without ends
}

func readEdgeRows(in *input, t *table.Table) (*content, error) {
	columns, err := inferEdgeColumns(in, t)
	if err != nil {
		return nil, err
	}
	l := &edgeList{Table: t, edgeColumns: columns, in: in, vertices: newVertexSet()}
	t.MinWidth, t.WidthAdvice = max(l.lastSource, l.lastTarget, l.weight)+1, "; a cell that holds the separator needs quotes"
	if t.Header == nil {
		t.IsRagged, t.WidthAdvice = in.Weight == NoColumn, "; for lists of neighbors give --format adjlist, sif or metis, and put ids with blanks in quotes"
		if t.UsesSeparator(" ") && !t.IsRagged {
			t.MinWidth = t.Width
		}
	}
	parts, err := table.Scan(t, l.parseBlock)
	if err != nil {
		return nil, err
	}
	c := &content{parts: parts, hasNamedWeights: l.weight >= 0 && slices.Contains([]string{"weight", "similarity"}, t.GetName(l.weight))}
	if c.rowIDs = l.vertices.number(in, parts); c.entries() == 0 {
		return nil, table.ErrNoRows
	}
	if t.UsesSeparator(",") {
		c.rowIDs, _ = c.rowIDs.withoutGuards()
	}
	switch c.colIDs = c.rowIDs; {
	case isKONECT(t, "bip"):
		in.note("the graph is bipartite and counts each side from 1: the ids of the sides start with L and R (see --bipartite)")
		c.splitSides()
		c.joinSides(true)
		return c, l.validate(c)
	case isKONECT(t, "sym"):
		c.direction = undirected
	case isKONECT(t, "asym"), in.anyShape && t.GetName(l.source) == "row",
		l.direction >= 0 && in.arcs && t.Sample.HasOnly(l.direction, func(cell []byte) bool { return bytes.HasSuffix(bytes.ToLower(cell), []byte("directed")) }):
		c.direction = directed
	}
	if err := l.validate(c); err != nil || !in.Bipartite {
		return c, err
	}
	c.splitSides()
	return c, nil
}

func (l *edgeList) parseBlock(worker int, rows *table.Rows) (sparse.Triplets, error) {
	w, mirrorsRows := l.vertices.worker(worker), l.direction >= 0 && l.in.arcs && !l.in.Bipartite
	if mirrorsRows {
		rows.MaxRowCount *= 2
	}
	w.begin(rows.MaxRowCount, l.weight >= 0)
	pairs := table.PairColumns{First: l.source, Second: l.target, Value: l.weight, AllowNegative: l.in.signed}
	hasCompoundEnds := l.source == l.target || l.lastSource > l.source || l.lastTarget > l.target
	supportsPairs := !mirrorsRows && !hasCompoundEnds && rows.SupportsPairs(pairs)
	for isAfterInteger := true; ; {
		if supportsPairs && isAfterInteger {
			sources, targets, weights := w.getCapacity()
			w.n += rows.ReadPairs(pairs, sources, targets, weights)
		}
		if !rows.Next() {
			return w.end()
		}
		source, target := rows.GetText(l.source), rows.GetText(l.target)
		if hasCompoundEnds {
			source, target = l.getCompoundEnds(rows)
		}
		if len(source) == 0 || len(target) == 0 {
			// Neo4j lists vertices in rows without ends, and a spreadsheet has totals.
			if len(source)+len(target) > 0 && !isTotalName(source) && !isTotalName(target) {
				return sparse.Triplets{}, errors.New("an end of the edge is missing")
			}
			l.skippedCount.Add(1)
			continue
		}
		if table.StartsWithFormulaError(source) || table.StartsWithFormulaError(target) {
			return sparse.Triplets{}, fmt.Errorf("the edge from %s to %s has a spreadsheet's error as an end", textio.Quote(source), textio.Quote(target))
		}
		isAfterInteger = source[0]-'0' < 10
		weight, err := l.in.checked(l.parseWeight(rows))
		if err != nil {
			return sparse.Triplets{}, err
		}
		w.addEdge(source, target, weight)
		if mirrorsRows && bytes.EqualFold(rows.GetCell(l.direction), []byte("undirected")) && !bytes.Equal(source, target) {
			w.addEdge(target, source, weight)
		}
	}
}

// getCompoundEnds joins the cells of each end, or splits the one cell
// that has both ends. The target of a cell that cannot be split is empty.
func (l *edgeList) getCompoundEnds(rows *table.Rows) (source, target []byte) {
	if l.source == l.target {
		if match := getEdgeNamePattern().FindSubmatch(rows.GetText(l.source)); match != nil {
			return match[1], match[2]
		}
		return rows.GetText(l.source), nil
	}
	return joinCells(rows, l.source, l.lastSource), joinCells(rows, l.target, l.lastTarget)
}

// joinCells joins cells with spaces, or as chr1:0-5000 if they are a genomic interval.
func joinCells(rows *table.Rows, first, last int) (id []byte) {
	if last == first+2 && textio.IsFloat(rows.GetCell(first+1)) && textio.IsFloat(rows.GetCell(last)) {
		return slices.Concat(rows.GetText(first), []byte(":"), rows.GetCell(first+1), []byte("-"), rows.GetCell(last))
	}
	for column := first; column <= last; column++ {
		id = append(append(id, rows.GetText(column)...), ' ')
	}
	return bytes.Trim(id, " ")
}

func (l *edgeList) parseWeight(rows *table.Rows) (float64, error) {
	if l.weight < 0 {
		return 1, nil
	}
	if !l.in.isParquet && isDictionary(rows.GetCell(l.weight)) {
		return parseDictionaryWeight(rows.GetCell(l.weight))
	}
	return rows.GetNumber(l.weight)
}

// readNeighborLists reads rows of a vertex and its neighbors. In SIF a relation stands between them.
func readNeighborLists(in *input) (*content, error) {
	separator, vertices := in.Separator, newVertexSet()
	text, _ := in.PeekLines()
	top := firstLines(text, 1)
	hasColons := in.Format != SIF && len(top) > 0 && endsWithColon(splitLeadingFields(top[0])[0])
	if hasColons && bytes.Contains(top[0], []byte(",")) {
		separator = cmp.Or(separator, ",")
	}
	parts, err := table.Scan(table.OpenLists(in.Reader, separator), func(worker int, rows *table.Rows) (sparse.Triplets, error) {
		w := vertices.worker(worker)
		for w.begin(rows.MaxCellCount+1, true); rows.Next(); {
			vertex, firstColumn, entryCount := rows.GetText(0), 1, w.n
			if before, neighbor, _ := bytes.Cut(vertex, []byte(":")); hasColons && len(before) > 0 {
				if vertex, neighbor = before, bytes.TrimSpace(neighbor); len(neighbor) > 0 { // "1: 2, 3" is split at its commas
					w.addEdge(vertex, neighbor, 1)
				}
			} else if len(vertex) == 0 {
				return sparse.Triplets{}, errors.New("the row's vertex is missing")
			} else if in.Format == SIF {
				firstColumn++
			}
			for column := firstColumn; column < rows.GetWidth(); column++ {
				if neighbor := rows.GetText(column); isDictionary(neighbor) {
					return sparse.Triplets{}, errors.New("networkx's multiline adjacency lists are not read: save the graph with write_edgelist")
				} else if len(neighbor) > 0 {
					w.addEdge(vertex, neighbor, 1)
				}
			}
			if w.n == entryCount {
				w.addEdge(vertex, vertex, 0) // a vertex without an edge
			}
		}
		return w.end()
	})
	if err != nil {
		return nil, err
	}
	ids := vertices.number(in, parts)
	c := &content{parts: parts, rowIDs: ids, colIDs: ids}
	if c.ignoreWeights(); in.Bipartite {
		c.splitSides()
	}
	return c, nil
}
