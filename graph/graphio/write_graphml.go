package graphio

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// attributeWriter writes the keys and data of one kind of GraphML element.
type attributeWriter struct {
	attributeTable
	kind         string
	replacedKeys []string // the names of keys that the output defines itself
	byElement    map[[2]int32][]attributeEntry
}

// newAttributeWriter indexes the entries. Merged edges get the first value of each key.
func newAttributeWriter(t attributeTable, kind string, isOrdered bool, replacedKeys ...string) *attributeWriter {
	w := &attributeWriter{t, kind, replacedKeys, map[[2]int32][]attributeEntry{}}
	isSet := map[[3]int]bool{}
	for _, entry := range t.entries {
		u, v := entry.element[0], entry.element[1]
		if !isOrdered && u > v {
			u, v = v, u
		}
		if cell := [3]int{int(u), int(v), entry.keyIndex}; !isSet[cell] && !slices.Contains(replacedKeys, t.keys[entry.keyIndex].name) {
			isSet[cell], w.byElement[[2]int32{u, v}] = true, append(w.byElement[[2]int32{u, v}], entry)
		}
	}
	return w
}

func (w *attributeWriter) appendKeys(dst []byte) []byte {
	for index, key := range w.keys {
		if slices.Contains(w.replacedKeys, key.name) {
			continue
		}
		dst = fmt.Appendf(dst, `<key id="%s%d" for="%[1]s" attr.name="%[3]s" attr.type="%s">`, w.kind, index,
			appendEscaped(nil, []byte(key.name)), appendEscaped(nil, []byte(key.valueType)))
		if key.defaultValue != "" {
			dst = append(appendEscaped(append(dst, "<default>"...), []byte(key.defaultValue)), "</default>"...)
		}
		dst = append(dst, "</key>\n"...)
	}
	return dst
}

func (w *attributeWriter) appendData(dst []byte, u, v int) []byte {
	for _, entry := range w.byElement[[2]int32{int32(u), int32(v)}] {
		dst = fmt.Appendf(dst, `<data key="%s%d">`, w.kind, entry.keyIndex)
		dst = append(appendEscaped(dst, []byte(entry.value)), "</data>"...)
	}
	return dst
}

func appendEscaped(dst, text []byte) []byte {
	buffer := bytes.NewBuffer(dst)
	_ = xml.EscapeText(buffer, text) // a Buffer never fails
	return buffer.Bytes()
}

// checkXMLCharacters rejects ids that escaping would alter, and so could merge.
func checkXMLCharacters(ids *IDs) error {
	isForbidden := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff }
	for v := 0; ids.isText() && v < ids.count; v++ {
		if name := ids.name(v); !utf8.Valid(name) || bytes.ContainsFunc(name, isForbidden) {
			return fmt.Errorf("XML cannot hold the id %s: write .tsv, .csv or .json", textio.Quote(name))
		}
	}
	return nil
}

