package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/detect/precond"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

// precondKind is a value of --precond.
type precondKind int

const (
	autoPrecond precondKind = iota
	amgPrecond
	v0Precond
	v1Precond
	zsPrecond
	jacobiPrecond
	noPrecond
	luPrecond
)

var (
	precondNames = enum.Names[precondKind]{autoPrecond: "auto", amgPrecond: "amg", v0Precond: "v0", v1Precond: "v1",
		zsPrecond: "zs", jacobiPrecond: "jacobi", noPrecond: "none", luPrecond: "lu"}
	blockMethods = map[precondKind]precond.Method{v0Precond: precond.V0, v1Precond: precond.V1, zsPrecond: precond.ZS}
	// precondFlags lists who reads each flag. With auto, the flag picks the first of them.
	precondFlags = []struct {
		names []string
		kinds []precondKind
	}{
		{[]string{"stages", "rho", "cycle", "composition"}, []precondKind{amgPrecond}},
		{[]string{"embedding"}, []precondKind{v1Precond, v0Precond}},
		{[]string{"blocks"}, []precondKind{zsPrecond, v1Precond}},
	}
)

func (k precondKind) String() string { return precondNames.Name(k) }

func (k *precondKind) UnmarshalText(text []byte) error { return precondNames.Parse(k, text) }

// preconditioning holds the flags that describe a preconditioner.
type preconditioning struct {
	kind   precondKind
	amg    amg.SolverOptions
	blocks precond.Options
}

func (p *preconditioning) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	choiceFlag(cmd, &p.kind, "precond", "the preconditioner's `NAME`", precondNames.Values())
	flags.Var(atLeast(&p.amg.Stages, 1), "stages", "amg: run `N` bootstrap stages, and measure ρ after each (default: one, unmeasured)")
	flags.Var(positive(&p.amg.Rho), "rho", "amg: add stages until the convergence factor is at most `R`")
	choiceFlag(cmd, &p.amg.Cycle, "cycle", "amg: the `KIND` of cycle", []amg.Cycle{amg.KCycle, amg.VCycle, amg.WCycle})
	choiceFlag(cmd, &p.amg.Composition, "composition", "amg: `HOW` the stages combine", []amg.Composition{amg.Symmetrized, amg.Multiplicative, amg.Additive})
	flags.Var(atLeast(&p.blocks.Blocks, 1), "blocks", "v1 and zs: make at most `N` blocks (default 8)")
	choiceFlag(cmd, &p.blocks.Embedding, "embedding", "v0 and v1: the `METHOD` that gives the vectors", embed.Methods())
}

// checkFlags refuses a flag that the preconditioner would ignore.
func (p *preconditioning) checkFlags(cmd *cobra.Command) error {
	if p.amg.Stages > amg.MaxStages {
		return usagef("--stages is at most %d", amg.MaxStages)
	}
	for _, group := range precondFlags {
		at := slices.IndexFunc(group.names, cmd.Flags().Changed)
		switch {
		case at < 0:
		case p.kind == autoPrecond:
			p.kind = group.kinds[0]
		case !slices.Contains(group.kinds, p.kind):
			return usagef("--%s has no meaning for --precond %v", group.names[at], p.kind)
		}
	}
	return nil
}

// solveMethod is a preconditioner with the iteration that suits it.
type solveMethod struct {
	kind           precondKind
	preconditioner solve.Preconditioner
	usesCG         bool
	// matrix is the system's own, or its negation if CG needs that to be positive definite.
	matrix *sparse.Matrix
}

func (m solveMethod) getIterationName() string {
	if m.usesCG {
		return "CG"
	}
	return "GMRES"
}

// buildMethod sets up a preconditioner of any kind but autoPrecond.
func (p *preconditioning) buildMethod(ctx context.Context, kind precondKind, a *sparse.Matrix, seed uint64, maxLUEntries int) (m solveMethod, err error) {
	m = solveMethod{kind: kind, matrix: a}
	p.amg.Seed, p.blocks.Seed = seed, seed
	switch kind {
	case noPrecond:
		m.usesCG = a.IsSymmetric()
	case jacobiPrecond:
		m.usesCG = a.IsSymmetric()
		m.preconditioner, err = solve.NewJacobi(a)
	case amgPrecond:
		m.usesCG, m.matrix = true, negateIfNegative(a)
		m.preconditioner, err = amg.NewSolver(ctx, m.matrix, p.amg)
	case luPrecond:
		factorized := solve.GroundLaplacian(a)
		if m.usesCG = factorized != a; m.usesCG {
			m.matrix = negateIfNegative(a)
			factorized = solve.GroundLaplacian(m.matrix)
		}
		m.preconditioner, err = solve.NewScaledLU(ctx, factorized, maxLUEntries)
	default:
		p.blocks.Method = blockMethods[kind]
		m.preconditioner, err = precond.New(ctx, a, p.blocks)
	}
	return m, err
}

// negateIfNegative returns −a if the diagonal is negative in every non-empty row, and otherwise a.
func negateIfNegative(a *sparse.Matrix) *sparse.Matrix {
	rowCount, _ := a.Dims()
	for i := range rowCount {
		if a.RowLength(i) > 0 && a.At(i, i) >= 0 {
			return a
		}
	}
	return a.Map(func(_, _ int, value float64) float64 { return -value })
}

func (a *app) printPreconditioner(m solve.Preconditioner) {
	switch m := m.(type) {
	case *amg.Solver:
		if m.Rho == nil {
			a.summary("%v", m.Hierarchies[0])
		}
		for stage, rho := range m.Rho {
			h := m.Hierarchies[stage]
			a.summary("stage %d: %s, operator complexity %.2f, ρ %.3g", stage+1, counted(len(h.Levels()), "level", "levels"), h.OperatorComplexity(), rho)
			a.detail("%v", h)
		}
	case *precond.Preconditioner:
		a.summary("%s, the largest of %s", counted(m.Blocks.K, "block", "blocks"), counted(slices.Max(m.Blocks.Sizes()), "row", "rows"))
	case *solve.BlockJacobi:
		a.summary("LU factors of %s", counted(m.Nonzeros(), "entry", "entries"))
	}
}

func (s *solveSummary) setMethod(method solveMethod) {
	s.Method, s.Precond = method.getIterationName(), method.kind.String()
	switch m := method.preconditioner.(type) {
	case *amg.Solver:
		s.Levels, s.OperatorComplexity, s.Rho = m.Hierarchies[0].Levels(), m.Hierarchies[0].OperatorComplexity(), m.Rho
	case *precond.Preconditioner:
		s.Blocks = m.Blocks.K
	}
}
