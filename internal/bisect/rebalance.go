package bisect

import (
	"context"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// maxRelayRounds bounds the rounds that pass excess on through full parts.
	maxRelayRounds = 16
	// nonAdjacentPenalty multiplies the loss of a move to a part that is not adjacent, which disconnects that part.
	nonAdjacentPenalty = 2
	// staleKeyTolerance, times the degree, keeps each move's change of the volumes from requeuing all tied vertices.
	staleKeyTolerance = 0.05
	// maxLocalFraction of the vertices can be moved one by one; more leave long, ragged boundaries.
	maxLocalFraction = 0.05
)

// Rebalance returns p changed to lie within bounds, which must be feasible for p.K parts. It
// moves the vertices that lose least modularity, and refines only around those, or on
// all levels if they are many. nullModelScale is the resolution over the volume.
func Rebalance(ctx context.Context, g *graph.Graph, p graph.Partition, bounds Bounds, nullModelScale float64, rng random.Stream) graph.Partition {
	excess, deficit := 0, 0
	for _, size := range p.Sizes() {
		excess += max(0, size-bounds.Max)
		deficit += max(0, bounds.Min-size)
	}
	if excess+deficit == 0 {
		return p
	}
	m := multilevel{ctx: ctx, finest: newUnitSizedGraph(g), k: p.K, bounds: bounds, nullModelScale: nullModelScale}
	if float64(max(excess, deficit)) > maxLocalFraction*float64(g.Vertices()) && g.Vertices() > minCoarseVertices {
		return m.runCycle(m.finest, p.Labels, p.Labels, rng).Partition
	}
	r := m.newRefiner(m.finest, p.Clone(), nil)
	r.minSize, r.maxSize = float64(bounds.Min), float64(bounds.Max)
	r.refine(r.rebalance())
	return r.Partition
}

// rebalance brings the parts within the bounds, and returns the moved vertices. With
// vertex sizes of 1 and feasible bounds it always succeeds.
func (r *refiner) rebalance() []int32 {
	t := transfer{refiner: r, threshold: r.maxSize}
	hasExcess := func() bool { return slices.Max(r.partSizes) > r.maxSize && r.ctx.Err() == nil }
	for round, movedCount := 0, -1; round < maxRelayRounds && hasExcess() && len(t.moved) > movedCount; round++ {
		movedCount = len(t.moved)
		t.relayExcess()
	}
	if hasExcess() {
		t.drainAllParts()
	}
	if slices.Min(r.partSizes) < r.minSize && r.ctx.Err() == nil {
		t.threshold = r.minSize
		t.drainAllParts()
	}
	return t.moved
}

// transfer moves vertices from sources, the parts above threshold, to sinks, those below it.
type transfer struct {
	*refiner
	threshold float64
	// distances is nil outside relayExcess. It has each part's distance to a sink.
	distances []int32
	// adjacentParts is from the first relayExcess: moves seldom change it.
	adjacentParts [][]int32
	moved         []int32
}

// drainAllParts moves any vertices of the sources to any sinks.
func (t *transfer) drainAllParts() {
	var candidates []int32
	for v, part := range t.Labels {
		if t.partSizes[part] > t.threshold {
			candidates = append(candidates, int32(v))
		}
	}
	t.drainParts(candidates)
}

// relayExcess moves boundary vertices towards the sinks, also into full parts. It drains the
// farthest parts first, so that each passes on what it has received.
func (t *transfer) relayExcess() {
	candidates := t.listCandidates()
	if t.adjacentParts == nil {
		t.adjacentParts = t.findAdjacentParts(candidates)
	}
	t.distances = slices.Repeat([]int32{math.MaxInt32}, t.K)
	var layers [][]int32
	var layer []int32
	meanVertexSize := t.computeTotalSize() / float64(t.Vertices())
	for part, size := range t.partSizes {
		if size+meanVertexSize <= t.threshold {
			t.distances[part], layer = 0, append(layer, int32(part))
		}
	}
	for len(layer) > 0 {
		layers, layer = append(layers, layer), t.findNextLayer(layer)
	}
	for _, parts := range slices.Backward(layers) {
		var vertices []int32
		for _, part := range parts {
			if t.partSizes[part] > t.threshold {
				vertices = append(vertices, candidates[part]...)
			}
		}
		t.drainParts(vertices)
	}
	t.distances = nil
}

