package detect_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

// buildPlanted returns the shuffled graph without its small components. A nil getWeight gives unit weights.
func buildPlanted(t *testing.T, planted testdata.Planted, getWeight func() float64) *generate.Benchmark {
	t.Helper()
	var edges sparse.Triplets
	for _, edge := range planted.Edges {
		weight := 1.0
		if getWeight != nil {
			weight = getWeight()
		}
		edges.Add(int(edge[0]), int(edge[1]), weight)
	}
	g, err := graph.FromEdges(len(planted.Labels), edges)
	if err != nil {
		t.Fatal(err)
	}
	components := g.Components()
	sizes := components.Sizes()
	vertices := slices.DeleteFunc(graph.Singletons(g.Vertices()).Labels, func(v int32) bool { return sizes[components.Labels[v]] < 20 })
	truth := graph.NewPartition(graph.Partition{Labels: vertices}.ComposeWith(graph.Partition{Labels: planted.Labels}).Labels)
	return (&generate.Benchmark{Graph: g.Subgraph(vertices), Truth: truth}).Shuffled(1)
}

// computeRecoveryLimit is the reference: dense belief propagation with stored messages, started
// from the truth and with its rates. It returns the ARI of the result.
func computeRecoveryLimit(b *generate.Benchmark) float64 {
	g, k := b.Graph, b.Truth.K
	stats, total := g.ComputeClusterStats(b.Truth), g.Volume()
	betweenRate := max((total-2*floats.Sum(stats.InternalWeight))/(total-floats.Dot(stats.Volume, stats.Volume)/total), 1e-6)
	volumes, beliefs, messages := slices.Clone(stats.Volume), make([][]float64, g.Vertices()), map[[2]int32][]float64{}
	couplings := make([]float64, k)
	for c, volume := range stats.Volume {
		couplings[c] = 2*stats.InternalWeight[c]*total/(volume*volume)/betweenRate - 1
	}
	for v, c := range b.Truth.Labels {
		beliefs[v] = make([]float64, k)
		beliefs[v][c] = 1
		neighbors, _ := g.Neighbors(v)
		for _, u := range neighbors {
			messages[[2]int32{int32(v), u}] = slices.Clone(beliefs[v])
		}
	}
	labels := make([]int32, g.Vertices())
	for range 6 {
		for v, degree := range g.Degrees() {
			neighbors, _ := g.Neighbors(v)
			belief := make([]float64, k)
			for c := range belief {
				belief[c] = math.Log(float64(stats.Size[c])) - degree*betweenRate*couplings[c]*volumes[c]/total
			}
			for _, u := range neighbors {
				for c, message := range messages[[2]int32{u, int32(v)}] {
					belief[c] += math.Log(1 + couplings[c]*message)
				}
			}
			logSum := floats.LogSumExp(belief)
			for c := range belief {
				belief[c] = math.Exp(belief[c] - logSum)
				volumes[c] += degree * (belief[c] - beliefs[v][c])
			}
			for _, u := range neighbors {
				outgoing := messages[[2]int32{int32(v), u}]
				for c, message := range messages[[2]int32{u, int32(v)}] {
					outgoing[c] = belief[c] / (1 + couplings[c]*message)
				}
				floats.Scale(1/floats.Sum(outgoing), outgoing)
			}
			beliefs[v], labels[v] = belief, int32(floats.MaxIdx(belief))
		}
	}
	return compare.Agree(graph.NewPartition(labels), b.Truth).ARI
}

