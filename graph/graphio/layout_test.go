package graphio_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/graph/knn"
)

func readText(t *testing.T, text string, o graphio.Options) (*graphio.Network, error) {
	t.Helper()
	return graphio.ReadGraph(t.Context(), strings.NewReader(text), o)
}

func TestLayoutsAreInferred(t *testing.T) {
	type options = graphio.Options
	for _, c := range []struct {
		name, text, edges string
		options           options
	}{
		{name: "totals", text: "source,target,weight\na,b,2\nb,c,3\nTotal,,5\n", edges: "a-b:2 b-c:3"},
		{name: "no-break space", text: "source,target\nx y,b\nx\u00a0y,c\n", edges: "b-x y c-x y"},
		{name: "decomposed accent", text: "source,target\n\u00e9,b\ne\u0301,c\n", edges: "b-\u00e9 c-\u00e9"},
		{name: "title as wide as the table", text: "Friends, 2020\nsource,target\na,b\n", edges: "a-b"},
		{name: "a first edge like a header", text: "V1,V2\nV3,V4\n", edges: "V1-V2 V3-V4"},
		{name: "a vertex named as a column", text: "source,target\nsource,a\n", edges: "a-source"},
		{name: "letters", text: "u v\nv w\n", edges: "u-v v-w"},
		{name: "suffixed names", text: "to_user_id,from_user_id,calls\n1,2,7\n", edges: "1-2:7"},
		{name: "ids are no weights", text: "source,target,paper_id\na,b,17\n", edges: "a-b"},
		{name: "invalid UTF-8 in an unused column", text: "source,target,note\na,b,\xfc\n", edges: "a-b"},
		{name: "matrix without row names", text: "node1,node2,node3,node4,node5\n0,2,0,0,0\n2,0,0,0,0\n0,0,0,1,0\n0,0,1,0,3\n0,0,0,3,0\n", edges: "node1-node2:2 node3-node4 node4-node5:3"},
		{name: "time inside a weight's name", text: "source,target,sentiment\na,b,0.5\n", edges: "a-b:0.5"},
		{name: "time at the end of a name", text: "source,target,start_time\na,b,5\n", edges: "a-b"},
		{name: "weight before the ends", text: "weight,x,y\n5,1,2\n", edges: "1-2:5"},
		{name: "Spark's default header", text: "_c0,_c1,_c2\na,b,3\n", edges: "a-b:3"},
		{name: "Spark's default header above text", text: "_c0,_c1\na,b\n", edges: "a-b"},
		{name: "Cytoscape's edge names", text: "shared name,shared interaction\na (pp) b,pp\nb (pd) c d,pd\n", edges: "a-b b-c d"},
		{name: "parentheses in ids", text: "film,actor,n\nA (1999) cut,x,2\nB (2001) uncut,x,3\n", edges: "A (1999) cut-x:2 B (2001) uncut-x:3"},
		{name: "genomic intervals", text: "1\t0\t5\tX\t5\t10\t7\n", edges: "1:0-5-X:5-10:7", options: options{Source: "1-3", Target: "4-6"}},
		{name: "ids of two words", text: "a b c d {'weight': 2}\n", edges: "a b-c d:2", options: options{Source: "1-2", Target: "3-4"}},
		{name: "dictionary behind commas", text: "1,2,{'weight': 2, 'c': 3}\n2,3,{}\n", edges: "1-2:2 2-3"},
		{name: "numbered matrix", text: "id,1,2,3\n1,0,2,0\n2,2,0,3\n3,0,3,0\n", edges: "1-2:2 2-3:3"},
		{name: "long separator", text: "a:b::\"c::d\"::2\n", edges: "a:b-c::d:2", options: options{Separator: "::"}},
		{name: "UTF-16 without a mark", text: "1\x00 \x002\x00\n\x00", edges: "1-2", options: options{Encoding: "utf-16le"}},
		{name: "directions equal up to rounding", text: "1 2 0.5\n2 1 0.5000000000000001\n1 1 3\n", edges: "1-1:3 1-2:0.5"},
		{name: "positive", text: "1 2 -1\n2 3 2\n", edges: "1 2-3:2", options: options{Weights: graphio.Positive}},
		{name: "absolute", text: "1 2 -3\n2 3 2\n", edges: "1-2:3 2-3:2", options: options{Weights: graphio.Absolute}},
		{name: "e-values", text: "a a 0\na b 0\nb c 0.01\nc d 5\n", edges: "a-b:200 b-c:2 d", options: options{Weights: graphio.EValue}},
		{name: "distinct sides", text: "a x\nb x\n", edges: "a-x b-x", options: options{Bipartite: true}},
		{name: "rectangular matrix", text: ",x,y\na,1,0\nb,2,3\nc,0,1\n", edges: "a-x b-x:2 b-y:3 c-y", options: options{Bipartite: true}},
		{name: "one triangle", text: banner + "real general\n2 2 2\n1 1 4\n1 2 3\n", edges: "1-1:4 1-2:3", options: options{Symmetrize: true}},
	} {
		if n, err := readText(t, c.text, c.options); err != nil {
			t.Errorf("%s: %v", c.name, err)
		} else if actual := edgesOf(n); actual != c.edges {
			t.Errorf("%s: got %s, expected %s", c.name, actual, c.edges)
		}
	}
}

