package generate

import (
	"context"
	"math/bits"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// maxSwapAttempts bounds the search for an edge to swap ends with: a hub that is
// adjacent to nearly all of its community may find none.
const maxSwapAttempts = 100

// edgeSet is a hash set of undirected edges with linear probing. No edge is a loop,
// so the keys of loops can mark the slots that hold none.
type edgeSet struct {
	slots []uint64
	shift uint
}

const emptySlot, deletedSlot = 0, 1<<32 | 1

// reset empties the set. Since remove frees no slot, insertionCount must count every later add.
func (s *edgeSet) reset(insertionCount int) {
	size := bits.Len(uint(insertionCount))
	s.slots, s.shift = memory.Resize(s.slots, 1<<size), uint(64-size)
	clear(s.slots)
}

// find returns the slot of an edge, or the empty slot at which it would be added.
func (s *edgeSet) find(u, v int32) (slot *uint64, key uint64) {
	const multiplier = 0x9e3779b97f4a7c15 // Fibonacci hashing
	key = uint64(min(u, v))<<32 | uint64(max(u, v))
	for index := (key ^ key>>29) * multiplier >> s.shift; ; index = (index + 1) & uint64(len(s.slots)-1) {
		if slot = &s.slots[index]; *slot == key || *slot == emptySlot {
			return slot, key
		}
	}
}

func (s *edgeSet) has(u, v int32) bool {
	slot, key := s.find(u, v)
	return *slot == key
}

func (s *edgeSet) add(u, v int32) {
	slot, key := s.find(u, v)
	*slot = key
}

func (s *edgeSet) remove(u, v int32) {
	slot, _ := s.find(u, v)
	*slot = deletedSlot
}

// configuration is an instance of the configuration model. A stub is one end of an edge, given as its vertex.
type configuration struct {
	// stubs are paired with each other, or if otherStubs is not nil with those. A surplus is dropped.
	stubs, otherStubs []int32
	// isForbidden, if not nil, excludes edges other than loops and repeats.
	isForbidden func(u, v int32) bool
	stream      random.Stream
}

// connect pairs the stubs at random and in place. It repairs each loop, repeat and
// forbidden edge by swapping ends with a valid edge. edges is scratch space.
func (c configuration) connect(ctx context.Context, edges *edgeSet) sparse.Triplets {
	shuffle(c.stubs, c.stream.Fork(0))
	// The pairs are (us[i], vs[i]), and the first validCount of them are edges.
	us, vs, validCount := c.stubs[:len(c.stubs)/2], c.stubs[len(c.stubs)/2:], 0
	isBipartite := c.otherStubs != nil
	if isBipartite {
		shuffle(c.otherStubs, c.stream.Fork(2))
		us, vs = c.stubs[:min(len(c.stubs), len(c.otherStubs))], c.otherStubs
	}
	edges.reset(2 * len(us))
	isAllowed := func(u, v int32) bool {
		return u != v && (c.isForbidden == nil || !c.isForbidden(u, v)) && !edges.has(u, v)
	}
	acceptPair := func(i int, u, v int32) {
		edges.add(u, v)
		us[i], vs[i] = us[validCount], vs[validCount]
		us[validCount], vs[validCount] = u, v
		validCount++
	}
	for i := range us {
		if i%drawGrain == 0 && ctx.Err() != nil {
			return sparse.Triplets{}
		}
		if isAllowed(us[i], vs[i]) {
			acceptPair(i, us[i], vs[i])
		}
	}
	rng := c.stream.Fork(1).Rand()
	for i := validCount; validCount > 0 && i < len(us) && ctx.Err() == nil; i++ {
		u, v := us[i], vs[i]
		for range maxSwapAttempts {
			other := rng.IntN(validCount)
			x, y := us[other], vs[other]
			if isBipartite || rng.IntN(2) == 0 {
				x, y = y, x
			}
			if isAllowed(u, x) && isAllowed(v, y) {
				edges.remove(x, y)
				edges.add(u, x)
				if us[other], vs[other] = u, x; isBipartite {
					v, y = y, v
				}
				acceptPair(i, v, y)
				break
			}
		}
	}
	return sparse.Triplets{Rows: us[:validCount], Cols: vs[:validCount]}
}
