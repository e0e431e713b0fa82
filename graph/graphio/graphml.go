package graphio

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// graphML reads GraphML. Nested graphs are flattened.
type graphML struct {
	*attributed
	decoder *xml.Decoder
	keys    map[[2]string]graphMLKey // by the kind of element and the id
	// defaultWeight starts every edge.
	defaultWeight pendingEdge
	isArc         bool
	graphs        int
	recoded       bool // a converter reads ahead of the decoder
}

type graphMLKey struct {
	index int // in the attributeTable of its kind, or -1 for yEd's graphics
	rank  int // as an edge's weight
}

func looksLikeXML(sample []byte) bool {
	sample = bytes.TrimSpace(sample)
	return bytes.HasPrefix(sample, []byte("<")) && (bytes.HasPrefix(sample, []byte("<?xml")) || bytes.HasPrefix(sample, []byte("<!")) ||
		bytes.HasPrefix(sample, []byte("<html")) || bytes.Contains(sample, []byte("graphml")) || bytes.HasPrefix(sample, []byte("<gexf")))
}

func readGraphML(in *input) (*content, error) { return asContent(parseGraphML(in)) }

func parseGraphML(in *input) (*attributed, error) {
	g := &graphML{attributed: newAttributed(in), decoder: xml.NewDecoder(in), keys: map[[2]string]graphMLKey{}}
	g.decoder.CharsetReader = func(charset string, r io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(charset)
		if err != nil || in.Encoding != "" || strings.HasPrefix(strings.ToLower(charset), "utf") {
			return r, nil // the text is decoded already, or the XML decoder rejects it
		}
		g.recoded = true
		return encoding.NewDecoder().Reader(r), nil
	}
	_, err := g.children(0, func(root xml.StartElement, _ int) error {
		if root.Name.Local != "graphml" {
			return fmt.Errorf("the file is XML or HTML of the kind <%.40s>, not GraphML", root.Name.Local)
		}
		return g.skipping(1, g.element)
	})
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return nil, textio.Errorf(syntax.Line+in.GetLineNumber()-1, "%s in the XML", syntax.Msg)
	}
	if err == nil && g.graphs == 0 {
		err = errors.New("the file has no <graph>")
	}
	return g.attributed, err
}

// children reads up to the end of the current element and returns its text. It
// calls child, which must read to that child's end, on each element within.
func (g *graphML) children(depth int, child func(e xml.StartElement, depth int) error) (string, error) {
	if depth > MaxNesting {
		return "", textio.Errorf(g.line(), "elements are nested over the limit of %d deep", MaxNesting)
	}
	var text []byte
	for {
		token, err := g.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = child(token, depth+1)
		case xml.CharData:
			if len(bytes.TrimSpace(text)) == 0 {
				text = text[:0] // the whitespace between many children would accumulate
			}
			text = append(text, token...)
		case xml.EndElement:
			return string(bytes.TrimSpace(text)), nil
		}
		if errors.Is(err, io.EOF) {
			return "", nil
		} else if err != nil {
			return "", err
		}
	}
}

// skipping is children where the text does not matter.
func (g *graphML) skipping(depth int, child func(e xml.StartElement, depth int) error) error {
	_, err := g.children(depth, child)
	return err
}

func (g *graphML) ignore(_ xml.StartElement, depth int) error { return g.skipping(depth, g.ignore) }

