package graphio

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// The Python package passes its objects as files of package arrays. Each is read as the
// format that the object would be saved in, and so gets that format's rules and notes.
//
//	a matrix, as NPZ        shape, row_offsets or column_offsets, indices, weights
//	a graph, as GraphML     ids, sources, targets, weights, is_directed
//	a frame, as EdgeList    ids, sources, targets, weights
//	a partition             labels, ids
//
// Without ids, a frame's ends are themselves integer ids. Absent weights are 1,
// and the indices of each row or column ascend.

var errInconsistentArrays = errors.New("the arrays have inconsistent lengths or indices")

func (in *input) hasArrays() bool { return in.HasPrefix(arrays.Magic) }

// mapArrays returns read-only arrays.
func (in *input) mapArrays() (arrays.File, error) {
	file, isFile := in.source.(*os.File)
	if !isFile || !in.MapFile {
		return nil, errors.New("a file of arrays needs an *os.File and Options.MapFile")
	}
	data, err := memory.MapFile(file)
	if err != nil {
		return nil, err
	}
	in.isMapped = true
	return arrays.Parse(data)
}

func readArrayContent(in *input) (*content, error) {
	file, err := in.mapArrays()
	if err != nil {
		return nil, err
	}
	shape, offsets := arrays.Get[int64](file, "shape"), arrays.Get[int64](file, "row_offsets")
	if len(shape) != 2 {
		return readEdgeArrays(in, file)
	}
	rows, cols, isTransposed := int(shape[0]), int(shape[1]), offsets == nil
	if isTransposed {
		rows, cols, offsets = cols, rows, arrays.Get[int64](file, "column_offsets")
	}
	m, err := sparse.New(rows, cols, memory.FromBytes[int](memory.AsBytes(offsets)), arrays.Get[int32](file, "indices"), arrays.Get[float64](file, "weights"))
	if err != nil {
		return nil, err
	}
	if g := in.wrapAdjacency(m); g != nil {
		c := &content{graph: g, rowIDs: Numbered(rows, 0), colIDs: Numbered(rows, 0), direction: undirected}
		return c, c.validateSimilarities(in, g)
	}
	part := m.ToTriplets()
	part.Cols, part.Values = memory.Clone(part.Cols), cloneWeights(part.Values)
	if isTransposed {
		part.Rows, part.Cols, rows, cols = part.Cols, part.Rows, cols, rows
	}
	return arrayContent(in, part, rows, cols)
}

// wrapAdjacency returns the graph on the arrays of m, or nil unless m is exactly symmetric,
// has positive weights and no diagonal, and is transformed by no option.
func (in *input) wrapAdjacency(m *sparse.Matrix) *graph.Graph {
	if in.anyShape || in.Directed || in.Bipartite || in.Weight != "" || in.Weights > Similarity {
		return nil
	}
	if _, _, weights := m.Raw(); slices.Contains(weights, 0) {
		return nil
	}
	if symmetric, _ := m.Symmetrize(); symmetric != m {
		return nil
	}
	if g := graph.New(m, nil); g.Validate() == nil && isFinite(g.Volume()) {
		return g
	}
	return nil
}

// cloneWeights keeps nil, which stands for weights of 1.
func cloneWeights(weights []float64) []float64 {
	if weights == nil {
		return nil
	}
	return memory.Clone(weights)
}

func readEdgeArrays(in *input, file arrays.File) (*content, error) {
	ids, err := getIDs(file, "ids")
	if err != nil {
		return nil, err
	}
	part := sparse.Triplets{
		Rows:   memory.Clone(arrays.Get[int32](file, "sources")),
		Cols:   memory.Clone(arrays.Get[int32](file, "targets")),
		Values: cloneWeights(arrays.Get[float64](file, "weights")),
	}
	if ids.count == 0 && validate.AreIndices(part.Rows, smallIDs) && validate.AreIndices(part.Cols, smallIDs) {
		vertices := newVertexSet()
		vertices.worker(0).seen = mark(mark(nil, part.Rows), part.Cols)
		ids = vertices.number(in, []sparse.Triplets{part})
	}
	if len(part.Cols) != len(part.Rows) || part.Values != nil && len(part.Values) != len(part.Rows) ||
		!validate.AreIndices(part.Rows, ids.count) || !validate.AreIndices(part.Cols, ids.count) {
		return nil, errInconsistentArrays
	}
	for index, x := range part.Values {
		_, err := in.checked(x, nil)
		if !isFinite(x) {
			err = fmt.Errorf("the weight %v is not a finite number", x)
		}
		if err != nil {
			return nil, fmt.Errorf("in the edge from %s to %s, %w", textio.Quote(ids.Name(int(part.Rows[index]))), textio.Quote(ids.Name(int(part.Cols[index]))), err)
		}
	}
	c := &content{parts: []sparse.Triplets{part}, rowIDs: ids, colIDs: ids}
	if isDirected := arrays.Get[int32](file, "is_directed"); len(isDirected) == 1 {
		in.Format, c.direction = GraphML, undirected
		if isDirected[0] != 0 {
			c.direction = directed
		}
		c.rowIDs.aliases = &IDs{} // as in GraphML, the order is declared, and rows without ids need no note
		return c, nil
	}
	in.Format, c.hasNamedWeights = EdgeList, true
	if in.Bipartite {
		c.splitSides()
	}
	return c, nil
}

func readLabelArrays(in *input) (*labelRows, error) {
	file, err := in.mapArrays()
	if err != nil {
		return nil, err
	}
	rows := &labelRows{prefersIDs: true}
	if rows.labels, err = getTextIDs(file, "labels"); err != nil {
		return nil, err
	}
	if rows.ids, err = getTextIDs(file, "ids"); err == nil && rows.ids.count > 0 && rows.ids.count != rows.labels.count {
		err = errInconsistentArrays
	}
	return rows, err
}

// getIDs is getTextIDs that keeps ascending integers as numbers.
func getIDs(file arrays.File, name string) (IDs, error) {
	if numbers := arrays.Get[int64](file, name); numbers != nil && slices.IsSorted(numbers) {
		return IDs{count: len(numbers), numbers: numbers}, nil
	}
	return getTextIDs(file, name)
}

// getTextIDs returns an array of integers or of strings as text.
func getTextIDs(file arrays.File, name string) (IDs, error) {
	names, err := file.GetStrings(name)
	ids := Named(names)
	var digits []byte
	for _, number := range arrays.Get[int64](file, name) {
		digits = textio.AppendInt(digits[:0], number)
		ids.add(digits)
	}
	return ids, err
}
