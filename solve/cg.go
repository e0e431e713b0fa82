package solve

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/transformed"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// breakdownResidual is the relative residual below which pᵀAp ≤ 0 is attributed
	// to rounding and not to the matrix.
	breakdownResidual = 1e-10
	// maxForwardError bounds the estimate of ‖x − A⁻¹b‖∞/‖x‖∞. It is a tenth of the
	// intended error, since the estimate is no upper bound.
	maxForwardError = 1e-7
	// estimationWindow is the reduction of the residual over which the change of x
	// is measured for that estimate; single steps vary too much.
	estimationWindow = 100
	// targetMargin aims beyond the tolerance, since each measurement costs almost an iteration.
	targetMargin = 1.2
	// minFirstReduction is below minReduction, since a restart forfeits that estimate.
	minFirstReduction = 1e-14
	// On a singular matrix CG diverges once rounding errors in the null space dominate
	// the residual, and only a restart removes them. So a pass ends if the residual has
	// been below divergenceReduction and grows by divergenceFactor; and refinement of a
	// Laplacian, whose weighted norm amplifies those errors, runs in short passes.
	divergenceReduction, divergenceFactor, minSingularReduction = 1e-9, 10, 1e-4
	// maxBoundaryRowFraction exempts the rows next to a Dirichlet boundary in isDiffusionMatrix.
	maxBoundaryRowFraction = 0.1
)

// CG solves A x = b by flexible conjugate gradients, for a symmetric matrix that
// is positive definite, or semidefinite with b in its range. The preconditioner
// need not be linear, and may be that of another matrix of the same size. If A is
// a Laplacian, x is one of the solutions, which differ by a constant on each
// component; a b that allows none is an error.
func CG(ctx context.Context, a *sparse.Matrix, b []float64, m Preconditioner, s Settings) (*Result, error) {
	r, err := newRefinement(a, b, m, s)
	if err != nil {
		return nil, err
	}
	if r.rhsNorm == 0 {
		return r.result, nil
	}
	var c *conjugateGradients
	var trustsEstimate bool
	parallel.Do(func() { err = r.projectOntoRange(r.Tol * r.rhsNorm) }, func() {
		r.equilibrateSymmetric()
		c = newConjugateGradients(r, transformSystem(ctx, a, m))
		_, isMultigrid := m.(transformed.Provider)
		trustsEstimate = isMultigrid && isDiffusionMatrix(a)
	})
	if err != nil {
		return nil, err
	}
	isAccurate, stop, err := c.runFirstPass(ctx, trustsEstimate)
	if err == nil && !isAccurate {
		err = r.refine(ctx, c.runPass, stop)
	}
	if err != nil {
		return nil, err
	}
	return r.result, nil
}

// isDiffusionMatrix reports whether nearly every row has no positive off-diagonal
// entry, or sums to zero. Multigrid then reduces all components of the error at a
// similar rate. For another matrix, an isolated eigenvector with a tiny eigenvalue
// may keep its error without an effect on the residual or on the steps.
func isDiffusionMatrix(a *sparse.Matrix) bool {
	n, _ := a.Dims()
	otherRowCount := parallel.Sum(n, a.Grain(), func(lo, hi int) (count int) {
		for i := lo; i < hi; i++ {
			if _, values := a.Row(i); floats.Count(func(value float64) bool { return value > 0 }, values) > 1 && !hasZeroSum(values) {
				count++
			}
		}
		return count
	})
	return float64(otherRowCount) <= maxBoundaryRowFraction*float64(n)
}

func transformSystem(ctx context.Context, a *sparse.Matrix, m Preconditioner) *transformed.System {
	if provider, ok := m.(transformed.Provider); ok {
		if system := provider.GetTransformedSystem(ctx, a); system != nil {
			return system
		}
	}
	n, _ := a.Dims()
	system := &transformed.System{Size: n, TransformRHS: panel.Copy, RecoverSolution: panel.Copy, MulVec: a.MulVec, Precondition: panel.Copy}
	if m != nil {
		system.Precondition = m.Apply
	}
	return system
}

// conjugateGradients is the state of one pass: the solution x, its residual r, the
// preconditioned residual z, the direction p, and q = A p.
type conjugateGradients struct {
	*transformed.System
	outer         *refinement
	x, r, z, p, q []float64
	curvature     float64 // pᵀq
	// weights define the monitored norm of r, which is 1 at the start of the pass
	// and reduction now.
	weights                  []float64
	reduction, bestReduction float64
	// rhsScale is the divisor of the right-hand side that prevents overflow.
	rhsScale float64
	// initialResidual is the outer relative residual at the start of the pass.
	initialResidual float64
	weighted        parallel.Local[[vectorGrain]float64]
}

func newConjugateGradients(outer *refinement, system *transformed.System) *conjugateGradients {
	c := &conjugateGradients{System: system, outer: outer}
	c.weighted.New = func() *[vectorGrain]float64 { return new([vectorGrain]float64) }
	for _, v := range []*[]float64{&c.x, &c.r, &c.z, &c.p, &c.q, &c.weights} {
		*v = memory.Make[float64](system.Size)
	}
	return c
}

