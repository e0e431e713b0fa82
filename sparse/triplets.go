package sparse

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// MaxTriplets is the most triplets that one matrix is built from.
const MaxTriplets = math.MaxInt32

const (
	// defaultBandEntries is the most entries that an average band should hold, so that it is sorted in cache.
	defaultBandEntries = 1 << 15
	// windowBandEntries is smaller, since only the bands of one window need a cursor in cache.
	windowBandEntries = 1 << 14
	// spanTriplets is the most triplets handled between two looks at the context.
	spanTriplets = 1 << 16
)

// Triplets lists matrix entries in any order. Nil Values make every entry 1.
type Triplets struct {
	Rows, Cols []int32
	Values     []float64
}

// Add appends one entry with its value.
func (t *Triplets) Add(i, j int, value float64) {
	t.Rows, t.Cols, t.Values = append(t.Rows, saturateIndex(i)), append(t.Cols, saturateIndex(j)), append(t.Values, value)
}

// saturateIndex keeps an index beyond 32 bits outside every matrix, so that building fails.
func saturateIndex(index int) int32 { return int32(min(max(index, math.MinInt32), math.MaxInt32)) }

// Value returns the value of one entry, also if Values is nil.
func (t *Triplets) Value(at int) float64 {
	if t.Values == nil {
		return 1
	}
	if uint(at) >= uint(len(t.Values)) {
		return math.NaN()
	}
	return t.Values[at]
}

// ToTriplets lists the stored entries, row by row. Cols and Values are m's own
// arrays, to be read only.
func (m *Matrix) ToTriplets() Triplets {
	rows := memory.Make[int32](len(m.columns))
	parallel.For(m.rows, m.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			for index := m.offsets[i]; index < m.offsets[i+1]; index++ {
				rows[index] = int32(i)
			}
		}
	})
	_, columns, values := m.Raw()
	return Triplets{Rows: rows, Cols: columns, Values: values}
}

// FromTriplets builds a matrix whose rows have ascending columns. It sums
// repeated entries in the order given and drops zeros.
func FromTriplets(rows, cols int, parts ...Triplets) (*Matrix, error) {
	return Builder{Rows: rows, Cols: cols}.Build(context.Background(), parts...)
}

// Builder is FromTriplets with choices.
type Builder struct {
	Rows, Cols int
	// Mirror makes each triplet off the diagonal stand for its transpose too.
	Mirror bool
	// Diagonal, if not nil, has a zero for each row and receives the diagonal
	// entries in place of the matrix.
	Diagonal []float64
	// Pattern makes every listed entry 1, whatever its value and its number of repeats.
	Pattern bool
	// Consume lets Build destroy the triplets and clear their list. It returns their memory
	// to the system while a large matrix grows, so the peak is little more than the larger of the two.
	Consume bool
}

// Build makes the matrix. Beyond the triplets and the result it needs little memory.
//
// The rows are cut into bands so narrow that a row's index in its band and a
// column together fit the 32 bits of a column index. One pass scatters these keys
// into the matrix's own array, band by band, and each band is then sorted in
// cache. No step makes random accesses to main memory.
func (b Builder) Build(ctx context.Context, parts ...Triplets) (*Matrix, error) {
	spans, count, err := b.check(parts)
	if err != nil {
		return nil, err
	}
	if b.Consume {
		clear(parts)
	}
	var a *assembly
	if b.Consume && (count >= minTiledPatternCount || count >= minTiledCount && hasValues(spans)) {
		a = b.newAssembly(count, windowBandEntries, hasValues(spans))
		err = a.buildByWindows(ctx, spans, count)
	} else {
		a = b.newAssembly(count, defaultBandEntries, hasValues(spans))
		err = a.buildBands(ctx, spans, 0, len(a.merged))
		if b.Consume && a.hasRepeats() { // they are about to need an array of values
			parallel.For(len(spans), 1, func(_, index, _ int) { spans[index].release() })
		}
	}
	if err != nil {
		return nil, err
	}
	return a.finish(), nil
}

// span is a short run of triplets.
type span struct {
	Triplets
	isMirrored bool // as Builder.Mirror
}

func hasValues(spans []span) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.Values != nil })
}

func (t Triplets) slice(lo, hi int) Triplets {
	if t.Rows, t.Cols = t.Rows[lo:hi], t.Cols[lo:hi]; t.Values != nil {
		t.Values = t.Values[lo:hi]
	}
	return t
}

// check cuts the parts into spans and counts their triplets.
func (b Builder) check(parts []Triplets) (spans []span, count int, err error) {
	switch {
	case b.Rows < 0 || b.Cols < 0 || b.Rows > MaxDim || b.Cols > MaxDim:
		return nil, 0, fmt.Errorf("a matrix of %d × %d is outside the limit of %d", b.Rows, b.Cols, MaxDim)
	case b.Mirror && b.Rows != b.Cols:
		return nil, 0, fmt.Errorf("a matrix of %d × %d cannot be symmetric", b.Rows, b.Cols)
	case b.Diagonal != nil && len(b.Diagonal) != b.Rows:
		return nil, 0, fmt.Errorf("a diagonal of %d for %d rows", len(b.Diagonal), b.Rows)
	}
	for _, part := range parts {
		if err := part.checkLengths(); err != nil {
			return nil, 0, err
		}
		for lo := 0; lo < len(part.Rows); lo += spanTriplets {
			s := span{part.slice(lo, min(lo+spanTriplets, len(part.Rows))), b.Mirror}
			if b.Pattern || allOnes(s.Values) {
				s.Values = nil
			}
			spans = append(spans, s)
		}
		count += len(part.Rows)
	}
	if count > MaxTriplets {
		return nil, 0, fmt.Errorf("%d entries are over the limit of %d", count, MaxTriplets)
	}
	errs := parallel.Map(len(spans), 1, func(_, index, _ int) error { return b.checkIndices(spans[index].Triplets) })
	return spans, count, cmp.Or(cmp.Or(errs...), memory.Check(fmt.Sprintf("a matrix of %d rows", b.Rows), 8*float64(b.Rows)))
}

