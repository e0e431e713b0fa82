package compare

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/smoothcut/smoothcut/internal/panel"
)

// firstCheckStep is the first Lanczos step with a convergence check. Later checks come a
// quarter of the steps apart, since each costs their square.
const firstCheckStep = 8

var errStepLimit = errors.New("the Lanczos method reached its step limit")

// findLowestEigenvector runs the Lanczos method from start until the residual is at most
// tolerance. A second run of the recurrence adds up the vector, so no basis is stored.
func findLowestEigenvector(ctx context.Context, apply func(dst, x []float64), start []float64, tolerance float64, maxStepCount int) (vector []float64, stepCount int, err error) {
	var alphas, betas, coefficients []float64
	nextCheckStep := firstCheckStep
	runLanczos(apply, start, func(_ []float64, alpha, beta float64) bool {
		alphas, betas = append(alphas, alpha), append(betas, beta)
		if len(alphas) >= nextCheckStep || beta <= tolerance {
			nextCheckStep += nextCheckStep / 4
			if y := solveTridiagonal(alphas, betas, tolerance); beta*math.Abs(y[len(y)-1]) <= tolerance {
				coefficients = y
			}
		}
		return coefficients == nil && len(alphas) < maxStepCount && ctx.Err() == nil
	})
	if coefficients == nil {
		return nil, len(alphas), errStepLimit
	}
	vector = make([]float64, len(start))
	runLanczos(apply, start, func(q []float64, _, _ float64) bool {
		panel.Combine(vector, panel.All(1), vector, panel.All(coefficients[0]), q)
		coefficients = coefficients[1:]
		return len(coefficients) > 0 && ctx.Err() == nil
	})
	return vector, len(alphas), nil
}

// runLanczos visits each Lanczos vector with its entries of the tridiagonal matrix, while visit returns true.
func runLanczos(apply func(dst, x []float64), start []float64, visit func(q []float64, alpha, beta float64) bool) {
	previous, current, next := make([]float64, len(start)), make([]float64, len(start)), slices.Clone(start)
	for beta := math.Sqrt(panel.Dot(start, start)); ; {
		previous, current, next = current, next, previous
		panel.Combine(current, panel.All(1/beta), current, panel.All(0), current)
		apply(next, current)
		panel.Combine(next, panel.All(1), next, panel.All(-beta), previous)
		alpha := panel.Dot(next, current)
		panel.Combine(next, panel.All(1), next, panel.All(-alpha), current)
		if beta = math.Sqrt(panel.Dot(next, next)); !visit(current, alpha, beta) {
			return
		}
	}
}

// solveTridiagonal returns the lowest eigenvector of the Lanczos matrix, by inverse iteration
// with a shift just under its eigenvalue.
func solveTridiagonal(alphas, betas []float64, tolerance float64) []float64 {
	const iterationCount = 3
	n, lapack := len(alphas), gonum.Implementation{}
	values := slices.Clone(alphas)
	lapack.Dsterf(n, values, slices.Clone(betas))
	diagonal, offDiagonal, y := make([]float64, n), slices.Clone(betas), make([]float64, n)
	for i, alpha := range alphas {
		diagonal[i] = alpha - values[0] + tolerance/16
	}
	lapack.Dpttrf(n, diagonal, offDiagonal)
	y[0] = 1
	for range iterationCount {
		lapack.Dpttrs(n, 1, diagonal, offDiagonal, y, 1)
		panel.Combine(y, panel.All(1/math.Sqrt(panel.Dot(y, y))), y, panel.All(0), y)
	}
	return y
}
