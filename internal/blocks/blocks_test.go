package blocks_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/blocks"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func buildMatrix(t *testing.T, rows, cols int, entries sparse.Triplets) *sparse.Matrix {
	t.Helper()
	a, err := sparse.FromTriplets(rows, cols, entries)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func readMatrix(t *testing.T, path string) *sparse.Matrix {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	m, err := graphio.ReadMatrix(t.Context(), file, graphio.Options{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	return m.Matrix
}

// findAndValidate runs Find, and checks the invariants that hold for any matrix.
func findAndValidate(t *testing.T, a *sparse.Matrix, opts blocks.Options) *blocks.Structure {
	t.Helper()
	b, err := blocks.Find(t.Context(), a, opts)
	if err != nil {
		t.Fatal(err)
	}
	rows, cols := a.Dims()
	d := b.Decomposition
	for _, side := range []struct {
		n              int
		p              graph.Partition
		order, blockOf []int32
		sums           []float64
	}{{rows, b.Rows, b.RowOrder, d.RowBlock, b.Scaled.RowSums()}, {cols, b.Cols, b.ColOrder, d.ColBlock, b.Scaled.ColumnSums()}} {
		if !slices.Equal(slices.Sorted(slices.Values(side.order)), graph.Singletons(side.n).Labels) || slices.Contains(side.p.Sizes(), 0) {
			t.Fatalf("the order %v is not a permutation, or %v has an empty cluster", side.order, side.p)
		}
		for index, i := range side.order {
			if previous := side.order[max(index-1, 0)]; side.p.Labels[previous] > side.p.Labels[i] || side.blockOf[previous] > side.blockOf[i] {
				t.Fatalf("clusters or blocks are out of order at position %d", index)
			}
			if d.IsSquare(side.blockOf[i]) && math.Abs(side.sums[i]-1) > 1.001e-6 {
				t.Fatalf("sum %d is %g", i, side.sums[i])
			}
		}
	}
	for i := range rows {
		columns, values := b.Scaled.Row(i)
		for index, j := range columns {
			if expected := b.RowScale[i] * math.Abs(a.At(i, int(j))) * b.ColScale[j]; math.Abs(values[index]-expected) > 1e-12 {
				t.Fatalf("scaled entry (%d, %d) is %g, expected %g", i, j, values[index], expected)
			}
		}
	}
	return b
}

// generatePlantedBlocks returns signed entries, mostly in blocks of the given heights
// and widths. Rows and columns are shuffled, and scaled over twelve orders of magnitude.
func generatePlantedBlocks(t *testing.T, heights, widths []int) (a *sparse.Matrix, rows, cols graph.Partition) {
	r := rand.New(rand.NewPCG(1, 2))
	drawPartition := func(sizes []int) (p graph.Partition, scales []float64) {
		for c, size := range sizes {
			for range size {
				p.Labels, scales = append(p.Labels, int32(c)), append(scales, math.Pow(10, 12*r.Float64()-6))
			}
		}
		r.Shuffle(len(p.Labels), func(i, j int) { p.Labels[i], p.Labels[j] = p.Labels[j], p.Labels[i] })
		return graph.Partition{Labels: p.Labels, K: len(sizes)}, scales
	}
	rows, rowScales := drawPartition(heights)
	cols, colScales := drawPartition(widths)
	var entries sparse.Triplets
	for i, c := range rows.Labels {
		for j, d := range cols.Labels {
			if uniform := r.Float64(); uniform < 0.01 || c == d && uniform < 0.3 {
				entries.Add(i, j, rowScales[i]*math.Copysign(1+r.Float64(), r.NormFloat64())*colScales[j])
			}
		}
	}
	return buildMatrix(t, len(rowScales), len(colScales), entries), rows, cols
}

func TestFindRecoversPlantedBlocks(t *testing.T) {
	heights := []int{60, 90, 50, 70}
	for shape, widths := range map[string][]int{"square": heights, "wide": {200, 100, 90, 150}, "tall": {40, 50, 45, 40}} {
		a, rows, cols := generatePlantedBlocks(t, heights, widths)
		for _, method := range embed.Methods() {
			b := findAndValidate(t, a, blocks.Options{Embedding: method})
			if rowNMI, colNMI := compare.Agree(b.Rows, rows).NMI, compare.Agree(b.Cols, cols).NMI; min(rowNMI, colNMI) < 0.97 {
				t.Errorf("%s, %v: NMI %.3f on the rows and %.3f on the columns", shape, method, rowNMI, colNMI)
			}
			for k := range b.Rows.K {
				i, j := b.Rows.Groups().Of(k)[0], b.Cols.Groups().Of(k)[0]
				if rows.Labels[i] != cols.Labels[j] {
					t.Errorf("%s, %v: block %d is off the diagonal", shape, method, k)
				}
			}
		}
	}
}

// The appended blocks are an identity, a large dense block and a wide block.
func TestClustersOfABlockDoNotDependOnOtherBlocks(t *testing.T) {
	sizes := []int{20, 25, 30, 25}
	unsymmetric, _, _ := generatePlantedBlocks(t, sizes, sizes)
	for _, a := range []*sparse.Matrix{unsymmetric, unsymmetric.Gram()} {
		expected := findAndValidate(t, a, blocks.Options{})
		entries, n := a.ToTriplets(), len(expected.RowOrder)
		rows, cols := n, n
		for _, shape := range append(slices.Repeat([][2]int{{1, 1}}, 500), [2]int{200, 200}, [2]int{3, 7}) {
			for index := range shape[0] * shape[1] {
				entries.Add(rows+index/shape[1], cols+index%shape[1], 1)
			}
			if shape[0] == shape[1] {
				entries.Add(rows%n, cols, 5) // above the diagonal blocks
			}
			rows, cols = rows+shape[0], cols+shape[1]
		}
		actual := testdata.SameAtAnyThreads(t, func() *blocks.Structure {
			return findAndValidate(t, buildMatrix(t, rows, cols, entries), blocks.Options{})
		})
		for _, pair := range [][2]graph.Partition{{expected.Rows, actual.Rows}, {expected.Cols, actual.Cols}} {
			if nmi := compare.Agree(pair[0], graph.NewPartition(pair[1].Labels[:n])).NMI; nmi < 1-1e-12 || pair[0].K < 2 {
				t.Errorf("%d clusters alone, with NMI %g to those beside other blocks", pair[0].K, nmi)
			}
		}
	}
}

// Each diagonal block has three dense groups of rows and columns, linked by weak entries.
func TestFindRecoversGroupsInManySmallBlocks(t *testing.T) {
	const groupSize, blockSize, n = 4, 12, 1200
	r := rand.New(rand.NewPCG(5, 6))
	var entries sparse.Triplets
	groups := graph.Partition{Labels: make([]int32, n), K: n / groupSize}
	for i := range n {
		groups.Labels[i] = int32(i / groupSize)
		for j := range groupSize {
			entries.Add(i, i-i%groupSize+j, 1+r.Float64())
		}
		entries.Add(i, i-i%blockSize+(i+groupSize)%blockSize, r.Float64())
	}
	b := findAndValidate(t, buildMatrix(t, n, n, entries), blocks.Options{})
	if b.Decomposition.Blocks != n/blockSize || compare.VI(b.Rows, groups)+compare.VI(b.Cols, groups) > 1e-9 {
		t.Errorf("%d blocks with %d and %d clusters, expected %d with the %d groups", b.Decomposition.Blocks, b.Rows.K, b.Cols.K, n/blockSize, groups.K)
	}
	if len(b.RowTrace.Rounds) == 0 {
		t.Error("the largest block has no trace")
	}
}

func TestTriangleNote(t *testing.T) {
	for name, c := range map[string]struct {
		rows, cols []int32
		expected   bool
	}{
		"strictly lower":    {[]int32{1, 2, 2}, []int32{0, 0, 1}, true},
		"permuted triangle": {[]int32{0, 1, 2, 1, 1}, []int32{0, 1, 2, 0, 2}, true},
		"diagonal":          {[]int32{0, 1, 2}, []int32{0, 1, 2}, false},
		"cycle":             {[]int32{0, 1, 2}, []int32{1, 2, 0}, false},
	} {
		b := findAndValidate(t, buildMatrix(t, 3, 3, sparse.Triplets{Rows: c.rows, Cols: c.cols}), blocks.Options{})
		if strings.Contains(fmt.Sprint(b.Notes), "--symmetrize") != c.expected {
			t.Errorf("%s: the notes are %q", name, b.Notes)
		}
	}
}

// Equation 7.4 of Duff et al., on dense matrices.
func TestModularityMatchesDefinition(t *testing.T) {
	a, _, _ := generatePlantedBlocks(t, []int{40, 50, 60}, []int{40, 50, 60})
	b := testdata.SameAtAnyThreads(t, func() *blocks.Structure { return findAndValidate(t, a, blocks.Options{}) })
	computeReference := func(p mat.Matrix, clusters graph.Partition) (q float64) {
		var product mat.Dense
		product.Mul(p, p.T())
		n := float64(len(clusters.Labels))
		for i, c := range clusters.Labels {
			for j, d := range clusters.Labels {
				if c == d {
					q += (product.At(i, j) - 1/n) / n
				}
			}
		}
		return q
	}
	p := mat.DenseCopyOf(b.Scaled)
	if rows, cols := computeReference(p, b.Rows), computeReference(p.T(), b.Cols); math.Abs(rows-b.RowModularity)+math.Abs(cols-b.ColModularity) > 1e-5 {
		t.Errorf("got %g and %g, expected %g and %g", b.RowModularity, b.ColModularity, rows, cols)
	}
}

func TestFindOnAnyShape(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range 300 {
		rows, cols := r.IntN(25), r.IntN(25)
		if trial%2 == 0 {
			cols = rows
		}
		var entries sparse.Triplets
		for range r.IntN(1 + rows*cols/3) {
			i, j, value := r.IntN(rows), r.IntN(cols), r.NormFloat64()
			if entries.Add(i, j, value); trial%4 == 0 {
				entries.Add(j, i, value)
			}
		}
		findAndValidate(t, buildMatrix(t, rows, cols, entries), blocks.Options{Embedding: embed.Methods()[trial%3]})
	}
}

// Strong diagonal dominance leaves nothing to search, and one dense column must
// not link every pair of rows.
func TestFindOnADominantArrowhead(t *testing.T) {
	const n = 5000
	var entries sparse.Triplets
	for i := range n {
		entries.Add(i, i, 1)
		entries.Add(i, 0, 1e-6)
		entries.Add(0, i, 1e-6)
		entries.Add(i, i/(n/4)*(n/4)+(i*7+1)%(n/4), 0.01)
	}
	if b := findAndValidate(t, buildMatrix(t, n, n, entries), blocks.Options{}); b.Dominant != n || b.Rows.K > n/4 {
		t.Errorf("%d dominant entries, %d row clusters", b.Dominant, b.Rows.K)
	}
}

func TestNotesExplainMissingSupport(t *testing.T) {
	for name, expected := range map[string]string{
		"19_star_no_support.edges":        "structural rank 2 of 6",
		"20_path4_no_total_support.edges": "not total support",
	} {
		if b := findAndValidate(t, readMatrix(t, testdata.Case(name)), blocks.Options{}); !strings.Contains(fmt.Sprint(b.Notes), expected) {
			t.Errorf("%s: the notes are %q", name, b.Notes)
		}
	}
}

func TestFindReturnsErrors(t *testing.T) {
	a, _, _ := generatePlantedBlocks(t, []int{30, 30}, []int{30, 30})
	if _, err := blocks.Find(t.Context(), a.Map(func(int, int, float64) float64 { return math.Inf(1) }), blocks.Options{}); err == nil {
		t.Error("infinite entries were accepted")
	}
	if _, err := blocks.Find(t.Context(), nil, blocks.Options{}); err == nil {
		t.Error("a nil matrix was accepted")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := blocks.Find(ctx, a, blocks.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("expected context.Canceled, got %v", err)
	}
}

// Table 7.1 of Duff et al. has 0.5592 and 0.5004, and 0.5021 for the first vector.
func TestFindOnRbsb480(t *testing.T) {
	a := readMatrix(t, testdata.Public(t, "matrices/rbsb480.mtx"))
	for _, method := range []embed.Method{embed.AMG, embed.Eigen} {
		if b := findAndValidate(t, a, blocks.Options{Embedding: method}); b.Rows.K != 7 || b.RowModularity < 0.555 || b.ColModularity < 0.49 {
			t.Errorf("%v: %d row clusters at %.4f, columns at %.4f", method, b.Rows.K, b.RowModularity, b.ColModularity)
		}
	}
	first := findAndValidate(t, a, blocks.Options{Embedding: embed.Eigen, Vectors: 1}).RowTrace.Rounds[0].Kept
	if first.K != 4 || math.Abs(first.Modularity-0.5021) > 1e-4 {
		t.Errorf("the first vector gives %+v", first)
	}
}

func TestFindOnPublicMatrices(t *testing.T) {
	paths, _ := filepath.Glob(testdata.Public(t, "matrices/*"))
	if len(paths) == 0 {
		t.Fatal("no matrices")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if b := findAndValidate(t, readMatrix(t, path), blocks.Options{}); min(b.RowModularity, b.ColModularity) < 0.2 || b.ScalingError > 1e-6 {
				t.Errorf("modularity %.3f and %.3f, scaling error %g", b.RowModularity, b.ColModularity, b.ScalingError)
			}
		})
	}
}
