package graphio

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// pajek reads Pajek's .net: sections that start with a star.
type pajek struct {
	mixedEdges
	in        *input
	vertices  int // -1 until they are declared
	firstMode int // the vertices of the first kind in a two-mode network, or 0
	labels    map[int32]string
	section   string
	matrixRow int
}

func looksLikePajek(sample []byte) bool {
	return slices.ContainsFunc(firstLines(sample, table.MaxTitleRows), func(line []byte) bool {
		return bytes.EqualFold(bytes.Fields(line)[0], []byte("*vertices"))
	})
}

func readPajek(in *input) (*content, error) {
	p := &pajek{in: in, vertices: -1, labels: map[int32]string{}}
	var fields [][]byte
	for more := true; more; {
		text, line, ok := in.ReadLine()
		if fields = table.SplitAtWhitespace(fields[:0], text, math.MaxInt); !ok {
			break
		}
		var err error
		switch {
		case len(fields) == 0 || len(fields[0]) == 0 || textio.IsCommentMark(fields[0][0]):
		case fields[0][0] == '*':
			more, err = p.startSection(fields)
		case p.vertices >= 0:
			err = p.addLine(fields)
		}
		if err != nil {
			return nil, textio.WrapLine(line, err)
		}
	}
	if p.vertices < 0 {
		return nil, errors.New("the file has no *Vertices")
	}
	if p.section == "*vertices" && len(p.labels) > 0 && len(p.labels) < p.vertices {
		return nil, fmt.Errorf("the file ends after %d of %d vertices", len(p.labels), p.vertices)
	}
	if err := errors.Join(p.endSection(), checkSize(p.vertices, p.vertices, len(p.labels)+len(p.arcs.Rows)+len(p.edges.Rows))); err != nil {
		return nil, err
	}
	return p.content(in, p.ids()), nil
}

// ids are the labels if each vertex has its own, and else the numbers.
func (p *pajek) ids() IDs {
	numbers := Numbered(p.vertices, 1)
	if len(p.labels) < p.vertices {
		return numbers
	}
	names := make([]string, p.vertices)
	for v, label := range p.labels {
		names[v] = label
	}
	ids := distinctNames(names)
	if ids == nil || p.vertices == 0 {
		return numbers
	}
	ids.aliases = &numbers
	return *ids
}

func (p *pajek) startSection(fields [][]byte) (more bool, err error) {
	if err := p.endSection(); err != nil {
		return false, err
	}
	switch p.section = strings.ToLower(string(fields[0])); {
	case p.section == "*vertices" && p.vertices < 0:
		counts, ok := textio.ParseCounts(fields[1:])
		if counts = append(counts, 0); !ok || len(counts) < 2 || counts[1] > counts[0] {
			return false, errors.New("the number of vertices should follow *Vertices")
		}
		p.vertices, p.firstMode = counts[0], counts[1]
		return true, checkLimits(p.vertices, MaxEntries)
	case slices.Contains([]string{"*edges", "*arcs", "*links", "*edgeslist", "*arcslist", "*matrix"}, p.section):
		if p.matrixRow = 0; p.vertices < 0 {
			return false, errors.New("*Vertices must come before the edges")
		}
	case p.vertices >= 0 && !slices.Contains([]string{"*network", "*vertices", "*partition", "*vector", "*cluster", "*permutation", "*hierarchy"}, p.section):
		return false, fmt.Errorf("the section %s is not read: edges must stand under *Edges, *Arcs or *Links", textio.Quote(fields[0]))
	case p.vertices >= 0:
		p.in.note("only the file's first network is read, up to %s", textio.Quote(fields[0]))
		return false, nil
	}
	return true, nil
}

func (p *pajek) matrixRows() int {
	if p.firstMode > 0 {
		return p.firstMode
	}
	return p.vertices
}

func (p *pajek) endSection() error {
	if p.section == "*matrix" && p.matrixRow != p.matrixRows() {
		return fmt.Errorf("the matrix has %d of %d rows", p.matrixRow, p.matrixRows())
	}
	return nil
}

func (p *pajek) addLine(fields [][]byte) error {
	if p.section == "*matrix" {
		return p.addMatrixRow(fields)
	}
	u, err := parseIndex(fields[0], p.vertices)
	if err != nil {
		return err
	}
	ends, weight := fields[1:], 1.0
	switch p.section {
	case "*vertices":
		if len(fields) > 1 {
			if p.labels[u] = resolveEntities(fields[1]); !utf8.Valid(fields[1]) {
				return fmt.Errorf("%s %w", textio.Quote(fields[1]), textio.ErrEncoding)
			}
		}
		return nil
	case "*edges", "*arcs", "*links":
		if len(fields) < 2 {
			return errors.New("an end of the edge is missing")
		}
		// The weight may be left out before the attributes, which start with a word.
		if ends = fields[1:2]; len(fields) > 2 && table.IsNumeric(fields[2]) {
			if weight, err = p.in.weight(fields[2]); err != nil {
				return err
			}
		}
	}
	for _, end := range ends {
		if strings.HasSuffix(p.section, "list") {
			end = bytes.TrimPrefix(end, []byte("-")) // igraph too ignores the sign in a list
		}
		v, err := parseIndex(end, p.vertices)
		if err != nil {
			return err
		}
		p.add(strings.HasPrefix(p.section, "*arcs") || p.section == "*links" && p.in.Directed, u, v, weight)
	}
	return nil
}

// addMatrixRow reads a row of the adjacency matrix, or in a two-mode network of
// its block from the first kind to the second, where Pajek ignores spare cells.
func (p *pajek) addMatrixRow(fields [][]byte) error {
	cols := p.vertices - p.firstMode
	if len(fields) < cols || len(fields) > cols && p.firstMode == 0 || p.matrixRow == p.matrixRows() {
		return fmt.Errorf("the matrix should have %d rows of %d numbers", p.matrixRows(), cols)
	}
	if len(fields) > cols && p.matrixRow == 0 {
		p.in.note("only the first %d columns of the two-mode matrix are read", cols)
	}
	for column, field := range fields[:cols] {
		weight, err := p.in.weight(field)
		if err != nil {
			return err
		}
		if weight != 0 {
			p.add(p.firstMode == 0, int32(p.matrixRow), int32(p.firstMode+column), weight)
		}
	}
	p.matrixRow++
	return nil
}
