// Package balance scales the rows and columns of a matrix until they have given
// sums, by default 1: the doubly stochastic form. It uses the Newton method of
// Knight and Ruiz, with a multigrid preconditioner where a diagonal one is slow.
//
// A doubly stochastic scaling exists only for a matrix with total support. The
// Dulmage-Mendelsohn decomposition in package matching tells whether a matrix
// has it, and gives the blocks that do.
package balance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/sparse"
)

const (
	defaultTol = 1e-6
	// defaultMaxProducts ends the work on a matrix that has no scaling, or nearly none.
	defaultMaxProducts = 10_000
)

// Options steer a scaling. The zero value asks for the doubly stochastic form.
type Options struct {
	// Tol is the largest relative error left in any sum; 0 means 1e-6.
	Tol float64
	// MaxProducts bounds the matrix-vector products, in which the work of multigrid
	// is counted too; 0 means 10,000. The last step may exceed it.
	MaxProducts int
	// RowSums and ColSums are the sums to reach; nil means ones. Symmetric reads
	// only RowSums.
	RowSums, ColSums []float64
}

// Scaling holds the factors of P = diag(Row)·|A|·diag(Col).
type Scaling struct {
	Row, Col []float64
	// Error is the largest relative error in a row or column sum of P.
	Error    float64
	Products int
	// Converged tells that Error is within the tolerance.
	Converged bool
}

// Apply returns diag(Row)·|a|·diag(Col).
func (s *Scaling) Apply(a *sparse.Matrix) (*sparse.Matrix, error) {
	if s == nil {
		return nil, errors.New("balance: the scaling is nil")
	}
	if err := a.Validate(); err != nil {
		return nil, err
	}
	if rows, cols := a.Dims(); rows != len(s.Row) || cols != len(s.Col) {
		return nil, fmt.Errorf("balance: a scaling of %d × %d does not fit a matrix of %d × %d", len(s.Row), len(s.Col), rows, cols)
	}
	return a.Map(func(i, j int, value float64) float64 { return scaleEntry(value, s.Row[i], s.Col[j]) }), nil
}

// scaleEntry multiplies in an order in which a symmetric scaling of a symmetric matrix rounds symmetrically.
func scaleEntry(value, rowFactor, colFactor float64) float64 {
	return math.Abs(value) * min(rowFactor, colFactor) * max(rowFactor, colFactor)
}

// Matrix scales the absolute values of a. If the sums are out of reach, it
// returns the scaling that it got to, not converged.
func Matrix(ctx context.Context, a *sparse.Matrix, opts Options) (*Scaling, error) {
	if err := validateInput(a, opts); err != nil {
		return nil, err
	}
	rows, cols := a.Dims()
	if rows != cols && (opts.RowSums == nil || opts.ColSums == nil) {
		return nil, fmt.Errorf("a %d × %d matrix has no doubly stochastic scaling: it must be square", rows, cols)
	}
	rowSums, err := targets(opts.RowSums, rows)
	if err != nil {
		return nil, err
	}
	colSums, err := targets(opts.ColSums, cols)
	if err != nil {
		return nil, err
	}
	a = absolute(a)
	system := newGeneral(a, rowSums)
	if _, err := startingFactors(a, nil, "row"); err != nil {
		return nil, err
	}
	start, err := startingFactors(system.transposed, nil, "column")
	if err != nil {
		return nil, err
	}
	scaling, err := findScaling(ctx, system, start, colSums, opts)
	if err != nil {
		return nil, err
	}
	scaling.Row = system.rowFactors
	return scaling, nil
}

// Symmetric scales the absolute values of the symmetric matrix
// a + diag(diagonal), with the same factors on both sides. A nil diagonal means
// zeros. A scaling always exists if the whole diagonal is nonzero.
func Symmetric(ctx context.Context, a *sparse.Matrix, diagonal []float64, opts Options) (*Scaling, error) {
	if err := validateInput(a, opts); err != nil {
		return nil, err
	}
	n, cols := a.Dims()
	if n != cols || diagonal != nil && len(diagonal) != n {
		return nil, fmt.Errorf("a %d × %d matrix with a diagonal of %d is not symmetric", n, cols, len(diagonal))
	}
	sums, err := targets(opts.RowSums, n)
	if err != nil {
		return nil, err
	}
	system := newSymmetric(absolute(a), diagonal)
	start, err := startingFactors(system.a, system.diagonal, "row")
	if err != nil {
		return nil, err
	}
	if err := system.a.CheckSymmetric(); err != nil {
		return nil, err
	}
	scaling, err := findScaling(ctx, system, start, sums, opts)
	if err != nil {
		return nil, err
	}
	scaling.Row = scaling.Col
	return scaling, nil
}

func validateInput(a *sparse.Matrix, opts Options) error {
	switch {
	case a.Validate() != nil:
		return a.Validate()
	case !(opts.Tol >= 0) || math.IsInf(opts.Tol, 1):
		return fmt.Errorf("balance: Options.Tol must be finite and >= 0, got %g", opts.Tol)
	case opts.MaxProducts < 0:
		return fmt.Errorf("balance: Options.MaxProducts must be >= 0, got %d", opts.MaxProducts)
	}
	return nil
}

func (o Options) withDefaults() Options {
	o.Tol, o.MaxProducts = cmp.Or(o.Tol, defaultTol), cmp.Or(o.MaxProducts, defaultMaxProducts)
	return o
}

func targets(sums []float64, n int) ([]float64, error) {
	if sums == nil {
		return slices.Repeat([]float64{1}, n), nil
	}
	if len(sums) != n {
		return nil, fmt.Errorf("%d sums for %d rows or columns", len(sums), n)
	}
	if slices.ContainsFunc(sums, func(sum float64) bool { return !(sum > 0) || math.IsInf(sum, 0) }) {
		return nil, errors.New("the sums to reach must be positive and finite")
	}
	return sums, nil
}

func absolute(a *sparse.Matrix) *sparse.Matrix {
	if _, _, values := a.Raw(); !slices.ContainsFunc(values, math.Signbit) {
		return a
	}
	return a.Map(func(_, _ int, value float64) float64 { return math.Abs(value) })
}

// startingFactors returns 1/√(largest entry) for each row of a + diag(diagonal),
// which keeps the first products from overflowing.
func startingFactors(a *sparse.Matrix, diagonal []float64, rowName string) ([]float64, error) {
	rows, _ := a.Dims()
	factors := make([]float64, rows)
	copy(factors, diagonal)
	for i, largest := range factors {
		_, values := a.Row(i)
		for _, value := range values {
			if !(value <= largest) && !math.IsNaN(largest) {
				largest = value
			}
		}
		if largest == 0 {
			return nil, fmt.Errorf("%s %d is empty, so no scaling gives it a sum", rowName, i+1)
		}
		if !(largest <= math.MaxFloat64) {
			return nil, fmt.Errorf("%s %d has an entry that is not finite", rowName, i+1)
		}
		factors[i] = 1 / math.Sqrt(largest)
	}
	return factors, nil
}