func (b Builder) checkIndices(t Triplets) error {
	if validate.AreIndices(t.Rows, b.Rows) && validate.AreIndices(t.Cols, b.Cols) {
		return nil
	}
	index := 0
	for uint(t.Rows[index]) < uint(b.Rows) && uint(t.Cols[index]) < uint(b.Cols) {
		index++
	}
	return fmt.Errorf("entry (%d, %d) is outside a matrix of %d × %d, which counts from 0", t.Rows[index], t.Cols[index], b.Rows, b.Cols)
}

func allOnes(values []float64) bool {
	for _, v := range values {
		if v != 1 {
			return false
		}
	}
	return true
}

// assembly is a matrix under construction.
type assembly struct {
	Builder
	rowBits, colBits uint  // a key is (row mod 2^rowBits)<<colBits | column
	starts           []int // of each band in keys, and the end of the last
	merged           []mergedBand
	offsets          []int
	keys             []int32
	values           []float64 // nil if all are 1
	sorters          parallel.Local[bandSorter]
}

func (b Builder) newAssembly(count, bandEntries int, hasValues bool) *assembly {
	if b.Mirror {
		count *= 2
	}
	colBits := bits.Len(uint(max(b.Cols, 1) - 1))
	rowsInBand := bandEntries * b.Rows / max(count, 1)
	rowBits := min(bits.Len(uint(rowsInBand/2)), 32-colBits, maxDigitBits)
	bandCount := parallel.Chunks(b.Rows, 1<<rowBits)
	a := &assembly{Builder: b, rowBits: uint(rowBits), colBits: uint(colBits), starts: make([]int, bandCount+1),
		merged: make([]mergedBand, bandCount), offsets: memory.Make[int](b.Rows + 1), keys: memory.Reserve[int32](count)}
	if hasValues {
		a.values = memory.Reserve[float64](count)
	}
	return a
}

// buildBands completes the bands from firstBand up to endBand, which hold all entries
// of the spans. The bands before them must be complete.
func (a *assembly) buildBands(ctx context.Context, spans []span, firstBand, endBand int) error {
	a.scatterIntoBands(ctx, spans, firstBand, endBand)
	a.mergeBands(ctx, firstBand, endBand)
	return ctx.Err()
}

// scatterIntoBands puts every entry into its band, in the order given. Each worker
// takes a run of spans and has its own cursor in every band.
func (a *assembly) scatterIntoBands(ctx context.Context, spans []span, firstBand, endBand int) {
	count := 0
	for index := range spans {
		count += len(spans[index].Rows)
	}
	runs := splitSpans(spans, max(parallel.Chunks(count, parallel.Workers()), endBand-firstBand)) // cursors stay fewer than entries
	cursors := make([][]int, runs.Count())
	runs.For(func(_, run, lo, hi int) {
		cursors[run] = make([]int, endBand-firstBand)
		for index := lo; index < hi && ctx.Err() == nil; index++ {
			a.countBands(cursors[run], int32(firstBand), spans[index])
		}
	})
	total := a.starts[firstBand]
	for band := range endBand - firstBand {
		for _, counts := range cursors {
			counts[band], total = total, total+counts[band]
		}
		a.starts[firstBand+band+1] = total
	}
	runs.For(func(_, run, lo, hi int) {
		for index := lo; index < hi && ctx.Err() == nil; index++ {
			if a.values == nil {
				a.scatterPattern(cursors[run], int32(firstBand), spans[index])
			} else {
				a.scatterValues(cursors[run], int32(firstBand), spans[index])
			}
		}
	})
}

func (a *assembly) countBands(counts []int, firstBand int32, s span) {
	shift, columns := a.rowBits&31, s.Cols[:len(s.Rows)]
	for index, i := range s.Rows {
		counts[i>>shift-firstBand]++
		if s.isMirrored && i != columns[index] {
			counts[columns[index]>>shift-firstBand]++
		}
	}
}

func (a *assembly) scatterPattern(cursors []int, firstBand int32, s span) {
	keys, shift, colBits := a.keys, a.rowBits&31, a.colBits&31
	rowMask, columns := int32(1)<<shift-1, s.Cols[:len(s.Rows)]
	for index, i := range s.Rows {
		j := columns[index]
		cursor := &cursors[i>>shift-firstBand]
		keys[*cursor] = i&rowMask<<colBits | j
		*cursor++
		if s.isMirrored && i != j {
			cursor = &cursors[j>>shift-firstBand]
			keys[*cursor] = j&rowMask<<colBits | i
			*cursor++
		}
	}
}

func (a *assembly) scatterValues(cursors []int, firstBand int32, s span) {
	keys, values, shift, colBits := a.keys, a.values, a.rowBits&31, a.colBits&31
	rowMask := int32(1)<<shift - 1
	for index, i := range s.Rows {
		j, value := s.Cols[index], s.Value(index)
		cursor := &cursors[i>>shift-firstBand]
		keys[*cursor], values[*cursor] = i&rowMask<<colBits|j, value
		*cursor++
		if s.isMirrored && i != j {
			cursor = &cursors[j>>shift-firstBand]
			keys[*cursor], values[*cursor] = j&rowMask<<colBits|i, value
			*cursor++
		}
	}
}
