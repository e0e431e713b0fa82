package detect_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

// drawBoundedGraph returns a random graph, a star, a clique or a graph without edges.
func drawBoundedGraph(t *rapid.T) *graph.Graph {
	n, edges := rapid.OneOf(rapid.IntRange(1, 40), rapid.IntRange(500, 900)).Draw(t, "vertex count"), sparse.Triplets{}
	switch rapid.SampledFrom([]string{"random", "random", "random", "star", "clique", "empty"}).Draw(t, "kind") {
	case "random":
		graphCase := drawGraphCase(t)
		n, edges = graphCase.n*rapid.IntRange(1, 3).Draw(t, "vertex factor"), graphCase.edges
	case "star":
		for v := 1; v < n; v++ {
			edges.Add(0, v, 1)
		}
	case "clique":
		n = min(n, 70)
		for v := range n {
			for u := range v {
				edges.Add(u, v, 1)
			}
		}
	}
	g, err := graph.FromEdges(n, edges)
	if err == nil && rapid.Bool().Draw(t, "directed") {
		arcs, _ := sparse.FromTriplets(n, n, edges)
		g, err = graph.FromArcs(arcs)
	}
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestFeasibleSizeBoundsAreMetExactly(t *testing.T) {
	testdata.Check(t, 300, func(t *rapid.T) {
		g := drawBoundedGraph(t)
		n := g.Vertices()
		k := rapid.OneOf(rapid.IntRange(1, min(n, 12)), rapid.IntRange(1, n)).Draw(t, "K")
		slack := rapid.OneOf(rapid.Just(0), rapid.IntRange(0, n/k), rapid.Just(n))
		opts := detect.Options{Seed: rapid.Uint64().Draw(t, "seed"), Iterations: rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(t, "iterations"),
			MinSize: max(0, n/k-slack.Draw(t, "lower slack")), MaxSize: (n+k-1)/k + slack.Draw(t, "upper slack"),
			K: rapid.SampledFrom([]int{0, k}).Draw(t, "K option"), Resolution: rapid.SampledFrom([]float64{0, 0, 2}).Draw(t, "resolution")}
		if rapid.IntRange(0, 3).Draw(t, "initial labels") == 0 {
			for v := range n {
				opts.InitialLabels = append(opts.InitialLabels, int32(min(v-1, k-1)))
			}
		}
		p := clusterValidly(t, g, opts)
		sizes := p.Sizes()
		if slices.Min(sizes) < max(opts.MinSize, 1) || slices.Max(sizes) > opts.MaxSize || opts.K > 0 && p.K != opts.K {
			t.Fatalf("sizes = %v with K = %d, MinSize = %d, MaxSize = %d", sizes, opts.K, opts.MinSize, opts.MaxSize)
		}
		if count := g.DisconnectedClusters(p); count > 0 && opts.K == 0 && opts.MinSize <= 1 && opts.InitialLabels == nil {
			t.Fatalf("%d clusters are disconnected with only MaxSize = %d", count, opts.MaxSize)
		}
	})
}

func TestInfeasibleSizeBoundsAreRefused(t *testing.T) {
	g := buildCliqueChain(t, 5, 5)
	for expected, opts := range map[string]detect.Options{
		"Options.MinSize must be >= 0, got -1":               {MinSize: -1},
		"Options.MaxSize must be >= 0, got -2":               {MaxSize: -2},
		"minimum size 11 exceeds the graph's 10 vertices":    {MinSize: 11},
		"minimum size 4 exceeds the maximum size 3":          {MinSize: 4, MaxSize: 3},
		"K = 1 holds at most 7, and K = 2 at least 12":       {MinSize: 6, MaxSize: 7},
		"maximum size must be at least 4, or K at least 5":   {K: 3, MaxSize: 2},
		"minimum size must be at most 3, or K at most 2":     {K: 3, MinSize: 4},
		"fixed labels cannot be combined with a minimum or ": {MaxSize: 5, FixedLabels: make([]int32, 10)},
	} {
		if _, err := detect.Cluster(t.Context(), g, opts); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected %q", err, expected)
		}
	}
}

