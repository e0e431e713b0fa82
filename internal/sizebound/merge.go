package sizebound

import (
	"cmp"
	"math"
	"slices"

	"github.com/smoothcut/smoothcut/graph"
)

// mergeRule says which merges are made. None exceeds Max.
type mergeRule struct {
	// minCount is the number of clusters at which merging stops.
	minCount int
	// minGain is the gain in modularity, in units of weight, that a merge must exceed.
	minGain float64
	// isSmallOnly requires one cluster below Min.
	isSmallOnly bool
}

// merge joins cluster a to b, with which it shares the given edge weight.
type merge struct {
	a, b         int32
	weight, gain float64
}

// mergeSmallClusters joins each cluster below Min to the neighbour that costs least
// modularity, or else to other small clusters. Only a lack of capacity leaves one.
func (e enforcer) mergeSmallClusters(g *graph.Graph, p graph.Partition) graph.Partition {
	if slices.Min(p.Sizes()) >= e.Min {
		return p
	}
	return e.mergeClusters(g, p, mergeRule{minCount: 1, minGain: math.Inf(-1), isSmallOnly: true})
}

// mergeClusters merges in rounds until rule allows no more. Clusters that share no edge are
// merged only after all others, and only if rule allows a loss.
func (e enforcer) mergeClusters(g *graph.Graph, p graph.Partition, rule mergeRule) graph.Partition {
	if p.K <= rule.minCount {
		return p
	}
	coarse, merged := g.Contract(p), graph.Singletons(p.K)
	sizes := p.SumByCluster(slices.Repeat([]float64{1}, g.Vertices()))
	for merged.K > rule.minCount && e.ctx.Err() == nil {
		round := mergeRound{e, rule, coarse, slices.Clone(sizes), slices.Clone(coarse.Degrees())}
		merges := round.listAdjacentMerges()
		if len(merges) == 0 && rule.minGain < 0 {
			merges = round.listMergesBySize()
		}
		if len(merges) == 0 {
			break
		}
		groups := round.applyMerges(merges)
		coarse, merged, sizes = coarse.Contract(groups), merged.ComposeWith(groups), groups.SumByCluster(sizes)
	}
	return p.ComposeWith(merged)
}

// mergeRound merges vertices of the graph of the clusters.
type mergeRound struct {
	enforcer
	mergeRule
	coarse         *graph.Graph
	sizes, volumes []float64
}

// evaluateMerge returns the merge of a and b with its gain, and whether it is allowed.
func (r *mergeRound) evaluateMerge(a, b int32, weight float64) (merge, bool) {
	gain := weight - r.nullModelScale*r.volumes[a]*r.volumes[b]
	return merge{a, b, weight, gain},
		gain > r.minGain && r.sizes[a]+r.sizes[b] <= float64(r.Max) && (!r.isSmallOnly || r.sizes[a] < float64(r.Min))
}

// listAdjacentMerges returns each cluster's best merge with a neighbour, by descending gain.
func (r *mergeRound) listAdjacentMerges() (merges []merge) {
	for a := range int32(len(r.sizes)) {
		best := merge{gain: math.Inf(-1)}
		neighbors, weights := r.coarse.GetEdges(int(a))
		for index, b := range neighbors {
			if m, isAllowed := r.evaluateMerge(a, b, weights.At(index)); isAllowed && m.gain > best.gain {
				best = m
			}
		}
		if best.weight > 0 {
			merges = append(merges, best)
		}
	}
	slices.SortFunc(merges, func(x, y merge) int { return cmp.Or(cmp.Compare(y.gain, x.gain), cmp.Compare(x.a, y.a)) })
	return merges
}

// listMergesBySize returns the merge of each cluster with the next larger one.
func (r *mergeRound) listMergesBySize() (merges []merge) {
	order := graph.Singletons(len(r.sizes)).Labels
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(r.sizes[a], r.sizes[b]) })
	for index, b := range order[1:] {
		if m, isAllowed := r.evaluateMerge(order[index], b, 0); isAllowed {
			merges = append(merges, m)
		}
	}
	return merges
}

// applyMerges makes those merges that are still allowed after the ones before them.
func (r *mergeRound) applyMerges(merges []merge) graph.Partition {
	parents := graph.Singletons(len(r.sizes)).Labels
	findRoot := func(v int32) int32 {
		for parents[v] != v {
			parents[v] = parents[parents[v]]
			v = parents[v]
		}
		return v
	}
	// Half of the outstanding merges wait for the next round, which has their current gains.
	quota, initialSizes := max(1, (len(parents)-r.minCount)/2), slices.Clone(r.sizes)
	for _, m := range merges {
		a, b := findRoot(m.a), findRoot(m.b)
		// A partner that has doubled may no longer be the best, and would absorb a whole chain.
		if a == b || quota == 0 || r.sizes[b] >= 2*initialSizes[m.b] {
			continue
		}
		if _, isAllowed := r.evaluateMerge(a, b, m.weight); isAllowed {
			parents[a] = b
			r.sizes[b] += r.sizes[a]
			r.volumes[b] += r.volumes[a]
			quota--
		}
	}
	for v := range parents {
		parents[v] = findRoot(int32(v))
	}
	return graph.NewPartition(parents)
}
