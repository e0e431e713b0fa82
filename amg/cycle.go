package amg

import (
	"slices"

	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/sliced"
)

// Cycle names the way in which a hierarchy's levels are visited.
type Cycle int

const (
	// KCycle solves each coarse level by two steps of flexible CG, which keeps
	// the convergence of aggregation independent of the number of levels.
	KCycle Cycle = iota
	// VCycle visits each level once.
	VCycle
	// WCycle visits each coarse level twice.
	WCycle
)

var cycleNames = enum.Names[Cycle]{KCycle: "k", VCycle: "v", WCycle: "w"}

func (c Cycle) String() string { return cycleNames.Name(c) }

// MarshalText returns the cycle's name.
func (c Cycle) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText sets the cycle from its name.
func (c *Cycle) UnmarshalText(text []byte) error { return cycleNames.Parse(c, text) }

const (
	// parallelDirections is the share of its energy that the second direction of a
	// K-cycle must add to the first, lest rounding decide its weight.
	parallelDirections = 1e-10
	// solvedAlready is the share of the error's energy under which the first leaves
	// only rounding noise. On a singular level a second would blow that up.
	solvedAlready = 1e-6
)

func times(factor float64, x []float64) sliced.Term { return sliced.Term{Factor: factor, Of: x} }

// mul sets dst = A·x.
func (s *system) mul(dst, x []float64) { s.couplings.Mul(dst, 1, x, times(1, x)) }

// relax solves the rows of one colour for x.
func (s *system) relax(color int, x, b []float64) {
	s.couplings.MulBands(color, color+1, x, -1, x, times(1, b))
}

// forward is a Gauss-Seidel sweep, from x or from zero.
func (s *system) forward(x, b []float64, fromZero bool) {
	first := 0
	if fromZero {
		end := s.Ends[0] * (len(x) / s.Size())
		panel.Copy(x[:end], b)
		if first = 1; len(s.Ends) > 2 { // The second colour sees only the first unless there are more.
			panel.Clear(x[end:])
		}
	}
	for color := first; color < len(s.Ends); color++ {
		s.relax(color, x, b)
	}
}

// backward is the sweep's transpose.
func (s *system) backward(x, b []float64) {
	for color := range slices.Backward(s.Ends) {
		s.relax(color, x, b)
	}
}

// cycler runs cycles on single vectors or on panels. Hierarchies share its
// scratch space.
type cycler struct {
	kind    Cycle
	width   int
	scratch [][scratchVectors][]float64
}

// The scratch vectors of each level.
const (
	residual = iota
	rightSide
	solution
	product
	secondSolution
	scratchVectors
)

func (c *cycler) vector(s *system, depth, which int) []float64 {
	for len(c.scratch) <= depth {
		c.scratch = append(c.scratch, [scratchVectors][]float64{})
	}
	v := &c.scratch[depth][which]
	*v = memory.Resize(*v, s.Size()*c.width)
	return *v
}

// coarseVectors returns the right-hand side and the solution of the level below.
func (c *cycler) coarseVectors(h *Hierarchy, depth int) (b, x []float64) {
	coarse := h.levels[depth+1].system
	return c.vector(coarse, depth+1, rightSide), c.vector(coarse, depth+1, solution)
}

// cycle improves x, or computes it from zero, as a solution of A x = b on one level.
// A light level always starts from zero.
func (c *cycler) cycle(h *Hierarchy, depth int, x, b []float64, fromZero bool) {
	l := &h.levels[depth]
	if l.inverse != nil {
		l.inverse.Mul(x, 1, b, times(0, b))
		return
	}
	if l.light {
		coarseB, coarseX := c.coarseVectors(h, depth)
		l.restrict.Mul(coarseB, 1, b)
		c.cycle(h, depth+1, coarseX, coarseB, true)
		l.prolong.Mul(x, 1, coarseX, times(1, b))
		return
	}
	l.forward(x, b, fromZero)
	if l.restrict != nil {
		coarseB, coarseX := c.coarseVectors(h, depth)
		l.restrictResidual(coarseB, x, b, c.vector(l.system, depth, residual))
		c.correct(h, depth+1, coarseX, coarseB)
		l.addCorrection(x, 1, coarseX)
	}
	l.backward(x, b)
}

// restrictResidual sets dst to the coarse residual of x, after a forward sweep.
func (l *level) restrictResidual(dst, x, b, scratch []float64) {
	l.couplings.MulBands(0, len(l.Ends)-1, scratch, -1, x, times(1, b), times(-1, x))
	l.restrict.Mul(dst, 1, scratch)
}

// addCorrection adds a multiple of a coarse solution to x, before a backward sweep.
func (l *level) addCorrection(x []float64, factor float64, coarse []float64) {
	l.prolong.MulBands(0, len(l.Ends)-1, x, factor, coarse, times(1, x))
}

// correct solves a coarse level as the kind of cycle says. It may overwrite b.
func (c *cycler) correct(h *Hierarchy, depth int, x, b []float64) {
	c.cycle(h, depth, x, b, true)
	switch l := &h.levels[depth]; {
	case l.inverse != nil:
	case c.kind == KCycle || l.light: // A sum of corrections overshoots unless it is scaled.
		c.accelerate(h, depth, x, b)
	case c.kind == WCycle && l.revisit:
		c.cycle(h, depth, x, b, false)
	}
}

// accelerate takes the cycle's result x as the first direction of flexible CG,
// and goes on for a second step where the level is cheap enough.
func (c *cycler) accelerate(h *Hierarchy, depth int, x, b []float64) {
	l := &h.levels[depth]
	ax := c.vector(l.system, depth, product)
	l.mul(ax, x)
	energy, step := panel.Dots(x, ax, c.width), panel.Dots(x, b, c.width)
	var back, secondStep panel.Scalars
	for lane := range step {
		step[lane] = ratio(step[lane], energy[lane])
		back[lane] = -step[lane]
	}
	if !l.revisit {
		panel.Combine(x, step, x, secondStep, x)
		return
	}
	panel.Combine(b, panel.All(1), b, back, ax)
	y := c.vector(l.system, depth, secondSolution)
	c.cycle(h, depth, y, b, true)
	overlap, descent := panel.Dots(y, ax, c.width), panel.Dots(y, b, c.width)
	l.mul(ax, y)
	for lane, whole := range panel.Dots(y, ax, c.width) {
		along := ratio(overlap[lane], energy[lane])
		added, removed := whole-along*overlap[lane], step[lane]*step[lane]*energy[lane]
		if added > parallelDirections*whole && descent[lane] > solvedAlready*removed {
			secondStep[lane] = ratio(descent[lane], added)
			step[lane] -= along * secondStep[lane]
		}
	}
	panel.Combine(x, step, x, secondStep, y)
}

// ratio divides by an energy, and gives 0 for a direction that has none.
func ratio(value, energy float64) float64 {
	if energy > 0 {
		return value / energy
	}
	return 0
}
