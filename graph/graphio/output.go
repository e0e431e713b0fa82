package graphio

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/smoothcut/smoothcut/internal/enum"
	"github.com/smoothcut/smoothcut/internal/parallel"
	"github.com/smoothcut/smoothcut/internal/textio"
	"github.com/smoothcut/smoothcut/internal/validate"
)

// Output is a form of output file. Each writer lists those that it knows.
type Output int

// The output forms, named after their extensions.
const (
	ToTSV Output = iota
	ToCSV
	ToPart
	ToClu
	ToGraphML
	ToJSON
	ToNPY
	ToMTX
	ToParquet
	ToSMC
)

var outputs = enum.Names[Output]{"tsv", "csv", "part", "clu", "graphml", "json", "npy", "mtx", "parquet", "smc"}

func (o Output) String() string { return outputs.Name(o) }

// OutputFor returns the form that a file name's extension asks for, and ToTSV
// for any other name. METIS's graph.part.8 is ToPart.
func OutputFor(name string) Output {
	if strings.HasSuffix(strings.TrimRight(name, "0123456789"), ".part.") {
		return ToPart
	}
	form := ToTSV
	_ = outputs.Parse(&form, []byte(strings.TrimPrefix(filepath.Ext(name), "."))) // unknown leaves the default
	return form
}

// separator is the byte between the cells of a table.
func (o Output) separator() byte {
	if o == ToCSV {
		return ','
	}
	return '\t'
}

const (
	// writeGrain is the number of cells that a worker formats at a time: its text stays in cache.
	writeGrain = 1 << 14
	// chunksPerWrite bounds the text held in memory to that many chunks a worker.
	chunksPerWrite = 4
)

var errNilWriter = errors.New("graphio: the writer is nil")

// writeRows writes head and then n rows of about so many cells each, which it
// formats on all cores.
func writeRows(w io.Writer, head string, n, cells int, appendRow func(dst []byte, row int) []byte) error {
	if validate.IsNil(w) {
		return errNilWriter
	}
	if _, err := io.WriteString(w, head); err != nil {
		return err
	}
	grain := max(1, writeGrain/max(1, cells))
	texts := make([][]byte, chunksPerWrite*parallel.Workers())
	for start := 0; start < n; start += grain * len(texts) {
		count := min(n-start, grain*len(texts))
		parallel.For(count, grain, func(_, lo, hi int) {
			text := slices.Grow(texts[lo/grain][:0], (hi-lo)*cells*textio.WordDigits)
			for row := start + lo; row < start+hi; row++ {
				text = appendRow(text, row)
			}
			texts[lo/grain] = text
		})
		for _, text := range texts[:parallel.Chunks(count, grain)] {
			if _, err := w.Write(text); err != nil {
				return err
			}
		}
	}
	return nil
}
