package compare

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func planted(t testing.TB, model generate.Model) *generate.Benchmark {
	t.Helper()
	made, err := model.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func compared(t *testing.T, g *graph.Graph, opts Options) *Comparison {
	t.Helper()
	c, err := Methods(t.Context(), g, opts)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func entryNames(entries []*Entry) string {
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return strings.Join(names, " ")
}

func TestDefaultGridFindsPlantedGroups(t *testing.T) {
	made := planted(t, generate.DCSBM{Vertices: 200, Blocks: 4, Degree: 16, Mixing: 0.1})
	c := compared(t, made.Graph, Options{Truth: made.Truth})
	const want = "default amg+kmeans amg+canny amg+stochastic+canny paper+kmeans paper+canny paper+stochastic+canny " +
		"eigen+kmeans eigen+canny eigen+stochastic+canny louvain leiden leading-eigenvector"
	if got := entryNames(c.Entries); got != want {
		t.Fatalf("methods are %s", got)
	}
	for _, entry := range c.Entries {
		// The published rule for K is no more than a guess.
		if mean, _ := entry.Final().Summary(); entry.Err != nil || !(mean.NMI > 0.95) && entry.Name != "paper+kmeans" {
			t.Errorf("%s: NMI %v, error %v", entry.Name, mean.NMI, entry.Err)
		}
	}
	if c.Truth.K != 4 || c.Truth.Modularity != made.Graph.Modularity(made.Truth, 1) {
		t.Errorf("the truth scores %+v", c.Truth)
	}
}

func TestRowsAreWhatClusterGives(t *testing.T) {
	made := planted(t, generate.DCSBM{Vertices: 400, Blocks: 5, Degree: 10, Mixing: 0.5})
	c := compared(t, made.Graph, Options{Embeddings: []embed.Method{embed.AMG}, Baselines: []Baseline{}, Truth: made.Truth, Seed: 3})
	for _, entry := range c.Entries {
		for i, outcome := range entry.Outcomes() {
			p := entry.Pipeline
			want, err := detect.Cluster(t.Context(), made.Graph,
				detect.Options{Embedding: p.Embedding, Scaling: p.Scaling, Detector: p.Detector, NoRefine: i == 0, Seed: 3})
			if err != nil {
				t.Fatal(err)
			}
			scores := outcome.Runs[0]
			if !reflect.DeepEqual(outcome.Partition, want.Partition) || scores.Modularity != want.Modularity || scores.VI != VI(want.Partition, made.Truth) {
				t.Errorf("%s, outcome %d: modularity %v, but Cluster gives %v", entry.Name, i, scores.Modularity, want.Modularity)
			}
			if got, want := c.VI(outcome, c.Entries[0].Plain), VI(outcome.Partition, c.Entries[0].Plain.Partition); math.Abs(got-want) > 1e-12 {
				t.Errorf("%s: VI to the first row is %v, want %v", entry.Name, got, want)
			}
		}
	}
	if kMeans, canny := c.Entries[1].Plain.Runs[0], c.Entries[2].Plain.Runs[0]; kMeans.EmbedSeconds != canny.EmbedSeconds {
		t.Error("k-means and Canny did not share their embedding")
	}
}

func TestRepeatRunsConsecutiveSeeds(t *testing.T) {
	g := planted(t, generate.DCSBM{Vertices: 300, Degree: 6, Mixing: 0.8}).Graph
	opts := Options{Embeddings: []embed.Method{}, Baselines: []Baseline{Louvain}, Repeat: 4, Seed: 7}
	var modularities []float64
	for seed := range uint64(4) {
		p, err := Louvain.Run(t.Context(), g, 1, 7+seed)
		if err != nil {
			t.Fatal(err)
		}
		modularities = append(modularities, g.Modularity(p, 1))
	}
	wantMean, wantSpread := stat.MeanStdDev(modularities, nil)
	got := testdata.SameAtAnyThreads(t, func() [2]float64 {
		mean, spread := compared(t, g, opts).Entries[1].Plain.Summary()
		return [2]float64{mean.Modularity, spread.Modularity}
	})
	if wantSpread == 0 || math.Abs(got[0]-wantMean) > 1e-12 || math.Abs(got[1]-wantSpread) > 1e-12 {
		t.Errorf("mean and spread are %v, want %v and %v", got, wantMean, wantSpread)
	}
}

// On a band matrix in its own order, moves from singletons snowball.
func TestBaselinesDoNotDependOnTheNumbering(t *testing.T) {
	const n, band = 1200, 5
	var modularities [2][2]float64
	for i, number := range []func(int) int32{func(v int) int32 { return int32(v) }, func(v int) int32 { return int32(v * 517 % n) }} {
		var edges sparse.Triplets
		for v := range n {
			for u := max(0, v-band); u < v; u++ {
				edges.Rows, edges.Cols = append(edges.Rows, number(u)), append(edges.Cols, number(v))
			}
		}
		g, err := graph.FromEdges(n, edges)
		if err != nil {
			t.Fatal(err)
		}
		c := compared(t, g, Options{Embeddings: []embed.Method{}, Baselines: []Baseline{Louvain, Leiden}, Repeat: 5})
		for j, entry := range c.Entries[1:] {
			mean, _ := entry.Plain.Summary()
			modularities[i][j] = mean.Modularity
		}
	}
	if !floats.EqualApprox(modularities[0][:], modularities[1][:], 0.003) {
		t.Errorf("Louvain and Leiden reach %v in order, and %v out of order", modularities[0], modularities[1])
	}
}

func TestFailuresBecomeEntries(t *testing.T) {
	made := planted(t, generate.DCSBM{Vertices: 60, Degree: 8})
	partial := made.Truth.Clone()
	partial.Labels[0] = -1
	c := compared(t, made.Graph, Options{Embeddings: []embed.Method{99}, Detectors: []detect.Detector{detect.KMeans}, Baselines: []Baseline{99, Leiden},
		Truth: partial, Given: []Given{{"whole", made.Truth}, {"partial", partial}, {"short", graph.NewSingleCluster(3)}}})
	for i, want := range []string{"", "unknown embedding", "unknown baseline", "", "", "no cluster to 1 of the 60", "3 labels for 60"} {
		entry := c.Entries[i]
		mean, _ := entry.Plain.Summary()
		failed := want != ""
		if (entry.Err != nil) != failed || failed && !strings.Contains(entry.Err.Error(), want) ||
			math.IsNaN(mean.Modularity) != failed || math.IsNaN(c.VI(entry.Plain, c.Entries[0].Plain)) != failed {
			t.Errorf("%s: error %v and modularity %v, want the error %q", entry.Name, entry.Err, mean.Modularity, want)
		}
	}
	if c.Truth != nil || c.Entries[4].Plain.Runs[0].VI != 0 {
		t.Error("a truth with a gap has no modularity, and is compared where it has labels")
	}
}

func TestPlan(t *testing.T) {
	small := planted(t, generate.DCSBM{Vertices: 60, Degree: 8}).Graph
	large, err := graph.FromEdges(slowEmbeddings[embed.Paper] + 1)
	if err != nil {
		t.Fatal(err)
	}
	amg, paper := []embed.Method{embed.AMG, embed.AMG}, []embed.Method{embed.Paper}
	kMeans := []detect.Detector{detect.KMeans}
	for want, c := range map[string]struct {
		g    *graph.Graph
		opts Options
		slow []embed.Method
	}{
		"default amg+kmeans": {small, Options{Embeddings: amg, Detectors: kMeans}, nil},
		"default amg+stochastic+kmeans amg+stochastic+canny": {small, Options{Embeddings: amg, Scalings: []detect.Scaling{detect.Stochastic}}, nil},
		"default amg+kmeans eigen+kmeans":                    {large, Options{Detectors: kMeans}, paper},
		"default paper+kmeans":                               {large, Options{Embeddings: paper, Detectors: kMeans}, nil},
	} {
		c.opts.Baselines = []Baseline{}
		var plan Comparison
		r := runner{c.g, c.opts}
		for _, task := range r.plan(&plan, r.listEmbeddings(&plan)) {
			plan.Entries = append(plan.Entries, task.entries...)
		}
		if got := entryNames(plan.Entries); got != want || !slices.Equal(plan.SlowEmbeddings, c.slow) {
			t.Errorf("planned %s without %v, want %s without %v", got, plan.SlowEmbeddings, want, c.slow)
		}
	}
}

func TestMethodsRefuses(t *testing.T) {
	g := planted(t, generate.DCSBM{Vertices: 60, Degree: 8}).Graph
	for _, opts := range []Options{{K: 61}, {Repeat: -1}, {Truth: graph.NewSingleCluster(5)}} {
		if _, err := Methods(t.Context(), g, opts); err == nil {
			t.Errorf("no error for %+v", opts)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Methods(ctx, g, Options{Progress: func(string, float64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
}