// TestRandomGraphsAreNotRefused guards the validation against false alarms.
func TestRandomGraphsAreNotRefused(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		n, density := 6+rng.IntN(50), []float64{0.1, 0.4, 1}[rng.IntN(3)]
		for header, format := range map[string]string{
			"# weights\n": "%d %d %d\n", "# times\n": "%d\t%d\t%d\t1217567877\n", "# names\n": "v%d,v%d,%d,friend\n",
			"user_id,friend_id,n\n": "%d,%d,%d\n", "payer_id,payee_id,n\n": "%d,%d,%d\n", "a,b,w,group_a,group_b\n": "%d,%d,%d,red,blue\n",
		} {
			text, edgeCount := header, 0
			for u := 1; u <= n; u++ {
				for v := u + 1; v <= n; v++ {
					if v == u+1 || rng.Float64() < density {
						text, edgeCount = text+fmt.Sprintf(format, u, v, 1+rng.IntN(5)), edgeCount+1
					}
				}
			}
			if network, err := readText(t, text, graphio.Options{}); err != nil || network.Graph.Edges() != edgeCount {
				t.Fatalf("%q, %d vertices at density %v: %v", header, n, density, err)
			}
		}
	}
}

// TestAdvisedFlagsReadTheFile uses graphs so large that the sampled rows share few ids.
func TestAdvisedFlagsReadTheFile(t *testing.T) {
	const vertexCount, edgeCount = 200, 1000
	advicePattern := regexp.MustCompile(`give --source-column (\S+) --target-column ([\d-]+)`)
	formatInterval := func(v int) string { return fmt.Sprintf("chr%d\t%d\t%d", v/100, v%100*50, v%100*50+50) }
	for name, formatRow := range map[string]func(row, u, v int) string{
		"Hi-C": func(_, u, v int) string { return formatInterval(u) + "\t" + formatInterval(v) + "\t3" },
		"numbered chromosomes": func(_, u, v int) string {
			return fmt.Sprint(1+u/100, u%100*50, u%100*50+50, 1+v/100, v%100*50, v%100*50+50)
		},
		"ids of two words": func(_, u, v int) string { return fmt.Sprintf("a%d b%d a%d b%d", u%4, u/4, v%4, v/4) },
		"interaction ids":  func(row, u, v int) string { return fmt.Sprintf("%d\tg%d\tg%d\ty2h", 5000+row, u, v) },
		"edge numbers":     func(row, u, v int) string { return fmt.Sprintf("%d %d %d", row, u, v) },
	} {
		var text strings.Builder
		for row, edge := range rand.New(rand.NewPCG(7, 8)).Perm(edgeCount) {
			u := edge % vertexCount
			fmt.Fprintln(&text, formatRow(row, u, (u+1+edge/vertexCount)%vertexCount))
		}
		_, err := readText(t, text.String(), graphio.Options{Format: graphio.EdgeList})
		advice := advicePattern.FindStringSubmatch(fmt.Sprint(err))
		if advice == nil {
			t.Fatalf("%s: got %v, expected advice", name, err)
		}
		network, err := readText(t, text.String(), graphio.Options{Source: advice[1], Target: advice[2]})
		must(t, err)
		if g := network.Graph; g.Vertices() != vertexCount || g.Edges() != edgeCount {
			t.Errorf("%s: %q gives %d vertices and %d edges", name, advice[0], g.Vertices(), g.Edges())
		}
	}
}

