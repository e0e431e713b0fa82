package kernel

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// compareWithReference runs compute with the assembly and with the Go reference
// implementation, and compares the results to the accuracy of their type.
func compareWithReference[T float32 | float64](t *testing.T, compute func() []T) {
	t.Helper()
	skipWithoutSIMD(t)
	tolerance := 1e-4
	if reflect.TypeFor[T]().Kind() == reflect.Float64 {
		tolerance = 1e-13
	}
	actual := compute()
	useSIMD = false
	defer func() { useSIMD = true }()
	expected := compute()
	if !slices.ContainsFunc(expected, func(v T) bool { return v != 0 }) {
		t.Fatal("the reference implementation computed only zeros")
	}
	for i := range expected {
		if !(math.Abs(float64(actual[i]-expected[i])) <= tolerance*(1+math.Abs(float64(expected[i])))) {
			t.Fatalf("value %d: the assembly gives %v, the reference %v", i, actual[i], expected[i])
		}
	}
}

func skipWithoutSIMD(t *testing.T) {
	t.Helper()
	if !useSIMD {
		t.Skip("this processor runs only the reference implementation")
	}
}

func uniform(n int, lo, hi float32) []float32 {
	rng := rand.New(rand.NewPCG(uint64(n), 1))
	values := make([]float32, n)
	for i := range values {
		values[i] = lo + (hi-lo)*rng.Float32()
	}
	return values
}

// testRows is odd, so that tiles and groups of rows leave a rest.
const testRows = 203

// eachMatrix calls test with a random matrix that has some empty rows, as a
// pattern and with weights, and for a narrow and a wide block.
func eachMatrix(test func(offsets []int, columns []int32, weights []float32, stride int)) {
	rng := rand.New(rand.NewPCG(1, 2))
	offsets := []int{0}
	var columns []int32
	var weights []float32
	for range testRows {
		for _, j := range rng.Perm(testRows)[:rng.IntN(9)] {
			columns, weights = append(columns, int32(j)), append(weights, rng.Float32())
		}
		offsets = append(offsets, len(columns))
	}
	for _, stride := range []int{16, 48} {
		test(offsets, columns, nil, stride)
		test(offsets, columns, weights, stride)
	}
}

func TestSweep(t *testing.T) {
	eachMatrix(func(offsets []int, columns []int32, weights []float32, stride int) {
		compareWithReference(t, func() []float32 {
			s := Sweep{Offsets: offsets, Columns: columns, Weights: weights, MaxWeight: 0.7, Terms: uniform(3*testRows, 0, 1),
				Mean: uniform(stride, -1, 1), X: uniform(testRows*stride, -1, 1),
				Stride: stride, Alpha: 2, Beta: -0.5, Gamma: 0.25}
			sums := make([]float32, 2*stride)
			dst := uniform(testRows*stride, 0, 2)
			s.Rows(dst[3*stride:], 3, 90, sums[:stride])
			s.Rows(dst[90*stride:], 90, testRows, sums[stride:])
			return append(dst, sums...)
		})
	})
}

func TestPartners(t *testing.T) {
	eachMatrix(func(offsets []int, columns []int32, weights []float32, stride int) {
		compareWithReference(t, func() (out []float32) {
			p := Partners{Offsets: offsets, Columns: columns, Weights: weights, Terms: uniform(2*testRows, 0.1, 1),
				X: uniform(testRows*stride, -1, 1), Stride: stride, Chance: 2}
			keys := make([]uint64, 2*testRows)
			p.Rows(0, 90, keys)
			p.Rows(90, testRows, keys[180:])
			for _, key := range keys {
				score, position := SplitKey(key)
				out = append(out, score, float32(position))
			}
			return out
		})
	})
}

func TestGram(t *testing.T) {
	for _, symmetric := range []bool{false, true} {
		compareWithReference(t, func() []float32 {
			dst := uniform(32*48, 0, 1)
			Gram(dst, uniform(testRows*32, -1, 1), 32, uniform(testRows*48, -1, 1), 48, uniform(testRows, 0, 1), symmetric)
			return dst
		})
	}
}

func TestAddProduct(t *testing.T) {
	compareWithReference(t, func() []float32 {
		dst := uniform(testRows*48, 0, 1)
		AddProduct(dst, 48, uniform(testRows*32, -1, 1), 32, uniform(21*48, -1, 1))
		return dst
	})
}

func TestSquaredNorms(t *testing.T) {
	compareWithReference(t, func() []float32 {
		dst := make([]float32, testRows)
		SquaredNorms(dst, uniform(testRows*48, -1, 1), 48, 32)
		return dst
	})
}

func TestAddRows(t *testing.T) {
	labels := make([]int32, testRows)
	for i := range labels {
		labels[i] = int32(i * i % 7)
	}
	compareWithReference(t, func() []float32 {
		dst := uniform(7*32, 0, 1)
		AddRows(dst, uniform(testRows*32, -1, 1), 32, labels, uniform(testRows, 0, 1))
		return dst
	})
}

// The callers index by the column, so it must be valid for any scores.
func TestArgMaxOfNaNIsValidColumn(t *testing.T) {
	const width = 2 * Lanes
	columns := []int32{-1}
	ArgMax(columns, make([]float32, 1), slices.Repeat([]float32{float32(math.NaN())}, width), make([]float32, width))
	if columns[0] < 0 || columns[0] >= width {
		t.Errorf("column = %d, expected one from 0 to %d", columns[0], width-1)
	}
}

func TestArgMax(t *testing.T) {
	for _, width := range []int{16, 48} {
		compareWithReference(t, func() []float32 {
			scores, bias := uniform(testRows*width, -4, 4), uniform(width, -4, 0)
			for _, values := range [][]float32{scores, bias} {
				for i, v := range values {
					values[i] = float32(int(v)) // whole numbers make ties
				}
			}
			columns, sums := make([]int32, testRows), make([]float32, testRows)
			ArgMax(columns, sums, scores, bias)
			for _, c := range columns {
				sums = append(sums, float32(c))
			}
			return sums
		})
	}
}

func TestMultiplyRowsMatchesFloat64(t *testing.T) {
	const maxWeight = 0.7
	eachMatrix(func(offsets []int, columns []int32, weights []float32, _ int) {
		x, product := uniform(testRows, -1, 1), make([]float32, testRows)
		MultiplyRows(product, offsets, columns, weights, maxWeight, x)
		for i, actual := range product {
			expected := 0.0
			for entry := offsets[i]; entry < offsets[i+1]; entry++ {
				weight := 1.0
				if weights != nil {
					weight = min(float64(weights[entry]), maxWeight)
				}
				expected += weight * float64(x[columns[entry]])
			}
			if math.Abs(float64(actual)-expected) > 1e-5 {
				t.Errorf("row %d is %v, expected %v", i, actual, expected)
			}
		}
	})
}
