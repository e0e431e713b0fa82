// Package generate makes benchmark graphs with their true partition. All graphs
// are simple and unweighted, take time in proportion to their size, and depend
// only on the model and the seed.
package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// MaxVertices and MaxEdges bound the expected size, so that a slip in a parameter
// is refused before it exhausts the memory.
const (
	MaxVertices = 500_000_000
	MaxEdges    = 2_000_000_000
)

// drawGrain is the number of random draws in a chunk of a parallel loop.
const drawGrain = 1 << 16

// Model is a family of graphs, with one member for each seed.
type Model interface {
	Generate(ctx context.Context, seed uint64) (*Benchmark, error)
	// newSampler checks the parameters, and cuts the edges into shards of about shardEdges.
	newSampler(seed uint64, shardEdges int) (*sampler, error)
}

func generateGraph(ctx context.Context, model Model, seed uint64) (*Benchmark, error) {
	s, err := NewStream(ctx, model, seed, StreamOptions{})
	if err != nil {
		return nil, err
	}
	return s.Build(ctx)
}

// Benchmark is a generated graph.
type Benchmark struct {
	Graph *graph.Graph
	// Truth is the planted partition. A grid has none, and Truth.K is 0.
	Truth graph.Partition
}

// Shuffled returns the same graph with its vertices numbered at random, so that
// their order betrays nothing.
func (b *Benchmark) Shuffled(seed uint64) *Benchmark {
	if b.Graph.Validate() != nil {
		return b
	}
	order := graph.Singletons(b.Graph.Vertices()).Labels
	shuffleVertices(order, seed)
	return b.on(order)
}

// shuffleVertices complements the seed, to keep its random numbers apart from the model's.
func shuffleVertices(order []int32, seed uint64) { shuffle(order, random.Stream(^seed)) }

// WithoutIsolated returns the graph as an edge list holds it: without the
// vertices that have no edge, and with the others numbered anew.
func (b *Benchmark) WithoutIsolated() *Benchmark {
	if b.Graph.Validate() != nil {
		return b
	}
	degrees := b.Graph.Degrees()
	if !slices.Contains(degrees, 0) {
		return b
	}
	return b.on(slices.DeleteFunc(graph.Singletons(len(degrees)).Labels, func(v int32) bool { return degrees[v] == 0 }))
}

// on returns the benchmark on the listed vertices, in that order.
func (b *Benchmark) on(vertices []int32) *Benchmark {
	return &Benchmark{Graph: b.Graph.Subgraph(vertices), Truth: selectTruth(b.Truth, vertices)}
}

func selectTruth(truth graph.Partition, vertices []int32) graph.Partition {
	if truth.K <= 0 {
		return graph.Partition{}
	}
	return graph.NewPartition(graph.Partition{Labels: vertices}.ComposeWith(truth).Labels)
}

// splitIntoShards cuts count items into equal ranges, one for about every shardEdges edges.
func splitIntoShards(count int, expectedEdgeCount float64, shardEdges int, draw func(ctx context.Context, first, end int) []sparse.Triplets) []shard {
	shards := make([]shard, min(count, 1+int(expectedEdgeCount)/shardEdges))
	for index := range shards {
		shards[index] = func(ctx context.Context) []sparse.Triplets {
			return draw(ctx, index*count/len(shards), (index+1)*count/len(shards))
		}
	}
	return shards
}

func addEdge(edges *sparse.Triplets, u, v int32) {
	edges.Rows, edges.Cols = append(edges.Rows, u), append(edges.Cols, v)
}

func shuffle(items []int32, stream random.Stream) {
	for i := len(items) - 1; i > 0; i-- {
		j := int(stream.Float(i) * float64(i+1))
		items[i], items[j] = items[j], items[i]
	}
}

// within checks that a parameter lies in [lo, hi]; NaN does not.
func within[T int | float64](name string, value, lo, hi T) error {
	if value >= lo && value <= hi {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v, not %v", name, lo, hi, value)
}

// checkGraphSize refuses a graph beyond MaxEdges, or whose vertices alone exceed the memory limit.
func checkGraphSize(vertexCount, expectedEdgeCount float64) error {
	if expectedEdgeCount > MaxEdges {
		return fmt.Errorf("the graph would have about %.3g edges, above the limit of %d", expectedEdgeCount, MaxEdges)
	}
	return checkMemory(vertexCount, expectedEdgeCount, 0)
}

func checkMemory(vertexCount, expectedEdgeCount, edgeBytes float64) error {
	const vertexBytes = 12 // a row offset and a label or an index
	return memory.Check(fmt.Sprintf("a graph of %.0f vertices and about %.3g edges", vertexCount, expectedEdgeCount),
		vertexBytes*vertexCount+edgeBytes*expectedEdgeCount)
}

// blocks is a run of consecutive vertices for each block: block b has the
// vertices from blocks[b] up to blocks[b+1].
type blocks []int

// gradedBlocks cuts n vertices into k blocks that are not empty, and whose sizes
// rise evenly to ratio times the first.
func gradedBlocks(n, k int, ratio float64) blocks {
	starts := make(blocks, k+1)
	total, sum := float64(k)*(1+ratio)/2, 0.0
	for b := 1; b < k; b++ {
		sum += 1 + (ratio-1)*float64(b-1)/float64(k-1)
		starts[b] = max(starts[b-1]+1, int(math.Round(float64(n)*sum/total)))
	}
	starts[k] = n
	return starts
}

func (starts blocks) partition() graph.Partition {
	k := len(starts) - 1
	labels := memory.Make[int32](starts[k])[:0]
	for b := range k {
		labels = append(labels, slices.Repeat([]int32{int32(b)}, starts[b+1]-starts[b])...)
	}
	return graph.Partition{Labels: labels, K: k}
}

// propensities draws each vertex's factor on its expected degree, with mean 1 in
// every block: Pareto with the given shape, or all 1 for shape 0.
func (starts blocks) propensities(shape float64, stream random.Stream) []float64 {
	weights := memory.Make[float64](starts[len(starts)-1])
	for b := range len(starts) - 1 {
		block, sum := weights[starts[b]:starts[b+1]], 0.0
		for i := range block {
			block[i] = 1
			if shape > 0 {
				block[i] = math.Pow(1-stream.Float(starts[b]+i), -1/shape)
			}
			sum += block[i]
		}
		for i := range block {
			block[i] *= float64(len(block)) / sum
		}
	}
	return weights
}

// checkBlocks checks the parameters that the block models share.
func checkBlocks(vertices, count int, sizeRatio, pareto float64) error {
	return cmp.Or(
		within("the number of vertices", vertices, 2, MaxVertices),
		within("the number of blocks", count, 1, vertices),
		within("the size ratio", sizeRatio, 1, float64(vertices)),
		// At a shape under 1 the propensities have no mean.
		within("the Pareto shape, unless 0,", cmp.Or(pareto, 1), 1, math.Inf(1)),
	)
}