func TestPlantedGroupsAreRecoveredUpToTheLimit(t *testing.T) {
	repeat := func(size, count int) []int { return slices.Repeat([]int{size}, count) }
	blockModel := func(sizes []int, degree, mixing, pareto float64) func(uint64) testdata.Planted {
		return func(seed uint64) testdata.Planted {
			return testdata.GenerateBlockModel(seed, sizes, degree, mixing, pareto)
		}
	}
	nested := func(parentCount, childCount, size int, degrees ...float64) func(uint64) testdata.Planted {
		return func(seed uint64) testdata.Planted {
			return testdata.GenerateNestedBlocks(seed, parentCount, childCount, size, [3]float64(degrees))
		}
	}
	for name, generateFamily := range map[string]func(uint64) testdata.Planted{
		"2 faint":         blockModel(repeat(2000, 2), 5, 0.38, 2.5),
		"8 noisy":         blockModel(repeat(500, 8), 14, 0.6, 2.5),
		"70 noisy":        blockModel(repeat(50, 70), 16, 0.6, 2.5),
		"hubs":            blockModel(repeat(500, 6), 10, 0.45, 1.3),
		"degree 3":        blockModel(repeat(800, 5), 3, 0.12, 2.5),
		"dense":           blockModel(repeat(100, 4), 80, 0.75, 2.5),
		"small":           blockModel(repeat(75, 2), 10, 0.25, 2.5),
		"900+100":         blockModel([]int{900, 100}, 14, 0.1, 0),
		"3000+50":         blockModel([]int{3000, 50}, 14, 0.02, 0),
		"2000+20x40":      blockModel(append(repeat(40, 20), 2000), 14, 0.2, 2.5),
		"3 components":    blockModel([]int{1000, 100, 100}, 14, 0, 0),
		"nested 3x20":     nested(3, 20, 40, 14, 1, 0.02),
		"nested 4x4":      nested(4, 4, 50, 13, 7.5, 2.4),
		"nested separate": nested(4, 5, 60, 10, 6, 0),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(2) {
				b := buildPlanted(t, generateFamily(seed), nil)
				limit := computeRecoveryLimit(b)
				for _, k := range []int{0, b.Truth.K} {
					r := runCluster(t, b.Graph, detect.Options{K: k, Seed: seed})
					if ari := compare.Agree(r.Partition, b.Truth).ARI; ari < limit-0.05 || r.Structure != detect.BlockModel {
						t.Errorf("seed %d, K = %d: ARI %.3f with %d clusters (%v), and the limit is %.3f", seed, k, ari, r.Partition.K, r.Structure, limit)
					}
				}
			}
		})
	}
}

func TestARandomGraphIsOneCluster(t *testing.T) {
	for _, c := range []struct {
		vertexCount    int
		degree, pareto float64
	}{{100, 8, 0}, {2000, 3, 0}, {5000, 10, 2.5}, {1000, 6, 1.3}, {300, 100, 0}} {
		for seed := range uint64(5) {
			g := buildPlanted(t, testdata.GenerateBlockModel(seed, []int{c.vertexCount}, c.degree, 1, c.pareto), nil).Graph
			if r := runCluster(t, g, detect.Options{Seed: seed}); r.Partition.K != 1 || r.Structure != detect.Random {
				t.Errorf("%+v, seed %d: %d clusters (%v)", c, seed, r.Partition.K, r.Structure)
			}
		}
	}
}

func TestHeavyTailedWeightsDoNotHideGroups(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for name, getWeight := range map[string]func() float64{
		"lognormal": func() float64 { return math.Exp(rng.NormFloat64()) },
		"Pareto":    func() float64 { return math.Pow(1-rng.Float64(), -1/1.2) },
	} {
		b := buildPlanted(t, testdata.GenerateBlockModel(1, slices.Repeat([]int{400}, 6), 16, 0.3, 2.5), getWeight)
		if ari := compare.Agree(runCluster(t, b.Graph, detect.Options{}).Partition, b.Truth).ARI; ari < 0.85 {
			t.Errorf("%s: ARI %.3f", name, ari)
		}
	}
}

