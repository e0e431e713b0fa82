package balance

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxDiagonalProducts are spent with the diagonal preconditioner, which is faster where it
	// suffices. On chains and meshes its products grow with the diameter, and those of multigrid do not.
	maxDiagonalProducts = 200
	// The costs of multigrid, in products.
	productsPerSetup, productsPerCycle = 40, 4
	// multilevelForcing is the fraction of its residual that an inner solve may leave. The shift
	// changes the step by more than that, so a more accurate solve saves no step.
	multilevelForcing = 0.03
	// maxCycles ends an inner solve that rounding stalls. Its iterate is still a descent direction.
	maxCycles = 30
	// The shift damps Newton's step, as in the method of Levenberg and Marquardt. It starts near the
	// smallest eigenvalue that maxDiagonalProducts resolve, and stays above the rounding errors.
	initialShift, minShift = 1e-5, 1e-14
	// The shift falls by shiftDecrease after a full step, and otherwise rises by shiftIncrease.
	shiftDecrease, shiftIncrease = 100, 10
	// maxFactor is near overflow. Once a factor or its reciprocal exceeds it, steps gain next to nothing.
	maxFactor = 1e300
)

// runMultilevelSteps continues the iteration with steps that algebraic multigrid finds. It
// reports false if multigrid failed, so that the diagonal preconditioner has to continue.
func (n *newton) runMultilevelSteps(ctx context.Context, g *general) bool {
	for shift := initialShift; n.unfinished() && ctx.Err() == nil; {
		if err := n.findMultilevelStep(ctx, g, shift); err != nil {
			return false
		}
		scale := min(1, lastBound/floats.Norm(n.step, math.Inf(1)))
		floats.Scale(scale, n.step)
		switch length := scale * n.takeStep(); length {
		case 0:
			return true
		case 1:
			shift = max(shift/shiftDecrease, minShift)
		default:
			shift *= shiftIncrease
		}
		if max(slices.Max(n.x), 1/slices.Min(n.x)) > maxFactor {
			break
		}
	}
	return true
}

func (n *newton) findMultilevelStep(ctx context.Context, g *general, shift float64) error {
	laplacian, err := g.buildShiftedLaplacian(n.x, n.sums, shift)
	if err != nil {
		return err
	}
	rowCount := len(g.rowSums)
	solver, err := amg.NewSolver(ctx, laplacian, amg.SolverOptions{})
	if err != nil {
		return err
	}
	rhs := make([]float64, rowCount+len(n.x))
	floats.SubTo(rhs[rowCount:], n.target, n.sums)
	result, err := solve.CG(ctx, laplacian, rhs, solver, solve.Settings{Tol: multilevelForcing, ResidualOnly: true, MaxIterations: maxCycles})
	if err != nil {
		return err
	}
	n.products += productsPerSetup + productsPerCycle*result.Iterations
	copy(n.step, result.X[rowCount:])
	return nil
}

// buildShiftedLaplacian returns the Laplacian of the bipartite graph of the scaled matrix, rows
// first, with the columns' diagonal multiplied by 1 + shift. Eliminating the rows gives the Hessian.
func (g *general) buildShiftedLaplacian(x, sums []float64, shift float64) (*sparse.Matrix, error) {
	rowCount, size := len(g.rowSums), len(g.rowSums)+len(x)
	entryCount := 2*g.a.Nonzeros() + size
	offsets, columns, values := make([]int, 1, size+1), make([]int32, 0, entryCount), make([]float64, 0, entryCount)
	appendEntry := func(column int, value float64) {
		columns, values = append(columns, int32(column)), append(values, value)
	}
	for i, sum := range g.rowSums {
		appendEntry(i, sum)
		neighbors, weights := g.a.Row(i)
		for index, j := range neighbors {
			appendEntry(rowCount+int(j), -scaleEntry(weights[index], g.rowFactors[i], x[j]))
		}
		offsets = append(offsets, len(columns))
	}
	for j, sum := range sums {
		neighbors, weights := g.transposed.Row(j)
		for index, i := range neighbors {
			appendEntry(int(i), -scaleEntry(weights[index], g.rowFactors[i], x[j]))
		}
		appendEntry(rowCount+j, sum*(1+shift))
		offsets = append(offsets, len(columns))
	}
	return sparse.New(size, size, offsets, columns, values)
}
