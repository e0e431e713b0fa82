package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/smoothcut/smoothcut/compare"
	"github.com/smoothcut/smoothcut/embed"
	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/graph/generate"
	"github.com/smoothcut/smoothcut/graph/graphio"
)

func TestComparisonFormsAgree(t *testing.T) {
	made, err := generate.DCSBM{Vertices: 80, Degree: 8, Mixing: 0.5}.Generate(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	opts := compare.Options{Truth: made.Truth, Repeat: 2, Embeddings: []embed.Method{embed.AMG, 99}}
	for i := range 12 {
		opts.Given = append(opts.Given, compare.Given{Name: fmt.Sprintf("=%s/%d.csv", strings.Repeat("directory/", 20), i), Partition: graph.Singletons(80)})
	}
	methods, err := compare.Methods(t.Context(), made.Graph, opts)
	if err != nil {
		t.Fatal(err)
	}
	c := Comparison{methods, opts}

	text := written(t, c.Layout(Aligned).Write)
	for line := range strings.Lines(text) {
		if displayWidth(strings.TrimSuffix(line, "\n")) > textWidth {
			t.Errorf("too wide: %s", line)
		}
	}
	if !strings.Contains(text, "failed: unknown embedding") || !strings.Contains(text, "/11.csv") {
		t.Errorf("a failure or a file is missing:\n%s", text)
	}

	var object struct {
		Rows []struct {
			Modularity *float64
			Error      *string
		}
		PairwiseVI [][]*float64 `json:"pairwise_vi"`
	}
	if err := json.Unmarshal([]byte(written(t, c.Layout(JSON).Write)), &object); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(written(t, c.Layout(CSV).Write))).ReadAll()
	if err != nil || len(records) != len(object.Rows)+1 || len(object.PairwiseVI) != len(object.Rows) {
		t.Fatalf("%d records, %d rows and %d distances: %v", len(records), len(object.Rows), len(object.PairwiseVI), err)
	}
	const modularityField = 7
	for i, row := range object.Rows {
		record, failed := records[i+1], row.Error != nil
		if failed != (row.Modularity == nil) || failed != (object.PairwiseVI[i][0] == nil) || failed != (record[len(record)-1] != "") ||
			!failed && (fmt.Sprint(*row.Modularity) != record[modularityField] || !strings.Contains(text, Fixed(*row.Modularity, 4).Text)) {
			t.Errorf("row %d differs between the forms: %v", i, record)
		}
		if strings.HasPrefix(record[0], "=") {
			t.Errorf("%s would run as a formula", record[0])
		}
	}
	for _, figure := range c.Page(&graphio.Network{Graph: made.Graph}).Figures() {
		if isByEmbedding := figure.Name == "spectra" || strings.HasPrefix(figure.Name, "scatter"); !isByEmbedding && !strings.Contains(strings.Join(svgTexts(t, figure.Picture), " "), "amg+stochastic+canny") {
			t.Errorf("%s does not name the methods", figure.Name)
		}
	}
}
