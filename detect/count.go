package detect

import (
	"cmp"
	"math"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxGroupCountRatio is how many times its number of groups K may be for a block model to
	// apply. Beyond that the likelihood has only noise to split.
	maxGroupCountRatio = 1.25
	// modularityExponent keeps the normalized cut from spending K on a few outlying points:
	// 1% of modularity is worth 10% of the normalized cut.
	modularityExponent = 10
	// minAggregatesPerCluster keeps the aggregates from showing in the clusters' shapes.
	minAggregatesPerCluster = 200
)

// selectWithClusterCount returns a partition with the number of clusters that Options.K
// leaves the reduced graph. The evidence behind unconstrained chooses the objective.
func (s *pipelineState) selectWithClusterCount(e *evidence, unconstrained selection) candidate {
	k := min(max(unconstrained.K, s.minClusterCount), s.maxClusterCount)
	switch structure := unconstrained.structure; {
	case k == unconstrained.K && (structure == BlockModel || structure == Eigengap || structure == Random):
		return unconstrained.candidate
	case e.dendrogram != nil && k == e.components.K:
		return *e.components
	case e.parts != nil && k == e.parts.K:
		return *e.parts
	case structure == BlockModel && float64(k) <= maxGroupCountRatio*float64(unconstrained.K):
		return s.fitBlockModelWithClusterCount(e, unconstrained.candidate, k)
	}
	candidates := s.generateCandidatesWithClusterCount(e, k)
	switch {
	case e.dendrogram != nil:
		return findBestCandidate(candidates, func(c *candidate) float64 {
			return modularityExponent*math.Log(max(c.scores.Modularity, 1e-9)) - math.Log(c.scores.NormalizedCut+1e-9)
		})
	case unconstrained.structure == Multiscale:
		return findBestCandidate(candidates, getGain)
	}
	return findBestCandidate(candidates, getModularity)
}

// fitBlockModelWithClusterCount merges the groups of fit, or subclusters of them, by gain until k are left.
func (s *pipelineState) fitBlockModelWithClusterCount(e *evidence, fit candidate, k int) candidate {
	m, p := e.model, fit.Partition
	if p.K < k {
		p = p.IntersectWith(s.enforceClusterCount(s.getMultilevelPartition(e), k).Partition)
	}
	merged := m.PropagateBeliefs(s.ctx, m.NewFit(m.MergeToCount(p, k)), true)
	c := candidate{Partition: merged.Partition, detector: fit.detector, refinement: keepPartition}
	return *s.addCandidate(e, "block_model_with_k", c, merged.Stats)
}

// generateCandidatesWithClusterCount returns refined partitions into k clusters.
func (s *pipelineState) generateCandidatesWithClusterCount(e *evidence, k int) (candidates []*candidate) {
	m, g := e.model, s.scaledGraph
	addRefined := func(source string, c candidate, movesSubclusters bool) {
		searcher := s.search.WithResolution(cmp.Or(c.resolution, s.resolution))
		if movesSubclusters && search.EstimateWork(g) <= workBudget {
			c.Partition = searcher.RefineWithClusterCount(g, c.Clone())
		} else {
			c.Partition = searcher.RunLocalMoving(g, c.Clone(), search.Constraints{KeepClusterCount: true}).Partition
		}
		c.refinement = moveBoundaries
		candidates = append(candidates, s.addCandidate(e, source, c, m.Graph.ComputeClusterStats(c.Partition)))
	}
	multilevel := s.getMultilevelPartition(e)
	addRefined("multilevel_with_k", s.enforceClusterCount(multilevel, k), true)
	if multilevel.K > k {
		addRefined("merged_by_gain_with_k", candidate{Partition: m.MergeToCount(multilevel, k), detector: Multilevel}, true)
	}
	if k <= maxAutoKMeansClusters {
		if c, ok := s.generateKMeansCandidate(e, k); ok {
			addRefined("kmeans_with_k", c, true)
		}
	}
	if e.components != nil && e.components.K == k {
		candidates = append(candidates, e.components)
	}
	if e.dendrogram != nil && e.dendrogram.GetLevel(k).K == k {
		p := e.leaves.ComposeWith(e.dendrogram.GetLevel(k))
		c := candidate{Partition: p, detector: Multilevel, resolution: objective.EstimateResolution(m.Graph.ComputeClusterStats(p))}
		// Moving subclusters would trade thin cuts for balance.
		addRefined("dendrogram_with_k", c, false)
	}
	return candidates
}

// generateKMeansCandidate first computes k − 1 vectors, unless the embedding has them. On a large graph
// that takes many times as long as the other candidates, and pays only on a mesh. There the
// aggregates have nearly the same smooth vectors, which spares most of a wide block.
func (s *pipelineState) generateKMeansCandidate(e *evidence, k int) (c candidate, ok bool) {
	if !s.hasRelaxedEmbedding {
		return s.runKMeans(k), true
	}
	g, opts := s.embeddedGraph, embed.Options{AtLeast: k - 1, Effort: embed.StopWithoutEigengap, Seed: s.opts.Seed}
	var aggregates graph.Partition
	switch {
	case search.EstimateWork(g) <= workBudget:
	case e.dendrogram == nil && k-1 <= s.embedding.Dim() && !s.embedding.Gap.IsBlockSaturated:
		return s.runKMeans(k), true
	case !s.hasEvenDegrees:
		return c, false
	case k-1 > sparse.Lanes && e.multilevel != nil && e.multilevel.coarseLevel != nil && e.multilevel.coarseLevel.aggregates.K > minAggregatesPerCluster*k:
		aggregates, opts.Tau, opts.Effort = e.multilevel.coarseLevel.aggregates, new(0.0), embed.Converge
		g = g.Contract(aggregates)
	}
	s.embedding = nil // frees its memory
	embedding, err := embed.ComputeRaw(s.ctx, g, opts)
	if err != nil { // the other candidates remain, and the caller checks the context
		return c, false
	}
	s.embedding, s.stages = embedding, embedding.Stages
	if aggregates.K == 0 {
		return s.runKMeans(k), true
	}
	p := s.fitKMeans(newUnitPoints(embedding, k), k, restartCount, nil)
	return s.newKMeansCandidate(aggregates.ComposeWith(p), k), true
}

// getMultilevelPartition runs the multilevel search unless the evidence has its result.
func (s *pipelineState) getMultilevelPartition(e *evidence) graph.Partition {
	if e.multilevel != nil {
		return e.multilevel.Partition
	}
	return s.newMultilevelCandidate(s.runMultilevelSearch()).Partition
}

func (s *pipelineState) enforceClusterCount(p graph.Partition, k int) candidate {
	p, resolution := s.search.EnforceClusterCount(s.scaledGraph, p, k)
	return candidate{Partition: p, detector: Multilevel, resolution: resolution, refinement: moveBoundaries}
}
