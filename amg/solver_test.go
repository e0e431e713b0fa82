package amg_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

// diffusion is bilinear finite elements on a square for a medium that conducts
// only epsilon as well across the given angle as along it.
func diffusion(t testing.TB, side int, epsilon, angle, shift float64) *sparse.Matrix {
	t.Helper()
	sin, cos := math.Sincos(angle)
	xx, yy, xy := cos*cos+epsilon*sin*sin, sin*sin+epsilon*cos*cos, (1-epsilon)*sin*cos
	stiffness, mass := [3]float64{-1, 2, -1}, [3]float64{1.0 / 6, 4.0 / 6, 1.0 / 6}
	var entries sparse.Triplets
	for v := range side * side {
		entries.Add(v, v, shift)
		for neighbor := range 9 {
			i, j := neighbor%3, neighbor/3
			if x, y := v%side+i-1, v/side+j-1; min(x, y) >= 0 && max(x, y) < side {
				entries.Add(v, y*side+x, xx*stiffness[i]*mass[j]+yy*mass[i]*stiffness[j]-xy*float64((i-1)*(j-1))/2)
			}
		}
	}
	a, err := sparse.FromTriplets(side*side, side*side, entries)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// inRange returns A x for a random x.
func inRange(a *sparse.Matrix) []float64 {
	n, _ := a.Dims()
	rng, x, b := rand.New(rand.NewPCG(1, 2)), make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	a.MulVec(b, x)
	return b
}

func solved(t *testing.T, a *sparse.Matrix, b []float64, opts amg.SolverOptions) (*amg.Solver, *solve.Result) {
	t.Helper()
	s, err := amg.NewSolver(t.Context(), a, opts)
	if err != nil {
		t.Fatal(err)
	}
	result, err := solve.CG(t.Context(), a, b, s, solve.Settings{Tol: 1e-10})
	if err != nil || result.Err() != nil {
		t.Fatalf("%+v: %v, %v", opts, err, result)
	}
	product := make([]float64, len(b))
	if a.MulVec(product, result.X); !(floats.Distance(product, b, 2) <= 1.01e-10*floats.Norm(b, 2)) {
		t.Fatalf("%+v: the residual is %g", opts, floats.Distance(product, b, 2))
	}
	return s, result
}

func TestEveryCycleAndCompositionAgreesWithADenseSolve(t *testing.T) {
	a := diffusion(t, 24, 0.01, math.Pi/8, 0)
	b := inRange(a)
	var want mat.VecDense
	if err := want.SolveVec(mat.DenseCopyOf(a), mat.NewVecDense(len(b), b)); err != nil {
		t.Fatal(err)
	}
	for _, cycle := range []amg.Cycle{amg.VCycle, amg.WCycle, amg.KCycle} {
		for _, composition := range []amg.Composition{amg.Symmetrized, amg.Multiplicative, amg.Additive} {
			_, result := solved(t, a, b, amg.SolverOptions{Cycle: cycle, Composition: composition, Stages: 3})
			if !floats.EqualApprox(result.X, want.RawVector().Data, 1e-7) || result.Iterations > 50 {
				t.Errorf("%v, %v: off by %g after %d iterations", cycle, composition, floats.Distance(result.X, want.RawVector().Data, 2), result.Iterations)
			}
		}
	}
}

// The power method's ρ is at most the spectral radius of I − B A, and close to it.
func TestRhoIsThatOfTheErrorPropagator(t *testing.T) {
	a := diffusion(t, 14, 0.01, math.Pi/8, 0)
	n, _ := a.Dims()
	s, err := amg.NewSolver(t.Context(), a, amg.SolverOptions{Cycle: amg.VCycle, Stages: 2})
	if err != nil {
		t.Fatal(err)
	}
	propagator := mat.NewDense(n, n, nil)
	for j := range n {
		row := propagator.RawRowView(j)
		s.Apply(row, mat.Col(nil, j, a))
		row[j]--
	}
	var eigen mat.Eigen
	if !eigen.Factorize(propagator, mat.EigenNone) {
		t.Fatal("the dense solve failed")
	}
	radius := 0.0
	for _, value := range eigen.Values(nil) {
		radius = max(radius, math.Hypot(real(value), imag(value)))
	}
	if rho := s.Rho[1]; rho > radius+1e-12 || rho < 0.85*radius {
		t.Errorf("ρ is %g and the spectral radius %g", rho, radius)
	}
}

func TestStagesLowerRhoOnAnAnisotropicProblem(t *testing.T) {
	a := diffusion(t, 50, 0.001, math.Pi/8, 0)
	_, one := solved(t, a, inRange(a), amg.SolverOptions{})
	s, several := solved(t, a, inRange(a), amg.SolverOptions{Rho: 0.4})
	if last := len(s.Rho) - 1; s.Rho[0] < 0.7 || s.Rho[last] > 0.4 || s.Rho[last-1] <= 0.4 || last > 7 || 2*several.Iterations > one.Iterations {
		t.Errorf("ρ %.2f, with %d iterations against %d", s.Rho, several.Iterations, one.Iterations)
	}
}

func TestIterationsHardlyGrowWithTheMesh(t *testing.T) {
	for _, side := range []int{1, 2, 30, 150} {
		a := diffusion(t, side, 1, 0, 0)
		if s, result := solved(t, a, inRange(a), amg.SolverOptions{}); result.Iterations > 20 || s.Hierarchies[0].OperatorComplexity() > 1.5 {
			t.Errorf("side %d: %d iterations with\n%v", side, result.Iterations, s.Hierarchies[0])
		}
	}
}

func TestLaplacians(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	const n = 3000
	for name, parent := range map[string]func(v int) (u int, weight float64){
		"path":         func(v int) (int, float64) { return v - 1, 1 },
		"star":         func(int) (int, float64) { return 0, 1 },
		"pairs":        func(v int) (int, float64) { return v &^ 1, 1 },
		"forest":       func(v int) (int, float64) { return v - rng.IntN(min(v, 20)), 1 },
		"wide weights": func(v int) (int, float64) { return rng.IntN(v), math.Pow(10, 6*rng.Float64()) },
		"tiny weights": func(v int) (int, float64) { return v / 2, 1e-120 },
	} {
		t.Run(name, func(t *testing.T) {
			*rng = *rand.New(rand.NewPCG(3, 4)) // independent of the map's order
			var edges sparse.Triplets
			for v := 1; v < n; v++ {
				u, weight := parent(v)
				edges.Add(u, v, weight)
			}
			g, err := graph.FromEdges(n+1, edges) // the last vertex is isolated
			if err != nil {
				t.Fatal(err)
			}
			a := solve.Laplacian(g)
			b := inRange(a)
			for _, stages := range []int{0, 2} {
				if _, result := solved(t, a, b, amg.SolverOptions{Stages: stages}); result.Iterations > 60 {
					t.Errorf("%d iterations with %d stages", result.Iterations, stages)
				}
			}
			s, _ := solved(t, a, b, amg.SolverOptions{})
			b[0] += floats.Norm(b, 2) / 100
			if _, err := solve.CG(t.Context(), a, b, s, solve.Settings{}); !errors.Is(err, solve.ErrInconsistent) {
				t.Errorf("an inconsistent right-hand side gave %v", err)
			}
		})
	}
}

// The coarse levels of an expander are dense, and not swept. Wide weights need
// them all the same, and a long tail needs their sweeps.
func TestEveryCycleOnAnExpander(t *testing.T) {
	const n, degree = 4000, 12
	for _, c := range []struct{ decades, tail, iterations int }{{8, 0, 35}, {0, 300, 60}} {
		rng := rand.New(rand.NewPCG(5, 6))
		var edges sparse.Triplets
		for at := range n * degree / 2 {
			edges.Add(at%n, rng.IntN(n), math.Pow(10, float64(c.decades)*rng.Float64()))
		}
		for v := n; v < n+c.tail; v++ {
			edges.Add(v-1, v, 1)
		}
		g, err := graph.FromEdges(n+c.tail, edges)
		if err != nil {
			t.Fatal(err)
		}
		a := solve.Laplacian(g)
		for _, cycle := range []amg.Cycle{amg.VCycle, amg.WCycle, amg.KCycle} {
			s, result := solved(t, a, inRange(a), amg.SolverOptions{Cycle: cycle, Stages: 1})
			if result.Iterations > c.iterations || s.Rho[0] >= 1 {
				t.Errorf("%+v, %v: %d iterations and ρ %.2f", c, cycle, result.Iterations, s.Rho[0])
			}
		}
	}
}

func TestSolverRefusesOtherMatrices(t *testing.T) {
	spd := diffusion(t, 30, 1, 0, 0)
	for _, c := range []struct {
		a    *sparse.Matrix
		want error
	}{
		{diffusion(t, 30, 1, 0, -5), solve.ErrIndefinite},
		{diffusion(t, 30, 1, 0, -2), solve.ErrIndefinite},
		{diffusion(t, 30, 1, 0, -0.1), solve.ErrIndefinite},
		{spd.Map(func(i, j int, v float64) float64 { return v + 1e-3*float64(min(1, max(0, i-j))) }), solve.ErrUnsymmetric},
	} {
		s, err := amg.NewSolver(t.Context(), c.a, amg.SolverOptions{})
		if err == nil {
			var result *solve.Result
			if result, err = solve.CG(t.Context(), c.a, inRange(c.a), s, solve.Settings{}); err == nil {
				err = result.Err()
			}
		}
		if !errors.Is(err, c.want) {
			t.Errorf("got %v, want %v", err, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := amg.NewSolver(ctx, spd, amg.SolverOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

func TestSolverIsTheSameAtAnyThreads(t *testing.T) {
	made, err := generate.LFR{Vertices: 10000, Degree: 6, Mixing: 0.2}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	a := solve.Laplacian(made.Graph)
	testdata.SameAtAnyThreads(t, func() []float64 {
		s, result := solved(t, a, inRange(a), amg.SolverOptions{Stages: 2})
		return slices.Concat(s.Rho, result.X)
	})
}

// The resistance between the ends of a chain of 1000 unit resistors.
func ExampleNewSolver() {
	ctx := context.Background()
	chain, _ := generate.Grid{Shape: []int{1001}}.Generate(ctx, 0)
	a, currents := solve.Laplacian(chain.Graph), make([]float64, 1001)
	currents[0], currents[1000] = 1, -1

	solver, err := amg.NewSolver(ctx, a, amg.SolverOptions{})
	if err != nil {
		panic(err)
	}
	result, err := solve.CG(ctx, a, currents, solver, solve.Settings{})
	if err != nil {
		panic(err)
	}
	fmt.Println(solver.Hierarchies[0])
	fmt.Printf("%v: %.3f ohms\n", result.Stop, result.X[0]-result.X[1000])
	// Output:
	// level        rows     nonzeros
	//     0        1001         3001
	//     1         250          748
	//     2          62          184
	// operator complexity 1.31
	// converged: 1000.000 ohms
}
