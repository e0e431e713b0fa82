package detect_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/sketch"
)

func drawn(t *testing.T, draw func(*sketch.Builder)) *graph.Graph {
	t.Helper()
	var s sketch.Builder
	draw(&s)
	g, err := s.Graph()
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func generateInOrder(t *testing.T, model generate.Model) *graph.Graph {
	t.Helper()
	benchmark, err := model.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return benchmark.Graph
}

func TestClutterDoesNotHidePlantedGroups(t *testing.T) {
	skipIfShort(t)
	made := shuffled(t, generate.DCSBM{Vertices: 8000, Blocks: 4, Degree: 10, Mixing: 0.5})
	n := made.Graph.Vertices()
	plain := compare.VI(runCluster(t, made.Graph, detect.Options{}).Partition, made.Truth)
	if plain > 1 {
		t.Fatalf("VI %.3f without clutter", plain)
	}
	for name, c := range map[string]struct {
		count int
		add   func(s *sketch.Builder, u, v int)
	}{
		"separate cliques":      {20, func(s *sketch.Builder, _, _ int) { s.Clique(8) }},
		"attached cliques":      {20, func(s *sketch.Builder, u, _ int) { s.Join(u, s.Clique(8), 1) }},
		"many attached cliques": {100, func(s *sketch.Builder, u, _ int) { s.Join(u, s.Clique(8), 1) }},
		"heavy edges":           {20, func(s *sketch.Builder, u, v int) { s.Join(u, v, 100) }},
		"heavy loops":           {40, func(s *sketch.Builder, u, _ int) { s.Join(u, u, 100) }},
		"separate edges":        {10_000, func(s *sketch.Builder, _, _ int) { s.Clique(2) }},
		"separate triangles":    {30_000, func(s *sketch.Builder, _, _ int) { s.Clique(3) }},
	} {
		t.Run(name, func(t *testing.T) {
			g := drawn(t, func(s *sketch.Builder) {
				s.Copy(made.Graph)
				rng := rand.New(rand.NewPCG(1, 0))
				for range c.count {
					c.add(s, rng.IntN(n), rng.IntN(n))
				}
			})
			p := runCluster(t, g, detect.Options{}).Partition
			if broken := g.DisconnectedClusters(p); broken > 0 {
				t.Errorf("%d clusters are disconnected", broken)
			}
			if got := compare.VI(graph.NewPartition(p.Labels[:n]), made.Truth); got > plain+0.2 {
				t.Errorf("VI %.3f, and %.3f without the clutter", got, plain)
			}
		})
	}
}

func TestManySmallComponentsDoNotLumpPlainGroups(t *testing.T) {
	made := shuffled(t, generate.DCSBM{Vertices: 20_000, Blocks: 20, Degree: 20, Mixing: 0.3, Pareto: 2.5})
	g := drawn(t, func(s *sketch.Builder) {
		s.Copy(made.Graph)
		for range 100_000 {
			s.Clique(3)
		}
	})
	p := graph.NewPartition(runCluster(t, g, detect.Options{}).Partition.Labels[:made.Graph.Vertices()])
	if vi := compare.VI(p, made.Truth); p.K != 20 || vi > 0.05 {
		t.Errorf("%d groups, VI %.3f", p.K, vi)
	}
}

// The vertices are in order, since shuffling hides snowballs and domino effects.
func TestChainsAndEvenMeshesShowNoFalseStructure(t *testing.T) {
	skipIfShort(t)
	// A path or cycle of m even edges is best cut into √m equal arcs.
	arcs := func(m float64) float64 { return 1 - 2/math.Sqrt(m) }
	for name, c := range map[string]struct {
		g    *graph.Graph
		want float64 // worked out, or else igraph's Leiden
	}{
		"cycle": {generateInOrder(t, generate.Grid{Shape: []int{20_000}, Periodic: true}), arcs(20_000)},
		"rising path": {drawn(t, func(s *sketch.Builder) { s.Chain(20_000, func(i int) float64 { return float64(i) }) }),
			arcs(20_000)},
		"torus": {generateInOrder(t, generate.Grid{Shape: []int{200, 200}, Periodic: true}), 0.9398},
		"cube":  {generateInOrder(t, generate.Grid{Shape: []int{40, 40, 40}}), 0.8923},
		"legs on a hub": {drawn(t, func(s *sketch.Builder) {
			s.Hub(500, func() int { return s.Chain(100, func(int) float64 { return 1 }) })
		}), 0.9880},
		"cliques on a hub": {drawn(t, func(s *sketch.Builder) { s.Hub(1000, func() int { return s.Clique(8) }) }), 0.9643},
		"star":             {drawn(t, func(s *sketch.Builder) { s.Hub(20_000, func() int { return s.Clique(1) }) }), 0},
	} {
		t.Run(name, func(t *testing.T) {
			if r := runCluster(t, c.g, detect.Options{}); r.Modularity < c.want-0.003 || r.Detector != detect.Multilevel {
				t.Errorf("modularity %.4f with %d clusters (%s), want %.4f", r.Modularity, r.Partition.K, r.KReason, c.want)
			}
		})
	}
}

func TestAGapDoesNotHideTheClustersOfNetworksSideBySide(t *testing.T) {
	for _, n := range []int{300, 3000} {
		g := drawn(t, func(s *sketch.Builder) {
			rng := rand.New(rand.NewPCG(1, 0))
			addSocialNetwork(s, rng, n, 1)
			addSocialNetwork(s, rng, n, 1)
		})
		louvain, err := detect.Louvain(t.Context(), g, 1, 0)
		if err != nil {
			t.Fatal(err)
		}
		if r, want := runCluster(t, g, detect.Options{}), g.Modularity(louvain, 1); r.Modularity < want-0.01 {
			t.Errorf("n = %d: modularity %.4f (%s), and Louvain %.4f", n, r.Modularity, r.KReason, want)
		}
	}
}

func TestSeparateShapesStayWholeUnlessTheyHaveClusters(t *testing.T) {
	for _, groups := range []int{1, 12} {
		g := drawn(t, func(s *sketch.Builder) {
			for range 2 { // a chain of grids, each joined to the next by one edge
				const side = 8
				first := s.Clique(1)
				for range groups*side*side - 1 {
					s.Clique(1)
				}
				for v := range groups * side * side {
					if v%side > 0 {
						s.Join(first+v-1, first+v, 1)
					}
					if v%(side*side) >= side {
						s.Join(first+v-side, first+v, 1)
					} else if v%side == 0 && v > 0 {
						s.Join(first+v-1, first+v, 1)
					}
				}
			}
		})
		if r := runCluster(t, g, detect.Options{}); r.Partition.K != 2*groups {
			t.Errorf("%d clusters (%s), want %d", r.Partition.K, r.KReason, 2*groups)
		}
	}
}

func TestASmallMeshDoesNotHideTheGroupsBesideIt(t *testing.T) {
	g := drawn(t, func(s *sketch.Builder) {
		const cliques, size = 400, 8
		for c := range cliques {
			s.Clique(size)
			s.Join(c*size, max(0, c-1)*size+1, 1)
		}
		s.Copy(shuffled(t, generate.Grid{Shape: []int{32, 32}}).Graph)
	})
	if r := runCluster(t, g, detect.Options{}); r.Modularity < 0.9 {
		t.Errorf("modularity %.4f with %d clusters: %s", r.Modularity, r.Partition.K, r.KReason)
	}
}

func TestAGivenResolutionCountsAlsoAfterAClearGap(t *testing.T) {
	g := shuffled(t, generate.DCSBM{Vertices: 2000, Blocks: 4, Degree: 20, Mixing: 0.2}).Graph
	k := func(resolution float64) int {
		return runCluster(t, g, detect.Options{Resolution: resolution}).Partition.K
	}
	if low, unit, high := k(0.01), k(1), k(20); low != 1 || unit != 4 || high < 40 {
		t.Errorf("%d, %d and %d clusters at the resolutions 0.01, 1 and 20", low, unit, high)
	}
}

// The scaled grid all but falls apart, so its eigenvalues are nearly zero.
func TestCannyOnEigenvectorsEndsWithWildWeights(t *testing.T) {
	g := drawn(t, func(s *sketch.Builder) {
		const side = 18
		rng := rand.New(rand.NewPCG(1, 0))
		for v := range side * side {
			if s.Clique(1); v%side > 0 {
				s.Join(v-1, v, math.Pow(10, 24*rng.Float64()))
			}
			if v >= side {
				s.Join(v-side, v, math.Pow(10, 24*rng.Float64()))
			}
		}
	})
	want := runCluster(t, g, detect.Options{}).Modularity
	got := runCluster(t, g, detect.Options{Embedding: embed.Eigen, Scaling: detect.Stochastic, Detector: detect.Canny}).Modularity
	if got < want-0.01 {
		t.Errorf("modularity %.4f, and %.4f by default", got, want)
	}
}
