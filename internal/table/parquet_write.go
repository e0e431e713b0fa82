package table

import (
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
)

const (
	// rowGroupSize lets readers decode a large table in parallel.
	rowGroupSize = 1 << 20
	// batchSize keeps a batch of values in cache.
	batchSize = 1 << 13
)

// Column is a column to write. Exactly one accessor is set, and it must be safe
// for concurrent use. A NaN is a missing value.
type Column struct {
	Name       string
	GetInteger func(row int) int64
	GetFloat   func(row int) float64
	GetText    func(row int) []byte
	// IsMissing, unless nil, reports the rows without a value. The accessor is not called for them.
	IsMissing func(row int) bool
}

// HasValue reports whether a row is neither missing nor NaN.
func (c *Column) HasValue(row int) bool {
	return (c.IsMissing == nil || !c.IsMissing(row)) && (c.GetFloat == nil || !math.IsNaN(c.GetFloat(row)))
}

func (c *Column) isOptional() bool { return c.IsMissing != nil || c.GetFloat != nil }

// orderedGroup keeps the order of its fields, which parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// WriteParquet writes rowCount rows of the columns, compressed with Snappy.
func WriteParquet(w io.Writer, rowCount int, columns []Column) error {
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		node := parquet.String()
		if column.GetInteger != nil {
			node = parquet.Int(64)
		} else if column.GetFloat != nil {
			node = parquet.Leaf(parquet.DoubleType)
		}
		if column.isOptional() {
			node = parquet.Optional(node)
		}
		if root.Group[column.Name] != nil {
			return fmt.Errorf("a Parquet file cannot have two columns named %q", column.Name)
		}
		root.Group[column.Name] = node
		root.fields = append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	writer := parquet.NewWriter(w, parquet.NewSchema("schema", root), parquet.Compression(&parquet.Snappy))
	values := make([]parquet.Value, 0, min(rowCount, batchSize))
	for start := 0; start < rowCount; start += batchSize {
		for index, columnWriter := range writer.ColumnWriters() {
			values = values[:0]
			for row := start; row < min(start+batchSize, rowCount); row++ {
				values = append(values, columns[index].getValue(row, index))
			}
			if _, err := columnWriter.WriteRowValues(values); err != nil {
				return err
			}
		}
		if (start+batchSize)%rowGroupSize == 0 {
			if err := writer.Flush(); err != nil {
				return err
			}
		}
	}
	return writer.Close()
}

func (c *Column) getValue(row, columnIndex int) parquet.Value {
	definitionLevel := 0
	if c.isOptional() {
		definitionLevel = 1
	}
	switch {
	case !c.HasValue(row):
		return parquet.NullValue().Level(0, 0, columnIndex)
	case c.GetInteger != nil:
		return parquet.Int64Value(c.GetInteger(row)).Level(0, definitionLevel, columnIndex)
	case c.GetText != nil:
		return parquet.ByteArrayValue(c.GetText(row)).Level(0, definitionLevel, columnIndex)
	}
	return parquet.DoubleValue(c.GetFloat(row)).Level(0, definitionLevel, columnIndex)
}
