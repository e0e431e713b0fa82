package graphio

import (
	"bytes"
	"html"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/internal/table"
)

// fileAttributes are the attributes of a GML or GraphML file, which a GraphML
// output repeats.
type fileAttributes struct {
	graph, vertices, edges attributeTable
}

// attributeTable holds the attributes of one kind of element. It is sparse, since
// each element may have keys of its own.
type attributeTable struct {
	keys       []attributeKey
	keyIndices map[string]int
	entries    []attributeEntry
}

type attributeKey struct{ name, valueType, defaultValue string }

type attributeEntry struct {
	// element is {v, 0} for a vertex, and the two ends for an edge.
	element  [2]int32
	keyIndex int
	value    string
}

// declareKey returns the index of the key. Conflicting types widen to double or string.
func (t *attributeTable) declareKey(name, valueType string) int {
	index, found := t.keyIndices[name]
	if !found {
		if t.keyIndices == nil {
			t.keyIndices = map[string]int{}
		}
		index, t.keys = len(t.keys), append(t.keys, attributeKey{name: name, valueType: valueType})
		t.keyIndices[name] = index
	}
	if key := &t.keys[index]; key.valueType != valueType {
		if min(key.valueType, valueType) == "double" && max(key.valueType, valueType) == "long" {
			key.valueType = "double"
		} else {
			key.valueType = "string"
		}
	}
	return index
}

func (t *attributeTable) addEntry(element [2]int32, keyIndex int, value string) {
	t.entries = append(t.entries, attributeEntry{element, keyIndex, value})
}

// getVertexValues returns each vertex's value of the named attribute, or nil if none has one.
func (t *attributeTable) getVertexValues(name string, vertexCount int) []string {
	name = table.NormalizeName(name)
	isNamed, values := make([]bool, len(t.keys)), make([]string, vertexCount)
	for index, key := range t.keys {
		if isNamed[index] = table.NormalizeName(key.name) == name; isNamed[index] && key.defaultValue != "" {
			values = slices.Repeat([]string{key.defaultValue}, vertexCount)
		}
	}
	for _, entry := range t.entries {
		if isNamed[entry.keyIndex] {
			values[entry.element[0]] = entry.value
		}
	}
	if !slices.ContainsFunc(values, func(value string) bool { return value != "" }) {
		return nil
	}
	return values
}

var getEntityPattern = compileOnce(`&#?\w+;`)

// resolveEntities replaces only complete entities such as &amp; and &#34;.
// html.UnescapeString alone would also replace the &reg in &region=3.
func resolveEntities(text []byte) string {
	if bytes.IndexByte(text, '&') < 0 {
		return string(text)
	}
	return getEntityPattern().ReplaceAllStringFunc(string(text), func(entity string) string {
		if resolved := html.UnescapeString(entity); resolved == ";" || !strings.HasSuffix(resolved, ";") {
			return resolved
		}
		return entity
	})
}
