// Package sizebound changes a partition as far as bounds on its cluster sizes require.
package sizebound

import (
	"cmp"
	"context"
	"math"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/bisect"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/search"
)

// Settings configure Enforce.
type Settings struct {
	// Bounds must be feasible for K clusters or, if K is 0, for some number. Min is at least 1.
	bisect.Bounds
	// K, unless 0, is the partition's number of clusters, which is kept.
	K int
	// Resolution is that of the modularity which decides among the possible changes.
	Resolution float64
	Seed       uint64
}

// enforcer is one call of Enforce.
type enforcer struct {
	Settings
	ctx context.Context
	// nullModelScale is γ/2m of the whole graph, also while a cluster is split.
	nullModelScale float64
}

// Enforce returns a partition of the normalized graph g that is near p and within the bounds.
// It splits the clusters that are too large, merges those that are too small, and
// moves single vertices only where that does not suffice or costs less.
func Enforce(ctx context.Context, g *graph.Graph, p graph.Partition, settings Settings) (graph.Partition, error) {
	e := enforcer{settings, ctx, settings.Resolution / max(g.Volume(), math.SmallestNonzeroFloat32)}
	rng := random.Stream(settings.Seed)
	rebalance := func(p graph.Partition) graph.Partition {
		return bisect.Rebalance(ctx, g, p, e.Bounds, e.nullModelScale, rng.Fork(0))
	}
	// Beyond n/Min clusters, no moves of vertices could fill them all.
	maxCount := cmp.Or(e.K, g.Vertices()/e.Min)
	regroup := func() graph.Partition {
		merged := e.mergeToCount(g, e.mergeSmallClusters(g, e.splitLargeClusters(g, p, rng.Fork(1))), maxCount)
		return rebalance(e.splitToCount(g, merged, rng.Fork(2)))
	}
	if e.K == 0 {
		return regroup(), ctx.Err()
	}
	var moved, regrouped graph.Partition
	parallel.Do(func() { moved = rebalance(p) }, func() { regrouped = regroup() })
	if g.Modularity(regrouped, e.Resolution) > g.Modularity(moved, e.Resolution) {
		return regrouped, ctx.Err()
	}
	return moved, ctx.Err()
}

// mergeToCount merges clusters until at most k are left, beyond Max only if it must.
func (e enforcer) mergeToCount(g *graph.Graph, p graph.Partition, k int) graph.Partition {
	p = e.mergeClusters(g, p, mergeRule{minCount: k, minGain: math.Inf(-1)})
	return search.MergeByModularity(g, p, k, e.Resolution)
}
