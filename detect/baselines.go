package detect

import (
	"cmp"
	"context"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// Louvain is the method of Blondel et al., with local moving on every level while
// uncoarsening. It uses no embedding.
func Louvain(ctx context.Context, g *graph.Graph, resolution float64, seed uint64) (graph.Partition, error) {
	if err := cmp.Or(g.Validate(), validate.CheckNonNegative("resolution", resolution)); err != nil {
		return graph.Partition{}, err
	}
	s := search.New(ctx, resolution, seed)
	return s.RunInRandomOrder(g.Normalized(), func(g *graph.Graph) graph.Partition { return s.RunLouvain(g).Partition }), ctx.Err()
}

// Leiden runs two iterations after Traag et al.: it contracts subclusters instead
// of whole clusters, and leaves no cluster disconnected. It uses no embedding.
func Leiden(ctx context.Context, g *graph.Graph, resolution float64, seed uint64) (graph.Partition, error) {
	if err := cmp.Or(g.Validate(), validate.CheckNonNegative("resolution", resolution)); err != nil {
		return graph.Partition{}, err
	}
	const iterationCount = 2
	s := search.New(ctx, resolution, seed)
	return s.RunInRandomOrder(g.Normalized(), func(g *graph.Graph) graph.Partition {
		p := s.RunLocalMoving(g, graph.Singletons(g.Vertices()), search.Constraints{}).Partition
		for range iterationCount {
			p = s.RunLeidenIteration(g, p).Partition
		}
		return g.SplitDisconnectedClusters(p)
	}), ctx.Err()
}
