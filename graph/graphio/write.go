package graphio

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// WriteEmbedding writes a row of coordinates for each id, as a table
// under the header id, x1, x2, …, or as ToNPY without the ids.
func WriteEmbedding(w io.Writer, form Output, ids IDs, coordinates mat.Matrix) error {
	if validate.IsNil(coordinates) {
		return errors.New("graphio: coordinates is nil")
	}
	rows, cols := coordinates.Dims()
	switch {
	case rows != ids.Len():
		return fmt.Errorf("%d rows of coordinates for %d ids", rows, ids.Len())
	case form == ToNPY:
		return writeNPY(w, fmt.Sprintf("%d, %d", rows, cols), rows, cols, coordinates.At)
	}
	columns := []Column{ids.AsColumn("id")}
	for j := range cols {
		columns = append(columns, Column{Name: fmt.Sprint("x", j+1), GetFloat: func(i int) float64 { return coordinates.At(i, j) }})
	}
	return WriteTable(w, form, rows, columns...)
}

// WriteVector writes one number a line, or as ToNPY, ToMTX or ToParquet.
func WriteVector(w io.Writer, form Output, x []float64) error {
	head := ""
	switch form {
	case ToNPY:
		return writeNPY(w, fmt.Sprintf("%d,", len(x)), len(x), 1, func(i, _ int) float64 { return x[i] })
	case ToMTX:
		head = fmt.Sprintf("%%%%MatrixMarket matrix array real general\n%d 1\n", len(x))
	case ToParquet:
		return WriteTable(w, form, len(x), Column{Name: "x", GetFloat: func(i int) float64 { return x[i] }})
	case ToTSV, ToCSV:
	default:
		return fmt.Errorf("a vector is written as text, .parquet, .npy or .mtx, not as .%v", form)
	}
	return writeRows(w, head, len(x), 1, func(dst []byte, i int) []byte { return append(textio.AppendFloat(dst, x[i]), '\n') })
}

// WriteMatrix writes a matrix in Matrix Market's general coordinate format.
func WriteMatrix(w io.Writer, m *sparse.Matrix) error {
	if err := m.Validate(); err != nil {
		return err
	}
	rows, cols := m.Dims()
	_, _, stored := m.Raw()
	head := marketHead(stored != nil, "general", rows, cols, m.Nonzeros())
	return writeRows(w, head, rows, 3*m.Nonzeros()/max(1, rows), func(dst []byte, i int) []byte {
		columns, values := m.Row(i)
		for index, j := range columns {
			dst = textio.AppendInt(append(textio.AppendInt(dst, int64(i)+1), ' '), int64(j)+1)
			if stored != nil {
				dst = textio.AppendFloat(append(dst, ' '), values[index])
			}
			dst = append(dst, '\n')
		}
		return dst
	})
}

func marketHead(weighted bool, symmetry string, rows, cols, entries int) string {
	field := "pattern"
	if weighted {
		field = "real"
	}
	return fmt.Sprintf("%%%%MatrixMarket matrix coordinate %s %s\n%d %d %d\n", field, symmetry, rows, cols, entries)
}

// WriteGraph writes each edge once, with its weight unless all are 1. ToTSV, ToCSV
// and ToParquet are edge lists; TSV has a header only where the ids are text. If the
// edges alone would lose a vertex or the order of ids, the list starts with a header
// and a loop of weight 0 for every vertex. ToMTX counts the vertices from 1.
// A directed graph is written as its arcs. ToSMC keeps everything but attributes.
func WriteGraph(w io.Writer, form Output, ids IDs, g *graph.Graph) error {
	if err := g.Validate(); err != nil {
		return err
	}
	n := g.Vertices()
	if n != ids.Len() {
		return fmt.Errorf("%d ids for %d vertices", ids.Len(), n)
	}
	if form == ToMTX && g.Arcs() != nil {
		return WriteMatrix(w, g.Arcs())
	}
	_, _, values := cmp.Or(g.Arcs(), g.Adjacency()).Raw()
	weighted, loops := values != nil, 0
	for _, self := range g.Self() {
		if self != 0 {
			loops++
			weighted = weighted || self != 2
		}
	}
	head, separator := "", form.separator()
	switch form {
	case ToParquet:
		return writeEdgesAsParquet(w, ids, g, weighted)
	case ToSMC:
		return writeSMC(w, ids, g)
	case ToGraphML:
		return writeGraphML(w, ids, g, nil)
	case ToMTX:
		head, separator, ids = marketHead(weighted, "symmetric", n, n, g.Edges()+loops), ' ', Numbered(n, 1)
	case ToTSV, ToCSV:
		declaresVertices := needsVertexDeclarations(ids, g)
		weighted = weighted || declaresVertices
		if form == ToCSV || ids.isText() || declaresVertices {
			head = formatEdgeHeader(separator, weighted)
		}
		if declaresVertices {
			head = string(appendVertexDeclarations([]byte(head), form, ids))
		}
	default:
		return fmt.Errorf("a graph is written as an edge list, .parquet, .mtx, .graphml or .smc, not as .%v", form)
	}
	return writeEdges(w, head, g, func(dst []byte, u, v int, weight float64) []byte {
		if form == ToMTX {
			u, v = max(u, v), min(u, v) // the lower triangle
		}
		dst = ids.appendCell(append(ids.appendCell(dst, u, form), separator), v, form)
		if weighted {
			dst = textio.AppendFloat(append(dst, separator), weight)
		}
		return append(dst, '\n')
	})
}

// writeEdges writes head and then what visitEdges visits.
func writeEdges(w io.Writer, head string, g *graph.Graph, appendEdge func(dst []byte, u, v int, weight float64) []byte) error {
	return writeRows(w, head, g.Vertices(), 3*g.Edges()/max(1, g.Vertices()), func(dst []byte, u int) []byte {
		visitEdges(g, u, func(v int, weight float64) { dst = appendEdge(dst, u, v, weight) })
		return dst
	})
}

// visitEdges calls visit on the arcs from u. An undirected edge or loop counts as an arc
// from its smaller end, or in a bipartite graph from its left end.
func visitEdges(g *graph.Graph, u int, visit func(v int, weight float64)) {
	minNeighbor := 0
	switch {
	case g.Arcs() != nil:
	case hasSides(g) && g.GetNetOutDegrees()[u] < 0:
		return
	case !hasSides(g):
		if minNeighbor = u; g.Self()[u] != 0 {
			visit(u, g.Self()[u]/2)
		}
	}
	neighbors, weights := cmp.Or(g.Arcs(), g.Adjacency()).Row(u)
	for index, v := range neighbors {
		if int(v) >= minNeighbor {
			visit(int(v), weights[index])
		}
	}
}

// appendEdges appends what visitEdges visits to edges.
func appendEdges(edges sparse.Triplets, g *graph.Graph) sparse.Triplets {
	for u := range g.Vertices() {
		visitEdges(g, u, func(v int, weight float64) { edges.Add(u, v, weight) })
	}
	return edges
}
