// Package report presents results: tables as text, CSV and Markdown, values as
// JSON, figures as SVG and PNG, and all of them on one HTML page. Every string
// that it is given stays text in every form.
package report

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

const columnGap = 2

// Table is a header and rows of cells. A row that is shorter than the header
// lets its last cell run on over the remaining columns.
type Table struct {
	Header []string
	Rows   [][]Cell
	// tight leaves a single space between the columns of text.
	tight bool
}

// NewTable returns a table without rows.
func NewTable(header ...string) *Table { return &Table{Header: header} }

// Add appends a row of at most one cell for each column.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// addWithSpreads appends a row whose cells may have a spread. A terminal has no room for it
// beside the mean, so there the spreads get a row of their own.
func (t *Table) addWithSpreads(form Form, cells []Cell) {
	spreads := each(cells, func(cell Cell) Cell { return Cell{Text: strings.TrimPrefix(cell.Spread, "± "), numeric: true} })
	spreads[0] = Cell{Text: "    ±", numeric: cells[0].numeric}
	for i, cell := range cells {
		if form == Markdown && cell.Spread != "" {
			cells[i].Text += " " + cell.Spread
		}
	}
	if t.Add(cells...); form == Aligned && slices.ContainsFunc(cells, func(cell Cell) bool { return cell.Spread != "" }) {
		t.Add(spreads...)
	}
}

// Numeric reports whether a column holds numbers, and so is set flush right.
func (t *Table) Numeric(column int) bool {
	for _, row := range t.Rows {
		if column < len(row) && row[column].numeric {
			return true
		}
	}
	return false
}

// Span returns the number of columns that a cell of the row covers.
func (t *Table) Span(row []Cell, column int) int {
	if column == len(row)-1 {
		return len(t.Header) - column
	}
	return 1
}

// WriteText writes the table with aligned columns, for a terminal.
func (t *Table) WriteText(w io.Writer) error {
	var out strings.Builder
	gap := strings.Repeat(" ", columnGap)
	if t.tight {
		gap = " "
	}
	for _, row := range t.aligned(printable) {
		out.WriteString(strings.TrimRight(strings.Join(row, gap), " ") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteMarkdown writes the table in GitHub's dialect.
func (t *Table) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	for i, row := range t.aligned(markdownText) {
		out.WriteString("| " + strings.Join(row, " | ") + " |" + strings.Repeat(" |", len(t.Header)-len(row)) + "\n")
		if i > 0 {
			continue
		}
		for column, name := range row {
			end := "-"
			if t.Numeric(column) {
				end = ":"
			}
			out.WriteString("|" + strings.Repeat("-", displayWidth(name)+1) + end)
		}
		out.WriteString("|\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteRecords writes the table for programs, with its numbers at full precision. A column has
// the narrowest type that holds its cells.
func (t *Table) WriteRecords(w io.Writer, output graphio.Output) error {
	columns := make([]graphio.Column, len(t.Header))
	for index, name := range t.Header {
		cells := each(t.Rows, func(row []Cell) Cell { return row[index] })
		switch columns[index].Name = name; {
		case slices.ContainsFunc(cells, func(cell Cell) bool { return !cell.numeric }):
			columns[index].GetText = func(row int) []byte { return []byte(cells[row].Text) }
		case slices.ContainsFunc(cells, func(cell Cell) bool { return !cell.isInteger() }):
			columns[index].GetFloat = func(row int) float64 { return cells[row].value }
		default:
			columns[index].GetInteger = func(row int) int64 { return int64(cells[row].value) }
		}
	}
	return graphio.WriteTable(w, output, len(t.Rows), columns...)
}

func (t *Table) withHeader() [][]Cell {
	header := make([]Cell, len(t.Header))
	for column, name := range t.Header {
		header[column] = Text(name)
	}
	return append([][]Cell{header}, t.Rows...)
}

// aligned returns the header and the rows, escaped and padded.
func (t *Table) aligned(escape func(string) string) [][]string {
	rows := t.withHeader()
	texts, widths := make([][]string, len(rows)), make([]int, len(t.Header))
	for i, row := range rows {
		for column, cell := range row {
			texts[i] = append(texts[i], escape(cell.Text))
			if t.Span(row, column) == 1 {
				widths[column] = max(widths[column], displayWidth(texts[i][column]))
			}
		}
	}
	for column, room := range widths {
		flushRight := t.Numeric(column)
		for i, row := range texts {
			if column >= len(row) {
				continue
			}
			padding := strings.Repeat(" ", max(0, room-displayWidth(row[column])))
			if flushRight && (rows[i][column].numeric || t.Span(rows[i], column) == 1) {
				row[column] = padding + row[column]
			} else {
				row[column] += padding
			}
		}
	}
	return texts
}

// printable replaces what would break a line or steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

func markdownText(text string) string {
	var out strings.Builder
	for _, r := range printable(text) {
		if strings.ContainsRune("\\`*_[]<>|&~$", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func displayWidth(text string) (columns int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns += 2
		} else if !unicode.Is(unicode.Mn, r) {
			columns++
		}
	}
	return columns
}
