package span

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/dense"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

// Problem is the eigenproblem A x = λ M x of a graph without isolated vertices, with
// M = D + τI. A is the Laplacian for τ = 0, and otherwise M − W + ddᵀ/2m.
type Problem struct {
	Graph *graph.Graph
	Tau   float64
}

// Smoothness describes vectors x as approximate eigenvectors.
type Smoothness struct {
	// Values has the Rayleigh quotients λ = xᵀAx/xᵀMx, which are 0 for a zero vector.
	Values []float64
	// Residuals has ‖M^-½(A x − λ M x)‖ for xᵀMx = 1.
	Residuals []float64
}

// GetMass returns the diagonal of M.
func (p Problem) GetMass() []float64 {
	mass := slices.Clone(p.Graph.Degrees())
	floats.AddConst(p.Tau, mass)
	return mass
}

// MeasureColumns returns the smoothness of each column of x.
func (p Problem) MeasureColumns(x *mat.Dense) Smoothness {
	product, mass, cols := p.multiply(x), p.GetMass(), x.RawMatrix().Cols
	s, squaredNorms := Smoothness{make([]float64, cols), make([]float64, cols)}, slices.Repeat([]float64{math.SmallestNonzeroFloat64}, cols)
	for v, m := range mass {
		productRow := product.RawRowView(v)
		for j, entry := range x.RawRowView(v) {
			s.Values[j] += m * entry * productRow[j]
			squaredNorms[j] += m * entry * entry
		}
	}
	floats.Div(s.Values, squaredNorms)
	for v, m := range mass {
		productRow := product.RawRowView(v)
		for j, entry := range x.RawRowView(v) {
			residual := productRow[j] - s.Values[j]*entry
			s.Residuals[j] += m * residual * residual
		}
	}
	for j, squaredNorm := range squaredNorms {
		s.Values[j], s.Residuals[j] = max(s.Values[j], 0), math.Sqrt(s.Residuals[j]/squaredNorm)
	}
	return s
}

// MeasureSpan returns the smoothness of the Ritz vectors of x's columns, the smoothest first.
// It is the same for every basis of the span.
func (p Problem) MeasureSpan(ctx context.Context, x *mat.Dense) (Smoothness, error) {
	mass := p.GetMass()
	basis, err := Orthonormalize(ctx, x, mass)
	if err != nil {
		return Smoothness{}, err
	}
	_, coefficients, err := dense.SymmetricEigen(ctx, computeGram(basis, p.multiply(basis), mass))
	if err != nil {
		return Smoothness{}, err
	}
	s := p.MeasureColumns(dense.Multiply(basis, coefficients))
	slices.Sort(s.Values) // rounding may swap equal ones
	return s, ctx.Err()
}

// multiply returns M⁻¹A x. Summing differences keeps small eigenvalues accurate.
func (p Problem) multiply(x *mat.Dense) *mat.Dense {
	g, cols := p.Graph, x.RawMatrix().Cols
	product, mean := mat.NewDense(g.Vertices(), cols, nil), make([]float64, cols)
	for v := 0; p.Tau > 0 && v < g.Vertices(); v++ {
		floats.AddScaled(mean, g.Degrees()[v]/g.Volume(), x.RawRowView(v))
	}
	parallel.For(g.Vertices(), g.Adjacency().Grain(), func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			row, sums, degree := x.RawRowView(v), product.RawRowView(v), g.Degrees()[v]
			neighbors, weights := g.GetEdges(v)
			for index, u := range neighbors {
				for j, entry := range x.RawRowView(int(u)) {
					sums[j] += weights.At(index) * (row[j] - entry)
				}
			}
			for j, entry := range row {
				sums[j] = (sums[j] + p.Tau*entry + degree*mean[j]) / (degree + p.Tau)
			}
		}
	})
	return product
}
