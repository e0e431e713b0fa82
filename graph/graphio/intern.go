package graphio

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"
)

const (
	// shardBits gives enough shards that workers seldom wait for each other.
	shardBits = 6
	shards    = 1 << shardBits
	// maxShardNames is as many names as a code has room for.
	maxShardNames = 1 << (31 - shardBits)
	// firstSlots is the size at which a shard's table starts.
	firstSlots = 16
)

// interner gives every distinct name a negative code, for many workers at once.
// The codes depend on timing and on the hash's seed: renumber them afterwards.
type interner struct {
	seed   maphash.Seed
	shards [shards]shard
}

// shard is an open-addressing table that is at most half full.
type shard struct {
	sync.Mutex
	slots  []slot
	text   []byte // the names, end to end
	ends   []int  // of each name in text
	warmth byte   // keeps loads that are made only to fill the cache
}

// slot says where its name is, so that a lookup misses the cache twice at most.
type slot struct {
	hash   uint32
	number int32  // from 1; 0 marks a free slot
	extent uint64 // start<<lengthBits | length
}

// lengthBits holds the length of any name, which is shorter than two of the longest lines.
const lengthBits = 28

// mention is a name in a block, and the place that waits for its code.
type mention struct {
	name []byte
	hash uint64
	code *int32
}

// mentions holds a worker's names by shard until its block ends.
type mentions [shards][]mention

func (t *interner) mention(m *mentions, name []byte, code *int32) {
	hash := maphash.Bytes(t.seed, name)
	list := &m[hash>>(64-shardBits)]
	*list = append(*list, mention{name, hash, code})
}

// resolve writes the code of every mention, and reports whether all had room.
func (t *interner) resolve(m *mentions, worker int) (ok bool) {
	ok = true
	for step := range shards {
		index := (step + worker*(shards/2+1)) % shards // workers start apart
		if len(m[index]) > 0 {
			ok = t.shards[index].resolve(m[index], index) && ok
			m[index] = m[index][:0]
		}
	}
	return ok
}

func (s *shard) resolve(list []mention, index int) bool {
	s.Lock()
	defer s.Unlock()
	s.warm(list)
	for _, m := range list {
		*m.code = ^(s.number(m.name, uint32(m.hash))<<shardBits | int32(index))
	}
	return len(s.ends) <= maxShardNames
}

// warm loads what the lookups will need. These loads do not wait for each
// other, so their cache misses overlap.
func (s *shard) warm(list []mention) {
	if len(s.text) == 0 {
		return
	}
	mask, sum := uint32(len(s.slots)-1), byte(0)
	for at := range list {
		sum += s.text[s.slots[uint32(list[at].hash)&mask].extent>>lengthBits]
	}
	s.warmth = sum
}

// number returns the place of a name, which is not empty, among the shard's.
func (s *shard) number(name []byte, hash uint32) int32 {
	if 2*len(s.ends) >= len(s.slots) {
		s.grow()
	}
	mask := uint32(len(s.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		found := &s.slots[at]
		if found.number == 0 {
			*found = slot{hash, int32(len(s.ends) + 1), uint64(len(s.text))<<lengthBits | uint64(len(name))}
			s.text = append(roomFor(s.text, len(name)), name...)
			s.ends = append(roomFor(s.ends, 1), len(s.text))
			return found.number - 1
		}
		if found.hash == hash && bytes.Equal(s.text[found.extent>>lengthBits:][:found.extent%(1<<lengthBits)], name) {
			return found.number - 1
		}
	}
}

// roomFor doubles a full slice, where append would add only a quarter.
func roomFor[T any](s []T, n int) []T {
	if len(s)+n > cap(s) {
		return slices.Grow(s, len(s)+n)
	}
	return s
}

func (s *shard) grow() {
	old := s.slots
	s.slots = make([]slot, max(firstSlots, 2*len(old)))
	mask := uint32(len(s.slots) - 1)
	for _, moved := range old {
		if moved.number != 0 {
			at := moved.hash & mask
			for s.slots[at].number != 0 {
				at = (at + 1) & mask
			}
			s.slots[at] = moved
		}
	}
}

// names lists all names shard by shard, with the place of each shard's first.
func (t *interner) names() (ids IDs, starts [shards]int32) {
	ids.bounds = []int{0}
	for index := range t.shards {
		s := &t.shards[index]
		starts[index] = int32(ids.count)
		ids.bounds = roomFor(ids.bounds, len(s.ends))
		for _, end := range s.ends {
			ids.bounds = append(ids.bounds, len(ids.text)+end)
		}
		ids.text, ids.count = append(roomFor(ids.text, len(s.text)), s.text...), ids.count+len(s.ends)
	}
	return ids, starts
}
