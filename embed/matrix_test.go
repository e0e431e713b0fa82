package embed_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

// buildTruss returns the stiffness matrix of a triangulated side × side grid of bars, plus
// shift·I, and its three rigid-body modes. Rows and columns are scaled by random factors.
func buildTruss(t testing.TB, side int, shift float64) (*sparse.Matrix, *mat.Dense) {
	n, rng := 2*side*side, rand.New(rand.NewPCG(1, 2))
	scales, modes := make([]float64, n), mat.NewDense(n, 3, nil)
	var entries sparse.Triplets
	for i := range scales {
		scales[i] = math.Pow(10, 2*rng.Float64()-1)
		entries.Add(i, i, shift*scales[i]*scales[i])
	}
	for node := range side * side {
		x, y := node%side, node/side
		modes.SetRow(2*node, []float64{1 / scales[2*node], 0, -float64(y) / scales[2*node]})
		modes.SetRow(2*node+1, []float64{0, 1 / scales[2*node+1], float64(x) / scales[2*node+1]})
		for _, step := range [][2]int{{1, 0}, {0, 1}, {1, 1}} {
			if x+step[0] == side || y+step[1] == side {
				continue
			}
			other, dx, dy := node+step[0]+side*step[1], float64(step[0]), float64(step[1])
			rows, elongations := []int{2 * node, 2*node + 1, 2 * other, 2*other + 1}, []float64{-dx, -dy, dx, dy}
			for a, i := range rows {
				for b, j := range rows {
					entries.Add(i, j, elongations[a]*elongations[b]*(scales[i]*scales[j]))
				}
			}
		}
	}
	a, err := sparse.FromTriplets(n, n, entries)
	if err != nil {
		t.Fatal(err)
	}
	return a, modes
}

func TestSmoothVectorsOfAMatrixAgreeWithADenseSolve(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		side  int
		shift float64
	}{{2, 1}, {13, 0}, {13, 1e-3}, {13, 10}} {
		a, modes := buildTruss(t, c.side, c.shift)
		n, _ := a.Dims()
		scaled := mat.NewSymDense(n, nil)
		for i := range n {
			for j := range i + 1 {
				scaled.SetSym(i, j, a.At(i, j)/math.Sqrt(a.At(i, i)*a.At(j, j)))
			}
		}
		var reference mat.EigenSym
		reference.Factorize(scaled, false)
		for _, nearNull := range []mat.Matrix{nil, modes} {
			e, err := embed.ComputeFromMatrix(t.Context(), a, embed.MatrixOptions{Dim: 10, NearNullVectors: nearNull})
			if err != nil {
				t.Fatal(err)
			}
			if expected := reference.Values(nil)[:min(n, 10)]; !floats.EqualApprox(e.Values, expected, 1e-9) {
				t.Errorf("%+v: values %v, expected %v", c, e.Values, expected)
			}
			for j, value := range e.Values {
				x, product, norm, residual := mat.Col(nil, j, e.Coordinates()), make([]float64, n), 0.0, 0.0
				a.MulVec(product, x)
				for i, entry := range x {
					norm, residual = norm+a.At(i, i)*entry*entry, residual+math.Pow(product[i]-value*a.At(i, i)*entry, 2)/a.At(i, i)
				}
				if math.Abs(norm-1) > 1e-9 || math.Abs(math.Sqrt(residual)-e.Residuals[j]) > 1e-9 || e.Residuals[j] > 1e-6 {
					t.Errorf("%+v, vector %d: squared norm %v, residual %g, stated as %g", c, j, norm, math.Sqrt(residual), e.Residuals[j])
				}
			}
		}
	}
}

func TestSmoothVectorsRefuseBadInput(t *testing.T) {
	indefinite, modes := buildTruss(t, 12, -0.1)
	if _, err := embed.ComputeFromMatrix(t.Context(), indefinite, embed.MatrixOptions{}); !errors.Is(err, solve.ErrIndefinite) {
		t.Errorf("an indefinite matrix gives the error %v", err)
	}
	a, _ := buildTruss(t, 3, 1)
	for name, nearNull := range map[string]mat.Matrix{"too many rows": modes, "zero": mat.NewDense(18, 1, nil)} {
		if _, err := embed.ComputeFromMatrix(t.Context(), a, embed.MatrixOptions{NearNullVectors: nearNull}); err == nil {
			t.Errorf("near-null vectors, %s: no error", name)
		}
	}
}

func BenchmarkSmoothVectorsOfATruss(b *testing.B) {
	a, modes := buildTruss(b, 150, 1e-8)
	for name, nearNull := range map[string]mat.Matrix{"alone": nil, "with rigid-body modes": modes} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := embed.ComputeFromMatrix(b.Context(), a, embed.MatrixOptions{NearNullVectors: nearNull}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
