// Package kmeans clusters the rows of a block by greedy k-means++ and Lloyd iterations.
package kmeans

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// The centroids are fitted to a sample that is large enough to hit every cluster often.
	minSample, samplePerCluster = 4000, 50
	// maxLloydIterations and minChangeFraction end iterations that only shift a few boundary points.
	maxLloydIterations, minChangeFraction = 30, 0.004
	// trialIterationCount iterations show which run has missed a cluster. Only the best one goes on.
	trialIterationCount = 6
	// scoreRows is how many points are compared with the centroids at a time, within the cache.
	scoreRows = 128
)

// Points are the first Dim columns of a block's rows, optionally scaled to length 1.
type Points struct {
	Block        *sparse.Block
	Dim          int
	IsUnitLength bool
	// Constant, unless 0, is a further coordinate of every point. With IsUnitLength it
	// keeps the rows near the origin together instead of spreading them over the sphere.
	Constant float64
}

func (p Points) getDimension() int { return p.Dim + branchless.One(p.Constant != 0) }

// loadPoint writes point v to dst.
func (p Points) loadPoint(dst []float32, v int) {
	row, scale := p.Block.Row(v)[:p.Dim], 1.0
	if p.IsUnitLength {
		norm := math.SmallestNonzeroFloat64 + p.Constant*p.Constant
		for _, x := range row {
			norm += float64(x) * float64(x)
		}
		scale /= math.Sqrt(norm)
	}
	for j, x := range row {
		dst[j] = float32(float64(x) * scale)
	}
	if p.Constant != 0 {
		dst[p.Dim] = float32(p.Constant * scale)
	}
}

// drawSample returns one point from each of size equal ranges of the rows, or all points.
func (p Points) drawSample(size int, stream random.Stream) *sparse.Block {
	size = min(size, p.Block.Rows)
	sample := sparse.NewBlock(size, p.getDimension())
	for i := range size {
		lo, hi := i*p.Block.Rows/size, (i+1)*p.Block.Rows/size
		p.loadPoint(sample.Row(i), lo+int(stream.Float(i)*float64(hi-lo)))
	}
	return sample
}

// AssignClusters returns the partition by nearest centroid.
func (p Points) AssignClusters(c *Centroids) graph.Partition {
	labels := memory.Reserve[int32](p.Block.Rows)
	parallel.For(len(labels), 4*sparse.BlockGrain, func(_, lo, hi int) {
		tile, scores := sparse.NewBlock(scoreRows, p.getDimension()), c.newScores()
		var similarities [scoreRows]float32
		for ; lo < hi; lo += scoreRows {
			part := labels[lo:min(lo+scoreRows, hi)]
			for i := range part {
				p.loadPoint(tile.Row(i), lo+i)
			}
			c.findNearest(part, similarities[:], tile, 0, scores)
		}
	})
	return graph.Compact(labels, labels, c.Cols)
}

// Centroids holds one centroid in each column, as the kernels require.
type Centroids struct {
	*sparse.Block
	bias []float32 // −|c|²/2, and −∞ in the padding
}

func newCentroids(Dim, k int) *Centroids {
	c := &Centroids{Block: sparse.NewBlock(Dim, k)}
	c.bias = slices.Repeat([]float32{float32(math.Inf(-1))}, c.Stride)
	return c
}

// set makes scale × point the j-th centroid.
func (c *Centroids) set(j int, point []float32, scale float32) {
	c.bias[j] = 0
	for i, x := range point {
		c.Row(i)[j] = scale * x
		c.bias[j] -= scale * x * scale * x / 2
	}
}

func (c *Centroids) newScores() []float32 { return make([]float32, scoreRows*c.Stride) }

// computeProducts returns ⟨x, c⟩ for count rows of x from first on, in the space of scores.
func (c *Centroids) computeProducts(x *sparse.Block, first, count int, scores []float32) []float32 {
	scores = scores[:count*c.Stride]
	clear(scores)
	kernel.AddProduct(scores, c.Stride, x.Span(first, first+count), x.Stride, c.Data)
	return scores
}

// findNearest labels rows of x from first on. Their similarity is (|x|² − distance²)/2.
func (c *Centroids) findNearest(labels []int32, similarities []float32, x *sparse.Block, first int, scores []float32) {
	kernel.ArgMax(labels, similarities, c.computeProducts(x, first, len(labels), scores), c.bias)
}