// buildCliqueChain returns cliques of the given sizes, each with one edge to the one before.
func buildCliqueChain(t *testing.T, sizes ...int) *graph.Graph {
	t.Helper()
	n, edges := 0, sparse.Triplets{}
	for _, size := range sizes {
		for v := n; v < n+size; v++ {
			for u := n; u < v; u++ {
				edges.Add(u, v, 1)
			}
		}
		if n > 0 {
			edges.Add(n-1, n, 1)
		}
		n += size
	}
	g, err := graph.FromEdges(n, edges)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func clusterWithBounds(t *testing.T, g *graph.Graph, opts detect.Options) *detect.Result {
	t.Helper()
	result, err := detect.Cluster(t.Context(), g, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func countCutEdges(g *graph.Graph, p graph.Partition) (count int) {
	g.Adjacency().DoNonZero(func(u, v int, _ float64) {
		if u < v && p.Labels[u] != p.Labels[v] {
			count++
		}
	})
	return count
}

func TestLooseSizeBoundsChangeOnlyWhatTheyMust(t *testing.T) {
	g := buildCliqueChain(t, 40, 30, 20, 8, 12)
	for name, testCase := range map[string]struct {
		opts          detect.Options
		expectedSizes []int // nil if several are as good
		expectedCut   int
	}{
		"bounds hold":          {detect.Options{MinSize: 8, MaxSize: 40}, []int{40, 30, 20, 12, 8}, 4},
		"bounds hold with K":   {detect.Options{K: 5, MinSize: 8, MaxSize: 40}, []int{40, 30, 20, 12, 8}, 4},
		"smallest is merged":   {detect.Options{MinSize: 10}, []int{40, 30, 20, 20}, 3},
		"largest is cut":       {detect.Options{MaxSize: 30}, []int{30, 30, 20, 12, 10, 8}, 4 + 30*10},
		"one vertex moves":     {detect.Options{K: 5, MinSize: 9}, []int{40, 30, 20, 11, 9}, 3 + 11},
		"split at the bridges": {detect.Options{Resolution: 1e-4, MaxSize: 75}, []int{70, 40}, 1},
		"three parts, not two": {detect.Options{Resolution: 1e-4, MaxSize: 55}, nil, 2},
	} {
		result := clusterWithBounds(t, g, testCase.opts)
		if sizes, cut := result.Partition.Sizes(), countCutEdges(g, result.Partition); testCase.expectedSizes != nil && !slices.Equal(sizes, testCase.expectedSizes) || cut != testCase.expectedCut {
			t.Errorf("%s: sizes = %v and cut = %d, expected %v and %d", name, sizes, cut, testCase.expectedSizes, testCase.expectedCut)
		}
		if expected := g.Modularity(result.Partition, cmp.Or(testCase.opts.Resolution, 1)); math.Abs(result.Modularity-expected) > 1e-12 {
			t.Errorf("%s: modularity = %v, expected %v", name, result.Modularity, expected)
		}
	}
}

func generateBoundedGrid(t *testing.T, shape ...int) *graph.Graph {
	t.Helper()
	benchmark, err := generate.Grid{Shape: shape}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return benchmark.Shuffled(1).Graph
}

// Sixteen squares cut 6·side edges of a square grid.
func TestBalancedPartsOfAGridHaveALowCut(t *testing.T) {
	const side, k, squaresCut = 120, 16, 6 * 120
	g := generateBoundedGrid(t, side, side)
	for _, maxSize := range []int{side * side / k, side * side / k * 103 / 100} {
		opts := detect.Options{K: k, MaxSize: maxSize}
		cut := countCutEdges(g, clusterWithBounds(t, g, opts).Partition)
		opts.Iterations = 4
		iteratedCut := countCutEdges(g, clusterWithBounds(t, g, opts).Partition)
		if cut > 1.3*squaresCut || iteratedCut >= cut {
			t.Errorf("MaxSize %d: cut = %d, and %d with iterations; squares cut %d", maxSize, cut, iteratedCut, squaresCut)
		}
	}
}

func TestBalancedPartsStayNearInitialLabels(t *testing.T) {
	g := generateBoundedGrid(t, 80, 80)
	initial := clusterWithBounds(t, g, detect.Options{K: 8, MaxSize: 824, Iterations: 2}).Partition.Labels
	for maxSize, maxMovedCount := range map[int]int{824: 0, 800: 400} {
		result := clusterWithBounds(t, g, detect.Options{K: 8, MaxSize: maxSize, InitialLabels: initial, Seed: 1})
		movedCount := 0
		for v, c := range result.Partition.Labels {
			if result.GivenLabels[c] != initial[v] {
				movedCount++
			}
		}
		if largest := result.Partition.Sizes()[0]; movedCount > maxMovedCount || largest > maxSize {
			t.Errorf("MaxSize %d: %d vertices moved, expected at most %d; the largest size is %d", maxSize, movedCount, maxMovedCount, largest)
		}
	}
}

// A path's clusters are all alike, so none should absorb many others.
func TestMinSizeMergesEvenly(t *testing.T) {
	const minSize = 300
	sizes := clusterWithBounds(t, generateBoundedGrid(t, 20_000), detect.Options{MinSize: minSize}).Partition.Sizes()
	if sizes[0] > 4*minSize {
		t.Errorf("sizes = %v, expected at most %d", sizes, 4*minSize)
	}
}

// Both graphs are large enough for several levels.
func TestExactSizeBoundsAreMetOnLargerGraphs(t *testing.T) {
	for _, g := range []*graph.Graph{generateBoundedGrid(t, 60, 100), buildCliqueChain(t, slices.Repeat([]int{1, 2, 7}, 600)...)} {
		initial := make([]int32, g.Vertices())
		for v := range initial {
			initial[v] = int32(min(v/100, 5))
		}
		for _, opts := range []detect.Options{{K: 6, MaxSize: 1000, InitialLabels: initial}, {K: 6, MinSize: 1000, Resolution: 2}, {MinSize: 1500, MaxSize: 1500}} {
			sizes := clusterWithBounds(t, g, opts).Partition.Sizes()
			if sizes[0] != max(opts.MinSize, opts.MaxSize) || sizes[len(sizes)-1] != sizes[0] {
				t.Errorf("sizes = %v with MinSize = %d and MaxSize = %d", sizes, opts.MinSize, opts.MaxSize)
			}
		}
	}
}

func TestSizeBoundsAreIndependentOfThreadCount(t *testing.T) {
	g := generateBoundedGrid(t, 25, 25, 25)
	for _, opts := range []detect.Options{{K: 12, MaxSize: 1340}, {K: 12, MinSize: 1100}, {MinSize: 300, MaxSize: 400}} {
		testdata.SameAtAnyThreads(t, func() []int32 { return clusterWithBounds(t, g, opts).Partition.Labels })
	}
}

// countdownContext is cancelled after a number of calls of Err.
type countdownContext struct {
	context.Context
	remainingCalls atomic.Int64
}

func (c *countdownContext) Err() error {
	if c.remainingCalls.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestSizeBoundsStopOnCancellation(t *testing.T) {
	g := generateBoundedGrid(t, 40, 40)
	for _, opts := range []detect.Options{{K: 4, MaxSize: 400, Iterations: 1}, {K: 9, MinSize: 170, Resolution: 1}, {MinSize: 20, MaxSize: 21}} {
		for callCount := int64(0); ; callCount += 1 + callCount/2 {
			ctx := &countdownContext{Context: t.Context()}
			ctx.remainingCalls.Store(callCount)
			_, err := detect.Cluster(ctx, g, opts)
			if ctx.remainingCalls.Load() >= 0 {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d calls: error = %v, expected %v", callCount, err, context.Canceled)
			}
		}
	}
}
