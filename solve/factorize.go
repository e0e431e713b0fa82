package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

// MaxFill is the most entries (4 GiB) that the factors of an LU, or those of all
// blocks of a BlockJacobi together, may have.
const MaxFill = 1 << 29

// ErrFillLimit marks a factorization that was refused for its size.
var ErrFillLimit = errors.New("too much fill")

const (
	// pivotThreshold is how much smaller than the largest candidate the diagonal
	// entry may be and still be the pivot, which keeps the order's low fill.
	pivotThreshold = 0.01
	// singularPivot is the size of a pivot, against the largest entry of its
	// column, at which it is only rounding error.
	singularPivot = 1e-13
	// bytesPerEntry is the size of a float64.
	bytesPerEntry = 8
	// maxWidth bounds a supernode, so that it stays in the cache.
	maxWidth = 64
)

// NewLU factorizes a square matrix, column by column with threshold pivoting
// (Gilbert and Peierls, with supernodes and symmetric pruning). It does best on a
// well-scaled matrix with a strong diagonal. A singular matrix gives an error
// that wraps a [*SingularError].
func NewLU(ctx context.Context, a *sparse.Matrix) (*LU, error) {
	plan, err := planLU(ctx, a)
	if err != nil {
		return nil, err
	}
	if err := checkFill(2*plan.fill, MaxFill); err != nil {
		return nil, err
	}
	f, err := plan.factorize(ctx, MaxFill)
	if err != nil {
		return nil, fmt.Errorf("the matrix's LU: %w", err)
	}
	return f, nil
}

func checkFill(entries, maxEntries int) error {
	if entries > maxEntries {
		return fmt.Errorf("%w: the LU factors would have about %d entries, and the limit is %d", ErrFillLimit, entries, maxEntries)
	}
	return memory.Check("the LU factorization", bytesPerEntry*float64(entries))
}

// luPlan is what is known of a factorization from the pattern alone.
type luPlan struct {
	byColumn *sparse.Matrix
	order    []int32
	fill     int // of one factor
}

func planLU(ctx context.Context, a *sparse.Matrix) (plan luPlan, err error) {
	if err := cmp.Or(a.CheckSquare(), a.CheckFinite()); err != nil {
		return plan, err
	}
	plan.byColumn = a.Transpose()
	plan.order, plan.fill, err = minimumDegree(ctx, a, plan.byColumn)
	return plan, err
}

// elimination is an LU in the making.
type elimination struct {
	*LU
	stepOf      []int32 // at which each row became a pivot
	supernodeOf []int32 // of each step
	// reach has, for each supernode, the rows that a search must follow from it;
	// nil stands for all below its pivots.
	reach [][]int32
	arena []float64 // room for the values of supernodes to come

	// The column at hand, its rows that are no pivots yet, and the supernodes
	// that update it, each from the step in entry on.
	column     []float64
	candidates []int32
	updaters   []int32
	entry      []int32
	visited    []int32 // the last step that met each row
}

// factorize gives up if pivoting drives the fill past limit.
func (p luPlan) factorize(ctx context.Context, limit int) (*LU, error) {
	n := len(p.order)
	nones := func() []int32 { return slices.Repeat([]int32{none}, n) }
	e := &elimination{
		LU: &LU{
			colAt: p.order, rowAt: make([]int32, 0, n), segmentsOf: make([]int, 1, n+1), upper: memory.Make[float64](p.fill)[:0],
			byRow: make([]float64, n), byStep: make([]float64, n), dense: make([]float64, n),
		},
		stepOf: nones(), entry: nones(), visited: nones(), column: make([]float64, n),
	}
	lower := 0
	for step, j := range p.order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		rows, values := p.byColumn.Row(int(j))
		e.findPattern(int32(step), rows)
		largest := 0.0
		for at, i := range rows {
			e.column[i], largest = values[at], max(largest, math.Abs(values[at]))
		}
		for _, s := range e.updaters {
			e.supernodes[s].forward(e.column, int(e.entry[s])-e.supernodes[s].first, e.dense)
		}
		pivot := e.choosePivot(j, largest)
		if pivot == none {
			return nil, &SingularError{Column: int(j)}
		}
		e.store(step, pivot, p.fill/4)
		if lower += len(e.candidates); lower+len(e.upper) > limit {
			return nil, fmt.Errorf("%w: pivoting filled the factors past the limit of %d entries", ErrFillLimit, limit)
		}
		if err := checkFill(lower+len(e.upper), MaxFill); err != nil {
			return nil, err
		}
	}
	return e.LU, nil
}

