package table

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// MaxPairValue bounds the integers that ReadPairs takes.
const MaxPairValue = 100_000_000

// Rows iterates over one block of a table. Its cells are valid until the block ends.
type Rows struct {
	// MaxRowCount and MaxCellCount bound the size of the block.
	MaxRowCount, MaxCellCount int
	// Line is the line of the current row, or in Parquet its number.
	Line int

	table    *Table
	text     []byte // the remainder of the block
	nextLine int
	cells    [][]byte
	pairs    *textio.PairParser
	batch    *parquetBatch // replaces the fields of text
	err      error
	// The first call of Next inspects the block, which spares each row two checks.
	isInspected, isValidUTF8, hasQuotes bool
}

// Scan calls parse on the blocks of t on all cores, and returns the results in
// order, or the table's first error. An error from parse gets the current line.
func Scan[T any](t *Table, parse func(worker int, rows *Rows) (T, error)) ([]T, error) {
	if t.parquet != nil {
		return scanParquet(t, parse)
	}
	if t.IsRagged {
		t.maxCellCount = maxListLength + 1
	}
	return textio.Scan(t.reader, t.findLastRowEnd, func(worker int, b textio.Block) (T, error) {
		rows := &Rows{MaxRowCount: b.LineCount, MaxCellCount: len(b.Text) / 2, table: t, text: b.Text, nextLine: b.Line}
		result, err := parse(worker, rows)
		return result, textio.WrapLine(rows.Line, cmp.Or(rows.err, err))
	})
}

// Next advances to the next row. It skips empty rows, comments, and repetitions
// of the header, as in concatenated files. It returns false after an error,
// which Scan reports.
func (r *Rows) Next() bool {
	if r.batch != nil {
		r.Line++
		return r.err == nil && r.batch.advance()
	}
	if !r.isInspected {
		r.isInspected, r.isValidUTF8, r.hasQuotes = true, utf8.Valid(r.text), bytes.IndexByte(r.text, '"') >= 0
	}
	for t := r.table; len(r.text) > 0 && r.err == nil; {
		if !r.splitNextRow() {
			continue
		}
		filledCount := Row{Cells: r.cells}.countFilled()
		if len(r.cells) >= t.maxCellCount {
			r.err = fmt.Errorf("the row is over the limit of %d fields", t.maxCellCount-1)
			break
		}
		if filledCount == 0 || t.repeatsHeader(r.cells, filledCount) {
			continue
		}
		if len(r.cells) < t.MinWidth || filledCount > t.Width && !t.IsRagged {
			r.err = fmt.Errorf("the row has %s where the others have %d%s", textio.FormatCount(filledCount, "field"), t.Width, t.WidthAdvice)
		}
		return r.err == nil
	}
	return false
}

// splitNextRow consumes a row, and reports whether it is neither a comment nor malformed.
func (r *Rows) splitNextRow() bool {
	t, text := r.table, r.text
	isMarked := startsWithCommentMark(text)
	if isMarked && !t.HasMarkedIDs { // a comment's quote does not continue on the next line
		text = text[:bytes.IndexByte(text, '\n')+1]
	}
	cells, length, err := t.splitRow(r.cells[:0], text)
	isRow := !isMarked || err == nil && len(cells) >= t.Width && Row{Cells: cells}.countFilled() <= t.Width && isMarkedID(cells[0])
	if isMarked && isRow && !t.HasMarkedIDs {
		t.AmbiguousCommentCount.Add(1)
		isRow = false
	}
	if r.Line = r.nextLine; !isRow {
		length, err = bytes.IndexByte(text, '\n')+1, nil
	} else if r.hasQuotes {
		r.nextLine += bytes.Count(text[:length-1], []byte{'\n'})
	}
	r.cells, r.text, r.nextLine, r.err = cells, r.text[length:], r.nextLine+1, err
	return isRow && err == nil
}

func isMarkedID(cell []byte) bool {
	return len(cell) > 1 && textio.IsCommentMark(cell[0]) && !textio.IsSpace(cell[1]) && !textio.IsCommentMark(cell[1])
}

// repeatsHeader is false for a row with numbers, which may be data.
func (t *Table) repeatsHeader(cells [][]byte, filledCount int) bool {
	return len(t.Header) > 0 && len(cells) >= len(t.Header) && filledCount <= len(t.Header) &&
		slices.EqualFunc(cells[:len(t.Header)], t.Header, func(cell []byte, name string) bool { return string(cell) == name }) &&
		!slices.ContainsFunc(cells, IsNumeric)
}

// GetWidth returns the number of cells in the current row.
func (r *Rows) GetWidth() int {
	if r.batch != nil {
		return r.table.Width
	}
	return len(r.cells)
}

// GetCell returns a cell of the current row, which is empty beyond the row's end.
func (r *Rows) GetCell(column int) []byte {
	if r.batch != nil {
		return r.batch.formatCell(column)
	}
	return Row{Cells: r.cells}.GetCell(column)
}

// GetText is GetCell for an id or a label: invalid UTF-8 is an error that ends the iteration.
func (r *Rows) GetText(column int) []byte {
	if r.isValidUTF8 && column < len(r.cells) {
		return r.cells[column]
	}
	cell := r.GetCell(column)
	if !utf8.Valid(cell) {
		r.err = fmt.Errorf("%s %w", textio.Quote(cell), textio.ErrEncoding)
	}
	return cell
}

// GetNumber returns a cell of the current row as a finite number.
func (r *Rows) GetNumber(column int) (float64, error) {
	if r.batch != nil {
		if x, ok := r.batch.getNumber(column); ok {
			return x, nil
		}
	} else if column < len(r.cells) && !r.table.hasDecimalComma {
		if x, length := textio.ParseLeadingFloat(r.cells[column]); length > 0 && length == len(r.cells[column]) {
			return x, nil
		}
	}
	x, err := r.table.ParseNumber(r.GetCell(column))
	if err != nil {
		err = fmt.Errorf("in column %s, %w", r.table.FormatColumns(column), err)
	}
	return x, err
}

// PairColumns selects two columns of integers and one of numbers, or -1 for none.
type PairColumns struct {
	First, Second, Value int
	AllowNegative        bool
}

// SupportsPairs reports whether ReadPairs can take any row.
func (r *Rows) SupportsPairs(c PairColumns) bool {
	if b := r.batch; b != nil {
		return b.isScalar(c.First, integerKind) && b.isScalar(c.Second, integerKind) && (c.Value < 0 || b.isScalar(c.Value, integerKind, floatKind))
	}
	t := r.table
	return c.First == 0 && c.Second == 1 && len(t.separator) == 1 && (t.Width == 2 && c.Value < 0 || t.Width == 3 && c.Value == 2 && !t.hasDecimalComma)
}

// ReadPairs is the fast path of Next, where SupportsPairs holds. It consumes rows while
// they have integers from 0 to MaxPairValue-1 and a valid value, and returns their count.
// The slices must have room for the remaining rows; values is nil without a Value column.
func (r *Rows) ReadPairs(c PairColumns, first, second []int32, values []float64) int {
	if r.batch != nil {
		count := r.batch.readPairs(c, first, second, values)
		r.Line += count
		return count
	}
	if r.pairs == nil {
		r.pairs = textio.NewPairParser(r.table.separator[0], 0, MaxPairValue, MaxPairValue, c.AllowNegative)
	}
	count, length := r.pairs.Parse(first, second, values, r.text)
	r.text, r.Line, r.nextLine = r.text[length:], r.nextLine+count-1, r.nextLine+count
	return count
}
