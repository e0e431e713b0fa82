package graphio_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

func open(t *testing.T, path string) (*bytes.Reader, graphio.Options) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.NewReader(data), graphio.Options{Name: filepath.Base(path)}
}

// edgesOf spells out a graph as "a-b a-c:2.5 d", in order of the ids' text.
func edgesOf(n *graphio.Network) string {
	var words []string
	add := func(u, v int, weight float64) {
		word := min(n.IDs.Name(u), n.IDs.Name(v)) + "-" + max(n.IDs.Name(u), n.IDs.Name(v))
		if weight != 1 {
			word += fmt.Sprint(":", weight)
		}
		words = append(words, word)
	}
	for u, self := range n.Graph.Self() {
		neighbors, weights := n.Graph.Neighbors(u)
		if self != 0 {
			add(u, u, self/2)
		} else if len(neighbors) == 0 {
			words = append(words, n.IDs.Name(u))
		}
		for at, v := range neighbors {
			if int(v) > u {
				add(u, int(v), weights[at])
			}
		}
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

// checkNotes wants no note if says is empty, and otherwise one that holds it.
func checkNotes(t *testing.T, notes []string, says string) {
	t.Helper()
	if all := strings.Join(notes, "\n"); !strings.Contains(all, says) || says == "" && all != "" {
		t.Errorf("the notes are %q, want %q", notes, says)
	}
}

func TestEveryFormatGivesTheKite(t *testing.T) {
	paths, _ := filepath.Glob("testdata/kite*")
	formats := map[graphio.Format]bool{graphio.Auto: true}
	for _, path := range paths {
		want := mat.NewSymDense(4, []float64{0, 2.5, 1, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0, 0, 0, 0})
		if strings.Contains(path, "unweighted") {
			want = mat.NewSymDense(4, []float64{0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0})
		}
		r, o := open(t, path)
		n, err := graphio.ReadGraph(t.Context(), r, o)
		if err != nil || !mat.Equal(n.Graph.Adjacency(), want) {
			t.Fatalf("%s as a graph: %+v, %v", path, n, err)
		}
		formats[n.Format] = true
		r, o = open(t, path)
		if m, err := graphio.ReadMatrix(t.Context(), r, o); err != nil || !mat.Equal(m.Matrix, want) {
			t.Errorf("%s as a matrix: %+v, %v", path, m, err)
		}
	}
	if len(formats) != len(graphio.Formats) {
		t.Errorf("only the formats %v have a file", formats)
	}
}

const banner = "%%MatrixMarket matrix coordinate "

func TestFilesAsPeopleSaveThem(t *testing.T) {
	type options = graphio.Options
	for _, c := range []struct {
		name, text, edges, says string
		options                 options
	}{
		{name: "no last newline", text: "1 2\n2 3", edges: "1-2 2-3"},
		{name: "old Macintosh", text: "1 2\r2 3\r3 1\r", edges: "1-2 1-3 2-3"},
		{name: "aligned columns", text: "  1   2  0.5 \n 10   2  1e1\n", edges: "1-2:0.5 10-2:10"},
		{name: "leading zeros", text: "7 007\n7 8\n", edges: "007-7 7-8"},
		{name: "negative and long ids", text: "-1 99999999999\n-1 18446744073709551617\n", edges: "-1-18446744073709551617 -1-99999999999"},
		{name: "names without a header", text: "ann,bob\nbob,cy\n", edges: "ann-bob bob-cy"},
		{name: "names with spaces", text: "New York\tSan Jose\nSan Jose\tRome\n", edges: "New York-San Jose Rome-San Jose"},
		{name: "numbers with spaces", text: "from\tto\n1 2\t3\n3\t4 5\n", edges: "1 2-3 3-4 5"},
		{name: "R's row names", text: "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n", edges: "a-b b-c"},
		{name: "index last", text: "weight,target,source,\n2,b,a,0\n3,c,b,1\n", edges: "a-b:2 b-c:3"},
		{name: "trailing separators", text: "source,target,\na,#b,\n#b,c,\nsource,target,\n", edges: "#b-a #b-c"},
		{name: "a mark before two lines", text: "source,target\nx,y\n#a,\"b\nc\"\nx,z\n", edges: "#a-b\nc x-y x-z"},
		{name: "title", text: "Friends;;\n;;\nSource;Target;Weight\na;b;1,5\n", edges: "a-b:1.5", says: "skipped 1 title line"},
		{name: "unknown header", text: "left,right,n\n1,2,3\n2,3,4\n", edges: "1-2:3 2-3:4", says: `"left" and "right"`},
		{name: "named columns", text: "n,x,y\n5,a,b\n6,b,c\n", edges: "a-b:5 b-c:6", options: options{Source: "x", Target: "Y", Weight: "1"}},
		{name: "years are no weights", text: "source,target,year\na,b,1999\n", edges: "a-b", says: `column "year"`},
		{name: "timestamps", text: "1 2 1217567877\n2 3 1217573801\n", edges: "1-2 2-3", says: "timestamps"},
		{name: "fractions of seconds", text: "1 2 1289241911.72836\n", edges: "1-2", says: "timestamps"},
		{name: "nanoseconds", text: "1 2 1577836801000000000\n", edges: "1-2", says: "timestamps"},
		{name: "dates", text: "1 2 20200131\n", edges: "1-2", says: "timestamps"},
		{name: "scaled weights", text: "1 2 1000000000.0\n2 3 2.5e+09\n", edges: "1-2:1e+09 2-3:2.5e+09"},
		{name: "arrows", text: "1 -> 2 5\n2 -> 3 6\n", edges: "1-2:5 2-3:6", says: "columns 1 and 3"},
		{name: "triples", text: "A pp B\nB pd C\n", edges: "A-B B-C", says: "columns 1 and 3"},
		{name: "colons", text: "1: 2, 3\n2: 3\n4:\n", edges: "1-2 1-3 2-3 4", options: options{Format: graphio.AdjacencyList}},
		{name: "data frame without names", text: ",0,1,2\n0,5,6,2\n1,6,7,1\n2,7,8,1\n3,8,5,1\n", edges: "5-6:2 5-8 6-7 7-8", says: `"0" and "1"`},
		{name: "small matrix with loops", text: "1 1 0\n1 0 1\n0 1 0\n", edges: "0-0 0-1 1-2"},
		{name: "rounded ids", text: "1.23457E+15,7\n", edges: "1.23457E+15-7", says: "rounded ids"},
		{name: "empty weights", text: "source,target,weight\na,b,\n", edges: "a-b", says: "is empty"},
		{name: "signs ignored", text: "1 2 -1\n2 3 1\n", edges: "1-2 2-3", options: options{Weight: graphio.NoColumn}},
		{name: "two sides", text: "% bip unweighted\n1 1\n1 2\n", edges: "L1-R1 L1-R2", says: "bipartite"},
		{name: "unequal directions", text: "1 2 1\n2 1 3\n", edges: "1-2:4", says: "--directed"},
		{name: "cut short", text: "# Nodes: 3 Edges: 5\n1 2\n2 3\n", edges: "1-2 2-3", says: "promise 5 edges"},
		{name: "two spellings", text: "source,target\nOak,Elm\noak ,Elm\n", edges: "Elm-Oak Elm-oak", says: `"Oak" and "oak"`},
		{name: "ids as floats", text: "1,2.0\n2,3.0\n", edges: "1-2 2-3", says: `"2.0" is read as one`},
		{name: "guarded formula", text: "source,target\n'=1+1,b\n", edges: "=1+1-b"},
		{name: "matrix with its columns turned", text: ",c,b,a\na,0,2,0\nb,3,0,2\nc,0,3,0\n", edges: "a-b:2 b-c:3"},
		{name: "METIS without a name", text: "4 4\n2 3 4\n1 3\n1 2\n1\n", edges: "1-2 1-3 1-4 2-3"},

		{name: "entries like timestamps", text: banner + "integer symmetric\n2 2 1\n2 1 1217567877\n", edges: "1-2:1.217567877e+09"},
		{name: "entries like the sizes", text: banner + "integer general\n2 2 2\n2 2 2\n1 1 2\n", edges: "1-1:2 2-2:2"},
		{name: "entries like METIS", text: banner + "pattern symmetric\n3 3 1\n3 2\n", edges: "1 2-3", options: options{Name: "a.graph"}},
		{name: "entries like a dense table", text: banner + "real symmetric\n3 3 2\n3 1 1\n2 1 3\n", edges: "1-2:3 1-3", options: options{Name: "a.csv"}},
		{name: "entries like thousands", text: banner + "real symmetric\n2 2 1\n2 1 1.234\n", edges: "1-2:1.234"},
		{name: "comments like other formats", text: banner + "real symmetric\n% bip unweighted\n%graph [\n%*Vertices 9\n2 2 1\n2 1 5\n", edges: "1-2:5"},
		{name: "indices with zeros", text: banner + "pattern symmetric\n2 2 1\n02 01\n", edges: "1-2"},
		{name: "banner above an edge list", text: banner + "pattern general\n% 9 9 2\n5 6\n6 9\n", edges: "5-6 6-9"},
	} {
		t.Run(c.name, func(t *testing.T) {
			n, err := graphio.ReadGraph(t.Context(), strings.NewReader(c.text), c.options)
			if err != nil {
				t.Fatal(err)
			}
			if got := edgesOf(n); got != c.edges {
				t.Errorf("got %s, want %s", got, c.edges)
			}
			checkNotes(t, n.Notes, c.says)
		})
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	for _, c := range []struct{ name, text, says string }{
		{"a.txt", " \n", "is empty"},
		{"a.csv", "source,target\n", "no rows"},
		{"a.txt", "1 2\n2 3\n3 4\n4\n", "line 4: the row has 1 field"},
		{"a.txt", "1 2 1\n2 3 1\n3 4\n", "line 3: the row has 2 fields"},
		{"a.csv", "source,target\na,b\nOak, North,b\nb,c\n", "line 3: the row has 3 fields"},
		{"a.csv", "source,target\n\"a\nb\",c\nc,\"d\n", "line 4: a quote is never closed"},
		{"a.csv", "source,target,weight\na,b,\"1,200\"\n", `line 2: in column "weight", the comma in "1,200" is ambiguous`},
		{"a.csv", "source;target;weight\na;b;1,5\nb;c;1.200\n", `line 3: in column "weight", "1.200" is ambiguous`},
		{"a.csv", ",a,b,c,note\na,0,1,0,x\nb,1,0,1,y\nc,0,1,0,z\n", `line 2: in column "note"`},
		{"a.csv", ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\nTotal,1,2,1\n", "4 × 3 numbers is no adjacency matrix"},
		{"a.csv", "c,b,a,\n0,1,0,a\n1,0,1,b\n0,1,0,c\n", `line 2: in column 4, "a" is not a number`},
		{"a.txt", "1 2 1e308\n2 3 1e308\n", "more than 1e308"},
		{"a.txt", "4 6\n1 2\n1 3\n1 4\n2 3\n2 4\n3 4\n", "line 1: the row looks like the counts"},
		{"a.txt", "(1, 2),\n(2, 3),\n", "line 1: an edge needs two fields, without brackets"},
		{"a.txt", "1: 2 3\n2: 1 3\n", "--format adjlist"},
		{"a.col", "c a path\np edge 3 2\ne 1 2\ne 2 3\n", "not read from DIMACS"},
		{"a.tgf", "1 A\n2 B\n#\n1 2\n", "not read from .tgf"},
		{"a.txt", "version https://git-lfs.github.com/spec/v1\noid sha256:abc\nsize 1234\n", "git lfs pull"},
		{"a.csv", "1,2\n#N/A,3\n", "line 2: the edge from \"#N/A\""},
		{"a.txt", "A pp B\nC pp D\nE pp F\nG pp H\nI pp J\nK pp L\n", "--target-column 3"},
		{"a.json", `{"nodes": []}`, "not read from JSON"},
		{"a.xlsx", "PK\x03\x04....", "save the sheet as CSV"},
		{"a.gz", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x33\x54", "cut short"},
		{"a.mtx", banner + "pattern general\n2 2 1\n0 1\n", `line 3: index "0" is not one of 1 to 2`},
		{"a.mtx", banner + "pattern general\n2 2 1\n1 2 7\n", "line 3: the entry has 3 fields"},
		{"a.mtx", banner + "pattern general\n2 2 1\n1 2\n2 1\n", "has 2 entries, but its header declares 1"},
		{"a.mtx", banner + "real symmetric\n2 2 2\n1 2 1\n2 1 3\n", "declared symmetric, but entry (1, 2) is 1"},
		{"a.graph", "3 2\n2\n1 3\n1\n", "lists 3 as a neighbor, but 3 does not list 2"},
		{"a.gml", "graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", `line 2: the edge names vertex "2"`},
		{"a.gml", "graph [ node [ id 1 ]", "ends before"},
		{"a.graphml", "<graphml><graph>\n<node id='a'/>", "line 2: unexpected EOF"},
		{"a.net", "*Vertices 2\n*Edges\n1 3\n", `line 3: index "3"`},
	} {
		_, err := graphio.ReadGraph(t.Context(), strings.NewReader(c.text), graphio.Options{Name: c.name})
		if err == nil || !strings.HasPrefix(err.Error(), c.name+": ") || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.says)
		}
	}
}

// TestLongFiles spans many blocks, with rows among the plain ones that need the full parser.
func TestLongFiles(t *testing.T) {
	const edges = 30_000
	for _, line := range []string{"%d %d\n", "%d,%d,2.5\r\n", "v%d\tv%d\n", "\"a\n%d\",\"a\n%d\"\n", "%d %d 1217567877\n", "1234567890%d 1234567890%d\n"} {
		var text strings.Builder
		for v := range edges {
			if fmt.Fprintf(&text, line, v+1, v); v%9999 == 5000 {
				text.WriteString("\n# a comment\n")
			}
		}
		n := testdata.SameAtAnyThreads(t, func() *graphio.Network {
			n, err := graphio.ReadGraph(t.Context(), strings.NewReader(text.String()), graphio.Options{})
			if err != nil {
				t.Fatal(err)
			}
			return n
		})
		if g := n.Graph; g.Vertices() != edges+1 || g.Edges() != edges || g.Components().K != 1 || g.Adjacency().LongestRow() != 2 {
			t.Errorf("%q: %d vertices and %d edges are not the path", line, g.Vertices(), g.Edges())
		}
		want := fmt.Sprintf("line %d: ", strings.Count(text.String(), "\n")+1)
		_, err := graphio.ReadGraph(t.Context(), strings.NewReader(text.String()+"7\n"+text.String()+"8\n"), graphio.Options{})
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want the first fault, on %s", line, err, want)
		}
	}
}
