package graphio

import (
	"fmt"
	"io"
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

// Column is a column for WriteTable: a Name and exactly one of the accessors
// GetInteger, GetFloat and GetText, which must be safe for concurrent use.
type Column = table.Column

// AsColumn returns the ids as a column: of integers if all are, or else of text. A row
// beyond the last id has an empty text, or 0.
func (ids IDs) AsColumn(name string) Column {
	if ids.isText() {
		return Column{Name: name, GetText: func(row int) []byte {
			if uint(row) >= uint(ids.count) {
				return nil
			}
			return ids.name(row)
		}}
	}
	return Column{Name: name, GetInteger: func(row int) int64 {
		if uint(row) >= uint(ids.count) {
			return 0
		}
		return ids.number(row)
	}}
}

// selectColumn returns the column whose cell in each row is the id of getVertex(row).
func (ids *IDs) selectColumn(name string, getVertex func(row int) int) Column {
	if ids.isText() {
		return Column{Name: name, GetText: func(row int) []byte { return ids.name(getVertex(row)) }}
	}
	return Column{Name: name, GetInteger: func(row int) int64 { return ids.number(getVertex(row)) }}
}

// WriteTable writes rowCount rows of the columns under a header, as ToTSV, ToCSV
// or ToParquet. A NaN is an empty cell, or null.
func WriteTable(w io.Writer, form Output, rowCount int, columns ...Column) error {
	switch err := checkColumns(rowCount, columns); {
	case err != nil:
		return err
	case validate.IsNil(w):
		return errNilWriter
	case form == ToParquet:
		return table.WriteParquet(w, rowCount, columns)
	case form != ToTSV && form != ToCSV:
		return fmt.Errorf("a table is written as .tsv, .csv or .parquet, not as .%v", form)
	}
	var header []byte
	separator := form.separator()
	for _, column := range columns {
		header = append(AppendCell(header, []byte(column.Name), form), separator)
	}
	header[len(header)-1] = '\n'
	return writeRows(w, string(header), rowCount, len(columns), func(dst []byte, row int) []byte {
		for index := range columns {
			if column := &columns[index]; column.IsMissing != nil && column.IsMissing(row) {
				dst = append(dst, separator)
				continue
			} else if column.GetInteger != nil {
				dst = textio.AppendInt(dst, column.GetInteger(row))
			} else if column.GetText != nil {
				dst = AppendCell(dst, column.GetText(row), form)
			} else if x := column.GetFloat(row); !math.IsNaN(x) {
				dst = textio.AppendFloat(dst, x)
			}
			dst = append(dst, separator)
		}
		dst[len(dst)-1] = '\n'
		return dst
	})
}

func checkColumns(rowCount int, columns []Column) error {
	if rowCount < 0 || rowCount > sparse.MaxTriplets || len(columns) == 0 {
		return fmt.Errorf("graphio: a table needs rowCount from 0 to %d and a column, got %d and %d columns", sparse.MaxTriplets, rowCount, len(columns))
	}
	for _, column := range columns {
		if column.GetInteger == nil && column.GetFloat == nil && column.GetText == nil {
			return fmt.Errorf("graphio: column %q has no accessor", column.Name)
		}
	}
	return nil
}

func checkLabels(p graph.Partition, ids IDs) error {
	if len(p.Labels) != ids.Len() {
		return fmt.Errorf("%d labels for %d ids", len(p.Labels), ids.Len())
	}
	if !validate.AreLabels(p.Labels, p.K) {
		return fmt.Errorf("graphio: the labels must be in [0, K) for a valid K, got K = %d", p.K)
	}
	return nil
}

// WritePartitions writes a table of the column id and, under each of the names,
// the labels of one partition.
func WritePartitions(w io.Writer, form Output, ids IDs, names []string, partitions []graph.Partition) error {
	if len(names) != len(partitions) {
		return fmt.Errorf("%d names for %d partitions", len(names), len(partitions))
	}
	columns := []Column{ids.AsColumn("id")}
	for index, p := range partitions {
		if err := checkLabels(p, ids); err != nil {
			return err
		}
		columns = append(columns, Column{Name: names[index], GetInteger: func(v int) int64 { return int64(p.Labels[v]) }})
	}
	return WriteTable(w, form, ids.Len(), columns...)
}

// writeEdgesAsParquet writes what visitEdges visits.
func writeEdgesAsParquet(w io.Writer, ids IDs, g *graph.Graph, isWeighted bool) error {
	var edges sparse.Triplets
	if needsVertexDeclarations(ids, g) {
		isWeighted = true
		for v := range g.Vertices() {
			edges.Add(v, v, 0)
		}
	}
	edges = appendEdges(edges, g)
	columns := []Column{
		ids.selectColumn("source", func(row int) int { return int(edges.Rows[row]) }),
		ids.selectColumn("target", func(row int) int { return int(edges.Cols[row]) }),
	}
	if isWeighted {
		columns = append(columns, Column{Name: "weight", GetFloat: edges.Value})
	}
	return WriteTable(w, ToParquet, len(edges.Rows), columns...)
}
