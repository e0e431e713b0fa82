package matching_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
)

// largestProduct tries every way to match the rows from i on to unused columns.
func largestProduct(a *sparse.Matrix, i int, used uint) float64 {
	if n, _ := a.Dims(); i == n {
		return 1
	}
	best := 0.0
	columns, values := a.Row(i)
	for at, j := range columns {
		if used&(1<<j) == 0 {
			best = max(best, math.Abs(values[at])*largestProduct(a, i+1, used|1<<j))
		}
	}
	return best
}

func TestMaximumProductAgainstBruteForce(t *testing.T) {
	rng := random.Stream(1).Rand()
	for trial := range 1500 {
		n := 1 + rng.IntN(7)
		var entries sparse.Triplets
		for range rng.IntN(n*n + 2) {
			value := rng.NormFloat64() * math.Exp(8*rng.NormFloat64())
			if trial%2 == 0 {
				value = float64(rng.IntN(7) - 3) // many ties
			}
			entries.Add(rng.IntN(n), rng.IntN(n), value)
		}
		a, err := sparse.FromTriplets(n, n, entries)
		if err != nil {
			t.Fatal(err)
		}
		want := largestProduct(a, 0, 0)
		p, err := matching.MaximumProduct(t.Context(), a)
		if want == 0 {
			if err == nil || !strings.Contains(err.Error(), "structurally singular") {
				t.Fatalf("trial %d: a singular matrix gave the error %v", trial, err)
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		scaled, err := p.Apply(a)
		if err != nil {
			t.Fatal(err)
		}
		got := 1.0
		for i := range n {
			got *= math.Abs(a.At(i, int(p.ColOf[i])))
			for j := range n {
				if size := math.Abs(scaled.At(i, j)); size > 1+1e-12 || i == j && size < 1-1e-12 {
					t.Fatalf("trial %d: scaled entry (%d, %d) has size %g", trial, i, j, size)
				}
			}
		}
		if math.Abs(got/want-1) > 1e-12 {
			t.Fatalf("trial %d: product %g, want %g", trial, got, want)
		}
	}
}

func ExampleMaximumProduct() {
	a, _ := sparse.FromTriplets(2, 2, sparse.Triplets{Rows: []int32{0, 0, 1, 1}, Cols: []int32{0, 1, 0, 1}, Values: []float64{9, -4, 5, 2}})
	p, _ := matching.MaximumProduct(context.Background(), a)
	fmt.Println(p.ColOf)
	// Output: [1 0]
}
