package graphio

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/table"
	"github.com/smoothcut/smoothcut/internal/textio"
)

// Format is a kind of input file.
type Format int

// The input formats.
const (
	Auto Format = iota
	EdgeList
	Table // a dense matrix
	AdjacencyList
	MatrixMarket
	METIS
	GML
	GraphML
	Pajek
	RutherfordBoeing
	NPZ
	NPY
	SIF // Cytoscape's simple interaction format
	SMC // this project's binary format
)

// Formats names the input formats.
var Formats = enum.Names[Format]{"auto", "edges", "matrix", "adjlist", "mtx", "metis", "gml", "graphml", "pajek", "rb", "npz", "npy", "sif", "smc"}

// formats says how each format is known and read. Content that is unmistakable
// counts before the extension, and anything unknown is a table.
var formats = [...]struct {
	read       func(*input) (*content, error)
	recognize  func(sample []byte) bool
	extensions []string
}{
	Auto:             {read: readTable},
	EdgeList:         {read: readTable},
	Table:            {read: readTable},
	AdjacencyList:    {read: readNeighborLists, extensions: []string{".adjlist"}},
	MatrixMarket:     {readMarket, looksLikeMarket, []string{".mtx", ".mm"}},
	METIS:            {read: readMETIS, extensions: []string{".graph", ".metis", ".mgraph", ".chaco"}},
	GML:              {readGML, looksLikeGML, []string{".gml"}},
	GraphML:          {readGraphML, looksLikeXML, []string{".graphml"}},
	Pajek:            {readPajek, looksLikePajek, []string{".paj"}},
	RutherfordBoeing: {readBoeing, looksLikeBoeing, []string{".rb", ".hb"}},
	NPZ:              {read: readNPZ},
	NPY:              {read: readNPY},
	SIF:              {read: readNeighborLists, extensions: []string{".sif"}},
	SMC:              {read: readSMC},
}

// findFormat sets the format unless the user has, or the file is a table of
// some kind. It leaves a text file decoded.
func (in *input) findFormat() error {
	switch {
	case !Formats.Has(in.Format):
		return fmt.Errorf("%v is not a format", in.Format)
	case !WeightsNames.Has(in.Weights):
		return fmt.Errorf("%v is not a kind of weights", in.Weights)
	case strings.ContainsAny(in.Separator, "\"\r\n"):
		return fmt.Errorf("the separator %q cannot contain a quote or a line end", in.Separator)
	case in.Format == SMC || in.Format == Auto && (in.HasPrefix(smcMagic) || in.extension() == ".smc"):
		in.Format = SMC
		return nil
	case in.HasPrefix(table.ParquetMagic) && bytes.IndexByte(in.Peek(textio.PeekSize), 0) >= 0:
		if in.isParquet = true; in.Format > Table {
			return fmt.Errorf("a Parquet file holds edges or a matrix, not the format %v", in.Format)
		}
		return nil
	case in.Format == NPY || in.Format == NPZ:
		return nil
	case in.Format == Auto && in.HasPrefix(npyMagic):
		in.Format = NPY
		return nil
	case in.Format == Auto && (in.hasArrays() || in.HasPrefix(textio.ZipMagic) && bytes.Contains(in.Peek(textio.PeekSize), []byte(".npy"))):
		in.Format = NPZ
		return nil
	}
	if err := in.DecodeText(in.Encoding); err != nil {
		return err
	}
	sample := in.Peek(textio.PeekSize)
	if len(bytes.TrimSpace(sample)) == 0 && len(sample) < textio.PeekSize {
		return errors.New("the file is empty")
	}
	if in.Format != Auto {
		return nil
	}
	for format, f := range formats {
		if f.recognize != nil && f.recognize(sample) {
			in.Format = Format(format)
			return nil
		}
	}
	for format, f := range formats {
		if slices.Contains(f.extensions, in.extension()) {
			in.Format = Format(format)
		}
	}
	if in.Format == SIF && hasWeightColumn(sample) {
		in.Format, in.Source, in.Target, in.Weight = EdgeList, cmp.Or(in.Source, "1"), cmp.Or(in.Target, "3"), cmp.Or(in.Weight, "4")
	}
	return nil
}

// hasWeightColumn reports whether the first rows of a SIF file end in a number that is no vertex:
// it has a fraction or a sign, or the sources are not numbers.
func hasWeightColumn(sample []byte) (isWeight bool) {
	const minFieldCount, lineCount = 4, 64
	for _, line := range firstLines(sample, lineCount) {
		fields := splitLeadingFields(line)
		if len(fields) < minFieldCount || !textio.IsFloat(fields[len(fields)-1]) {
			return false
		}
		isWeight = isWeight || !textio.IsFloat(fields[0]) || bytes.ContainsAny(fields[len(fields)-1], ".-")
	}
	return isWeight
}

