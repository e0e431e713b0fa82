package detect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/bisect"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/sizebound"
)

// maxTightImbalance is the distance from the mean size, as a fraction of it, up to which a
// bound is tight. It then determines the clusters more than the graph's own groups do.
const maxTightImbalance = 0.1

func (o Options) hasSizeBounds() bool { return o.MinSize != 0 || o.MaxSize != 0 }

// clusterWithSizeBounds is Cluster under Options.MinSize and MaxSize, without levels and confidence.
func clusterWithSizeBounds(ctx context.Context, g *graph.Graph, opts Options) (*Result, error) {
	if err := opts.validate(g); err != nil {
		return nil, err
	}
	bounds, err := opts.getSizeBounds(g.Vertices())
	if err != nil {
		return nil, err
	}
	if opts.hasTightBounds(g.Vertices()) && !opts.configuresClustering() {
		return partitionBalanced(ctx, g, bounds, opts)
	}
	opts.MinSize, opts.MaxSize, opts.Levels, opts.AutoLevels, opts.Confidence = 0, 0, nil, false, false
	result, err := Cluster(ctx, g, opts)
	if err != nil {
		return nil, err
	}
	return enforceSizeBounds(ctx, g, result, bounds, opts)
}

// getSizeBounds returns the bounds for n vertices, or an error if no partition meets them.
func (o Options) getSizeBounds(n int) (bisect.Bounds, error) {
	b := bisect.Bounds{Min: max(o.MinSize, 1), Max: min(cmp.Or(o.MaxSize, n), n)}
	switch {
	case o.MinSize < 0:
		return b, fmt.Errorf("detect: Options.MinSize must be >= 0, got %d", o.MinSize)
	case o.MaxSize < 0:
		return b, fmt.Errorf("detect: Options.MaxSize must be >= 0, got %d", o.MaxSize)
	case o.FixedLabels != nil:
		return b, errors.New("fixed labels cannot be combined with a minimum or maximum size; initial labels can")
	case b.Min > n:
		return b, fmt.Errorf("the minimum size %d exceeds the graph's %d vertices", b.Min, n)
	case b.Min > b.Max:
		return b, fmt.Errorf("the minimum size %d exceeds the maximum size %d", b.Min, b.Max)
	}
	minCount, maxCount := (n-1)/b.Max+1, n/b.Min
	switch {
	case minCount > maxCount:
		return b, fmt.Errorf("no number of clusters with sizes from %d to %d holds the graph's %d vertices: K = %d holds at most %d, and K = %d at least %d",
			b.Min, b.Max, n, maxCount, maxCount*b.Max, minCount, minCount*b.Min)
	case o.K > 0 && o.K < minCount:
		return b, fmt.Errorf("with K = %d, the maximum size %d holds only %d of the graph's %d vertices: the maximum size must be at least %d, or K at least %d",
			o.K, b.Max, o.K*b.Max, n, (n-1)/o.K+1, minCount)
	case o.K > maxCount:
		return b, fmt.Errorf("with K = %d, the minimum size %d needs %d vertices, and the graph has %d: the minimum size must be at most %d, or K at most %d",
			o.K, b.Min, int64(o.K)*int64(b.Min), n, n/o.K, maxCount)
	}
	return b, nil
}

func (o Options) hasTightBounds(n int) bool {
	if o.K == 0 {
		return false
	}
	meanSize := float64(n) / float64(o.K)
	return o.MaxSize > 0 && float64(o.MaxSize) <= math.Ceil((1+maxTightImbalance)*meanSize) ||
		o.MinSize > 1 && float64(o.MinSize) >= math.Floor((1-maxTightImbalance)*meanSize)
}

// configuresClustering reports whether an option is set that partitionBalanced would ignore.
func (o Options) configuresClustering() bool {
	return !o.selectsModel() || o.Scaling != Unscaled || o.Embedding != embed.Method(0) || o.Coordinates != nil ||
		o.NoRefine || o.Stages != 0 || o.Dim != 0 || o.Tau != nil
}

// partitionBalanced minimizes the edge cut of K clusters within bounds, without an embedding.
func partitionBalanced(ctx context.Context, g *graph.Graph, bounds bisect.Bounds, opts Options) (*Result, error) {
	start := time.Now()
	opts.reportProgress("partitioning", 0)
	normalized, rng := g.Normalized(), random.Stream(opts.Seed)
	p := bisect.PartitionWithinBounds(ctx, normalized, opts.K, bounds, opts.Iterations, rng)
	if opts.InitialLabels != nil && ctx.Err() == nil {
		if initial := graph.NewPartition(newGivenLabels(opts, g.Vertices()).completeLabels(normalized, p)); initial.K == opts.K {
			p = bisect.Repartition(ctx, normalized, initial, p, bounds, rng)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &Result{Partition: p.LargestFirst(), Modularity: g.Modularity(p, 1), KReason: "as asked", Detector: Multilevel, Resolution: 1,
		Notes:   []string{"the size bounds are tight, so the clusters are balanced parts with a low edge cut"},
		Timings: Timings{Detect: time.Since(start)}}, nil
}

// enforceSizeBounds changes the unbounded result in place, as far as bounds require.
func enforceSizeBounds(ctx context.Context, g *graph.Graph, result *Result, bounds bisect.Bounds, opts Options) (*Result, error) {
	start, unboundedCount, smallCount, largeCount := time.Now(), result.Partition.K, 0, 0
	for _, size := range result.Partition.Sizes() {
		if size < bounds.Min {
			smallCount++
		} else if size > bounds.Max {
			largeCount++
		}
	}
	if smallCount+largeCount == 0 {
		return result, nil
	}
	p, err := sizebound.Enforce(ctx, g.Normalized(), result.Partition,
		sizebound.Settings{Bounds: bounds, K: opts.K, Resolution: opts.getResolution(), Seed: opts.Seed})
	if err != nil {
		return nil, err
	}
	result.Notes = append(result.Notes, fmt.Sprintf("before the size bounds were enforced, %d of %d clusters were too large and %d too small, and the modularity was %.4f",
		largeCount, unboundedCount, smallCount, result.Modularity))
	result.Partition, result.Modularity, result.GivenLabels = p.LargestFirst(), g.Modularity(p, opts.getResolution()), nil
	if p.K != unboundedCount {
		result.KReason = fmt.Sprintf("the size bounds change K from %d (%s)", unboundedCount, result.KReason)
	}
	result.Timings.Refine += time.Since(start)
	return result, nil
}
