package canny

import (
	"context"
	"errors"
	"slices"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// An entry above DominantEntryFraction of a doubly stochastic matrix is a block by
	// itself. Its singular vector is localized: it uses up a round and has no detectable step.
	DominantEntryFraction = 0.75
	// DefaultVectorCount vectors per round are enough for edge refinement to sharpen the steps.
	DefaultVectorCount = 8
	// maxRounds stops a search that converges slowly.
	maxRounds = 30
	// Another round follows only if the modularity gain reaches minGainPerEntry per
	// matrix entry, or sufficientGain. Refinement obtains smaller gains much faster.
	minGainPerEntry, sufficientGain = 2e-9, 0.02
	// MinGain is the modularity gain that a round must exceed to be accepted.
	MinGain = 1e-4
	// gainTolerance is the rounding error of a modularity summed in another order.
	gainTolerance = 1e-12
	// minGainRatio is the fraction of the maximum possible gain that additional
	// clusters must reach to be accepted (the ρ of Duff et al.).
	minGainRatio = 0.01
	// maxGreedyAggregates is the maximum number of aggregates merged pair by pair. More
	// are first reduced by local moving, which is much faster at high degrees.
	maxGreedyAggregates = 128
)

// A StepSearch clusters rows of an embedding by step detection and merging. A graph
// has one Side, and a matrix two: its rows and its columns.
type StepSearch struct {
	Embedding *embed.Embedding
	// EmbeddedGraph is the graph of Embedding. The vectors are zero on its vertices
	// that belong to no side.
	EmbeddedGraph *graph.Graph
	Sides         []*Side
	VectorCount   int
	Seed          uint64
}

// A Side is a subset of the embedding's rows, with its current clusters.
type Side struct {
	Rows       []int32
	Affinity   Affinity
	Resolution float64
	// minClusterCount takes precedence over modularity.
	minClusterCount int

	Clusters graph.Partition
	quality  Quality
	gain     float64 // in the latest round that was accepted
	Trace    Trace
}

// Run sets each side's Clusters and Trace. It stops when a round improves no side.
func (s *StepSearch) Run(ctx context.Context) error {
	for _, side := range s.Sides {
		side.Clusters = graph.NewSingleCluster(len(side.Rows))
		side.quality = Quality{1, 1 - side.Resolution}
	}
	minRoundGain := min(minGainPerEntry*float64(s.EmbeddedGraph.Vertices()+2*s.EmbeddedGraph.Edges()), sufficientGain)
	for round := range maxRounds {
		stream := random.Stream(s.Seed).Fork(round)
		vectors, err := s.Embedding.Orthogonal(ctx, s.EmbeddedGraph, s.combinePartitions(), s.VectorCount, stream.Bits(0))
		if err != nil {
			return err
		}
		errs := parallel.Map(len(s.Sides), 1, func(_, i, _ int) error { return s.Sides[i].runRound(ctx, vectors, stream) })
		if err := errors.Join(errs...); err != nil {
			return err
		}
		if !slices.ContainsFunc(s.Sides, func(side *Side) bool {
			return side.Trace.Rounds[round].Accepted && (side.gain >= minRoundGain || side.Clusters.K < side.minClusterCount)
		}) {
			break
		}
	}
	return nil
}

// combinePartitions returns the clusters of all sides, with every other vertex as a singleton.
func (s *StepSearch) combinePartitions() graph.Partition {
	labels := graph.Singletons(s.EmbeddedGraph.Vertices()).Labels
	for _, side := range s.Sides {
		for index, row := range side.Rows {
			labels[row] = side.Rows[side.Clusters.Labels[index]]
		}
	}
	return graph.NewPartition(labels)
}