// findPattern finds the candidates and updaters of a column with the given rows.
func (e *elimination) findPattern(step int32, rows []int32) {
	e.candidates, e.updaters = e.candidates[:0], e.updaters[:0]
	for next := 0; ; next++ {
		for _, i := range rows {
			if e.visited[i] == step {
				continue
			}
			e.visited[i] = step
			if at := e.stepOf[i]; at == none {
				e.candidates = append(e.candidates, i)
			} else if s := e.supernodeOf[at]; e.entry[s] == none {
				e.entry[s], e.updaters = at, append(e.updaters, s)
			} else {
				e.entry[s] = min(e.entry[s], at)
			}
		}
		if next == len(e.updaters) {
			break
		}
		s := e.updaters[next]
		if rows = e.reach[s]; rows == nil {
			rows = e.supernodes[s].rows[e.supernodes[s].width:]
		}
	}
	slices.Sort(e.updaters)
}

// choosePivot returns the pivot row, or none. The scale is the size of the
// column before elimination.
func (e *elimination) choosePivot(diagonal int32, scale float64) int32 {
	pivot, largest := int32(none), singularPivot*scale
	for _, i := range e.candidates {
		if size := math.Abs(e.column[i]); size > largest {
			pivot, largest = i, size
		}
	}
	if pivot != none && e.stepOf[diagonal] == none && math.Abs(e.column[diagonal]) >= pivotThreshold*largest {
		return diagonal
	}
	return pivot
}

// store moves the column into the factors: into the last supernode if it has
// that one's pattern, and otherwise into a new one.
func (e *elimination) store(step int, pivot int32, arenaSize int) {
	last := len(e.supernodes) - 1
	if last >= 0 && e.entry[last] != none && e.supernodes[last].width < maxWidth &&
		len(e.candidates) == len(e.supernodes[last].rows)-e.supernodes[last].width {
		e.entry[last], e.updaters = none, e.updaters[:len(e.updaters)-1]
	} else {
		height := len(e.candidates)
		if room := height * min(height, maxWidth); len(e.arena) < room {
			e.arena = memory.Make[float64](max(room, arenaSize))
		}
		e.supernodes = append(e.supernodes, supernode{first: step, rows: slices.Clone(e.candidates), values: e.arena[:0]})
		e.reach = append(e.reach, nil)
		last++
	}
	e.stepOf[pivot], e.rowAt, e.supernodeOf = int32(step), append(e.rowAt, pivot), append(e.supernodeOf, int32(last))
	e.supernodes[last].extend(e.column, pivot)
	e.arena = e.arena[len(e.supernodes[last].rows):]

	for _, s := range e.updaters {
		run := segment{e.entry[s], int32(e.supernodes[s].first + e.supernodes[s].width)}
		for _, i := range e.rowAt[run.start:run.end] {
			e.upper, e.column[i] = append(e.upper, e.column[i]), 0
		}
		if count := len(e.segments); count > e.segmentsOf[step] && e.segments[count-1].end == run.start {
			e.segments[count-1].end = run.end
		} else {
			e.segments = append(e.segments, run)
		}
		e.entry[s] = none
		e.prune(s, pivot)
	}
	e.segmentsOf = append(e.segmentsOf, len(e.segments))
}

// extend moves the supernode's rows of x into a new column with the given pivot.
func (s *supernode) extend(x []float64, pivot int32) {
	height, j := len(s.rows), s.width
	at := j + slices.Index(s.rows[j:], pivot)
	s.rows[j], s.rows[at] = s.rows[at], s.rows[j]
	for column := range slices.Chunk(s.values, height) {
		column[j], column[at] = column[at], column[j]
	}
	divisor := x[pivot]
	for at, i := range s.rows {
		if at > j {
			x[i] /= divisor
		}
		s.values, x[i] = append(s.values, x[i]), 0
	}
	s.width++
}

// prune shortens later searches. If an updater has the new pivot among its rows,
// all its rows that are no pivots yet can be reached through the new column.
func (e *elimination) prune(s, pivot int32) {
	below := e.supernodes[s].rows[e.supernodes[s].width:]
	if e.reach[s] != nil || !slices.Contains(below, pivot) {
		return
	}
	for _, i := range below {
		if e.stepOf[i] != none {
			e.reach[s] = append(e.reach[s], i)
		}
	}
}
