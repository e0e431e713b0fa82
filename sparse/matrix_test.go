package sparse_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func ExampleMatrix_MulVec() {
	var entries sparse.Triplets
	entries.Add(0, 0, 2)
	entries.Add(0, 2, 1)
	entries.Add(1, 1, 3)
	m, err := sparse.FromTriplets(2, 3, entries)
	if err != nil {
		panic(err)
	}
	product := make([]float64, 2)
	m.MulVec(product, []float64{1, 10, 100})
	fmt.Println(product)
	// Output: [102 30]
}

// twins returns a random matrix, in compressed rows with their columns in any
// order and dense. Its entries are small whole numbers, so sums are exact.
func twins(rng *rand.Rand, rows, cols int) (*sparse.Matrix, *mat.Dense) {
	dense, density, pattern := mat.NewDense(rows, cols, nil), rng.Float64(), rng.IntN(3) == 0
	offsets := []int{0}
	var columns []int32
	var values []float64
	for i := range rows {
		for _, j := range rng.Perm(cols) {
			if rng.Float64() < density {
				columns = append(columns, int32(j))
				if dense.Set(i, j, 1); !pattern {
					dense.Set(i, j, []float64{-2, -1, 1, 3}[rng.IntN(4)])
					values = append(values, dense.At(i, j))
				}
			}
		}
		offsets = append(offsets, len(columns))
	}
	m, err := sparse.New(rows, cols, offsets, columns, values)
	if err != nil {
		panic(err)
	}
	return m, dense
}

func wholeNumbers(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(rng.IntN(7) - 3)
	}
	return x
}

// choice returns some of the numbers under n, at least one, in any order.
func choice(rng *rand.Rand, n int) (chosen []int32) {
	for _, i := range rng.Perm(n)[:1+rng.IntN(n)] {
		chosen = append(chosen, int32(i))
	}
	return chosen
}

func tabulate(rows, cols int, entry func(i, j int) float64) *mat.Dense {
	dense := mat.NewDense(rows, cols, nil)
	dense.Apply(func(i, j int, _ float64) float64 { return entry(i, j) }, dense)
	return dense
}

func product(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

func vector(x []float64) mat.Matrix { return mat.NewVecDense(len(x), x) }

// expect also holds a sparse result to New's rules, and to one entry a place.
func expect(t rapid.TB, what string, got, want mat.Matrix) {
	if m, ok := got.(*sparse.Matrix); ok {
		rows, cols := m.Dims()
		offsets, columns, values := m.Raw()
		if _, err := sparse.New(rows, cols, offsets, columns, values); err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		for i := range rows {
			if row, _ := m.Row(i); len(slices.Compact(slices.Sorted(slices.Values(row)))) < len(row) {
				t.Fatalf("%s repeats a column in row %d", what, i)
			}
		}
	}
	if !mat.Equal(got, want) {
		t.Fatalf("%s is\n%v\nwant\n%v", what, mat.Formatted(got, mat.Excerpt(8)), mat.Formatted(want, mat.Excerpt(8)))
	}
}

func checkAlgebra(t rapid.TB, rng *rand.Rand, rows, cols int) {
	m, dense := twins(rng, rows, cols)
	expect(t, "Transpose", m.Transpose(), dense.T())
	expect(t, "RowSums", vector(m.RowSums()), product(dense, vector(slices.Repeat([]float64{1}, cols))))
	x, y := wholeNumbers(rng, cols), wholeNumbers(rng, rows)
	m.MulVec(y, x)
	expect(t, "MulVec", vector(y), product(dense, vector(x)))
	expect(t, "Map", m.Map(func(i, j int, value float64) float64 { return value * float64(1+i+2*j) }),
		tabulate(rows, cols, func(i, j int) float64 { return dense.At(i, j) * float64(1+i+2*j) }))
	expect(t, "Filter", m.Filter(func(i, j int, value float64) bool { return (i+j)%2 == 1 && value > 0 }),
		tabulate(rows, cols, func(i, j int) float64 { return float64((i+j)%2) * max(0, dense.At(i, j)) }))
	someRows, someCols := choice(rng, rows), choice(rng, cols)
	expect(t, "Select", m.Select(someRows, someCols),
		tabulate(len(someRows), len(someCols), func(i, j int) float64 { return dense.At(int(someRows[i]), int(someCols[j])) }))
}

func checkContract(t rapid.TB, rng *rand.Rand, n, count int) {
	m, dense := twins(rng, n, n)
	offDiagonal, diagonal := m.SplitDiagonal()
	expect(t, "the diagonal", mat.NewDiagDense(n, diagonal), dense.DiagView())
	labels, prolongation := make([]int32, n), mat.NewDense(n, count, nil)
	for i := range labels {
		labels[i] = int32(rng.IntN(count))
		prolongation.Set(i, int(labels[i]), 1)
	}
	coarse, coarseDiagonal := offDiagonal.Contract(diagonal, labels, count)
	want := product(prolongation.T(), dense, prolongation)
	expect(t, "Contract's diagonal", mat.NewDiagDense(count, coarseDiagonal), want.DiagView())
	want.Sub(want, mat.NewDiagDense(count, coarseDiagonal))
	expect(t, "Contract", coarse, want)
}

func TestAgainstDenseMatrices(t *testing.T) {
	testdata.Check(t, 500, func(t *rapid.T) {
		rng, size := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, 20)
		checkAlgebra(t, rng, size.Draw(t, "rows"), size.Draw(t, "cols"))
		checkContract(t, rng, size.Draw(t, "n"), size.Draw(t, "count"))
	})
}

func TestAgainstDenseMatricesOfSeveralChunks(t *testing.T) {
	for seed := range uint64(3) {
		rng := rand.New(rand.NewPCG(seed, 0))
		checkAlgebra(t, rng, 1500, 100)
		checkContract(t, rng, 400, 60)
		checkContract(t, rng, 400, 2) // groups longer than a chunk
	}
}

func TestNewRefusesBadArrays(t *testing.T) {
	for name, c := range map[string]struct {
		offsets []int
		columns []int32
		values  []float64
	}{
		"too few offsets":   {[]int{0, 1}, []int32{0}, nil},
		"falling offsets":   {[]int{0, 2, 1}, []int32{0}, nil},
		"a first offset":    {[]int{1, 1, 1}, []int32{0}, nil},
		"a column too far":  {[]int{0, 1, 1}, []int32{2}, nil},
		"a negative column": {[]int{0, 1, 1}, []int32{-1}, nil},
		"too many values":   {[]int{0, 1, 1}, []int32{0}, []float64{1, 2}},
	} {
		if _, err := sparse.New(2, 2, c.offsets, c.columns, c.values); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
