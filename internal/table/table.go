// Package table reads delimited text and Parquet as rows and columns.
//
// OpenText and OpenParquet infer the syntax, the header and the width from a
// sample. The caller assigns roles to the columns, and Scan then validates every
// row against that layout while it reads them on all cores.
package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// maxListedColumns keeps a message about a wide table short.
const maxListedColumns = 12

// ErrNoRows is the error for a table without data.
var ErrNoRows = errors.New("the file has no rows of data")

// Table is an opened table whose rows have not been read yet.
type Table struct {
	dialect
	Header     []string // nil if there is none
	Comments   []string // those before the first row, without their marks
	Sample     Sample   // the first rows below the header
	IsComplete bool     // Sample holds all rows
	TitleCount int      // the rows that were skipped above the table
	// Scan rejects a row with fewer cells than MinWidth, or more than Width unless
	// IsRagged. WidthAdvice ends that message.
	MinWidth, Width int
	IsRagged        bool
	WidthAdvice     string
	// HasMarkedIDs says that a line that starts with # or % is a row if it has a
	// row's shape. Otherwise Scan counts such lines in AmbiguousCommentCount.
	HasMarkedIDs          bool
	AmbiguousCommentCount atomic.Int64

	reader  *textio.Reader
	parquet *parquetTable
}

// NormalizeName makes "Source ID" and "source_id" equal.
func NormalizeName(name string) string {
	const maxNameBytes = 1 << 10 // no known name is longer
	name = name[:min(len(name), maxNameBytes)]
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// FindColumn returns the column that has the earliest of the normalized names, or -1.
func FindColumn(header []string, names ...string) int {
	column, bestRank := -1, len(names)
	for index, name := range header {
		if rank := slices.Index(names[:bestRank], NormalizeName(name)); rank >= 0 {
			column, bestRank = index, rank
		}
	}
	return column
}

// GetName returns a column's normalized name, which is empty without a header.
func (t *Table) GetName(column int) string {
	if column >= len(t.Header) {
		return ""
	}
	return NormalizeName(t.Header[column])
}

// NoColumn selects no column.
const NoColumn = "none"

// SelectColumn returns the column with the given name or position from 1. It
// returns defaultColumn for an empty selector, and -1 for NoColumn.
func (t *Table) SelectColumn(selector string, defaultColumn int) (int, error) {
	if selector == "" {
		return defaultColumn, nil
	}
	if position, ok := textio.ParseCount([]byte(selector)); ok && position >= 1 && position <= t.Width {
		return position - 1, nil
	}
	if column := slices.Index(t.Header, selector); column >= 0 {
		return column, nil
	}
	if column := FindColumn(t.Header, NormalizeName(selector)); column >= 0 || selector == NoColumn {
		return column, nil
	}
	return 0, fmt.Errorf("there is no column %s among %s", textio.Quote(selector), t.FormatColumns(t.FilterColumns(func(int) bool { return true })...))
}

// SelectRange is SelectColumn that also takes a range of positions, such as 1-3.
func (t *Table) SelectRange(selector string, defaultColumn int) (first, last int, err error) {
	positions, _ := textio.ParseCounts(bytes.Split([]byte(selector), []byte("-")))
	if len(positions) == 2 && 1 <= positions[0] && positions[0] <= positions[1] && positions[1] <= t.Width && !slices.Contains(t.Header, selector) {
		return positions[0] - 1, positions[1] - 1, nil
	}
	first, err = t.SelectColumn(selector, defaultColumn)
	return first, first, err
}

// FilterColumns returns the columns that satisfy predicate.
func (t *Table) FilterColumns(predicate func(column int) bool) (columns []int) {
	for column := range t.Width {
		if predicate(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// FormatColumns names columns for a message.
func (t *Table) FormatColumns(columns ...int) string {
	var names []string
	for _, column := range columns[:min(len(columns), maxListedColumns)] {
		if column < len(t.Header) && t.Header[column] != "" {
			names = append(names, textio.Quote(t.Header[column]))
		} else {
			names = append(names, strconv.Itoa(column+1))
		}
	}
	if len(columns) > maxListedColumns {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

// GetFirstLine returns the line of the first row of data, or 0.
func (t *Table) GetFirstLine() int {
	if len(t.Sample) == 0 {
		return 0
	}
	return t.Sample[0].Line
}
