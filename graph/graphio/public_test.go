package graphio_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/testdata"
)

// listed returns the rows of the data's README whose cells match a pattern, and
// wants one for each file of the folder.
func listed(t *testing.T, folder, cells string) [][]string {
	t.Helper()
	readme, err := os.ReadFile(testdata.Public(t, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile(`(?m)^\| (\S+) \| `+cells).FindAllStringSubmatch(string(readme), -1)
	files, err := os.ReadDir(testdata.Public(t, folder))
	files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return strings.HasSuffix(f.Name(), ".labels") })
	if err != nil || len(rows) != len(files) {
		t.Fatalf("%d rows for %d files: %v", len(rows), len(files), err)
	}
	return rows
}

func TestPublicGraphsHaveTheirListedSizes(t *testing.T) {
	for _, row := range listed(t, "graphs", `(\d+) \| (\d+) \| (?:directed, (\d+))?[^|]*\| (\d+) \((\d+)\) \| (\d*)`) {
		name, arcs, classes := row[1], "", ""
		r, o := open(t, testdata.Public(t, "graphs/"+name))
		o.Directed = row[4] != ""
		n, err := graphio.ReadGraph(t.Context(), r, o)
		if err != nil {
			t.Fatal(err)
		}
		if o.Directed {
			arcs = strconv.Itoa(n.Arcs.Nonzeros())
		}
		if stem, _, _ := strings.Cut(name, "."); row[7] != "" {
			r, o := open(t, testdata.Public(t, "graphs/"+stem+".labels"))
			l, err := graphio.ReadPartition(t.Context(), r, n.IDs, o)
			if err != nil || l.Notes != nil {
				t.Fatalf("%s: %v, %+v", name, err, l)
			}
			classes = strconv.Itoa(len(l.Names))
		}
		components := n.Graph.Components()
		got := fmt.Sprint([]string{strconv.Itoa(n.Graph.Vertices()), strconv.Itoa(n.Graph.Edges()), arcs,
			strconv.Itoa(components.K), strconv.Itoa(slices.Max(components.Sizes())), classes})
		if want := fmt.Sprint(row[2:]); got != want {
			t.Errorf("%s: vertices, edges, arcs, components, the largest and classes are %s, want %s", name, got, want)
		}
	}
}

func TestPublicMatricesHaveTheirListedSizes(t *testing.T) {
	for _, row := range listed(t, "matrices", `(\d+ x \d+ \| \d+)`) {
		r, o := open(t, testdata.Public(t, "matrices/"+row[1]))
		m, err := graphio.ReadMatrix(t.Context(), r, o)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%d x %d | %d", m.RowIDs.Len(), m.ColIDs.Len(), m.Matrix.Nonzeros()); got != row[2] {
			t.Errorf("%s: got %s, want %s", row[1], got, row[2])
		}
	}
}

// refusals are the files of other readers' test suites that are refused, with the reason.
var refusals = map[string]string{
	"mtx/fmm-matrix_coordinate_complex_hermitian.mtx": "imaginary part",
	"mtx/fmm-coordinate_hermitian_row.mtx":            "imaginary part",
	"mtx/fmm-array_hermitian.mtx":                     "imaginary part",
	"mtx/suitesparse-c.mtx":                           "imaginary part",
	"hb/suitesparse-lap_25.pse":                       "finite elements",
	"metis/networkit-jazz2double.graph":               "between 3 and 5",
	"csv/gephi-adj_list.csv":                          "--format adjlist",
	"pajek/igraph-links.net":                          "negative",
	"pajek/igraph-pajek_signed.net":                   "negative",
	"gml/igraph-weighted.gml":                         "negative",
	"gml/igraph-graph1.gml":                           "negative",
	"gml/igraph-graph3.gml":                           "no vertices",
}

