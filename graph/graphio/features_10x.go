package graphio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/graph"
	"github.com/smoothcut/smoothcut/sparse"
)

// geneExpressionType is the feature type of genes. Antibodies and peaks have other scales.
const geneExpressionType = "Gene Expression"

// annotationHeaders are the names, in lower case, of a first column in a header row.
// Cell Ranger writes none, but R and pandas do.
var annotationHeaders = []string{"x", "v1", "id", "barcode", "barcodes", "cell", "cells", "cell_id", "gene", "gene_id", "gene_ids"}

// TenXFiles are the paths of a count matrix in the layout of 10x Genomics.
type TenXFiles struct {
	Matrix, Barcodes string
	// Features is features.tsv, the genes.tsv of older versions, or empty.
	Features string
}

// FindTenXFiles returns the files for a path that is a matrix.mtx with a barcodes.tsv
// beside it, or a directory with one such pair. The names may have a common prefix, and
// the extension .gz. For any other path, Matrix is empty.
func FindTenXFiles(path string) (TenXFiles, error) {
	directory, candidates := filepath.Dir(path), []string{filepath.Base(path)}
	entries, err := os.ReadDir(path)
	isDirectory := err == nil
	if isDirectory {
		directory, candidates = path, nil
		for _, entry := range entries {
			candidates = append(candidates, entry.Name())
		}
	}
	var found TenXFiles
	var foundPrefix string
	for _, name := range candidates {
		prefix, isMatrix := strings.CutSuffix(strings.TrimSuffix(name, ".gz"), "matrix.mtx")
		// macOS archives hold a "._NAME" of metadata for each file; gunzip -k leaves two copies.
		if !isMatrix || strings.HasPrefix(name, "._") || found.Matrix != "" && prefix == foundPrefix {
			continue
		}
		if found.Matrix != "" {
			return TenXFiles{}, fmt.Errorf("%s has more than one matrix: give the path of one, such as %s", path, found.Matrix)
		}
		foundPrefix = prefix
		findSibling := func(suffix string) string { return findOptionallyCompressed(directory, prefix+suffix) }
		found = TenXFiles{filepath.Join(directory, name), findSibling("barcodes.tsv"), cmp.Or(findSibling("features.tsv"), findSibling("genes.tsv"))}
	}
	switch {
	case found.Barcodes != "":
		return found, nil
	case isDirectory && found.Matrix != "":
		return TenXFiles{}, fmt.Errorf("%s has no %sbarcodes.tsv: give the path of the matrix, with --transpose if its columns are the cells", path, foundPrefix)
	}
	return TenXFiles{}, nil
}

func findOptionallyCompressed(directory, name string) string {
	for _, path := range []string{filepath.Join(directory, name), filepath.Join(directory, name+".gz")} {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// ReadTenX returns a row for each cell, with the barcodes as ids. The cells are the
// columns of the file, unless only its rows match the barcodes in number. If the
// features have several types, only the genes are kept.
func ReadTenX(ctx context.Context, files TenXFiles, o Options) (*Features, error) {
	m, err := readPath(ctx, files.Matrix, o, ReadMatrix)
	if err != nil {
		return nil, err
	}
	barcodes, err := readPath(ctx, files.Barcodes, o, readAnnotations)
	if err != nil {
		return nil, err
	}
	rows, cols := m.Matrix.Dims()
	f := &Features{Data: m.Matrix, RowIDs: m.RowIDs, ColIDs: m.ColIDs, Format: m.Format, Notes: m.Notes}
	switch len(barcodes) {
	case cols:
		if err := f.Transpose(); err != nil {
			return nil, err
		}
		f.Notes = append(f.Notes, fmt.Sprintf("the points are the %d columns, with the ids in %s", cols, filepath.Base(files.Barcodes)))
	case rows:
	default:
		return nil, &Error{Name: files.Barcodes, Err: fmt.Errorf("%d barcodes match neither the %d rows nor the %d columns of %s", len(barcodes), rows, cols, files.Matrix)}
	}
	if f.RowIDs, err = collectBarcodes(barcodes, files.Barcodes); err != nil {
		return nil, err
	}
	if files.Features == "" {
		return f, nil
	}
	features, err := readPath(ctx, files.Features, o, readAnnotations)
	if err != nil {
		return nil, err
	}
	if len(features) != f.ColIDs.Len() {
		return nil, &Error{Name: files.Features, Err: fmt.Errorf("%d features are listed, but %s has %d", len(features), files.Matrix, f.ColIDs.Len())}
	}
	f.keepGenes(features)
	return f, nil
}

func readPath[T any](ctx context.Context, path string, o Options, readFile func(context.Context, io.Reader, Options) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	o.Name = path
	return readFile(ctx, file, o)
}

// annotation is a line of barcodes.tsv or features.tsv.
type annotation struct {
	line            int
	id, featureType string
}

func readAnnotations(ctx context.Context, r io.Reader, o Options) ([]annotation, error) {
	return read(ctx, r, o, func(in *input) (annotations []annotation, err error) {
		if err := in.DecodeText(in.Encoding); err != nil {
			return nil, err
		}
		for text, line, ok := in.ReadLine(); ok; text, line, ok = in.ReadLine() {
			var cells [4]string // the id, the name, the type, and the rest
			for index, cell := range strings.SplitN(string(text), "\t", len(cells)) {
				cells[index] = strings.Trim(strings.TrimSpace(cell), `"`)
			}
			isHeader := len(annotations) == 0 && slices.Contains(annotationHeaders, strings.ToLower(cells[0]))
			if cells[0] != "" && !isHeader {
				annotations = append(annotations, annotation{line, cells[0], cells[2]})
			}
		}
		return annotations, nil
	})
}

func collectBarcodes(barcodes []annotation, path string) (ids IDs, err error) {
	lines := make(map[string]int, len(barcodes))
	for _, barcode := range barcodes {
		if line, isRepeated := lines[barcode.id]; isRepeated {
			return ids, &Error{Name: path, Line: barcode.line, Err: fmt.Errorf("the barcode %q repeats line %d", barcode.id, line)}
		}
		lines[barcode.id] = barcode.line
		ids.add([]byte(barcode.id))
	}
	return ids, nil
}

// keepGenes drops the columns that are not genes, if any are.
func (f *Features) keepGenes(features []annotation) {
	var geneColumns []int32
	var geneIDs IDs
	for j, feature := range features {
		if strings.EqualFold(feature.featureType, geneExpressionType) {
			geneColumns = append(geneColumns, int32(j))
			geneIDs.add(f.ColIDs.Append(nil, j))
		}
	}
	if data, isSparse := f.Data.(*sparse.Matrix); isSparse && len(geneColumns) > 0 && len(geneColumns) < len(features) {
		f.Data, f.ColIDs = data.Select(graph.Singletons(f.RowIDs.Len()).Labels, geneColumns), geneIDs
		f.Notes = append(f.Notes, fmt.Sprintf("features left out because their type is not %s: %d", geneExpressionType, len(features)-len(geneColumns)))
	}
}
