package embed_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/kmeans"
	"github.com/smoothcut/smoothcut/internal/random"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

// readLabelledGraph reads a graph and, unless truthPath is empty, its classes.
func readLabelledGraph(t *testing.T, path, truthPath string) (*graph.Graph, graph.Partition) {
	t.Helper()
	openFile := func(path string) *os.File {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { file.Close() })
		return file
	}
	network, err := graphio.ReadGraph(t.Context(), openFile(path), graphio.Options{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	if truthPath == "" {
		return network.Graph, graph.Partition{}
	}
	truth, err := graphio.ReadPartition(t.Context(), openFile(truthPath), network.IDs, graphio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return network.Graph, graph.Partition{Labels: truth.Labels, K: len(truth.Names)}
}

// measureKMeansARI clusters the directions of the embedded vertices into as many clusters as those have classes.
func measureKMeansARI(t *testing.T, g *graph.Graph, truth graph.Partition, opts embed.Options) float64 {
	t.Helper()
	e := computeBlock(t, g, opts)
	vertices, _ := embed.LargeComponents.SelectVertices(g)
	embedded := e.Vectors.Columns(e.Dim()).Head(len(vertices))
	embedded.Gather(e.Vectors, vertices)
	classes := graph.Partition{Labels: vertices}.ComposeWith(truth)
	isPresent := map[int32]bool{}
	for _, class := range classes.Labels {
		if class >= 0 {
			isPresent[class] = true
		}
	}
	points := kmeans.Points{Block: embedded, Dim: e.Dim(), IsUnitLength: true}
	return compare.Agree(points.AssignClusters(kmeans.FitCentroids(t.Context(), points, len(isPresent), 10, random.Stream(opts.Seed), nil)), classes).ARI
}

func TestSmallComponentsLieAtTheOrigin(t *testing.T) {
	g, truth := readLabelledGraph(t, testdata.Case("small-components.edges"), testdata.Case("small-components.truth.tsv"))
	components := g.Components().LargestFirst()
	for _, method := range []embed.Method{embed.AMG, embed.Eigen} {
		opts := embed.Options{Method: method, Dim: 2}
		e := computeBlock(t, g, opts)
		for v, component := range components.Labels {
			if isAtOrigin := floats.Norm(e.Row(v), 2) == 0; isAtOrigin != (component > 0) || len(e.Notes) != 1 {
				t.Fatalf("%v: vertex %d of component %d lies at %v, with the notes %q", method, v, component, e.Row(v), e.Notes)
			}
		}
		if ari := measureKMeansARI(t, g, truth, opts); ari < 0.95 {
			t.Errorf("%v: k-means has the ARI %.3f", method, ari)
		}
	}
	if e := computeBlock(t, g, embed.Options{Method: embed.Eigen, Dim: 2, Components: embed.AllComponents}); e.Values[1] != 0 || e.Notes != nil {
		t.Errorf("all components give the values %v and the notes %q, expected zeros and none", e.Values, e.Notes)
	}
}

func TestKMeansFindsTheClassesOfCitationNetworks(t *testing.T) {
	const seedCount = 5
	for _, name := range []string{"cora", "cora-ai"} {
		g, truth := readLabelledGraph(t, testdata.Public(t, "networks/"+name+".edges.gz"), testdata.Public(t, "networks/"+name+".labels"))
		mean := 0.0
		for seed := range uint64(seedCount) {
			mean += measureKMeansARI(t, g, truth, embed.Options{Seed: seed}) / seedCount
		}
		if mean < 0.35 {
			t.Errorf("%s: the mean ARI is %.3f, expected at least 0.35", name, mean)
		}
	}
}

func TestSignsDoNotDependOnTheSeed(t *testing.T) {
	simple, _ := readLabelledGraph(t, testdata.Case("signs.edges"), "")
	// The largest magnitudes of a path's vectors are equal, with opposite signs.
	for name, g := range map[string]*graph.Graph{"signs": simple, "path": drawn(t, generate.Grid{Shape: []int{300}}).Graph} {
		for method, tolerance := range map[embed.Method]float64{embed.Eigen: 1e-4, embed.AMG: 0.02} {
			expected := computeBlock(t, g, embed.Options{Method: method, Dim: 2, Stages: 4}).Coordinates()
			for seed := range uint64(7) {
				if actual := computeBlock(t, g, embed.Options{Method: method, Dim: 2, Stages: 4, Seed: seed + 1}).Coordinates(); !mat.EqualApprox(actual, expected, tolerance) {
					t.Errorf("%s, %v: seed %d gives other coordinates than seed 0", name, method, seed+1)
				}
			}
		}
	}
}

// withHeavyTailedWeights gives g's edges Pareto weights with an infinite variance.
func withHeavyTailedWeights(t *testing.T, g *graph.Graph, seed uint64) *graph.Graph {
	rng := rand.New(rand.NewPCG(seed, 1))
	return listed(t, g.Vertices(), func(add func(u, v int, w float64)) {
		for v := range g.Vertices() {
			neighbors, _ := g.Neighbors(v)
			for _, u := range neighbors {
				if int(u) < v {
					add(int(u), v, math.Pow(rng.Float64(), -1/1.2))
				}
			}
		}
	})
}

// checkAgainstDefinition returns the largest error of the values and residuals, and that of the orthonormality.
func checkAgainstDefinition(g *graph.Graph, e *embed.Embedding) (pairError, gramError float64) {
	g = g.Rescaled()
	x, d := mat.DenseCopyOf(e.Coordinates()), g.Degrees()
	for j := range e.Dim() {
		column, product := mat.Col(nil, j, x), make([]float64, g.Vertices())
		g.Adjacency().MulVec(product, column)
		mean, norm, energy, squaredResidual, overlaps := floats.Dot(d, column)/g.Volume(), 0.0, 0.0, 0.0, make([]float64, e.Dim())
		for v, entry := range column {
			mass := d[v] + e.Tau
			if product[v] = (mass-g.Self()[v])*entry - product[v]; e.Tau > 0 {
				product[v] += d[v] * mean
			}
			norm, energy = norm+mass*entry*entry, energy+entry*product[v]
			residual := product[v] - e.Values[j]*mass*entry
			squaredResidual += residual * residual / mass
			floats.AddScaled(overlaps, mass*entry, x.RawRowView(v))
		}
		overlaps[j]--
		pairError = max(pairError, math.Abs(energy/norm-e.Values[j]), math.Abs(math.Sqrt(squaredResidual/norm)-e.Residuals[j]))
		gramError = max(gramError, floats.Norm(overlaps, math.Inf(1)))
	}
	return pairError, gramError
}

func TestValuesResidualsAndOrthonormalityFollowTheDefinition(t *testing.T) {
	t.Parallel()
	blocks := generateShuffled(t, generate.DCSBM{Vertices: 1500, Blocks: 5, Degree: 10, Mixing: 0.2})
	graphs := map[string]*graph.Graph{"blocks": blocks, "mesh": generateShuffled(t, generate.Grid{Shape: []int{30, 40}}),
		"small": generateShuffled(t, generate.DCSBM{Vertices: 50, Degree: 8})}
	for seed := range uint64(4) {
		graphs[fmt.Sprint("heavy-tailed ", seed)] = withHeavyTailedWeights(t, blocks, seed)
	}
	for name, g := range graphs {
		for index, opts := range []embed.Options{{}, {Dim: 3, Stages: embed.StageZero}, {Dim: 80}, {Tau: new(0.0)}, {Tau: new(2.5), Dim: 49},
			{Method: embed.Eigen, Dim: 5}, {Method: embed.Eigen, Dim: 30, Tau: new(2.5)}, {Method: embed.Paper, Stages: 3}} {
			e := computeBlock(t, g, opts)
			pairError, gramError := checkAgainstDefinition(g, e)
			if !(pairError < 5e-5) || opts.Method != embed.Paper && !(gramError < 5e-5) || opts.Tau != nil && e.Tau != *opts.Tau {
				t.Errorf("%s, options %d: τ = %g; the values and residuals are off by %.2g, the orthonormality by %.2g", name, index, e.Tau, pairError, gramError)
			}
		}
	}
}

func TestRegularizedValuesAgreeWithADenseSolve(t *testing.T) {
	t.Parallel()
	for _, vertexCount := range []int{24, 300} {
		g := generateShuffled(t, generate.DCSBM{Vertices: vertexCount, Blocks: 3, Degree: 8, Mixing: 0.2})
		expected := computeRegularizedValues(t, g, 3)
		// The constant vector, with λ = 1, is not among the vectors.
		constantIndex := floats.NearestIdx(expected, 1)
		expected = append(expected[:constantIndex], expected[constantIndex+1:]...)
		for _, dim := range []int{4, 40} {
			for method, tolerance := range map[embed.Method]float64{embed.Eigen: 1e-9, embed.AMG: 1e-4} {
				if e := computeBlock(t, g, embed.Options{Method: method, Dim: dim, Tau: new(3.0), Stages: 20}); !floats.EqualApprox(e.Values, expected[:e.Dim()], tolerance) {
					t.Errorf("%v on %d vertices gives %v, expected %v", method, vertexCount, e.Values, expected[:e.Dim()])
				}
			}
		}
	}
}

// The subspace iteration must find an eigenvalue more often than a panel has vectors.
func TestWideEigenAgreesWithADenseSolve(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for name, g := range map[string]*graph.Graph{
		"torus": drawn(t, generate.Grid{Shape: []int{20, 20}, Periodic: true}).Graph,
		"hub with 60 equal paths": listed(t, 421, func(add func(u, v int, w float64)) {
			for v := 1; v <= 420; v++ {
				add(max(v-60, 0), v, 1)
			}
		}),
		"tree": listed(t, 400, func(add func(u, v int, w float64)) {
			for v := 1; v < 400; v++ {
				add(rng.IntN(v), v, 1)
			}
		}),
		"heavy loops": listed(t, 400, func(add func(u, v int, w float64)) {
			for v := 1; v < 400; v++ {
				add(rng.IntN(v), v, 1)
				add(v, v, 1000)
			}
		}),
		"dense blocks": generateShuffled(t, generate.DCSBM{Vertices: 400, Degree: 60, Mixing: 0.1}),
	} {
		expected := denseSpectrum(t, g, graph.NewSingleCluster(g.Vertices()))
		for _, dim := range []int{40, 130} {
			e := testdata.SameAtAnyThreads(t, func() *embed.Embedding { return computeBlock(t, g, embed.Options{Method: embed.Eigen, Dim: dim}) })
			if !floats.EqualApprox(e.Values, expected[:dim], 1e-8) {
				t.Errorf("%s: %d values are off by %g", name, dim, floats.Distance(e.Values, expected[:dim], math.Inf(1)))
			}
			checkEigenpairs(t, g, e, 1e-6)
		}
	}
}

// countdownContext ends after a number of calls to Err, so that a test needs no clock.
type countdownContext struct {
	context.Context
	remaining chan struct{}
}

func (c countdownContext) Err() error {
	select {
	case <-c.remaining:
		return nil
	default:
		return context.Canceled
	}
}

func TestWideEmbeddingsReturnTheErrorOfAnEndedContext(t *testing.T) {
	g := generateShuffled(t, generate.DCSBM{Vertices: 600, Degree: 10})
	for _, method := range []embed.Method{embed.AMG, embed.Eigen} {
		for callCount := 1; callCount < 600; callCount += callCount/2 + 1 {
			ctx := countdownContext{t.Context(), make(chan struct{}, callCount)}
			for range callCount {
				ctx.remaining <- struct{}{}
			}
			if _, err := embed.Compute(ctx, g, embed.Options{Method: method, Dim: 100}); !errors.Is(err, context.Canceled) {
				t.Errorf("%v, ended after %d checks: error %v", method, callCount, err)
			}
		}
	}
}
