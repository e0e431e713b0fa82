package compare_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

func ExampleAgree() {
	halves := graph.NewPartition([]int32{0, 0, 0, 0, 1, 1, 1, 1})
	quarters := graph.NewPartition([]int32{0, 0, 1, 1, 2, 2, 3, 3})
	scores := compare.Agree(halves, quarters)
	fmt.Printf("VI %.3f, NMI %.3f, ARI %.3f\n", scores.VI, scores.NMI, scores.ARI)
	// Output: VI 0.693, NMI 0.667, ARI 0.364
}

// agreeByDefinition takes each score from its textbook formula, vertex by vertex
// and pair by pair.
func agreeByDefinition(a, b []int32) (vi, nmi, ari float64) {
	n := float64(len(a))
	var mutual, entropies, both, onlyA, onlyB, neither float64
	for v := range a {
		var inA, inB, inBoth float64
		for u := range a {
			switch sameA, sameB := a[u] == a[v], b[u] == b[v]; {
			case sameA && sameB:
				inA, inB, inBoth, both = inA+1, inB+1, inBoth+1, both+1
			case sameA:
				inA, onlyA = inA+1, onlyA+1
			case sameB:
				inB, onlyB = inB+1, onlyB+1
			default:
				neither++
			}
		}
		both-- // v with itself is no pair
		vi -= (math.Log(inBoth/inA) + math.Log(inBoth/inB)) / n
		mutual += math.Log(n*inBoth/(inA*inB)) / n
		entropies -= (math.Log(inA/n) + math.Log(inB/n)) / n
	}
	if onlyA+onlyB == 0 {
		return 0, 1, 1
	}
	return vi, 2 * mutual / entropies, 2 * (both*neither - onlyA*onlyB) / ((both+onlyA)*(onlyA+neither) + (both+onlyB)*(onlyB+neither))
}

func TestAgreeMatchesTheDefinitions(t *testing.T) {
	testdata.Check(t, 500, func(t *rapid.T) {
		n := rapid.IntRange(1, 40).Draw(t, "n")
		labels := rapid.SliceOfN(rapid.Int32Range(-1, 6), n, n)
		a, b := labels.Draw(t, "a"), labels.Draw(t, "b")
		var keptA, keptB []int32
		for v := range a {
			if a[v] >= 0 && b[v] >= 0 {
				keptA, keptB = append(keptA, a[v]), append(keptB, b[v])
			}
		}
		got := compare.Agree(graph.Partition{Labels: a, K: 7}, graph.Partition{Labels: b, K: 7})
		vi, nmi, ari := agreeByDefinition(keptA, keptB)
		good := math.Abs(got.VI-vi)+math.Abs(got.NMI-nmi)+math.Abs(got.ARI-ari) < 1e-12
		if keptA == nil {
			good = math.IsNaN(got.VI) && math.IsNaN(got.NMI) && math.IsNaN(got.ARI)
		}
		if !good || got.Vertices != len(keptA) {
			t.Fatalf("got %+v, want %v, %v, %v", got, vi, nmi, ari)
		}
	})
}

func TestAgreeConventions(t *testing.T) {
	whole, apart := graph.NewSingleCluster(100_000), graph.Singletons(100_000)
	if got := compare.Agree(whole, apart); got.NMI != 0 || got.ARI != 0 || math.Abs(got.VI-math.Log(100_000)) > 1e-9 {
		t.Errorf("one cluster against singletons: %+v", got)
	}
	if got := compare.VI(whole, graph.NewSingleCluster(3)); !math.IsNaN(got) {
		t.Errorf("VI of unequal lengths is %v", got)
	}
}

func TestConductances(t *testing.T) {
	// A path 0-1-2-3 with the weights 4, 1 and 2, and an isolated vertex.
	g, err := graph.FromEdges(5, sparse.Triplets{Rows: []int32{0, 1, 2}, Cols: []int32{1, 2, 3}, Values: []float64{4, 1, 2}})
	if err != nil {
		t.Fatal(err)
	}
	p := graph.NewPartition([]int32{0, 0, 1, 2, 3})
	if got := fmt.Sprint(compare.Conductances(g, p)); got != "[0.2 1 1 NaN]" {
		t.Errorf("conductances %s", got)
	}
	if got := compare.Conductance(g, p); math.Abs(got-2.2/3) > 1e-15 {
		t.Errorf("mean conductance %v", got)
	}
}