func TestNoisyWeightsDoNotMakeGroupsOfHeavyEdges(t *testing.T) {
	for seed := range uint64(3) {
		rng := rand.New(rand.NewPCG(seed, 0))
		b := buildPlanted(t, testdata.GenerateBlockModel(seed, slices.Repeat([]int{2000}, 4), 20, 0.5, 0), func() float64 { return math.Exp(1.5 * rng.NormFloat64()) })
		p := runCluster(t, b.Graph, detect.Options{Seed: seed}).Partition
		if ari := compare.Agree(p, b.Truth).ARI; p.K != 4 || ari < 0.9 {
			t.Errorf("seed %d: %d clusters with the ARI %.3f", seed, p.K, ari)
		}
	}
}

func TestGroupsAreFoundInTheWeightsOfACompleteGraph(t *testing.T) {
	for _, test := range []struct {
		vertexCount, k int
		ratio, spread  float64
	}{{300, 5, 1.1, 0.1}, {500, 50, 8, 0.3}, {300, 15, 3, 0.4}, {300, 1, 1, 0.5}, {40, 1, 1, 0.1}} {
		var edges sparse.Triplets
		rng, truth := rand.New(rand.NewPCG(1, 0)), graph.Partition{K: test.k}
		for v := range test.vertexCount {
			truth.Labels = append(truth.Labels, int32(v%test.k))
			for u := range v {
				weight := math.Exp(test.spread * rng.NormFloat64())
				if truth.Labels[u] == truth.Labels[v] {
					weight *= test.ratio
				}
				edges.Add(u, v, weight)
			}
		}
		g, err := graph.FromEdges(test.vertexCount, edges)
		if err != nil {
			t.Fatal(err)
		}
		if p := runCluster(t, g, detect.Options{}).Partition; compare.Agree(p, truth).ARI < 0.9 {
			t.Errorf("%+v: %d clusters with the ARI %.3f", test, p.K, compare.Agree(p, truth).ARI)
		}
	}
}

func TestKBelowAndAboveTheNumberOfGroups(t *testing.T) {
	b := buildPlanted(t, testdata.GenerateBlockModel(1, []int{2000, 100, 100, 100, 100}, 16, 0.05, 0), nil)
	for _, k := range []int{3, 4, 6} {
		if ari := compare.Agree(runCluster(t, b.Graph, detect.Options{K: k}).Partition, b.Truth).ARI; ari < 0.95 {
			t.Errorf("K = %d: ARI %.3f, so the large group was split", k, ari)
		}
	}
	// Far beyond the number of groups, users expect clusters of use and not splinters.
	if sizes := runCluster(t, b.Graph, detect.Options{K: 16}).Partition.Sizes(); sizes[0] > 500 {
		t.Errorf("K = 16: the sizes are %v", sizes)
	}
}

func TestTheSelectionIsTheSameAtAnyThreads(t *testing.T) {
	for _, g := range []*graph.Graph{
		buildPlanted(t, testdata.GenerateBlockModel(1, slices.Repeat([]int{500}, 24), 14, 0.58, 2.5), nil).Graph,
		buildNeighborGraph(t, generateBlobs(1, 7, 6000, 3000, 1000)).Graph,
	} {
		for _, k := range []int{0, 7} {
			testdata.SameAtAnyThreads(t, func() []any {
				r := runCluster(t, g, detect.Options{K: k})
				return []any{r.Partition, r.Candidates}
			})
		}
	}
}

// These graphs are large and dense enough for their aggregates to be fitted without the weak edges.
func TestManyDenseGroupsAreFoundExactly(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, model := range []generate.Model{
		generate.LFR{Vertices: 12_000, Degree: 40, MinSize: 60, MaxSize: 300, Mixing: 0.3},
		generate.DCSBM{Vertices: 12_000, Blocks: 150, Degree: 40, Mixing: 0.3},
	} {
		benchmark := shuffled(t, model)
		result := runCluster(t, benchmark.Graph, detect.Options{})
		if result.Structure != detect.BlockModel || !slices.Equal(result.Partition.Labels, benchmark.Truth.LargestFirst().Labels) {
			t.Errorf("%+v: %d clusters for %d groups: %s", model, result.Partition.K, benchmark.Truth.K, result.KReason)
		}
	}
}
