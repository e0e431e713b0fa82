// Package bisect partitions a graph into balanced parts by recursive multilevel
// bisection with Fiduccia-Mattheyses refinement, and by a multilevel k-way scheme on top of it.
package bisect

import (
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/matching"
)

const (
	// Coarsening stops at coarsestSize vertices, where several initial cuts are cheap.
	coarsestSize = 64
	// maxCoarseningRatio rejects a level that keeps more than this fraction of the vertices.
	maxCoarseningRatio = 0.9
	// A single coarsening or initial cut can miss the best cut. Several coarsenings
	// are tried on a graph within maxRestartVertices and maxRestartEdges, where they are cheap.
	maxRestartVertices, maxRestartEdges = 2000, 50_000
	maxCoarseningCount, initialCutCount = 4, 4
	// Partition allows each bisection defaultImbalance, and each pass longPassMoves without improvement.
	defaultImbalance, longPassMoves = 0.03, 200
	// jitter is the relative noise on the matching's weights, which makes the
	// coarsenings differ and keeps equal weights from chaining the proposals.
	jitter = 0.2
	// vertexChunkSize is the chunk of a parallel loop that does little for each vertex.
	vertexChunkSize = 1 << 14
)

// sizedGraph is a graph whose vertices have sizes.
type sizedGraph struct {
	*graph.Graph
	sizes []float64
}

func (g sizedGraph) computeTotalSize() (total float64) {
	for _, size := range g.sizes {
		total += size
	}
	return total
}

func (g sizedGraph) contract(aggregates graph.Partition) sizedGraph {
	return sizedGraph{g.Contract(aggregates), aggregates.SumByCluster(g.sizes)}
}

// bisector has the settings of a recursive bisection.
type bisector struct {
	ctx context.Context
	// imbalance is the fraction by which a side may exceed its target size, for a lower cut.
	imbalance       float64
	coarseningCount int
	// maxNonImprovingMoves ends a pass that does not escape from a local minimum.
	maxNonImprovingMoves int
	// coarsen returns the aggregates of the next level.
	coarsen func(sizedGraph, random.Stream) graph.Partition
}

// Partition labels the vertices of g with at most k parts of about equal total size
// and a low cut weight. sizes has the positive size of each vertex.
func Partition(ctx context.Context, g *graph.Graph, sizes []float64, k int, rng random.Stream) ([]int32, error) {
	b := bisector{ctx: ctx, imbalance: defaultImbalance, coarseningCount: maxCoarseningCount, maxNonImprovingMoves: longPassMoves, coarsen: sizedGraph.matchHeavyEdges}
	labels := b.partitionRecursively(sizedGraph{g, sizes}, k, rng)
	return labels, ctx.Err()
}

func (b bisector) partitionRecursively(g sizedGraph, k int, rng random.Stream) []int32 {
	n := g.Vertices()
	if k == 1 || b.ctx.Err() != nil {
		return make([]int32, n)
	}
	if n <= k {
		return graph.Singletons(n).Labels
	}
	partCounts := [2]int{k / 2, k - k/2}
	labels := b.bisectGraph(g, float64(partCounts[0])/float64(k), b.coarseningCount, rng.Fork(2)).side
	members := graph.Partition{Labels: labels, K: 2}.Groups()
	parallel.For(2, 1, func(_, side, _ int) {
		vertices := members.Of(side)
		sideLabels := make([]int32, len(vertices))
		if partCounts[side] > 1 {
			sideLabels = b.partitionRecursively(g.selectVertices(vertices), partCounts[side], rng.Fork(side))
		}
		for index, label := range sideLabels {
			labels[vertices[index]] = int32(side*partCounts[0]) + label
		}
	})
	return labels
}

func (g sizedGraph) selectVertices(vertices []int32) sizedGraph {
	subgraph := sizedGraph{g.Subgraph(vertices), make([]float64, len(vertices))}
	for index, v := range vertices {
		subgraph.sizes[index] = g.sizes[v]
	}
	return subgraph
}

// bisectGraph puts the given fraction of g's size on side 0: it coarsens, cuts, and
// refines while uncoarsening. If b.ctx is done, it returns an arbitrary bisection.
func (b bisector) bisectGraph(g sizedGraph, fraction float64, trialCount int, rng random.Stream) *bisection {
	if trialCount > 1 && g.Vertices() <= maxRestartVertices && g.Edges() <= maxRestartEdges {
		return selectBestTrial(trialCount, func(trial int) *bisection { return b.bisectGraph(g, fraction, 1, rng.Fork(trial)) })
	}
	if g.Vertices() > coarsestSize && b.ctx.Err() == nil {
		if aggregates := b.coarsen(g, rng); float64(aggregates.K) <= maxCoarseningRatio*float64(g.Vertices()) {
			coarse := b.bisectGraph(g.contract(aggregates), fraction, trialCount, rng.Fork(0))
			return b.refineSides(g, fraction, aggregates.ComposeWith(graph.Partition{Labels: coarse.side, K: 2}).Labels)
		}
	}
	// Refinement grows one vertex into a side, since it restores the balance first.
	return selectBestTrial(initialCutCount, func(trial int) *bisection {
		side := slices.Repeat([]int32{1}, g.Vertices())
		side[rng.Bits(trial)%uint64(len(side))] = 0
		return b.refineSides(g, fraction, side)
	})
}

func (b bisector) refineSides(g sizedGraph, fraction float64, side []int32) *bisection {
	return newBisection(g, fraction, b.imbalance, side).refine(b.ctx, b.maxNonImprovingMoves)
}

func selectBestTrial(trialCount int, runTrial func(trial int) *bisection) *bisection {
	results := parallel.Map(trialCount, 1, func(_, trial, _ int) *bisection { return runTrial(trial) })
	return slices.MinFunc(results, func(a, b *bisection) int { return a.getCost().compare(b.getCost()) })
}

// matchHeavyEdges matches small vertices along edges of high weight.
func (g sizedGraph) matchHeavyEdges(rng random.Stream) graph.Partition {
	offsets := g.Adjacency().GetRows().Offsets
	scores, maxPairSize := make([]float32, g.Adjacency().Nonzeros()), 2*g.computeTotalSize()/coarsestSize
	parallel.For(g.Vertices(), g.Adjacency().Grain(), func(_, lo, hi int) {
		for v := lo; v < hi; v++ {
			neighbors, weights := g.GetEdges(v)
			for index, u := range neighbors {
				if g.sizes[v]+g.sizes[u] <= maxPairSize {
					noise := 1 + jitter*rng.Float(int(u)*v+int(u)+v)
					scores[offsets[v]+index] = float32(noise * weights.At(index) / (g.sizes[v] * g.sizes[u]))
				}
			}
		}
	})
	labels := matching.Suitor(g.Adjacency(), scores)
	for v, mate := range labels {
		if mate < 0 || int(mate) > v {
			labels[v] = int32(v)
		}
	}
	return graph.NewPartition(labels)
}
