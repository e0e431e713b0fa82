package blockamg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/dense"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// The novelty of a direction is the fraction of its squared length outside the span
// of the others.
const (
	// rankTolerance drops directions whose novelty is float32 rounding error.
	rankTolerance = 1e-4
	// minSafeNovelty keeps that error in the Ritz values under about 1e-5.
	minSafeNovelty = 0.02
)

// Ritz holds M-orthonormal vectors and their values λ, ascending.
type Ritz struct {
	Vectors *sparse.Block
	Values  []float64
}

// getGramRuns cuts the rows so that the partial sums of a Gram matrix take at most half the memory of x.
func getGramRuns(x *sparse.Block) parallel.Runs {
	const maxChunks = 256
	return parallel.Even(x.Rows, max(sparse.BlockGrain, 2*x.Stride, x.Rows/maxChunks))
}

// computeGram returns Xᵀ·diag(weights)·Y, unless the context ends.
func computeGram(ctx context.Context, x, y *sparse.Block, weights []float32) *mat.Dense {
	sums := sumRows(getGramRuns(x), x.Stride*y.Stride, func(_, lo, hi int, sums []float32) {
		if ctx.Err() == nil {
			kernel.Gram(sums, x.Span(lo, hi), x.Stride, y.Span(lo, hi), y.Stride, weights[lo:hi], x == y)
		}
	})
	if x == y {
		return newSymmetric(x, sums)
	}
	return mat.DenseCopyOf(mat.NewDense(x.Stride, y.Stride, sums).Slice(0, x.Cols, 0, y.Cols))
}

// newSymmetric completes a Gram matrix of x's columns from its upper triangle.
func newSymmetric(x *sparse.Block, upper []float64) *mat.Dense {
	return mat.DenseCopyOf(mat.NewSymDense(x.Stride, upper).SliceSym(0, x.Cols))
}

// RayleighRitz returns the smoothest vectors in the span of y and of the known
// ones, which may be the zero Ritz. It returns count of them, or fewer if the
// span is smaller, in place of y.
func (op *Operator) RayleighRitz(ctx context.Context, known Ritz, y *sparse.Block, count int) (Ritz, error) {
	knownCount := len(known.Values)
	basis, minNovelty, err := op.computeOrthonormalBasis(ctx, known, y)
	if err != nil {
		return Ritz{}, err
	}
	// The basis divides the float32 errors of the Gram matrices by minNovelty, and the
	// next stage would do so again. So y is orthonormalized first, and measured anew.
	if rows, rank := basis.Dims(); rank > knownCount && (knownCount > 0 || minNovelty < minSafeNovelty) {
		op.combine(ctx, known.Vectors, y, dense.Part(basis, 0, rows, knownCount, rank))
		if basis, _, err = op.computeOrthonormalBasis(ctx, known, y); err != nil {
			return Ritz{}, err
		}
	}
	values, vectors, err := dense.SymmetricEigen(ctx, dense.Multiply(basis.T(), dense.Multiply(op.computeEnergy(ctx, known, y), basis)))
	if err != nil {
		return Ritz{}, err
	}
	count = min(count, len(values))
	op.combine(ctx, known.Vectors, y, dense.Multiply(basis, dense.Part(vectors, 0, len(values), 0, count)))
	return Ritz{y, roundZeros(values[:count])}, ctx.Err()
}

// computeOrthonormalBasis is dense.OrthonormalBasis for [X Y] in the M inner product.
func (op *Operator) computeOrthonormalBasis(ctx context.Context, known Ritz, y *sparse.Block) (basis *mat.Dense, minNovelty float64, err error) {
	var overlap *mat.Dense
	if len(known.Values) > 0 {
		overlap = computeGram(ctx, known.Vectors, y, op.mass)
	}
	return dense.OrthonormalBasis(ctx, computeGram(ctx, y, y, op.mass), overlap, rankTolerance)
}

// computeEnergy returns [X Y]ᵀM(I − T)[X Y], where X holds the known vectors.
func (op *Operator) computeEnergy(ctx context.Context, known Ritz, y *sparse.Block) *mat.Dense {
	knownCount, size := len(known.Values), len(known.Values)+y.Cols
	// (I − T)Y is small where Y is smooth, which keeps small λ accurate in float32. Its
	// rows are used while they are in the cache, and never stored.
	sweep, ownSize, knownStride := op.newSweep(y, op.mean(y), -1, 1, 0), y.Stride*y.Stride, 0
	if knownCount > 0 {
		knownStride = known.Vectors.Stride
	}
	var buffers parallel.Local[[]float32]
	sums := sumRows(getGramRuns(y), ownSize+knownStride*y.Stride, func(worker, first, end int, sums []float32) {
		for lo := first; lo < end && ctx.Err() == nil; lo += sparse.BlockGrain {
			hi := min(lo+sparse.BlockGrain, end)
			buffer := parallel.GetBuffer(&buffers, worker, (hi-lo+1)*y.Stride)
			residual := buffer[y.Stride:]
			sweep.Rows(residual, lo, hi, buffer[:y.Stride])
			kernel.Gram(sums[:ownSize], y.Span(lo, hi), y.Stride, residual, y.Stride, op.mass[lo:hi], true)
			if knownCount > 0 {
				kernel.Gram(sums[ownSize:], known.Vectors.Span(lo, hi), knownStride, residual, y.Stride, op.mass[lo:hi], false)
			}
		}
	})
	energy := mat.NewDense(size, size, nil)
	dense.Part(energy, knownCount, size, knownCount, size).Copy(newSymmetric(y, sums[:ownSize]))
	if knownCount > 0 {
		coupling := mat.NewDense(knownStride, y.Stride, sums[ownSize:]).Slice(0, knownCount, 0, y.Cols)
		dense.Part(energy, 0, knownCount, knownCount, size).Copy(coupling)
		dense.Part(energy, knownCount, size, 0, knownCount).Copy(coupling.T())
		for j, value := range known.Values {
			energy.Set(j, j, value)
		}
	}
	return energy
}