// line adds the lines that the decoder has read to those that it has not seen.
func (g *graphML) line() int {
	line, _ := g.decoder.InputPos()
	return line + g.in.GetLineNumber() - 1
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (g *graphML) element(e xml.StartElement, depth int) error {
	switch e.Name.Local {
	case "key":
		return g.key(e, depth)
	case "node":
		return g.node(e, depth)
	case "edge":
		return g.edge(e, depth)
	case "hyperedge":
		return textio.Errorf(g.line(), "hyperedges are not read")
	case "graph":
		if outermost := depth == 2; outermost && g.graphs > 0 {
			g.in.note("only the file's first graph is read")
			break
		}
		defer func(outer bool) { g.isArc = outer }(g.isArc)
		g.isArc, g.graphs = attribute(e, "edgedefault") == "directed", g.graphs+1
		return g.data("graph", depth, func(key graphMLKey, value string) { g.attributes.graph.addEntry([2]int32{}, key.index, value) })
	}
	return g.ignore(e, depth)
}

func (g *graphML) getAttributeTable(kind string) *attributeTable {
	switch kind {
	case "node":
		return &g.attributes.vertices
	case "edge":
		return &g.attributes.edges
	}
	return &g.attributes.graph
}

func (g *graphML) key(e xml.StartElement, depth int) error {
	id, domain, defaultValue := attribute(e, "id"), cmp.Or(attribute(e, "for"), "all"), ""
	err := g.skipping(depth, func(child xml.StartElement, depth int) error {
		text, err := g.children(depth, g.ignore)
		if child.Name.Local == "default" {
			defaultValue = text
		}
		return err
	})
	for _, kind := range []string{"graph", "node", "edge"} {
		if domain != kind && domain != "all" {
			continue
		}
		key := graphMLKey{index: -1}
		if name, attributes := cmp.Or(attribute(e, "attr.name"), id), g.getAttributeTable(kind); attribute(e, "yfiles.type") == "" {
			key = graphMLKey{attributes.declareKey(name, cmp.Or(attribute(e, "attr.type"), "string")), g.weightRank(name)}
			attributes.keys[key.index].defaultValue = defaultValue
		}
		if g.keys[[2]string{kind, id}] = key; kind == "edge" {
			g.defaultWeight.offerWeight(defaultValue, key.rank)
		}
	}
	return err
}

// data reads a graph, a node or an edge, and calls set on each of its data.
func (g *graphML) data(kind string, depth int, set func(key graphMLKey, value string)) error {
	var findLabel func(e xml.StartElement, depth int) error // yEd nests a node's label in its graphics
	hasLabel := false
	findLabel = func(e xml.StartElement, depth int) error {
		text, err := g.children(depth, findLabel)
		if e.Name.Local == "NodeLabel" && kind == "node" && text != "" && !hasLabel {
			hasLabel = true
			set(graphMLKey{index: g.attributes.vertices.declareKey("label", "string")}, text)
		}
		return err
	}
	return g.skipping(depth, func(child xml.StartElement, depth int) error {
		if child.Name.Local != "data" {
			return g.element(child, depth)
		}
		value, err := g.children(depth, findLabel)
		if key := g.keyOf(kind, attribute(child, "key")); key.index >= 0 {
			set(key, value)
		}
		return err
	})
}

// keyOf takes the id of a key that was never declared for its name.
func (g *graphML) keyOf(kind, id string) graphMLKey {
	if key, declared := g.keys[[2]string{kind, id}]; declared {
		return key
	}
	return graphMLKey{g.getAttributeTable(kind).declareKey(id, "string"), g.weightRank(id)}
}

func (g *graphML) node(e xml.StartElement, depth int) error {
	v, err := g.declare(attribute(e, "id"), g.line())
	if err != nil {
		return err
	}
	return g.data("node", depth, func(key graphMLKey, value string) { g.attributes.vertices.addEntry([2]int32{v}, key.index, value) })
}

func (g *graphML) edge(e xml.StartElement, depth int) error {
	edge := pendingEdge{source: attribute(e, "source"), target: attribute(e, "target"), isArc: g.isArc, line: g.line()}
	if own := attribute(e, "directed"); own != "" {
		edge.isArc = strings.EqualFold(own, "true") || own == "1"
	}
	if err := g.data("edge", depth, func(key graphMLKey, value string) { g.setEdgeAttribute(&edge, key.index, key.rank, value) }); err != nil {
		return err
	}
	if err := g.finishEdge(&edge); err != nil || g.recoded {
		return err
	}
	return g.addPlainEdges()
}

func (g *graphML) finishEdge(edge *pendingEdge) error {
	edge.offerWeight(g.defaultWeight.weight, g.defaultWeight.rank)
	return g.addEdge(edge)
}
