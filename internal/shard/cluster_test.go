package shard

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func clusterEdges(t *testing.T, edges sparse.Triplets, recordLength int, opts Options) graph.Partition {
	t.Helper()
	executor, vertices := newLocalExecutor(edges, recordLength)
	p, err := Cluster(context.Background(), executor, vertices, opts)
	if err == nil {
		err = p.Validate(len(vertices.Keys))
	}
	if err != nil {
		t.Fatal(err)
	}
	if executor.gatheredEdgeCount > opts.MaxCoarseEdges {
		t.Errorf("the driver got %d edges, expected at most %d", executor.gatheredEdgeCount, opts.MaxCoarseEdges)
	}
	return p
}

// compareWithOneMachine checks a score with one level of aggregates, and with a driver that takes a fifth of the edges.
func compareWithOneMachine(t *testing.T, g *graph.Graph, resolution, tolerance float64, score func(graph.Partition) float64) {
	t.Helper()
	result, err := detect.Cluster(context.Background(), g, detect.Options{Resolution: resolution})
	if err != nil {
		t.Fatal(err)
	}
	for seed, maxCoarseEdges := range []int{g.Edges(), g.Edges() / 5} {
		p := clusterEdges(t, listEdges(g), 1<<16, Options{Resolution: resolution, Seed: uint64(seed), ShardEdges: g.Edges() / 10, MaxCoarseEdges: maxCoarseEdges})
		if actual, expected := score(p), score(result.Partition); actual < expected-tolerance {
			t.Errorf("MaxCoarseEdges=%d: the score is %.4f with %d clusters, expected %.4f", maxCoarseEdges, actual, p.K, expected)
		}
	}
}

