package detect_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
)

func TestEveryDetectorTakesCoordinates(t *testing.T) {
	t.Parallel()
	const k = 7
	benchmark, err := generate.DCSBM{Vertices: 700, Blocks: k, Degree: 20, Mixing: 0.15}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	g, truth, rng := benchmark.Graph, benchmark.Truth, rand.New(rand.NewPCG(1, 2))
	newCoordinates := func(dim int, getEntry func(v, j int) float64) mat.Matrix {
		x := mat.NewDense(g.Vertices(), dim, nil)
		x.Apply(func(v, j int, _ float64) float64 { return getEntry(v, j) }, x)
		return x
	}
	eigenvectors, err := embed.Compute(t.Context(), g, embed.Options{Method: embed.Eigen, Dim: 40})
	if err != nil {
		t.Fatal(err)
	}
	directions := newCoordinates(64, func(int, int) float64 { return rng.NormFloat64() })
	for name, x := range map[string]mat.Matrix{
		"many eigenvectors":                       eigenvectors.Coordinates(),
		"a layout on a line, far from the origin": newCoordinates(2, func(v, _ int) float64 { return 1e9 + 20*float64(truth.Labels[v]) + rng.NormFloat64() }),
		"directions of unequal and tiny lengths": newCoordinates(64, func(v, j int) float64 {
			return 1e-60 * float64(1+v%10) * (directions.At(int(truth.Labels[v]), j) + 0.3*rng.NormFloat64())
		}),
	} {
		for _, detector := range detect.Detectors() {
			for _, givenK := range []int{0, k} {
				// Canny and the multilevel detector leave the last boundaries to the refinement.
				result, err := detect.Cluster(t.Context(), g, detect.Options{Coordinates: x, Detector: detector, K: givenK, NoRefine: detector == detect.KMeans})
				if err != nil {
					t.Fatal(err)
				}
				if ari := compare.Agree(result.Partition, truth).ARI; ari < 0.95 {
					t.Errorf("%s, %v, K = %d: %d clusters with the ARI %.3f", name, detector, givenK, result.Partition.K, ari)
				}
			}
		}
	}

	// The clusters follow the coordinates, also where those contradict the graph.
	unrelated := graph.Partition{Labels: make([]int32, g.Vertices()), K: 3}
	for v := range unrelated.Labels {
		unrelated.Labels[v] = rng.Int32N(3)
	}
	x := newCoordinates(2, func(v, _ int) float64 { return 20*float64(unrelated.Labels[v]) + rng.NormFloat64() })
	if result, err := detect.Cluster(t.Context(), g, detect.Options{Coordinates: x, Detector: detect.KMeans, K: 3, NoRefine: true}); err != nil || compare.Agree(result.Partition, unrelated).ARI != 1 {
		t.Errorf("k-means did not follow the coordinates: %v", err)
	}

	for name, x := range map[string]mat.Matrix{
		"too few rows": mat.NewDense(3, 2, nil), "constant": newCoordinates(2, func(int, int) float64 { return 1.0 / 3 }),
		"NaN": newCoordinates(2, func(v, _ int) float64 { return math.Sqrt(float64(v - 1)) }), "too wide": newCoordinates(embed.MaxDim+1, func(v, _ int) float64 { return float64(v) }),
	} {
		if _, err := detect.Cluster(t.Context(), g, detect.Options{Coordinates: x}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
