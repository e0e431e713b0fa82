package detect_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/search"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func ExampleCluster() {
	// Two triangles, joined by the edge 2-3.
	var edges sparse.Triplets
	for _, e := range [][2]int{{0, 1}, {1, 2}, {0, 2}, {2, 3}, {3, 4}, {4, 5}, {3, 5}} {
		edges.Add(e[0], e[1], 1)
	}
	g, err := graph.FromEdges(6, edges)
	if err != nil {
		log.Fatal(err)
	}
	result, err := detect.Cluster(context.Background(), g, detect.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v, modularity %.3f\n", result.Partition.Labels, result.Modularity)
	// Output: [0 0 0 1 1 1], modularity 0.357
}

func shuffled(t *testing.T, model generate.Model) *generate.Benchmark {
	t.Helper()
	made, err := model.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return made.Shuffled(1).WithoutIsolated()
}

var noisyGroups = generate.DCSBM{Vertices: 10_000, Blocks: 20, Degree: 12, Mixing: 0.6, SizeRatio: 2, Pareto: 2.5}

// Refinement is off, since it would hide bad vectors.
func TestKMeansByStageAgainstExactEigenvectors(t *testing.T) {
	skipIfShort(t)
	for _, c := range []struct {
		model generate.Model
		k     int
		// From the stage good on, modularity is at most slack under that of eigenvectors.
		good  int
		slack float64
	}{
		{generate.Grid{Shape: []int{100, 100}, Triangulated: true}, 16, 1, 0.01},
		{noisyGroups, 20, 2, 0.005},
	} {
		g, opts := shuffled(t, c.model).Graph, detect.Options{K: c.k, Detector: detect.KMeans, NoRefine: true, Stages: 3}
		exact := runCluster(t, g, detect.Options{K: c.k, Detector: detect.KMeans, NoRefine: true, Embedding: embed.Eigen}).Modularity
		var byStage []float64
		if err := detect.PrepareStages(t.Context(), g, opts, func(p *detect.Prepared) error {
			result, err := p.Detect(t.Context(), opts)
			if err == nil {
				byStage = append(byStage, result.Modularity)
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
		if byStage[0] > exact-0.02 || slices.Min(byStage[c.good:]) < exact-c.slack {
			t.Errorf("%T: modularity by stage is %.3f, and %.3f with eigenvectors", c.model, byStage, exact)
		}
	}
}

func TestPlantedGroupsAreFoundBetterThanByLeiden(t *testing.T) {
	skipIfShort(t)
	for name, c := range map[string]struct {
		model    generate.Model
		detector detect.Detector
	}{
		"few and noisy":  {noisyGroups, detect.KMeans},
		"many":           {generate.LFR{Vertices: 20_000, MaxSize: 250, Mixing: 0.3}, detect.Multilevel},
		"many and noisy": {generate.DCSBM{Vertices: 20_000, Blocks: 250, Degree: 14, Mixing: 0.5}, detect.Multilevel},
	} {
		t.Run(name, func(t *testing.T) {
			made := shuffled(t, c.model)
			result := runCluster(t, made.Graph, detect.Options{})
			leiden, err := detect.Leiden(t.Context(), made.Graph, 1, 0)
			if err != nil {
				t.Fatal(err)
			}
			got, baseline := compare.VI(result.Partition, made.Truth), compare.VI(leiden, made.Truth)
			if result.Detector != c.detector || got > 0.6*baseline {
				t.Errorf("%v gives VI %.3f with %d clusters (%s), and Leiden %.3f", result.Detector, got, result.Partition.K, result.KReason, baseline)
			}
		})
	}
}

func TestTheNumberOfPlantedGroupsIsFound(t *testing.T) {
	skipIfShort(t)
	for _, k := range []int{2, 16, 17, 40, 100} {
		for _, mixing := range []float64{0.3, 0.5} {
			made := shuffled(t, generate.DCSBM{Vertices: 15_000, Blocks: k, Mixing: mixing, SizeRatio: 2, Pareto: 2.5})
			if result := runCluster(t, made.Graph, detect.Options{}); result.Partition.K > k || result.Partition.K < k-k/100 {
				t.Errorf("%d clusters for %d groups at mixing %v: %s", result.Partition.K, k, mixing, result.KReason)
			}
		}
	}
}

// The figures are the better of NetworKit's PLM and igraph's Leiden.
func TestModularityOfPublicGraphs(t *testing.T) {
	for name, peers := range map[string]float64{
		"immuno.mtx": 0.8767, "usroads.mtx.gz": 0.9807, "as-22july06.graph.gz": 0.6759,
		"../networks/web-NotreDame.edges.gz": 0.9436, "../networks/soc-Epinions1.edges.gz": 0.4524,
		"email-Enron.txt.gz": 0.6293, "com-dblp.txt.gz": 0.8298,
	} {
		g := networkAt(t, testdata.Public(t, "graphs/"+name), false)
		var opts detect.Options
		if name == "immuno.mtx" { // the default may return its three lobes
			opts.Resolution = 1
		}
		if q := runCluster(t, g.Unweighted(), opts).Modularity; q < peers-0.0005 {
			t.Errorf("%s: modularity %.4f, and the peers' %.4f", name, q, peers)
		}
	}
}

func TestRefineAfterDetectIsCluster(t *testing.T) {
	skipIfShort(t)
	for _, model := range []generate.Model{generate.Grid{}, generate.LFR{Vertices: 5000, MaxSize: 250, Mixing: 0.4}} {
		g, opts := shuffled(t, model).Graph, detect.Options{Seed: 3}
		want := testdata.SameAtAnyThreads(t, func() graph.Partition { return runCluster(t, g, opts).Partition })
		prepared, err := detect.Prepare(t.Context(), g, opts)
		if err != nil {
			t.Fatal(err)
		}
		detected, err := prepared.Detect(t.Context(), opts)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 { // the first call must leave detected as it is
			refined, err := prepared.Refine(t.Context(), detected, opts)
			if err != nil || !slices.Equal(refined.Partition.Labels, want.Labels) {
				t.Fatalf("%T: another partition, or %v", model, err)
			}
		}
	}
}

func TestNoSingleMoveImprovesAMovedPartition(t *testing.T) {
	made := shuffled(t, generate.NewmanGirvan{Mixing: 0.45})
	for _, resolution := range []float64{0.5, 1, 3} {
		p, err := search.MoveVertices(t.Context(), made.Graph, made.Truth, resolution)
		// A call looks again only at the neighbours of moved vertices, though all feel the volumes change.
		for range 5 {
			if err == nil {
				p, err = search.MoveVertices(t.Context(), made.Graph, p, resolution)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
		reached := made.Graph.Modularity(p, resolution)
		for v, own := range p.Labels {
			for c := range int32(p.K) {
				if p.Labels[v] = c; made.Graph.Modularity(p, resolution) > reached+1e-4 {
					t.Errorf("γ = %v: vertex %d would be better in cluster %d", resolution, v, c)
				}
			}
			p.Labels[v] = own
		}
	}
}

func TestClusterStopsWithItsContext(t *testing.T) {
	g := shuffled(t, generate.Grid{}).Graph
	for _, last := range []string{"embedding", "detecting", "refining"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := detect.Cluster(ctx, g, detect.Options{Progress: func(phase string, _ float64) {
			if phase == last {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("while %s: %v", last, err)
		}
	}
}
