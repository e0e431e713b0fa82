// Package span measures the subspace that the columns of a float64 matrix span, with a row
// for each vertex of a graph: how smooth it is, and how it lies to another.
package span

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/dense"
)

const (
	// A column is constant if it varies by no more than float32 rounding, relative to its mean, and
	// by a negligible fraction of what another column does.
	constantTolerance, negligibleRange = 1e-7, 1e-4
	// rankTolerance is the fraction of its squared length up to which a direction that is
	// new in a column is float32 rounding error.
	rankTolerance = 1e-12
)

// Center returns the listed rows of x, minus their weighted mean and divided by the largest
// range of a column. Constant columns become 0. The weights go with the listed rows.
func Center(x mat.Matrix, rows []int32, weights []float64) (*mat.Dense, error) {
	_, cols := x.Dims()
	centered, mean, totalWeight := mat.NewDense(len(rows), cols, nil), make([]float64, cols), floats.Sum(weights)
	for index, v := range rows {
		floats.AddScaled(mean, weights[index]/totalWeight, mat.Row(centered.RawRowView(index), int(v), x))
	}
	if floats.HasNaN(mean) || math.IsInf(floats.Norm(mean, math.Inf(1)), 0) {
		return nil, errors.New("the coordinates are not all finite")
	}
	lows, highs := slices.Repeat([]float64{math.Inf(1)}, cols), slices.Repeat([]float64{math.Inf(-1)}, cols)
	for index, weight := range weights {
		row := centered.RawRowView(index)
		for j := range row {
			// Quarters keep the ranges from overflowing.
			if row[j] = row[j]/4 - mean[j]/4; weight > 0 {
				lows[j], highs[j] = min(lows[j], row[j]), max(highs[j], row[j])
			}
		}
	}
	ranges := floats.SubTo(highs, highs, lows)
	maxRange := slices.Max(ranges)
	if !(maxRange > 0) {
		return nil, errors.New("the coordinates are the same for all vertices")
	}
	for j, columnRange := range ranges {
		if columnRange <= constantTolerance*math.Abs(mean[j]) && columnRange <= negligibleRange*maxRange {
			ranges[j] = 0
		}
	}
	for index := range rows {
		row := centered.RawRowView(index)
		for j := range row {
			if row[j] /= maxRange; ranges[j] == 0 {
				row[j] = 0
			}
		}
	}
	return centered, nil
}

// Orthonormalize returns a basis of x's columns that is orthonormal with the given row weights.
func Orthonormalize(ctx context.Context, x *mat.Dense, weights []float64) (*mat.Dense, error) {
	// The second pass removes the error that the Gram matrix squares in the first.
	for range 2 {
		coefficients, _, err := dense.OrthonormalBasis(ctx, computeGram(x, x, weights), nil, rankTolerance)
		if err != nil {
			return nil, err
		}
		x = dense.Multiply(x, coefficients)
	}
	return x, nil
}

// ComputePrincipalAngles returns the angles between two orthonormal bases in degrees, ascending:
// as many as the smaller has columns.
func ComputePrincipalAngles(ctx context.Context, a, b *mat.Dense, weights []float64) ([]float64, error) {
	if a.RawMatrix().Cols < b.RawMatrix().Cols {
		a, b = b, a
	}
	cosines := computeGram(a, b, weights)
	angles, _, err := dense.SymmetricEigen(ctx, dense.Multiply(cosines.T(), cosines))
	for j, squaredCosine := range angles {
		angles[j] = math.Acos(math.Sqrt(min(max(squaredCosine, 0), 1))) * 180 / math.Pi
	}
	slices.Reverse(angles)
	return angles, err
}

// computeGram returns Xᵀ·diag(weights)·Y.
func computeGram(x, y *mat.Dense, weights []float64) *mat.Dense {
	const chunkSize = 1 << 12 // bounds the copies that a product makes
	gram := mat.NewDense(x.RawMatrix().Cols, y.RawMatrix().Cols, nil)
	for top := 0; top < len(weights); top += chunkSize {
		bottom := min(top+chunkSize, len(weights))
		weighted := mat.DenseCopyOf(dense.Part(y, top, bottom, 0, y.RawMatrix().Cols))
		for index, weight := range weights[top:bottom] {
			floats.Scale(weight, weighted.RawRowView(index))
		}
		gram.Add(gram, dense.Multiply(dense.Part(x, top, bottom, 0, x.RawMatrix().Cols).T(), weighted))
	}
	return gram
}
