package sparse

import (
	"context"
	"math/bits"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// windowCountBits gives up to 16 windows: the entries of one are all that exists twice.
	windowCountBits = 4
	maxWindowCount  = 1 << windowCountBits
	// Below these numbers of triplets, with values and without, tiling saves too little memory for its time.
	minTiledCount, minTiledPatternCount = 1 << 20, 1 << 25
	// A chunk has 1/targetChunkCount of the triplets, within bounds that keep its
	// tiles longer than a few cache lines and its source in cache.
	targetChunkCount                   = 64
	minChunkTriplets, maxChunkTriplets = 1 << 17, 1 << 20
)

// tiledChunk holds consecutive triplets, in stable order of their tile. A window is a
// range of rows, and tile (high, low) has the triplets with entries in those two windows.
// Once the windows up to high are built, a prefix of the chunk is no longer needed.
type tiledChunk struct {
	Triplets
	starts [maxWindowCount*maxWindowCount + 1]int32
}

func getTileIndex(high, low int) int { return high<<windowCountBits | low }

// buildByWindows moves the spans into tiled chunks, and then builds one window of rows
// at a time, so that the matrix grows only as the triplets are released. A window also
// has so few bands that their cursors stay in cache.
func (a *assembly) buildByWindows(ctx context.Context, spans []span, count int) error {
	windowBits := uint(max(bits.Len(uint(a.Rows-1))-windowCountBits, int(a.rowBits)))
	runs := splitSpans(spans, min(max(count/targetChunkCount, minChunkTriplets), maxChunkTriplets))
	chunks := make([]tiledChunk, runs.Count())
	runs.For(func(_, chunk, lo, hi int) {
		if ctx.Err() == nil {
			chunks[chunk].moveFrom(spans[lo:hi], windowBits)
		}
	})
	bandsPerWindow := 1 << (windowBits - a.rowBits)
	for window := 0; window*bandsPerWindow < len(a.merged); window++ {
		spans = spans[:0]
		for index := range chunks {
			spans = chunks[index].appendSpans(spans, window, a.Mirror)
		}
		if err := a.buildBands(ctx, spans, window*bandsPerWindow, min((window+1)*bandsPerWindow, len(a.merged))); err != nil {
			return err
		}
		for index := range chunks {
			chunks[index].slice(0, int(chunks[index].starts[getTileIndex(window+1, 0)])).release()
		}
	}
	return nil
}

// moveFrom releases and clears the spans. A mirrored triplet gets its smaller index as
// the row, so that repeats in either direction share a tile and keep their order.
func (c *tiledChunk) moveFrom(spans []span, windowBits uint) {
	var cursors [maxWindowCount * maxWindowCount]int32
	for _, s := range spans {
		s.countTiles(&cursors, windowBits)
	}
	for tile, count := range cursors {
		cursors[tile], c.starts[tile+1] = c.starts[tile], c.starts[tile]+count
	}
	count := int(c.starts[len(cursors)])
	c.Rows, c.Cols = memory.Reserve[int32](count), memory.Reserve[int32](count)
	if hasValues(spans) {
		c.Values = memory.Reserve[float64](count)
	}
	for _, s := range spans {
		s.scatterIntoTiles(c.Triplets, &cursors, windowBits)
		s.release()
	}
	clear(spans)
}

// countTiles also orders the two indices of each mirrored triplet.
func (s span) countTiles(counts *[maxWindowCount * maxWindowCount]int32, windowBits uint) {
	rows, cols := s.Rows, s.Cols[:len(s.Rows)]
	if !s.isMirrored {
		cols = rows
	}
	for index, i := range rows {
		excess := (i - cols[index]) &^ ((i - cols[index]) >> 31) // a branch would be mispredicted
		low, high := i-excess, cols[index]+excess
		rows[index], cols[index] = low, high
		counts[uint(getTileIndex(int(high>>(windowBits&31)), int(low>>(windowBits&31))))%uint(len(counts))]++
	}
}

func (s span) scatterIntoTiles(dst Triplets, cursors *[maxWindowCount * maxWindowCount]int32, windowBits uint) {
	cols, highs := s.Cols[:len(s.Rows)], s.Rows
	if s.isMirrored {
		highs = cols
	}
	for index, i := range s.Rows {
		cursor := &cursors[uint(getTileIndex(int(highs[index]>>(windowBits&31)), int(i>>(windowBits&31))))%uint(len(cursors))]
		position := *cursor
		dst.Rows[position], dst.Cols[position], *cursor = i, cols[index], position+1
		if dst.Values != nil {
			dst.Values[position] = s.Value(index)
		}
	}
}

// appendSpans appends the entries whose rows lie in window, in ascending order of their columns' windows.
func (c *tiledChunk) appendSpans(spans []span, window int, isMirrored bool) []span {
	for other := range maxWindowCount {
		tile := getTileIndex(max(window, other), min(window, other))
		s := span{c.slice(int(c.starts[tile]), int(c.starts[tile+1])), isMirrored && other == window}
		if other < window {
			s.Rows, s.Cols = s.Cols, s.Rows
		}
		if len(s.Rows) > 0 {
			spans = append(spans, s)
		}
	}
	return spans
}

// splitSpans cuts the spans into runs of about runLength triplets.
func splitSpans(spans []span, runLength int) parallel.Runs {
	starts := make([]int, len(spans)+1)
	for index := range spans {
		starts[index+1] = starts[index] + len(spans[index].Rows)
	}
	return parallel.ByWork(len(spans), runLength, func(index int) int { return starts[index] })
}

func (t Triplets) release() {
	memory.Release(t.Rows)
	memory.Release(t.Cols)
	memory.Release(t.Values)
}