// ownAnswers stand in where the other reader failed, or its figure means something else.
var ownAnswers = map[string]string{
	"mtx/fmm-windows_newlines.mtx":         "3x3 stored=3 sum=3",
	"mtx/fmm-vector_coordinate.mtx":        "4x1 stored=3",
	"mtx/fasp-sherman1-no-banner.mtx":      "1000x1000 stored=3750",
	"csv/gephi-matrix.csv":                 "5x5 stored=6 sum=12.7",
	"csv/gephi-edges_table_types_test.csv": "n=2 W=6", // an arc and an edge, which is two arcs, of weight 2
	"gml/gephi-label.gml":                  "n=3 m=2 undir",
	"graphml/igraph-test.graphml":          "n=6 m=7 undir W=8.1", // three edges without a weight weigh 1
}

func TestPublicFormatsAgreeWithOtherReaders(t *testing.T) {
	text, err := os.ReadFile(testdata.Public(t, "formats/expected.json"))
	var expected map[string]map[string]string
	if err != nil || json.Unmarshal(text, &expected) != nil {
		t.Fatal("no expected answers: ", err)
	}
	for name, answers := range expected {
		t.Run(name, func(t *testing.T) {
			if own := ownAnswers[name]; own != "" {
				answers = map[string]string{"own": own}
			}
			r, o := open(t, testdata.Public(t, "formats/"+name))
			o.Directed = true
			found, err := graphio.Inspect(t.Context(), r, o)
			if reason := refusals[name]; reason != "" || err != nil {
				if err == nil || reason == "" || !strings.Contains(err.Error(), reason) {
					t.Fatalf("got %v, want %q", err, reason)
				}
				return
			}
			checked := 0
			for _, answer := range answers {
				checked += checkAnswer(t, found, answer)
			}
			if checked == 0 {
				t.Errorf("nothing to check in %v", answers)
			}
		})
	}
}

// checkAnswer compares the figures in another reader's answer, and returns how many there were.
func checkAnswer(t *testing.T, found *graphio.Contents, answer string) (checked int) {
	compare := func(pattern string, agrees func(figure float64) bool) {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(answer); match != nil {
			if figure, err := strconv.ParseFloat(match[1], 64); err != nil || !agrees(figure) {
				t.Errorf("%s of %q does not hold", match[0], answer)
			}
			checked++
		}
	}
	near := func(x float64) func(float64) bool {
		return func(figure float64) bool { return math.Abs(figure-x) <= 1e-9*max(1, math.Abs(x)) }
	}
	if m := found.Matrix; m != nil {
		sum := 0.0
		m.Matrix.DoNonZero(func(_, _ int, x float64) { sum += x })
		compare(`^(?:(?i:[rpi][sur]a) )?(\d+)[x ]`, near(float64(m.RowIDs.Len())))
		compare(`^(?:(?i:[rpi][sur]a) )?\d+[x ](\d+) `, near(float64(m.ColIDs.Len())))
		compare(`sum=(-?[\d.]+)`, near(sum))
		// Other readers count stored zeros and repeats.
		compare(`stored=(\d+)`, func(stored float64) bool {
			left := stored - float64(m.Matrix.Nonzeros())
			return left == 0 || left > 0 && (found.Format == graphio.NPZ || regexp.MustCompile(fmt.Sprint(`(summed|dropped) `, left)).MatchString(fmt.Sprint(found.Notes)))
		})
		return checked
	}
	// An undirected edge is two arcs here, and a list of both directions is two lines there.
	n, arcs := found.Network, 0.0
	n.Arcs.DoNonZero(func(_, _ int, x float64) { arcs += x })
	asWeight := func(figure float64) bool { return near(arcs)(figure) || near(n.Graph.Volume()/2)(figure) }
	compare(`\bn=(\d+)`, near(float64(n.Graph.Vertices())))
	if compare(`(?:W|sum\(\w+\))=([\d.]+)`, asWeight); checked < 2 {
		compare(`\b(?:m|lines|rows)=(\d+)`, asWeight)
	}
	return checked
}