// guessFormat keeps files that are not tables from being read as such.
func (in *input) guessFormat() error {
	if in.isParquet {
		return nil
	}
	sample, _ := in.PeekLines()
	if looksLikeJSON(sample) {
		return errors.New("graphs are not read from JSON: write an edge list or GraphML")
	}
	if looksLikeDOT(sample) {
		return errors.New("graphs are not read from DOT: convert the file with gv2gml")
	}
	if bytes.HasPrefix(sample, []byte("version https://git-lfs")) {
		return errors.New("this is a Git LFS pointer in place of the file: run git lfs pull")
	}
	if looksLikeDIMACS(sample) {
		return errors.New("graphs are not read from DIMACS: keep the lines that start with e or a, without that letter")
	}
	if slices.Contains([]string{".lgl", ".tgf", ".gdf", ".dot", ".gv"}, in.extension()) {
		return fmt.Errorf("graphs are not read from %s: write an edge list or GraphML", in.extension())
	}
	tabular := slices.Contains([]string{".csv", ".tsv", ".edges", ".edgelist"}, in.extension())
	if !tabular && in.Source == "" && in.Weight == "" && in.Separator == "" && looksLikeMETIS(sample) {
		in.Format = METIS
	}
	return nil
}

// looksLikeJSON reports whether the sample is a JSON object or list, and valid as far as it goes.
func looksLikeJSON(sample []byte) bool {
	if bytes.IndexAny(bytes.TrimSpace(sample), "{[") != 0 {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(sample))
	var value json.RawMessage
	err := decoder.Decode(&value)
	return errors.Is(err, io.ErrUnexpectedEOF) || err == nil && (!decoder.More() || sample[0] == '{')
}

// looksLikeDIMACS looks for a line such as "p edge 5 4" behind the comments.
func looksLikeDIMACS(sample []byte) bool {
	for line := range bytes.Lines(sample) {
		if fields := splitLeadingFields(line); len(fields) > 0 && string(fields[0]) != "c" {
			return len(fields) == 4 && string(fields[0]) == "p" && slices.Contains([]string{"edge", "col", "sp", "tw", "max"}, string(fields[1]))
		}
	}
	return false
}

// splitLeadingFields returns the first few fields of a line, which may be very long.
func splitLeadingFields(line []byte) [][]byte {
	return table.SplitAtWhitespace(nil, line, table.MaxInspectedColumns)
}

func looksLikeDOT(sample []byte) bool {
	lines := firstLines(sample, 1)
	if len(lines) == 0 {
		return false
	}
	word := string(splitLeadingFields(lines[0])[0])
	return slices.Contains([]string{"graph", "digraph", "strict"}, word) && bytes.HasSuffix(lines[0], []byte("{"))
}

// extension returns the file name's last extension before any of compression, in lower case.
func (in *input) extension() string {
	name := strings.ToLower(in.Name)
	if ending := filepath.Ext(name); slices.Contains([]string{".gz", ".bz2", ".zst", ".zstd"}, ending) {
		name = strings.TrimSuffix(name, ending)
	}
	return filepath.Ext(name)
}

// firstLines returns up to n lines of a sample that are neither empty nor comments, trimmed.
func firstLines(sample []byte, n int) (lines [][]byte) {
	for line := range bytes.Lines(sample) {
		if line = bytes.TrimSpace(line); len(line) > 0 && !textio.IsCommentMark(line[0]) {
			if lines = append(lines, line); len(lines) == n {
				break
			}
		}
	}
	return lines
}

func (f Format) holdsMatrix() bool {
	return slices.Contains([]Format{Table, MatrixMarket, RutherfordBoeing, NPZ, NPY}, f)
}

func (f Format) String() string { return Formats.Name(f) }

// MarshalText returns the format's name.
func (f Format) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText sets the format from its name.
func (f *Format) UnmarshalText(text []byte) error { return Formats.Parse(f, text) }

// Header says whether a table's first row names its columns.
type Header int

// The choices for Options.Header.
const (
	DetectHeader Header = iota
	WithHeader
	NoHeader
)

var headers = enum.Names[Header]{"auto", "yes", "no"}

func (h Header) String() string { return headers.Name(h) }

// MarshalText returns auto, yes or no.
func (h Header) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText accepts auto, yes and no.
func (h *Header) UnmarshalText(text []byte) error { return headers.Parse(h, text) }
