package table

import (
	"bytes"
	"errors"
	"slices"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// whitespace as a separator stands for any run of spaces and tabs.
const whitespace = " "

const (
	// MaxColumns bounds the memory for a row's cells, which is 24 bytes each.
	MaxColumns = 1 << 20
	// maxListLength does so for ragged rows, and admits a longest line of seven-digit ids.
	maxListLength = 1 << 23
	// maxTupleBytes keeps the search for a closing parenthesis linear.
	maxTupleBytes = 256
)

var errOpenQuote = errors.New("a quote is never closed")

// dialect is the syntax of a delimited text file.
type dialect struct {
	separator     []byte
	hasTerminator bool // every row ends in a semicolon
	// hasDecimalComma says that 1,234 is a fraction, and that 1.234 might not be one.
	hasDecimalComma bool
	maxCellCount    int // splitRow stops after this many cells
}

// UsesSeparator reports whether the cells are separated by separator. A space means any whitespace.
func (d *dialect) UsesSeparator(separator string) bool { return string(d.separator) == separator }

// inferDialect returns the separator under which all rows match a known header.
// Failing that, it prefers the most rows of only numbers, then any other separator
// to whitespace, which names often contain, and then the most rows of one width.
func inferDialect(text []byte, o Options) dialect {
	separators := []string{"\t", ";", ",", "|", whitespace}
	if o.Separator != "" {
		separators = []string{o.Separator}
	}
	best, bestScore := dialect{separator: []byte(separators[0]), maxCellCount: MaxColumns + 1}, []int{0, 0, 0}
	for _, separator := range separators {
		d := dialect{separator: []byte(separator), maxCellCount: best.maxCellCount}
		rows := d.splitRows(text, 1)
		if dataRows := dropComments(rows); len(dataRows) > 0 {
			rows = dataRows
		}
		d.hasTerminator = separator != ";" && countRows(rows, func(r Row) bool { return bytes.HasSuffix(bytes.TrimSpace(text[:r.end]), []byte(";")) }) == len(rows)
		isRectangular := separator != whitespace && len(rows) > 0 && len(rows[0].Cells) > 1 &&
			countRows(rows, func(r Row) bool { return len(r.Cells) == len(rows[0].Cells) }) == len(rows)
		if isRectangular && o.isKnownHeader(rows[0], nil) {
			return d
		}
		score := []int{countRows(rows, func(r Row) bool { return r.isSplit() && !slices.ContainsFunc(r.getLeadingCells(), isNotNumeric) }), 1, 0}
		if 2*score[0] < len(rows) {
			score[0] = 0
		}
		if _, score[2] = findCommonWidth(rows); separator == whitespace {
			score[1] = 0
		}
		if splitCount := countRows(rows, Row.isSplit); splitCount > 0 && 2*splitCount >= len(rows) && slices.Compare(score, bestScore) > 0 {
			best, bestScore = d, score
		} else if splitCount == 0 && isRectangular && slices.Max(bestScore) == 0 && rows[0].countFilled() == 1 {
			best = d // one column, and a separator at the end of each row
		}
	}
	return best
}

// splitRows returns the nonempty rows of text, up to a quote that is never closed.
func (d *dialect) splitRows(text []byte, line int) (rows []Row) {
	for offset := 0; offset < len(text); {
		remainder := text[offset:]
		r := Row{Line: line, isComment: startsWithCommentMark(remainder), isQuoted: remainder[0] == '"'}
		if r.isComment {
			remainder = remainder[:bytes.IndexByte(remainder, '\n')+1]
		}
		cells, length, err := d.splitRow(nil, remainder)
		if err != nil && !r.isComment {
			break
		}
		offset, line = offset+length, line+bytes.Count(remainder[:length], []byte{'\n'})
		if r.Cells, r.end = cells, offset; r.countFilled() > 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

func startsWithCommentMark(text []byte) bool {
	index := 0
	for text[index] == ' ' || text[index] == '\t' {
		index++
	}
	return textio.IsCommentMark(text[index]) && !StartsWithFormulaError(text[index:])
}

var formulaErrors = []string{"#DIV/0!", "#N/A", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}

// StartsWithFormulaError reports whether text starts with what a spreadsheet shows for a failed formula.
func StartsWithFormulaError(text []byte) bool {
	return len(text) > 0 && text[0] == '#' && slices.ContainsFunc(formulaErrors, func(name string) bool { return bytes.HasPrefix(text, []byte(name)) })
}

// splitRow appends the cells of the first row of text, without their quotes and
// outer spaces, and returns the row's length with its newline.
func (d *dialect) splitRow(cells [][]byte, text []byte) (_ [][]byte, length int, err error) {
	end := bytes.IndexByte(text, '\n')
	line := d.trimLineEnd(text[:end])
	if len(d.separator) == 1 && d.separator[0] == whitespace[0] {
		return SplitAtWhitespace(cells, line, d.maxCellCount), end + 1, nil
	}
	for index := 0; index <= len(line) && len(cells) < d.maxCellCount; index += len(d.separator) {
		if index = d.skipPadding(line, index); index < len(line) && line[index] == '"' {
			cell, cellEnd := unquote(text, index)
			if cellEnd < 0 {
				return cells, end + 1, errOpenQuote
			}
			if cellEnd > end {
				end = cellEnd + bytes.IndexByte(text[cellEnd:], '\n')
				line = d.trimLineEnd(text[:end])
			}
			// If more text follows, the quote was an ordinary character.
			if cellEnd = d.skipPadding(line, cellEnd); cellEnd == len(line) || bytes.HasPrefix(line[cellEnd:], d.separator) {
				cells, index = append(cells, cell), cellEnd
				continue
			}
		}
		cell := line[index:]
		if len(cells) == 2 && len(cell) > 1 && cell[0] == '{' && cell[1] == '\'' && d.UsesSeparator(",") { // networkx does not quote its dictionary
			return append(cells, cell), end + 1, nil
		}
		width := bytes.IndexByte(cell, d.separator[0])
		if len(d.separator) > 1 {
			width = bytes.Index(cell, d.separator)
		}
		if width >= 0 {
			cell = cell[:width]
		}
		for index += len(cell); len(cell) > 0 && textio.IsSpace(cell[len(cell)-1]); {
			cell = cell[:len(cell)-1]
		}
		cells = append(cells, cell)
	}
	return cells, end + 1, nil
}

func (d *dialect) isPadding(c byte) bool { return (c == ' ' || c == '\t') && c != d.separator[0] }

func (d *dialect) skipPadding(line []byte, index int) int {
	for index < len(line) && d.isPadding(line[index]) {
		index++
	}
	return index
}

func (d *dialect) trimLineEnd(line []byte) []byte {
	for len(line) > 0 {
		// 0x1a is the end-of-file mark of DOS.
		if c := line[len(line)-1]; c != '\r' && c != ' ' && c != 0x1a && (c != ';' || !d.hasTerminator) {
			break
		}
		line = line[:len(line)-1]
	}
	return line
}

// SplitAtWhitespace appends up to maxCount cells of line. Quoted text and a
// tuple such as (0, 1) are one cell. From the third cell on, # starts a comment
// and { starts the dictionary of attributes that networkx writes.
func SplitAtWhitespace(cells [][]byte, line []byte, maxCount int) [][]byte {
	for index := 0; index < len(line) && len(cells) < maxCount; index++ {
		start := index
		switch c := line[index]; {
		case textio.IsSpace(c):
			continue
		case c == '#' && len(cells) >= 2:
			return cells
		case c == '{' && len(cells) >= 2:
			return append(cells, line[index:])
		case c == '(':
			index += max(0, bytes.IndexByte(line[index:min(len(line), index+maxTupleBytes)], ')'))
		case c == '"':
			if cell, end := unquote(line, index); end == len(line) || end >= 0 && textio.IsSpace(line[end]) {
				cells, index = append(cells, cell), end
				continue
			}
		}
		for index < len(line) && !textio.IsSpace(line[index]) {
			index++
		}
		cells = append(cells, line[start:index])
	}
	return cells
}

// findQuoteEnd returns the index after the quote that closes the one at start, or -1.
func findQuoteEnd(text []byte, start int) int {
	for index := start + 1; ; index++ {
		distance := bytes.IndexByte(text[index:], '"')
		if distance < 0 {
			return -1
		}
		if index += distance + 1; index == len(text) || text[index] != '"' {
			return index
		}
	}
}

func unquote(text []byte, start int) (cell []byte, end int) {
	if end = findQuoteEnd(text, start); end < 0 {
		return nil, end
	}
	if cell = text[start+1 : end-1]; bytes.IndexByte(cell, '"') >= 0 {
		cell = bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
	}
	return cell, end
}

// findLastRowEnd is textio.FindLastLineEnd for rows whose quoted cells may hold newlines.
func (d *dialect) findLastRowEnd(text []byte) (end int) {
	for index := 0; index >= 0; {
		unquoted := text[index:]
		if distance := bytes.IndexByte(unquoted, '"'); distance >= 0 && !d.UsesSeparator(whitespace) {
			unquoted = unquoted[:distance]
		}
		if length := textio.FindLastLineEnd(unquoted); length > 0 {
			end = index + length
		}
		if index += len(unquoted); index == len(text) {
			break
		}
		before := text[:index]
		for len(before) > 0 && d.isPadding(before[len(before)-1]) {
			before = before[:len(before)-1]
		}
		if len(before) == 0 || before[len(before)-1] == '\n' || bytes.HasSuffix(before, d.separator) {
			index = findQuoteEnd(text, index)
		} else {
			index++
		}
	}
	return end
}
