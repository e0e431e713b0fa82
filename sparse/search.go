package sparse

import (
	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// A search scans up to searchChunkCount chunks of its queue in parallel. More would
	// find the same rows too often.
	searchChunkCount = 64
	// searchChunkWork is the number of entries in such a chunk.
	searchChunkWork = 1 << 11
)

// BreadthFirst searches a square matrix with a symmetric pattern, starting each
// time from the first row not yet reached. The groups are its components, with
// their rows in the order of the search, which keeps neighbours close together.
func (m *Matrix) BreadthFirst() Groups {
	if m.CheckSquare() != nil {
		return Groups{}
	}
	// The last element takes the writes that the loop makes instead of a branch.
	order, isReached := memory.Reserve[int32](m.rows+1), memory.Make[uint64](m.rows/64+1)
	offsets, count, rows := []int32{0}, 0, m.GetRows()
	grain := max(1, searchChunkWork*m.rows/(len(m.columns)+1))
	var queue []int32
	var found [searchChunkCount][]int32
	scanChunk := func(_, lo, hi int) {
		entryCount := 0
		for _, i := range queue[lo:hi] {
			entryCount += m.offsets[i+1] - m.offsets[i]
		}
		columns := memory.Resize(found[lo/grain], entryCount)
		found[lo/grain] = columns[:rows.FindUnmarkedColumns(columns, queue[lo:hi], isReached)]
	}
	for root := 0; count < m.rows; root++ {
		if isReached[root/64]>>(root%64)&1 != 0 {
			continue
		}
		order[count] = int32(root)
		isReached[root/64] |= 1 << (root % 64)
		next := count
		for count++; next < count && count < m.rows; next += len(queue) {
			queue = order[next:min(count, next+searchChunkCount*grain)]
			parallel.For(len(queue), grain, scanChunk)
			for _, columns := range found[:parallel.Chunks(len(queue), grain)] {
				count = appendUnreached(order, count, columns, isReached)
			}
		}
		offsets = append(offsets, int32(count))
	}
	return Groups{offsets, order[:m.rows]}
}

func appendUnreached(order []int32, count int, rows []int32, isReached []uint64) int {
	for _, i := range rows {
		word, bit := &isReached[uint32(i)/64], uint64(1)<<(uint32(i)%64)
		order[count] = i
		count += branchless.One(*word&bit == 0)
		*word |= bit
	}
	return count
}

// SortByLength sorts each stretch of the listed rows by their lengths. Rows stay
// near their places, and loops over them get a trip count that can be predicted.
func (m *Matrix) SortByLength(rows []int32) {
	const stretch, longest = 1024, 31
	parallel.For(len(rows), stretch, func(_, lo, hi int) {
		var unsorted [stretch]int32
		var lengths [stretch]uint8
		var next [longest + 2]int
		for at, i := range rows[lo:hi] {
			unsorted[at], lengths[at] = i, uint8(min(m.RowLength(int(i)), longest))
		}
		for _, length := range lengths[:hi-lo] {
			next[length+1]++
		}
		runningSum(next[:])
		for at, length := range lengths[:hi-lo] {
			rows[lo+next[length]] = unsorted[at]
			next[length]++
		}
	})
}
