package knn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// queryBatchSize queries share one pass over the dense columns, which would
	// otherwise be bound by memory bandwidth.
	queryBatchSize = 6 * kernel.SliceRows
	// distanceTolerance bounds the relative error of a squared distance. Distances
	// that agree within it are ties, and the first candidate wins.
	distanceTolerance = 1e-10
	// A query whose postings number under 1/scanCostRatio of the points visits those
	// postings again, which is then cheaper than a scan of all points.
	scanCostRatio = 8
)

// invertedIndex gives the inner products of a sparse point with all others, from which
// |x − y|² = |x|² + |y|² − 2⟨x, y⟩. Most of the products come from a few frequent
// columns, such as common words, so those are stored densely for the SIMD kernel.
type invertedIndex struct {
	*sparsePoints
	// postings lists the points of each column.
	postings *sparse.Matrix
	// denseIndexes has each column's index among the denseCount dense ones, or −1.
	denseIndexes []int32
	denseCount   int
	// panels has the dense columns of kernel.Lanes points at a time, column after column.
	panels []float64
	// halfNorms has |y|²/2, reduced by relativeError so that no neighbour is missed.
	halfNorms     []float64
	relativeError float64
	// pointsByNorm lists the points by ascending norm.
	pointsByNorm []int32
}

// sparseQuery is the search for the neighbours of one point.
type sparseQuery struct {
	*invertedIndex
	point int32
	// products has the inner product with every point.
	products []float64
	// neighbors and squaredDistances are the nearest points so far.
	neighbors        []int32
	squaredDistances []float64
	// A point j can be nearer than the last of those only if halfNorms[j] − products[j] < limit.
	limit float64
}

func (p *sparsePoints) findNeighbors(ctx context.Context, found lists, opts Options) (isExact bool, recall float64, err error) {
	opts.Progress("index", 0)
	x := newInvertedIndex(p)
	n, _ := p.Dims()
	stride := parallel.Chunks(n, kernel.Lanes) * kernel.Lanes
	bufferRows := 1
	if x.denseCount > 0 {
		bufferRows = queryBatchSize
	}
	buffers := parallel.Local[[]float64]{New: func() *[]float64 { return new(memory.Make[float64](bufferRows * stride)) }}
	step := max(parallel.MaxWorkers, n/queryBatchSize/progressSteps) * queryBatchSize
	for first := 0; first < n && ctx.Err() == nil; first += step {
		opts.Progress("search", 0.1+0.9*float64(first)/float64(n))
		parallel.For(min(step, n-first), queryBatchSize, func(worker, lo, hi int) {
			buffer := *buffers.Get(worker)
			x.multiplyDenseColumns(ctx, buffer, first+lo, first+hi)
			for i := lo; i < hi && ctx.Err() == nil; i++ {
				q := sparseQuery{invertedIndex: x, point: int32(first + i), products: buffer[(i-lo)%bufferRows*stride:][:n]}
				q.neighbors, q.squaredDistances = found.of(first + i)
				q.findNeighbors()
			}
		})
	}
	return true, 1, ctx.Err()
}

func newInvertedIndex(p *sparsePoints) *invertedIndex {
	n, dim := p.Dims()
	x := &invertedIndex{
		sparsePoints: p, postings: p.Transpose(), denseIndexes: slices.Repeat([]int32{-1}, dim),
		halfNorms: memory.Make[float64](n), relativeError: float64(p.LongestRow()+4) * 0x1p-51,
	}
	for j := range dim {
		if float64(x.postings.RowLength(j)) >= minDenseFraction*float64(n) {
			x.denseIndexes[j] = int32(x.denseCount)
			x.denseCount++
		}
	}
	x.panels = memory.Make[float64](parallel.Chunks(n, kernel.Lanes) * kernel.Lanes * x.denseCount)
	parallel.For(n, pointGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			_, values := p.Row(i)
			x.halfNorms[i] = (1 - x.relativeError) * floats.Dot(values, values) / 2
			if x.denseCount > 0 {
				x.copyDenseColumns(x.panels[(i-i%kernel.Lanes)*x.denseCount+i%kernel.Lanes:], kernel.Lanes, i)
			}
		}
	})
	if x.denseCount == 0 {
		x.pointsByNorm = graph.Singletons(n).Labels
		slices.SortFunc(x.pointsByNorm, func(i, j int32) int { return cmp.Or(cmp.Compare(x.halfNorms[i], x.halfNorms[j]), int(i-j)) })
	}
	return x
}

// copyDenseColumns writes the nonzeros that point i has in the dense columns to every stride-th value of dst.
func (x *invertedIndex) copyDenseColumns(dst []float64, stride, i int) {
	columns, values := x.Row(i)
	for entry, j := range columns {
		if index := x.denseIndexes[j]; index >= 0 {
			dst[int(index)*stride] = values[entry]
		}
	}
}

