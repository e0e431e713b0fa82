// Package knn turns feature vectors into a similarity graph, by linking each
// point to its nearest neighbours. [Graph] does it all; [Search] stops at the
// neighbours.
package knn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/validate"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// DefaultNeighbors is the number of neighbours unless Options say otherwise.
	DefaultNeighbors = 10
	// MaxNeighbors is the limit: a search takes time with their number squared.
	MaxNeighbors = 1000
	// NoNeighbor fills Neighbors.Index for the points of Neighbors.ZeroRows.
	NoNeighbor = -1
)

// The bytes for each neighbour: in Neighbors, and at least in the triplets and rows of Graph.
const listEntryBytes, graphEntryBytes = 12, 20

// treeDims is the most coordinates at which a k-d tree beats the search by cells.
const treeDims = 8

// pointGrain is the chunk of a parallel loop that does little for each point.
const pointGrain = 1 << 11

// Metric names a distance between points.
type Metric int

const (
	// Euclidean is the length of the difference.
	Euclidean Metric = iota
	// Cosine is the Euclidean distance after scaling each point to length 1,
	// which is √(2 − 2·cos).
	Cosine
)

var metricNames = enum.Names[Metric]{Euclidean: "euclidean", Cosine: "cosine"}

// Metrics lists all metrics.
func Metrics() []Metric { return metricNames.Values() }

func (m Metric) String() string { return metricNames.Name(m) }

// UnmarshalText sets the metric from its name.
func (m *Metric) UnmarshalText(text []byte) error { return metricNames.Parse(m, text) }

// Standardize says when each column is divided by its standard deviation,
// which is computed without outliers.
type Standardize int

const (
	// IfUnequal standardizes if the columns' scales differ by more than clusters,
	// outliers, rounding noise and the frequencies of counts explain.
	IfUnequal Standardize = iota
	// Always standardizes.
	Always
	// Never takes the columns as they are.
	Never
)

var standardizeNames = enum.Names[Standardize]{IfUnequal: "auto", Always: "always", Never: "never"}

func (s Standardize) String() string { return standardizeNames.Name(s) }

// UnmarshalText sets the choice from its name.
func (s *Standardize) UnmarshalText(text []byte) error { return standardizeNames.Parse(s, text) }

// Options steer Graph and Search. The zero value takes the defaults.
type Options struct {
	Neighbors   int
	Metric      Metric
	Standardize Standardize
	// Exact forbids the approximate search, which otherwise takes over where an
	// exact one would be slow: for very many points in many dimensions.
	Exact bool
	Seed  uint64
	// Progress is told roughly what share of the search lies behind.
	Progress func(phase string, done float64)
}

// Neighbors lists the K nearest other points of each point, nearest first.
type Neighbors struct {
	K int
	// Index and Distance have those of point i from i*K on. Distances are taken
	// after any standardizing.
	Index    []int32
	Distance []float64
	// ZeroRows lists the points that have no cosine because they are all zeros. They
	// are isolated: their Index is NoNeighbor, and their Distance is +Inf.
	ZeroRows []int32
	// Standardized tells whether the columns were.
	Standardized bool
	// Duplicates counts the points that equal an earlier one.
	Duplicates int
	// Exact tells whether the search was. If not, Recall is the share of the true
	// neighbours that it found for a random sample of the points; if so, it is 1.
	Exact  bool
	Recall float64
	// Notes say what was done to the data, one sentence each.
	Notes []string

	isCosine bool
	// widths has the local scale of each point: see Graph.
	widths []float64
	// bridges link the first of each set of equal points to its distinct neighbours,
	// where the copies have crowded those out of its list.
	bridges sparse.Triplets
}

