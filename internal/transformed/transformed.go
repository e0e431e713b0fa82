// Package transformed lets CG iterate in the numbering and scaling of its
// preconditioner, so that vectors are converted once and not at every step.
package transformed

import (
	"context"

	"github.com/smoothcut/smoothcut/sparse"
)

// System is a linear system after a symmetric permutation and diagonal scaling.
type System struct {
	// Size is the length of a transformed vector, padding included.
	Size int
	// TransformRHS sets dst to the transformed right-hand side or residual.
	TransformRHS func(dst, b []float64)
	// RecoverSolution sets dst to the original system's solution.
	RecoverSolution      func(dst, x []float64)
	MulVec, Precondition func(dst, x []float64)
}

// Provider is a preconditioner that stores its own transformed copy of a matrix.
type Provider interface {
	// GetTransformedSystem returns nil unless that matrix is a.
	GetTransformedSystem(ctx context.Context, a *sparse.Matrix) *System
}
