package graphio_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/sparse"
)

// fuzzedVertices keeps the checks of a result from slowing the fuzzer down.
const fuzzedVertices = 1000

// seed adds the files of testdata that match the patterns, with every choice of options.
func seed(f *testing.F, patterns ...string) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join("testdata", pattern))
		if err != nil || len(paths) == 0 {
			f.Fatalf("no file matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			for _, choices := range []byte{0, 1, 2, 8, 0xf4} {
				f.Add(data, choices)
			}
		}
	}
}

func fuzzedOptions(format graphio.Format, choices byte) graphio.Options {
	return graphio.Options{
		Name: "fuzzed", Format: format, Directed: choices&1 != 0, Header: graphio.Header(choices >> 1 & 3 % 3),
		Weight: []string{"", graphio.NoColumn, "3", "weight"}[choices>>3&3], Source: []string{"", "2"}[choices>>5&1],
		Target: []string{"", "1"}[choices>>5&1], ID: []string{"", "1"}[choices>>6&1], Names: []string{"", "label"}[choices>>7],
	}
}

// refused wants every error to name the file.
func refused(t *testing.T, err error) bool {
	if located, ok := errors.AsType[*graphio.Error](err); err != nil && (!ok || located.Name != "fuzzed" || located.Line < 0) {
		t.Fatalf("the error %q does not name the file", err)
	}
	return err != nil
}

func checkMatrix(t *testing.T, m *sparse.Matrix) {
	rows, cols := m.Dims()
	offsets, columns, values := m.Raw()
	if _, err := sparse.New(rows, cols, offsets, columns, values); err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(values, func(x float64) bool { return x == 0 || math.IsNaN(x) || math.IsInf(x, 0) }) {
		t.Fatalf("the values are %v", values)
	}
}

func checkNetwork(t *testing.T, n *graphio.Network) {
	if n.IDs.Len() != n.Graph.Vertices() {
		t.Fatalf("%d ids for %d vertices", n.IDs.Len(), n.Graph.Vertices())
	}
	if n.IDs.Len() > fuzzedVertices {
		return
	}
	checkMatrix(t, n.Graph.Adjacency())
	if _, err := graph.FromMatrix(n.Graph.Adjacency()); err != nil {
		t.Fatal(err)
	}
	// Whatever the ids are, the result must join back to them.
	for _, form := range []graphio.Output{graphio.ToTSV, graphio.ToCSV} {
		var text bytes.Buffer
		want := graph.Singletons(n.IDs.Len())
		if err := graphio.WritePartition(&text, form, n.IDs, want, nil); err != nil {
			t.Fatal(err)
		}
		written := text.String()
		got, err := graphio.ReadPartition(t.Context(), &text, n.IDs, graphio.Options{})
		if !strings.Contains(written, "\x00") && (err != nil || !slices.Equal(got.Labels, want.Labels)) {
			t.Fatalf("%q reads back as %+v, %v", written, got, err)
		}
	}
}

func fuzzFormat(f *testing.F, format graphio.Format, patterns ...string) {
	seed(f, patterns...)
	f.Fuzz(func(t *testing.T, data []byte, choices byte) {
		o := fuzzedOptions(format, choices)
		if n, err := graphio.ReadGraph(t.Context(), bytes.NewReader(data), o); !refused(t, err) {
			checkNetwork(t, n)
		}
		if m, err := graphio.ReadMatrix(t.Context(), bytes.NewReader(data), o); !refused(t, err) {
			checkMatrix(t, m.Matrix)
		}
		_, err := graphio.Inspect(t.Context(), bytes.NewReader(data), o)
		refused(t, err)
	})
}

func FuzzDetection(f *testing.F)     { fuzzFormat(f, graphio.Auto, "kite*") }
func FuzzEdgeList(f *testing.F)      { fuzzFormat(f, graphio.EdgeList, "kite*.csv", "kite*.txt") }
func FuzzTable(f *testing.F)         { fuzzFormat(f, graphio.Table, "kite-matrix*") }
func FuzzAdjacencyList(f *testing.F) { fuzzFormat(f, graphio.AdjacencyList, "*.adjlist") }
func FuzzMatrixMarket(f *testing.F)  { fuzzFormat(f, graphio.MatrixMarket, "*.mtx") }
func FuzzMETIS(f *testing.F)         { fuzzFormat(f, graphio.METIS, "*.graph") }
func FuzzGML(f *testing.F)           { fuzzFormat(f, graphio.GML, "*.gml") }
func FuzzGraphML(f *testing.F)       { fuzzFormat(f, graphio.GraphML, "*.graphml") }
func FuzzPajek(f *testing.F)         { fuzzFormat(f, graphio.Pajek, "*.net") }
func FuzzBoeing(f *testing.F)        { fuzzFormat(f, graphio.RutherfordBoeing, "*.rb") }
func FuzzNPZ(f *testing.F)           { fuzzFormat(f, graphio.NPZ, "*.npz") }
func FuzzNPY(f *testing.F)           { fuzzFormat(f, graphio.NPY, "*.npy") }

