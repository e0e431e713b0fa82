package detect_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

// getKeptLabels returns the given label that each vertex's cluster keeps, or −1.
func getKeptLabels(r *detect.Result) []int32 {
	return r.Partition.ComposeWith(graph.Partition{Labels: r.GivenLabels}).Labels
}

func measureEqualFraction(a, b []int32) (fraction float64) {
	for v := range a {
		if a[v] == b[v] {
			fraction += 1 / float64(len(a))
		}
	}
	return fraction
}

// rewireEdges replaces a fraction of the edges by random ones.
func rewireEdges(t *testing.T, g *graph.Graph, fraction float64, seed uint64) *graph.Graph {
	rng, n := rand.New(rand.NewPCG(seed, 1)), g.Vertices()
	var edges sparse.Triplets
	for v := range n {
		neighbors, _ := g.Neighbors(v)
		for _, u := range neighbors {
			if int(u) < v && rng.Float64() < fraction {
				edges.Add(rng.IntN(n), rng.IntN(n), 1)
			} else if int(u) < v {
				edges.Add(int(u), v, 1)
			}
		}
	}
	rewired, err := graph.FromEdges(n, edges)
	if err != nil {
		t.Fatal(err)
	}
	return rewired
}

// Where the fresh partition is clearly better, as happens on a small mesh for some changes,
// the modularity takes precedence. So only the median seed must keep the labels.
func checkContinuity(t *testing.T, g *graph.Graph, opts detect.Options, seedCount uint64) {
	t.Helper()
	var keptFractions []float64
	for opts.Seed = range seedCount {
		opts.InitialLabels = nil
		previous, changed := runCluster(t, g, opts).Partition.Labels, rewireEdges(t, g, 0.02, opts.Seed)
		fresh := runCluster(t, changed, opts)
		opts.InitialLabels = previous
		r := runCluster(t, changed, opts)
		if r.Modularity < fresh.Modularity-0.002 {
			t.Errorf("K = %d, seed %d: modularity %.4f against %.4f without initial labels", opts.K, opts.Seed, r.Modularity, fresh.Modularity)
		}
		keptFractions = append(keptFractions, measureEqualFraction(getKeptLabels(r), previous))
	}
	if slices.Sort(keptFractions); keptFractions[(seedCount-1)/2] < 0.95 {
		t.Errorf("K = %d: the fractions %.3f of the vertices keep their label", opts.K, keptFractions)
	}
}

func TestLabelsPersistWhenEdgesChange(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, model := range []generate.Model{generate.Grid{Shape: []int{14, 14, 14}}, generate.DCSBM{Vertices: 2000, Blocks: 8, Mixing: 0.3}} {
		benchmark, err := model.Generate(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		checkContinuity(t, benchmark.Graph, detect.Options{}, 5)
		checkContinuity(t, benchmark.Graph, detect.Options{K: 8}, 2)
	}
}

func TestLabelsPersistOnRealNetworks(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"networks/lastfm-asia.edges.gz", "networks/pubmed.edges.gz", "graphs/as-22july06.graph.gz"} {
		checkContinuity(t, networkAt(t, testdata.Public(t, name), false), detect.Options{}, 2)
	}
}

