package sparse

import (
	"sync"
	"sync/atomic"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// Every sampleStride-th chunk is computed first, to estimate the number of entries.
	sampleStride = 16
	// capacityMargin covers the error of that estimate. Beyond it the entries are copied once more.
	capacityMargin = 1.15
)

// rowRange holds consecutive rows: ends has the index after each one's last entry.
type rowRange struct {
	ends    []int
	columns []int32
	values  []float64
}

// concatenation joins chunks of rows in their order, as soon as all earlier ones are computed.
type concatenation struct {
	runs    parallel.Runs
	offsets []int
	columns []int32
	values  indirect.Values

	mutex sync.Mutex
	// pending has copies of the chunks that were computed before their first entry was known.
	pending              []*rowRange
	nextChunk, nextEntry int
	// free has earlier copies, for their storage.
	free []*rowRange
}

// concatenateRows returns the compressed rows that computeRows passes to consume for each of the
// runs. Their lengths are not known in advance, yet it holds little more than the result.
func concatenateRows(runs parallel.Runs, isFloat32 bool, computeRows func(worker, lo, hi int, consume func(rowRange))) (offsets []int, columns []int32, values indirect.Values) {
	chunkCount := runs.Count()
	c := concatenation{runs: runs, offsets: memory.Reserve[int](runs[chunkCount] + 1), pending: make([]*rowRange, chunkCount)}
	c.offsets[0], c.values = 0, indirect.NewValues([]float64{})
	if isFloat32 {
		c.values = indirect.NewValues([]float32{})
	}
	if chunkCount == 1 { // its size needs no estimate
		computeRows(0, 0, runs[1], func(rows rowRange) {
			c.resize(len(rows.columns))
			c.storeIfNext(0, &rows)
		})
		return c.offsets, c.columns, c.values
	}
	parallel.For(chunkCount, sampleStride, func(worker, lo, hi int) {
		chunk := (lo + hi) / 2
		computeRows(worker, runs[chunk], runs[chunk+1], func(rows rowRange) { c.pending[chunk] = c.cloneRows(rows) })
	})
	var remaining []int
	for chunk, rows := range c.pending {
		if rows == nil {
			remaining = append(remaining, chunk)
		}
	}
	entriesPerChunk := float64(c.countEntries()) / float64(max(1, chunkCount-len(remaining)))
	c.resize(c.countEntries() + int(capacityMargin*entriesPerChunk*float64(len(remaining))))
	// Workers take the chunks in order, so that few wait for an earlier one.
	var ticket atomic.Int64
	parallel.For(len(remaining), 1, func(worker, _, _ int) {
		chunk := remaining[ticket.Add(1)-1]
		computeRows(worker, runs[chunk], runs[chunk+1], func(rows rowRange) {
			if !c.storeIfNext(chunk, &rows) {
				pending := c.cloneRows(rows)
				c.mutex.Lock()
				c.pending[chunk] = pending
				c.mutex.Unlock()
			}
			c.storePending()
		})
	})
	if c.countEntries() > len(c.columns) {
		c.resize(c.countEntries())
	}
	c.storePending()
	return c.offsets, c.columns[:c.nextEntry], c.values.Slice(0, c.nextEntry)
}

// countEntries counts those that are stored or pending.
func (c *concatenation) countEntries() int {
	count := c.nextEntry
	for _, rows := range c.pending[c.nextChunk:] {
		if rows != nil {
			count += len(rows.columns)
		}
	}
	return count
}

func (c *concatenation) resize(capacity int) {
	columns, values := memory.Reserve[int32](capacity), c.values.Reserve(capacity)
	copy(columns, c.columns[:c.nextEntry])
	values.CopyFrom(c.values.Slice(0, c.nextEntry))
	c.columns, c.values = columns, values
}

func (c *concatenation) cloneRows(rows rowRange) *rowRange {
	clone := &rowRange{}
	c.mutex.Lock()
	if last := len(c.free) - 1; last >= 0 {
		clone, c.free = c.free[last], c.free[:last]
	}
	c.mutex.Unlock()
	*clone = rowRange{append(clone.ends[:0], rows.ends...), append(clone.columns[:0], rows.columns...), append(clone.values[:0], rows.values...)}
	return clone
}

// storeIfNext copies the rows of a chunk into the matrix, if all earlier ones have their
// offsets and these fit.
func (c *concatenation) storeIfNext(chunk int, rows *rowRange) bool {
	c.mutex.Lock()
	firstEntry := c.nextEntry
	isNext := chunk == c.nextChunk && firstEntry+len(rows.columns) <= len(c.columns)
	if isNext {
		c.nextChunk, c.nextEntry = chunk+1, firstEntry+len(rows.columns)
	}
	c.mutex.Unlock()
	if !isNext {
		return false
	}
	copy(c.columns[firstEntry:], rows.columns)
	c.values.Slice(firstEntry, len(c.columns)).CopyFrom(indirect.NewValues(rows.values))
	offsets := c.offsets[c.runs[chunk]+1:]
	for index, end := range rows.ends {
		offsets[index] = firstEntry + end
	}
	return true
}

// storePending stores the pending chunks that are next.
func (c *concatenation) storePending() {
	for stored := (*rowRange)(nil); ; {
		c.mutex.Lock()
		if stored != nil {
			c.free = append(c.free, stored)
		}
		chunk := c.nextChunk
		if chunk == len(c.pending) || c.pending[chunk] == nil || c.nextEntry+len(c.pending[chunk].columns) > len(c.columns) {
			c.mutex.Unlock()
			return
		}
		stored, c.pending[chunk] = c.pending[chunk], nil
		c.mutex.Unlock()
		c.storeIfNext(chunk, stored)
	}
}