// ComputeGram returns XᵀX in the inner product with the given weight for each row.
func ComputeGram(ctx context.Context, x *sparse.Block, weights []float32) *mat.Dense {
	return computeGram(ctx, x, x, weights[:x.Rows])
}

// combine sets y = [X Y]·ritzCoefficients, where x may be nil.
func (op *Operator) combine(ctx context.Context, x, y *sparse.Block, ritzCoefficients *mat.Dense) {
	rows, cols := ritzCoefficients.Dims()
	dst := op.reshape(new(*y), cols)
	coefficients := make([]float32, rows*dst.Stride)
	for i := range rows {
		for j := range cols {
			coefficients[i*dst.Stride+j] = float32(ritzCoefficients.At(i, j))
		}
	}
	split := (rows - y.Cols) * dst.Stride
	var buffers parallel.Local[[]float32]
	parallel.For(dst.Rows, sparse.BlockGrain/4, func(worker, lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		product := parallel.GetBuffer(&buffers, worker, (hi-lo)*dst.Stride)
		clear(product)
		if split > 0 {
			kernel.AddProduct(product, dst.Stride, x.Span(lo, hi), x.Stride, coefficients[:split])
		}
		kernel.AddProduct(product, dst.Stride, y.Span(lo, hi), y.Stride, coefficients[split:])
		copy(dst.Span(lo, hi), product)
	})
	*y = *dst
}

// ComputeResiduals returns the M-norm of (I − T)x − λx for each Ritz pair.
func (op *Operator) ComputeResiduals(ctx context.Context, ritz Ritz) []float64 {
	x, product := ritz.Vectors, op.scratch(ritz.Vectors.Cols)
	op.step(ctx, product, x, op.mean(x), -1, 1, 0)
	residuals := sumRows(parallel.Even(x.Rows, sparse.BlockGrain), x.Cols, func(_, lo, hi int, sums []float32) {
		for v := lo; v < hi; v++ {
			vectorRow, productRow := x.Row(v), product.Row(v)
			for j, value := range ritz.Values {
				residual := productRow[j] - float32(value)*vectorRow[j]
				sums[j] += op.mass[v] * residual * residual
			}
		}
	})
	for j, square := range residuals {
		residuals[j] = math.Sqrt(square)
	}
	return residuals
}

// SolveDense returns up to count exact eigenpairs of a small graph's Operator, without the
// constant vector. With τ = 0 they are those of L x = λ D x.
func SolveDense(ctx context.Context, g *graph.Graph, tau float64, count int) (Ritz, error) {
	// constantShift moves the constant vector from λ = 1 beyond the spectrum, which ends at 2.
	const constantShift = 2
	n, degrees := g.Vertices(), g.Degrees()
	totalMass := g.Volume() + tau*float64(n)
	scale := make([]float64, n)
	for v, d := range degrees {
		scale[v] = 1 / math.Sqrt(d+tau)
	}
	laplacian := mat.NewDense(n, n, nil)
	for v := range n {
		row := laplacian.RawRowView(v)
		for u := range row {
			row[u] = degrees[u]*scale[u]*degrees[v]*scale[v]/g.Volume() + constantShift/(scale[u]*scale[v]*totalMass)
		}
		row[v] += tau / (degrees[v] + tau)
		neighbors, weights := g.GetEdges(v)
		for index, u := range neighbors {
			row[u] -= weights.At(index) * scale[u] * scale[v]
			row[v] += weights.At(index) / (degrees[v] + tau)
		}
	}
	values, vectors, err := dense.SymmetricEigen(ctx, laplacian)
	if err != nil {
		return Ritz{}, err
	}
	x := sparse.NewBlock(n, min(count, n-1))
	for v := range n {
		for j := range x.Cols {
			x.Row(v)[j] = float32(vectors.At(v, j) * scale[v])
		}
	}
	return Ritz{x, roundZeros(values[:x.Cols])}, nil
}

// roundZeros sets to 0 the values that only rounding keeps from it.
func roundZeros(values []float64) []float64 {
	const rounding = 1e-14 // of a dense solve whose values reach 3
	for j, value := range values {
		if value < rounding {
			values[j] = 0
		}
	}
	return values
}
