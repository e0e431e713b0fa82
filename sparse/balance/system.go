package balance

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/sliced"
	"github.com/smoothcut/smoothcut/sparse"
)

// vectorGrain is the chunk of a parallel loop over vectors.
const vectorGrain = 1 << 12

// A system maps column factors x to the column sums of the scaled matrix. As a
// function of log x, those sums are the gradient of a convex potential.
type system interface {
	// moveTo sets the factors, fills in the sums and returns the potential.
	moveTo(x, sums []float64) float64
	// hessian sets dst to the change of the sums along the direction p in log x.
	hessian(dst, p, x, sums []float64)
	// pivots readies the Hessian, and sets dst to a positive estimate of its diagonal.
	pivots(dst, x, sums []float64)
	// sweep returns the factor after one Sinkhorn sweep, given target over sum.
	sweep(x, ratio float64) float64
}

// symmetric is the system of diag(x)·(a + diag(diagonal))·diag(x).
type symmetric struct {
	a                 *sparse.Matrix
	diagonal, scratch []float64
}

func newSymmetric(a *sparse.Matrix, diagonal []float64) *symmetric {
	n, _ := a.Dims()
	s := &symmetric{a: a, diagonal: make([]float64, n), scratch: make([]float64, n)}
	for i, value := range diagonal {
		s.diagonal[i] = math.Abs(value)
	}
	return s
}

func (s *symmetric) moveTo(x, sums []float64) float64 {
	s.a.MulVec(sums, x)
	return parallel.Sum(len(x), vectorGrain, func(lo, hi int) (potential float64) {
		for i := lo; i < hi; i++ {
			sums[i] = x[i] * (sums[i] + s.diagonal[i]*x[i])
			potential += sums[i] / 2
		}
		return potential
	})
}

func (s *symmetric) hessian(dst, p, x, sums []float64) {
	multiply(s.scratch, x, p)
	s.a.MulVec(dst, s.scratch)
	parallel.For(len(x), vectorGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			dst[i] = x[i]*(dst[i]+s.diagonal[i]*s.scratch[i]) + sums[i]*p[i]
		}
	})
}

func (s *symmetric) pivots(dst, x, sums []float64) {
	for i := range dst {
		dst[i] = sums[i] + x[i]*s.diagonal[i]*x[i]
	}
}

// Both sides move at once, so each goes half the way.
func (s *symmetric) sweep(x, ratio float64) float64 { return x * math.Sqrt(ratio) }

// general is the system of diag(r)·a·diag(x), where r always gives the rows
// their sums. Leaving r out of the unknowns halves the conjugate gradient steps.
type general struct {
	a, transposed          *sparse.Matrix
	rowSums, rowFactors    []float64
	rowScratch, colScratch []float64
	// The Hessian, which may be needed thousands of times, has faster copies of both.
	forward, backward *sliced.Matrix
	rowWeights        []float64
}

func newGeneral(a *sparse.Matrix, rowSums []float64) *general {
	rows, cols := a.Dims()
	return &general{
		a: a, transposed: a.Transpose(), rowSums: rowSums, rowFactors: make([]float64, rows), rowWeights: make([]float64, rows),
		rowScratch: make([]float64, sliced.Padded(rows)), colScratch: make([]float64, sliced.Padded(cols)),
	}
}

func slice(a *sparse.Matrix) *sliced.Matrix {
	rows, cols := a.Dims()
	lengths := make([]int32, sliced.Padded(rows))
	for i := range rows {
		lengths[i] = int32(a.RowLength(i))
	}
	return sliced.Build(lengths, []int{len(lengths)}, cols, func(i int, row *sliced.Row) {
		columns, values := a.Row(i)
		for at, j := range columns {
			row.Add(j, values[at])
		}
	})
}

func (g *general) moveTo(x, sums []float64) float64 {
	r := g.rowFactors
	g.a.MulVec(r, x)
	potential := parallel.Sum(len(r), vectorGrain, func(lo, hi int) (potential float64) {
		for i := lo; i < hi; i++ {
			potential += g.rowSums[i] * math.Log(r[i])
			r[i] = g.rowSums[i] / r[i]
		}
		return potential
	})
	g.transposed.MulVec(sums, r)
	multiply(sums, sums, x)
	return potential
}

func (g *general) hessian(dst, p, x, sums []float64) {
	multiply(g.colScratch, x, p)
	g.forward.Mul(g.rowScratch, 1, g.colScratch)
	parallel.For(len(g.rowFactors), vectorGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			g.rowScratch[i] = g.rowScratch[i] * g.rowWeights[i] * g.rowFactors[i]
		}
	})
	g.backward.Mul(g.colScratch, 1, g.rowScratch)
	parallel.For(len(x), vectorGrain, func(_, lo, hi int) {
		for j := lo; j < hi; j++ {
			dst[j] = sums[j]*p[j] - x[j]*g.colScratch[j]
		}
	})
}

// pivotFloor, as a share of the column's sum, keeps the pivot of a column with
// a single entry from being zero.
const pivotFloor = 1e-6

func (g *general) pivots(dst, x, sums []float64) {
	if g.forward == nil {
		g.forward, g.backward = slice(g.a), slice(g.transposed)
	}
	floats.DivTo(g.rowWeights, g.rowFactors, g.rowSums)
	clear(g.rowScratch) // of what overflowed
	clear(g.colScratch)
	parallel.For(len(x), g.transposed.Grain(), func(_, lo, hi int) {
		for j := lo; j < hi; j++ {
			rows, values := g.transposed.Row(j)
			pivot := sums[j]
			for at, i := range rows {
				entry := values[at] * x[j] * g.rowFactors[i]
				pivot -= entry * entry / g.rowSums[i]
			}
			dst[j] = max(pivot, pivotFloor*sums[j])
		}
	})
}

func (g *general) sweep(x, ratio float64) float64 { return x * ratio }

// multiply sets dst to the entrywise product of x and y.
func multiply(dst, x, y []float64) {
	parallel.For(len(x), vectorGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			dst[i] = x[i] * y[i]
		}
	})
}
