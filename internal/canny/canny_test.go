package canny

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/sparse"
)

// The reference implementation convolves the reflected signal's differences with each window in turn.
func TestResponseMatchesReferenceConvolution(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{2, 3, 5, 40, 700} {
		vector := make([]float64, n)
		for i := range vector {
			vector[i] = r.NormFloat64()
		}
		s := filterSignal(vector)
		for i, actual := range s.Response {
			expected := 0.0
			for _, h := range []int{max(2, n/150), max(4, n/30)} {
				for offset := -h; offset <= h; offset++ {
					index := i + offset
					for index < 0 || index > n-2 {
						if index = -1 - index; index < 0 {
							index += 2 * (n - 1)
						}
					}
					expected += math.Exp(-2*math.Pow(float64(offset)/float64(h), 2)) * (s.Sorted[index+1] - s.Sorted[index])
				}
			}
			if math.Abs(actual-expected) > 1e-12 {
				t.Fatalf("response %d of %d is %g, expected %g", i, n, actual, expected)
			}
		}
	}
}

// partitionBySteps partitions the rows by the steps of the first of two vectors.
// If peaks are given, they replace those of the filter.
func partitionBySteps(n int, entry func(i int) (first, second float64), peaks ...int) graph.Partition {
	block, rows := sparse.NewBlock(n, 2), graph.Singletons(n).Labels
	for i := range n {
		first, second := entry(i)
		copy(block.Row(i), []float32{float32(first), float32(second)})
	}
	s := newSubspace(block, rows, 0)
	signal := filterSignal(s.vectors[0])
	if peaks != nil {
		signal.Peaks = peaks
	}
	return s.refineEdges(0, signal).partitionRows(block, rows)
}

func TestStepsOfPiecewiseConstantVector(t *testing.T) {
	// The longer vector is sampled, and filtered on its quantiles.
	for _, n := range []int{200, 100_000} {
		interval := func(i int) int32 { return []int32{0, 1, 1, 2, 3, 3, 3, 1, 4, 4}[i%10] }
		actual := partitionBySteps(n, func(i int) (float64, float64) { return []float64{3, -1, 0.2, 0.3, -7}[interval(i)], 0 })
		for i, label := range actual.Labels {
			if label != interval(i) {
				t.Fatalf("entry %d of %d is in interval %d, expected %d", i, n, label, interval(i))
			}
		}
	}
}

func TestConstantSlopeHasNoStep(t *testing.T) {
	for c := 2; c < 12; c++ {
		for d := 2; d < 12; d++ {
			slope, steps := make([]float64, c+d), &quantizer{intervals: make([]int32, c+d), thresholds: []float64{float64(c) - 0.5}}
			for i := range slope {
				slope[i] = float64(i)
			}
			steps.assignIntervals(slope)
			noise := steps.computeNoise(slope)
			if ratio := (steps.levels[1] - steps.levels[0]) / (noise[0] + noise[1]); math.Abs(ratio-computeSpuriousRatio(c, d)) > 1e-12 {
				t.Errorf("a slope cut into %d and %d has the ratio %g, expected %g", c, d, ratio, computeSpuriousRatio(c, d))
			}
		}
	}
	if actual := partitionBySteps(256, func(i int) (float64, float64) { return float64(i), 0 }); actual.K != 1 {
		t.Errorf("a constant slope was split into %d clusters", actual.K)
	}
}

// The first vector is two levels plus noise, and the second vector is that noise.
func TestOtherVectorsSharpenAStep(t *testing.T) {
	const n = 600
	r := rand.New(rand.NewPCG(3, 4))
	actual := partitionBySteps(n, func(i int) (float64, float64) {
		noise := 0.7 * r.NormFloat64()
		return float64(2*(i%2)-1) + noise, noise
	}, n/3)
	groups := make([]int32, n)
	for i := range groups {
		groups[i] = int32(i % 2)
	}
	if mixed := actual.IntersectWith(graph.NewPartition(groups)).K - actual.K; mixed > 0 || actual.K != 2 {
		t.Errorf("%d of %d steps mix the groups", mixed, actual.K)
	}
}

func TestAcceptanceRule(t *testing.T) {
	for after, expected := range map[Quality]bool{{4, 0.499}: false, {4, 0.5}: false, {3, 0.501}: true, {8, 0.501}: false, {8, 0.502}: true} {
		if isAcceptable(Quality{4, 0.5}, after) != expected {
			t.Errorf("from 4 clusters at 0.5 to %v: expected %v", after, expected)
		}
	}
}

func generateRandomPartition(r *rand.Rand, n, k int) graph.Partition {
	labels := make([]int32, n)
	for v := range labels {
		labels[v] = r.Int32N(int32(k))
	}
	return graph.NewPartition(labels)
}

func TestSampledContractionMatchesExact(t *testing.T) {
	benchmark, err := generate.DCSBM{Vertices: 20_000, Blocks: 5, Degree: 100, Mixing: 0.3}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	g := graph.New(benchmark.Graph.Adjacency().Map(func(i, j int, _ float64) float64 { return math.Pow(2, float64((i+j)%7-3)) }), nil)
	cuts := []graph.Partition{benchmark.Truth, generateRandomPartition(rand.New(rand.NewPCG(7, 8)), g.Vertices(), 2)}
	sample := graphAffinity{g}.sampleCutEdges(hashLabels(cuts), 0)
	size := 0
	for chunk := range slices.Values(sample) {
		size += len(chunk.Rows)
	}
	if size < cutSampleSize/4 || size > 2*cutSampleSize {
		t.Errorf("the sample has %d edges", size)
	}
	aggregates := cuts[0].IntersectWith(cuts[1])
	actual, err := graphAffinity{g}.contractSample(sample, aggregates)
	if err != nil {
		t.Fatal(err)
	}
	expected := g.Contract(aggregates)
	for c := range aggregates.K {
		neighbors, weights := expected.Neighbors(c)
		for index, d := range neighbors {
			if estimate := actual.Adjacency().At(c, int(d)); math.Abs(estimate/weights[index]-1) > 0.15 {
				t.Errorf("the weight between %d and %d is %g, but was estimated as %g", c, d, weights[index], estimate)
			}
		}
	}
}
