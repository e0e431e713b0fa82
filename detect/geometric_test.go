package detect_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/knn"
	"github.com/smoothcut/smoothcut/internal/sketch"
)

// pointSet has labelled points in the plane.
type pointSet struct {
	coordinates []float64
	labels      []int32
}

func generatePoints(seed uint64, sizes []int, drawPoint func(rng *rand.Rand, group int) (x, y float64)) (points pointSet) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for group, size := range sizes {
		for range size {
			x, y := drawPoint(rng, group)
			points.coordinates, points.labels = append(points.coordinates, x, y), append(points.labels, int32(group))
		}
	}
	return points
}

// generateBlobs puts unit Gaussians on a square lattice with the given spacing.
func generateBlobs(seed uint64, spacing float64, sizes ...int) pointSet {
	width := int(math.Ceil(math.Sqrt(float64(len(sizes)))))
	return generatePoints(seed, sizes, func(rng *rand.Rand, group int) (x, y float64) {
		return spacing*float64(group%width) + rng.NormFloat64(), spacing*float64(group/width) + rng.NormFloat64()
	})
}

func generateMoons(seed uint64, noise float64, sizes ...int) pointSet {
	return generatePoints(seed, sizes, func(rng *rand.Rand, group int) (x, y float64) {
		y, x = math.Sincos(math.Pi * rng.Float64())
		if group == 1 {
			x, y = 1-x, 0.5-y
		}
		return x + noise*rng.NormFloat64(), y + noise*rng.NormFloat64()
	})
}

func buildNeighborGraph(t *testing.T, points pointSet) *generate.Benchmark {
	t.Helper()
	g, _, err := knn.Graph(t.Context(), mat.NewDense(len(points.labels), 2, points.coordinates), knn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return &generate.Benchmark{Graph: g, Truth: graph.NewPartition(points.labels)}
}

func TestSeparatedPartsAreFound(t *testing.T) {
	for name, generateSet := range map[string]func(uint64) pointSet{
		"touching blobs":       func(seed uint64) pointSet { return generateBlobs(seed, 5.5, 2000, 2000, 2000) },
		"20 blobs":             func(seed uint64) pointSet { return generateBlobs(seed, 6, slices.Repeat([]int{600}, 20)...) },
		"unequal blobs":        func(seed uint64) pointSet { return generateBlobs(seed, 7.5, 10000, 500) },
		"small blobs":          func(seed uint64) pointSet { return generateBlobs(seed, 8, 50, 40, 30) },
		"small moons":          func(seed uint64) pointSet { return generateMoons(seed, 0.05, 200, 200) },
		"unequal moons":        func(seed uint64) pointSet { return generateMoons(seed, 0.04, 3000, 800) },
		"thin, touching moons": func(seed uint64) pointSet { return generateMoons(seed, 0.06, 10000, 1000) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(3) {
				b := buildNeighborGraph(t, generateSet(seed))
				for _, k := range []int{0, b.Truth.K} {
					r := runCluster(t, b.Graph, detect.Options{K: k, Seed: seed})
					if ari := compare.Agree(r.Partition, b.Truth).ARI; ari < 0.9 {
						t.Errorf("seed %d, K = %d: ARI %.3f with %d clusters (%s)", seed, k, ari, r.Partition.K, r.KReason)
					}
				}
			}
		})
	}
}

func TestUniformRegionsHaveNoParts(t *testing.T) {
	graphs := map[string]*graph.Graph{
		"square":    buildNeighborGraph(t, generatePoints(1, []int{5000}, func(rng *rand.Rand, _ int) (x, y float64) { return rng.Float64(), rng.Float64() })).Graph,
		"blob":      buildNeighborGraph(t, generateBlobs(1, 0, 3000)).Graph,
		"rectangle": shuffled(t, generate.Grid{Shape: []int{30, 90}}).Graph,
		"path":      shuffled(t, generate.Grid{Shape: []int{200}}).Graph,
	}
	for name, g := range graphs {
		if r := runCluster(t, g, detect.Options{}); r.Structure != detect.Multiscale || r.Partition.K < 9 {
			t.Errorf("%s: %d clusters (%s)", name, r.Partition.K, r.KReason)
		}
	}
}

func TestIslandsAreNotTheStructureUnlessKAsksForThem(t *testing.T) {
	b := buildNeighborGraph(t, generateBlobs(1, 14, 5000, 90))
	if r := runCluster(t, b.Graph, detect.Options{}); r.Modularity < 0.9 {
		t.Errorf("modularity %.3f (%s)", r.Modularity, r.KReason)
	}
	if sizes := runCluster(t, b.Graph, detect.Options{K: 2}).Partition.Sizes(); !slices.Equal(sizes, []int{5000, 90}) {
		t.Errorf("K = 2: the sizes are %v", sizes)
	}
}

// Each component is a chain of lattices whose necks are too wide for bottlenecks.
func TestPartsWithWeakerPartsWithinAreMultiscale(t *testing.T) {
	g := drawn(t, func(s *sketch.Builder) {
		const side, neckWidth = 40, 14
		lattice := generateInOrder(t, generate.Grid{Shape: []int{side, side}, Triangulated: true})
		for range 2 {
			previous := s.Copy(lattice)
			for range 7 {
				next := s.Copy(lattice)
				for i := range neckWidth {
					s.Join(previous+side*side-side+13+i, next+13+i, 2)
				}
				previous = next
			}
		}
	})
	if r := runCluster(t, g, detect.Options{}); r.Modularity < 0.9 {
		t.Errorf("modularity %.3f with %d clusters (%s)", r.Modularity, r.Partition.K, r.KReason)
	}
}
