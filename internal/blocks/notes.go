package blocks

import (
	"fmt"

	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
	"github.com/smoothcut/smoothcut/sparse/balance"
)

// describeSigns returns a note if a has entries of both signs.
func describeSigns(a *sparse.Matrix) []string {
	_, _, values := a.Raw()
	negativeCount := 0
	for _, value := range values {
		if value < 0 {
			negativeCount++
		}
	}
	if negativeCount == 0 || negativeCount == len(values) {
		return nil
	}
	return []string{fmt.Sprintf("signs are ignored: %d of the %d entries (%.0f%%) are negative, and only magnitudes determine the clusters",
		negativeCount, len(values), 100*float64(negativeCount)/float64(len(values)))}
}

// describeTriangle returns a note if a may be one triangle of a symmetric matrix. With
// named rows, the triangle may be permuted; d then has a block for each row.
func describeTriangle(a *sparse.Matrix, d *matching.Decomposition) []string {
	rows, cols := a.Dims()
	hasUpper, hasLower := false, false
	for i := 0; i < rows && (!hasUpper || !hasLower); i++ {
		columns, _ := a.Row(i)
		for _, j := range columns {
			hasUpper, hasLower = hasUpper || int(j) > i, hasLower || int(j) < i
		}
	}
	isPermutedTriangle := d.Transversal.Size == rows && d.Blocks == rows && d.Outside > 0 && hasFullDiagonal(a)
	if rows != cols || hasUpper == hasLower && !isPermutedTriangle {
		return nil
	}
	return []string{"the matrix is triangular, so it splits into trivial blocks; if the file holds one triangle of a symmetric matrix, give --symmetrize"}
}

func hasFullDiagonal(a *sparse.Matrix) bool {
	rows, cols := a.Dims()
	for i := range min(rows, cols) {
		if a.At(i, i) == 0 {
			return false
		}
	}
	return true
}

// describeMissingSupport returns notes on why the whole matrix has no doubly stochastic scaling.
func describeMissingSupport(d *matching.Decomposition) []string {
	rows, cols := len(d.RowBlock), len(d.ColBlock)
	var cause string
	switch {
	case d.HasTotalSupport():
		return nil
	case rows != cols:
		cause = fmt.Sprintf("it is rectangular (%d × %d, structural rank %d)", rows, cols, d.Transversal.Size)
	case d.Transversal.Size < rows:
		cause = fmt.Sprintf("it is structurally singular (structural rank %d of %d)", d.Transversal.Size, rows)
	default:
		cause = "it has support but not total support"
	}
	note := "the matrix has no doubly stochastic scaling: " + cause
	if d.Blocks > 1 {
		note += fmt.Sprintf("; its %d Dulmage-Mendelsohn blocks were scaled one by one", d.Blocks)
	}
	if d.Outside > 0 {
		note += fmt.Sprintf(", without the entries between them (%d)", d.Outside)
	}
	if d.Wide+d.Tall > 0 {
		return []string{note, "in blocks that are not square, the sums are in proportion to the numbers of entries"}
	}
	return []string{note}
}

// DescribeNonConvergence returns a note for the user, or nil if s has converged.
func DescribeNonConvergence(s *balance.Scaling) []string {
	if s.Converged {
		return nil
	}
	return []string{fmt.Sprintf("the scaling stopped after %d products, with sums off by up to %.2g", s.Products, s.Error)}
}
