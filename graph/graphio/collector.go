package graphio

import (
	"slices"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// slabGrowth and maxSlab size a worker's arrays, in entries: little for a
	// small file, and huge pages for a large one.
	slabGrowth = 8
	maxSlab    = 1 << 23
)

// collector gathers one worker's entries, block after block, in long arrays.
type collector struct {
	rows, cols []int32   // the unused rest of the arrays
	values     []float64 // likewise; nil if the file has no values
	n          int       // the entries of the current block
	slab       int
}

// begin makes room for a block with at most so many entries.
func (c *collector) begin(entries int, weighted bool) {
	if c.n = 0; len(c.rows) < entries {
		c.slab = max(entries, min(slabGrowth*c.slab, maxSlab))
		c.rows, c.cols, c.values = memory.Reserve[int32](c.slab), memory.Reserve[int32](c.slab), nil
	}
	if weighted && c.values == nil {
		c.values = memory.Reserve[float64](len(c.rows))
	}
}

func (c *collector) add(i, j int32, value float64) {
	c.rows[c.n], c.cols[c.n] = i, j
	if c.values != nil {
		c.values[c.n] = value
	}
	c.n++
}

// end returns the block's entries, without values if all are 1.
func (c *collector) end() sparse.Triplets {
	part := sparse.Triplets{Rows: c.rows[:c.n:c.n], Cols: c.cols[:c.n:c.n]}
	c.rows, c.cols = c.rows[c.n:], c.cols[c.n:]
	if c.values != nil && slices.ContainsFunc(c.values[:c.n], func(x float64) bool { return x != 1 }) {
		part.Values, c.values = c.values[:c.n:c.n], c.values[c.n:]
	}
	return part
}

// getCapacity returns the unused part of the arrays, for a fast path that then advances c.n.
func (c *collector) getCapacity() (rows, cols []int32, values []float64) {
	if c.values != nil {
		values = c.values[c.n:]
	}
	return c.rows[c.n:], c.cols[c.n:], values
}
