package knn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

// zeroDistance stands for a distance of 0 in a sparse matrix, which stores no zeros.
const zeroDistance = 0x1p-1000

// FromDistances is Graph for n points with given distances, which must be finite
// and not negative. It returns each edge once. A pair may be listed in either
// order or not at all, and one that is repeated has its mean distance.
func FromDistances(ctx context.Context, n int, pairs ...sparse.Triplets) ([]sparse.Triplets, error) {
	values, ones := make([]sparse.Triplets, len(pairs)), make([]sparse.Triplets, len(pairs))
	for partIndex, part := range pairs {
		ones[partIndex] = sparse.Triplets{Rows: part.Rows, Cols: part.Cols}
		values[partIndex] = sparse.Triplets{Rows: part.Rows, Cols: part.Cols, Values: slices.Clone(part.Values)}
		for index, x := range part.Values {
			if !(x >= 0 && x <= math.MaxFloat64) {
				return nil, fmt.Errorf("knn: a distance must be finite and >= 0, got %v", x)
			}
			values[partIndex].Values[index] = max(x, zeroDistance)
		}
	}
	builder := sparse.Builder{Rows: n, Cols: n, Mirror: true}
	sums, err := builder.Build(ctx, values...)
	if err != nil {
		return nil, err
	}
	counts, err := builder.Build(ctx, ones...)
	if err != nil {
		return nil, err
	}
	nearest, widths := make([][]neighborDistance, n), make([]float64, n)
	parallel.For(n, sums.Grain(), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			nearest[i], widths[i] = selectNearest(sums, counts, i)
		}
	})
	return parallel.Map(n, pointGrain, func(_, lo, hi int) (edges sparse.Triplets) {
		for i := lo; i < hi; i++ {
			for _, neighbor := range nearest[i] {
				j := int(neighbor.index)
				if j > i || !slices.ContainsFunc(nearest[j], func(other neighborDistance) bool { return int(other.index) == i }) {
					edges.Add(i, j, weight(neighbor.distance, widths[i], widths[j]))
				}
			}
		}
		return edges
	}), ctx.Err()
}

type neighborDistance struct {
	index    int32
	distance float64
}

// selectNearest returns the nearest neighbors of point i, and its local scale.
func selectNearest(sums, counts *sparse.Matrix, i int) (nearest []neighborDistance, width float64) {
	columns, rowSums := sums.Row(i)
	_, rowCounts := counts.Row(i)
	var duplicates, distinct []neighborDistance
	for index, j := range columns {
		if distance := rowSums[index] / rowCounts[index]; int(j) != i && distance > zeroDistance {
			distinct = append(distinct, neighborDistance{j, distance})
		} else if int(j) != i && len(duplicates) < DefaultNeighbors {
			duplicates = append(duplicates, neighborDistance{j, 0})
		}
	}
	if len(distinct) == 0 {
		return duplicates, 0
	}
	slices.SortFunc(distinct, func(a, b neighborDistance) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.index, b.index))
	})
	return append(duplicates, distinct[:min(len(distinct), DefaultNeighbors-len(duplicates))]...), distinct[min(len(distinct), widthRank)-1].distance
}
