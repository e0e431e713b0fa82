package generate_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

func Example() {
	made, err := generate.LFR{Vertices: 5000, Mixing: 0.2}.Generate(context.Background(), 1)
	if err != nil {
		panic(err)
	}
	inside, _ := made.Graph.ComputeModularityTerms(made.Truth)
	fmt.Printf("%d vertices, %.0f%% of the edges inside communities\n", made.Graph.Vertices(), 100*inside)
	// Output: 5000 vertices, 80% of the edges inside communities
}

var models = []generate.Model{
	generate.DCSBM{Vertices: 20_000, Mixing: 0.3, Pareto: 2},
	generate.DenseDCSBM{Vertices: 300, Between: 0.1, Pareto: 2},
	generate.NewmanGirvan{Mixing: 0.3},
	generate.LFR{Mixing: 0.3},
	generate.Grid{Triangulated: true},
}

func mustGenerate(t *testing.T, model generate.Model, seed uint64) *generate.Benchmark {
	t.Helper()
	made, err := model.Generate(t.Context(), seed)
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func meanDegree(b *generate.Benchmark) float64 { return stat.Mean(b.Graph.Degrees(), nil) }

func mixing(b *generate.Benchmark) float64 {
	inside, _ := b.Graph.ComputeModularityTerms(b.Truth)
	return 1 - inside
}

func TestOnlyTheSeedDecides(t *testing.T) {
	for _, model := range models {
		first := testdata.SameAtAnyThreads(t, func() *generate.Benchmark { return mustGenerate(t, model, 1).Shuffled(1) })
		if reflect.DeepEqual(first, mustGenerate(t, model, 2).Shuffled(1)) {
			t.Errorf("%T ignores the seed", model)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, model := range models {
		if _, err := model.Generate(ctx, 1); !errors.Is(err, context.Canceled) {
			t.Errorf("%T: %v", model, err)
		}
	}
}

func TestDCSBM(t *testing.T) {
	made := mustGenerate(t, generate.DCSBM{Vertices: 30_000, Blocks: 10, Degree: 12, Mixing: 0.4, SizeRatio: 2, Pareto: 2.5}, 1)
	sizes := made.Truth.Sizes()
	near(t, "the mean degree", meanDegree(made), 12, 0.1)
	near(t, "the size ratio", float64(slices.Max(sizes))/float64(slices.Min(sizes)), 2, 0.01)
	// An edge placed at random falls inside a block by chance.
	_, chance := made.Graph.ComputeModularityTerms(made.Truth)
	near(t, "the mixing", mixing(made), 0.4*(1-chance), 0.005)
	// The least propensity is 0.6, so (0.6·12/72)^2.5 of the vertices expect over 72 edges.
	hubs := len(slices.DeleteFunc(slices.Clone(made.Graph.Degrees()), func(d float64) bool { return d <= 72 }))
	near(t, "the number of hubs", float64(hubs), 30_000*math.Pow(0.1, 2.5), 30)

	even := mustGenerate(t, generate.DCSBM{Vertices: 30_000, Degree: 10}, 1)
	near(t, "the variance of Poisson degrees", stat.Variance(even.Graph.Degrees(), nil), 10, 0.3)
	near(t, "the mixing", mixing(even), 0, 0)
}

func TestDenseDCSBM(t *testing.T) {
	for _, pareto := range []float64{0, 5} {
		made := mustGenerate(t, generate.DenseDCSBM{Vertices: 800, InsideMin: 0.3, InsideMax: 0.3, Between: 0.05, Pareto: pareto}, 1)
		near(t, "the degree inside", meanDegree(made)*(1-mixing(made)), 0.3*199, 1)
		near(t, "the degree between", meanDegree(made)*mixing(made), 0.05*600, 1)
	}
	complete := mustGenerate(t, generate.DenseDCSBM{Vertices: 50, InsideMin: 1, InsideMax: 1, Between: 1}, 1)
	near(t, "a complete graph's degree", meanDegree(complete), 49, 0)
}

func TestNewmanGirvan(t *testing.T) {
	var degrees, mixings []float64
	for seed := range uint64(30) {
		made := mustGenerate(t, generate.NewmanGirvan{Mixing: 0.4}, seed)
		degrees, mixings = append(degrees, meanDegree(made)), append(mixings, mixing(made))
		if sizes := made.Truth.Sizes(); !slices.Equal(sizes, []int{32, 32, 32, 32}) {
			t.Fatalf("sizes %v", sizes)
		}
	}
	near(t, "the mean degree", stat.Mean(degrees, nil), 16, 0.3)
	near(t, "the mixing", stat.Mean(mixings, nil), 0.4, 0.01)
}

func TestLFR(t *testing.T) {
	made := mustGenerate(t, generate.LFR{Vertices: 20_000, Mixing: 0.3}, 1)
	g, labels, sizes := made.Graph, made.Truth.Labels, made.Truth.Sizes()
	near(t, "the mean degree", meanDegree(made), 20, 0.5)
	near(t, "the largest degree", slices.Max(g.Degrees()), 195, 5)
	// For the exponent 2 and this mean, degrees start at 5.4 and their median is 10.5.
	near(t, "the median degree", slices.Sorted(slices.Values(g.Degrees()))[10_000], 10.5, 0.5)
	if slices.Min(sizes) < 20 || slices.Max(sizes) > 1000 {
		t.Errorf("sizes from %d to %d", slices.Min(sizes), slices.Max(sizes))
	}
	astray := 0
	for v, degree := range g.Degrees() {
		neighbors, _ := g.Neighbors(v)
		outside := slices.DeleteFunc(slices.Clone(neighbors), func(u int32) bool { return labels[u] == labels[v] })
		if math.Abs(float64(len(outside))-0.3*degree) > 1 {
			astray++
		}
	}
	near(t, "the share of vertices off their own mixing", float64(astray)/20_000, 0, 0.01)
}

func TestGridEdges(t *testing.T) {
	for _, c := range []struct {
		grid  generate.Grid
		edges int
	}{
		{generate.Grid{Shape: []int{1}}, 0},
		{generate.Grid{Shape: []int{9}}, 8},
		{generate.Grid{Shape: []int{9}, Periodic: true}, 9},
		{generate.Grid{Shape: []int{2, 2}, Periodic: true}, 4},
		{generate.Grid{Shape: []int{5, 7}}, 4*7 + 5*6},
		{generate.Grid{Shape: []int{5, 7}, Triangulated: true}, 4*7 + 5*6 + 4*6},
		{generate.Grid{Shape: []int{5, 7}, Triangulated: true, Periodic: true}, 3 * 35},
		{generate.Grid{Shape: []int{3, 4, 5}, Periodic: true}, 3 * 60},
	} {
		if g := mustGenerate(t, c.grid, 1).Graph; g.Edges() != c.edges || g.Components().K != 1 {
			t.Errorf("%+v has %d edges in %d components, want %d in one", c.grid, g.Edges(), g.Components().K, c.edges)
		}
	}
}

func TestRenumberingKeepsTheTruth(t *testing.T) {
	made := mustGenerate(t, generate.DCSBM{Degree: 2, Mixing: 0.3}, 1)
	other := made.Shuffled(1).WithoutIsolated()
	if slices.Contains(other.Graph.Degrees(), 0) || other.Graph.Vertices() == 1000 || slices.IsSorted(other.Truth.Labels) {
		t.Error("the vertices were not shuffled, or isolated ones remain")
	}
	near(t, "the modularity", other.Graph.Modularity(other.Truth, 1), made.Graph.Modularity(made.Truth, 1), 1e-12)
}

func TestBadParameters(t *testing.T) {
	for message, model := range map[string]generate.Model{
		"mixing":            generate.DCSBM{Mixing: math.NaN()},
		"number of blocks":  generate.DCSBM{Vertices: 100, Blocks: 101},
		"above the limit":   generate.DenseDCSBM{Vertices: 1e6},
		"inside a group":    generate.NewmanGirvan{Degree: 40},
		"cannot be divided": generate.LFR{MinSize: 400, MaxSize: 450},
		"at least":          generate.LFR{Degree: 2, MaxDegree: 100},
		"a side":            generate.Grid{Shape: []int{3, 0}},
		"two dimensions":    generate.Grid{Shape: []int{3}, Triangulated: true},
	} {
		if _, err := model.Generate(t.Context(), 1); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%+v: got %v, want %q", model, err, message)
		}
	}
}

func TestAnyParametersGiveASimpleGraphOrAnError(t *testing.T) {
	testdata.Check(t, 2000, func(t *rapid.T) {
		whole := func(most int) int { return rapid.IntRange(0, most).Draw(t, "whole") }
		fraction := func(most int) float64 { return float64(whole(10*most)) / 10 }
		n := 1 + whole(80)
		model := rapid.SampledFrom([]generate.Model{
			generate.DCSBM{Vertices: n, Blocks: whole(n), Degree: fraction(n), Mixing: fraction(1), SizeRatio: fraction(n), Pareto: fraction(3)},
			generate.DenseDCSBM{Vertices: n, Blocks: whole(n), InsideMax: fraction(1), Between: fraction(1), Pareto: fraction(3)},
			generate.LFR{Vertices: n, Degree: 1 + fraction(n/2), MinSize: whole(n), MaxSize: whole(n), Mixing: fraction(1), DegreeExponent: fraction(3)},
		}).Draw(t, "model")
		made, err := model.Generate(context.Background(), 1)
		if err != nil {
			return
		}
		if made.Graph.Vertices() != n || len(made.Truth.Labels) != n || slices.Contains(made.Truth.Sizes(), 0) ||
			made.Graph.Volume() != float64(2*made.Graph.Edges()) {
			t.Fatalf("%d vertices, volume %v, sizes %v", made.Graph.Vertices(), made.Graph.Volume(), made.Truth.Sizes())
		}
	})
}
