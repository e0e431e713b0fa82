package graphio

import (
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

// An edge list has neither isolated vertices nor an order of its vertices. It can
// declare both: by starting with one loop of weight 0 for every vertex. Other tools
// read those lines as edges without effect.

// needsVertexDeclarations reports whether the edges of g alone would be read as
// other vertices than ids, or in another order.
func needsVertexDeclarations(ids IDs, g *graph.Graph) bool {
	if slices.Contains(g.Degrees(), 0) {
		return true
	}
	if !ids.isText() || hasSides(g) { // a declaration would put a vertex on both sides
		return false
	}
	if numbers, areNumbers := ids.wholeNumbers(); areNumbers {
		return !slices.IsSorted(numbers)
	}
	// Text ids are numbered by first appearance, in the order of writeEdges.
	seenCount, skipsVertex := 0, false
	for u := 0; u < g.Vertices() && !skipsVertex; u++ {
		visitEdges(g, u, func(v int, _ float64) {
			for _, end := range [2]int{u, v} {
				skipsVertex, seenCount = skipsVertex || end > seenCount, max(seenCount, end+1)
			}
		})
	}
	return skipsVertex
}

// appendVertexDeclarations appends the loop of weight 0 for each id.
func appendVertexDeclarations(dst []byte, form Output, ids IDs) []byte {
	for v := range ids.Len() {
		dst = ids.appendCell(append(ids.appendCell(dst, v, form), form.separator()), v, form)
		dst = append(dst, form.separator(), '0', '\n')
	}
	return dst
}

// applyVertexDeclarations renumbers the vertices of an edge list in their declared
// order, and removes the declarations. It does nothing unless all are declared.
func (c *content) applyVertexDeclarations() {
	order := findVertexDeclarations(c.parts, c.rowIDs.count)
	if order == nil {
		return
	}
	for index, remaining := 0, len(order); remaining > 0; index++ {
		part := &c.parts[index]
		count := min(remaining, len(part.Rows))
		part.Rows, part.Cols, part.Values = part.Rows[count:], part.Cols[count:], part.Values[count:]
		remaining -= count
	}
	if slices.IsSorted(order) {
		return
	}
	var ids IDs
	var name []byte
	positions := make([]int32, len(order))
	for position, v := range order {
		name = c.rowIDs.Append(name[:0], int(v))
		ids.add(name)
		positions[v] = int32(position)
	}
	relabel(c.parts, positions)
	c.rowIDs, c.colIDs = ids, ids
}

// findVertexDeclarations returns the vertices of the first n entries if those are
// loops of weight 0 on n distinct vertices, and otherwise nil.
func findVertexDeclarations(parts []sparse.Triplets, n int) (order []int32) {
	var isDeclared []bool
	for _, part := range parts {
		for index, v := range part.Rows {
			if v != part.Cols[index] || part.Value(index) != 0 {
				return nil
			}
			if isDeclared == nil {
				isDeclared = make([]bool, n)
			}
			if isDeclared[v] {
				return nil
			}
			isDeclared[v], order = true, append(order, v)
			if len(order) == n {
				return order
			}
		}
	}
	return nil
}