// listCandidates returns the boundary of each part, and its interior vertex of the lowest
// degree, which tells drainParts when a move to a part that is not adjacent is cheaper.
func (t *transfer) listCandidates() [][]int32 {
	candidates, minDegrees, interior := make([][]int32, t.K), make([]float64, t.K), slices.Repeat([]int32{-1}, t.K)
	for v, part := range t.Labels {
		if t.vertices[v].isBoundary {
			candidates[part] = append(candidates[part], int32(v))
		} else if degree := t.getDegree(int32(v)); interior[part] < 0 || degree < minDegrees[part] {
			interior[part], minDegrees[part] = int32(v), degree
		}
	}
	for part, v := range interior {
		if v >= 0 {
			candidates[part] = append(candidates[part], v)
		}
	}
	return candidates
}

// findAdjacentParts returns the neighbours of each part, given its boundary.
func (t *transfer) findAdjacentParts(boundaries [][]int32) [][]int32 {
	markers := parallel.Local[[]int32]{New: func() *[]int32 { return new(slices.Repeat([]int32{-1}, t.K)) }}
	return parallel.Map(t.K, 1, func(worker, part, _ int) (adjacent []int32) {
		lastSeenFrom := *markers.Get(worker)
		for _, v := range boundaries[part] {
			neighbors, _ := t.GetEdges(int(v))
			for _, u := range neighbors {
				if other := t.Labels[u]; lastSeenFrom[other] != int32(part) {
					lastSeenFrom[other], adjacent = int32(part), append(adjacent, other)
				}
			}
		}
		return adjacent
	})
}

// findNextLayer is one step of a breadth-first search of the parts, which sets their distances.
func (t *transfer) findNextLayer(layer []int32) (next []int32) {
	for _, part := range layer {
		for _, other := range t.adjacentParts[part] {
			if t.distances[other] == math.MaxInt32 {
				t.distances[other], next = t.distances[part]+1, append(next, other)
			}
		}
	}
	return next
}

func (t *transfer) isAllowed(v, to int32) bool {
	return t.partSizes[to]+t.sizes[v] <= t.threshold || t.distances != nil && t.distances[to] < t.distances[t.Labels[v]]
}

// drainParts moves candidates, and then their neighbours, out of the sources that they are in,
// in the order of their loss. In relayExcess it skips a source once its best move is to a
// part that is not adjacent.
func (t *transfer) drainParts(candidates []int32) {
	defer t.queue.Clear()
	isRelay, isActive := t.distances != nil, map[int32]bool{}
	for _, v := range candidates {
		t.queue.Set(v, -t.getEstimatedGain(v))
		isActive[t.Labels[v]] = true
	}
	for sink := int32(0); t.queue.Len() > 0 && len(isActive) > 0; {
		if !isRelay && t.partSizes[sink] >= t.threshold {
			if sink++; int(sink) == t.K {
				return
			}
			continue
		}
		v, key := t.queue.Pop()
		from := t.Labels[v]
		if !isActive[from] {
			continue
		}
		to, gain := t.findBestMove(v, &t.links, t.isAllowed)
		isAdjacent := to >= 0
		if !isAdjacent {
			to, gain = sink, nonAdjacentPenalty*gain
		}
		if -gain > key+staleKeyTolerance*t.Degrees()[v] {
			t.queue.Set(v, -gain)
			continue
		}
		isBlocked := !isAdjacent && isRelay
		if !isBlocked && t.isAllowed(v, to) {
			t.moveVertex(v, to, math.Inf(-1))
			t.moved = append(t.moved, v)
		}
		if isBlocked || t.partSizes[from] <= t.threshold {
			delete(isActive, from)
		}
	}
}
