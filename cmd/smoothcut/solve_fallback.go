package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// After so many iterations a small LU is faster than going on. An iteration of
	// GMRES costs time in proportion to the number of those before it.
	initialCGIterations, initialGMRESIterations = 1000, 200
	// An LU is small if it has at most smallLUEntries entries, or smallLUFillRatio
	// times those of the matrix. A larger one is the last fallback.
	smallLUEntries, smallLUFillRatio = 1 << 24, 20
	// conditionTolerance resolves a null vector's part of a random right-hand side,
	// which is about 1/√n of it.
	conditionTolerance = 1e-5
	// Above maxSilentCondition, rounding alone leaves x under six correct digits.
	maxSilentCondition = 1e10
	// Above maxIterativeCondition, only the pivots of an LU show whether the matrix is singular.
	maxIterativeCondition = 1e14
)

// systemSolver solves for each right-hand side in turn, and changes the method
// if one fails.
type systemSolver struct {
	app    *app
	flags  solveFlags
	matrix *sparse.Matrix
	// columns has the right-hand sides, and the solutions in the first len(results) columns.
	columns *mat.Dense
	results []*solve.Result

	method solveMethod
	// failedResult is that of the last method, if it ran and did not converge.
	failedResult         *solve.Result
	setupTime, solveTime time.Duration
	summary              solveSummary
}

// solveWithFallbacks tries the methods of --precond auto in order of expected cost.
func (s *systemSolver) solveWithFallbacks(ctx context.Context) error {
	maxIterations := cmp.Or(s.flags.MaxIterations, solve.DefaultMaxIterations)
	first, initialIterations := amgPrecond, initialCGIterations
	err := s.tryMethod(ctx, first, min(initialIterations, maxIterations), 0)
	if errors.Is(err, solve.ErrUnsymmetric) {
		first, initialIterations = zsPrecond, initialGMRESIterations
		err = s.tryMethod(ctx, first, min(initialIterations, maxIterations), 0)
	}
	if !canFallBack(ctx, err) {
		return err
	}
	needsIterations := s.failedResult != nil && s.failedResult.Stop == solve.IterationLimit && initialIterations < maxIterations
	firstMethod := s.method

	s.noteFallback(err)
	err = s.tryMethod(ctx, luPrecond, maxIterations, max(smallLUEntries, smallLUFillRatio*s.matrix.Nonzeros()))
	isLargeLU := errors.Is(err, solve.ErrFillLimit)
	// Only AMG can solve a singular system after the LU has failed.
	if !canFallBack(ctx, err) || !isLargeLU && (!needsIterations || first != amgPrecond) {
		return err
	}
	switch {
	case needsIterations:
		s.noteFallback(err)
		s.method = firstMethod
		err = s.solveColumns(ctx, maxIterations)
	case first == amgPrecond:
		s.noteFallback(err)
		err = s.tryMethod(ctx, zsPrecond, maxIterations, 0)
	}
	if !canFallBack(ctx, err) || !isLargeLU {
		return err
	}
	s.noteFallback(err)
	return s.tryMethod(ctx, luPrecond, maxIterations, solve.MaxFill)
}

func canFallBack(ctx context.Context, err error) bool {
	return err != nil && ctx.Err() == nil && !errors.Is(err, solve.ErrInconsistent)
}

func (s *systemSolver) noteFallback(cause error) {
	s.addNote(fmt.Sprintf("falling back from %v: %v", s.method.kind, cause))
}

func (s *systemSolver) addNote(note string) {
	s.app.notes(note)
	s.summary.Notes = append(s.summary.Notes, note)
}

// tryMethod sets a preconditioner up and solves the remaining columns with it.
func (s *systemSolver) tryMethod(ctx context.Context, kind precondKind, maxIterations, maxLUEntries int) (err error) {
	s.app.progress("setting up", 0)
	start := time.Now()
	s.failedResult, s.method = nil, solveMethod{} // releases the previous preconditioner
	s.method, err = s.flags.buildMethod(ctx, kind, s.matrix, s.app.seed, maxLUEntries)
	if s.setupTime += time.Since(start); err != nil {
		return err
	}
	s.app.printPreconditioner(s.method.preconditioner)
	return s.solveColumns(ctx, maxIterations)
}

func (s *systemSolver) solveColumns(ctx context.Context, maxIterations int) error {
	defer func(start time.Time) { s.solveTime += time.Since(start) }(time.Now())
	settings, iterate := s.flags.Settings, solve.GMRES
	if settings.MaxIterations = maxIterations; s.method.usesCG {
		iterate = solve.CG
	}
	_, columnCount := s.columns.Dims()
	for j := len(s.results); j < columnCount; j++ {
		s.app.progress("solving", 0.5+0.5*float64(j)/float64(columnCount))
		b := mat.Col(nil, j, s.columns)
		if s.method.matrix != s.matrix {
			floats.Scale(-1, b)
		}
		result, err := iterate(ctx, s.method.matrix, b, s.method.preconditioner, settings)
		if s.failedResult = result; err == nil {
			err = result.Err()
		}
		if err == nil && j == 0 && s.flags.kind == autoPrecond && !s.method.usesCG && !settings.ResidualOnly {
			err = s.checkCondition(ctx, result.X, settings)
		}
		if err != nil && columnCount > 1 {
			return fmt.Errorf("right-hand side %d: %w", j+1, err)
		}
		if err != nil {
			return err
		}
		s.columns.SetCol(j, result.X)
		result.X, s.failedResult, s.results = nil, nil, append(s.results, result)
	}
	return nil
}

// checkCondition solves for a random perturbation of size |A||x|. That fails for a
// singular matrix, of whose many solutions GMRES would return an arbitrary one, and
// otherwise estimates Skeel's condition number.
func (s *systemSolver) checkCondition(ctx context.Context, x []float64, settings solve.Settings) error {
	perturbation, stream := make([]float64, len(x)), random.Stream(s.app.seed)
	s.matrix.DoNonZero(func(i, j int, value float64) { perturbation[i] += math.Abs(value*x[j]) * stream.Signed(i) })
	settings.Tol = conditionTolerance
	result, err := solve.GMRES(ctx, s.matrix, perturbation, s.method.preconditioner, settings)
	if err != nil {
		return err
	}
	if result.Err() != nil {
		s.failedResult.Stop = result.Stop
		return fmt.Errorf("the solution may not be unique: for a random right-hand side, %w", result.Err())
	}
	condition := floats.Norm(result.X, math.Inf(1)) / floats.Norm(x, math.Inf(1))
	if condition > maxIterativeCondition && s.method.kind != luPrecond {
		s.failedResult = nil
		return fmt.Errorf("the matrix may be singular: its condition number is about %.0e", condition)
	}
	if condition > maxSilentCondition {
		s.addNote(fmt.Sprintf("the condition number is about %.0e, so rounding errors in A and b cause a relative error of about %.0e in x",
			condition, condition*0x1p-52))
	}
	return nil
}
