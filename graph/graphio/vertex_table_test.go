package graphio_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

func readNetworkText(tb testing.TB, text string, opts graphio.Options) *graphio.Network {
	tb.Helper()
	network, err := graphio.ReadGraph(tb.Context(), strings.NewReader(text), opts)
	if err != nil {
		tb.Fatal(err)
	}
	return network
}

// writeAttributes writes the degree and the attributes of each vertex.
func writeAttributes(w io.Writer, format graphio.Output, table *graphio.VertexTable) error {
	network := table.Network
	columns := []graphio.Column{{Name: "degree", GetFloat: func(v int) float64 { return network.Graph.Degrees()[v] }}}
	graphio.RenameAttributes(table.Attributes, "id", "degree")
	for _, attribute := range table.Attributes {
		columns = append(columns, attribute.AsColumn())
	}
	return graphio.WriteVertexColumns(w, format, network.IDs, network.Graph, columns...)
}

func TestReadVertexTable(t *testing.T) {
	const numbered, named = "2 4\n4 6\n", "ann bob\nbob cy\n"
	for name, test := range map[string]struct{ edges, table, expected string }{
		"isolated integers":      {numbered, "id,x\n6,c\n3,b\n1,a\n3.0,b\n", "id,degree,x|1,0,a|2,1,|3,0,b|4,2,|6,1,c|"},
		"text beside integers":   {numbered, "id,x\nz,1\n2,2\n", "id,degree,x|2,1,2|4,2,|6,1,|z,0,1|"},
		"header of unknown text": {named, "Members\n\nperson;team\nzoe;red\nann;red\ncy;NA\n", "id,degree,team|ann,1,red|bob,2,|cy,1,NA|zoe,0,red|"},
		"trailing separators":    {named, "person,team,\nann,red,\n", "id,degree,team|ann,1,red|bob,2,|cy,1,|"},
		"no header":              {named, "ann,red\nbob,blue\n", "id,degree,column_2|ann,1,red|bob,2,blue|cy,1,|"},
		"ids only":               {named, "id\nann\nzoe\n", "id,degree|ann,1|bob,2|cy,1|zoe,0|"},
		"ids in a later column":  {named, "name,login\nAnn A,ann\nBob B,bob\n", "id,degree,name|ann,1,Ann A|bob,2,Bob B|cy,1,|"},
		"footers":                {named, "id,x\nann,1\nbob,2\nTotal,3\nExported in May\n", "id,degree,x|ann,1,1|bob,2,2|cy,1,|"},
		"numbers":                {named, "id;x\nann;-1,5e-9\nbob;NA\ncy;2\n", "id,degree,x|ann,1,-1.5e-09|bob,2,|cy,1,2|"},
		"codes stay text": {named, "id,zip,version,key\nann,007,1.1,99999999999999999999\nbob,12,1.10,1.5\n",
			"id,degree,zip,version,key|ann,1,007,1.1,99999999999999999999|bob,2,12,1.10,1.5|cy,1,,,|"},
		"formulas":        {named, "id,=a\nann,=1+1\n", "id,degree,'=a|ann,1,'=1+1|bob,2,|cy,1,|"},
		"colliding names": {named, "node,Degree,degree_2,x,x\nann,a,b,c,d\n", "id,degree,Degree_3,degree_2,x,x_2|ann,1,a,b,c,d|bob,2,,,,|cy,1,,,,|"},

		"conflicting rows":   {named, "id,x\nann,1\nann,2\n", `line 3: vertex "ann" has other attributes than on line 2`},
		"values without ids": {numbered, "2\n2\n4\n", "line 2: the only column repeats"},
		"missing id":         {named, "id,x\nann,1\n,2\n", "line 3: the row has no id"},
		"other ids":          {named, "id,x\nzoe,1\n", "none of the table's ids"},
		"shifted ids":        {"1 2\n2 3\n", "id,x\n0,a\n1,b\n2,c\n", "off by one"},
		"ambiguous ids":      {"0 1\n1 2\n", ",user,x\n0,2,a\n1,0,b\n2,1,c\n", "say by --id-column"},
	} {
		t.Run(name, func(t *testing.T) {
			table, err := graphio.ReadVertexTable(t.Context(), strings.NewReader(test.table), readNetworkText(t, test.edges, graphio.Options{}), graphio.Options{})
			if err != nil {
				if !strings.Contains(err.Error(), test.expected) {
					t.Errorf("got the error %q, expected %q", err, test.expected)
				}
				return
			}
			var output bytes.Buffer
			err = writeAttributes(&output, graphio.ToCSV, table)
			if actual := strings.ReplaceAll(output.String(), "\n", "|"); err != nil || actual != test.expected {
				t.Errorf("got %q and the error %v, expected %q", actual, err, test.expected)
			}
		})
	}
}

