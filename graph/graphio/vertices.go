package graphio

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"
	"strconv"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/sparse"
)

// smallIDs bounds the whole numbers that are their own code. A set of them is a
// bitmap of a few megabytes at most; larger ones are interned like text.
const smallIDs = table.MaxPairValue

// vertexSet turns the ids of an edge list into vertices. While the file is
// parsed an entry holds codes: a small whole number itself, or the interner's
// code for any other id.
type vertexSet struct {
	interner
	workers [parallel.MaxWorkers]*edgeWorker
}

// edgeWorker is one worker's share of an edge list.
type edgeWorker struct {
	collector
	set      *vertexSet
	index    int
	mentions mentions
	seen     []uint64 // the small ids that it has met
}

func newVertexSet() *vertexSet { return &vertexSet{interner: interner{seed: maphash.MakeSeed()}} }

func (s *vertexSet) worker(index int) *edgeWorker {
	if s.workers[index] == nil {
		s.workers[index] = &edgeWorker{set: s, index: index}
	}
	return s.workers[index]
}

// addEdge takes two ids, which are not empty and stay valid until end.
func (w *edgeWorker) addEdge(source, target []byte, weight float64) {
	w.encode(source, &w.rows[w.n])
	w.encode(target, &w.cols[w.n])
	w.add(w.rows[w.n], w.cols[w.n], weight)
}

func (w *edgeWorker) encode(id []byte, code *int32) {
	if id[0]-'0' < 10 && len(id) <= textio.WordDigits && (id[0] != '0' || len(id) == 1) {
		if number, ok := textio.ParseCount(id); ok {
			*code = int32(number)
			return
		}
	}
	w.set.mention(&w.mentions, id, code)
}

// end returns the block's entries as codes.
func (w *edgeWorker) end() (sparse.Triplets, error) {
	part := w.collector.end()
	if !w.set.resolve(&w.mentions, w.index) {
		return part, fmt.Errorf("the ids are over the limit of %d vertices", MaxVertices)
	}
	w.seen = mark(mark(w.seen, part.Rows), part.Cols)
	return part, nil
}

func mark(seen []uint64, codes []int32) []uint64 {
	for _, code := range codes {
		word := int(code >> 6)
		if uint(word) >= uint(len(seen)) {
			if code < 0 {
				continue
			}
			seen = append(seen, make([]uint64, word+1)...)
		}
		seen[word] |= 1 << (code & 63)
	}
	return seen
}

// number replaces the codes in parts by vertices and returns their ids. Whole
// numbers ascend, which keeps whatever locality the file's numbering has. If any
// id is text, vertices are in order of first appearance.
func (s *vertexSet) number(in *input, parts []sparse.Triplets) IDs {
	small := s.smallIDs()
	names, starts := s.names()
	if names.count == 0 && small.isRange() {
		if first := int32(small.first); first != 0 {
			recode(parts, func(codes []int32) {
				for at := range codes {
					codes[at] -= first
				}
			})
		}
		return Numbered(small.count, small.first)
	}
	recode(parts, func(codes []int32) {
		for at, code := range codes {
			if code >= 0 {
				codes[at] = small.rank(code)
			} else {
				codes[at] = int32(small.count) + starts[^code%shards] + ^code>>shardBits
			}
		}
	})
	numbers := small.list()
	if names.count == 0 {
		return IDs{count: len(numbers), numbers: numbers}
	}
	if large, ok := names.wholeNumbers(); ok {
		return inAscendingOrder(parts, append(numbers, large...))
	}
	if large, example := parseFloatIDs(names, len(numbers) > 0); large != nil {
		in.note("the ids are integers, so %s is read as one too", textio.Quote(example))
		return inAscendingOrder(parts, append(numbers, large...))
	}
	ids := mergeEquivalentIDs(in, parts, inOrderOfAppearance(parts, numbers, names))
	noteRoundedIDs(in, ids)
	noteSpellings(in, ids, "ids", "vertices")
	return ids
}

