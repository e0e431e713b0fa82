package graphio_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

func TestEveryFormOfLabelsHalvesTheKite(t *testing.T) {
	paths, _ := filepath.Glob("testdata/labels*")
	for _, path := range append(paths, "testdata/kite.gml", "testdata/kite.graphml") {
		ids := graphio.Numbered(4, 1)
		if strings.Contains(path, "kite") {
			r, o := open(t, path)
			n, err := graphio.ReadGraph(t.Context(), r, o)
			if err != nil {
				t.Fatal(err)
			}
			ids = n.IDs
		}
		r, o := open(t, path)
		if l, err := graphio.ReadPartition(t.Context(), r, ids, o); err != nil || !slices.Equal(l.Labels, []int32{0, 0, 1, 1}) {
			t.Errorf("%s: got %+v, %v", path, l, err)
		}
	}
}

func TestLabelsAreJoinedByID(t *testing.T) {
	for _, c := range []struct{ text, labels, says string }{
		{"3 0\n1 2\n2 2\n", "2|2|0", ""},
		{"3 900\n1 2\n2 2\n", "2|2|900", ""},
		{"Class;Node\nred wine;2\nwhite;3\nred wine;1\n", "red wine|red wine|white", ""},
		{"class A\nclass B\nclass A\n", "class A|class B|class A", ""},
		{"community\n4\n4\n5\n", "4|4|5", ""},
		{"1 0\n3 1\n", "0||1", "no label to 1 vertex"},
		{"1 0\n2 0\n3 1\n9 1\n", "0|0|1", "skipped 1 row"},
		{"id,class\n1,NA\n2,7\n3,8\n", "|7|8", "no label to 1 vertex"},
		{"id,class\n1,NA\n2,EU\n3,EU\n", "NA|EU|EU", `"NA" counts as a class`},
		{"id,class\n1,red wine\n2,red\u00a0wine\n3,x\n", "red wine|red wine|x", ""},
		{"id,class\n1,red\n2,Red\n3,x\n", "red|Red|x", "are two classes"},
		{"0 0\n1 0\n2 1\n", "", "off by one"},
		{"1 0\n2 0\n1 1\n", "", `line 3: vertex "1" has two labels`},
		{"0\n1\n", "", "2 labels and no ids"},
		{"id\n1\n2\n3\n", "", "none of labels"},
		{"id,class\n1,\n2,\n3,\n", "", "gives no vertex a label"},
		{"a 1\nb 1\nc 2\n", "", "none of the file's ids"},
	} {
		l, err := graphio.ReadPartition(t.Context(), strings.NewReader(c.text), graphio.Numbered(3, 1), graphio.Options{})
		if err != nil || c.labels == "" {
			if err == nil || c.labels != "" || !strings.Contains(err.Error(), c.says) {
				t.Errorf("%q: got the error %v", c.text, err)
			}
			continue
		}
		names := make([]string, len(l.Labels))
		for v, label := range l.Labels {
			if label != graphio.Unlabeled {
				names[v] = l.Names[label]
			}
		}
		if got := strings.Join(names, "|"); got != c.labels {
			t.Errorf("%q: got %s, want %s", c.text, got, c.labels)
		}
		checkNotes(t, l.Notes, c.says)
	}
}

func TestALateWordAmongNumericLabels(t *testing.T) {
	const n = 50_000
	var text strings.Builder
	for v := range n - 1 {
		fmt.Fprintln(&text, v, v%2)
	}
	l, err := graphio.ReadPartition(t.Context(), strings.NewReader(text.String()+"49999 other\n"), graphio.Numbered(n, 0), graphio.Options{})
	if err != nil || !slices.Equal(l.Names, []string{"0", "1", "other"}) || !slices.Equal(l.Labels[n-3:], []int32{1, 0, 2}) {
		t.Errorf("got %v, %v", l.Names, err)
	}
}

func TestPoints(t *testing.T) {
	for text, want := range map[string]string{
		"1 2\n3 4.5\n":                            "0 1 [1 2 3 4.5]",
		"x;name;y;class\n1,5;a;2;0\n3;b;4;1\n":    "a b [1.5 2 3 4]",
		",x,y\n5,1,2\n7,3,4\n":                    "5 7 [1 2 3 4]",
		"0,1\n0.5,2\n3,4\n":                       "0 1 [0.5 2 3 4]",
		"b,\n1.5,\n2,\n":                          "0 1 [1.5 2]",
		"name,x,y\na,1,2\nb,3,4\nTotal,4,6\n":     "a b [1 2 3 4]",
		"name,x,y\na,1,2\nb,3,4\nsum,9,6\n":       "a sum [1 2 3 4 9 6]",
		"name,x,y\n,cm,kg\na,1,2\nb,3,4\nc,5,6\n": `line 2: in column "x", "cm" is not a number`,
		"x,y\n1,2\n#DIV/0!,3\n5,6\n":              `line 3: in column "x", "#DIV/0!" is not a number`,
		"id,x\na,1\na,2\n":                        `two rows have the id "a" in column "id"`,
		"x,y\n1,2\n3,\n5,6\n":                     `line 3: in column "y", a number is missing`,
	} {
		points, err := graphio.ReadPoints(t.Context(), strings.NewReader(text), graphio.Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %s %v", points.IDs.Name(0), points.IDs.Name(points.IDs.Len()-1), points.Data.RawMatrix().Data)
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
