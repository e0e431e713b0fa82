package detect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/search"
)

// maxSearchCount bounds the further searches of a tiny graph.
const maxSearchCount = 20

// refinement names what may change in a candidate after it has been selected.
type refinement int

const (
	keepPartition refinement = iota
	// connectClusters only reassigns the fragments of disconnected clusters.
	connectClusters
	// moveBoundaries moves single vertices, and keeps the number of clusters.
	moveBoundaries
	// releaseSubclusters also separates the small clusters that the embedding suppressed.
	releaseSubclusters
	// moveSubclusters maximizes modularity by one Leiden iteration.
	moveSubclusters
	// iterateSearch adds further searches to that.
	iterateSearch
)

// refineSelection improves a copy of the selected partition on the unscaled graph.
func (s *pipelineState) refineSelection(selected selection) selection {
	defer func(start time.Time) { s.timings.Refine = time.Since(start) }(time.Now())
	s.opts.reportProgress("refining", selectedFraction)
	// Fixed random numbers make Refine after Detect the same as Cluster.
	s.search.SeekStream(-1 << 20)
	if !s.isTrivial() {
		selected.Partition = s.refineCandidate(selected.candidate)
	}
	switch {
	case s.opts.Iterations == 0 || s.isTrivial():
	case selected.isByModularity():
		selected.Partition = s.runIterations(selected.candidate)
	default:
		selected.notes = append(slices.Clip(selected.notes),
			fmt.Sprintf("iterations raise the modularity, which does not choose the clusters of the structure %v; they apply at an explicit resolution", selected.structure))
	}
	return selected
}

// runIterations improves a refined candidate by Options.Iterations further rounds.
func (s *pipelineState) runIterations(c candidate) graph.Partition {
	g, searcher := s.reducedGraph, s.search.WithResolution(cmp.Or(c.resolution, s.resolution))
	p := searcher.Iterate(g, c.Partition, s.opts.Iterations, s.opts.K > 0, func(done float64) {
		s.opts.reportProgress("iterating", selectedFraction+(iteratedFraction-selectedFraction)*done)
	})
	if s.opts.K > 0 {
		return p
	}
	return g.SplitDisconnectedClusters(p)
}

func (s *pipelineState) refineCandidate(c candidate) graph.Partition {
	g, p, searcher := s.reducedGraph, c.Clone(), s.search
	if c.resolution > 0 {
		searcher = searcher.WithResolution(c.resolution)
	}
	switch {
	case c.refinement == keepPartition, c.refinement == connectClusters && s.opts.K > 0:
		return p
	case c.refinement == connectClusters:
		return search.AttachFragments(g, p)
	case c.refinement == moveSubclusters && s.opts.K == 0:
		return g.SplitDisconnectedClusters(runLeidenIteration(searcher, g, p))
	case c.refinement == iterateSearch && s.opts.K == 0:
		return g.SplitDisconnectedClusters(s.maximizeModularity(searcher, p, c.coarseLevel))
	}
	p = searcher.RunLocalMoving(g, p, search.Constraints{KeepClusterCount: true}).Partition
	if s.opts.K > 0 {
		return p
	}
	if c.refinement == releaseSubclusters {
		p = searcher.RunLeidenIteration(g, p).Partition
	}
	return searcher.EnforceConnectivity(g, p)
}

func runLeidenIteration(s *search.Search, g *graph.Graph, p graph.Partition) graph.Partition {
	return s.RunLeidenIteration(g, s.RunLocalMoving(g, p, search.Constraints{}).Partition).Partition
}

// maximizeModularity improves p, first on the graph of the aggregates if there is one, and then
// by as many further searches as the work budget allows.
func (s *pipelineState) maximizeModularity(searcher *search.Search, p graph.Partition, level *coarseLevel) graph.Partition {
	g := s.reducedGraph
	searchCount := min(workBudget/search.EstimateWork(g), maxSearchCount)
	if 2*g.Edges() > workBudget { // the levels of a dense graph keep most of its edges, so one search costs two
		searchCount = 0
	}
	switch {
	case level == nil:
		p = runLeidenIteration(searcher, g, p)
	case computeCoverage(level.graph) < minCoverage: // such aggregates are unreliable
		p = searcher.ProlongAndRefine(g, level.aggregates, level.clusters).Partition
		if s.opts.Consume { // no later call can need it
			level.graph = nil
		}
		p = searcher.RunLeidenIteration(g, p).Partition
	default:
		p = searcher.ProlongAndRefine(g, level.aggregates, level.improveClusters(searcher)).Partition
	}
	return searcher.IterateSearch(g, p, searchCount)
}