// writeGraphML omits the edges if g is nil. The columns become vertex attributes.
func writeGraphML(w io.Writer, ids IDs, g *graph.Graph, columns []Column) error {
	if g != nil && (g.Validate() != nil || g.Vertices() != ids.Len()) {
		return cmp.Or(g.Validate(), fmt.Errorf("%d ids for %d vertices", ids.Len(), g.Vertices()))
	}
	if err := checkXMLCharacters(&ids); err != nil {
		return err
	}
	header := []byte(xml.Header + `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">` + "\n")
	attributes, isDirected := cmp.Or(ids.attributes, &fileAttributes{}), g != nil && g.Arcs() != nil
	columnData := newColumnWriter(columns, ids.Len())
	header = columnData.appendKeys(header)
	// igraph reads a vertex's name from this attribute, and leaves entities in an id unresolved.
	_, hasName := attributes.vertices.keyIndices["name"]
	addsName := ids.isText() && !hasName && !slices.Contains(columnData.names, "name")
	if addsName {
		header = append(header, `<key id="name" for="node" attr.name="name" attr.type="string"/>`+"\n"...)
	}
	header = append(header, `<key id="weight" for="edge" attr.name="weight" attr.type="double"/>`+"\n"...)
	graphData, vertexData := newAttributeWriter(attributes.graph, "graph", true), newAttributeWriter(attributes.vertices, "node", true, columnData.names...)
	edgeData := newAttributeWriter(attributes.edges, "edge", isDirected, "weight")
	header = edgeData.appendKeys(vertexData.appendKeys(graphData.appendKeys(header)))
	header = fmt.Appendf(header, `<graph edgedefault="%s">`, map[bool]string{true: "directed", false: "undirected"}[isDirected])
	header = append(graphData.appendData(header, 0, 0), '\n')

	appendID := func(dst []byte, prefix string, v int) []byte {
		if dst = append(dst, prefix...); ids.isText() {
			return appendEscaped(dst, ids.name(v))
		}
		return ids.Append(dst, v)
	}
	const cellsPerElement = 8 // sizes the chunks of writeRows
	err := writeRows(w, string(header), ids.Len(), cellsPerElement, func(dst []byte, v int) []byte {
		dst = columnData.appendData(append(appendID(dst, `<node id="`, v), `">`...), v)
		if addsName {
			dst = append(appendID(dst, `<data key="name">`, v), "</data>"...)
		}
		return append(vertexData.appendData(dst, v, 0), "</node>\n"...)
	})
	appendEdge := func(dst []byte, u, v int, weight float64) []byte {
		dst = appendID(appendID(dst, `<edge source="`, u), `" target="`, v)
		dst = append(textio.AppendFloat(append(dst, `"><data key="weight">`...), weight), "</data>"...)
		return append(edgeData.appendData(dst, u, v), "</edge>\n"...)
	}
	if err == nil && g != nil {
		err = writeEdges(w, "", g, appendEdge)
	}
	if err == nil {
		_, err = io.WriteString(w, "</graph>\n</graphml>\n")
	}
	return err
}

// columnWriter writes columns as GraphML's vertex attributes.
type columnWriter struct {
	columns                 []Column
	names, keys, valueTypes []string
}

func newColumnWriter(columns []Column, vertexCount int) *columnWriter {
	w := &columnWriter{columns: columns}
	for index, column := range columns {
		key, valueType := fmt.Sprint("column", index), "string"
		if column.Name == "cluster" {
			key = column.Name
		}
		if column.GetFloat != nil {
			valueType = "double"
		} else if column.GetInteger != nil {
			valueType = "int"
		}
		for v := 0; valueType == "int" && v < vertexCount; v++ {
			if column.HasValue(v) && column.GetInteger(v) != int64(int32(column.GetInteger(v))) {
				valueType = "long"
			}
		}
		w.names, w.keys, w.valueTypes = append(w.names, column.Name), append(w.keys, key), append(w.valueTypes, valueType)
	}
	return w
}

func (w *columnWriter) appendKeys(dst []byte) []byte {
	for index, name := range w.names {
		dst = fmt.Appendf(dst, `<key id="%s" for="node" attr.name="%s" attr.type="%s"/>`+"\n", w.keys[index], appendEscaped(nil, []byte(name)), w.valueTypes[index])
	}
	return dst
}

func (w *columnWriter) appendData(dst []byte, v int) []byte {
	for index := range w.columns {
		column := &w.columns[index]
		if !column.HasValue(v) {
			continue
		}
		dst = append(append(append(dst, `<data key="`...), w.keys[index]...), `">`...)
		switch {
		case column.GetInteger != nil:
			dst = textio.AppendInt(dst, column.GetInteger(v))
		case column.GetText != nil:
			dst = appendEscaped(dst, column.GetText(v))
		default:
			dst = textio.AppendFloat(dst, column.GetFloat(v))
		}
		dst = append(dst, "</data>"...)
	}
	return dst
}