func TestValidationUsesNamesAndValues(t *testing.T) {
	formatRows := func(header string, formatRow func(i, j int) string) string {
		lines := []string{header}
		for i := range 12 {
			for j := range i {
				lines = append(lines, formatRow(i, j))
			}
		}
		return strings.Join(lines, "\n")
	}
	formatKernelRow := func(i, j int) string { return fmt.Sprintf("%d,%d,1e-%d", i, 20+j, 3*(i+j)) }
	for _, c := range []struct{ name, text, expectedError string }{
		{"narrow kernel", formatRows("source,target,weight", formatKernelRow), ""},
		{"unnamed e-values", formatRows("", formatKernelRow), "--weights evalue"},
		{"time before the ends", formatRows("", func(i, j int) string { return fmt.Sprint(31220+20*i, 100+i, 100+j) }), "give --source-column 2 --target-column 3"},
		{"malformed edge name", "name,interaction\nx,pp\na (pp) b,pp\nb (pp) c,pp\n", "line 2: an end of the edge is missing"},
		{"named e-values", "query,subject,evalue\na,b,1e-9\n", "--weights evalue"},
		{"rank one", formatRows("", func(i, j int) string { return fmt.Sprint(i, j, math.Sqrt(float64((i+1)*(j+1)))) }), ""},
		{"disjoint ends with two ratings", formatRows("", func(i, j int) string { return fmt.Sprint(i, 100+i*j, 1+j%3, 1+(i+j)%4) }), ""},
		{"tab-separated header by pandas", formatRows("0\t1\t2", func(i, j int) string { return fmt.Sprintf("%d\t%d\t1", i+1, j+1) }), "--header yes"},
	} {
		if _, err := readText(t, c.text, graphio.Options{}); (err == nil) != (c.expectedError == "") || !strings.Contains(fmt.Sprint(err), c.expectedError) {
			t.Errorf("%s: got %v, expected %q", c.name, err, c.expectedError)
		}
	}
}

// TestDistancesAreWeighedAsByKNN also checks that distances are refused, and similarities are not.
func TestDistancesAreWeighedAsByKNN(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{15, 40, 90} {
		points := mat.NewDense(n, 3, nil)
		points.Apply(func(i, j int, _ float64) float64 { return rng.NormFloat64() + float64(3*((i+j)%3)) }, points)
		formatMatrix := func(convert func(distance float64, i, j int) float64) string {
			var text strings.Builder
			for i := range n {
				for j := range n {
					fmt.Fprint(&text, convert(floats.Distance(points.RawRowView(i), points.RawRowView(j), 2), i, j), " ")
				}
				text.WriteString("\n")
			}
			return text.String()
		}
		expected, _, err := knn.Graph(t.Context(), points, knn.Options{Standardize: knn.Never})
		must(t, err)
		for _, text := range []string{
			formatMatrix(func(distance float64, _, _ int) float64 { return distance }),
			formatMatrix(func(distance float64, i, j int) float64 { return distance * float64(min(1, max(0, i-j))) }),
		} {
			if _, err := readText(t, text, graphio.Options{}); err == nil || !strings.Contains(err.Error(), "--weights distance") {
				t.Errorf("%d points: got %v, expected a refusal", n, err)
			}
			actual, err := readText(t, text, graphio.Options{Weights: graphio.Distance})
			must(t, err)
			if !mat.EqualApprox(actual.Graph.Adjacency(), expected.Adjacency(), 2e-6) {
				t.Errorf("%d points: the graph differs from that of knn", n)
			}
		}
		_, err = readText(t, formatMatrix(func(distance float64, _, _ int) float64 { return 1 / (1 + distance) }), graphio.Options{})
		must(t, err)
	}
}

func TestBipartiteModularityIsBarbers(t *testing.T) {
	const rows, cols, clusterCount = 7, 11, 3
	rng := rand.New(rand.NewPCG(5, 6))
	b := mat.NewDense(rows, cols, nil)
	list, market := "", fmt.Sprintln(banner+"real symmetric\n", rows+cols, rows+cols, rows*cols)
	for i := range rows {
		for j := range cols {
			b.Set(i, j, rng.ExpFloat64())
			list, market = list+fmt.Sprintln(i+1, j+1, b.At(i, j)), market+fmt.Sprintln(rows+j+1, i+1, b.At(i, j))
		}
	}
	p := graph.Partition{Labels: make([]int32, rows+cols), K: clusterCount}
	for v := range p.Labels {
		p.Labels[v] = rng.Int32N(clusterCount)
	}
	expected, total := 0.0, mat.Sum(b)
	for i := range rows {
		for j := range cols {
			if p.Labels[i] == p.Labels[rows+j] {
				expected += (b.At(i, j) - mat.Sum(b.RowView(i))*mat.Sum(b.ColView(j))/total) / total
			}
		}
	}
	for _, text := range []string{list, market} {
		n, err := readText(t, text, graphio.Options{Bipartite: true})
		must(t, err)
		if actual := n.Graph.Modularity(p, 1); math.Abs(actual-expected) > 1e-12 {
			t.Errorf("got %v, expected %v", actual, expected)
		}
	}
	triangle := banner + "pattern symmetric\n3 3 3\n2 1\n3 1\n3 2\n"
	if _, err := readText(t, triangle, graphio.Options{Bipartite: true}); err == nil || !strings.Contains(err.Error(), "not bipartite") {
		t.Errorf("got %v for a triangle", err)
	}
}

