package canny_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

var (
	publishedOptions = detect.Options{Embedding: embed.Eigen, Scaling: detect.Stochastic, Detector: detect.Canny, NoRefine: true}
	bootstrapOptions = detect.Options{Detector: detect.Canny, NoRefine: true}
)

func mustCluster(t *testing.T, g *graph.Graph, opts detect.Options) *detect.Result {
	t.Helper()
	result, err := detect.Cluster(t.Context(), g, opts)
	if err != nil {
		t.Fatalf("%+v: %v", opts, err)
	}
	return result
}

func TestCannyOnTheBenchmarksOfDuffEtAl(t *testing.T) {
	const graphCount = 6
	lfr := generate.LFR{Vertices: 482, MaxDegree: 48, MaxSize: 49, Mixing: 0.5}
	for _, c := range []struct {
		model  generate.Model
		opts   detect.Options
		minNMI float64
	}{
		{generate.NewmanGirvan{Mixing: 0.4}, publishedOptions, 0.88},
		{generate.NewmanGirvan{Mixing: 0.4}, bootstrapOptions, 0.9},
		{lfr, publishedOptions, 0.94},
		{lfr, bootstrapOptions, 0.97},
	} {
		mean := 0.0
		for seed := range uint64(graphCount) {
			benchmark, err := c.model.Generate(t.Context(), seed)
			if err != nil {
				t.Fatal(err)
			}
			mean += compare.Agree(mustCluster(t, benchmark.Graph, c.opts).Partition, benchmark.Truth).NMI / graphCount
		}
		if mean < c.minNMI {
			t.Errorf("%T with %v: mean NMI %.3f, expected at least %v", c.model, c.opts.Embedding, mean, c.minNMI)
		}
	}
}

// Zachary's club has its highest modularity, 0.4198, in four clusters. The scaling
// gives its hubs' weight to their leaves.
func TestPublishedMethodOnKarate(t *testing.T) {
	file, err := os.Open(testdata.Public(t, "graphs/karate.edges"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	network, err := graphio.ReadGraph(t.Context(), file, graphio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if r := mustCluster(t, network.Graph, publishedOptions); r.Partition.K != 4 || r.Modularity < 0.41 {
		t.Errorf("%d clusters of modularity %.4f", r.Partition.K, r.Modularity)
	}
}

// The graph is large enough for steps and merges to be found on samples.
func TestCannyOnSamples(t *testing.T) {
	benchmark, err := generate.DCSBM{Vertices: 15_000, Blocks: 6, Degree: 40, Mixing: 0.3}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	var trace *detect.Trace
	p := testdata.SameAtAnyThreads(t, func() graph.Partition {
		result := mustCluster(t, benchmark.Graph, bootstrapOptions)
		trace = result.Trace
		return result.Partition
	})
	if nmi := compare.Agree(p, benchmark.Truth).NMI; nmi < 0.98 {
		t.Errorf("NMI %.3f with %d clusters", nmi, p.K)
	}
	if last := trace.Rounds[len(trace.Rounds)-1]; last.Accepted || math.Abs(last.Kept.Modularity-benchmark.Graph.Modularity(p, 1)) > 1e-9 {
		t.Errorf("the last round is %+v", last)
	}
	if s := trace.Signal; s.Length != 15_000 || len(s.Sorted) != 4096 || !slices.IsSorted(s.Sorted) || len(s.Steps) == 0 {
		t.Errorf("the signal has %d of %d entries and the steps %v", len(s.Sorted), s.Length, s.Steps)
	}
}