// multiplyDenseColumns sets row r of the queryBatchSize rows of products to the inner
// products of point lo + r with all points, over the dense columns, if there are any.
func (x *invertedIndex) multiplyDenseColumns(ctx context.Context, products []float64, lo, hi int) {
	if x.denseCount == 0 || ctx.Err() != nil {
		return
	}
	queries := make([]float64, queryBatchSize*x.denseCount)
	for i := lo; i < hi; i++ {
		x.copyDenseColumns(queries[(i-lo)*x.denseCount:], 1, i)
	}
	stride := len(products) / queryBatchSize
	for first := 0; first < stride; first += kernel.Lanes {
		var tile [queryBatchSize * kernel.Lanes]float64
		kernel.PanelProduct(tile[:], queries, x.denseCount, 1, x.panels[first*x.denseCount:][:kernel.Lanes*x.denseCount])
		for r := range queryBatchSize {
			*(*[kernel.Lanes]float64)(products[r*stride+first:]) = [kernel.Lanes]float64(tile[r*kernel.Lanes:])
		}
	}
}

// findNeighbors requires that q.products has the products over the dense columns. If
// there are none, it has zeros before and after.
func (q *sparseQuery) findNeighbors() {
	for rank := range q.squaredDistances {
		q.squaredDistances[rank] = math.Inf(1)
	}
	q.limit = math.Inf(1)
	postingCount := 0
	columns, values := q.Row(int(q.point))
	for entry, j := range columns {
		if q.denseIndexes[j] < 0 {
			rows, rowValues := q.postings.Row(int(j))
			addScaledEntries(q.products, values[entry], rows, rowValues)
			postingCount += len(rows)
		}
	}
	switch {
	case q.denseCount > 0:
		q.scanAllPoints()
	case scanCostRatio*postingCount < len(q.products):
		q.scanPostings(columns)
	default:
		q.scanAllPoints()
		clear(q.products)
	}
}

// addScaledEntries is not inlined, so that its loop has the registers to itself.
//
//go:noinline
func addScaledEntries(dst []float64, factor float64, indexes []int32, values []float64) {
	values = values[:len(indexes)]
	for entry, index := range indexes {
		dst[index] += factor * values[entry]
	}
}

func (q *sparseQuery) scanAllPoints() {
	for j := 0; ; j++ {
		if j += findBelowLimit(q.halfNorms[j:], q.products[j:], q.limit); j == len(q.products) {
			return
		}
		q.offerCandidate(int32(j))
	}
}

// findBelowLimit returns the first index with x[index] − y[index] < limit, or len(x).
func findBelowLimit(x, y []float64, limit float64) int {
	index := 0
	for ; index+4 <= len(x); index += 4 {
		a, b := (*[4]float64)(x[index:]), (*[4]float64)(y[index:])
		if a[0]-b[0] < limit || a[1]-b[1] < limit || a[2]-b[2] < limit || a[3]-b[3] < limit {
			break
		}
	}
	for index < len(x) && x[index]-y[index] >= limit {
		index++
	}
	return index
}

// scanPostings offers the points that share one of the columns with the query, and then
// the others, of which those with the smallest norms are the nearest. It clears q.products.
func (q *sparseQuery) scanPostings(columns []int32) {
	for _, column := range columns {
		rows, _ := q.postings.Row(int(column))
		for _, j := range rows {
			if q.halfNorms[j]-q.products[j] < q.limit {
				q.offerCandidate(j)
			}
			q.products[j] = math.Inf(-1) // marks j as visited
		}
	}
	for _, j := range q.pointsByNorm {
		if q.halfNorms[j] >= q.limit {
			break
		}
		if q.products[j] == 0 {
			q.offerCandidate(j)
		}
	}
	for _, column := range columns {
		rows, _ := q.postings.Row(int(column))
		for _, j := range rows {
			q.products[j] = 0
		}
	}
}

func (q *sparseQuery) offerCandidate(j int32) {
	if j == q.point {
		return
	}
	normSum := 2 * (q.halfNorms[q.point] + q.halfNorms[j]) / (1 - q.relativeError)
	squared := normSum - 2*q.products[j]
	if distanceTolerance*squared < q.relativeError*normSum {
		squared = q.computeSquaredDistance(int(q.point), int(j))
	}
	last := len(q.neighbors) - 1
	if squared < q.squaredDistances[last] {
		insertNeighbor(q.neighbors, q.squaredDistances, j, squared)
		q.limit = (1-distanceTolerance)*q.squaredDistances[last]/2 - q.halfNorms[q.point]
	}
}
