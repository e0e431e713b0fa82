package objective_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/objective"
	"github.com/smoothcut/smoothcut/internal/sketch"
)

func TestScoresOfTwoCliques(t *testing.T) {
	var s sketch.Builder
	s.Join(s.Clique(5), s.Clique(5), 1)
	g, err := s.Graph()
	if err != nil {
		t.Fatal(err)
	}
	cliques := graph.Partition{Labels: []int32{0, 0, 0, 0, 0, 1, 1, 1, 1, 1}, K: 2}
	// 10 of 21 edges lie in each clique, where 5.25 are expected, and 1 between them, where 10.5 are.
	expectedGain := 20*math.Log(10/5.25) + math.Log(1/10.5) - math.Log(float64(combin.Binomial(10, 5))/2*9) - math.Log(10)
	for name, stats := range map[string]graph.ClusterStats{
		"graph":       g.ComputeClusterStats(cliques),
		"contraction": g.Contract(cliques).ComputeClusterStats(graph.Singletons(2)),
	} {
		description := objective.NewDescriptionLength(stats, 1)
		for score, values := range map[string][2]float64{
			"modularity":     {objective.ComputeModularity(stats, 1), 19.0 / 42},
			"normalized cut": {objective.ComputeNormalizedCut(stats), 2.0 / 21},
			"gain":           {description.ComputeGain(), expectedGain},
		} {
			if math.Abs(values[0]-values[1]) > 1e-12 {
				t.Errorf("%s: %s is %v, expected %v", name, score, values[0], values[1])
			}
		}
	}
}

func TestMergingUpdatesTheGain(t *testing.T) {
	// The fourth entry is the union of the first two.
	stats := graph.ClusterStats{Size: []int{10, 20, 30, 30}, Volume: []float64{100, 150, 400, 250}, InternalWeight: []float64{30, 50, 170, 90}}
	getRange := func(lo, hi int) graph.ClusterStats {
		return graph.ClusterStats{Size: stats.Size[lo:hi], Volume: stats.Volume[lo:hi], InternalWeight: stats.InternalWeight[lo:hi]}
	}
	actual, expected := objective.NewDescriptionLength(getRange(0, 3), 0.7), objective.NewDescriptionLength(getRange(2, 4), 0.7)
	actual.Merge(stats, 0, 1, 3)
	if math.Abs(actual.ComputeGain()-expected.ComputeGain()) > 1e-9 {
		t.Errorf("the gain is %v after merging, and %v from scratch", actual.ComputeGain(), expected.ComputeGain())
	}
}
