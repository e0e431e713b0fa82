package detect_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

var (
	publishedCannyOptions = detect.Options{Embedding: embed.Eigen, Scaling: detect.Stochastic, Detector: detect.Canny, NoRefine: true}
	bootstrapCannyOptions = detect.Options{Detector: detect.Canny, NoRefine: true}
)

func runCluster(t *testing.T, g *graph.Graph, opts detect.Options) *detect.Result {
	t.Helper()
	result, err := detect.Cluster(t.Context(), g, opts)
	if err != nil {
		t.Fatalf("%+v: %v", opts, err)
	}
	return result
}

// eachMethod calls test with every embedding, scaling and detector.
func eachMethod(t *testing.T, test func(t *testing.T, opts detect.Options)) {
	for _, embedding := range embed.Methods() {
		for _, scaling := range detect.Scalings() {
			for _, detector := range detect.Detectors() {
				t.Run(fmt.Sprintf("%v,%v,%v", embedding, scaling, detector), func(t *testing.T) {
					test(t, detect.Options{Embedding: embedding, Scaling: scaling, Detector: detector})
				})
			}
		}
	}
}

func matrixOf(t *testing.T, rows, cols int, entries sparse.Triplets) *sparse.Matrix {
	t.Helper()
	a, err := sparse.FromTriplets(rows, cols, entries)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func networkAt(t *testing.T, path string, directed bool) *graph.Graph {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	network, err := graphio.ReadGraph(t.Context(), file, graphio.Options{Name: path, Directed: directed})
	if err == nil && directed {
		network.Graph, err = graph.FromArcs(network.Arcs)
	}
	if err != nil {
		t.Fatal(err)
	}
	return network.Graph
}

func TestEveryMethodOnSmallCases(t *testing.T) {
	for _, c := range []struct {
		name       string
		k          int
		modularity float64
	}{
		{"00_base.edges", 2, 19.0 / 42},
		{"19_star_no_support.edges", 1, 0},
		{"20_path4_no_total_support.edges", 2, 1.0 / 6},
		{"23_directed.edges", 2, 0.28125},
	} {
		g := networkAt(t, testdata.Case(c.name), c.name == "23_directed.edges")
		eachMethod(t, func(t *testing.T, opts detect.Options) {
			if opts.Embedding == embed.Paper && opts.Detector == detect.KMeans {
				opts.K = c.k // the published rule for K is often wrong
			}
			if r := runCluster(t, g, opts); r.Partition.K != c.k || math.Abs(r.Modularity-c.modularity) > 1e-12 {
				t.Errorf("%s: %v with modularity %g", c.name, r.Partition, r.Modularity)
			}
		})
	}
}

// generateAsymmetricGroups returns the graph of Figure 8.8 of Duff et al.: two groups
// with more arcs from the first to the second than inside either.
func generateAsymmetricGroups(t *testing.T, seed uint64) (*graph.Graph, graph.Partition) {
	const size = 100
	r, truth := rand.New(rand.NewPCG(seed, 0)), graph.Partition{Labels: make([]int32, 2*size), K: 2}
	var entries sparse.Triplets
	for v := range 2 * size {
		truth.Labels[v] = int32(v % 2)
		for u := range 2 * size {
			if u != v && r.Float64() < [2][2]float64{{0.3, 0.6}, {0.01, 0.3}}[v%2][u%2] {
				entries.Add(v, u, 1)
			}
		}
	}
	return directedGraph(t, 2*size, entries), truth
}

func directedGraph(t *testing.T, n int, entries sparse.Triplets) *graph.Graph {
	g, err := graph.FromArcs(matrixOf(t, n, n, entries))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestDirectionsRevealAsymmetricGroups(t *testing.T) {
	skipIfShort(t)
	g, truth := generateAsymmetricGroups(t, 1)
	if nmi := compare.Agree(runCluster(t, g.WithNetOutDegrees(nil), detect.Options{}).Partition, truth).NMI; nmi > 0.2 {
		t.Fatalf("the groups show even without directions: NMI %.2f", nmi)
	}
	eachMethod(t, func(t *testing.T, opts detect.Options) {
		if nmi := compare.Agree(runCluster(t, g, opts).Partition, truth).NMI; nmi < 0.95 {
			t.Errorf("NMI %.2f", nmi)
		}
	})
	for _, opts := range []detect.Options{publishedCannyOptions, bootstrapCannyOptions, {K: 2, Detector: detect.KMeans, NoRefine: true}} {
		if nmi := compare.Agree(runCluster(t, g, opts).Partition, truth).NMI; nmi < 0.95 {
			t.Errorf("%+v: NMI %.2f", opts, nmi)
		}
	}
}

// Three groups, each with a strong core, sources that point into it and sinks that
// it points to. Some arcs stray.
func TestVerticesOutsideTheStrongComponentsArePlaced(t *testing.T) {
	const groups, core, size = 3, 20, 40
	r, truth := rand.New(rand.NewPCG(2, 0)), graph.Partition{Labels: make([]int32, groups*size), K: groups}
	var entries sparse.Triplets
	for v := range groups * size {
		first := v / size * size
		truth.Labels[v] = int32(v / size)
		for range 6 {
			if u := first + r.IntN(core); v-first >= core && v%2 == 0 {
				entries.Add(u, v, 1)
			} else {
				entries.Add(v, u, 1)
			}
		}
		if v-first < core/2 {
			entries.Add(v, r.IntN(groups)*size+r.IntN(core), 1)
		}
	}
	g := directedGraph(t, groups*size, entries)
	eachMethod(t, func(t *testing.T, opts detect.Options) {
		if nmi := compare.Agree(runCluster(t, g, opts).Partition, truth).NMI; nmi < 0.99 {
			t.Errorf("NMI %.2f", nmi)
		}
	})
}

func TestEveryMethodMakesExactlyK(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	eachMethod(t, func(t *testing.T, opts detect.Options) {
		for trial := range 12 {
			n := 1 + r.IntN(30)
			var entries sparse.Triplets
			for range r.IntN(3 * n) {
				entries.Add(r.IntN(n), r.IntN(n), math.Exp(2*r.NormFloat64()))
			}
			g := directedGraph(t, n, entries)
			if trial%2 == 0 {
				g = g.WithNetOutDegrees(nil)
			}
			opts.K, opts.NoRefine = 1+r.IntN(n), trial%4 < 2
			p := runCluster(t, g, opts).Partition
			if len(p.Labels) != n || p.K != opts.K || slices.Contains(p.Sizes(), 0) {
				t.Fatalf("K = %d gave the sizes %v on %+v", opts.K, p.Sizes(), entries)
			}
		}
	})
}

// The floors lie a little under what Leiden reaches on directed modularity.
func TestPublicDirectedGraphs(t *testing.T) {
	for name, minModularity := range map[string]float64{"polblogs.gml.gz": 0.43, "wiki-Vote.txt.gz": 0.425, "email-Eu-core.txt": 0.435} {
		g := networkAt(t, testdata.Public(t, "graphs/"+name), true)
		for _, scaling := range detect.Scalings() {
			r := runCluster(t, g, detect.Options{Scaling: scaling})
			if len(r.Partition.Labels) != g.Vertices() || r.Modularity < minModularity {
				t.Errorf("%s, scaling %v: directed modularity %.4f", name, scaling, r.Modularity)
			}
		}
	}
}
