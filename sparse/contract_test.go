package sparse

import (
	"maps"
	"math/rand/v2"
	"testing"
)

// Row lengths that vary in runs make the sampled chunks misjudge the size of the result either way.
func TestContractStrongAgainstMap(t *testing.T) {
	const n, count = 12_000, 3000
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 0))
		labels, thresholds := make([]int32, n), make([]float64, count)
		for label := range thresholds {
			thresholds[label] = float64(rng.IntN(3) * int(seed%2))
		}
		var entries Triplets
		for i := range int32(n) {
			labels[i] = i / (n / count) &^ int32(seed/2) // leaves the odd labels unused for seeds 2 and 3
			for range 1 + 60*(int(i)/(300+100*int(seed))%2) {
				entries.Rows, entries.Cols = append(entries.Rows, i), append(entries.Cols, rng.Int32N(n))
			}
		}
		m, err := FromTriplets(n, n, entries)
		if err != nil {
			t.Fatal(err)
		}
		if seed%2 == 1 {
			m = m.WithValues(nil)
		}
		expected, actual := map[[2]int32]float64{}, map[[2]int32]float64{}
		for i := range n {
			columns, values := m.Row(i)
			for index, j := range columns {
				expected[[2]int32{labels[i], labels[j]}] += values[index]
			}
		}
		maps.DeleteFunc(expected, func(key [2]int32, sum float64) bool {
			return key[0] != key[1] && sum < min(thresholds[key[0]], thresholds[key[1]])
		})
		coarse, diagonal := m.ContractStrong(nil, labels, count, thresholds)
		for i := range int32(count) {
			columns, values := coarse.Row(int(i))
			for index, j := range columns {
				actual[[2]int32{i, j}] = values[index]
			}
			if diagonal[i] != 0 {
				actual[[2]int32{i, i}] = diagonal[i]
			}
		}
		if !maps.Equal(actual, expected) {
			t.Errorf("seed %d: %d entries differ from the expected %d", seed, len(actual), len(expected))
		}
	}
}