// runFirstPass iterates until result.X is accurate, or the residual has fallen by
// minFirstReduction. Only this pass can estimate the forward error: after a restart
// the residual falls at first without a change in the smooth part of x. Without
// trustsEstimate, a bound on the forward error is left to refinement.
func (c *conjugateGradients) runFirstPass(ctx context.Context, trustsEstimate bool) (isAccurate bool, stop Stop, err error) {
	outer, x := c.outer, c.outer.result.X
	panel.Copy(outer.residual, outer.b)
	c.startPass(outer.residual, nil)
	target, needsRefinement := outer.Tol, outer.boundsForwardError() && !trustsEstimate
	if needsRefinement {
		target = minReduction
	}
	for {
		target = max(target, minFirstReduction)
		if stop, err = c.iterate(ctx, estimationWindow*target); err != nil {
			return false, stop, err
		}
		change, earlierReduction := outer.residual, c.reduction
		c.copySolution(change)
		if stop == Converged {
			stop, err = c.iterate(ctx, target)
		}
		if c.copySolution(x); err != nil || stop != Converged || needsRefinement {
			return false, stop, err
		}
		addScaled(change, -1, x)
		relativeChange := computeMaxNorm(change) / computeMaxNorm(x)
		measured := outer.measureAccuracy(x)
		forwardError := relativeChange * max(c.reduction, measured.residual) / earlierReduction
		excess := max(measured.residual, outer.selectError(measured)) / outer.Tol
		if outer.boundsForwardError() {
			excess = max(excess, forwardError/maxForwardError)
		}
		if outer.setAccuracy(measured); !(excess > 1) || c.reduction <= minFirstReduction {
			return excess <= 1, stop, nil
		}
		target = c.reduction / (targetMargin * excess)
	}
}

// runPass is a passFunc.
func (c *conjugateGradients) runPass(ctx context.Context, correction, r, rowScales []float64, reduction float64) (Stop, error) {
	c.startPass(r, rowScales)
	if c.outer.nullSpace != nil {
		reduction = max(reduction, minSingularReduction)
	}
	stop, err := c.iterate(ctx, reduction)
	c.copySolution(correction)
	return stop, err
}

// startPass takes the arguments of a passFunc.
func (c *conjugateGradients) startPass(r, rowScales []float64) {
	c.rhsScale, c.initialResidual = computeMaxNorm(r), c.outer.result.Residual
	divideVector(r, c.rhsScale)
	c.TransformRHS(c.r, r)
	if rowScales == nil {
		rowScales = c.outer.rowScales
		fillVector(rowScales, 1)
	} else {
		divideVector(rowScales, c.rhsScale)
	}
	c.TransformRHS(c.weights, rowScales)
	invertPositive(c.weights, c.weights)
	divideVector(c.weights, norm(floats.MulTo(c.z, c.r, c.weights)))
	for _, v := range [][]float64{c.x, c.p, c.q} {
		panel.Clear(v)
	}
	c.reduction, c.bestReduction, c.curvature = 1, 1, math.Inf(1)
}

func (c *conjugateGradients) copySolution(dst []float64) {
	c.RecoverSolution(dst, c.x)
	panel.Combine(dst, panel.All(c.rhsScale), dst, panel.All(0), dst)
}

// iterate continues the pass until reduction <= target.
func (c *conjugateGradients) iterate(ctx context.Context, target float64) (Stop, error) {
	for c.reduction > target {
		if c.outer.result.Iterations >= c.outer.MaxIterations {
			return IterationLimit, nil
		}
		if c.Precondition(c.z, c.r); ctx.Err() != nil {
			return Stagnated, ctx.Err()
		}
		// Explicit orthogonalization against the last direction permits a nonlinear preconditioner.
		panel.Combine(c.p, panel.All(1), c.z, panel.All(-dot(c.z, c.q)/c.curvature), c.p)
		c.MulVec(c.q, c.p)
		var descent float64
		if descent, c.curvature = c.computeSlopes(); !(c.curvature > 0) {
			if c.bestReduction*c.initialResidual < breakdownResidual || math.IsNaN(c.curvature) {
				return Stagnated, nil
			}
			return Indefinite, nil
		}
		c.reduction = c.applyStep(descent / c.curvature)
		c.outer.recordIteration(c.reduction * c.initialResidual)
		c.bestReduction = min(c.bestReduction, c.reduction)
		if c.bestReduction < divergenceReduction && c.reduction > divergenceFactor*c.bestReduction {
			return Stagnated, nil
		}
	}
	return Converged, nil
}

// computeSlopes returns pᵀr and pᵀq, in one pass over p.
func (c *conjugateGradients) computeSlopes() (descent, curvature float64) {
	for _, part := range parallel.Map(c.Size, vectorGrain, func(_, lo, hi int) [2]float64 {
		p := c.p[lo:hi]
		return [2]float64{panel.Dot(p, c.r[lo:hi]), panel.Dot(p, c.q[lo:hi])}
	}) {
		descent, curvature = descent+part[0], curvature+part[1]
	}
	return descent, curvature
}

// applyStep adds length·p to x, and returns the monitored norm of the residual.
func (c *conjugateGradients) applyStep(length float64) float64 {
	one, forward, back := panel.All(1), panel.All(length), panel.All(-length)
	sum := 0.0
	for _, part := range parallel.Map(c.Size, vectorGrain, func(worker, lo, hi int) float64 {
		x, r := c.x[lo:hi], c.r[lo:hi]
		kernel.LaneCombine(x, &one, x, &forward, c.p[lo:hi])
		kernel.LaneCombine(r, &one, r, &back, c.q[lo:hi])
		weighted := floats.MulTo(c.weighted.Get(worker)[:hi-lo], r, c.weights[lo:hi])
		return panel.Dot(weighted, weighted)
	}) {
		sum += part
	}
	return math.Sqrt(sum)
}
