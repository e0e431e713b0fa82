package graphio

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// market is the header of a Matrix Market file.
type market struct {
	in                  *input
	vector, array       bool
	numbers             int // of each entry: 0 for a pattern, 2 if complex
	symmetry            symmetry
	rows, cols, entries int
}

// bannerWords returns the words after %%MatrixMarket in lower case, if the line is a banner.
func bannerWords(line []byte) (words []string, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(strings.ToLower(string(line)), "% \t"), "matrixmarket")
	return strings.Fields(rest), ok && bytes.Contains(line, []byte("%"))
}

// looksLikeMarket wants the banner. An edge list that kept one, with the line
// of sizes made a comment, is not Matrix Market.
func looksLikeMarket(sample []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(sample), []byte("\n"))
	words, ok := bannerWords(first)
	lines := firstLines(sample, 1)
	sizesLost := len(lines) == 1 && len(bytes.Fields(lines[0])) == 2 && slices.Contains(words, "coordinate") && !slices.Contains(words, "vector")
	return ok && !sizesLost
}

func readMarket(in *input) (*content, error) {
	m := &market{in: in}
	if err := m.readHeader(); err != nil {
		return nil, err
	}
	workers := parallel.Local[collector]{New: func() *collector { return new(collector) }}
	parts, err := textio.Scan(in.Reader, textio.FindLastLineEnd, func(worker int, b textio.Block) (sparse.Triplets, error) { return m.parse(workers.Get(worker), b) })
	if err != nil {
		return nil, err
	}
	c := &content{parts: parts, rowIDs: Numbered(m.rows, 1), colIDs: Numbered(m.cols, 1)}
	switch found := c.entries(); {
	case found < m.entries:
		return nil, fmt.Errorf("the file ends after %d of %d entries", found, m.entries)
	case found > m.entries:
		return nil, fmt.Errorf("the file has %d entries, but its header declares %d", found, m.entries)
	case m.array:
		m.placeArray(parts)
		c.isDense = true
	}
	return c, c.applySymmetry(in, m.symmetry)
}

func (m *market) readHeader() error {
	in := m.in
	text, _ := in.PeekLines()
	first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	words, hasBanner := bannerWords(first)
	if hasBanner {
		if err := m.setBanner(words); err != nil {
			return textio.WrapLine(1+bytes.Count(text[:bytes.IndexByte(text, '%')], []byte("\n")), err)
		}
	} else {
		in.note("the file has no Matrix Market banner, and is read as a general matrix")
		if lines := firstLines(text, 2); len(lines) > 1 && len(splitLeadingFields(lines[1])) > 2 {
			m.numbers = 1
		}
	}
	fields, line, _ := in.ReadFields()
	sizes, ok := textio.ParseCounts(fields)
	if ok && m.vector && len(sizes) > 0 {
		sizes = slices.Insert(sizes, 1, 1)
	}
	switch {
	case m.array && len(sizes) == 2:
		m.rows, m.cols = sizes[0], sizes[1]
		n := min(m.rows, MaxVertices) // so that the products fit
		m.entries = [...]int{general: n * min(m.cols, MaxVertices), symmetric: n * (n + 1) / 2, skew: n * (n - 1) / 2}[m.symmetry]
	case !m.array && len(sizes) == 3:
		m.rows, m.cols, m.entries = sizes[0], sizes[1], sizes[2]
	case m.array:
		return textio.Errorf(line, "the numbers of rows and columns should stand here")
	default:
		return textio.Errorf(line, "the numbers of rows, columns and entries should stand here; for a plain edge list give --format edges")
	}
	if m.symmetry != general && m.rows != m.cols {
		return textio.Errorf(line, "a matrix of %d × %d cannot be symmetric", m.rows, m.cols)
	}
	return textio.WrapLine(line, checkSize(m.rows, m.cols, m.entries))
}

func (m *market) setBanner(words []string) error {
	m.numbers = 1
	for _, word := range words {
		switch word {
		case "matrix", "coordinate", "real", "double", "integer", "unsigned-integer", "general":
		case "vector":
			m.vector = true
		case "array":
			m.array = true
		case "pattern":
			m.numbers = 0
		case "complex":
			m.numbers = 2
		case "symmetric", "hermitian":
			m.symmetry = symmetric
		case "skew-symmetric":
			m.symmetry = skew
		default:
			return fmt.Errorf("%s is not a word of a Matrix Market banner", textio.Quote(word))
		}
	}
	if m.array && m.numbers == 0 {
		return errors.New("an array cannot be a pattern")
	}
	return nil
}

func (m *market) parse(c *collector, b textio.Block) (sparse.Triplets, error) {
	pairs := textio.NewPairParser(' ', 1, m.rows, m.cols, m.in.signed)
	c.begin(b.LineCount, m.numbers > 0)
	var fields [][]byte
	for at, line := 0, b.Line; at < len(b.Text); line++ {
		if !m.array && !m.vector && m.numbers < 2 {
			rows, cols, values := c.getCapacity()
			lines, length := pairs.Parse(rows, cols, values, b.Text[at:])
			c.n += lines
			if line, at = line+lines, at+length; at == len(b.Text) {
				break
			}
		}
		length := bytes.IndexByte(b.Text[at:], '\n') + 1
		fields, at = textio.AppendFields(fields[:0], b.Text[at:at+length]), at+length
		if len(fields) > 0 && !textio.IsCommentMark(fields[0][0]) {
			if err := m.addEntry(c, fields); err != nil {
				return sparse.Triplets{}, textio.WrapLine(line, err)
			}
		}
	}
	return c.end(), nil
}

func (m *market) addEntry(c *collector, fields [][]byte) (err error) {
	indices := 2
	if m.array {
		indices = 0
	} else if m.vector {
		indices = 1
	}
	if len(fields) != indices+m.numbers {
		return fmt.Errorf("the entry has %s where the header calls for %d", textio.FormatCount(len(fields), "field"), indices+m.numbers)
	}
	var place [2]int32
	for at, field := range fields[:indices] {
		if place[at], err = parseIndex(field, [2]int{m.rows, m.cols}[at]); err != nil {
			return err
		}
	}
	value := 1.0
	if m.numbers > 0 {
		if value, err = m.in.checked(parseFortranFloat(fields[indices])); err != nil {
			return err
		}
	}
	if m.numbers == 2 {
		if imaginary, err := textio.ParseFloat(fields[indices+1]); err != nil || imaginary != 0 {
			return fmt.Errorf("the entry has the imaginary part %s, and only real matrices are read", textio.Quote(fields[indices+1]))
		}
	}
	c.add(place[0], place[1], value)
	return nil
}

// placeArray gives the values their places, down each column of the stored
// triangle, and drops the zeros.
func (m *market) placeArray(parts []sparse.Triplets) {
	top := func(j int) int { return [...]int{general: 0, symmetric: j, skew: j + 1}[m.symmetry] }
	i, j := top(0), 0
	for p := range parts {
		for at := range parts[p].Rows {
			parts[p].Rows[at], parts[p].Cols[at] = int32(i), int32(j)
			if i++; i == m.rows {
				j++
				i = top(j)
			}
		}
		keep(&parts[p], func(_, _ int32, x float64) bool { return x != 0 || m.in.Weights.isZeroStrongest() })
	}
}
