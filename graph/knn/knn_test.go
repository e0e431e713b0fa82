package knn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

// kinds give a coordinate of point i.
var kinds = map[string]func(rng *rand.Rand, i int) float64{
	"normal":       func(rng *rand.Rand, _ int) float64 { return rng.NormFloat64() },
	"ties":         func(rng *rand.Rand, _ int) float64 { return float64(rng.IntN(3)) },
	"heavy tails":  func(rng *rand.Rand, _ int) float64 { return math.Exp(6 * rng.NormFloat64()) },
	"groups":       func(rng *rand.Rand, i int) float64 { return float64(i%7) + rng.NormFloat64() },
	"far groups":   func(rng *rand.Rand, i int) float64 { return 1e9*float64(i%3) + rng.NormFloat64() },
	"line":         func(_ *rand.Rand, i int) float64 { return float64(i) },
	"huge numbers": func(rng *rand.Rand, _ int) float64 { return 1e250 * rng.Float64() },
	"tiny numbers": func(rng *rand.Rand, _ int) float64 { return 1e-250 * rng.Float64() },
}

func draw(kind string, n, dim int) *mat.Dense {
	rng, data := random.Stream(1).Rand(), mat.NewDense(n, dim, nil)
	data.Apply(func(i, _ int, _ float64) float64 { return kinds[kind](rng, i) }, data)
	return data
}

