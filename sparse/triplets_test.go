package sparse_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/sparse"
)

func randomTriplets(rng *rand.Rand, rows, cols, count int, weighted bool) sparse.Triplets {
	var t sparse.Triplets
	for range count {
		t.Add(rng.IntN(rows), rng.IntN(cols), float64(rng.IntN(5)-1)/10)
	}
	if !weighted {
		t.Values = nil
	}
	return t
}

// checkAgainstMap compares Build with summing the triplets into a map.
func checkAgainstMap(t *testing.T, b sparse.Builder, parts ...sparse.Triplets) {
	t.Helper()
	want := map[[2]int32]float64{}
	for _, part := range parts {
		for at, i := range part.Rows {
			j := part.Cols[at]
			if want[[2]int32{i, j}] += part.Value(at); b.Mirror && i != j {
				want[[2]int32{j, i}] += part.Value(at)
			}
		}
	}
	m, err := b.Build(t.Context(), parts...)
	if err != nil {
		t.Fatal(err)
	}
	take := func(i int, j int32, got float64) {
		if key := [2]int32{int32(i), j}; got == want[key] {
			delete(want, key)
		} else {
			t.Fatalf("entry %v is %v, want %v", key, got, want[key])
		}
	}
	for i := range b.Rows {
		columns, values := m.Row(i)
		if !slices.IsSorted(columns) || slices.Contains(values, 0) {
			t.Fatalf("row %d is unsorted or stores a zero: %v %v", i, columns, values)
		}
		if b.Diagonal != nil {
			take(i, int32(i), b.Diagonal[i])
		}
		for at, j := range columns {
			take(i, j, values[at])
		}
	}
	for key, value := range want {
		if value != 0 {
			t.Fatalf("entry %v is lost", key)
		}
	}
}

func TestBuildAgreesWithAMap(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][3]int{{1, 1, 100}, {5, 5, 9}, {40, 40, 5000}, {3000, 3000, 40000}, {70000, 70000, 500}, {50, sparse.MaxDim, 4000}, {9000, 3, 700}} {
		rows, cols, count := size[0], size[1], size[2]
		for _, weighted := range []bool{false, true} {
			parts := []sparse.Triplets{randomTriplets(rng, rows, cols, count, weighted), {}, randomTriplets(rng, rows, cols, count/3, false)}
			checkAgainstMap(t, sparse.Builder{Rows: rows, Cols: cols}, parts...)
			if rows == cols {
				checkAgainstMap(t, sparse.Builder{Rows: rows, Cols: cols, Mirror: true}, parts...)
				checkAgainstMap(t, sparse.Builder{Rows: rows, Cols: cols, Mirror: true, Diagonal: make([]float64, rows)}, parts...)
			}
		}
	}
}

func areIdentical(a, b *sparse.Matrix) bool {
	offsets, columns, values := a.Raw()
	otherOffsets, otherColumns, otherValues := b.Raw()
	return slices.Equal(offsets, otherOffsets) && slices.Equal(columns, otherColumns) && slices.Equal(values, otherValues)
}

func TestConsumingBuildEqualsTheCopyingOne(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, b := range []sparse.Builder{
		{Rows: 700, Cols: 700, Mirror: true}, {Rows: 400, Cols: 400, Mirror: true, Pattern: true}, {Rows: 3000, Cols: sparse.MaxDim}, {Rows: 1, Cols: 9},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		parts := []sparse.Triplets{randomTriplets(rng, b.Rows, b.Cols, 800_000, true), {}, randomTriplets(rng, b.Rows, b.Cols, 300_000, false)}
		expected, err := b.Build(t.Context(), parts...)
		consuming := b
		consuming.Consume = true
		actual, consumingErr := consuming.Build(t.Context(), parts...)
		if err != nil || consumingErr != nil || !areIdentical(actual, expected) || parts[0].Rows != nil {
			t.Fatalf("%+v: the matrices differ or the triplets remain: %v, %v", b, err, consumingErr)
		}
		if _, _, values := actual.Raw(); b.Pattern && values != nil {
			t.Error("a pattern stores values")
		}
	}
}

func TestBuildOfSortedOnesStoresNoValues(t *testing.T) {
	const n = 5000
	var band sparse.Triplets
	for i := range n - 3 {
		band.Add(i, i+1, 1)
		band.Add(i, i+3, 1)
	}
	b := sparse.Builder{Rows: n, Cols: n, Mirror: true}
	checkAgainstMap(t, b, band)
	m, _ := b.Build(t.Context(), band)
	if _, _, values := m.Raw(); values != nil {
		t.Error("a matrix of ones stores values")
	}
}

func TestBuildRefuses(t *testing.T) {
	for _, bad := range []sparse.Triplets{
		{Rows: []int32{2}, Cols: []int32{0}},
		{Rows: []int32{0}, Cols: []int32{-1}},
		{Rows: []int32{0}, Cols: []int32{0, 1}},
		{Rows: []int32{0}, Cols: []int32{0}, Values: []float64{}},
	} {
		if _, err := sparse.FromTriplets(2, 2, bad); err == nil {
			t.Errorf("no error for %v", bad)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (sparse.Builder{Rows: 1, Cols: 1}).Build(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after the context ended", err)
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		for _, weighted := range []bool{false, true} {
			b.Run(fmt.Sprintf("n=%d/weighted=%v", n, weighted), func(b *testing.B) {
				edges := randomTriplets(rand.New(rand.NewPCG(1, 2)), n, n, 10*n, weighted)
				for b.Loop() {
					if _, err := (sparse.Builder{Rows: n, Cols: n, Mirror: true}).Build(b.Context(), edges); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
