package detect

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/branchless"
	"github.com/smoothcut/smoothcut/internal/search"
)

// enforceFixedLabels returns labels in which the fixed vertices have theirs, and the others have
// settled around them. Where those agree with the given ones already, it changes nothing.
func (c *clustering) enforceFixedLabels(searcher *search.Search, given givenLabels, matched []int32, opts Options) ([]int32, error) {
	g, labels := c.normalizedGraph, slices.Clone(matched)
	if opts.InitialLabels == nil {
		// The fixed vertices are then seeds: a cluster with several labels is divided among them.
		labels = given.completeLabels(g, c.Partition)
	}
	for v, label := range given.labels {
		if given.isFixed(v) {
			labels[v] = label
		}
	}
	if opts.K > 0 {
		if err := given.enforceClusterCount(g, labels, opts.K); err != nil {
			return nil, err
		}
	}
	if g.Edges() == 0 || opts.NoRefine {
		return labels, nil
	}
	// Only the clusters that the labels have divided need new boundaries.
	isDivided, lastLabels := map[int32]bool{}, map[int32]int32{}
	for v, cluster := range matched {
		if last, isSeen := lastLabels[cluster]; !isSeen {
			lastLabels[cluster] = labels[v]
		} else if last != labels[v] {
			isDivided[cluster] = true
		}
	}
	p := graph.NewPartition(slices.Clone(labels))
	clusterLabels := graph.Partition{Labels: labels}.RestrictTo(p)
	return searcher.MoveAroundFixed(g, p, given.isFixed, func(v int) bool { return isDivided[matched[v]] }).ComposeWith(clusterLabels).Labels, nil
}

// enforceClusterCount changes labels, but not the fixed ones, until k are in use. The lightest
// clusters without a fixed vertex join their neighbours, or the lightest free vertices get new labels.
func (l givenLabels) enforceClusterCount(g *graph.Graph, labels []int32, k int) error {
	p := graph.NewPartition(slices.Clone(labels))
	hasFixed, fixedCount, freeVertices := make([]bool, p.K), 0, []int32(nil)
	for v, cluster := range p.Labels {
		if !l.isFixed(v) {
			freeVertices = append(freeVertices, int32(v))
		} else if !hasFixed[cluster] {
			hasFixed[cluster] = true
			fixedCount++
		}
	}
	if k < fixedCount || k > fixedCount+len(freeVertices) {
		return fmt.Errorf("cannot make K = %d clusters with %d fixed labels and %d other vertices", k, fixedCount, len(freeVertices))
	}
	if p.K <= k {
		slices.SortStableFunc(freeVertices, func(u, v int32) int { return cmp.Compare(g.Degrees()[u], g.Degrees()[v]) })
		sizes, newLabel := p.Sizes(), max(slices.Max(labels), int32(len(l.names)))
		for _, v := range freeVertices {
			if p.K < k && sizes[p.Labels[v]] > 1 {
				newLabel++
				labels[v], sizes[p.Labels[v]], p.K = newLabel, sizes[p.Labels[v]]-1, p.K+1
			}
		}
		return nil
	}
	coarse, clusterLabels, order := g.Contract(p), graph.Partition{Labels: labels}.RestrictTo(p).Labels, graph.Singletons(p.K).Labels
	slices.SortStableFunc(order, func(a, b int32) int {
		return cmp.Or(branchless.One(hasFixed[b])-branchless.One(hasFixed[a]), cmp.Compare(coarse.Degrees()[b], coarse.Degrees()[a]))
	})
	for _, cluster := range order[k:] {
		clusterLabels[cluster] = -1
	}
	lightest := slices.MinFunc(order[:k], func(a, b int32) int { return cmp.Compare(coarse.Degrees()[a], coarse.Degrees()[b]) })
	search.SpreadLabels(coarse, clusterLabels, slices.Clone(order[:k]), nil)
	for v, cluster := range p.Labels {
		if labels[v] = clusterLabels[cluster]; labels[v] < 0 { // a component without a remaining cluster
			labels[v] = clusterLabels[lightest]
		}
	}
	return nil
}
