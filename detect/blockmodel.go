package detect

import (
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/sbm"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/sparse"
)

const (
	// maxOutliersPerGroup tolerates the few groups among thousands that a fit misses.
	maxOutliersPerGroup = 0.01
	// maxInstability, in nats for each edge, lies above the gain that two fits of a noisy
	// block model disagree on, and below that of meshes and road networks.
	maxInstability = 0.08
	// minAgreement is the ARI from which two fits count as the same groups.
	minAgreement = 0.8
	// maxDispersion lies above the dispersion of block models, also where hubs saturate their groups.
	maxDispersion = 6
	// maxSplitDispersion lies below the dispersion that most networks keep after a fit.
	maxSplitDispersion = 2
	// minNestedGroupSize and maxNestedDispersion keep small neighbourhoods of a point set or
	// a network from counting as nested groups.
	minNestedGroupSize, maxNestedDispersion = 20, 1.4
	// maxSplitRounds gives a group that one round misses another chance.
	maxSplitRounds = 2
)

// couldBeBlockModel rules out networks by the dispersion of p, and meshes by the instability
// of a few of its clusters, in a small fraction of the time of fitting the whole graph.
func (s *pipelineState) couldBeBlockModel(e *evidence, p sbm.Fit) bool {
	misfit := e.model.ComputeDispersion(p) / maxDispersion
	return misfit <= 1 && e.model.IsStable(s.ctx, p, (1-misfit)*maxInstability, s.search.NextStream())
}

// fitBlockModelToAggregates reports whether the aggregates already lead to a block model. It tries
// where they are large and look like its groups, since their full graph then is mostly noise, and
// takes more time and memory than the fit.
func (s *pipelineState) fitBlockModelToAggregates(e *evidence, aggregates graph.Partition) bool {
	m := e.model
	if search.EstimateWork(m.Graph) <= workBudget || !m.HasWeakEdges(aggregates) {
		return false
	}
	fit := m.NewFit(aggregates)
	if m.ComputeDispersion(fit) > maxSplitDispersion || m.ComputeGain(fit.Stats) <= max(e.components.scores.Gain, 0) {
		return false
	}
	coarse := m.ContractStrong(fit)
	start := m.SearchResolutions(s.search.WithResolution(initialResolutionFactor*s.resolution), coarse, graph.Singletons(fit.K))
	s.fitBlockModel(e, "multilevel_block_model", Multilevel, sbm.ProlongFit(aggregates, coarse, start))
	return len(e.blockModels) > 0
}

// clusterOutlierVectors starts from the embedding, unless loops or heavy edges that the model's graph lacks have saturated it.
func (s *pipelineState) clusterOutlierVectors(e *evidence) sbm.Fit {
	var start *sparse.Block
	if s.embedding != nil && s.embedding.Method != embed.External && (e.model.Graph == s.embeddedGraph || !s.embedding.Gap.IsBlockSaturated) {
		start = s.embedding.Vectors
	}
	// With weights there is no memory for the embedding beside the relaxation, so its other reader goes first.
	if s.opts.Consume && s.opts.K == 0 && e.model.Graph.IsWeighted() {
		s.matchVertices()
	}
	if start != nil && (s.embedding != nil || start.Cols > sparse.Lanes) {
		start = start.Columns(min(start.Cols, sparse.Lanes))
	}
	return e.model.NewFit(e.model.NarrowBulk().ClusterOutlierVectors(s.ctx, start, maxDispersion, s.search.NextStream()))
}

// fitBlockModel improves start, and records the result as a block model if it leaves only
// noise and a second fit agrees with it.
func (s *pipelineState) fitBlockModel(e *evidence, source string, detector Detector, start sbm.Fit) {
	m := e.model
	if start.K == 1 || detector == KMeans && m.ComputeDispersion(start) > maxDispersion {
		return
	}
	p := m.Refine(s.ctx, start, detector == Multilevel)
	s.reportProgress("testing a block model", fittedFraction)
	// Splitting again and again would make any network pass the residual test.
	canSplit, stepCount := m.ComputeDispersion(p) <= maxSplitDispersion, sbm.MaxStepCount
	if canSplit {
		// Splitting tests each cluster, which leaves the residual test only widespread structure to find.
		stepCount = min(max(stepCount*workBudget/search.EstimateWork(m.Graph), sbm.MinStepCount), stepCount)
	}
	leavesOnlyNoise := false
	for round := 0; round < maxSplitRounds && !leavesOnlyNoise && (canSplit || round == 0); round++ {
		if canSplit {
			split := m.SplitClusters(s.ctx, p, stepCount, s.search.NextStream())
			if split.K != p.K {
				canSplit = m.ComputeGain(split.Stats) > m.ComputeGain(p.Stats) || areNestedGroups(m, split)
				if canSplit {
					p = split
				}
			}
		}
		maxOutliers := math.Floor(maxOutliersPerGroup * float64(p.K))
		leavesOnlyNoise = p.K > 1 && m.LeavesOnlyNoise(s.ctx, p.Partition, maxOutliers, stepCount, s.search.NextStream().Bits(0))
	}
	fit := candidate{Partition: p.Partition, detector: detector, resolution: objective.EstimateResolution(p.Stats), refinement: connectClusters}
	c := s.addCandidate(e, source, fit, p.Stats)
	if leavesOnlyNoise && m.MeasureAgreement(s.ctx, p.Partition, s.search.NextStream()) >= minAgreement {
		e.blockModels = append(e.blockModels, c)
	}
}

// fitUnweightedBlockModel serves a graph in which no partition with the weights shortens the description.
// If one without them does and leaves only noise, the weights were noise, and e takes that model.
func (s *pipelineState) fitUnweightedBlockModel(e *evidence) {
	hasGain := func(c *candidate) bool { return getGain(c) > 0 }
	if !e.model.Graph.IsWeighted() || slices.ContainsFunc(e.blockModels, hasGain) {
		return
	}
	m := sbm.NewModel(e.model.Graph.Unweighted())
	unweighted := evidence{model: m}
	s.fitBlockModel(&unweighted, "unweighted_block_model", KMeans, m.NewFit(m.ClusterOutlierVectors(s.ctx, nil, maxDispersion, s.search.NextStream())))
	if slices.ContainsFunc(unweighted.blockModels, hasGain) {
		e.model, e.blockModels, e.candidates = m, unweighted.blockModels, append(e.candidates, unweighted.candidates...)
	}
}

// areNestedGroups reports whether a split may stand although it lowers the gain. That happens
// to groups within groups, since the model has one rate between all clusters.
func areNestedGroups(m *sbm.Model, p sbm.Fit) bool {
	return len(p.Labels) >= minNestedGroupSize*p.K && m.ComputeDispersion(p) <= maxNestedDispersion
}
