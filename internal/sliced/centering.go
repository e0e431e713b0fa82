package sliced

import (
	"math"

	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/sparse"
)

// pieceLength is the length of the pieces that a large cluster's sum is cut
// into, so that it fills slices and threads.
const pieceLength = 64

// Centering projects panels onto the vectors that are zero on a layout's padding
// and orthogonal to each cluster's part of a normal vector.
type Centering struct {
	padding                       []int
	sumPieces, sumClusters, basis *Matrix
	pieceSums, clusterSums        []float64
	width                         int // of the panel that the sums come from
}

// NewCentering takes for each row a label under count, and the entries of the normal and
// of the direction along which to project. If those are equal, the projection is orthogonal.
func (l *Layout) NewCentering(labels []int32, count int, normal, direction []float64) *Centering {
	lengths := make([]float64, count)
	for i, c := range labels {
		lengths[c] += normal[i] * direction[i]
	}
	for c, square := range lengths {
		lengths[c] = math.Sqrt(square)
	}
	unit := func(vector []float64, i int32) float64 { return vector[i] / lengths[labels[i]] }

	c := new(Centering)
	placed := memory.Make[int32](l.Size())
	for place, i := range l.Order {
		if i < 0 {
			placed[place], c.padding = int32(count), append(c.padding, place)
		} else {
			placed[place] = labels[i]
		}
	}
	var pieces [][]int32
	var pieceLengths []int32
	members, firstPiece, pieceCounts := sparse.GroupBy(placed, count+1), make([]int, count), make([]int32, Padded(count))
	for cluster := range count {
		firstPiece[cluster] = len(pieces)
		for rest := members.Of(cluster); len(rest) > 0; pieceCounts[cluster]++ {
			length := min(pieceLength, len(rest))
			pieces, pieceLengths, rest = append(pieces, rest[:length]), append(pieceLengths, int32(length)), rest[length:]
		}
	}
	pieceLengths = append(pieceLengths, make([]int32, Padded(len(pieces))-len(pieces))...)
	c.sumPieces = Build(pieceLengths, []int{len(pieceLengths)}, l.Size(), func(piece int, row *Row) {
		for _, place := range pieces[piece] {
			row.Add(place, unit(normal, l.Order[place]))
		}
	})
	c.sumClusters = Build(pieceCounts, []int{len(pieceCounts)}, len(pieces), func(cluster int, row *Row) {
		for piece := range pieceCounts[cluster] {
			row.Add(int32(firstPiece[cluster])+piece, 1)
		}
	})
	c.basis = l.Rows(count, func(int) int { return 1 }, func(i int, row *Row) { row.Add(labels[i], unit(direction, int32(i))) })
	c.pieceSums, c.clusterSums = memory.Make[float64](len(pieceLengths)*kernel.Lanes), memory.Make[float64](len(pieceCounts)*kernel.Lanes)
	return c
}

// Apply projects x, a panel or a narrow one, in place.
func (c *Centering) Apply(x []float64) {
	width := len(x) / c.basis.rows
	pieceSums, clusterSums := c.pieceSums[:c.sumPieces.rows*width], c.clusterSums[:c.sumClusters.rows*width]
	if width != c.width { // One precision's numbers need not be finite in the other.
		clear(pieceSums)
		clear(clusterSums)
		c.width = width
	}
	c.sumPieces.Mul(pieceSums, 1, x)
	c.sumClusters.Mul(clusterSums, 1, pieceSums)
	c.basis.Mul(x, -1, clusterSums, Term{Factor: 1, Of: x})
	for _, place := range c.padding {
		clear(x[place*width:][:width])
	}
}