func TestAFewFixedVerticesNameTheirGroups(t *testing.T) {
	benchmark, err := generate.DCSBM{Vertices: 1000, Blocks: 5, Degree: 16, Mixing: 0.2}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	g, truth := benchmark.Graph, benchmark.Truth.Labels
	// Groups 0 and 1 share a label, group 4 has none, and one vertex of group 2 has that of group 3.
	names, fixed := []int32{70, 70, 5, 1 << 30, -1}, slices.Repeat([]int32{-1}, g.Vertices())
	expected := make([]int32, g.Vertices())
	for v, group := range truth {
		if expected[v] = names[group]; v%20 == 0 {
			fixed[v] = names[group]
		}
	}
	mislabeledVertex := slices.Index(truth, 2) + 1
	fixed[mislabeledVertex], expected[mislabeledVertex] = names[3], names[3]
	for _, k := range []int{0, 4} {
		r := runCluster(t, g, detect.Options{FixedLabels: fixed, K: k, Confidence: true})
		if actual := getKeptLabels(r); r.Partition.K != 4 || actual[mislabeledVertex] != names[3] || r.Confidence[mislabeledVertex] != 1 || measureEqualFraction(actual, expected) < 0.99 {
			t.Errorf("K = %d: %d clusters, and %.3f of the vertices have the expected label", k, r.Partition.K, measureEqualFraction(actual, expected))
		}
	}
	// With initial labels too, a fixed vertex does not take its cluster along.
	singleFixedLabel := slices.Repeat([]int32{-1}, g.Vertices())
	singleFixedLabel[mislabeledVertex] = 3
	if r := runCluster(t, g, detect.Options{InitialLabels: truth, FixedLabels: singleFixedLabel}); getKeptLabels(r)[mislabeledVertex] != 3 || measureEqualFraction(getKeptLabels(r), truth) < 0.99 {
		t.Errorf("the ARI is %.3f", compare.Agree(r.Partition, benchmark.Truth).ARI)
	}
}

func TestGivenLabelsOnAnyGraph(t *testing.T) {
	t.Parallel()
	testdata.Check(t, 80, func(t *rapid.T) {
		g := drawAnyGraph(t)
		drawLabels := func(name string, minLabel int32) []int32 {
			if rapid.Bool().Draw(t, "has "+name) {
				return rapid.SliceOfN(rapid.Int32Range(minLabel, 4), g.Vertices(), g.Vertices()).Draw(t, name)
			}
			return nil
		}
		opts := detect.Options{K: rapid.IntRange(0, g.Vertices()).Draw(t, "K") / 2, InitialLabels: drawLabels("initial", -1), FixedLabels: drawLabels("fixed", -20),
			Iterations: rapid.IntRange(0, 1).Draw(t, "iterations"), AutoLevels: true}
		fixedNames, freeCount := map[int32]bool{}, g.Vertices()
		for _, label := range opts.FixedLabels {
			if label >= 0 {
				fixedNames[label], freeCount = true, freeCount-1
			}
		}
		r, err := detect.Cluster(t.Context(), g, opts)
		if isFeasible := opts.K == 0 || opts.K >= len(fixedNames) && opts.K <= len(fixedNames)+freeCount; isFeasible != (err == nil) {
			t.Fatalf("feasible %v, but the error is %v", isFeasible, err)
		}
		if err != nil {
			return
		}
		kept := slices.DeleteFunc(slices.Sorted(slices.Values(r.GivenLabels)), func(label int32) bool { return label < 0 })
		if r.Partition.Validate(g.Vertices()) != nil || opts.K > 0 && r.Partition.K != opts.K || len(slices.Compact(slices.Clone(kept))) != len(kept) {
			t.Fatalf("the partition is %+v, with the labels %v", r.Partition, r.GivenLabels)
		}
		for v, label := range opts.FixedLabels {
			if label >= 0 && r.GivenLabels[r.Partition.Labels[v]] != label {
				t.Fatalf("vertex %d lost its fixed label %d", v, label)
			}
		}
	})
}

func TestIterationsRaiseTheModularity(t *testing.T) {
	t.Parallel()
	benchmark, err := generate.Grid{Shape: []int{20, 20, 20}}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range []int{0, 20} {
		base, iterated := runCluster(t, benchmark.Graph, detect.Options{K: k}), runCluster(t, benchmark.Graph, detect.Options{K: k, Iterations: 8})
		if iterated.Modularity < base.Modularity+1e-4 || k > 0 && iterated.Partition.K != k {
			t.Errorf("K = %d: %d clusters with the modularity %.4f, and %.4f without iterations", k, iterated.Partition.K, iterated.Modularity, base.Modularity)
		}
	}
}
