package graphio

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// attributed gathers a graph whose file declares its vertices and gives them
// attributes, as GML and GraphML do.
type attributed struct {
	mixedEdges
	in         *input
	ids        IDs
	index      map[string]int32
	firstUse   []int // the line of an edge that names a vertex not yet declared, or 0
	attributes fileAttributes
	weighed    int // edges that have a weight
}

// mixedEdges holds the entries of a file that may have both arcs and edges.
type mixedEdges struct{ arcs, edges sparse.Triplets }

func (m *mixedEdges) add(isArc bool, u, v int32, weight float64) {
	if isArc {
		m.arcs.Add(int(u), int(v), weight)
	} else {
		m.edges.Add(int(u), int(v), weight)
	}
}

// content makes an edge two arcs if there are arcs, and the caller wants them.
func (m *mixedEdges) content(in *input, ids IDs) *content {
	c := &content{rowIDs: ids, colIDs: ids, direction: undirected}
	if len(m.arcs.Rows) > 0 {
		c.direction = directed
		for at := 0; at < len(m.edges.Rows) && in.arcs; at++ {
			if u, v := m.edges.Rows[at], m.edges.Cols[at]; u != v {
				m.add(true, v, u, m.edges.Values[at])
			}
		}
	}
	c.parts = []sparse.Triplets{m.arcs, m.edges}
	return c
}

func newAttributed(in *input) *attributed {
	return &attributed{in: in, index: map[string]int32{}}
}

// vertex returns the vertex with an id, which an edge on the given line names.
func (a *attributed) vertex(id string, line int) int32 {
	v, found := a.index[id]
	if !found {
		v = int32(a.ids.count)
		a.index[id], a.firstUse = v, append(a.firstUse, line)
		a.ids.add([]byte(id))
	}
	return v
}

func (a *attributed) declare(id string, line int) (int32, error) {
	if id == "" { // no edge can name it
		id = "#" + strconv.Itoa(a.ids.count)
	}
	v := a.vertex(id, line)
	if a.firstUse[v] == 0 {
		return 0, textio.Errorf(line, "vertex %s is declared twice", textio.Quote(id))
	}
	a.firstUse[v] = 0
	return v, nil
}

// attribute returns a value for every vertex, or nil if none has one.
func (a *attributed) attribute(name string) []string {
	return a.attributes.vertices.getVertexValues(name, a.ids.count)
}

// weightRank orders the attributes that may be an edge's weight: the higher the
// better, and 0 for any other.
func (a *attributed) weightRank(name string) int {
	switch name = table.NormalizeName(name); {
	case a.in.Weight == NoColumn:
		return 0
	case name == table.NormalizeName(a.in.Weight) && name != "", a.in.Weight == "" && name == "weight":
		return 3
	case a.in.Weight == "" && strings.Contains(name, "weight"):
		return 2
	case a.in.Weight == "" && name == "value":
		return 1
	}
	return 0
}

// pendingEdge is an edge whose attributes are still being read.
type pendingEdge struct {
	source, target string
	isArc          bool
	line           int
	weight         string
	rank           int // of the attribute that gave the weight
	attributes     []attributeEntry
}

func (e *pendingEdge) offerWeight(value string, rank int) {
	// An attribute that is not named exactly as the weight may hold words.
	if rank > e.rank && value != "" && (rank > 2 || textio.IsFloat([]byte(value))) {
		e.weight, e.rank = value, rank
	}
}

// setEdgeAttribute records an attribute of e, which may be its weight.
func (a *attributed) setEdgeAttribute(e *pendingEdge, keyIndex, weightRank int, value string) {
	if e.offerWeight(value, weightRank); a.attributes.edges.keys[keyIndex].name != "weight" {
		e.attributes = append(e.attributes, attributeEntry{keyIndex: keyIndex, value: value})
	}
}

func (a *attributed) addEdge(e *pendingEdge) (err error) {
	if e.source == "" || e.target == "" {
		return textio.Errorf(e.line, "the edge needs a source and a target")
	}
	weight := 1.0
	if e.rank > 0 {
		if weight, err = a.in.weight([]byte(e.weight)); err != nil {
			return textio.WrapLine(e.line, err)
		}
		a.weighed++
	}
	u, v := a.vertex(e.source, e.line), a.vertex(e.target, e.line)
	a.add(e.isArc, u, v, weight)
	for _, entry := range e.attributes {
		a.attributes.edges.addEntry([2]int32{u, v}, entry.keyIndex, entry.value)
	}
	return nil
}

func (a *attributed) content() (*content, error) {
	if v := slices.IndexFunc(a.firstUse, func(line int) bool { return line > 0 }); v >= 0 {
		return nil, textio.Errorf(a.firstUse[v], "the edge names vertex %s, which is never declared", textio.Quote(a.ids.name(v)))
	}
	switch edges, choice := len(a.arcs.Rows)+len(a.edges.Rows), a.in.Weight; {
	case a.weighed == 0 && choice != "" && choice != NoColumn:
		return nil, fmt.Errorf("no edge has the attribute %s", textio.Quote(choice))
	case a.weighed > 0 && a.weighed < edges:
		a.in.note("gave the weight 1 to %s without one", textio.FormatCount(edges-a.weighed, "edge"))
	}
	if a.weighed == 0 && a.in.Weight == "" {
		for _, key := range a.attributes.edges.keys {
			if key.valueType == "double" || key.valueType == "float" {
				a.in.note("the edges have no weights; --weight-column would take them from the attribute %s", textio.Quote(key.name))
				break
			}
		}
	}
	ids := a.ids
	if a.in.Names != "" {
		names := distinctNames(a.attribute(a.in.Names))
		if names == nil {
			return nil, fmt.Errorf("the attribute %s does not give every vertex a name of its own", textio.Quote(a.in.Names))
		}
		ids = *names
		ids.aliases = new(a.ids)
	} else if ids.aliases = distinctNames(a.attribute("name")); ids.aliases == nil {
		ids.aliases = distinctNames(a.attribute("label"))
	}
	ids.attributes, ids.prefersAliases = new(a.attributes), a.in.Names == ""
	return a.mixedEdges.content(a.in, ids), nil
}

// distinctNames returns nil unless all names are given and differ.
func distinctNames(names []string) *IDs {
	if names == nil || slices.Contains(names, "") {
		return nil
	}
	if ids := Named(names); ids.repeated() == nil {
		return &ids
	}
	return nil
}

// asContent is the end of a reader of GML or GraphML as a graph.
func asContent(a *attributed, err error) (*content, error) {
	if err != nil {
		return nil, err
	}
	return a.content()
}