// seedCentroids is greedy k-means++: of a few points drawn by their squared
// distance from the centroids so far, it takes the one that lowers their sum most.
func seedCentroids(ctx context.Context, x *sparse.Block, k int, rng *rand.Rand) *Centroids {
	trialCount := min(2+int(math.Log(float64(k))), sparse.Lanes)
	chosen, trialCentroids := newCentroids(x.Cols, k), newCentroids(x.Cols, trialCount)
	norms, scores := make([]float32, x.Rows), trialCentroids.newScores()
	kernel.SquaredNorms(norms, x.Data, x.Stride, x.Stride)
	distances := slices.Repeat([]float32{math.MaxFloat32}, x.Rows)
	trialDistances := make([]float32, trialCount*x.Rows) // the distances if each trial were taken
	cumulative, rows := make([]float64, x.Rows), make([]int, trialCount)
	for j := 0; j < k && ctx.Err() == nil; j++ {
		total := 0.0
		for i, d := range distances {
			total += float64(d)
			cumulative[i] = total
		}
		for t := range rows {
			rows[t] = min(sort.SearchFloat64s(cumulative, rng.Float64()*total), x.Rows-1)
			trialCentroids.set(t, x.Row(rows[t]), 1)
		}
		sums := make([]float32, trialCount)
		for lo := 0; lo < x.Rows; lo += scoreRows {
			old := distances[lo:min(lo+scoreRows, x.Rows)]
			computeProducts := trialCentroids.computeProducts(x, lo, len(old), scores)
			for t := range trialCount {
				next, sum := trialDistances[t*x.Rows+lo:][:len(old)], float32(0)
				for i := range old {
					next[i] = clampedMin(old[i], norms[lo+i]-2*(computeProducts[i*sparse.Lanes+t]+trialCentroids.bias[t]))
					sum += next[i]
				}
				sums[t] += sum
			}
		}
		best := max(0, slices.Index(sums, slices.Min(sums)))
		chosen.set(j, x.Row(rows[best]), 1)
		copy(distances, trialDistances[best*x.Rows:])
	}
	return chosen
}

// clampedMin is max(0, min(a, b)) for a ≥ 0, without a branch.
func clampedMin(a, b float32) float32 {
	return math.Float32frombits(uint32(max(0, min(int32(math.Float32bits(a)), int32(math.Float32bits(b))))))
}

// runLloyd moves the centroids to the means of their points until they converge, and
// returns the points' total similarity: the larger, the better.
func runLloyd(ctx context.Context, x *sparse.Block, c *Centroids, maxIterations int) (totalSimilarity float64) {
	labels, similarities, scores := make([]int32, x.Rows), make([]float32, x.Rows), c.newScores()
	sums, ones := sparse.NewBlock(c.Cols, x.Cols), slices.Repeat([]float32{1}, x.Rows)
	previous := slices.Repeat([]int32{-1}, x.Rows)
	for iteration := 0; iteration < maxIterations && ctx.Err() == nil; iteration++ {
		for lo := 0; lo < x.Rows; lo += scoreRows {
			c.findNearest(labels[lo:min(lo+scoreRows, x.Rows)], similarities[lo:], x, lo, scores)
		}
		changeCount := 0
		for i, label := range labels {
			changeCount += branchless.One(label != previous[i])
		}
		if float64(changeCount) <= minChangeFraction*float64(x.Rows) {
			break
		}
		clear(sums.Data)
		kernel.AddRows(sums.Data, x.Data, x.Stride, labels, ones)
		for j, size := range (graph.Partition{Labels: labels, K: c.Cols}).Sizes() {
			if size > 0 {
				c.set(j, sums.Row(j), 1/float32(size))
			}
		}
		labels, previous = previous, labels
	}
	for _, v := range similarities {
		totalSimilarity += float64(v)
	}
	return totalSimilarity
}

// FitCentroids fits k centroids in each of runCount runs, and returns the run with the
// highest scoreFunc or, if that is nil, with the lowest sum of squared distances.
func FitCentroids(ctx context.Context, p Points, k, runCount int, stream random.Stream, scoreFunc func(*Centroids) float64) *Centroids {
	sample := p.drawSample(max(minSample, samplePerCluster*k), stream)
	scores, iterationCount := make([]float64, runCount), trialIterationCount
	if scoreFunc != nil {
		iterationCount = maxLloydIterations
	}
	results := parallel.Map(runCount, 1, func(_, run, _ int) *Centroids {
		c := seedCentroids(ctx, sample, k, stream.Fork(run).Rand())
		scores[run] = runLloyd(ctx, sample, c, iterationCount)
		if scoreFunc != nil && ctx.Err() == nil {
			scores[run] = scoreFunc(c)
		}
		return c
	})
	best := results[max(0, slices.Index(scores, slices.Max(scores)))]
	runLloyd(ctx, sample, best, maxLloydIterations-iterationCount)
	return best
}
