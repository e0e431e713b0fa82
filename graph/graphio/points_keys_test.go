package graphio_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

func TestKeyColumnsAreNoFeatures(t *testing.T) {
	const table = "acid,PassengerId,COVID,shop_id\n0.5,71,2,9\n1.5,13,3,9\n2.5,40,1,8\n"
	points, err := graphio.ReadPoints(t.Context(), strings.NewReader(table), graphio.Options{Name: "points.csv"})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(points.Columns, []string{"acid", "COVID"}) || points.IDs.Name(1) != "13" {
		t.Errorf("the features are %q, and the second id is %q", points.Columns, points.IDs.Name(1))
	}
}