func mustSearch(t testing.TB, data mat.Matrix, opts Options) *Neighbors {
	t.Helper()
	r, err := Search(t.Context(), data, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func euclidean(x, y []float64) float64 { return floats.Distance(x, y, 2) }

// sortedDistances are those from point i to all others.
func sortedDistances(data *mat.Dense, i int, distance func(x, y []float64) float64) (all []float64) {
	for j := range data.RawMatrix().Rows {
		if j != i {
			all = append(all, distance(data.RawRowView(i), data.RawRowView(j)))
		}
	}
	slices.Sort(all)
	return all
}

func checkAgainstScan(t *testing.T, data *mat.Dense, r *Neighbors, distance func(x, y []float64) float64) {
	t.Helper()
	n, _ := data.Dims()
	for i := n - 1; i >= 0; i -= 1 + n/30 {
		index := r.Index[i*r.K:][:r.K]
		if slices.Contains(index, int32(i)) || len(slices.Compact(slices.Sorted(slices.Values(index)))) < r.K {
			t.Fatalf("point %d has the neighbours %v", i, index)
		}
		for rank, want := range sortedDistances(data, i, distance)[:r.K] {
			got, reported := distance(data.RawRowView(i), data.RawRowView(int(index[rank]))), r.Distance[i*r.K+rank]
			if !(math.Abs(got-want) <= 1e-9*want && math.Abs(reported-want) <= 1e-9*want) {
				t.Fatalf("neighbour %d of point %d is %g away, reported as %g, want %g", rank, i, got, reported, want)
			}
		}
	}
}

func TestSearchAgainstScan(t *testing.T) {
	for kind := range kinds {
		for _, size := range [][3]int{{2, 1, 10}, {9, 2, 8}, {1003, 3, 10}, {700, 8, 1}, {5, 20, 3}, {1700, 9, 10}, {1100, 37, 25}} {
			t.Run(fmt.Sprint(kind, size), func(t *testing.T) {
				data := draw(kind, size[0], size[1])
				r := mustSearch(t, data, Options{Neighbors: size[2], Standardize: Never})
				if r.K != min(size[2], size[0]-1) || !r.Exact {
					t.Fatalf("%d neighbours, exact: %v", r.K, r.Exact)
				}
				checkAgainstScan(t, data, r, euclidean)
			})
		}
	}
}

func TestCosine(t *testing.T) {
	for _, dim := range []int{4, 20} {
		data := draw("normal", 500, dim)
		checkAgainstScan(t, data, mustSearch(t, data, Options{Metric: Cosine}), func(x, y []float64) float64 {
			return math.Sqrt(2 - 2*floats.Dot(x, y)/floats.Norm(x, 2)/floats.Norm(y, 2))
		})
	}
}

func TestApproximateSearchReachesItsRecall(t *testing.T) {
	const n, dim, k = 6000, 16, 10
	data := draw("normal", n, dim)
	p := &points{n, dim, data.RawMatrix().Data}
	x := newCells(t.Context(), p, 1)
	reach, check := x.calibrate(t.Context(), k, 0, 2)
	found, truth := newLists(n, k), mustSearch(t, data, Options{})
	for c := range x.all {
		x.searchFrom(t.Context(), c, reach, found)
	}
	recall := 0.0
	for at, j := range found.index {
		if slices.Contains(truth.Index[at/k*k:][:k], j) {
			recall += 1.0 / (n * k)
		}
	}
	if recall < 0.95 || recall > 0.995 || math.Abs(check.recall(found)-recall) > 0.01 {
		t.Errorf("at the reach %g the recall is %g, and was reported as %g", reach, recall, check.recall(found))
	}
}

func TestGraphHasSelfTuningWeights(t *testing.T) {
	const n = 120
	data := draw("normal", n, 2)
	g, _, err := Graph(t.Context(), data, Options{})
	if err != nil {
		t.Fatal(err)
	}
	sorted := make([][]float64, n)
	for i := range sorted {
		sorted[i] = sortedDistances(data, i, euclidean)
	}
	for i := range n {
		for j := range n {
			d, want := euclidean(data.RawRowView(i), data.RawRowView(j)), 0.0
			if i != j && d <= max(sorted[i][9], sorted[j][9]) {
				want = max(1e-6, math.Exp(-d*d/sorted[i][6]/sorted[j][6]))
			}
			if got := g.Adjacency().At(i, j); math.Abs(got-want) > 6e-7 {
				t.Fatalf("edge %d-%d has the weight %g, want %g", i, j, got, want)
			}
		}
	}
}

func TestEqualPointsStayTogether(t *testing.T) {
	for _, dim := range []int{2, 12} {
		for _, distinct := range []int{1, 3} {
			const n = 3000
			data := mat.NewDense(n, dim, nil)
			data.Apply(func(i, _ int, _ float64) float64 {
				return math.Copysign(float64(i%distinct), float64(i%distinct+i%2)-0.5)
			}, data)
			g, r, err := Graph(t.Context(), data, Options{})
			if err != nil {
				t.Fatal(err)
			}
			if k := g.Components().K; k != distinct || r.Duplicates != n-distinct || g.Volume() != float64(2*g.Edges()) {
				t.Errorf("%d distinct points: %d components, %d duplicates, %d edges of volume %g", distinct, k, r.Duplicates, g.Edges(), g.Volume())
			}
		}
	}
}

// Rounded measurements repeat far more often than there are neighbours.
func TestFrequentPointsAreNoIslands(t *testing.T) {
	const side, copies, apart = 6, 15, 50
	data := mat.NewDense(2*side*side*copies, 2, nil)
	for i := range data.RawMatrix().Rows {
		data.SetRow(i, []float64{float64(i/2%side + i%2*apart), float64(i / 2 / side % side)})
	}
	g, _, err := Graph(t.Context(), data, Options{Standardize: Never})
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range g.Components().Labels {
		if _, weights := g.Neighbors(i); int(c) != i%2 || slices.Max(weights) > 1 {
			t.Fatalf("point %d is in component %d, with the weights %v", i, c, weights)
		}
	}
}

func TestStandardizing(t *testing.T) {
	data := draw("normal", 200, 4)
	// Neither a constant column nor a rare one is a reason.
	data.SetCol(2, slices.Repeat([]float64{0.1}, 200))
	data.SetCol(3, append(make([]float64, 199), 1e-3))
	if r := mustSearch(t, data, Options{}); r.Standardized {
		t.Errorf("standardized columns of one scale: %v", r.Notes)
	}
	want := mustSearch(t, data, Options{Standardize: Always})
	for i := range 200 {
		data.Set(i, 0, 1e7+1e4*data.At(i, 0))
	}
	if r := mustSearch(t, data, Options{}); !slices.Equal(r.Index, want.Index) || !strings.Contains(fmt.Sprint(r.Notes), "standardized") {
		t.Errorf("a change of unit changed the neighbours; notes: %v", r.Notes)
	}
	checkAgainstScan(t, data, mustSearch(t, data, Options{Standardize: Never}), euclidean)
}

func TestBadInput(t *testing.T) {
	sparseWithInfinity, err := sparse.New(2, 100, []int{0, 1, 2}, []int32{3, 70}, []float64{1, math.Inf(1)})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		data     mat.Matrix
		opts     Options
		expected string
	}{
		{nil, Options{}, "data is nil"},
		{(*mat.Dense)(nil), Options{}, "data is nil"},
		{(*sparse.Matrix)(nil), Options{}, "data is nil"},
		{&mat.Dense{}, Options{}, "got 0 × 0"},
		{&sparse.Matrix{}, Options{}, "got 0 × 0"},
		{mat.NewDense(1, 2, nil), Options{}, "got 1 × 2"},
		{mat.NewDense(2, 2, []float64{0, math.NaN(), 1, 1}), Options{}, "feature 2 of point 1 is NaN"},
		{sparseWithInfinity, Options{}, "feature 71 of point 2 is +Inf"},
		{mat.NewDense(2, 2, []float64{1, 1, 0, 0}), Options{Metric: Cosine}, "not all zeros, got 1 of 2"},
		{mat.NewDense(2, 2, nil), Options{Neighbors: 1001}, "Options.Neighbors"},
		{mat.NewDense(2, 2, nil), Options{Neighbors: -1}, "Options.Neighbors"},
		{mat.NewDense(2, 2, nil), Options{Metric: -1}, "Options.Metric"},
		{mat.NewDense(2, 2, nil), Options{Standardize: 9}, "Options.Standardize"},
	} {
		if _, _, err := Graph(t.Context(), c.data, c.opts); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("error %v, expected %q", err, c.expected)
		}
	}
}

func TestCancellationAtEveryPhase(t *testing.T) {
	for _, phase := range []string{"index", "search"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, _, err := Graph(ctx, draw("normal", 2000, 12), Options{Progress: func(now string, _ float64) {
			if now == phase {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled at %s: got the error %v", phase, err)
		}
	}
}

func TestSameAtAnyThreads(t *testing.T) {
	for _, dim := range []int{6, 12} {
		data := draw("ties", 3000, dim)
		testdata.SameAtAnyThreads(t, func() *Neighbors { return mustSearch(t, data, Options{}) })
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, dim := range []int{3, 6, 8, 9, 16, 32} {
		b.Run(fmt.Sprint(dim), func(b *testing.B) {
			data := draw("normal", 100_000, dim)
			for b.Loop() {
				mustSearch(b, data, Options{})
			}
		})
	}
}
