package sliced

import (
	"slices"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// sortWindow is how many rows are sorted by length at a time: enough to give
	// a slice rows of one length, few enough to keep neighbours close.
	sortWindow = 1 << 12
	// sortedLengths bounds the counting sort; longer rows are sorted by comparison.
	sortedLengths = 256
	// rowGrain is the chunk of a parallel loop that does little for each row.
	rowGrain = 1 << 13
)

// Layout renumbers the rows of a symmetric matrix by colour, such that no two
// rows of one colour are coupled: Gauss-Seidel may then relax them all at once.
// Each colour is padded to whole slices.
type Layout struct {
	// Place has the new number of each row.
	Place []int32
	// Order has the row at each place, and −1 for padding.
	Order []int32
	// Ends has the place where each colour ends.
	Ends []int
}

// NewLayout colours the pattern greedily.
func NewLayout(pattern *sparse.Matrix) *Layout {
	colors, counts := color(pattern)
	l := &Layout{Place: colors}
	cursors, size := make([]int, len(counts)), 0
	var windows [][2]int
	for c, count := range counts {
		cursors[c] = size
		for lo := 0; lo < count; lo += sortWindow {
			windows = append(windows, [2]int{size + lo, size + min(lo+sortWindow, count)})
		}
		size += Padded(count)
		l.Ends = append(l.Ends, size)
	}
	l.Order = memory.Make[int32](size)
	for i, c := range colors {
		l.Order[cursors[c]] = int32(i)
		cursors[c]++
	}
	for c, at := range cursors {
		for ; at < l.Ends[c]; at++ {
			l.Order[at] = -1
		}
	}
	parallel.For(len(windows), 1, func(_, w, _ int) {
		lo, hi := windows[w][0], windows[w][1]
		sortByLength(l.Order[lo:hi], pattern)
		for at := lo; at < hi; at++ {
			l.Place[l.Order[at]] = int32(at)
		}
	})
	return l
}

// color gives each row the first colour that no earlier neighbour has, and
// counts the rows of each colour.
func color(pattern *sparse.Matrix) (colors []int32, counts []int) {
	n, _ := pattern.Dims()
	colors = memory.Make[int32](n) // counts from 1 until the end, so that 0 means none yet
	takenFor := []int32{0, -1}
	for i := range int32(n) {
		neighbors, _ := pattern.Row(int(i))
		for _, j := range neighbors {
			takenFor[colors[j]] = i
		}
		c := 1
		for takenFor[c] == i {
			c++
		}
		if c > len(counts) {
			takenFor, counts = append(takenFor, -1), append(counts, 0)
		}
		colors[i] = int32(c)
		counts[c-1]++
	}
	for i := range colors {
		colors[i]--
	}
	return colors, counts
}

// sortByLength sorts a window of rows stably, the shortest first.
func sortByLength(rows []int32, pattern *sparse.Matrix) {
	var starts [sortedLengths + 2]int32
	var unsorted [sortWindow]int32
	for _, i := range rows {
		starts[min(pattern.RowLength(int(i)), sortedLengths)+1]++
	}
	for length := range sortedLengths {
		starts[length+1] += starts[length]
	}
	long := rows[starts[sortedLengths]:]
	for _, i := range unsorted[:copy(unsorted[:], rows)] {
		cursor := &starts[min(pattern.RowLength(int(i)), sortedLengths)]
		rows[*cursor] = i
		*cursor++
	}
	slices.SortStableFunc(long, func(i, j int32) int { return pattern.RowLength(int(i)) - pattern.RowLength(int(j)) })
}

// Size returns the number of places.
func (l *Layout) Size() int { return len(l.Order) }

// Start returns the first place of a colour.
func (l *Layout) Start(color int) int {
	if color == 0 {
		return 0
	}
	return l.Ends[color-1]
}

// Rows builds a matrix with the layout's rows and a band for each colour. It
// calls length and fill with the rows' old numbers.
func (l *Layout) Rows(cols int, length func(i int) int, fill func(i int, row *Row)) *Matrix {
	lengths := memory.Make[int32](l.Size())
	l.Each(func(i, place int) { lengths[place] = int32(length(i)) })
	return Build(lengths, l.Ends, cols, func(place int, row *Row) { fill(int(l.Order[place]), row) })
}

// Each visits every row and its place, from several threads.
func (l *Layout) Each(visit func(i, place int)) {
	parallel.For(len(l.Place), rowGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			visit(i, int(l.Place[i]))
		}
	})
}

// Scaled returns the entries factor·sᵢ·aᵢⱼ·sⱼ for i ≠ j, with the given diagonal
// or none, in the layout's numbering.
func (l *Layout) Scaled(a *sparse.Matrix, factor float64, s, diagonal []float64) *Matrix {
	return l.Rows(l.Size(), func(i int) int { return a.RowLength(i) + 1 }, func(i int, row *Row) {
		columns, values := a.Row(i)
		own := factor * s[i]
		for at, j := range columns {
			if int(j) != i {
				row.Add(l.Place[j], own*values[at]*s[j])
			}
		}
		if diagonal != nil && diagonal[i] != 0 {
			row.Add(l.Place[i], diagonal[i])
		}
	})
}

// Diagonal returns the diagonal matrix with the given entries, in the layout's
// numbering. Its product may overwrite its argument.
func (l *Layout) Diagonal(entries []float64) *Matrix {
	return l.Rows(l.Size(), func(int) int { return 1 }, func(i int, row *Row) { row.Add(l.Place[i], entries[i]) })
}
