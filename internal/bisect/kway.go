package bisect

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// coarseVerticesPerPart leaves the recursive bisection enough vertices to balance the parts.
	coarseVerticesPerPart = 40
	// minCoarseVertices lets the trial coarsenings of a bisection differ.
	minCoarseVertices = 1000
	// relaxedImbalance, times the mean size, widens the bounds for the first refinement of a level.
	relaxedImbalance = 0.08
	// trialWorkFraction, of the finest graph's edges, bounds the edges of all trial coarsenings.
	trialWorkFraction = 0.12
	// maxBisectionImbalance keeps loose bounds from leaving a side too few vertices for its parts.
	maxBisectionImbalance = 0.5
	// shortPassMoves ends the passes of the bisections early, because the k-way refinement follows.
	shortPassMoves = 15
	// maxRepartitionCutRatio exceeds the variation between seeds, which is no reason to move vertices.
	maxRepartitionCutRatio = 1.15
)

// Bounds are the minimum and maximum vertex count of a part.
type Bounds struct{ Min, Max int }

// PartitionWithinBounds returns k parts of g with a low cut weight. It requires
// 1 <= bounds.Min and k·bounds.Min <= g.Vertices() <= k·bounds.Max. Each of iterationCount
// further iterations partitions g anew, and recombines the result with the best so far.
// After ctx ends the result is unfinished, so the caller must check ctx.
func PartitionWithinBounds(ctx context.Context, g *graph.Graph, k int, bounds Bounds, iterationCount int, rng random.Stream) graph.Partition {
	if k == 1 {
		return graph.NewSingleCluster(g.Vertices())
	}
	m := multilevel{ctx: ctx, finest: newUnitSizedGraph(g), k: k, bounds: bounds}
	selectLowerCut := func(a, b graph.Partition) graph.Partition {
		if objective.ComputeEdgeCut(g, b) < objective.ComputeEdgeCut(g, a) {
			return b
		}
		return a
	}
	best := m.runCycle(m.finest, nil, nil, rng.Fork(0)).Partition
	for iteration := 0; iteration < iterationCount && ctx.Err() == nil; iteration++ {
		other := m.runCycle(m.finest, nil, nil, rng.Fork(2*iteration+1)).Partition
		common := best.IntersectWith(other)
		best = selectLowerCut(best, other)
		best = selectLowerCut(best, m.runCycle(m.finest, common.Labels, best.Labels, rng.Fork(2*iteration+2)).Partition)
	}
	return best
}

// Repartition returns the first of three partitions within bounds whose cut weight is near that
// of fresh: initial after rebalancing, initial after refinement on all levels, and fresh.
func Repartition(ctx context.Context, g *graph.Graph, initial, fresh graph.Partition, bounds Bounds, rng random.Stream) graph.Partition {
	m := multilevel{ctx: ctx, finest: newUnitSizedGraph(g), k: initial.K, bounds: bounds}
	maxCut := maxRepartitionCutRatio * objective.ComputeEdgeCut(g, fresh)
	if p := Rebalance(ctx, g, initial, bounds, 0, rng.Fork(0)); objective.ComputeEdgeCut(g, p) <= maxCut {
		return p
	}
	if p := m.runCycle(m.finest, initial.Labels, initial.Labels, rng.Fork(1)).Partition; objective.ComputeEdgeCut(g, p) <= maxCut {
		return p
	}
	return fresh
}

func newUnitSizedGraph(g *graph.Graph) sizedGraph {
	return sizedGraph{g, slices.Repeat([]float64{1}, g.Vertices())}
}

// multilevel is one problem of k-way partitioning.
type multilevel struct {
	ctx    context.Context
	finest sizedGraph
	k      int
	bounds Bounds
	// nullModelScale is γ/2m to raise modularity, or 0 to lower the cut weight.
	nullModelScale float64
}

// runCycle coarsens g, partitions the coarsest graph, and refines on every level. Unless
// they are nil, it contracts only within parentLabels, and starts from initialLabels.
func (m multilevel) runCycle(g sizedGraph, parentLabels, initialLabels []int32, rng random.Stream) *refiner {
	n := float64(g.Vertices())
	coarseCount := max(coarseVerticesPerPart*float64(m.k), minCoarseVertices)
	var aggregates graph.Partition
	if n > coarseCount && m.ctx.Err() == nil {
		aggregates = g.aggregateHeavyEdges(coarseCount, parentLabels, rng.Fork(0))
	}
	var r *refiner
	switch {
	case aggregates.K > 0 && float64(aggregates.K) <= maxCoarseningRatio*n:
		coarse := m.runCycle(g.contract(aggregates), restrictLabels(parentLabels, aggregates), restrictLabels(initialLabels, aggregates), rng.Fork(1))
		r = m.newRefiner(g, aggregates.ComposeWith(coarse.Partition), func(v int) bool { return coarse.vertices[aggregates.Labels[v]].isBoundary })
	case initialLabels != nil:
		r = m.newRefiner(g, graph.Partition{Labels: slices.Clone(initialLabels), K: m.k}, nil)
	default:
		r = m.newRefiner(g, m.bisectCoarsest(g, rng.Fork(2)), nil)
	}
	m.refineLevel(r)
	return r
}

// refineLevel refines under wider bounds first, since full parts block all moves into them.
func (m multilevel) refineLevel(r *refiner) {
	totalSize := float64(m.finest.Vertices())
	meanSize, minSize, maxSize := totalSize/float64(m.k), float64(m.bounds.Min), float64(m.bounds.Max)
	if r.Graph != m.finest.Graph {
		// Coarse vertices cannot meet bounds that are nearer to the mean than their own size.
		vertexSize := totalSize / float64(r.Vertices())
		minSize, maxSize = min(minSize, meanSize-vertexSize), max(maxSize, meanSize+vertexSize)
	}
	for _, slack := range []float64{math.Ceil(relaxedImbalance * meanSize), 0} {
		r.minSize, r.maxSize = max(1, minSize-slack), maxSize+slack
		r.rebalance()
		r.refine(r.listBoundary())
	}
}

func restrictLabels(labels []int32, aggregates graph.Partition) []int32 {
	if labels == nil {
		return nil
	}
	return graph.Partition{Labels: labels}.RestrictTo(aggregates).Labels
}

// bisectCoarsest partitions g by recursive bisection. Parts may be empty or outside the bounds.
func (m multilevel) bisectCoarsest(g sizedGraph, rng random.Stream) graph.Partition {
	depth, meanSize := float64(bits.Len(uint(m.k-1))), float64(m.finest.Vertices())/float64(m.k)
	imbalance := min(float64(m.bounds.Max)/meanSize-1, 1-float64(m.bounds.Min)/meanSize, maxBisectionImbalance)
	b := bisector{ctx: m.ctx, imbalance: imbalance / depth, maxNonImprovingMoves: shortPassMoves}
	// Aggregates need half as many levels as a matching.
	b.coarsen = func(g sizedGraph, rng random.Stream) graph.Partition {
		return g.aggregateHeavyEdges(coarsestSize, nil, rng)
	}
	b.coarseningCount = min(max(int(trialWorkFraction*float64(m.finest.Edges())/(depth*float64(g.Edges()+1))), 1), maxCoarseningCount)
	return graph.Partition{Labels: b.partitionRecursively(g, m.k, rng), K: m.k}
}
