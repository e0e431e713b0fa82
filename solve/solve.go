// Package solve has iterative solvers for sparse systems A x = b, their
// preconditioners, and an eigensolver for symmetric operators.
package solve

import (
	"errors"
	"fmt"

	"github.com/smoothcut/smoothcut/internal/enum"
)

// The defaults of Settings.
const (
	DefaultTol           = 1e-8
	DefaultMaxIterations = 10000
)

// What CG and its preconditioners find wrong with a matrix.
var (
	ErrIndefinite  = errors.New("the matrix is not positive definite")
	ErrUnsymmetric = errors.New("the matrix is not symmetric")
)

// Preconditioner approximates the inverse of a matrix. Where one is asked for,
// nil means none.
type Preconditioner interface {
	// Apply sets dst to an approximation of A⁻¹r, and leaves r as it is. The two
	// do not overlap. Only one call runs at a time. Those of this module fill dst
	// with NaN if a length is wrong.
	Apply(dst, r []float64)
}

// Settings tell an iteration when to stop. The zero value takes the defaults.
type Settings struct {
	// Tol bounds both Result.BackwardError and Result.Residual; the second may stay
	// larger where rounding errors alone cause it. At DefaultTol and below, x must
	// also have an estimated relative error of at most 1e-7, or the backward error
	// of a direct solver.
	Tol float64
	// ResidualOnly stops as soon as Result.Residual <= Tol, as published iteration
	// counts do. On a badly scaled matrix x may then have no correct digit.
	ResidualOnly  bool
	MaxIterations int
	// Restart is the number of iterations after which GMRES restarts. The default
	// is at least 400, and up to 2000 where the basis fits 1 GiB.
	Restart int
}

func (s Settings) withDefaults() (Settings, error) {
	if !(s.Tol >= 0 && s.Tol < 1) {
		return s, fmt.Errorf("the tolerance must lie between 0 and 1, not %g", s.Tol)
	}
	if s.MaxIterations < 0 {
		return s, fmt.Errorf("the iteration limit must be positive, not %d", s.MaxIterations)
	}
	if s.Restart < 0 {
		return s, fmt.Errorf("solve: Settings.Restart must be >= 0, got %d", s.Restart)
	}
	if s.Tol == 0 {
		s.Tol = DefaultTol
	}
	if s.MaxIterations == 0 {
		s.MaxIterations = DefaultMaxIterations
	}
	return s, nil
}

// Stop tells why an iteration ended.
type Stop int

const (
	// Converged means that x meets Settings.Tol.
	Converged Stop = iota
	// IterationLimit means that the iterations ran out first.
	IterationLimit
	// Stagnated means that the residual ceased to fall: the tolerance is below
	// what rounding allows, or the system has no solution.
	Stagnated
	// Indefinite means that CG met a direction p with pᵀAp ≤ 0.
	Indefinite
)

var stopNames = enum.Names[Stop]{
	Converged:      "converged",
	IterationLimit: "reached the iteration limit",
	Stagnated:      "the residual stopped falling",
	Indefinite:     ErrIndefinite.Error(),
}

func (s Stop) String() string { return stopNames.Name(s) }

// Result is what an iteration reached. A solver returns one also where it did
// not converge: its error is for bad input and cancellation.
type Result struct {
	X          []float64
	Stop       Stop
	Iterations int
	// Residual is ‖b − A X‖/‖b‖, computed afresh from X.
	Residual float64
	// BackwardError is maxᵢ |b − A X|ᵢ / (|A||X| + |b|)ᵢ: the smallest relative change
	// in the entries of A and b that makes X exact. Entries of |X| count as at least
	// a tenth of the largest, in equilibrated units.
	BackwardError float64
	// History has the iteration's own estimate of the relative residual, at the
	// start and after each step.
	History []float64
}

// Err returns nil if the iteration converged, and otherwise says why not.
func (r *Result) Err() error {
	if r.Stop == Converged {
		return nil
	}
	cause := errors.New(r.Stop.String())
	if r.Stop == Indefinite {
		cause = ErrIndefinite
	}
	return fmt.Errorf("no convergence: %w (backward error %.3g, relative residual %.3g after %d iterations)",
		cause, r.BackwardError, r.Residual, r.Iterations)
}
