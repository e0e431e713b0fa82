package detect

import (
	"cmp"
	"slices"
	"sync"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/sbm"
)

// candidate is a partition of the reduced graph.
type candidate struct {
	graph.Partition
	// scores are set once the model selection has evaluated the candidate.
	scores CandidateScores
	// modularity is that of the scaled graph, at the problem's resolution.
	modularity float64
	detector   Detector
	// resolution is the γ that suits the partition, or 0 for the problem's.
	resolution float64
	refinement refinement
	// coarseLevel is set for the refinement iterateSearch, if the search built one.
	coarseLevel *coarseLevel
}

// addCandidate scores c, whose statistics on the model's graph are given.
func (s *pipelineState) addCandidate(e *evidence, source string, c candidate, stats graph.ClusterStats) *candidate {
	return s.addCandidateWithModularity(e, source, c, stats, func() float64 { return s.computeModularity(c.Partition) })
}

// addCandidateWithModularity takes a way to get c.modularity without a pass over the edges.
func (s *pipelineState) addCandidateWithModularity(e *evidence, source string, c candidate, stats graph.ClusterStats, computeModularity func() float64) *candidate {
	c.scores = CandidateScores{Source: source, K: c.K, Modularity: objective.ComputeModularity(stats, s.resolution),
		Gain: e.model.ComputeGain(stats), NormalizedCut: objective.ComputeNormalizedCut(stats)}
	c.modularity = c.scores.Modularity
	if e.model.Graph != s.scaledGraph {
		c.modularity = computeModularity()
	}
	e.candidates = append(e.candidates, &c)
	return &c
}

// computeComponentStats needs no pass over the edges, since none leaves a component.
func computeComponentStats(g *graph.Graph, components graph.Partition) graph.ClusterStats {
	stats := graph.ClusterStats{Size: components.Sizes(), Volume: components.SumByCluster(g.Degrees())}
	for _, volume := range stats.Volume {
		stats.InternalWeight = append(stats.InternalWeight, volume/2)
	}
	return stats
}

// generateModularityCandidates serves an explicit resolution. On noisy graphs the outlier
// vectors lead to a far higher modularity than the search does.
func (s *pipelineState) generateModularityCandidates(e *evidence) {
	if !s.embedding.Gap.IsBlockSaturated {
		p := e.model.Refine(s.ctx, s.clusterOutlierVectors(e), false)
		s.addCandidate(e, "spectral_block_model", candidate{Partition: p.Partition, detector: KMeans}, p.Stats)
	}
	s.addMultilevelCandidate(e, s.runMultilevelSearch())
}

// addMultilevelCandidate also returns a function for the aggregates' contraction of the model's
// graph, which most networks never need.
func (s *pipelineState) addMultilevelCandidate(e *evidence, level *coarseLevel) (fit sbm.Fit, getCoarse func() *graph.Graph) {
	getCoarse = sync.OnceValue(func() *graph.Graph {
		if e.model.Graph == s.scaledGraph {
			return level.graph
		}
		return e.model.Graph.Contract(level.aggregates)
	})
	c := s.newMultilevelCandidate(level)
	if e.model.Graph == s.scaledGraph || s.hasEvenDegrees {
		fit = sbm.Fit{Partition: c.Partition, Stats: getCoarse().ComputeClusterStats(level.clusters.Partition)}
	} else {
		fit = e.model.NewFit(c.Partition)
	}
	e.multilevel = s.addCandidateWithModularity(e, "multilevel", c, fit.Stats, func() float64 { return level.graph.Modularity(level.clusters.Partition, s.resolution) })
	return fit, getCoarse
}

func findBestCandidate(candidates []*candidate, getScore func(*candidate) float64) candidate {
	return *slices.MaxFunc(candidates, func(a, b *candidate) int { return cmp.Compare(getScore(a), getScore(b)) })
}

func getGain(c *candidate) float64 { return c.scores.Gain }

func getModularity(c *candidate) float64 { return c.modularity }
