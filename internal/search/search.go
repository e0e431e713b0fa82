// Package search maximizes modularity by local moving, contraction and merging.
package search

import (
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
)

const (
	// maxCoarseningRatio keeps a level of subclusters that hardly shrinks the graph from being built.
	maxCoarseningRatio = 0.95
	// Louvain ends when a level keeps more than convergedRatio of the vertices,
	// unless the graph has fewer than cheapEdgeCount edges.
	convergedRatio, cheapEdgeCount = 0.99, 1 << 16
	// minCoarseningGain, for each edge, ends the moves at a raised resolution, whose optimum is not the goal.
	minCoarseningGain = 0.02
	// shuffleWindow bounds how far shuffling moves a vertex, to preserve cache locality.
	shuffleWindow = 1 << 13
)

// Search maximizes modularity at one resolution. It serves one goroutine. After
// its context ends it returns valid but unfinished partitions, so the caller must
// check the context.
type Search struct {
	ctx        context.Context
	Resolution float64
	*sharedState
}

// sharedState is common to the searches that WithResolution derives.
type sharedState struct {
	stream      random.Stream
	streamCount int
	replicas    parallel.Local[replica]
}

// New returns a search whose results depend only on its arguments.
func New(ctx context.Context, resolution float64, seed uint64) *Search {
	return &Search{ctx, resolution, &sharedState{stream: random.Stream(seed)}}
}

// WithResolution returns a search that shares s's random numbers and buffers.
func (s *Search) WithResolution(resolution float64) *Search {
	return &Search{s.ctx, resolution, s.sharedState}
}

// Fork returns an independent search, which may run concurrently with s.
func (s *Search) Fork() *Search { return New(s.ctx, s.Resolution, s.NextStream().Bits(0)) }

// NextStream returns a new stream of random numbers.
func (s *Search) NextStream() random.Stream {
	s.streamCount++
	return s.stream.Fork(s.streamCount)
}

// SeekStream sets the number of streams drawn, so that the following steps do not
// depend on the preceding ones.
func (s *Search) SeekStream(streamCount int) { s.streamCount = streamCount }

// ProlongAndRefine transfers a solution for the graph of the aggregates to g, and
// moves the boundary vertices.
func (s *Search) ProlongAndRefine(g *graph.Graph, aggregates graph.Partition, coarse Solution) Solution {
	return s.RunLocalMoving(g, aggregates.ComposeWith(coarse.Partition), Constraints{initialActiveVertices: coarse.boundary.prolong(aggregates)})
}

// MoveFromSingletons is the local moving on one level of RunLouvainWithResolutionSchedule.
func (s *Search) MoveFromSingletons(g *graph.Graph, factor float64) Solution {
	constraints := Constraints{isPairing: true}
	if factor > 1 && g.Edges() >= cheapEdgeCount {
		constraints.minPassGain = minCoarseningGain
	}
	return s.WithResolution(factor*s.Resolution).RunLocalMoving(g, graph.Singletons(g.Vertices()), constraints)
}

// RunLouvain moves from singletons, contracts, recurses, and moves again.
func (s *Search) RunLouvain(g *graph.Graph) Solution { return s.RunLouvainWithResolutionSchedule(g, 1) }

// RunLouvainWithResolutionSchedule is RunLouvain with the resolution multiplied by
// factor while coarsening. The factor halves from level to level, down to 1.
func (s *Search) RunLouvainWithResolutionSchedule(g *graph.Graph, factor float64) Solution {
	moved := s.MoveFromSingletons(g, factor)
	switch {
	case moved.K < g.Vertices() && (g.Edges() < cheapEdgeCount || float64(moved.K) < convergedRatio*float64(g.Vertices())):
		return s.ProlongAndRefine(g, moved.Partition, s.RunLouvainWithResolutionSchedule(g.Contract(moved.Partition), max(1, factor/2)))
	case factor > 1:
		return s.RunLouvainWithResolutionSchedule(g, max(1, factor/2))
	}
	return moved
}

// RunLeidenIteration improves p by moving ever larger subclusters, and then ever
// smaller ones. It overwrites p.Labels.
func (s *Search) RunLeidenIteration(g *graph.Graph, p graph.Partition) Solution {
	return s.runLeidenIteration(g, p, Constraints{})
}

func (s *Search) runLeidenIteration(g *graph.Graph, p graph.Partition, constraints Constraints) Solution {
	subclusters := s.RunLocalMoving(g, graph.Singletons(g.Vertices()), Constraints{MaxPasses: 1, parentLabels: p.Labels, isPairing: true}).Partition
	if float64(subclusters.K) > maxCoarseningRatio*float64(g.Vertices()) {
		subclusters = p
	}
	if subclusters.K < g.Vertices() {
		coarse := g.Contract(subclusters)
		improved := s.runLeidenIteration(coarse, s.RunLocalMoving(coarse, p.RestrictTo(subclusters), constraints).Partition, constraints)
		p, constraints.initialActiveVertices = subclusters.ComposeWith(improved.Partition), improved.boundary.prolong(subclusters)
	}
	return s.RunLocalMoving(g, p, constraints)
}

// RunInRandomOrder runs method on g with shuffled vertices. In a file's own order,
// one cluster that grows from singletons can absorb a whole chain of neighbours.
func (s *Search) RunInRandomOrder(g *graph.Graph, method func(*graph.Graph) graph.Partition) graph.Partition {
	order, rng := graph.Singletons(g.Vertices()).Labels, s.NextStream().Rand()
	for window := range slices.Chunk(order, shuffleWindow) {
		rng.Shuffle(len(window), func(a, b int) { window[a], window[b] = window[b], window[a] })
	}
	return method(g.Subgraph(order)).ScatterInto(make([]int32, len(order)), order)
}
