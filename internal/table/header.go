package table

import (
	"bytes"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/internal/textio"
)

const (
	// MaxTitleRows bounds the rows that may precede a header.
	MaxTitleRows = 10
	// maxCommentBytes bounds the part of a comment that is searched for a header.
	maxCommentBytes = 1 << 20
	// minWideWidth keeps a comment, or an edge that lacks its weight, from passing for a header by its width.
	minWideWidth = 4
)

// Options steers OpenText. The zero value infers everything.
type Options struct {
	// Separator is the text between cells. A space stands for any whitespace.
	Separator string
	// HasHeader and HasNoHeader override the inference.
	HasHeader, HasNoHeader bool
	// IsKnownHeader recognizes a header by its names, given the rows below it.
	IsKnownHeader func(names []string, below Sample) bool
}

func (o *Options) isKnownHeader(r Row, below Sample) bool {
	return o.IsKnownHeader != nil && o.IsKnownHeader(r.getNames(), below)
}

// OpenLists infers only the separator, for rows of any length without a header.
func OpenLists(r *textio.Reader, separator string) *Table {
	text, isComplete := r.PeekLines()
	if separator == "" && !bytes.ContainsAny(text, ",;\t|") {
		separator = whitespace // also where most rows have one cell
	}
	t := &Table{dialect: inferDialect(text, Options{Separator: separator}), IsComplete: isComplete, IsRagged: true, reader: r}
	t.Sample = dropComments(t.splitRows(text, r.GetLineNumber()))
	return t
}

// OpenText infers a table's dialect, titles and header, and consumes the last two.
func OpenText(r *textio.Reader, o Options) (*Table, error) {
	text, isComplete := r.PeekLines()
	t := &Table{dialect: inferDialect(text, o), IsComplete: isComplete, reader: r}
	allRows := t.splitRows(text, r.GetLineNumber())
	rows := Sample(dropComments(allRows))
	t.HasMarkedIDs = Sample(allRows).CountCells(1, isMarkedID) > 0
	if len(rows) == 0 && t.HasMarkedIDs {
		rows = slices.DeleteFunc(slices.Clone(allRows), func(r Row) bool { return !isMarkedID(r.Cells[0]) })
	}
	if len(allRows) == 0 && bytes.IndexByte(text, '"') >= 0 {
		return nil, errOpenQuote
	} else if len(rows) == 0 {
		return nil, ErrNoRows
	}
	if t.Width, _ = findCommonWidth(rows); t.Width > MaxColumns {
		return nil, textio.Errorf(rows[0].Line, "the table is over the limit of %d columns", MaxColumns)
	}
	comments := allRows[:slices.IndexFunc(allRows, func(r Row) bool { return r.Line == rows[0].Line })]
	for _, comment := range comments {
		line := text[textio.FindLastLineEnd(text[:comment.end-1]):comment.end]
		t.Comments = append(t.Comments, strings.Trim(string(line[:min(len(line), maxCommentBytes)]), "#% \t\r\n"))
	}
	var hasHeader bool
	t.TitleCount, hasHeader = t.findHeader(rows, &o)
	if t.Sample = rows[t.TitleCount:]; hasHeader {
		t.ConsumeHeader()
	} else if t.TitleCount > 0 {
		t.skipToLine(t.GetFirstLine())
	} else if len(comments) > 0 && !o.HasNoHeader { // such as "# source target"
		for _, header := range t.splitRows([]byte(t.Comments[len(comments)-1]+"\n"), 1) {
			if isWide := t.Width >= minWideWidth && !t.UsesSeparator(whitespace); header.countFilled() == t.Width &&
				(o.isKnownHeader(header, rows) || isWide && !slices.ContainsFunc(header.Cells, IsNumeric)) {
				t.Header = header.getNames()
				t.skipToLine(comments[len(comments)-1].Line + 1)
			}
		}
	}
	if len(t.Sample) == 0 && isComplete {
		return nil, ErrNoRows
	}
	t.HasMarkedIDs = (t.HasMarkedIDs || hasHeader) && !t.Sample.IsNumeric(0)
	t.hasDecimalComma = slices.ContainsFunc(t.Sample, func(r Row) bool { return slices.ContainsFunc(r.Cells, t.isDecimalComma) })
	return t, nil
}

func (t *Table) skipToLine(line int) {
	for ok := true; ok && t.reader.GetLineNumber() < line; {
		_, _, ok = t.reader.ReadLine()
	}
}

