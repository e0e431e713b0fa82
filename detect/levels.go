package detect

import (
	"context"
	"slices"

	"github.com/smoothcut/smoothcut/internal/levels"
	"github.com/smoothcut/smoothcut/internal/parallel"
)

func (o Options) asksForLevels() bool { return o.AutoLevels || len(o.Levels) > 0 }

// addLevels fills in the result's levels and dendrogram.
func (c *clustering) addLevels(ctx context.Context, opts Options) error {
	opts.reportProgress("finding levels", iteratedFraction)
	h, err := levels.Build(ctx, levels.Request{Graph: c.normalizedGraph, Partition: c.Partition, Aggregates: c.aggregates,
		Counts: slices.Compact(slices.Sorted(slices.Values(opts.Levels))), IsFinest: c.Structure == BlockModel || c.Structure == Random, Seed: opts.Seed})
	if err != nil {
		return err
	}
	c.Dendrogram, c.Leaves = h.Dendrogram, h.Leaves
	c.Levels = parallel.Map(len(h.Levels), 1, func(_, index, _ int) Level {
		level := h.Levels[index]
		return Level{level.Partition.LargestFirst(), level.Modularity, level.Support, level.Partition.K == c.Partition.K}
	})
	return nil
}
