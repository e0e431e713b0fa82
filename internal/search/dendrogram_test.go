package search_test

import (
	"math"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/internal/sketch"
)

func computeNormalizedCut(stats *graph.ClusterStats, a, b int32, weight float64) float64 {
	return weight/stats.Volume[a] + weight/stats.Volume[b]
}

// The reference contracts the graph anew for every merge.
func TestDendrogramAgainstExhaustiveMerging(t *testing.T) {
	planted, err := generate.DCSBM{Vertices: 120, Blocks: 3, Degree: 6}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	g := graph.New(planted.Graph.Adjacency().Map(func(i, j int, _ float64) float64 { return 1 + random.Stream(1).Float(i*j+i+j) }), nil)
	dendrogram, expected := search.BuildDendrogram(g, computeNormalizedCut), graph.Singletons(g.Vertices())
	for componentCount := g.Components().K; expected.K > componentCount; {
		coarse, labels, maxScore := g.Contract(expected), graph.Singletons(expected.K).Labels, math.Inf(-1)
		var best [2]int32
		for a := range int32(expected.K) {
			neighbors, weights := coarse.Neighbors(int(a))
			for index, b := range neighbors {
				if score := weights[index]/coarse.Degrees()[a] + weights[index]/coarse.Degrees()[b]; score > maxScore {
					best, maxScore = [2]int32{a, b}, score
				}
			}
		}
		labels[best[0]] = best[1]
		expected = graph.NewPartition(expected.ComposeWith(graph.NewPartition(labels)).Labels)
		if !slices.Equal(dendrogram.GetLevel(expected.K).Labels, expected.Labels) {
			t.Fatalf("the level with %d clusters differs", expected.K)
		}
	}
}

// The hub has more neighbours than the builder scans for each merge.
func TestDendrogramMergesAllOfAStar(t *testing.T) {
	var s sketch.Builder
	s.Join(s.Hub(3000, func() int { return s.Clique(1) }), s.Hub(2000, func() int { return s.Clique(1) }), 1)
	g, err := s.Graph()
	if err != nil {
		t.Fatal(err)
	}
	dendrogram := search.BuildDendrogram(g, computeNormalizedCut)
	if sizes := dendrogram.GetLevel(2).Sizes(); !slices.Equal(sizes, []int{3001, 2001}) || dendrogram.GetLevel(1).K != 1 {
		t.Errorf("the two top clusters have the sizes %v", sizes)
	}
}