func recode(parts []sparse.Triplets, change func(codes []int32)) {
	parallel.For(len(parts), 1, func(_, at, _ int) {
		change(parts[at].Rows)
		change(parts[at].Cols)
	})
}

func relabel(parts []sparse.Triplets, vertex []int32) {
	recode(parts, func(codes []int32) {
		for at, code := range codes {
			codes[at] = vertex[code]
		}
	})
}

func inAscendingOrder(parts []sparse.Triplets, numbers []int64) IDs {
	type entry struct {
		id    int64
		place int32
	}
	order := make([]entry, len(numbers))
	for at, id := range numbers {
		order[at] = entry{id, int32(at)}
	}
	slices.SortFunc(order, func(a, b entry) int { return cmp.Compare(a.id, b.id) })
	vertex := memory.Make[int32](len(numbers))
	numbers = numbers[:0]
	for index, e := range order {
		if index == 0 || e.id != order[index-1].id { // one number may have two spellings
			numbers = append(numbers, e.id)
		}
		vertex[e.place] = int32(len(numbers) - 1)
	}
	relabel(parts, vertex)
	return IDs{count: len(numbers), numbers: numbers}
}

// inOrderOfAppearance takes parts that index the numbers followed by the names.
func inOrderOfAppearance(parts []sparse.Triplets, numbers []int64, names IDs) IDs {
	n := len(numbers) + names.count
	order, met := make([]int32, 0, n), make([]uint64, n/64+1)
	for _, part := range parts {
		for at := 0; at < len(part.Rows) && len(order) < n; at++ {
			for _, code := range [2]int32{part.Rows[at], part.Cols[at]} {
				if bit := uint64(1) << (code & 63); met[code>>6]&bit == 0 {
					met[code>>6] |= bit
					order = append(order, code)
				}
			}
		}
	}
	ids, vertex := IDs{count: n, text: make([]byte, 0, len(names.text)), bounds: make([]int, n+1)}, memory.Make[int32](n)
	for v, code := range order {
		if int(code) < len(numbers) {
			ids.text = strconv.AppendInt(ids.text, numbers[code], 10)
		} else {
			ids.text = append(ids.text, names.name(int(code)-len(numbers))...)
		}
		ids.bounds[v+1], vertex[code] = len(ids.text), int32(v)
	}
	relabel(parts, vertex)
	return ids
}

// numberSet is a set of small ids that knows the place of each.
type numberSet struct {
	words              []uint64
	before             []int32 // the members before each word
	count, first, last int
}

func (s *vertexSet) smallIDs() *numberSet {
	set := &numberSet{}
	for _, w := range s.workers {
		if w == nil {
			continue
		}
		if len(w.seen) > len(set.words) {
			set.words, w.seen = w.seen, set.words
		}
		for at, word := range w.seen {
			set.words[at] |= word
		}
	}
	set.before = make([]int32, len(set.words))
	for at, word := range set.words {
		if word == 0 {
			continue
		}
		if set.count == 0 {
			set.first = 64*at + bits.TrailingZeros64(word)
		}
		set.before[at], set.last = int32(set.count), 64*at+bits.Len64(word)-1
		set.count += bits.OnesCount64(word)
	}
	return set
}

func (s *numberSet) isRange() bool { return s.count == 0 || s.count == s.last-s.first+1 }

func (s *numberSet) rank(id int32) int32 {
	return s.before[id>>6] + int32(bits.OnesCount64(s.words[id>>6]&(1<<(id&63)-1)))
}

func (s *numberSet) list() []int64 {
	ids := make([]int64, 0, s.count)
	for at, word := range s.words {
		for ; word != 0; word &= word - 1 {
			ids = append(ids, int64(64*at+bits.TrailingZeros64(word)))
		}
	}
	return ids
}
