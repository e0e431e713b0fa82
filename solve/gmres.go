package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// A restart throws the Krylov space away, and with it convergence on hard
	// systems. So by default the basis may fill restartBudget numbers (1 GiB),
	// within these bounds on its length.
	minRestart, maxRestart = 400, 2000
	restartBudget          = 1 << 27
	// minCycleGain is the fraction of the residual that a cycle must remove for
	// another to be worth running.
	minCycleGain = 1e-2
	// A preconditioner that converges within maxDirectIterations is nearly exact, and
	// further passes cost little.
	maxDirectIterations = 10
	// breakdown is the relative size at which a new direction is only rounding.
	breakdown = 1e-15
)

// GMRES solves A x = b for any square matrix, from x = 0. It preconditions on the
// right, and minimizes the residual of the equilibrated rows. The preconditioner
// must be a fixed linear map.
func GMRES(ctx context.Context, a *sparse.Matrix, b []float64, m Preconditioner, s Settings) (*Result, error) {
	r, err := newRefinement(a, b, m, s)
	if err != nil {
		return nil, err
	}
	if r.rhsNorm == 0 {
		return r.result, nil
	}
	if err := r.equilibrate(ctx); err != nil {
		return nil, err
	}
	n := len(b)
	if r.Restart == 0 {
		r.Restart = min(max(restartBudget/n, minRestart), maxRestart)
	}
	k := &krylov{outer: r, m: m, basis: basis{n: n}}
	for _, v := range []*[]float64{&k.rowScales, &k.unscaled, &k.preconditioned, &k.residual} {
		*v = memory.Make[float64](n)
	}
	reduction := max(r.Tol, minReduction)
	if r.boundsForwardError() {
		reduction = minReduction
	}
	copy(r.residual, b)
	stop, err := r.runCorrectionPass(ctx, k.runPass, r.result.X, reduction)
	if err == nil {
		err = r.refine(ctx, k.runPass, stop)
	}
	if err == nil && r.boundsForwardError() && r.result.Stop == Converged && r.result.Iterations <= maxDirectIterations {
		err = r.refineInExtendedPrecision(ctx, k.runPass)
	}
	if err != nil {
		return nil, err
	}
	return r.result, nil
}

// krylov is the state of GMRES on the system whose rows are divided by rowScales.
type krylov struct {
	outer                                         *refinement
	m                                             Preconditioner
	basis                                         basis
	rowScales, unscaled, preconditioned, residual []float64
}

// runPass is a passFunc. It restarts for as long as the cycles make progress.
func (k *krylov) runPass(ctx context.Context, correction, r, rowScales []float64, reduction float64) (Stop, error) {
	for i := range k.rowScales {
		if k.rowScales[i] = 1; rowScales != nil && rowScales[i] >= minNormal {
			k.rowScales[i] = rowScales[i]
		}
	}
	clear(correction)
	initialNorm := floats.Norm(floats.DivTo(k.residual, r, k.rowScales), 2)
	goal, result := reduction*initialNorm, k.outer.result
	for previousNorm := initialNorm; ; {
		maxSteps := min(k.outer.Restart, k.outer.MaxIterations-result.Iterations, len(r))
		norms, err := k.runCycle(ctx, correction, maxSteps, goal)
		if err != nil {
			return Stagnated, err
		}
		for _, estimate := range norms {
			k.outer.recordIteration(estimate / initialNorm * result.Residual)
		}
		k.outer.a.MulVec(k.residual, correction)
		floats.SubTo(k.residual, r, k.residual)
		trueNorm := floats.Norm(floats.DivTo(k.residual, k.residual, k.rowScales), 2)
		switch {
		case trueNorm <= goal:
			return Converged, nil
		case result.Iterations >= k.outer.MaxIterations:
			return IterationLimit, nil
		case len(norms) > 0 && norms[len(norms)-1] <= goal:
			return Converged, nil // Rounding errors remain, which the next pass corrects.
		case !(trueNorm <= (1-minCycleGain)*previousNorm):
			return Stagnated, nil
		}
		previousNorm = trueNorm
	}
}

// runCycle adds to x the vector that minimizes the norm of residual, in a Krylov
// space that grows until that norm is at most goal. It returns the norm after each step.
func (k *krylov) runCycle(ctx context.Context, x []float64, maxSteps int, goal float64) (norms []float64, err error) {
	problem := leastSquares{rhs: []float64{floats.Norm(k.residual, 2)}}
	floats.ScaleTo(k.basis.vector(0), 1/problem.rhs[0], k.residual)
	for j := 0; j < maxSteps && problem.residual() > goal; j++ {
		if err := cmp.Or(ctx.Err(), memory.Check("the basis of GMRES", bytesPerEntry*float64(j+panelVectors)*float64(len(x)))); err != nil {
			return nil, err
		}
		next := k.basis.vector(j + 1)
		k.outer.a.MulVec(next, k.applyPreconditioner(k.basis.vector(j)))
		floats.Div(next, k.rowScales)
		isIndependent := problem.add(k.basis.orthonormalize(j + 1))
		norms = append(norms, problem.residual())
		if !isIndependent {
			break
		}
	}
	k.basis.combine(k.residual, problem.solve())
	addScaled(x, 1, k.applyPreconditioner(k.residual))
	return norms, nil
}

func (k *krylov) applyPreconditioner(scaled []float64) []float64 {
	if floats.MulTo(k.unscaled, scaled, k.rowScales); k.m == nil {
		return k.unscaled
	}
	k.m.Apply(k.preconditioned, k.unscaled)
	return k.preconditioned
}

// leastSquares keeps the Hessenberg matrix of GMRES triangular by Givens rotations.
type leastSquares struct {
	columns        [][]float64
	cosines, sines []float64
	rhs            []float64
}

func (p *leastSquares) residual() float64 { return math.Abs(p.rhs[len(p.rhs)-1]) }

// add takes over the next column. It reports false, and leaves the column out,
// if that depends on the others, as it may for a singular matrix.
func (p *leastSquares) add(h []float64) bool {
	j := len(p.columns)
	for i, c := range p.cosines {
		h[i], h[i+1] = c*h[i]+p.sines[i]*h[i+1], c*h[i+1]-p.sines[i]*h[i]
	}
	length := math.Hypot(h[j], h[j+1])
	if !(length > breakdown*floats.Norm(h, 2)) {
		return false
	}
	c, s := h[j]/length, h[j+1]/length
	h[j] = length
	p.columns, p.cosines, p.sines = append(p.columns, h), append(p.cosines, c), append(p.sines, s)
	p.rhs = append(p.rhs, -s*p.rhs[j])
	p.rhs[j] *= c
	return true
}

func (p *leastSquares) solve() []float64 {
	y := slices.Clone(p.rhs[:len(p.columns)])
	for j, column := range slices.Backward(p.columns) {
		y[j] /= column[j]
		floats.AddScaled(y[:j], -y[j], column[:j])
	}
	return y
}