func TestDirectoriesAreOneTable(t *testing.T) {
	type files = map[string]string
	kite, err := os.ReadFile("testdata/kite-integers.parquet")
	must(t, err)
	names, err := os.ReadFile("testdata/kite-names.parquet")
	must(t, err)
	for expected, parts := range map[string]files{
		"1-2 2-3 3-4":             {"part-0": "1 2\n2 3", "part-1": "", "day=2/part-2": "3 4\n", "_SUCCESS": "", ".part-0.crc": "\x00", "_temporary/part-9": "8 9\n"},
		"x-y y-z":                 {"0.csv": "left,right\r\nx,y\r\n", "1.csv": "left,right\r\n", "2.csv": "\ufeffleft,right\r\ny,z\r\n"},
		"0-1:5 0-2:2 1-2:6 2-3:8": {"part-0.parquet": string(kite), "part-1.parquet": string(kite)},

		"part-1.csv: line 3: in column":    {"part-0.csv": "src,dst,w\na,b,1\nb,c,1\n", "part-1.csv": "src,dst,w\nc,d,1\nd,e,x\n"},
		"part-1.csv: the part starts with": {"part-0.csv": "src,dst\na,b\n", "part-1.csv": "dst,src\nc,d\n"},
		"part-1.parquet: the part's col":   {"part-0.parquet": string(kite), "part-1.parquet": string(names)},
		`"edges.txt" is no such part`:      {"edges.txt": "1 2\n", "labels.txt": "1 0\n"},
		"no part files":                    {"_SUCCESS": ""},
	} {
		root := t.TempDir()
		for name, content := range parts {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
			must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
		}
		var n *graphio.Network
		directory, err := graphio.OpenDirectory(root)
		if err == nil {
			n, err = graphio.ReadGraph(t.Context(), directory, graphio.Options{Name: root})
			must(t, directory.Close())
		}
		if err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		} else if err == nil && edgesOf(n) != expected {
			t.Errorf("got %s, expected %s", edgesOf(n), expected)
		}
	}
}

func TestParquetListsAreFeatures(t *testing.T) {
	r, o := open(t, "testdata/points.parquet")
	points, err := graphio.ReadPoints(t.Context(), r, o)
	must(t, err)
	if !mat.Equal(points.Data, mat.NewDense(3, 2, []float64{1, 2, 3, 4.5, 5, 6})) || points.IDs.Name(2) != "c" {
		t.Errorf("got %v", points)
	}
}

// TestLongParquetFiles spans batches and pages, and leaves the fast path at the large ids.
func TestLongParquetFiles(t *testing.T) {
	const edgeCount, firstID = 70_000, 99_950_000
	for badRow, expectedError := range map[int]string{-1: "", 40_000: `row 40001: in column "weight", a number is missing`} {
		var file bytes.Buffer
		must(t, graphio.WriteTable(&file, graphio.ToParquet, edgeCount,
			graphio.Column{Name: "target", GetInteger: func(row int) int64 { return int64(firstID + row + 1) }},
			graphio.Column{Name: "source", GetInteger: func(row int) int64 { return int64(firstID + row) }},
			graphio.Column{Name: "weight", GetFloat: func(row int) float64 {
				if row == badRow {
					return math.NaN()
				}
				return float64(row + 1)
			}}))
		n, err := graphio.ReadGraph(t.Context(), &file, graphio.Options{})
		if expectedError != "" {
			if err == nil || err.Error() != expectedError {
				t.Errorf("got %v, expected %s", err, expectedError)
			}
			continue
		}
		must(t, err)
		for v := range edgeCount {
			if actual := n.Graph.Adjacency().At(v, v+1); actual != float64(v+1) {
				t.Fatalf("edge %d has the weight %v", v, actual)
			}
		}
	}
}

func TestARowOverTheColumnLimitIsRefused(t *testing.T) {
	text := strings.Repeat("1,2\n", 100) + "3,4" + strings.Repeat(",", 1<<20) + "5\n"
	if _, err := readText(t, text, graphio.Options{}); err == nil || !strings.Contains(err.Error(), "line 101: the row is over the limit") {
		t.Errorf("got %v", err)
	}
}
