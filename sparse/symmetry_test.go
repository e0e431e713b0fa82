package sparse_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/sparse"
)

func TestSymmetryIsUpToRoundingAtAnyScaling(t *testing.T) {
	const boundary = 1.0000000298023224 // halfway between two numbers of 25 bits
	for _, test := range []struct {
		upper, lower float64
		expected     bool
	}{
		{1, 1, true},
		{boundary, math.Nextafter(boundary, 0), true},
		{0.1, float64(float32(0.1)), true},
		{1e-37, 1e-37 * (1 + 1e-14), true},
		{2e-16, -1e-16, true},
		{2e-16, 0, true},
		{1e-9, 0, false},
		{0, 1, false},
		{1, 1.0001, false},
		{1, -1, false},
		{1, math.Inf(1), false},
		{1, math.NaN(), false},
	} {
		for seed := range uint64(8) {
			rng := rand.New(rand.NewPCG(seed, 0))
			scales := []float64{1, 1, 1}
			for i := range scales {
				scales[i] = math.Pow(10, float64(seed)*10*(rng.Float64()-0.5))
			}
			// The columns of row 0 descend.
			unscaled, err := sparse.New(3, 3, []int{0, 2, 3, 5}, []int32{2, 0, 1, 0, 2}, []float64{test.upper, 4, 4, test.lower, 4})
			if err != nil {
				t.Fatal(err)
			}
			m := unscaled.Map(func(i, j int, value float64) float64 { return scales[i] * value * scales[j] })
			symmetric, err := m.Symmetrize()
			if m.IsSymmetric() != test.expected || (err == nil) != test.expected {
				t.Fatalf("%+v, scales %v: IsSymmetric = %v, Symmetrize error = %v", test, scales, m.IsSymmetric(), err)
			}
			if !test.expected {
				if asymmetry, ok := errors.AsType[*sparse.AsymmetryError](err); !ok || asymmetry.Row != 0 || asymmetry.Col != 2 {
					t.Errorf("%+v: error %v does not name entry (0, 2)", test, err)
				}
				continue
			}
			var mean mat.Dense
			mean.Add(m, m.T())
			mean.Scale(0.5, &mean)
			if !mat.Equal(symmetric, &mean) || !sparse.AreMirrored(symmetric.ToTriplets()) {
				t.Errorf("%+v: Symmetrize = %v, expected %v", test, mat.Formatted(symmetric), mat.Formatted(&mean))
			}
		}
	}
}

func TestAreMirroredPairsTripletsAcrossParts(t *testing.T) {
	forward := sparse.Triplets{Rows: []int32{0, 1}, Cols: []int32{2, 1}}
	backward := sparse.Triplets{Rows: []int32{2, 0}, Cols: []int32{0, 1}, Values: []float64{1, 0}}
	if !sparse.AreMirrored(forward, backward) || sparse.AreMirrored(forward) || sparse.AreMirrored(forward, backward, forward) {
		t.Error("expected true only if each triplet has its own mirrored triplet")
	}
}
