package graphio

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// SelectColumn returns the column that has the id with the index indices[row], or a missing
// value where that is negative. With cluster names as ids and labels as indices, it names
// each vertex's cluster. It is a column of integers if all ids are.
func (ids IDs) SelectColumn(name string, indices []int32) Column {
	column := ids.selectColumn(name, func(row int) int { return int(indices[row]) })
	if ids.isText() {
		if numbers, ok := ids.wholeNumbers(); ok {
			column = Column{Name: name, GetInteger: func(row int) int64 { return numbers[indices[row]] }}
		}
	}
	if slices.ContainsFunc(indices, func(index int32) bool { return index < 0 }) {
		column.IsMissing = func(row int) bool { return indices[row] < 0 }
	}
	return column
}

// WriteVertexColumns is WritePartition for any columns after the id. ToPart and ToClu
// take exactly one column, of integers >= 0.
func WriteVertexColumns(w io.Writer, form Output, ids IDs, g *graph.Graph, columns ...Column) error {
	switch form {
	case ToTSV, ToCSV, ToParquet:
		return WriteTable(w, form, ids.Len(), append([]Column{ids.AsColumn("id")}, columns...)...)
	case ToPart, ToClu:
		return writeLabelLines(w, form, ids.Len(), columns)
	case ToJSON:
		// Ids are strings, since many JSON readers round long numbers.
		idColumn := Column{Name: "id", GetText: func(v int) []byte { return ids.Append(nil, v) }}
		return WriteRecords(w, ids.Len(), append([]Column{idColumn}, columns...)...)
	case ToGraphML:
		return writeGraphML(w, ids, g, columns)
	default:
		return fmt.Errorf("a partition is written as .tsv, .csv, .parquet, .part, .clu, .graphml or .json, not as .%v", form)
	}
}

func writeLabelLines(w io.Writer, form Output, vertexCount int, columns []Column) error {
	isValid := len(columns) == 1 && columns[0].GetInteger != nil
	for v := 0; isValid && v < vertexCount; v++ {
		isValid = columns[0].HasValue(v) && columns[0].GetInteger(v) >= 0
	}
	if !isValid {
		return fmt.Errorf(".%v holds only one label for each vertex, an integer >= 0: write .tsv, .csv, .parquet, .graphml or .json", form)
	}
	header := ""
	if form == ToClu {
		header = fmt.Sprintf("*Vertices %d\n", vertexCount)
	}
	return writeRows(w, header, vertexCount, 1, func(dst []byte, v int) []byte {
		return append(textio.AppendInt(dst, columns[0].GetInteger(v)), '\n')
	})
}

// WriteRecords writes rowCount rows of the columns as a JSON list of objects. A
// missing value is null.
func WriteRecords(w io.Writer, rowCount int, columns ...Column) error {
	if err := checkColumns(rowCount, columns); err != nil {
		return err
	}
	keys := make([][]byte, len(columns))
	for index, column := range columns {
		keys[index] = append(appendJSONString(nil, column.Name), ':')
	}
	err := writeRows(w, "[", rowCount, 2*len(columns), func(dst []byte, row int) []byte {
		if row > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, "\n{"...)
		for index := range columns {
			if index > 0 {
				dst = append(dst, ',')
			}
			dst = appendJSONValue(append(dst, keys[index]...), &columns[index], row)
		}
		return append(dst, '}')
	})
	if err == nil {
		_, err = io.WriteString(w, "\n]\n")
	}
	return err
}

func appendJSONValue(dst []byte, column *Column, row int) []byte {
	switch {
	case !column.HasValue(row):
		return append(dst, "null"...)
	case column.GetInteger != nil:
		return textio.AppendInt(dst, column.GetInteger(row))
	case column.GetText != nil:
		return appendJSONString(dst, string(column.GetText(row)))
	}
	if x := column.GetFloat(row); !math.IsInf(x, 0) {
		return textio.AppendFloat(dst, x)
	}
	return append(dst, "null"...)
}

func appendJSONString(dst []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // a string always marshals
	return append(dst, quoted...)
}
