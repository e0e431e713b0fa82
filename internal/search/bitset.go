package search

import (
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const wordBits = 64

// bitset has a bit for each vertex.
type bitset []uint64

func newBitset(n int) bitset { return make(bitset, parallel.Chunks(n, wordBits)) }

func newFullBitset(n int) bitset {
	m := slices.Repeat(bitset{1<<wordBits - 1}, parallel.Chunks(n, wordBits))
	if n%wordBits > 0 {
		m[len(m)-1] = 1<<(n%wordBits) - 1
	}
	return m
}

func (m bitset) add(v int) { m[v/wordBits] |= 1 << (v % wordBits) }

// prolong returns the vertices of those clusters of p that are in the set.
func (m bitset) prolong(p graph.Partition) bitset {
	const grain = 256 * wordBits
	fine := newBitset(len(p.Labels))
	parallel.For(len(p.Labels), grain, func(_, lo, hi int) {
		for ; lo < hi; lo += wordBits {
			var set uint64
			for bit, c := range p.Labels[lo:min(lo+wordBits, hi)] {
				set |= m[uint32(c)/wordBits] >> (uint32(c) % wordBits) & 1 << (bit % wordBits)
			}
			fine[lo/wordBits] = set
		}
	})
	return fine
}
