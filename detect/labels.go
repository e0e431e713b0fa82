package detect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/search"
)

const (
	// maxModularityLoss is what staying near the initial labels may cost against a fresh search.
	maxModularityLoss = 0.0015
	// minPersistingFraction is the part of a cluster, or of a label's vertices, that the two must
	// share for the cluster to keep that label.
	minPersistingFraction = 0.25
)

// givenLabels are the initial and fixed labels, numbered from 0 without gaps.
type givenLabels struct {
	// labels has each vertex's fixed label, or else its initial one, or else −1.
	labels []int32
	// names has the options' number for each label.
	names []int32
	fixed []int32
}

func newGivenLabels(opts Options, n int) givenLabels {
	given, numbers := givenLabels{labels: slices.Repeat([]int32{-1}, n), fixed: opts.FixedLabels}, map[int32]int32{}
	for v := range n {
		name := int32(-1)
		if given.isFixed(v) {
			name = opts.FixedLabels[v]
		} else if opts.InitialLabels != nil {
			name = opts.InitialLabels[v]
		}
		if name >= 0 {
			if _, isKnown := numbers[name]; !isKnown {
				numbers[name], given.names = int32(len(given.names)), append(given.names, name)
			}
			given.labels[v] = numbers[name]
		}
	}
	return given
}

func (l givenLabels) isFixed(v int) bool { return l.fixed != nil && l.fixed[v] >= 0 }

func (o Options) hasGivenLabels() bool { return o.InitialLabels != nil || o.FixedLabels != nil }

// findClustersWithLabels is findClusters with initial or fixed labels.
func findClustersWithLabels(ctx context.Context, g *graph.Graph, opts Options) (c *clustering, err error) {
	if err := opts.validate(g); err != nil {
		return nil, err
	}
	given := newGivenLabels(opts, g.Vertices())
	if opts.K > 0 && opts.InitialLabels == nil && !opts.hasSizeBounds() {
		// The fixed labels tell better than the graph which of its clusters belong together.
		unconstrained := opts
		unconstrained.K = 0
		if c, err = findClusters(ctx, g, unconstrained); err != nil {
			return nil, err
		}
		if c.KReason = "as asked"; graph.NewPartition(given.completeLabels(c.normalizedGraph, c.Partition)).K < opts.K {
			c = nil
		}
	}
	if c == nil {
		if c, err = findClusters(ctx, g, opts); err != nil {
			return nil, err
		}
	}
	if err := c.applyGivenLabels(ctx, given, opts); err != nil {
		return nil, err
	}
	c.Modularity = g.Modularity(c.Partition, opts.getResolution())
	return c, nil
}

// applyGivenLabels brings a fresh clustering near the initial labels, enforces the fixed ones, and
// tells which label each cluster keeps.
func (c *clustering) applyGivenLabels(ctx context.Context, given givenLabels, opts Options) error {
	p, searcher := c.Partition, search.New(ctx, c.Resolution, opts.Seed)
	if opts.InitialLabels != nil && c.isByModularity && c.normalizedGraph.Edges() > 0 {
		p = c.improveInitialLabels(searcher, given, opts.K)
	}
	// From here on a cluster's number is the label that it keeps, or else a number beyond all labels.
	labels := given.labelVertices(p)
	if opts.FixedLabels != nil {
		c.Notes = slices.DeleteFunc(c.Notes, func(note string) bool { return note == c.componentNote })
		var err error
		if labels, err = c.enforceFixedLabels(searcher, given, labels, opts); err != nil {
			return err
		}
	}
	c.Partition = graph.NewPartition(slices.Clone(labels)).LargestFirst()
	c.GivenLabels = graph.Partition{Labels: labels}.RestrictTo(c.Partition).Labels
	keptCount := 0
	for cluster, label := range c.GivenLabels {
		if c.GivenLabels[cluster] = -1; int(label) < len(given.names) {
			c.GivenLabels[cluster] = given.names[label]
			keptCount++
		}
	}
	c.Notes = append(c.Notes, fmt.Sprintf("%d of the %d clusters keep one of the %d given labels", keptCount, c.Partition.K, len(given.names)))
	return ctx.Err()
}

