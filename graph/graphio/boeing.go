package graphio

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// fortranFormat is a format such as (1P3D24.15): the width of a field, the
// digits after an implied decimal point, and the power of ten by which numbers
// without an exponent were multiplied.
type fortranFormat struct{ width, decimals, scale int }

// maxDecimals keeps the powers of ten of a malformed format finite.
const maxDecimals = 100

// boeingType returns the three letters, such as "rsa", that start a header's third line.
func boeingType(line []byte) (letters string, sizes []int, ok bool) {
	fields := bytes.Fields(line)
	if len(fields) < 4 || len(fields[0]) != 3 {
		return "", nil, false
	}
	letters = strings.ToLower(string(fields[0]))
	sizes, ok = textio.ParseCounts(fields[1:])
	return letters, sizes, ok && len(letters) == 3 && strings.Contains("rcpiq", letters[:1]) &&
		strings.Contains("suhzr", letters[1:2]) && strings.Contains("ae", letters[2:])
}

func looksLikeBoeing(sample []byte) bool {
	lines := bytes.SplitN(sample, []byte("\n"), 5)
	if len(lines) < 5 {
		return false
	}
	_, _, ok := boeingType(lines[2])
	return ok && bytes.HasPrefix(bytes.TrimSpace(lines[3]), []byte("("))
}

// parseFormats returns the formats in the parentheses of a line.
func parseFormats(line []byte) (formats []fortranFormat) {
	for text := range strings.SplitSeq(strings.ToUpper(string(line)), ")") {
		var f fortranFormat
		if before, after, found := strings.Cut(text, "P"); found {
			f.scale, _ = textio.ParseCount([]byte(strings.Trim(before, "( ")))
			text = after
		}
		if letter := strings.IndexAny(text, "IEDFG"); letter >= 0 {
			width, _ := textio.ParseDigits(0, []byte(strings.TrimLeft(text[letter+1:], "SN")), 0)
			f.width = int(min(max(width, 1), MaxLine))
			_, fraction, _ := strings.Cut(text[letter:], ".")
			decimals, _ := textio.ParseDigits(0, []byte(fraction), 0)
			f.decimals = int(min(decimals, maxDecimals))
			formats = append(formats, f)
		}
	}
	return formats
}

// readBoeing reads the Harwell-Boeing and Rutherford-Boeing formats: compressed
// columns in fields of fixed width.
func readBoeing(in *input) (*content, error) {
	var header [4][]byte
	for at := range header {
		header[at], _, _ = in.ReadLine()
	}
	letters, sizes, ok := boeingType(header[2])
	if !ok {
		return nil, textio.Errorf(3, "a type such as RUA and the numbers of rows, columns and entries should stand here")
	}
	rows, cols, entries := sizes[0], sizes[1], sizes[2]
	formats, hasValues := parseFormats(header[3]), letters[0] == 'r' || letters[0] == 'i'
	switch {
	case letters[0] == 'c':
		return nil, textio.Errorf(3, "the matrix is complex, and only real matrices are read")
	case letters[2] == 'e':
		return nil, textio.Errorf(3, "the file lists finite elements, and only assembled matrices are read")
	case len(formats) < 2 || hasValues && len(formats) < 3:
		return nil, textio.Errorf(4, "the Fortran formats of the pointers, indices and values should stand here")
	}
	if err := checkSize(rows, cols, entries); err != nil {
		return nil, textio.WrapLine(3, err)
	}
	if cards, _ := textio.ParseCounts(bytes.Fields(header[1])); len(cards) > 4 && cards[4] > 0 {
		in.ReadLine()
		in.note("the file's right-hand sides are not read")
	}
	part, err := readBoeingPattern(in, formats, rows, cols, entries)
	if err == nil && hasValues {
		err = formats[2].read(in, entries, "values", func(field []byte) error {
			x, err := in.checked(formats[2].number(field))
			part.Values = append(part.Values, x)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	c := &content{parts: []sparse.Triplets{part}, rowIDs: Numbered(rows, 1), colIDs: Numbered(cols, 1)}
	return c, c.applySymmetry(in, map[byte]symmetry{'s': symmetric, 'h': symmetric, 'z': skew}[letters[1]])
}

func readBoeingPattern(in *input, formats []fortranFormat, rows, cols, entries int) (part sparse.Triplets, err error) {
	var starts []int
	if err := formats[0].read(in, cols+1, "column pointers", func(field []byte) error {
		start, err := parseIndex(field, entries+1)
		starts = append(starts, int(start))
		return err
	}); err != nil {
		return part, err
	}
	if starts[0] != 0 || starts[cols] != entries || !slices.IsSorted(starts) {
		return part, errors.New("the column pointers must rise from 1 to one more than the number of entries")
	}
	column := 0
	err = formats[1].read(in, entries, "row indices", func(field []byte) error {
		for starts[column+1] == len(part.Rows) {
			column++
		}
		row, err := parseIndex(field, rows)
		part.Rows, part.Cols = append(part.Rows, row), append(part.Cols, int32(column))
		return err
	})
	return part, err
}

// read calls take on the next count fields.
func (f fortranFormat) read(in *input, count int, what string, take func(field []byte) error) error {
	var fields [][]byte
	for taken := 0; taken < count; {
		text, line, ok := in.ReadLine()
		if !ok {
			return fmt.Errorf("the file ends after %d of %d %s", taken, count, what)
		}
		fields = f.split(fields[:0], text)
		for _, field := range fields[:min(len(fields), count-taken)] {
			if err := take(field); err != nil {
				return textio.WrapLine(line, err)
			}
			taken++
		}
	}
	return nil
}

// split cuts a line into fields of the format's width, since they may touch.
// If one has a blank inside, the writer did not keep to the format.
func (f fortranFormat) split(fields [][]byte, line []byte) [][]byte {
	for field := range slices.Chunk(bytes.TrimRight(line, " "), f.width) {
		field = bytes.TrimSpace(field)
		if index := bytes.IndexByte(field, ' '); index > 0 && strings.IndexByte("EeDd", field[index-1]) >= 0 {
			field[index] = '+' // old compilers write a blank for the sign of an exponent
		}
		if len(field) == 0 || bytes.IndexByte(field, ' ') >= 0 {
			return textio.AppendFields(fields[:0], line)
		}
		fields = append(fields, field)
	}
	return fields
}

// number applies the format's implied decimal point and scale factor.
func (f fortranFormat) number(field []byte) (float64, error) {
	x, err := parseFortranFloat(field)
	if !bytes.ContainsAny(field[1:], "eEdD+-") {
		if x /= math.Pow10(min(f.scale, maxDecimals)); bytes.IndexByte(field, '.') < 0 {
			x /= math.Pow10(f.decimals)
		}
	}
	return x, err
}

// parseFortranFloat also accepts Fortran's spellings of an exponent: D+05 and a bare +105.
func parseFortranFloat(field []byte) (float64, error) {
	x, err := textio.ParseFloat(field)
	if err == nil {
		return x, nil
	}
	if _, length := textio.ParseLeadingFloat(field); length > 0 && strings.IndexByte("dD+-", field[length]) >= 0 {
		return textio.ParseFloat(slices.Concat(field[:length], []byte("e"), bytes.TrimLeft(field[length:], "dD")))
	}
	return 0, err
}