// ConsumeHeader makes the first row of the sample the header of a text table.
func (t *Table) ConsumeHeader() {
	header := t.Sample[0]
	t.Header, t.Sample = header.getNames(), t.Sample[1:]
	if t.omitsRowNames(header, t.Sample) {
		t.Header = slices.Insert(t.Header, 0, "")
	} else if len(header.Cells) >= t.Width {
		t.Header = append(t.Header, make([]string, max(0, t.Width-len(t.Header)))...)
	}
	t.Width = len(t.Header)
	t.skipToLine(header.Line + 1 + bytes.Count(bytes.Join(header.Cells, nil), []byte{'\n'}))
}

// findHeader returns the number of title rows, and whether a header follows them.
func (t *Table) findHeader(rows Sample, o *Options) (titleCount int, hasHeader bool) {
	candidates := rows[:min(len(rows), MaxTitleRows+1)]
	for index, r := range candidates {
		if o.HasNoHeader || r.countFilled() > 1 && IsNumeric(r.Cells[0]) {
			break
		}
		if o.isKnownHeader(r, rows[index+1:]) {
			return index, true
		}
		if t.fitsWidth(r, rows[index+1:]) && rows[index+1:].ContainsAny(string(r.Cells[0]), string(r.GetCell(1))) {
			break // the data has begun
		}
	}
	for titleCount < len(candidates)-1 && t.isTitle(rows[titleCount], rows[titleCount+1:]) {
		titleCount++
	}
	return titleCount, o.HasHeader || !o.HasNoHeader && t.isHeaderByTypes(rows[titleCount], rows[titleCount+1:])
}

// fitsWidth reports whether r has a cell for each column, of which one may be empty.
func (t *Table) fitsWidth(r Row, below Sample) bool {
	emptyCount := 0
	for _, cell := range r.Cells[:min(len(r.Cells), t.Width)] {
		if len(cell) == 0 {
			emptyCount++
		}
	}
	return len(r.Cells) >= t.Width && r.countFilled() <= t.Width && emptyCount <= min(1, max(0, t.Width-2)) || t.omitsRowNames(r, below)
}

// omitsRowNames reports whether r is the header that R writes, without a cell above the row names.
func (t *Table) omitsRowNames(r Row, below Sample) bool {
	return len(r.Cells) == t.Width-1 && t.Width > 2 &&
		(r.isQuoted || t.Width >= minWideWidth && (below.IsText(0) && below.IsNumeric(1) || startsWithRowLabels(r.Cells, below)))
}

// startsWithRowLabels reports whether names start with the first cells of the first rows, as in a matrix.
func startsWithRowLabels(names [][]byte, below Sample) bool {
	const comparedCount = 3 // two can match by chance in a path
	return min(len(names), len(below)) >= comparedCount &&
		slices.EqualFunc(names[:comparedCount], below[:comparedCount], func(name []byte, r Row) bool { return bytes.Equal(name, r.Cells[0]) })
}

// isTitle reports whether r is text that is no row of the table below it.
func (t *Table) isTitle(r Row, below Sample) bool {
	if IsNumeric(r.Cells[0]) || len(r.Cells[0]) == 0 {
		return false
	}
	precedesHeader := t.fitsWidth(below[0], below[1:]) && t.isHeaderByTypes(below[0], below[1:])
	if t.fitsWidth(r, below) { // a title can have as many words as the table has columns
		return precedesHeader && (t.UsesSeparator(whitespace) || t.Width == 1)
	}
	return precedesHeader || below.IsNumeric(0) || r.countFilled() == 1
}

// isHeaderByTypes reports whether r has an empty corner, as above the index of a
// data frame, names the rows of a matrix, or has no number above a numeric column.
func (t *Table) isHeaderByTypes(r Row, below Sample) bool {
	if len(below) > 0 && len(r.Cells[0]) == 0 && len(below[0].Cells[0]) > 0 ||
		t.omitsRowNames(r, below) && startsWithRowLabels(r.Cells, below) || !IsNumeric(r.Cells[0]) && startsWithRowLabels(r.Cells[1:], below) {
		return true
	}
	for column := range r.getLeadingCells() {
		if below.IsNumeric(column) {
			return !slices.ContainsFunc(r.Cells, IsNumeric)
		}
	}
	return false
}
