package detect_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func findBestLevel(levels []detect.Level, truth graph.Partition) (best detect.Level, maxARI float64) {
	for _, level := range levels {
		if ari := compare.Agree(level.Partition, truth).ARI; ari > maxARI {
			best, maxARI = level, ari
		}
	}
	return best, maxARI
}

func TestLevelsShowParentsAndChildren(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for seed, c := range []struct {
		parentCount, childCount, size int
		degrees                       [3]float64
	}{{4, 4, 100, [3]float64{12, 6, 2}}, {3, 5, 200, [3]float64{10, 10, 1}}, {20, 5, 40, [3]float64{10, 5, 1}}, {2, 2, 500, [3]float64{12, 8, 4}}, {5, 8, 30, [3]float64{14, 12, 1}}} {
		planted := testdata.GenerateNestedBlocks(uint64(seed), c.parentCount, c.childCount, c.size, c.degrees)
		b := buildPlanted(t, planted, nil)
		children := b.Truth
		parents := graph.Partition{Labels: make([]int32, len(children.Labels)), K: c.parentCount}
		// Shuffling has renumbered the children, so their parents are found by the edges between them.
		coarse, parentLabels := b.Graph.Contract(children), slices.Repeat([]int32{-1}, children.K)
		for child, parent := 0, int32(0); child < children.K; child++ {
			if parentLabels[child] < 0 {
				neighbors, weights := coarse.Neighbors(child)
				order := make([]int, len(weights))
				floats.Argsort(slices.Clone(weights), order)
				for _, index := range order[len(order)-c.childCount+1:] {
					parentLabels[neighbors[index]] = parent
				}
				parentLabels[child], parent = parent, parent+1
			}
		}
		parents.Labels = children.ComposeWith(graph.Partition{Labels: parentLabels}).Labels
		for _, opts := range []detect.Options{{AutoLevels: true}, {AutoLevels: true, K: c.parentCount, Resolution: 0.5},
			{Levels: []int{parents.K, children.K}, K: c.parentCount, Resolution: 0.5}} {
			levels := runCluster(t, b.Graph, opts).Levels
			for name, truth := range map[string]graph.Partition{"parents": parents, "children": children} {
				if level, ari := findBestLevel(levels, truth); ari < 0.95 || level.IsSelected && level.Support < 0.4 {
					t.Errorf("%+v, K = %d: the best level for the %s has %d clusters, the ARI %.3f and the support %.2f", c, opts.K, name, level.Partition.K, ari, level.Support)
				}
			}
		}
	}
}

// drawAnyGraph draws a randomGraphCase, directed or not.
func drawAnyGraph(t *rapid.T) *graph.Graph {
	c := drawGraphCase(t)
	if !rapid.Bool().Draw(t, "is directed") {
		return c.times(t, 1)
	}
	arcs, err := sparse.FromTriplets(c.n, c.n, c.edges)
	if err != nil {
		t.Fatal(err)
	}
	g, err := graph.FromArcs(arcs)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestLevelsAreNestedCutsOfTheDendrogram(t *testing.T) {
	t.Parallel()
	testdata.Check(t, 80, func(t *rapid.T) {
		g := drawAnyGraph(t)
		opts := detect.Options{K: rapid.IntRange(0, g.Vertices()).Draw(t, "K") / 2}
		expected, err := detect.Cluster(t.Context(), g, opts)
		if err != nil {
			t.Fatal(err)
		}
		opts.Levels = rapid.SliceOfNDistinct(rapid.IntRange(1, g.Vertices()), 0, 4, rapid.ID).Draw(t, "levels")
		opts.AutoLevels, opts.Confidence = len(opts.Levels) == 0, true
		r, err := detect.Cluster(t.Context(), g, opts)
		if err != nil || !slices.Equal(r.Partition.Labels, expected.Partition.Labels) {
			t.Fatalf("levels changed the clusters: %v", err)
		}
		isNested := func(coarse, fine graph.Partition) bool { return coarse.IntersectWith(fine).K == fine.K }
		var counts []int
		for index, level := range r.Levels {
			p, cut := level.Partition, r.Leaves.ComposeWith(r.Dendrogram.GetLevel(level.Partition.K)).LargestFirst()
			counts = append(counts, p.K)
			if !slices.Equal(p.Labels, cut.Labels) || index > 0 && !isNested(r.Levels[index-1].Partition, p) || !isNested(p, r.Partition) && !isNested(r.Partition, p) ||
				level.IsSelected != slices.Equal(p.Labels, r.Partition.Labels) || !(level.Support >= 0 && level.Support <= 1) || math.Abs(level.Modularity-g.Modularity(p, 1)) > 1e-6 {
				t.Fatalf("level %d is %+v", index, level)
			}
		}
		if opts.AutoLevels && (len(counts) > 12 || !slices.Contains(counts, r.Partition.K)) || !opts.AutoLevels && !slices.Equal(counts, slices.Sorted(slices.Values(opts.Levels))) {
			t.Fatalf("the levels have %v clusters", counts)
		}
		if root := len(r.Dendrogram.Stats.Size) - 1; r.Dendrogram.Stats.Size[root] != g.Vertices() ||
			math.Abs(2*r.Dendrogram.Stats.InternalWeight[root]-r.Dendrogram.Stats.Volume[root]) > 1e-6*r.Dendrogram.Stats.Volume[root] {
			t.Fatalf("the root does not hold the whole graph: %+v", r.Dendrogram.Stats)
		}
		for v, confidence := range r.Confidence {
			if second := r.SecondCluster[v]; !(confidence >= 0 && confidence <= 1+1e-9) || second == r.Partition.Labels[v] || second < -1 || int(second) >= r.Partition.K {
				t.Fatalf("vertex %d has the confidence %v and the second cluster %d", v, confidence, second)
			}
		}
	})
}

func TestLevelsConfidenceAndLabelsAreTheSameAtAnyThreads(t *testing.T) {
	for _, model := range []generate.Model{generate.Grid{Shape: []int{70, 70}}, generate.DCSBM{Vertices: 5000, Degree: 10, Mixing: 0.5}} {
		benchmark, err := model.Generate(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		g := benchmark.Graph
		initial, fixed := runCluster(t, g, detect.Options{Seed: 1}).Partition.Labels, slices.Repeat([]int32{-1}, g.Vertices())
		fixed[0], fixed[1] = 0, 1
		testdata.SameAtAnyThreads(t, func() detect.Result {
			r := runCluster(t, g, detect.Options{AutoLevels: true, Confidence: true, Iterations: 1, InitialLabels: initial, FixedLabels: fixed})
			return detect.Result{Partition: r.Partition, GivenLabels: r.GivenLabels, Levels: r.Levels, Dendrogram: r.Dendrogram, Confidence: r.Confidence, SecondCluster: r.SecondCluster}
		})
	}
}
