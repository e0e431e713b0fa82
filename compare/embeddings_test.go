package compare

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

// compareEmbeddings runs no detector but the default.
func compareEmbeddings(t *testing.T, g *graph.Graph, opts Options) *Comparison {
	t.Helper()
	opts.Detectors, opts.Baselines = []detect.Detector{}, []Baseline{}
	return compared(t, g, opts)
}

// computeReferenceAngles takes the SVD of the product of two bases from Householder's QR.
func computeReferenceAngles(g *graph.Graph, a, b mat.Matrix) []float64 {
	getBasis := func(x mat.Matrix) mat.Matrix {
		n, dim := x.Dims()
		withConstant := mat.NewDense(n, dim+1, nil)
		withConstant.Apply(func(v, j int, _ float64) float64 {
			if j == 0 {
				return math.Sqrt(g.Degrees()[v])
			}
			return math.Sqrt(g.Degrees()[v]) * x.At(v, j-1)
		}, withConstant)
		var qr mat.QR
		var q mat.Dense
		qr.Factorize(withConstant)
		qr.QTo(&q)
		return q.Slice(0, n, 1, dim+1)
	}
	var product mat.Dense
	var svd mat.SVD
	product.Mul(getBasis(a).T(), getBasis(b))
	svd.Factorize(&product, mat.SVDNone)
	angles := svd.Values(nil)
	for j, cosine := range angles {
		angles[j] = math.Acos(min(cosine, 1)) * 180 / math.Pi
	}
	return angles
}

func newRandomCoordinates(n, dim int, getEntry func(v, j int, noise float64) float64) *mat.Dense {
	rng, x := rand.New(rand.NewPCG(uint64(n), uint64(dim))), mat.NewDense(n, dim, nil)
	x.Apply(func(v, j int, _ float64) float64 { return getEntry(v, j, rng.NormFloat64()) }, x)
	return x
}

func TestPrincipalAnglesAgreeWithADenseComputation(t *testing.T) {
	g := planted(t, generate.DCSBM{Vertices: 300, Blocks: 4, Degree: 3}).Graph // with small components
	var coordinates []mat.Matrix
	for _, method := range embed.Methods() {
		e, err := embed.Compute(t.Context(), g, embed.Options{Method: method, Dim: 6})
		if err != nil {
			t.Fatal(err)
		}
		coordinates = append(coordinates, e.Coordinates())
	}
	// Badly scaled, shifted and nearly parallel columns, within a degree of eigen's.
	given := newRandomCoordinates(g.Vertices(), 4, func(v, j int, noise float64) float64 {
		return math.Pow(100, float64(j)) * (7 + coordinates[2].At(v, 0) + 1e-3*(coordinates[2].At(v, j)+1e-4*noise))
	})
	coordinates = append(coordinates, given)
	c := compareEmbeddings(t, g, Options{Dim: 6, Coordinates: []Coordinates{{"given", given}}})
	for i, a := range coordinates {
		for j, b := range coordinates {
			if actual, expected := c.PrincipalAngles[i][j], computeReferenceAngles(g, a, b); len(actual) != len(expected) || floats.Distance(actual, expected, math.Inf(1)) > 0.001 {
				t.Errorf("%s and %s: angles %v, expected %v", c.Embeddings[i].Name, c.Embeddings[j].Name, actual, expected)
			}
		}
	}
}

func TestAMGConvergesToEigenWithOneTau(t *testing.T) {
	for name, c := range map[string]struct {
		model generate.Model
		dim   int
		tau   float64
	}{
		"block model":               {generate.DCSBM{Vertices: 2000, Blocks: 6, Degree: 12, Mixing: 0.3}, 5, 3},
		"unregularized block model": {generate.DCSBM{Vertices: 2000, Blocks: 6, Degree: 20, Mixing: 0.2}, 5, 0},
		"mesh":                      {generate.Grid{Shape: []int{50, 50}}, 3, 0},
	} {
		comparison := compareEmbeddings(t, planted(t, c.model).Graph, Options{Embeddings: []embed.Method{embed.AMG, embed.Eigen}, Dim: c.dim, Tau: &c.tau, Stages: 20})
		if angle, residual := slices.Max(comparison.PrincipalAngles[0][1]), slices.Max(comparison.Embeddings[1].Residuals); angle > 0.05 || residual > 1e-6 {
			t.Errorf("%s: the spans lie %.3g° apart, and eigen's residual is %.2g", name, angle, residual)
		}
	}
}

