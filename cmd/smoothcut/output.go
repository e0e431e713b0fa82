package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/smoothcut/smoothcut/graph/graphio"
	"github.com/smoothcut/smoothcut/internal/report"
)

// compressors are picked by the last extension of an output's name.
var compressors = map[string]func(io.Writer) (io.WriteCloser, error){
	".gz":  func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriterLevel(w, gzip.DefaultCompression) },
	".zst": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
}

// unsupportedExtensions promise formats that no command writes. Any other
// unknown extension gets plain text.
var unsupportedExtensions = strings.Fields(`.bz2 .xz .lz4 .lzma .br .sz .snappy .zstd .gzip .z .tgz .zip .tar .7z .rar
	.xlsx .xls .xlsm .xlsb .ods .numbers .doc .docx .pq .parq .feather .arrow .ipc .orc .avro .h5 .hdf .hdf5 .h5ad .loom .zarr .nc
	.npz .pkl .pickle .gpickle .joblib .pt .pth .safetensors .mat .rds .rda .rdata .dta .sav .sqlite .sqlite3 .db .duckdb .sql
	.jsonl .ndjson .geojson .yaml .yml .toml .xml .html .htm .svg .png .jpg .jpeg .pdf .tex
	.gml .gexf .gdf .gephi .dot .gv .net .paj .graph .metis .sif .xgmml .cx .cyjs .gt .lgl .rb .hb`)

// tableFormats are the forms of any table.
var tableFormats = []graphio.Output{graphio.ToTSV, graphio.ToCSV, graphio.ToParquet}

var partitionForms = []graphio.Output{graphio.ToTSV, graphio.ToCSV, graphio.ToParquet, graphio.ToPart, graphio.ToClu, graphio.ToGraphML, graphio.ToJSON}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// uncompressedName returns path without a compressor's extension.
func uncompressedName(path string) string {
	if compressors[extension(path)] != nil {
		return strings.TrimSuffix(path, filepath.Ext(path))
	}
	return path
}

// formOf returns the form that an output's name asks for.
func formOf(path string) graphio.Output { return graphio.OutputFor(uncompressedName(path)) }

// checkForm refuses a name that asks for none of the forms, if any are given.
func checkForm(path string, forms []graphio.Output) error {
	asked := extension(uncompressedName(path))
	if len(forms) == 0 || slices.Contains(forms, formOf(path)) && !slices.Contains(unsupportedExtensions, asked) {
		return nil
	}
	names := make([]string, len(forms))
	for i, form := range forms {
		names[i] = "." + form.String()
	}
	return fmt.Errorf("the extension must be one of %s, got %q", strings.Join(names, ", "), asked)
}

// checkStandardOutput refuses flags that would mix two outputs on standard output.
func (a *app) checkStandardOutput() error {
	taken := a.json || a.output == "" || a.output == standardStream
	for i, path := range a.outputPaths {
		if *path == standardStream && path != &a.output && !slices.Contains(a.outputPaths[:i], path) {
			if taken {
				return usagef("two outputs would go to standard output: give one of them a file")
			}
			taken = true
		}
	}
	return nil
}

// writeFile writes an output, compressed if its name says so. A path that is
// empty or "-" is standard output. A file gets its name only when the whole
// command has succeeded. The writer is not buffered.
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	a.endProgress()
	compressor := compressors[extension(path)]
	if compressor == nil {
		return a.stage(path, write)
	}
	return a.stage(path, func(w io.Writer) error {
		compressed, err := compressor(w)
		if err != nil {
			return err
		}
		if err := write(compressed); err != nil {
			return err
		}
		return compressed.Close()
	})
}

// writeResult writes a command's table to -o or to standard output. With --json
// the summary takes the table's place on standard output.
func (a *app) writeResult(summary any, table func(w io.Writer, form graphio.Output) error) error {
	if !a.json || a.output != "" && a.output != standardStream {
		if err := a.writeFile(a.output, func(w io.Writer) error { return table(w, formOf(a.output)) }); err != nil {
			return err
		}
	}
	if !a.json {
		return nil
	}
	return a.writeFile(standardStream, func(w io.Writer) error { return report.WriteJSON(w, summary) })
}
