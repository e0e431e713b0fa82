package matching_test

import (
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
)

func TestAggregatesFollowTheVectors(t *testing.T) {
	// Most edges cross between the groups: only the vectors tell them apart.
	made, err := generate.NewmanGirvan{Vertices: 4000, Blocks: 4, Degree: 30, Mixing: 0.6}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	g, x := made.Graph, sparse.NewBlock(4000, 4)
	for v, c := range made.Truth.Labels {
		x.Row(v)[c] = 1
	}
	p := testdata.SameAtAnyThreads(t, func() graph.Partition { return matching.Aggregate(g, x, 0) })
	if mixed := p.IntersectWith(made.Truth).K - p.K; mixed > 0 || g.DisconnectedClusters(p) > 0 {
		t.Errorf("%d aggregates mix groups, and %d are disconnected", mixed, g.DisconnectedClusters(p))
	}
	if p.K > 2200 || slices.Max(p.Sizes()) > 8 {
		t.Errorf("%d aggregates, the largest of %d vertices", p.K, slices.Max(p.Sizes()))
	}
	// No edge raises modularity at so high a resolution.
	if p = matching.Aggregate(g, x, g.Volume()); p.K != g.Vertices() {
		t.Errorf("%d aggregates, want singletons", p.K)
	}
}

func TestAHubDoesNotStallTheAggregation(t *testing.T) {
	const n = 1000
	var edges sparse.Triplets
	x := sparse.NewBlock(n, 1)
	for v := range n {
		if x.Row(v)[0] = 1; v > 0 {
			edges.Add(0, v, 1)
		}
	}
	star, err := graph.FromEdges(n, edges)
	if err != nil {
		t.Fatal(err)
	}
	if p := matching.Aggregate(star, x, 0); p.K != 1 {
		t.Errorf("%d aggregates, want 1", p.K)
	}
}
