package embed

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/sparse"
)

// defaultMatrixDim is the most vectors that the eigensolver carries in one panel.
const defaultMatrixDim = 8

// MatrixOptions configure ComputeFromMatrix. The zero value takes the defaults.
type MatrixOptions struct {
	// Dim is the number of vectors; 0 means 8. A matrix has at most as many as rows.
	Dim int
	// NearNullVectors, unless nil, has columns w with A·w ≈ 0 to start from, such as the
	// rigid-body modes of an elastic body.
	NearNullVectors mat.Matrix
	// Tol is the residual to reach; 0 means 1e-6.
	Tol  float64
	Seed uint64
}

// ComputeFromMatrix returns the smooth vectors of a symmetric positive definite or semidefinite
// matrix A: the lowest eigenvectors of A x = λ D x, where D is A's diagonal. They are
// D-orthonormal, with a row for each of A's, and have their signs as in [Compute]. Unlike
// there, a constant vector is among them if it is smooth, and there is no Gap.
func ComputeFromMatrix(ctx context.Context, a *sparse.Matrix, opts MatrixOptions) (*Embedding, error) {
	eigenOptions := Options{Method: Eigen, Dim: opts.Dim, Tol: opts.Tol, Seed: opts.Seed}
	if err := eigenOptions.Validate(); err != nil {
		return nil, err
	}
	if err := a.Validate(); err != nil {
		return nil, err
	}
	rowCount, _ := a.Dims()
	pairs, err := amg.ComputeSmoothVectors(ctx, a, opts.NearNullVectors, min(cmp.Or(opts.Dim, defaultMatrixDim), rowCount), eigenSettings(eigenOptions))
	if err != nil {
		return nil, err
	}
	e := exactEmbedding(Eigen, pairs.Vectors, pairs.Values)
	e.Residuals, e.Tol = pairs.Residuals, opts.Tol
	e.fixSigns()
	return e, nil
}
