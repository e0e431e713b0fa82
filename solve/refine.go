package solve

import (
	"context"
	"math"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// roundingError is the backward error of a stable direct solver.
	roundingError = 1e-15
	// maxRoundingError is the backward error that rounding may cause in long rows.
	// It is accepted only once refinement has stagnated.
	maxRoundingError = 1e-13
	// minReduction is the smallest factor by which one pass reduces the residual:
	// below it the recurrence departs from the true residual.
	minReduction = 1e-12
	// reductionMargin covers the difference between the 2-norm that a pass monitors
	// and the max norm of the backward error.
	reductionMargin = 0.02
	// singularityReduction makes a pass resolve the residual's component along a
	// null vector, which may be 1/√n of the whole.
	singularityReduction = 1e-6
	// maxRelativeCorrection is the size of a correction, relative to x, above which
	// x is rounding error amplified by a singular matrix.
	maxRelativeCorrection = 0.1
	// maxExtendedIterations bounds the work of refineInExtendedPrecision.
	maxExtendedIterations = 30
)

// passFunc sets correction to a solution of A·correction = r, whose residual is
// smaller than r by the factor reduction. The norm divides row i by rowScales[i];
// nil means ones. It may overwrite r and rowScales.
type passFunc func(ctx context.Context, correction, r, rowScales []float64, reduction float64) (Stop, error)

// refinement is the outer loop of CG and GMRES: iterative refinement, in which
// each pass solves for the true residual of the passes before.
type refinement struct {
	*system
	Settings
	result *Result
}

// newRefinement validates its arguments. It starts from x = 0, which is the
// solution if rhsNorm is 0.
func newRefinement(a *sparse.Matrix, b []float64, m Preconditioner, settings Settings) (*refinement, error) {
	settings, err := settings.withDefaults()
	if err != nil {
		return nil, err
	}
	s, err := newSystem(a, b, m)
	if err != nil {
		return nil, err
	}
	result := &Result{X: memory.Make[float64](len(b)), History: []float64{0}}
	if s.rhsNorm > 0 {
		result.Residual, result.BackwardError, result.History[0] = 1, 1, 1
	}
	return &refinement{s, settings, result}, nil
}

// boundsForwardError reports whether the settings also ask for a small error in x.
func (r *refinement) boundsForwardError() bool { return r.Tol <= DefaultTol && !r.ResidualOnly }

func (r *refinement) setAccuracy(a accuracy) {
	r.result.Residual, r.result.BackwardError = a.residual, a.backwardError
}

// recordIteration appends a relative residual to the history.
func (r *refinement) recordIteration(residual float64) {
	r.result.Iterations++
	r.result.History = append(r.result.History, residual)
}

// selectError returns the measure that refinement minimizes.
func (r *refinement) selectError(a accuracy) float64 {
	if r.ResidualOnly {
		return a.residual
	}
	return a.backwardError
}

// refine runs passes until result.X has converged or cannot improve, and sets
// result.Stop. The first pass, which ended with stop, has set result.X.
func (r *refinement) refine(ctx context.Context, runPass passFunc, stop Stop) (err error) {
	goal := r.Tol
	if r.boundsForwardError() {
		goal = min(goal, roundingError)
	}
	current, trial := r.measureAccuracy(r.result.X), memory.Make[float64](len(r.b))
	r.setAccuracy(current)
	// isStable tells that the last pass converged and changed x little. Rounding
	// errors in large rows may then keep the relative residual above Tol.
	isStable, isImproving := false, true
	for {
		if !isImproving {
			goal = max(goal, min(r.Tol, maxRoundingError))
		}
		currentError := r.selectError(current)
		switch {
		case currentError <= goal && (current.residual <= r.Tol || isStable && currentError <= maxRoundingError):
			r.result.Stop = Converged
			return nil
		case stop == IterationLimit || stop == Indefinite:
			r.result.Stop = stop
			return nil
		case !isImproving || math.IsNaN(currentError):
			r.result.Stop = Stagnated
			return nil
		}
		if stop, err = r.runCorrectionPass(ctx, runPass, trial, r.chooseReduction(current, goal)); err != nil {
			return err
		}
		isStable = stop == Converged && computeMaxNorm(trial) <= maxRelativeCorrection*computeMaxNorm(r.result.X)
		addScaled(trial, 1, r.result.X)
		next := r.measureAccuracy(trial)
		isImproving = r.selectError(next) < currentError/2
		if r.selectError(next) < currentError {
			r.result.X, trial, current = trial, r.result.X, next
			r.setAccuracy(current)
		}
	}
}

// refineInExtendedPrecision removes the error that a backward stable solution of an
// ill-conditioned system still has, for as long as the corrections shrink. It
// counts no iterations, since result.X has converged.
func (r *refinement) refineInExtendedPrecision(ctx context.Context, runPass passFunc) error {
	x, correction := r.result.X, memory.Make[float64](len(r.b))
	iterations, history := r.result.Iterations, r.result.History
	r.MaxIterations = iterations + maxExtendedIterations
	for previousSize := computeMaxNorm(x); previousSize > maxForwardError*computeMaxNorm(x); {
		r.setExtendedResidual(x)
		stop, err := r.runCorrectionPass(ctx, runPass, correction, minReduction)
		if err != nil {
			return err
		}
		size := computeMaxNorm(correction)
		if stop != Converged || !(size < previousSize/2) {
			break
		}
		addScaled(correction, 1, x)
		refined := r.measureAccuracy(correction)
		if !(refined.backwardError <= max(r.result.BackwardError, min(r.Tol, roundingError)) && refined.residual <= max(r.result.Residual, r.Tol)) {
			break
		}
		r.setAccuracy(refined)
		x, correction, previousSize = correction, x, size
	}
	r.result.X, r.result.Iterations, r.result.History = x, iterations, history
	return nil
}

func (r *refinement) chooseReduction(current accuracy, goal float64) float64 {
	reduction := reductionMargin * min(1, goal/r.selectError(current))
	if current.residual > r.Tol && !r.ResidualOnly {
		reduction = min(reduction, singularityReduction)
	}
	return max(reduction, minReduction)
}

// runCorrectionPass solves for the residual of the last measurement.
func (r *refinement) runCorrectionPass(ctx context.Context, runPass passFunc, correction []float64, reduction float64) (Stop, error) {
	if r.nullSpace != nil {
		r.nullSpace.removeSums(r.residual, r.rowScales)
	}
	if computeMaxNorm(r.residual) == 0 {
		panel.Clear(correction)
		return Converged, nil
	}
	if r.ResidualOnly {
		return runPass(ctx, correction, r.residual, nil, reduction)
	}
	return runPass(ctx, correction, r.residual, r.rowScales, reduction)
}
