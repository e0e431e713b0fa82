// Package amg has the algebraic multigrid solver, the published bootstrap, and the
// eigensolvers that it preconditions.
package amg

import (
	"context"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/sliced"
	"github.com/smoothcut/smoothcut/solve"
)

const (
	// directSize is the number of rows up to which a level is inverted.
	directSize = 128
	// stalledLevel is the share of its rows that a level may keep and still be
	// worth its cost.
	stalledLevel = 0.8
	// revisitDecay is how fast the work on the levels must fall, from one to the
	// next, for a W- or K-cycle to visit a level twice and stay of linear cost.
	revisitDecay = 0.75
	// A level is light if its rows are longer than denseRow and it keeps over the
	// share keptEntries of the entries above. No mesh does both.
	denseRow, keptEntries = 24, 0.4
	// A row of up to thinRow entries that is still there thinDepth levels further
	// down belongs to a long chain or a mesh, which needs the sweeps.
	thinRow, thinDepth = 6, 2
)

// system is a matrix as the cycles work on it: numbered by colour, and scaled to
// a unit diagonal, so that it is I + couplings.
type system struct {
	*sliced.Layout
	couplings *sliced.Matrix
	scale     []float64 // by the matrix's own numbering
	nonzeros  int
}

func newSystem(a symmetric) *system {
	s := &system{Layout: sliced.NewLayout(a.entries), scale: memory.Make[float64](a.size()), nonzeros: a.entries.Nonzeros()}
	if a.extra != nil {
		s.nonzeros += a.size()
	}
	s.Each(func(i, _ int) { s.scale[i] = a.scale(i) })
	s.couplings = s.Scaled(a.entries, a.sign, s.scale, nil)
	return s
}

// level is one level of a hierarchy. The coarsest has no transfers, and has an
// inverse unless coarsening stalled.
type level struct {
	*system
	restrict, prolong, inverse *sliced.Matrix
	// revisit tells W- and K-cycles to come here twice from the level above.
	revisit bool
	// light replaces the sweeps by adding the Jacobi correction to that of the
	// levels below, which takes no product with the level's matrix.
	light bool
}

// Hierarchy is a sequence of ever coarser matrices, made by matching rows along
// which one smooth vector varies little.
type Hierarchy struct{ levels []level }

// newHierarchy coarsens a, whose system is fine, along the smooth vector w. A nil
// w is constant.
func newHierarchy(ctx context.Context, a symmetric, fine *system, w []float64, published bool) (*Hierarchy, error) {
	h := &Hierarchy{levels: []level{{system: fine}}}
	if w != nil {
		a = a.alongside(w)
	}
	c, visits, budget := coarsener{published: published}, 1.0, float64(fine.nonzeros)
	var links []link
	stalled := false
	// The published bootstrap learns nothing from a matrix that is solved exactly.
	for a.size() > directSize || (published && len(h.levels) == 1) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		aggregates, coarse, err := c.coarsen(ctx, a)
		if err != nil {
			return nil, err
		}
		if coarse.indefiniteRow() >= 0 {
			return nil, fmt.Errorf("%w: xᵀAx is negative for a vector of coarse level %d", solve.ErrIndefinite, len(h.levels))
		}
		if stalled = float64(coarse.size()) > stalledLevel*float64(a.size()); stalled {
			break
		}
		next := level{system: newSystem(coarse), light: !published && expands(a, coarse)}
		if budget *= revisitDecay; 2*visits*float64(next.nonzeros) <= budget {
			next.revisit, visits = true, 2*visits
		}
		links = append(links, link{a.diagonal, w, aggregates, hasThinRow(coarse)})
		h.levels, a, w = append(h.levels, next), coarse, nil
	}
	for depth, down := range links {
		l := &h.levels[depth]
		l.light = l.light && !links[min(depth+thinDepth, len(links))-1].thin
		l.connect(down, h.levels[depth+1].system)
	}
	last := &h.levels[len(links)]
	if last.light = false; stalled {
		return h, nil
	}
	return h, last.invert(a)
}

// link is what the transfers from a level to the next are made of.
type link struct {
	diagonal, w []float64
	aggregates  graph.Partition
	thin        bool // whether the next level has a thin row
}

func hasThinRow(a symmetric) bool {
	for i := range a.size() {
		if length := a.entries.RowLength(i); length > 0 && length <= thinRow {
			return true
		}
	}
	return false
}

