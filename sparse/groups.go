package sparse

import (
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// Groups lists the members of each group of a labelling.
type Groups struct {
	offsets []int32
	members []int32
}

// GroupBy sorts the items by their labels, which lie in [0, count). Each group ascends.
// Other labels give no groups.
func GroupBy(labels []int32, count int) Groups {
	if !validate.AreLabels(labels, count) {
		return Groups{}
	}
	// Each chunk counts its items by label, and the counts become its cursors.
	grain := parallel.GetKeyGrain(count)
	cursors := parallel.Map(len(labels), grain, func(_, lo, hi int) []int32 {
		counts := memory.Make[int32](count)
		for _, c := range labels[lo:hi] {
			counts[c]++
		}
		return counts
	})
	offsets, total := memory.Reserve[int32](count+1), int32(0)
	for c := range count {
		offsets[c] = total
		for _, chunkCursors := range cursors {
			chunkCursors[c], total = total, total+chunkCursors[c]
		}
	}
	offsets[count] = total
	members := memory.Reserve[int32](len(labels))
	parallel.For(len(labels), grain, func(_, lo, hi int) {
		chunkCursors := cursors[lo/grain]
		for index, c := range labels[lo:hi] {
			members[chunkCursors[c]] = int32(lo + index)
			chunkCursors[c]++
		}
	})
	return Groups{offsets, members}
}

// Count returns the number of groups.
func (g Groups) Count() int { return max(0, len(g.offsets)-1) }

// Of returns the members of group c.
func (g Groups) Of(c int) []int32 {
	if c < 0 || c >= g.Count() {
		return nil
	}
	return g.members[g.offsets[c]:g.offsets[c+1]]
}

// Labels returns the group of each item.
func (g Groups) Labels() []int32 {
	labels := memory.Make[int32](len(g.members))
	for c := 1; c < g.Count(); c++ { // group 0 has its label already
		for _, i := range g.Of(c) {
			labels[i] = int32(c)
		}
	}
	return labels
}

// Order returns all items, group after group.
func (g Groups) Order() []int32 { return g.members }
