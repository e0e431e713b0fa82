package generate

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/sparse"
)

// DenseDCSBM is the degree-corrected block model of Cutillo, D'Ambra and
// Vassilevski, given by probabilities. Two vertices are joined with probability
// min(1, θᵢθⱼM), where the propensities θ have mean 1 in each block.
type DenseDCSBM struct {
	// Vertices is 1000 and Blocks 4 if left 0. The blocks are of equal size.
	Vertices, Blocks int
	// Each block's own M is drawn uniformly from InsideMin to InsideMax. If both
	// are 0 they are 0.3 and 0.7.
	InsideMin, InsideMax float64
	// Between is M for two vertices in different blocks.
	Between float64
	// Pareto is as in [DCSBM].
	Pareto float64
}

// Generate draws a graph.
func (m DenseDCSBM) Generate(ctx context.Context, seed uint64) (*Benchmark, error) {
	return generateGraph(ctx, m, seed)
}

func (m DenseDCSBM) newSampler(seed uint64, shardEdges int) (*sampler, error) {
	n, k := cmp.Or(m.Vertices, 1000), cmp.Or(m.Blocks, 4)
	if m.InsideMin == 0 && m.InsideMax == 0 {
		m.InsideMin, m.InsideMax = 0.3, 0.7
	}
	return m.newSamplerWithoutDefaults(n, k, random.Stream(seed), shardEdges)
}

func (m DenseDCSBM) newSamplerWithoutDefaults(n, k int, stream random.Stream, shardEdges int) (*sampler, error) {
	expectedEdgeCount := float64(n) * float64(n) / 2 * ((m.InsideMin+m.InsideMax)/2/float64(k) + m.Between)
	if err := cmp.Or(
		checkBlocks(n, k, 1, m.Pareto),
		within("the least probability inside a block", m.InsideMin, 0, 1),
		within("the greatest probability inside a block", m.InsideMax, m.InsideMin, 1),
		within("the probability between blocks", m.Between, 0, 1),
		checkGraphSize(float64(n), expectedEdgeCount),
	); err != nil {
		return nil, err
	}
	starts := gradedBlocks(n, k, 1)
	truth, weights := starts.partition(), starts.propensities(m.Pareto, stream.Fork(0))
	heaviestFirst := func(u, v int32) int { return cmp.Or(cmp.Compare(weights[v], weights[u]), int(u-v)) }
	all, byBlock := graph.Singletons(n).Labels, graph.Singletons(n).Labels
	slices.SortFunc(all, heaviestFirst)
	for b := range k {
		slices.SortFunc(byBlock[starts[b]:starts[b+1]], heaviestFirst)
	}
	const verticesPerChunk = 64
	drawChunk := func(ctx context.Context, lo int) (part sparse.Triplets) {
		rng := stream.Fork(2).Fork(lo).Rand()
		for at := lo; at < min(lo+verticesPerChunk, n) && ctx.Err() == nil; at++ {
			u := byBlock[at]
			b := int(truth.Labels[u])
			inside := m.InsideMin + (m.InsideMax-m.InsideMin)*stream.Fork(1).Float(b)
			pick(byBlock[at+1:starts[b+1]], weights, inside*weights[u], rng, func(v int32) { addEdge(&part, u, v) })
			u = all[at]
			pick(all[at+1:], weights, m.Between*weights[u], rng, func(v int32) {
				if truth.Labels[u] != truth.Labels[v] {
					addEdge(&part, u, v)
				}
			})
		}
		return part
	}
	shards := splitIntoShards(parallel.Chunks(n, verticesPerChunk), expectedEdgeCount, shardEdges, func(ctx context.Context, first, end int) []sparse.Triplets {
		return parallel.Map(end-first, 1, func(_, chunk, _ int) sparse.Triplets { return drawChunk(ctx, (first+chunk)*verticesPerChunk) })
	})
	return &sampler{n, expectedEdgeCount, truth, shards}, nil
}

// pick takes each candidate with probability min(1, scale·weight). Their weights
// must descend: then it can leap over the misses, as Miller and Hagberg do.
func pick(candidates []int32, weights []float64, scale float64, rng *rand.Rand, take func(int32)) {
	for bound := 1.0; bound > 0; {
		misses := math.Floor(rng.ExpFloat64() / -math.Log1p(-bound))
		if misses >= float64(len(candidates)) {
			return
		}
		v := candidates[int(misses)]
		probability := min(1, scale*weights[v])
		if rng.Float64()*bound < probability {
			take(v)
		}
		candidates, bound = candidates[int(misses)+1:], probability
	}
}

// NewmanGirvan is the benchmark of Girvan and Newman: equal groups, and one
// probability for an edge inside a group and another between two.
type NewmanGirvan struct {
	// Vertices is 128, Blocks 4 and Degree, the expected degree, 16 if left 0.
	Vertices, Blocks int
	Degree           float64
	// Mixing is the expected share of a vertex's edges that leave its group.
	Mixing float64
}

// Generate draws a graph.
func (m NewmanGirvan) Generate(ctx context.Context, seed uint64) (*Benchmark, error) {
	return generateGraph(ctx, m, seed)
}

func (m NewmanGirvan) newSampler(seed uint64, shardEdges int) (*sampler, error) {
	n, k, degree := cmp.Or(m.Vertices, 128), cmp.Or(m.Blocks, 4), cmp.Or(m.Degree, 16)
	size := float64(n) / float64(k)
	if err := cmp.Or(
		within("the number of vertices", n, 4, MaxVertices),
		within("the number of blocks", k, 2, n/2),
		within("the mixing", m.Mixing, 0, 1),
		within("the degree inside a group", degree*(1-m.Mixing), 0, size-1),
		within("the degree between groups", degree*m.Mixing, 0, float64(n)-size),
	); err != nil {
		return nil, err
	}
	inside, between := degree*(1-m.Mixing)/(size-1), degree*m.Mixing/(float64(n)-size)
	return DenseDCSBM{InsideMin: inside, InsideMax: inside, Between: between}.newSamplerWithoutDefaults(n, k, random.Stream(seed), shardEdges)
}
