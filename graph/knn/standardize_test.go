package knn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/internal/random"
)

// rowGenerator returns row i. x and y are independent standard normal values.
type rowGenerator func(i int, x, y float64, rng *rand.Rand) []float64

func generateRows(rowCount int, seed random.Stream, generateRow rowGenerator) *mat.Dense {
	rng := seed.Rand()
	var values []float64
	for i := range rowCount {
		values = append(values, generateRow(i, rng.NormFloat64(), rng.NormFloat64(), rng)...)
	}
	return mat.NewDense(rowCount, len(values)/rowCount, values)
}

func replaceIf(condition bool, replacement, value float64) float64 {
	if condition {
		return replacement
	}
	return value
}

func TestAutoStandardizesOnlyDifferentUnits(t *testing.T) {
	for name, c := range map[string]struct {
		expected    bool
		generateRow rowGenerator
	}{
		"distant clusters": {false, func(i int, x, y float64, _ *rand.Rand) []float64 { return []float64{x + 20*float64(i%5), y} }},
		"many clusters":    {false, func(i int, x, y float64, _ *rand.Rand) []float64 { return []float64{x + 1e4*float64(i%25), y} }},
		"unequal clusters": {false, func(i int, x, y float64, _ *rand.Rand) []float64 { return []float64{replaceIf(i%12 == 0, x+500, x), y} }},
		"integer clusters": {false, func(i int, x, y float64, _ *rand.Rand) []float64 {
			return []float64{math.Round(2*x) + 100*float64(i%4), math.Round(2 * y)}
		}},
		"one outlier":      {false, func(i int, x, y float64, _ *rand.Rand) []float64 { return []float64{replaceIf(i == 7, -99999, x), y} }},
		"repeated outlier": {false, func(i int, x, y float64, _ *rand.Rand) []float64 { return []float64{replaceIf(i%50 == 7, -9999, x), y} }},
		"outlier in constant": {false, func(i int, x, y float64, _ *rand.Rand) []float64 {
			return []float64{replaceIf(i == 7, -99999, 1), x, y}
		}},
		"rounded zero":     {false, func(_ int, x, y float64, _ *rand.Rand) []float64 { return []float64{30 * x, 1e-14 * y} }},
		"rounded constant": {false, func(_ int, x, y float64, _ *rand.Rand) []float64 { return []float64{x, 1e6 + 1e-10*y} }},
		"rounded float32 zero": {false, func(_ int, x, y float64, _ *rand.Rand) []float64 {
			return []float64{float64(float32(30 * x)), float64(float32(3e-6 * y))}
		}},
		"float32 residuals as text": {false, func(_ int, x, y float64, rng *rand.Rand) []float64 {
			return []float64{30 * x, 10 * y, 2e-5 * rng.NormFloat64(), 1e-5 * rng.NormFloat64(), 4e-6 * rng.NormFloat64()}
		}},
		"float32 constant as text": {false, func(_ int, x, y float64, _ *rand.Rand) []float64 { return []float64{x, 1 + 6e-8*y} }},
		"small positive units": {true, func(_ int, x, y float64, rng *rand.Rand) []float64 {
			return []float64{30 * x, 1e-6 * (5 + y), 1e-6 * rng.ExpFloat64()}
		}},
		"small clustered units": {true, func(i int, x, y float64, rng *rand.Rand) []float64 {
			return []float64{30 * x, 1e-6 * (y + 20*float64(i%3-1)), 1e-6 * (rng.NormFloat64() + 20*float64(i%5-2))}
		}},
		"different units":    {true, func(_ int, x, y float64, _ *rand.Rand) []float64 { return []float64{30 * x, y} }},
		"small unit":         {true, func(_ int, x, y float64, _ *rand.Rand) []float64 { return []float64{1e3 * x, 1e-6 * y} }},
		"trillions and rate": {true, func(_ int, x, y float64, _ *rand.Rand) []float64 { return []float64{1e12 * x, 0.02 * y} }},
		"skewed unit":        {true, func(_ int, x, y float64, _ *rand.Rand) []float64 { return []float64{100 * math.Exp(2*x), y} }},
		"discrete unit":      {true, func(i int, _, y float64, _ *rand.Rand) []float64 { return []float64{1000 * float64(i%12), y} }},
		"clusters and units": {true, func(i int, x, y float64, _ *rand.Rand) []float64 { return []float64{100 * (x + 20*float64(i%5)), y} }},
		"outlier in small unit": {true, func(i int, x, y float64, _ *rand.Rand) []float64 {
			return []float64{300 * x, replaceIf(i == 7, -9999, y)}
		}},
	} {
		// The larger table is sampled.
		for _, rowCount := range []int{300, 6000} {
			for seed := range random.Stream(3) {
				if r := mustSearch(t, generateRows(rowCount, seed, c.generateRow), Options{}); r.Standardized != c.expected {
					t.Errorf("%s, %d rows, seed %d: Standardized = %v, expected %v", name, rowCount, seed, r.Standardized, c.expected)
				}
			}
		}
	}
}

// The first column separates two clusters, and the second has a larger unit.
func TestStandardizedGraphSeparatesClusters(t *testing.T) {
	const rowCount, outlierRow = 600, 7
	for _, outlier := range []float64{0, -9999, math.MaxFloat32} {
		for _, mode := range []Standardize{IfUnequal, Always} {
			t.Run(fmt.Sprint(outlier, mode), func(t *testing.T) {
				data := generateRows(rowCount, 1, func(i int, x, y float64, rng *rand.Rand) []float64 {
					row := []float64{replaceIf(i == outlierRow, outlier, x+30*float64(i%2)), 1000 * y}
					for range 20 {
						row = append(row, replaceIf(mode == IfUnequal, 1e-13*rng.NormFloat64(), 0))
					}
					return row
				})
				r := mustSearch(t, data, Options{Standardize: mode})
				for i := range rowCount {
					isInOtherCluster := func(j int32) bool { return j != outlierRow && int(j)%2 != i%2 }
					// In the tails of the second column, the other cluster can be nearer.
					isInTail := math.Abs(data.At(i, 1)) > 2000
					if neighbors := r.Index[i*r.K:][:r.K]; i != outlierRow && !isInTail && slices.ContainsFunc(neighbors, isInOtherCluster) {
						t.Fatalf("point %d has neighbours in the other cluster: %v", i, neighbors)
					}
				}
			})
		}
	}
}
