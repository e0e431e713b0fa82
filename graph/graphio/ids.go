package graphio

import (
	"slices"
	"strconv"
	"sync"

	"github.com/smoothcut/smoothcut/internal/textio"
)

// IDs holds the name of each vertex exactly as its file spelt it. Whole numbers
// take no text: a range of them takes no memory at all.
type IDs struct {
	count   int
	first   int     // the ids are first, first+1, … unless listed below
	numbers []int64 // whole numbers, ascending
	text    []byte  // names, end to end
	bounds  []int   // name v is text[bounds[v]:bounds[v+1]]
	// aliases are second names, such as GML's labels, that a partition file may use instead.
	aliases *IDs
	// prefersAliases decides a tie between the ids and the aliases: networkx puts the user's names in label.
	prefersAliases bool
	// attributes are those of the GML or GraphML file that declared the vertices.
	attributes *fileAttributes
}

// Numbered returns the n ids first, first+1, ….
func Numbered(n, first int) IDs { return IDs{count: max(n, 0), first: first} }

// Named returns the given ids, which should all differ.
func Named(names []string) IDs {
	var ids IDs
	for _, name := range names {
		ids.add([]byte(name))
	}
	return ids
}

// Len returns the number of ids.
func (ids IDs) Len() int { return ids.count }

// Name returns the id of vertex v.
func (ids IDs) Name(v int) string { return string(ids.Append(nil, v)) }

// Append appends the id of vertex v to dst.
func (ids IDs) Append(dst []byte, v int) []byte {
	if v < 0 || v >= ids.count {
		return dst
	}
	if ids.isText() {
		return append(dst, ids.name(v)...)
	}
	return textio.AppendInt(dst, ids.number(v))
}

func (ids *IDs) isText() bool { return ids.bounds != nil }

func (ids *IDs) name(v int) []byte { return ids.text[ids.bounds[v]:ids.bounds[v+1]] }

func (ids *IDs) number(v int) int64 {
	if ids.numbers != nil {
		return ids.numbers[v]
	}
	return int64(ids.first + v)
}

// add appends a name to ids that are empty or text.
func (ids *IDs) add(name []byte) {
	if ids.bounds == nil {
		ids.bounds = []int{0}
	}
	ids.text = append(roomFor(ids.text, len(name)), name...)
	ids.bounds, ids.count = append(roomFor(ids.bounds, 1), len(ids.text)), ids.count+1
}

// addAll appends text ids.
func (ids *IDs) addAll(others IDs) {
	for v := range others.count {
		ids.add(others.name(v))
	}
}

// wholeNumber reads a name that is a number in its one plain spelling: 7, but not 007 or +7.
func wholeNumber(name []byte) (number int64, ok bool) {
	digits := name
	if len(name) > 1 && name[0] == '-' {
		digits = name[1:]
	}
	if len(digits) == 0 || digits[0]-'0' > 9 || digits[0] == '0' && len(name) > 1 {
		return 0, false
	}
	number, err := strconv.ParseInt(string(name), 10, 64)
	return number, err == nil
}

// wholeNumbers returns text ids as numbers, if all of them are.
func (ids *IDs) wholeNumbers() (numbers []int64, ok bool) {
	for v := range ids.count {
		number, ok := wholeNumber(ids.name(v))
		if !ok {
			return nil, false
		}
		numbers = append(roomFor(numbers, 1), number)
	}
	return numbers, true
}

// finder returns a function that gives the vertex of a name, or -1.
func (ids *IDs) finder() func(name []byte) int {
	if ids.isText() {
		all, index := string(ids.text), make(map[string]int, ids.count)
		for v := range ids.count {
			index[all[ids.bounds[v]:ids.bounds[v+1]]] = v + 1
		}
		return func(name []byte) int { return index[string(name)] - 1 }
	}
	return func(name []byte) int {
		number, ok := wholeNumber(name)
		if !ok {
			number, ok = parseFloatID(name)
		}
		if !ok {
			return -1
		}
		return ids.findNumber(number)
	}
}

// finderOfEquivalents is finder that compares canonical names where the exact one is missing.
func (ids *IDs) finderOfEquivalents() func(name []byte) int {
	find := ids.finder()
	getCanonicalFinder := sync.OnceValue(func() func([]byte) int {
		if canonical := ids.withCanonicalNames(); canonical != nil {
			return canonical.finder()
		}
		return find
	})
	return func(name []byte) int {
		if v := find(name); v >= 0 {
			return v
		}
		return getCanonicalFinder()(canonicalize(name))
	}
}

// findNumber returns the vertex of a number, or -1, where the ids are not text.
func (ids *IDs) findNumber(number int64) int {
	v, ok := int(number)-ids.first, true
	if ids.numbers != nil {
		v, ok = slices.BinarySearch(ids.numbers, number)
	}
	if !ok || v < 0 || v >= ids.count {
		return -1
	}
	return v
}

// repeated returns a text id that occurs twice, or nil.
func (ids *IDs) repeated() []byte {
	find := ids.finder()
	for v := range ids.count {
		if find(ids.name(v)) != v {
			return ids.name(v)
		}
	}
	return nil
}
