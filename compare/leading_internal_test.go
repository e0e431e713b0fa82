package compare

import (
	"math"
	"testing"

	"github.com/smoothcut/smoothcut/graph/generate"
)

func TestLeadingEigenvectorGivesUpWhenItsWorkIsSpent(t *testing.T) {
	made, err := generate.Grid{Shape: []int{400}}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	if p, err := splitWithinLimit(t.Context(), made.Graph, 1, 0, math.Inf(1)); err != nil || p.K < 16 {
		t.Errorf("%d clusters without a limit: %v", p.K, err)
	}
	if p, err := splitWithinLimit(t.Context(), made.Graph, 1, 0, 1); err == nil {
		t.Errorf("%d clusters, and no error", p.K)
	}
}
