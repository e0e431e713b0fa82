package graph_test

import (
	"slices"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

func TestLoopsAloneKeepTheirRatioInAnyUnit(t *testing.T) {
	for _, unit := range []float64{1e-200, 0.1, 1, 1e200} {
		g, err := graph.FromEdges(2, sparse.Triplets{Rows: []int32{0, 1}, Cols: []int32{0, 1}, Values: []float64{unit, 4 * unit}})
		if err != nil {
			t.Fatal(err)
		}
		if got := g.Normalized().Degrees(); !slices.Equal(got, []float64{0.5, 2}) {
			t.Errorf("the degrees in the unit %g are %v", unit, got)
		}
	}
}
