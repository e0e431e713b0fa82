package knn

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

// The largest coordinate is scaled to about 2^headroom: squares then fit a
// float32, and so do those of differences many orders of magnitude smaller.
const headroom = 40

// pointSet is a scaled copy of the data, in dense or sparse storage.
type pointSet interface {
	// normalizeRows scales each nonzero row to the length 2^headroom, and reports which are zero.
	normalizeRows() (isZero []bool)
	// keepRows drops all but the given rows, which ascend.
	keepRows(rows []int32)
	hashRow(i int) uint64
	areRowsEqual(i, j int) bool
	// findNeighbors fills found, by Euclidean distance.
	findNeighbors(ctx context.Context, found lists, opts Options) (isExact bool, recall float64, err error)
}

// points are n rows of dim coordinates.
type points struct {
	n, dim int
	data   []float64
}

func (p *points) row(i int) []float64 { return p.data[i*p.dim:][:p.dim] }

// newDensePoints returns a copy of data in which Euclidean distance, times unit, is
// that of the standardized data. It sets r.Standardized.
func newDensePoints(ctx context.Context, data mat.Matrix, mode Standardize, r *Neighbors) (p *points, unit float64, err error) {
	dense := convertToDense(data)
	n, dim := dense.Dims()
	columns, err := computeColumnStats(ctx, dense)
	if err != nil {
		return nil, 0, err
	}
	divisors := r.chooseDivisors(columns, mode)
	unit = chooseUnit(columns, divisors)
	p = &points{n, dim, memory.Make[float64](n * dim)}
	parallel.For(n, pointGrain, func(_, lo, hi int) {
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			for j, x := range dense.RawRowView(i) {
				p.data[i*dim+j] = x / divisors[j] / unit
			}
		}
	})
	return p, unit, ctx.Err()
}

func convertToDense(data mat.Matrix) *mat.Dense {
	switch data := data.(type) {
	case *mat.Dense:
		return data
	case interface {
		mat.Matrix
		mat.NonZeroDoer
	}:
		n, dim := data.Dims()
		dense := mat.NewDense(n, dim, memory.Make[float64](n*dim))
		data.DoNonZero(dense.Set)
		return dense
	}
	return mat.DenseCopyOf(data)
}

// chooseUnit returns the power of 2 that scales the largest divided value to about 2^headroom.
func chooseUnit(columns []columnStats, divisors []float64) float64 {
	maxMagnitude := 0.0
	for j, c := range columns {
		maxMagnitude = max(maxMagnitude, c.maxMagnitude/divisors[j])
	}
	_, exponent := math.Frexp(maxMagnitude)
	return math.Ldexp(1, max(exponent-headroom, -1000))
}

func newValueError(i, j int, x float64) error {
	return fmt.Errorf("feature %d of point %d is %g, but must be finite and within ±%g", j+1, i+1, x, maxValue)
}

func (p *points) normalizeRows() []bool {
	return normalizeEach(p.n, p.row)
}

// normalizeEach implements pointSet.normalizeRows on the values that getRow returns.
func normalizeEach(n int, getRow func(i int) []float64) []bool {
	isZero := make([]bool, n)
	parallel.For(n, pointGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := getRow(i)
			norm := floats.Norm(row, 2)
			isZero[i] = norm == 0
			for j := 0; j < len(row) && norm > 0; j++ {
				row[j] = row[j] / norm * (1 << headroom)
			}
		}
	})
	return isZero
}

func (p *points) keepRows(rows []int32) {
	for index, i := range rows {
		copy(p.row(index), p.row(int(i)))
	}
	p.n, p.data = len(rows), p.data[:len(rows)*p.dim]
}

func (p *points) hashRow(i int) (hash uint64) {
	for _, x := range p.row(i) {
		hash = random.Stream(hash ^ math.Float64bits(x+0)).Bits(0) // −0 + 0 is 0
	}
	return hash
}

func (p *points) areRowsEqual(i, j int) bool { return slices.Equal(p.row(i), p.row(j)) }

func (p *points) findNeighbors(ctx context.Context, found lists, opts Options) (isExact bool, recall float64, err error) {
	if p.dim <= treeDims {
		return true, 1, searchTree(ctx, p, found)
	}
	return searchCells(ctx, p, found, opts)
}

// dropDuplicates keeps the first of each set of equal rows among the n of p, and
// returns the index among the kept rows of each original row.
func dropDuplicates(p pointSet, n int) graph.Partition {
	hashes := memory.Make[uint64](n)
	parallel.For(n, pointGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			hashes[i] = p.hashRow(i)
		}
	})
	slots := memory.Make[int32](2 << bits.Len(uint(n))) // a kept row plus 1, or 0
	labels, keptRows, mask := memory.Make[int32](n), make([]int32, 0, n), uint64(len(slots)-1)
	for i, hash := range hashes {
		slot := hash & mask
		for slots[slot] != 0 && (hashes[slots[slot]-1] != hash || !p.areRowsEqual(int(slots[slot]-1), i)) {
			slot = (slot + 1) & mask
		}
		if slots[slot] == 0 {
			slots[slot], labels[i], keptRows = int32(i+1), int32(len(keptRows)), append(keptRows, int32(i))
		}
		labels[i] = labels[slots[slot]-1]
	}
	if len(keptRows) < n {
		p.keepRows(keptRows)
	}
	return graph.Partition{Labels: labels, K: len(keptRows)}
}
