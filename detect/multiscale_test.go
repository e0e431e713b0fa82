package detect_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/sketch"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

// addSocialNetwork adds a graph that grows by preferential attachment. Each new vertex joins
// one end of a random edge, and with the given probability the other end too; otherwise it
// joins an end of another edge.
func addSocialNetwork(s *sketch.Builder, rng *rand.Rand, n int, triangleProbability float64) {
	first := s.Clique(3)
	edges := [][2]int{{first, first + 1}, {first + 1, first + 2}, {first, first + 2}}
	for i := 3; i < n; i++ {
		v, ends := s.Clique(1), edges[rng.IntN(len(edges))]
		if rng.Float64() >= triangleProbability {
			ends = [2]int{ends[rng.IntN(2)], edges[rng.IntN(len(edges))][rng.IntN(2)]}
		}
		for _, u := range slices.Compact(ends[:]) {
			s.Join(u, v, 1)
			edges = append(edges, [2]int{u, v})
		}
	}
}

// addSmallWorld adds a ring in which each vertex has two neighbours on each side, and some random edges.
func addSmallWorld(s *sketch.Builder, rng *rand.Rand, n, shortcutCount int) {
	first := s.Chain(n, func(int) float64 { return 1 })
	for v := range n - 2 {
		s.Join(first+v, first+v+2, 1)
	}
	for range shortcutCount {
		s.Join(first+rng.IntN(n), first+rng.IntN(n), 1)
	}
}

// Small enough clusters of these graphs pass the residual test, but are one of many equally good partitions.
func TestNetworksWithoutGroupsAreMultiscale(t *testing.T) {
	skipIfShort(t)
	for name, add := range map[string]func(*sketch.Builder, *rand.Rand){
		"triangles":                   func(s *sketch.Builder, rng *rand.Rand) { addSocialNetwork(s, rng, 2000, 1) },
		"some triangles":              func(s *sketch.Builder, rng *rand.Rand) { addSocialNetwork(s, rng, 2000, 0.9) },
		"small, with fewer triangles": func(s *sketch.Builder, rng *rand.Rand) { addSocialNetwork(s, rng, 600, 0.75) },
		"small world":                 func(s *sketch.Builder, rng *rand.Rand) { addSmallWorld(s, rng, 2000, 200) },
	} {
		for seed := range uint64(4) {
			g := drawn(t, func(s *sketch.Builder) { add(s, rand.New(rand.NewPCG(seed, 0))) })
			if r := runCluster(t, g, detect.Options{Seed: seed}); r.Structure != detect.Multiscale {
				t.Errorf("%s, seed %d: modularity %.3f (%s)", name, seed, r.Modularity, r.KReason)
			}
		}
	}
}

// A fit would take several times as long as the rest of the run.
func TestNoBlockModelIsFittedToAMesh(t *testing.T) {
	r := runCluster(t, shuffled(t, generate.Grid{Shape: []int{200, 200}, Triangulated: true}).Graph, detect.Options{})
	if slices.ContainsFunc(r.Candidates, func(c detect.CandidateScores) bool { return strings.HasSuffix(c.Source, "block_model") }) {
		t.Errorf("the candidates are %+v", r.Candidates)
	}
}

// The cliques fill the first block of vectors, and the faint groups do not shorten the description.
func TestFaintGroupsAreFoundBehindSmallCliques(t *testing.T) {
	b := buildPlanted(t, testdata.GenerateBlockModel(1, []int{3000, 3000}, 6, 0.42, 0), nil)
	n := b.Graph.Vertices()
	g := drawn(t, func(s *sketch.Builder) {
		s.Copy(b.Graph)
		for i := range 40 {
			s.Join(i*n/40, s.Clique(10), 1)
		}
	})
	p := graph.NewPartition(runCluster(t, g, detect.Options{}).Partition.Labels[:n])
	if ari, limit := compare.Agree(p, b.Truth).ARI, computeRecoveryLimit(b); ari < limit-0.07 {
		t.Errorf("ARI %.3f with %d clusters, and the limit is %.3f", ari, p.K, limit)
	}
}
