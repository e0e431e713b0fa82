package detect_test

import (
	"math"
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/detect"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

// findMajorityClasses returns the most frequent class in each cluster.
func findMajorityClasses(p, truth graph.Partition) (classes []int32) {
	counts := make([]int, p.K*truth.K)
	for v, cluster := range p.Labels {
		counts[int(cluster)*truth.K+int(truth.Labels[v])]++
	}
	for row := range slices.Chunk(counts, truth.K) {
		classes = append(classes, int32(slices.Index(row, slices.Max(row))))
	}
	return classes
}

func TestConfidenceIsCalibratedOnBlockModels(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for name, c := range map[string]struct {
		sizes                  []int
		degree, mixing, pareto float64
	}{
		"two sparse groups":   {[]int{10000, 10000}, 5, 0.35, 0},
		"two faint groups":    {[]int{10000, 10000}, 12, 0.63, 0},
		"four groups":         {slices.Repeat([]int{5000}, 4), 10, 0.55, 0},
		"unequal groups":      {[]int{12000, 5000, 2000, 1000}, 10, 0.45, 0},
		"twenty, with hubs":   {slices.Repeat([]int{1000}, 20), 12, 0.6, 2.5},
		"eight sparse groups": {slices.Repeat([]int{2500}, 8), 4, 0.3, 0},
		"a hundred groups":    {slices.Repeat([]int{200}, 100), 10, 0.6, 0},
	} {
		b := buildPlanted(t, testdata.GenerateBlockModel(1, c.sizes, c.degree, c.mixing, c.pareto), nil)
		result := runCluster(t, b.Graph, detect.Options{Confidence: true})
		if result.Structure != detect.BlockModel {
			t.Errorf("%s: the structure is %v", name, result.Structure)
			continue
		}
		// Messages are reconstructed from beliefs, which is less exact on a graph that is nearly a tree.
		tolerance := 0.05
		if c.degree < 5 {
			tolerance = 0.1
		}
		var bins [10]struct{ count, confidence, correctCount float64 }
		var wrongCount, secondCount float64
		classes := findMajorityClasses(result.Partition, b.Truth)
		for v, confidence := range result.Confidence {
			bin := &bins[min(int(10*confidence), 9)]
			bin.count, bin.confidence = bin.count+1, bin.confidence+confidence
			if second := result.SecondCluster[v]; classes[result.Partition.Labels[v]] == b.Truth.Labels[v] {
				bin.correctCount++
			} else if wrongCount++; second >= 0 && classes[second] == b.Truth.Labels[v] {
				secondCount++
			}
		}
		for _, bin := range bins {
			if bin.count >= 500 && math.Abs(bin.correctCount-bin.confidence) > tolerance*bin.count {
				t.Errorf("%s: of %.0f vertices with the mean confidence %.3f, %.3f are right", name, bin.count, bin.confidence/bin.count, bin.correctCount/bin.count)
			}
		}
		if chance := 1 / float64(len(c.sizes)-1); secondCount < min(1.3*chance, 0.9)*wrongCount {
			t.Errorf("%s: the second cluster is right for %.0f of the %.0f wrong vertices", name, secondCount, wrongCount)
		}
	}
}

func TestConfidenceElsewhereIsTheChanceThatAWalkStays(t *testing.T) {
	benchmark, err := generate.Grid{Shape: []int{40}}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	result := runCluster(t, benchmark.Graph, detect.Options{K: 2, Confidence: true})
	for v, actual := range result.Confidence {
		expected, expectedSecond := 1.0, int32(-1)
		switch v {
		case 19, 20:
			expected, expectedSecond = 0.5, 1-result.Partition.Labels[v]
		case 18, 21:
			expected = 0.75
		}
		if actual != expected || result.SecondCluster[v] != expectedSecond {
			t.Errorf("vertex %d: confidence %v and second cluster %d, expected %v and %d", v, actual, result.SecondCluster[v], expected, expectedSecond)
		}
	}
}