func generateBenchmark(t *testing.T, model generate.Model) *generate.Benchmark {
	t.Helper()
	if testing.Short() {
		t.Skip("the graph is large")
	}
	benchmark, err := model.Generate(context.Background(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return benchmark
}

func TestShardsFindPlantedGroups(t *testing.T) {
	for name, model := range map[string]generate.Model{
		"lfr":            generate.LFR{Vertices: 20_000, Degree: 20, MaxDegree: 100, MinSize: 20, MaxSize: 500, Mixing: 0.4},
		"blocks":         generate.DCSBM{Vertices: 20_000, Blocks: 16, Degree: 20, Mixing: 0.3, SizeRatio: 2, Pareto: 2.5},
		"unequal blocks": generate.DCSBM{Vertices: 20_000, Blocks: 4, Degree: 20, Mixing: 0.3, SizeRatio: 10},
		"one block":      generate.DCSBM{Vertices: 10_000, Blocks: 1, Degree: 20},
	} {
		t.Run(name, func(t *testing.T) {
			benchmark := generateBenchmark(t, model).Shuffled(1)
			compareWithOneMachine(t, benchmark.Graph, 0, 0.02, func(p graph.Partition) float64 { return compare.Agree(p, benchmark.Truth).ARI })
		})
	}
}

func TestShardsFindNoisyGroups(t *testing.T) {
	benchmark := generateBenchmark(t, generate.DCSBM{Vertices: 20_000, Blocks: 8, Degree: 12, Mixing: 0.6, SizeRatio: 2, Pareto: 2.5}).Shuffled(1)
	g := benchmark.Graph
	result, err := detect.Cluster(context.Background(), g, detect.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p := clusterEdges(t, listEdges(g), 1<<16, Options{ShardEdges: g.Edges() / 10, MaxCoarseEdges: g.Edges()})
	if actual, expected := compare.Agree(p, benchmark.Truth).ARI, compare.Agree(result.Partition, benchmark.Truth).ARI; actual < expected-0.02 {
		t.Errorf("the ARI is %.3f, expected %.3f", actual, expected)
	}
}

func TestHeavyTailedWeightsDoNotMergeGroups(t *testing.T) {
	benchmark := generateBenchmark(t, generate.DCSBM{Vertices: 10_000, Blocks: 5, Degree: 30, Mixing: 0.2, SizeRatio: 3}).Shuffled(1)
	edges, rng := listEdges(benchmark.Graph), rand.New(rand.NewPCG(1, 0))
	for index := range edges.Values {
		edges.Values[index] *= math.Pow(1-rng.Float64(), -1/1.2)
	}
	p := clusterEdges(t, edges, 1<<16, Options{ShardEdges: 1 << 14, MaxCoarseEdges: 1 << 20})
	if ari := compare.Agree(p, benchmark.Truth).ARI; ari < 0.8 {
		t.Errorf("%d clusters with the ARI %.3f", p.K, ari)
	}
}

func TestShardsKeepTheModularityOfMeshes(t *testing.T) {
	mesh := generateBenchmark(t, generate.Grid{Shape: []int{150, 150}, Triangulated: true})
	for _, g := range []*graph.Graph{mesh.Graph, mesh.Shuffled(1).Graph} {
		compareWithOneMachine(t, g, 0, 0.005, func(p graph.Partition) float64 { return g.Modularity(p, 1) })
	}
	compareWithOneMachine(t, mesh.Graph, 4, 0.005, func(p graph.Partition) float64 { return mesh.Graph.Modularity(p, 4) })
}

func TestShardsKeepTheModularityOfANetwork(t *testing.T) {
	file, err := os.Open(testdata.Public(t, "graphs/com-dblp.txt.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	network, err := graphio.ReadGraph(context.Background(), file, graphio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	g := network.Graph
	compareWithOneMachine(t, g, 0, 0.005, func(p graph.Partition) float64 { return g.Modularity(p, 1) })
}

// generateEdges returns edges with repeats, loops and zero weights, in which every vertex occurs.
func generateEdges(rng *rand.Rand) (vertexCount int, edges sparse.Triplets) {
	vertexCount = 1 + rng.IntN(200)
	for v := range vertexCount {
		edges.Add(v, v, float64(rng.IntN(4)/3))
	}
	for range rng.IntN(8 * vertexCount) {
		v := rng.IntN(vertexCount)
		edges.Add(v, (v+rng.IntN(5))%vertexCount, float64(rng.IntN(30))/7)
	}
	return vertexCount, edges
}

func TestLabelsDoNotDependOnTheOrderOrTheRecords(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 0))
		_, edges := generateEdges(rng)
		var shuffled sparse.Triplets
		for _, index := range rng.Perm(len(edges.Rows)) {
			shuffled.Add(int(edges.Rows[index]), int(edges.Cols[index]), edges.Values[index])
		}
		opts := Options{ShardEdges: 1 + rng.IntN(200), MaxCoarseEdges: 1 + rng.IntN(100)}
		if !slices.Equal(clusterEdges(t, edges, 1000, opts).Labels, clusterEdges(t, shuffled, 17, opts).Labels) {
			t.Errorf("seed %d: the labels differ", seed)
		}
	}
}

// checkLevel compares a level with expected, up to a common factor of the weights.
func checkLevel(t *testing.T, name string, actual *level, expected *graph.Graph) {
	t.Helper()
	adjacency, err := actual.gatherStrongEdges()
	if err != nil {
		t.Fatal(err)
	}
	format := func(g *graph.Graph) (lines []string) {
		for v := range g.Vertices() {
			lines = append(lines, fmt.Sprintf("%d loop %.9f", v, g.Self()[v]/g.Volume()))
			neighbors, weights := g.Neighbors(v)
			for index, u := range neighbors {
				lines = append(lines, fmt.Sprintf("%d %d %.9f", v, u, weights[index]/g.Volume()))
			}
		}
		return slices.Sorted(slices.Values(lines))
	}
	if !slices.Equal(format(graph.New(adjacency, actual.loops)), format(expected)) {
		t.Errorf("%s: the shards hold another graph", name)
	}
}

func TestShardsHoldTheGraphAndItsContraction(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		vertexCount, edges := generateEdges(rng)
		expected, err := graph.FromEdges(vertexCount, edges)
		if err != nil {
			t.Fatal(err)
		}
		for index := range len(edges.Rows) * int(seed%2) { // an edge in both directions counts once
			if u, v := int(edges.Rows[index]), int(edges.Cols[index]); u != v {
				edges.Add(v, u, edges.Values[index])
			}
		}
		executor, vertices := newLocalExecutor(edges, 50)
		input, err := newDriver(context.Background(), executor, Options{ShardEdges: 40, MaxCoarseEdges: 1 << 20}).buildInputLevel(vertices)
		if err != nil {
			t.Fatal(err)
		}
		checkLevel(t, fmt.Sprint("the input of seed ", seed), input, expected)
		labels := make([]int32, vertexCount)
		for v := range labels {
			labels[v] = rng.Int32N(20)
		}
		p := graph.NewPartition(labels)
		coarse, err := input.contract(p)
		if err != nil {
			t.Fatal(err)
		}
		checkLevel(t, fmt.Sprint("the contraction of seed ", seed), coarse, expected.Contract(p))
	}
}

func TestAnUnknownKeyIsAnError(t *testing.T) {
	executor, vertices := newLocalExecutor(sparse.Triplets{Rows: []int32{1, 5}, Cols: []int32{3, 9}}, 10)
	vertices.Keys[3] = 8
	if _, err := Cluster(context.Background(), executor, vertices, Options{ShardEdges: 10, MaxCoarseEdges: 10}); err == nil {
		t.Error("expected an error")
	}
}
