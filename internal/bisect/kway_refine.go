package bisect

import (
	"context"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/heap"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

const (
	// maxSeedLoss, as a fraction of a vertex's degree, excludes seeds whose search rarely gains.
	maxSeedLoss = 0.05
	// maxSearchLoss, as a fraction of the seed's degree, and maxSearchMoves end a search that does not gain.
	maxSearchLoss  = 0.5
	maxSearchMoves = 8
	// maxVisits bounds how often a round evaluates a vertex, which keeps its time linear with hubs.
	maxVisits = 3
	// maxRounds omits the later rounds, which gain little.
	maxRounds = 2
)

// refiner moves vertices between the parts of a k-way partition, within size bounds.
type refiner struct {
	sizedGraph
	graph.Partition
	ctx                    context.Context
	minSize, maxSize       float64
	nullModelScale         float64
	partSizes, partVolumes []float64
	vertices               []vertexState
	queue                  *heap.Min
	links                  partLinks
	moves                  []vertexMove
	visited                []int32
}

type vertexState struct {
	// gainOffset estimates the gain of the best move, plus the degree: 0 for an interior vertex.
	gainOffset float32
	// isBoundary is true for all vertices with a neighbour in another part, and some others.
	isBoundary bool
	// visitCount is set to maxVisits to lock a vertex that has moved.
	visitCount uint8
	// isListed marks the seeds of the next round.
	isListed bool
}

type vertexMove struct{ vertex, from int32 }

// partLinks has the edge weight from one vertex to each part.
type partLinks struct {
	weights []float64
	parts   []int32 // those with a weight
}

// newRefiner takes over p, and evaluates the vertices that can be on the boundary; nil means all.
func (m multilevel) newRefiner(g sizedGraph, p graph.Partition, canBeBoundary func(v int) bool) *refiner {
	r := &refiner{sizedGraph: g, Partition: p, ctx: m.ctx, nullModelScale: m.nullModelScale, partSizes: p.SumByCluster(g.sizes),
		vertices: memory.Make[vertexState](g.Vertices()), queue: heap.New(g.Vertices())}
	r.partVolumes = make([]float64, p.K)
	if m.nullModelScale > 0 {
		r.partVolumes = p.SumByCluster(g.Degrees())
	}
	r.estimateGains(canBeBoundary)
	return r
}

func (r *refiner) getDegree(v int32) float64 { return r.Degrees()[v] - r.Self()[v] }

func (r *refiner) getEstimatedGain(v int32) float64 {
	return float64(r.vertices[v].gainOffset) - r.getDegree(v)
}

// findBestMove returns the adjacent part with the highest gain that isAllowed accepts, or −1
// and the gain of a move to a part that is not adjacent. It updates v's estimate.
func (r *refiner) findBestMove(v int32, links *partLinks, isAllowed func(v, to int32) bool) (target int32, gain float64) {
	neighbors, weights := r.GetEdges(int(v))
	if links.weights == nil {
		links.weights = make([]float64, r.K, r.K+cacheLineFloats)
	}
	links.parts = memory.Resize(links.parts, len(neighbors)+2*cacheLineFloats)
	from, labels, partWeights, parts, partCount, internalWeight := r.Labels[v], r.Labels, links.weights, links.parts, 0, 0.0
	for index, u := range neighbors {
		part := labels[u]
		if part == from {
			internalWeight += weights.At(index)
			continue
		}
		parts[partCount] = part
		partCount += branchless.One(math.Float64bits(partWeights[part]) == 0)
		partWeights[part] += weights.At(index)
	}
	target = -1
	for _, part := range parts[:partCount] {
		weight := partWeights[part]
		partWeights[part] = 0
		if r.nullModelScale > 0 {
			degree := r.Degrees()[v]
			weight -= r.nullModelScale * degree * (r.partVolumes[part] - r.partVolumes[from] + degree)
		}
		if (target < 0 || weight > gain || weight == gain && r.partSizes[part] < r.partSizes[target]) && isAllowed(v, part) {
			target, gain = part, weight
		}
	}
	gain -= internalWeight
	r.vertices[v].gainOffset, r.vertices[v].isBoundary = float32(gain+r.getDegree(v)), partCount > 0
	return target, gain
}

// cacheLineFloats pads the buffers of different workers apart.
const cacheLineFloats = 8

func (r *refiner) estimateGains(canBeBoundary func(v int) bool) {
	var links parallel.Local[partLinks]
	r.Adjacency().Runs().For(func(worker, _, lo, hi int) {
		for v := lo; v < hi; v++ {
			if canBeBoundary == nil || canBeBoundary(v) {
				r.findBestMove(int32(v), links.Get(worker), func(_, _ int32) bool { return true })
			}
		}
	})
}

func (r *refiner) listBoundary() (boundary []int32) {
	for v := range r.vertices {
		if r.vertices[v].isBoundary {
			boundary = append(boundary, int32(v))
		}
	}
	return boundary
}

// moveVertex moves v, and updates the estimates of its neighbours, which are exact for
// two parts. It queues those that are not locked and have an estimate of at least minGain.
func (r *refiner) moveVertex(v, to int32, minGain float64) {
	from := r.Labels[v]
	r.Labels[v] = to
	r.partSizes[from] -= r.sizes[v]
	r.partSizes[to] += r.sizes[v]
	r.partVolumes[from] -= r.Degrees()[v]
	r.partVolumes[to] += r.Degrees()[v]
	r.vertices[v].gainOffset, r.vertices[v].isBoundary = float32(2*r.getDegree(v))-r.vertices[v].gainOffset, true
	neighbors, weights := r.GetEdges(int(v))
	for index, u := range neighbors {
		state, part := &r.vertices[u], r.Labels[u]
		state.gainOffset += float32(2 * weights.At(index) * float64(branchless.One(part == from)-branchless.One(part == to)))
		state.isBoundary = true
		if gain := r.getEstimatedGain(u); gain >= minGain && part != to && state.visitCount < maxVisits {
			r.queue.Set(u, -gain)
		}
	}
}

func (r *refiner) isWithinBounds(v, to int32) bool {
	return r.partSizes[to]+r.sizes[v] <= r.maxSize && r.partSizes[r.Labels[v]]-r.sizes[v] >= r.minSize
}

// refine runs rounds of localized Fiduccia-Mattheyses searches: the first from seeds,
// and each further one from the neighbourhood of the moves that the last has kept.
func (r *refiner) refine(seeds []int32) {
	for round := 0; round < maxRounds && len(seeds) > 0 && r.ctx.Err() == nil; round++ {
		r.moves = r.moves[:0]
		for _, v := range seeds {
			if r.vertices[v].visitCount < maxVisits && r.getEstimatedGain(v) >= -maxSeedLoss*r.getDegree(v) {
				r.searchFrom(v)
			}
		}
		for _, v := range r.visited {
			r.vertices[v].visitCount = 0
		}
		seeds, r.visited = seeds[:0], r.visited[:0]
		for _, move := range r.moves {
			neighbors, _ := r.GetEdges(int(move.vertex))
			for _, u := range neighbors {
				if !r.vertices[u].isListed {
					seeds, r.vertices[u].isListed = append(seeds, u), true
				}
			}
		}
		for _, v := range seeds {
			r.vertices[v].isListed = false
		}
	}
}

// searchFrom moves seed and then the best neighbours of the moved vertices, also at a
// loss, and reverts the moves after the best state.
func (r *refiner) searchFrom(seed int32) {
	maxLoss, loss, keptCount := maxSearchLoss*r.getDegree(seed), 0.0, len(r.moves)
	r.queue.Set(seed, 0)
	for r.queue.Len() > 0 && len(r.moves) < keptCount+maxSearchMoves {
		v, _ := r.queue.Pop()
		state := &r.vertices[v]
		state.visitCount++
		r.visited = append(r.visited, v)
		to, gain := r.findBestMove(v, &r.links, r.isWithinBounds)
		if to < 0 || loss-gain > maxLoss {
			continue
		}
		if r.queue.Len() > 0 && state.visitCount < maxVisits {
			if _, nextLoss := r.queue.Top(); nextLoss < -r.getEstimatedGain(v) {
				r.queue.Set(v, -r.getEstimatedGain(v))
				continue
			}
		}
		r.moves, state.visitCount = append(r.moves, vertexMove{v, r.Labels[v]}), maxVisits
		// Moves without a loss are kept, so that the boundary can cross a plateau.
		if loss -= gain; loss <= 0 {
			loss, keptCount = 0, len(r.moves)
		}
		r.moveVertex(v, to, loss-maxLoss)
	}
	r.queue.Clear()
	for _, move := range slices.Backward(r.moves[keptCount:]) {
		r.moveVertex(move.vertex, move.from, math.Inf(1))
	}
	r.moves = r.moves[:keptCount]
}
