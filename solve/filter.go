package solve

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/dense"
	"github.com/smoothcut/smoothcut/internal/panel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// minFilteredCount is the number of requested vectors from which LOBPCG's dense algebra, whose
	// cost grows with its cube, outweighs a filter's sparse products.
	minFilteredCount = 25
	// guardFraction sets the extra vectors, which open a gap between the requested eigenvalues and
	// the damped interval.
	guardFraction = 0.25
	// minRelativeGap keeps that gap open where one eigenvalue fills all the extra vectors.
	minRelativeGap = 0.002
	// maxErrorGrowth bounds how far a filter may raise a lower eigenvector over the vector that
	// it improves. The Gram matrix has the square of that as its condition number.
	maxErrorGrowth = 1e5
	// minFilterError is the error that a filter in float32 adds to a converged vector.
	minFilterError = 1e-6
	// toleranceMargin aims a filter below the tolerance, so that one iteration more is rare.
	toleranceMargin = 8
	// All filters together have a degree of about totalDegreeFactor·√(SpectrumEnd/λ) for the
	// highest λ. LOBPCG with k vectors costs as much as lobpcgDegree + k²/3 products.
	totalDegreeFactor, lobpcgDegree = 22, 600
	// After settlingIterations the Ritz values tell how many more the filter needs. LOBPCG takes over
	// if those exceed that number plus one for every vectorsPerIteration vectors, as at the edge of a
	// random graph's bulk, where lower eigenvalues limit the degree.
	settlingIterations, vectorsPerIteration = 3, 48
	// maxFilterIterations hands a block that stagnates over to LOBPCG.
	maxFilterIterations = 40
)

// Filter applies Chebyshev polynomials in an operator whose eigenvalues are not negative.
type Filter struct {
	// SpectrumEnd is an upper bound of the eigenvalues.
	SpectrumEnd float64
	// Apply multiplies the panel x by a polynomial of the given degree that damps the
	// eigenvalues from cutoff up. The panel r holds A x − λ x for the values λ, and may be
	// overwritten.
	Apply func(x, r []float64, values [PanelWidth]float64, degree int, cutoff float64) error
}

// getGrowthRate returns the logarithm of the factor by which each degree raises the eigenvalue
// over those from cutoff up.
func (f *Filter) getGrowthRate(value, cutoff float64) float64 {
	return math.Acosh(1 + 2*max(cutoff-value, 0)/(f.SpectrumEnd-cutoff))
}

// iterateSubspace is Chebyshev-filtered subspace iteration (Zhou and Saad, 2007). It returns
// the panels of Ritz vectors, in order: converged, or else as a start for LOBPCG, or none if
// LOBPCG is the faster method from the outset.
func (e *lobpcg) iterateSubspace(ctx context.Context, r []float64) (panels [][]float64, iterations int, err error) {
	if e.Filter == nil || e.requestedCount < minFilteredCount || e.isSpaceSmall() {
		return nil, 0, nil
	}
	guardCount := max(guardVectors, int(guardFraction*float64(e.requestedCount)))
	for range parallel.Chunks(e.requestedCount+guardCount, PanelWidth) {
		panels = append(panels, e.newPanel())
	}
	// Vectors from rank on are random. They have the value 0, and no known residual.
	values, residuals, rank := make([]float64, len(panels)*PanelWidth), make([]float64, len(panels)*PanelWidth), 0
	cutoff := e.Filter.SpectrumEnd / 2
	for ; iterations < maxFilterIterations && e.isFilterFaster(cutoff); iterations++ {
		maxDegree := e.getMaxDegree(values[:rank], residuals, cutoff)
		if iterations >= settlingIterations && rank >= e.requestedCount &&
			e.getNeededDegree(e.requestedCount, cutoff)/maxDegree >= settlingIterations+e.requestedCount/vectorsPerIteration {
			break
		}
		for p, x := range panels {
			degree, first := maxDegree, p*PanelWidth
			if first+PanelWidth > rank {
				e.randomize(x, rank-first, random.Stream(e.Seed).Fork(iterations).Fork(p))
				degree = e.getMaxDegree(nil, nil, cutoff)
			} else if rank >= e.requestedCount {
				degree = min(degree, e.getNeededDegree(first, cutoff))
			}
			if degree == 0 {
				continue
			}
			e.computeResidual(r, x, panel.Scalars(values[first:]))
			if err := e.Filter.Apply(e.unpadded(x), e.unpadded(r), panel.Scalars(values[first:]), degree, cutoff); err != nil {
				return nil, 0, err
			}
			e.project(x)
		}
		ritzValues, isOrthonormal, err := e.extractRitzPairs(ctx, panels, r)
		if err != nil {
			return nil, 0, err
		}
		clear(values)
		rank = copy(values, ritzValues)
		for p, x := range panels {
			norms := e.computeResidual(r, x, panel.Scalars(values[p*PanelWidth:]))
			copy(residuals[p*PanelWidth:], norms[:])
		}
		cutoff = values[rank-1]
		if rank >= e.requestedCount {
			e.values, e.residuals, cutoff = values, residuals[:e.requestedCount], max(cutoff, (1+minRelativeGap)*values[e.requestedCount-1])
			if isOrthonormal && e.converged() {
				e.order = make([]int, e.requestedCount)
				for j := range e.order {
					e.order[j] = j
				}
				return panels, iterations + 1, nil
			}
		}
		cutoff = min(cutoff, (1-minRelativeGap)*e.Filter.SpectrumEnd)
	}
	e.residuals = slices.Repeat([]float64{math.Inf(1)}, e.requestedCount)
	return panels[:e.capacity/PanelWidth], iterations, nil
}

