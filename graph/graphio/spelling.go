package graphio

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// canonicalize removes the differences that no reader can see: it composes
// accents, and makes a no-break space a space.
func canonicalize(name []byte) []byte {
	if len(name) > maxComparedBytes || !slices.ContainsFunc(name, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return name
	}
	name = norm.NFC.Bytes(name)
	for _, space := range []string{"\u00a0", "\u202f"} {
		if bytes.Contains(name, []byte(space)) {
			name = bytes.Trim(bytes.ReplaceAll(name, []byte(space), []byte(" ")), " ")
		}
	}
	return name
}

// withCanonicalNames returns the ids canonicalized, or nil if that changes none.
func (ids *IDs) withCanonicalNames() *IDs {
	if utf8.RuneCount(ids.text) == len(ids.text) {
		return nil // ASCII
	}
	for v := range ids.count {
		if !bytes.Equal(canonicalize(ids.name(v)), ids.name(v)) {
			canonical := &IDs{}
			for v := range ids.count {
				canonical.add(canonicalize(ids.name(v)))
			}
			return canonical
		}
	}
	return nil
}

// mergeEquivalentIDs makes one vertex, with its first spelling, of ids that are equal once canonicalized.
func mergeEquivalentIDs(in *input, parts []sparse.Triplets, ids IDs) IDs {
	canonical := ids.withCanonicalNames()
	if canonical == nil {
		return ids
	}
	var merged IDs
	vertices, vertexOf := make([]int32, ids.count), map[string]int32{}
	for v := range vertices {
		vertex, found := vertexOf[string(canonical.name(v))]
		if !found {
			vertex = int32(merged.count)
			vertexOf[string(canonical.name(v))] = vertex
			merged.add(ids.name(v))
		} else if merged.count == v {
			in.note("ids that differ only in no-break spaces or Unicode form are one vertex, such as %+.40q and %+.40q", merged.name(int(vertex)), ids.name(v))
		}
		vertices[v] = vertex
	}
	relabel(parts, vertices)
	return merged
}

// maxComparedNames bounds the names that are compared for typing errors.
// Longer lists come from programs, and the comparison would slow their reading.
const maxComparedNames = 20_000

// maxComparedBytes bounds the text that is normalized, which takes up to 0.5 s a megabyte.
const maxComparedBytes = 2 << 20

// noteSpellings points out two names that a reader would take for one.
func noteSpellings(in *input, names IDs, what, things string) {
	if names.count > maxComparedNames || len(names.text) > maxComparedBytes {
		return
	}
	first := make(map[string]int, names.count)
	for v := range names.count {
		key := strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(string(names.name(v))))), " ")
		key = strings.TrimSuffix(strings.TrimSuffix(key, "."), ".0")
		if u, found := first[key]; found {
			in.note("%s are exact text, so %+.40q and %+.40q are two %s", what, names.name(u), names.name(v), things)
			return
		}
		first[key] = v
	}
}

// getFloatIDPattern matches an integer as pandas writes it in a column of floats,
// or as R writes a round one. Neither has lost digits.
var getFloatIDPattern = compileOnce(`^(-?[1-9]\d{0,14}\.0|0\.0|[1-9](\.\d{1,4})?e\+(0[5-9]|1[0-4]))$`)

// parseFloatID reads an id such as 7.0 or 1e+05.
func parseFloatID(name []byte) (number int64, ok bool) {
	if len(name) == 0 || name[0] > '9' || !getFloatIDPattern().Match(name) {
		return 0, false
	}
	x, err := textio.ParseFloat(name)
	return int64(x), err == nil
}

// parseFloatIDs returns the numbers of names if all are integers, and there are both
// spellings, counting other plain ones if hasPlain is set. Otherwise it returns nil.
func parseFloatIDs(names IDs, hasPlain bool) (numbers []int64, example []byte) {
	for v := range names.count {
		number, ok := wholeNumber(names.name(v))
		if hasPlain = hasPlain || ok; !ok {
			if number, ok = parseFloatID(names.name(v)); !ok {
				return nil, nil
			}
			if example == nil || bytes.Compare(names.name(v), example) < 0 { // the order of names depends on timing
				example = names.name(v)
			}
		}
		numbers = append(numbers, number)
	}
	if !hasPlain {
		return nil, nil
	}
	return numbers, example
}

// noteRoundedIDs points out what a spreadsheet leaves of a long number, such as 1.23457E+15.
func noteRoundedIDs(in *input, ids IDs) {
	for v := range ids.count {
		if name := ids.name(v); len(name) > 4 && string(name[len(name)-4:len(name)-2]) == "E+" && table.IsNumeric(name) {
			in.note("a spreadsheet has rounded ids such as %s, and so may have merged vertices: import that column as text", textio.Quote(name))
			return
		}
	}
}
