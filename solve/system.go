package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// minRelativeMagnitude is the lower bound on |xⱼ| in the backward error, as a
	// fraction of the largest. Without it an entry whose exact value is 0 would
	// have to be computed exactly.
	minRelativeMagnitude = 0.1
	// equilibrationSweeps Sinkhorn sweeps remove differences in scale between
	// neighboring rows and columns; smooth ones need far more and matter little.
	equilibrationSweeps = 10
)

// system is A x = b with the data to measure the accuracy of a solution.
type system struct {
	a *sparse.Matrix
	b []float64
	// columnScales has the magnitude of each column, so that columnScales[j]·xⱼ is
	// independent of the unit of unknown j.
	columnScales []float64
	rhsNorm      float64
	// nullSpace is that of a Laplacian, and otherwise nil.
	nullSpace *nullSpace

	// measureAccuracy sets these: b − A x, and |A||x| + |b|.
	residual, rowScales []float64
	magnitudes          []float64 // scratch
}

// accuracy holds the relative residual and the componentwise backward error.
type accuracy struct{ residual, backwardError float64 }

func newSystem(a *sparse.Matrix, b []float64, m Preconditioner) (*system, error) {
	if err := a.CheckSquare(); err != nil {
		return nil, err
	}
	n, _ := a.Dims()
	if len(b) != n {
		return nil, fmt.Errorf("the right-hand side has %d entries, but the matrix has %d rows", len(b), n)
	}
	if i := slices.IndexFunc(b, func(v float64) bool { return math.IsNaN(v - v) }); i >= 0 {
		return nil, fmt.Errorf("entry %d of the right-hand side is %g", i+1, b[i])
	}
	if m != nil && validate.IsNil(m) {
		return nil, errors.New("the preconditioner is a nil pointer")
	}
	if sized, ok := m.(interface{ Size() int }); ok && sized.Size() != n {
		return nil, fmt.Errorf("the preconditioner has %d rows, but the matrix has %d", sized.Size(), n)
	}
	return &system{a: a, b: b, rhsNorm: floats.Norm(b, 2),
		residual: memory.Make[float64](n), rowScales: memory.Make[float64](n), magnitudes: memory.Make[float64](n)}, a.CheckFinite()
}

// equilibrateSymmetric sets columnScales to the square roots of the diagonal.
func (s *system) equilibrateSymmetric() {
	n, _ := s.a.Dims()
	s.columnScales = memory.Make[float64](n)
	parallel.For(n, s.a.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			s.columnScales[i] = math.Sqrt(math.Abs(s.a.At(i, i)))
		}
	})
}

// equilibrate sets rowScales and columnScales so that |A| divided by both has row
// and column sums near 1.
func (s *system) equilibrate(ctx context.Context) error {
	absolute := s.a.Map(func(_, _ int, value float64) float64 { return math.Abs(value) })
	transpose := absolute.Transpose()
	s.columnScales = slices.Repeat([]float64{1}, len(s.b))
	updateScales := func(dst []float64, m *sparse.Matrix, divisors []float64) {
		invertPositive(s.magnitudes, divisors)
		m.MulVec(dst, s.magnitudes)
	}
	for sweep := 0; sweep < equilibrationSweeps && ctx.Err() == nil; sweep++ {
		updateScales(s.rowScales, absolute, s.columnScales)
		updateScales(s.columnScales, transpose, s.rowScales)
	}
	return ctx.Err()
}

// measureAccuracy also sets residual and rowScales. The backward error is that of
// Oettli and Prager, maxᵢ |b − A x|ᵢ / (|A||x| + |b|)ᵢ. Both values are NaN or
// infinite if x is not finite.
func (s *system) measureAccuracy(x []float64) accuracy {
	s.setMagnitudes(x)
	var total accuracy
	for _, part := range parallel.Map(len(x), s.a.Grain(), func(_, lo, hi int) (part accuracy) {
		for i := lo; i < hi; i++ {
			columns, values := s.a.Row(i)
			residual, scale := s.b[i], math.Abs(s.b[i])
			for index, j := range columns {
				residual -= values[index] * x[j]
				scale += math.Abs(values[index]) * s.magnitudes[j]
			}
			s.residual[i], s.rowScales[i] = residual, scale
			if residual != 0 {
				relative := residual / s.rhsNorm
				part.residual += relative * relative
				part.backwardError = max(part.backwardError, math.Abs(residual)/scale)
			}
		}
		return part
	}) {
		total = accuracy{total.residual + part.residual, max(total.backwardError, part.backwardError)}
	}
	total.residual = math.Sqrt(total.residual)
	if s.nullSpace != nil {
		total.residual = math.Hypot(total.residual, s.nullSpace.rhsNorm/s.rhsNorm)
	}
	return total
}

// setExtendedResidual sets residual to b − A x, summed in twice the working
// precision (Dot2 of Ogita, Rump and Oishi).
func (s *system) setExtendedResidual(x []float64) {
	parallel.For(len(x), s.a.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			columns, values := s.a.Row(i)
			sum, compensation := s.b[i], 0.0
			for index, j := range columns {
				product := float64(-values[index] * x[j]) // the conversion prevents fusion
				next := sum + product
				added := next - sum
				compensation += (sum - (next - added)) + (product - added) + math.FMA(-values[index], x[j], -product)
				sum = next
			}
			s.residual[i] = sum + compensation
		}
	})
}

// setMagnitudes sets magnitudes to |x| with the lower bound minRelativeMagnitude.
// The bound is the smaller of those in the given and in the equilibrated units,
// so that neither large unknowns nor large columns loosen it.
func (s *system) setMagnitudes(x []float64) {
	bound := minRelativeMagnitude * computeMaxNorm(x)
	scaledBound := minRelativeMagnitude * computeMaxNorm(floats.MulTo(s.magnitudes, x, s.columnScales))
	parallel.For(len(x), vectorGrain, func(_, lo, hi int) {
		for j := lo; j < hi; j++ {
			columnBound := bound
			if bound*s.columnScales[j] > scaledBound {
				columnBound = scaledBound / s.columnScales[j]
			}
			s.magnitudes[j] = max(math.Abs(x[j]), columnBound)
		}
	})
}
