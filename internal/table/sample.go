package table

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// MaxInspectedColumns keeps the inference quick on wide tables.
const MaxInspectedColumns = 32

// Row is a row of a table's sample.
type Row struct {
	Cells               [][]byte
	Line                int
	end                 int // the offset after the row in the input
	isComment, isQuoted bool
}

// GetCell returns the cell in a column, which is empty beyond the row's end.
func (r Row) GetCell(column int) []byte {
	if column >= len(r.Cells) {
		return nil
	}
	return r.Cells[column]
}

// countFilled returns the number of cells up to the last that is not empty.
func (r Row) countFilled() int {
	count := len(r.Cells)
	for count > 0 && len(r.Cells[count-1]) == 0 {
		count--
	}
	return count
}

func (r Row) getLeadingCells() [][]byte { return r.Cells[:min(r.countFilled(), MaxInspectedColumns)] }

// isSplit reports whether the row has several cells, and was not split inside brackets.
func (r Row) isSplit() bool {
	return r.countFilled() > 1 && !slices.ContainsFunc(r.getLeadingCells(), func(cell []byte) bool {
		return bytes.IndexByte(cell, '{') > bytes.LastIndexByte(cell, '}') || bytes.IndexAny(cell, "([") == 0 && !bytes.ContainsAny(cell, ")]")
	})
}

func (r Row) getNames() (names []string) {
	for _, cell := range r.Cells[:r.countFilled()] {
		names = append(names, string(cell))
	}
	return names
}

// CountsColumns reports whether the row is 0, 1, 2, …, the header that pandas
// gives columns without names.
func (r Row) CountsColumns() bool {
	for column, cell := range r.Cells {
		if string(cell) != strconv.Itoa(column) {
			return false
		}
	}
	return len(r.Cells) > 1
}

func countRows(rows []Row, predicate func(Row) bool) (count int) {
	for _, r := range rows {
		if predicate(r) {
			count++
		}
	}
	return count
}

func dropComments(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.isComment })
}

// findCommonWidth returns the most frequent number of cells, and its frequency. Later rows win a tie.
func findCommonWidth(rows []Row) (width, frequency int) {
	frequencies := map[int]int{}
	for _, r := range rows {
		n := r.countFilled()
		if frequencies[n]++; frequencies[n] >= frequency {
			width, frequency = n, frequencies[n]
		}
	}
	return width, frequency
}

// Sample is the first rows of a table, from which its layout is inferred.
type Sample []Row

// CountCells returns the number of a column's cells that satisfy predicate.
func (s Sample) CountCells(column int, predicate func(cell []byte) bool) int {
	return countRows(s, func(r Row) bool { return predicate(r.GetCell(column)) })
}

// HasOnly reports whether there are rows, and all cells of a column satisfy predicate.
func (s Sample) HasOnly(column int, predicate func(cell []byte) bool) bool {
	return len(s) > 0 && s.CountCells(column, predicate) == len(s)
}

// IsNumeric reports whether most nonempty cells of a column are numbers, so that the others are errors.
func (s Sample) IsNumeric(column int) bool {
	return 2*s.CountCells(column, IsNumeric) > s.CountCells(column, func(cell []byte) bool { return len(cell) > 0 })
}

// IsText reports whether a column is neither numeric nor empty.
func (s Sample) IsText(column int) bool {
	return !s.IsNumeric(column) && s.CountCells(column, func(cell []byte) bool { return len(cell) > 0 }) > 0
}

// GetValues returns the set of a column's nonempty cells.
func (s Sample) GetValues(column int) map[string]bool {
	values := make(map[string]bool, len(s))
	for _, r := range s {
		values[string(r.GetCell(column))] = true
	}
	delete(values, "")
	return values
}

// minCounterLength is the fewest rows that do not count up by chance.
const minCounterLength = 5

// CountsRows reports whether a column's numbers rise by 1 from row to row.
func (s Sample) CountsRows(column int) bool {
	previous := -1
	return len(s) >= minCounterLength && s.HasOnly(column, func(cell []byte) bool {
		count, ok := textio.ParseCount(cell)
		ok, previous = ok && (previous < 0 || count == previous+1), count
		return ok
	})
}

// ContainsAny reports whether any of the names occurs as a cell.
func (s Sample) ContainsAny(names ...string) bool {
	return slices.ContainsFunc(s, func(r Row) bool {
		return slices.ContainsFunc(r.getLeadingCells(), func(cell []byte) bool { return len(cell) > 0 && slices.Contains(names, string(cell)) })
	})
}
