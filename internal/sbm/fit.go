package sbm

import (
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/blockamg"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// maxMergeRounds bounds the alternation of merging and belief propagation.
	maxMergeRounds = 3
	// Where belief propagation raises the gain by less than maxSettledGainRatio, it has enabled no merge.
	maxSettledGainRatio = 1.01
	// maxResolutionRounds bounds the alternation of Louvain and the estimate of its resolution.
	maxResolutionRounds = 3
	// resolutionMargin makes Louvain err towards too many clusters, which merging corrects.
	resolutionMargin = 1.5
	// minResolutionStep is the factor by which the resolution must rise to be worth a search.
	minResolutionStep = 2
	// minSplitSize is the smallest cluster that is searched for groups within it.
	minSplitSize = 16
	// minFaintGroupSize is the size from which the eigenvalue alone justifies a group.
	minFaintGroupSize = 256
	// Groups with a positive gain have an eigenvalue minSplitExcess above the bulk edge, or more,
	// which minSplitStepCount Lanczos steps find.
	minSplitExcess, minSplitStepCount = 0.03, 14
)

// Fit is a partition of the model's graph with its statistics.
type Fit struct {
	graph.Partition
	Stats graph.ClusterStats
}

// NewFit computes the statistics of p.
func (m *Model) NewFit(p graph.Partition) Fit { return Fit{p, m.Graph.ComputeClusterStats(p)} }

// ProlongFit returns the fit that p gives, a partition of coarse, which is the graph of the aggregates.
func ProlongFit(aggregates graph.Partition, coarse *graph.Graph, p graph.Partition) Fit {
	return Fit{aggregates.ComposeWith(p), coarse.ComputeClusterStats(p)}
}

// SearchResolutions improves start, a partition of coarse, which is a contraction of the
// model's graph. It runs Louvain at the resolution that the clusters so far imply, and
// merges the result by gain, for as long as the gain rises.
func (m *Model) SearchResolutions(s *search.Search, coarse *graph.Graph, start graph.Partition) graph.Partition {
	best, bestGain, p, resolution := start, 0.0, start, s.Resolution
	for round := 0; ; round++ {
		clusters := coarse
		if p.K < coarse.Vertices() || !slices.IsSorted(p.Labels) { // singletons would give a copy
			clusters = coarse.Contract(p)
		}
		merged, gain := m.mergeByGain(clusters)
		if gain <= bestGain && round > 0 {
			return best
		}
		best, bestGain = p.ComposeWith(merged), gain
		if merged.K == 1 { // a higher resolution may still find groups that p mixes
			merged = graph.Singletons(p.K)
		}
		next := resolutionMargin * objective.EstimateResolution(clusters.ComputeClusterStats(merged))
		if next < minResolutionStep*resolution || round == maxResolutionRounds {
			return best
		}
		resolution = next
		p = s.WithResolution(resolution).RunLouvain(coarse).Partition
	}
}

// Refine alternates belief propagation and merging, from start. It does not merge
// where no level has a positive gain: near the detectability threshold, groups
// that the spectrum shows do not shorten the description. isMerged tells that start has been merged by gain.
func (m *Model) Refine(ctx context.Context, start Fit, isMerged bool) Fit {
	p := m.PropagateBeliefs(ctx, start, false)
	if isMerged && m.ComputeGain(p.Stats) < maxSettledGainRatio*m.ComputeGain(start.Stats) {
		return p
	}
	for round := 0; round < maxMergeRounds && p.K > 2; round++ {
		merged, _ := m.mergeByGain(m.ContractStrong(p))
		if merged.K == p.K || merged.K == 1 {
			break
		}
		p = m.propagateAfterChange(ctx, m.NewFit(p.ComposeWith(merged)), p)
	}
	return p
}

// SplitClusters fits a block model to the subgraph of each cluster, recursively. That
// finds small and nested groups, and any number of groups with 16 vectors. stepCount is
// for the residual test in each cluster.
func (m *Model) SplitClusters(ctx context.Context, p Fit, stepCount int, stream random.Stream) Fit {
	groups, selectCluster := p.Groups(), m.Graph.NewClusterSelector(p.Partition)
	children := parallel.Map(p.K, 1, func(_, c, _ int) graph.Partition {
		if len(groups.Of(c)) < minSplitSize || ctx.Err() != nil {
			return graph.Partition{}
		}
		return findGroups(ctx, selectCluster(c), stepCount, stream.Fork(c))
	})
	if !slices.ContainsFunc(children, func(child graph.Partition) bool { return child.K > 1 }) {
		return p
	}
	labels, k := memory.Clone(p.Labels), int32(p.K)
	for c, child := range children {
		for position, label := range child.Labels {
			if label > 0 {
				labels[groups.Of(c)[position]] = k + label - 1
			}
		}
		k += int32(max(child.K-1, 0))
	}
	return m.propagateAfterChange(ctx, m.NewFit(graph.Partition{Labels: labels, K: int(k)}), p)
}

// findGroups returns the groups within g, the subgraph of one cluster. It returns the
// zero Partition unless g has an eigenvalue above its bulk and the groups
// have a positive gain or are large.
func findGroups(ctx context.Context, g *graph.Graph, stepCount int, stream random.Stream) graph.Partition {
	excess := maxExcess
	if g.Vertices() < 2*minFaintGroupSize {
		excess = minSplitExcess
	}
	opts := blockamg.RelaxationOptions{MaxSteps: max(stepCount, minSplitStepCount), Seed: stream.Bits(0)}
	if g.Edges() == 0 || newUncappedModel(g).countOutliers(ctx, graph.NewSingleCluster(g.Vertices()), excess, opts) == 0 {
		return graph.Partition{}
	}
	// Small fragments would each become a group. They get the label 0, for belief
	// propagation on the whole graph to correct.
	components := g.Components()
	sizes := components.Sizes()
	var vertices []int32
	for v, c := range components.Labels {
		if sizes[c] >= minSplitSize/2 {
			vertices = append(vertices, int32(v))
		}
	}
	if len(vertices) == 0 {
		return graph.Partition{}
	}
	m := newUncappedModel(g.Subgraph(vertices))
	p := m.Refine(ctx, m.NewFit(m.ClusterOutlierVectors(ctx, nil, 0, stream)), false)
	if m.ComputeGain(p.Stats) <= 0 && slices.Min(p.Stats.Size) < minFaintGroupSize {
		return graph.Partition{}
	}
	return m.SplitClusters(ctx, p, stepCount, stream.Fork(-1)).ScatterInto(make([]int32, g.Vertices()), vertices)
}
