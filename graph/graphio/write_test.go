package graphio_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/testdata"
	"github.com/smoothcut/smoothcut/sparse"
)

// drawIDs gives a range of numbers, or names made of what troubles tables.
func drawIDs(t *rapid.T) graphio.IDs {
	if rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
		return graphio.Numbered(rapid.IntRange(2, 12).Draw(t, "n"), rapid.SampledFrom([]int{0, 1, 1e12}).Draw(t, "first"))
	}
	name := rapid.StringMatching(`[ab01.,;|"'=+@#%<&é \t\n-]{1,4}`)
	return graphio.Named(rapid.SliceOfNDistinct(name, 2, 8, rapid.ID).Draw(t, "names"))
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGraphsReadBackAsWritten(t *testing.T) {
	testdata.Check(t, 250, func(t *rapid.T) {
		ids, weight := drawIDs(t), rapid.SampledFrom([]*rapid.Generator[float64]{rapid.Just(1.0), rapid.Float64Range(1e-200, 1e200)}).Draw(t, "weights")
		var edges sparse.Triplets
		for v := range ids.Len() {
			edges.Add(v, rapid.IntRange(0, ids.Len()-1).Draw(t, "neighbor"), weight.Draw(t, "weight"))
		}
		g, err := graph.FromEdges(ids.Len(), edges)
		must(t, err)
		for _, form := range []graphio.Output{graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToGraphML, graphio.ToMTX} {
			var text strings.Builder
			must(t, graphio.WriteGraph(&text, form, ids, g))
			t.Logf("%q", &text)
			got, err := graphio.ReadGraph(t.Context(), strings.NewReader(text.String()), graphio.Options{})
			must(t, err)
			want := &graphio.Network{Graph: g, IDs: ids}
			if form == graphio.ToMTX {
				want.IDs = graphio.Numbered(ids.Len(), 1)
			}
			if edgesOf(got) != edgesOf(want) {
				t.Fatalf("got %q, want %q", edgesOf(got), edgesOf(want))
			}
		}
	})
}

func TestPartitionsReadBackAsWritten(t *testing.T) {
	testdata.Check(t, 250, func(t *rapid.T) {
		ids := drawIDs(t)
		p := graph.Partition{Labels: rapid.SliceOfN(rapid.Int32Range(0, 2), ids.Len(), ids.Len()).Draw(t, "labels"), K: 3}
		for _, form := range []graphio.Output{graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToPart, graphio.ToClu, graphio.ToGraphML, graphio.ToJSON} {
			var text bytes.Buffer
			must(t, graphio.WritePartition(&text, form, ids, p, nil))
			t.Logf("%q", &text)
			got, err := graphio.ReadPartition(t.Context(), &text, ids, graphio.Options{})
			must(t, err)
			for v, label := range got.Labels {
				if label < 0 || got.Names[label] != fmt.Sprint(p.Labels[v]) {
					t.Fatalf("got %+v", got)
				}
			}
		}
	})
}

func TestNumbersReadBackExactly(t *testing.T) {
	testdata.Check(t, 100, func(t *rapid.T) {
		ids, cols := drawIDs(t), rapid.IntRange(1, 3).Draw(t, "cols")
		numbers := rapid.SliceOfN(rapid.OneOf(rapid.Float64(), rapid.Just(0.0)), ids.Len()*cols, ids.Len()*cols).Draw(t, "numbers")
		want := mat.NewDense(ids.Len(), cols, numbers)
		var text bytes.Buffer
		for _, form := range []graphio.Output{graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToNPY} {
			must(t, graphio.WriteEmbedding(&text, form, ids, want))
			t.Logf("%q", &text)
			if got, err := graphio.ReadPoints(t.Context(), &text, graphio.Options{}); err != nil || !mat.Equal(got.Data, want) {
				t.Fatalf("as %v: %+v, %v", form, got, err)
			}
		}
		for _, form := range []graphio.Output{graphio.ToTSV, graphio.ToParquet, graphio.ToNPY, graphio.ToMTX} {
			must(t, graphio.WriteVector(&text, form, numbers))
			if got, err := graphio.ReadVector(t.Context(), &text, graphio.Options{}); err != nil || !slices.Equal(got, numbers) {
				t.Fatalf("as %v: %v, %v", form, got, err)
			}
		}
		m, err := sparse.FromGonum(want)
		must(t, err)
		must(t, graphio.WriteMatrix(&text, m))
		if got, err := graphio.ReadMatrix(t.Context(), &text, graphio.Options{}); err != nil || !mat.Equal(got.Matrix, want) {
			t.Fatalf("as a matrix: %+v, %v", got, err)
		}
	})
}

func TestNoCellOfACSVIsAFormula(t *testing.T) {
	ids := graphio.Named([]string{"=1+1", "+a", "-2+3", "@SUM(A1,B1)", " =1", "'=1", "-5", "a=b", "x;=1"})
	var text bytes.Buffer
	must(t, graphio.WritePartition(&text, graphio.ToCSV, ids, graph.NewSingleCluster(ids.Len()), nil))
	rows, err := csv.NewReader(&text).ReadAll()
	must(t, err)
	for v, want := range []string{"'=1+1", "'+a", "'-2+3", "'@SUM(A1,B1)", "' =1", "''=1", "-5", "a=b", "x;=1"} {
		if rows[v+1][0] != want {
			t.Errorf("got %q, want %q", rows[v+1][0], want)
		}
	}
}
