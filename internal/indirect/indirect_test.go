package indirect

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

const rowCount = 300

// generateRows returns rows of lengths from 0 to 19. storage selects ones, float64, float32 or capped float32.
func generateRows(rng *rand.Rand, storage int) Rows {
	var doubles []float64
	var singles []float32
	r := Rows{Offsets: []int{0}}
	for range rowCount {
		for _, j := range rng.Perm(rowCount)[:rng.IntN(20)] {
			r.Columns = append(r.Columns, int32(j))
			doubles, singles = append(doubles, rng.NormFloat64()), append(singles, float32(rng.NormFloat64()))
		}
		r.Offsets = append(r.Offsets, len(r.Columns))
	}
	r.Values = []Values{{}, NewValues(doubles), NewValues(singles), NewValues(singles).WithLimit(0.5)}[storage%4]
	return r
}

func generateIndices(rng *rand.Rand, count, limit int) []int32 {
	indices := make([]int32, count)
	for index := range indices {
		indices[index] = rng.Int32N(int32(limit))
	}
	return indices
}

func TestAddRowsMatchesReference(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		labelCount, capacity := 1+rng.IntN(rowCount), rowCount+1+rng.IntN(4000)
		fine, labels, members := generateRows(rng, int(seed)), generateIndices(rng, rowCount, labelCount), generateIndices(rng, rowCount, rowCount)
		slices.SortFunc(members, func(a, b int32) int { return int(labels[a] - labels[b]) })
		newContraction := func() *Contraction {
			return &Contraction{Fine: fine, Labels: labels, Positions: make([]int32, labelCount), Columns: make([]int32, capacity),
				Sums: make([]float64, capacity), Origin: labelCount, Ends: make([]int, labelCount), RowStart: 1, End: 1}
		}
		actual, expected := newContraction(), newContraction()
		actualCount, expectedCount := actual.AddRows(members), expected.addRowsGo(members)
		if actualCount != expectedCount || !reflect.DeepEqual(actual, expected) {
			t.Errorf("seed %d: the state after %d rows differs from the reference's after %d", seed, actualCount, expectedCount)
		}
	}
}

func TestColumnLoopsMatchReference(t *testing.T) {
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		r := generateRows(rng, 0)
		rows, positions := generateIndices(rng, int(seed*seed/4), rowCount), generateIndices(rng, rowCount, 2*rowCount)
		actual, expected := make([]int32, 20*len(rows)), make([]int32, 20*len(rows))
		if r.RenameColumns(actual, rows, positions) != (r.renameColumnsGo(expected, rows, positions) < 0) || !slices.Equal(actual, expected) {
			t.Errorf("seed %d: RenameColumns differs from the reference", seed)
		}
		marks := []uint64{rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64()}
		if !slices.Equal(actual[:r.FindUnmarkedColumns(actual, rows, marks)], expected[:r.findUnmarkedColumnsGo(expected, rows, marks)]) {
			t.Errorf("seed %d: FindUnmarkedColumns differs from the reference", seed)
		}
	}
}