// expands reports whether coarsening has merged rows but few entries, as in the
// core of a social network. Sweeps there cost almost as much as on the level
// above, and do little that Jacobi does not.
func expands(a, coarse symmetric) bool {
	entries := coarse.entries.Nonzeros()
	return entries > denseRow*coarse.size() && float64(entries) > keptEntries*float64(a.entries.Nonzeros())
}

// connect builds the transfers to the coarse system. Between sweeps they leave
// out the last colour: a forward sweep ends with no residual there, and a
// backward sweep starts by overwriting it.
func (l *level) connect(down link, coarse *system) {
	w, aggregates := down.w, down.aggregates
	last := int32(l.Start(len(l.Ends) - 1))
	if l.light {
		last = int32(l.Size())
	}
	entry := func(i, c int32) float64 {
		v := math.Sqrt(max(down.diagonal[i], 0)) * coarse.scale[c]
		if w != nil {
			return math.Copysign(v, w[i])
		}
		return v
	}
	parallel.Do(func() {
		members := aggregates.Groups()
		l.restrict = coarse.Rows(l.Size(), func(c int) int { return len(members.Of(c)) }, func(c int, row *sliced.Row) {
			for _, i := range members.Of(c) {
				if l.Place[i] < last {
					row.Add(l.Place[i], entry(i, int32(c)))
				}
			}
		})
	}, func() {
		l.prolong = l.Rows(coarse.Size(), func(i int) int {
			if l.Place[i] < last {
				return 1
			}
			return 0
		}, func(i int, row *sliced.Row) {
			c := aggregates.Labels[i]
			row.Add(coarse.Place[c], entry(int32(i), c))
		})
	})
}

// invert computes the level's inverse by Gauss-Jordan elimination. A row whose
// pivot vanishes is grounded, which solves a consistent singular system.
func (l *level) invert(a symmetric) error {
	n := a.size()
	rows, mass := make([][]float64, n), make([]float64, n)
	for i := range rows {
		rows[i] = make([]float64, n)
		columns, values := a.entries.Row(i)
		for at, j := range columns {
			rows[i][j] = a.sign * a.scale(i) * values[at] * a.scale(int(j))
		}
		rows[i][i], mass[i] = 1, a.mass[i]*a.scale(i)*a.scale(i)
	}
	for k, pivotRow := range rows {
		pivot, reciprocal := pivotRow[k], 0.0
		if pivot < -negative*mass[k] {
			return fmt.Errorf("%w: its coarsest level has a negative pivot", solve.ErrIndefinite)
		}
		if pivot > float64(n)*cancelled*mass[k] {
			reciprocal = 1 / pivot
		}
		pivotRow[k] = 1
		floats.Scale(reciprocal, pivotRow)
		for i, row := range rows {
			if factor := row[k]; i != k && factor != 0 {
				row[k] = 0
				floats.AddScaled(row, -factor, pivotRow)
				mass[i] += pivotRow[i] * pivotRow[i] * mass[k]
			}
		}
	}
	l.inverse = l.Rows(l.Size(), func(int) int { return n }, func(i int, row *sliced.Row) {
		for j, v := range rows[i] {
			row.Add(l.Place[j], v)
		}
	})
	return nil
}

// LevelSize is the size of one level's matrix.
type LevelSize struct {
	Rows     int `json:"rows"`
	Nonzeros int `json:"nonzeros"`
}

// Levels returns the sizes of the levels, the finest first.
func (h *Hierarchy) Levels() []LevelSize {
	sizes := make([]LevelSize, len(h.levels))
	for at, l := range h.levels {
		sizes[at] = LevelSize{len(l.Place), l.nonzeros}
	}
	return sizes
}

// OperatorComplexity returns the nonzeros of all levels over those of the finest.
func (h *Hierarchy) OperatorComplexity() float64 {
	if len(h.levels) == 0 {
		return math.NaN()
	}
	total := 0
	for _, l := range h.levels {
		total += l.nonzeros
	}
	return float64(max(total, 1)) / float64(max(h.levels[0].nonzeros, 1))
}

// String returns a table of the levels, and the operator complexity.
func (h *Hierarchy) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%5s %11s %12s\n", "level", "rows", "nonzeros")
	for at, size := range h.Levels() {
		fmt.Fprintf(&text, "%5d %11d %12d\n", at, size.Rows, size.Nonzeros)
	}
	fmt.Fprintf(&text, "operator complexity %.2f", h.OperatorComplexity())
	return text.String()
}
