package detect_test

import (
	"math"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/sparse"
)

// Each graph spans many pages, and has small components and loops.
func TestConsumeGivesTheSameResult(t *testing.T) {
	t.Parallel()
	base := shuffled(t, generate.LFR{Vertices: 3000, Mixing: 0.3}).Graph
	buildGraph := func(isWeighted, isDirected bool) *graph.Graph {
		n, edges := int32(base.Vertices()), base.Adjacency().Filter(func(i, j int, _ float64) bool { return i < j }).ToTriplets()
		edges = sparse.Triplets{Rows: append(slices.Clone(edges.Rows), n, n+2, 5), Cols: append(slices.Clone(edges.Cols), n+1, n+3, 5)}
		for index := 0; isWeighted && index < len(edges.Rows); index++ {
			edges.Values = append(edges.Values, 1+float64(index%7)/3)
		}
		if isDirected {
			return directedGraph(t, int(n+5), edges)
		}
		g, err := graph.FromEdges(int(n+5), edges)
		if err != nil {
			t.Fatal(err)
		}
		return g
	}
	for _, kind := range []struct{ isWeighted, isDirected bool }{{false, false}, {true, false}, {true, true}} {
		for _, opts := range []detect.Options{{}, {K: 7}, {Resolution: 2}, {Confidence: true}} {
			g := buildGraph(kind.isWeighted, kind.isDirected)
			expected := runCluster(t, g, opts).Partition
			opts.Consume = true
			actual, err := detect.Cluster(t.Context(), buildGraph(kind.isWeighted, kind.isDirected), opts)
			if err != nil {
				t.Fatal(err)
			}
			modularity := g.Modularity(expected, max(1, opts.Resolution))
			if !slices.Equal(actual.Partition.Labels, expected.Labels) || !(math.Abs(actual.Modularity-modularity) < 1e-7) {
				t.Errorf("%+v, K %d: %d clusters at the modularity %v, expected %d at %v", kind, opts.K, actual.Partition.K, actual.Modularity, expected.K, modularity)
			}
		}
	}
}
