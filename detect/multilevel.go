package detect

import (
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/matching"
)

const (
	// workBudget is the one measure by which a graph's size changes the work: optional
	// passes over the graph run while their search.EstimateWork fits into it.
	workBudget = 200_000
	// initialResolutionFactor multiplies the resolution on the finest levels. It prevents local
	// moving from merging a high-degree vertex with all its neighbours in the first pass.
	initialResolutionFactor = 16
	// secondResolutionFactor takes its place in a second search. One search in ten
	// merges two large clusters that belong apart.
	secondResolutionFactor = 2
	// minCoverage is the fraction of the weight inside the aggregates from which the factor
	// also helps on coarser levels. In a random graph it would only leave too many clusters.
	minCoverage = 0.25
	// lowCoverageResolutionFactor replaces initialResolutionFactor below that coverage.
	lowCoverageResolutionFactor = 4
	// aggregatePassCount passes correct the matching's aggregates; refinement does the rest.
	aggregatePassCount = 3
	// minSharedLevelSize is the number of aggregates above which they are far smaller than any cluster of a mesh.
	minSharedLevelSize = 40_000
)

// coarseLevel is what the multilevel search leaves for further candidates and the refinement.
type coarseLevel struct {
	aggregates graph.Partition
	graph      *graph.Graph    // of the aggregates
	clusters   search.Solution // a partition of graph
	// next, unless nil, is a coarser level from which the further searches start.
	next *coarseLevel
}

// detectMultilevel is the detector Multilevel.
func (s *pipelineState) detectMultilevel() (selection, error) {
	c := s.newMultilevelCandidate(s.runMultilevelSearch())
	if s.maxClusterCount > 0 {
		c = s.enforceClusterCount(c.Partition, s.maxClusterCount)
	}
	return selection{candidate: c, reason: "modularity chose K"}, nil
}

func (s *pipelineState) newMultilevelCandidate(level *coarseLevel) candidate {
	c := candidate{Partition: level.aggregates.ComposeWith(level.clusters.Partition), detector: Multilevel, refinement: iterateSearch}
	if s.scaledGraph == s.reducedGraph {
		c.coarseLevel = level
	}
	return c
}

// runMultilevelSearch lets the smooth vectors decide which neighbours form aggregates, and
// modularity which aggregates form clusters.
func (s *pipelineState) runMultilevelSearch() *coarseLevel {
	return s.clusterAggregates(s.buildAggregates())
}

// matchVertices sets s.matched. Without Options.K it frees the embedding, and does nothing if called again.
func (s *pipelineState) matchVertices() {
	if s.embedding != nil {
		s.matched = matching.Aggregate(s.scaledGraph, s.embedding.Vectors, initialResolutionFactor*s.resolution)
	}
	if s.opts.K == 0 {
		s.embedding = nil
	}
}

func (s *pipelineState) buildAggregates() graph.Partition {
	embedding := s.embedding
	if s.matchVertices(); s.opts.Consume && embedding != s.embedding {
		memory.Release(embedding.Vectors.Data) // no allocation of local moving is large enough to start a collection
	}
	g, resolution, aggregates := s.scaledGraph, initialResolutionFactor*s.resolution, s.matched
	s.matched = graph.Partition{} // local moving overwrites it
	defer s.reportProgress("searching", aggregatedFraction)
	return s.search.WithResolution(resolution).RunLocalMoving(g, aggregates, search.Constraints{MaxPasses: aggregatePassCount}).Partition
}

func (s *pipelineState) clusterAggregates(aggregates graph.Partition) *coarseLevel {
	return buildCoarseLevel(s.search, s.scaledGraph, aggregates, s.hasEvenDegrees)
}

// buildCoarseLevel contracts the aggregates of g and clusters their graph. The first levels of a
// large mesh are the same at any resolution and gain little from a further search, so it keeps them.
func buildCoarseLevel(s *search.Search, g *graph.Graph, aggregates graph.Partition, hasEvenDegrees bool) *coarseLevel {
	level := &coarseLevel{aggregates: aggregates, graph: g.Contract(aggregates)}
	if hasEvenDegrees && aggregates.K > minSharedLevelSize && computeCoverage(level.graph) >= minCoverage {
		next := s.MoveFromSingletons(level.graph, initialResolutionFactor).Partition
		if 2*next.K <= aggregates.K {
			level.next = buildCoarseLevel(s, level.graph, next, true)
			level.clusters = s.ProlongAndRefine(level.graph, next, level.next.clusters)
			return level
		}
	}
	level.clusters = clusterCoarseGraph(s, level.graph)
	return level
}

// improveClusters runs a Leiden iteration on the coarsest level, and returns the result on this one.
func (level *coarseLevel) improveClusters(s *search.Search) search.Solution {
	if level.next == nil {
		return s.RunLeidenIteration(level.graph, level.clusters.Clone())
	}
	return s.ProlongAndRefine(level.graph, level.next.aggregates, level.next.improveClusters(s))
}

// computeCoverage returns the fraction of the weight inside the aggregates that are g's vertices.
func computeCoverage(g *graph.Graph) float64 {
	internalVolume := 0.0
	for _, loop := range g.Self() {
		internalVolume += loop
	}
	return internalVolume / g.Volume()
}

func clusterCoarseGraph(s *search.Search, g *graph.Graph) search.Solution {
	factor := float64(lowCoverageResolutionFactor)
	if computeCoverage(g) >= minCoverage {
		factor = initialResolutionFactor
	}
	if 2*search.EstimateWork(g) > workBudget {
		return s.RunLouvainWithResolutionSchedule(g, factor)
	}
	var first, second search.Solution
	fork := s.Fork()
	parallel.Do(
		func() { first = s.RunLouvainWithResolutionSchedule(g, factor) },
		func() { second = fork.RunLouvainWithResolutionSchedule(g, secondResolutionFactor) })
	if g.Modularity(second.Partition, s.Resolution) > g.Modularity(first.Partition, s.Resolution) {
		return second
	}
	return first
}
