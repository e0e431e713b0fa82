package shard

import (
	"cmp"
	"slices"

	"github.com/smoothcut/smoothcut/internal/arrays"
	"github.com/smoothcut/smoothcut/sparse"
)

// buildShard sums the messages for one shard. The result does not depend on their order.
func buildShard(messages []arrays.File) ([]arrays.File, error) {
	bounds := arrays.Get[int32](messages[0], "range")
	firstRow, rowCount, vertexCount := bounds[0], int(bounds[1]-bounds[0]), int(bounds[2])
	var outgoingParts, incomingParts []sparse.Triplets
	for _, message := range messages {
		outgoingParts, incomingParts = append(outgoingParts, getTriplets(message, outgoing)), append(incomingParts, getTriplets(message, incoming))
	}
	builder := matrixBuilder{rowCount, vertexCount}
	matrix, err := builder.build(slices.Concat(outgoingParts, incomingParts))
	if err != nil {
		return nil, err
	}
	s := newShard(matrix, firstRow)
	if countTriplets(outgoingParts) == countTriplets(incomingParts) && countTriplets(outgoingParts) >= matrix.Nonzeros() {
		s.isMirrored, err = builder.areEqual(outgoingParts, incomingParts)
	}
	return []arrays.File{s.encode()}, err
}

func countTriplets(parts []sparse.Triplets) (count int) {
	for _, part := range parts {
		count += len(part.Rows)
	}
	return count
}

type matrixBuilder struct{ rowCount, columnCount int }

// build adds repeated entries in ascending order, since rounding depends on the order.
func (b matrixBuilder) build(parts []sparse.Triplets) (*sparse.Matrix, error) {
	matrix, err := sparse.FromTriplets(b.rowCount, b.columnCount, parts...)
	if err != nil || matrix.Nonzeros() == countTriplets(parts) || !slices.ContainsFunc(parts, hasFractions) {
		return matrix, err
	}
	type entry struct {
		row, column int32
		value       float64
	}
	entries := make([]entry, 0, countTriplets(parts))
	for _, part := range parts {
		for index, row := range part.Rows {
			entries = append(entries, entry{row, part.Cols[index], part.Value(index)})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
	var sorted sparse.Triplets
	for _, e := range entries {
		sorted.Add(int(e.row), int(e.column), e.value)
	}
	return sparse.FromTriplets(b.rowCount, b.columnCount, sorted)
}

func hasFractions(part sparse.Triplets) bool {
	return slices.ContainsFunc(part.Values, func(value float64) bool { return value != float64(int32(value)) })
}

func (b matrixBuilder) areEqual(first, second []sparse.Triplets) (bool, error) {
	firstMatrix, firstErr := b.build(first)
	secondMatrix, secondErr := b.build(second)
	if err := cmp.Or(firstErr, secondErr); err != nil {
		return false, err
	}
	for row := range b.rowCount {
		firstColumns, firstValues := firstMatrix.Row(row)
		secondColumns, secondValues := secondMatrix.Row(row)
		if !slices.Equal(firstColumns, secondColumns) || !slices.EqualFunc(firstValues, secondValues, sparse.IsEqualUpToRounding) {
			return false, nil
		}
	}
	return true, nil
}

// newShard takes the rows from firstRow on, with global columns. An input loop has been added from both its ends.
func newShard(matrix *sparse.Matrix, firstRow int32) *shard {
	rowCount, vertexCount := matrix.Dims()
	s := &shard{offsets: make([]int, rowCount+1), columns: make([]int32, 0, matrix.Nonzeros()+rowCount), loops: make([]float64, rowCount), unit: 1}
	_, _, storedWeights := matrix.Raw()
	s.weights = make([]float64, 0, len(storedWeights))
	// Counting from firstRow, cyclically, puts the rows first. Ascending columns are the fastest to validate.
	for row := range rowCount {
		columns, weights := matrix.Row(row)
		start, _ := slices.BinarySearch(columns, firstRow)
		for _, segment := range []struct{ lo, hi, shift int }{{start, len(columns), -int(firstRow)}, {0, start, vertexCount - int(firstRow)}} {
			for index := segment.lo; index < segment.hi; index++ {
				column := int(columns[index]) + segment.shift
				if column == row {
					s.loops[row] = weights[index]
					continue
				}
				s.columns = append(s.columns, int32(column))
				if storedWeights != nil {
					s.weights = append(s.weights, weights[index])
				}
			}
		}
		s.offsets[row+1] = len(s.columns)
	}
	if len(s.weights) > 0 && slices.Min(s.weights) == slices.Max(s.weights) {
		s.weights, s.unit = nil, s.weights[0]
	}
	indices := s.columns
	for row := range int32(rowCount) { // also those without a neighbour in the shard
		indices = append(indices, row)
	}
	s.vertices = replaceByRanks(indices, vertexCount)
	for index, v := range s.vertices {
		s.vertices[index] = int32((int(v) + int(firstRow)) % vertexCount)
	}
	return s
}
