package graphio

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/table"
)

// ReadGraph reads a graph in any format. Repeated edges are summed; if every
// edge is listed in both directions with equal weight, each counts once. A weight
// of zero is no edge, and one that is negative or not finite is an error.
func ReadGraph(ctx context.Context, r io.Reader, o Options) (*Network, error) {
	return read(ctx, r, o, func(in *input) (*Network, error) {
		in.acceptGraph()
		c, err := in.readContent()
		if err != nil {
			return nil, err
		}
		return c.network(in)
	})
}

// ReadMatrix reads a real matrix of any shape in any format. It sums repeated
// entries, drops zeros and sorts each row. An undirected graph gives its
// symmetric adjacency matrix; so does an edge list that has no pair in both
// directions, unless Options.Directed is set.
func ReadMatrix(ctx context.Context, r io.Reader, o Options) (*Matrix, error) {
	return read(ctx, r, o, func(in *input) (*Matrix, error) {
		in.acceptMatrix()
		c, err := in.readContent()
		if err != nil {
			return nil, err
		}
		return c.matrix(in)
	})
}

func (in *input) acceptGraph() {
	in.signed, in.anyShape, in.arcs = in.Weight == NoColumn || in.Weights == Positive || in.Weights == Absolute, false, in.Directed && !in.Bipartite
}

func (in *input) acceptMatrix() { in.signed, in.anyShape, in.arcs = true, true, true }

// Contents is a file read as whatever it holds.
type Contents struct {
	// Network is nil for a matrix that is no graph's, and a note says why.
	Network *Network
	// Matrix is nil unless the format is one of matrices.
	Matrix *Matrix
	Format Format
	Notes  []string
}

// Inspect is ReadGraph that also takes a matrix file of any shape and sign. With
// Options.Directed, the Graph of an undirected file still counts each edge once.
func Inspect(ctx context.Context, r io.Reader, o Options) (*Contents, error) {
	return read(ctx, r, o, func(in *input) (*Contents, error) {
		in.acceptGraph()
		in.inspecting = !o.Bipartite && o.Weights == DetectWeights
		c, err := in.readContent()
		if err != nil {
			return nil, err
		}
		found, parsed := &Contents{Format: in.Format}, len(in.notes)
		if in.anyShape {
			if found.Matrix, err = c.matrix(in); err != nil {
				return nil, err
			}
			if flaw := c.flawAsGraph(); flaw != "" {
				found.Notes = append(in.notes, "the matrix is no graph: "+flaw)
				return found, nil
			}
			in.notes = in.notes[:parsed:parsed]
		}
		if found.Network, err = c.network(in); err != nil {
			return nil, err
		}
		if arcs := found.Network.Arcs; arcs != nil && c.direction == undirected {
			found.Network.Graph, err = graph.FromMatrix(arcs)
		}
		found.Notes = in.notes
		return found, err
	})
}

func (c *content) flawAsGraph() string {
	if c.rowIDs.count != c.colIDs.count {
		return "it is not square (see --bipartite)"
	}
	if c.rowIDs.count == 0 {
		return "it is empty"
	}
	if c.rowIDs.isText() && !bytes.Equal(c.rowIDs.text, c.colIDs.text) {
		return "its rows and columns have different names"
	}
	for _, part := range c.parts {
		if slices.ContainsFunc(part.Values, func(x float64) bool { return x < 0 }) {
			return "it has negative entries (see --weights)"
		}
	}
	return ""
}

// setFormat also lets Inspect accept what a format of matrices may hold.
func (in *input) setFormat(f Format) {
	if in.Format = f; in.inspecting && f.holdsMatrix() {
		in.acceptMatrix()
	}
}

func (in *input) readContent() (*content, error) {
	if err := in.findFormat(); err != nil {
		return nil, err
	}
	if in.Format == Auto {
		if err := in.guessFormat(); err != nil {
			return nil, err
		}
	}
	in.setFormat(in.Format)
	c, err := formats[in.Format].read(in)
	if err != nil {
		return nil, err
	}
	if in.Weight == NoColumn {
		c.ignoreWeights()
	}
	if in.Symmetrize && c.direction != undirected {
		if err := c.applySymmetry(in, symmetric); err != nil {
			return nil, err
		}
	}
	if in.Bipartite && !in.anyShape {
		c.applyBipartite(in)
	}
	return c, c.applyWeights(in)
}

// ReadVector reads one row or column of numbers: from Matrix Market, from .npy,
// or from a table as ReadPoints does.
func ReadVector(ctx context.Context, r io.Reader, o Options) ([]float64, error) {
	return read(ctx, r, o, func(in *input) ([]float64, error) {
		points, err := in.readPoints()
		if err != nil {
			return nil, err
		}
		if rows, cols := points.Data.Dims(); rows > 1 && cols > 1 {
			return nil, fmt.Errorf("a vector is one row or one column, not %d × %d numbers", rows, cols)
		}
		return points.Data.RawMatrix().Data, nil
	})
}

// ReadPoints reads feature vectors, one a row, from a table, from .npy or from
// Matrix Market. A table's ids are in the column named id or in its first column
// of text. Other text, and a column named like a class label, is left out.
func ReadPoints(ctx context.Context, r io.Reader, o Options) (*Points, error) {
	return read(ctx, r, o, (*input).readPoints)
}

// dense returns the entries of a matrix file as points.
func (c *content) dense(in *input) (*Points, error) {
	rows, cols := c.rowIDs.count, c.colIDs.count
	if rows == 0 || cols == 0 {
		return nil, table.ErrNoRows
	}
	if rows*cols > FreeVertices+VerticesPerEntry*c.entries() {
		return nil, fmt.Errorf("the matrix of %d × %d is too sparse to be read as a dense table", rows, cols)
	}
	m, err := c.matrix(in)
	if err != nil {
		return nil, err
	}
	data := mat.NewDense(rows, cols, nil)
	for i := range rows {
		columns, values := m.Matrix.Row(i)
		for at, j := range columns {
			data.Set(i, int(j), values[at])
		}
	}
	return &Points{Data: data, IDs: c.rowIDs, Notes: in.notes}, nil
}
