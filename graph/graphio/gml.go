package graphio

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// gml reads GML: nested lists of keys and values.
type gml struct {
	*attributed
	rest     []byte // of the current line
	line     int
	isArc    bool
	hasGraph bool
}

// gmlToken is a bracket, a word or a string without its quotes.
type gmlToken struct {
	text   []byte
	quoted bool
}

func (t gmlToken) is(word string) bool { return !t.quoted && string(t.text) == word }

// value returns the token's text with entities such as &amp; resolved. GML
// specifies Latin-1, but current programs write UTF-8.
func (t gmlToken) value() string {
	text := t.text
	if !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // it decodes any bytes
	}
	return resolveEntities(text)
}

// declareKey declares the token's key in attributes, with its GraphML type.
func (t gmlToken) declareKey(attributes *attributeTable, key string) (keyIndex int) {
	if _, isInteger := wholeNumber(t.text); isInteger && !t.quoted {
		return attributes.declareKey(key, "long")
	} else if !t.quoted && textio.IsFloat(t.text) {
		return attributes.declareKey(key, "double")
	}
	return attributes.declareKey(key, "string")
}

func looksLikeGML(sample []byte) bool {
	lines := firstLines(sample, table.MaxTitleRows)
	for at, line := range lines {
		if rest, found := bytes.CutPrefix(line, []byte("graph")); found {
			if rest = bytes.TrimSpace(rest); len(rest) == 0 && at+1 < len(lines) {
				rest = lines[at+1]
			}
			return bytes.HasPrefix(rest, []byte("["))
		}
	}
	return false
}

func readGML(in *input) (*content, error) { return asContent(parseGML(in)) }

func parseGML(in *input) (*attributed, error) {
	g := &gml{attributed: newAttributed(in)}
	err := g.list(0, func(key string, value gmlToken) (bool, error) {
		if key != "graph" || !value.is("[") {
			return false, nil
		}
		if g.hasGraph {
			in.note("only the file's first graph is read")
			return false, nil
		}
		g.hasGraph = true
		return true, g.list(1, g.graphItem)
	})
	if err == nil && !g.hasGraph {
		err = errors.New("the file has no graph [ … ]")
	}
	if g.isArc { // "directed" may come after the edges
		g.arcs, g.edges = g.edges, g.arcs
	}
	return g.attributed, err
}

// list calls item on each key and value up to the closing bracket. It skips a
// nested list unless item has read it.
func (g *gml) list(depth int, item func(key string, value gmlToken) (read bool, err error)) error {
	if depth > MaxNesting {
		return textio.Errorf(g.line, "lists are nested over the limit of %d deep", MaxNesting)
	}
	for {
		key, err := g.next()
		switch {
		case errors.Is(err, io.EOF) && depth == 0, key.is("]") && depth > 0:
			return nil
		case err == nil && (key.quoted || key.is("[") || key.is("]")):
			return textio.Errorf(g.line, "%s stands where a key should", textio.Quote(key.text))
		}
		var value gmlToken
		if err == nil {
			value, err = g.next()
		}
		if err != nil {
			return textio.Errorf(g.line, "the file ends before its last bracket or quote is closed")
		}
		if value.is("]") {
			return textio.Errorf(g.line, "the key %s has no value", textio.Quote(key.text))
		}
		read := false
		if item != nil {
			read, err = item(strings.ToLower(string(key.text)), value)
		}
		if err == nil && !read && value.is("[") {
			err = g.list(depth+1, nil)
		}
		if err != nil {
			return err
		}
	}
}

func (g *gml) graphItem(key string, value gmlToken) (read bool, err error) {
	switch {
	case key == "directed":
		g.isArc = !value.is("0")
	case key == "node" && value.is("["):
		return true, g.node()
	case key == "edge" && value.is("["):
		return true, g.edge()
	case key != "multigraph" && !value.is("["):
		g.attributes.graph.addEntry([2]int32{}, value.declareKey(&g.attributes.graph, key), value.value())
	}
	return false, nil
}

func (g *gml) node() error {
	var attributes []attributeEntry
	id, line := "", g.line
	err := g.list(2, func(key string, value gmlToken) (bool, error) {
		if key == "id" {
			id = value.value()
		} else if !value.is("[") {
			attributes = append(attributes, attributeEntry{keyIndex: value.declareKey(&g.attributes.vertices, key), value: value.value()})
		}
		return false, nil
	})
	if err != nil {
		return err
	}
	v, err := g.declare(id, line)
	for _, attribute := range attributes {
		g.attributes.vertices.addEntry([2]int32{v}, attribute.keyIndex, attribute.value)
	}
	return err
}

func (g *gml) edge() error {
	e := pendingEdge{line: g.line}
	err := g.list(2, func(key string, value gmlToken) (bool, error) {
		switch key {
		case "source":
			e.source = value.value()
		case "target":
			e.target = value.value()
		default:
			if !value.is("[") {
				g.setEdgeAttribute(&e, value.declareKey(&g.attributes.edges, key), g.weightRank(key), value.value())
			}
		}
		return false, nil
	})
	if err != nil {
		return err
	}
	return g.addEdge(&e)
}

func (g *gml) nextLine() (ok bool) {
	text, line, ok := g.in.ReadLine()
	if ok {
		g.rest, g.line = text, line
	}
	return ok
}

// next returns the next token, and io.EOF after the last.
func (g *gml) next() (gmlToken, error) {
	for {
		if g.rest = g.rest[skipBlanks(g.rest, 0, len(g.rest)):]; len(g.rest) > 0 && g.rest[0] != '#' {
			break
		}
		if !g.nextLine() {
			return gmlToken{}, io.EOF
		}
	}
	if g.rest[0] == '"' {
		return g.quotedString()
	}
	length := slices.IndexFunc(g.rest, func(c byte) bool { return textio.IsSpace(c) || c == '[' || c == ']' })
	if length < 0 {
		length = len(g.rest)
	}
	token := gmlToken{text: g.rest[:max(length, 1)]}
	g.rest = g.rest[len(token.text):]
	return token, nil
}

func (g *gml) quotedString() (gmlToken, error) {
	var earlier []byte
	for g.rest = g.rest[1:]; len(earlier) < MaxLine; {
		if text, rest, closed := bytes.Cut(g.rest, []byte(`"`)); closed {
			g.rest = rest
			return gmlToken{append(earlier, text...), true}, nil
		}
		if earlier = append(append(earlier, g.rest...), '\n'); !g.nextLine() {
			break
		}
	}
	return gmlToken{}, errors.New("a quote is never closed")
}
