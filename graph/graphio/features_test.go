package graphio_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/sparse"
)

// The matrix has 3 features in its rows and 2 cells in its columns.
const (
	tenXMatrix   = "%%MatrixMarket matrix coordinate integer general\n3 2 3\n1 1 4\n2 2 5\n3 1 6\n"
	tenXBarcodes = "TTT-1\nAAA-1\n"
	tenXFeatures = "G1\ta\tGene Expression\nCD3\tb\tAntibody Capture\nG2\tc\tGene Expression\n"
)

func listNames(ids graphio.IDs) (names []string) {
	for v := range ids.Len() {
		names = append(names, ids.Name(v))
	}
	return names
}

// readTenXDirectory writes the files, compressed if their names say so, and reads their directory.
func readTenXDirectory(t *testing.T, contents map[string]string) (*graphio.Features, error) {
	t.Helper()
	directory := t.TempDir()
	for name, content := range contents {
		if strings.HasSuffix(name, ".gz") {
			var compressed strings.Builder
			writer := gzip.NewWriter(&compressed)
			_, _ = writer.Write([]byte(content)) // a Builder cannot fail
			_ = writer.Close()
			content = compressed.String()
		}
		if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	files, err := graphio.FindTenXFiles(directory)
	if err != nil {
		return nil, err
	}
	return graphio.ReadTenX(t.Context(), files, graphio.Options{})
}

func TestReadTenXLayouts(t *testing.T) {
	allFeatures := mat.NewDense(2, 3, []float64{4, 0, 6, 0, 5, 0})
	for name, c := range map[string]struct {
		contents map[string]string
		expected *mat.Dense
	}{
		"version 2": {map[string]string{"matrix.mtx": tenXMatrix, "barcodes.tsv": tenXBarcodes, "genes.tsv": "G1\ta\nG2\tb\nG3\tc\n"}, allFeatures},
		"version 3 with antibodies": {
			map[string]string{"matrix.mtx.gz": tenXMatrix, "barcodes.tsv.gz": tenXBarcodes, "features.tsv.gz": tenXFeatures},
			mat.NewDense(2, 2, []float64{4, 6, 0, 0}),
		},
		"prefix":           {map[string]string{"S1_matrix.mtx.gz": tenXMatrix, "S1_matrix.mtx": tenXMatrix, "._S1_matrix.mtx": "", "S1_barcodes.tsv": tenXBarcodes}, allFeatures},
		"header and CRLF":  {map[string]string{"matrix.mtx": tenXMatrix, "barcodes.tsv": "\ufeff\"x\"\r\n\"TTT-1\"\r\n\"AAA-1\"\r\n\r\n"}, allFeatures},
		"cells in the row": {map[string]string{"matrix.mtx": "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 4\n2 2 5\n1 3 6\n", "barcodes.tsv": tenXBarcodes}, allFeatures},
	} {
		f, err := readTenXDirectory(t, c.contents)
		if err != nil || !mat.Equal(f.Data, c.expected) || !slices.Equal(listNames(f.RowIDs), strings.Fields(tenXBarcodes)) {
			t.Errorf("%s: %+v, error %v", name, f, err)
		}
	}
}

func TestReadTenXErrors(t *testing.T) {
	for expected, contents := range map[string]map[string]string{
		"has no barcodes.tsv":      {"matrix.mtx": tenXMatrix},
		"more than one matrix":     {"a_matrix.mtx": tenXMatrix, "b_matrix.mtx": tenXMatrix},
		"1 barcodes match neither": {"matrix.mtx": tenXMatrix, "barcodes.tsv": "TTT-1\n"},
		"line 2: the barcode":      {"matrix.mtx": tenXMatrix, "barcodes.tsv": "TTT-1\nTTT-1\n"},
		"2 features are listed":    {"matrix.mtx": tenXMatrix, "barcodes.tsv": tenXBarcodes, "features.tsv": "G1\nG2\n"},
	} {
		if _, err := readTenXDirectory(t, contents); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected %q", err, expected)
		}
	}
}

func TestReadFeaturesKeepsSparseStorage(t *testing.T) {
	f, err := graphio.ReadFeatures(t.Context(), strings.NewReader(tenXMatrix), graphio.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, isSparse := f.Data.(*sparse.Matrix); !isSparse || f.Data.At(2, 0) != 6 {
		t.Errorf("Data is the %T %v", f.Data, f.Data)
	}
}

func TestTransposeNamesPointsByHeader(t *testing.T) {
	f, err := graphio.ReadFeatures(t.Context(), strings.NewReader("gene,Z\xfcrich,Bern\ng1,1,2\ng2,3,4\ng3,5,6\n"), graphio.Options{Encoding: "latin1"})
	if err != nil {
		t.Fatal(err)
	}
	err = f.Transpose()
	if err != nil || !mat.Equal(f.Data, mat.NewDense(2, 3, []float64{1, 3, 5, 2, 4, 6})) || !slices.Equal(listNames(f.RowIDs), []string{"Zürich", "Bern"}) {
		t.Errorf("%+v with the ids %q, error %v", f, listNames(f.RowIDs), err)
	}
	f.ColIDs = graphio.Named([]string{"a", "b", "a"})
	if err := f.Transpose(); err == nil {
		t.Error("a repeated column name became an id")
	}
}

func checkFeatures(t *testing.T, f *graphio.Features) {
	t.Helper()
	if rows, cols := f.Data.Dims(); rows != f.RowIDs.Len() || cols != f.ColIDs.Len() {
		t.Fatalf("%d × %d values have %d × %d ids", rows, cols, f.RowIDs.Len(), f.ColIDs.Len())
	}
}

func FuzzReadFeatures(f *testing.F) {
	f.Add([]byte(tenXMatrix))
	f.Add([]byte("gene,a,b\ng1,1,2\ng2,3,4\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		features, err := graphio.ReadFeatures(t.Context(), bytes.NewReader(data), graphio.Options{Name: "fuzzed"})
		if !refused(t, err) && features.Transpose() == nil {
			checkFeatures(t, features)
		}
	})
}

func FuzzReadTenX(f *testing.F) {
	f.Add(tenXBarcodes, tenXFeatures)
	f.Fuzz(func(t *testing.T, barcodes, features string) {
		if result, err := readTenXDirectory(t, map[string]string{"matrix.mtx": tenXMatrix, "barcodes.tsv": barcodes, "features.tsv": features}); err == nil {
			checkFeatures(t, result)
		}
	})
}
