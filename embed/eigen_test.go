package embed_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/amg"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/solve"
	"github.com/smoothcut/smoothcut/sparse"
)

func drawn(t testing.TB, model generate.Model) *generate.Benchmark {
	t.Helper()
	b, err := model.Generate(context.Background(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// listed builds a graph from the edges that list adds.
func listed(t testing.TB, n int, list func(add func(u, v int, w float64))) *graph.Graph {
	t.Helper()
	var edges sparse.Triplets
	list(edges.Add)
	g, err := graph.FromEdges(n, edges)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// awkwardGraphs have repeated eigenvalues, components, hubs, loops and wide weights.
func awkwardGraphs(t testing.TB) map[string]*graph.Graph {
	rng := rand.New(rand.NewPCG(1, 2))
	return map[string]*graph.Graph{
		"edge":   listed(t, 2, func(add func(u, v int, w float64)) { add(0, 1, 1) }),
		"cycle":  drawn(t, generate.Grid{Shape: []int{12}, Periodic: true}).Graph,
		"torus":  drawn(t, generate.Grid{Shape: []int{14, 14}, Periodic: true}).Graph,
		"blocks": drawn(t, generate.DCSBM{Vertices: 240, Mixing: 0.2}).Graph,
		"star": listed(t, 200, func(add func(u, v int, w float64)) {
			for v := 1; v < 200; v++ {
				add(0, v, 1)
			}
		}),
		"complete": listed(t, 130, func(add func(u, v int, w float64)) {
			for v := range 130 {
				for u := range v {
					add(u, v, 1)
				}
			}
		}),
		"spider with equal legs": listed(t, 241, func(add func(u, v int, w float64)) {
			for v := 1; v <= 240; v++ {
				add(max(v-40, 0), v, 1)
			}
		}),
		"four equal paths and a loop": listed(t, 201, func(add func(u, v int, w float64)) {
			for v := 4; v < 200; v++ {
				add(v-4, v, 1)
			}
			add(200, 200, 1)
		}),
		"wide weights and loops": listed(t, 220, func(add func(u, v int, w float64)) {
			for v := 1; v < 220; v++ {
				add(v-1, v, math.Pow(10, 4*rng.Float64()))
				add(v, max(0, v-rng.IntN(4)), math.Pow(10, 4*rng.Float64()))
			}
		}),
	}
}

// denseSpectrum returns the eigenvalues of L x = λ D x on the vectors that are
// D-orthogonal to p's clusters, followed by p.K values beyond them.
func denseSpectrum(t *testing.T, g *graph.Graph, p graph.Partition) []float64 {
	n, d, volumes := g.Vertices(), g.Degrees(), p.SumByCluster(g.Degrees())
	a, inside := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	a.Apply(func(i, j int, _ float64) float64 {
		if i == j {
			return 1 - g.Self()[i]/d[i] - 3
		}
		return -g.Adjacency().At(i, j) / math.Sqrt(d[i]*d[j])
	}, a)
	for i := range n {
		for j := range n {
			if p.Labels[i] == p.Labels[j] {
				inside.Set(i, j, -math.Sqrt(d[i]*d[j])/volumes[p.Labels[i]])
			}
		}
		inside.Set(i, i, inside.At(i, i)+1)
	}
	var projected mat.Dense
	projected.Product(inside, a, inside)
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, projected.RawMatrix().Data), false) {
		t.Fatal("the dense solve failed")
	}
	values := eigen.Values(nil)
	for j := range values {
		values[j] += 3
	}
	return values
}

// checkEigenpairs checks from the definition that the vectors are D-orthonormal
// eigenvectors.
func checkEigenpairs(t *testing.T, g *graph.Graph, e *embed.Embedding, tol float64) {
	t.Helper()
	g = g.Rescaled()
	for j, value := range e.Values {
		x, wx := mat.Col(nil, j, e.Exact), make([]float64, g.Vertices())
		g.Adjacency().MulVec(wx, x)
		square, mean, products := 0.0, 0.0, make([]float64, j+1)
		for v, d := range g.Degrees() {
			r := (d-g.Self()[v])*x[v] - wx[v] - value*d*x[v]
			square, mean = square+r*r/d, mean+d*x[v]/math.Sqrt(g.Volume())
			for k := range products {
				products[k] += d * x[v] * e.Exact.At(v, k)
			}
		}
		products[j]--
		if worst := mat.Norm(mat.NewVecDense(j+2, append(products, mean)), 2); !(math.Sqrt(square) <= 1.01*tol && worst < 1e-8) {
			t.Fatalf("vector %d: residual %g, and %g from orthonormal", j, math.Sqrt(square), worst)
		}
	}
}

func TestEigenAgreesWithADenseSolve(t *testing.T) {
	t.Parallel()
	for name, g := range awkwardGraphs(t) {
		want := denseSpectrum(t, g, graph.NewSingleCluster(g.Vertices()))
		for _, dim := range []int{1, 7, 30, 0} {
			t.Run(fmt.Sprint(name, " ", dim), func(t *testing.T) {
				e, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Eigen, Dim: dim, Tol: 1e-9, Components: embed.AllComponents})
				if err != nil {
					t.Fatal(err)
				}
				if dim > 0 && e.Dim() != min(dim, g.Vertices()-1) {
					t.Fatalf("got %d vectors", e.Dim())
				}
				for j, value := range e.Values {
					if !(math.Abs(value-want[j]) < 1e-10) {
						t.Fatalf("eigenvalue %d is %v, want %v", j, value, want[j])
					}
				}
				checkEigenpairs(t, g, e, 1e-9)
			})
		}
	}
}