// Search finds the nearest neighbours of each row of data, which is usually a
// *mat.Dense or a *sparse.Matrix. Sparse data is not densified. Among equal points
// it prefers the earliest, so that they all stay linked.
func Search(ctx context.Context, data mat.Matrix, opts Options) (*Neighbors, error) {
	if err := validateInput(data, opts, listEntryBytes); err != nil {
		return nil, err
	}
	if opts.Progress == nil {
		opts.Progress = func(string, float64) {}
	}
	result := &Neighbors{K: cmp.Or(opts.Neighbors, DefaultNeighbors), Exact: true, Recall: 1, isCosine: opts.Metric == Cosine}
	p, unit, err := newPointSet(ctx, data, opts.Standardize, result)
	if err != nil {
		return nil, err
	}
	n, _ := data.Dims()
	var nonzeroRows []int32
	if opts.Metric == Cosine {
		unit = 1.0 / (1 << headroom)
		nonzeroRows, result.ZeroRows = dropZeroRows(p)
		if len(nonzeroRows) < 2 {
			return nil, fmt.Errorf("the cosine metric needs at least 2 points that are not all zeros, got %d of %d", len(nonzeroRows), n)
		}
		n = len(nonzeroRows)
	}
	if result.K >= n {
		result.K = n - 1
		result.notef("there are only %d points, so each is linked to all others", n)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	copies := dropDuplicates(p, n)
	if result.Duplicates = n - copies.K; result.Duplicates > 0 {
		result.notef("points equal to an earlier one, and linked to it with weight 1: %d", result.Duplicates)
	}
	found := newLists(copies.K, min(result.K, copies.K-1))
	if copies.K > 1 {
		if result.Exact, result.Recall, err = p.findNeighbors(ctx, found, opts); err != nil {
			return nil, err
		}
	}
	if !result.Exact {
		result.notef("the search was approximate: it found %.1f%% of the true neighbours of %d random points", 100*result.Recall, sampleSize/2)
	}
	result.fill(found, copies, unit)
	if len(result.ZeroRows) > 0 {
		result.restoreZeroRows(nonzeroRows)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return result, nil
}

// validateInput also checks the memory limit, for a result of neighborBytes for each neighbour.
func validateInput(data mat.Matrix, opts Options, neighborBytes float64) error {
	switch {
	case !metricNames.Has(opts.Metric):
		return fmt.Errorf("knn: Options.Metric must be one of %v, got %v", Metrics(), opts.Metric)
	case !standardizeNames.Has(opts.Standardize):
		return fmt.Errorf("knn: Options.Standardize must be one of %v, got %v", standardizeNames.Values(), opts.Standardize)
	case opts.Neighbors < 0 || opts.Neighbors > MaxNeighbors:
		return fmt.Errorf("knn: Options.Neighbors must be from 0 to %d, got %d", MaxNeighbors, opts.Neighbors)
	case validate.IsNil(data):
		return errors.New("knn: data is nil")
	}
	n, dim := data.Dims()
	if n < 2 || n > sparse.MaxDim || dim < 1 {
		return fmt.Errorf("a neighbour graph needs from 2 to %d points and at least 1 feature, got %d × %d", sparse.MaxDim, n, dim)
	}
	k := min(cmp.Or(opts.Neighbors, DefaultNeighbors), n-1)
	return memory.Check(fmt.Sprintf("finding %d neighbours for each of %d points", k, n), estimatePeakBytes(data, neighborBytes*float64(k)))
}

// estimatePeakBytes returns a lower bound of the peak memory: the data, its scaled copy and the result.
func estimatePeakBytes(data mat.Matrix, resultBytesPerPoint float64) float64 {
	n, dim := data.Dims()
	dataBytes := 8 * float64(n) * float64(dim)
	if m, isSparse := data.(*sparse.Matrix); isSparse && needsSparseStorage(m) {
		dataBytes = 12 * float64(m.Nonzeros())
	}
	// The copy may be freed before the result is complete.
	return max(2*dataBytes, resultBytesPerPoint*float64(n))
}

func newPointSet(ctx context.Context, data mat.Matrix, mode Standardize, r *Neighbors) (p pointSet, unit float64, err error) {
	if m, isSparse := data.(*sparse.Matrix); isSparse && needsSparseStorage(m) {
		return newSparsePoints(ctx, m, mode, r)
	}
	return newDensePoints(ctx, data, mode, r)
}

// dropZeroRows normalizes the rows of p, and drops those that are zero.
func dropZeroRows(p pointSet) (nonzeroRows, zeroRows []int32) {
	for i, isZero := range p.normalizeRows() {
		if isZero {
			zeroRows = append(zeroRows, int32(i))
		} else {
			nonzeroRows = append(nonzeroRows, int32(i))
		}
	}
	if len(zeroRows) > 0 {
		p.keepRows(nonzeroRows)
	}
	return nonzeroRows, zeroRows
}

// restoreZeroRows converts the indices among nonzeroRows to indices among all rows.
func (r *Neighbors) restoreZeroRows(nonzeroRows []int32) {
	n := len(nonzeroRows) + len(r.ZeroRows)
	indexes, distances, widths := slices.Repeat([]int32{NoNeighbor}, n*r.K), slices.Repeat([]float64{math.Inf(1)}, n*r.K), make([]float64, n)
	for source, i := range nonzeroRows {
		widths[i] = r.widths[source]
		copy(distances[int(i)*r.K:], r.Distance[source*r.K:][:r.K])
		for rank, j := range r.Index[source*r.K:][:r.K] {
			indexes[int(i)*r.K+rank] = nonzeroRows[j]
		}
	}
	r.Index, r.Distance, r.widths = indexes, distances, widths
	for entry, i := range r.bridges.Rows {
		r.bridges.Rows[entry], r.bridges.Cols[entry] = nonzeroRows[i], nonzeroRows[r.bridges.Cols[entry]]
	}
}

func (r *Neighbors) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// lists has k neighbours for each of some points, by rising squared distance.
type lists struct {
	k       int
	index   []int32
	squared []float64
}

func newLists(n, k int) lists {
	return lists{k, memory.Make[int32](n * k), memory.Make[float64](n * k)}
}

func (l lists) of(i int) ([]int32, []float64) { return l.index[i*l.k:][:l.k], l.squared[i*l.k:][:l.k] }

// fill turns the neighbours among the distinct points into those among all. The
// unit is the length that is 1 in the search's coordinates.
func (r *Neighbors) fill(found lists, copies graph.Partition, unit float64) {
	n := len(copies.Labels)
	r.widths = memory.Make[float64](n)
	parallel.For(len(found.squared), pointGrain*DefaultNeighbors, func(_, lo, hi int) {
		for at := lo; at < hi; at++ {
			found.squared[at] = unit * math.Sqrt(found.squared[at])
		}
	})
	if found.k > 0 {
		for i, distinct := range copies.Labels {
			r.widths[i] = found.squared[int(distinct)*found.k+min(widthRank, found.k)-1]
		}
	}
	if r.Duplicates == 0 {
		r.Index, r.Distance = found.index, found.squared
		return
	}
	r.Index, r.Distance = memory.Make[int32](n*r.K), memory.Make[float64](n*r.K)
	groups := copies.Groups()
	parallel.For(n, pointGrain, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			at, end := i*r.K, (i+1)*r.K
			take := func(distinct int32, distance float64) {
				for _, j := range groups.Of(int(distinct)) {
					if at == end {
						return
					}
					if int(j) != i {
						r.Index[at], r.Distance[at] = j, distance
						at++
					}
				}
			}
			take(copies.Labels[i], 0)
			index, distances := found.of(int(copies.Labels[i]))
			for rank, distinct := range index {
				take(distinct, distances[rank])
			}
		}
	})
	if copies.K > r.K { // fewer distinct points are all each other's neighbours, however far apart
		r.bridge(found, groups)
	}
}
