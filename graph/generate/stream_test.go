package generate

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

// smallShardEdges gives the models of these tests many shards.
const smallShardEdges = 20_000

func buildStream(t *testing.T, model Model, opts StreamOptions, shardEdges int) (*Stream, *Benchmark) {
	t.Helper()
	s, err := newStream(t.Context(), model, 1, opts, shardEdges)
	if err != nil {
		t.Fatal(err)
	}
	benchmark, err := s.Build(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s, benchmark
}

func TestBatchesListEachEdgeOfTheGraphOnce(t *testing.T) {
	for _, model := range []Model{
		DCSBM{Vertices: 600, Degree: 300, Mixing: 0.3, Pareto: 2}, DCSBM{Vertices: 30_000, Degree: 3, Mixing: 0.3},
		DenseDCSBM{Vertices: 600, Between: 0.2}, LFR{Vertices: 2000, Degree: 60, Mixing: 0.6},
		Grid{Shape: []int{150, 150}, Periodic: true, Triangulated: true}, Grid{Shape: []int{12_000, 2}, Periodic: true, Triangulated: true},
	} {
		s, actual := buildStream(t, model, StreamOptions{Shuffle: true, DropIsolated: true}, smallShardEdges)
		var listed sparse.Triplets
		summary, err := s.VisitBatches(t.Context(), func(edges sparse.Triplets) error {
			listed.Rows, listed.Cols = append(listed.Rows, edges.Rows...), append(listed.Cols, edges.Cols...)
			return nil
		})
		g, buildErr := graph.FromEdges(actual.Graph.Vertices(), listed) // a repeat would get the weight 2
		if err != nil || buildErr != nil || !reflect.DeepEqual(g, actual.Graph) || summary.Edges != g.Edges() {
			t.Fatalf("%+v: the batches differ from the graph: %v, %v", model, err, buildErr)
		}
		if expected := g.Modularity(actual.Truth, 1); actual.Truth.K > 0 && !(math.Abs(summary.Modularity-expected) < 1e-12) {
			t.Errorf("%+v: the modularity is %v, expected %v", model, summary.Modularity, expected)
		}
		_, plain := buildStream(t, model, StreamOptions{}, smallShardEdges)
		if expected := plain.Shuffled(1).WithoutIsolated(); !reflect.DeepEqual(expected.Graph.Adjacency().Transpose(), g.Adjacency()) || !reflect.DeepEqual(expected.Truth, actual.Truth) {
			t.Errorf("%+v: the options differ from Shuffled and WithoutIsolated", model)
		}
	}
}

// listStatistics returns the mean degree in each third of the vertices, the deviation of
// the degrees, the coverage, and the fraction of the edges between the two halves.
func listStatistics(b *Benchmark) (statistics []float64) {
	g, n := b.Graph, b.Graph.Vertices()
	for degrees := range slices.Chunk(g.Degrees(), n/3) {
		statistics = append(statistics, stat.Mean(degrees, nil))
	}
	coverage, _ := g.ComputeModularityTerms(b.Truth)
	withinHalves, _ := g.ComputeModularityTerms(blocks{0, n / 2, n}.partition())
	return append(statistics, stat.StdDev(g.Degrees(), nil), coverage, 1-withinHalves)
}

func TestShardsKeepTheStatisticsOfTheModel(t *testing.T) {
	for _, model := range []Model{DCSBM{Vertices: 15_000, Blocks: 3, Mixing: 0.4, Pareto: 3, SizeRatio: 2}, LFR{Vertices: 15_000, Mixing: 0.4}} {
		_, whole := buildStream(t, model, StreamOptions{}, defaultShardEdges)
		sharded := testdata.SameAtAnyThreads(t, func() *Benchmark {
			_, benchmark := buildStream(t, model, StreamOptions{}, smallShardEdges)
			return benchmark
		})
		expected, actual := listStatistics(whole), listStatistics(sharded)
		if reflect.DeepEqual(expected, actual) || !slices.EqualFunc(expected, actual, func(x, y float64) bool { return math.Abs(y/x-1) < 0.02 }) {
			t.Errorf("%T: the statistics are %.4g with shards, and %.4g without", model, actual, expected)
		}
	}
}
