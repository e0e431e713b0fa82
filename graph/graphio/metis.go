package graphio

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// metis is the header of a METIS graph.
type metis struct {
	in              *input
	vertices, edges int
	leading         int // the sizes and weights of a vertex, which come before its neighbors
	weighted        bool
}

// metisLines is a block of a METIS file, with its vertices counted from the block's first.
type metisLines struct {
	sparse.Triplets
	vertices int
	used     int // the vertices up to the last line that is not empty
}

func parseMETISHeader(fields [][]byte) (m metis, ok bool) {
	counts, ok := textio.ParseCounts(fields)
	if !ok || len(counts) < 2 || len(counts) > 4 {
		return m, false
	}
	counts = append(counts, 0, 0)
	flags := counts[2]
	m = metis{vertices: counts[0], edges: counts[1], weighted: flags%10 == 1}
	m.leading = flags/100 + flags/10%10*min(max(counts[3], 1), MaxLine)
	return m, slices.Contains([]int{0, 1, 10, 11, 100, 101, 110, 111}, flags)
}

// looksLikeMETIS is for a file without a telling name: a METIS header, and then
// lines of whole numbers that are too ragged for an edge list with a few faults.
func looksLikeMETIS(sample []byte) bool {
	lines := firstLines(sample, math.MaxInt)
	if len(lines) < 2 {
		return false
	}
	header := splitLeadingFields(lines[0])
	m, ok := parseMETISHeader(header)
	frequencies, commonWidth := map[int]int{}, 0
	for index := 1; ok && index < len(lines); index++ {
		counts, areIntegers := textio.ParseCounts(table.SplitAtWhitespace(nil, lines[index], table.MaxColumns))
		ok = areIntegers && len(counts) > 0 && (m.weighted || m.leading > 0 || slices.Max(counts) <= m.vertices)
		if frequencies[len(counts)]++; frequencies[len(counts)] >= frequencies[commonWidth] {
			commonWidth = len(counts)
		}
	}
	rowCount := len(lines) - 1
	return ok && rowCount <= m.vertices && (4*frequencies[commonWidth] < 3*rowCount || commonWidth > 3 && commonWidth != len(header))
}

func readMETIS(in *input) (*content, error) {
	fields, line, _ := in.ReadFields()
	m, ok := parseMETISHeader(fields)
	if m.in = in; !ok {
		return nil, textio.Errorf(line, "a METIS graph starts with its numbers of vertices and edges; for an edge list give --format edges")
	}
	if err := checkSize(m.vertices, m.vertices, m.edges); err != nil {
		return nil, textio.WrapLine(line, err)
	}
	workers := parallel.Local[collector]{New: func() *collector { return new(collector) }}
	blocks, err := textio.Scan(in.Reader, textio.FindLastLineEnd, func(worker int, b textio.Block) (metisLines, error) { return m.parse(workers.Get(worker), b) })
	if err != nil {
		return nil, err
	}
	ids := Numbered(m.vertices, 1)
	c, vertices, used := &content{rowIDs: ids, colIDs: ids}, 0, 0
	for _, b := range blocks {
		if b.used > 0 {
			used = vertices + b.used
		}
		shift(b.Rows, vertices)
		c.parts, vertices = append(c.parts, b.Triplets), vertices+b.vertices
	}
	// Empty lines at the end may be missing or spare: the count of edges tells.
	complete := c.entries() == 2*m.edges || c.entries()+c.census().loops == 2*m.edges
	switch {
	case used > m.vertices:
		return nil, fmt.Errorf("the file has lines for %d vertices, but its header declares %d", used, m.vertices)
	case vertices < m.vertices && !complete:
		return nil, fmt.Errorf("the file ends after %d of %d vertices", vertices, m.vertices)
	case m.leading > 0:
		in.note("the weights of the vertices are not used")
	}
	if err := m.checkMirrored(c); err != nil {
		return nil, err
	}
	if c.dropMirrors(); !complete {
		return nil, fmt.Errorf("the file has %d edges, but its header declares %d", c.entries(), m.edges)
	}
	return c, nil
}

func (m *metis) parse(c *collector, b textio.Block) (lines metisLines, err error) {
	c.begin(len(b.Text)/2, m.weighted)
	for at, line := 0, b.Line; at < len(b.Text); line++ {
		end := at + bytes.IndexByte(b.Text[at:], '\n')
		if at = skipBlanks(b.Text, at, end); at < end && textio.IsCommentMark(b.Text[at]) {
			at = end + 1
			continue
		}
		if at < end {
			if err := m.addNeighbors(c, int32(lines.vertices), b.Text, at, end); err != nil {
				return lines, textio.WrapLine(line, err)
			}
			lines.used = lines.vertices + 1
		}
		lines.vertices, at = lines.vertices+1, end+1
	}
	lines.Triplets = c.end()
	return lines, nil
}

func skipBlanks(text []byte, at, end int) int {
	for at < end && textio.IsSpace(text[at]) {
		at++
	}
	return at
}

// addNeighbors parses text[at:end], which a newline follows.
func (m *metis) addNeighbors(c *collector, v int32, text []byte, at, end int) (err error) {
	field := func() []byte {
		start := at
		for !textio.IsSpace(text[at]) {
			at++
		}
		cell := text[start:at]
		at = skipBlanks(text, at, end)
		return cell
	}
	for range m.leading {
		if _, err := textio.ParseFloat(field()); err != nil {
			return fmt.Errorf("in the weights of the vertex, %w", err)
		}
	}
	for at < end {
		number, after := textio.ParseDigitsByWord(0, text, at)
		if after-at >= textio.MaxExactDigits || !textio.IsSpace(text[after]) || number-1 >= uint64(m.vertices) {
			return fmt.Errorf("neighbor %s is not one of 1 to %d", textio.Quote(field()), m.vertices)
		}
		weight := 1.0
		if at = skipBlanks(text, after, end); m.weighted {
			if at == end {
				return errors.New("the last neighbor has no weight")
			}
			if weight, err = m.in.weight(field()); err != nil {
				return err
			}
		}
		c.add(v, int32(number-1), weight)
	}
	return nil
}

// checkMirrored names an edge that its two vertices' lines disagree on.
func (m *metis) checkMirrored(c *content) error {
	if err := checkSize(m.vertices, m.vertices, c.entries()/2); err != nil || c.isMirrored(c.census()) {
		return err
	}
	matrix, err := c.build(m.in, false)
	if err != nil {
		return err
	}
	mismatch, found := errors.AsType[*sparse.AsymmetryError](matrix.CheckSymmetric())
	if !found {
		return nil
	}
	u, v := mismatch.Row+1, mismatch.Col+1
	if mismatch.MirroredValue == 0 {
		return fmt.Errorf("vertex %d lists %d as a neighbor, but %d does not list %d", u, v, v, u)
	}
	return fmt.Errorf("the edge between %d and %d weighs %v on one's line and %v on the other's", u, v, mismatch.Value, mismatch.MirroredValue)
}
