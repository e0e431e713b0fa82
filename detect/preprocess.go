package detect

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/memory"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/search"
)

// minReducedVolumeFraction keeps a mass of small components from lowering the reduced
// graph's resolution so far that modularity merges its clusters.
const minReducedVolumeFraction = 0.85

// problem is a graph that is ready to be embedded and clustered.
type problem struct {
	smallComponents
	// Each graph derives from the one before: the weights are divided by their mean, small
	// components are excluded, Options.Scaling is applied, and directed flow is balanced.
	// The first two are nil once Options.Consume has freed them.
	inputGraph, normalizedGraph, reducedGraph, scaledGraph, embeddedGraph *graph.Graph
	// resolution weighs the reduced graph's clusters as the option does the input graph's.
	resolution float64
	// With Options.K, the reduced graph gets from minClusterCount to maxClusterCount
	// clusters, and the small components get the rest. Both are 0 otherwise.
	minClusterCount, maxClusterCount int
	// splitsSmallComponents tells that Options.K exceeds the reduced vertices plus the small components.
	splitsSmallComponents bool
	hasEvenDegrees        bool
	notes                 []string
}

// preprocessGraph normalizes g, excludes its small components, and scales the rest.
func preprocessGraph(ctx context.Context, g *graph.Graph, opts Options) (*problem, error) {
	if err := opts.validate(g); err != nil {
		return nil, err
	}
	p := &problem{inputGraph: g}
	if opts.Consume {
		p.inputGraph, p.normalizedGraph = nil, g.ExtractNormalized()
	} else {
		p.normalizedGraph = g.Normalized()
	}
	p.excludeSmallComponents(ctx, opts)
	if p.isTrivial() {
		p.scaledGraph = p.reducedGraph
		return p, ctx.Err()
	}
	if opts.Scaling == Unscaled {
		p.normalizeReducedGraph()
	}
	scaled, note, err := scalers[opts.Scaling](ctx, p.reducedGraph)
	if err != nil {
		return nil, err
	}
	if note != "" {
		p.notes = append(p.notes, note)
	}
	p.scaledGraph = scaled.Normalized()
	p.hasEvenDegrees = hasEvenDegrees(p.scaledGraph)
	directed := p.scaledGraph
	if directed.Arcs() != nil { // only BalanceFlow reads them
		p.reducedGraph = directed.WithNetOutDegrees(directed.GetNetOutDegrees())
		p.scaledGraph = p.reducedGraph
	}
	p.embeddedGraph = directed.BalanceFlow()
	return p, ctx.Err()
}

// normalizeReducedGraph restores the mean weight 1 after the exclusion of small components, whose
// volumes keep their ratio to the rest. A separate scaled graph would hold the weights twice.
func (p *problem) normalizeReducedGraph() {
	previous := p.reducedGraph
	if p.reducedGraph = previous.ExtractNormalized(); p.reducedGraph != previous {
		floats.Scale(p.reducedGraph.Volume()/previous.Volume(), p.volumes)
	}
}

// isTrivial reports whether the partition follows from the number of clusters alone.
func (p *problem) isTrivial() bool {
	return p.reducedGraph.Edges() == 0 || p.maxClusterCount == 1 || p.minClusterCount == p.reducedGraph.Vertices()
}

func (p *problem) excludeSmallComponents(ctx context.Context, opts Options) {
	g, k := p.normalizedGraph, opts.K
	if opts.selectsModel() {
		p.smallComponents = findSmallComponents(g, 0, 1)
	} else {
		p.smallComponents = findSmallComponents(g, k, opts.getResolution())
	}
	g.Adjacency().SortByLength(p.reducedVertices)
	smallCount, n, volume := len(p.excluded), len(p.reducedVertices), g.Volume()
	p.resolution, p.splitsSmallComponents = opts.getResolution(), k > n+smallCount
	if opts.Consume && !p.splitsSmallComponents {
		p.inputGraph, p.normalizedGraph = nil, nil
		p.reducedGraph = g.Extract(p.reducedVertices)
		memory.Release(g.Degrees())
	} else {
		p.reducedGraph = g.Subgraph(p.reducedVertices)
	}
	if smallCount > 0 && volume > 0 {
		fraction := p.reducedGraph.Volume() / volume
		if opts.selectsModel() || k == 0 && opts.Resolution == 0 {
			fraction = max(fraction, minReducedVolumeFraction)
		}
		p.resolution *= fraction
	}
	if k == 0 {
		return
	}
	p.minClusterCount, p.maxClusterCount = min(max(k-smallCount, 1), n), min(k, n)
	if !opts.selectsModel() && p.minClusterCount < p.maxClusterCount {
		// Small components get clusters only if that leaves the rest as many as modularity gives it.
		if k > smallCount && k-smallCount >= search.New(ctx, p.resolution, opts.Seed).RunLouvain(p.reducedGraph).K {
			p.maxClusterCount = p.minClusterCount
		}
		p.minClusterCount = p.maxClusterCount
	}
}

// computeInputModularity scores a partition from extendPartition.
func (p *problem) computeInputModularity(extended graph.Partition, resolution float64) float64 {
	// The reduced graph has the better locality, but its weights may be rounded.
	if g := p.inputGraph; p.splitsSmallComponents || g != nil && (g.IsWeighted() || g.HasLoops()) {
		return cmp.Or(g, p.normalizedGraph).Modularity(extended, resolution)
	}
	stats := p.reducedGraph.ComputeClusterStats(graph.Partition{Labels: p.reducedVertices}.ComposeWith(extended))
	if len(p.excluded) > 0 {
		labels := extended.RestrictTo(p.components).Labels
		for _, component := range p.excluded {
			stats.Volume[labels[component]] += p.volumes[component]
			stats.InternalWeight = append(stats.InternalWeight, p.volumes[component]/2)
		}
	}
	return objective.ComputeModularity(stats, resolution)
}
