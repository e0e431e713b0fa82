package sparse

const (
	// maxDigitBits keeps a radix pass's counters in the first-level cache. Three digits cover a key.
	maxDigitBits = 11
	digitValues  = 1 << maxDigitBits
	// fewKeys is the size up to which insertion beats clearing the counters.
	fewKeys = 64
)

// keyed is a band's keys with their values, which are nil for a pattern.
type keyed struct {
	keys   []int32
	values []float64
}

type digitCounts [digitValues]uint32

// bandSorter is one worker's room for sorting bands.
type bandSorter struct {
	spare  keyed
	counts [3]digitCounts
}

// sort returns the band in stable order of its unsigned keys, either in place
// or in the sorter's own room.
func (s *bandSorter) sort(band keyed, rowBits, colBits uint) keyed {
	n := len(band.keys)
	if n <= fewKeys {
		band.insertionSort()
		return band
	}
	if cap(s.spare.keys) < n {
		s.spare.keys = make([]int32, n+n/4)
		if band.values != nil {
			s.spare.values = make([]float64, n+n/4)
		}
	}
	spare := s.spare.slice(0, n)
	if s.countOrderedRows(band.keys, rowBits, colBits) {
		band.distribute(spare, &s.counts[0], colBits, rowBits)
		return spare
	}
	width := (rowBits + colBits + 2) / 3
	s.countDigits(band.keys, width)
	band.distribute(spare, &s.counts[0], 0, width)
	spare.distribute(band, &s.counts[1], width, width)
	band.distribute(spare, &s.counts[2], 2*width, width)
	return spare
}

// countOrderedRows counts the keys of each row as long as its columns ascend,
// and reports whether all do. They do when a file is sorted, and then a single
// pass by row finishes the band.
func (s *bandSorter) countOrderedRows(keys []int32, rowBits, colBits uint) bool {
	counts, latest := &s.counts[0], &s.counts[1]
	clear(counts[:1<<rowBits])
	clear(latest[:1<<rowBits])
	for _, key := range keys {
		row := uint32(key) >> (colBits & 31) % digitValues
		if uint32(key) < latest[row] {
			return false
		}
		latest[row] = uint32(key)
		counts[row]++
	}
	return true
}

func (s *bandSorter) countDigits(keys []int32, width uint) {
	for digit := range s.counts {
		clear(s.counts[digit][:1<<width])
	}
	mask := (uint32(1)<<width - 1) % digitValues
	for _, key := range keys {
		rest := uint32(key) >> (width & 31)
		s.counts[0][uint32(key)&mask]++
		s.counts[1][rest&mask]++
		s.counts[2][rest>>(width&31)&mask]++
	}
}

// distribute copies k to dst in stable order of one digit, given its counts.
func (k keyed) distribute(dst keyed, counts *digitCounts, shift, width uint) {
	sum := uint32(0)
	for digit, count := range counts[:1<<width] {
		counts[digit], sum = sum, sum+count
	}
	mask := (uint32(1)<<width - 1) % digitValues
	if k.values == nil {
		distributeKeys(dst.keys, k.keys, counts, shift, mask)
		return
	}
	for at, key := range k.keys {
		digit := uint32(key) >> (shift & 31) & mask
		to := counts[digit]
		dst.keys[to], dst.values[to], counts[digit] = key, k.values[at], to+1
	}
}

// distributeKeys is kept apart so that all its variables stay in registers.
//
//go:noinline
func distributeKeys(dst, keys []int32, cursors *digitCounts, shift uint, mask uint32) {
	mask %= digitValues
	for _, key := range keys {
		digit := uint32(key) >> (shift & 31) & mask
		to := cursors[digit]
		dst[to], cursors[digit] = key, to+1
	}
}

func (k keyed) insertionSort() {
	for next := range k.keys {
		for at := next; at > 0 && uint32(k.keys[at]) < uint32(k.keys[at-1]); at-- {
			k.keys[at], k.keys[at-1] = k.keys[at-1], k.keys[at]
			if k.values != nil {
				k.values[at], k.values[at-1] = k.values[at-1], k.values[at]
			}
		}
	}
}

func (k keyed) slice(lo, hi int) keyed {
	if k.values == nil {
		return keyed{keys: k.keys[lo:hi]}
	}
	return keyed{k.keys[lo:hi], k.values[lo:hi]}
}