// completeLabels gives each vertex without a label that of a near one in its cluster of p.
// A cluster without any gets a number beyond all labels.
func (l givenLabels) completeLabels(g *graph.Graph, p graph.Partition) []int32 {
	labels := slices.Clone(l.labels)
	search.SpreadLabels(g, labels, slices.DeleteFunc(graph.Singletons(len(labels)).Labels, func(v int32) bool { return labels[v] < 0 }), p.Labels)
	matches := l.matchClusters(p)
	for v, label := range labels {
		if label < 0 {
			labels[v] = matches[p.Labels[v]]
		}
	}
	return labels
}

// improveInitialLabels raises the modularity of the initial partition step by step, until it is about
// that of the fresh one, and then takes back the changes that were not needed for that.
func (c *clustering) improveInitialLabels(searcher *search.Search, given givenLabels, k int) graph.Partition {
	g, fresh := c.normalizedGraph, c.Partition
	initial, minModularity := given.completeLabels(g, fresh), g.Modularity(fresh, searcher.Resolution)-maxModularityLoss
	p := graph.NewPartition(slices.Clone(initial))
	steps := []func() graph.Partition{
		func() graph.Partition { return searcher.RunLocalMoving(g, p, search.Constraints{}).Partition },
		func() graph.Partition { return searcher.RunLeidenIteration(g, p).Partition },
		func() graph.Partition { return searcher.RecombineWith(g, p, fresh) },
	}
	connectClusters := g.SplitDisconnectedClusters
	if k > 0 {
		p, _ = searcher.EnforceClusterCount(g, p, k)
		steps = []func() graph.Partition{
			func() graph.Partition {
				return searcher.RunLocalMoving(g, p, search.Constraints{KeepClusterCount: true}).Partition
			},
			func() graph.Partition { return searcher.RefineWithClusterCount(g, p) },
		}
		connectClusters = graph.Partition.Clone
	}
	for _, runStep := range append(steps, fresh.Clone) {
		if p = connectClusters(runStep()); g.Modularity(p, searcher.Resolution) >= minModularity {
			break
		}
	}
	labels := given.labelVertices(p)
	for v, label := range initial {
		if int(label) >= len(given.names) {
			initial[v] = -1
		}
	}
	searcher.RevertMoves(g, labels, initial, g.Modularity(p, searcher.Resolution)-minModularity, k > 0)
	c.KReason += ", near the initial labels"
	return connectClusters(graph.NewPartition(labels))
}

// labelVertices returns for each vertex what matchClusters gives its cluster.
func (l givenLabels) labelVertices(p graph.Partition) []int32 {
	return p.ComposeWith(graph.Partition{Labels: l.matchClusters(p)}).Labels
}

// matchClusters returns for each cluster of p the label that it keeps, or else a number of its own
// beyond all labels. The pairs that share the most vertices come first.
func (l givenLabels) matchClusters(p graph.Partition) []int32 {
	// The vertices without a label form one class, which no cluster keeps.
	classes, unlabelled := graph.Partition{Labels: slices.Clone(l.labels), K: len(l.names) + 1}, int32(len(l.names))
	labelledCounts := make([]int, p.K)
	for v, label := range l.labels {
		if label < 0 {
			classes.Labels[v] = unlabelled
		} else {
			labelledCounts[p.Labels[v]]++
		}
	}
	pairs := p.IntersectWith(classes)
	overlaps, classSizes, order := pairs.Sizes(), classes.Sizes(), graph.Singletons(pairs.K).Labels
	pairClusters, pairClasses := p.RestrictTo(pairs).Labels, classes.RestrictTo(pairs).Labels
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(overlaps[b], overlaps[a]) })
	matches, isTaken := make([]int32, p.K), make([]bool, classes.K)
	for cluster := range matches {
		matches[cluster] = unlabelled + int32(cluster)
	}
	isTaken[unlabelled] = true
	for _, pair := range order {
		cluster, class := pairClusters[pair], pairClasses[pair]
		if matches[cluster] >= unlabelled && !isTaken[class] && float64(overlaps[pair]) >= minPersistingFraction*float64(min(labelledCounts[cluster], classSizes[class])) {
			matches[cluster], isTaken[class] = class, true
		}
	}
	return matches
}