func TestNeighborScoresAgreeWithSorting(t *testing.T) {
	benchmark := planted(t, generate.DCSBM{Vertices: 203, Blocks: 3, Degree: 9, Mixing: 0.1}).WithoutIsolated()
	g, classes := benchmark.Graph, slices.Clone(benchmark.Truth.Labels)
	x := newRandomCoordinates(g.Vertices(), 3, func(v, j int, noise float64) float64 { return noise + float64(int(classes[v])*j) })
	for v := 0; v < len(classes); v += 5 {
		classes[v] = -1
	}
	var precision, correctCount, labelledCount float64
	for v := range g.Vertices() {
		distances, order := make([]float64, g.Vertices()), make([]int, g.Vertices())
		for u := range distances {
			distances[u] = floats.Distance(x.RawRowView(u), x.RawRowView(v), 2)
		}
		floats.Argsort(distances, order)
		nearest := order[1 : 1+min(10, g.Adjacency().RowLength(v))]
		for _, u := range nearest {
			precision += min(g.Adjacency().At(v, u), 1) / float64(len(nearest)*g.Vertices())
		}
		votes := make([]float64, 3)
		for rank, u := range slices.DeleteFunc(order[1:], func(u int) bool { return classes[u] < 0 })[:10] {
			votes[classes[u]] += 1 + math.Pow(0.5, float64(rank+2))
		}
		if classes[v] >= 0 {
			if labelledCount++; floats.MaxIdx(votes) == int(classes[v]) {
				correctCount++
			}
		}
	}
	actual := compareEmbeddings(t, g, Options{Embeddings: []embed.Method{}, Coordinates: []Coordinates{{"x", x}}, Truth: graph.Partition{Labels: classes, K: 3}}).Embeddings[0]
	if math.Abs(actual.EdgePrecision-precision) > 1e-12 || math.Abs(actual.ClassAccuracy-correctCount/labelledCount) > 1e-12 {
		t.Errorf("edge precision %v and class accuracy %v, expected %v and %v", actual.EdgePrecision, actual.ClassAccuracy, precision, correctCount/labelledCount)
	}
}

func TestBadCoordinatesFailAlone(t *testing.T) {
	g := planted(t, generate.Grid{Shape: []int{6, 6}}).Graph
	c := compared(t, g, Options{Embeddings: []embed.Method{embed.Eigen}, Coordinates: []Coordinates{
		{"too few rows", mat.NewDense(35, 2, nil)},
		{"constant", newRandomCoordinates(36, 2, func(int, int, float64) float64 { return 0.1 })},
		{"not finite", newRandomCoordinates(36, 2, func(v, _ int, _ float64) float64 { return 1 / float64(v) })},
	}})
	for _, e := range c.Embeddings {
		if (e.Err != nil) != (e.Method == embed.External) {
			t.Errorf("embedding %s: error %v", e.Name, e.Err)
		}
	}
	for _, entry := range c.Entries {
		if (entry.Err != nil) != (entry.Pipeline != nil && entry.Pipeline.Coordinates != nil) {
			t.Errorf("method %s: error %v", entry.Name, entry.Err)
		}
	}
}

func TestALeadMustExceedTheSpread(t *testing.T) {
	for name, c := range map[string]struct {
		modularities [][]float64
		leaderIndex  int
	}{
		"clear lead":             {[][]float64{{.5, .51}, {.6, .61}, {.55}}, 1},
		"one seed":               {[][]float64{{.5}, {.9}}, -1},
		"within its own spread":  {[][]float64{{.5, .5}, {.45, .6}}, -1},
		"within a third's reach": {[][]float64{{.6, .6}, {.59, .59}, {.3, .8}}, -1},
		"tie":                    {[][]float64{{.5, .5}, {.5 + 1e-9, .5 + 1e-9}}, -1},
	} {
		comparison := &Comparison{}
		for _, runs := range c.modularities {
			entry := &Entry{Plain: &Outcome{}}
			for _, modularity := range runs {
				entry.Plain.Runs = append(entry.Plain.Runs, Scores{Modularity: modularity})
			}
			comparison.Entries = append(comparison.Entries, entry)
		}
		if actual := slices.Index(comparison.Entries, comparison.FindLeader(func(s Scores) float64 { return s.Modularity }, 1e-4)); actual != c.leaderIndex {
			t.Errorf("%s: the leader is %d, expected %d", name, actual, c.leaderIndex)
		}
	}
}

func TestEmbeddingScoresAreTheSameAtAnyThreads(t *testing.T) {
	benchmark := planted(t, generate.DCSBM{Vertices: 1200, Degree: 8})
	testdata.SameAtAnyThreads(t, func() (figures [][]float64) {
		c := compared(t, benchmark.Graph, Options{Embeddings: []embed.Method{embed.AMG, embed.Eigen}, Dim: 30, Truth: benchmark.Truth,
			Detectors: []detect.Detector{}, Baselines: []Baseline{LeadingEigenvector}})
		for _, e := range c.Embeddings {
			figures = append(figures, e.RitzValues, e.Residuals, []float64{e.EdgePrecision, e.ClassAccuracy})
		}
		return append(figures, c.PrincipalAngles[0][1], []float64{c.Entries[1].Plain.Runs[0].Modularity})
	})
}