func (e *lobpcg) isFilterFaster(cutoff float64) bool {
	return totalDegreeFactor*math.Sqrt(e.Filter.SpectrumEnd/cutoff) < float64(lobpcgDegree+e.capacity*e.capacity/3)
}

// getMaxDegree returns the degree up to which no vector's error grows beyond maxErrorGrowth.
// Without Ritz values it is that for random vectors.
func (e *lobpcg) getMaxDegree(values, residuals []float64, cutoff float64) int {
	getDegree := func(value, vectorError float64) float64 {
		return math.Acosh(maxErrorGrowth/vectorError) / e.Filter.getGrowthRate(value, cutoff)
	}
	if len(values) == 0 {
		return max(1, int(getDegree(0, 1)))
	}
	degree := getDegree(0, minFilterError) // of the vectors that Project removes
	for j, value := range values {
		if value < cutoff {
			// The residual bounds both the angle to the eigenvector and the value's own error.
			degree = min(degree, getDegree(max(value-residuals[j], 0), min(max(residuals[j]/(cutoff-value), minFilterError), 1)))
		}
	}
	return max(1, int(degree))
}

// getNeededDegree returns the degree that takes the panel of vectors from first on to the
// tolerance. A panel of extra vectors needs as much as the last requested ones.
func (e *lobpcg) getNeededDegree(first int, cutoff float64) int {
	degree := 0.0
	for j := min(first, e.requestedCount-PanelWidth); j < min(first+PanelWidth, e.requestedCount); j++ {
		// Rayleigh-Ritz mixes the residuals of close values, so a vector just at the tolerance goes on.
		if ratio := e.residuals[j] / e.tolerance(); 2*ratio > 1 {
			degree = max(degree, math.Acosh(toleranceMargin*ratio)/e.Filter.getGrowthRate(e.values[j], cutoff))
		}
	}
	return int(min(math.Ceil(degree), math.MaxInt32))
}

// extractRitzPairs replaces the panels by the Ritz vectors of their span, followed by zeros if
// it has lost rank. isOrthonormal tells that the basis was conditioned well enough for a result.
func (e *lobpcg) extractRitzPairs(ctx context.Context, panels [][]float64, product []float64) (values []float64, isOrthonormal bool, err error) {
	width := len(panels) * PanelWidth
	gram, energy := mat.NewDense(width, width, nil), mat.NewDense(width, width, nil)
	for p, x := range panels {
		if err := ctx.Err(); err != nil {
			return nil, false, err
		}
		e.apply(product, x)
		products, left, end := panel.Gram(panels[:p+1], [][]float64{x, product}), p*PanelWidth, (p+1)*PanelWidth
		dense.Part(gram, 0, end, left, end).Copy(products)
		column := dense.Part(products, 0, end, PanelWidth, 2*PanelWidth)
		dense.Part(energy, 0, end, left, end).Copy(column)
		dense.Part(energy, left, end, 0, end).Copy(column.T())
	}
	basis, minNovelty, err := dense.OrthonormalBasis(ctx, gram, nil, rankTolerance)
	if err != nil {
		return nil, false, err
	}
	values, vectors, err := dense.SymmetricEigen(ctx, dense.Multiply(basis.T(), dense.Multiply(energy, basis)))
	if err != nil {
		return nil, false, err
	}
	panel.Multiply(ctx, panels, panels, padColumns(dense.Multiply(basis, vectors), width))
	return values, minNovelty >= minSafeNovelty, ctx.Err()
}
