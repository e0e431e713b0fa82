package graphio

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// maxExactInteger bounds the integers that a float64 holds exactly.
const maxExactInteger = 1 << 53

// Embedding is a file of coordinates joined to a graph's vertices.
type Embedding struct {
	// Data has a row for each vertex, with zeros for those in Missing.
	Data *mat.Dense
	// Missing lists the vertices that the file has no row for.
	Missing []int32
	Notes   []string
}

// ReadEmbedding reads coordinates for the given vertices. A table with ids, and the text
// format of word2vec, are joined by id. An array, or a table without ids, must have one
// row for each vertex, in their order.
func ReadEmbedding(ctx context.Context, r io.Reader, ids IDs, o Options) (*Embedding, error) {
	return read(ctx, r, o, func(in *input) (*Embedding, error) {
		in.isJoinedByID = true
		declaredCount := in.skipWord2VecHeader()
		points, err := in.readPoints()
		if err != nil {
			return nil, err
		}
		rowCount, _ := points.Data.Dims()
		if declaredCount > 0 && rowCount != declaredCount {
			return nil, textio.Errorf(1, "the header declares %d vectors, but the file has %d", declaredCount, rowCount)
		}
		hasIDs := points.IDs.isText()
		if !hasIDs && in.ID == "" && !slices.Contains([]Format{NPY, NPZ, MatrixMarket}, in.Format) {
			if hasIDs, err = points.splitOffNumericIDs(in, &ids); err != nil {
				return nil, err
			}
		}
		if hasIDs {
			return points.joinByID(in, &ids)
		}
		if rowCount != ids.Len() {
			return nil, fmt.Errorf("the file has %d rows and no ids, but the graph has %d vertices", rowCount, ids.Len())
		}
		if ids.isText() && ids.aliases == nil {
			in.note("the file has no ids, so its rows go to the vertices in the order of the graph file, from %s", textio.Quote(ids.name(0)))
		}
		return &Embedding{Data: points.Data, Notes: in.notes}, nil
	})
}

// skipWord2VecHeader consumes a first line "COUNT DIM" that is followed by rows of an id
// and DIM > 1 values, and returns COUNT. For any other file it returns 0.
func (in *input) skipWord2VecHeader() int {
	header, rest, _ := bytes.Cut(in.Peek(textio.PeekSize), []byte("\n"))
	firstRow, _, isComplete := bytes.Cut(rest, []byte("\n"))
	var count, dim int
	if _, err := fmt.Sscanf(string(bytes.TrimSpace(header))+"\n", "%d %d\n", &count, &dim); err != nil || count < 1 || dim < 2 {
		return 0
	}
	if fieldCount := len(bytes.Fields(firstRow)); fieldCount != dim+1 && (isComplete || fieldCount <= 2) {
		return 0
	}
	in.Discard(len(header) + 1)
	in.Header, in.ID = NoHeader, "1"
	return count
}

// splitOffNumericIDs moves the first column of p.Data to p.IDs if it holds ids: integers,
// mostly distinct, that either stand beside fractions or are mostly vertices of the graph.
func (p *Points) splitOffNumericIDs(in *input, ids *IDs) (bool, error) {
	rowCount, columnCount := p.Data.Dims()
	isFraction := func(x float64) bool { return x != math.Floor(x) }
	column := mat.Col(nil, 0, p.Data)
	if columnCount < 2 || slices.ContainsFunc(column, isFraction) || 2*len(slices.Compact(slices.Sorted(slices.Values(column)))) <= rowCount {
		return false, nil
	}
	var rowIDs IDs
	findVertex, matchCount := ids.finder(), 0
	for _, x := range column {
		if math.Abs(x) >= maxExactInteger {
			return false, fmt.Errorf("the first column seems to hold ids, but %.0f is too long to read as a number: name the column id in a header", x)
		}
		name := strconv.AppendInt(nil, int64(x), 10)
		if rowIDs.add(name); findVertex(name) >= 0 {
			matchCount++
		}
	}
	if 2*matchCount <= rowCount && !slices.ContainsFunc(p.Data.RawMatrix().Data, isFraction) {
		return false, nil
	}
	in.note("the first column holds the ids")
	p.IDs, p.Data = rowIDs, p.Data.Slice(0, rowCount, 1, columnCount).(*mat.Dense)
	return true, nil
}

func (p *Points) joinByID(in *input, ids *IDs) (*Embedding, error) {
	if name := p.IDs.repeated(); name != nil {
		return nil, fmt.Errorf("two rows have the id %s", textio.Quote(name))
	}
	rowOf, err := (&labelRows{ids: p.IDs, labels: p.IDs}).byID(in, ids)
	if err != nil {
		return nil, err
	}
	_, dim := p.Data.Dims()
	if len(rowOf) == 0 {
		return &Embedding{Data: &mat.Dense{}, Notes: in.notes}, nil
	}
	if err := memory.Check(fmt.Sprintf("an embedding of %d × %d", len(rowOf), dim), 8*float64(len(rowOf))*float64(dim)); err != nil {
		return nil, err
	}
	e := &Embedding{Data: mat.NewDense(len(rowOf), dim, nil)}
	for v, row := range rowOf {
		if row < 0 {
			e.Missing = append(e.Missing, int32(v))
		} else {
			e.Data.SetRow(v, p.Data.RawRowView(int(row)))
		}
	}
	if len(e.Missing) > 0 {
		in.note("the file has no row for %s of %d, such as %s", textio.FormatCount(len(e.Missing), "vertex"), len(rowOf), textio.Quote(ids.Name(int(e.Missing[0]))))
	}
	e.Notes = in.notes
	return e, nil
}
