package knn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

const sparseRowCount, sparseColumnCount = 203, 300

func drawBernoulli(rng *rand.Rand, probability, value float64) float64 {
	return replaceIf(rng.Float64() < probability, value, 0)
}

// sparseKinds give entry (i, j). Between them they reach both scans, the dense columns
// and the fallback for cancellation.
var sparseKinds = map[string]func(rng *rand.Rand, i, j int) float64{
	"signed":      func(rng *rand.Rand, _, _ int) float64 { return drawBernoulli(rng, 0.05, rng.NormFloat64()) },
	"very sparse": func(rng *rand.Rand, _, _ int) float64 { return drawBernoulli(rng, 0.005, rng.NormFloat64()) },
	"binary":      func(rng *rand.Rand, _, _ int) float64 { return drawBernoulli(rng, 0.01, 1) },
	"zipf":        func(rng *rand.Rand, _, j int) float64 { return drawBernoulli(rng, 5/float64(j+1), rng.Float64()) },
	"huge":        func(rng *rand.Rand, _, _ int) float64 { return drawBernoulli(rng, 0.05, 1e250*rng.Float64()) },
	"large offset": func(rng *rand.Rand, i, j int) float64 {
		return replaceIf(j == i%5, 1e9+rng.NormFloat64(), drawBernoulli(rng, 0.03, rng.NormFloat64()))
	},
	"mixed units": func(rng *rand.Rand, _, j int) float64 {
		return replaceIf(j < 2, math.Pow(1000, float64(j))*rng.NormFloat64(), drawBernoulli(rng, 0.03, 1+rng.Float64()))
	},
}

func generateSparse(t *testing.T, kind string) (*mat.Dense, *sparse.Matrix) {
	t.Helper()
	rng, dense := random.Stream(1).Rand(), mat.NewDense(sparseRowCount, sparseColumnCount, nil)
	dense.Apply(func(i, j int, _ float64) float64 { return sparseKinds[kind](rng, i, j) }, dense)
	dense.SetRow(50, dense.RawRowView(3))
	dense.SetRow(7, make([]float64, sparseColumnCount))
	m, err := sparse.FromGonum(dense)
	if err != nil || !needsSparseStorage(m) {
		t.Fatalf("%s is not sparse: %v", kind, err)
	}
	return dense, m
}

func TestSparseSearchAgainstScan(t *testing.T) {
	for kind := range sparseKinds {
		for _, k := range []int{1, 10, sparseRowCount} {
			t.Run(fmt.Sprint(kind, k), func(t *testing.T) {
				dense, m := generateSparse(t, kind)
				checkAgainstScan(t, dense, mustSearch(t, m, Options{Neighbors: k, Standardize: Never}), euclidean)
			})
		}
	}
}

func TestStorageDoesNotChangeDistances(t *testing.T) {
	for kind := range sparseKinds {
		dense, m := generateSparse(t, kind)
		for _, opts := range []Options{{}, {Metric: Cosine}, {Standardize: Always}} {
			expected, actual := mustSearch(t, dense, opts), mustSearch(t, m, opts)
			if !floats.EqualApprox(actual.Distance, expected.Distance, 1e-8) || actual.Standardized != expected.Standardized ||
				actual.Duplicates != expected.Duplicates || !slices.Equal(actual.ZeroRows, expected.ZeroRows) {
				t.Errorf("%s, %v, %v: sparse and dense storage differ; notes %q and %q", kind, opts.Metric, opts.Standardize, actual.Notes, expected.Notes)
			}
		}
	}
}

