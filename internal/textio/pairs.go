package textio

import "github.com/smoothcut/smoothcut/internal/kernel"

// maxRunLength bounds the lines whose values wait to be parsed.
const maxRunLength = 256

// PairParser is the fast path for the lines of nearly all large files: two short
// integers without leading zeros, and optionally a value.
type PairParser struct {
	pairs         kernel.Pairs
	allowNegative bool
	valueOffsets  [maxRunLength]int32
}

// NewPairParser accepts rowCount × columnCount pairs that count from firstIndex.
// A space as separator also accepts a tab.
func NewPairParser(separator byte, firstIndex, rowCount, columnCount int, allowNegative bool) *PairParser {
	separators := [2]byte{separator, separator}
	if separator == ' ' {
		separators[1] = '\t'
	}
	return &PairParser{allowNegative: allowNegative,
		pairs: kernel.Pairs{Separators: separators, First: int32(firstIndex), Rows: int32(rowCount), Cols: int32(columnCount)}}
}

// Parse converts the leading lines of text, a suffix of a Block, and returns
// their count and byte length. The lines have values unless values is nil. It
// stops at any other line, valid or not.
func (p *PairParser) Parse(rows, cols []int32, values []float64, text []byte) (count, length int) {
	if values == nil {
		return p.pairs.Parse(rows, cols, nil, text)
	}
	// Runs start short, so that little is parsed in vain where the values need the full parser.
	for runLength := 1; ; runLength = min(2*runLength, maxRunLength) {
		start := length
		found, _ := p.pairs.Parse(rows[count:min(count+runLength, len(rows))], cols[count:], p.valueOffsets[:], text[start:])
		for _, offset := range p.valueOffsets[:found] {
			value, end := p.parseValue(text, start+int(offset))
			if end == 0 {
				return count, length
			}
			values[count] = value
			count, length = count+1, end
		}
		if found < runLength {
			return count, length
		}
	}
}

// parseValue parses the remainder of a line and returns its end, or 0 if it is not one number.
func (p *PairParser) parseValue(text []byte, index int) (value float64, end int) {
	if text[index] != p.pairs.Separators[0] && text[index] != p.pairs.Separators[1] {
		return 0, 0
	}
	for index++; text[index] == ' '; {
		index++
	}
	value, length := ParseLeadingFloat(text[index:])
	for index += length; text[index] == '\r' || text[index] == ' '; {
		index++
	}
	if length == 0 || text[index] != '\n' || value < 0 && !p.allowNegative {
		return 0, 0
	}
	return value, index + 1
}
