package parallel

import "sort"

// Runs cuts items into chunks of unequal length: chunk c has those from Runs[c]
// up to Runs[c+1].
type Runs []int

// Even cuts n items as For does.
func Even(n, grain int) Runs {
	runs := make(Runs, Chunks(n, grain)+1)
	for c := range runs {
		runs[c] = min(c*grain, n)
	}
	return runs
}

// ByWork cuts n items into chunks of about so much work, given the work before each item and after the last.
func ByWork(n, work int, before func(item int) int) Runs {
	runs := Runs{0}
	for lo := 0; lo < n; runs = append(runs, lo) {
		limit := before(lo) + work
		lo += 1 + sort.Search(n-lo-1, func(more int) bool { return before(lo+1+more) >= limit })
	}
	return runs
}

// Count returns the number of chunks.
func (r Runs) Count() int { return len(r) - 1 }

// For is the function For on these chunks.
func (r Runs) For(body func(worker, chunk, lo, hi int)) {
	For(r.Count(), 1, func(worker, c, _ int) { body(worker, c, r[c], r[c+1]) })
}

// Sum adds the chunks' results in chunk order.
func (r Runs) Sum(body func(lo, hi int) float64) float64 {
	return Sum(r.Count(), 1, func(c, _ int) float64 { return body(r[c], r[c+1]) })
}
