package bisect

import (
	"cmp"
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/internal/heap"
)

const (
	// The slack is at least coarseSlackFraction of the largest vertex size. Below 0.5 there
	// may be no balanced cut, and at 0.5 the few balanced cuts can have a high weight.
	coarseSlackFraction = 0.75
	// Refinement stops after a pass that lowers the cut by less than minRelativeGain of it.
	minRelativeGain = 1e-3
	maxPasses       = 8
)

// bisection is a cut of a graph into the sides 0 and 1, which refine improves by
// the method of Fiduccia and Mattheyses.
type bisection struct {
	sizedGraph
	side           []int32
	externalDegree []float64 // each vertex's weight to the other side
	size, maxSize  [2]float64
	cut            float64
}

// cost orders bisections: balance comes first.
type cost struct{ excess, cut float64 }

func (c cost) compare(other cost) int {
	return cmp.Or(cmp.Compare(c.excess, other.excess), cmp.Compare(c.cut, other.cut))
}

func newBisection(g sizedGraph, fraction, imbalance float64, side []int32) *bisection {
	b := &bisection{sizedGraph: g, side: side, externalDegree: make([]float64, len(side))}
	for v, s := range side {
		b.size[s] += g.sizes[v]
		neighbors, weights := g.GetEdges(v)
		for index, u := range neighbors {
			if side[u] != s {
				b.externalDegree[v] += weights.At(index)
			}
		}
		b.cut += b.externalDegree[v] / 2
	}
	total := b.size[0] + b.size[1]
	slack := max(imbalance*min(fraction, 1-fraction)*total, coarseSlackFraction*slices.Max(g.sizes))
	b.maxSize = [2]float64{fraction*total + slack, (1-fraction)*total + slack}
	return b
}

func (b *bisection) getCost() cost {
	return cost{max(0, b.size[0]-b.maxSize[0], b.size[1]-b.maxSize[1]), b.cut}
}

// computeCutDelta returns the change in the cut weight if v is moved.
func (b *bisection) computeCutDelta(v int32) float64 {
	return b.Degrees()[v] - b.Self()[v] - 2*b.externalDegree[v]
}

func (b *bisection) moveVertex(v int32) {
	from, delta := b.side[v], b.computeCutDelta(v)
	b.cut, b.externalDegree[v], b.side[v] = b.cut+delta, b.externalDegree[v]+delta, 1-from
	b.size[from] -= b.sizes[v]
	b.size[1-from] += b.sizes[v]
	neighbors, weights := b.GetEdges(int(v))
	for index, u := range neighbors {
		if b.side[u] == from {
			b.externalDegree[u] += weights.At(index)
		} else {
			b.externalDegree[u] -= weights.At(index)
		}
	}
}

func (b *bisection) refine(ctx context.Context, maxNonImprovingMoves int) *bisection {
	queues := [2]*heap.Min{heap.New(len(b.side)), heap.New(len(b.side))}
	for pass := 0; pass < maxPasses && ctx.Err() == nil; pass++ {
		before := b.getCost()
		b.runPass(queues, maxNonImprovingMoves)
		if before.excess == 0 && b.cut >= (1-minRelativeGain)*before.cut {
			break
		}
	}
	return b
}

// runPass repeatedly moves the vertex with the lowest cut delta, each at most once,
// and then reverts the moves after the best cut.
func (b *bisection) runPass(queues [2]*heap.Min, maxNonImprovingMoves int) {
	best, bestMoveCount := b.getCost(), 0
	queues[0].Clear()
	queues[1].Clear()
	for v, s := range b.side {
		if b.externalDegree[v] > 0 || b.size[s] > b.maxSize[s] {
			queues[s].Set(int32(v), b.computeCutDelta(int32(v)))
		}
	}
	var moves []int32
	moved := make([]bool, len(b.side))
	for len(moves) < bestMoveCount+maxNonImprovingMoves {
		queue := queues[b.selectSourceSide(queues)]
		if queue.Len() == 0 {
			break
		}
		v, _ := queue.Pop()
		b.moveVertex(v)
		moves, moved[v] = append(moves, v), true
		neighbors, _ := b.GetEdges(int(v))
		for _, u := range neighbors {
			if !moved[u] {
				queues[b.side[u]].Set(u, b.computeCutDelta(u))
			}
		}
		if current := b.getCost(); current.compare(best) < 0 {
			best, bestMoveCount = current, len(moves)
		}
	}
	for _, v := range moves[bestMoveCount:] {
		b.moveVertex(v)
	}
}

// selectSourceSide returns the side that exceeds maxSize, or else the one with the lowest cut delta.
func (b *bisection) selectSourceSide(queues [2]*heap.Min) int {
	for s := range 2 {
		if b.size[s] > b.maxSize[s] {
			return s
		}
	}
	for s := range 2 {
		if queues[1-s].Len() == 0 {
			return s
		}
	}
	_, first := queues[0].Top()
	if _, second := queues[1].Top(); second < first {
		return 1
	}
	return 0
}
