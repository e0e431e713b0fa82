package knn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// From minDenseFraction of nonzeros on, SIMD products on dense storage are faster
	// than scattered updates. It applies to a whole matrix and to a single column.
	minDenseFraction = 0.25
	// Up to maxNarrowColumns, dense storage is small at any density, and its indexes prune the search.
	maxNarrowColumns = 32
	// columnGrain is the chunk of a parallel loop over sparse columns.
	columnGrain = 256
)

// sparsePoints has rows with ascending columns and without stored zeros. It owns its values.
type sparsePoints struct{ *sparse.Matrix }

// needsSparseStorage reports whether m is searched without a dense copy.
func needsSparseStorage(m *sparse.Matrix) bool {
	n, dim := m.Dims()
	return dim > maxNarrowColumns && float64(m.Nonzeros()) < minDenseFraction*float64(n)*float64(dim)
}

// newSparsePoints is newDensePoints for sparse storage.
func newSparsePoints(ctx context.Context, data *sparse.Matrix, mode Standardize, r *Neighbors) (p *sparsePoints, unit float64, err error) {
	n, _ := data.Dims()
	for i := range n {
		columns, values := data.Row(i)
		if index := slices.IndexFunc(values, func(x float64) bool { return !(math.Abs(x) <= maxValue) }); index >= 0 {
			return nil, 0, newValueError(i, int(columns[index]), values[index])
		}
	}
	if data, err = dropEmptyColumns(data); err != nil || ctx.Err() != nil {
		return nil, 0, cmp.Or(err, ctx.Err())
	}
	byColumn := dropStoredZeros(data).Transpose()
	columns, err := computeSparseColumnStats(ctx, byColumn, mode)
	if err != nil {
		return nil, 0, err
	}
	divisors := r.chooseDivisors(columns, mode)
	unit = chooseUnit(columns, divisors)
	if !hasSortedRows(data) {
		data = byColumn.Transpose()
	}
	scaled := data.Map(func(_, j int, x float64) float64 { return x / divisors[j] / unit })
	return &sparsePoints{dropStoredZeros(scaled)}, unit, ctx.Err()
}

// dropEmptyColumns keeps the cost of hashed features independent of the size of the hash space.
func dropEmptyColumns(m *sparse.Matrix) (*sparse.Matrix, error) {
	n, dim := m.Dims()
	if dim <= m.Nonzeros() {
		return m, nil
	}
	offsets, columns, values := m.Raw()
	usedColumns, renumbered := slices.Compact(slices.Sorted(slices.Values(columns))), make([]int32, len(columns))
	for index, j := range columns {
		position, _ := slices.BinarySearch(usedColumns, j)
		renumbered[index] = int32(position)
	}
	return sparse.New(n, len(usedColumns), offsets, renumbered, values)
}

func hasSortedRows(m *sparse.Matrix) bool {
	n, _ := m.Dims()
	for i := range n {
		if columns, _ := m.Row(i); !slices.IsSorted(columns) {
			return false
		}
	}
	return true
}

func dropStoredZeros(m *sparse.Matrix) *sparse.Matrix {
	if _, _, values := m.Raw(); !slices.Contains(values, 0) {
		return m
	}
	return m.Filter(func(_, _ int, x float64) bool { return x != 0 })
}

// computeSparseColumnStats is computeColumnStats for the transposed data. Where mode
// cannot lead to standardizing, it sets only maxMagnitude and isMostlyConstant.
func computeSparseColumnStats(ctx context.Context, byColumn *sparse.Matrix, mode Standardize) ([]columnStats, error) {
	dim, n := byColumn.Dims()
	columns := make([]columnStats, dim)
	var denseColumns []int32
	for j := range columns {
		_, values := byColumn.Row(j)
		for _, x := range values {
			columns[j].maxMagnitude = max(columns[j].maxMagnitude, math.Abs(x))
		}
		if columns[j].isMostlyConstant = 2*len(values) < n; !columns[j].isMostlyConstant {
			denseColumns = append(denseColumns, int32(j))
		}
	}
	if mode == Never || mode == IfUnequal && len(denseColumns) == 0 {
		return columns, ctx.Err()
	}
	sampleIndexes := slices.Repeat([]int32{-1}, n)
	sampledRows := sampleRows(n, dim)
	for index, i := range sampledRows {
		sampleIndexes[i] = int32(index)
	}
	parallel.For(dim, columnGrain, func(_, lo, hi int) {
		sample := make([]float64, len(sampledRows))
		for j := lo; j < hi && ctx.Err() == nil; j++ {
			if columns[j].isMostlyConstant {
				rows, values := byColumn.Row(j)
				columns[j].measureSparseColumn(rows, values, sampleIndexes, sample)
			}
		}
	})
	if len(denseColumns) == 0 {
		return columns, ctx.Err()
	}
	dense := mat.NewDense(n, len(denseColumns), memory.Make[float64](n*len(denseColumns)))
	for index, j := range denseColumns {
		rows, values := byColumn.Row(int(j))
		for entry, i := range rows {
			dense.Set(int(i), index, values[entry])
		}
	}
	denseStats, err := computeColumnStats(ctx, dense)
	for index, stats := range denseStats {
		columns[denseColumns[index]] = stats
	}
	return columns, err
}

// measureSparseColumn completes the statistics of a column that is mostly zero. sampleIndexes
// has the index in sample of every row, or −1; sample is scratch space.
func (c *columnStats) measureSparseColumn(rows []int32, values []float64, sampleIndexes []int32, sample []float64) {
	clear(sample)
	for entry, i := range rows {
		if index := sampleIndexes[i]; index >= 0 {
			sample[index] = values[entry]
		}
	}
	c.measureSample(sample)
	moments := momentSums{unit: c.getInlierMagnitude(), count: len(sampleIndexes)}
	for _, x := range values {
		moments.addValue(c, x)
	}
	c.deviation = moments.computeDeviation()
}

func (p *sparsePoints) normalizeRows() []bool {
	n, _ := p.Dims()
	offsets, _, values := p.Raw()
	return normalizeEach(n, func(i int) []float64 { return values[offsets[i]:offsets[i+1]] })
}

func (p *sparsePoints) keepRows(rows []int32) {
	_, dim := p.Dims()
	p.Matrix = p.Select(rows, graph.Singletons(dim).Labels)
}

func (p *sparsePoints) hashRow(i int) (hash uint64) {
	columns, values := p.Row(i)
	for entry, j := range columns {
		hash += random.Stream(math.Float64bits(values[entry])).Bits(int(j))
	}
	return hash
}

func (p *sparsePoints) areRowsEqual(i, j int) bool {
	columns, values := p.Row(i)
	otherColumns, otherValues := p.Row(j)
	return slices.Equal(columns, otherColumns) && slices.Equal(values, otherValues)
}

// computeSquaredDistance merges rows i and j, so it is free of cancellation.
func (p *sparsePoints) computeSquaredDistance(i, j int) (sum float64) {
	columns, values := p.Row(i)
	otherColumns, otherValues := p.Row(j)
	for a, b := 0, 0; a < len(columns) || b < len(otherColumns); {
		var difference float64
		switch {
		case b == len(otherColumns) || a < len(columns) && columns[a] < otherColumns[b]:
			difference, a = values[a], a+1
		case a == len(columns) || otherColumns[b] < columns[a]:
			difference, b = otherValues[b], b+1
		default:
			difference, a, b = values[a]-otherValues[b], a+1, b+1
		}
		sum += difference * difference
	}
	return sum
}
