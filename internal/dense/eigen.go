package dense

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// epsilon is the unit roundoff. The matrix is scaled so that its largest entry is about 1.
	epsilon = 0x1p-53
	// minRotationNorm keeps the squares that define a rotation from underflowing.
	minRotationNorm = 1e-150
	// maxSweepsPerValue is far above the two or so that the QL method needs.
	maxSweepsPerValue = 60
	// rotationBatchSize is the number of rotations that are applied together, within the cache.
	rotationBatchSize = 1 << 14
)

// SymmetricEigen returns the eigenvalues, ascending, and the eigenvectors of the symmetric
// matrix whose upper triangle is that of a. It reduces a to tridiagonal form and runs the
// implicit QL method (Golub and Van Loan, section 8.3), as gonum does, but on all cores and
// with SIMD kernels.
func SymmetricEigen(ctx context.Context, a *mat.Dense) ([]float64, *mat.Dense, error) {
	n, _ := a.Dims()
	maxEntry := 0.0
	for i := range n {
		for _, entry := range a.RawRowView(i)[i:] {
			maxEntry = max(maxEntry, math.Abs(entry))
		}
	}
	if math.IsNaN(maxEntry - maxEntry) {
		return nil, nil, ErrBreakdown
	}
	_, exponent := math.Frexp(max(maxEntry, 0x1p-1000))
	t := reduceToTridiagonal(ctx, a, math.Ldexp(1, -exponent))
	panels := t.accumulateReflectors(ctx)
	if err := t.diagonalize(ctx, panels); err != nil {
		return nil, nil, err
	}
	order := make([]int, n)
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(t.diagonal[i], t.diagonal[j]) })
	values, vectors := make([]float64, n), mat.NewDense(n, n, nil)
	for j, source := range order {
		values[j] = math.Ldexp(t.diagonal[source], exponent)
	}
	for i := range n {
		row, panel := vectors.RawRowView(i), panels[i/kernel.Lanes][i%kernel.Lanes:]
		for j, source := range order {
			row[j] = panel[source*kernel.Lanes]
		}
	}
	return values, vectors, nil
}

// sweep is a sequence of rotations for kernel.RotateRows, of the rows from firstRow on.
type sweep struct {
	firstRow  int
	rotations [][2]float64
}

// diagonalize turns the diagonal into the eigenvalues, and rotates the rows of the panels along.
func (t *tridiagonal) diagonalize(ctx context.Context, panels [][]float64) error {
	var sweeps []sweep
	rotations := make([][2]float64, 0, min(rotationBatchSize, t.n*t.n)+t.n)
	applySweeps := func() error {
		parallel.For(len(panels), 1+minParallelWork/(4*kernel.Lanes*len(rotations)+1), func(_, lo, hi int) {
			for _, panel := range panels[lo:hi] {
				for _, s := range sweeps {
					kernel.RotateRows(panel[s.firstRow*kernel.Lanes:], s.rotations)
				}
			}
		})
		sweeps, rotations = sweeps[:0], rotations[:0]
		return ctx.Err()
	}
	for first := range t.n {
		for sweepCount := 0; ; sweepCount++ {
			last := first
			for last < t.n-1 && math.Abs(t.offDiagonal[last]) > epsilon*max(1, math.Abs(t.diagonal[last])) {
				last++
			}
			if last == first {
				break
			}
			if sweepCount == maxSweepsPerValue {
				return ErrBreakdown
			}
			start := len(rotations)
			rotations = t.runSweep(rotations, first, last)
			sweeps = append(sweeps, sweep{last - (len(rotations) - start), rotations[start:]})
			if len(rotations) >= rotationBatchSize {
				if err := applySweeps(); err != nil {
					return err
				}
			}
		}
	}
	return applySweeps()
}

// runSweep is one QL step with Wilkinson's shift on the rows from first to last. It appends
// its rotations.
func (t *tridiagonal) runSweep(rotations [][2]float64, first, last int) [][2]float64 {
	d, e := t.diagonal, t.offDiagonal
	ratio := (d[first+1] - d[first]) / (2 * e[first])
	pivot := d[last] - d[first] + e[first]/(ratio+math.Copysign(math.Sqrt(ratio*ratio+1), ratio))
	sin, cos, correction := 1.0, 1.0, 0.0
	for i := last - 1; i >= first; i-- {
		bulge, coupling := sin*e[i], cos*e[i]
		norm := math.Sqrt(bulge*bulge + pivot*pivot)
		if norm < minRotationNorm { // the matrix has split here
			d[i+1], e[i+1], e[last] = d[i+1]-correction, 0, 0
			return rotations
		}
		e[i+1], sin, cos = norm, bulge/norm, pivot/norm
		corrected := d[i+1] - correction
		difference := (d[i]-corrected)*sin + 2*cos*coupling
		correction = sin * difference
		d[i+1], pivot = corrected+correction, cos*difference-coupling
		rotations = append(rotations, [2]float64{cos, sin})
	}
	d[first], e[first], e[last] = d[first]-correction, pivot, 0
	return rotations
}
