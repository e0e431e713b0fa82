package solve

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

// ErrInconsistent marks a singular system whose right-hand side allows no solution.
var ErrInconsistent = errors.New("the right-hand side is inconsistent")

// zeroSum is how far rounding may leave a row's sum from zero, as a share of
// the sum of its magnitudes.
const zeroSum = 1e-13

// Laplacian returns D − W, in which loops cancel. An invalid graph gives an invalid matrix.
func Laplacian(g *graph.Graph) *sparse.Matrix {
	if g.Validate() != nil {
		return new(sparse.Matrix)
	}
	n, w := g.Vertices(), g.Adjacency()
	offsets, size := make([]int, n+1), w.Nonzeros()+n
	columns, values := make([]int32, 0, size), make([]float64, 0, size)
	for v, degree := range w.RowSums() {
		neighbors, weights := w.Row(v)
		if len(neighbors) > 0 {
			columns, values = append(append(columns, int32(v)), neighbors...), append(values, degree)
		}
		for _, weight := range weights {
			values = append(values, -weight)
		}
		offsets[v+1] = len(columns)
	}
	laplacian, _ := sparse.New(n, n, offsets, columns, values) // valid, since the graph is
	return laplacian
}

// ComputeRowSums returns A·1, the right-hand side whose solution is all ones. On a
// component whose rows all sum to zero it is exactly zero, because the rounding
// errors would allow no solution. It returns nil unless a is square.
func ComputeRowSums(a *sparse.Matrix) []float64 {
	if a.CheckSquare() != nil {
		return nil
	}
	sums := a.RowSums()
	if !a.IsSymmetric() {
		if !slices.Contains(findGroundedRows(a), true) {
			clear(sums)
		}
		return sums
	}
	for _, rows := range findSingularComponents(a) {
		for _, i := range rows {
			sums[i] = 0
		}
	}
	return sums
}

// GroundLaplacian returns a with the largest diagonal entry doubled in each connected
// component whose rows all sum to zero, and 1 in place of a zero entry. That makes a
// Laplacian nonsingular, and keeps one solution of each consistent system: its LU is
// an exact preconditioner for [CG]. Any other matrix is returned itself.
func GroundLaplacian(a *sparse.Matrix) *sparse.Matrix {
	if !a.IsSymmetric() {
		return a
	}
	var additions sparse.Triplets
	for _, rows := range findSingularComponents(a) {
		row, largest := int(rows[0]), 0.0
		for _, i := range rows {
			if value := a.At(int(i), int(i)); math.Abs(value) > math.Abs(largest) {
				row, largest = int(i), value
			}
		}
		additions.Add(row, row, cmp.Or(largest, 1))
	}
	if additions.Rows == nil {
		return a
	}
	n, _ := a.Dims()
	grounded, _ := sparse.FromTriplets(n, n, a.ToTriplets(), additions) // valid, since a is
	return grounded
}

// findSingularComponents returns the connected components of a symmetric matrix
// whose rows all sum to zero.
func findSingularComponents(a *sparse.Matrix) (singular [][]int32) {
	isGrounded := findGroundedRows(a)
	if !slices.Contains(isGrounded, false) {
		return nil
	}
	components := a.BreadthFirst()
	for c := range components.Count() {
		if rows := components.Of(c); !slices.ContainsFunc(rows, func(i int32) bool { return isGrounded[i] }) {
			singular = append(singular, rows)
		}
	}
	return singular
}

// findGroundedRows marks each row that does not sum to zero, or has an entry in the
// column of an earlier marked row. On a mesh that marks all, and spares a search.
func findGroundedRows(a *sparse.Matrix) []bool {
	n, _ := a.Dims()
	isGrounded, isAnyGrounded := make([]bool, n), false
	for i := range isGrounded {
		columns, values := a.Row(i)
		isGrounded[i] = isAnyGrounded && slices.ContainsFunc(columns, func(j int32) bool { return isGrounded[j] }) || !hasZeroSum(values)
		isAnyGrounded = isAnyGrounded || isGrounded[i]
	}
	return isGrounded
}

// hasZeroSum reports whether values sum to zero up to rounding.
func hasZeroSum(values []float64) bool {
	sum, magnitude := 0.0, 0.0
	for _, v := range values {
		sum, magnitude = sum+v, magnitude+math.Abs(v)
	}
	return math.Abs(sum) <= zeroSum*magnitude
}

// nullSpace describes the connected components of a symmetric matrix whose rows
// all sum to zero. Their indicator vectors are null vectors.
type nullSpace struct {
	components [][]int32
	// rhsNorm is the norm of the part of b in the null space, which stays in every residual.
	rhsNorm float64
}

// projectOntoRange sets nullSpace, if there is one, and replaces b by its
// orthogonal projection onto the range. It is an error if that changes b by more
// than maxNorm.
func (s *system) projectOntoRange(maxNorm float64) error {
	space := nullSpace{components: findSingularComponents(s.a)}
	var worstRow int32
	var worstNorm, worstSum float64
	for _, rows := range space.components {
		sum := sumEntries(s.b, rows)
		componentNorm := math.Abs(sum) / math.Sqrt(float64(len(rows)))
		if componentNorm > worstNorm {
			worstRow, worstNorm, worstSum = rows[0], componentNorm, sum
		}
		space.rhsNorm = math.Hypot(space.rhsNorm, componentNorm)
	}
	if space.rhsNorm > maxNorm {
		return fmt.Errorf("%w: the matrix is singular, since the rows of the component of row %d sum to zero, "+
			"so the right-hand side must sum to zero there too, but it sums to %.3g", ErrInconsistent, worstRow+1, worstSum)
	}
	if space.components != nil {
		s.nullSpace, s.b = &space, slices.Clone(s.b)
		fillVector(s.rowScales, 1)
		space.removeSums(s.b, s.rowScales)
	}
	return nil
}

// removeSums makes x sum to zero on each component, by changes proportional to weights.
func (n *nullSpace) removeSums(x, weights []float64) {
	for _, rows := range n.components {
		if totalWeight := sumEntries(weights, rows); totalWeight > 0 {
			factor := sumEntries(x, rows) / totalWeight
			for _, i := range rows {
				x[i] -= factor * weights[i]
			}
		}
	}
}

func sumEntries(x []float64, indices []int32) (sum float64) {
	for _, i := range indices {
		sum += x[i]
	}
	return sum
}