func FuzzSIF(f *testing.F)     { fuzzFormat(f, graphio.SIF, "*.sif") }
func FuzzParquet(f *testing.F) { fuzzFormat(f, graphio.Auto, "*.parquet") }

// FuzzTableOptions covers the separators, the encodings, the kinds of weights and the two-mode graphs.
func FuzzTableOptions(f *testing.F) {
	seed(f, "kite*.csv", "kite*.txt", "kite.npy", "kite.net")
	f.Fuzz(func(t *testing.T, data []byte, choices byte) {
		o := graphio.Options{Name: "fuzzed", Bipartite: choices&1 != 0, Weights: graphio.Weights(choices >> 1 & 7 % 6),
			Separator: []string{"", "::", ",", " "}[choices>>4&3], Encoding: []string{"", "", "latin1", "utf-16le"}[choices>>6]}
		if n, err := graphio.ReadGraph(t.Context(), bytes.NewReader(data), o); !refused(t, err) {
			checkNetwork(t, n)
		}
		if m, err := graphio.ReadMatrix(t.Context(), bytes.NewReader(data), o); !refused(t, err) {
			checkMatrix(t, m.Matrix)
		}
		if l, err := graphio.ReadLabels(t.Context(), bytes.NewReader(data), o); !refused(t, err) && len(l.Labels) != l.IDs.Len() {
			t.Fatalf("got %+v", l)
		}
	})
}

// FuzzDirectory reads two part files as one table.
func FuzzDirectory(f *testing.F) {
	f.Add([]byte("src,dst\na,b\n"), []byte("\ufeffsrc,dst\r\nb,c"), byte(0))
	f.Add([]byte("1 2\r2 3"), []byte("\n3 x 4\n"), byte(4))
	f.Add([]byte("name,w\na (pp) b,1\nb (pp) c,2\n"), []byte("PAR1"), byte(0))
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, first, second []byte, choices byte) {
		must(t, os.WriteFile(filepath.Join(root, "part-0"), first, 0o600))
		must(t, os.WriteFile(filepath.Join(root, "part-1"), second, 0o600))
		directory, err := graphio.OpenDirectory(root)
		if err != nil {
			return
		}
		if n, err := graphio.ReadGraph(t.Context(), directory, fuzzedOptions(graphio.Auto, choices)); err == nil {
			checkNetwork(t, n)
		}
		must(t, directory.Close())
	})
}

func FuzzPartition(f *testing.F) {
	seed(f, "labels*", "*.gml", "*.graphml")
	f.Add([]byte("1 2 3\n3 4\n"), byte(0))
	f.Fuzz(func(t *testing.T, data []byte, choices byte) {
		for _, ids := range []graphio.IDs{graphio.Numbered(4, 1), graphio.Named([]string{"a", "b", "c", "d"})} {
			l, err := graphio.ReadPartition(t.Context(), bytes.NewReader(data), ids, fuzzedOptions(graphio.Auto, choices))
			if !refused(t, err) && (len(l.Labels) != ids.Len() || slices.Min(l.Labels) < graphio.Unlabeled || int(slices.Max(l.Labels)) != len(l.Names)-1) {
				t.Fatalf("got %+v", l)
			}
		}
	})
}

func FuzzPoints(f *testing.F) {
	seed(f, "points*", "kite-matrix*", "*.npy", "*.mtx")
	f.Fuzz(func(t *testing.T, data []byte, choices byte) {
		points, err := graphio.ReadPoints(t.Context(), bytes.NewReader(data), fuzzedOptions(graphio.Auto, choices))
		if refused(t, err) {
			return
		}
		raw := points.Data.RawMatrix()
		if raw.Rows != points.IDs.Len() || slices.ContainsFunc(raw.Data, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			t.Fatalf("%d ids for %+v", points.IDs.Len(), raw)
		}
	})
}

// FuzzPlainGraphML holds the reading of plain edges to that of the XML decoder,
// which alone reads a file in Latin-1.
func FuzzPlainGraphML(f *testing.F) {
	f.Add(`<edge id="e" source="a" target="b"/>` + "\n" + `<edge source="b" target="c" >` + "\n" + `<data key="weight"> 2 </data> </edge>`)
	f.Add("\n" + `<edge source="a" target="b"><data key="x">&amp;</data></edge>` + "\n" + `<edge source="a" target="z"></edge>`)
	f.Add(`<edge source="a" target="c"/>` + "\n\n" + `<edge source="a" target="b" directed="true"/><oops>`)
	f.Fuzz(func(t *testing.T, edges string) {
		if strings.ContainsFunc(edges, func(r rune) bool { return r > '~' }) || strings.Contains(edges, "<?") {
			t.Skip()
		}
		read := func(encoding string) string {
			n, err := graphio.ReadGraph(t.Context(), strings.NewReader(`<?xml version="1.0" encoding="`+encoding+`"?><graphml><graph>
				<node id="a"/><node id="b"/><node id="c"/><edge source="a" target="a"/>`+edges+"</graph></graphml>"), graphio.Options{})
			if err != nil {
				return err.Error()
			}
			return edgesOf(n)
		}
		if got, want := read("UTF-8"), read("latin1"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
