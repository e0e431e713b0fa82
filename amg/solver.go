package amg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/transformed"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

// MaxStages is the number of hierarchies at which a bootstrap gives up on its
// target. The work grows with their square.
const MaxStages = 40

// Composition names the way in which the cycles of several hierarchies combine.
type Composition int

const (
	// Symmetrized applies them in order and then back again, as CG wants it.
	Symmetrized Composition = iota
	// Multiplicative applies each to the error that the one before has left.
	Multiplicative
	// Additive takes the mean of their corrections.
	Additive
)

var compositionNames = enum.Names[Composition]{Symmetrized: "symmetrized", Multiplicative: "multiplicative", Additive: "additive"}

func (c Composition) String() string { return compositionNames.Name(c) }

// MarshalText returns the composition's name.
func (c Composition) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText sets the composition from its name.
func (c *Composition) UnmarshalText(text []byte) error { return compositionNames.Parse(c, text) }

// SolverOptions steer NewSolver. The zero value builds one hierarchy, for
// K-cycles.
type SolverOptions struct {
	Cycle       Cycle
	Composition Composition
	// Stages is the number of hierarchies, or with Rho the most of them. If it is
	// given, the convergence factor is measured after every stage.
	Stages int
	// Rho, if not 0, adds stages until the convergence factor is at most this.
	Rho float64
	// NearNullVector is a vector w with A·w ≈ 0, on which the first hierarchy is
	// built. If it is nil, one is computed: the constant vector where that fits.
	NearNullVector []float64
	Seed           uint64
}

// Solver is the bootstrap AMG of a symmetric positive semidefinite matrix: a
// composite of hierarchies, each built on an error that those before it reduce
// slowly. It is a [solve.Preconditioner], and serves one call at a time.
type Solver struct {
	// Hierarchies has one for each stage.
	Hierarchies []*Hierarchy
	// Rho has the composite's convergence factor after each stage, if measured.
	Rho []float64

	a           symmetric
	fine        *system
	composition Composition
	cycler      cycler
	scratch     [4][]float64
}

// NewSolver sets up the AMG of a.
func NewSolver(ctx context.Context, a *sparse.Matrix, opts SolverOptions) (*Solver, error) {
	switch {
	case !cycleNames.Has(opts.Cycle) || !compositionNames.Has(opts.Composition):
		return nil, errors.New("unknown cycle or composition")
	case opts.Stages < 0 || opts.Stages > MaxStages:
		return nil, fmt.Errorf("the stages must number from 1 to %d, not %d", MaxStages, opts.Stages)
	case !(opts.Rho >= 0 && opts.Rho < 1):
		return nil, fmt.Errorf("the convergence factor must lie between 0 and 1, not %g", opts.Rho)
	}
	checked, err := checkSemidefinite(a)
	if err != nil {
		return nil, err
	}
	w, err := selectNearNullVector(ctx, checked, opts.NearNullVector)
	if err != nil {
		return nil, err
	}
	s := newSolver(checked, opts.Cycle, opts.Composition)
	if opts.Stages == 0 && opts.Rho == 0 {
		return s, s.grow(ctx, w, false)
	}
	if opts.Stages == 0 {
		opts.Stages = MaxStages
	}
	return s, s.bootstrap(ctx, w, false, opts.Seed, func(_ []float64, rho float64) (bool, error) {
		return len(s.Hierarchies) < opts.Stages && rho > opts.Rho, nil
	})
}

func newSolver(a symmetric, kind Cycle, composition Composition) *Solver {
	return &Solver{a: a, fine: newSystem(a), composition: composition, cycler: cycler{kind: kind, width: 1}}
}

