package matching_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/smoothcut/smoothcut/matching"
	"github.com/smoothcut/smoothcut/sparse"
)

// eachSmallPattern calls test on random patterns of up to 7 × 7, half of them square.
func eachSmallPattern(t *testing.T, test func(a *sparse.Matrix)) {
	r := rand.New(rand.NewPCG(1, 2))
	for trial := range 3000 {
		rows, cols, density := r.IntN(8), r.IntN(8), 0.1+0.5*r.Float64()
		if trial%2 == 0 {
			cols = rows
		}
		var entries sparse.Triplets
		for at := range rows * cols {
			if r.Float64() < density {
				entries.Add(at/cols, at%cols, 1)
			}
		}
		a, err := sparse.FromTriplets(rows, cols, entries)
		if err != nil {
			t.Fatal(err)
		}
		if test(a); t.Failed() {
			t.Fatalf("on the %d × %d pattern with rows %v and columns %v", rows, cols, entries.Rows, entries.Cols)
		}
	}
}

// bruteRank tries every transversal without the rows and columns in two bit sets.
func bruteRank(a *sparse.Matrix, barredRows, barredCols uint) int {
	rows, _ := a.Dims()
	for i := range rows {
		if barredRows>>i&1 == 0 {
			best := bruteRank(a, barredRows|1<<i, barredCols)
			columns, _ := a.Row(i)
			for _, j := range columns {
				if barredCols>>j&1 == 0 {
					best = max(best, 1+bruteRank(a, barredRows|1<<i, barredCols|1<<j))
				}
			}
			return best
		}
	}
	return 0
}

func TestMaximumAgainstBruteForce(t *testing.T) {
	eachSmallPattern(t, func(a *sparse.Matrix) {
		m, err := matching.Maximum(t.Context(), a)
		if err != nil {
			t.Fatal(err)
		}
		size := 0
		for i, j := range m.ColOf {
			if j != matching.Free {
				size++
				if a.At(i, int(j)) == 0 || int(m.RowOf[j]) != i {
					t.Errorf("row %d is wrongly matched to column %d", i, j)
				}
			}
		}
		if want := bruteRank(a, 0, 0); m.Size != want || size != want {
			t.Errorf("Size is %d with %d matched rows, want %d", m.Size, size, want)
		}
	})
}

// An entry lies in a diagonal block exactly if some largest transversal has it,
// and a block is wide or tall exactly if one can do without its columns or rows.
func TestDulmageMendelsohnAgainstBruteForce(t *testing.T) {
	eachSmallPattern(t, func(a *sparse.Matrix) {
		d, err := matching.DulmageMendelsohn(t.Context(), a)
		if err != nil {
			t.Fatal(err)
		}
		rank, outside := bruteRank(a, 0, 0), 0
		for i, block := range d.RowBlock {
			if spare := bruteRank(a, 1<<i, 0) == rank; spare != (int(block) >= d.Blocks-d.Tall) {
				t.Errorf("row %d is spare: %v, but lies in block %d of %+v", i, spare, block, d)
			}
			columns, _ := a.Row(i)
			for _, j := range columns {
				usable := bruteRank(a, 1<<i, 1<<j) == rank-1
				if d.ColBlock[j] < block || usable != (d.ColBlock[j] == block) {
					t.Errorf("entry (%d, %d) is usable: %v, but lies in block (%d, %d)", i, j, usable, block, d.ColBlock[j])
				}
				if !usable {
					outside++
				}
			}
		}
		for j, block := range d.ColBlock {
			if spare := bruteRank(a, 0, 1<<j) == rank; spare != (int(block) < d.Wide) {
				t.Errorf("column %d is spare: %v, but lies in block %d of %+v", j, spare, block, d)
			}
		}
		rows, cols := a.Dims()
		if d.Outside != outside || d.HasTotalSupport() != (rank == rows && rank == cols && outside == 0) {
			t.Errorf("got %+v for rank %d and %d entries outside", d, rank, outside)
		}
	})
}

// shuffledBand has a full transversal, hidden by shuffling the rows.
func shuffledBand(t testing.TB, n int, offsets ...int) *sparse.Matrix {
	var entries sparse.Triplets
	for i, row := range rand.New(rand.NewPCG(3, 4)).Perm(n) {
		for _, offset := range offsets {
			if j := i + offset; j >= 0 && j < n {
				entries.Add(row, j, 1)
			}
		}
	}
	a, err := sparse.FromTriplets(n, n, entries)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestDulmageMendelsohnOnLongChains(t *testing.T) {
	const n = 50_000
	for blocks, a := range map[int]*sparse.Matrix{n: shuffledBand(t, n, -1, 0), 1: shuffledBand(t, n, -1, 0, 1)} {
		d, err := matching.DulmageMendelsohn(t.Context(), a)
		if err != nil || d.Transversal.Size != n || d.Blocks != blocks {
			t.Errorf("rank %d in %d blocks, want %d in %d (%v)", d.Transversal.Size, d.Blocks, n, blocks, err)
		}
	}
}

func TestMaximumStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := matching.Maximum(ctx, shuffledBand(t, 100, 0, 1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkDulmageMendelsohn(b *testing.B) {
	for name, offsets := range map[string][]int{"bidiagonal": {-1, 0}, "grid": {-1000, -1, 0, 1, 1000}} {
		b.Run(name, func(b *testing.B) {
			a := shuffledBand(b, 1_000_000, offsets...)
			for b.Loop() {
				if _, err := matching.DulmageMendelsohn(b.Context(), a); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func ExampleDulmageMendelsohn() {
	// Rows 0 and 2 share columns 0 and 1. Row 1 has column 2, and also column 0.
	a, _ := sparse.FromTriplets(3, 3, sparse.Triplets{Rows: []int32{0, 0, 1, 1, 2, 2}, Cols: []int32{0, 1, 0, 2, 0, 1}})
	d, _ := matching.DulmageMendelsohn(context.Background(), a)
	fmt.Println(d.RowBlock, d.ColBlock, d.HasTotalSupport())
	// Output: [1 0 1] [1 1 0] false
}
