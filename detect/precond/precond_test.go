package precond_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect/precond"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

var methods = []precond.Method{precond.V0, precond.V1, precond.ZS}

func square(t *testing.T, n int, entries sparse.Triplets) *sparse.Matrix {
	t.Helper()
	a, err := sparse.FromTriplets(n, n, entries)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func build(t *testing.T, a *sparse.Matrix, opts precond.Options) *precond.Preconditioner {
	t.Helper()
	p, err := precond.New(t.Context(), a, opts)
	if err != nil {
		t.Fatalf("%v: %v", opts.Method, err)
	}
	return p
}

// solved runs GMRES for b = A·1, and checks the residual that it reports.
func solved(t *testing.T, a *sparse.Matrix, m solve.Preconditioner, tol float64) *solve.Result {
	t.Helper()
	b := a.RowSums()
	result, err := solve.GMRES(t.Context(), a, b, m, solve.Settings{Tol: tol, ResidualOnly: true})
	if err == nil {
		err = result.Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	image := make([]float64, len(b))
	a.MulVec(image, result.X)
	if residual := floats.Distance(image, b, 2) / floats.Norm(b, 2); math.Abs(residual-result.Residual) > 1e-6*tol+1e-15 {
		t.Errorf("the residual is %g, but %g is reported", residual, result.Residual)
	}
	return result
}

// hiddenBlocks has weakly coupled blocks of signed entries. Its rows and columns
// are shuffled apart from each other, and scaled over four decades.
func hiddenBlocks(t *testing.T, blocks, size int) (*sparse.Matrix, graph.Partition) {
	r, n := rand.New(rand.NewPCG(1, 2)), blocks*size
	rowAt, colAt, scales := r.Perm(n), r.Perm(n), make([]float64, n)
	for i := range scales {
		scales[i] = math.Pow(10, 4*r.Float64())
	}
	truth := graph.Partition{Labels: make([]int32, n), K: blocks}
	var entries sparse.Triplets
	for i := range n {
		truth.Labels[rowAt[i]] = int32(i / size)
		for j := range n {
			if chance := r.Float64(); i/size == j/size && chance < 0.5 {
				entries.Add(rowAt[i], colAt[j], scales[i]*r.NormFloat64()*scales[n-1-j])
			} else if chance < 0.01 {
				entries.Add(rowAt[i], colAt[j], scales[i]*1e-3*scales[n-1-j])
			}
		}
	}
	return square(t, n, entries), truth
}

func TestHiddenBlocksAreFound(t *testing.T) {
	a, truth := hiddenBlocks(t, 8, 30)
	for _, method := range methods {
		var p *precond.Preconditioner
		blocks := testdata.SameAtAnyThreads(t, func() graph.Partition {
			p = build(t, a, precond.Options{Method: method})
			return p.Blocks
		})
		if nmi := compare.Agree(blocks, truth).NMI; nmi < 0.999 {
			t.Errorf("%v: NMI %.3f with %d blocks", method, nmi, blocks.K)
		}
		if iterations := solved(t, a, p, 1e-10).Iterations; iterations > 10 {
			t.Errorf("%v: %d iterations", method, iterations)
		}
	}
}

func TestAgainstDenseSolve(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for trial := range 150 {
		n := 1 + r.IntN(40)
		var entries sparse.Triplets
		for i, j := range r.Perm(n) {
			entries.Add(i, j, 1+r.Float64())
		}
		for range r.IntN(4 * n) { // few leave the matrix reducible
			entries.Add(r.IntN(n), r.IntN(n), r.NormFloat64())
		}
		a, opts := square(t, n, entries), precond.Options{Method: methods[trial%3], Blocks: r.IntN(10)}
		p := build(t, a, opts)
		if opts.Method != precond.V0 && p.Blocks.K > cmp.Or(opts.Blocks, precond.DefaultBlocks) {
			t.Errorf("%+v gave %d blocks", opts, p.Blocks.K)
		}
		var want mat.VecDense
		if err := want.SolveVec(mat.DenseCopyOf(a), mat.NewVecDense(n, a.RowSums())); err != nil {
			t.Fatal(err)
		}
		if x := solved(t, a, p, 1e-11).X; !floats.EqualApprox(x, want.RawVector().Data, 1e-6) {
			t.Fatalf("%+v: x = %v", opts, x)
		}
	}
}

// Eight equal parts of a 64 × 64 grid can do with 256 cut edges; strips take 448.
func TestZSCutsAGridEvenlyAndLightly(t *testing.T) {
	const side = 64
	var entries, edges sparse.Triplets
	for v := range side * side {
		entries.Add(v, v, 4)
		for _, u := range []int{v - side, v - 1} {
			if u >= 0 && (u == v-side || v%side > 0) {
				entries.Add(v, u, -1)
				entries.Add(u, v, -1)
				edges.Add(v, u, 1)
			}
		}
	}
	blocks, cut := build(t, square(t, side*side, entries), precond.Options{}).Blocks, 0
	for at, v := range edges.Rows {
		if blocks.Labels[v] != blocks.Labels[edges.Cols[at]] {
			cut++
		}
	}
	if sizes := blocks.Sizes(); blocks.K != 8 || slices.Max(sizes) > side*side/8*11/10 || cut > 300 {
		t.Errorf("blocks of %v rows cut %d edges", sizes, cut)
	}
}

func TestRefusals(t *testing.T) {
	ones := sparse.Triplets{Rows: []int32{0, 0, 1, 1}, Cols: []int32{0, 1, 0, 1}}
	wide, err := sparse.FromTriplets(2, 3, ones)
	if err != nil {
		t.Fatal(err)
	}
	large, _ := hiddenBlocks(t, 4, 30)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range methods {
		opts := precond.Options{Method: method, Blocks: 1}
		var singular *solve.SingularError
		if _, err := precond.New(t.Context(), square(t, 2, ones), opts); !errors.As(err, &singular) || !strings.Contains(err.Error(), "the matrix is singular") {
			t.Errorf("%v, a singular block: %v", method, err)
		}
		if _, err := precond.New(t.Context(), square(t, 3, ones), opts); err == nil || !strings.Contains(err.Error(), "structurally singular") {
			t.Errorf("%v, an empty row: %v", method, err)
		}
		if _, err := precond.New(t.Context(), wide, opts); err == nil {
			t.Errorf("%v took a wide matrix", method)
		}
		if _, err := precond.New(ended, large, opts); !errors.Is(err, context.Canceled) {
			t.Errorf("%v, canceled: %v", method, err)
		}
	}
	if _, err := precond.New(t.Context(), large, precond.Options{Blocks: -1}); err == nil {
		t.Error("a negative number of blocks was taken")
	}
}

// The counts are a reference implementation's, for V0, V1 and ZS with METIS. The
// benchmark has the three larger matrices of Figure 8.4 too.
func TestIterationsOnPublicMatrices(t *testing.T) {
	for name, reference := range map[string][3]int{
		"rbsb480.mtx": {189, 189, 261}, "685_bus.mtx": {42, 37, 35}, "gre_1107.mtx": {186, 174, 164},
		"cage8.mtx.gz": {9, 9, 9}, "cage9.mtx.gz": {9, 9, 8},
	} {
		file, err := os.Open(testdata.Public(t, "matrices/"+name))
		if err != nil {
			t.Fatal(err)
		}
		m, err := graphio.ReadMatrix(t.Context(), file, graphio.Options{Name: name})
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		for at, method := range methods {
			p := build(t, m.Matrix, precond.Options{Method: method})
			if got := solved(t, m.Matrix, p, 1e-6).Iterations; float64(got) > 1.15*float64(reference[at]) {
				t.Errorf("%s, %v: %d iterations, the reference %d", name, method, got, reference[at])
			}
		}
	}
}