func TestVertexTableKeepsArcs(t *testing.T) {
	network := readNetworkText(t, "4 2 3\n4 6 5\n", graphio.Options{Directed: true})
	table, err := graphio.ReadVertexTable(t.Context(), strings.NewReader("id,x\n3,a\n4,b\n"), network, graphio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The vertices are 2, 3, 4 and 6.
	if arcs := table.Network.Arcs; arcs.Nonzeros() != 2 || arcs.At(2, 0) != 3 || arcs.At(2, 3) != 5 || network.IDs.Len() != 3 {
		t.Errorf("got the arcs %v", arcs.ToTriplets())
	}
}

func FuzzReadVertexTable(f *testing.F) {
	for _, text := range []string{"id,x,y\n1,a,0.5\n9,\"b\nc\",NA\n", "t\n\nuser;v\nann;1,5\n2;=1\n", ",a\n0,1\n1,2\n", "1\n2\n"} {
		f.Add(text, true)
		f.Add(text, false)
	}
	networks := map[bool]*graphio.Network{true: readNetworkText(f, "1 2\n2 3\n", graphio.Options{}), false: readNetworkText(f, "ann 1\n1 2\n", graphio.Options{})}
	f.Fuzz(func(t *testing.T, text string, hasIntegerIDs bool) {
		network := networks[hasIntegerIDs]
		table, err := graphio.ReadVertexTable(t.Context(), strings.NewReader(text), network, graphio.Options{})
		if err != nil {
			return
		}
		if g := table.Network.Graph; g.Vertices() != table.Network.IDs.Len() || g.Edges() != network.Graph.Edges() {
			t.Errorf("got %d vertices, %d ids and %d edges", g.Vertices(), table.Network.IDs.Len(), g.Edges())
		}
		for _, format := range []graphio.Output{graphio.ToCSV, graphio.ToJSON} {
			if err := writeAttributes(io.Discard, format, table); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestLabelSetNamesClusters(t *testing.T) {
	for name, test := range map[string]struct {
		files []string
		// expected names the clusters with the given labels -1, 0, 1 and -1.
		expected string
	}{
		"retired label":   {[]string{"id,cluster\n0,5\n1,2\n9,40\n"}, "41 5 2 42"},
		"text":            {[]string{"id,cluster\n0,-1\n1,T cell\n2,'=x\n"}, "0 T cell =x 1"},
		"shared spelling": {[]string{"id,cluster\n0,3\n", "id,cluster\n0,-1.0\n1,3.0\n2,7.5\n"}, "8 3 7.5 9"},
		"beyond int64":    {[]string{"id,cluster\n0,007\n1,9223372036854775807\n"}, "9223372036854775808 007 9223372036854775807 9223372036854775809"},
	} {
		var labelSet graphio.LabelSet
		for _, text := range test.files {
			if _, err := labelSet.ReadPartition(t.Context(), strings.NewReader(text), graphio.Numbered(3, 0), graphio.Options{}); err != nil {
				t.Fatal(err)
			}
		}
		names := labelSet.NameClusters([]int32{-1, 0, 1, -1})
		if actual := strings.Join([]string{names.Name(0), names.Name(1), names.Name(2), names.Name(3)}, " "); actual != test.expected {
			t.Errorf("%s: got %q, expected %q", name, actual, test.expected)
		}
	}
}
