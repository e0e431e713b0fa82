package matching

import (
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

// Decomposition is the Dulmage-Mendelsohn decomposition of a matrix. With rows
// and columns sorted by block the matrix is block upper triangular.
//
// The first Wide blocks have more columns than rows, and the last Tall ones more
// rows than columns; an empty column or row is such a block by itself. Those
// between are square and fully indecomposable.
type Decomposition struct {
	// Transversal is a largest one, and lies inside the diagonal blocks.
	Transversal        Transversal
	RowBlock, ColBlock []int32
	Blocks, Wide, Tall int
	// Outside counts the entries above the diagonal blocks.
	Outside int
}

// IsSquare reports whether a block has as many rows as columns.
func (d *Decomposition) IsSquare(block int32) bool {
	return int(block) >= d.Wide && int(block) < d.Blocks-d.Tall
}

// HasTotalSupport reports whether every entry lies on a full transversal, which
// is when a doubly stochastic scaling exists (Sinkhorn and Knopp).
func (d *Decomposition) HasTotalSupport() bool { return d.Wide+d.Tall+d.Outside == 0 }

// DulmageMendelsohn decomposes the pattern of a's stored entries.
func DulmageMendelsohn(ctx context.Context, a *sparse.Matrix) (*Decomposition, error) {
	t, err := Maximum(ctx, a)
	if err != nil {
		return nil, err
	}
	rows, cols := a.Dims()
	a = a.WithValues(nil)
	d := &Decomposition{Transversal: t, RowBlock: slices.Repeat([]int32{Free}, rows), ColBlock: slices.Repeat([]int32{Free}, cols)}
	var wideRows, wideCols, tallRows, tallCols []int32
	if t.Size < cols {
		wideCols, wideRows = t.surplusPart(a.Transpose())
	}
	if t.Size < rows {
		tallRows, tallCols = (&Transversal{ColOf: t.RowOf, RowOf: t.ColOf}).surplusPart(a)
	}
	squareRows := make([]int32, 0, t.Size)
	taken := make([]bool, rows)
	for _, i := range slices.Concat(wideRows, tallRows) {
		taken[i] = true
	}
	squareCols := make([]int32, 0, t.Size)
	for i, j := range t.ColOf {
		if !taken[i] {
			squareRows, squareCols = append(squareRows, int32(i)), append(squareCols, j)
		}
	}

	d.Wide = d.addConnected(a, wideRows, wideCols)
	strong := graph.StrongComponents(a.Select(squareRows, squareCols))
	d.add(squareRows, squareCols, strong.Labels, strong.Labels, strong.K)
	d.Tall = d.addConnected(a, tallRows, tallCols)

	for i, block := range d.RowBlock {
		columns, _ := a.Row(i)
		for _, j := range columns {
			if d.ColBlock[j] != block {
				d.Outside++
			}
		}
	}
	return d, ctx.Err()
}

// surplusPart returns the columns that alternating paths reach from the free
// ones, and the rows matched to them.
func (t *Transversal) surplusPart(byColumn *sparse.Matrix) (cols, rows []int32) {
	distance := make([]int32, len(t.RowOf))
	t.measureDistances(byColumn, distance)
	for j, i := range t.RowOf {
		if int(distance[j]) < len(distance) {
			cols = append(cols, int32(j))
			if i != Free {
				rows = append(rows, i)
			}
		}
	}
	return cols, rows
}

// addConnected makes a block of each connected piece of a submatrix, and returns
// their number.
func (d *Decomposition) addConnected(a *sparse.Matrix, rows, cols []int32) int {
	components := a.Select(rows, cols).Bipartite().BreadthFirst()
	labels := components.Labels()
	d.add(rows, cols, labels, labels[len(rows):], components.Count())
	return components.Count()
}

// add appends count blocks, given the label among them of each listed row and column.
func (d *Decomposition) add(rows, cols, rowLabels, colLabels []int32, count int) {
	for at, i := range rows {
		d.RowBlock[i] = int32(d.Blocks) + rowLabels[at]
	}
	for at, j := range cols {
		d.ColBlock[j] = int32(d.Blocks) + colLabels[at]
	}
	d.Blocks += count
}
