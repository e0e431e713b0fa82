package detect_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

// randomGraphCase is a random graph with whatever real ones have: groups or none, a hub,
// loops, repeated edges, small components and isolated vertices.
type randomGraphCase struct {
	n     int
	edges sparse.Triplets
}

func drawGraphCase(t *rapid.T) randomGraphCase {
	// The sizes lie on both sides of that up to which a dense solver takes over.
	n := rapid.OneOf(rapid.IntRange(1, 12), rapid.IntRange(13, 60), rapid.IntRange(200, 400)).Draw(t, "n")
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "graph"), 0))
	group, mixing, hub := 1+rng.IntN(n), []float64{0, 0.05, 0.4}[rng.IntN(3)], rng.IntN(4) == 0
	weight := []func() float64{
		func() float64 { return 1 },
		func() float64 { return float64(1 + rng.IntN(9)) },
		func() float64 { return math.Exp(4 * rng.NormFloat64()) },
	}[rng.IntN(3)]
	u := randomGraphCase{n: n}
	for range rng.IntN([]int{1, 3, 8}[rng.IntN(3)]*n + 1) {
		from := rng.IntN(n)
		to := min(n-1, from/group*group+rng.IntN(group))
		if rng.Float64() < mixing {
			if to = rng.IntN(n); hub {
				to = 0
			}
		}
		u.edges.Add(from, to, weight())
	}
	return u
}

func (u randomGraphCase) times(t *rapid.T, factor float64) *graph.Graph {
	edges := u.edges
	edges.Values = slices.Clone(edges.Values)
	for at := range edges.Values {
		edges.Values[at] *= factor
	}
	g, err := graph.FromEdges(u.n, edges)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func drawOptions(t *rapid.T) detect.Options {
	opts := detect.Options{Seed: rapid.Uint64().Draw(t, "seed")}
	if rapid.Bool().Draw(t, "other method") {
		opts.Embedding = rapid.SampledFrom(embed.Methods()).Draw(t, "embedding")
		opts.Scaling = rapid.SampledFrom(detect.Scalings()).Draw(t, "scaling")
		opts.Detector = rapid.SampledFrom(detect.Detectors()).Draw(t, "detector")
		opts.NoRefine = rapid.Bool().Draw(t, "no refinement")
		opts.Resolution = rapid.SampledFrom([]float64{0, 0, 0.3, 4}).Draw(t, "resolution")
	}
	if opts.Embedding == embed.Paper {
		opts.Stages = 3 // its time grows with the square of the stages
	}
	return opts
}

// clusterValidly also checks that every vertex has one label, and that the
// labels are all in use, the largest cluster's first.
func clusterValidly(t *rapid.T, g *graph.Graph, opts detect.Options) graph.Partition {
	result, err := detect.Cluster(context.Background(), g, opts)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range result.Candidates { // JSON cannot hold NaN or infinity
		if sum := c.Modularity + c.Gain + c.NormalizedCut; math.IsNaN(sum - sum) {
			t.Fatalf("the candidate %+v has an undefined score", c)
		}
	}
	p := result.Partition
	if len(p.Labels) != g.Vertices() || slices.Min(p.Labels) != 0 || int(slices.Max(p.Labels)) != p.K-1 {
		t.Fatalf("%v is no partition of %d vertices", p, g.Vertices())
	}
	if sizes := p.Sizes(); !slices.IsSortedFunc(sizes, func(a, b int) int { return b - a }) {
		t.Fatalf("the sizes are %v", sizes)
	}
	return p
}

func TestEveryClusterIsConnectedWithKUnknown(t *testing.T) {
	skipIfShort(t)
	testdata.Check(t, 100, func(t *rapid.T) {
		g, opts := drawGraphCase(t).times(t, 1), drawOptions(t)
		p := clusterValidly(t, g, opts)
		if broken := g.DisconnectedClusters(p); broken > 0 && !opts.NoRefine {
			t.Fatalf("%d of %d clusters are disconnected", broken, p.K)
		}
	})
}

func TestAnyKIsMetExactly(t *testing.T) {
	testdata.Check(t, 100, func(t *rapid.T) {
		g, opts := drawGraphCase(t).times(t, 1), drawOptions(t)
		opts.K, opts.Consume = rapid.IntRange(1, g.Vertices()).Draw(t, "K"), rapid.Bool().Draw(t, "Consume")
		if p := clusterValidly(t, g, opts); p.K != opts.K {
			t.Fatalf("%d clusters, expected %d", p.K, opts.K)
		}
	})
}

func TestTheUnitOfTheWeightsChangesNothing(t *testing.T) {
	skipIfShort(t)
	testdata.Check(t, 60, func(t *rapid.T) {
		u, opts := drawGraphCase(t), drawOptions(t)
		if rapid.Bool().Draw(t, "K given") {
			opts.K = rapid.IntRange(1, min(u.n, 20)).Draw(t, "K")
		}
		factor := rapid.SampledFrom([]float64{1e-200, 1e-9, 0.1, 3, 1e12, 1e200}).Draw(t, "factor")
		before, after := clusterValidly(t, u.times(t, 1), opts), clusterValidly(t, u.times(t, factor), opts)
		if !slices.Equal(before.Labels, after.Labels) {
			t.Fatalf("the %d clusters became %d others", before.K, after.K)
		}
	})
}