// checkSemidefinite makes the checks that need no iteration.
func checkSemidefinite(a *sparse.Matrix) (symmetric, error) {
	if err := cmp.Or(a.CheckSquare(), a.CheckFinite()); err != nil {
		return symmetric{}, err
	}
	n, _ := a.Dims()
	if n == 0 {
		return symmetric{}, errors.New("AMG needs a matrix with at least one row")
	}
	a, err := a.Symmetrize()
	if err != nil {
		return symmetric{}, fmt.Errorf("%w, as AMG needs it to be", solve.ErrUnsymmetric)
	}
	diagonal := memory.Make[float64](n)
	faults := parallel.Map(n, a.Grain(), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			diagonal[i] = a.At(i, i)
			if _, values := a.Row(i); !(diagonal[i] > 0) && slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
				return fmt.Errorf("%w: its diagonal entry in row %d is %g", solve.ErrIndefinite, i+1, diagonal[i])
			}
		}
		return nil
	})
	for _, err := range faults {
		if err != nil {
			return symmetric{}, err
		}
	}
	return symmetric{entries: a, sign: 1, diagonal: diagonal, mass: diagonal}, nil
}

// grow adds a hierarchy built on the smooth vector w.
func (s *Solver) grow(ctx context.Context, w []float64, published bool) error {
	h, err := newHierarchy(ctx, s.a, s.fine, w, published)
	if err == nil {
		s.Hierarchies = append(s.Hierarchies, h)
	}
	return err
}

func (s *Solver) vector(which int) []float64 {
	if s.scratch[which] == nil {
		s.scratch[which] = memory.Make[float64](s.fine.Size())
	}
	return s.scratch[which]
}

// improve applies the composite to A x = b, from x or from zero. It stops early
// if the context ends.
func (s *Solver) improve(ctx context.Context, x, b []float64, fromZero bool) {
	count := len(s.Hierarchies)
	if s.composition == Additive && count > 1 {
		sum, one := s.vector(0), s.vector(1)
		panel.Clear(sum)
		for _, h := range s.Hierarchies {
			panel.Copy(one, x)
			s.cycler.cycle(h, 0, one, b, fromZero)
			panel.Combine(sum, panel.All(1), sum, panel.All(1/float64(count)), one)
			if ctx.Err() != nil {
				break
			}
		}
		panel.Copy(x, sum)
		return
	}
	steps := count
	if s.composition == Symmetrized {
		steps = 2*count - 1 // A cycle is symmetric by itself, so the last runs once.
	}
	for step := 0; step < steps && ctx.Err() == nil; step++ {
		s.cycler.cycle(s.Hierarchies[min(step, 2*count-2-step)], 0, x, b, fromZero && step == 0)
	}
}

// isValid reports whether s has hierarchies, all of them from its own set-up.
func (s *Solver) isValid() bool {
	return len(s.Hierarchies) > 0 && !slices.ContainsFunc(s.Hierarchies, func(h *Hierarchy) bool {
		return h == nil || len(h.levels) == 0 || h.levels[0].system != s.fine
	})
}

// Size returns the number of rows.
func (s *Solver) Size() int { return s.a.size() }

// Apply sets dst to the composite's approximation of A⁻¹r.
func (s *Solver) Apply(dst, r []float64) {
	if !validate.CheckOperands(dst, s.Size(), r, s.Size()) {
		return
	}
	if !s.isValid() {
		validate.FillNaN(dst)
		return
	}
	b, x := s.vector(2), s.vector(3)
	s.fine.transformRHS(b, r)
	s.improve(context.Background(), x, b, true)
	s.fine.recoverSolution(dst, x)
}

// GetTransformedSystem is for [solve.CG], which iterates in the numbering and
// scaling of the finest level if a is the matrix of that level.
func (s *Solver) GetTransformedSystem(ctx context.Context, a *sparse.Matrix) *transformed.System {
	if a != s.a.entries || !s.isValid() {
		return nil
	}
	return &transformed.System{Size: s.fine.Size(), TransformRHS: s.fine.transformRHS, RecoverSolution: s.fine.recoverSolution, MulVec: s.fine.mul,
		Precondition: func(dst, r []float64) { s.improve(ctx, dst, r, true) }}
}

// transformRHS converts a right-hand side to the system's numbering and scaling.
func (s *system) transformRHS(dst, b []float64) {
	s.Each(func(i, place int) { dst[place] = s.scale[i] * b[i] })
}

// recoverSolution converts a solution to the original numbering and scaling.
func (s *system) recoverSolution(dst, x []float64) {
	s.Each(func(i, place int) { dst[i] = s.scale[i] * x[place] })
}