// Where the basis all but fills the space, rounding noise must not pass for a direction.
func TestEigenOfMostOfTheSpectrum(t *testing.T) {
	t.Parallel()
	for n := 20; n < 180; n += 19 {
		g := drawn(t, generate.DCSBM{Vertices: n, Degree: 8, Mixing: 0.3}).WithoutIsolated().Graph
		want := denseSpectrum(t, g, graph.NewSingleCluster(g.Vertices()))
		for _, dim := range []int{n / 3, 64} {
			e, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Eigen, Dim: dim})
			if err != nil || !floats.EqualApprox(e.Values, want[:e.Dim()], 1e-8) {
				t.Fatalf("%d vectors of %d vertices: %v", dim, n, err)
			}
		}
	}
}

// Any vector is an eigenvector here, so all residuals are rounding noise.
func TestEigenOfACompleteGraphInSeveralPanels(t *testing.T) {
	const n = 170
	g := listed(t, n, func(add func(u, v int, w float64)) {
		for v := range n {
			for u := range v {
				add(u, v, 1)
			}
		}
	})
	e, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Eigen, Dim: 40})
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range e.Values {
		if math.Abs(value-n/(n-1.0)) > 1e-10 {
			t.Fatalf("the values are %v", e.Values)
		}
	}
}

func TestEigenOrthogonalToAPartition(t *testing.T) {
	for name, g := range awkwardGraphs(t) {
		for _, k := range []int{5, g.Vertices() - 3} {
			if g.Vertices() < 10 {
				continue
			}
			labels := make([]int32, g.Vertices())
			for v := range labels {
				labels[v] = int32(v * k / len(labels))
			}
			p := graph.NewPartition(labels)
			pairs, err := amg.Eigenvectors(t.Context(), g, 0, p, 3, solve.EigenSettings{})
			if err != nil {
				t.Fatal(name, err)
			}
			for j, want := range denseSpectrum(t, g, p)[:3] {
				if !(math.Abs(pairs.Values[j]-want) < 1e-9) {
					t.Errorf("%s, %d clusters: eigenvalue %d is %v, want %v", name, k, j, pairs.Values[j], want)
				}
			}
		}
	}
}

// On the long path, λ₂ is far under the default tolerance.
func TestEigenOfPaths(t *testing.T) {
	for _, n := range []int{200, 20000} {
		g := drawn(t, generate.Grid{Shape: []int{n}}).Graph
		e, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Eigen, Dim: 3})
		if err != nil {
			t.Fatal(err)
		}
		for j, value := range e.Values {
			if want := 1 - math.Cos(float64(j+1)*math.Pi/float64(n-1)); !(math.Abs(value/want-1) < 1e-6) {
				t.Errorf("path of %d: eigenvalue %d is %v, want %v", n, j, value, want)
			}
		}
	}
}

func TestEigenIsTheSameAtAnyThreads(t *testing.T) {
	for _, model := range []generate.Model{generate.Grid{Shape: []int{70, 60}, Triangulated: true}, generate.DCSBM{Vertices: 2000, Blocks: 6, Mixing: 0.3}} {
		g := drawn(t, model).Graph
		checkEigenpairs(t, g, testdata.SameAtAnyThreads(t, func() *embed.Embedding {
			e, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Eigen, Dim: 10})
			if err != nil {
				t.Fatal(err)
			}
			return e
		}), embed.DefaultTol)
	}
}

func TestEigenFindsThePlantedGap(t *testing.T) {
	g := drawn(t, generate.DCSBM{Vertices: 1500, Blocks: 6, Mixing: 0.3}).Graph
	e, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Eigen})
	if err != nil || !e.Gap.IsSignificant || e.Gap.Candidates[0] != 6 {
		t.Fatalf("got %+v, %v", e.Gap, err)
	}
}

func TestEigenReturnsNothingUnconverged(t *testing.T) {
	t.Parallel()
	g := awkwardGraphs(t)["blocks"]
	if e, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Eigen, Dim: 4, Tol: 1e-20}); e != nil || err == nil || !strings.Contains(err.Error(), "did not converge") {
		t.Errorf("an unreachable tolerance gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := embed.Compute(ctx, g, embed.Options{Method: embed.Eigen}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}
