package parallel

import (
	"github.com/smoothcut/smoothcut/internal/memory"
)

const (
	// sumGrain is the least number of items in a chunk of SumByKey.
	sumGrain = 1 << 14
	// minItemsPerTotal bounds the memory of the chunks' totals.
	minItemsPerTotal = 8
)

// GetKeyGrain returns the chunk size for a loop in which each chunk has a value for each of keyCount keys.
func GetKeyGrain(keyCount int) int { return max(sumGrain, minItemsPerTotal*keyCount) }

// SumByKey calls addRange on chunks of n items, each with its own keyCount totals, and adds those in order.
func SumByKey[T int | int64 | float64](n, keyCount int, addRange func(totals []T, lo, hi int)) []T {
	if n <= GetKeyGrain(keyCount) {
		totals := memory.Make[T](keyCount)
		addRange(totals, 0, n)
		return totals
	}
	parts := Map(n, GetKeyGrain(keyCount), func(_, lo, hi int) []T {
		totals := memory.Make[T](keyCount)
		addRange(totals, lo, hi)
		return totals
	})
	For(keyCount, sumGrain/len(parts)+1, func(_, lo, hi int) {
		totals := parts[0][lo:hi]
		for _, part := range parts[1:] {
			for index, value := range part[lo:hi] {
				totals[index] += value
			}
		}
	})
	return parts[0]
}
