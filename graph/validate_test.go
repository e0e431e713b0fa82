package graph_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

func TestInvalidArgumentsNameTheirCause(t *testing.T) {
	path, err := graph.FromEdges(3, sparse.Triplets{Rows: []int32{0, 1}, Cols: []int32{1, 2}})
	if err != nil {
		t.Fatal(err)
	}
	var wrapping sparse.Triplets
	wrapping.Add(1<<32+1, 0, 1)
	_, wrapError := graph.FromEdges(3, wrapping)
	_, repeatError := sparse.New(1, 3, []int{0, 3}, []int32{2, 0, 2}, nil)
	adjacency := path.Adjacency()
	for expected, err := range map[string]error{
		"is outside a matrix":          wrapError,
		"lists column 2 twice":         repeatError,
		"square, not 2 × 3":            graph.New(adjacency.Select([]int32{0, 1}, []int32{0, 1, 2}), nil).Normalized().Validate(),
		"must be symmetric":            graph.New(adjacency.Filter(func(i, j int, _ float64) bool { return i < j }), nil).Validate(),
		"diagonal entry":               graph.New(adjacency.Gram(), nil).Validate(),
		"len(self) is 1":               graph.New(adjacency, []float64{1}).Validate(),
		"column 1 twice":               path.Subgraph([]int32{1, 1}).Validate(),
		"a label in [0, 2)":            path.Contract(graph.Partition{Labels: []int32{0, 1, 2}, K: 2}).Validate(),
		"has the label -1":             graph.Partition{Labels: []int32{0, -1, 0}, K: 1}.Validate(3),
		"label in [0, 2) for each row": path.NewClusterSelector(graph.Singletons(2))(0).Validate(),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("the error is %v, expected %q", err, expected)
		}
	}
	if modularity := path.Modularity(graph.Singletons(2), 1); !math.IsNaN(modularity) {
		t.Errorf("the modularity of 2 labels for 3 vertices is %v", modularity)
	}
}

func TestNewPartitionRenumbersHugeLabels(t *testing.T) {
	if p := graph.NewPartition([]int32{math.MaxInt32, 1 << 30, math.MaxInt32, 0}); p.K != 3 || !slices.Equal(p.Labels, []int32{0, 1, 0, 2}) {
		t.Errorf("got %v", p)
	}
}
