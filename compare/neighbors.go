package compare

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/kernel"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// nearestCount is the number of nearest points that a score looks at.
	nearestCount = 10
	// A score queries as many points as maxPairCount distances allow, so that its time is linear
	// in the graph, and at least minQueryCount, for a standard error under 0.025.
	maxPairCount, minQueryCount = 50_000_000, 400
	// searchTileRows points are compared with a panel of queries at a time, within the cache.
	searchTileRows = 128
)

// measureEdgePrecision returns [EmbeddingScores.EdgePrecision] for the points of g's vertices.
func measureEdgePrecision(ctx context.Context, g *graph.Graph, points *mat.Dense) float64 {
	return averageOverNearest(ctx, points, graph.Singletons(g.Vertices()).Labels, func(v int32, nearest []int32) float64 {
		neighbors, _ := g.Neighbors(int(v))
		nearest, hitCount := nearest[:min(len(nearest), len(neighbors))], 0
		for _, u := range nearest {
			if slices.Contains(neighbors, u) {
				hitCount++
			}
		}
		return float64(hitCount) / float64(len(nearest))
	})
}

// measureClassAccuracy returns [EmbeddingScores.ClassAccuracy] among the points whose class is
// not negative. A tie goes to the class with the nearest point.
func measureClassAccuracy(ctx context.Context, classes []int32, points *mat.Dense) float64 {
	labelled := slices.DeleteFunc(graph.Singletons(len(classes)).Labels, func(v int32) bool { return classes[v] < 0 })
	return averageOverNearest(ctx, points, labelled, func(v int32, nearest []int32) float64 {
		voteCounts := map[int32]int{}
		for _, u := range nearest {
			voteCounts[classes[u]]++
		}
		if classes[slices.MaxFunc(nearest, func(a, b int32) int { return voteCounts[classes[a]] - voteCounts[classes[b]] })] == classes[v] {
			return 1
		}
		return 0
	})
}

// averageOverNearest returns the mean score of a sample of the listed rows, each with its nearest
// others in Euclidean distance, the nearest first. The sample depends only on the number of rows.
func averageOverNearest(ctx context.Context, points *mat.Dense, rows []int32, getScore func(row int32, nearest []int32) float64) float64 {
	if len(rows) < 2 {
		return math.NaN()
	}
	// Ties go to the earlier point. The input's order, which often follows the classes, must not decide them.
	rows, dim := slices.Clone(rows), points.RawMatrix().Cols
	random.Stream(0).Rand().Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	packed, halfNorms := make([]float64, parallel.Chunks(len(rows), searchTileRows)*searchTileRows*dim), make([]float64, len(rows))
	for index, row := range rows {
		point := points.RawRowView(int(row))
		copy(packed[index*dim:], point)
		halfNorms[index] = floats.Dot(point, point) / 2
	}
	queryCount := min(len(rows), max(maxPairCount/len(rows), minQueryCount))
	return parallel.Sum(queryCount, kernel.Lanes, func(lo, hi int) (sum float64) {
		for lane, nearest := range findNearest(ctx, packed, halfNorms, dim, lo, hi) {
			for rank, index := range nearest {
				nearest[rank] = rows[index]
			}
			if len(nearest) > 0 {
				sum += getScore(rows[lo+lane], nearest)
			}
		}
		return sum
	}) / float64(queryCount)
}

// findNearest returns the nearest other points of the points from lo up to hi, which fit one panel.
func findNearest(ctx context.Context, packed, halfNorms []float64, dim, lo, hi int) [][]int32 {
	queries := make([]float64, dim*kernel.Lanes)
	for index, x := range packed[lo*dim : hi*dim] {
		queries[index%dim*kernel.Lanes+index/dim] = x
	}
	// A key is half the squared distance, less a term that is the same for all points.
	nearest, keys, maxKeys := make([][]int32, hi-lo), make([][]float64, hi-lo), slices.Repeat([]float64{math.Inf(1)}, hi-lo)
	var products [searchTileRows * kernel.Lanes]float64
	for top := 0; top < len(halfNorms) && ctx.Err() == nil; top += searchTileRows {
		clear(products[:])
		kernel.PanelProduct(products[:], packed[top*dim:], dim, 1, queries)
		for offset, halfNorm := range halfNorms[top:min(top+searchTileRows, len(halfNorms))] {
			for lane, product := range products[offset*kernel.Lanes:][:len(maxKeys)] {
				if key := halfNorm - product; key < maxKeys[lane] && top+offset != lo+lane {
					rank, _ := slices.BinarySearch(keys[lane], math.Nextafter(key, math.Inf(1)))
					keys[lane], nearest[lane] = slices.Insert(keys[lane], rank, key), slices.Insert(nearest[lane], rank, int32(top+offset))
					if len(keys[lane]) >= nearestCount {
						keys[lane], nearest[lane], maxKeys[lane] = keys[lane][:nearestCount], nearest[lane][:nearestCount], keys[lane][nearestCount-1]
					}
				}
			}
		}
	}
	return nearest
}