// runRound intersects the clusters with the steps of each vector in turn and merges
// the aggregates. It keeps the result only if the gain is acceptable.
func (s *Side) runRound(ctx context.Context, vectors *sparse.Block, stream random.Stream) error {
	round := Round{Overlaid: s.quality, Merged: s.quality}
	clusters, err := s.applyCuts(ctx, s.findCuts(vectors, stream), stream, &round.Overlaid)
	if err != nil {
		return err
	}
	if clusters, round.Merged.Modularity, err = s.Affinity.FinishMerging(ctx, clusters, s.Resolution, s.minClusterCount); err != nil {
		return err
	}
	round.Merged.K = clusters.K
	if round.Accepted = isAcceptable(s.quality, round.Merged) || s.Clusters.K < min(s.minClusterCount, clusters.K); round.Accepted {
		s.Clusters, s.quality, s.gain = clusters, round.Merged, round.Merged.Modularity-s.quality.Modularity
	}
	round.Kept = s.quality
	s.Trace.Rounds = append(s.Trace.Rounds, round)
	return nil
}

// applyCuts intersects the clusters with one cut at a time, merges after each, and
// sets overlaid as Round.Overlaid describes. A single merge after all cuts would
// start from too many aggregates to recover the clusters.
func (s *Side) applyCuts(ctx context.Context, cuts []graph.Partition, stream random.Stream, overlaid *Quality) (graph.Partition, error) {
	clusters, hasImproved := s.Clusters, false
	if len(cuts) == 0 {
		return clusters, nil
	}
	contract, err := s.Affinity.NewContractFunc(append(cuts, clusters), stream)
	if err != nil {
		return clusters, err
	}
	for _, cut := range cuts {
		aggregates := clusters.IntersectWith(cut)
		if aggregates.K == clusters.K {
			continue
		}
		contracted, err := contract(aggregates)
		if err != nil {
			return clusters, err
		}
		merged, err := MergeAggregates(ctx, contracted, s.Resolution, s.minClusterCount)
		if err != nil {
			return clusters, err
		}
		isBetter := clusters.K < s.minClusterCount ||
			contracted.Modularity(merged, s.Resolution) > contracted.Modularity(clusters.RestrictTo(aggregates), s.Resolution)+gainTolerance
		if isBetter || !hasImproved {
			*overlaid = Quality{aggregates.K, contracted.Modularity(graph.Singletons(aggregates.K), s.Resolution)}
		}
		if isBetter {
			clusters, hasImproved = aggregates.ComposeWith(merged), true
		}
	}
	return clusters, nil
}

// findCuts returns a partition for each vector that has steps.
func (s *Side) findCuts(vectors *sparse.Block, stream random.Stream) []graph.Partition {
	space := newSubspace(vectors, s.Rows, stream)
	if space == nil {
		return nil
	}
	var stepFunctions []stepFunction
	for _, steps := range parallel.Map(vectors.Cols, 1, func(_, j, _ int) stepFunction { return space.findSteps(j) }) {
		if traced := s.Trace.Signal; traced == nil || len(traced.Steps) == 0 && len(steps.thresholds) > 0 {
			s.Trace.Signal = steps.signal
			s.Trace.Signal.Length = len(s.Rows)
		}
		if len(steps.thresholds) > 0 {
			stepFunctions = append(stepFunctions, steps)
		}
	}
	return parallel.Map(len(stepFunctions), 1, func(_, j, _ int) graph.Partition { return stepFunctions[j].partitionRows(vectors, s.Rows) })
}

// isAcceptable is the acceptance rule of section 7.2 of Duff et al. The modularity
// of K clusters is at most 1 − 1/K.
func isAcceptable(before, after Quality) bool {
	gain := after.Modularity - before.Modularity
	return gain > MinGain && gain >= minGainRatio*(1/float64(before.K)-1/float64(after.K))
}

// MergeAggregates merges the vertices of a contracted graph while modularity
// increases, but to no fewer than minClusterCount clusters.
func MergeAggregates(ctx context.Context, contracted *graph.Graph, resolution float64, minClusterCount int) (graph.Partition, error) {
	p := graph.Singletons(contracted.Vertices())
	if p.K > maxGreedyAggregates {
		var err error
		if p, err = search.MoveVertices(ctx, contracted, p, resolution); err != nil {
			return p, err
		}
	}
	if p = search.MergeByModularity(contracted, p, 0, resolution); p.K < minClusterCount {
		p = search.MergeByModularity(contracted, graph.Singletons(contracted.Vertices()), minClusterCount, resolution)
	}
	return p, ctx.Err()
}
