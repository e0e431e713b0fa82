package graphio_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph/graphio"
)

// embeddingFiles give the vertices 1, 2 and 3 the rows of expectedCoordinates.
var embeddingFiles = map[string]string{
	"header":              "id\tx1\tx2\n3\t5\t6.5\n1\t1.5\t2\n2\t3\t4\n",
	"pandas":              ",0,1\n3,5,6.5\n1,1.5,2\n2,3,4\n",
	"unknown id column":   "protein,a,b\n3,5,6.5\n1,1.5,2\n2,3,4\n",
	"headerless with ids": "3 5 6.5\n1 1.5 2\n2 3 4\n",
	"without ids":         "1.5 2\n3 4\n5 6.5\n",
	"extra row":           "id,a,b\n3,5,6.5\n9,0,0\n1,1.5,2\n2,3,4\n",
	"word2vec":            "4 2\r\n</s> 0 0 \r\n3 5 6.5 \r\n1 1.5 2 \r\n2 3 4 \r\n",
}

var expectedCoordinates = mat.NewDense(3, 2, []float64{1.5, 2, 3, 4, 5, 6.5})

func TestReadEmbeddingJoinsEachLayout(t *testing.T) {
	ids, contents := graphio.Numbered(3, 1), maps.Clone(embeddingFiles)
	for _, format := range []graphio.Output{graphio.ToNPY, graphio.ToCSV} {
		var written strings.Builder
		if err := graphio.WriteEmbedding(&written, format, ids, expectedCoordinates); err != nil {
			t.Fatal(err)
		}
		contents[format.String()] = written.String()
	}
	for name, content := range contents {
		e, err := graphio.ReadEmbedding(t.Context(), strings.NewReader(content), ids, graphio.Options{})
		if err != nil || !mat.Equal(e.Data, expectedCoordinates) || e.Missing != nil {
			t.Errorf("%s: %+v, error %v", name, e, err)
		}
	}
}

func TestReadEmbeddingListsMissingVertices(t *testing.T) {
	e, err := graphio.ReadEmbedding(t.Context(), strings.NewReader("2 2\nc 1 2\na 3 4\n"), graphio.Named([]string{"a", "b", "c"}), graphio.Options{})
	if err != nil || !slices.Equal(e.Missing, []int32{1}) || !slices.Equal(e.Data.RawMatrix().Data, []float64{3, 4, 0, 0, 1, 2}) {
		t.Errorf("%+v, error %v", e, err)
	}
}

func TestReadEmbeddingErrors(t *testing.T) {
	for content, expected := range map[string]string{
		"0.5 1\n1.5 2\n":                    "2 rows and no ids, but the graph has 3 vertices",
		"1 0.5 1\n2 1.5 2\n2 1 1\n":         `two rows have the id "2"`,
		"7 0.5 1\n8 1.5 2\n9 1 1\n":         "none of the file's ids",
		",0,1\n0,0.5,1\n1,1.5,2\n2,1,1\n":   "off by one",
		"3 2\n1 0.5 1\n2 1.5 2\n":           "declares 3 vectors",
		"3 2\n1 0.5 1\n2 nan 2\n3 0.5 .1\n": "line 3",
	} {
		_, err := graphio.ReadEmbedding(t.Context(), strings.NewReader(content), graphio.Numbered(3, 1), graphio.Options{})
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: error %v, expected %q", content, err, expected)
		}
	}
}

func FuzzReadEmbedding(f *testing.F) {
	for _, content := range embeddingFiles {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := graphio.ReadEmbedding(t.Context(), bytes.NewReader(data), graphio.Numbered(3, 1), graphio.Options{Name: "fuzzed"})
		if !refused(t, err) && (e.Data.RawMatrix().Rows != 3 || len(e.Missing) == 3) {
			t.Fatalf("%+v", e)
		}
	})
}
