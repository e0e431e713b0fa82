package sparse

import (
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/internal/indirect"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// mergedBand is what is left of a band once equal keys are summed.
type mergedBand struct {
	length int
	// repeats lists, for a pattern, the place of an entry once for each repeat of it.
	repeats []uint32
}

// mergeBands sorts each band, sums its equal keys and turns them into columns.
func (a *assembly) mergeBands(ctx context.Context, firstBand, endBand int) {
	grain := a.getBandGrain()
	parallel.For(endBand-firstBand, grain, func(worker, lo, hi int) {
		for band := firstBand + lo; band < firstBand+hi && ctx.Err() == nil; band++ {
			dst := keyed{a.keys, a.values}.slice(a.starts[band], a.starts[band+1])
			sorted := a.sorters.Get(worker).sort(dst, a.rowBits, a.colBits)
			if ends := a.rowEnds(band); a.values == nil {
				a.merged[band] = a.mergePattern(dst.keys, sorted.keys, ends, band<<a.rowBits)
			} else {
				a.merged[band] = a.mergeValues(dst, sorted, ends, band<<a.rowBits)
			}
		}
	})
	a.closeGaps(firstBand, endBand)
	parallel.For(endBand-firstBand, grain, func(_, lo, hi int) {
		for band := firstBand + lo; band < firstBand+hi; band++ {
			end, ends := 0, a.rowEnds(band)
			for row := range ends {
				end = max(end, ends[row]) // an empty row has no end yet
				ends[row] = a.starts[band] + end
			}
		}
	})
}

func (a *assembly) getBandGrain() int { return max(1, chunkWork*len(a.merged)/(len(a.keys)+a.Rows+1)) }

func (a *assembly) rowEnds(band int) []int {
	return a.offsets[1+band<<a.rowBits : 1+min((band+1)<<a.rowBits, a.Rows)]
}

func (a *assembly) mergePattern(columns, sorted []int32, ends []int, firstRow int) (merged mergedBand) {
	for at := 0; at < len(sorted); {
		plain := a.copyPlain(columns[merged.length:], sorted[at:], ends, firstRow, merged.length)
		at, merged.length = at+plain, merged.length+plain
		if at == len(sorted) {
			break
		}
		key, count := sorted[at], 1
		for at++; at < len(sorted) && sorted[at] == key; at++ {
			count++
		}
		if a.Pattern {
			count = 1
		}
		row, column := a.split(key)
		if a.Diagonal != nil && firstRow+row == int(column) {
			a.Diagonal[column] = float64(count)
			continue
		}
		for range count - 1 {
			merged.repeats = append(merged.repeats, uint32(merged.length))
		}
		columns[merged.length] = column
		merged.length++
		ends[row] = merged.length
	}
	return merged
}

// copyPlain turns keys into columns up to the first that is repeated, on the
// diagonal or last, and returns how many it took. The band has so many before.
func (a *assembly) copyPlain(columns, sorted []int32, ends []int, firstRow, before int) int {
	shift, mask := a.colBits&31, int32(1)<<(a.colBits&31)-1
	columns = columns[:len(sorted)]
	for at := 1; at < len(sorted); at++ {
		key := sorted[at-1]
		row, column := int(uint32(key)>>shift), key&mask
		if key == sorted[at] || firstRow+row == int(column) {
			return at - 1
		}
		columns[at-1], ends[row] = column, before+at
	}
	return len(sorted) - 1
}

func (a *assembly) mergeValues(dst, sorted keyed, ends []int, firstRow int) mergedBand {
	length := 0
	for at := 0; at < len(sorted.keys); {
		key, sum := sorted.keys[at], sorted.values[at]
		for at++; at < len(sorted.keys) && sorted.keys[at] == key; at++ {
			sum += sorted.values[at]
		}
		if row, column := a.split(key); firstRow+row == int(column) && a.Diagonal != nil {
			a.Diagonal[column] = sum
		} else if sum != 0 {
			dst.keys[length], dst.values[length] = column, sum
			length++
			ends[row] = length
		}
	}
	return mergedBand{length: length}
}

func (a *assembly) split(key int32) (rowInBand int, column int32) {
	return int(uint32(key) >> (a.colBits & 31)), key & (1<<(a.colBits&31) - 1)
}

// closeGaps moves the merged bands together.
func (a *assembly) closeGaps(firstBand, endBand int) {
	total := a.starts[firstBand]
	for band := firstBand; band < endBand; band++ {
		length := a.merged[band].length
		if from := a.starts[band]; from != total {
			copy(a.keys[total:], a.keys[from:from+length])
			if a.values != nil {
				copy(a.values[total:], a.values[from:from+length])
			}
		}
		a.starts[band] = total
		total += length
	}
	a.starts[endBand] = total
}

func (a *assembly) hasRepeats() bool {
	return slices.ContainsFunc(a.merged, func(b mergedBand) bool { return b.repeats != nil })
}

// finish frees the unused ends of the arrays, and gives the matrix values only if some entry is not 1.
func (a *assembly) finish() *Matrix {
	total := a.starts[len(a.merged)]
	columns, values := truncate(a.keys, total), []float64(nil)
	if a.hasRepeats() {
		values = memory.Reserve[float64](total)
		parallel.For(len(a.merged), a.getBandGrain(), func(_, lo, hi int) {
			for band := lo; band < hi; band++ {
				counts := values[a.starts[band]:a.starts[band+1]]
				for index := range counts {
					counts[index] = 1
				}
				for _, index := range a.merged[band].repeats {
					counts[index]++
				}
			}
		})
	} else if a.values != nil && !allOnes(a.values[:total]) {
		values = truncate(a.values, total)
	}
	return assemble(a.Rows, a.Cols, a.offsets, columns, indirect.NewValues(values))
}

// truncate returns s[:length], as a copy if that is less than half of s.
func truncate[T memory.Number](s []T, length int) []T {
	if memory.Release(s[length:]); length < len(s)/2 {
		return memory.Clone(s[:length])
	}
	return s[:length:length]
}
