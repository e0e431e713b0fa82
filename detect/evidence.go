package detect

import (
	"sync"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/sbm"
	"github.com/smoothcut/smoothcut/internal/search"
)

// secondFitCost is the work of the multilevel search and a fit from it, in searches.
const secondFitCost = 16

// evidence is what selectPartition decides on. Measuring stops once the outcome is
// settled, which leaves the later fields at zero.
type evidence struct {
	model *sbm.Model
	// candidates are all that were evaluated.
	candidates []*candidate

	// isNoise tells that components leaves no eigenvalue above the bulk.
	isNoise    bool
	components *candidate
	// blockModels are the fits that pass the residual test.
	blockModels []*candidate
	// parts is the cut through the dendrogram at its eigengap and its bottlenecks, or nil.
	parts *candidate
	// arePartsDistinct tells that parts has two sizeable parts, and no ambiguous cut within any.
	arePartsDistinct bool
	// gapK is the number of eigenvalues below the eigengap, or 0.
	gapK int
	// leaves are the aggregates that dendrogram merges.
	leaves     graph.Partition
	dendrogram *graph.Dendrogram
	multilevel *candidate
}

func (s *pipelineState) newEvidence() *evidence {
	return &evidence{model: sbm.NewModel(s.embeddedGraph)}
}

// measureEvidence generates candidates and tests them, the cheapest first.
func (s *pipelineState) measureEvidence(e *evidence) error {
	g := e.model.Graph
	hasPower := e.model.HasPower()
	hasFewOutliers := !s.embedding.Gap.IsBlockSaturated
	components := s.getReducedComponents()
	e.components = s.addCandidateWithModularity(e, "components", candidate{Partition: components, detector: Multilevel}, computeComponentStats(g, components),
		func() float64 {
			return objective.ComputeModularity(computeComponentStats(s.scaledGraph, components), s.resolution)
		})
	testComponents := sync.OnceValue(func() bool {
		e.isNoise = e.model.NarrowBulk().LeavesOnlyNoise(s.ctx, components, 0, sbm.MaxStepCount, s.search.NextStream().Bits(0))
		return e.isNoise
	})
	if hasPower && hasFewOutliers {
		if (components.K > 1 || !s.embedding.Gap.IsSignificant) && testComponents() {
			return nil
		}
		s.fitBlockModel(e, "spectral_block_model", KMeans, s.clusterOutlierVectors(e))
		// On a small graph a second fit costs little, and may have the higher gain.
		if len(e.blockModels) > 0 && secondFitCost*search.EstimateWork(g) > workBudget {
			return nil
		}
	}
	aggregates := s.buildAggregates()
	if hasPower && s.fitBlockModelToAggregates(e, aggregates) {
		return nil
	}
	level := s.clusterAggregates(aggregates)
	multilevel, getCoarse := s.addMultilevelCandidate(e, level)
	// No partition of a random graph gains anything, so a gain spares the test.
	if hasPower && e.multilevel.scores.Gain <= max(e.components.scores.Gain, 0) && testComponents() {
		return nil
	}
	if hasPower && (len(e.blockModels) > 0 || s.couldBeBlockModel(e, multilevel)) {
		start := sbm.ProlongFit(level.aggregates, getCoarse(), e.model.SearchResolutions(s.search, getCoarse(), level.clusters.Partition))
		switch {
		case len(e.blockModels) > 0 && e.blockModels[0].K == start.K: // a second fit would find the same groups
		case start.K > 1 && !e.model.FitsOnlyHeavyEdges(start):
			s.fitBlockModel(e, "multilevel_block_model", Multilevel, start)
		default:
			if !hasFewOutliers { // loops or heavy edges saturated the embedding
				s.fitBlockModel(e, "spectral_block_model", KMeans, s.clusterOutlierVectors(e))
			}
			s.fitUnweightedBlockModel(e)
		}
	}
	if len(e.blockModels) > 0 || !s.hasEvenDegrees {
		return nil
	}
	coarse := getCoarse()
	for ; level.next != nil; level = level.next {
		aggregates = aggregates.ComposeWith(level.next.aggregates)
		if coarse == level.graph {
			coarse = level.next.graph
		} else {
			coarse = coarse.Contract(level.next.aggregates)
		}
	}
	return s.findSeparatedParts(e, aggregates, coarse)
}