func TestZeroRowsAreIsolatedUnderCosine(t *testing.T) {
	dense, m := generateSparse(t, "zipf")
	nonzeroRows := slices.Delete(slices.Clone(dense.RawMatrix().Data), 7*sparseColumnCount, 8*sparseColumnCount)
	expected, _, err := Graph(t.Context(), mat.NewDense(sparseRowCount-1, sparseColumnCount, nonzeroRows), Options{Metric: Cosine})
	if err != nil {
		t.Fatal(err)
	}
	expectedDegrees := slices.Insert(slices.Clone(expected.Degrees()), 7, 0)
	for _, data := range []mat.Matrix{dense, m} {
		g, r, err := Graph(t.Context(), data, Options{Metric: Cosine})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(r.ZeroRows, []int32{7}) || r.Index[7*r.K] != NoNeighbor || !floats.EqualApprox(g.Degrees(), expectedDegrees, 1e-5) {
			t.Errorf("%T: ZeroRows = %v, and the degrees are %v", data, r.ZeroRows, g.Degrees())
		}
	}
}

// Each point shares a feature with only two others, so most of its neighbours are arbitrary.
func TestOrthogonalNeighborsGetTheMinimumWeight(t *testing.T) {
	const n = 120
	var entries sparse.Triplets
	for i := range n {
		entries.Add(i, i/3, 1)
		entries.Add(i, n+i, 1)
	}
	m, err := sparse.FromTriplets(n, 2*n, entries)
	if err != nil {
		t.Fatal(err)
	}
	for _, data := range []mat.Matrix{m, mat.DenseCopyOf(m)} {
		g, _, err := Graph(t.Context(), data, Options{Metric: Cosine})
		if err != nil {
			t.Fatal(err)
		}
		g.Adjacency().DoNonZero(func(i, j int, weight float64) {
			if (weight == 1e-6) != (i/3 != j/3) {
				t.Fatalf("%T: edge %d-%d has the weight %g", data, i, j, weight)
			}
		})
	}
}

// A dense copy would take 64 GiB. The rows are unsorted, and have stored zeros.
func TestHashedFeaturesAreNotDensified(t *testing.T) {
	const last = sparse.MaxDim - 1
	m, err := sparse.New(4, sparse.MaxDim, []int{0, 2, 4, 7, 7}, []int32{last, 5, 5, last, 9, 5, last}, []float64{3, 4, 4, 2, 0, 4, 3})
	if err != nil {
		t.Fatal(err)
	}
	r := mustSearch(t, m, Options{Neighbors: 1})
	if !slices.Equal(r.Index, []int32{2, 0, 0, 1}) || !floats.EqualApprox(r.Distance, []float64{0, 1, 0, math.Sqrt(20)}, 1e-12) {
		t.Errorf("neighbours %v at the distances %v", r.Index, r.Distance)
	}
}

func TestAllZeroSparseMatrix(t *testing.T) {
	m, err := sparse.FromTriplets(3, 100)
	if err != nil {
		t.Fatal(err)
	}
	if r := mustSearch(t, m, Options{Standardize: Always}); r.Duplicates != 2 {
		t.Errorf("Duplicates = %d, expected 2", r.Duplicates)
	}
}

func TestCountsAreNotStandardized(t *testing.T) {
	counts := generateRows(300, 1, func(_ int, x, _ float64, rng *rand.Rand) (row []float64) {
		for rank := range 1000 {
			row = append(row, math.Floor(60*math.Exp(x/2)*rng.ExpFloat64()/float64(rank+1)))
		}
		return row
	})
	m, err := sparse.FromGonum(counts)
	if err != nil {
		t.Fatal(err)
	}
	for _, data := range []mat.Matrix{counts, m} {
		if r := mustSearch(t, data, Options{}); r.Standardized {
			t.Errorf("%T: %v", data, r.Notes)
		}
	}
}

func TestSparseSearchIsCancellable(t *testing.T) {
	_, m := generateSparse(t, "zipf")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Search(ctx, m, Options{Progress: func(string, float64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected %v", err, context.Canceled)
	}
}

func TestSparseSearchIsSameAtAnyThreads(t *testing.T) {
	for _, kind := range []string{"binary", "zipf"} {
		_, m := generateSparse(t, kind)
		testdata.SameAtAnyThreads(t, func() *Neighbors { return mustSearch(t, m, Options{}) })
	}
}
