package amg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/solve"
)

const (
	// rowSumTolerance keeps the rounding of a file's entries from making the row
	// sums of a Laplacian negative. It is relative to the diagonal.
	rowSumTolerance = 1e-5
	// maxNegativeRowFraction exempts the boundary rows of a finite-element matrix,
	// whose sums are negative because positive entries were eliminated.
	maxNegativeRowFraction = 0.1
	// diagonalShift, times the diagonal, makes a singular matrix definite.
	diagonalShift = 1e-10
	// Each round of inverse iteration costs about as much as a solve. These counts
	// suffice for coefficients that vary over seven orders of magnitude.
	maxInverseIterationRounds, iterationsPerRound = 4, 8
	// roundTolerance is a relative residual at which A·w is positive in nearly all rows.
	roundTolerance = 1e-3
	// If inverse iteration amplifies an entry by singularAmplification, the matrix may
	// be singular, and a last round of up to maxNullVectorIterations converges. With an
	// inexact null vector the coarse levels would amplify rounding errors.
	singularAmplification, maxNullVectorIterations = 1e7, 100
)

// selectNearNullVector returns the vector for the first hierarchy; nil means
// constant. Aggregation converges if diag(w)·A·diag(w) is a diagonally dominant
// M-matrix (Napov and Notay, 2012), so it looks for a positive w with A·w ≥ 0.
// Unless the constant vector fits, w scales inversely with the rows and columns,
// which makes the hierarchy independent of diagonal scaling.
func selectNearNullVector(ctx context.Context, a symmetric, given []float64) ([]float64, error) {
	if given != nil {
		if len(given) != a.size() {
			return nil, fmt.Errorf("amg: len(NearNullVector) is %d, but the matrix has %d rows", len(given), a.size())
		}
		if floats.HasNaN(given) || math.IsInf(floats.Norm(given, math.Inf(1)), 0) || floats.Norm(given, math.Inf(1)) == 0 {
			return nil, errors.New("amg: NearNullVector must be finite and not zero")
		}
		return floored(given), nil
	}
	if a.size() <= directSize {
		return nil, nil
	}
	w := slices.Repeat([]float64{1}, a.size())
	counts := a.countNegativeRows(w)
	if counts.total == 0 {
		return nil, nil
	}
	jacobi := make([]float64, a.size())
	for i := range jacobi {
		jacobi[i] = a.scale(i)
	}
	if jacobiCounts := a.countNegativeRows(jacobi); jacobiCounts.total < counts.total {
		w, counts = jacobi, jacobiCounts
	}
	if counts.isAcceptable(a.size()) {
		return floored(w), nil
	}
	return runInverseIteration(ctx, a, w)
}

// negativeRowCounts counts the rows with (A·w)ᵢ < 0.
type negativeRowCounts struct {
	total int
	// withoutPositiveEntries counts those whose off-diagonal entries are all <= 0.
	withoutPositiveEntries int
}

func (c negativeRowCounts) isAcceptable(rowCount int) bool {
	return c.withoutPositiveEntries == 0 && float64(c.total) <= maxNegativeRowFraction*float64(rowCount)
}

// countNegativeRows needs a.entries to be the whole matrix.
func (a symmetric) countNegativeRows(w []float64) (counts negativeRowCounts) {
	for _, part := range parallel.Map(a.size(), a.entries.Grain(), func(_, lo, hi int) (part negativeRowCounts) {
		for i := lo; i < hi; i++ {
			columns, values := a.entries.Row(i)
			sum := 0.0
			for index, j := range columns {
				sum += values[index] * w[j]
			}
			if sum < -rowSumTolerance*a.diagonal[i]*w[i] {
				part.total++
				if floats.Count(func(value float64) bool { return value > 0 }, values) == 1 {
					part.withoutPositiveEntries++
				}
			}
		}
		return part
	}) {
		counts.total += part.total
		counts.withoutPositiveEntries += part.withoutPositiveEntries
	}
	return counts
}

// runInverseIteration approximates w = A⁻¹·diag(A)·start, for which A·w > 0, and
// w ≥ start if A is an M-matrix. Each round solves with a hierarchy built on the
// result of the round before.
func runInverseIteration(ctx context.Context, a symmetric, start []float64) ([]float64, error) {
	shifted := a
	shifted.diagonal = floats.ScaleTo(make([]float64, a.size()), 1+diagonalShift, a.diagonal)
	shifted.entries = a.entries.Map(func(i, j int, value float64) float64 {
		if i == j {
			return shifted.diagonal[i]
		}
		return value
	})
	s, b := newSolver(shifted, KCycle, Symmetrized), floats.MulTo(make([]float64, a.size()), start, a.diagonal)
	w, maxAmplification := floored(start), 0.0
	runRound := func(maxIterations int) error {
		s.Hierarchies = nil
		if err := s.grow(ctx, w, false); err != nil {
			return err
		}
		result, err := solve.CG(ctx, shifted.entries, b, s, solve.Settings{Tol: roundTolerance, ResidualOnly: true, MaxIterations: maxIterations})
		if err != nil {
			return err
		}
		for i, value := range result.X {
			if result.X[i] = max(value, start[i]); start[i] > 0 {
				maxAmplification = max(maxAmplification, value/start[i])
			}
		}
		w = floored(result.X)
		return nil
	}
	for range maxInverseIterationRounds {
		if err := runRound(iterationsPerRound); err != nil {
			return nil, err
		}
		if a.countNegativeRows(w).isAcceptable(a.size()) {
			break
		}
	}
	if maxAmplification < singularAmplification {
		return w, nil
	}
	err := runRound(maxNullVectorIterations)
	return w, err
}
